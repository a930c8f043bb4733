"""The preview of another tool's map, with a legend that can be changed."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QFormLayout, QLabel, QWidget

from gridlab.errors import Error, listing, quote
from gridlab.formats.maps import MEANINGS, Reading
from gridlab.formats.maps.table import spelled
from gridlab.gui.dialogs.form import Form
from gridlab.gui.drawing.thumbnails import thumbnail
from gridlab.gui.theme import Theme
from gridlab.gui.widgets import Picker, column, label, named, row, scrolling
from gridlab.problems.grid.world import World

_MOST_SYMBOLS = 60


class ImportDialog(Form):
    def __init__(self, parent: QWidget, reading: Reading, theme: Theme, use: Callable[[World], object]) -> None:
        super().__init__(parent, "Import a Map", "Import", lambda: use(self._read().world()))
        self._reading, self._theme = reading, theme
        self._picture, self._notes = named(QLabel(), "Preview"), label(role="help", wrap=True)
        self.pickers: dict[str, Picker] = {}
        legend, counts = QFormLayout(), reading.counts
        self._known = {symbol: it if isinstance(it, str) else spelled(it) for symbol, it in reading.legend.items()}
        for symbol in sorted(reading.symbols, key=self._known.__contains__)[:_MOST_SYMBOLS]:
            picker = self.pickers[symbol] = Picker(f"Meaning of {symbol}")
            picker.setEditable(True)
            picker.addItems(MEANINGS)
            picker.setCurrentIndex(-1)
            picker.setCurrentText(self._known.get(symbol, ""))
            picker.currentTextChanged.connect(self._show)
            legend.addRow(label(f"{quote(symbol)} × {counts[symbol]:,}", "fault" * (symbol not in self._known)), picker)
        about = label("Type a number for a terminal with that reward.", "help", wrap=True)
        side = scrolling(column(label("LEGEND", "heading"), legend, about, None))
        side.setMinimumWidth(270)
        self.fields.addRow(row(self._picture, side, spacing=14))
        self.fields.addRow(self._notes)
        self.ok.setDefault(True)  # or, while it is disabled, Enter would go to Cancel
        self._show()

    def _read(self) -> Reading:
        chosen = {symbol: picker.currentText().strip() for symbol, picker in self.pickers.items()}
        return self._reading.with_legend({symbol: it for symbol, it in chosen.items() if it or symbol in self._known})

    def _show(self) -> None:
        self.ok.setEnabled(False)
        try:
            reading = self._read()
        except Error as problem:
            return self.fault.setText(str(problem))
        doubts = listing([quote(symbol) for symbol in reading.doubts])
        self.fault.setText(f"The file does not say what is meant by {doubts}. Choose in the legend." * bool(doubts))
        self.ok.setEnabled(not doubts)
        self._notes.setText(" ".join(reading.notes))
        size, density = QSize(440, 340), self.devicePixelRatioF()
        self._picture.setPixmap(thumbnail(reading.preview(), size, density, self._theme, reading.cells_in_doubt))
