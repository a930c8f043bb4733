"""What separates the cells of a table in text, and which of its lines hold no cells."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import Any

from gridlab.errors import Error, quote

NAMES = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
_MARKUP = re.compile(r'```|"?sep=|(?=[-+=|:_\s─-╿–—−]+$).*?(?:[-=_─═–—−]{2}|\|:?-:?\|)')


def separators(lines: Sequence[str]) -> list[str]:
    """All of them, the likeliest first. A reader that knows what the table must hold can try them in turn."""
    text = "\n".join(lines)

    def unlikely(mark: str) -> bool:
        counts = [line.count(mark) for line in lines]
        if mark == "\t" and not re.search(r"[^\s,;] *\t[\t ]*[^\s,;]", text) and re.search(r"\S\S", text):
            return True  # padding, at the ends of lines or beside another separator
        if mark == "|" and (len(set(counts)) > 1 or not all("|" in line.strip("| ") for line in lines)):
            return True  # the walls of a maze
        if mark == "," and re.search(r"[^\s,\"'] +[^\s,\"']", text) and not re.search(r"\D,|,\D", text):
            return True  # decimal commas between spaces
        return mark != " " and 2 * sum(map(bool, counts)) <= len(lines)

    return sorted(NAMES, key=unlikely)


def split_lines(lines: Iterable[str], separator: str) -> Any:
    """A CSV reader, in which a quoted cell may run over several lines."""
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def split(line: str, separator: str, most: int = -1) -> list[str]:
    """A line's cells. After `most` of them, the rest may stay in one piece."""
    if separator == " " or '"' not in line:
        return line.split(None if separator == " " else separator, most)
    try:
        return next(split_lines([line], separator))
    except csv.Error:
        raise Error(f"The row {quote(line)} has a quote that does not close.") from None


def is_markup(line: str) -> bool:
    """Whether it is Markdown's fence, Excel's sep= line or a drawn rule."""
    return bool(_MARKUP.match(line))


def without_markup(text: str) -> str:
    """For a table in which dashes may be cells: markup goes only from where Markdown and Excel put it."""
    text = re.sub(r"\A\s*+```\w*\r?\n|\n```\s*+\Z", "", text) if "```" in text else text
    text = re.sub(r'\A"?sep=.*\n', "", text)
    return re.sub(r"\A(\|.*)\n\|(?: ?:?-{3,}:? ?\|){2,}(?=\n)", r"\1", text)
