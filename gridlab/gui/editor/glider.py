"""The clock of the agent's last move, on a grid or a diagram."""

import time

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget


class Glider(QTimer):
    """It has its widget redrawn for as long as the agent is on its way."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget, interval=16)
        self._widget, self._moved_at, self._step, self._seconds = widget, 0.0, 0, 1.0
        self.timeout.connect(self._glide_on)

    def follow(self, trail: np.ndarray | None, seconds: float) -> None:
        """Only a single move onward glides."""
        before, self._step = self._step, int(trail["step"][-1]) if trail is not None and len(trail) else 0
        if self._step == before + 1:
            self._moved_at, self._seconds = time.perf_counter(), seconds
            self.start()

    @property
    def share(self) -> float:
        """Of the way that lies behind the agent."""
        return min((time.perf_counter() - self._moved_at) / self._seconds, 1)

    def _glide_on(self) -> None:
        if self.share == 1:
            self.stop()
        self._widget.update()
