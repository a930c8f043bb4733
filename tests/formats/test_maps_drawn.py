import contextlib

import numpy as np
import pytest

import gridlab
from gridlab.errors import Error
from gridlab.formats.maps import read_map_text
from tests.formats.mazes import boxed, has_walls, maze, typed, underscored

STYLES = {
    "+--+": typed,
    "+-+": lambda blocks: typed(blocks, flat="-"),
    "o---o": lambda blocks: typed(blocks, "o", "---"),
    "*===*": lambda blocks: typed(blocks, "*", "==="),
    "tall": lambda blocks: "\n".join(
        it for y, line in enumerate(typed(blocks).split("\n")) for it in [line] * (1 + y % 2)
    ),
    "box": boxed,
    "short box": lambda blocks: boxed(blocks, 1, short=True),
    "_|": underscored,
    "__|": lambda blocks: underscored(blocks, 2),
}
HABITS = (
    str,
    lambda text: "My maze\r\n\r\n" + "".join(f"    {line.rstrip()}\r\n" for line in text.split("\n")),
    lambda text: f"```\n{text}\n```\n",
    lambda text: text.replace(" ", "\xa0").replace("\n", "\r\r\n"),
)
SMALL = "o---o---o\n| S     |\no---o   o\n| G     |\no---o---o"
GHOST = "%%%%%%%\n%G   P%\n% %%% %\n%    .%\n%%%%%%%\n"


def start_value(world):
    return gridlab.solve(world).values[world.where("start")].item()


@pytest.mark.parametrize("style", STYLES)
def test_a_typed_maze_has_its_walls_its_entrance_and_its_exit(style):
    for seed in range(12):
        blocks = maze(4 + seed % 3, 4 + seed % 5, seed)
        world = read_map_text(HABITS[seed % 4](STYLES[style](blocks))).world()
        assert has_walls(world, blocks)
        assert (world.name_at(0, 0), world.name_at(-1, -1)) == ("S", "G")


@pytest.mark.parametrize("post", "o+")
def test_the_way_leads_around_a_thin_wall(post):
    world = read_map_text(SMALL.replace("o", post)).world()
    assert world.shape == (2, 2)
    assert start_value(world) == pytest.approx(0.9**2)


@pytest.mark.parametrize(
    ("text", "cells", "walls"),
    [
        ("┌───┬───┐\n│ S   G │\n└───┴───┘", "S G", False),
        ("+---+-----+\n| S | -10 |\n+---+-----+\n| # | G   |\n+---+-----+", "S -10 # G", False),
        ("+-----+\n|S: | |\n| : :G|\n+-----+", "S . . . . G", True),
        ("+ G +---+\n|       |\n+---+   +\nS       |\n+---+---+", "G . S .", True),
        ("+--+--+\n|S    |\n+--+  +\n|     |\n+  +--+", "S . G .", True),
        ("+ * +---+\n| * * * |\n+---+ * +\n|     * |\n+---+ * +", "S . . G", True),
        ("+--+\n|S.|\n|.G|\n+--+", "# # # # # S . # # . G # # # # #", False),
    ],
)
def test_marks_ruled_tables_and_frames(text, cells, walls):
    world = read_map_text(text).world()
    assert " ".join(world.names[code] for code in world.cells.ravel()) == cells
    assert (world.thin_walls is not None) == walls


def test_words_at_a_gap_leave_the_way_in_doubt():
    assert read_map_text(f"Exit\n{typed(maze(3, 3, 0))}\n    Start").doubts == ("entrance", "exit")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SMALL.replace("o---o   o", "o-- o   o"), r"beside cell \(1, 0\) is neither whole nor absent"),
        (SMALL.replace("| G     |", "| G    |"), "do not line up"),
        (SMALL.replace("o   o", "o ~ o"), "'~' stands between two cells"),
        (SMALL + "\n|       |", "outside the maze's border"),
        (f"{SMALL}\n\n{SMALL}", "one maze in each file"),
        (SMALL + "\ndiscount 0.5", "looks like data"),
    ],
)
def test_a_faulty_maze_is_refused(text, message):
    with pytest.raises(Error, match=message):
        read_map_text(text)


def test_a_garbled_maze_is_read_or_refused():
    random = np.random.default_rng(0)
    for style in [*STYLES.values()] * 40:
        signs = list(style(maze(2, 3, 0)))
        for place in random.integers(len(signs), size=random.integers(1, 5)):
            signs[place] = random.choice(["", "\n", *" |_-+S:│┼"])
        with contextlib.suppress(Error):
            reading = read_map_text("".join(signs))
            assert reading.preview().shape == reading.shape


def test_pacman_heads_for_a_lone_dot_and_a_ghost_is_asked_for():
    reading = read_map_text(GHOST)
    assert reading.legend == {"%": "wall", "empty": "floor", "P": "start", ".": "goal"}
    with pytest.raises(Error, match=r'G is a ghost.*--legend "G=\?"'):
        reading.world()
    assert start_value(reading.with_legend({"G": "trap"}).world()) == pytest.approx(0.9)


def test_many_dots_can_be_coins_while_the_states_allow():
    reading = read_map_text("%%%%%%\n%P..o%\n%%%%%%")
    assert reading.doubts == (".", "o")
    assert start_value(reading.with_legend({".": "coin", "o": "goal"}).world()) == pytest.approx(1 + 0.9 + 0.81)
    with pytest.raises(Error, match="limit"):
        read_map_text(f"{'%' * 33}\n%P{'.' * 30}%\n{'%' * 33}", legend={".": "coin"}).world()


def test_the_cliffs_beside_a_ledge_are_terminals():
    reading = read_map_text("# 6 #\n-50 _ -50\n-50 _ -50\n-50 S -50")
    assert (reading.legend["-50"], reading.legend["6"]) == (-50, 6)
    assert start_value(reading.world()) == pytest.approx(6 * 0.81)
