"""The widget that shows the grid, or several side by side, with zoom and pan."""

import functools
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gridlab.explain.arithmetic import Number
from gridlab.gui.drawing import glyphs, margins
from gridlab.gui.drawing.board import (
    ARROWS_FROM,
    MARKS_FROM,
    NUMBERS_FROM,
    Board,
    draw_board,
    in_the_middle,
    wedge_numbers_from,
)
from gridlab.gui.drawing.explained import TAGS_FROM, draw_explained
from gridlab.gui.drawing.footnotes import LINE, draw_footnote, left_out
from gridlab.gui.drawing.geometry import LARGEST_CELL, Geometry
from gridlab.gui.drawing.leads import draw_leads
from gridlab.gui.drawing.on_top import draw_on_top
from gridlab.gui.drawing.overlays import draw_marks
from gridlab.gui.drawing.paths import draw_route
from gridlab.gui.drawing.scale import Scale
from gridlab.gui.drawing.thin_walls import draw_aimed_edge
from gridlab.gui.editor.editor import Editor
from gridlab.gui.editor.glider import Glider
from gridlab.gui.editor.layers import Layers
from gridlab.gui.engine.frame import Frame, Look
from gridlab.gui.theme import LIGHT, Theme
from gridlab.mdp.model import MDP
from gridlab.problems.grid.regions import Cell
from gridlab.problems.grid.world import World
from gridlab.runs.layers import MOST_TOGETHER
from gridlab.runs.snapshot import Snapshot

_GLIDE, _FALL = 0.16, 0.5
"""Seconds that the agent takes from cell to cell, and to fall off a cliff."""


class Canvas(QWidget):
    """The cells are drawn into an image when they change. The pointer, the selection and the agent go on top."""

    zoomed = Signal()
    arranged = Signal()
    """Which layers are shown may have changed."""

    def __init__(self, editor: Editor, layers: Layers) -> None:
        super().__init__(accessibleName="Grid")
        self.setObjectName("grid")
        self.editor, self.theme, self.text = editor, LIGHT, 13.0
        self.frame, self.layers = Frame(Look()), layers
        self.hovered_panel, self.resting = 0, False
        """Which of the panels the pointer is on, and whether it has come to rest there."""
        self.term: Number | None = None
        """The term that is pointed at in Explain."""
        self._zoom: tuple[float, QPointF] | None = None
        """A cell's size, and the place of the grid that is in the middle. None fits the whole grid."""
        self._shape = (0, 0)
        self._image: QImage | None = None
        self._written: dict[int, list[QRectF]] = {}
        self._glider = Glider(self)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        editor.document.changed.connect(self._follow)
        editor.changed.connect(self.redraw)
        editor.selected.connect(self.update)
        editor.aimed.connect(self.update)
        editor.changed.connect(self._follow_layers)
        editor.selected.connect(self._follow_layers, Qt.ConnectionType.QueuedConnection)
        layers.changed.connect(self._follow_layers, Qt.ConnectionType.QueuedConnection)
        layers.changed.connect(self.arrange)
        layers.changed.connect(self.redraw)

    def minimumSizeHint(self) -> QSize:
        return QSize(240, 160)

    def restyle(self, theme: Theme, text: float) -> None:
        self.theme, self.text = theme, text
        self.arrange()
        self.redraw()

    def show_frame(self, frame: Frame) -> None:
        world = self.editor.document.world
        if world and all(shot.world and shot.world.shape == world.shape for shot in frame.shots):
            count, self.frame = len(self.frame.shots), frame
            first = frame.shots[0] if frame.shots else Snapshot(None)
            self._glider.follow(first.trail, _FALL if _fell(first) else _GLIDE)
            self._follow_layers()
            self.redraw()
            if count != len(frame.shots):
                self.zoomed.emit()

    def _follow_layers(self) -> None:
        if self.layers.space.items:
            self.layers.show_frame(self.frame)
            self.arrange()

    def redraw(self) -> None:
        self._image = None
        self.update()

    def _follow(self, opened: bool) -> None:
        world = self.editor.document.world
        if opened or not world or world.shape != self._shape:
            self.frame, self._shape = Frame(self.frame.look), world.shape if world else (0, 0)
            self.editor.hovered = None
            self.arrange()
            self.fit()
        self.redraw()

    # Where things are

    @property
    def world(self) -> World | None:
        return self._world_of(self.frame.shots[0] if self.frame.shots else Snapshot(None))

    def _world_of(self, shot: Snapshot) -> World | None:
        """The world to draw: a preview, or that of an earlier moment, or the document's."""
        frame, document = self.frame, self.editor.document
        earlier = shot.world if frame.earlier_world and frame.source is document.source else None
        return self.editor.preview or earlier or document.world

    def arrange(self) -> None:
        """Settle which layers are shown. A term that is pointed at in Explain brings its layer into sight."""
        layers, look = self.layers, self.frame.look
        shown: tuple[int, ...] = (layers.current,)
        if layers.together is not False and layers.current in layers.reachable:
            world = self.world
            needed = wedge_numbers_from(world.actions) if world and look.view == "action-values" else NUMBERS_FROM
            shown = layers.reachable if self._has_room(MARKS_FROM if layers.together else needed) else shown
        if len(shown) == 1 and self.term and self.term.state is not None and self.term.state < layers.space.size:
            shown = (self.term.state // layers.space.layer_size,)
        if shown != layers.shown:
            layers.shown = shown
            self._set_zoom(self._zoom)
        self.arranged.emit()

    @property
    def has_room_for_layers(self) -> bool:
        return self._has_room(MARKS_FROM)

    def _has_room(self, size: float) -> bool:
        count = len(self.layers.reachable)
        return 1 < count <= MOST_TOGETHER and self._fitted(count)[0].size >= size

    def _fitted(self, layers: int) -> list[Geometry]:
        """In a row, unless the grid is so wide that a column, or a row for each run, gives larger cells."""
        runs, shape = max(len(self.frame.shots), 1), self._shape if self._shape[0] else (1, 1)
        whole, count = QRectF(self.rect()).adjusted(0, 0, -self.text * 6.1, -self.text * (LINE - 0.3)), runs * layers
        caption, foot = self.text * 1.6 * (count > 1), self.text * (LINE - 0.5)

        def arranged(across: int) -> list[Geometry]:
            width, height = whole.width() / across, whole.height() / -(-count // across)
            boxes = (
                QRectF(k % across * width, k // across * height + caption, width, height - caption - foot)
                for k in range(count)
            )
            return [Geometry.fitted(shape, margins.grid_area(box, shape, self.text, False)) for box in boxes]

        rows = 2 if count == 4 or (runs, layers) == (1, 3) else layers if layers > 1 else count
        return max(map(arranged, (count, rows, 1)), key=lambda made: made[0].size)

    def panels_of(self, run: int) -> list[Geometry]:
        panels, count = self.panels(), len(self.layers.shown)
        return panels[run * count :][:count] or panels[:count]

    def panels(self) -> list[Geometry]:
        """Run by run, one for each layer that is shown."""
        shown = self.layers.shown
        panels = self._fitted(len(shown))
        shape = panels[0].shape
        if all(map(self.layers.applies_to, self.frame.shots)) and max(shown) < self.layers.space.layers:
            panels = [replace(at, layer=shown[k % len(shown)], beside=shown) for k, at in enumerate(panels)]
        if self._zoom is None:  # a single row moves up, for the numbers below it
            lift = min((panels[0].area.height() - panels[0].size) // 2, int(2 * self.text)) * (shape[0] == 1)
            return [replace(at, origin=at.origin - QPointF(0, max(lift, 0))) for at in panels]
        size, middle = self._zoom
        size = size if size < 16 else round(size)  # whole pixels keep the gaps between cells even
        return [replace(at, origin=(at.area.center() - middle * size).toPoint().toPointF(), size=size) for at in panels]

    def panel_at(self, point: QPointF) -> Geometry:
        return min(self.panels(), key=lambda at: (at.area.center() - point).manhattanLength())

    def centre_of(self, row: int, column: int, layer: int = 0) -> QPointF:
        panels = self.panels()
        return next((at for at in panels if at.layer == layer), panels[0]).centre(row, column)

    @property
    def pointed_layer(self) -> int:
        """That of the cell under the pointer, or else of the selection."""
        shown = self.layers.shown
        layer = shown[self.hovered_panel % len(shown)] if self.editor.hovered else self.layers.current
        return layer if layer < self.layers.space.layers else 0

    @property
    def rested_on(self) -> tuple[Geometry, MDP, int] | None:
        """The state under a pointer at rest, unless the MDP is not yet that of the world in sight."""
        panels, cell, frame = self.panels(), self.editor.hovered, self.frame
        if not (self.resting and cell and frame.shots) or self.hovered_panel >= len(panels) or self.editor.stroke:
            return None
        at, shot = panels[self.hovered_panel], frame.shots[self.hovered_panel // len(self.layers.shown)]
        if shot.mdp is None or not at.holds(cell) or self.editor.tool == "stamp":
            return None
        current = frame.source is self.editor.document.source and not frame.refused
        return (at, shot.mdp, at.state_at(cell)) if current else None

    @property
    def detailed(self) -> bool:
        return self.panels()[0].size >= ARROWS_FROM

    def fit(self) -> None:
        self._set_zoom(None)

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        at = self.panels()[0] if around is None else self.panel_at(around)
        around = at.area.center() if around is None else around
        before = self._zoom[0] if self._zoom else at.size
        size = min(before * factor, 1.5 * LARGEST_CELL)
        if size <= Geometry.fitted(at.shape, at.area).size:
            return self.fit()
        middle = self._zoom[1] if self._zoom else QPointF(at.shape[1], at.shape[0]) / 2
        self._set_zoom((size, middle + (around - at.area.center()) * (1 / before - 1 / size)))

    def pan(self, pixels: QPointF) -> None:
        if self._zoom:
            self._set_zoom((self._zoom[0], self._zoom[1] - pixels / self._zoom[0]))

    def reveal(self, cell: Cell) -> None:
        at = self.panels()[0]
        if self._zoom and not at.area.contains(at.rect(*cell)):
            self._set_zoom((self._zoom[0], QPointF(cell[1] + 0.5, cell[0] + 0.5)))

    def _set_zoom(self, zoom: tuple[float, QPointF] | None) -> None:
        if zoom:
            size, middle = zoom
            room = self.panels()[0].area.size() / size / 2
            ends = (room.width(), self._shape[1], middle.x()), (room.height(), self._shape[0], middle.y())
            x, y = (
                cells / 2 if 2 * half >= cells else min(max(place, half), cells - half) for half, cells, place in ends
            )
            zoom = size, QPointF(x, y)
        self._zoom = zoom
        self.redraw()
        self.zoomed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()
        self._set_zoom(self._zoom)

    # Drawing

    def paintEvent(self, event: QPaintEvent) -> None:
        world, panels = self.world, self.panels()
        look, told = self.frame.look, self.frame.explanation
        shots = [self._as_shown(shot) for shot in self.frame.shots] or [Snapshot(world)]
        count = len(self.layers.shown)
        shots = [shot for shot in shots for _ in range(count)]
        if self._image is None or self._image.devicePixelRatio() != self.devicePixelRatioF():
            self._image = self._drawn(world, panels, shots)
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            glide = self._glider.share
            for place, (at, shot) in enumerate(zip(panels, shots, strict=True)):
                painter.setClipRect(at.area.adjusted(-3, -3, 3, 3))
                self._draw_hands(painter, at)
                explained = place // count == min(look.active, len(shots) // count - 1) and not look.exact
                if explained and shot.problem:
                    draw_explained(painter, at, told, shot.problem.space, self.theme, self.term)
                    if at.size < TAGS_FROM and in_the_middle(at.size, look.view) == "number":
                        draw_route(painter, at, shot, self.theme, "number")  # or the frames would hide short arrows
                shot = shot if self.frame.begun or look.by_move else replace(shot, agent=None)
                own, paid = told if explained else None, self.text * look.by_move
                draw_on_top(painter, at, shot, look.view, self.theme, self._written.get(place, ()), own, paid, glide)
            if self.resting and (rested := self.rested_on):
                painter.setClipping(False)
                draw_leads(painter, rested[0], QRectF(self.rect()), *rested[1:], self.text, self.theme)

    @property
    def layer(self) -> str:
        """The painted arrows that are shown in place of the run's."""
        return self.editor.brush.layer if self.editor.tool != "select" else ""

    def _as_shown(self, shot: Snapshot) -> Snapshot:
        """A route would cross an episode that is followed move by move, and belie a world that is being painted."""
        walking = self.frame.look.by_move and shot.agent is not None
        return replace(shot, route=None) if walking or self.editor.preview or self.layer else shot

    def _drawn(self, world: World | None, panels: list[Geometry], shots: list[Snapshot]) -> QImage:
        density, frame, theme = self.devicePixelRatioF(), self.frame, self.theme
        image = QImage(self.size() * density, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(density)
        image.fill(theme.paper)
        if world is None:
            return image
        layer, view, text, notes = self.layer, frame.look.view, self.text, []
        count, runs = len(self.layers.shown), max(len(frame.shots), 1)
        with QPainter(image) as painter:
            for place, (at, shot) in enumerate(zip(panels, shots, strict=True)):
                self._written[place] = draw_board(
                    painter, at, Board(self._world_of(shot) or world, shot, frame.look.view, frame.scale, theme, layer)
                )
                margins.draw_axes(painter, at, self.text, theme, world.space.called)
                written = margins.draw_beside(painter, at, shot, view, frame.scale, text, theme)
                notes.append(left_out(at.size, shot, "policy" if layer and at.size < ARROWS_FROM else view, written))
                if place % count == count - 1:
                    area = functools.reduce(QRectF.united, (one.area for one in panels[place + 1 - count : place + 1]))
                    top = (at.area if written else at.shown).bottom() + text * 0.25
                    foot = QRectF(area.x() - text, top, area.width() + 1.4 * text, LINE * text)
                    draw_footnote(painter, foot, shot, view, text, theme, frame.look.by_move)
                active = place // count == frame.look.active or runs == 1
                if len(shots) > 1:
                    self._draw_caption(painter, at, frame.captions[place // count] if runs > 1 else "", active)
                noted = (one.states for one in frame.diagnoses if one.states is not None)
                if active and (masks := [mask for mask in noted if shot.mdp and mask.size == shot.mdp.states]):
                    draw_marks(painter, at, np.logical_or.reduce(masks), theme)
            last = max(reversed(panels), key=lambda one: one.shown.right())
            if frame.look.view == "visits" or not (
                frame.shots and all(it.found and it.values is None for it in frame.shots)
            ):
                margins.draw_colour_bar(
                    painter, last.shown, last.area.height(), frame.scale if frame.shots else Scale(), self.text, theme
                )
            if layer and at.size >= ARROWS_FROM:
                notes = [f"These arrows are the painted {layer}. Take another brush to see those of the run."]
            foot = QRectF(0, self.height() - 1.3 * text, self.width(), 1.3 * text)
            glyphs.write(painter, foot, max(notes, key=len), text * 0.92, theme.soft)
        return image

    def _draw_caption(self, painter: QPainter, at: Geometry, run: str, active: bool) -> None:
        """The run's name, and the layer's if several are shown."""
        layers, alone = self.layers, len(self.layers.shown) == 1
        held = "" if alone else f"with {layers.space.layer_name(at.layer)}"
        words = f"{run} {held}".strip() if run else "W" + held[1:]
        box = QRectF(at.area.x(), at.shown.top() - 3.2 * self.text, at.area.width(), 1.6 * self.text)
        glyphs.write(painter, box, words, self.text, self.theme.ink, active and (alone or at.layer == layers.current))

    def _draw_hands(self, painter: QPainter, at: Geometry) -> None:
        painter.setBrush(glyphs.NO_BRUSH)
        if edge := self.editor.edge:
            draw_aimed_edge(painter, at, edge, self.theme)
        elif self.editor.hovered:
            painter.setPen(glyphs.pen(glyphs.faded(self.theme.ink, 0.55), 1.5))
            painter.drawRect(at.rect(*self.editor.hovered))
        if (block := self.editor.selection) and at.layer == self.layers.current:
            for colour, style in ((self.theme.paper, Qt.PenStyle.SolidLine), (self.theme.ink, Qt.PenStyle.DashLine)):
                painter.setPen(glyphs.pen(QColor(colour), 2, style))
                painter.drawRect(at.rect(*block))


def _fell(shot: Snapshot) -> bool:
    """Whether the last move has landed on a cliff."""
    if shot.trail is None or not len(shot.trail) or shot.mdp is None:
        return False
    last = shot.trail[-1]
    return bool(last["outcome"] >= 0 and not shot.mdp.present[shot.mdp.landed(last["state"], last["outcome"])])
