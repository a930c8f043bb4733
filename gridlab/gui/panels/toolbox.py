"""Tools, brushes, and the palette of this world's tiles."""

import dataclasses
import functools

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QListWidget, QListWidgetItem, QSizePolicy, QWidget

from gridlab.gui.drawing.icons import icon
from gridlab.gui.drawing.thumbnails import tile_thumbnail
from gridlab.gui.editor.brushes import BASIC, BRUSHES, Brush
from gridlab.gui.editor.editor import Editor
from gridlab.gui.editor.grid import REWARD
from gridlab.gui.editor.tools import TOOLS
from gridlab.gui.panels.brush_fields import BrushFields
from gridlab.gui.theme import LIGHT, Theme
from gridlab.gui.widgets import ArrowPad, Button, Command, Entry, Fold, column, holding, label, named, row, tip
from gridlab.problems.grid.directions import ARROWS
from gridlab.problems.grid.tile import FLOOR, WALL, Tile
from gridlab.problems.grid.world import LAYERS
from gridlab.setting import Setting

_ICONS = ("eraser", "thin wall", "jump", "policy", "behaviour")
"""The brushes that have no tile to show."""
_ACROSS = 4
"""Of the further brushes, a row is the ground, a row things, and a row what is written on the cells."""
_MOST_TILES = 200
_STRENGTH = Setting("Strength", "", "", 1, int, 1, 10**6)
_CHANCE = Setting("A chance", "", "", None, float, 0, 1)
_EPSILON = Setting(
    "ε", "Soften by ε", "The chance of any action in place of a painted one, in all cells.", 0.0, float, 0, 1
)


class Toolbox(QWidget):
    tile_wanted = Signal(str)

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._theme = editor, LIGHT
        self._listed: object = None
        self._held = ""
        self._drawn: dict[str, object] = {}
        self.tools = {name: Command(self, one.title, one.key, name, False) for name, one in TOOLS.items() if one.title}
        self.brushes = {kind: Command(self, one.title, one.key, checked=False) for kind, one in BRUSHES.items()}
        basic, further = QGridLayout(), QGridLayout()
        for place, brush in enumerate(BRUSHES.values()):
            button = Button.of(self.brushes[brush.kind], words=True)
            button.setIconSize(QSize(26, 26))
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self.brushes[brush.kind].setToolTip(tip(f"{brush.title} ({brush.key}). {brush.help}"))
            if place < BASIC:
                basic.addWidget(button, *divmod(place, 2))
                continue
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            button.setProperty("role", "brush")
            button.setIconSize(QSize(24, 24))
            further.addWidget(button, *divmod(place - BASIC, _ACROSS))
        basic.setSpacing(2)
        further.setSpacing(0)
        further.setContentsMargins(0, 0, 0, 0)

        self.amount, self._amount_label = Entry("Amount of the brush", "step"), label()
        self.amount.entered.connect(self._set_amount)
        self._amount_row = holding(row(self._amount_label, self.amount))
        pad = ArrowPad(self._turn, spacing=0)
        self.arrows, self._pad_help = pad.buttons, label(role="help", wrap=True)
        self.fields = BrushFields(editor)
        self._pad = holding(row(pad, column(self._pad_help, self.fields.gust_row)))
        self.chances = {name: Entry(f"Chance of {name}", "even") for name in ARROWS}
        self._chance_rows = {
            name: holding(row(label(f"Chance of {ARROWS[name]}"), entry)) for name, entry in self.chances.items()
        }
        for name, entry in self.chances.items():
            entry.entered.connect(functools.partial(self._set_chance, name))
        self.epsilon = Entry(_EPSILON.label)
        self.epsilon.setToolTip(tip(_EPSILON.help))
        self.epsilon.entered.connect(self._soften)
        self._odds = holding(column(*self._chance_rows.values(), row(label(_EPSILON.label), self.epsilon), spacing=2))

        self.tiles = named(QListWidget(), "Tiles of this world")
        self.tiles.setFixedHeight(96)
        self.tiles.setIconSize(QSize(20, 20))
        self.tiles.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.tiles.currentItemChanged.connect(lambda item: editor.take_tile(_name(item)) if item else None)
        self.tiles.itemClicked.connect(lambda item: editor.take_tile(_name(item)))
        self.tiles.itemActivated.connect(lambda item: self.tile_wanted.emit(_name(item)))
        self.change = Button("Change…", lambda: self.tile_wanted.emit(editor.brush.name), "link")
        palette = holding(column(row(label("TILES", "heading"), None, self.change), self.tiles, spacing=4))
        palette.hide()
        self.fold = Fold("brushes", holding(further))
        self.fold.toggled.connect(palette.setVisible)
        tools = row(*map(Button.of, self.tools.values()), spacing=0)
        self.painted = {
            layer: Button(f"Painted {layer}", functools.partial(editor.take_brush, layer), "link") for layer in LAYERS
        }
        for layer, link in self.painted.items():
            link.setToolTip(tip(f"This world has a {layer} of its own. Show its arrows, and take their brush."))
        head = row(label("PAINT", "heading"), None, *self.painted.values())
        options = self._amount_row, self.fields, self._pad, self._odds
        self.setLayout(column(head, tools, basic, self.fold, *options, palette, spacing=4))
        editor.changed.connect(self._refresh)
        editor.document.changed.connect(self._list_tiles)
        editor.document.changed.connect(self._show_chances)

    def restyle(self, theme: Theme) -> None:
        self._theme, self._listed, self._drawn = theme, None, {}
        self.fields.restyle(theme)
        self._refresh()
        self._list_tiles()

    def _refresh(self) -> None:
        editor, brush = self._editor, BRUSHES["wall"] if self._editor.careful else self._editor.brush
        for name, command in self.tools.items():
            command.setChecked(name == editor.tool and not editor.careful)
        for kind, command in self.brushes.items():
            one = editor.brushes[kind]
            command.setChecked(kind == brush.kind and not editor.careful)
            if self._drawn.get(kind) != one:
                self._drawn[kind] = one
                picture = icon(kind, self._theme.ink) if kind in _ICONS else tile_thumbnail(_tile(one), self._theme)
                command.setIcon(picture)
        if brush.kind != self._held and brush.kind not in list(BRUSHES)[:BASIC]:
            self.fold.link.setChecked(True)
        self._held = brush.kind
        if brush.kind not in ("tile", "start"):
            self.tiles.clearSelection()
        self.change.setEnabled(brush.kind == "tile")
        self._amount_row.setVisible(brush.kind in BRUSHES and BRUSHES[brush.kind].amount is not None)
        self._amount_label.setText("Strength" if brush.kind == "wind" else f"{brush.title} pays")
        self.amount.follow(brush.amount)
        self.fields.show_brush(brush)
        self._pad.setVisible(brush.directions is not None)
        self._pad_help.setText(
            "One arrow follows your drag. Pick several to choose among, or none for all."
            if brush.layer
            else "Where it blows."
        )
        world = editor.document.world
        for name, button in self.arrows.items():
            button.setChecked(name in (brush.directions or ()))
            button.setEnabled(
                button.isChecked() or (name in world.actions if brush.layer and world else name != "stay")
            )
        self._show_chances()

    def _show_chances(self) -> None:
        brush, world = self._editor.brush, self._editor.document.world
        for layer, link in self.painted.items():
            link.setVisible(getattr(world, layer, None) is not None)
            link.setText(
                layer if layer != "policy" and getattr(world, "policy", None) is not None else f"Painted {layer}"
            )
        self._odds.setVisible(bool(brush.layer and world) and not self._editor.careful)
        if not (brush.layer and world):
            return
        directions = brush.directions or ()
        for name, entry in self.chances.items():
            self._chance_rows[name].setVisible(name in directions and len(directions) > 1)
            entry.setPlaceholderText("the rest" if brush.chances else "even")
            entry.follow(_CHANCE.check(dict(brush.chances).get(name)))
        self.epsilon.follow(getattr(world, f"{brush.layer}_epsilon"))

    def _set_chance(self, name: str, text: str) -> None:
        others = tuple(pair for pair in self._editor.brush.chances if pair[0] != name)
        self._editor.adjust_brush("chances", lambda: (*others, (name, str(_CHANCE.check(text)))) if text else others)

    def _soften(self, text: str) -> None:
        if layer := self._editor.brush.layer:
            self._editor.change(
                "Soften", lambda world: world.replace(**{f"{layer}_epsilon": _EPSILON.check(text or None)})
            )
        self._show_chances()

    def _list_tiles(self) -> None:
        world = self._editor.document.world
        tiles = {name: tile for name, tile in world.tiles.items() if name not in (FLOOR, WALL)} if world else {}
        if tiles != self._listed:
            self._listed = tiles
            with QSignalBlocker(self.tiles):
                self.tiles.clear()
                for name, tile in list(tiles.items())[:_MOST_TILES]:
                    item = QListWidgetItem(tile_thumbnail(tile, self._theme), f"{name}  {tile.describe()}", self.tiles)
                    item.setData(Qt.ItemDataRole.UserRole, name)
                    item.setToolTip(tip(item.text()))

    def _set_amount(self, text: str) -> None:
        setting = _STRENGTH if self._editor.brush.kind == "wind" else REWARD
        self._editor.adjust_brush("amount", lambda: setting.check(text or None))

    def _turn(self, name: str) -> None:
        brush = self._editor.brush
        chosen = tuple(one for one, button in self.arrows.items() if button.isChecked()) if brush.layer else (name,)
        self._editor.take_brush(dataclasses.replace(brush, directions=chosen, chances=()))


def _name(item: QListWidgetItem) -> str:
    return str(item.data(Qt.ItemDataRole.UserRole))


def _tile(brush: Brush) -> Tile | None:
    made = brush.tile()
    return made if isinstance(made, Tile) else None if made == WALL else Tile(start=True)
