"""Marking a class: a folder, what it is marked against, and the results as they come in."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QDialog, QFormLayout, QHeaderView, QProgressBar, QTreeWidget, QTreeWidgetItem, QWidget

from gridlab import disk
from gridlab.algorithms import find
from gridlab.classroom.assignment import Assignment
from gridlab.classroom.checking import CHECKED
from gridlab.classroom.marks import Mark, Marks
from gridlab.classroom.submissions import gather
from gridlab.classroom.whole_class import Marking
from gridlab.errors import Error, printable
from gridlab.gui.dialogs import paths
from gridlab.gui.dialogs.paths import FileKind
from gridlab.gui.messages import Fault
from gridlab.gui.waiting import in_background
from gridlab.gui.widgets import Entry, Picker, column, label, named, plain_editor, row
from gridlab.gui.workspace import Workspace
from gridlab.kinds import Kind
from gridlab.wording import exactly

_NO_SANDBOX = "Marking runs the students' code with all your rights. This is not a sandbox."
_COLUMNS = ("Student", "Algorithm", "Verdict", "Points", "Total")
_WORDS = {"pass": "Passed", "fail": "Failed", "error": "Cannot load", "unmarked": "Not marked"}
_KINDS = [FileKind("Excel workbook", ".xlsx"), FileKind("CSV for any Excel", ".csv")]


class MarkingDialog(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self.setWindowTitle("Mark a Class")
        self.marks, self._workspace, self._name = Marks(), workspace, ""
        self._items: dict[tuple[str, str], QTreeWidgetItem] = {}
        self._job: tuple[Marking, Future[Marks]] | None = None
        self._pool, self._cancel = ThreadPoolExecutor(1), threading.Event()
        self.fault, self._timer = Fault(hides=True), QTimer(self, interval=150)
        self._timer.timeout.connect(lambda: self.fault.catch(self._poll))

        self.folder = Entry("Submissions", "A folder with a subfolder or a file for each student")
        titles = {name: find(name).title for name in CHECKED}
        self.against = Picker("Mark against", {"": "Whichever algorithms each student has written"} | titles)
        browse = self.fault.button("Choose Folder…", self._choose_folder)
        load = self.fault.button("Open Assignment…", self._choose_assignment)
        for link in (browse, load):
            link.setMinimumWidth(self.fontMetrics().horizontalAdvance(load.text()) + 24)
        self._inputs: list[QWidget] = [self.folder, self.against, browse, load]
        fields = QFormLayout()
        fields.addRow("Submissions", row(self.folder, browse, spacing=10))
        fields.addRow("Mark against", chooser := row(self.against, load, spacing=10))
        chooser.setStretch(0, 1)
        self.start = self.fault.button("Mark", self._toggle, "primary")
        self.start.setMinimumWidth(90)
        self.progress = QProgressBar(format="%v of %m")
        self.progress.setFixedWidth(300)
        self.progress.hide()

        self.table = named(QTreeWidget(), "Marks")
        self.table.setRootIsDecorated(False)
        self.table.setHeaderLabels(_COLUMNS)
        self.table.setAlternatingRowColors(True)
        self.table.setAllColumnsShowFocus(True)
        header = self.table.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for place, widest in enumerate(("policy-evaluation", "Cannot load", "10.5 of 100", "100.5"), 1):
            header.resizeSection(place, self.fontMetrics().horizontalAdvance(widest) + 22)
        self.table.currentItemChanged.connect(lambda: self._show_feedback())
        self.feedback = plain_editor("Feedback")
        self.feedback.setReadOnly(True)
        self.feedback.setPlaceholderText("The feedback for the selected student appears here.")
        self.summary, self.saver = label(), self.fault.button("Save Marks…", self._save)
        self.saver.setEnabled(False)
        results = row(self.table, self.feedback, spacing=10)
        results.setStretch(0, 1)
        results.setStretch(1, 1)
        going = row(self.start, self.progress, label(_NO_SANDBOX, "help"), None, spacing=12)
        self.setLayout(column(fields, going, self.fault, results, row(self.summary, None, self.saver), margin=14))
        self.resize(1120, 620)

    def offer(self, path: Path) -> None:
        """List an assignment's file, and pick it. It is read when the marking starts."""
        if self.against.findData(str(path)) < 0:
            self.against.insertItem(0, f"The assignment {printable(path.name)}", str(path))
        if not self.running:
            self.against.setCurrentIndex(self.against.findData(str(path)))

    @property
    def running(self) -> bool:
        return self._job is not None

    def done(self, result: int) -> None:
        """Closing ends the work. The marks stay, for when it is opened again."""
        self._cancel.set()
        super().done(result)

    def _choose_folder(self) -> None:
        if folder := paths.folder_to_open(self, "The Folder of Submissions"):
            self.folder.setText(str(folder))

    def _choose_assignment(self) -> None:
        if path := paths.to_open(self, "Open Assignment", "Assignments (*.toml)"):
            in_background(self, "Opening…", lambda: Assignment.of(path))
            self.offer(path)

    def _toggle(self) -> None:
        if self._job:
            return self._cancel.set()
        folder, chosen = self.folder.text().strip().strip('"'), self.against.currentData()
        if not folder or not disk.located(folder).is_dir():
            raise Error(f"There is no folder {folder}." if folder else "Choose the folder of submissions first.")
        source, algorithm = (None, chosen or None) if chosen in ("", *CHECKED) else (chosen, None)
        marking = in_background(
            self, "Reading the folder…", lambda: Marking(gather([folder]), Assignment.of(source, algorithm))
        )
        self._cancel.clear()
        self._job, self._name = (marking, self._pool.submit(marking.run, None, self._cancel)), Path(folder).name
        self.marks, self._items = Marks(), {}
        self.table.clear()
        self.progress.setRange(0, len(marking.submissions))
        self.progress.setValue(0)
        self._follow_job()

    def _follow_job(self) -> None:
        self._timer.start() if self.running else self._timer.stop()
        self.start.setText("Cancel" if self.running else "Mark")
        self.progress.setVisible(self.running)
        self.saver.setEnabled(bool(self.marks) and not self.running)
        self.summary.setText(self.marks.summary if self.marks else "")
        for widget in self._inputs:
            widget.setEnabled(not self.running)

    def _poll(self) -> None:
        assert self._job is not None
        marking, future = self._job
        self.progress.setValue(marking.done)
        if not future.done():
            return self._show(marking.so_far())
        self._job = None
        try:
            self._show(future.result())
        finally:
            self._follow_job()

    def _show(self, marks: Marks) -> None:
        """New rows go in between the others, so the selection stays where it is."""
        self.marks, totals = marks, marks.totals
        for place, mark in enumerate(marks):
            if (key := (mark.student, mark.algorithm)) not in self._items:
                first = not place or marks[place - 1].student != mark.student
                self._items[key] = self._item(mark, totals[mark.student] if first else None)
                self.table.insertTopLevelItem(place, self._items[key])
        if marks and self.table.currentItem() is None:
            self.table.setCurrentItem(self._items[marks[0].student, marks[0].algorithm])

    def _item(self, mark: Mark, total: float | None) -> QTreeWidgetItem:
        points = "" if mark.points is None else f"{exactly(mark.points)} of {exactly(mark.out_of)}"
        word = "Missing" if mark.verdict == "error" and not mark.file else _WORDS[mark.verdict]
        texts = [printable(mark.student), mark.algorithm, word, points, "" if total is None else exactly(total)]
        item = QTreeWidgetItem(texts)
        item.setData(0, Qt.ItemDataRole.UserRole, mark.student)
        item.setSizeHint(0, QSize(0, self.fontMetrics().height() + 8))
        if mark.verdict != "pass":
            item.setForeground(2, QColor(self._workspace.theme.warning))
        return item

    def _show_feedback(self) -> None:
        """All of the student's, beginning with the selected row's."""
        if (item := self.table.currentItem()) is None:
            return self.feedback.clear()
        own = [mark for mark in self.marks if mark.student == item.data(0, Qt.ItemDataRole.UserRole)]
        own.sort(key=lambda mark: mark.algorithm != item.text(1))
        parts = (f"{' · '.join(filter(None, [mark.algorithm, mark.file]))}\n\n{mark.text}".strip() for mark in own)
        self.feedback.setPlainText(printable(f"\n\n{'─' * 40}\n\n".join(parts)))

    def _save(self) -> None:
        if chosen := paths.to_write(self, "Save Marks", f"{self._name} marks", _KINDS, Kind.MARKS):
            in_background(self, "Saving…", lambda: self.marks.save(chosen.path))
            self.summary.setText(f"{self.marks.summary} Saved as {printable(chosen.path.name)}.")
