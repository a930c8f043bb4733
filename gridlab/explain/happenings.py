"""What happens on a move across a grid, besides getting somewhere."""

from collections.abc import Iterator

from gridlab.mdp.model import MDP
from gridlab.problems.grid.directions import opposite
from gridlab.problems.grid.space import Cells


def by_chance(mdp: MDP, state: int, action: str, outcome: int) -> Iterator[str]:
    """Slips and gusts. On a jump or a terminal they mean nothing."""
    if len(set(mdp.dynamics.next[slice(*mdp.dynamics.first[state : state + 2])].tolist())) == 1:
        return
    if (way := mdp.directions[outcome]) != action:
        yield f"slipped {'on the spot' if way == 'stay' else 'backward' if way == opposite(action) else way}"
    if mdp.gusts and mdp.gusts[outcome]:
        yield f"met a gust that made the wind one cell {'stronger' if mdp.gusts[outcome] > 0 else 'weaker'}"


def collecting(mdp: MDP, state: int, outcome: int, ahead: int) -> Iterator[tuple[str, str]]:
    """What doors, keys and coins do to a move, each as part of a story and as a rule. Its `outcome` may be -1."""
    space = mdp.space
    if not (isinstance(space, Cells) and space.items and ahead < mdp.states):
        return
    size, keys = space.layer_size, len(space.keys)
    layer, cell = divmod(state, size)
    for name in space.keys if outcome >= 0 else ():
        ends = {int(mdp.landed((layer | bit) * size + cell, outcome)) % size for bit in (0, space.bit_of_key(name))}
        if len(ends) > 1:
            yield f"found the {name} door locked", f"The {name} door is locked, so it stops a move as a wall does."
    for item in space.held(ahead // size & ~layer):
        what = item if item in space.items[keys:] else f"the {item}"
        yield f"picked up {what}", f"A move that picks up {what} leads to the layer with it, and reads its value there."
    paying = cell if space.paid_on_leaving else ahead % size
    if paying in space.coins and layer >> (bit := keys + space.coins.index(paying)) & 1:
        yield f"found {space.items[bit]} spent", f"Here {space.items[bit]} is spent, so its cell pays as floor does."
