"""The preview of another tool's map, with a legend that can be changed, and a picture's grid."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QFormLayout, QLabel, QWidget

from gridlab.errors import Error, listing, quote
from gridlab.formats.maps import MEANINGS, Reading
from gridlab.formats.maps.picture import Grid
from gridlab.formats.maps.reading import NO_GRID
from gridlab.formats.maps.table import spelled
from gridlab.gui.dialogs.form import Form
from gridlab.gui.dialogs.found_grid import FoundGrid
from gridlab.gui.drawing.thumbnails import thumbnail
from gridlab.gui.theme import Theme
from gridlab.gui.waiting import in_background
from gridlab.gui.widgets import Picker, column, label, named, remove_rows, row, scrolling
from gridlab.problems.grid.world import World

_MOST_SYMBOLS = 60


class ImportDialog(Form):
    def __init__(self, parent: QWidget, reading: Reading, theme: Theme, use: Callable[[World], object]) -> None:
        super().__init__(parent, "Import a Map", "Import", lambda: use(self._read().world()))
        self._theme = theme
        self._picture, self._notes = named(QLabel(), "Preview"), label(role="help", wrap=True)
        self.pickers: dict[str, Picker] = {}
        self._legend = QFormLayout()
        about = label("Type a number for a terminal with that reward.", "help", wrap=True)
        side = scrolling(column(label("LEGEND", "heading"), self._legend, about, None))
        side.setMinimumWidth(270)
        self.grid = FoundGrid(reading, theme) if reading.picture else None
        self.fields.addRow(row(*filter(None, [self.grid]), self._picture, side, spacing=14))
        self.fields.addRow(self._notes)
        if self.grid:
            self.grid.corrected.connect(self._regrid)
        self.ok.setDefault(True)  # or, while it is disabled, Enter would go to Cancel
        self.buttons.button(self.buttons.StandardButton.Cancel).setAutoDefault(False)  # even if it has the focus
        self._list(reading, {})
        self.setMinimumWidth(self.minimumSizeHint().width())

    def _list(self, reading: Reading, chosen: dict[str, str]) -> None:
        """A picker for each symbol. What was `chosen` for an earlier grid stays."""
        self._reading, self.pickers, counts = reading, {}, reading.counts
        remove_rows(self._legend)
        self._known = {symbol: it if isinstance(it, str) else spelled(it) for symbol, it in reading.legend.items()}
        for symbol in sorted(reading.symbols, key=self._known.__contains__)[: _MOST_SYMBOLS * self._found]:
            picker = self.pickers[symbol] = Picker(f"Meaning of {symbol}")
            picker.setEditable(True)
            picker.addItems(MEANINGS)
            picker.setCurrentIndex(-1)
            picker.setCurrentText((self._known | chosen).get(symbol, ""))
            picker.currentTextChanged.connect(self._show)
            name = label(f"{quote(symbol)} × {counts[symbol]:,}", "fault" * (symbol not in self._known))
            self._legend.addRow(name, picker)
        if self.grid:
            self.grid.show_reading(reading)
        self._show()

    @property
    def _found(self) -> bool:
        return not self._reading.picture or bool(self._reading.lattice)

    def _regrid(self, grid: Grid) -> None:
        texts = {symbol: picker.currentText() for symbol, picker in self.pickers.items()}
        try:
            reading = in_background(self, "Finding the grid…", lambda: self._reading.with_grid(grid))
        except Error as problem:
            self.ok.setEnabled(False)
            return self.fault.setText(str(problem))
        self._list(reading, {symbol: text for symbol, text in texts.items() if text != self._known.get(symbol, "")})

    def _read(self) -> Reading:
        chosen = {symbol: picker.currentText().strip() for symbol, picker in self.pickers.items()}
        return self._reading.with_legend({symbol: it for symbol, it in chosen.items() if it or symbol in self._known})

    def _show(self) -> None:
        self.ok.setEnabled(False)
        size, density = QSize(360 if self.grid else 440, 340), self.devicePixelRatioF()
        self._picture.setMinimumSize(size)
        if not self._found:
            self._picture.clear()
            self._notes.clear()
            return self.fault.setText(f"{NO_GRID} Drag around the maze, or give its rows and columns.")
        try:
            reading = self._read()
            world = reading.preview()
        except Error as problem:
            return self.fault.setText(str(problem))
        doubts = listing([quote(symbol) for symbol in reading.doubts])
        asked = [f"The file does not say what is meant by {doubts}. Choose in the legend.", *reading.hints]
        self.fault.setText(" ".join(asked) * bool(doubts))
        self.ok.setEnabled(not doubts)
        self._notes.setText(" ".join(reading.notes))
        self._picture.setPixmap(thumbnail(world, size, density, self._theme, reading.cells_in_doubt))
