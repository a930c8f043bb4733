"""The mouse and the keyboard on a diagram."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from gridlab.gui.diagram.canvas import DiagramCanvas
from gridlab.gui.diagram.fields import Fields
from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.graph import draw_arrow, draw_ring
from gridlab.gui.drawing.graph_plan import Part, spot
from gridlab.gui.drawing.graph_routes import direction
from gridlab.gui.editor.gestures import Gestures
from gridlab.gui.workspace import Workspace
from gridlab.problems.table_edits import move_state

Key, Button = Qt.Key, Qt.MouseButton
_SNAP = 8
"""States stand on a lattice with so many places between neighbours, so that rows come out straight."""


@dataclass
class _Drag:
    part: Part
    point: complex
    left: bool = False
    """Whether the pointer has been off the part. Until then it is a click."""


class DiagramPage(DiagramCanvas):
    """There are no tools: a state that is dragged onto a state gets an action, and one dragged elsewhere moves."""

    selected = Signal(object)
    activated = Signal(int)
    """The place of the diagram that was clicked, among those side by side."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.diagram)
        self._say, self._hand = workspace.say, workspace.editor
        self.fields = Fields(self, self.editor)
        self._drag: _Drag | None = None
        self._grabbed: QPointF | None = None
        Gestures(self, self.pan, self.zoom)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.editor.selected.connect(self._tell_selection)
        workspace.document.changed.connect(self._drop)

    def _tell_selection(self) -> None:
        part = self.editor.part
        self.selected.emit(part.place if part and part.kind == "state" else None)

    def _drop(self) -> None:
        self._drag = None
        self.update()

    def _free_place(self, point: complex, moved: int | None = None) -> tuple[float, float] | None:
        """The nearest place in the layout, unless a state there would touch another."""
        plan = self.plan
        place = complex(np.round(point / plan.unit * _SNAP)) / _SNAP + 0j  # never −0
        others = np.delete(plan.centres, [] if moved is None else [moved])
        return None if (abs(others - place * plan.unit) < 2 * plan.radius + 16).any() else (place.real, place.imag)

    def _open_fields(self, first: str = "") -> None:
        if (part := self.editor.part) and not self._hand.careful:
            self.fields.open(part, self.pixel_of(self.plan.centre_of(part)).toPoint(), first)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.frame = replace(self.frame, earlier_world=False)  # edits go on from the latest MDP
        point = self.point_at(event.position())
        part = self.plan.part_at(point) if event.button() == Button.LeftButton else None
        if event.button() == Button.LeftButton:
            if len(self.frame.shots) > 1:
                self.activated.emit(self.areas().index(self._area_at(event.position())))
            self.editor.select(part)
        self._drag = _Drag(part, point) if part and part.kind != "outcome" and not self._hand.careful else None
        self._grabbed = None if part else event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self.point_at(event.position())
        if self._grabbed is not None:
            self.pan(event.position() - self._grabbed)
            self._grabbed = event.position()
        elif drag := self._drag:
            drag.point = point
            drag.left |= self.plan.part_at(point) != drag.part
            self.update()
        elif (part := self.plan.part_at(point)) != self.hovered:
            self.hovered = part
            self.setCursor(Qt.CursorShape.PointingHandCursor if part else Qt.CursorShape.ArrowCursor)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._grabbed = self._drag, None
        self._drop()
        if drag is None or not drag.left:
            return
        point, part = self.point_at(event.position()), drag.part
        if (ahead := self.plan.state_at(point, 8)) is not None:
            if self.editor.connect_to(part, ahead):
                self._open_fields()
        elif part.kind == "action":
            self._say("Drag an action's dot onto a state, to add an outcome.")
        elif place := self._free_place(point, part.place):
            self.editor.change("Move State", lambda table: move_state(table, part.place, place))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() != Button.LeftButton or self._hand.careful:
            return self.mousePressEvent(event)
        point = self.point_at(event.position())
        if part := self.plan.part_at(point):
            self.editor.select(part)
            label = self.plan.outcome(part.place)[1].label if part.kind == "outcome" else None
            odds, pay = label.words if label and label.box.contains(spot(point)) else ("", "")
            on_reward = label and pay and (not odds or point.real > label.box.center().x())
            self._open_fields("reward" if on_reward else "")
        elif (place := self._free_place(point)) is None:
            self._say("A new state needs more room than that.")
        elif self.editor.add_state(place):
            self._open_fields()

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Key.Key_Escape:
            self._drop() if self._drag else self.editor.select(None)
        elif event.key() in (Key.Key_Return, Key.Key_Enter, Key.Key_F2):
            self._open_fields()
        else:
            super().keyPressEvent(event)

    def _draw_hands(self, painter: QPainter) -> None:
        if (drag := self._drag) is None or not drag.left:
            return
        plan, accent, moving = self.plan, QColor(self.theme.accent), drag.part.kind == "state"
        start, end, ahead = plan.centre_of(drag.part), drag.point, plan.state_at(drag.point, 8)
        if ahead is not None:
            draw_ring(painter, plan, ahead, accent, 2.5, 3)
            end = plan.centres[ahead] - direction(plan.centres[ahead] - start) * plan.radius
        elif moving and (place := self._free_place(end, drag.part.place)):
            painter.setPen(glyphs.pen(accent, 1.2, Qt.PenStyle.DashLine))
            painter.setBrush(glyphs.faded(accent, 0.08))
            painter.drawEllipse(spot(complex(*place) * plan.unit), plan.radius, plan.radius)
        if moving and ahead == drag.part.place:
            curve = start - 1j * (plan.radius + 13 - 18 * np.exp(1j * np.linspace(0.9, 2 * np.pi - 0.9, 30)))
        else:
            curve = np.linspace(start + direction(end - start) * plan.radius * moving, end, 30)
        draw_arrow(painter, curve, glyphs.faded(accent, 0.5) if ahead is None else accent, 2)
