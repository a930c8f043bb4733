"""States with coordinates in place of the grid, with a choice of layer."""

import math

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QToolTip, QWidget

from gridlab.explain.arithmetic import Number
from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.axes import KEY, draw_agent, draw_axes, draw_scale, outline
from gridlab.gui.drawing.axes_cells import crowded
from gridlab.gui.drawing.axes_layout import HOLE, Layers, Panel, layers_of
from gridlab.gui.drawing.explained_states import draw_on_axes
from gridlab.gui.drawing.footnotes import LINE, draw_footnote
from gridlab.gui.editor.grid import DIRECTIONS
from gridlab.gui.engine.frame import Frame
from gridlab.gui.panels.states import described
from gridlab.gui.widgets import Picker, add_shown, column, emptied, holding, label, row
from gridlab.gui.workspace import Workspace
from gridlab.problems.grid.directions import STEPS
from gridlab.runs.snapshot import Snapshot

_MOST_AT_ONCE = 3


class _Canvas(QWidget):
    selected = Signal(object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(accessibleName="States. Shift and an arrow key move the selection.")
        self._workspace, self.frame = workspace, Frame(workspace.look)
        self.term: Number | None = None
        self.shown = [0]
        """The layers."""
        self.drawn: list[tuple[Snapshot, list[Panel]]] = []
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(240, 160)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def paintEvent(self, event: QPaintEvent) -> None:
        frame, theme, text = self.frame, self._workspace.theme, self.fontInfo().pixelSize()
        view, count, self.drawn = frame.look.view, len(frame.shots), []
        across = 2 if count == 4 else max(count, 1)
        width = (self.width() - KEY * text) / across
        height = (self.height() - text) / max(math.ceil(count / across), 1)
        with QPainter(self) as painter:
            for place, shot in enumerate(frame.shots):
                box = QRectF(place % across * width, place // across * height, width, height)
                box.adjust(0, 1.6 * text * (count > 1), 0, -(LINE - 0.4) * text)
                foot = QRectF(box.x(), box.bottom() - 0.4 * text, width, LINE * text)
                draw_footnote(painter, foot, shot, view, text, theme, frame.look.by_move)
                size = text * (0.85 if count > 2 else 1)
                panels = draw_axes(painter, box, shot, view, frame.scale, theme, size, self.shown, key=False)
                self.drawn.append((shot, panels))
                if count > 1:
                    top = panels[0].box.top() - size * (3.8 if panels[0].layers.others else 2.2)
                    above = QRectF(box.x() + 3 * text, top, width - 3 * text, 1.6 * text)
                    glyphs.write(painter, above, frame.captions[place], text, theme.ink, shot is frame.active_shot)
                self._draw_marks(painter, shot, panels)
            if frame.active_shot.mdp:
                panels = [panel for _, panels in self.drawn for panel in panels]
                draw_scale(painter, panels, frame.active_shot, view, frame.scale, theme, text)
                if any(crowded(panel, frame.active_shot, view) for panel in panels):
                    foot = QRectF(0, self.height() - 1.2 * text, self.width(), 1.2 * text)
                    words = "No room for every number: point at a state to read it."
                    glyphs.write(painter, foot, words, text * 0.92, theme.soft)

    def _draw_marks(self, painter: QPainter, shot: Snapshot, panels: list[Panel]) -> None:
        """The state that Explain is about and those that it read, the agent, and the selection."""
        frame, theme, told = self.frame, self._workspace.theme, self.frame.explanation
        explained = told.state if told and shot is frame.active_shot and not frame.look.exact else None
        if told and explained is not None:
            draw_on_axes(painter, panels, told, theme)
            if self.term and shot.mdp and self.term.state in range(shot.mdp.states):
                outline(painter, panels, [self.term.state or 0], theme.flag, 6, theme.paper)
        if frame.begun or frame.look.level == 0:
            draw_agent(painter, panels, shot, theme)
        if frame.look.state is not None and frame.look.state != explained:
            outline(painter, panels, [frame.look.state], theme.ink, 1.5, theme.paper, Qt.PenStyle.DashLine)

    def _found(self, point: QPointF) -> tuple[Snapshot, int] | None:
        found = ((shot, panel.state_at(point)) for shot, panels in self.drawn for panel in panels)
        return next(((shot, state) for shot, state in found if state is not None), None)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            found = self._found(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), described(*found) if found else "", self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        found = self._found(event.position())
        self.selected.emit(found and found[1])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.selected.emit(None)
        elif event.key() in DIRECTIONS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier and self.drawn:
            self._move(self.drawn[0][1], STEPS[DIRECTIONS[event.key()]])
        else:
            super().keyPressEvent(event)

    def _move(self, panels: list[Panel], step: tuple[int, int]) -> None:
        """To the next state that way, over any holes. Without a selection in sight, to the first state."""
        state = self._workspace.look.state
        panel = next((panel for panel in panels if state is not None and panel.rects([state])), None)
        if panel is None or state is None:
            ahead = panels[0].states.ravel()
        else:
            here = divmod(panel.layers.spots[state] - panel.first, panel.states.shape[1])
            line = here + np.outer(np.arange(1, max(panel.states.shape)), step)
            ahead = panel.states[*line[((line >= 0) & (line < panel.states.shape)).all(1)].T]
        for found in ahead[ahead != HOLE][:1].tolist():
            self.selected.emit(found)


class AxesPage(QWidget):
    selected = Signal(object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._document = workspace.document
        self._layers: Layers | None = None
        self._followed: int | None = None
        """The state whose layer was last turned to."""
        self.canvas, self.follow = _Canvas(workspace), QCheckBox("Follow the run")
        self.canvas.selected.connect(self.selected)
        self.follow.clicked.connect(lambda: self.show_frame(self.canvas.frame))
        self.follow.setToolTip("Show the layer that the agent is in, or that is being updated.")
        self.follow.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.pickers: list[Picker] = []
        self._choices = row()
        self._head = holding(row(6, self._choices, 10, self.follow, None))
        self.setLayout(column(self._head, self.canvas, spacing=2))
        self.setFocusProxy(self.canvas)

    def show_frame(self, frame: Frame) -> None:
        source = self._document.source
        if not (frame.shots and frame.source is source):
            frame = Frame(frame.look, shots=[Snapshot(source)])
        shot = frame.active_shot
        layers = layers_of((shot.mdp or source).space)
        if layers is not self._layers:
            self._offer(layers)
        told = frame.explanation
        watched = told.state if told and shot.agent is None and frame.look.level == 0 else shot.agent
        if watched is None and self._followed is None and shot.mdp:
            watched = int(shot.mdp.starts.states[0])
        if watched is not None and watched != self._followed and self.follow.isChecked():
            self._followed = watched
            if watched < len(layers.spots) and (layer := layers.holding(watched)) is not None:
                for picker, place in zip(self.pickers, layers.parts(layer), strict=True):
                    picker.setCurrentIndex(place)
        self.canvas.frame = frame
        self._show_layers()

    def _offer(self, layers: Layers) -> None:
        self._layers, self._followed = layers, None
        emptied(self._choices)
        self.follow.setChecked(True)
        self.pickers = [Picker(axis.name) for axis in layers.others]
        for axis, picker in zip(layers.others, self.pickers, strict=True):
            picker.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            picker.setMinimumContentsLength(min(max(map(len, axis.labels)), 10))
            picker.addItems(axis.labels)
            picker.activated.connect(self._pick)
            add_shown(self._choices, label(axis.name[:24]))
            add_shown(self._choices, picker)

    def _pick(self) -> None:
        self.follow.setChecked(False)
        self._followed = HOLE  # no state, so that following turns back at once when it is switched on again
        self._show_layers()

    def _show_layers(self) -> None:
        assert self._layers is not None
        count, places = len(self._layers), [picker.currentIndex() for picker in self.pickers]
        at_once = count == 1 or count * len(self.canvas.frame.shots) <= _MOST_AT_ONCE
        self.canvas.shown = list(range(count)) if at_once else [int(np.ravel_multi_index(places, self._layers.sizes))]
        self._head.setVisible(not at_once)
        self.canvas.update()
