"""What can be painted."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gridlab.errors import Error
from gridlab.gui.editor import edges, labels
from gridlab.problems.grid.directions import ARROWS, STEPS
from gridlab.problems.grid.regions import Cell
from gridlab.problems.grid.slip import Slip
from gridlab.problems.grid.tile import FLOOR, START, WALL, Tile
from gridlab.problems.grid.world import LAYERS, World


@dataclass(frozen=True)
class Brush:
    """`kind` is a key of `BRUSHES`, or 'tile' for the world's own tile called `name`."""

    kind: str
    title: str
    key: str = ""
    help: str = ""
    amount: float | None = None
    """The reward, or the wind's strength, for a brush that has one."""
    directions: tuple[str, ...] | None = None
    name: str = ""
    target: Cell = (0, 0)
    chances: tuple[tuple[str, str], ...] = ()
    """Of some of its directions, as typed. The others share what is left."""
    gust: float = 0.0
    slip: float | Slip = 0.5
    word: str = ""
    """The name of a key or of a door's key, or the label to count from."""
    removes: bool = False
    """Whether it takes thin walls or labels away."""

    @property
    def arrows(self) -> str:
        """As a world file has them."""
        chances = dict(self.chances)
        return "".join(ARROWS[action] + chances.get(action, "") for action in self.directions or ()) or "."

    @property
    def layer(self) -> str:
        return self.kind if self.kind in LAYERS else ""

    def tile(self) -> Tile | str:
        if self.kind == "wind":
            down, right = STEPS[(self.directions or ("up",))[0]]
            return Tile(wind=(down * int(self.amount or 0), right * int(self.amount or 0)), gust=self.gust)
        if self.kind in ("key", "door", "label"):
            return Tile(**{self.kind: self.word})  # type: ignore[arg-type]
        made: dict[str, Tile | str] = {
            "goal": Tile(reward=self.amount, terminal=True),
            "trap": Tile(reward=self.amount, terminal=True),
            "reward": Tile(reward=self.amount),
            "cliff": Tile(reward=self.amount, restart=True),
            "jump": Tile(reward=self.amount, jump=self.target),
            "ice": Tile(slip=self.slip),
            "coin": Tile(reward=self.amount, once=True),
            "wall": WALL,
            "start": START,
            "tile": self.name,
        }
        return made.get(self.kind, FLOOR)

    def paint(self, world: World, where: Any) -> World:
        """Thin walls go around the cells. The eraser takes away those between them."""
        if self.kind == "thin wall":
            rule = np.logical_or if self.removes else np.logical_xor
            return edges.walled(world, edges.table_by(world, where, rule), not self.removes)
        if self.kind == "label":
            return labels.labelled(world, where, "" if self.removes else self.word)
        if self.kind == "eraser" and world.thin_walls is not None:
            world = edges.walled(world, edges.table_by(world, where, np.logical_and), False)
        if not self.layer:
            tile = Tile(start=True) if self.kind == "start" and world.space.called else self.tile()
            return labels.painted_under(world, where, tile) if isinstance(tile, Tile) else world.paint(where, tile)
        if missing := [action for action in self.directions or () if action not in world.actions]:
            raise Error(f"This world has no action {missing[0]}. Add it under More rules.")
        return world.paint_arrows(where, self.arrows, self.layer)

    def erasing(self) -> "Brush":
        """What the right button paints."""
        if self.kind in ("thin wall", "label"):
            return replace(self, removes=True)
        return replace(self, directions=()) if self.layer else BRUSHES["eraser"]


_BLANK = "Leave the reward empty to pay the step reward."
BRUSHES = {
    brush.kind: brush
    for brush in (
        Brush("wall", "Wall", "W", "Blocks the way."),
        Brush("eraser", "Eraser", "E", "Back to plain floor. The right button erases with any brush."),
        Brush("goal", "Goal", "G", f"A terminal: the episode ends here. {_BLANK}", 1.0),
        Brush("trap", "Trap", "T", f"A terminal with a penalty. {_BLANK}", -1.0),
        Brush("reward", "Reward", "N", "Pays its reward each time, and the episode goes on.", -0.5),
        Brush("start", "Start", "S", "Episodes begin here. Without one, they begin anywhere."),
        Brush("thin wall", "Thin wall", "Shift+W", "Click between two cells, or drag along the grid's lines."),
        Brush("cliff", "Cliff", "C", "Pays its reward and puts the agent back on a start.", -100.0),
        Brush("wind", "Wind", "D", "Pushes each move that begins here.", 1.0, ("up",)),
        Brush("ice", "Ice", "Shift+I", "Moves that begin here have a slip of their own. With none, it is firm ground."),
        Brush("key", "Key", "K", "Opens the doors of its name. Each name doubles the states.", word="red"),
        Brush("door", "Door", "Shift+K", "A wall, until the agent has been on its key.", word="red"),
        Brush("coin", "Coin", "O", "Pays once in an episode. Each coin doubles the states.", 1.0),
        Brush("jump", "Jump", "J", "Drag from a cell to where it leads. Every action there makes the jump.", 5.0),
        Brush("label", "Label", "A", "Names cells, counting on: A, B, C or 1, 2, 3.", word="A"),
        Brush(
            "policy", "Policy", "P", "The arrows that evaluation and prediction follow. Drag a path.", None, ("right",)
        ),
        Brush("behaviour", "Behaviour", "H", "The arrows that off-policy methods act by.", None, ("right", "down")),
    )
}
BASIC = 6
"""How many of them the window shows from the start."""
