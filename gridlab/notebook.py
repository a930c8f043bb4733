"""How a notebook shows things: as a picture where there is one, and else as text of a modest size."""

import html
import sys
from typing import Any

from gridlab.errors import Error

_MOST_LINES, _WIDEST = 60, 400


class Pictured:
    def _repr_png_(self) -> bytes | None:
        """A notebook asks the object itself, which goes to the public `picture` like any script."""
        try:
            return bytes(sys.modules["gridlab"].picture(self))
        except Error:  # it cannot be drawn, or Qt cannot start: the notebook then shows the text
            return None


class Picture(bytes):
    """The bytes of a PNG, SVG or PDF file."""

    @property
    def kind(self) -> str:
        return "PNG" if self.startswith(b"\x89PNG") else "PDF" if self.startswith(b"%PDF") else "SVG"

    def _repr_png_(self) -> bytes | None:
        return bytes(self) if self.kind == "PNG" else None

    def _repr_svg_(self) -> str | None:
        return self.decode() if self.kind == "SVG" else None

    def __repr__(self) -> str:
        return f"<{self.kind} picture, {len(self):,} bytes>"

    __str__ = __repr__


class Player:
    """A web page that plays a run. A frame keeps its keys, style and script apart from the notebook's."""

    def __init__(self, page: str) -> None:
        self.html = page

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 480px; border: 0"
        return f'<iframe title="A run in GridLab" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'

    def __repr__(self) -> str:
        return '<A run that a notebook plays. For a file: gridlab.animate(result, "run.html")>'


def abridged(thing: Any) -> str:
    """Its text, without the middle of what is too long to read."""
    lines = str(thing).splitlines()
    if len(lines) > _MOST_LINES:
        half = _MOST_LINES // 2
        lines[half:-half] = [f"… {len(lines) - _MOST_LINES:,} more lines …"]
    half = _WIDEST // 2
    return "\n".join(line if len(line) <= _WIDEST else f"{line[:half]} … {line[-half:]}" for line in lines)
