"""Dialogs that make or change a world."""

import functools
import re
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPixmap
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QWidget

from gridlab.engine.settings import SEED
from gridlab.errors import Error, quote
from gridlab.formats.sources import load
from gridlab.formats.world_file import built_in_names
from gridlab.gui.dialogs.form import Form
from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.thumbnails import problem_thumbnail, puzzle_thumbnail, thumbnail
from gridlab.gui.editor.document import Document
from gridlab.gui.panels.slip_pad import SlipPad
from gridlab.gui.theme import Theme
from gridlab.gui.widgets import named
from gridlab.problems import built_in_problems
from gridlab.problems.grid.tile import Tile
from gridlab.problems.grid.world import World
from gridlab.setting import Setting
from gridlab.worlds.generators import GENERATORS

_PICTURE, _PLACE = QSize(132, 78), QSize(152, 118)


def _size_fields(form: Form, shape: tuple[int, int]) -> Callable[[], tuple[int, int]]:
    entries = {name: form.entry(name, side) for name, side in zip(("Rows", "Columns"), shape, strict=True)}

    def read() -> tuple[int, int]:
        rows, columns = (Setting(name, name, "", None, int, 1).check(entry.text()) for name, entry in entries.items())
        return rows, columns

    return read


def new_world(parent: QWidget, use: Callable[[World], object]) -> Form:
    def make() -> None:
        shape, name = size(), kind.currentData()
        use(GENERATORS[name](*shape, SEED.check(seed.text())) if name in GENERATORS else World.empty(*shape))

    form = Form(parent, "New World", "Create", make)
    size = _size_fields(form, (6, 8))
    kind = form.picker("Layout", {"": "Empty"} | {name: name.capitalize() for name in GENERATORS})
    seed = form.entry("Seed", 0)
    seed.setEnabled(False)
    kind.currentIndexChanged.connect(lambda place: seed.setEnabled(place > 0))
    return form


def resize_world(parent: QWidget, document: Document, world: World) -> Form:
    about = "Rows are added or cut at the bottom, and columns at the right."
    form = Form(parent, "Resize", "Resize", lambda: document.commit("Resize", world.resize(*size())), about)
    size = _size_fields(form, world.shape)
    return form


def edit_tile(parent: QWidget, document: Document, world: World, name: str) -> Form:
    def define() -> None:
        keys: dict[str, Any] = {key: box.isChecked() for key, box in boxes.items()}
        keys |= {key: entry.text() for key, entry in words.items()}
        for key, entry in numbers.items():
            if entry.value().strip():
                keys[key] = Setting(entry.accessibleName(), entry.accessibleName(), "", None, float).check(
                    entry.value()
                )
        keys |= {"jump": _pair("Jump", jump.text()), "wind": _pair("Wind", wind.text()) or (0, 0)}
        changed = Tile(**keys, slip=slip.value() if slippery.isChecked() else None)
        document.commit("Change Tile", world.define(name, changed))

    tile = world.tiles[name]
    form = Form(parent, f"Tile {name}", "Change", define, "Every cell of this tile changes with it.")
    numbers = {
        "reward": form.entry("Reward", tile.reward, "the step reward"),
        "noise": form.entry("Noise", tile.noise or None, "standard deviation of the reward"),
    }
    wind = form.entry("Wind", "{}, {}".format(*tile.wind) * any(tile.wind), "rows down, columns right")
    numbers["gust"] = form.entry("Gusts", tile.gust or None, "chance that the wind varies")
    jump = form.entry("Jump to", "{}, {}".format(*tile.jump) if tile.jump else None, "row, column")
    hints = {"key": "a name, such as red", "door": "the name of its key", "label": "the cell's name"}
    words = {key: form.entry(key.capitalize(), getattr(tile, key), hint) for key, hint in hints.items()}
    flags = {"terminal": "Ends the episode", "start": "A start", "restart": "A cliff", "once": "A coin: it pays once"}
    boxes = {key: QCheckBox(title) for key, title in flags.items()}
    for key, box in boxes.items():
        box.setChecked(getattr(tile, key))
        form.fields.addRow("", box)
    slippery, slip = QCheckBox("A slip of its own"), SlipPad()
    form.fields.addRow("", slippery)
    form.fields.addRow("", slip)
    slip.show_slip(world.slip if tile.slip is None else tile.slip)
    slippery.setChecked(tile.slip is not None)
    slip.setVisible(slippery.isChecked())
    slippery.toggled.connect(slip.setVisible)
    return form


def _pair(name: str, text: str) -> tuple[int, int] | None:
    found = re.fullmatch(r"[\s(\[]*(-?\d{1,9})[\s,;]+(-?\d{1,9})[\s)\]]*", text.replace("−", "-"))
    if text.strip() and not found:
        raise Error(f"{name} takes two whole numbers, like 2, 3, not {quote(text)}.")
    return (int(found[1]), int(found[2])) if found else None


def gallery(parent: QWidget, theme: Theme, use: Callable[[str], None]) -> Form:
    form = Form(parent, "Gallery", "Open", lambda: use(shelf.currentItem().data(Qt.ItemDataRole.UserRole)))
    shelf = named(QListWidget(), "Built-in worlds and problems")
    shelf.setViewMode(QListWidget.ViewMode.IconMode)
    shelf.setIconSize(_PICTURE)
    shelf.setMovement(QListWidget.Movement.Static)
    shelf.setResizeMode(QListWidget.ResizeMode.Adjust)
    shelf.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    shelf.setAutoScrollMargin(0)
    for group, exhibits in _exhibits(parent.devicePixelRatioF(), theme).items():
        heading = QListWidgetItem(f"  {group.upper()}", shelf)
        heading.setFlags(Qt.ItemFlag.NoItemFlags)
        heading.setForeground(QColor(theme.soft))
        heading.setFont(glyphs.font(12, bold=True))
        heading.setTextAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        heading.setSizeHint(QSize(10_000, 32))  # so that it has a line to itself
        for name, title, picture in exhibits:
            icon = QIcon(QPixmap.fromImage(picture))
            icon.addPixmap(QPixmap.fromImage(picture), QIcon.Mode.Selected)
            item = QListWidgetItem(icon, title, shelf)
            item.setData(Qt.ItemDataRole.UserRole, name)
            item.setToolTip(name)
            item.setSizeHint(_PLACE)
    shelf.setCurrentRow(1)
    shelf.itemDoubleClicked.connect(form.accept)
    form.fields.addRow(shelf)
    shelf.setMinimumSize(3 * _PLACE.width(), 2 * _PLACE.height())
    form.resize(QSize(8 * _PLACE.width() + 56, 666).boundedTo(parent.screen().availableSize() - QSize(20, 60)))
    shelf.setFocus()
    return form


@functools.lru_cache(2)
def _exhibits(density: float, theme: Theme) -> dict[str, list[tuple[str, str, QImage]]]:
    """Each group's names, titles and pictures. A pixmap must not outlive the application, so these are images."""
    grids = []
    diagrams: list[tuple[str, str, QImage]] = []
    others: list[tuple[str, str, QImage]] = []
    for name in sorted(built_in_names(), key=lambda name: name != "lecture"):
        world = load(name)
        grids.append((name, world.name, thumbnail(world, _PICTURE, density, theme).toImage()))
    for name, known in built_in_problems().items():
        if name != "puzzle":
            mdp = known.made(name, known.preview)
            picture = problem_thumbnail(mdp, _PICTURE, density, theme).toImage()
            (diagrams if mdp.view == "diagram" else others).append((name, known.title, picture))
    others.append(("puzzle", "8-puzzle", puzzle_thumbnail(_PICTURE, density, theme).toImage()))
    return {"Grids": grids, "Small problems, as diagrams": diagrams, "Larger problems": others}
