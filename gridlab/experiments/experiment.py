"""Running a set-up on all cores. Seeds are summed up in their own order, so the number of cores changes no bit."""

import contextlib
import dataclasses
import os
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from gridlab import jit
from gridlab.engine.process import Algorithm, Process
from gridlab.engine.settings import SEED, STARTS, SWEEPS
from gridlab.engine.task import Task
from gridlab.errors import Error, prefixed, quote
from gridlab.experiments.comparison import Comparison
from gridlab.experiments.own_runs import loaded
from gridlab.experiments.plan import Plan, forecast
from gridlab.experiments.plots import check_plot
from gridlab.experiments.record import Record
from gridlab.experiments.setup import Setup
from gridlab.experiments.setup_file import is_setup, read_setup
from gridlab.experiments.stages import Stages, schedule_among
from gridlab.experiments.trial import Sample, Trial
from gridlab.experiments.variants import Variant
from gridlab.formats.sources import is_name
from gridlab.mdp.model import Problem
from gridlab.problems.grid.world import World
from gridlab.runs import changing
from gridlab.setting import Setting

_CORES = Setting("cores", "Cores", "How many seeds run at once.", None, int, 1, 1024)
_REPORT = 0.1
"""Seconds between calls of `progress`."""
_WAITING_BYTES = 2**25


class _Stopped(Exception):
    pass


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Experiment:
    """Making one is quick: it solves nothing, and raises only if the work could not finish or fit."""

    def __init__(self, setup: Setup, cores: int | None = None) -> None:
        self.setup, variants = setup, setup.variants()
        usable = usable_cores()
        self.cores = _CORES.check(cores) or usable
        self._stages = Stages(setup, variants)
        self._plans = [Plan(setup, variant, len(variants), self._stages.first_world(variant)) for variant in variants]
        told = forecast(self._plans, min(self.cores, usable)), _too_late(setup, self._plans)
        self.warning = " ".join(filter(None, told))
        self.done, self.total = 0, sum(plan.seeds for plan in self._plans)
        self._records: list[Record] = []
        self._algorithms: dict[int, Algorithm] = {}
        self._lock = threading.Lock()
        check_plot(setup, self._plans)

    def comparison(self) -> Comparison:
        """The summary so far. Any thread may ask, and later seeds do not change it."""
        with self._lock:
            return Comparison(self.setup, [record.copy() for record in self._records if record.seeds], self.total)

    def run(
        self, progress: Callable[["Experiment"], None] = lambda experiment: None, cancel: threading.Event | None = None
    ) -> Comparison:
        """`progress` is called on this thread, about ten times a second. Cancelled, it returns the summary so far."""
        over = threading.Event()

        def check() -> None:
            if over.is_set() or (cancel and cancel.is_set()):
                raise _Stopped

        self._records, self.done = [], 0
        if self.total > 4:
            jit.hurry()
        with contextlib.ExitStack() as children:
            algorithms = {id(plan.variant.algorithm): plan.variant.algorithm for plan in self._plans}
            self._algorithms = {key: children.enter_context(one.for_many_seeds()) for key, one in algorithms.items()}
            pool = ThreadPoolExecutor(self.cores, "seed")
            try:
                self._work(pool, progress, check)
            except _Stopped:
                pass
            finally:
                over.set()
                pool.shutdown(cancel_futures=True)
        progress(self)
        return self.comparison()

    def _work(
        self, pool: ThreadPoolExecutor, progress: Callable[["Experiment"], None], check: Callable[[], None]
    ) -> None:
        due = time.perf_counter() + _REPORT

        def attend() -> None:
            nonlocal due
            check()
            if time.perf_counter() >= due:
                progress(self)
                due = time.perf_counter() + _REPORT

        def awaited(future: Future[Any]) -> Any:
            while not (future.done() or wait([future], _REPORT).done):
                attend()
            return future.result()

        def begin(place: int, seed: int) -> Callable[[], Sample]:
            """What gives the seed's sample. A light one waits for its turn on this thread."""
            plan = self._plans[place]
            tasks = tasks_of(plan.variant, plan.settings[SEED] + seed) if self.setup.redraw else shared[place]
            job = plan, self._algorithms[id(plan.variant.algorithm)], tasks, seed
            if self._records[place].light:
                return partial(_sample, *job, attend)
            return partial(awaited, pool.submit(_sample, *job, check))

        tasks_of = self._stages.tasks(check)
        awaited(pool.submit(self._prepare, tasks_of, check))
        shared = [tasks_of(plan.variant, None) for plan in self._plans]
        # Enough seeds are under way that a slow one does not idle the other cores, but their results must fit.
        room = _WAITING_BYTES // max(plan.bytes for plan in self._plans)
        ahead = min(max(room, self.cores + 1), 16 * self.cores)
        jobs, waiting = self._jobs(), deque[tuple[int, Callable[[], Sample]]]()
        while self.done < self.total:
            attend()
            waiting.extend((place, begin(place, seed)) for place, seed in islice(jobs, ahead - len(waiting)))
            place, collect = waiting.popleft()
            sample = collect()
            with self._lock:
                self._records[place].add(sample)
                self.done += 1

    def _jobs(self) -> Iterator[tuple[int, int]]:
        """Seed by seed, so that all curves firm up together."""
        for seed in range(max(plan.seeds for plan in self._plans)):
            yield from ((place, seed) for place, plan in enumerate(self._plans) if seed < plan.seeds)

    def _prepare(self, tasks_of: Callable[[Variant, None], list[Task]], check: Callable[[], None]) -> None:
        """What seeds share is worked out here, once."""
        records = []
        for plan in self._plans:
            check()
            first, *later = tasks_of(plan.variant, None)
            process = _begun(plan, first)
            with np.errstate(all="ignore"):
                records.append(Record(plan, process))
            for change, task in zip(self.setup.changes, later, strict=True):
                if _has_start(process.task) and not _has_start(task) and plan.settings.maybe(STARTS) != "anywhere":
                    records[-1].startless.append(change)
                with prefixed(f"The change after {change.when}:"):
                    process = _begun(plan, task)
                records[-1].fault = records[-1].fault or process.fault
        self._records = records


def _has_start(task: Task) -> bool:
    return not isinstance(task.problem, World) or bool(task.problem.where("start").any())


def _too_late(setup: Setup, plans: list[Plan]) -> str:
    """A warning if the limits end every run before a change."""
    for change in setup.changes:
        if all(plan.ends_by(change.moment) for plan in plans):
            return f"The change after {change.when} will never come, since every run ends by then."
    return ""


def _begun(plan: Plan, task: Task) -> Process:
    """Where there are no true values, a planner without a limit might never come to rest."""
    process = plan.variant.algorithm.begin(task, plan.settings)
    if process.fault and plan.plans and plan.settings[SWEEPS] is None:
        raise Error(process.fault)
    return process


@np.errstate(all="ignore")
def _sample(plan: Plan, algorithm: Algorithm, tasks: list[Task], seed: int, check: Callable[[], None]) -> Sample:
    settings = plan.settings.but(seed=plan.settings[SEED] + seed)
    run = changing.begin(
        schedule_among(plan.setup, tasks), tasks[0], algorithm, settings, rewindable=False, further=plan.further
    )
    try:
        return Trial(plan, run, check).run()
    except Error as problem:
        if not run.process.failure:
            raise
        raise type(problem)(f"Seed {settings[SEED]} of {plan.variant.label} failed. {problem}") from None
    finally:
        run.process.close()


def setup_for(world: Any, runs: Iterable[Any], options: dict[str, Any]) -> Setup:
    """A new set-up or, without runs, the one that `world` is or names. `options` are its keys, and shared settings."""
    listed = tuple(one for run in runs for one in (run if isinstance(run, list | tuple) else [run]))
    names = {item.name for item in dataclasses.fields(Setup)} - {"world", "own"}
    keys = {name: value for name, value in options.items() if name in names and value is not None}
    settings = keys.pop("settings", {}) | {name: value for name, value in options.items() if name not in names}
    if isinstance(world, list | tuple) and world and all(isinstance(one, str | os.PathLike | Problem) for one in world):
        world, keys["worlds"] = world[0], world[1:]
    if listed or "runs" in keys:
        runs = keys.get("runs", listed)
        keys["runs"], keys["own"] = loaded(runs if isinstance(runs, list | tuple) else [runs])
        if not (isinstance(world, Setup) or (isinstance(world, str | os.PathLike) and is_setup(world))):
            return Setup(world, settings=settings, **keys)
    elif not isinstance(world, Setup | str | os.PathLike) or (isinstance(world, str) and is_name(world)):
        raise Error(f'Name the algorithms to compare on {quote(world)}, like "td0 alpha=0.05,0.1".')
    setup = world if isinstance(world, Setup) else read_setup(world)
    if keys.get("metric", setup.metric) != setup.metric or keys.get("plot", setup.plot) != setup.plot:
        # Its scale and levels were meant for another plot.
        keys = {"plot": "study" if setup.plot == "study" else "curves", "y_range": None, "levels": {}} | keys
    return setup.replace(settings=setup.settings | settings, **keys)


def compare(
    world: Any,
    *runs: Any,
    seeds: int | None = None,
    cores: int | None = None,
    progress: Callable[[Experiment], None] = lambda experiment: None,
    **settings: Any,
) -> Comparison:
    """Run each variant of runs like "td0 alpha=0.05,0.1" for many seeds. Without runs, `world` is a set-up.

    A run may be a function of one's own, or begin with the path of one, like "mine.py c=1,2".
    `world` may be a list of worlds. Keywords are settings or rules of the world that all runs share,
    or keys of a set-up such as `plot` and `metric`.
    """
    experiment = Experiment(setup_for(world, runs, settings | {"seeds": seeds}), cores)
    if experiment.warning:
        warnings.warn(experiment.warning, stacklevel=2)
    return experiment.run(progress)
