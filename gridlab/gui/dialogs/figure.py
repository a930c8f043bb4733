"""Exporting a figure: what it shows, its title, size and digits, beside a preview."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QDialog, QLabel, QLayout, QWidget

from gridlab.charts import Chart
from gridlab.gui import figures
from gridlab.gui.dialogs import paths
from gridlab.gui.dialogs.form import Form
from gridlab.gui.messages import FAULTS, reason
from gridlab.gui.widgets import row
from gridlab.gui.workspace import Workspace
from gridlab.kinds import Kind

_PREVIEW = 620, 400


class Figure(NamedTuple):
    title: str
    name: str
    """For its file."""
    subject: Callable[[str], Any]
    """From the moments that were typed, what `figures.picture` takes."""
    numbered: bool = False
    unit: str = ""
    """Of a strip."""
    moments: str = ""


class FigureDialog(Form):
    def __init__(self, parent: QWidget, workspace: Workspace, title: str, offered: Sequence[Figure]) -> None:
        super().__init__(parent, title, "Export…", self._export)
        self._workspace, self._offered, self._written = workspace, offered, False
        self._held: tuple[object, Any] = None, None
        self.which = self.picker("Figure", {place: figure.title for place, figure in enumerate(offered)})
        strip = next((figure for figure in offered if figure.unit), offered[0])
        self._title = self.entry("Title", "", "none")
        self._moments = self.entry(f"{strip.unit.capitalize()}s", strip.moments, "0, 1, 2, last")
        self._size = self.entry("Size", "", "automatic, or like 1920×1080")
        self._digits = self.entry("Decimals", "", "as many as fit")
        self._size.setMinimumWidth(self.fontMetrics().horizontalAdvance(self._size.placeholderText()) + 30)
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setAccessibleName("Preview")
        self.preview.setFixedSize(*_PREVIEW)
        whole: Any = self.layout()
        whole.removeItem(self.fields)
        whole.insertLayout(0, row(self.fields, self.preview, spacing=18))
        whole.setSizeConstraint(QLayout.SizeConstraint.SetMinimumSize)  # a form's own least width would cut the preview
        self._due = QTimer(self, singleShot=True, interval=300)
        self._due.timeout.connect(self._show_preview)
        self.which.currentIndexChanged.connect(self._follow)
        for entry in (self._title, self._moments, self._size, self._digits):
            entry.textEdited.connect(lambda: self._due.start(300))
        self._follow()

    @property
    def _figure(self) -> Figure:
        return self._offered[self.which.currentIndex()]

    def _follow(self) -> None:
        self.fields.setRowVisible(self.which, len(self._offered) > 1)
        self.fields.setRowVisible(self._moments, bool(self._figure.unit))
        self.fields.setRowVisible(self._digits, self._figure.numbered)
        self._due.start(0)

    def _drawing(self) -> Callable[[Path | None], bytes]:
        """It says what is wrong with the fields before anything is drawn or asked."""
        figure, view = self._figure, self._workspace.look.view
        digits = figures.check_digits(self._digits.text().strip() or None) if figure.numbered else None
        size = figures.check_size(self._size.text().strip() or None)
        if self._held[0] != (wanted := (figure, self._moments.text())):  # a strip takes as long as its run did
            self._held = wanted, figure.subject(self._moments.text())
        subject, title = self._held[1], self._title.text().strip() or None

        def draw(path: Path | None) -> bytes:
            work = functools.partial(figures.picture, subject, path, view, title=title, size=size, digits=digits)
            # A chart is a widget, which only this thread may draw.
            return work() if isinstance(subject, Chart) else self._workspace.job("Drawing…", lambda *_: work())

        return draw

    def _show_preview(self) -> None:
        picture = QPixmap()
        try:
            picture.loadFromData(self._drawing()(None))
        except FAULTS as problem:
            self.preview.setEnabled(False)
            return self.fault.setText(reason(problem))
        density = self.devicePixelRatioF()
        modes = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        picture = picture.scaled(self.preview.size() * density, *modes)
        picture.setDevicePixelRatio(density)
        self.preview.setPixmap(picture)
        self.preview.setEnabled(True)
        self.fault.clear()

    def _export(self) -> None:
        self._due.stop()
        draw = self._drawing()
        if target := paths.to_write(self, self.windowTitle(), self._figure.name, paths.PICTURES, Kind.PICTURE):
            draw(target.path)
            self._written = True
            self._workspace.say(f"Wrote {target.path.name}.")

    def done(self, result: int) -> None:
        """If no file was chosen, what was typed stays."""
        self._due.stop()
        if self._written or result != QDialog.DialogCode.Accepted:
            super().done(result)
