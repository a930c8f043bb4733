"""The Python side of every algorithm that learns from moves: its tables, its limits and its response to edits."""

from abc import abstractmethod

import numpy as np

from gridlab import exact
from gridlab.algorithms.chance import streams
from gridlab.algorithms.experience import CLOCK, SCRIPT, Agent, settle_in
from gridlab.algorithms.process import Memory, Moment, Process
from gridlab.algorithms.settings import DEFAULT_EPISODES
from gridlab.algorithms.tape import BY_HAND, NEVER
from gridlab.algorithms.task import Task
from gridlab.errors import Error
from gridlab.mdp.model import ENDED

_POINTS = 16_384


class NotCovered(Error):
    """The behaviour policy never takes an action that the target policy takes, in the states of `mask`."""

    def __init__(self, message: str, mask: np.ndarray) -> None:
        super().__init__(message)
        self.mask = mask


class Learner(Process):
    """A family adds its own tables in `remember`, and calls its kernel in `learn`."""

    units = ("move", "episode")
    curves = ("tick", "rms_error", "return", "length")
    off_policy = False
    """Whether it acts by the world's behaviour policy."""
    on_policy = False
    """Whether it learns the values of its own ε-greedy policy, and so keeps a gap to the optimum."""

    @abstractmethod
    def learn(self, agent: Agent) -> None: ...

    def attach(self, task: Task) -> None:
        mdp, settings = task.mdp, self.settings
        starts = np.flatnonzero(mdp.deciding) if settings["starts"] == "anywhere" else mdp.dynamics.starts
        starts = starts[mdp.live[starts]].astype(np.int32)
        if not len(starts):
            raise Error("There is no cell to start an episode in: all are walls, cliffs or terminals.")
        if self.off_policy:
            behaviour = task.policy("behaviour")
            _check_coverage(task, task.policy(settings["policy"] if self.predicts else "uniform"), behaviour)
        else:
            behaviour = task.policy(settings["policy"]) if self.predicts else np.empty((0, len(mdp.actions)))
        super().attach(task)
        self.starts, self.behaviour = starts, behaviour
        self.script = np.empty(0, SCRIPT) if settings["replay"] is None else settings["replay"]
        self.counted &= exact.reachable(mdp, behaviour > 0 if len(behaviour) else None, starts)
        counted = np.append(self.counted, [False, False])
        self._truth = np.where(counted, self.truth, 0)
        self._scale = max(float(np.abs(self._truth).max()), 1.0)
        self._weight = counted / self._scale
        self._points = np.empty((_POINTS, len(self.curves)))

    def remember(self) -> Memory:
        settings, n, actions = self.settings, self.mdp.states + 2, len(self.mdp.actions)
        clock = np.zeros(1, CLOCK)
        clock["luck"], clock["dice"] = streams(settings["seed"])
        clock["control"] = not self.predicts
        clock["max_age"] = settings["max_episode_steps"] or max(1000, 10 * self.mdp.states)
        clock["alpha"] = 0 if settings.get("alpha", "1/n") == "1/n" else settings["alpha"]
        for name in ("alpha_decay", "epsilon", "epsilon_decay"):
            clock[name] = settings.get(name, 0)
        counting = settings.get("alpha") == "1/n" or settings.get("weighting") == "weighted"
        memory = {"clock": clock, "visits": np.zeros(n, np.int64), "counts": np.zeros((n * counting, actions + 1))}
        if self.predicts:
            return memory | {"V": self.first_values()}
        Q = self.first_values(actions)
        return memory | {"V": Q.max(1), "Q": Q}

    def adapt(self) -> None:
        clock, ended = self.clock, np.flatnonzero(self.mdp.dynamics.status == ENDED)
        for name in {"V", "Q"} & set(self.memory):
            self.memory[name][ended] = 0
        clock["gamma"], clock["scale"], clock["counted"] = self.mdp.gamma, self._scale, self.counted.sum()
        stranded = not self.mdp.live[clock["state"]] and not len(self.script)
        settle_in(self._agent(), bool(stranded or clock["age"] == 0))

    def _agent(self) -> Agent:
        m = self.memory
        Q = m.get("Q", self.behaviour[:0])
        tables = m["V"], Q, m["counts"], m["visits"], self.behaviour, self.starts, self.script
        return Agent(self.mdp.dynamics, self.clock, *tables, self._truth, self._weight, self._points, self.tape)

    def advance(self, goal: Moment) -> np.ndarray:
        clock, last = self.clock, self.last
        clock["stop_tick"] = min(goal.tick, last.tick)
        clock["stop_lap"] = min(goal.lap, last.lap, clock["lap"] + _POINTS)
        clock["points"] = 0
        self.learn(self._agent())
        return self._points[: clock["points"]]

    def grown(self, name: str, used: int) -> np.ndarray:
        """A table of the memory, doubled if it is full. Kernels allocate nothing: they return when out of room."""
        if used >= len(self.memory[name]):
            self.memory[name] = np.concatenate([self.memory[name], np.zeros_like(self.memory[name])])
        return self.memory[name]

    def progress(self) -> tuple[bool, ...]:
        return False, bool(self.clock["age"])

    def steer(self, action: int | None) -> None:
        """Hand the next move to a person. An action that a target already counts on is taken first."""
        if len(self.script):
            raise Error("A replayed run cannot be steered.")
        self.clock["steered"] = 1
        if action is not None and self.clock["action"] < 0:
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
        if 0 < len(self.script) <= clock["tick"]:
            return "the table of transitions is used up"
        if clock["lap"] >= last.lap:
            return "that is the limit of episodes"
        return "that is the limit of moves" if clock["tick"] >= last.tick else ""


def _check_coverage(task: Task, target: np.ndarray, behaviour: np.ndarray) -> None:
    missing = (target > 0) & (behaviour == 0) & task.mdp.deciding[:, None]
    if missing.any():
        state, action = np.argwhere(missing)[0]
        mask = missing.any(1)
        others = f" It falls short in {task.mdp.labels(mask)}." if mask.sum() > 1 else ""
        raise NotCovered(
            f"The behaviour policy never goes {task.mdp.actions[action]} in {task.mdp.label(state)}, "
            f"but the target policy can, so its value cannot be learned.{others}",
            mask,
        )
