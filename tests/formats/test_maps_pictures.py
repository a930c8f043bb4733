import contextlib
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageDraw

import gridlab
from gridlab.errors import Error
from gridlab.formats.maps import read_map
from tests.formats.mazes import drawn, has_walls, maze, ruled

WALLS = np.array([[1, 0, 1], [0, 0, 1]], bool)


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "maze.PNG"
    Image.fromarray(~WALLS).save(path)
    return path


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA"])
def test_dark_is_wall(path, mode):
    Image.fromarray(~WALLS).convert(mode).save(path)
    assert read_map(path).world().walls.tolist() == WALLS.tolist()


@pytest.mark.parametrize(
    ("dark", "light", "dtype"),
    [([0, 0, 0, 255], [0, 0, 0, 0], np.uint8), ([30, 20, 50], [250, 240, 220], np.uint8), (5000, 60000, np.uint16)],
    ids=["transparent", "tinted", "16 bits"],
)
def test_shades(path, dark, light, dtype):
    Image.fromarray(np.array([light, dark], dtype)[WALLS.astype(int)]).save(path)
    assert read_map(path).world().walls.tolist() == WALLS.tolist()


def test_colours_and_greys_are_in_doubt(path):
    Image.fromarray(np.array([[[0, 200, 0], [128, 128, 128], [255, 0, 0], [0, 0, 0]]], np.uint8)).save(path)
    assert set(read_map(path).doubts) == {"green", "grey", "red"}
    world = read_map(path, {"green": "start", "grey": "floor", "red": "goal"}).world()
    assert [world.name_at(0, column) for column in range(4)] == ["S", ".", "G", "#"]


@pytest.mark.parametrize("side", [2, 3, 16])
def test_an_enlarged_picture_keeps_its_outer_floor(path, side):
    walls = np.pad(WALLS, 1)
    Image.fromarray(~walls.repeat(side, 0).repeat(side, 1)).save(path)
    assert read_map(path).world().walls.tolist() == walls.tolist()


def test_large_pictures_of_a_pixel_a_cell_stay_so(path):
    rooms, noise = np.zeros((101, 101), bool), np.random.default_rng(0).random((90, 120)) < 0.3
    rooms[::50], rooms[:, ::50] = True, True
    rooms[50, 20:23] = rooms[70:73, 50] = False
    for walls in (maze(50, 40, 0), rooms, noise, noise.repeat(3, 0).repeat(3, 1) ^ np.eye(270, 360, dtype=bool)):
        Image.fromarray(~walls).save(path)
        world = read_map(path).world()
        assert np.array_equal(world.walls, walls)
        assert not world.where("start").any()


CLEAR = (0, 0, 0, 0)
LOOKS = {
    "plain": {},
    "no margin": {"margin": 0},
    "scaled up": {"scale": 1.37},
    "scaled down": {"scale": 0.71},
    "JPEG": {"jpeg": 50, "scale": 1.1},
    "blurred": {"blur": 1, "scale": 1.5},
    "transparent": {"paper": CLEAR},
    "white on transparent": {"paper": CLEAR, "ink": "white"},
    "dark": {"paper": "#181c24", "ink": "#e0e0e0", "scale": 1.2},
    "blue": {"paper": "ivory", "ink": "#1040c0", "jpeg": 80},
    "screenshot": {"window": "#909090", "scale": 1.25},
    "on a page": {"window": "white"},
    "solved": {"solved": True},
    "solved JPEG": {"solved": True, "jpeg": 75},
}


def has_maze(world, blocks, thin):
    return has_walls(world, blocks) if thin else np.array_equal(world.walls, blocks)


@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize(("cell", "wall"), [(14, 2), (19, 1), (20, 8), (11, 11)])
def test_a_drawn_maze_has_its_walls_its_entrance_and_its_exit(path, cell, wall, look):
    for seed, shape in enumerate([(10, 10), (5, 8)]):
        path.write_bytes(drawn(blocks := maze(*shape, seed), cell, wall, **LOOKS[look]))
        world, thin = read_map(path).world(), wall < cell
        assert has_maze(world, blocks, thin)
        assert (world.name_at(0, 1 - thin), world.name_at(-1, thin - 2)) == ("S", "G")


@pytest.mark.parametrize("wall", [2, 24])
@pytest.mark.parametrize("look", ["plain", "JPEG"])
def test_coloured_dots_and_letters_are_asked_for(path, wall, look):
    blocks = maze(5, 6, 0, gaps=False)
    path.write_bytes(drawn(blocks, 24, wall, dots=("green", "red"), **LOOKS[look]))
    assert read_map(path).doubts == ("green", "red")
    world = gridlab.load(path, "green=start,red=goal")
    assert has_maze(world, blocks, wall == 2)
    assert (world.where("start").sum(), world.where("terminal").sum()) == (1, 1)
    path.write_bytes(drawn(blocks, 24, wall, dots="SG", **LOOKS[look]))
    assert read_map(path).cells_in_doubt.sum() == 2


@pytest.mark.parametrize("after", [{}, {"scale": 0.83}, {"scale": 1.21, "jpeg": 70}], ids=str)
@pytest.mark.parametrize(("line", "width"), [("#d0d0d0", 1), ("#999999", 1), ("black", 1), ("black", 3)])
@pytest.mark.parametrize(
    ("fill", "name"), [("black", "dark"), ("#777", "grey"), ("#ccc", "grey"), ("#c6efce", "green")]
)
def test_a_ruled_grid_has_its_cells_however_faint_its_lines_and_fills(path, fill, name, line, width, after):
    for seed, shape in enumerate([(3, 4), (6, 9)]):
        walls = np.random.default_rng(seed).random(shape) < 0.25
        path.write_bytes(ruled(np.where(walls, fill, "white"), line, width, **after))
        assert read_map(path).doubts == (() if name == "dark" else (name,))
        assert np.array_equal(gridlab.load(path, {name: "wall"}).walls, walls)


def test_a_ruled_grid_is_corrected_within_its_frame(path):
    path.write_bytes(ruled(np.where(WALLS, "black", "white")))
    assert np.array_equal(gridlab.load(path, grid="4x6").walls, WALLS.repeat(2, 0).repeat(2, 1))


@pytest.mark.parametrize("wall", [1, 3])
def test_squared_paper_does_not_hide_thin_walls(path, wall):
    blocks = maze(5, 7, 0)
    path.write_bytes(drawn(np.indices(blocks.shape).prod(0) % 2 == 0, 24, wall, ink="#d0d0d0"))
    paper = np.array(Image.open(path))
    path.write_bytes(drawn(blocks, 24, wall))
    Image.fromarray(np.minimum(paper, np.array(Image.open(path)))).save(path)
    assert has_walls(gridlab.load(path), blocks)


def test_a_pale_cell_between_thin_walls_is_asked_for(path):
    path.write_bytes(drawn(maze(5, 6, 0, gaps=False), 24, 2, dots=("#cccccc",)))
    assert read_map(path).doubts == ("grey",)


@pytest.mark.parametrize("ink", ["navy", "#777777"])
def test_a_closed_maze_may_have_any_dark_colour(path, ink):
    path.write_bytes(drawn(blocks := maze(5, 6, 0, gaps=False), 12, 12, ink=ink))
    assert np.array_equal(gridlab.load(path).walls, blocks)


def test_a_blank_rim_that_could_be_a_margin_is_asked_about(path):
    picture = Image.new("L", (150, 150), 255)
    for x, y in [(1, 1), (3, 1), (2, 2), (1, 3)]:
        ImageDraw.Draw(picture).rectangle([30 * x, 30 * y, 30 * x + 29, 30 * y + 29], 0)
    picture.resize((173, 173), Image.Resampling.BICUBIC).save(path, "JPEG", quality=70)
    with pytest.raises(Error, match="they are a margin"):
        gridlab.load(path)


@pytest.mark.parametrize("scale", [0.83, 1.1, 1.37])
def test_a_black_frame_bounds_coloured_blocks(path, scale):
    walls = np.random.default_rng(0).random((8, 8)) < 0.25
    path.write_bytes(ruled(np.where(walls, "navy", "white"), width=0))
    ImageDraw.Draw(picture := Image.open(path)).rectangle([29, 16, 270, 257], outline="black")
    picture.resize((round(picture.width * scale), round(picture.height * scale))).save(path)
    assert np.array_equal(gridlab.load(path, "blue=wall").walls, walls)


def test_given_rows_and_columns_leave_out_the_margin(path):
    path.write_bytes(drawn(blocks := maze(4, 4, 0), 12, 12, 36, scale=0.57, jpeg=40))
    assert np.array_equal(read_map(path, grid="9x9").preview().walls, blocks)


def test_light_blocks_on_dark_are_asked_for(path):
    path.write_bytes(drawn(maze(5, 5, 0, gaps=False), 12, 12, 30, "white", "black"))
    assert read_map(path).doubts == ("dark", "light")


def test_the_grid_can_be_corrected(path):
    path.write_bytes(drawn(blocks := maze(4, 6, 0), 12, 12))
    assert has_walls(gridlab.load(path, grid="4×6 thin"), blocks)
    assert np.array_equal(gridlab.load(path, grid=(9, 13)).walls, blocks)
    assert np.array_equal(gridlab.load(path, grid="in 5,5,170,125").walls, blocks)
    assert gridlab.load(path, grid="pixels").shape == (128, 176)
    for grid, message in {
        "4 by 6": "reads like",
        "0x3": "at least 1",
        "999x9": "too few",
        "in 0,0,999,9": "within",
    }.items():
        with pytest.raises(Error, match=message):
            gridlab.load(path, grid=grid)
    with pytest.raises(Error, match="Only a picture"):
        gridlab.load("lecture", grid="3x4")


def test_a_picture_without_a_grid_is_not_read_as_pixels(path):
    path.write_bytes(drawn(maze(8, 8, 0)))
    Image.open(path).convert("RGB").rotate(20, Image.Resampling.BICUBIC, fillcolor="white").save(path)
    with pytest.raises(Error, match=r"No grid.*--grid"):
        gridlab.load(path)


def test_a_huge_picture_is_refused_by_its_header(path):
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", 60_000, 50_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    with pytest.raises(Error, match="past the limit of 25,000,000 pixels"):
        read_map(path)


def test_a_damaged_picture_is_read_or_refused(path):
    data = path.read_bytes()
    for place in range(len(data)):
        for damaged in (data[:place], data[:place] + b"\xff" + data[place + 1 :]):
            path.write_bytes(damaged)
            with contextlib.suppress(Error):
                read_map(path).preview()
    path.write_text("S.G")
    with pytest.raises(Error, match="not a PNG"):
        read_map(path)
