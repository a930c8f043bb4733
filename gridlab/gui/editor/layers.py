"""Which layers of a world with keys or coins the window shows, and in which of them the selection lies."""

import time

from PySide6.QtCore import QObject, Signal

from gridlab.gui.editor.editor import Editor
from gridlab.gui.editor.tools import Block
from gridlab.gui.engine.frame import Frame
from gridlab.mdp.space import Space
from gridlab.runs.layers import busy_layer
from gridlab.runs.snapshot import Snapshot

_DWELL = 0.8
"""Seconds that a layer stays, while a run goes too fast to be followed."""


class Layers(QObject):
    changed = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor, self.space = editor, Space(1)
        self.reachable: tuple[int, ...] = (0,)
        self.current = 0
        """The one that is shown or, side by side, that was last clicked. The selection lies in it."""
        self.picked = False
        """Whether `current` was chosen, and so does not follow the run."""
        self.together: bool | None = False
        """Whether they stand side by side. None: if their numbers then have room."""
        self.shown: tuple[int, ...] = (0,)
        """What the grid has made of all that."""
        self._turned_at, self._position = 0.0, 0
        editor.document.changed.connect(self._follow_world)

    @property
    def following(self) -> bool:
        """A selection keeps its layer in sight, as it keeps Explain to its cell."""
        return not self.picked and self._editor.cursor is None and len(self.shown) == 1

    @property
    def selected_state(self) -> int | None:
        cursor = self._editor.cursor
        return cursor and self.current * self.space.layer_size + cursor[0] * self.space.sides[1] + cursor[1]

    @property
    def suffix(self) -> str:
        """What a table's name needs, to say which layer it holds."""
        return f" with {self.space.layer_name(self.current)}" * bool(self.space.items)

    def applies_to(self, shot: Snapshot) -> bool:
        """After an edit of the keys or coins, a snapshot may still have other layers."""
        return shot.problem is not None and shot.problem.space.items == self.space.items

    def reset(self) -> None:
        """As a world is first shown."""
        self.current, self.picked, self.together = 0, False, None if self.space.items else False
        self.changed.emit()

    def turn_to(self, layer: int) -> None:
        if layer != self.current:
            self.current, self._turned_at = layer, time.monotonic()
            self.changed.emit()

    def pick(self, layer: int) -> None:
        self.current, self.picked, self.together = layer, True, False
        self.changed.emit()

    def follow(self) -> None:
        self.picked, self.together, self._turned_at = False, False, 0.0
        self._editor.select(None)
        self.changed.emit()

    def set_together(self, on: bool) -> None:
        self.picked, self.together = False, on
        self.changed.emit()

    def select(self, state: int) -> None:
        layer, cell = divmod(state, self.space.layer_size)
        self._editor.select(Block(*divmod(cell, self.space.sides[1])))
        self.turn_to(layer)

    def show_frame(self, frame: Frame) -> None:
        """Nothing moves under a brush."""
        if not (self.space.items and self.applies_to(frame.active_shot)) or self._editor.stroke:
            return
        if frame.active_shot.mdp and frame.layers != self.reachable:
            if self.current in self.reachable and self.current not in frame.layers:
                self.current, self.picked = 0, False
            self.reachable = frame.layers
            self.changed.emit()
        walking = frame.look.by_move and frame.active_shot.agent is not None and frame.position - self._position <= 1
        self._position = frame.position
        calm = walking or not frame.playing or time.monotonic() - self._turned_at > _DWELL
        if self.following and calm and (layer := self._lead(frame)) is not None:
            self.turn_to(layer)

    def _lead(self, frame: Frame) -> int | None:
        shot, told = frame.active_shot, frame.explanation
        if frame.question and (frame.practice == "asking" or shot.agent is None):
            return frame.question.state // self.space.layer_size
        if frame.look.exact:
            return None
        if frame.look.shift and told and told.state is not None and told.state < self.space.size:
            return told.state // self.space.layer_size
        if not frame.begun:
            return 0
        layer = busy_layer(shot, told.state if told else None)
        if shot.agent is not None or layer in self.reachable:
            return layer
        return 0 if frame.stopped else None

    def _follow_world(self, opened: bool) -> None:
        before, self.space = self.space, self._editor.document.source.space
        if opened:
            self.reachable = (0,)
            self.reset()
        elif before.items != self.space.items:
            self.reachable = tuple(layer for layer in self.reachable if layer < self.space.layers)
            kept = set(before.held(self.current))
            self.current = sum(1 << bit for bit, item in enumerate(self.space.items) if item in kept)
            self.changed.emit()
