"""A drawing as pieces of SVG, so that pictures can share those that have not changed."""

import functools
import html
import re
from typing import NamedTuple

from PySide6.QtCore import QSize
from PySide6.QtGui import QFontMetricsF

from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.paper import Drawing, page

# Qt writes a flat row of groups, one for each change of pen, brush or font, and most of them are empty.
_GROUP = re.compile(r"<g ([^>]*)>\s*((?:<(?!g |/g>)[^<]*)+)</g>")
_TEXT = re.compile(r'(<text [^>]*?) x="([^"]+)"([^>]*font-size="([\d.]+)" font-weight="(\d+)"[^>]*>)([^<]*)')
_FONT = re.compile(r'\s*font-[a-z]+="[^"]*"')


class Vectors(NamedTuple):
    width: int
    height: int
    pieces: list[tuple[str, str]]
    """Each one's style and shapes."""


def vectors(size: QSize, draw: Drawing) -> Vectors:
    groups = _GROUP.findall(page(size, draw, ".svg").decode())
    return Vectors(size.width(), size.height(), list(map(_piece, groups)))


@functools.lru_cache(20_000)  # most pieces are those of the picture before, and so share its memory too
def _piece(group: tuple[str, str]) -> tuple[str, str]:
    style, shapes = group
    return _FONT.sub("", style), _TEXT.sub(_centred, shapes)


def _centred(found: re.Match[str]) -> str:
    """Qt places text by its left end, which would be off centre in the reader's font."""
    start, x, rest, pixels, weight, words = found.groups()
    width = QFontMetricsF(glyphs.font(int(float(pixels)), int(weight) > 400)).horizontalAdvance(html.unescape(words))
    return f'{start} text-anchor="middle" x="{float(x) + width / 2:.1f}"{rest}{words}'
