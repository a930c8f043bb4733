"""A drawing on white paper, as PNG, SVG or PDF."""

import re
from collections.abc import Callable

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QGuiApplication, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from gridlab.gui.drawing import glyphs
from gridlab.gui.theme import LIGHT

Drawing = Callable[[QPainter], None]
Size = tuple[int, int | None]
TEXT = 15
_TALLEST = 16_000


def titled(size: QSize, draw: Drawing, title: str | None) -> tuple[QSize, Drawing]:
    if not title:
        return size, draw
    text = max(1.3 * TEXT, size.width() / 50)
    band = int(2.2 * text)

    def below(painter: QPainter) -> None:
        glyphs.write(painter, QRectF(TEXT, 0, size.width() - 2 * TEXT, band), title, text, LIGHT.ink, True)
        painter.translate(0, band)
        draw(painter)

    return size + QSize(0, band), below


def to_image(size: QSize, draw: Drawing, density: float, paper: str = LIGHT.paper) -> QImage:
    image = QImage(size * density, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(density)
    image.fill(paper)
    with QPainter(image) as painter:
        draw(painter)
    return image


def _padded(size: QSize, draw: Drawing, asked: Size) -> tuple[QSize, Drawing, QSize]:
    """Centred on a sheet of the shape that is asked for; and that sheet's size in pixels.

    The device does the scaling. A painter's would pass by a chart's legend and the widths of its lines.
    """
    width, height = asked
    pixels = QSize(width, height or min(max(round(width * size.height() / size.width()), 1), _TALLEST))
    sheet = pixels.scaled(size, Qt.AspectRatioMode.KeepAspectRatioByExpanding)

    def centred(painter: QPainter) -> None:
        painter.translate((sheet.width() - size.width()) // 2, (sheet.height() - size.height()) // 2)
        draw(painter)

    return sheet, centred, pixels


def sized_image(size: QSize, draw: Drawing, asked: Size | None, density: float) -> QImage:
    """`density` serves if no size is asked for."""
    if asked is None:
        return to_image(size, draw, density)
    sheet, draw, pixels = _padded(size, draw, asked)
    image = to_image(sheet, draw, max(pixels.width() / sheet.width(), 1))
    return image.scaled(pixels, Qt.AspectRatioMode.IgnoreAspectRatio, Qt.TransformationMode.SmoothTransformation)


def page(size: QSize, draw: Drawing, suffix: str, asked: Size | None = None) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    # Text is laid out for the screen's resolution. At any other, labels and data drift apart.
    resolution = round(QGuiApplication.primaryScreen().logicalDotsPerInch())
    paper: QSvgGenerator | QPdfWriter
    if suffix == ".png":
        sized_image(size, draw, asked, 2).save(buffer, "PNG")  # type: ignore[call-overload]
        return bytes(buffer.data().data())
    size, draw, pixels = _padded(size, draw, asked) if asked else (size, draw, size)
    if suffix == ".svg":
        paper = QSvgGenerator()
        paper.setOutputDevice(buffer)
        paper.setSize(pixels)
        paper.setViewBox(QRectF(0, 0, size.width(), size.height()))
        paper.setTitle("GridLab figure")
        paper.setDescription("")
    else:
        paper = QPdfWriter(buffer)
        paper.setPageSize(
            QPageSize(QSizeF(size) / resolution, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
        )
        paper.setPageMargins(QMarginsF())
    paper.setResolution(resolution)
    with QPainter(paper) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.fillRect(0, 0, size.width(), size.height(), LIGHT.paper)
        draw(painter)
    data = bytes(buffer.data().data())
    # Qt names only this system's font, and a viewer that lacks it would take one with serifs.
    return re.sub(rb'font-family="([^"]*)"', rb'''font-family="'\1', sans-serif"''', data) if suffix == ".svg" else data
