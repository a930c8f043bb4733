"""A world in words, for verdicts and worksheets."""

import numpy as np

from gridlab.problems.grid.directions import BITS, STEPS, write_arrows
from gridlab.problems.grid.slip import Slip
from gridlab.problems.grid.thin_walls import listed
from gridlab.problems.grid.tile import FLOOR, WALL, Tile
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


def on_map(world: World, words: list[str], shown: np.ndarray) -> list[list[str]]:
    """A word for each state that is `shown`, and its tile for any other. Each layer stands below the last."""
    tiles = np.resize(map_words(world), len(words))
    return np.where(shown, words, tiles).reshape(-1, world.shape[1]).tolist()


def arrow_words(world: World, policy: np.ndarray, deciding: np.ndarray) -> list[list[str]]:
    """The actions that have a chance in each cell; a cell where nothing is chosen shows its tile."""
    bits = ((policy > 0) * [BITS[action] for action in world.actions]).sum(-1).ravel()
    return on_map(world, list(map(write_arrows, bits.tolist())), deciding)


def thin_walls(world: World) -> list[str]:
    """A sentence on them, for where they cannot be drawn."""
    walls = listed(world.thin_walls)
    pairs = (f"({row}, {col}) and ({row + STEPS[side][0]}, {col + STEPS[side][1]})" for row, col, side in walls)
    return [f"Thin walls stand between {'; '.join(pairs)}."] * bool(walls)


def legend(world: World) -> list[tuple[str, str]]:
    """Each tile on the map but plain floor, and what it is."""
    names = (name for name in _used(world) if world.tiles[name] != Tile(label=name[:24]))
    return [(_label(world, name), "wall" if name == WALL else world.tiles[name].describe()) for name in names]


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
        sentences.append(f"A move {_slipping(world.slip)}.")
    for name in _used(world):
        if (slip := world.tiles[name].slip) is not None:
            sentences.append(f"A move that begins on “{name}” {'instead ' * bool(world.slip)}{_slipping(slip)}.")
    if any(any(tile.wind) for tile in tiles):
        sentences.append("Wind is added to each move that begins in its cell.")
    for gust in sorted({tile.gust for tile in tiles} - {0}):
        each = exactly(round(gust / 2, 10))
        sentences.append(
            f"With gust {gust:.4g}, the wind is one cell stronger with probability {each}, and one weaker with {each}."
        )
    if any(tile.jump for tile in tiles):
        sentences.append(
            "Every action in a jump cell leads to its target and pays its reward. Entering it pays as floor."
        )
    if any(tile.restart for tile in tiles):
        sentences.append("Entering a cliff pays its reward and puts the agent on a start. The episode goes on.")
    if any(tile.door for tile in tiles):
        sentences.append("A door is a wall until the agent has been on a key of its name in this episode.")
    if world.space.coins:
        sentences.append("A reward that is paid once is a coin. For the rest of the episode its cell pays as floor.")
    if (space := world.space).items:
        last = (space.layers - 1) * space.layer_size + int(world.walls.argmin())
        example = f"{space.argument(last)} is short for {space.label(last)}"
        sentences.append(f"A state is a cell and what has been collected in this episode: {example}.")
        if space.keys:
            sentences.append("A move that ends on a key, or begins on one, leads to a state that has it.")
        if space.coins:
            when = "ends on a coin, or begins on one," if world.pay == "enter" else "begins on a coin"
            sentences.append(f"A move that {when} leads to a state that has it.")
            if world.pay == "enter":
                sentences.append("A move that begins on a coin is not paid for that coin, even if it stays in place.")
    return sentences


def _slipping(slip: float | Slip) -> str:
    chances = Slip.of(slip)
    if not slip:
        return "goes as chosen"
    aside = f"at a right angle with {exactly(round(chances.left, 10))} to each side"
    others = chances.describe() if isinstance(slip, Slip) else aside
    return f"goes as chosen with probability {exactly(round(chances.straight, 10))}, and {others}"
