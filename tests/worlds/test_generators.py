import itertools

import pytest
from scipy.ndimage import label

from gridlab.errors import Error
from gridlab.exact import can_finish
from gridlab.problems.grid.thin_walls import listed
from gridlab.worlds.generators import GENERATORS

SIZES = [size for size in itertools.product([1, 2, 3, 4, 5, 6, 11, 30], repeat=2) if size != (1, 1)]


@pytest.mark.parametrize("kind", GENERATORS)
def test_the_start_reaches_the_goal(kind):
    for seed, size in enumerate(SIZES):
        world = GENERATORS[kind](*size, seed)
        assert world.shape == size
        assert world.tile_at(0, 0).start
        assert (world.tile_at(-1, -1).terminal, world.tile_at(-1, -1).reward) == (True, 1)
        safe = ~world.walls & ~world.where("terminal")
        safe[-1, -1] = True
        regions, count = label(safe)
        assert regions[0, 0] == regions[-1, -1]
        assert count == 1 or kind == "frozen lake"


@pytest.mark.parametrize("kind", GENERATORS)
def test_one_seed_one_world(kind):
    generate = GENERATORS[kind]
    assert generate(20, 25, 1) == generate(20, 25, 1)
    assert generate(20, 25, 1).replace(name="") != generate(20, 25, 2).replace(name="")


@pytest.mark.parametrize("size", SIZES[::5])
def test_a_maze_has_no_loop(size):
    free = ~GENERATORS["maze"](*size, 0).walls
    assert (free[1:] & free[:-1]).sum() + (free[:, 1:] & free[:, :-1]).sum() == free.sum() - 1


@pytest.mark.parametrize("kind", GENERATORS)
@pytest.mark.parametrize(
    ("arguments", "message"), [((1, 1, 0), "2 cells"), ((3, 3, -1), "seed"), ((9999, 9999, 0), "limit")]
)
def test_refusals(kind, arguments, message):
    with pytest.raises(Error, match=message):
        GENERATORS[kind](*arguments)


@pytest.mark.parametrize("size", SIZES[::5])
def test_a_thin_maze_has_one_way_between_any_two_cells(size):
    (rows, columns), world = size, GENERATORS["thin maze"](*size, 3)
    gaps = rows * (columns - 1) + (rows - 1) * columns - len(listed(world.thin_walls))
    assert gaps == rows * columns - 1
    assert can_finish(world.compile()).all()
