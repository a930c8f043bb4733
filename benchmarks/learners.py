"""The learners beside JAX and each other: `python -m benchmarks.learners [--large]`.

It needs `pip install jax gymnasium`. GridLab is timed through `gridlab.run`, with curves on and the exact solution
included. Times are CPU seconds, the least of a few runs.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

import gridlab
from benchmarks.seeds import jax_learner
from benchmarks.worlds import rubble, with_goal
from gridlab.algorithms import catalogue
from gridlab.engine.task import Task
from gridlab.runs.run import Run

_TABLES = ("CliffWalking-v1", "FrozenLake8x8-v1")
_MOVES, _CUT, _GAMMA = 5_000_000, 1000, 0.99
_MANY_UPDATES = ("td-lambda", "sarsa-lambda", "dyna-q", "prioritized-sweeping", "model-based")
"""These make many updates a move, and get fewer moves."""
_LEARNERS = [name for name, algorithm in catalogue().items() if algorithm.kind != "planning"]

_BILLION = """
import time, gridlab
stepper = gridlab.start("cliff", "q-learning", steps=10**9).finish()
began = time.process_time()
for tenth in range(10, 0, -1):
    stepper.seek("move", tenth * 99_999_999)
seconds = (time.process_time() - began) / 10
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(f"A billion moves, rewindable: {int(peak) / 1000:.0f} MB at the peak; a rewind takes {seconds * 1000:.0f} ms")
"""


def _jax_q_learning(name: str) -> Callable[[], np.ndarray]:
    """Compiled Q-learning on a Gymnasium table, with α and ε 0.1 and its random numbers drawn in blocks."""
    import jax

    learn = jax.jit(jax_learner(name, _MOVES)[0])
    return lambda: np.asarray(learn(jax.random.key(0)))


def _seconds(work: Callable[[], object], repeats: int = 4) -> float:
    """The least time, so that compiling in the first run does not count."""
    times = []
    for _ in range(repeats):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def _moves(name: str) -> int:
    return _MOVES // 25 if name in _MANY_UPDATES else _MOVES


def _against_jax() -> None:
    print(f"{'Million moves a second':26}" + "".join(f"{table:>22}" for table in _TABLES))
    worlds, peers = [gridlab.load(f"gym:{table}") for table in _TABLES], [_jax_q_learning(table) for table in _TABLES]
    learn = partial(gridlab.run, gamma=_GAMMA, max_episode_steps=_CUT)
    for world, peer in zip(worlds, peers, strict=True):
        ours = learn(world, "q-learning", steps=_MOVES)
        start = ours.mdp.starts.states[0]
        if not np.isclose(peer()[start].max(), ours.values.flat[start], atol=0.15):
            raise SystemExit("The answers disagree.")

    def speeds(name: str) -> np.ndarray:
        return np.array([_moves(name) / _seconds(partial(learn, world, name, steps=_moves(name))) for world in worlds])

    def show(name: str, speed: np.ndarray, base: np.ndarray, against: str) -> None:
        cells = "".join(f"{one / 1e6:14.1f}{one / other:7.2f}×" for one, other in zip(speed, base, strict=True))
        print(f"{name:26}{cells} {against}", flush=True)

    jax, q_learning = np.array([_MOVES / _seconds(peer) for peer in peers]), speeds("q-learning")
    show("JAX scan", jax, jax, "JAX")
    show("q-learning", q_learning, jax, "JAX")
    for name in _LEARNERS:
        if name != "q-learning":
            show(name, speeds(name), q_learning, "q-learning")


def _finished(task: Task, name: str, **settings: Any) -> Run:
    run = Run(task, name, settings, rewindable=False)
    run.finish()
    return run


def _by_size(sizes: Sequence[int]) -> None:
    """Episodes are short and begin far from the goal, so that every size gives a learner the same work."""
    print(f"\n{'Set-up ms, then ns a move':26}" + "".join(f"{f'{size}²':>22}" for size in sizes))
    starts = [np.s_[size // 2 - 2 : size // 2 + 2, size // 2] for size in sizes]
    tasks = [Task(with_goal(rubble(size, gamma=0.9)).paint(at, "S")) for size, at in zip(sizes, starts, strict=True)]
    for name in _LEARNERS:
        moves, cells = _moves(name) // (25 if name == "model-based" else 5), ""
        for task in tasks:
            set_up = _seconds(partial(_finished, task, name, steps=1), 2)
            whole = _seconds(partial(_finished, task, name, steps=moves, max_episode_steps=30), 2)
            cells += f"{set_up * 1000:14.1f}{(whole - set_up) / moves * 1e9:8.0f}"
        print(f"{name:26}{cells}", flush=True)


def _sweeps_and_small_runs() -> None:
    print()
    for title, source in (("316²", with_goal(rubble(316))), ("the 8-puzzle", gridlab.load("puzzle"))):
        sweep = partial(_finished, Task(source), "value-iteration", sweeps=16)
        print(f"Value iteration on {title}: {_seconds(sweep) / 16 * 1000:.1f} ms a sweep")
    small = partial(_finished, Task(gridlab.load("random-walk")), "td0", episodes=100)
    print(f"A whole run of 100 episodes of the random walk: {_seconds(small, 500) * 1e6:.0f} µs", flush=True)


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="add 1000×1000, and a billion moves")
    large = parser.parse_args(arguments).large
    _against_jax()
    _by_size((100, 1000) if large else (100, 316))
    _sweeps_and_small_runs()
    if large and sys.platform == "linux":
        subprocess.run([sys.executable, "-c", _BILLION], check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
