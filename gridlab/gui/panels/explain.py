"""The last update, typeset, above its backup diagram."""

import html
import re

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from gridlab.explain.explanation import Explanation, Node
from gridlab.gui.drawing.diagram import draw_diagram
from gridlab.gui.theme import LIGHT, Theme
from gridlab.gui.widgets import Button, column, label, row

_LOWERED = str.maketrans({low: f"<sub>{plain}</sub>" for low, plain in zip("ₐₙ₁₂", "an12", strict=True)})


class _Diagram(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="Backup diagram")
        self.root: Node | None = None
        self.theme, self.text = LIGHT, 13.0

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.root:
            with QPainter(self) as painter:
                draw_diagram(painter, QRectF(self.rect()), self.root, self.text, self.theme)


class ExplainPanel(QWidget):
    shifted = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.explanation: Explanation | None = None
        self._diagram = _Diagram()
        self.earlier, self.later = Button("‹", lambda: self.shifted.emit(-1)), Button("›", lambda: self.shifted.emit(1))
        for button, name in ((self.earlier, "The update before"), (self.later, "The update after")):
            button.setAccessibleName(name)
            button.setToolTip(name)
        self.page = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.page.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.page.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.any_cell = Button("Deselect", role="link")
        head = row(label("EXPLAIN", "heading"), None, self.any_cell, 6, self.earlier, self.later, spacing=0)
        self.setLayout(column(head, self.page, 6, self._diagram, spacing=2))

    def restyle(self, theme: Theme, text: float) -> None:
        self._diagram.theme, self._diagram.text = theme, text
        self.page.setStyleSheet(f"font-size: {round(text * 1.1)}px")
        explanation, self.explanation = self.explanation, None
        self.show_explanation(explanation)

    def show_explanation(self, explanation: Explanation | None) -> None:
        if explanation == self.explanation:
            return
        self.explanation, root = explanation, explanation.diagram if explanation else None
        self.page.setText(_typeset(explanation, self._diagram.theme, round(self._diagram.text)) if explanation else "")
        self.earlier.setEnabled(bool(explanation and explanation.earlier))
        self.later.setEnabled(bool(explanation and explanation.later))
        self._diagram.root = root
        self._diagram.setFixedHeight(
            int(self._diagram.text * (0 if root is None else 6 if len(root.children) == 1 else 9.5))
        )
        self._diagram.update()


def _formula(text: str) -> str:
    """Lines break between terms, not within short brackets, and single letters lean."""
    text = re.sub(r"\[[^\[\]]{1,26}\]|\([^()]{1,16}\)|[=←+−] ", lambda part: part[0].replace(" ", "\u00a0"), text)
    text = re.sub(
        r"(?<![A-Za-z\d&#])([A-Za-zαγδπρκτ]\u0302?)(?![A-Za-z])", r"<i>\1</i>", html.escape(text, quote=False)
    )
    # A word joiner keeps a minus with its number, and a bracket with its factor.
    return re.sub("([−·|])", "\u2060\\1\u2060", text).translate(_LOWERED)


def _typeset(explanation: Explanation, theme: Theme, small: int) -> str:
    def block(text: str, style: str = "") -> str:
        return f'<p style="margin: 5px 0; {style}">{text}</p>' if text else ""

    parts = [
        block(html.escape(explanation.heading), "font-weight: 600"),
        block(_formula(explanation.rule), f"color: {theme.soft}"),
    ]
    if explanation.working:
        *steps, last = explanation.working
        head, equals, result = last.rpartition(" = ")
        lines = [*map(_formula, steps), _formula(head + equals) + f"<b>{_formula(result)}</b>"]
        box = f'<td bgcolor="{theme.tint}">{"<br>".join(lines)}</td>'
        parts.append(
            f'<table width="100%" cellspacing="0" cellpadding="6" style="margin-top: 4px"><tr>{box}</tr></table>'
        )
    facts = (f'<span style="color: {theme.soft}">{name}</span> {value}' for name, value in explanation.facts)
    parts.append(block(" · ".join(fact.replace("> ", ">&nbsp;") for fact in facts)))
    if explanation.options:
        losers = theme.soft if any(one.winner for one in explanation.options) else theme.ink
        rows = (
            f'<tr style="color: {theme.ink if one.winner else losers}">'
            f"<td><b>{html.escape(one.action)}</b></td><td width='100%'>{_formula(one.working)}</td>"
            f'<td style="color: {theme.read}"><b>{"best" if one.winner else ""}</b></td></tr>'
            for one in explanation.options
        )
        parts.append(
            f'<table width="100%" cellspacing="0" cellpadding="2" style="font-size: {small}px">{"".join(rows)}</table>'
        )
    parts.append(block(html.escape(" ".join(explanation.remarks)), f"color: {theme.soft}"))
    return "".join(parts)
