"""The Python side of every algorithm that learns from moves: its tables, its limits and its response to edits."""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gridlab import exact
from gridlab.engine.acting import settle_in, walk
from gridlab.engine.agent import CLOCK, STATE, Agent, Environment, Judge
from gridlab.engine.exploration import DEFAULT, exploration_settings, explorations
from gridlab.engine.process import Algorithm, Memory, Moment, Process, from_clock
from gridlab.engine.settings import (
    ALPHA,
    ALPHA_DECAY,
    ALPHA_POWER,
    BEHAVIOUR,
    DEFAULT_EPISODES,
    EPISODES,
    EXPERIENCE,
    MAX_EPISODE_STEPS,
    POLICY,
    REPLAY,
    SEED,
    STARTS,
    STEPS,
)
from gridlab.engine.tables import Table
from gridlab.engine.tape import BY_HAND, NEVER
from gridlab.engine.task import Policy, Task
from gridlab.errors import Error
from gridlab.formats.moves import SCRIPT
from gridlab.jit import Hooks, record_type
from gridlab.mdp.dynamics import ENDED, extended, has, real
from gridlab.mdp.sampling import Guide
from gridlab.setting import Settings

CONTROL = (ALPHA, *exploration_settings(), ALPHA_DECAY, ALPHA_POWER, *EXPERIENCE)
"""The settings of a control method that explores."""
PATIENCE = 20_000_000
"""The moves that an episode which can end is given, unless the first one needs more."""
_POINTS = 16_384


@dataclass(frozen=True, kw_only=True)
class Learning(Algorithm):
    """An algorithm that learns from moves. By default it is a control method: it learns Q and explores."""

    learns: bool = True
    estimates: tuple[str, ...] = ("q",)
    kernel: Any
    """After `agent`, each parameter is named after one of `tables`, a setting, or a word that a setting may be."""
    tables: Mapping[str, Table] = field(default_factory=dict, compare=False)
    off_policy: Callable[[Settings], bool] = lambda settings: False
    """Whether it acts by a given behaviour policy."""
    on_policy: bool = False
    """Whether it learns the values of its own exploring policy, and so keeps a gap to the optimum."""
    chooses_ahead: bool = False
    """Whether its kernel calls `choose_next`."""
    returns: bool = False
    """Whether its targets are the returns of whole episodes."""
    patient: bool = False
    """Whether it waits for an episode's end although it explores, as one that follows a given policy does."""
    drops: bool = False
    """Whether Q may be NaN for an action that it has not learned about yet."""
    counts_tries: bool = False
    """Whether its kernel reads `agent.tries`, whatever the way to explore."""
    waits: str = "Nothing is updated until the episode ends."
    """Why a move may bring no update. Settings stand in braces."""
    updates: Callable[[Settings, int], float] = lambda settings, states: 1
    """About how many one move brings, among so many states."""
    learner: Callable[["Learning", Task, Settings], "Learner"] | None = None
    """What makes its process, if that may be more than a `Learner`."""

    def begin(self, task: Task, settings: Settings) -> "Learner":
        return (self.learner or Learner)(self, task, settings)

    def effort(self, settings: Settings, states: int) -> float:
        return self.updates(settings, states)

    @property
    def views(self) -> tuple[str, ...]:
        return "visits", *(name for name, table in self.tables.items() if table.shown)

    @functools.cached_property
    def parameters(self) -> list[str]:
        names = list(inspect.signature(self.kernel).parameters)[1:]
        if stray := set(names).difference(self.tables, *((one.name, *one.words) for one in self.settings)):
            raise TypeError(f"The kernel of {self.name} takes {stray.pop()}, which is no table, setting or word.")
        return names


@dataclass(frozen=True, kw_only=True)
class Prediction(Learning):
    """It learns V of the policy that its setting names."""

    predicts: bool = True
    estimates: tuple[str, ...] = ("values",)


class NotCovered(Error):
    """The behaviour policy never takes an action that the target policy takes, in the states of `mask`."""

    def __init__(self, message: str, mask: np.ndarray, painted: bool) -> None:
        super().__init__(message)
        self.mask, self.painted = mask, painted


class Learner(Process):
    algorithm: Learning
    more_hooks: Hooks = ()

    def __init__(self, algorithm: Learning, task: Task, settings: Settings) -> None:
        replay = settings.maybe(REPLAY)
        self.script = task.read(replay, lambda: replay.moves(task.mdp)) if replay else np.empty(0, SCRIPT)
        self.off_policy = algorithm.off_policy(settings)
        self.counting = settings.maybe(ALPHA) == "1/n" or algorithm.returns
        self._exploration = explorations()[settings.get("exploration", DEFAULT)]
        self._explores = "values" not in algorithm.estimates
        self._hooks = self._exploration.hooks if self._explores else ()
        self._hooks += self.more_hooks
        self._kernel = algorithm.kernel.using(self._hooks)
        given = (name for name in algorithm.parameters if name not in algorithm.tables)
        self._given = {name: settings[name] if name in settings else name in settings.values() for name in given}
        self._points = np.empty((_POINTS, len(algorithm.curves)))
        super().__init__(algorithm, task, settings)

    def attach(self, task: Task) -> None:
        mdp, starts = task.mdp, self.settings[STARTS]
        target = acting = self.settings[POLICY] if self.algorithm.predicts else None
        task = task.behaving(self.settings.get(BEHAVIOUR.name, "painted") if self.off_policy else "painted")
        if self.off_policy and (
            target
            or task.behaviour != "behaviour"
            or task.once("has a behaviour", lambda: task.problem.own_policy("behaviour") is not None)
        ):
            acting = task.behaviour
            task.once(("covered", target, acting), lambda: _check_coverage(task, target or "uniform"))
        if not len(task.starts(starts).states):
            raise Error(f"There is no {mdp.space.noun} to start an episode in: all are walls, cliffs or terminals.")
        none = np.empty((0, len(mdp.actions)))
        policy, behaviour = (task.chosen(name) if name else none for name in (target, acting))
        super().attach(task)
        self._policy, self._behaviour = policy, behaviour
        self._guide = task.once("guide", lambda: Guide.of_outcomes(mdp.dynamics))
        fixed = None if "policy" in self.algorithm.estimates else acting
        self._behaviour_guide = task.once(("guide", fixed), lambda: Guide.of_policy(behaviour if fixed else none))
        self.counted, *self._judged, self._can_end = task.once(("measure", starts, target, acting), self._measure)

    def measure_further(self) -> None:
        super().measure_further()
        self._points = np.empty((_POINTS, len(self.curves)))

    def _measure(self) -> tuple[Any, ...]:
        """The states whose error counts; the truth, weights and scale that kernels measure it by; where it can end."""
        allowed = self._behaviour > 0 if len(self._behaviour) else None
        counted = self.counted & exact.reachable(self.mdp, allowed, self.starts.states)
        truth = np.where(counted, self.truth, 0)
        scale = max(float(np.abs(truth).max()), 1.0)
        return counted, extended(truth), extended(counted / scale), scale, exact.can_finish(self.mdp, allowed)

    def remember(self) -> Memory:
        algorithm, settings, n, actions = (
            self.algorithm,
            self.settings,
            len(self.mdp.dynamics.status),
            len(self.mdp.actions),
        )
        clock, limit = np.zeros(1, CLOCK), settings[MAX_EPISODE_STEPS]
        clock["keeps_max"], clock["following"], clock["weight"] = self._explores, -1, 1
        clock["longest"] = limit or max(1000, 10 * self.mdp.states)
        clock["patience"] = PATIENCE if (algorithm.predicts or algorithm.patient) and not limit else 0
        clock["alpha"] = 0 if settings.get("alpha", "1/n") == "1/n" else settings[ALPHA]
        clock["alpha_decay"], clock["power"] = settings.get("alpha_decay", 1), settings.get("alpha_power", 1)
        names = [setting.name for setting in self._exploration.settings]
        streams = np.random.SeedSequence(settings[SEED]).generate_state(2, np.uint64)  # far apart for close seeds
        memory = {
            "clock": clock,
            "V": np.zeros(n) if self._explores else self.first_table(),
            "Q": self.first_table(actions) if "q" in algorithm.estimates else np.empty((0, actions)),
            "exploring": np.array(
                [(0, *(settings.get(name, 0) for name in names))], record_type("none", " ".join(names))
            ),
            "tries": np.zeros((n * (self._exploration.counts or algorithm.counts_tries), actions)),
            "visits": np.zeros(n, np.int64),
            "counts": np.zeros((n * self.counting, actions + 1)),
            "inherited": np.zeros((n * algorithm.returns, actions + 1)),
            "greedy": np.zeros(n * self._explores, np.int32),
            "runner_up": np.zeros(n * self._explores),
            "episodes' random": streams[:1].copy(),
            "own random": streams[1:].copy(),
        }
        if "policy" in algorithm.estimates:
            memory |= {"policy": self.task.chosen("uniform").copy(), "uniform": self.task.chosen("uniform").copy()}
        return memory | {name: table.make(self) for name, table in algorithm.tables.items()}

    def adapt(self) -> None:
        clock, memory, mdp = self.clock, self.memory, self.mdp
        memory["V"][mdp.dynamics.status == ENDED] = 0
        if len(memory["Q"]):
            self.fit(memory["Q"])
        if "policy" in memory:
            changed = (memory["uniform"] != (uniform := self.task.chosen("uniform"))).any(1)  # it has other actions
            memory["policy"][changed] = memory["uniform"][changed] = uniform[changed]
        for name, table in self.algorithm.tables.items():
            table.adapt(memory[name], self)
        clock["action"] *= clock["action"] < 0 or not mdp.exits[clock["state"]]
        if clock["action"] >= 0 and not has(mdp.dynamics, clock["state"], clock["action"]):
            clock["action"] = -1
        clock["waiting_action"] *= not mdp.exits[clock["waiting_state"]]
        clock["scale"], clock["counted"] = self._judged[2], np.count_nonzero(self.counted)
        self.tape.moves["outcome"] = -1  # earlier moves numbered their outcomes by the world as it was
        stranded = not mdp.live[clock["state"]] and not len(self.script)
        settle_in(self._agent(), bool(stranded or clock["t"] == 0))

    def fit(self, Q: np.ndarray) -> None:
        """Make a table of action values 0 where the episode is over, and NaN for the actions that a state lacks."""
        d = self.mdp.dynamics
        lacking = extended(~d.choices[d.mix]) if len(d.choices) else False
        np.copyto(Q, np.nan, where=lacking)
        unknown = np.isnan(Q)
        if self.algorithm.drops:
            unknown &= unknown.all(1, keepdims=True)
        if (unknown := unknown & np.logical_not(lacking)).any():  # it has been an exit
            np.copyto(Q, self.first_table(Q.shape[1]), where=unknown)
        Q[d.status == ENDED] = 0

    def _agent(self) -> Agent:
        m, (truth, weight, _) = self.memory, self._judged
        own = m["V"], m["Q"], m.get("policy", self._policy), self.mdp.gamma, m.get("policy", self._behaviour)
        kept = m["exploring"][0], m["tries"], m["visits"], m["counts"], m["greedy"], m["runner_up"], m["own random"]
        env = Environment(
            self.mdp.dynamics, self._guide, self.starts, self._can_end, self.script, m["episodes' random"]
        )
        judge = Judge(truth, weight, self._points, m["inherited"], self.gaps)
        return Agent(*own, self._behaviour_guide, *kept, self.clock, env, judge, self.tape)

    def advance(self, goal: Moment) -> np.ndarray:
        clock, last = self.clock, self.last
        clock["stop_episode"] = min(goal.iteration, last.iteration, clock["episode"] + _POINTS)
        clock["points"] = 0
        if clock["steered"]:
            self._steered_move()
        else:
            self._learn(min(goal.step, last.step))
        return self._points[: clock["points"]]

    def _steered_move(self) -> None:
        """A′ is not known until the person acts again, so each update waits for that, or for the episode's end."""
        clock = self.clock
        if clock["waiting"]:
            self._learn(0)
        clock["steered"] = 0
        walk.using(self._hooks)(self._agent())  # type: ignore[attr-defined]
        if clock["waiting_end"] or not self.algorithm.chooses_ahead:
            self._learn(0)

    def _learn(self, until: int) -> None:
        """Call the kernel. It first goes over the move that waits, if there is one."""
        clock, memory = self.clock, self.memory
        if clock["waiting"]:
            clock["following"], clock["action"] = clock["action"], clock["waiting_action"]
            clock["state"] = clock["waiting_state"]
        for name, table in self.algorithm.tables.items():
            memory[name] = table.with_room(memory[name], self)
        clock["stop_step"] = until
        self._kernel(
            self._agent(),
            *(self._given[name] if name in self._given else memory[name] for name in self.algorithm.parameters),
        )

    def steer(self, action: str | None) -> None:
        """Hand the next move to a person. An action that a target already counts on is taken first."""
        if len(self.script):
            raise Error("A replayed run cannot be steered.")
        if action is not None and not self.committed:
            self.clock["action"], self.clock["chooser"] = self.mdp.action(action, self.agent), BY_HAND
        self.clock["steered"] = 1

    @property
    def now(self) -> Moment:
        step, episode = self.memory["clock"].view(np.int64)[:2].tolist()  # it is asked for very often
        return Moment(step, episode, 0)

    @property
    def last(self) -> Moment:
        steps, episodes = self.settings[STEPS], self.settings[EPISODES]
        if steps is None and episodes is None and not len(self.script):
            episodes = DEFAULT_EPISODES
        steps = min(NEVER if steps is None else steps, len(self.script) or NEVER)
        return Moment(steps, NEVER if episodes is None else episodes)

    @property
    def stopped(self) -> str:
        now, last = self.now, self.last
        if self.overflowed:
            return "the estimates overflowed"
        if 0 < len(self.script) <= now.step:
            return "the table of transitions is used up"
        if now.iteration >= last.iteration:
            return "that is the limit of episodes"
        return "that is the limit of moves" if now.step >= last.step else ""

    def progress(self) -> tuple[bool, ...]:
        return False, bool(self.moves)

    # Looking

    agent: Any = from_clock("state")
    moves, cuts, overflowed = from_clock("t"), from_clock("cuts"), from_clock("overflowed")
    longest, matches, waiting = from_clock("longest"), from_clock("matches"), from_clock("waiting")

    @property
    def committed(self) -> bool:
        return bool(self.clock["action"] >= 0)

    @property
    def epsilon(self) -> float:
        """The chance of a random action now, if that is how it explores."""
        exploring = self.memory["exploring"]
        return float(exploring["epsilon"][0]) if "epsilon" in exploring.dtype.names else 0.0

    def explores_by(self, way: str) -> bool:
        return self.settings.get("exploration") == way and not len(self._behaviour)

    @property
    def updates(self) -> np.ndarray:
        """[state, action], and a last column for V: how often each estimate was moved, if it counts that."""
        return real(self.memory["counts"])

    @property
    def running_error(self) -> float:
        """The RMS error without a pass over all states. Its last digits may be off."""
        return float(self.clock["scale"] * np.sqrt(self.clock["squares"] / self.clock["counted"]))

    def action_values(self) -> np.ndarray | None:
        return self.mdp.shown(real(self.memory["Q"]).copy()) if len(self.memory["Q"]) else None

    def q_of(self, state: int) -> np.ndarray | None:
        return self.memory["Q"][state].copy() if len(self.memory["Q"]) else None

    def extras(self) -> dict[str, np.ndarray]:
        tables = self.algorithm.tables.items()
        shown = {name: table.shown(self.memory[name], self.mdp.states) for name, table in tables if table.shown}
        return {"visits": real(self.memory["visits"]).copy(), **shown}

    def moved_by_cuts(self) -> np.ndarray | None:
        """For each state, how far its estimate is from what it would be had cut episodes ended on the true value.

        None if its targets end on an estimate whether or not the episode is cut.
        """
        if not self.algorithm.returns:
            return None
        shown = np.nan_to_num(real(self.memory["Q"]), nan=-np.inf).argmax(1) if self._explores else STATE
        return self.memory["inherited"][np.arange(self.mdp.states), shown]


def _check_coverage(task: Task, target: Policy) -> None:
    missing = (task.policy(target) > 0) & (task.policy("behaviour") == 0) & task.mdp.deciding[:, None]
    if missing.any():
        state, action = np.argwhere(missing)[0]
        mask = missing.any(1)
        others = f" It falls short in {task.mdp.labels(mask)}." if mask.sum() > 1 else ""
        raise NotCovered(
            f"The behaviour policy never goes {task.mdp.actions[action]} in {task.mdp.label(state)}, "
            f"but the target policy can, so its value cannot be learned.{others}",
            mask,
            painted=task.behaviour == "behaviour",
        )
