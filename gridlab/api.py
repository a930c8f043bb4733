"""The functions that scripts call. `gridlab` hands them out by name."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

from gridlab import disk
from gridlab.algorithms import catalogue, find
from gridlab.engine.process import Algorithm, Moment
from gridlab.engine.settings import POLICY, SWEEPS
from gridlab.engine.task import Task
from gridlab.errors import Error, counted
from gridlab.explain import explain
from gridlab.explain.explanation import Explanation
from gridlab.formats.sources import Source, load
from gridlab.formats.world_file import write_world
from gridlab.mdp.arrays import write_arrays
from gridlab.notebook import Pictured
from gridlab.own.names import names_code
from gridlab.problems.grid.world import World
from gridlab.result import ExactResult, RunResult
from gridlab.runs import snapshot
from gridlab.runs.eager import EagerRun
from gridlab.runs.run import Run
from gridlab.runs.snapshot import Snapshot
from gridlab.setting import Setting

Choosable = str | os.PathLike | Algorithm | Callable[..., Any]
_COUNT = Setting("The count", "", "", 1, int)


def algorithm_names() -> list[str]:
    return list(catalogue())


def save(world: Source, path: disk.FilePath) -> None:
    """Write a grid or any other MDP as TOML. If that fails, an older file of that name stays whole."""
    write_world(load(world), path)


def to_arrays(world: Source, sparse: bool = False) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray]:
    """P, R, start and available, as `MDP.from_arrays` takes them. R holds each action's mean reward.

    A grid's cells come first, row by row, and again for each further layer. If a move can end the episode by itself,
    the end is one more state.
    """
    mdp = load(world).compile()
    return write_arrays(mdp.lines(), mdp.start, len(mdp.actions), sparse)


def to_gym(world: Source, render_mode: str | None = None, max_episode_steps: int | None = None) -> Any:
    """A registered Gymnasium environment, without wrappers. It needs the extra `gym`."""
    from gridlab.problems.gym import export

    return export.to_gym(load(world), render_mode, max_episode_steps)


def solve(world: Source, gamma: float | None = None) -> ExactResult:
    """The optimal values, within 1e-6 by a bound that is checked."""
    return ExactResult(Task(load(world), gamma), None)


def evaluate(world: Source, policy: Any = "painted", gamma: float | None = None) -> ExactResult:
    """The exact values of the 'painted', 'uniform' or 'optimal' policy, or of an array, dict, result or file."""
    return ExactResult(Task(load(world), gamma), POLICY.check(policy))


def run(
    world: Source, algorithm: Choosable, progress: Callable[[Run], None] = lambda run: None, **settings: Any
) -> RunResult:
    """Run an algorithm to its end. `progress` is called about ten times a second."""
    return run_through(world, algorithm, settings, progress)


def run_through(
    world: Source,
    algorithm: Choosable,
    settings: dict[str, Any],
    progress: Callable[[Run], None],
    further: bool = False,
) -> RunResult:
    """With `further` it measures regret and the like on its way, and need not go over its past for them."""
    running = _begin(world, algorithm, settings, rewindable=False, further=further)
    try:
        running.finish(progress)
    finally:
        running.process.close()
    return RunResult(running)


def start(world: Source, algorithm: Choosable, **settings: Any) -> "Stepper":
    """Set an algorithm up, to be stepped, explained and rewound."""
    return Stepper(_begin(world, algorithm, settings, rewindable=True))


def choose(algorithm: Choosable) -> Algorithm:
    """A built-in algorithm by name, or one's own: a function, or the path of a file, perhaps with `:function`."""
    if isinstance(algorithm, Algorithm) or not (callable(algorithm) or names_code(algorithm)):
        return find(algorithm)  # type: ignore[arg-type]
    from gridlab.own.algorithm import load_algorithm

    return load_algorithm(algorithm)


def _begin(
    world: Source, algorithm: Choosable, settings: dict[str, Any], rewindable: bool, further: bool = False
) -> Run:
    begun = EagerRun(Task(load(world)), choose(algorithm), settings, rewindable, further)
    if not begun.algorithm.learns and begun.settings[SWEEPS] is None:
        begun.join()  # where there are no true values, it might never come to rest
        if begun.process.fault:
            raise Error(begun.process.fault)
    return begun


class Stepper(Pictured):
    """A run under a script's control. A unit is 'backup', 'sweep' or 'round', or else 'move' or 'episode'.

    Without one, it is the sweep or the episode. Each method returns the stepper, so that calls can be chained.
    """

    def __init__(self, run: Run) -> None:
        self._run = run

    def step(self, unit: str = "", count: int = 1) -> "Stepper":
        return self.seek(unit, self.position(unit) + _COUNT.check(count))

    def back(self, unit: str = "", count: int = 1) -> "Stepper":
        unit = unit or self._run.units[1]
        return self.seek(unit, self._run.position(unit, self._run.previous(unit)) - _COUNT.check(count) + 1)

    def seek(self, unit: str, index: int) -> "Stepper":
        """Go to the moment when `index` units were, or will be, complete."""
        goal = self._run.goal(unit or self._run.units[1], _COUNT.check(index))
        self._run.aim(goal)
        self._run.advance(goal)
        return self

    def finish(self) -> "Stepper":
        self._run.advance(Moment())
        return self

    def edit(self, world: World) -> "Stepper":
        """Go on in a changed world of the same size, with what was learned so far."""
        self._run.edit(Task(load(world)))
        return self

    def steer(self, action: str) -> "Stepper":
        """Make the next move with this action, and learn from it."""
        self._run.steer(action)
        return self

    def position(self, unit: str = "") -> int:
        return self._run.position(unit or self._run.units[1])

    def explain(self, cell: tuple[int, ...] | int | str | None = None) -> Explanation:
        """The latest update, or the latest of one cell. Print it."""
        if cell is None:
            return explain(self._run)
        return explain(self._run, self._run.task.mdp.space.find(cell))

    @property
    def world(self) -> Any:
        return self._run.task.problem

    @property
    def snapshot(self) -> Snapshot:
        self._run.join()
        return snapshot.of_run(self._run)

    def __repr__(self) -> str:
        run = self._run
        done = ", ".join(counted(count, unit) for unit, count in zip(run.units, run.now, strict=False))
        return f"<Stepper of {run.algorithm.name} on {self.world.name!r}, after {done}>"

    def result(self) -> RunResult:
        """The tables as they are now. Later steps do not change it."""
        self._run.join()
        result = RunResult(self._run.frozen())
        result.snapshot = self.snapshot
        return result
