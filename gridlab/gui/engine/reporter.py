"""Turning the lab's state into a frame."""

import math
import time
from dataclasses import replace

import numpy as np

from gridlab.engine.planner import Planner
from gridlab.errors import Error
from gridlab.explain import explain
from gridlab.explain.explanation import Explanation
from gridlab.gui.drawing.scale import Scale
from gridlab.gui.engine.frame import Frame
from gridlab.gui.engine.lab import Lab, alike
from gridlab.runs import diagnoses, snapshot
from gridlab.runs.diagnoses import Diagnosis
from gridlab.runs.plots import Track
from gridlab.runs.run import Run
from gridlab.runs.snapshot import Snapshot
from gridlab.runs.verdict import verdict
from gridlab.wording import figure

_LARGE = 40_000
"""States from which action tables are too slow to work out for every frame."""


class Reporter:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._diagnosed: tuple[object, object, list[Diagnosis]] = None, None, []
        self._shots: list[Snapshot] = []
        self._tracks: list[Track] = []
        self._scaled: tuple[object, Scale] = None, Scale()
        self._told: Explanation | None = None
        self._told_due = self._actions_due = self._tracks_due = 0.0

    def frame(self) -> Frame:
        lab, look, run = self._lab, self._lab.look, self._lab.active
        frame = Frame(look, lab.source, playing=lab.playing, working=lab.working)
        frame.diagnoses = [lab.refusal] if lab.refusal else []
        frame.captions, frame.shots = self.captions(), self._current_shots()
        frame.scale = self._current_scale(frame.shots)
        if run is None:
            return frame
        frame.tracks = self._current_tracks()
        frame.units, frame.position = run.units, lab.position(look.level)
        frame.horizon = max(one.position(one.unit_at(look.level), one.horizon) for one in lab.runs)
        frame.begun, frame.stopped = run.now.step > 0, all(one.stopped for one in lab.runs)
        frame.earlier_world = any(
            one.now.step < one.horizon.step and not alike(one.task.source, lab.source) for one in lab.runs
        )
        frame.status = _status(run, frame.tracks[lab.runs.index(run)])
        frame.verdict = " ".join(verdict(run)) if run.stopped and not lab.refusal else ""
        frame.output = getattr(run.process, "output", "")
        if failure := getattr(run.process, "failure", ""):
            frame.verdict, frame.diagnoses = "", [Diagnosis(failure)]
        elif not lab.refusal:
            frame.diagnoses = [*self._before_play(run), *(() if lab.playing else diagnoses.so_far(run))]
        frame.explanation = self._current_explanation(run)
        if run.task.world is None and look.state is not None and look.state < run.task.mdp.states:
            frame.selected_q = self._q_of(run, look.state)
        named = dict(zip(lab.runs, self.names(), strict=True))
        frame.stories = {named[one]: watcher.story() for one, watcher in lab.watchers.items()}
        frame.story = frame.stories.get(named[run])
        return frame

    def _q_of(self, run: Run, state: int) -> np.ndarray | None:
        process, mdp = run.process, run.task.mdp
        if process.learns and not self._lab.look.exact:
            return process.memory["Q"][state].copy() if "Q" in process.memory else None
        values, actions = process.truth if self._lab.look.exact else process.values, range(len(mdp.actions))
        return np.array([sum(p * (r + mdp.gamma * values[s2]) for p, s2, r in mdp.outcomes(state, a)) for a in actions])

    def captions(self) -> list[str]:
        """One for each of `shots`. A single grid needs none."""
        return [""] if self._lab.look.exact or len(self._lab.runs) < 2 else self.names()

    def names(self) -> list[str]:
        """Each run's title, with the settings that tell it from the others."""
        runs = self._lab.runs
        differing = {
            name
            for run in runs
            for name, value in run.settings.items()
            if name != "replay" and _varies(runs, name, value)
        }
        told = [
            [f"{name}={value}" for name, value in run.settings.items() if name in differing and value is not None]
            for run in runs
        ]
        names = [" ".join([run.algorithm.title, *words]) for run, words in zip(runs, told, strict=True)]
        return [name + f" ({place + 1})" * (names.count(name) > 1) for place, name in enumerate(names)]

    def shots(self, actions: bool) -> list[Snapshot]:
        """What the grid shows: the exact solution, or each run."""
        lab, run = self._lab, self._lab.active
        if lab.task is None:
            return []
        if not lab.look.exact and run:
            return [snapshot.of_run(one, actions) for one in lab.runs]
        try:
            if lab.look.exact and run and not lab.refusal:
                solution = run.process.solution
                return [snapshot.of_solution(run.task, solution, actions) if solution else Snapshot(run.task.world)]
            if lab.look.exact:
                return [snapshot.of_solution(lab.task, lab.task.truth(), actions)]
        except Error:
            pass  # a diagnosis says why there is no value
        return [Snapshot(lab.task.world)]

    def _current_shots(self) -> list[Snapshot]:
        """While a large world plays, its arrows are refreshed less often than its numbers."""
        lab, started, earlier = self._lab, time.perf_counter(), self._shots
        large = self._large
        wanted = lab.look.detail if lab.task is not None and lab.task.world is not None else not large
        fresh = wanted and not (large and lab.working and started < self._actions_due)
        self._shots = self.shots(fresh)
        if fresh:
            self._actions_due = started + 12 * (time.perf_counter() - started)
        elif wanted and [shot.mdp for shot in earlier] == [shot.mdp for shot in self._shots]:
            pairs = zip(self._shots, earlier, strict=True)
            self._shots = [replace(new, q=old.q, best=old.best, policy=old.policy) for new, old in pairs]
        return self._shots

    def _current_scale(self, shots: list[Snapshot]) -> Scale:
        """While a large world's frames stream, the scale may widen but keeps the ends that a full look has found."""
        lab, view, before = self._lab, self._lab.look.view, self._scaled[1]
        key = view, [shot.mdp for shot in shots]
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
        if not lab.flat_out or time.perf_counter() >= self._told_due:
            self._told, self._told_due = explain(run, state, look.shift, look.level > 0), time.perf_counter() + 0.3
            if (watcher := lab.watchers.get(run)) and not self._told.working:
                # The cell's last update has left the run's tape, but the watcher has one of its own.
                waiting = replace(self._told, remarks=["Going over the run…"])
                self._told = (
                    explain(watcher.twin, state, look.shift) if watcher.twin.now.step == run.now.step else waiting
                )
        return self._told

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
        if self._diagnosed[0] is not run.process or self._diagnosed[1] is not run.task:
            self._diagnosed = run.process, run.task, list(diagnoses.before_play(run))
        return self._diagnosed[2]


def _varies(runs: list[Run], name: str, value: object) -> bool:
    own = [run.settings[name] for run in runs if name in run.settings]
    lone = len(own) == 1 < len(runs) and isinstance(value, int | float) and name in ("n", "lam", "planning_steps")
    return lone or any(other != value for other in own)


def _status(run: Run, track: Track) -> str:
    """Like 'sweep 3 · largest change 0.81 · error 0.37'."""
    process, now = run.process, run.now
    parts = [f"{run.units[1]} {now.iteration + process.progress()[1]:,}"]
    if "move" in run.units or process.progress()[1]:
        parts.append(f"{run.units[0]} {now.step:,}")
    if isinstance(process, Planner):
        if process.phase and not run.stopped:
            verb = "now" if process.progress()[1] else "next"
            parts.insert(0, f"round {now.round + 1:,}")
            parts.append(f"{verb}: {process.phase}")
        if not math.isnan(delta := process.clock["last_delta"]):
            parts.append(f"largest change {figure(delta)}")
    error = process.error()[0] if process.mdp.states <= _LARGE else track.curves["rms_error"][-1]
    if not math.isnan(error):
        parts.append(f"error {figure(error)}")
    if "move" in run.units and process.clock["cuts"]:
        parts.append(f"{process.clock['cuts']:,} cut")
    return " · ".join(parts)
