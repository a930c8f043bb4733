"""Where a variant's seeds are measured, and what that costs. It follows from the set-up alone, never from timing."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from gridlab.engine.process import FURTHER, RUNNING_SUMS, Moment
from gridlab.engine.settings import (
    DEFAULT_EPISODES,
    EPISODES,
    INIT,
    MAX_EPISODE_STEPS,
    MOST,
    REPLAY,
    SEED,
    STEPS,
    SWEEPS,
)
from gridlab.engine.tape import NEVER
from gridlab.errors import Error
from gridlab.experiments.metrics import AT_CELL, EARNED
from gridlab.experiments.setup import Setup
from gridlab.experiments.variants import Variant
from gridlab.experiments.world_rules import WORLD, rules_of, values_of
from gridlab.setting import Setting, written

MOST_POINTS = 2**17
"""On one curve. Beyond that, a point is the mean of several episodes."""
MOST_WEIGHTS = 32
"""In a plot of the weights."""
MOST_BYTES = 2**30
MOST_KEPT_BYTES = 2**29
"""Of single seeds' curves."""
_BYTES_A_KEPT_SEED = 1000
_ALL_POINTS = 2**20
_STEP_POINTS = 100
_LOOKS = 50
_FEW_LOOKS = 20
_UPDATES_A_SECOND = 5e7
_PYTHON_EFFORT = 300
_SECONDS_A_SEED = 3e-4
_SECONDS_A_CALL = 3e-5


class Plan:
    """Curves have a point at each of `index`. A run halts at each of `halts[name]` for a look at its tables."""

    def __init__(self, setup: Setup, variant: Variant, variants: int, world: Any) -> None:
        self.setup, self.variant, self.world = setup, variant, world
        self.settings = settings = variant.algorithm.resolve(variant.settings)
        self.states = world.space.size
        self.plans = not variant.algorithm.learns
        self.own = not variant.algorithm.recorded
        """Whether it is one's own code, which runs in child processes and does not count its backups."""
        if self.own and setup.changes:
            raise Error(f"{variant.algorithm.name} would start afresh at a change of the world. Only built-ins go on.")
        self.certain = self.plans and not self.own and settings[INIT] != "random" and not setup.redraw
        """Whether all seeds give the same, so that one stands for all."""
        self.seeds = 1 if self.certain else setup.seeds
        SEED.check(settings[SEED] + self.seeds - 1)
        self.unit, self.limit = self._extent()
        self.stride = 1
        if self.unit == "episode":
            while self.limit > self.stride * min(MOST_POINTS, _ALL_POINTS // variants):
                self.stride *= 2
            self.index = np.append(np.arange(0, self.limit, self.stride), self.limit)
        elif self.unit == "sweep":
            self.index = np.union1d(np.arange(min(self.limit, 4096)), _widening(self.limit, 1.01))
        else:
            self.index = self._spread(_STEP_POINTS)
        self.further = not setup.asked.isdisjoint(FURTHER)
        self.curves = [*variant.algorithm.curves, *variant.algorithm.further_curves * self.further]
        if setup.first_actions and not self.plans:
            self.curves.append("first_action")
        self.effort = _PYTHON_EFFORT if self.own else variant.algorithm.effort(settings, self.states)
        self.batch = 0
        """The steps for one call of the kernel, as the latest seed found."""
        self.halts = self._halts()
        rows = {"curves": self.curves, **{name: [name] for name in EARNED}, "cell": list(AT_CELL)}
        kept = (table for table in rows if table == "curves" or table in self.halts)
        self.places = {name: (table, row) for table in kept for row, name in enumerate(rows[table])}
        """The table and row of each curve in a seed's measurements."""
        self.metrics = [name for name in self.places if name != "step"]

    @cached_property
    def held(self) -> dict[str, Any]:
        """The value of each setting and rule that it has a use for, given or not."""
        world = self.setup.named_worlds[self.variant.rules.get(WORLD, "")]
        return values_of(world) | self.variant.rules | self.variant.algorithm.in_use(self.settings)

    def place(self, name: str) -> Any:
        """Where it stands on a study's x axis. Worlds stand in their order."""
        value = self.held.get(name) if name in self.variant.rules or name not in self.settings else self.settings[name]
        return list(self.setup.named_worlds).index(str(value)) if name == WORLD else value

    def declared(self, name: str) -> Setting | None:
        """A setting of its algorithm or a rule of its world."""
        rules = rules_of(self.setup.named_worlds[self.variant.rules.get(WORLD, "")])
        return next((one for one in self.variant.algorithm.settings if one.name == name), rules.get(name))

    def _extent(self) -> tuple[str, int]:
        settings = self.settings
        if self.plans:
            return "sweep", MOST if (sweeps := settings[SWEEPS]) is None else sweeps
        steps, episodes = settings.maybe(STEPS), settings[EPISODES]
        if episodes is not None and (steps is None or EPISODES.name in self.variant.settings):  # not by a default alone
            return "episode", episodes
        if steps is not None:
            return "step", steps
        return "episode", len(replay.text.splitlines()) if (replay := settings.maybe(REPLAY)) else DEFAULT_EPISODES

    def _spread(self, count: int) -> np.ndarray:
        if self.limit > count and (self.plans or self.setup.log_x):
            likely = min(self.limit, 1000) if self.plans else self.limit  # a planner stops when it sees fit
            return _widening(self.limit, likely ** (1 / count))
        return np.unique(np.arange(count + 1) * self.limit // count)

    def _halts(self) -> dict[str, np.ndarray]:
        asked, halts = self.setup.asked, {}
        for name in EARNED:
            # A method that learns a policy's values has no greedy policy, unless the true model were to look ahead.
            if name in asked and (name, self.variant.algorithm.kind) != ("greedy_value", "prediction"):
                halts[name] = self._spread(_FEW_LOOKS)
        if asked & set(AT_CELL):
            halts["cell"] = self._spread(_LOOKS)
        if "bias-variance" in asked:
            halts["values"] = self._spread(_LOOKS if self.states <= 10_000 else 10)
        if "weights" in asked:
            halts["weights"] = self._spread(_LOOKS)
        if "estimates" in asked:
            tens = [0, *(10**k for k in range(4) if 10**k < self.limit), self.limit]
            halts["row"] = np.unique(np.minimum(self.setup.at or tens, self.limit))
        return halts

    def points(self, table: str, reached: int) -> np.ndarray:
        """Where a table of measurements has its points, for a run that came this far."""
        planned = self.halts.get(table, self.index)
        return planned if reached >= planned[-1] else np.append(planned[planned < reached], reached)

    def ends_by(self, moment: Moment) -> bool:
        """Whether its limit alone shows that no seed goes past a moment."""
        return self.limit <= (moment.step if self.unit == "step" else moment.iteration) < NEVER

    def sampled(self, metric: str, reached: int) -> np.ndarray:
        """The points after the start that a metric's mean rests on, or none if it leaves nothing out."""
        table = self.places[metric][0]
        points, momentary = self.points(table, reached)[1:], metric in ("rms_error", "delta", *RUNNING_SUMS)
        binned = table == "curves" and (self.unit == "episode" or not momentary)
        return points[:0] if binned or len(points) == reached else points

    def light(self, steps: int, calls: int) -> bool:
        """Whether a seed that took this much spent most of its time outside the kernels."""
        inside = (steps * self.effort + calls * self.states / 10) / _UPDATES_A_SECOND
        return inside < _SECONDS_A_SEED + calls * _SECONDS_A_CALL and self.states < 10_000 and not self.own

    @property
    def bytes(self) -> int:
        """The size of one seed's measurements."""
        widths = {"values": self.states, "row": self.world.shape[-1], "weights": MOST_WEIGHTS}
        looks = sum(len(halts) * widths.get(name, 2) for name, halts in self.halts.items())
        return 8 * (len(self.curves) * len(self.index) + looks)

    @property
    def kept_bytes(self) -> int:
        """The size of all seeds' curves, if they are kept."""
        one = self.bytes - 8 * len(self.halts.get("values", ())) * self.states
        return self.seeds * (one + _BYTES_A_KEPT_SEED) * self.setup.keeps_seeds

    def seconds(self, hopeful: bool) -> float:
        """For all seeds on one core: at the least, or as a rough guess that an episode crosses the world."""
        if self.plans:
            moves = self.states * min(self.limit, 1 if hopeful else 100)
        elif self.unit == "step" or hopeful:
            moves = self.limit
        else:
            moves = self.limit * min(self.states, self.settings[MAX_EPISODE_STEPS] or MOST)
        moves = min(moves, self.settings.maybe(STEPS) or math.inf)
        solves = len(self.halts.keys() & EARNED) * _FEW_LOOKS * (5e-4 + 2e-6 * self.states)
        return self.seeds * (_SECONDS_A_SEED + solves + moves * self.effort / _UPDATES_A_SECOND)


def varied(plans: Sequence[Plan]) -> list[str]:
    """The settings and rules that were given, and in which the variants that have them differ."""
    given = dict.fromkeys(name for plan in plans for name in (*plan.variant.settings, *plan.variant.rules))
    return [name for name in given if len({written(plan.held[name]) for plan in plans if name in plan.held}) > 1]


def _widening(limit: int, ratio: float) -> np.ndarray:
    """0, 1, and on to `limit`, each about `ratio` times the one before."""
    powers = ratio ** np.arange(math.log(max(limit, 1), ratio))
    return np.union1d(powers.round().astype(np.int64), [0, limit])


def forecast(plans: Sequence[Plan], cores: int) -> str:
    """A warning if the work is long, or ''. Raises if it cannot finish or cannot fit."""
    # A mean and a spread, a copy of both for the plot, and a seed in the making on each core.
    size = 4 * sum(plan.bytes for plan in plans) + cores * max(plan.bytes for plan in plans)
    if size > MOST_BYTES:
        raise Error(f"The summary would take {size / 2**30:,.1f} GiB, and the limit is 1 GiB. Compare fewer variants.")
    if (kept := sum(plan.kept_bytes for plan in plans)) > MOST_KEPT_BYTES:
        raise Error(
            f"Medians and rows for each seed keep every seed's curves. These would take {kept / 2**20:,.0f} MiB, "
            "and the limit is 512 MiB. Use fewer seeds, episodes or variants."
        )
    runs = sum(plan.seeds for plan in plans)
    least, likely = (sum(plan.seconds(hopeful) for plan in plans) / min(cores, runs) for hopeful in (True, False))
    if least > 86_400:
        raise Error(f"This would take at least {_duration(least)}. Use fewer seeds, episodes or variants.")
    return f"This may take {_duration(likely)} or more." if likely > 90 else ""


def _duration(seconds: float) -> str:
    spans = ("years", 365 * 86_400), ("days", 86_400), ("hours", 3600)
    name, span = next((pair for pair in spans if seconds >= 2 * pair[1]), ("minutes", 60))
    return f"{seconds / span:,.0f} {name}"
