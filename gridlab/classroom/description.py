"""A world in words, for verdicts and worksheets."""

import numpy as np

from gridlab.problems.grid.directions import BITS, write_arrows
from gridlab.problems.grid.tile import FLOOR, WALL
from gridlab.problems.grid.world import World
from gridlab.wording import exactly


def _label(world: World, name: str) -> str:
    """A lone sign is easy to miss on paper, so its reward joins it."""
    reward = world.tiles[name].reward
    return f"{reward:+g}".replace("-", "−") if reward and name == "+-"[reward < 0] else name


def _used(world: World) -> list[str]:
    return [name for code in np.unique(world.cells).tolist() if (name := world.names[code]) != FLOOR]


def map_words(world: World) -> list[list[str]]:
    return [[_label(world, world.names[code]) for code in row] for row in world.cells.tolist()]


def arrow_words(world: World, policy: np.ndarray) -> list[list[str]]:
    """The actions that have a chance in each cell; a cell where nothing is chosen shows its tile."""
    bits = ((policy > 0) * [BITS[action] for action in world.actions]).sum(-1).reshape(world.shape)
    idle = world.walls | world.where("terminal") | world.where("restart")
    return np.where(idle, map_words(world), [[write_arrows(cell) for cell in row] for row in bits.tolist()]).tolist()


def legend(world: World) -> list[tuple[str, str]]:
    """Each tile on the map but plain floor, and what it is."""
    return [(_label(world, name), "wall" if name == WALL else world.tiles[name].describe()) for name in _used(world)]


def rules(world: World, gamma: float) -> list[str]:
    """All that a person needs besides the map and its legend."""
    tiles = [world.tiles[name] for name in _used(world)]
    ending = any(tile.terminal for tile in tiles)
    sentences = [
        f"The actions are {', '.join(world.actions)}."
        if len(world.actions) > 1
        else f"The only action is {world.actions[0]}.",
        f"The discount γ is {exactly(gamma)}.",
        f"A move pays the reward of the cell where it {'ends' if world.pay == 'enter' else 'begins'}: "
        f"{exactly(world.step_reward)}, unless the cell has its own.",
        "A move into a wall or off the grid stays in place"
        + ("." if world.bump_reward is None else f", and pays {exactly(world.bump_reward)} instead."),
    ]
    if ending and world.pay == "enter":
        sentences.append("A terminal ends the episode, and is worth 0.")
    elif ending:
        sentences.append("A terminal has one action, exit, which pays its reward and ends the episode.")
    if world.slip:
        straight, aside = exactly(round(1 - world.slip, 10)), exactly(round(world.slip / 2, 10))
        sentences.append(
            f"A move goes as chosen with probability {straight}, and at a right angle with {aside} to each side."
        )
    if any(any(tile.wind) for tile in tiles):
        sentences.append("Wind is added to each move that begins in its cell.")
    if any(tile.jump for tile in tiles):
        sentences.append(
            "Every action in a jump cell leads to its target and pays its reward. Entering it pays as floor."
        )
    if any(tile.restart for tile in tiles):
        sentences.append("Entering a cliff pays its reward and puts the agent on a start. The episode goes on.")
    return sentences
