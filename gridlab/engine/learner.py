"""The Python side of every algorithm that learns from moves: its tables, its limits and its response to edits."""

from abc import abstractmethod

import numpy as np

from gridlab import exact
from gridlab.engine.agent import CLOCK, SCRIPT, Agent, settle_in
from gridlab.engine.process import Memory, Moment, Process
from gridlab.engine.randomness import streams
from gridlab.engine.settings import DEFAULT_EPISODES
from gridlab.engine.tape import BY_HAND, NEVER
from gridlab.engine.task import Task
from gridlab.errors import Error
from gridlab.mdp.model import ENDED, MDP

_POINTS = 16_384
PATIENCE = 20_000_000
"""The moves that an episode which can end is given, unless the first one needs more."""


class NotCovered(Error):
    """The behaviour policy never takes an action that the target policy takes, in the states of `mask`."""

    def __init__(self, message: str, mask: np.ndarray) -> None:
        super().__init__(message)
        self.mask = mask


class Learner(Process):
    """A family adds its own tables in `remember`, and calls its kernel in `learn`."""

    units = ("move", "episode")
    curves = ("step", "rms_error", "return", "length")
    off_policy = False
    """Whether it acts by the world's behaviour policy."""
    on_policy = False
    """Whether it learns the values of its own ε-greedy policy, and so keeps a gap to the optimum."""

    @abstractmethod
    def learn(self, agent: Agent) -> None: ...

    def attach(self, task: Task) -> None:
        target = self.settings["policy"] if self.predicts else None
        acting = self.acts_by(task)
        key = self.settings["starts"], target, acting
        starts = task.once(("starts", key[0]), lambda: _starts(task.mdp, key[0]))
        if acting == "behaviour":
            task.once(("covered", target), lambda: _check_coverage(task, target or "uniform"))
        behaviour = task.own_policy(acting) if acting else np.empty((0, len(task.mdp.actions)))
        super().attach(task)
        self._starts, self.behaviour = starts, behaviour
        self.can_end = task.once(
            ("can end", acting), lambda: exact.can_finish(task.mdp, behaviour > 0 if acting else None)
        )
        self.script = np.empty(0, SCRIPT) if self.settings["replay"] is None else self.settings["replay"]
        self.counted, self._truth, self._weight, self._scale = task.once(("measure", *key), self._measure)
        self._points = np.empty((_POINTS, len(self.curves)))

    @property
    def starts(self) -> np.ndarray:
        return self._starts

    @property
    def patient(self) -> bool:
        """Whether it waits for an episode's end. An ε-greedy agent that is caught in a loop is better cut short."""
        return self.predicts or self.off_policy

    def acts_by(self, task: Task) -> str | None:
        """The name of the policy that it acts by, or None if it is ε-greedy."""
        return "behaviour" if self.off_policy else self.settings["policy"] if self.predicts else None

    def _measure(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        """The states whose error counts, then the truth, the weights and the scale that kernels measure it by."""
        allowed = self.behaviour > 0 if len(self.behaviour) else None
        counted = np.append(self.counted & exact.reachable(self.mdp, allowed, self.starts), [False, False])
        truth = np.where(counted, self.truth, 0)
        scale = max(float(np.abs(truth).max()), 1.0)
        return counted[:-2], truth, counted / scale, scale

    def remember(self) -> Memory:
        settings, n, actions = self.settings, self.mdp.states + 2, len(self.mdp.actions)
        clock = np.zeros(1, CLOCK)
        clock["luck"], clock["dice"] = streams(settings["seed"])
        clock["control"] = not self.predicts
        clock["max_age"] = settings["max_episode_steps"] or max(1000, 10 * self.mdp.states)
        clock["patience"] = PATIENCE if self.patient and not settings["max_episode_steps"] else 0
        clock["alpha"] = 0 if settings.get("alpha", "1/n") == "1/n" else settings["alpha"]
        for name in ("alpha_decay", "epsilon", "epsilon_decay"):
            clock[name] = settings.get(name, 0)
        counting = settings.get("alpha") == "1/n" or settings.get("weighting") == "weighted"
        memory = {"clock": clock, "visits": np.zeros(n, np.int64), "counts": np.zeros((n * counting, actions + 1))}
        ranked = 0 if self.predicts else n
        memory |= {"greedy": np.zeros(ranked, np.int32), "runner_up": np.zeros(ranked)}
        if self.predicts:
            return memory | {"V": self.first_values()}
        return memory | {"V": np.zeros(n), "Q": self.first_values(actions)}

    def adapt(self) -> None:
        clock = self.clock
        self.values[self.mdp.dynamics.status == ENDED] = 0
        if "Q" in self.memory:
            self.fit(self.memory["Q"])
        if clock["action"] >= 0 and not self.mdp.available[clock["state"], clock["action"]]:
            clock["action"] = 0
        clock["owed"] &= self.mdp.available[clock["owed_state"], clock["owed_action"]]
        clock["gamma"], clock["scale"], clock["counted"] = self.mdp.gamma, self._scale, np.count_nonzero(self.counted)
        self.tape.moves["outcome"] = -1  # earlier moves numbered their outcomes by the world as it was
        stranded = not self.mdp.live[clock["state"]] and not len(self.script)
        settle_in(self._agent(), bool(stranded or clock["age"] == 0))

    def fit(self, Q: np.ndarray) -> None:
        """Make a table of action values 0 where the episode is over, and NaN for the actions that a state lacks."""
        if np.isnan(Q).any():
            np.copyto(Q, self.first_values(Q.shape[1]), where=np.isnan(Q))
        Q[self.mdp.dynamics.status == ENDED] = 0
        if len(self.mdp.dynamics.available) > 1:
            Q[:-2][~self.mdp.available] = np.nan

    def _agent(self) -> Agent:
        m = self.memory
        Q = m.get("Q", self.behaviour[:0])
        tables = m["V"], Q, m["greedy"], m["runner_up"], m["counts"], m["visits"]
        given = self.behaviour, self.starts, self.can_end, self.script, self._truth, self._weight
        return Agent(self.mdp.dynamics, self.clock, *tables, *given, self._points, self.tape)

    def advance(self, goal: Moment) -> np.ndarray:
        clock, last = self.clock, self.last
        clock["stop_step"] = min(goal.step, last.step)
        clock["stop_iteration"] = min(goal.iteration, last.iteration, clock["iteration"] + _POINTS)
        clock["points"] = 0
        self.learn(self._agent())
        return self._points[: clock["points"]]

    def grown(self, name: str, used: int) -> np.ndarray:
        """A table of the memory, doubled if it is full. Kernels allocate nothing: they return when out of room."""
        table = self.memory[name]
        if used >= len(table):
            self.memory[name] = np.zeros(2 * len(table), table.dtype)
            self.memory[name][: len(table)] = table
        return self.memory[name]

    def moved_by_cuts(self) -> np.ndarray | None:
        """For each state, how far its estimate is from what it would be had cut episodes ended on the true value.

        None if its targets end on an estimate whether or not the episode is cut.
        """
        return None

    def progress(self) -> tuple[bool, ...]:
        return False, bool(self.clock["age"])

    @property
    def agent(self) -> int:
        return int(self.clock["state"])

    @property
    def committed(self) -> bool:
        return bool(self.clock["action"] >= 0)

    def steer(self, action: int | None) -> None:
        """Hand the next move to a person. An action that a target already counts on is taken first."""
        if len(self.script):
            raise Error("A replayed run cannot be steered.")
        self.clock["steered"] = 1
        if action is not None and not self.committed:
            self.clock["action"], self.clock["chooser"] = action, BY_HAND

    @property
    def last(self) -> Moment:
        steps, episodes = self.settings["steps"], self.settings["episodes"]
        if steps is None and episodes is None and not len(self.script):
            episodes = DEFAULT_EPISODES
        steps = min(NEVER if steps is None else steps, len(self.script) or NEVER)
        return Moment(steps, NEVER if episodes is None else episodes)

    @property
    def stopped(self) -> str:
        clock, last = self.clock, self.last
        if clock["overflowed"]:
            return "the estimates overflowed"
        if 0 < len(self.script) <= clock["step"]:
            return "the table of transitions is used up"
        if clock["iteration"] >= last.iteration:
            return "that is the limit of episodes"
        return "that is the limit of moves" if clock["step"] >= last.step else ""


def _starts(mdp: MDP, which: str) -> np.ndarray:
    starts = np.flatnonzero(mdp.deciding) if which == "anywhere" else mdp.dynamics.starts
    starts = starts[mdp.live[starts]].astype(np.int32)
    if not len(starts):
        raise Error("There is no cell to start an episode in: all are walls, cliffs or terminals.")
    return starts


def _check_coverage(task: Task, target: str) -> None:
    missing = (task.policy(target) > 0) & (task.policy("behaviour") == 0) & task.mdp.deciding[:, None]
    if missing.any():
        state, action = np.argwhere(missing)[0]
        mask = missing.any(1)
        others = f" It falls short in {task.mdp.labels(mask)}." if mask.sum() > 1 else ""
        raise NotCovered(
            f"The behaviour policy never goes {task.mdp.actions[action]} in {task.mdp.label(state)}, "
            f"but the target policy can, so its value cannot be learned.{others}",
            mask,
        )
