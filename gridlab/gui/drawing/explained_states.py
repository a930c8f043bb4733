"""An explanation on a diagram and on axes: the state that was updated, and those that its update read."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from gridlab.explain.explanation import Explanation
from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.axes import outline
from gridlab.gui.drawing.axes_layout import Panel
from gridlab.gui.drawing.graph import Graph, draw_ring
from gridlab.gui.drawing.graph_plan import polygon
from gridlab.gui.drawing.spread import spread_on_axes, spread_on_graph
from gridlab.gui.theme import Theme

_MOST_FRAMED = 30


def draw_on_graph(painter: QPainter, graph: Graph, told: Explanation) -> None:
    """It goes below the graph."""
    plan, mdp, green = graph.plan, graph.mdp, graph.theme.ahead
    if told.state is None or not mdp:
        return
    spread_on_graph(painter, graph, told)
    for state in (set(told.read) - {told.state}) & set(range(mdp.states)):
        draw_ring(painter, plan, state, green, 2.2, 6, Qt.PenStyle.DotLine)
    draw_ring(painter, plan, told.state, graph.theme.ink, 2.8, 6)
    painter.setPen(glyphs.pen(glyphs.faded(green, 0.25), 8))
    name = None if told.action is None or told.action < 0 else mdp.actions[told.action]
    for dot in plan.dots:
        if (dot.state, graph.table.actions[dot.action]) == (told.state, name):
            for curve in (dot.stem, *(arrow.curve for arrow in dot.arrows if arrow.next in told.read)):
                painter.drawPolyline(polygon(curve))


def draw_on_axes(painter: QPainter, panels: Sequence[Panel], told: Explanation, theme: Theme) -> None:
    if told.state is None:
        return
    spread_on_axes(painter, panels, told, theme)
    read = list(set(told.read) - {told.state})
    if len(read) <= _MOST_FRAMED:
        outline(painter, panels, read, theme.ahead, 2, theme.paper, Qt.PenStyle.DotLine)
    else:  # so many frames would hide the picture
        corners = [cell.topLeft() + QPointF(2.5, 2.5) for panel in panels for cell in panel.rects(read)]
        for colour, width in ((theme.paper, 4), (theme.ahead, 3)):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(glyphs.pen(colour, width))
            painter.drawPoints(corners)
    outline(painter, panels, [told.state], theme.ink, 3, theme.paper)
