"""Whether a Gymnasium environment does what its table `P` says. If not, solving `P` answers another question."""

import math
from collections import Counter, defaultdict
from typing import Any

import numpy as np

from gridlab.errors import Error

NEEDS_GYMNASIUM = 'This needs Gymnasium, the extra "gym". Install it with: pip install gymnasium'
Outcome = tuple[int, float, bool]

_MOVES = 10_000
_HARMLESS = ("OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics", "TimeLimit")
"""Gymnasium's wrappers that pass every action, state and reward on unchanged."""


def check_against_table(wrapped: Any, name: str) -> None:
    if cause := _declared(wrapped) or _observed(_stand_in(wrapped.unwrapped)):
        raise Error(f"The table P does not describe {name}: {cause}.")


def _stand_in(env: Any) -> Any:
    """A copy to make moves in, with random numbers of its own and no screen."""
    other = object.__new__(type(env))
    vars(other).update(vars(env), render_mode=None, _np_random=None)
    return other


def _declared(env: Any) -> str:
    """What is known without a move, and may be too rare for random moves to meet."""
    import gymnasium

    while env is not env.unwrapped:
        if type(env) not in [getattr(gymnasium.wrappers, name) for name in _HARMLESS]:
            return f"its wrapper {type(env).__name__} can change what step() does"
        env = env.env
    if getattr(env, "fickle_passenger", False) and getattr(env, "fickle_probability", 1):
        return "with fickle_passenger, step() changes the destination"
    return ""


def _observed(env: Any) -> str:
    try:
        seen = _walk(env)
    except NotImplementedError:  # without a step(), P is all there is
        return ""
    except MemoryError:
        raise
    except Exception as problem:  # an environment is other people's code, and may raise anything
        return f"trying reset() and step() with numbered states gave {type(problem).__name__}: {str(problem)[:200]}"
    for (state, action), counts in seen.items():
        try:
            listed = env.P[state][action]
        except LookupError:
            return f"it reaches state {state}, which P lacks"
        chances: dict[Outcome, float] = defaultdict(float)
        for chance, *outcome in listed:
            chances[_outcome(*outcome)] += chance
        tries = counts.total()
        for (ahead, reward, ends), count in counts.items():
            chance = chances[ahead, reward, ends]
            # By Hoeffding's inequality, an honest step() strays this far less than once in 10^10 times.
            if not chance or abs(count - tries * chance) > math.sqrt(12 * tries):
                return (
                    f"action {action} in state {state} gave state {ahead}, reward {reward:g} and terminated={ends} "
                    f"in {count:,} of {tries:,} calls of step(), but its probability in P is {chance:.3g}"
                )
    return ""


def _walk(env: Any) -> dict[tuple[int, int], Counter[Outcome]]:
    """How often each outcome followed each state and action, in random moves from a fixed seed."""
    seen: dict[tuple[int, int], Counter[Outcome]] = defaultdict(Counter)
    env.render_mode = None  # "human" would draw every move
    state: Any
    state, _ = env.reset(seed=0) or (None, None)  # Gymnasium's own reset() returns nothing
    # Not the environment's seed, or each action would be tied to the draw that decides its outcome.
    actions = np.random.default_rng(1).integers(len(env.P[0]), size=_MOVES).tolist()
    for action in actions:
        ahead, reward, ends, cut, _ = env.step(action)
        seen[int(state), action][_outcome(ahead, reward, ends)] += 1
        state = env.reset()[0] if ends or cut else ahead
    return seen


def _outcome(ahead: Any, reward: Any, ends: Any) -> Outcome:
    """Rewards are compared in single precision, which many environments return."""
    return int(ahead), float(np.float32(reward)), bool(ends)
