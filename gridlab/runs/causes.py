"""Why a learner is still far from the truth. A cause is named only if it was measured to make most of the error."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gridlab import exact
from gridlab.engine.actor.learner import ActorLearner
from gridlab.engine.features.learner import LinearLearner
from gridlab.engine.learner import Learner
from gridlab.engine.process import Moment
from gridlab.engine.settings import ALPHA, INIT, REPLAY, SEED, STARTS
from gridlab.errors import Error, counted
from gridlab.formats.state_tables import ValueTable
from gridlab.mdp.bellman import look_ahead
from gridlab.mdp.dynamics import Dynamics, real, widths
from gridlab.runs.run import Run
from gridlab.wording import exactly, figure, percent

_FAR = 0.1
"""The share of the true values' size from which an error calls for a cause."""
_MOST_MOVES_AGAIN, _MOST_SOFTENINGS = 1_000_000, 100
_BOLDNESS = {"softmax": ("temperature", "τ"), "ucb": ("c", "c")}


@dataclass(frozen=True)
class Cure:
    """Changes to the settings, or to the world's rules, or a brush to take up."""

    label: str
    settings: dict[str, Any] = field(default_factory=dict)
    rules: dict[str, Any] = field(default_factory=dict)
    brush: str = ""
    stops: bool = False
    """Whether it ends a student's code."""


@dataclass(frozen=True)
class Diagnosis:
    text: str
    states: np.ndarray | None = None
    """A mask of the states that it is about."""
    cure: Cure | None = None
    lesson: bool = False
    """Whether it is what the problem is there to show, and no warning."""


@np.errstate(all="ignore")
def size_of(numbers: np.ndarray) -> float:
    """The root mean square."""
    largest = float(np.abs(numbers).max(initial=0))
    return largest * float(np.sqrt(np.mean((numbers / largest) ** 2))) if largest else 0.0


def got_better(run: Run) -> bool:
    return not run.process.error()[0] > 0.8 * run.curves.table(0)[1]["rms_error"][0]


def main_cause(run: Run) -> Diagnosis | None:
    if isinstance(run.process, LinearLearner) and run.stopped and run.process.awaits_fits:
        return None
    return run.once("main cause", lambda: _main_cause(run))


@np.errstate(all="ignore")
def _main_cause(run: Run) -> Diagnosis | None:
    process = run.process
    if not (isinstance(process, Learner) and run.stopped and run.now.step) or process.overflowed:
        return None
    error = process.error()[0]
    if not error > _FAR * size_of(process.truth[process.counted]):
        return None
    gap = np.where(process.counted, process.values - process.truth, 0) / error
    shares = gap**2 / (gap**2).sum()
    measures = [
        _cuts,
        _timidity,
        _exploration,
        _softness,
        _optimism,
        _seldom_visited,
        _off_the_route,
        _on_their_way,
        _noise,
        _overshooting,
    ]
    if isinstance(process, LinearLearner):  # the others go by each state's own start value and updates
        measures = [_features, _cuts, _off_the_route, _noise] * (not (process.fits and process.fits.diverges))
    if isinstance(process, ActorLearner):
        measures = [_following_the_actor]
    for measure in measures:
        if cause := measure(run, process, shares):
            return cause
    return None


def _features(run: Run, process: Learner, shares: np.ndarray) -> Diagnosis | None:
    assert isinstance(process, LinearLearner)
    if not (split := process.split()) or not split.features > split.unlearned:
        return None
    text = "Most of the error is beyond these features. No more learning will remove that."
    return Diagnosis(text, None, Cure("Use a table", {"features": "table"}))


def _following_the_actor(run: Run, process: Learner, shares: np.ndarray) -> Diagnosis | None:
    """A critic heads for the values of the actor's policy, and so nears the optimum only as that does."""
    try:
        goal = exact.evaluate(process.mdp, process.choices(None)[1], run.task.check).values
    except Error:
        return Diagnosis("V follows the actor's policy, which takes too long to finish for its values to be solved.")
    rest = figure(size_of((goal - process.values)[process.counted]))
    return Diagnosis(f"V follows the actor's policy, and is off from that policy's values by {rest}.")


def _cuts(run: Run, process: Learner, shares: np.ndarray) -> Diagnosis | None:
    if not (process.algorithm.predicts and process.cuts) or (moved := process.moved_by_cuts()) is None:
        return None
    rest = size_of(((process.values - process.truth) - moved)[process.counted])
    if not rest < process.error()[0] / 2:
        return None
    return Diagnosis(f"Most of the error comes from cut episodes: without their part it is {figure(rest)}.")


def _overruled(d: Dynamics, epsilon: float) -> Dynamics:
    """The same dynamics where, with chance ε, any of the state's actions is taken in place of the chosen one."""
    has, room = widths(d) > 0, int(d.slot.max()) + 1
    mix, own = np.divmod(np.arange(has.size).repeat(widths(d).ravel()), d.actions)
    entry, chosen = np.nonzero(has[mix])
    chance = d.chance[entry] * (epsilon / has.sum(1)[mix[entry]] + (1 - epsilon) * (own[entry] == chosen))
    keys, merged = np.unique((mix[entry] * d.actions + chosen) * room + d.slot[entry], return_inverse=True)
    begin = keys.searchsorted(np.arange(has.size + 1) * room).astype(np.uint32)
    return d._replace(width=0, begin=begin, slot=(keys % room).astype(np.uint32), chance=np.bincount(merged, chance))


def _exploration(run: Run, process: Learner, shares: np.ndarray) -> Diagnosis | None:
    """The best that an agent can do if chance overrules it now and then is where an on-policy method heads."""
    epsilon, mdp = float(process.epsilon), process.mdp
    if not (process.algorithm.on_policy and epsilon):
        return None
    if len(mdp.dynamics.chance) * len(mdp.actions) > 10**7:
        return None
    soft = _overruled(mdp.dynamics, epsilon)
    try:
        values = exact.solve(dataclasses.replace(mdp, dynamics=soft), run.task.check).values
    except Error:
        return None
    goal = np.fmax.reduce(look_ahead(mdp, values), 1)
    part, rest = (size_of((goal - other)[process.counted]) for other in (process.truth, process.values))
    if not part > rest:
        return None
    text = f"It learns the values of its own exploring policy: ε = {exactly(epsilon)} leaves a lasting"
    cure = Cure("Let ε fade", {"epsilon_decay": 0.99} | ({"epsilon_min": 0} if run.settings["epsilon_min"] else {}))
    return Diagnosis(f"{text} RMS error of {figure(part)}.", None, cure)


def _soft_values(run: Run, temperature: float) -> np.ndarray | None:
    """The best action values of a softmax policy that follows its own, sought from the optimum. None if none settle."""
    mdp, q = run.task.mdp, run.task.truth().q
    for _ in range(_MOST_SOFTENINGS):
        weights = np.nan_to_num(np.exp((q - np.fmax.reduce(q, 1)[:, None]) / temperature)) * mdp.available
        try:
            own = exact.evaluate(mdp, weights / weights.sum(1, keepdims=True).clip(1), run.task.check).q
        except Error:
            return None
        told = np.isfinite(q) & np.isfinite(own)
        if abs(own - q)[told].max(initial=0) <= 1e-6 * abs(own[told]).max(initial=0):
            return np.asarray(np.fmax.reduce(own, 1))
        q = (q + own) / 2  # whole steps can swing to and fro
    return None


def _softness(run: Run, process: Learner, shares: np.ndarray) -> Diagnosis | None:
    """The same for softmax, whose chances follow the values."""
    if not (process.algorithm.on_policy and process.explores_by("softmax")):
        return None
    mdp, temperature = process.mdp, run.settings["temperature"]
    if len(mdp.dynamics.chance) > 10**5 or (goal := _soft_values(run, temperature)) is None:
        return None
    part, rest = (size_of((goal - other)[process.counted]) for other in (process.truth, process.values))
    if not part > rest:
        return None
    text = f"It learns the values of its own exploring policy: τ = {exactly(temperature)} leaves a lasting"
    cure = Cure("Use a lower τ", {"temperature": float(f"{temperature / 4:.2g}") or temperature})
    return Diagnosis(f"{text} RMS error of {figure(part)}.", None, cure)


def _optimism(run: Run, process: Learner, shares: np.ndarray) -> Diagnosis | None:
    """R-max overrates an action on purpose until it is known."""
    if "m" not in run.settings:
        return None
    unknown = process.counted & (process.mdp.available & (real(process.memory["tries"]) < run.settings["m"])).any(1)
    if shares[unknown & (process.values > process.truth)].sum() < 0.5:
        return None
    text = f"Most of the error is optimism, where an action is not yet known: that takes m = {run.settings['m']:,}."
    return Diagnosis(text, unknown, _more(run))


def _timidity(run: Run, process: Learner, shares: np.ndarray) -> Diagnosis | None:
    """It has settled for far less than there is, and the same run with bolder exploring does not."""
    way, best = run.settings.get("exploration"), process.starts.mean(process.truth)
    if not (way and process.explores_by(way) and 0 < best < np.inf and 0 < run.policy_value() < best / 10):
        return None
    text, bolder = "It has settled for a small reward: it seldom explores as far as a larger one.", []
    size = float(f"{size_of(process.truth[process.counted]):.1g}")
    if way in _BOLDNESS and run.settings[_BOLDNESS[way][0]] * 10 <= size:
        name, letter = _BOLDNESS[way]
        bolder.append((Cure(f"Use {letter} = {size:,g}", {name: size}), name))
    high = float(f"{1.5 * process.truth[process.counted].max():.1g}")
    bolder.append((Cure(f"Start all values at {high:,g}", {"init": high}), "init"))
    longer = {"episodes": None, "steps": 10 * run.now.step}
    for limits in ({}, longer) if 10 * run.now.step <= _MOST_MOVES_AGAIN else ({},):
        if limits and not _earned_again(run, limits) < best / 10:  # time is all that it lacks
            break
        for cure, name in bolder:
            if (earned := _earned_again(run, cure.settings | limits)) > 0.9 * best:
                text += " Ten times as many moves do not help, but then with" if limits else " With"
                text += f" {name}={exactly(cure.settings[name])} its policy earns {figure(earned)}."
                return Diagnosis(
                    text, None, Cure(cure.label + " and run longer" * bool(limits), cure.settings | limits)
                )
    return None


def _earned_again(run: Run, changes: dict[str, Any]) -> float:
    return other.policy_value() if (other := _again(run, **changes)) else np.nan


def _again(run: Run, **changes: Any) -> Run | None:
    """The same run with other settings, at its end, if that is soon had."""
    assert isinstance(run.process, Learner)
    if len(run.process.script) or run.history.events or run.now.step > _MOST_MOVES_AGAIN:
        return None
    other = Run(run.task, run.algorithm, run.settings.but(**changes), rewindable=False)
    while not other.advance(Moment(step=4 * _MOST_MOVES_AGAIN), 0.1):
        run.task.check()
    return other if other.stopped else None


def _seldom_visited(run: Run, process: Learner, shares: np.ndarray) -> Diagnosis | None:
    few = min(max(run.now.iteration // 10, 1), 50)
    seldom = process.counted & (process.extras()["visits"] < few)
    often = f"visited fewer than {few} times" if few > 1 else "never visited"
    return _lying_in(run, process, shares, seldom, f"{process.mdp.space.noun}s that were {often}")


def _off_the_route(run: Run, process: Learner, shares: np.ndarray) -> Diagnosis | None:
    if process.algorithm.predicts:
        return None
    route = exact.reachable(process.mdp, process.choices(process.action_values())[1] > 0, process.starts.states)
    where = f"{process.mdp.space.noun}s off its greedy route, where it goes only when it explores"
    return _lying_in(run, process, shares, process.counted & ~route, where)


def _lying_in(run: Run, process: Learner, shares: np.ndarray, states: np.ndarray, where: str) -> Diagnosis | None:
    """Most of the error must lie there, and more of it than would fall to so many cells anyway."""
    share, others = float(shares[states].sum()), process.counted & ~states
    if share < 0.5 or (others.any() and shares[states].mean() < 1.5 * shares[others].mean()):
        return None
    text = f"{'The error is all' if share > 1 - 1e-12 else 'Most of the error is'} in {where}."
    if others.any():
        text += f" Elsewhere the RMS error is {figure(size_of((process.values - process.truth)[others]))}."
    anywhere = Cure("Start anywhere", {"starts": "anywhere"}) if run.settings[STARTS] == "painted" else _more(run)
    return Diagnosis(text, states, None if len(process.script) else anywhere)


def _on_their_way(run: Run, process: Learner, shares: np.ndarray) -> Diagnosis | None:
    start = _start(process)
    come = (process.values - start) / (process.truth - start)
    behind = process.counted & (come >= 0) & (come < 1)
    errors = run.curves.table(run.now.iteration, 1000)[1]["rms_error"]
    # An error that has only wavered since half time is no leftover.
    if shares[behind].sum() < 0.8 or process.error()[0] > errors[: len(errors) // 2 + 1].min() * (1 + 1e-6):
        return None
    if _error_from_the_truth(run, process) > 0.7 * process.error()[0]:  # half of its square
        return None
    share = percent(come[behind].mean())
    text = f"Most of the error is left from the start values: the estimates have come {share} of the way"
    if run.settings.maybe(ALPHA) == "1/n" and not process.algorithm.returns:
        most = round(process.updates.max() ** run.settings.get("alpha_power", 1))
        return Diagnosis(f"{text}, in steps that shrink, to 1/{most:,}.", None, Cure("Use α = 0.1", {"alpha": 0.1}))
    return Diagnosis(f"{text} in {counted(run.now.iteration, 'episode')}.", None, _more(run))


def _error_from_the_truth(run: Run, process: Learner) -> float:
    """What the error would be had it started from the true values. NaN if that is not soon had."""
    truth = process.truth if "values" in process.algorithm.estimates else look_ahead(process.mdp, process.truth)
    init = np.where(process.mdp.live & np.isfinite(truth.T), truth.T, 0).T
    other = _again(run, init=ValueTable(init, INIT.name)) if INIT.name in run.settings else None
    return other.process.error()[0] if other else np.nan


def _noise(run: Run, process: Learner, shares: np.ndarray) -> Diagnosis | None:
    """Two seeds differ by √2 times the noise in each."""
    if (other := _again(run, seed=run.settings[SEED] ^ 1)) is None:
        return None
    apart = size_of((other.process.values - process.values)[process.counted])
    if not apart > 0.7 * process.error()[0]:
        return None
    alpha = run.settings.maybe(ALPHA)
    cure = Cure("Let α fade", {"alpha_decay": 0.99}) if isinstance(alpha, float) else _more(run)
    return Diagnosis(
        f"Much of the error is chance: with another seed the estimates differ by {figure(apart)}.", None, cure
    )


def _overshooting(run: Run, process: Learner, shares: np.ndarray) -> Diagnosis | None:
    """A control method that starts above the truth sinks through it while its greedy policy is still a poor one."""
    start = _start(process)
    below = process.counted & (process.values < process.truth) & (process.truth < start)
    best = process.starts.mean(process.truth)
    if process.algorithm.predicts or shares[below].sum() < 0.8 or not run.policy_value() < best - 0.01 * abs(best):
        return None
    text = "Most of the error is in estimates that have sunk below the optimum, toward the values of its poorer policy."
    return Diagnosis(text, None, _more(run))


def _start(process: Learner) -> np.ndarray:
    own = "values" in process.algorithm.estimates
    return process.start_values() if own else process.start_values(len(process.mdp.actions)).max(1)


def _more(run: Run) -> Cure | None:
    return (
        Cure("Run ten times as many", {"episodes": 10 * max(run.now.iteration, 1), "steps": None})
        if run.settings[REPLAY] is None
        else None
    )
