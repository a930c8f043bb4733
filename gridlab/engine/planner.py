"""Dynamic programming: which sweep comes next, and when to stop. The sweeps themselves are in `backups`.

At γ = 1 a state can gain or lose for ever. It is swept like any other, and seen growing. Once the other states have
come to rest, graph analysis pins it at ±∞, and the sweeps pass it by.
"""

import math
import zlib

import numpy as np

from gridlab import exact
from gridlab.engine import sweeps as backups
from gridlab.engine.declaration import Setting
from gridlab.engine.process import Memory, Moment, Process
from gridlab.engine.settings import GAMMA, INIT, MOST, SEED
from gridlab.engine.tape import NEVER, record_type
from gridlab.engine.task import Task
from gridlab.errors import counted
from gridlab.mdp.model import ENDED

RUNNING, SETTLED, IMPROVED, STABLE, CYCLING, OVERFLOWED = range(6)
SEEN_GROWING = 20
"""The fewest sweeps before a value is pinned at ±∞."""
_BACKUPS_A_CALL = 4096

_CLOCK = record_type(
    "step iteration round cursor place improving evaluations changes disturbed verdict seen_table since synchronous "
    "stop_step stop_iteration points",
    # `finite_delta` leaves out the states that grow for ever.
    "delta finite_delta last_delta seen_delta seen_error theta finite_theta",
)


class Planner(Process):
    """Value iteration, and the sweep-by-sweep frame that the other planners share."""

    units: tuple[str, ...] = ("backup", "sweep")
    curves = ("step", "rms_error", "delta")
    may_end_any_iteration = True

    def attach(self, task: Task) -> None:
        super().attach(task)
        d = self.mdp.dynamics
        self._share = np.zeros(self.mdp.states if (d.next == self.mdp.restart).any() else 0)
        if len(self._share) and len(d.starts):
            self._share[d.starts] = 1 / len(d.starts)
        self._q = np.empty(len(self.mdp.actions))
        self._todo: np.ndarray | None = None

    def remember(self) -> Memory:
        memory = {"clock": np.zeros(1, _CLOCK), "V": self.first_values(), "fate": np.zeros(self.mdp.states + 2)}
        memory["clock"]["last_delta"], memory["clock"]["theta"] = np.nan, self.settings["theta"]
        if self.settings["order"] == "synchronous":
            memory["old"], memory["clock"]["synchronous"] = memory["V"].copy(), 1
        return memory | {"pinned": np.zeros(self.mdp.states, bool)}

    def adapt(self) -> None:
        self._foresee()
        self.clock["verdict"], self.clock["seen_delta"], self.clock["since"] = RUNNING, np.nan, self.clock["iteration"]
        self.clock["disturbed"] = self.clock["cursor"] > 0  # half a sweep of the new world proves nothing

    def restore(self, memory: Memory) -> None:
        super().restore(memory)
        self._todo = None

    def limits(self) -> np.ndarray:
        """0 for each state whose value is finite; otherwise ±∞, or NaN where there is none."""
        return self.truth if self.solution else exact.fates(self.mdp).limit

    def _foresee(self, pin: bool = False) -> None:
        """Find the states that grow for ever. Those that have arrived stay pinned, and with `pin` all arrive."""
        limits = self.limits()
        pinned = ~np.isfinite(limits) & (pin | (limits == self.values) | (np.isnan(limits) & np.isnan(self.values)))
        for table in (self.memory[name] for name in ("V", "old") if name in self.memory):
            table[~np.isfinite(table) | (self.mdp.dynamics.status == ENDED)] = 0
            table[pinned] = limits[pinned]
            backups.begin_sweep(self.mdp.dynamics, table)
        self.memory["fate"] = np.where(np.isfinite(limits) | pinned, 0, limits)
        self.memory["pinned"], self._todo = pinned[:-2], None

    @property
    def pins(self) -> bool:
        """A limit on the sweeps asks for the numbers of that sweep."""
        return self.settings["sweeps"] is None

    @property
    def grows(self) -> bool:
        return not np.isfinite(self.truth[:-2]).all()

    def advance(self, goal: Moment) -> np.ndarray:
        clock, V, iteration = self.clock, self.values, int(self.clock["iteration"])
        left = self._left()
        assert self._todo is not None
        points = np.empty((max(_BACKUPS_A_CALL // max(len(self._todo), 1), 1), len(self.curves)))
        growing = bool(self.memory["fate"][:-2].any())
        clock["place"], clock["points"], clock["stop_step"] = len(self._todo) - len(left), 0, goal.step
        # Cycles are looked for at the powers of two.
        clock["stop_iteration"] = min(
            goal.iteration,
            self.last.iteration,
            iteration + min(len(points), self.sweeps_alike()),
            1 << iteration.bit_length(),
        )
        clock["finite_theta"] = clock["theta"] * (growing and self.pins)
        tables = V, self.memory.get("old", V), self._todo, self.memory["fate"], self.truth, self.counted, points
        self.back_up(backups.Sweep(self.mdp.dynamics, self.mdp.gamma, *tables, self._share, self._q, clock, self.tape))
        clock["evaluations"] += clock["points"]
        if clock["points"] and clock["cursor"] == 0:
            self._end_sweep(float(points[clock["points"] - 1, 1]), growing)
        elif clock["points"]:
            clock["last_delta"] = points[clock["points"] - 1, 2]
        return points[: clock["points"]]

    def sweeps_alike(self) -> int:
        """How many sweeps may follow each other before the next one has to be chosen."""
        return 1 if self.clock["disturbed"] else NEVER

    def _left(self) -> np.ndarray:
        """The states that this sweep has yet to back up."""
        if self._todo is None:
            self._todo = np.flatnonzero(self.mdp.live & (self.clock["improving"] > 0 or ~self.memory["pinned"]))
        return self._todo[self._todo.searchsorted(self.clock["cursor"]) :]

    @property
    def iteration_end(self) -> int:
        return int(self.clock["step"]) + len(self._left())

    def progress(self) -> tuple[bool, ...]:
        clock = self.clock
        return False, bool(clock["cursor"]), bool(clock["cursor"] or clock["improving"] or clock["evaluations"])

    def back_up(self, sweep: backups.Sweep) -> None:
        backups.maximise(sweep)

    def _end_sweep(self, error: float, growing: bool) -> None:
        clock = self.clock
        settled, others_settled = (
            clock[name] < clock["theta"] and not clock["disturbed"] for name in ("delta", "finite_delta")
        )
        if clock["delta"] == np.inf and not self.memory["pinned"].any():  # a policy may lead to a cell pinned at ±∞
            clock["verdict"] = OVERFLOWED
        if not clock["improving"]:
            clock["last_delta"] = clock["delta"]
            if (
                growing
                and self.pins
                and (settled or (others_settled and clock["iteration"] - clock["since"] >= SEEN_GROWING))
            ):
                self._foresee(pin=True)
                settled, growing, clock["last_delta"] = False, False, max(clock["delta"], clock["theta"])
        self.after_sweep(settled)
        if clock["verdict"] == RUNNING and (self.pins or not growing) and self._cycles(error):
            if not growing:
                clock["verdict"] = CYCLING
            elif not others_settled:
                self._foresee(pin=True)
        clock["disturbed"] = 0

    def after_sweep(self, settled: bool) -> None:
        if settled:
            self.clock["verdict"] = SETTLED

    def _cycles(self, error: float) -> bool:
        """Values can go round a free loop for ever. Compare with a table that is kept at ever longer intervals."""
        clock = self.clock
        seen = float(clock["finite_delta"]), 0.0 if math.isnan(error) else error
        if seen == (clock["seen_delta"], clock["seen_error"]) and self.fingerprint() == clock["seen_table"]:
            return True
        if clock["iteration"] >= 16 and int(clock["iteration"]).bit_count() == 1:
            clock["seen_delta"], clock["seen_error"], clock["seen_table"] = *seen, self.fingerprint()
        return False

    def fingerprint(self) -> int:
        """A checksum of all that decides the coming sweeps."""
        return zlib.crc32(self.values[:-2][self.memory["fate"][:-2] == 0].data)

    @property
    def last(self) -> Moment:
        return Moment(iteration=NEVER if self.settings["sweeps"] is None else self.settings["sweeps"])

    @property
    def stopped(self) -> str:
        clock = self.clock
        if clock["verdict"] == RUNNING:
            return "that is the limit of sweeps" if clock["iteration"] >= self.last.iteration else ""
        return {
            SETTLED: f"the largest change, {clock['last_delta']:.3g}, is below θ = {self.settings['theta']:g}",
            IMPROVED: f"the improvement pass changed the action in {counted(int(clock['changes']), 'cell')}",
            STABLE: f"the policy did not change in round {clock['round']}",
            CYCLING: "the values repeat in a cycle and will never settle",
            OVERFLOWED: "the values overflowed",
        }[clock["verdict"]]

    @property
    def phase(self) -> str:
        """What the sweep in progress, or else the next one, does; '' if all its sweeps are alike."""
        return ""


class Evaluation(Planner):
    predicts = True

    def policy(self) -> np.ndarray:
        return self.task.own_policy(self.settings["policy"])

    def limits(self) -> np.ndarray:
        return self.truth if self.predicts and self.solution else exact.fates(self.mdp, self.policy()).limit

    def back_up(self, sweep: backups.Sweep) -> None:
        backups.evaluate(sweep, self.policy())


class PolicyIteration(Evaluation):
    units = ("backup", "sweep", "round")
    predicts = False

    def attach(self, task: Task) -> None:
        super().attach(task)
        self._fates = exact.fates(self.mdp) if self.mdp.gamma == 1 else None

    def remember(self) -> Memory:
        return super().remember() | {"policy": super().policy().copy()}

    def adapt(self) -> None:
        if self.clock["improving"]:  # its values are out of date: evaluate again first
            self.clock["improving"] = self.clock["cursor"] = self.clock["evaluations"] = 0
        self.policy()[self.mdp.exits] = self.mdp.available[self.mdp.exits]
        super().adapt()

    def policy(self) -> np.ndarray:
        return self.memory["policy"]

    def limits(self) -> np.ndarray:
        if not (self._fates and self.settings.get("evaluation_sweeps")):
            return super().limits()
        # A few sweeps of an endless policy give finite values, so only the optimum's infinities are pinned.
        if self.clock["changes"] or not self.clock["round"]:
            return self._fates.limit
        # But one that improvement has left alone may be held by ties while its values sink for ever.
        return np.where((self._fates.limit == 0) & (super().limits() == -np.inf), -np.inf, self._fates.limit)

    def advance(self, goal: Moment) -> np.ndarray:
        clock = self.clock
        if clock["round"] and not (clock["improving"] or clock["evaluations"] or clock["cursor"]):
            self._foresee()
            clock["since"] = clock["since"] if self.settings.get("evaluation_sweeps") else clock["iteration"]
        return super().advance(goal)

    @property
    def pins(self) -> bool:
        """An evaluation has to end, for an improvement to follow."""
        return True

    @property
    def grows(self) -> bool:
        return False

    def sweeps_alike(self) -> int:
        left = (self.settings.get("evaluation_sweeps") or NEVER) - int(self.clock["evaluations"])
        return 1 if self.clock["improving"] else min(max(left, 1), super().sweeps_alike())

    def back_up(self, sweep: backups.Sweep) -> None:
        if not self.clock["improving"]:
            return super().back_up(sweep)
        escape = self._fates.escape if self._fates else np.empty((0, 0), bool)
        limit, told = exact.tie_limit(self.mdp, self.values), bool(self.settings.get("evaluation_sweeps"))
        backups.improve(sweep, self.policy(), escape, exact.TIE, limit, told)

    def after_sweep(self, settled: bool) -> None:
        clock = self.clock
        if clock["improving"]:
            clock["improving"] = clock["evaluations"] = 0
            clock["round"] += 1
            self._todo = None
            self.after_round()
        else:
            enough = (self.settings.get("evaluation_sweeps") or NEVER) + clock["disturbed"]
            if settled or clock["evaluations"] >= enough:
                clock["improving"], clock["changes"], self._todo = 1, 0, None

    def fingerprint(self) -> int:
        clock = self.clock
        evaluations = clock["evaluations"] if self.settings.get("evaluation_sweeps") else clock["evaluations"] > 0
        stage = np.array([clock["improving"], evaluations, clock["last_delta"], super().fingerprint()])
        return zlib.crc32(self.policy().data, zlib.crc32(stage.data))

    def after_round(self) -> None:
        if not self.clock["changes"] and self.clock["last_delta"] < self.settings["theta"]:
            self.clock["verdict"] = STABLE

    @property
    def phase(self) -> str:
        return "improvement" if self.clock["improving"] else "evaluation"

    def choices(self, q: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        held, tied = self.mdp.shown(self.policy().copy(), chances=True), exact.tie_limit(self.mdp, self.values)
        return (held > 0) | (exact.best_actions(q, tied) & (self.clock["verdict"] == STABLE)), held


class Improvement(PolicyIteration):
    def adapt(self) -> None:
        self.memory["policy"] = self.task.own_policy(self.settings["policy"]).copy()
        super().adapt()

    def after_round(self) -> None:
        self.clock["verdict"] = IMPROVED


THETA = Setting("theta", "Threshold θ", "Stop once a sweep's largest change is below this.", 1e-4, float, 0, above=True)
SWEEPS = Setting("sweeps", "Sweeps", "Stop after this many at the latest.", None, int, 0, MOST, unset="no limit")
ORDER = Setting(
    "order",
    "Order",
    "In place uses each new value at once. Synchronous reads only the sweep before.",
    "in-place",
    words=("in-place", "synchronous"),
    basic=True,
)
EVALUATION_SWEEPS = Setting(
    "evaluation_sweeps", "Sweeps a round", "Cut each evaluation short.", None, int, 1, MOST, unset="until θ", basic=True
)
PLANNING = (ORDER, THETA, SWEEPS, INIT, GAMMA, SEED)
