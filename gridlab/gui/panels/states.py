"""A table in place of the grid, for a problem that has none."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableView

from gridlab.gui.engine.frame import Frame
from gridlab.runs.snapshot import Snapshot
from gridlab.wording import figure


class _States(QAbstractTableModel):
    shot = Snapshot(None)

    def rowCount(self, parent: Any = None) -> int:
        return self.shot.mdp.states if self.shot.mdp else 0

    def columnCount(self, parent: Any = None) -> int:
        return len(self._titles())

    def _titles(self) -> list[str]:
        return ["value", "true value", *(self.shot.mdp.actions if self.shot.mdp and self.shot.q is not None else ())]

    def headerData(self, place: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return (
                self._titles()[place]
                if orientation == Qt.Orientation.Horizontal
                else self.shot.mdp and self.shot.mdp.space.title(place)
            )

    def data(self, index: Any, role: int = 0) -> Any:
        shot, state, place = self.shot, index.row(), index.column()
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == Qt.ItemDataRole.DisplayRole and shot.values is not None and shot.truth is not None:
            if place < 2 or shot.q is None or shot.policy is None:
                return figure((shot.values, shot.truth)[min(place, 1)][state])
            taken = 0 < shot.policy[state, place - 2] != 1 / shot.q.shape[1]
            return "▸ " * bool(taken) + figure(shot.q[state, place - 2])


class StateTable(QTableView):
    selected = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Values of the states")
        self._states = _States(self)
        self.setModel(self._states)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.selectionModel().currentRowChanged.connect(
            lambda index: self.selected.emit(index.row() if index.isValid() else None)
        )

    def show_frame(self, frame: Frame) -> None:
        shot = frame.active_shot
        if shot.mdp is not self._states.shot.mdp or (shot.q is None) != (self._states.shot.q is None):
            self._states.beginResetModel()
            self._states.shot = shot
            self._states.endResetModel()
        self._states.shot = shot
        self.viewport().update()
