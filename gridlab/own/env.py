"""The world as another person's code meets it. It lives in the child process, and only reads the MDP."""

import functools
import random
from array import array
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gridlab.errors import Error, listing, quote, unknown
from gridlab.mdp.dynamics import CUT, FINISHED, GOING, Starts, at_origin
from gridlab.mdp.model import MDP
from gridlab.mdp.sampling import Guide, draw_move, draw_start, from_generator

Cell = tuple[int, ...]
END = (-1, -1)
"""The terminal of a problem whose episodes can end in no particular state."""
PATIENCE = 1_000_000
FIELDS = ("t", "state", "action", "outcome", "next", "end", "reward", "exit")
MOVE = np.dtype([(name, float) for name in FIELDS])
"""`t` counts from 0 in each episode. `exit` is what the terminal that it led to pays on leaving."""
_END = FIELDS.index("end") - len(FIELDS)
_draw_move, _draw_start = from_generator(draw_move), from_generator(draw_start)


class Scene(NamedTuple):
    """All that an `env` is made from."""

    mdp: MDP
    policy: np.ndarray
    starts: Starts
    max_episode_steps: int
    seed: int
    can_end: np.ndarray
    """A mask of the states where an episode is given `PATIENCE` moves before it is cut."""
    repeats: bool = True
    """Whether `P` lists each way to a next state, as FrozenLake does, and so may name one twice."""
    as_chosen: bool = False
    """Whether a move is recorded under the action that the code chose, even where another had to stand in for it."""


def terminal_values(mdp: MDP) -> np.ndarray:
    """By state, what the last move out of a terminal pays. It is 0 unless the world pays on leaving."""
    return np.where(mdp.exits, mdp.dynamics.reward[mdp.dynamics.first[:-1]], 0.0)


class Stage:
    """Episodes by the numbers of states and actions. Each convention's `env` is a face of it.

    A terminal is worth 0 here, so what an exit pays is part of the reward of the move before. An action that a state
    lacks does what its first action does, so that code which tries them all finds the same optimum.
    """

    def __init__(self, scene: Scene) -> None:
        self.scene, self.mdp, d = scene, scene.mdp, scene.mdp.dynamics
        self.has_end = bool((d.next[at_origin(d, self.mdp.deciding)] == self.mdp.end).any())
        self.over = [*(~self.mdp.deciding).tolist(), True]
        self.moves = array("d")
        """One `MOVE` after another, until a reader takes them."""
        self.episodes = self.state = self.age = self.overruns = 0
        self.before_move: Callable[[], None] = lambda: None
        self.start: int | None = None
        """Where episodes begin, if not where the scene says."""
        self.outcomes = functools.lru_cache(2**17)(self._outcomes)
        tables = {name: it.tolist() for name, it in d._asdict().items() if isinstance(it, np.ndarray)}
        self._d = d._replace(**tables) if len(d.next) < 100_000 else d  # Python reads lists faster
        self._guide = Guide.of_outcomes(d)
        self._last_pay = np.append(terminal_values(self.mdp), 0)
        self._random = random.Random(f"env {scene.seed}")  # apart from the stream that the student draws from
        self._patient, self._past_cut = True, 0
        self._halted = "Call env.reset() before the first env.step()."

    def action(self, state: int, action: int) -> int:
        if len(self._d.choices) and not self.over[state] and not self.mdp.available[state, action]:
            return int(self.mdp.available[state].argmax())
        return action

    def reset(self) -> int:
        if not len(self.scene.starts.states):
            raise Error("This world has no cell to start an episode in.")
        self.close_episode()
        drawn = int(_draw_start(self.scene.starts, self._random))
        self.state, self.age, self._past_cut, self._halted = drawn if self.start is None else self.start, 0, 0, ""
        return self.state

    def close_episode(self) -> None:
        """An episode that is left before its end counts as cut."""
        if self.age and self.moves and self.moves[_END] == GOING:
            self.moves[_END] = CUT

    def step(self, action: int) -> tuple[int, float, bool, bool]:
        if self._halted:
            raise Error(self._halted)
        if self._past_cut and self.moves:  # as in Gymnasium, one who ignores a cut plays on
            self.moves[_END], self.overruns = GOING, self.overruns + 1
        self.before_move()
        scene, state, taken = self.scene, self.state, self.action(self.state, action)
        outcome, reward, ahead = _draw_move(self._d, self._guide, state, taken, self._random)
        self.episodes += not self.age
        self.state, self.age, terminated, last = int(ahead), self.age + 1, self.over[ahead], 0.0
        if terminated:
            self._halted = "The episode is over (terminated). Call env.reset() before the next env.step()."
            if ahead < len(self._d.mix) and self.mdp.exits[ahead]:
                last = _draw_move(self._d, self._guide, ahead, 0, self._random)[1]
        truncated = not terminated and self.age >= scene.max_episode_steps
        if truncated and scene.can_end[ahead] and self._patient:
            truncated = self.age >= PATIENCE
            self._patient = not truncated
        self._past_cut += truncated
        if self._past_cut > PATIENCE:
            self._halted = "The episode was cut (truncated) long ago, and may never end. Leave it when it is cut."
        end = FINISHED * terminated + CUT * truncated
        action = action if scene.as_chosen else taken
        self.moves.extend((self.age - 1, state, action, outcome, ahead, end, reward, last))
        return self.state, float(reward + self.mdp.gamma * last), terminated, truncated

    def take_moves(self) -> np.ndarray:
        moves, self.moves = np.frombuffer(self.moves, MOVE), array("d")
        return moves

    def _outcomes(self, state: int, action: int, repeats: bool = False) -> list[tuple[float, int, float]]:
        if self.over[state]:
            return [(1.0, state, 0.0)]
        listed = self.mdp.branches if repeats else self.mdp.outcomes
        return [
            (chance, ahead, reward + self.mdp.gamma * float(self._last_pay[ahead]))
            for chance, ahead, reward, *_ in listed(state, self.action(state, action))
        ]


class Face:
    """An `env`. `keys` are what it calls the states, by their numbers, and `names` the actions."""

    _GUIDE: tuple[str, ...] = ()

    def __init__(self, stage: Stage, keys: dict[int, Any], names: list[Any]) -> None:
        self._stage, self._keys, self._names = stage, keys, names
        self._index = {key: state for state, key in keys.items()}
        self._actions = {name: place for place, name in enumerate(names)}
        self.gamma = stage.mdp.gamma

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"env has no {name}. It has {listing(self._GUIDE, most=12)}.")

    def __deepcopy__(self, memo: Any) -> "Face":
        return self


class Env(Face):
    """GridLab's own: a state is (row, col) or, with keys or coins, (row, col, layer). An action is its name."""

    _GUIDE = ("states", "actions", "gamma", "is_terminal(s)", "outcomes(s, a)", "policy(s)", "reset()", "step(a)")

    def __init__(self, stage: Stage) -> None:
        mdp = stage.mdp
        keys = {state: mdp.space.key(state) for state in np.flatnonzero(mdp.present).tolist()}
        super().__init__(stage, keys | ({mdp.end: END} if stage.has_end else {}), list(mdp.actions))
        self.states, self.actions = list(self._index), list(mdp.actions)
        self._form = "(row, col, layer)" if mdp.space.items else "(row, col)"

    def is_terminal(self, s: Cell) -> bool:
        return self._stage.over[self._state_of(s)]

    def outcomes(self, s: Cell, a: str) -> list[tuple[float, Cell, float]]:
        found = self._stage.outcomes(self._state_of(s), self._action_of(a))
        return [(chance, self._keys[ahead], reward) for chance, ahead, reward in found]

    def policy(self, s: Cell) -> dict[str, float]:
        chances = self._stage.scene.policy[min(self._state_of(s), self._stage.mdp.states - 1)]
        return dict(zip(self._actions, chances.tolist(), strict=True))

    def reset(self) -> Cell:
        return self._keys[self._stage.reset()]

    def step(self, a: str) -> tuple[Cell, float, bool, bool]:
        ahead, reward, terminated, truncated = self._stage.step(self._action_of(a))
        return self._keys[ahead], reward, terminated, truncated

    def _state_of(self, s: Any) -> int:
        try:
            return self._index[s]
        except (KeyError, TypeError):
            raise Error(f"{quote(s)} is not in env.states. A state is a tuple {self._form}, and no wall.") from None

    def _action_of(self, a: Any) -> int:
        try:
            return self._actions[a]
        except (KeyError, TypeError):
            raise Error(unknown("action", a, self._actions)) from None

    def __repr__(self) -> str:
        return f"<env: {len(self._index):,} states, actions {list(self._actions)}, gamma {self.gamma:g}>"
