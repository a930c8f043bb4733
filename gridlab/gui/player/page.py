"""Reels as one HTML file."""

import base64
import gzip
import html
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gridlab.errors import printable
from gridlab.gui.drawing.pages import Style
from gridlab.gui.player.reels import Reel, reels
from gridlab.gui.player.vectors import Vectors
from gridlab.gui.theme import LIGHT
from gridlab.runs.choice import described
from gridlab.runs.run import Run
from gridlab.runs.snapshot import view_title
from gridlab.wording import exactly

_MOST_BYTES = 1_900_000


def web_page(runs: Mapping[str, Run], view: str, level: int, style: Style, frames: int | None) -> str:
    """It opens at `level`, a place in the runs' units. Unless `frames` is given, it is kept under 2 MB."""
    first, title = next(iter(runs.values())), style.title
    level = min(level, max(len(run.units) for run in runs.values()) - 1)
    made = reels(list(runs.values()), level, view, style, frames)
    names = [printable(name) for name in runs] if len(runs) > 1 else [""]
    while len(data := _packed(made, names, level)) > _MOST_BYTES and not frames:
        if all(len(reel.stills) <= 2 for reel in made):
            break
        made = [reel.halved() if len(reel.stills) > 2 else reel for reel in made]
    world = first.task.mdp.name
    gammas = {exactly(run.task.mdp.gamma) for run in runs.values()}
    about = [world] * (title not in (None, world)) + [described(first.algorithm, first.settings)] * (len(runs) == 1)
    about += [f"γ = {gamma}" for gamma in gammas if len(gammas) == 1] + [view_title(view)] * (view != "values")
    if made[0].stills[0].panes[0].picture is None:
        about.append("Too many states to draw")
    folder = Path(__file__).parent
    parts = {
        "title": html.escape(printable(world if title is None else title)),
        "about": html.escape(printable(" · ".join(about))),
        "colours": "".join(f"--{name}: {value}; " for name, value in vars(LIGHT).items() if isinstance(value, str)),
        "style": (folder / "player.css").read_text("utf-8"),
        "script": (folder / "player.js").read_text("utf-8"),
        "data": data,
    }
    return re.sub(r"\{\{(\w+)}}", lambda name: parts[name[1]], (folder / "player.html").read_text("utf-8"))


def _packed(made: Sequence[Reel], names: list[str], level: int) -> str:
    """A piece of a picture is sent once, and a picture is the list of its pieces' numbers."""
    styles: dict[str, int] = {}
    pieces: dict[tuple[int, str], int] = {}

    def numbered(picture: Vectors | None) -> Any:
        if picture is None:
            return None
        styled = ((styles.setdefault(style, len(styles)), shapes) for style, shapes in picture.pieces)
        return picture.width, picture.height, [pieces.setdefault(piece, len(pieces)) for piece in styled]

    def stills(reel: Reel) -> list[Any]:
        return [
            {
                "label": still.label,
                "step": still.step,
                "panes": [[numbered(one.picture), one.words, numbered(one.diagram)] for one in still.panes],
            }
            for still in reel.stills
        ]

    listed = [{"unit": reel.unit, "note": reel.note, "stills": stills(reel)} for reel in made]
    whole = {"names": names, "level": level, "reels": listed, "styles": [*styles], "pieces": [*pieces]}
    return base64.b64encode(gzip.compress(json.dumps(whole, separators=(",", ":")).encode(), 6, mtime=0)).decode()
