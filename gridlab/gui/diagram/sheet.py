"""A diagram's MDP as a table that can be edited, with a line for each outcome."""

import re
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QItemSelectionModel, QModelIndex, Qt
from PySide6.QtGui import QColor, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from gridlab.gui.diagram.editor import COLUMNS, DiagramEditor
from gridlab.gui.drawing.graph_plan import Part
from gridlab.gui.theme import LIGHT
from gridlab.gui.widgets import tip

Role = Qt.ItemDataRole


class _Lines(QAbstractTableModel):
    def __init__(self, parent: QTableView, editor: DiagramEditor) -> None:
        super().__init__(parent)
        self.theme, self._editor, self._count = LIGHT, editor, 0
        editor.document.changed.connect(self._follow)

    def _follow(self, opened: bool) -> None:
        table = self._editor.document.diagram
        count = len(table.lines) if table else 0
        if opened or count != self._count:
            self.beginResetModel()
            self._count = count
            self.endResetModel()
        elif count:
            self.dataChanged.emit(self.index(0, 0), self.index(count - 1, len(COLUMNS) - 1))

    def rowCount(self, parent: Any = None) -> int:
        return self._count

    def columnCount(self, parent: Any = None) -> int:
        return len(COLUMNS)

    def headerData(self, place: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return COLUMNS[place] if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal else None

    def flags(self, index: Any) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Any, role: int = 0) -> Any:
        table, column = self._editor.document.diagram, COLUMNS[index.column()]
        if table is None or index.row() >= len(table.lines):
            return None
        text, pair = self._editor.text(Part("outcome", index.row()), column), table.lines[index.row()].tolist()[:2]
        fault = next((fault.text for fault in table.faults if fault[:2] == pair and column == "chance"), "")
        shown = re.sub(r"(\.\d{4})\d+(?![\de])", r"\1…", text) if column in ("chance", "reward") else text
        answers: dict[int, Any] = {Role.DisplayRole: shown, Role.EditRole: text, Role.ToolTipRole: tip(fault or text)}
        if fault:
            answers[Role.BackgroundRole] = QColor(self.theme.warning_tint)
            answers[Role.ForegroundRole] = QColor(self.theme.warning)
        return answers.get(role)

    def setData(self, index: Any, value: Any, role: int = 0) -> bool:
        return self._editor.enter(Part("outcome", index.row()), COLUMNS[index.column()], str(value).strip())


class Sheet(QTableView):
    def __init__(self, editor: DiagramEditor) -> None:
        super().__init__(wordWrap=False, showGrid=False)
        self.setAccessibleName("Transitions")
        self.setAlternatingRowColors(True)
        self._editor = editor
        self.lines = _Lines(self, editor)
        self.setModel(self.lines)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.lines.modelReset.connect(self._share_width)
        self.lines.dataChanged.connect(self._share_width)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        self.setMinimumHeight(130)
        self.selectionModel().currentRowChanged.connect(self._select)
        editor.selected.connect(self._show_selection)

    def _share_width(self) -> None:
        """Numbers get what they need, and then names, the shortest first. What is left over is shared."""
        header, left = self.horizontalHeader(), self.viewport().width()
        needs = [max(self.sizeHintForColumn(place), header.sectionSizeHint(place)) for place in range(len(COLUMNS))]
        spare = max(left - sum(needs), 0) // len(COLUMNS)
        numbers = [COLUMNS.index("chance"), COLUMNS.index("reward")]
        order = sorted(range(len(COLUMNS)), key=lambda place: (place not in numbers, needs[place]))
        for done, place in enumerate(order):
            width = needs[place] + spare
            header.resizeSection(place, width if place in numbers else min(width, left // (len(COLUMNS) - done)))
            left -= header.sectionSize(place)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _select(self, index: QModelIndex) -> None:
        if index.isValid() and self.hasFocus():
            self._editor.select(Part("outcome", index.row()))

    def _show_selection(self) -> None:
        part = self._editor.part
        if part is None or part.kind == "state":
            self.selectionModel().clear()
        elif part.place != self.currentIndex().row():
            index = self.lines.index(part.place, COLUMNS.index("action" if part.kind == "action" else "next"))
            self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def type_in(self, column: str) -> None:
        """Typing now goes into this column of the selected line."""
        self.setCurrentIndex(self.currentIndex().siblingAtColumn(COLUMNS.index(column)))
        self.setFocus()

    def event(self, event: QEvent) -> bool:
        """Letters and arrows are the table's, and no shortcuts."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            plain = not event.modifiers() & Qt.KeyboardModifier.ControlModifier
            if plain and (event.text().isalnum() or event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right)):
                event.accept()
                return True
        return super().event(event)
