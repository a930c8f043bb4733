import contextlib
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from gridlab.errors import Error
from gridlab.formats.maps import read_map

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


@pytest.mark.parametrize(("side", "margin"), [(2, 0), (16, 0), (8, 11)])
def test_an_enlarged_picture_is_refused(path, side, margin):
    Image.fromarray(~np.pad(WALLS.repeat(side, 0).repeat(side, 1), margin)).save(path)
    with pytest.raises(Error, match=f"about {side} pixels wide"):
        read_map(path)


def test_a_huge_picture_is_refused_by_its_header(path):
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", 60_000, 50_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    with pytest.raises(Error, match="50,000×60,000 is past the limit"):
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
