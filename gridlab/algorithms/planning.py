"""Dynamic programming: which sweep comes next, and when to stop. The sweeps themselves are in `backups`.

At γ = 1 a state can gain or lose for ever. Graph analysis pins such states at ±∞, and the sweeps pass them by.
"""

import math
import zlib

import numpy as np

from gridlab import exact
from gridlab.algorithms import backups
from gridlab.algorithms.declaration import Algorithm, Setting
from gridlab.algorithms.process import Memory, Moment, Process
from gridlab.algorithms.settings import GAMMA, INIT, MOST, POLICY, SEED
from gridlab.algorithms.tape import NEVER, record_type
from gridlab.algorithms.task import Task
from gridlab.errors import counted
from gridlab.mdp.model import ENDED

RUNNING, SETTLED, IMPROVED, STABLE, CYCLING, OVERFLOWED = range(6)
_CLOCK = record_type(
    "tick lap round cursor improving evaluations changes disturbed verdict seen_table",
    "delta last_delta seen_delta seen_error",
)


class Planner(Process):
    """Value iteration, and the sweep-by-sweep frame that the other planners share."""

    units: tuple[str, ...] = ("backup", "sweep")
    curves = ("tick", "rms_error", "delta")
    may_end_any_lap = True

    def attach(self, task: Task) -> None:
        super().attach(task)
        d = self.mdp.dynamics
        self._share = np.zeros(self.mdp.states if (d.next == self.mdp.restart).any() else 0)
        if len(self._share) and len(d.starts):
            self._share[d.starts] = 1 / len(d.starts)
        self._q = np.empty(len(self.mdp.actions))
        self._todo: np.ndarray | None = None

    def remember(self) -> Memory:
        memory = {"clock": np.zeros(1, _CLOCK), "V": self.first_values(), "pinned": np.zeros(self.mdp.states, bool)}
        memory["clock"]["last_delta"] = np.nan
        if self.settings["order"] == "synchronous":
            memory["old"] = memory["V"].copy()
        return memory

    def adapt(self) -> None:
        self._pin()
        self.clock["verdict"], self.clock["seen_delta"] = RUNNING, np.nan
        self.clock["disturbed"] = self.clock["cursor"] > 0  # half a sweep of the new world proves nothing

    def restore(self, memory: Memory) -> None:
        super().restore(memory)
        self._todo = None

    def limits(self) -> np.ndarray:
        """0 for each state whose value is finite; otherwise ±∞, or NaN where there is none."""
        return self.truth if self.solution else exact.fates(self.mdp).limit

    def _pin(self) -> None:
        limits = self.limits()
        pinned = ~np.isfinite(limits)
        for table in (self.memory[name] for name in ("V", "old") if name in self.memory):
            table[~np.isfinite(table) | (self.mdp.dynamics.status == ENDED)] = 0
            table[pinned] = limits[pinned]
            backups.begin_sweep(self.mdp.dynamics, table)
        self.memory["pinned"], self._todo = pinned[:-2], None

    def advance(self, goal: Moment) -> np.ndarray:
        clock, V = self.clock, self.values
        old = self.memory.get("old", V)
        sweep = backups.Sweep(self.mdp.dynamics, self.mdp.gamma, V, old, self._share, self._q, clock, self.tape)
        if clock["cursor"] == 0:
            backups.begin_sweep(self.mdp.dynamics, V)
            if old is not V:
                old[:] = V
        left = self._left()
        states = left[: goal.tick - clock["tick"]]
        self.back_up(sweep, states)
        if len(states) < len(left):
            clock["cursor"] = left[len(states)]
            return np.empty((0, len(self.curves)))
        return self._end_sweep(idle=not len(states))

    def _left(self) -> np.ndarray:
        """The states that this sweep has yet to back up."""
        if self._todo is None:
            self._todo = np.flatnonzero(self.mdp.live & (self.clock["improving"] > 0 or ~self.memory["pinned"]))
        return self._todo[self._todo.searchsorted(self.clock["cursor"]) :]

    @property
    def lap_end(self) -> int:
        return int(self.clock["tick"]) + len(self._left())

    def progress(self) -> tuple[bool, ...]:
        clock = self.clock
        return False, bool(clock["cursor"]), bool(clock["cursor"] or clock["improving"] or clock["evaluations"])

    def back_up(self, sweep: backups.Sweep, states: np.ndarray) -> None:
        backups.maximise(sweep, states)

    def _end_sweep(self, idle: bool) -> np.ndarray:
        clock = self.clock
        delta, error = float(clock["delta"]), self.error()[0]
        clock["tick"] += idle  # a sweep with nothing to do still takes a moment, so that it can be rewound to
        clock["lap"] += 1
        if not clock["improving"]:
            clock["last_delta"] = delta
        if delta == np.inf and not self.memory["pinned"].any():  # a policy may lead to a cell pinned at ±∞
            clock["verdict"] = OVERFLOWED
        self.after_sweep(delta < self.settings["theta"] and not clock["disturbed"])
        if clock["verdict"] == RUNNING:
            self._watch_for_cycle(delta, error)
        clock["cursor"] = clock["disturbed"] = clock["delta"] = 0
        return np.array([[clock["tick"], error, delta]])

    def after_sweep(self, settled: bool) -> None:
        if settled:
            self.clock["verdict"] = SETTLED

    def _watch_for_cycle(self, delta: float, error: float) -> None:
        """Values can go round a free loop for ever. Compare with a table that is kept at ever longer intervals."""
        clock = self.clock
        error = 0.0 if math.isnan(error) else error
        if (delta, error) == (clock["seen_delta"], clock["seen_error"]) and self.fingerprint() == clock["seen_table"]:
            clock["verdict"] = CYCLING
        elif clock["lap"] >= 16 and int(clock["lap"]).bit_count() == 1:
            clock["seen_delta"], clock["seen_error"], clock["seen_table"] = delta, error, self.fingerprint()

    def fingerprint(self) -> int:
        """A checksum of all that decides the coming sweeps."""
        return zlib.crc32(self.values.data)

    @property
    def last(self) -> Moment:
        return Moment(lap=NEVER if self.settings["sweeps"] is None else self.settings["sweeps"])

    @property
    def stopped(self) -> str:
        clock = self.clock
        if clock["verdict"] == RUNNING:
            return "that is the limit of sweeps" if clock["lap"] >= self.last.lap else ""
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
        return self.task.policy(self.settings["policy"])

    def limits(self) -> np.ndarray:
        return self.truth if self.predicts and self.solution else exact.fates(self.mdp, self.policy()).limit

    def back_up(self, sweep: backups.Sweep, states: np.ndarray) -> None:
        backups.evaluate(sweep, states, self.policy())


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
            self._pin()
        return super().advance(goal)

    def back_up(self, sweep: backups.Sweep, states: np.ndarray) -> None:
        if not self.clock["improving"]:
            return super().back_up(sweep, states)
        escape = self._fates.escape if self._fates else np.empty((0, 0), bool)
        backups.improve(sweep, states, self.policy(), escape, exact.TIE, bool(self.settings.get("evaluation_sweeps")))

    def after_sweep(self, settled: bool) -> None:
        clock = self.clock
        if clock["improving"]:
            clock["improving"] = clock["evaluations"] = 0
            clock["round"] += 1
            self._todo = None
            self.after_round()
        else:
            clock["evaluations"] += 1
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
        held = self.policy().copy()
        return (held > 0) | (exact.best_actions(q) & (self.clock["verdict"] == STABLE)), held


class Improvement(PolicyIteration):
    def adapt(self) -> None:
        self.memory["policy"] = self.task.policy(self.settings["policy"]).copy()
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
LOOK_AHEAD = "Σ p(s′, r | s, a)·[r + γ·V(s′)]"

ALGORITHMS = [
    Algorithm(
        "policy-evaluation",
        "Policy evaluation",
        "planning",
        1,
        "Finds what each cell is worth if you follow the policy.",
        f"V(s) ← Σ π(a | s) {LOOK_AHEAD}",
        (POLICY, *PLANNING),
        Evaluation,
    ),
    Algorithm(
        "policy-improvement",
        "Policy improvement",
        "planning",
        2,
        "Evaluates the policy, then makes one pass that points each arrow at its best action.",
        f"π(s) ← argmaxₐ {LOOK_AHEAD}",
        (POLICY, *PLANNING),
        Improvement,
    ),
    Algorithm(
        "policy-iteration",
        "Policy iteration",
        "planning",
        3,
        "Evaluates and improves in turn, until the policy stays the same.",
        f"π(s) ← argmaxₐ {LOOK_AHEAD}",
        (POLICY.but(help="The policy to start from."), EVALUATION_SWEEPS, *PLANNING),
        PolicyIteration,
    ),
    Algorithm(
        "value-iteration",
        "Value iteration",
        "planning",
        4,
        "Gives each cell the value of its best action, sweep after sweep.",
        f"V(s) ← maxₐ {LOOK_AHEAD}",
        PLANNING,
        Planner,
    ),
]
