"""What is likely to puzzle a person about a run, in plain words, with the cells it concerns and a cure."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from gridlab import exact
from gridlab.engine.actor.learner import ActorLearner
from gridlab.engine.features.learner import LinearLearner
from gridlab.engine.learner import Learner, NotCovered
from gridlab.engine.planner import Planner
from gridlab.engine.settings import ALPHA, EVALUATION_SWEEPS, GREEDY_AMONG, POLICY, STARTS, THETA, WEIGHTING
from gridlab.errors import Error, counted
from gridlab.formats.state_tables import Misfit, PolicyTable, ValueTable
from gridlab.mdp.dynamics import GOING
from gridlab.mdp.model import Problem
from gridlab.problems.grid.world import World
from gridlab.runs.barriers import barriers
from gridlab.runs.causes import Cure, Diagnosis, got_better, main_cause
from gridlab.runs.features import expected_divergence, growing
from gridlab.runs.run import Run
from gridlab.runs.verdict import resting_wrong, sweeps_ahead
from gridlab.wording import exactly, figure, percent


def of_refusal(problem: Error, world: Problem) -> Diagnosis:
    """Why a run could not be made."""
    if isinstance(problem, Misfit):
        return Diagnosis(str(problem), None, Cure("Do without the table", {problem.setting: None}))
    if isinstance(problem, NotCovered) and not problem.painted:
        return Diagnosis(str(problem), problem.mask, Cure("Act evenly", {"behaviour": "uniform"}))
    if isinstance(problem, NotCovered) and isinstance(world, World) and world.behaviour is not None:
        mended = np.where(problem.mask.reshape(-1, *world.shape).any(0), 0, world.behaviour)
        return Diagnosis(str(problem), problem.mask, Cure("Act evenly there", rules={"behaviour": mended}))
    return Diagnosis(str(problem))


def before_play(run: Run) -> Iterator[Diagnosis]:
    """What follows from the world and the settings alone."""
    process, mdp = run.process, run.task.mdp
    discount = Cure("Set γ to 0.9", {"gamma": None}, {"gamma": 0.9})
    if (own := run.task.problem.gamma) < mdp.gamma == 1:
        discount = Cure(f"Use the world's γ of {exactly(own)}", {"gamma": None})
    if process.fault:
        yield Diagnosis(process.fault, np.isnan(exact.limits(mdp, _evaluated(run))), discount)
    for note in process.solution.notes if process.solution else ():
        yield Diagnosis(note, np.isinf(process.truth), discount)

    if isinstance(process, Learner) and len(process.script):
        return
    if isinstance(process, Learner) and WEIGHTING.name in run.settings and process.explores_by("ucb"):
        text = "UCB gives most actions no chance at all, so importance weights cannot make up for the returns it skips."
        yield Diagnosis(text, None, Cure("Explore by softmax", {"exploration": "softmax"}))
    if triad := expected_divergence(process) if isinstance(process, LinearLearner) else None:
        yield triad
    learns = isinstance(process, Learner)
    off_policy = isinstance(process, Learner) and process.off_policy
    among = mdp.deciding & (process.counted if learns else np.isfinite(process.truth))
    if isinstance(world := run.task.problem, World):
        yield from run.task.once("barriers", lambda: list(barriers(world, mdp)))
    if mdp.space.items and not learns:  # nobody gets behind a door without its key
        among &= exact.reachable(mdp, None, mdp.starts.states)
    cut_off = among & ~exact.can_finish(mdp, None)
    cut = " Episodes there go on until they are cut." if learns else ""
    grid = isinstance(run.task.problem, World)
    if cut_off.any() and mdp.terminal.any() and (grid or learns) and run.task.problem.editable:
        cure = Cure("Take the eraser", brush="eraser") if grid else None
        yield Diagnosis(f"No terminal can be reached from {mdp.labels(cut_off)}.{cut}", cut_off, cure)
    elif cut_off.any() and learns and run.task.problem.editable and not (triad or _cut_on_purpose(run)):
        cure = Cure("Take the goal brush", brush="goal") if grid else None
        yield Diagnosis("No terminal can be reached, since the world has none. Every episode will be cut.", None, cure)
    if (policy := _evaluated(run)) is not None:
        if off_policy and run.task.problem.editable and np.array_equal(policy, run.task.policy("behaviour")):
            same = "The target and the behaviour policy are the same, so every weight is 1."
            cure = Cure("Paint a target policy", {"policy": "painted"}, brush="policy") if grid else None
            yield Diagnosis(same, None, cure)
        stuck = among & ~cut_off & ~exact.can_finish(mdp, policy > 0)
        if stuck.any():
            painted = run.settings[POLICY] == "painted" or isinstance(run.settings[POLICY], PolicyTable)
            even = Cure("Use the uniform policy", {"policy": "uniform"}) if painted else None
            cut = "" if off_policy else cut
            yield Diagnosis(f"The policy never finishes from {mdp.labels(stuck)}.{cut}", stuck, even)


def _cut_on_purpose(run: Run) -> bool:
    """A discounted problem without an end, for which a length of episodes was given, needs no warning."""
    mdp = run.task.mdp
    return bool(run.settings.get("max_episode_steps")) and mdp.gamma < 1 and not mdp.terminal.any()


def so_far(run: Run) -> Iterator[Diagnosis]:
    """What the run has shown up to now. Of those with the same cure, the first offers it."""
    offered: list[Cure | None] = []
    for one in _shown(run):
        yield replace(one, cure=None) if one.cure in offered else one
        offered.append(one.cure)


def _shown(run: Run) -> Iterator[Diagnosis]:
    process, settings = run.process, run.settings
    if process.note:
        yield Diagnosis(process.note)
    if wrong := resting_wrong(run):
        yield wrong
    if isinstance(process, Planner):
        yield from _of_planner(run, process)
    if not isinstance(process, Learner) or (
        isinstance(process, LinearLearner) and (process.awaits_fits or expected_divergence(process))
    ):
        return
    mdp, sampled = process.mdp, not len(process.script)
    grown = process.overflowed or process.error()[1] > 1e6 * _natural_size(run)
    if grown and isinstance(process, ActorLearner) and not abs(process.error()[1]) > 1e6 * _natural_size(run):
        yield Diagnosis("The actor's step overflowed.", None, Cure("Put β on auto", {"beta": "auto"}))
    elif grown and isinstance(process, LinearLearner):
        yield from filter(None, [growing(process)])
    elif grown:
        alpha = _plain(settings.maybe(ALPHA))
        cure = Cure("Use a smaller α", {"alpha": alpha / 10}) if alpha else None
        if settings.maybe(WEIGHTING) == "ordinary":
            cure = Cure("Use weighted sampling", {"weighting": "weighted"})
        what = "overflowed" if process.overflowed else "are growing without bound"
        yield Diagnosis(f"The estimates {what}: the steps overshoot their targets.", None, cure)
    if process.cuts and (process.algorithm.returns or not _cut_on_purpose(run)):
        yield _of_cuts(run, process)
    tried_enough = run.now.iteration >= (1 if run.stopped else 20)
    if process.off_policy and process.algorithm.predicts and tried_enough and not process.matches:
        painted = run.task.problem.own_policy("policy") is not None and settings[POLICY] == "painted"
        cure = Cure("Run ten times as many", {"episodes": 10 * run.now.iteration, "steps": None}) if sampled else None
        text = "No episode matched the target policy from start to end, so the starts have learned nothing."
        yield Diagnosis(text + " Paint a behaviour policy closer to it." * bool(painted), None, cure)
    if settings.maybe(GREEDY_AMONG) == "all" and settings[WEIGHTING] == "weighted" and tried_enough:
        yield from _too_hopeful(run, process)
    if not got_better(run) and (cause := main_cause(run)):
        yield cause
    if run.stopped and not sampled and process.script[-1]["end"] == GOING:
        yield Diagnosis("The table's last episode has no end. Write terminal or cut in its last line to close it.")
    unseen = process.counted & (process.extras()["visits"] == 0)
    if run.stopped and unseen.any() and not isinstance(process, LinearLearner):
        cure = Cure("Start anywhere", {"starts": "anywhere"}) if sampled and settings[STARTS] == "painted" else None
        yield Diagnosis(f"Never visited, so still at their start values: {mdp.labels(unseen)}.", unseen, cure)


def _of_planner(run: Run, process: Planner) -> Iterator[Diagnosis]:
    passing = process.pinned & np.isfinite(process.truth)
    if passing.any():
        text = f"The policy that it has evaluated may never finish from {process.mdp.labels(passing)}, so at γ = 1"
        yield Diagnosis(f"{text} the values there are infinite.", passing)
    delta, theta, rate = process.last_delta, run.settings[THETA], sweeps_ahead(run, process)[1]
    if not run.stopped and run.now.iteration >= 20 and theta < delta < np.inf and 0.999 < rate < 1 - 1e-12:
        needed = float(f"{math.log(theta / delta, rate):.1g}")
        cure = (
            Cure("Improve after 10 sweeps", {"evaluation_sweeps": 10})
            if run.algorithm.takes(EVALUATION_SWEEPS)
            else None
        )
        text = f"Episodes are long, so the largest change shrinks by only {percent(1 - rate)} a sweep."
        yield Diagnosis(f"{text} At that rate θ is about {needed:,.0f} sweeps away.", None, cure)


def _of_cuts(run: Run, process: Learner) -> Diagnosis:
    mdp, sampled = process.mdp, not len(process.script)
    at = f" at {counted(process.longest, 'move')}" if sampled else ""
    text = f"{process.cuts:,} of {counted(run.now.iteration, 'episode')} cut{at}."
    longer = Cure("Allow longer episodes", {"max_episode_steps": 10 * process.longest})
    cure = longer if sampled and mdp.terminal.any() else None
    if isinstance(process, ActorLearner) and process.algorithm.returns:
        tail = "were completed with estimates" if process.has_critic else "lack the later rewards"
        return Diagnosis(f"{text} Their returns {tail}, which biases the actor's steps.", None, cure)
    if isinstance(process, LinearLearner) or (isinstance(process, ActorLearner) and not process.tabular):
        text += f" That changes how often each {mdp.space.noun} is visited and, through the features, what it learns."
        if not process.algorithm.returns:
            return Diagnosis(text, None, cure)
    if (moved := process.moved_by_cuts()) is None:
        return Diagnosis(f"{text} This method builds on its estimates anyway, so that adds no bias.", None, cure)
    moved = np.where(process.counted, moved, 0)
    state = int(np.abs(moved).argmax())
    text += " Estimates stood in for the missing rewards"
    if not abs(moved[state]) > 1e-9 * _scale(run):
        return Diagnosis(f"{text}, which left no error in any finite value.", None, cure)
    way = "raised" if moved[state] > 0 else "lowered"
    return Diagnosis(
        f"{text}, and their errors have {way} {mdp.label(state)} by {figure(abs(moved[state]))}.", None, cure
    )


def _too_hopeful(run: Run, process: Learner) -> Iterator[Diagnosis]:
    """Off-policy Monte Carlo control learns only along greedy moves, so a start value that is too high can stay."""
    init, truth, shown = _start(run), process.truth, process.estimates()
    unlearned = (process.updates[:, :-1] == 0) & shown.best
    stuck = process.counted & (shown.extras["visits"] > 0) & (truth < init) & unlearned.any(1)
    if stuck.any():
        lowest = float(truth[process.counted].min())
        low = float(f"{lowest - 4 * (np.max(init) - lowest):.2g}")
        text = f"Actions with no update yet look best in {process.mdp.labels(stuck)}: the start value is too high."
        yield Diagnosis(text, stuck, Cure(f"Start from {figure(low)}", {"init": low}))


def _evaluated(run: Run) -> np.ndarray | None:
    return run.task.policy(run.settings[POLICY]) if run.process.algorithm.predicts else None


def _scale(run: Run) -> float:
    return float(np.abs(run.process.truth[run.process.counted]).max(initial=1))


def _natural_size(run: Run) -> float:
    """How large an estimate may be without anything being amiss."""
    d = run.task.mdp.dynamics
    rewards = run.task.once("largest reward", lambda: float(max(np.abs(d.reward).max(), d.noise.max(initial=0))))
    return max(_scale(run), float(np.abs(_start(run)).max()), rewards)


def _start(run: Run) -> Any:
    """The start value, or each state's if a table gives them."""
    init = run.algorithm.init(run.settings, run.task.mdp)
    return run.process.start_values() if isinstance(init, ValueTable) else _plain(init)


def _plain(setting: Any) -> float:
    return setting if isinstance(setting, float) else 0.0
