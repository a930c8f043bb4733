"""Actions that need not be directions, as colours and short signs."""

import functools
from typing import Any

import numpy as np
from PySide6.QtGui import QColor

from gridlab.gui.drawing.axes_layout import Layers
from gridlab.gui.drawing.scale import Scale
from gridlab.gui.theme import Theme
from gridlab.mdp.model import MDP
from gridlab.numbers import number_in
from gridlab.problems.grid.directions import ARROWS, OTHER_NAMES, STEPS
from gridlab.runs.snapshot import Snapshot


def best_actions(shot: Snapshot, states: Any) -> np.ndarray:
    """A mask [..., action] of those that are taken, and of all that tie with them."""
    assert shot.mdp is not None
    offered = shot.mdp.available[states] & shot.mdp.deciding[states][..., None]
    if shot.policy is None or shot.best is None:
        return offered & False
    return offered & (shot.best[states] | (shot.policy[states] > 0))


def undecided(mdp: MDP, states: Any, best: np.ndarray) -> np.ndarray:
    """Where there is a choice, and all of it ties."""
    return (best == mdp.available[states]).all(-1) & (best.sum(-1) > 1)


@functools.lru_cache(8)
def amounts(actions: tuple[str, ...]) -> np.ndarray | None:
    """The actions as numbers, if that is what they are, like stakes or cars to move."""
    numbers = list(map(number_in, actions))
    return None if None in numbers else np.array(numbers)


@functools.lru_cache(8)
def action_colours(actions: tuple[str, ...], theme: Theme) -> np.ndarray:
    """0xAARRGGBB: amounts on the ramp of values, and other actions in pale colours that tell them apart."""
    if (numbers := amounts(actions)) is not None:
        return Scale(min(numbers.min(), 0), max(numbers.max(), 0)).colours(numbers, theme)
    count = len(actions)
    hues = [QColor.fromHsvF(k / count, 0.8, 0.8) for k in range(count)] if count > len(theme.series) else theme.series
    pairs = np.array([(QColor(hue).rgb(), QColor(theme.paper).rgb()) for hue in hues[:count]], np.uint32)
    return blended(pairs, np.array([0.5, 0.5]))


def blended(colours: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The mean colour along the last axis."""
    channels = (((colours >> shift & 255) * shares).sum(-1).round().astype(np.uint32) << shift for shift in (16, 8, 0))
    return functools.reduce(np.bitwise_or, channels) | np.uint32(0xFF000000)


@functools.lru_cache(2)
def signs(mdp: MDP, layers: Layers) -> list[str]:
    """An amount, an arrow, or as many first letters as tell the action from the others."""
    if amounts(mdp.actions) is not None:
        return [action.replace("-", "−") for action in mdp.actions]
    arrows = [_arrow(mdp, layers, action) for action in range(len(mdp.actions))]
    words = [name for name, arrow in zip(mdp.actions, arrows, strict=True) if not arrow]
    letters = next((k for k in (1, 2, 3) if len({word[:k].upper() for word in words}) == len(words)), None)
    return [
        arrow or (name[:letters].capitalize() if letters else name)
        for name, arrow in zip(mdp.actions, arrows, strict=True)
    ]


def _arrow(mdp: MDP, layers: Layers, action: int) -> str:
    """Only if the action is named after a direction and leads that way on the screen: (x, y) is drawn with x down."""
    name = mdp.actions[action].lower()
    if (direction := OTHER_NAMES.get(name, name)) not in STEPS:
        return ""
    states, drift = np.flatnonzero(mdp.available[:, action] & mdp.deciding), np.zeros(2)
    for state in states[:: len(states) // 40 + 1].tolist():
        for chance, ahead, _ in mdp.outcomes(state, action):
            if ahead < mdp.states and (spots := layers.spots[[state, ahead]]).max() < layers.states.size:
                drift += chance * np.diff(np.unravel_index(spots, layers.states.shape)[1:]).ravel()
    return ARROWS[direction] * bool(drift @ STEPS[direction] > 0.8 * np.hypot(*drift) * np.hypot(*STEPS[direction]))
