import contextlib
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridlab.errors import Error
from gridlab.formats.maps import parse_legend, read_map, read_map_text
from gridlab.problems.grid.tile import Tile

MAPS = Path(__file__).parent / "maps"
SAMPLES = {
    "aligned.txt": ". . . +10 / . # . -10 / S . . .",
    "lake-lower-case.txt": "S . . H / . H . . / . . . G",
    "maze-with-spaces.txt": "# # . . # # / . . S # . # / # . . . . G / # . # # . .",
    "sheet-semicolons.csv": ". . . +2.5 / . # . -0.5 / S . . .",
    "size-line.txt": "# # # # # / # S . G # / # # # # #",
    "tabs.txt": ". . . +4 / . # . -2 / S . . .",
    "zeros-and-ones.csv": ". . # . / # . # . / . . . .",
}
HABITS = {
    "as it is": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "double spaced": lambda text: text.replace("\n", "\r\r\n"),
    "BOM": lambda text: "\ufeff" + text,
    "other case": str.swapcase,
    "no last line end": str.rstrip,
    "empty lines around": lambda text: f"\n\n{text}\n \n",
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "title": lambda text: f"Homework 2, my map\n\n{text}",
    "underlined title": lambda text: f"Maze\n====\n{text}",
    "comment": lambda text: f"# drawn by Ada\n{text}",
    "footnote": lambda text: f"{text}\nCopied from the slides\n",
    "fence": lambda text: f"```text\n{text}```\n",
}


def drawn(reading):
    world = reading.world()
    return " / ".join(" ".join(world.names[code] for code in row) for row in world.cells)


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("name", SAMPLES)
def test_samples_however_they_are_saved(name, habit, tmp_path):
    (tmp_path / name).write_bytes(HABITS[habit]((MAPS / name).read_text(encoding="utf-8-sig")).encode())
    reading = read_map(tmp_path / name)
    assert drawn(reading) == SAMPLES[name]
    assert reading.world().slip == (2 / 3 if name.startswith("lake") else 0)


@pytest.mark.parametrize("cell", ["{}", '"{}"', "'{}'", " {} ", "{:>5}"])
@pytest.mark.parametrize("separator", [",", ";", "\t", " ", "|", ", "])
@pytest.mark.parametrize("name", ["aligned.txt", "tabs.txt", "zeros-and-ones.csv"])
def test_any_separator_quotes_and_padding(name, separator, cell):
    rows = [re.split(r"[,\s]+", line) for line in (MAPS / name).read_text().splitlines()]
    text = "\n".join(separator.join(map(cell.format, row)) for row in rows)
    assert drawn(read_map_text(text)) == SAMPLES[name]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("S..G", "S . . G"),
        ("0101\n0000", ". # . # / . . . ."),
        ("0.0 1.0\n0.0 0.000e+00", ". # / . ."),
        ("S,0,1,\n0,0,F,", "S . # / . . G"),
        ("ww-g\na--g", "# # . G / S . . G"),
        ("S,,\n,,\n,X,G", "S . . / . . . / . # G"),
        ("\t\tG\n\t\t\nS\t\t", ". . G / . . . / S . ."),
        ("S,X\n,,G", "S # . / . . G"),
        ("sep=;\n0;+1\nS;−2", ". +1 / S -2"),
        ("0 0 2,5\nS X 0", ". . +2.5 / S # ."),
        ("0,0,0,1\n0,0,-1,0", ". . . +1 / . . -1 ."),
        ("Wall,Start\nFloor,Goal", "# S / . G"),
        (",0,1,2\n0,0,1,0\n1,0,0,0", ". # . / . . ."),
        ("0,1,2,3,4\n0,1,0,0,1", ". # . . #"),
        ("2,3\n0,1,0\n0,0,0", ". # . / . . ."),
        ("2\n3\nS.#\n..G", "S . # / . . G"),
        ("#  S\nG  #", "# . . S / G . . #"),
        ("S#\n\n#  G\n## #", "S # . . / . . . . / # . . G / # # . #"),
        ("# # # #\n#   S #\n# G # #", "# # # # / # . S # / # G # #"),
        ("+--+\n|S\n+ G+", "# # # # / # S . . / # . G #"),
        ("┌─┐\nS E\n└─┘", "# # # / S . G / # # #"),
        ("  SFF\n  FHG", "S . . / . H G"),
        ("| S | . |\n|---|---|\n| # | G |", "S . / # G"),
        ('MAP = [\n  "SFF",\n  "FHG",\n]', "S . . / . H G"),
        ('["SFF", "FHG"]', "S . . / . H G"),
        ("grid = np.array([[0, 1, 0],\n    [0, 0, 0]])", ". # . / . . ."),
        ("[[0 1 0]\n [0 0 0]]", ". # . / . . ."),
        ("[['S', ' ', '#'], [' ', ' ', 'G']]", "S . # / . . G"),
        ("type octile\nheight 2\nwidth 4\nmap\n.GS@\nOTW.", ". . . # / # # # ."),
        ("TYPE octile \r\nWIDTH 2\r\nHEIGHT 1\r\nMAP\r\ns,t\r\n", ". #"),
    ],
)
def test_kinds_of_map(text, expected):
    assert drawn(read_map_text(text)) == expected


@pytest.mark.parametrize(
    ("text", "doubts"),
    [
        ("0,0,0,2\n0,1,0,3", "2 1 3"),
        ("#S.*\n#G..", "*"),
        ("#S.X\n#G..", "X"),
        ("S..X\n....", "X"),
        ("S.H\n..G", "H"),
        ("#SS.\n#SG.", "S"),
        ("GGG#\nGGGS", "G"),
        ("#S.@\n#G.#", "@"),
        ("%%%%%%\n%GP .%", "G"),
        ("-----\n|S G|\n-----", "- |"),
        ("XXXW\nXS.G", "X W"),
        ("S,1,0\n0,1,0\n0,1,G", "1 0"),
        ("0,-1,0\n-1,0,10", "-1"),
        ("S,-0.04,-0.04,0\n-0.04,X,-0.04,0", "-0.04"),
        ("#S2.\n#.5G", "2 5"),
        ("0;1,000\nS;X", "1,000"),
        ("0,NaN\n0,1", "NaN"),
        ("0,1\n,\n0,0", "empty"),
        ("  ###\n  S G\n  ###", "empty"),
        ("S,,X,\n,,G,", "empty"),
        ("#abc#\n#S.G#", "a b c"),
    ],
)
def test_doubts_are_named_and_a_legend_settles_them(text, doubts):
    reading = read_map_text(text)
    assert reading.doubts == tuple(doubts.split())
    assert reading.preview().shape == reading.shape
    with pytest.raises(Error, match=re.escape(repr(reading.doubts[0]))) as refusal:
        reading.world()
    example = re.search('--legend "(.*?)"', str(refusal.value))[1]
    assert example == ",".join(f"{symbol}=?" for symbol in doubts.split())
    assert reading.legend.keys().isdisjoint(doubts.split())
    with pytest.raises(Error, match=r"Replace the \?"):
        parse_legend(example)
    assert reading.with_legend(parse_legend(example.replace("?", "hole"))).world().shape == reading.shape


def test_a_legend_for_codes():
    reading = read_map(MAPS / "codes.csv", parse_legend("1=wall,2=goal,3=trap"))
    assert drawn(reading) == ". . . G / . # . X / . . . ."
    assert (reading.name, reading.counts) == ("codes", {"0": 9, "1": 1, "2": 1, "3": 1})
    world = reading.with_legend({3: "hole", "2.0": "-7.5"}).world()
    assert [world.tile_at(row, 3) for row in (0, 1)] == [Tile(-7.5, terminal=True), Tile(0, terminal=True)]
    assert [reading.world().tile_at(row, 3) for row in (0, 1)] == [Tile(1, terminal=True), Tile(-1, terminal=True)]


def test_half_a_swap_of_0_and_1_asks_for_the_other_half():
    assert read_map_text("0,1\n1,1", legend={"0": "wall"}).doubts == ("1",)


def test_a_legend_overrides_a_sure_guess_in_any_letter_case():
    assert drawn(read_map_text("#s g\n####", legend={"G": "trap", " ": "hole"})) == "# S H X / # # # #"
    assert drawn(read_map_text("wW.", legend={"w": "floor", "W": "wall"})) == ". # ."


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("0;1\n0;0", "separated by semicolons"),
        ("0;1\n0;0", "'1' as wall"),
        ("0;1\n0;0", "no goal: paint one"),
        ("0;1\n0;0", "names 'Q', which the map lacks"),
        ("Maze one\nS.G", "above the map is skipped: 'Maze one'"),
        ("S,,\n,G,", "outer column is wholly empty"),
        ("SF\nHG", "slip is 2/3"),
        ("type octile\nheight 9\nwidth 8\nmap\n..\n..", "9×8, which is not the size"),
        ("4,5\nS.G\n...", "4×5, which is not the size"),
    ],
)
def test_the_notes_say_how_it_was_read(text, note):
    assert note in " ".join(read_map_text(text, legend={"Q": "wall"}).notes)


def test_legends_as_typed():
    assert parse_legend(" 1 = Wall, F=goal; *=-2.5 ,==trap,,=hole") == {
        "1": "wall",
        "F": "goal",
        "*": -2.5,
        "=": "trap",
        ",": "hole",
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1=wal", "Did you mean 'wall'"),
        ("1:wall", "reads like"),
        ("1=wall,oops,2=goal", "oops"),
        ("1=wall,1=goal", "two meanings"),
        ("1=inf", "Unknown meaning"),
    ],
)
def test_a_wrong_legend_is_named(text, message):
    with pytest.raises(Error, match=message):
        parse_legend(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no map"),
        (",,\n,,", "no map"),
        ("#####\n#S.G#\n###", "Row 2, '###', has 3 cells; others have 5"),
        ("0,1,0\n0,1\n0,0,0", "Row 1"),
        ("S.#\n..G\n\nS..\n#.G", "one map in each file"),
        ("S\0.\0G\0", "not a text map"),
        ("version 1\n0\tmaps/a.map\t4\t4\t1\t1\t2\t2\t2", "scenario"),
        ((MAPS / "mdp-listing.txt").read_text(), "'transition 1 0 1 4.0 0.5' looks like data"),
        ("discount 0.5\nS..\n..G", "'discount 0.5' looks like data"),
        ("S..\n..G\nlivingReward: -0.04", "looks like data"),
        ("S..\n..G\nbonus = 10", "looks like data"),
        ("S..\n..G\nportal 0 1 1 1", "looks like data"),
        ("swamp,water,swamp\nS,0,0\n0,0,G", "looks like data"),
        ("swamp water swamp\nS 0 0\n0 0 G", "looks like data"),
        ("Dear all,\nthe room has changed\n...\nuntil Monday", "Most of this is not a map: 3 lines"),
        ("Some long story. " * 20 + "\n###", "Most of this is not a map"),
        ("S.G\ntype octile\nheight 1\nwidth 2\nmap\n..", "above the Moving AI header"),
        ('{"gamma": 0.5,\n "P": {"fresh": {"rest": [[1.0, "fresh", 1]]}}}', "JSON"),
        pytest.param(",".join(map(str, range(2000))), "1,000 different symbols", id="many symbols"),
        pytest.param(("." * 2100 + "\n") * 2100, "limit of 4,194,304 cells", id="large"),
        pytest.param("# " + "#" * 100_000 + "\n##" * 100_000, "limit of 4,194,304 cells", id="large once padded"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(Error, match=message):
        read_map_text(text)


PIECES = [*"\n\n\n,,;\t  |\"'[]#.SGFHX01-+*²٣\r\x0c", "2,5", "1e999", "Title", "3 2\n", "type a\nheight 1\nmap\n"]


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=20))
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(Error):
        parse_legend(text)
    try:
        reading = read_map_text(text)
    except Error:
        return
    assert reading.notes
    assert sum(reading.counts.values()) == reading.preview().cells.size
    assert reading.with_legend(reading.legend | dict.fromkeys(reading.doubts, "floor")).world() == reading.preview()
