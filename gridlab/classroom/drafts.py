"""What a worksheet's seed decides: the start values, and episodes whose updates teach."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridlab.classroom.teaching import bootstraps, changes, teaches
from gridlab.engine.learner import Learning
from gridlab.engine.process import Moment
from gridlab.engine.tape import ESTIMATED, blank_tape, latest_updates, moves_between
from gridlab.errors import Error
from gridlab.mdp.dynamics import FINISHED
from gridlab.runs.run import Run

TAPE = 16_384
MOST_MOVES = 150
_TRIES, _MOST_TRIES, _CUT = 40, 240, 7
_FEWEST_UPDATES, _MANY_UPDATES, _FEWEST_MOVES = 6, 18, 3


def recorded(run: Run) -> Run:
    """A run at its start, set to record all that it does."""
    run.process.tape = blank_tape(TAPE)
    run.process.tape.head["since"] = 0
    return run


def again(run: Run, **changes: object) -> Run:
    """From the start, in the world as it is now."""
    return recorded(Run(run.task, run.algorithm, {**run.settings, **changes}, rewindable=False))


def start_values(run: Run) -> np.ndarray:
    """Numbers of one digit, or two if there are few, with the true values' sign. A state's actions do not tie."""
    mdp, random = run.task.mdp, np.random.default_rng(run.settings["seed"])
    truth = np.nan_to_num(run.process.truth[mdp.deciding]).clip(-1e9, 1e9)
    columns = 1 if "values" in run.algorithm.estimates else len(mdp.actions)
    top = 10 if mdp.deciding.sum() * columns > 3 and columns < 10 else 100
    digits = np.array([np.resize(random.permutation(top - 1) + 1, columns) for _ in range(mdp.states)])
    values = digits / (top if np.abs(truth).max(initial=0) <= 2 else top // 10) * (-1 if np.median(truth) < 0 else 1)
    values[~mdp.deciding] = 0
    return mdp.as_setting(values[:, 0] if columns == 1 else values)


class Draft(NamedTuple):
    run: Run
    """At the end of its moves. Its twin makes the same."""
    asked: list[int]
    """The places on its tape of the updates to work out. No answer depends on one that is left out."""


def draft(run: Run, count: int | None, lead: np.random.Generator | None = None) -> Draft:
    """Go on until there is enough to ask. With `lead`, most actions are the target policy's."""
    tape, predicts = run.process.tape, run.algorithm.predicts
    own = changed = np.empty(0, int)
    for _ in moves(run, lead):
        updates = latest_updates(tape)
        own = np.flatnonzero((updates["action"] < 0) | (not predicts))
        # Values that solve equations do not build on earlier answers, so the dull ones can be left out too.
        changed = own[(teaches if predicts and ESTIMATED in updates["form"] else changes)(updates[own])]
        enough = len(changed) >= _FEWEST_UPDATES and run.now.step >= _FEWEST_MOVES
        if len(changed) >= (count or _MANY_UPDATES) or (enough and not count) or len(updates) > TAPE // 2:
            break
        if run.now.step >= MOST_MOVES:
            break
    asked = changed[: count or _MANY_UPDATES] if len(changed) >= (count or 1) else own[: count or _FEWEST_UPDATES]
    return Draft(run, asked.tolist() if run.stopped or len(asked) >= (count or 0) else [])


def moves(run: Run, lead: np.random.Generator | None = None) -> Iterator[np.ndarray]:
    """The updates of each move, as it is made."""
    tape, mdp = run.process.tape, run.task.mdp
    while not run.stopped:
        seen, state = int(tape.head["updates"]), run.process.agent
        if lead and state is not None and mdp.deciding[state] and lead.random() < 0.9:
            run.steer(mdp.actions[lead.choice(len(mdp.actions), p=run.task.policy(run.settings["policy"])[state])])
        else:
            run.advance(Moment(step=run.now.step + 1))
        if tape.head["updates"] - seen > TAPE // 4:
            raise Error(f"One move makes more than {TAPE // 4:,} updates, which is too many for a worksheet.")
        yield latest_updates(tape, seen)


def best_draft(run: Run, count: int | None) -> Draft:
    """Of several runs that follow from the seed, the first that has all one could wish, or else the best.

    The search goes on for longer while the best lacks something that another has had.
    """
    algorithm, settings = run.algorithm, run.settings
    assert isinstance(algorithm, Learning)
    random = np.random.default_rng([settings["seed"], 1])
    waits = algorithm.returns or algorithm.name == "model-based"
    # Left to the behaviour policy, nearly every weight of a deterministic target would be 0.
    lead = random if algorithm.predicts and algorithm.off_policy(settings) else None
    best: tuple[tuple[float, ...], Draft] | None = None
    seeds, fewest = [settings["seed"], *random.integers(10**9, size=_TRIES - 1).tolist()], np.array(np.inf)
    seeds += np.random.default_rng([settings["seed"], 2]).integers(10**9, size=_MOST_TRIES - _TRIES).tolist()
    for tries, seed in enumerate(seeds, 1):
        # Short episodes keep the sums, the products of weights and the equations within a person's reach.
        cut = settings["max_episode_steps"] or (int(random.integers(2, 4 if lead else _CUT + 1)) if waits else None)
        one = draft(again(run, seed=seed, max_episode_steps=cut), count, lead)
        faults = _faults(one, count, waits)
        if best is None or faults < best[0]:
            best = faults, one
        fewest = np.minimum(fewest, faults[:-1])
        if not any(faults[:-1]) or (tries >= _TRIES and np.all(best[0][:-1] <= fewest)):
            break
    assert best
    return best[1]


def _faults(one: Draft, count: int | None, waits: bool) -> tuple[float, ...]:
    """The gravest first. The last is its length."""
    tape = one.run.process.tape
    updates = latest_updates(tape)[one.asked]
    if not len(updates):
        return np.inf, 0
    made = moves_between(tape, 0, int(updates["step"][-1]))
    distinct = len(set(updates[["state", "action"]].tolist()))
    # A whole return has no estimate in it. There, what builds on learning is a second update of one estimate.
    building = bootstraps(updates, tape).sum() + (len(updates) - distinct) * waits
    return (
        waits and not _solved(one),
        max((count or _FEWEST_UPDATES) - int(teaches(updates).sum()), int((~teaches(updates)).sum())),
        not building,
        distinct < min(3, len(updates), one.run.task.mdp.deciding.sum()),
        2 * len(set(updates["new"].round(4))) <= len(updates),
        not made["reward"].any(),
        waits and not (made["end"] == FINISHED).any(),
        _repetitive(made),
        building < min(2, len(updates) - 1),
        len(made),
    )


def _repetitive(made: np.ndarray) -> bool:
    """The same sum over and over is less work than a classmate's sheet, and so are moves that go nowhere."""
    repeats = len(made) - len(set(made[["state", "action", "next"]].tolist()))
    return max(repeats, int((made["state"] == made["next"]).sum())) > max(len(made) // 3, 1)


def _solved(one: Draft) -> bool:
    """At γ = 1 the equations of a counted model have one solution only if every state has a known way out."""
    tape = one.run.process.tape
    updates = latest_updates(tape)
    for step in np.unique(updates["step"][updates["form"] == ESTIMATED]) if one.run.task.mdp.gamma == 1 else ():
        ways = moves_between(tape, 0, int(step))[["state", "next"]].tolist()
        stuck = {state for state, _ in ways}
        while free := {state for state, ahead in ways if state in stuck and ahead not in stuck}:
            stuck -= free
        if stuck:
            return False
    return True
