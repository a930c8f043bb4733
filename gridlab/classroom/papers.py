"""How a problem is put on paper: a grid as its map, and any other as tables with a row for each state."""

import numpy as np

from gridlab.classroom import description
from gridlab.classroom.document import Annotated, Bullets, Either, Grid, Grids, Part, Square, Table
from gridlab.engine.task import Task
from gridlab.errors import Error, listing
from gridlab.formats.mdps.transition_table import number_text
from gridlab.problems.grid.thin_walls import DOWN, LEFT, RIGHT, UP
from gridlab.problems.grid.tile import FLOOR
from gridlab.problems.grid.world import World
from gridlab.wording import exactly, figure

MOST_CELLS, LONGEST_SIDE, MOST_LAYERS = 200, 21, 4
MOST_STATES, MOST_OUTCOMES = 30, 150
_EDGES = {"top": UP, "right": RIGHT, "bottom": DOWN, "left": LEFT}


class Paper:
    order = "take the states in the order of the table"
    improving = "write the best actions instead. An action"
    shading: Either | None = None

    def __init__(self, task: Task) -> None:
        self.mdp = mdp = task.mdp
        if mdp.states > MOST_STATES or mdp.size() > MOST_OUTCOMES + mdp.terminal.sum():
            limit = f"{MOST_STATES} states and {MOST_OUTCOMES} outcomes"
            raise Error(f"{mdp.name[:80]} is too large to print. The limit is {limit}.")

    def values(self, title: str, values: np.ndarray, changed: np.ndarray | None = None) -> Grid:
        return self._column(title, list(map(figure, values)))

    def policy(self, title: str, policy: np.ndarray, changed: np.ndarray | None = None) -> Grid:
        def words(row: np.ndarray) -> str:
            taken = {self.mdp.actions[action]: _chance(row[action]) for action in np.flatnonzero(row)}
            return ", ".join(f"{name} with {chance}" if len(taken) > 1 else name for name, chance in taken.items())

        return self._column(title, [words(row) if self.mdp.deciding[s] else "–" for s, row in enumerate(policy)])

    def _column(self, title: str, words: list[str]) -> Grid:
        return Grid(title, [[Square(word)] for word in words], tuple(self.mdp.space.all_names()))

    def setting(self, policies: dict[str, np.ndarray], remarks: list[str]) -> list[Part]:
        """All that a person needs to know of the problem."""
        mdp, name = self.mdp, self.mdp.space.name
        rows = [
            [
                name(s),
                mdp.actions[a],
                _chance(p),
                "(end)" if ends else name(ahead),
                exactly(r) + f" ± {noise:g}" * bool(noise),
            ]
            for s, a, ahead, p, r, noise, ends in mdp.lines().tolist()
        ]
        table = Table(dict.fromkeys(["State", "Action", "Probability", "Next state", "Reward"], 20), rows)
        sentences = [f"The discount γ is {exactly(mdp.gamma)}. A state has only the actions that are listed for it."]
        if terminals := list(map(name, np.flatnonzero(mdp.terminal).tolist())):
            sentences.append(f"The episode ends in {listing(terminals, most=MOST_STATES)}, where the value is 0.")
        shown = [Grids([self.policy(*item) for item in policies.items()])] if policies else []
        return [table, *shown, Bullets(sentences + remarks)]


def _chance(chance: float) -> str:
    text = number_text(float(chance))
    return text if len(text) < 10 else f"{chance:.8g}"


class GridPaper(Paper):
    order = "go row by row from the top left"
    improving = "draw the best arrows instead. An arrow"
    shading = Either("Cells that changed are shaded blue.", "Cells that changed are in bold.")

    def __init__(self, task: Task, world: World) -> None:
        self.mdp, self._world = task.mdp, world
        if world.cells.size > MOST_CELLS or max(world.shape) > LONGEST_SIDE:
            limit = f"{MOST_CELLS} cells, and {LONGEST_SIDE} on a side"
            raise Error(f"A {world.shape[0]:,}×{world.shape[1]:,} world is too large to print. The limit is {limit}.")
        if (layers := world.space.layers) > MOST_LAYERS or self.mdp.states > MOST_CELLS:
            raise Error(
                f"Its keys and coins make {layers:,} layers of {world.cells.size} cells, which is too much to print. "
                f"The limit is {MOST_LAYERS} layers, and {MOST_CELLS} cells in all."
            )
        if layers > 1:
            self.order = "take the grids in their order, go row by row from the top left"
        if not task.mdp.deciding.any():
            raise Error("There is nothing to work out: all cells are walls, cliffs or terminals.")

    def values(self, title: str, values: np.ndarray, changed: np.ndarray | None = None) -> Grid:
        return self._grid(title, description.on_map(self._world, list(map(figure, values)), self.mdp.present), changed)

    def policy(self, title: str, policy: np.ndarray, changed: np.ndarray | None = None) -> Grid:
        return self._grid(title, description.arrow_words(self._world, policy, self.mdp.deciding), changed)

    def _grid(self, title: str, words: list[list[str]], changed: np.ndarray | None = None) -> Grid:
        """Of one layer, as the map is, or of all."""
        world, space, special = self._world, self._world.space, self.mdp.terminal | ~self.mdp.present

        def square(state: int, text: str) -> Square:
            cell = state % space.layer_size
            shaded = "changed" * bool(changed is not None and changed[state])
            fill = "wall" if world.walls.flat[cell] else "special" if special[state] else shaded
            label, walls = space.called.get(cell, ""), 0 if world.thin_walls is None else world.thin_walls.flat[cell]
            edges = tuple(edge for edge, bit in _EDGES.items() if walls & bit)
            return Square(text * (text != FLOOR), fill, label * (label != text), edges)

        squares = [[square(*one) for one in enumerate(row, k * len(row))] for k, row in enumerate(words)]
        layers = range(space.layers if len(words) > world.shape[0] else 0)
        return Grid(title, squares, layers=tuple(map(space.layer_name, layers)))

    def setting(self, policies: dict[str, np.ndarray], remarks: list[str]) -> list[Part]:
        world, mdp = self._world, self.mdp
        grids = [self._grid("Map", description.map_words(world)), *(self.policy(*item) for item in policies.items())]
        tiles = "; ".join(f"“{name}” {what}" for name, what in description.legend(world) if what != "wall")
        sentences: list[str | Either] = [
            "A cell is (row, column)." + " One with a label goes by that." * bool(world.space.called)
        ]
        if world.walls.any():
            sentences.append(Either("Dark cells are walls.", "A # is a wall."))
        if world.thin_walls is not None:
            thin = "is a thin wall. It stops a move too."
            sentences.append(Either(f"A heavy line {thin}", f"A ┃ on a cell's right, or a ▁ below it, {thin}"))
        sentences += [f"Tiles: {tiles}."] * bool(tiles) + description.rules(world, mdp.gamma) + remarks
        uneven = {title: one for title, one in policies.items() if not _even(one[mdp.deciding])}
        if not uneven and any(((one > 0).sum(1)[mdp.deciding] > 1).any() for one in policies.values()):
            sentences.append("Where a cell has several arrows, each is equally likely.")
        parts: list[Part] = [Annotated(Grids(grids), Bullets(sentences))]
        for title, one in (policies if uneven else {}).items():
            rows = [[mdp.label(s), *map(_chance, one[s])] for s in np.flatnonzero(mdp.deciding).tolist()]
            parts.append(Table(dict.fromkeys([title, *mdp.actions], 100 // (1 + len(mdp.actions))), rows))
        return parts


def _even(policy: np.ndarray) -> bool:
    return bool(((policy == 0) | (policy == policy.max(1, keepdims=True))).all())


def paper_for(task: Task) -> Paper:
    return GridPaper(task, task.problem) if isinstance(task.problem, World) else Paper(task)
