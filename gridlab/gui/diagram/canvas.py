"""The widget that shows a diagram, or several side by side, with zoom and pan."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QTransform
from PySide6.QtWidgets import QWidget

from gridlab.explain.arithmetic import Number
from gridlab.gui.diagram.editor import DiagramEditor
from gridlab.gui.drawing import glyphs, margins
from gridlab.gui.drawing.explained_states import draw_on_graph
from gridlab.gui.drawing.footnotes import LINE, draw_footnote
from gridlab.gui.drawing.graph import Graph, draw_agent, draw_graph, draw_paid, draw_ring, fitted
from gridlab.gui.drawing.graph_plan import TYPE, Part, Plan, plan_of, polygon, spot, unit_for
from gridlab.gui.editor.glider import Glider
from gridlab.gui.engine.frame import Frame, Look
from gridlab.gui.theme import LIGHT, Theme
from gridlab.problems.table import Table
from gridlab.runs.snapshot import Snapshot

_GLIDE = 0.35
"""Seconds that the agent takes along an arrow."""


class DiagramCanvas(QWidget):
    """An edit leaves the picture where it is, unless part of it would be out of sight."""

    term: Number | None = None
    """The term that is pointed at in Explain."""

    def __init__(self, editor: DiagramEditor) -> None:
        super().__init__(accessibleName="Diagram")
        self.setObjectName("diagram")
        self.editor, self.theme, self.text = editor, LIGHT, 13.0
        self.frame = Frame(Look())
        self.hovered: Part | None = None
        self._unit, self._view, self._zoomed = 200.0, QTransform(), False
        self._glider = Glider(self)
        editor.document.changed.connect(self._follow)
        editor.selected.connect(self.update)

    def minimumSizeHint(self) -> QSize:
        return QSize(240, 160)

    def restyle(self, theme: Theme, text: float) -> None:
        self.theme, self.text = theme, text
        self.fit()

    def show_frame(self, frame: Frame) -> None:
        count, self.frame = len(self.areas()), frame
        self._glider.follow(frame.active_shot.trail, _GLIDE)
        self.fit() if count != len(self.areas()) else self.update()

    def _follow(self, opened: bool) -> None:
        self.hovered = None
        if opened:
            self.frame = Frame(self.frame.look)
        if opened or (self.editor.document.diagram and (self.plan.cramped or not (self._zoomed or self._in_sight()))):
            self.fit()
        self.update()

    # Where things are

    @property
    def plan(self) -> Plan:
        return plan_of(self.editor.table, self._unit)

    def areas(self) -> list[QRectF]:
        """One for each run, below its caption. Two wide diagrams stand one above the other."""
        count = max(len(self.frame.shots), 1)
        places = self.plan.centres if count > 1 and self.editor.document.diagram else np.zeros(1)
        across = 1 if count == 1 or (count == 2 and np.ptp(places.real) > 2 * np.ptp(places.imag)) else 2
        width, height, caption = (
            max(self.width() - 6.4 * self.text, 1) / across,
            (self.height() - self.text) / -(-count // across),
            self.text * 1.6 * (count > 1),
        )
        room = max(height - caption - LINE * self.text, 1)
        return [QRectF(k % across * width, k // across * height + caption, width, room) for k in range(count)]

    def _transform(self, area: QRectF) -> QTransform:
        return self._view * QTransform.fromTranslate(area.x(), area.y())

    def _area_at(self, pixel: QPointF) -> QRectF:
        return min(self.areas(), key=lambda area: (area.center() - pixel).manhattanLength())

    def point_at(self, pixel: QPointF) -> complex:
        point = self._transform(self._area_at(pixel)).inverted()[0].map(pixel)
        return complex(point.x(), point.y())

    def pixel_of(self, point: complex) -> QPointF:
        """In the diagram of the active run, which is the one that was clicked last."""
        areas = self.areas()
        return self._transform(areas[min(self.frame.look.active, len(areas) - 1)]).map(spot(point))

    def _in_sight(self) -> bool:
        return QRectF(QPointF(), self.areas()[0].size()).contains(
            self._view.mapRect(glyphs.inset(self.plan.bounds, 10))
        )

    def fit(self) -> None:
        if table := self.editor.document.diagram:
            area, zoom = QRectF(QPointF(), self.areas()[0].size()), max(self.text / TYPE, 1)
            self._unit, self._zoomed = unit_for(table, area.size() / zoom), False
            bounds = self.plan.bounds
            if not len(table.lines) and table.shape[0] == 1:  # a new diagram will grow to the right
                bounds = bounds.adjusted(0, 0, 1.8 * self._unit, 0)
            self._view = fitted(bounds, area, zoom * (1.3 if len(table.lines) else 1))
        self.update()

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        around = self.areas()[0].center() if around is None else around
        around = around - self._area_at(around).topLeft()
        if (factor > 1 or self._view.m11() > 0.2) and (factor < 1 or self._view.m11() < 4):
            self._view *= QTransform(factor, 0, 0, factor, around.x() * (1 - factor), around.y() * (1 - factor))
        self.pan(QPointF())

    def pan(self, pixels: QPointF) -> None:
        """Some of the diagram always stays in sight."""
        shown, area = self._view.mapRect(self.plan.bounds), self.areas()[0]
        x = min(max(pixels.x(), 70 - shown.right()), area.width() - 70 - shown.left())
        y = min(max(pixels.y(), 70 - shown.bottom()), area.height() - 70 - shown.top())
        self._view *= QTransform.fromTranslate(x, y)
        self._zoomed = not self._in_sight()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit()

    # Drawing

    def graphs(self) -> list[Graph]:
        """After rewinding to before an edit, they show the MDP as it was then."""
        frame, latest, graphs = self.frame, self.editor.table, []
        for shot in frame.shots or [Snapshot(None)]:
            earlier = frame.earlier_world and frame.source is latest and getattr(shot.problem, "view", "") == "diagram"
            table = Table.of(shot.problem) if earlier and shot.problem else latest
            shot = replace(shot, route=None) if frame.look.by_move and shot.agent is not None else shot
            graphs.append(Graph(table, plan_of(table, self._unit), shot, frame.look.view, frame.scale, self.theme))
        return graphs

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.editor.document.diagram is None:
            return
        frame, graphs = self.frame, self.graphs()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place, (area, graph) in enumerate(zip(self.areas(), graphs, strict=True)):
                active = place == min(frame.look.active, len(graphs) - 1)
                if len(graphs) > 1:
                    box = QRectF(area.x(), area.y() - 1.6 * self.text, area.width(), 1.6 * self.text)
                    glyphs.write(painter, box, frame.captions[place], self.text, self.theme.ink, active)
                painter.save()
                painter.setClipRect(area)
                painter.setTransform(self._transform(area))
                if active:
                    self._draw_noted(painter, graph)
                if graph.table is self.editor.table:
                    self._draw_halo(painter, self.hovered, 0.14)
                    self._draw_halo(painter, self.editor.part, 0.3)
                if frame.begun or frame.look.level == 0:
                    draw_agent(painter, graph, self._glider.share)
                draw_graph(painter, graph)
                if frame.look.by_move:
                    draw_paid(painter, graph)
                self._draw_hands(painter)
                painter.restore()
                foot = QRectF(area.x(), area.bottom(), area.width(), LINE * self.text)
                draw_footnote(painter, foot, graph.shot, graph.view, self.text, self.theme, frame.look.by_move)
            if frame.active_shot.values is not None:
                whole = QRectF(0, self.height() / 6, self.width() - 6.8 * self.text, self.height() * 2 / 3)
                margins.draw_colour_bar(painter, whole, self.height(), frame.scale, self.text, self.theme)
            if self._view.m11() * TYPE < 7:
                foot = QRectF(0, self.height() - 1.2 * self.text, self.width(), 1.2 * self.text)
                glyphs.write(painter, foot, "Zoom in to read the labels.", self.text * 0.92, self.theme.soft)

    def _draw_noted(self, painter: QPainter, graph: Graph) -> None:
        """The states that a note is about, the one that was updated, and what its update read."""
        plan, told = graph.plan, self.frame.explanation
        for mask in (one.states for one in self.frame.diagnoses if one.states is not None):
            for state in np.flatnonzero(mask).tolist() if mask.size == len(plan.centres) else ():
                draw_ring(painter, plan, state, glyphs.faded(self.theme.flag, 0.6), 8, 3)
        if told is None or told.state is None or self.frame.look.exact or not graph.mdp:
            return
        draw_on_graph(painter, graph, told)
        if self.term and self.term.state in range(graph.mdp.states):
            draw_ring(painter, plan, self.term.state or 0, glyphs.faded(self.theme.flag, 0.7), 14, 6)

    def _draw_halo(self, painter: QPainter, part: Part | None, strength: float) -> None:
        if part is None:
            return
        colour = glyphs.faded(self.theme.accent, strength)
        if part.kind == "state":
            return draw_ring(painter, self.plan, part.place, colour, 12, 5)
        dot, arrow = self.plan.outcome(part.place)
        painter.setPen(glyphs.pen(colour, 26 if part.kind == "action" else 10))
        painter.drawPoint(spot(dot.centre)) if part.kind == "action" else painter.drawPolyline(polygon(arrow.curve))

    def _draw_hands(self, painter: QPainter) -> None:
        """What a drag in progress would do."""
