"""What doors and thin walls keep an agent from. Neither is as easy to see as a wall."""

from collections.abc import Iterator

import numpy as np

from gridlab import exact
from gridlab.mdp.model import MDP
from gridlab.problems.grid.world import World
from gridlab.runs.causes import Diagnosis


def barriers(world: World, mdp: MDP) -> Iterator[Diagnosis]:
    space = world.space
    doors = np.array([tile.door for tile in world.tiles.values()])
    painted = np.unique(doors[np.unique(world.cells)]).tolist() if (doors != "").any() else []
    if not painted and world.thin_walls is None:
        return

    def about(cells: np.ndarray, text: str) -> Diagnosis:
        return Diagnosis(text.replace("{}", space.labels(cells), 1), np.tile(cells, space.layers))

    visited = _visited(mdp)
    for name in filter(None, painted):
        if not visited[list(space.keys.get(name, ()))].any():
            why = f"no {name} key can be reached" if name in space.keys else f"there is no {name} key"
            yield about((doors == name)[world.cells].ravel(), f"The door at {{}} never opens: {why}.")
    missed = mdp.terminal[mdp.layer(0)] & ~visited
    if world.thin_walls is not None and missed.any():
        missed &= _visited(world.replace(thin_walls=None).compile())
        if missed.any():
            yield about(missed, "Thin walls shut off the terminal at {} from every start.")


def _visited(mdp: MDP) -> np.ndarray:
    """A mask of the cells that an episode can come to, in any layer."""
    return np.logical_or.reduce(exact.reachable(mdp, None, mdp.starts.states).reshape(mdp.space.layers, -1))
