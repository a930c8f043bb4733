"""The last update, typeset, above its backup diagram. Its terms can be pointed at and followed back."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QLabel, QWidget

from gridlab.explain.arithmetic import Number
from gridlab.explain.explanation import Explanation, Node
from gridlab.gui.drawing.diagram import draw_diagram, fits
from gridlab.gui.theme import LIGHT, Theme
from gridlab.gui.typeset import LABELS, colour_of, typeset
from gridlab.gui.widgets import Button, column, label, literal, row, scrolling

_GUIDE = (
    ("reward", "What a move pays."),
    ("discount", "How much less it counts to get something one move later."),
    ("next value", "What the state that the move leads to is thought to be worth."),
    ("parameter", "What is learned. A value is the sum of each weight times its feature."),
    ("feature", "A number that describes the state. States that share one learn together."),
)


def _guide(theme: Theme, rule: str) -> str:
    """What fills the panel before the first update: the colours that this rule has, and what can be done here."""
    terms = "".join(
        f'<p style="margin: 10px 0"><b style="color: {colour_of(role, theme)}">■&nbsp;{LABELS[role]}</b><br>{words}</p>'
        for role, words in _GUIDE
        if f"color: {colour_of(role, theme)}" in rule
    )
    return (
        f'{terms}<p style="margin: 14px 0; color: {theme.soft}">Each update fills the rule with its own numbers. '
        "Point at one to light its state, or click an estimate to go back to the update that made it.</p>"
    )


class _Diagram(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="Backup diagram")
        self.root: Node | None = None
        self.theme, self.text = LIGHT, 13.0

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.root:
            with QPainter(self) as painter:
                draw_diagram(painter, QRectF(self.rect()), self.root, self.text, self.theme)


class _Steady(QLabel):
    """Rich text that keeps the most room that it has needed, so that what is below it stays put during play."""

    def __init__(self) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.RichText, alignment=Qt.AlignmentFlag.AlignTop)
        flags = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flags.TextSelectableByMouse | flags.LinksAccessibleByMouse)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._needed = 0

    def show_text(self, text: str, keep_room: bool) -> None:
        self.setText(text)
        self._fit(self._needed * keep_room)

    def _fit(self, least: int) -> None:
        self.setMinimumHeight(0)
        self._needed = max(self.heightForWidth(self.width()), least, 0)
        self.setMinimumHeight(self._needed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit(0)


class ExplainPanel(QWidget):
    shifted = Signal(int)
    pointed = Signal(object)
    """The number under the pointer, or None."""
    followed = Signal(object)
    """A number whose own update is asked for."""

    def __init__(self) -> None:
        super().__init__()
        self.explanation: Explanation | None = None
        self._numbers: list[Number] = []
        self._diagram, self.page, self.details = _Diagram(), _Steady(), _Steady()
        self.page.setObjectName("explain")
        for part in (self.page, self.details):
            part.linkHovered.connect(self._point)
            part.linkActivated.connect(self._follow)
        self.earlier, self.later = Button("‹", lambda: self.shifted.emit(-1)), Button("›", lambda: self.shifted.emit(1))
        for button, name in ((self.earlier, "The update before"), (self.later, "The update after")):
            button.setAccessibleName(name)
            button.setToolTip(name)
        self.any_cell, self.title = Button("", role="chip"), label("EXPLAIN", "heading")
        self.run = label(role="heading", wrap=True)
        """Whose update it is, of several side by side."""
        self.run.hide()
        self.any_cell.setMinimumWidth(60)
        self.any_cell.setToolTip("Explain follows the selection. Click to follow every update again.")
        self.head = row(self.title, 6, None, self.any_cell, 6, self.earlier, self.later, spacing=0)
        self.body = column(self.page, self.details, self._diagram, None, spacing=8)
        self.body.setStretchFactor(self._diagram, 1)
        self._diagram.setMaximumHeight(0)
        self.area = scrolling(self.body)
        self.area.setMinimumHeight(150)
        self.parts = column(self.head, self.run, self.area, spacing=2)
        self.setLayout(self.parts)

    def restyle(self, theme: Theme, text: float) -> None:
        self._diagram.theme, self._diagram.text = theme, text
        self.page.setStyleSheet(f"font-size: {round(text * 1.2)}px")
        explanation, self.explanation = self.explanation, None
        self.show_explanation(explanation)

    def show_run(self, caption: str) -> None:
        self.run.setText(caption)
        self.run.setVisible(bool(caption))

    def show_selection(self, title: str) -> None:
        """The state that it keeps to, if any."""
        self.any_cell.setVisible(bool(title))
        self.any_cell.setText(literal(f"Only {title if len(title) <= 24 else title[:23] + '…'}  ✕"))

    def show_explanation(self, explanation: Explanation | None, playing: bool = False) -> None:
        if explanation == self.explanation:
            return
        same = bool(playing and explanation and self.explanation and explanation.rule == self.explanation.rule)
        self.explanation, root = explanation, explanation.diagram if explanation else None
        top, details, self._numbers = (
            typeset(explanation, self._diagram.theme, round(self._diagram.text)) if explanation else ("", "", [])
        )
        if explanation and explanation.remarks and not (explanation.heading or explanation.steps):
            details += _guide(self._diagram.theme, top)
        self.page.show_text(top, same)
        self.details.show_text(details, same)
        self.pointed.emit(None)
        self.earlier.setEnabled(bool(explanation and explanation.earlier))
        self.later.setEnabled(bool(explanation and explanation.later))
        self._diagram.root = root = root if root and fits(root) else None
        lines = (0, 0) if root is None else (4.5, 6) if len(root.children) == 1 else (7.5, 9.5)
        least, most = (int(self._diagram.text * count) for count in lines)
        self._diagram.setMaximumHeight(max(most, self._diagram.maximumHeight() * same))
        self._diagram.setMinimumHeight(max(least, self._diagram.minimumHeight() * same))
        self._diagram.update()

    def _number(self, link: str) -> Number | None:
        return self._numbers[int(link)] if link and int(link) < len(self._numbers) else None

    def _follow(self, link: str) -> None:
        if number := self._number(link):
            self.followed.emit(number)

    def _point(self, link: str) -> None:
        number = self._number(link)
        what = "" if number is None else LABELS.get(number.role, "estimate before").capitalize()
        what += ". Click to go back to the update that made it." * bool(number and number.role != "reward")
        for part in (self.page, self.details):
            part.setToolTip(what)
        self.pointed.emit(number)
