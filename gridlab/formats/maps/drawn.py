"""Mazes that are typed with corners and edges, such as +--+, _| or ┌─┐. Their walls lie between the cells."""

import itertools
import re
import unicodedata

import numpy as np

from gridlab.errors import Error, quote
from gridlab.formats.maps import margins
from gridlab.formats.maps.edges import is_ruled, with_edges
from gridlab.formats.maps.guess import guessed
from gridlab.formats.maps.table import EMPTY, Table, check_symbols, symbol_of
from gridlab.problems.grid.layout import check_size

_FLAT, _UPRIGHT, _POST = "-=–—─━═", "|│┃║", "+o*.:·•#O┌-╋╒-╰╴-╿"
_CORNER, _LINES = "+┌-╋╒-╰╴-╿", f"[{_FLAT}{_UPRIGHT}{_POST} ]"
_RULE = re.compile(
    rf"\s*+(?:[{_POST}](?=.*[{_FLAT}]){_LINES}*+(?:\S{_LINES}++){{0,2}}|(?=.*[{_CORNER}][{_FLAT}])[{_UPRIGHT}]{_LINES}++)"
)
"""A line of corners and edges, with room for a mark or two in its gaps."""
_ROOF = re.compile(r"(?=.*_.*_)[ _.,]+")
_TAXI = re.compile(r" *\|(?:.[:|])++")
_STRAY = re.compile(rf"[{_UPRIGHT}─-╿]|[-=]{{2}}")


def drawn_table(text: str) -> Table | None:
    if not re.search(f"[{_UPRIGHT}]", text):
        return None
    lines = [line.rstrip() for line in margins.without_brackets(text).expandtabs().split("\n")]
    if len(lines) > 3 and not any(lines[1::2]):  # double spaced
        lines = lines[::2]
    lines = _with_corners(lines)
    barred = [place for place, line in enumerate(lines) if re.search(f"[{_UPRIGHT}]", line)]
    rules = [place for place, line in enumerate(lines) if _RULE.fullmatch(line)]
    if not barred or len(lines) * max(map(len, lines)) > 2**26:
        return None
    if len(rules) > 1:
        first, past = rules[0], rules[-1] + 1
        body = _with_rules(lines[first:past])
    elif barred[0] and _ROOF.fullmatch(lines[barred[0] - 1]):
        first, past = barred[0] - 1, barred[-1] + 1
        body = _from_underscores(lines[first:past])
    else:
        return None
    around = [line for line in lines[:first] + lines[past:] if line]
    if not body or not (found := _read(body)):
        return None
    for line in around:
        if re.search(f"[{_UPRIGHT}]", line):
            raise Error(f"The line {quote(line.strip())} lies outside the maze's border. Is a line of it missing?")
    table, flat, upright, beside = found
    # Words or arrows beside a gap may say that the way leads backwards.
    pointing = any(not margins.is_prose(it) or re.search(r"(?i)start|entr|exit|goal|end|finish", it) for it in around)
    table = table.noting(*margins.skipped(around + beside, body))
    return with_edges(table, flat, upright, sure=not (pointing or beside))


def _with_corners(lines: list[str]) -> list[str]:
    """Programs print a table as rows of bars between plain lines of dashes. Those get corners where the bars stand."""
    rules = [place for place, line in enumerate(lines) if re.fullmatch(" *-{5,}", line)]
    rows = {re.sub("[^|]", "-", lines[place + 1]).replace("|", "+").rstrip("-") for place in rules[:-1]}
    if len(rows) != 1 or set(np.diff(rules)) != {2} or not (rule := rows.pop()).startswith("+"):
        return lines
    ruled = lines.copy()
    ruled[rules[0] : rules[-1] + 1 : 2] = [rule] * len(rules)
    return ruled


def _with_rules(lines: list[str]) -> list[str]:
    """Put in the lines that two short forms leave out: Taxi's between the rows, and those between rows of corners."""
    inner = lines[1:-1]
    if ":" in "".join(inner) and all(map(_TAXI.fullmatch, inner)):
        posts = re.sub("[^:|]", " ", inner[0]).replace("|", "+").replace(":", "+")
        return [lines[0], *[it for line in inner for it in (line.replace(":", " "), posts)][:-1], lines[-1]]
    signs = set("".join(lines)) - {" "}
    if all("─" <= sign <= "╿" for sign in signs) and any(re.search("[─━═]", line) for line in lines[1::2]):
        down = {ord(sign): "│" if re.search("DOWN|VERTICAL", unicodedata.name(sign)) else " " for sign in signs}
        return [it for line in lines for it in (line, line.translate(down))][:-1]
    return lines


def _from_underscores(lines: list[str]) -> list[str]:
    """The same maze with corners and edges. An underscore is the wall below its cell."""
    bars = sorted({found.start() for line in lines for found in re.finditer(r"\|", line)})
    pitch = int(np.gcd.reduce(np.diff(bars)))
    made: list[str] = []
    if pitch < 2 or len(bars) < 3:
        return []
    for line in lines:
        parts = [line.ljust(bars[-1])[left + 1 : left + pitch] for left in range(bars[0], bars[-1], pitch)]
        made.append(re.sub("[_.,]" if not made else "_", " ", line))
        made.append(" " * bars[0] + "+" + "".join(("-" if "_" in it else " ") * (pitch - 1) + "+" for it in parts))
    return made[1:]


def _read(lines: list[str]) -> tuple[Table, np.ndarray, np.ndarray, list[str]] | None:
    """The cells, the flat and the upright edges, and the text beside them. None if the lines form no lattice."""
    rules = [place for place, line in enumerate(lines) if _RULE.fullmatch(line) or re.fullmatch(r"[ +]*\+", line)]
    signs = "".join(re.escape(lines[place].lstrip()[0]) for place in rules)
    posts = {it.start() for place in rules for it in re.finditer(f"[{_CORNER}{signs}]", lines[place])}
    columns = sorted(posts | {it.start() for line in lines for it in re.finditer(f"[{_UPRIGHT}]", line)})
    if len(rules) < 2 or len(columns) < 2:
        return None
    down, across = int(np.gcd.reduce(np.diff(rules))), int(np.gcd.reduce(np.diff(columns)))
    lines = [line.ljust(columns[-1] + 1) for line in lines]
    if all(line[column] != " " and line[column] not in _FLAT for line in lines for column in columns):
        across = int(np.diff(columns).min())  # a ruled table, whose columns may differ in width
    else:
        columns = list(range(columns[0], columns[-1] + 1, across))
    rows = list(range(rules[0], rules[-1] + 1, down))
    if down < 2 or len(rows) + len(columns) < 5:
        return None  # walls that are cells, or one frame around a map
    try:
        if across < 2:
            raise Error("The corners and bars of this maze do not line up. Was it typed in a font of fixed width?")
        return _cells(lines, rows, columns)
    except Error:
        if down == 2 and (across > 1 or rules == rows):
            raise
        return None  # rooms, whose walls are cells


def _cells(lines: list[str], rows: list[int], columns: list[int]) -> tuple[Table, np.ndarray, np.ndarray, list[str]]:
    height, width = len(rows) - 1, len(columns) - 1
    check_size(height, width)
    if any(lines[at + 1].isspace() for at in rows[:-1]):
        raise Error("An empty line parts this maze. Remove it, or keep one maze in each file.")
    spans, bands = ([slice(low + 1, high) for low, high in itertools.pairwise(it)] for it in (columns, rows))
    cells = [[" ".join(line[span] for line in lines[band]) for span in spans] for band in bands]
    between: set[str] = set()

    def walled(edge: str, signs: str, row: int, column: int, outer: bool) -> bool:
        if not edge.strip(signs):
            return True
        row, column = min(row, height - 1), min(column, width - 1)
        if edge.isspace():
            return False
        if set(edge) & set(_FLAT + _UPRIGHT):
            raise Error(f"The wall {quote(edge)} beside cell ({row}, {column}) is neither whole nor absent.")
        if outer and edge.strip() not in cells[row][column]:  # a mark in a gap of the border
            cells[row][column] += " " + edge
        between.update(edge.replace(" ", ""))
        return False

    flat = [
        [walled(lines[at][span], _FLAT, row, column, row in (0, height)) for column, span in enumerate(spans)]
        for row, at in enumerate(rows)
    ]
    edges = ([("".join(line[at] for line in lines[band])) for at in columns] for band in bands)
    upright = [
        [walled(edge, _UPRIGHT, row, column, column in (0, width)) for column, edge in enumerate(line)]
        for row, line in enumerate(edges)
    ]
    spellings = {cell: _symbol(cell) for cell in dict.fromkeys(itertools.chain(*cells))}
    for sign in between.difference(*spellings):
        raise Error(f"{quote(sign)} stands between two cells, and is no wall that GridLab knows.")
    for cell in filter(_STRAY.search, spellings):
        raise Error(f"A cell holds {quote(cell.strip())}, so the walls of this maze do not line up.")
    places = {symbol: place for place, symbol in enumerate(dict.fromkeys(spellings.values()))}
    check_symbols(len(places))
    codes = np.array([[places[spellings[cell]] for cell in row] for row in cells], np.int32)
    walls = np.array(flat), np.array(upright)
    # Where lines are the walls, these are more likely a player, a treasure or the cells' numbers.
    suspects = frozenset(() if is_ruled(*walls) else "xXwW@123456789")
    beside = [it for line in lines for part in (line[: columns[0]], line[columns[-1] + 1 :]) if (it := part.strip())]
    return guessed(Table(codes, tuple(places), "sheet", (), suspects)), *walls, beside


def _symbol(cell: str) -> str:
    signs = set(cell) - {" "}
    if len(signs) == 1 and not (sign := signs.pop()).isdigit():  # such as ### or * *
        return sign
    return symbol_of("·".join(cell.split())) if cell.strip() else EMPTY
