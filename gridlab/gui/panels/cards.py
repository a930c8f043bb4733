"""Words on a tinted ground, with links to what can be done about them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QFrame

from gridlab.gui.widgets import Button, Fold, Part, column, holding, label, plain_editor, row


def card(text: str, role: str, links: Mapping[str, Callable[[], Any]] | None = None) -> QFrame:
    words = label(text, wrap=True)
    if "\n" in text:  # it holds a small map or a table
        words.setStyleSheet(f"font-family: '{QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()}'")
    return holding(column(words, *_link_row(links or {}), spacing=2, margin=8), role)


def finding(
    headline: str, lines: Sequence[str], role: str, links: Mapping[str, Callable[[], Any]], details: str = ""
) -> QFrame:
    """A card that leads with its point. `details` are in a font of fixed width, and folded away."""
    head = label(headline, wrap=True)
    head.setStyleSheet("font-weight: 600")
    parts: list[Part] = [head, *(label(line, wrap=True) for line in lines), *_link_row(links)]
    if details:
        page = plain_editor("Details")
        page.setReadOnly(True)
        page.setLineWrapMode(page.LineWrapMode.NoWrap)
        page.setPlainText(details)
        page.setFixedHeight(page.fontMetrics().lineSpacing() * (min(details.count("\n"), 14) + 4))
        parts.append(Fold("details", page))
    return holding(column(*parts, spacing=3, margin=8), role)


def _link_row(links: Mapping[str, Callable[[], Any]]) -> list[Part]:
    return [row(*(Button(name, do, "link") for name, do in links.items()), None, spacing=14)] if links else []
