"""Worksheets as PDF."""

from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtCore import QBuffer, QLineF, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrame,
    QTextTable,
)

from gridlab import disk
from gridlab.classroom.class_sets import ClassSet
from gridlab.classroom.document import LINE
from gridlab.classroom.worksheets import Worksheet
from gridlab.errors import printable
from gridlab.gui.qt import application

_FOOTER = 28


def write_worksheet(sheet: Worksheet | ClassSet, path: disk.FilePath) -> list[Path]:
    """Write NAME.pdf and NAME-key.pdf, or the same as .md. Returns both paths."""
    return sheet.write(path, _pdf)


def _pdf(sheets: list[tuple[str, str]], title: str) -> bytes:
    application(window=False)
    title, buffer = printable(title), QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setCreator("GridLab")
    writer.setResolution(96)  # so that a CSS pixel is a unit of the page
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(17, 17, 17, 12), QPageLayout.Unit.Millimeter)
    with QPainter(writer) as painter:
        pages = 0
        for html, footer in sheets:
            if pages > 1 and pages % 2:  # printed on both sides, no leaf may hold two students' work
                writer.newPage()
            if pages:
                writer.newPage()
            pages = _print(writer, painter, html, printable(footer))
    return bytes(buffer.data().data())


def _print(writer: QPdfWriter, painter: QPainter, html: str, title: str) -> int:
    """One sheet, from the page in hand on. Returns how many pages it takes."""
    width, height = writer.width(), writer.height() - _FOOTER
    font = QFont(["Segoe UI", "Helvetica Neue", "Noto Sans", "DejaVu Sans"], 8)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    document = QTextDocument()
    document.documentLayout().setPaintDevice(writer)
    document.setDefaultFont(font)
    document.setUseDesignMetrics(True)
    document.setDocumentMargin(1)
    document.setHtml(html)
    document.setPageSize(QSizeF(width, height))
    _keep_together(document, height)
    boxes = [document.documentLayout().frameBoundingRect(table) for table in document.rootFrame().childFrames()]

    for page in range(pages := document.pageCount()):
        if page:
            writer.newPage()
        painter.save()
        painter.translate(0, -page * height)
        document.drawContents(painter, QRectF(0, page * height, width, height))
        painter.setPen(QColor(LINE))
        edge = (page + 1) * height - 3
        for box in boxes:  # Qt leaves a table open where it runs on
            if box.top() < edge and box.bottom() > edge + 3:
                painter.drawLine(QLineF(1, edge, width - 1, edge))
        painter.restore()
        painter.setFont(font)
        painter.setPen(QColor("#777777"))
        foot, bottom = QRectF(0, height, width, _FOOTER), Qt.AlignmentFlag.AlignBottom
        name = painter.fontMetrics().elidedText(" ".join(title.split()), Qt.TextElideMode.ElideMiddle, width - 80)
        painter.drawText(foot, bottom, name)
        painter.drawText(foot, bottom | Qt.AlignmentFlag.AlignRight, f"{page + 1} / {pages}")
    return pages


def _keep_together(document: QTextDocument, height: float) -> None:
    """Qt would split a grid over two pages, or leave a heading behind. Start a page there instead."""
    layout = document.documentLayout()

    def extent(part: QTextBlock | QTextFrame) -> QRectF:
        document.pageCount()  # finishes the layout
        return layout.frameBoundingRect(part) if isinstance(part, QTextFrame) else layout.blockBoundingRect(part)

    heading: QTextBlock | None = None
    for part in list(_parts(document)):
        if isinstance(part, QTextBlock):
            heading = part if part.blockFormat().headingLevel() > 1 else heading
            if heading and extent(part).top() > extent(heading).top() + 70:
                heading = None
            continue
        first, box = heading or part, extent(part)
        # A long table with a header row may run on, once it has begun. A grid may not.
        runs_on = part.frameFormat().toTableFormat().headerRowCount() > 0 and box.height() > 0.4 * height
        needed = box.top() + (150 if runs_on else min(box.height(), 0.9 * height))
        if extent(first).top() // height != needed // height:
            _begin_page(first)
        if runs_on and isinstance(part, QTextTable):
            _keep_rows_whole(part, extent, height)
        heading = None


def _keep_rows_whole(table: QTextTable, extent: Callable[[QTextBlock], QRectF], height: float) -> None:
    """A row cannot ask for a new page, so the row before it is padded to the foot of its own."""
    for row in range(2, table.rows()):
        cells = [table.cellAt(row, column) for column in range(table.columns())]
        boxes = [extent(cell.firstCursorPosition().block()) for cell in cells]
        top = min(box.top() for box in boxes) - cells[0].format().toTableCellFormat().topPadding()
        if top // height != (max(box.bottom() for box in boxes) + 4) // height:
            for above in (table.cellAt(row - 1, column) for column in range(table.columns())):
                padded = above.format().toTableCellFormat()
                padded.setBottomPadding(padded.bottomPadding() + max(height - top % height - 5, 0))
                above.setFormat(padded)


def _parts(document: QTextDocument) -> Iterator[QTextBlock | QTextFrame]:
    """The paragraphs and outermost tables, in order."""
    root, block = document.rootFrame(), document.begin()
    tables = {table.firstPosition(): table for table in root.childFrames()}
    while block.isValid():
        if table := tables.get(block.position()):
            yield table
            block = document.findBlock(table.lastPosition())
        elif block.text():
            yield block
        block = block.next()


def _begin_page(part: QTextBlock | QTextFrame) -> None:
    before = QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore
    if isinstance(part, QTextFrame):
        frame = part.frameFormat()
        frame.setPageBreakPolicy(before)
        part.setFrameFormat(frame)
    else:
        block = part.blockFormat()
        block.setPageBreakPolicy(before)
        QTextCursor(part).setBlockFormat(block)
