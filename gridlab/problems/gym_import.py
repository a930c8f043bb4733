"""Gymnasium environments that have a table `P`, as worlds where they are grids and as MDPs otherwise."""

import dataclasses
import math
import warnings
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from gridlab.errors import Error, quote, unknown
from gridlab.mdp.dynamics import ENDED
from gridlab.mdp.model import MDP
from gridlab.mdp.space import Axis
from gridlab.problems.grid.tile import GOAL, HOLE, Tile
from gridlab.problems.grid.world import World
from gridlab.problems.gym.check import NEEDS_GYMNASIUM, check_against_table
from gridlab.problems.nested import mdp_from_table

_STOPS = ("red", "green", "yellow", "blue")
_TAXI: dict[str, Any] = {
    "actions": ("south", "north", "east", "west", "pickup", "dropoff"),
    "axes": (
        Axis("row", tuple("01234")),
        Axis("column", tuple("01234")),
        Axis("passenger", (*_STOPS, "in the taxi")),
        Axis("destination", _STOPS),
    ),
}


def load_gym(id: str, **options: Any) -> World | MDP:
    """The environment of this id. `options` go to `gymnasium.make`, such as `is_slippery=False`."""
    with _make(id, options) as wrapped:
        found = from_environment(wrapped, id)
    return found if isinstance(found, World) or options else dataclasses.replace(found, origin=f"gym:{id}")


def from_environment(wrapped: Any, name: str = "") -> World | MDP:
    """It is left as it was, in the middle of an episode too."""
    env = wrapped.unwrapped
    name = name or getattr(env.spec, "id", type(env).__name__)
    if not hasattr(env, "P"):
        raise Error(f"{name} has no table P of its transitions, as FrozenLake, CliffWalking and Taxi have.")
    known = _TAXI if type(env).__name__ == "TaxiEnv" and len(env.P) == 500 else {}
    mdp = mdp_from_table(env.P, getattr(env, "initial_state_distrib", None), name=name, **known)
    check_against_table(wrapped, name)
    world = _as_lake(env) or _as_cliff(env)
    return world.replace(name=name) if world and _agree(world.compile(), mdp) else mdp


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
