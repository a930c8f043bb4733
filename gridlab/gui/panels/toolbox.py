"""Tools, brushes, and the palette of this world's tiles."""

import dataclasses
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QGridLayout, QListWidget, QListWidgetItem, QSizePolicy, QWidget

from gridlab.engine.setting import Setting
from gridlab.errors import Error
from gridlab.gui.drawing.icons import icon
from gridlab.gui.drawing.thumbnails import tile_thumbnail
from gridlab.gui.editor.brushes import BASIC, BRUSHES, Brush
from gridlab.gui.editor.editor import Editor
from gridlab.gui.editor.tools import TOOLS
from gridlab.gui.menus.commands import Commands
from gridlab.gui.theme import LIGHT, Theme
from gridlab.gui.widgets import Button, Entry, Fold, column, holding, label, named, row, tip
from gridlab.problems.grid.directions import ARROWS, STEPS
from gridlab.problems.grid.tile import FLOOR, WALL, Tile

_ICONS = ("eraser", "jump", "policy", "behaviour")
"""The brushes that have no tile to show."""
_MOST_TILES = 200


class Toolbox(QWidget):
    def __init__(self, editor: Editor, commands: Commands, edit_tile: Callable[[str], None]) -> None:
        super().__init__()
        self._editor, self._commands, self._theme = editor, commands, LIGHT
        self._listed: object = None
        self._drawn: dict[str, object] = {}
        tools = [Button.of(commands[tool.title]) for tool in TOOLS.values() if tool.title]
        basic, further = QGridLayout(), QGridLayout()
        for place, brush in enumerate(BRUSHES.values()):
            button = Button.of(commands[brush.title], words=True)
            button.setIconSize(QSize(26, 26))
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            commands[brush.title].setToolTip(tip(f"{brush.title} ({brush.key}). {brush.help}"))
            grid = basic if place < BASIC else further
            grid.setSpacing(2)
            grid.addWidget(button, *divmod(place % BASIC, 2))

        self.amount, self._amount_label = Entry("Amount of the brush", "step"), label()
        self.amount.entered.connect(self._set_amount)
        self._amount_row = holding(row(self._amount_label, self.amount))
        pad, self.arrows = QGridLayout(), {}
        pad.setSpacing(0)
        for name, (down, right) in STEPS.items():
            button = self.arrows[name] = Button(ARROWS[name], lambda name=name: self._turn(name))  # type: ignore[misc]
            button.setCheckable(True)
            button.setAccessibleName(name)
            button.setMinimumWidth(28)
            pad.addWidget(button, down + 1, right + 1)
        self._pad_help = label(role="help", wrap=True)
        self._pad = holding(row(pad, self._pad_help))

        self.tiles = named(QListWidget(), "Tiles of this world")
        self.tiles.setFixedHeight(96)
        self.tiles.setIconSize(QSize(20, 20))
        self.tiles.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.tiles.currentItemChanged.connect(lambda item: editor.take_tile(_name(item)) if item else None)
        self.tiles.itemClicked.connect(lambda item: editor.take_tile(_name(item)))
        self.tiles.itemActivated.connect(lambda item: edit_tile(_name(item)))
        self.change = Button("Change…", lambda: edit_tile(editor.brush.name), "link")
        more = column(further, row(label("TILES", "heading"), None, self.change), self.tiles, spacing=4)
        self.fold = Fold("brushes", holding(more))
        self.setLayout(
            column(
                label("PAINT", "heading"),
                row(*tools, spacing=0),
                basic,
                self.fold,
                self._amount_row,
                self._pad,
                spacing=4,
            )
        )
        editor.changed.connect(self._refresh)
        editor.document.changed.connect(self._list_tiles)

    def restyle(self, theme: Theme) -> None:
        self._theme, self._listed, self._drawn = theme, None, {}
        self._refresh()
        self._list_tiles()

    def _refresh(self) -> None:
        editor, brush = self._editor, self._editor.brush
        for name, tool in TOOLS.items():
            if tool.title:
                self._commands[tool.title].setChecked(name == editor.tool)
        for kind in BRUSHES:
            one = editor.brushes[kind]
            self._commands[one.title].setChecked(kind == brush.kind)
            if self._drawn.get(kind) != one:
                self._drawn[kind] = one
                picture = icon(kind, self._theme.ink) if kind in _ICONS else tile_thumbnail(_tile(one), self._theme)
                self._commands[one.title].setIcon(picture)
        if brush.kind not in list(BRUSHES)[:BASIC]:
            self.fold.link.setChecked(True)
        self.change.setEnabled(brush.kind == "tile")
        self._amount_row.setVisible(brush.kind in BRUSHES and BRUSHES[brush.kind].amount is not None)
        self._amount_label.setText("Strength" if brush.kind == "wind" else f"{brush.title} pays")
        if not self.amount.isModified():
            self.amount.show_value(brush.amount)
        self._pad.setVisible(brush.directions is not None)
        self._pad_help.setText(
            "Pick several for an even choice, or none for all." if brush.layer else "Where it blows."
        )
        world = editor.document.world
        for name, button in self.arrows.items():
            button.setChecked(name in (brush.directions or ()))
            button.setEnabled(
                button.isChecked() or (name in world.actions if brush.layer and world else name != "stay")
            )

    def _list_tiles(self) -> None:
        world = self._editor.document.world
        tiles = {name: tile for name, tile in world.tiles.items() if name not in (FLOOR, WALL)} if world else {}
        if tiles != self._listed:
            self._listed = tiles
            self.tiles.blockSignals(True)
            self.tiles.clear()
            for name, tile in list(tiles.items())[:_MOST_TILES]:
                item = QListWidgetItem(tile_thumbnail(tile, self._theme), f"{name}  {tile.describe()}", self.tiles)
                item.setData(Qt.ItemDataRole.UserRole, name)
                item.setToolTip(tip(item.text()))
            self.tiles.blockSignals(False)

    def _set_amount(self, text: str) -> None:
        brush = self._editor.brush
        wind = Setting("Strength", "", "", 1, int, 1, 10**6)
        try:
            amount = (wind if brush.kind == "wind" else Setting("A reward", "", "", None, float)).check(text or None)
        except Error as problem:
            self._editor.refused.emit(str(problem))
            amount = brush.amount
        self._editor.take_brush(dataclasses.replace(brush, amount=amount))

    def _turn(self, name: str) -> None:
        brush = self._editor.brush
        chosen = tuple(one for one, button in self.arrows.items() if button.isChecked()) if brush.layer else (name,)
        self._editor.take_brush(dataclasses.replace(brush, directions=chosen))


def _name(item: QListWidgetItem) -> str:
    return str(item.data(Qt.ItemDataRole.UserRole))


def _tile(brush: Brush) -> Tile | None:
    made = brush.tile()
    return made if isinstance(made, Tile) else None if made == WALL else Tile(start=True)
