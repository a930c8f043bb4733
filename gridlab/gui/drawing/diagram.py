"""Backup diagrams, as in Sutton and Barto: open circles are states, dots are actions, squares end the episode."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from gridlab.explain.explanation import Node
from gridlab.gui.drawing import glyphs
from gridlab.gui.theme import Theme


def draw_diagram(painter: QPainter, box: QRectF, root: Node, text: float, theme: Theme) -> None:
    """A wide tree grows downward, and a chain to the right."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    depth, leaves = _depth(root), _leaves(root)
    chain = len(root.children) == 1
    right = max(2.6, min(1.2 + 0.56 * _longest(root), 4.6) * (leaves > 1))  # for the names beside a chain's ends
    inner = (
        box.adjusted(text * 2.6, text * 0.3, -text * right, -text * 0.3)
        if chain
        else box.adjusted(text * 0.8, text, -text * 0.8, -text * 2.8)
    )

    def draw(node: Node, level: int, first: int, chosen: bool, parent: QPointF | None) -> None:
        along, across = level / max(depth, 1), (first + _leaves(node) / 2) / leaves
        x, y = (along, across) if chain else (across, along)
        at = QPointF(inner.x() + x * inner.width(), inner.y() + y * inner.height())
        chosen &= node.chosen
        ink = QColor(theme.ink) if chosen else glyphs.faded(theme.soft, 0.6)
        if parent is not None:
            painter.setPen(glyphs.pen(ink, text / (8 if chosen else 12)))
            painter.drawLine(parent, at)
            if chain:
                label(node.edge, (parent + at) / 2 + QPointF(0, -text * 0.9), theme.reward, text * 3.4)
            elif inner.width() / leaves >= text * 4.6:
                slant = (at.x() - parent.x()) / (at.y() - parent.y())
                aside = text * (0.6 + 0.25 * len(node.edge) + 0.5 * abs(slant)) * (-1 if slant < 0 else 1)
                colour = glyphs.faded(theme.reward, 1 if chosen else 0.6)
                label(node.edge, parent * 0.4 + at * 0.6 + QPointF(aside, 0), colour, text * 3)
        for child in node.children:
            draw(child, level + 1, first, chosen, at)
            first += _leaves(child)
        if node.maximum and len(node.children) > 1:
            painter.setPen(glyphs.pen(theme.accent, text / 9))
            around = QRectF(at.x() - text * 1.1, at.y() - text * 1.1, text * 2.2, text * 2.2)
            painter.drawArc(around, *((-70 * 16, 140 * 16) if chain else (185 * 16, 170 * 16)))
        _node(painter, at, node.kind, ink, text, theme)
        beside = bool(node.children) != chain and leaves > 1
        if beside and not level:
            name_root(node.label.removeprefix("state "), at, ink)
        elif beside:
            word = len(node.label) > 1  # an action's name, where a grid has an arrow
            room = min(text * 4, inner.width() * _leaves(node) / leaves - text) if word and not chain else text * 4
            aside = min(0.6 + 0.27 * len(node.label), room / text / 2 + 0.5) * text
            outward = -1 if not chain and not word and parent is not None and at.x() < parent.x() - 1 else 1
            place = at + QPointF(max(aside, 1.1 * text) * outward, 0)
            label(node.label.removeprefix("state "), place, ink, room, 0.9 if word else 1.1)
        else:
            room = inner.width() / (max(depth / 2, 1) if chain else leaves)
            staggered = not chain and room < text * 3.2  # many leaves take turns on two lines
            below = text * (1.2 + 0.95 * (staggered and (first - 1) % 2 == 0))
            label(
                node.label.removeprefix("state "),
                at + QPointF(-text * 1.2 * (len(node.children) > 1), below),  # clear of a fan
                ink,
                min(room * (1 + staggered) - 4, text * 5),
                0.8 if staggered else 0.9,
            )

    def name_root(words: str, at: QPointF, ink: QColor) -> None:
        """On one line, above the branches. With what has been collected, it reads across the node."""
        cell, joint, held = words.partition(" with ")
        metrics = QFontMetricsF(glyphs.font(int(text * 0.9)))
        for part, side in ((cell, -1), (joint.lstrip() + held, 1)) if held else ((cell, 1),):
            width = min(metrics.horizontalAdvance(part) + 2, box.width() / 2 - 1.4 * text)
            left = at.x() + side * (1.4 * text + width / 2) - width / 2
            glyphs.write(painter, QRectF(left, at.y() - 1.35 * text, width, 2 * text), part, text * 0.9, ink)

    def label(words: str, at: QPointF, ink: QColor | str, width: float, size: float = 0.9) -> None:
        lines = words.replace(" with ", "\nwith ", 1).split("\n", 1)  # what has been collected goes below the cell
        for place, line in enumerate(lines if width > text * 1.4 else ()):
            top = at.y() - text + text * place
            glyphs.write(painter, QRectF(at.x() - width / 2, top, width, 2 * text), line, text * size, ink)

    draw(root, 0, 0, True, None)


def diagram_size(root: Node, text: float) -> QSize:
    """A good size for a figure of it."""
    if len(root.children) == 1:
        return QSize(int(text * max(28, 5 + 3.4 * _depth(root))), int(text * max(7, 1 + 2.6 * _leaves(root))))
    return QSize(int(text * min(max(28, 3.4 * _leaves(root)), 40)), int(text * 12))


def fits(root: Node) -> bool:
    """Whether it has few enough leaves to tell them apart."""
    return _leaves(root) <= 32


def _node(painter: QPainter, at: QPointF, kind: str, ink: QColor, text: float, theme: Theme) -> None:
    radius = text * (0.26 if kind == "action" else 0.45)
    box = QRectF(at.x() - radius, at.y() - radius, 2 * radius, 2 * radius)
    painter.setPen(glyphs.pen(ink, text / 9, Qt.PenStyle.DotLine if kind == "gap" else Qt.PenStyle.SolidLine))
    painter.setBrush({"action": ink, "end": QColor(theme.line)}.get(kind, QColor(theme.paper)))
    if kind == "end":
        painter.drawRect(box)
    else:
        painter.drawEllipse(box)


def _depth(node: Node) -> int:
    return max((1 + _depth(child) for child in node.children), default=0)


def _longest(node: Node) -> int:
    """The letters in the longest label of a leaf."""
    return max(map(_longest, node.children), default=len(node.label))


def _leaves(node: Node) -> int:
    return sum(map(_leaves, node.children)) or 1
