"""Whatever is done to a file of any format, it gives a problem or a message."""

import contextlib
import io
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.styles import PatternFill
from PIL import Image, ImageDraw

from gridlab.errors import Error
from gridlab.formats.contents import read_table
from gridlab.formats.maps import Reading
from gridlab.formats.sources import finished, look_up
from tests.formats.mazes import boxed, drawn, maze, ruled, typed, underscored

BLOCKS = maze(3, 4, 0)
TEXTS = {
    "corners": typed(BLOCKS),
    "boxes": boxed(BLOCKS),
    "short boxes": boxed(BLOCKS, short=True),
    "underscores": underscored(BLOCKS),
    "Taxi": "+-----+\n|S: | |\n| : :G|\n+-----+",
    "printed": "---------\n| S |   |\n---------\n| # | G |\n---------",
    "Pacman": "%%%%%%\n%P G.%\n% %o %\n%%%%%%",
    "Moving AI": "type octile\nheight 2\nwidth 3\nmap\n.@.\n..T",
    "MATLAB": "M = [0 1 0; 0 0 0];",
    "JSON": '{"gamma": 0.5, "start": "a", "P": {"a": {"go": [[1, "b", 1]]}, "b": {"go": [[1, "a", 0, true]]}}}',
    "arrays": '{"P": [[[1, 0], [0, 1]]], "R": [[1], [0]], "actions_first": true}',
    "listing": "numStates 2\nnumActions 1\nend 1\ntransition 0 0 1 4 1\ndiscount 0.9",
    "transitions": "state;action;probability;next_state;reward\na;go;0,5;b;1\na;go;1/2;a;0",
}
PIECES = ["", *'\n\t +-|_:;,"[]{}%#PSG.019─│┼é', "\n\n", "-----", "null", "1e999"]
CELLS = st.sampled_from([None, None, 0, 1, -2.5, True, "S", "G", "#", " ", "A title", "=A1", "a\tb", "state", "#REF!"])
PLACE = st.integers(0, 10_000)


def quick(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzing") / "file"


def read_or_refuse(path, data, grid=None):
    path.write_bytes(data)
    try:
        found = look_up(path, grid=grid)
        if isinstance(found, Reading):
            assert sum(found.counts.values()) == found.preview().cells.size
            found = found.with_legend(dict.fromkeys(found.doubts, "floor"))
        finished(found, path)
        return
    except Error as refusal:
        message = str(refusal)
    assert 0 < len(message) < 1000


@pytest.mark.parametrize("kind", TEXTS)
@quick(60)
@given(
    st.lists(st.tuples(PLACE, st.integers(0, 4), st.sampled_from(PIECES)), max_size=4),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
def test_mangled_text(path, kind, changes, encoding):
    text = TEXTS[kind]
    for place, length, piece in changes:
        place %= len(text) + 1
        text = text[:place] + piece + text[place + length :]
    read_or_refuse(path, text.encode(encoding, "replace"))


@quick(60)
@given(
    st.lists(st.lists(CELLS, max_size=4), max_size=4),
    st.lists(st.sampled_from(["A1", "B2", "C1", "E5"]), max_size=3),
    st.sampled_from(["A1:C1", "A2:B3", "D4:F6"]),
    st.none() | PLACE,
)
def test_any_workbook(path, rows, filled, merged, cut):
    book, saved, damaged = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for place in filled:
        book.active[place].fill = PatternFill("solid", fgColor="000000")
    book.active.merge_cells(merged)
    book.save(saved)
    if cut is None:  # a sound workbook is never called damaged
        path.write_bytes(saved.getvalue())
        with contextlib.suppress(Error) if "=A1" in str(rows) else contextlib.nullcontext():
            assert read_table(path).sheet
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(damaged, "w") as target:
        for name in source.namelist():
            part = bytearray(source.read(name))
            if cut is not None and "worksheets/" in name:
                del part[cut % len(part)]
            target.writestr(name, part)
    read_or_refuse(path, damaged.getvalue())


@pytest.mark.filterwarnings("error::RuntimeWarning")
@quick(150)
@given(
    st.sampled_from([drawn(BLOCKS), drawn(BLOCKS, 12, 12), ruled(np.where(BLOCKS[1:4, 1:5], "black", "white"))]),
    st.lists(st.tuples(*[st.integers(0, 99)] * 4, st.sampled_from(["black", "white", "red", "#ccc"])), max_size=3),
    st.tuples(st.integers(1, 200), st.integers(1, 200)) | st.none(),
    st.sampled_from(["PNG", "JPEG", "GIF", "BMP", "WEBP"]),
    st.sampled_from([None, None, "thin", "thick", "pixels", "3x4", "1x1 thin", "60x70", "50x50 thin", "in 5,5,70,60"]),
)
def test_any_picture(path, data, blots, size, kind, grid):
    picture, file = Image.open(io.BytesIO(data)).convert("RGB"), io.BytesIO()
    for x, y, width, height, colour in blots:
        ImageDraw.Draw(picture).rectangle([x, y, x + width, y + height], colour)
    picture.resize(size or picture.size).save(file, kind)
    read_or_refuse(path, file.getvalue(), grid)
