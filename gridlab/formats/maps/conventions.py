"""Maps whose symbols have a fixed meaning: Moving AI's benchmarks and Pacman's layouts."""

import re
import textwrap

from gridlab.errors import Error, quote
from gridlab.formats.maps import margins
from gridlab.formats.maps.table import EMPTY, Table
from gridlab.formats.maps.text import rows_table, separator_of

_HEADER = re.compile(r"""^(?:[ \t"]*(?:type|height|width)\b.{0,80}\n\s*){2,3}[ \t"]*map[ \t",;]*\n""", re.I | re.M)
_MOVING_AI = {**dict.fromkeys(".gs", "floor"), **dict.fromkeys("@otw", "wall")}
_LAYOUT = re.compile(r"^ *%{3,}+ *\n(?:\n*+ *%[%.oPG1-4 ]*+(?:\n|\Z))++", re.M)


def moving_ai_table(text: str) -> Table | None:
    if not (header := _HEADER.search(text[:2000])):
        return None
    before, lines = text[: header.start()].strip(), margins.without_brackets(text[header.end() :]).split("\n")
    if before and not all(map(margins.is_prose, before.split("\n"))):
        raise Error(f"{quote(before)} stands above the Moving AI header. Remove it, or keep one map in each file.")
    notes = ["It has a Moving AI header.", *margins.skipped(before.splitlines(), lines)]
    sizes = [re.search(rf"{key}\W+(\d+)", header[0], re.I) for key in ("height", "width")]
    separator = separator_of(lines)
    lines = [line for line in lines if not margins.is_blank(line, separator)]
    table = rows_table(lines, separator, notes, tuple(int(it[1]) for it in sizes if it))
    return table.meaning(
        {symbol: _MOVING_AI[symbol.lower()] for symbol in table.symbols if symbol.lower() in _MOVING_AI}
    )


def pacman_table(text: str) -> Table | None:
    """Pacman's game is no world, so what has no plain counterpart is asked for."""
    if not (found := _LAYOUT.search(text)) or found[0].count("P") != 1:
        return None
    around = [line for line in (text[: found.start()] + text[found.end() :]).split("\n") if line.strip()]
    if not all(map(margins.is_prose, around)):
        return None
    lines = list(filter(None, textwrap.dedent(found[0]).split("\n")))
    table = rows_table(lines, "", ["It is a layout of Pacman's.", *margins.skipped(around, lines)])
    dots, hints = table.counts.get(".", 0), {}
    for ghost in "G1234":
        hints[ghost] = f"{ghost} is a ghost, but only the agent moves here: make it a trap that stays put, or floor."
    hints["."] = (
        f"The {dots:,} dots can be goals, where the nearest ends the episode, floor, or coins, which pay once. "
        "Each coin doubles the states."
    )
    hints["o"] = "o is a capsule: make it floor, or a coin."
    return table.meaning({"%": "wall", "P": "start", EMPTY: "floor"} | ({".": "goal"} if dots == 1 else {}), hints)
