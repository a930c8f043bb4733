"""Diagrams on a page."""

import math

from PySide6.QtCore import QRectF, QSize, QSizeF
from PySide6.QtGui import QPainter

from gridlab.gui.drawing import glyphs, margins
from gridlab.gui.drawing.explained_states import draw_on_graph
from gridlab.gui.drawing.footnotes import draw_footnote
from gridlab.gui.drawing.graph import Graph, draw_agent, draw_graph, fitted
from gridlab.gui.drawing.graph_plan import plan_of, spot, unit_for
from gridlab.gui.drawing.paper import TEXT, Drawing
from gridlab.gui.drawing.subject import Subject
from gridlab.gui.theme import LIGHT
from gridlab.problems.table import Table

_ZOOM = 1.4


def graph_drawing(subject: Subject) -> tuple[QSize, Drawing]:
    """Under their captions, `across` in a row. With 0: in a column if they are wide, and else in one row."""
    shots, view, scale, side, across, explained, noted = subject
    graphs, theme = [], LIGHT
    for shot in shots.values():
        assert shot.problem is not None
        table = Table.of(shot.problem)
        graphs.append(Graph(table, plan_of(table, unit_for(table, QSizeF(1100, 800))), shot, view, scale, theme))
    whole = graphs[0].plan.bounds.size()
    whole *= min(_ZOOM, 1.4 * side / max(whole.width(), whole.height()))
    text = TEXT * (1.4 if len(shots) > 1 else 1)  # several are shown smaller
    caption, foot = 2 * text * any(shots), 2 * text * noted
    bar = 7 * text * (graphs[0].shot.values is not None)
    panel = QSizeF(max(whole.width(), 320 * any(shots), 480 * bool(foot)), whole.height() + caption + foot)
    across = across or (1 if whole.width() > 1.5 * whole.height() else len(shots))
    size = QSize(int(panel.width() * across + bar), int(panel.height() * math.ceil(len(shots) / across)))

    def draw(painter: QPainter) -> None:
        for place, (title, graph) in enumerate(zip(shots, graphs, strict=True)):
            x, y = place % across * panel.width(), place // across * panel.height()
            glyphs.write(painter, QRectF(x, y + 4, panel.width(), caption), title, text * 1.1, theme.ink)
            painter.save()
            area = QRectF(x, y + caption, panel.width(), whole.height())
            painter.setTransform(fitted(graph.plan.bounds, area, _ZOOM), True)
            if explained:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                draw_on_graph(painter, graph, explained.told)
                around = QRectF(0, 0, 2 * graph.plan.radius + 12, 2 * graph.plan.radius + 12)
                for state in explained.states:
                    around.moveCenter(spot(graph.plan.centres[state]))
                    explained.boxes[state] = painter.transform().mapRect(around)
            draw_agent(painter, graph)
            draw_graph(painter, graph)
            painter.restore()
            by_move = bool(explained and explained.by_move)
            if graph.shot.route or by_move:
                below = QRectF(x, area.bottom(), panel.width(), foot)
                draw_footnote(painter, below, graph.shot, view, text, theme, by_move)
        if bar:
            shown = QRectF(0, 0, size.width() - bar, size.height())
            margins.draw_colour_bar(painter, shown, size.height() - text, scale, text, theme)

    return size, draw
