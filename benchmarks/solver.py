"""The exact solver beside Storm and QuantEcon: `python -m benchmarks.solver [--large | --hard SIZE]`.

It needs `pip install stormpy quantecon`. Times are CPU seconds, the least of a few runs, with model building included.
Each peer runs at the loosest precision at which it agrees with GridLab; if none does, the benchmark fails.
The table gives a peer's time over GridLab's. "n/a" is a problem that the peer cannot express.
"""

import argparse
import multiprocessing
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from multiprocessing.pool import Pool
from pathlib import Path
from typing import TypeVar

import numpy as np

import gridlab
from benchmarks.solver_peers import quantecon, storm
from benchmarks.worlds import FAMILIES, WALKS, maze, rubble, with_goal
from gridlab.mdp.model import MDP
from gridlab.problems.grid.rules import compile_world
from gridlab.problems.grid.world import World

T = TypeVar("T")

_PEERS = {"Storm": (storm, 4), "QuantEcon": (quantecon, 6)}
"""With the loosest precision to try, in digits. QuantEcon's is a guarantee, so it needs no search from looser ones."""

_DISAGREES = "disagrees"

_ALONE = "from benchmarks.solver import alone; alone({!r}, {})"
_HARD = ("plain", *(name for name in FAMILIES if name.startswith("lake")), *(name for name in WALKS if "γ 1" in name))


def _timed(work: Callable[[], T]) -> tuple[float, list[T]]:
    """The least time of as many runs as fit in half a second, up to 20, and their results."""
    times: list[float] = []
    results = []
    while sum(times) < 0.5 and len(times) < 20:
        began = time.process_time()
        results.append(work())
        times.append(time.process_time() - began)
    return min(times), results


def _race(name: str, mdp: MDP, policy: np.ndarray | None, truth: np.ndarray) -> tuple[float, float] | str:
    """A peer's seconds with building and without, or why there are none."""
    make, loosest = _PEERS[name]
    try:
        peer = make(mdp, policy)
    except NotImplementedError:
        return "n/a"
    allowed = max(1e-6, 1e-8 * np.abs(truth[np.isfinite(truth)]).max())
    for precision in 10.0 ** -np.arange(loosest, 15):
        began = time.process_time()
        values, alone = peer(precision)
        seconds = time.process_time() - began
        if not np.allclose(values, truth, rtol=0, atol=allowed):
            continue
        if seconds > 1.5:  # too slow to repeat, and warming up no longer matters
            return seconds, alone
        seconds, results = _timed(partial(peer, precision))
        return seconds, min(alone for _, alone in results)
    return _DISAGREES


class _Peers:
    """Races the peers in another process, since that is the only way to stop a slow one."""

    def __init__(self) -> None:
        self._pool: Pool | None = None

    def race(self, name: str, mdp: MDP, policy: np.ndarray | None, truth: np.ndarray) -> tuple[float, float] | str:
        if self._pool is None:
            self._pool = multiprocessing.get_context("spawn").Pool(1)
            self._pool.apply(_warm_up)
        try:
            return self._pool.apply_async(_race, (name, mdp, policy, truth)).get(10 + len(truth) / 4000)
        except multiprocessing.TimeoutError:
            self.close()
            return "too slow"

    def close(self) -> None:
        if self._pool is not None:
            self._pool.terminate()
            self._pool = None


def _warm_up() -> None:
    mdp = compile_world(with_goal(rubble(10)))
    for make, _ in _PEERS.values():
        make(mdp, None)(1e-6)


def _measure(peers: _Peers, problem: World | MDP, evaluating: bool, quantecon_states: int) -> list[str]:
    """The cells of one row of the table."""
    mdp = compile_world(problem) if isinstance(problem, World) else problem
    policy = np.full((mdp.states, len(mdp.actions)), 1 / len(mdp.actions)) if evaluating else None
    call = gridlab.evaluate if evaluating else gridlab.solve
    truth = call(problem).values.ravel()[mdp.live]
    # A copy has nothing cached from the run before.
    ours, _ = _timed(lambda: call(problem.replace() if isinstance(problem, World) else problem).values.size)

    def ratios(name: str) -> list[str]:
        times = peers.race(name, mdp, policy, truth)
        return [times, ""] if isinstance(times, str) else [f"{seconds / ours:.1f}×" for seconds in times]

    skipped = isinstance(problem, World) and mdp.states > quantecon_states
    return [f"{ours * 1000:.1f}", *ratios("Storm"), "" if skipped else ratios("QuantEcon")[0]]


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
    for name, family in WALKS.items():
        yield f"{size}², {name}", family(size), True


def alone(name: str, size: int) -> None:
    """Print the seconds to the values and to the policy, and the peak of memory in GB, in a process of its own."""
    import resource

    family = ({"plain": lambda size: with_goal(rubble(size))} | FAMILIES | WALKS)[name]
    for world in (family(120), family(size)):  # the first loads the machine code
        began = time.process_time()
        result = gridlab.evaluate(world) if name in WALKS else gridlab.solve(world)
        values = time.process_time() - began
        assert result.policy.size
    unit = 1e9 if sys.platform == "darwin" else 1e9 / 1024
    print(values, time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit)


def _hard_worlds(size: int, only: str) -> None:
    print(f"| {size}² | Values, s | × plain | With the policy, s | × plain | Peak GB |\n|---|--:|--:|--:|--:|--:|")
    plain: list[float] = []
    for name in (name for name in _HARD if only in name or name == "plain"):
        printed = subprocess.check_output(
            [sys.executable, "-c", _ALONE.format(name, size)], cwd=Path(__file__).parents[1]
        )
        *times, memory = map(float, printed.split())
        plain = plain or times
        cells = [f"{seconds:.2f} | {seconds / unit:.1f}" for seconds, unit in zip(times, plain, strict=True)]
        print("|", " | ".join([name, *cells, f"{memory:.2f}"]), "|", flush=True)
    print()


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--large", action="store_true", help="add 1000×1000 and the hard worlds; run families at 316×316"
    )
    parser.add_argument("--only", default="", help="run only the rows whose name holds this text")
    parser.add_argument("--hard", type=int, metavar="SIZE", help="run only the hard worlds, beside a plain grid")
    options = parser.parse_args(arguments)
    if options.hard:
        return _hard_worlds(options.hard, options.only)
    if options.large and not options.only and sys.platform != "win32":
        _hard_worlds(700, "")
    print("| Exact values | GridLab ms | Storm | its solve alone | QuantEcon |\n|---|--:|--:|--:|--:|")
    # Past these sizes QuantEcon takes most of the run, and Storm is far ahead of it.
    quantecon_states = 316**2 if options.large else 100**2
    disagreeing = []
    with closing(_Peers()) as peers:
        for name, problem, evaluating in _cases(options.large):
            if options.only in name:
                cells = _measure(peers, problem, evaluating, quantecon_states)
                print("|", " | ".join([name, *cells]), "|", flush=True)
                disagreeing += [name] * (_DISAGREES in cells)
    if disagreeing:
        raise SystemExit(f"The answers disagree: {'; '.join(disagreeing)}.")


if __name__ == "__main__":
    main(sys.argv[1:])
