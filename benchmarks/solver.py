"""The exact solver beside Storm and QuantEcon: `python -m benchmarks.solver [--large]`.

It needs `pip install stormpy quantecon`. Times are CPU seconds, the least of a few runs, with model building included.
Each peer runs at the loosest precision at which it agrees with GridLab; if none does, the benchmark fails.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

import gridlab
from benchmarks.solver_peers import Peer, quantecon, storm
from benchmarks.worlds import FAMILIES, maze, rubble, with_goal
from gridlab.mdp.grid import compile_world
from gridlab.mdp.model import MDP
from gridlab.worlds.world import World

T = TypeVar("T")

_QUANTECON_STATES = 400_000
"""Past this it takes minutes, and Storm is far ahead of it."""

_MEMORY = """
import resource
from benchmarks.worlds import rubble, with_goal
import gridlab
result = gridlab.solve(with_goal(rubble(1000)))
result.values, result.q, result.policy
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def _timed(work: Callable[[], T]) -> tuple[float, list[T]]:
    """The least time of as many runs as fit in half a second, up to 20, and their results."""
    times: list[float] = []
    results = []
    while sum(times) < 0.5 and len(times) < 20:
        began = time.process_time()
        results.append(work())
        times.append(time.process_time() - began)
    return min(times), results


def _race(peer: Peer, truth: np.ndarray, loosest: int) -> tuple[float, float]:
    """A peer's seconds with building and without."""
    allowed = max(1e-6, 1e-8 * np.abs(truth[np.isfinite(truth)]).max())
    for precision in 10.0 ** -np.arange(loosest, 15):
        began = time.process_time()
        values, alone = peer(precision)
        seconds = time.process_time() - began
        if not np.allclose(values, truth, rtol=0, atol=allowed):
            continue
        if seconds > 3:  # too slow to repeat, and warming up no longer matters
            return seconds, alone
        seconds, results = _timed(partial(peer, precision))
        return seconds, min(alone for _, alone in results)
    raise SystemExit("The answers disagree.")


def _measure(name: str, problem: World | MDP, evaluating: bool) -> None:
    mdp = compile_world(problem) if isinstance(problem, World) else problem
    policy = np.full((mdp.states, len(mdp.actions)), 1 / len(mdp.actions)) if evaluating else None
    call = gridlab.evaluate if evaluating else gridlab.solve
    truth = call(problem).values.ravel()[mdp.live]
    # A copy has nothing cached from the run before.
    ours, _ = _timed(lambda: call(problem.replace() if isinstance(problem, World) else problem).values.size)
    ratios = np.full(4, np.nan)
    # QuantEcon's precision is a guarantee, so it needs no search from far looser ones.
    for place, (peer, loosest) in enumerate([(storm, 4), (quantecon, 6)][: 1 + (mdp.states <= _QUANTECON_STATES)]):
        try:
            ratios[2 * place : 2 * place + 2] = np.divide(_race(peer(mdp, policy), truth, loosest), ours)
        except NotImplementedError:
            continue
    cells = "".join(f"{'' if np.isnan(ratio) else f'{ratio:.1f}×':>13}" for ratio in ratios[:3])
    print(f"{name:36}{ours * 1000:11.1f}{cells}", flush=True)


def _cases(large: bool) -> Iterator[tuple[str, World | MDP, bool]]:
    for size in (100, 316, 1000) if large else (100, 316):
        for slip, place, where in (
            (0, 1, "corner"),
            (0.2, 1, "corner"),
            (0.2, 0, "other corner"),
            (0.3, 0.5, "middle"),
        ):
            yield f"{size}², slip {slip}, {where}", with_goal(rubble(size, slip=slip), place), False
    yield "maze 301², γ 0.999", maze(301), False
    yield "8-puzzle", gridlab.load("puzzle"), False
    size = 316 if large else 100
    for name, family in FAMILIES.items():
        yield f"{size}², {name}", family(size), False
    yield f"{size}², uniform policy", with_goal(rubble(size)), True


def _peak_memory() -> None:
    """In a process of its own, which the peers have not swollen."""
    if sys.platform == "linux":
        kilobytes = subprocess.check_output([sys.executable, "-c", _MEMORY], cwd=Path(__file__).parents[1])
        print(f"Peak memory at 1000², with values, action values and policy: {int(kilobytes) / 1e6:.2f} GB")


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="add 1000×1000, and run the other families at 316×316")
    parser.add_argument("--only", default="", help="run only the rows whose name holds this text")
    options = parser.parse_args(arguments)
    if not options.only:
        _peak_memory()
    print(f"{'Exact values: speed-up over':36}{'GridLab ms':>11}{'Storm':>13}{'solve alone':>13}{'QuantEcon':>13}")
    for name, problem, evaluating in _cases(options.large):
        if options.only in name:
            _measure(name, problem, evaluating)


if __name__ == "__main__":
    main(sys.argv[1:])
