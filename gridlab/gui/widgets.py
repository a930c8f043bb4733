"""Small widgets that the panels share. Labels are plain text, so that a user's words are never taken for HTML."""

import functools
import html
import re
import sys
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import (
    QAction,
    QFocusEvent,
    QFontDatabase,
    QFontMetricsF,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QTextCursor,
)
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QSizePolicy,
    QTableView,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gridlab.gui.drawing.glyphs import whole_words
from gridlab.gui.drawing.icons import icon
from gridlab.gui.theme import LIGHT, Theme
from gridlab.problems.grid.directions import ARROWS, STEPS

W = TypeVar("W", bound=QWidget)
Part = QWidget | QLayout | int | None
Keys = str | QKeySequence.StandardKey | list[str]
_SHOWN = 9
"""The characters of a number that every field has room for."""


def native(text: str) -> str:
    """With the keys named as this system names them. What Qt calls Ctrl is ⌘ on a Mac."""
    if sys.platform != "darwin":
        return text
    text = re.sub(r"Ctrl\+(?=[a-z])", "⌘-", text).replace("Ctrl+Shift+", "⇧⌘").replace("Ctrl+", "⌘")
    for name, own in {"Ctrl": "⌘", "Alt": "Option", "Enter": "Return", "Backspace": "Delete"}.items():
        text = re.sub(rf"\b{name}\b", own, text)
    return text


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setText(text)
    made.setProperty("role", role)
    return made


class Line(QLabel):
    """One line that gives up whole words when room is short, so that no number loses its last digits."""

    def __init__(self, role: str) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setMinimumWidth(1)
        self.setProperty("role", role)

    @property
    def fitting(self) -> str:
        return whole_words(self.text(), QFontMetricsF(self.font()), self.contentsRect().width() + 1)

    def paintEvent(self, event: QEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.contentsRect(), self.alignment(), self.fitting)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            self.setToolTip(tip(self.text()) * (self.fitting != self.text()))
        return super().event(event)


def named(widget: W, name: str) -> W:
    """The name that a screen reader speaks."""
    widget.setAccessibleName(name)
    return widget


def literal(text: str) -> str:
    """For a button or a menu, which would take an & for the mark of a key."""
    return text.replace("&", "&&")


def tip(text: str) -> str:
    return f"<qt>{html.escape(text)}</qt>"


class Command(QAction):
    """One action, which a menu, a button and a key share. Giving `checked` makes it a switch."""

    def __init__(self, owner: QWidget, text: str, keys: Keys = "", icon: str = "", checked: bool | None = None) -> None:
        super().__init__(text, owner, checkable=checked is not None, iconVisibleInMenu=False)
        self._icon, self._theme = icon, LIGHT
        self.setChecked(bool(checked))
        if isinstance(keys, QKeySequence.StandardKey):
            self.setShortcuts(keys)
        elif keys:
            self.setShortcuts([QKeySequence(key) for key in ([keys] if isinstance(keys, str) else keys)])
        shortcut = self.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        self.setToolTip(text.rstrip("…") + (f" ({shortcut})" if shortcut else ""))

    def show_icon(self, name: str) -> None:
        if name != self._icon:
            self._icon = name
            self.restyle(self._theme)

    def restyle(self, theme: Theme) -> None:
        """An icon whose name ends in '!' is drawn for a filled button."""
        self._theme = theme
        if self._icon:
            self.setIcon(icon(self._icon.rstrip("!"), theme.paper if self._icon.endswith("!") else theme.ink))


class Button(QToolButton):
    """It takes the focus from the Tab key only. Then Space presses it, instead of playing."""

    def __init__(self, text: str = "", clicked: Callable[[], Any] | None = None, role: str = "") -> None:
        super().__init__()
        self.setText(text)
        self.setProperty("role", role)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setIconSize(QSize(20, 20))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        if clicked:
            self.pressed.connect(lambda: submit_typing(self.window()))
            self.clicked.connect(lambda: clicked())

    @classmethod
    def of(cls, action: QAction, words: bool = False, role: str = "") -> "Button":
        made = cls(role=role)
        made.setDefaultAction(action)
        made.setAccessibleName(action.text())
        if words:
            made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        return made

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and event.key() == Qt.Key.Key_Space
        ):
            event.accept()
            return True
        return super().event(event)


class ArrowPad(QGridLayout):
    """A switch for each direction, in the place that it points to."""

    def __init__(self, clicked: Callable[[str], None], spacing: int) -> None:
        super().__init__()
        self.setSpacing(spacing)
        self.buttons = {name: named(Button(ARROWS[name], functools.partial(clicked, name)), name) for name in STEPS}
        for name, (down, right) in STEPS.items():
            self.buttons[name].setCheckable(True)
            self.buttons[name].setMinimumWidth(28)
            self.addWidget(self.buttons[name], down + 1, right + 1)


class Picker(QComboBox):
    """A list that the mouse wheel scrolls past, and does not change. `titles` are by the items' data."""

    def __init__(self, name: str, titles: Mapping[Any, str] | None = None) -> None:
        super().__init__(maxVisibleItems=30)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for key, title in (titles or {}).items():
            self.addItem(title, key)

    def wheelEvent(self, event: Any) -> None:
        event.ignore()


class Entry(QLineEdit):
    """A typed value. A spin box would round 0.999 to 1 and 1e-6 to 0."""

    entered = Signal(str)

    def __init__(self, name: str, placeholder: str = "") -> None:
        super().__init__(placeholderText=placeholder)
        self.setAccessibleName(name)
        self._shown = self._exact = ""
        self.editingFinished.connect(self.submit)
        self.textEdited.connect(self._forget)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """In the main window Enter ends the typing, so that Space plays again, and goes no further."""
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and (grid := self.window().findChild(QWidget, "grid")):
            event.accept()
            grid.setFocus() if grid.isVisible() else self.clearFocus()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self.setCursorPosition(0)

    def show_value(self, value: Any) -> None:
        self._exact = "" if value is None else str(value)
        self._shown = _rounded(value) if isinstance(value, float) else self._exact
        if self._shown != self.text():
            self.setText(self._shown)
            self.setCursorPosition(0)  # of a text that is too long, the start says more than the end
        self.setModified(False)

    def follow(self, value: Any) -> None:
        """Show it, unless something is being typed."""
        if not self.isModified():
            self.show_value(value)

    def value(self) -> str:
        """What was typed or else, with all its digits, what is shown."""
        return self._exact if self.text() == self._shown else self.text()

    def _forget(self) -> None:
        self._shown = self._exact = ""

    def submit(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.entered.emit(self.text().strip())

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance("0" * _SHOWN) + 14, super().sizeHint().height())


def _rounded(number: float) -> str:
    """As many digits as fit, but never a whole number for one that is not: a γ of 1 is another problem."""
    texts = (f"{number:.{digits}g}" for digits in range(_SHOWN, 0, -1))
    text = next(text for text in texts if len(text) <= _SHOWN)
    return str(number) if float(text).is_integer() and not number.is_integer() else text


def submit_typing(window: QWidget) -> None:
    """Buttons and shortcuts take no focus, so a value that is typed but not entered would go unnoticed."""
    if isinstance(entry := window.focusWidget(), Entry):
        entry.submit()
    elif isinstance(entry, QLineEdit) and isinstance(table := (entry.parent() or entry).parent(), QTableView):
        table.setFocus()  # a cell's editor hands in its text when it loses the focus


class Fold(QWidget):
    """A link that shows and hides what most people do not need."""

    toggled = Signal(bool)

    def __init__(self, what: str, content: QWidget | None = None) -> None:
        super().__init__()
        self._what, self._content = what, content
        self.link = Button(role="link")
        self.link.setCheckable(True)
        self.link.toggled.connect(self._show)
        self.setLayout(column(row(self.link, None), *[content] * (content is not None), spacing=2))
        self._show(False)

    def _show(self, opened: bool) -> None:
        self.link.setText(f"▾ Fewer {self._what}" if opened else f"▸ More {self._what}")
        if self._content:
            self._content.setVisible(opened)
        self.toggled.emit(opened)


def row(*parts: Part, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    """None stands for stretch, and a number for that much space."""
    return _filled(QHBoxLayout(), parts, spacing, margin)


def column(*parts: Part, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margin)


def _filled(box: QBoxLayout, parts: tuple[Part, ...], spacing: int, margin: int) -> QBoxLayout:
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            box.addStretch()
        elif isinstance(part, int):
            box.addSpacing(part)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box


def holding(layout: QLayout, role: str = "") -> QFrame:
    made = QFrame()
    made.setProperty("role", role)
    made.setLayout(layout)
    return made


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content := holding(layout))
    content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return area


def add_shown(layout: QLayout, widget: QWidget) -> None:
    """At once, not on the next turn of the event loop."""
    layout.addWidget(widget)
    widget.show()


def emptied(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        _dismiss(item.widget())


def plain_editor(name: str, text: str = "") -> QPlainTextEdit:
    editor = named(QPlainTextEdit(tabChangesFocus=True), name)
    editor.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    editor.setPlainText(text)
    editor.moveCursor(QTextCursor.MoveOperation.End)
    return editor


def remove_rows(form: QFormLayout, keep: int = 0) -> None:
    """Qt's own way deletes their widgets at once, and crashes if a click is on its way to one of them."""
    while form.rowCount() > keep:
        taken = form.takeRow(keep)
        for item in (taken.labelItem, taken.fieldItem):
            _dismiss(item.widget())


def _dismiss(widget: QWidget | None) -> None:
    if widget:
        widget.hide()
        widget.deleteLater()
