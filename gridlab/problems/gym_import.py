"""Gymnasium environments that have a table `P`, as worlds where they are grids and as MDPs otherwise."""

import dataclasses
import math
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from gridlab.errors import Error, quote, unknown
from gridlab.mdp.dynamics import ENDED, EVERY_ACTION, LIVE, Dynamics, Starts, statuses
from gridlab.mdp.model import MDP
from gridlab.mdp.space import Space
from gridlab.problems.grid.tile import GOAL, HOLE, Tile
from gridlab.problems.grid.world import World
from gridlab.problems.gym.check import NEEDS_GYMNASIUM, check_against_table

_TAXI_ACTIONS = ("south", "north", "east", "west", "pickup", "dropoff")


def load_gym(id: str, **options: Any) -> World | MDP:
    """The environment of this id. `options` go to `gymnasium.make`, such as `is_slippery=False`."""
    with _make(id, options) as wrapped:
        env = wrapped.unwrapped
        if not hasattr(env, "P"):
            raise Error(f"{id} has no table P of its transitions, as FrozenLake, CliffWalking and Taxi have.")
        actions = _TAXI_ACTIONS if type(env).__name__ == "TaxiEnv" else None
        mdp = mdp_from_table(env.P, getattr(env, "initial_state_distrib", None), name=id, actions=actions)
        check_against_table(wrapped, id)
        world = _as_lake(env) or _as_cliff(env)
    return (
        world.replace(name=id)
        if world and _agree(world.compile(), mdp)
        else dataclasses.replace(mdp, origin=f"gym:{id}" * (not options))
    )


def _make(id: str, options: dict[str, Any]) -> Any:
    try:
        import gymnasium
    except ImportError:
        raise Error(NEEDS_GYMNASIUM) from None
    try:
        with warnings.catch_warnings(action="ignore"):
            return gymnasium.make(id, disable_env_checker=True, **options)
    except (gymnasium.error.UnregisteredEnv, gymnasium.error.DeprecatedEnv):
        with_tables_first = sorted(gymnasium.registry, key=lambda known: not known.startswith(("Fro", "Cliff", "Taxi")))
        raise Error(unknown("Gymnasium environment", id, with_tables_first)) from None
    except Exception as problem:  # an environment is other people's code, and may raise anything
        raise Error(f"Gymnasium cannot make {quote(id)}: {str(problem)[:200]}") from None


def mdp_from_table(
    table: Any,
    start_chances: Sequence[float] | np.ndarray | None = None,
    *,
    name: str = "Untitled",
    actions: Sequence[str] | None = None,
    gamma: float = 0.9,
) -> MDP:
    """An MDP from `table[state][action]`, a list of (probability, next state, reward, terminated).

    A state may lack some actions, and one that has none is a terminal.
    """
    chance, landing, reward, ends = _arrays(table)
    states, choices, width = chance.shape
    if actions is not None and len(actions) != choices:
        raise Error(f"P has {choices} actions, but {len(actions)} are named.")
    idle = ends & (reward == 0) & (landing == np.arange(states)[:, None, None])
    entered = np.isin(np.arange(states), landing[~ends])
    terminal = (idle.all(axis=(1, 2)) & ~entered) | ~chance.any(axis=(1, 2))
    mixes, mix = np.unique(chance, axis=0, return_inverse=True)
    dynamics = Dynamics(
        next=np.where(ends, states, landing).reshape(states, -1),
        reward=reward.reshape(states, -1),
        noise=np.empty((0, choices * width)),
        slot=np.arange(choices * width, dtype=np.int32).reshape(choices, width),
        chance=np.ascontiguousarray(mixes),
        mix=mix.astype(np.int32).ravel(),
        status=statuses(np.where(terminal, ENDED, LIVE)),
        starts=_starts(start_chances, terminal),
        choices=EVERY_ACTION if chance.any(2).all() else np.any(mixes, axis=2),
    )
    names = tuple(actions or map(str, range(choices)))
    return MDP(name, dynamics, gamma, names, Space(states), terminal, landing=landing.reshape(states, -1))


def _arrays(table: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Chance, next state, reward and the terminated flag, each [state, action, outcome]."""
    try:
        rows = [table[state] for state in range(len(table))]
        rows = [row if isinstance(row, Mapping) else dict(enumerate(row)) for row in rows]
        states, choices = len(rows), 1 + max(range(action + 1)[action] for row in rows for action in row)
        lists = [[outcome for outcome in row.get(a, ()) if outcome[0]] for row in rows for a in range(choices)]
        lacking = np.array([[a not in row for a in range(choices)] for row in rows])[..., None]
        lists = [outcomes or [(0, place // choices, 0, True)] for place, outcomes in enumerate(lists)]
        width = max(map(len, lists))
        # A short list repeats its first outcome with chance 0, so that padding leads nowhere new.
        padded = [outcomes + [(0, *outcomes[0][1:])] * (width - len(outcomes)) for outcomes in lists]
        numbers = np.array(padded, float).reshape(states, choices, width, 4)
    except (LookupError, TypeError, ValueError):
        raise Error(
            "P[state][action] must list (probability, next state, reward, terminated), counting both from 0."
        ) from None
    chance, landing, reward, ends = np.moveaxis(numbers, -1, 0).copy()
    for fault, wrong in (
        ("a number that is not finite", ~np.isfinite(numbers).all(-1)),
        ("a next state that is not in P", ~np.isin(landing, np.arange(states))),
        (
            "probabilities that do not add up to 1",
            (chance < 0) | (abs(chance.sum(2, keepdims=True) + lacking - 1) > 1e-6),
        ),
    ):
        if wrong.any():
            raise Error("P[{}][{}] has {}.".format(*np.argwhere(wrong)[0, :2], fault))
    return chance / (chance.sum(2, keepdims=True) + lacking), landing.astype(np.int32), reward, ends != 0


def _starts(chances: Any, terminal: np.ndarray) -> Starts:
    chances = np.ones(len(terminal)) if chances is None else np.asarray(chances, float)
    if chances.shape != terminal.shape:
        raise Error(f"There are {chances.size:,} chances of starting, but P has {len(terminal):,} states.")
    starts = np.flatnonzero((chances > 0) & ~terminal)
    return Starts.of(starts, chances[starts])


def _as_lake(env: Any) -> World | None:
    """A guess from FrozenLake's attributes."""
    letters = np.asarray(getattr(env, "desc", ()))
    if letters.ndim != 2 or letters.dtype.kind not in "SU" or letters.size != len(env.P):
        return None
    letters = letters.astype(str)
    if not set(letters.flat) <= set("SFHG") or "S" not in letters:
        return None
    moves = env.P[int(np.argmax(letters == "S"))][0]  # slip one way, go straight, slip the other way
    text = "\n".join(map(" ".join, letters)).replace("F", ".")
    slip = min(2 * moves[0][0], 1) if len(moves) == 3 else 0
    slip = 2 / 3 if math.isclose(slip, 2 / 3) else slip
    return World.from_map(text, {"H": HOLE, "G": GOAL}, slip=slip, actions=("left", "down", "right", "up"))


def _as_cliff(env: Any) -> World | None:
    """A guess from CliffWalking's attributes."""
    if getattr(env, "shape", None) != (4, 12):
        return None
    text = ("." + " ." * 11 + "\n") * 3 + "S" + " C" * 10 + " G"
    tiles = {"C": Tile(reward=-100, restart=True), "G": Tile(terminal=True)}
    return World.from_map(text, tiles, step_reward=-1, slip=2 / 3 if getattr(env, "is_slippery", False) else 0)


def _agree(guess: MDP, table: MDP) -> bool:
    """Whether both have the same starts, and the same outcomes in every state where the guess can move."""
    if (guess.states, len(guess.actions)) != (table.states, len(table.actions)):
        return False
    return all(map(np.array_equal, guess.starts, table.starts)) and all(
        abs(gap) < 1e-12
        for state in np.flatnonzero(guess.live).tolist()
        for action in range(len(guess.actions))
        for gap in _gaps(guess, table, state, action)
    )


def _gaps(one: MDP, other: MDP, state: int, action: int) -> Iterable[float]:
    """The difference in chance of each outcome. All ways to end the episode count as one."""
    gaps: dict[tuple[int, float], float] = defaultdict(float)
    for sign, mdp in ((1, one), (-1, other)):
        for chance, ahead, reward in mdp.outcomes(state, action):
            gaps[mdp.end if mdp.dynamics.status[ahead] == ENDED else ahead, reward] += sign * chance
    return gaps.values()
