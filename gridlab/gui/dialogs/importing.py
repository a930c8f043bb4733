"""The preview of another tool's map, with a legend that can be changed."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QFormLayout, QLabel, QWidget

from gridlab.errors import Error, listing, quote
from gridlab.formats.maps import MEANINGS, Reading
from gridlab.gui.dialogs.form import Form
from gridlab.gui.drawing.thumbnails import thumbnail
from gridlab.gui.theme import Theme
from gridlab.gui.widgets import Picker, column, label, named, row, scrolling
from gridlab.worlds.world import World

_MOST_SYMBOLS = 60


class ImportDialog(Form):
    def __init__(self, parent: QWidget, reading: Reading, theme: Theme, use: Callable[[World], object]) -> None:
        super().__init__(parent, "Import a Map", "Import", lambda: use(self._world()))
        self._reading, self._theme = reading, theme
        self._picture, self._notes = named(QLabel(), "Preview"), label(role="help", wrap=True)
        self.pickers: dict[str, Picker] = {}
        legend, doubts, counts, guess = QFormLayout(), set(reading.doubts), reading.counts, reading.legend
        for symbol in sorted(reading.symbols, key=lambda symbol: symbol not in doubts)[:_MOST_SYMBOLS]:
            picker = self.pickers[symbol] = Picker(f"Meaning of {symbol}")
            picker.setEditable(True)
            picker.addItems(MEANINGS)
            picker.setCurrentText(meaning if isinstance(meaning := guess[symbol], str) else f"{meaning:.12g}")
            picker.currentTextChanged.connect(self._show)
            words = f"{quote(symbol)} × {counts[symbol]:,}" + (", a guess" if symbol in doubts else "")
            legend.addRow(label(words, "fault" if symbol in doubts else ""), picker)
        about = label("Type a number for a terminal with that reward.", "help", wrap=True)
        side = scrolling(column(label("LEGEND", "heading"), legend, about, None))
        side.setMinimumWidth(270)
        self.fields.addRow(row(self._picture, side, spacing=14))
        self.fields.addRow(self._notes)
        self._show()

    def _read(self) -> Reading:
        guess = self._reading.legend
        chosen = {symbol: picker.currentText() for symbol, picker in self.pickers.items()}
        kept = {
            symbol
            for symbol, text in chosen.items()
            if not isinstance(guess[symbol], str) and text == f"{guess[symbol]:.12g}"
        }
        return self._reading.with_legend(chosen | {symbol: guess[symbol] for symbol in kept})

    def _world(self) -> World:
        return self._read().world()

    def _show(self) -> None:
        try:
            reading = self._read()
        except Error as problem:
            return self.fault.setText(str(problem))
        doubts = listing([quote(symbol) for symbol in self._reading.doubts])
        self.fault.setText(
            f"The file does not say what {doubts} mean. Check the guesses before you import." * bool(doubts)
        )
        self._notes.setText(" ".join(reading.notes))
        self._picture.setPixmap(thumbnail(reading.preview(), QSize(440, 340), self.devicePixelRatioF(), self._theme))
