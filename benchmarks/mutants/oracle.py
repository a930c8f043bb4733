"""Whether a solution is right, judged without GridLab.

A planner is right if all its tables are the exact ones on 18 worlds, however it got there. A learner's mutant is
right if it makes the same moves and learns the same tables as its original, and else wrong: matters of taste are never
mutated (see `operators`), and episodes are never cut here. A step size that is dropped is a mistake, not a taste.
"""

import itertools
import time
from collections.abc import Iterator
from functools import cache

import numpy as np

from benchmarks.mutants.running import run
from benchmarks.mutants.samples import Sample
from benchmarks.mutants.worlds import Hang, World

PLANNERS = ("policy-evaluation", "policy-iteration", "value-iteration")
_PREDICTORS = ("policy-evaluation", "mc", "td0", "n-step-td")

EXCEPTIONS: list[tuple[str, str, str]] = [
    ("policy-iteration--cs234-lake.py", "all(improved != policy)", "right only where there is a terminal"),
    ("value-iteration--gymnasium-unwrapped.py", "np.abs(V))", "right after its 100,000 sweeps, if there is time"),
    ("value-iteration--gymnasium-unwrapped.py", "np.abs(V + previous)", "the same"),
]
"""Mutants that the rules misjudge, and so are left out: the sample, a piece of the mutant's code, and why."""


def sort(mutant: Sample, original: Sample) -> str:
    """'right', 'wrong', 'error' or 'time'."""
    before, seconds = _original(original)
    try:
        if mutant.algorithm in PLANNERS:
            return "right" if _plans(mutant, 1 + 10 * seconds) else "wrong"
        pairs = zip(_behaviour(mutant, 0.1 + 10 * seconds), before, strict=True)
        same = all(moves == old_moves and _equal(tables, old) for (moves, tables), (old_moves, old) in pairs)
        return "right" if same else "wrong"
    except Hang:
        return "time"
    except Exception:
        return "error"


def proof(sample: Sample) -> str:
    """How a sample is shown to be right, or '' if it is not."""
    if sample.algorithm in PLANNERS:
        return "exact" if _plans(sample, 5) else ""
    world = World(1, 4, 0.35, 6)
    tables, gamma = run(sample, world, 3000, 20)
    values = [table for table in tables if not _is_policy(table)]
    for step, start, option in itertools.product((0.1, 0.05, 0.2, 0.5, 0.02, None), (0, 100), _options(sample)):
        if _equal(values, [_replay(sample.algorithm, world, gamma, step, start, option)]):
            return "replayed"
    late = np.full((world.nS, 4), 1e-9)
    for s, a, *_ in itertools.chain(*world.episodes[len(world.episodes) // 2 :]):
        late[s, a] += 1
    followed = world.pi if sample.algorithm in _PREDICTORS else late / late.sum(1, keepdims=True)
    q = world.q(gamma, None if sample.algorithm in ("q-learning", "double-q") else followed)
    truth = (followed * q).sum(1) if sample.algorithm in _PREDICTORS else q
    # Double Q-learning's estimate is the mean of its tables.
    near = values and np.abs(np.mean(values, axis=0) - truth)[world.inner].mean() < 0.1 * np.abs(truth).max()
    return "near" if near else ""


@cache
def _original(sample: Sample) -> tuple[list, float]:
    """A learner's behaviour, and about how long one world takes."""
    began = time.process_time()
    if sample.algorithm in PLANNERS:
        _plans(sample, 5)
        return [], (time.process_time() - began) / 18
    return list(_behaviour(sample, 5)), (time.process_time() - began) / 2


def _behaviour(sample: Sample, seconds: float) -> Iterator[tuple[list, list[np.ndarray]]]:
    for world in (World(0, 5, 0.2, 1), World(1, 6, 0.2, -6)):
        yield world.episodes, run(sample, world, 60, seconds)[0]


def _equal(these: list[np.ndarray], those: list[np.ndarray]) -> bool:
    pairs = zip(these, those, strict=False)
    return len(these) == len(those) and all(a.shape == b.shape and np.allclose(a, b, 1e-9, 1e-9) for a, b in pairs)


def _is_policy(table: np.ndarray) -> bool:
    return bool(np.isin(table, range(4)).all())


def _plans(sample: Sample, seconds: float) -> bool:
    """Worlds of gains, of losses and of both, with the terminal first, last and in between, at two discounts."""
    for seed in range(18):
        world = World(seed, 8, 0.05, (10, -10, 0)[seed // 3 % 3])
        tables, gamma = run(sample, world, 0, seconds)
        evaluates = sample.algorithm == "policy-evaluation"
        q = world.q(gamma, world.pi if evaluates else None)
        truth = (world.pi * q).sum(1) if evaluates else q.max(1)
        if not tables or (evaluates and _is_policy(tables[0])):
            return False
        for table in tables:
            if _is_policy(table):
                table = (table * q).sum(1) if table.ndim == 2 else q[range(world.nS), table.astype(int)]
            if table.shape != truth.shape or not np.abs(table - truth).max() < 0.05:
                return False
        # All zeros would read as a policy; a function that gives two tables owes values too.
        if len(tables) > 1 and all(map(_is_policy, tables)):
            return False
    return True


def _options(sample: Sample) -> tuple[float, ...]:
    """First visits or not, n, or ε. Double Q-learning's coin cannot be seen, so it has no replay."""
    options = {"mc": (0, 1), "mc-control": (0, 1), "n-step-td": (3, 4), "expected-sarsa": (0.1, 0.2), "double-q": ()}
    return options.get(sample.algorithm, (1,))


def _replay(algorithm: str, world: World, gamma: float, step: float | None, start: float, option: float) -> np.ndarray:
    """The textbook's table after the moves that the world saw. Without a step size it is 1/n."""
    predicts = algorithm in _PREDICTORS
    table = np.full(world.nS if predicts else (world.nS, 4), float(start))
    table[world.end] = 0
    visits = np.zeros_like(table)
    for moves in world.episodes:
        entries = [s if predicts else (s, a) for s, a, *_ in moves]
        carlo = algorithm.startswith("mc")
        for t in range(len(moves))[:: -1 if carlo else 1]:
            if carlo and option and entries[t] in entries[:t]:
                continue
            ahead = moves[t:] if carlo else moves[t : t + (int(option) if predicts else 1)]
            last = table[ahead[-1][3]]
            if algorithm == "sarsa":
                last = table[entries[t + 1]] if t + 1 < len(moves) else 0
            elif algorithm == "expected-sarsa":
                last = (1 - option) * last.max() + option * last.mean()
            elif not predicts:
                last = last.max()
            target = sum(gamma**k * move[2] for k, move in enumerate(ahead)) + gamma ** len(ahead) * last
            visits[entries[t]] += 1
            table[entries[t]] += (step or 1 / visits[entries[t]]) * (target - table[entries[t]])
    return table
