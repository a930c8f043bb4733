import io
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from openpyxl.styles import Border, PatternFill, Side

import gridlab
from gridlab import disk
from gridlab.classroom.marking import check_table
from gridlab.errors import Error
from gridlab.formats.sources import look_up

MAP = [["Übung 3"], ["S", 0, 0], ["#", "#", 0], ["G", 0, 0]]
HEADER = ["state", "action", "probability", "next_state", "reward"]
CAR = [HEADER, ["kühl", "fahren", 0.5, "kühl", 2], ["kühl", "fahren", 0.5, "heiß", 0], ["kühl", "ruhen", 1, "heiß", 1]]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def workbook(rows, name="t.xlsx", change=lambda book: None):
    book = openpyxl.Workbook()
    for y, row in enumerate(rows):
        for x, value in enumerate(row):
            book.active.cell(y + 2, x + 3, value)
    change(book)
    book.save(name)
    return name


def text(separator, encoding):
    def save(rows, name="t"):
        mark = "," if separator == ";" else "."
        lines = (separator.join(str(cell).replace(".", mark) for cell in row) + "\r\n" for row in rows)
        Path(f"{name}.csv").write_bytes("".join(lines).encode(encoding))
        return f"{name}.csv"

    return save


@pytest.mark.parametrize(
    "save",
    [
        lambda rows, name="t": workbook(rows, f"{name}.xlsx"),
        text(";", "cp1252"),
        text("\t", "utf-16"),
        text(",", "utf-8-sig"),
    ],
    ids=["workbook", "western", "unicode", "BOM"],
)
def test_every_table_as_excel_saves_it(save):
    world = gridlab.load(save(MAP))
    assert gridlab.solve(world).values[0, 0] == pytest.approx(0.9**5)
    values = [[0.59, 0.66, 0.73], ["#", "#", 0.81], [0, 1, 0.9]]
    assert check_table(save(values), world).passed
    car = gridlab.load(save(CAR))
    assert gridlab.solve(car).value("kühl") == pytest.approx(1 / 0.55)
    policy = save([["state", "action"], ["kühl", "ruhen"]])
    assert gridlab.evaluate(car, policy=policy).value("kühl") == pytest.approx(1)
    moves = save([["state", "action", "reward", "next_state"], ["kühl", "ruhen", 1, "heiß"]])
    start = save([["state", "value"], ["kühl", 2.5]], "start")
    assert gridlab.run(car, "td0", replay=moves, init=start, alpha=0.5).values[0] == pytest.approx(1.75)


@pytest.mark.parametrize(
    ("encoding", "typed"),
    [
        *[("utf-8", it) for it in ("", "é", "S·G", "→ ↓", "−1", "█S█", "+AB-+10-", "~{S~}", "a" * 300_000 + "é")],
        *[("cp1252", it) for it in ("é", "S;·;G", "S,0,–1", "3×3\r\nS,0", "S;\xa0;0", "s,a,r,s’", "Niño", "café;1,5")],
        ("cp1250", "Łukasz Wójcik\r\nMałgorzata Dąbrowska"),
        ("cp1251", "Лабиринт\r\nS;0;G"),
        ("cp1253", "Λαβύρινθος\r\nS;0;G"),
        ("cp932", "迷路の地図\r\nS,0,G"),
        ("utf-16", "1"),
        ("utf-16-le", "S\t0\t0\r\n0\t0\tG\r\n"),
    ],
    ids=lambda it: ascii(it[:12]),
)
def test_short_texts_are_decoded(encoding, typed):
    found, notes = disk.decode(typed.encode(encoding), "t")
    assert (found, bool(notes)) == (typed, encoding != "utf-8")


def test_an_encoding_is_named(caplog):
    assert "The text is read as Windows-1252." in look_up(text(";", "cp1252")(MAP)).notes
    car = look_up(text("\t", "utf-16")(CAR))
    assert "The text is read as UTF-16." in car.notes
    gridlab.evaluate(car.compile(), policy=text("\t", "utf-16")([["state", "action"], ["kühl", "ruhen"]]))
    assert caplog.messages == ["t.csv: The text is read as UTF-16."]


def test_a_world_file_in_another_encoding_keeps_its_comments():
    Path("w.toml").write_text("# Übung\nmap = '''\nS .\n'''\n", "utf-16")
    gridlab.save(gridlab.load("w.toml").replace(gamma=0.5), "w.toml")
    assert "# Übung" in Path("w.toml").read_text("utf-8")


def test_filled_cells_are_not_lost():
    def paint(book):
        book.active["D2"].fill = PatternFill("solid", fgColor="000000")
        book.active["D3"].fill = PatternFill("solid", fgColor="FF0000")

    reading = look_up(workbook([["S"], [], [None, None, "G"]], change=paint))
    assert (reading.shape, reading.legend["█"], reading.doubts) == ((3, 3), "wall", ("@2",))
    assert "In the map, █ is the colour of D2 and @2 is the colour of D3." in reading.notes


def test_a_fill_behind_a_symbol_is_not_lost():
    def paint(book):
        for place in ("C2", "C3", "D3"):
            book.active[place].fill = PatternFill("solid", fgColor="000000")

    name = workbook([["S", 0, 0], [0, 0, 0], ["G", 0, 0]], change=paint)
    assert look_up(name).doubts == ("0█",)
    assert np.argwhere(gridlab.load(name, "0█=wall").walls).tolist() == [[1, 0], [1, 1]]


def merging(*areas):
    return lambda book: [book.active.merge_cells(area) for area in areas]


def test_merged_cells_all_hold_what_they_show():
    rows = [["Labyrinth"], ["S"], ["block"], ["G", None, None, "block"]]
    world = gridlab.load(workbook(rows, change=merging("C2:F2", "C4:E4")))
    assert world.walls.tolist() == [[0, 0, 0, 0], [1, 1, 1, 0], [0, 0, 0, 1]]
    car = gridlab.load(workbook(CAR, change=merging("C3:C5", "D3:D4")))
    assert gridlab.solve(car).value("kühl") == pytest.approx(1 / 0.55)


def test_a_sheet_of_notes_is_named_and_not_asked_about():
    name = workbook(
        [["Read me first"], ["The maze is on the next sheet"]],
        change=lambda book: book.create_sheet("Maze").append(["S", "G"]),
    )
    with pytest.raises(Error, match=r"no map.*'Sheet' is read, and not 'Maze'"):
        gridlab.load(name)


def test_empty_rows_below_values_and_three_lines_above_a_map():
    world = gridlab.load(text(",", "utf-8")([["Maze"], ["Made by hand"], ["For Monday"], ["S", 0], ["#", "G"]]))
    assert check_table(text(";", "utf-8")([[0.9, 1], ["", 0], ["", ""], ["", ""]]), world).passed


@pytest.mark.parametrize(
    "typed", ["M = [0 0 0; 0 1 0];", "-------------\n|   |   |   |\n-------------\n|   | # |   |\n-------------"]
)
def test_maps_as_programs_print_them(typed):
    Path("m.txt").write_text(typed)
    assert gridlab.load("m.txt").walls.tolist() == [[0, 0, 0], [0, 1, 0]]


def test_json_in_a_fence_is_read_and_a_comment_is_named():
    typed = '{"gamma": 0.5, "P": {"a": {"go": [[1, "a", 1]]}}}'
    Path("a.json").write_text(f"```json\n{typed}\n```\n")
    assert gridlab.solve(gridlab.load("a.json")).value("a") == pytest.approx(2)
    Path("a.json").write_text(f"// one state\n{typed}")
    with pytest.raises(Error, match=r"Not valid JSON.*line 1"):
        gridlab.load("a.json")


@pytest.mark.parametrize("cell", ["checked", "NaN"])
def test_a_bad_feature_is_named_with_its_line_and_column(cell):
    features = text(",", "utf-8")([["row", "col", "x1", "Remarks"], [0, 0, 1, cell]])
    with pytest.raises(Error, match=f"line 2: '{cell}'.*'Remarks'"):
        gridlab.run("four-by-three", "td0", features=features, episodes=1)


def test_the_sheet_that_was_open_is_read_and_named():
    def add(book):
        book.create_sheet("Second").append(["S", 0, "G"])
        book.active = 1

    reading = look_up(workbook(MAP, change=add))
    assert reading.shape == (1, 3)
    assert "The sheet 'Second' is read, and not 'Sheet'." in reading.notes


def test_a_formula_without_a_result_is_not_an_empty_cell():
    with pytest.raises(Error, match="formula in D2 has no result"):
        look_up(workbook([["S", "=1-2", "G"]]))


def _arrays():
    np.savez(file := io.BytesIO(), P=np.eye(2))
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "what"),
    [
        ("a.json", b'{"width": 3, "walls": [[0, 1]]}', "JSON with named fields"),
        ("a.json", b'[{"x": 1}]', "JSON with named fields"),
        ("a.yml", b"a: 1", "YAML"),
        ("a.txt", b"name: maze\nwalls:\n  - [0, 1]\n", "YAML"),
        ("a.npz", _arrays(), "NumPy"),
        ("a.dat", _arrays(), "NumPy"),
        ("tiger.95", b"# tiger\ndiscount: 0.95\nvalues: reward\nstates: 2\nobservations: 2\n", "a POMDP"),
        ("a.txt", b"%PDF-1.4\n\xff\xfe", "a PDF"),
        ("a.txt", b"import numpy as np\n\nV = np.zeros(3)\n", "source code"),
        ("a.java", b"int x;", "source code"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
        ("a.svg", b"<svg/>", "save it as PNG"),
        ("a.bin", bytes(range(256)), "not text"),
        ("a.xlsx", b"PK\3\4\xff", "workbook is damaged"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_other_kinds_are_named(name, data, what):
    Path(name).write_bytes(data)
    with pytest.raises(Error, match=what) as refusal:
        gridlab.load(name)
    assert "legend" not in str(refusal.value)


def test_a_map_is_read_once(monkeypatch):
    read, real = [], disk.read_bytes
    monkeypatch.setattr(disk, "read_bytes", lambda path: read.append(path) or real(path))
    look_up(text(",", "utf-8")(MAP))
    assert len(read) == 1


@pytest.mark.parametrize(
    ("rows", "shape"), [([["S", None, "G"], [None, "#"]], (3, 4)), ([["S", 0, "G"], [0, "#", 0]], (2, 3))]
)
def test_ruled_cells_belong_to_a_map_whose_floor_is_left_empty(rows, shape):
    def rule(book):
        for row in book.active["C2:F4"]:
            for cell in row:
                cell.border = Border(*[Side("thin")] * 4)

    assert gridlab.load(workbook(rows, change=rule)).shape == shape


@pytest.mark.parametrize("place", ["A1", "C1", "K1", "A8", "K8"])
def test_text_outside_a_sheets_map_adds_no_column(place):
    def write(book):
        book.active[place] = "Homework maze"

    world = gridlab.load(workbook([["S", None, None, "#"], ["#", None, "#"], [None, None, None, "G"]], change=write))
    assert world.walls.tolist() == [[0, 0, 0, 1], [1, 0, 1, 0], [0, 0, 0, 0]]
