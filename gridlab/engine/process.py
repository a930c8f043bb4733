"""An algorithm, which says what it is, and the algorithm at work: what a run needs from every one."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gridlab import exact
from gridlab.engine.estimates import TIE, Estimates, error_of
from gridlab.engine.settings import INIT, POLICY, SEED
from gridlab.engine.tape import NEVER, blank_tape
from gridlab.engine.task import Task
from gridlab.errors import Error, listing, quote, unknown
from gridlab.formats.state_tables import StateTable, ValueTable
from gridlab.jit import Record
from gridlab.mdp.bellman import state_q
from gridlab.mdp.dynamics import Starts, extended, real
from gridlab.mdp.model import MDP
from gridlab.setting import Setting, Settings, by_letter, setting_name, written

KINDS = ("planning", "prediction", "control")
FURTHER = ("undiscounted_return", "total_reward", "regret", "optimal_actions")
RUNNING_SUMS = ("total_reward", "regret")
"""The curves that sum over all moves so far."""
JUDGED = ("rms_error", "regret", "optimal_actions")
"""The curves that need the truth."""
AWAITED = "The true values are being worked out."
_NO_GAPS = np.empty((0, 0))
Memory = dict[str, Any]
"""Arrays, and named tuples of arrays."""


class Moment(NamedTuple):
    """A step is a backup or a move, an iteration a sweep or an episode. Policy iteration also has rounds."""

    step: int = NEVER
    iteration: int = NEVER
    round: int = NEVER

    def reaches(self, goal: "Moment") -> bool:
        return self.step >= goal.step or self.iteration >= goal.iteration or self.round >= goal.round


class Label(str):
    """A run in words. It brings along the tables that it calls by name."""

    tables: Mapping[str, StateTable] = {}


@dataclass(frozen=True, kw_only=True)
class Algorithm(ABC):
    name: str
    title: str
    place: int
    """Where it stands among its kind."""
    help: str
    rule: str
    """The update, as the textbook writes it."""
    settings: tuple[Setting, ...]
    learns: bool = False
    """Whether it has only its moves to go by. Then nothing that it shows may come from the true model."""
    predicts: bool = False
    """Whether it estimates a given policy's values, not the optimum."""
    estimates: tuple[str, ...] = ("values", "q")
    """What it has to show, of 'values', 'q' and a 'policy' of its own."""
    chosen_rule: Callable[[Settings], str | None] = lambda settings: None
    """The rule that its settings choose, where that is not `rule`."""
    chosen_title: Callable[[Mapping[str, Any]], str | None] = lambda given: None
    """What checked settings make it known as, where that is not `title`."""
    variant: Callable[[Record], str | None] = lambda update: None
    """The rule of a recorded update, where that is not `rule`."""
    recorded: bool = True
    """Whether its single steps are on the tape."""
    others_with: Callable[[str], list[str]] = field(default=lambda setting: [], compare=False)
    """The names of the algorithms beside it that have a setting."""

    @abstractmethod
    def begin(self, task: Task, settings: Settings) -> "Process": ...

    def for_many_seeds(self) -> contextlib.AbstractContextManager["Algorithm"]:
        """The algorithm to begin each of them with, so that they share what is slow to set up."""
        return contextlib.nullcontext(self)

    @property
    def kind(self) -> str:
        return "planning" if not self.learns else "prediction" if self.predicts else "control"

    @property
    def steerable(self) -> bool:
        """Whether its moves can come from a person or a table."""
        return self.learns and self.recorded

    @property
    def units(self) -> tuple[str, ...]:
        """What its steps, its iterations and (if it has them) its rounds are called."""
        return ("move", "episode") if self.learns else ("backup", "sweep")

    @property
    def curves(self) -> tuple[str, ...]:
        """What is measured after each iteration."""
        return "step", "rms_error", *(("return", "length") if self.learns else ("delta",))

    @property
    def further_curves(self) -> tuple[str, ...]:
        """What is measured too in a run that asks for it."""
        return FURTHER[: 0 if not self.learns else 2 if self.predicts else None]

    @property
    def views(self) -> tuple[str, ...]:
        """The names of its extras."""
        return ()

    def effort(self, settings: Settings, states: int) -> float:
        """About how many updates one step brings."""
        return 1

    def init(self, settings: Settings, mdp: MDP) -> float | str | ValueTable:
        """What its values start from."""
        return settings[INIT]

    def title_with(self, given: Mapping[str, Any]) -> str:
        return self.chosen_title(given) or self.title

    def takes(self, setting: Setting) -> bool:
        return any(own.name == setting.name for own in self.settings)

    def setting(self, name: str) -> Setting:
        known = {setting.name: setting for setting in self.settings}
        if setting_name(name) not in known:
            kind, others = f"{self.name} setting", self.others_with(setting_name(name))
            if others:
                raise Error(f"Unknown {kind} {quote(name)}. It belongs to {listing(others, most=10)}.")
            if lettered := by_letter(name, self.settings):
                raise Error(f"Unknown {kind} {quote(name)}. Did you mean {quote(lettered.name)}?")
            raise Error(unknown(kind, name, known))
        return known[setting_name(name)]

    def resolve(self, given: Mapping[str, Any]) -> Settings:
        """Every setting, checked, with defaults for those that are not given."""
        checked = {(setting := self.setting(name)).name: setting.check(value) for name, value in given.items()}
        return Settings({setting.name: setting.default for setting in self.settings} | checked)

    def in_use(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Checked settings, less those that the others leave no use for, such as ε beside softmax."""
        held = {setting.name: setting.default for setting in self.settings} | dict(given)
        idle = {setting.name for setting in self.settings if not setting.applies(held)}
        return {name: value for name, value in given.items() if name not in idle}

    def refuse_idle(self, given: Mapping[str, Any], used: Container[str]) -> None:
        """A checked setting that is not used may be given only at its default."""
        for name, value in given.items():
            if name not in used and value != (setting := self.setting(name)).default:
                raise Error(f"{name} applies only with {setting.when[0]}={' or '.join(setting.when[1:])}.")

    def label(self, given: Mapping[str, Any], named: Iterable[str], lead: str | None = None) -> str:
        """Like 'td0 alpha=0.05', which a comparison reads back: its name or another lead, then some settings."""
        values = {name: given.get(name, self.setting(name).default) for name in named}
        words = (f"{name}={written(value)}" for name, value in values.items() if value is not None)
        label = Label(" ".join([self.name if lead is None else lead, *words]).strip())
        label.tables = {table.name: table for table in values.values() if isinstance(table, StateTable)}
        return label


class Process(ABC):
    """All that changes lives in `memory`, so that a copy of it is a checkpoint. Others read `estimates`."""

    may_end_any_iteration = False
    """Whether it decides by itself when to stop."""
    cuts = moves = 0
    """How many episodes were cut, and how many moves the one in progress has had."""
    overflowed = False
    output = failure = ""
    """What another person's code has printed, and what went wrong in it."""
    note, disowned, has_policy = "", False, True
    """Of such code: why its curves have gaps, whether a wrong table was watched, and whether a policy can be seen."""
    agent: int | None = None
    """The state that the agent is in."""

    def __init__(self, algorithm: Any, task: Task, settings: Settings) -> None:
        self.algorithm, self.settings, self.tape = algorithm, settings, blank_tape(1)
        self.curves: tuple[str, ...] = algorithm.curves
        self.attach(task)
        self._first_task = self.task
        self.memory = self.remember()
        self.adapt()

    # Setting up

    def attach(self, task: Task) -> None:
        """Work out all that follows from the task alone. It changes no memory, and if it raises, nothing at all."""
        self.solution: exact.Solution | None
        if self.algorithm.predicts and isinstance(table := self.settings[POLICY], StateTable):
            task.policy(table)  # one that does not fit is refused, where a policy without values is only a fault
        try:
            policy = self.settings[POLICY] if self.algorithm.predicts else None
            self.solution, self.fault = None if task.blind else task.truth(policy), ""
        except Error as problem:
            self.solution, self.fault = None, str(problem)
        self.task, self.mdp = task, task.mdp
        self.truth = self.solution.values if self.solution else np.full(self.mdp.states, np.nan)
        self.counted = self.mdp.deciding & np.isfinite(self.truth)
        """The states whose error counts."""

    def measure_further(self) -> None:
        """Call it before the first step."""
        self.curves = self.algorithm.curves + self.algorithm.further_curves

    @property
    def gaps(self) -> np.ndarray:
        """[state, action]: the regret of a move. No rows unless that is measured."""
        if "regret" not in self.curves:
            return _NO_GAPS
        return self.task.once("gaps", lambda: exact.gaps(self.mdp, self.truth))

    @abstractmethod
    def remember(self) -> Memory:
        """The memory at the start. It holds at least `clock`, one record, and `V`."""

    @abstractmethod
    def adapt(self) -> None:
        """Bring the memory in line with the task, at the start and after each edit."""

    def restore(self, memory: Memory) -> None:
        self.memory = copied(memory)

    def follow(self, other: Any) -> None:  # noqa: B027
        """Be told that this is to go over another's past again."""

    def start_values(self, *more_axes: int) -> np.ndarray:
        shape, init = (self.mdp.states, *more_axes), self.algorithm.init(self.settings, self.mdp)
        if isinstance(init, ValueTable):  # it speaks of the world at the start, whatever was painted since
            first, policy = self._first_task, self.settings[POLICY] if self.algorithm.predicts else None
            table = first.once(
                (init, more_axes, policy),
                lambda: init.start(first.mdp, bool(more_axes), first.policy(policy) if policy else None),
            )
            return np.broadcast_to(table.T, shape[::-1]).T.copy()
        values = np.random.default_rng(self.settings[SEED]).random(shape) if init == "random" else np.full(shape, init)
        values[self.mdp.terminal] = 0
        return values

    # Running

    def prepare(self, iterations: int, check: Callable[[], None]) -> None:  # noqa: B027
        """Be told how far it will be run, and wait until its start values are known."""

    def amend(self, curves: Any) -> None:  # noqa: B027
        """Correct earlier points of its curves by what it has just found out."""

    @abstractmethod
    def advance(self, goal: Moment) -> np.ndarray:
        """Go on until the goal, or stop sooner. Returns a row of curves for each iteration that was completed."""

    @property
    @abstractmethod
    def now(self) -> Moment: ...

    @property
    @abstractmethod
    def stopped(self) -> str:
        """Why it has come to its end, or '' if it has not."""

    @property
    @abstractmethod
    def last(self) -> Moment:
        """The moment at which its settings stop it at the latest."""

    @property
    def iteration_end(self) -> int:
        """The step at which the iteration in progress ends, or 0 if that is not known."""
        return 0

    def progress(self) -> tuple[bool, ...]:
        """For each of its units, whether one is begun and not complete."""
        return False, False

    def same_past(self, other: Settings) -> bool:
        """Whether it would have done the same so far with these other limits."""
        return True

    def steer(self, action: str | None) -> None:
        raise Error("Only an algorithm that learns from moves can be steered.")

    @property
    def committed(self) -> bool:
        """Whether the next move's action is chosen already, and a target counts on it."""
        return False

    def close(self) -> None:  # noqa: B027
        """Let go of whatever it holds besides memory."""

    # Looking

    @property
    def clock(self) -> Record:
        return self.memory["clock"][0]

    @property
    def values(self) -> np.ndarray:
        """Not a copy."""
        return real(self.memory["V"])

    @abstractmethod
    def action_values(self) -> np.ndarray | None: ...

    def own_policy(self) -> np.ndarray | None:
        """The policy that it evaluates or holds. Without one, its policy is greedy."""
        if "policy" in self.memory:
            return self.mdp.shown(self.memory["policy"].copy(), chances=True)
        return self.task.policy(self.settings[POLICY]) if self.algorithm.predicts else None

    def choices(self, q: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """The actions to show, and the policy's chances.

        Ties are even. Only a planner that has stopped at the solution leaves out those that would stall.
        """
        if (policy := self.own_policy()) is not None or q is None:
            policy = self.task.policy("uniform") if policy is None else policy
            return policy > 0, policy
        return self._greedy(q, bool(self.stopped))

    def _greedy(self, q: np.ndarray, final: bool) -> tuple[np.ndarray, np.ndarray]:
        if self.algorithm.learns:
            best = exact.best_actions(q, share=TIE)
        elif final and exact.is_fixed_point(self.mdp, self.values):
            return exact.greedy(self.mdp, q)
        else:  # ties are then the values' ignorance, and to break them by the model would flatter the run
            best = exact.best_actions(q, exact.tie_limit(self.mdp, self.values))
        best &= self.task.policy("uniform") > 0
        return best, exact.evenly(best)

    def greedy_policy(self) -> np.ndarray:
        """A planner's best actions by its values, whatever policy it holds. Otherwise its policy's likeliest ones."""
        q = self.action_values()
        if q is not None and not self.algorithm.learns:
            return self._greedy(q, True)[1]
        return exact.evenly(exact.best_actions(self.choices(q)[1], share=TIE))

    def q_of(self, state: int) -> np.ndarray | None:
        """One state's action values, without the cost of all."""
        return None if self.algorithm.learns else state_q(self.mdp, self.values, state)

    def extras(self) -> dict[str, np.ndarray]:
        return {}

    def estimates(self, actions: bool = True) -> Estimates:
        """A copy. Without `actions` it leaves out the tables with an axis for actions, which are slow to work out."""
        q = self.action_values() if actions else None
        best, policy = self.choices(q) if actions else (None, None)
        return Estimates(values=self.values.copy(), q=q, best=best, policy=policy, extras=self.extras())

    @property
    def starts(self) -> Starts:
        return self.task.starts(self.settings.get("starts"))

    def policy_value(self) -> float:
        """What its policy truly earns, averaged over the starts."""
        if self.algorithm.predicts and self.solution:
            return self.starts.mean(self.truth)
        if not self.has_policy:
            return np.nan
        return exact.earned(self.mdp, self.choices(self.action_values())[1], self.starts, self.task.check)

    def running_sums(self) -> dict[str, float]:
        """Those of its curves, as they stand after the latest move."""
        if "total_reward" not in self.curves:
            return {}
        sums = {"total_reward": float(self.clock["paid_before"] + self.clock["paid"])}
        return sums | {"regret": float(self.clock["regret"])} if "regret" in self.curves else sums

    def error(self) -> tuple[float, float, int]:
        """The RMS error, the largest error and its state; NaN where no state counts."""
        return error_of(self.values, self.truth, self.counted)

    def first_table(self, *more_axes: int) -> np.ndarray:
        """Start values for a kernel."""
        return extended(self.start_values(*more_axes))


def from_clock(name: str) -> Any:
    """A property that reads a field of the clock."""
    return property(lambda process: process.clock[name].item())


def copied(memory: Memory) -> Memory:
    return {name: _copy(table) for name, table in memory.items()}


def _copy(table: Any) -> Any:
    return type(table)(*map(_copy, table)) if isinstance(table, tuple) else table.copy()


def size_in_bytes(memory: Memory) -> int:
    return sum(part.nbytes for table in memory.values() for part in (table if isinstance(table, tuple) else [table]))
