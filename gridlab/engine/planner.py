"""The Python side of dynamic programming: which sweep comes next, and when to stop.

At γ = 1 a state can gain or lose for ever. It is swept like any other, and seen growing. Once the other states have
come to rest, graph analysis pins it at ±∞, and the sweeps pass it by.
"""

import math
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridlab import exact
from gridlab.engine.process import Algorithm, Memory, Moment, Process, from_clock
from gridlab.engine.settings import EVALUATION_SWEEPS, ORDER, POLICY, SWEEPS, THETA
from gridlab.engine.sweeps import CLOCK, Sweep
from gridlab.engine.tape import NEVER
from gridlab.engine.task import Task
from gridlab.errors import counted
from gridlab.mdp.bellman import look_ahead, refresh_restart
from gridlab.mdp.dynamics import real
from gridlab.setting import Settings
from gridlab.wording import exactly, significant

RUNNING, SETTLED, IMPROVED, STABLE, CYCLING, OVERFLOWED = range(6)
"""How it has come to rest."""
SEEN_GROWING = 20
"""The fewest sweeps before a value is pinned at ±∞."""
_BACKUPS_A_CALL = 4096


@dataclass(frozen=True, kw_only=True)
class Planning(Algorithm):
    """Its kernel sweeps the values."""

    kernel: Any

    def begin(self, task: Task, settings: Settings) -> "Planner":
        return Planner(self, task, settings)


@dataclass(frozen=True, kw_only=True)
class Improving(Planning):
    """Its kernel evaluates a policy of its own, and after that `improve` makes one pass over the policy."""

    estimates: tuple[str, ...] = ("values", "q", "policy")
    improve: Any
    evaluation_rule: str
    repeats: bool

    def begin(self, task: Task, settings: Settings) -> "Planner":
        return Improver(self, task, settings)

    @property
    def units(self) -> tuple[str, ...]:
        return "backup", "sweep", "round"


class Planner(Process):
    may_end_any_iteration = True
    rest, changes, last_delta = from_clock("rest"), from_clock("changes"), from_clock("last_delta")
    phase = ""
    """What the sweep in progress, or else the next one, does; '' if all its sweeps are alike."""
    _escape = np.empty((0, 0), bool)

    def attach(self, task: Task) -> None:
        super().attach(task)
        mdp = self.mdp
        self._share = np.zeros(mdp.states if (mdp.dynamics.next == mdp.restart).any() else 0)
        if len(self._share):
            self._share[mdp.starts.states] = mdp.starts.chances
        self._todo: np.ndarray | None = None

    def remember(self) -> Memory:
        clock, n = np.zeros(1, CLOCK), self.mdp.states
        clock["last_delta"], clock["theta"], clock["tie"] = np.nan, self.settings[THETA], exact.TIE
        clock["synchronous"] = self.settings[ORDER] == "synchronous"
        memory = {"clock": clock, "V": self.first_table(), "fate": np.zeros(n), "pinned": np.zeros(n, bool)}
        return memory | ({"old": self.first_table()} if clock["synchronous"] else {})

    def adapt(self) -> None:
        self._foresee()
        self.clock["rest"], self.clock["seen_delta"], self.clock["since"] = RUNNING, np.nan, self.clock["sweep"]
        self.clock["disturbed"] = self.clock["cursor"] > 0  # half a sweep of the new world proves nothing

    def restore(self, memory: Memory) -> None:
        super().restore(memory)
        self._todo = None

    def _policy(self) -> np.ndarray:
        return self.task.chosen(self.settings[POLICY]) if self.algorithm.predicts else np.empty((0, 0))

    def _limits(self) -> np.ndarray:
        """0 for each state whose value is finite; otherwise ±∞, or NaN where there is none."""
        return self.truth if self.solution else exact.limits(self.mdp, self.own_policy())

    def _foresee(self, pin: bool = False) -> None:
        """Find the states that grow for ever. Those that have arrived stay pinned, and with `pin` all arrive."""
        limits = self._limits()
        pinned = ~np.isfinite(limits) & (pin | (limits == self.values) | (np.isnan(limits) & np.isnan(self.values)))
        for table in (self.memory[name] for name in ("V", "old") if name in self.memory):
            real(table)[~np.isfinite(real(table)) | (self.mdp.present & ~self.mdp.live)] = 0
            real(table)[pinned] = limits[pinned]
            refresh_restart(self.mdp.dynamics, table)
        self.memory["fate"] = np.where(np.isfinite(limits) | pinned, 0, limits)
        self.memory["pinned"], self._todo = pinned, None

    @property
    def _pins(self) -> bool:
        """A limit on the sweeps asks for the numbers of that sweep."""
        return self.settings[SWEEPS] is None

    def same_past(self, other: Settings) -> bool:
        return bool(np.isfinite(self._limits()).all()) or (other[SWEEPS] is None) == (self.settings[SWEEPS] is None)

    def advance(self, goal: Moment) -> np.ndarray:
        clock, memory, mdp, sweep = self.clock, self.memory, self.mdp, self.now.iteration
        left, todo, growing = self._left(), self._states(), bool(memory["fate"].any())
        points = np.empty((max(_BACKUPS_A_CALL // max(len(todo), 1), 1), len(self.algorithm.curves)))
        clock["place"], clock["points"], clock["stop_step"] = len(todo) - len(left), 0, goal.step
        alike = min(len(points), self._sweeps_alike(), (1 << sweep.bit_length()) - sweep)  # see `_cycles`
        clock["stop_sweep"] = min(goal.iteration, self.last.iteration, sweep + alike)
        clock["finite_theta"] = clock["theta"] * (growing and self._pins)
        old = memory["old" if clock["synchronous"] and not clock["improving"] else "V"]
        best = np.empty(len(mdp.actions), bool)
        world: Any = mdp.dynamics, self._escape, memory["fate"], self._share, self.truth, self.counted
        world += points, clock, self.tape
        kernel = self.algorithm.improve if clock["improving"] else self.algorithm.kernel
        kernel(Sweep(memory["V"], old, self._policy(), mdp.gamma, todo, best, *world))
        points = points[: clock["points"]]
        clock["evaluations"] += len(points)
        if len(points) and not clock["improving"]:
            clock["last_delta"] = points[-1, 2]
        if len(points) and clock["cursor"] == 0:
            self._end_sweep(float(points[-1, 1]), growing)
        return points

    def _sweeps_alike(self) -> int:
        """How many sweeps may follow each other before the next one has to be chosen."""
        return 1 if self.clock["disturbed"] else NEVER

    def _states(self) -> np.ndarray:
        if self._todo is None:
            self._todo = np.flatnonzero(self.mdp.live & (self.clock["improving"] > 0 or ~self.pinned))
        return self._todo

    def _left(self) -> np.ndarray:
        """The states that this sweep has yet to back up."""
        return self._states()[self._states().searchsorted(self.clock["cursor"]) :]

    def _end_sweep(self, error: float, growing: bool) -> None:
        clock = self.clock
        settled, others = (
            clock[name] < clock["theta"] and not clock["disturbed"] for name in ("delta", "finite_delta")
        )
        if clock["delta"] == np.inf and not self.pinned.any():  # a policy may lead to a state pinned at ±∞
            clock["rest"] = OVERFLOWED
        arrived = settled or (others and clock["sweep"] - clock["since"] >= SEEN_GROWING)
        if growing and arrived and self._pins and not clock["improving"]:
            self._foresee(pin=True)
            settled, growing, clock["last_delta"] = False, False, max(clock["delta"], clock["theta"])
        self._after_sweep(settled)
        if clock["rest"] == RUNNING and (self._pins or not growing) and self._cycles(error):
            if not growing:
                clock["rest"] = CYCLING
            elif not others:
                self._foresee(pin=True)
        clock["disturbed"] = 0

    def _after_sweep(self, settled: bool) -> None:
        if settled:
            self.clock["rest"] = SETTLED

    def _cycles(self, error: float) -> bool:
        """Values can go round a free loop for ever. Compare with a table that is kept at each power of two."""
        clock = self.clock
        seen = float(clock["finite_delta"]), 0.0 if math.isnan(error) else error
        if seen == (clock["seen_delta"], clock["seen_error"]) and self._fingerprint() == clock["seen_table"]:
            return True
        if clock["sweep"] >= 16 and int(clock["sweep"]).bit_count() == 1:
            clock["seen_delta"], clock["seen_error"], clock["seen_table"] = *seen, self._fingerprint()
        return False

    def _fingerprint(self) -> int:
        """A checksum of all that decides the coming sweeps."""
        return zlib.crc32(self.values[self.memory["fate"] == 0].data)

    @property
    def now(self) -> Moment:
        clock = self.clock
        return Moment(int(clock["step"]), int(clock["sweep"]), int(clock["round"]))

    @property
    def last(self) -> Moment:
        return Moment(iteration=NEVER if (sweeps := self.settings[SWEEPS]) is None else sweeps)

    @property
    def iteration_end(self) -> int:
        return self.now.step + len(self._left())

    def progress(self) -> tuple[bool, ...]:
        clock = self.clock
        return False, bool(clock["cursor"]), bool(clock["cursor"] or clock["improving"] or clock["evaluations"])

    @property
    def stopped(self) -> str:
        if self.rest == RUNNING:
            return "that is the limit of sweeps" if self.now.iteration >= self.last.iteration else ""
        delta, theta = significant(self.last_delta), exactly(self.settings[THETA])
        return {
            SETTLED: f"the largest change, {delta}, is below θ = {theta}",
            IMPROVED: f"the improvement pass changed the action in {counted(self.changes, self.mdp.space.noun)}",
            STABLE: f"the policy did not change in round {self.now.round}",
            CYCLING: "the values repeat in a cycle and will never settle",
            OVERFLOWED: "the values overflowed",
        }[self.rest]

    @property
    def overflowed(self) -> bool:  # type: ignore[override]
        return self.rest == OVERFLOWED

    @property
    def pinned(self) -> np.ndarray:
        """A mask of the states that graph analysis has settled."""
        return self.memory["pinned"]

    def action_values(self) -> np.ndarray:
        return look_ahead(self.mdp, self.values)


class Improver(Planner):
    _pins = True
    """An evaluation has to end, for an improvement to follow."""

    def attach(self, task: Task) -> None:
        if not self.algorithm.repeats:
            task.policy(self.settings[POLICY])  # a table may no longer fit
        super().attach(task)
        self._most = self.settings.maybe(EVALUATION_SWEEPS)
        self._fates = task.once("fates", lambda: exact.fates(task.mdp)) if self.mdp.gamma == 1 else None
        self._escape = self._fates.escape if self._fates else Planner._escape

    def remember(self) -> Memory:
        return super().remember() | {"policy": self.task.chosen(self.settings[POLICY]).copy()}

    def adapt(self) -> None:
        if self.clock["improving"]:  # its values are out of date: evaluate again first
            self.clock["improving"] = self.clock["cursor"] = self.clock["evaluations"] = 0
        held = self.memory["policy"] if self.algorithm.repeats else self.task.policy(self.settings[POLICY])
        gone = ((held > 0) & ~self.mdp.available).any(1, keepdims=True) if len(self.mdp.dynamics.choices) else False
        self.memory["policy"] = self.mdp.chosen(np.where(gone, self.task.policy("uniform"), held))
        super().adapt()

    def same_past(self, other: Settings) -> bool:
        return True

    def _policy(self) -> np.ndarray:
        return self.memory["policy"]

    def _limits(self) -> np.ndarray:
        if not (self._fates and self._most):
            return exact.limits(self.mdp, self._policy())
        # A few sweeps of an endless policy give finite values, so only the optimum's infinities are pinned.
        best = real(self._fates.limit)
        if self.changes or not self.now.round:
            return best
        # But one that improvement has left alone may be held by ties while its values sink for ever.
        return np.where((best == 0) & (exact.limits(self.mdp, self._policy()) == -np.inf), -np.inf, best)

    def advance(self, goal: Moment) -> np.ndarray:
        clock = self.clock
        if clock["round"] and not self.progress()[2]:
            self._foresee()
            clock["since"] = clock["since"] if self._most else clock["sweep"]
        return super().advance(goal)

    def _sweeps_alike(self) -> int:
        left = (self._most or NEVER) - int(self.clock["evaluations"])
        return 1 if self.clock["improving"] else min(max(left, 1), super()._sweeps_alike())

    def _after_sweep(self, settled: bool) -> None:
        clock = self.clock
        if clock["improving"]:
            clock["improving"], clock["evaluations"], clock["round"], self._todo = 0, 0, clock["round"] + 1, None
            if not self.algorithm.repeats:
                clock["rest"] = IMPROVED
            elif not clock["changes"] and clock["last_delta"] < clock["theta"]:
                clock["rest"] = STABLE
        elif settled or clock["evaluations"] >= (self._most or NEVER) + clock["disturbed"]:
            clock["improving"], clock["changes"], self._todo = 1, 0, None
            clock["tie_limit"], clock["trusting"] = exact.tie_limit(self.mdp, self.values), bool(self._most)

    def _fingerprint(self) -> int:
        clock = self.clock
        evaluations = clock["evaluations"] if self._most else clock["evaluations"] > 0
        stage = np.array([clock["improving"], evaluations, clock["last_delta"], super()._fingerprint()])
        return zlib.crc32(self._policy().data, zlib.crc32(stage.data))

    @property
    def phase(self) -> str:  # type: ignore[override]
        return "improvement" if self.clock["improving"] else "evaluation"

    def choices(self, q: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """Once the policy is stable, the actions that tie with it are shown too."""
        taken, held = super().choices(q)
        if q is None or self.rest != STABLE:
            return taken, held
        return taken | (exact.best_actions(q, exact.tie_limit(self.mdp, self.values)) & self.mdp.available), held
