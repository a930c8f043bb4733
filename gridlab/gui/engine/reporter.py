"""Turning the lab's state into a frame."""

import math
import time
from dataclasses import replace

from gridlab.engine.features.learner import LinearLearner
from gridlab.engine.planner import Planner
from gridlab.errors import Error
from gridlab.explain import explain
from gridlab.explain.beside import beside
from gridlab.explain.explanation import Explanation
from gridlab.gui.drawing.scale import Scale
from gridlab.gui.engine import own_code
from gridlab.gui.engine.frame import Frame
from gridlab.gui.engine.lab import Lab, alike
from gridlab.mdp.bellman import state_q
from gridlab.own.playback import StudentProcess
from gridlab.runs import diagnoses, snapshot
from gridlab.runs.approximation import Approximation
from gridlab.runs.changing import ChangingRun
from gridlab.runs.choice import Choice, captions
from gridlab.runs.diagnoses import Diagnosis
from gridlab.runs.layers import reachable_layers
from gridlab.runs.plots import Track
from gridlab.runs.run import Run
from gridlab.runs.snapshot import Snapshot
from gridlab.runs.verdict import verdict
from gridlab.wording import figure

_LARGE = 40_000
"""States from which action tables are too slow to work out for every frame."""
_MOST_ROUTED = 512 * 512
"""States up to which they are worked out at rest for the route alone."""


class Reporter:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._diagnosed: tuple[object, object, list[Diagnosis]] = None, None, []
        self._shots: list[Snapshot] = []
        self._routed: object = None
        self._tracks: list[Track] = []
        self._scaled: tuple[object, Scale] = None, Scale()
        self._named: tuple[object, list[str]] = None, []
        self._approximated: object = None
        self._linear: list[Approximation | None] = []
        self._explained: object = None
        self._explanation: Explanation | None = None
        self._explanation_due = self._actions_due = self._tracks_due = self._routes_due = self._linear_due = 0.0

    def frame(self) -> Frame:
        lab, look, run = self._lab, self._lab.look, self._lab.active
        frame = Frame(look, lab.source, playing=lab.playing, working=lab.working, refused=bool(lab.refusal))
        frame.diagnoses = [lab.refusal] if lab.refusal else []
        frame.captions, frame.shots = self.captions(), self._current_shots()
        frame.scale = self._current_scale(frame.shots)
        frame.layers = reachable_layers(frame.active_shot.mdp)
        if run is None:
            return frame
        frame.tracks, frame.awaits_truth = self._current_tracks(), bool(lab.blind)
        frame.units, frame.position = run.units, lab.position(look.level)
        frame.positions = tuple(map(lab.position, range(3)))
        frame.horizon = max(one.position(one.unit_at(look.level), one.horizon) for one in lab.leading)
        frame.begun, frame.stopped = run.now.step > 0, all(one.stopped for one in lab.leading)
        frame.earlier_world = any(
            one.changed_at or (one.now.step < one.horizon.step and not alike(one.task.problem, lab.source))
            for one in lab.runs
        )
        frame.changes = run.news if isinstance(run, ChangingRun) else ""
        frame.status = _status(run, frame.tracks[lab.runs.index(run)])
        frame.verdict = " ".join(verdict(run)) if run.stopped and not lab.refusal else ""
        theirs = lab.runs[0] if lab.mirror else run  # beside its mirror, the notes are still about the student's
        frame.output, frame.at_difference = theirs.process.output, lab.difference is not None
        if lab.mirror:
            frame.status, frame.verdict = _status(theirs, frame.tracks[0]), ""
        if failure := theirs.process.failure:
            frame.verdict, frame.diagnoses = "", [Diagnosis(failure)]
        elif not (lab.refusal or theirs.blind):
            frame.diagnoses = [*self._before_play(theirs), *(() if lab.playing else diagnoses.so_far(theirs))]
        frame.diagnoses += [note for one in lab.runs for note in own_code.notes_on(one)]
        frame.explanation = self._current_explanation(run)
        if look.state is not None and look.state < run.task.mdp.states and run.task.mdp.space.view == "puzzle":
            exact = state_q(run.task.mdp, run.process.truth, look.state) if look.exact else None
            frame.selected_q = run.process.q_of(look.state) if exact is None else exact
        named = dict(zip(lab.runs, self.names(), strict=True))
        frame.stories = {named[one]: watcher.story() for one, watcher in lab.watchers.items()}
        if frame.explanation and len(named) > 1:
            others = beside(frame.explanation, run, {name: one for one, name in named.items()})
            frame.explanation = replace(frame.explanation, beside=others)
        frame.story = frame.stories.get(named[run])
        return frame

    def captions(self) -> list[str]:
        """One for each of `shots`. A single grid needs none."""
        return [""] if self._lab.look.exact or len(self._lab.runs) < 2 else self.names()

    def names(self) -> list[str]:
        """Each run's title, with the settings that tell it from the others."""
        if self._lab.mirror and len(self._lab.runs) == 2:
            return [self._lab.runs[0].algorithm.title, f"Built-in {self._lab.runs[1].algorithm.title}"]
        choices = [Choice(run.algorithm, dict(run.settings)) for run in self._lab.runs]
        if choices != self._named[0]:
            self._named = choices, captions(choices)
        return self._named[1]

    def shots(self, actions: bool) -> list[Snapshot]:
        """What the grid shows: the exact solution, or each run."""
        lab, run = self._lab, self._lab.active
        if lab.task is None:
            return []
        if not lab.look.exact and run:
            return [snapshot.of_run(one, actions) for one in lab.runs]
        try:
            if lab.look.exact and run and not lab.refusal:
                if solution := run.process.solution:
                    return [snapshot.of_solution(run.task, solution, actions)]
                return [Snapshot(run.task.problem, awaits_truth=run.blind)]
            if lab.look.exact:
                return [snapshot.of_solution(lab.task, lab.task.truth(), actions)]
        except Error:
            pass  # a diagnosis says why there is no value
        return [Snapshot(lab.task.problem)]

    def _current_shots(self) -> list[Snapshot]:
        """While a large world plays, its arrows are refreshed less often than its numbers."""
        lab, started, earlier = self._lab, time.perf_counter(), self._shots
        large = self._large
        view = lab.task.mdp.space.view if lab.task is not None else ""
        wanted = lab.look.detail if view == "grid" else view != "puzzle"
        routed = lab.look.exact or any(run.now.step for run in lab.runs)
        if routed and view == "grid" and not lab.working and lab.task and lab.task.mdp.states <= _MOST_ROUTED:
            wanted = True
        fresh = wanted and not (large and lab.working and started < self._actions_due)
        if large and lab.runs and not lab.look.exact:
            self._shots = self._with_features(fresh)
        else:
            self._shots, self._approximated = self.shots(fresh), None
        if fresh:
            self._actions_due = started + 12 * (time.perf_counter() - started)
        elif wanted and [shot.mdp for shot in earlier] == [shot.mdp for shot in self._shots]:
            pairs = zip(self._shots, earlier, strict=True)
            self._shots = [replace(new, q=old.q, best=old.best, policy=old.policy) for new, old in pairs]
        if routed:
            self._shots = self._with_routes(self._shots, earlier)
        return self._shots

    def _with_features(self, actions: bool) -> list[Snapshot]:
        """During play, the weights and the split of the error get a twentieth of the time at most."""
        lab, started = self._lab, time.perf_counter()
        before, self._approximated = self._approximated, [(run, run.task) for run in lab.runs]
        if lab.playing and started < self._linear_due and before == self._approximated:
            return [snapshot.of_run(run, actions, it) for run, it in zip(lab.runs, self._linear, strict=True)]
        shots = self.shots(actions)
        self._linear = [shot.approximation for shot in shots]
        self._linear_due = started + min(20 * (time.perf_counter() - started), 1)
        return shots

    def _with_routes(self, shots: list[Snapshot], earlier: list[Snapshot]) -> list[Snapshot]:
        """During play they get a twentieth of the time at most."""
        lab, started = self._lab, time.perf_counter()
        before, self._routed = self._routed, (lab.look, list(lab.runs), [shot.mdp for shot in shots])
        if lab.working and started < self._routes_due and before == self._routed and len(earlier) == len(shots):
            pairs = zip(shots, earlier, strict=True)
            return [new if new.policy is None else replace(new, route=old.route) for new, old in pairs]
        shots = [shot.routed(lab.look.state) for shot in shots]
        self._routes_due = started + 20 * (time.perf_counter() - started)
        return shots

    def _current_scale(self, shots: list[Snapshot]) -> Scale:
        """While a large world's frames stream, the scale may widen but keeps the ends that a full look has found."""
        lab, view, before = self._lab, self._lab.look.view, self._scaled[1]
        key = view, [(shot.mdp, shot.awaits_truth) for shot in shots]
        quick = lab.working and self._large and key == self._scaled[0] and view in ("values", "action-values", "policy")
        scale = Scale.of(shots, view, quick)
        if quick:
            scale = replace(before, low=min(before.low, scale.low), high=max(before.high, scale.high))
        self._scaled = key, scale
        return scale

    def _current_explanation(self, run: Run) -> Explanation | None:
        """Flat out, it is refreshed only a few times a second."""
        lab, look = self._lab, self._lab.look
        state = look.state if look.state is not None and look.state < run.task.mdp.states else None
        before, self._explained = self._explained, (run, run.task, state)
        if not lab.flat_out or before != self._explained or time.perf_counter() >= self._explanation_due:
            wrong = lab.difference
            shift = look.shift + (own_code.shift_to(wrong, run) if wrong and wrong.state == state else 0)
            self._explanation, self._explanation_due = (
                explain(run, state, shift, look.level > 0),
                time.perf_counter() + 0.3,
            )
            if (watcher := lab.watchers.get(run)) and not self._explanation.working:
                # The cell's last update has left the run's tape, but the watcher has one of its own.
                waiting = replace(self._explanation, remarks=["Going over the run…"])
                self._explanation = (
                    explain(watcher.twin, state, look.shift) if watcher.twin.now.step == run.now.step else waiting
                )
        return self._explanation

    @property
    def _large(self) -> bool:
        return self._lab.task is not None and self._lab.task.mdp.states > _LARGE

    def _current_tracks(self) -> list[Track]:
        """Long curves take a while to thin out, so during play they are refreshed less often."""
        lab, started = self._lab, time.perf_counter()
        if not lab.playing or started >= self._tracks_due or len(self._tracks) != len(lab.runs):
            labels = self.names()
            self._tracks = [
                Track.of(run, label * (len(lab.runs) > 1)) for run, label in zip(lab.runs, labels, strict=True)
            ]
            self._tracks_due = started + 30 * (time.perf_counter() - started)
        return self._tracks

    def _before_play(self, run: Run) -> list[Diagnosis]:
        if isinstance(run.process, LinearLearner) and run.process.awaits_fits:
            return []
        if self._diagnosed[0] is not run.process or self._diagnosed[1] is not run.task:
            self._diagnosed = run.process, run.task, list(diagnoses.before_play(run))
        return self._diagnosed[2]


def _status(run: Run, track: Track) -> str:
    """Like 'sweep 3 · largest change 0.81 · error 0.37'."""
    process, now = run.process, run.now
    parts = [f"{run.units[1]} {now.iteration + process.progress()[1]:,}"]
    if process.agent is not None or process.progress()[1]:
        parts.append(f"{run.units[0]} {now.step:,}")
    if isinstance(process, StudentProcess) and process.agent is not None:
        parts.append(f"return {figure(process.earned)}")
    if isinstance(process, Planner):
        if process.phase and not run.stopped:
            verb = "now" if process.progress()[1] else "next"
            parts.insert(0, f"round {now.round + 1:,}")
            parts.append(f"{verb}: {process.phase}")
        if not math.isnan(delta := process.last_delta):
            parts.append(f"largest change {figure(delta)}")
    error = process.error()[0] if process.mdp.states <= _LARGE else track.curves["rms_error"][-1]
    if run.blind:
        parts.append("error being worked out…")
    elif not math.isnan(error):
        parts.append(f"error {figure(error)}")
    if process.cuts:
        parts.append(f"{process.cuts:,} cut")
    return " · ".join(parts)
