"""The strip above a grid with keys or coins: its layers by name, and how they are shown."""

import functools

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QSizePolicy, QWidget

from gridlab.gui.drawing.thumbnails import tile_thumbnail
from gridlab.gui.editor.grid import Grid
from gridlab.gui.widgets import Button, Picker, label, literal, row
from gridlab.problems.grid.space import Cells
from gridlab.runs.layers import MOST_TOGETHER

_MOST_LETTERS, _MOST_LISTED, _MOST_GLYPHS, _SIDE = 44, 256, 3, 20
_WHY = "A state is a cell and what has been collected. So each cell has a value in each of these layers."


class LayerStrip(QWidget):
    def __init__(self, grid: Grid) -> None:
        super().__init__()
        self.setObjectName("layers")
        self._grid, self._layers, self._listed = grid, grid.layers, object()
        self._order: list[int] = []
        self.tabs = [Button("", functools.partial(self._pick, place), "tab") for place in range(MOST_TOGETHER)]
        self.picker = Picker("Layer")
        self.picker.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.picker.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.picker.setMinimumContentsLength(26)
        self.picker.activated.connect(self._pick)
        self.follow = Button("Follow the run", self._toggle_following, "tab")
        self.follow.setToolTip("Show the layer of the agent, or of the update that is explained.")
        self.together = Button("All layers", lambda: self._layers.set_together(len(self._layers.shown) == 1), "tab")
        for button in (*self.tabs, self.follow, self.together):
            button.setCheckable(True)
        for tab in self.tabs:
            tab.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        (title := label("Collected:", "help")).setToolTip(_WHY)
        self.setLayout(row(7, title, 4, *self.tabs, self.picker, None, self.follow, self.together, spacing=2))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hide()
        for signal in (grid.arranged, grid.editor.selected, grid.editor.changed):
            signal.connect(self._refresh)

    def _pick(self, place: int) -> None:
        self._layers.pick(self._order[place])

    def _toggle_following(self) -> None:
        self._layers.pick(self._layers.current) if self._layers.following else self._layers.follow()

    def _refresh(self) -> None:
        layers = self._layers
        if not self._grid.editor.stroke:  # or the grid would move under the brush
            self.setVisible(bool(layers.space.items))
        if not layers.space.items:
            return
        order = sorted({*layers.reachable[:_MOST_LISTED], layers.current})
        if (listed := (order, layers.space.items, self._grid.theme)) != self._listed:
            self._order, self._listed = order, listed
            self._list()
        place, several = order.index(layers.current), len(order) > 1
        self.picker.setCurrentIndex(place)
        for number, tab in enumerate(self.tabs):
            tab.setChecked(number == place and len(layers.shown) == 1)
        self.follow.setChecked(layers.following)
        self.follow.setVisible(several)
        self.together.setChecked(len(layers.shown) > 1)
        self.together.setVisible(1 < len(layers.reachable) <= MOST_TOGETHER)
        self.together.setEnabled(room := self._grid.has_room_for_layers)
        self.together.setToolTip("Show the layers side by side." if room else "There is no room for them side by side.")

    def _list(self) -> None:
        names = list(map(self._layers.space.layer_name, self._order))
        as_tabs = len(names) <= MOST_TOGETHER and sum(map(len, names)) <= _MOST_LETTERS
        self.picker.clear()
        self.picker.setIconSize(QSize(_SIDE * min(len(self._layers.space.items), _MOST_GLYPHS), _SIDE))
        self.picker.setVisible(not as_tabs)
        for tab in self.tabs:
            tab.hide()
        for place, (layer, name) in enumerate(zip(self._order, names, strict=True)):
            glyphs = self._glyphs(layer, 0 if as_tabs else self.picker.iconSize().width())
            if as_tabs:
                tab = self.tabs[place]
                tab.setText(literal(name))
                tab.setIcon(QIcon(glyphs))
                tab.setIconSize(glyphs.deviceIndependentSize().toSize().expandedTo(QSize(1, _SIDE)))
                tab.show()
            else:
                self.picker.addItem(QIcon(glyphs) if layer else QIcon(), name)

    def _glyphs(self, layer: int, width: int) -> QPixmap:
        """The tiles of the first few things that it holds."""
        space, world = self._layers.space, self._grid.editor.document.world
        assert isinstance(space, Cells)
        assert world is not None
        places = [*(cells[0] for cells in space.keys.values()), *space.coins]
        held = [place for bit, place in enumerate(places) if layer >> bit & 1][:_MOST_GLYPHS]
        made = QPixmap(2 * (width or _SIDE * len(held)), 2 * _SIDE)
        if not made.isNull():
            made.setDevicePixelRatio(2)
            made.fill(QColor(0, 0, 0, 0))
            with QPainter(made) as painter:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                for number, place in enumerate(held):
                    glyph = tile_thumbnail(world.tile_at(*space.coordinates(place)), self._grid.theme)
                    painter.drawPixmap(QRectF(number * _SIDE, 0, _SIDE - 1, _SIDE - 1), glyph, QRectF(glyph.rect()))
        return made
