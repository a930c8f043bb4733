"""What the brushes for ice, gusts, keys, doors and labels ask for."""

import functools

from PySide6.QtWidgets import QWidget

from gridlab.gui.drawing.thumbnails import tile_thumbnail
from gridlab.gui.editor import labels
from gridlab.gui.editor.brushes import BRUSHES, Brush
from gridlab.gui.editor.editor import Editor
from gridlab.gui.panels.slip_pad import SlipPad
from gridlab.gui.theme import Theme
from gridlab.gui.widgets import Button, Entry, column, holding, label, named, row, tip
from gridlab.problems.grid.tile import KEY_COLOURS, Tile
from gridlab.setting import Setting

_GUST = Setting(
    "Gusts", "Gusts", "The chance that the wind is one cell stronger or weaker, half each.", 0.0, float, 0, 1
)
_WORDS = {"key": "Key's name", "door": "Opens with", "label": "Count from"}


class BrushFields(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._brush = editor, editor.brush
        self.slip, self.word, self.gust = SlipPad(), Entry("Name that the brush paints"), Entry(_GUST.label, "none")
        self.slip.entered.connect(lambda: editor.adjust_brush("slip", self.slip.value))
        self.word.entered.connect(self._name)
        self.gust.entered.connect(lambda text: editor.adjust_brush("gust", lambda: _GUST.check(text or 0)))
        self.gust.setToolTip(tip(_GUST.help))
        self.gust_row = holding(row(label(_GUST.label), self.gust))
        """For the owner to place beside the wind's direction."""
        self.colours = {name: named(Button("", functools.partial(self._name, name)), name) for name in KEY_COLOURS}
        for name, button in self.colours.items():
            button.setCheckable(True)
            button.setToolTip(name)
        self._word_label, self._help = label(), label(role="help", wrap=True)
        self._word_row = holding(row(self._word_label, self.word))
        self._colour_row = holding(row(*self.colours.values(), spacing=0))
        self.setLayout(column(self.slip, self._word_row, self._colour_row, self._help, spacing=4))
        editor.document.changed.connect(lambda: self.show_brush(self._brush))

    def restyle(self, theme: Theme) -> None:
        for name, button in self.colours.items():
            button.setIcon(tile_thumbnail(Tile(key=name), theme))

    def show_brush(self, brush: Brush) -> None:
        self._brush, kind, words = brush, brush.kind, self._words(brush)
        self.setVisible(bool(words) or kind == "ice")
        self.slip.setVisible(kind == "ice")
        self.gust_row.setVisible(kind == "wind")
        self._word_row.setVisible(kind in _WORDS)
        self._colour_row.setVisible(kind in ("key", "door"))
        self._word_label.setText(_WORDS.get(kind, ""))
        self._help.setVisible(bool(words))
        self._help.setText(words)
        self.slip.show_slip(brush.slip)
        for entry, value in ((self.word, brush.word), (self.gust, brush.gust or None)):
            entry.follow(value)
        for name, button in self.colours.items():
            button.setChecked(name == brush.word.lower())

    def _words(self, brush: Brush) -> str:
        world = self._editor.document.world
        if world and brush.kind == "label":
            return f"The next cell gets {next(labels.unused(world, brush.word))}. The right button takes a label away."
        if world and brush.kind == "door" and brush.word.lower() not in world.space.keys:
            return f"This world has no {brush.word} key yet, so the door would stay shut."
        return brush.help if brush.kind in ("thin wall", "key", "door", "coin") else ""

    def _name(self, text: str) -> None:
        def checked() -> str:
            Tile(**{kind: text})  # type: ignore[arg-type]
            return text or BRUSHES[kind].word

        if (kind := self._editor.brush.kind) in _WORDS:
            self._editor.adjust_brush("word", checked)
