"""Grids, diagrams and charts on white paper, as PNG, SVG or PDF."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QGuiApplication, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from gridlab.charts import Chart
from gridlab.gui.drawing import axes, glyphs, margins
from gridlab.gui.drawing.board import Board, draw_board
from gridlab.gui.drawing.footnotes import LINE, draw_footnote
from gridlab.gui.drawing.geometry import Geometry
from gridlab.gui.drawing.graph_page import graph_drawing
from gridlab.gui.drawing.overlays import draw_trail
from gridlab.gui.drawing.scale import Scale
from gridlab.gui.theme import LIGHT, Theme
from gridlab.runs.snapshot import Snapshot

Drawing = Callable[[QPainter], None]
_TEXT = 15


def grid_page(shots: Mapping[str, Snapshot], view: str, suffix: str) -> bytes:
    return _page(*drawing(shots, view, Scale.of(list(shots.values()), view)), suffix)


def drawing(shots: Mapping[str, Snapshot], view: str, scale: Scale, side: float = 1100) -> tuple[QSize, Drawing]:
    """Snapshots of one problem, in the way that it is shown."""
    problem = next(iter(shots.values())).problem
    assert problem is not None
    shots = {title: shot.routed() for title, shot in shots.items()}
    return {"grid": grid_drawing, "diagram": graph_drawing, "axes": _axes_drawing}[problem.view](
        shots, view, scale, side
    )


def _axes_drawing(shots: Mapping[str, Snapshot], view: str, scale: Scale, side: float) -> tuple[QSize, Drawing]:
    """Runs stand one below the other, since layers stand side by side."""
    text, caption = _TEXT * min(side / 900, 1), 2 * _TEXT * any(shots)
    panel = axes.axes_size(next(iter(shots.values())), text)

    def draw(painter: QPainter) -> None:
        for place, (title, shot) in enumerate(shots.items()):
            top = place * (panel.height() + caption)
            glyphs.write(painter, QRectF(0, top + 4, panel.width(), caption), title, _TEXT * 1.1, LIGHT.ink)
            box = QRectF(0, top + caption, panel.width(), panel.height())
            axes.draw_agent(painter, axes.draw_axes(painter, box, shot, view, scale, LIGHT, text), shot, LIGHT)

    return QSize(panel.width(), len(shots) * (panel.height() + caption)), draw


def grid_drawing(
    shots: Mapping[str, Snapshot], view: str, scale: Scale, side: float = 1100, theme: Theme = LIGHT
) -> tuple[QSize, Drawing]:
    """Grids in a row under their captions, with one colour bar. Together they are at most `side` wide or high."""
    first = next(iter(shots.values()))
    assert first.world is not None
    shape, bar, caption = first.world.shape, first.values is not None, 2 * _TEXT * any(shots)
    cell = min(side / max(shape[0], shape[1] * len(shots) ** 0.5), 120 if view == "action-values" else 96)
    cell = int(cell) if cell > 8 else cell
    cells = QSizeF(shape[1] * cell + 1, max(shape[0] * cell + 1, _TEXT * 8 * bar))
    spare = margins.grid_area(QRectF(0, 0, 0, 0), shape, _TEXT, False)
    panel = QSizeF(max(cells.width() - spare.width(), 220 * any(shots)), cells.height() - spare.height())
    size = QSize(int(panel.width() * len(shots) + 6.4 * _TEXT * bar), int(panel.height() + caption))
    size += QSize(0, int(LINE * _TEXT) * any(shot.route for shot in shots.values()))

    def draw(painter: QPainter) -> None:
        for place, (title, shot) in enumerate(shots.items()):
            assert shot.world is not None
            box = QRectF(place * panel.width(), caption, panel.width(), panel.height())
            at = Geometry.fitted(shape, margins.grid_area(box, shape, _TEXT, False))
            glyphs.write(painter, QRectF(at.area.x(), 4, at.area.width(), caption), title, _TEXT * 1.1, theme.ink)
            painted = "policy" * (shot.mdp is None and shot.world.policy is not None)
            draw_board(painter, at, Board(shot.world, shot, view, scale, theme, painted))
            draw_trail(painter, at, shot, theme, dot=view == "action-values")
            margins.draw_axes(painter, at, _TEXT, theme)
            if shot.route:
                foot = QRectF(box.x(), box.bottom() - 6, box.width(), LINE * _TEXT)
                draw_footnote(painter, foot, shot, view, _TEXT, theme)
        if bar:
            margins.draw_colour_bar(painter, at, scale, _TEXT, theme)

    return size, draw


def chart_page(chart: Chart, suffix: str) -> bytes:
    from gridlab.gui.drawing.chart import ChartView

    view = ChartView(LIGHT, _TEXT)
    longest = max(map(len, ["", *(series.label for series in chart.series), *dict(chart.levels + chart.marks)]))
    size = QSize(720 + min(longest, 60) * 8, max(480, 24 * len(chart.series) + 140))
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    view.resize(size)
    view.show()
    view.show_chart(chart)
    view.grab()  # the axes learn their sizes by being drawn once
    view.getPlotItem().layout.activate()
    view.prepare_for_paper()
    whole = QRectF(0, 0, size.width(), size.height())
    try:
        return _page(size, lambda painter: view.scene().render(painter, whole, view.sceneRect()), suffix)
    finally:
        view.close()
        view.deleteLater()


def to_image(size: QSize, draw: Drawing, density: float, paper: str = LIGHT.paper) -> QImage:
    image = QImage(size * density, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(density)
    image.fill(paper)
    with QPainter(image) as painter:
        draw(painter)
    return image


def _page(size: QSize, draw: Drawing, suffix: str) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    # Text is laid out for the screen's resolution. At any other, labels and data drift apart.
    resolution = round(QGuiApplication.primaryScreen().logicalDotsPerInch())
    paper: QSvgGenerator | QPdfWriter
    if suffix == ".png":
        to_image(size, draw, 2).save(buffer, "PNG")  # type: ignore[call-overload]
        return bytes(buffer.data().data())
    if suffix == ".svg":
        paper = QSvgGenerator()
        paper.setOutputDevice(buffer)
        paper.setSize(size)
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
    return bytes(buffer.data().data())
