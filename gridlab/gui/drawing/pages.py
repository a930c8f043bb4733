"""Grids, diagrams and charts on white paper, as PNG, SVG or PDF."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QGuiApplication, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from gridlab.charts import Chart
from gridlab.explain.explanation import Node
from gridlab.gui.drawing import axes, glyphs, margins
from gridlab.gui.drawing.board import Board, draw_board
from gridlab.gui.drawing.diagram import diagram_size, draw_diagram
from gridlab.gui.drawing.explained import draw_explained
from gridlab.gui.drawing.explained_states import Explained, draw_on_axes
from gridlab.gui.drawing.footnotes import LINE, draw_footnote
from gridlab.gui.drawing.geometry import Geometry
from gridlab.gui.drawing.graph_page import graph_drawing
from gridlab.gui.drawing.moments import Strip
from gridlab.gui.drawing.on_top import draw_on_top
from gridlab.gui.drawing.scale import Scale
from gridlab.gui.theme import LIGHT
from gridlab.mdp.model import Problem
from gridlab.runs.layers import pictured_layers
from gridlab.runs.snapshot import Snapshot

Drawing = Callable[[QPainter], None]
Size = tuple[int, int | None]
_TEXT, _TALLEST = 15, 16_000


class Style(NamedTuple):
    """What is None is left to the figure."""

    title: str | None = None
    size: Size | None = None
    """The width and height in pixels."""
    digits: int | None = None
    layers: tuple[int, ...] = ()
    """Of an animation. Other figures have them in their snapshots."""


def drawable(problem: Problem | None) -> bool:
    return problem is not None and problem.view in _DRAWINGS


def grid_page(shots: Mapping[str, Snapshot], view: str, suffix: str, style: Style = Style()) -> bytes:  # noqa: B008
    scale, side, across = replace(Scale.of(list(shots.values()), view), decimals=style.digits), 1100, 0
    if isinstance(shots, Strip):
        side, across = 760, len(shots) // shots.rows if shots.rows > 1 else _across(shots, view, scale, style)
    return page(*titled(*drawing(shots, view, scale, side, across), style.title), suffix, style.size)


def _across(strip: Strip, view: str, scale: Scale, style: Style) -> int:
    """How many in a row come nearest to the shape that was asked for, or else to a wide slide's."""
    width, height = style.size or (0, None)
    title, first = next(iter(strip.items()))
    layers = pictured_layers(first)
    wanted = width / height if height else 2.6
    one = drawing({title: replace(first, layers=layers[:1])}, view, scale)[0]
    one.setHeight(one.height() * len(layers))

    def misfit(across: int) -> float:
        down = math.ceil(len(strip) / across)
        return abs(math.log(one.width() * across / (one.height() * down) / wanted)) + (across * down - len(strip)) / 4

    return min(range(1, len(strip) + 1), key=misfit)


def backup_page(root: Node, suffix: str, style: Style) -> bytes:
    return page(*titled(*backup_drawing(root), style.title), suffix, style.size)


def backup_drawing(root: Node) -> tuple[QSize, Drawing]:
    size = diagram_size(root, _TEXT)
    box = QRectF(0, 0, size.width(), size.height()).adjusted(8, 8, -8, -4)
    return size, lambda painter: draw_diagram(painter, box, root, _TEXT, LIGHT)


def titled(size: QSize, draw: Drawing, title: str | None) -> tuple[QSize, Drawing]:
    if not title:
        return size, draw
    text = max(1.3 * _TEXT, size.width() / 50)
    band = int(2.2 * text)

    def below(painter: QPainter) -> None:
        glyphs.write(painter, QRectF(_TEXT, 0, size.width() - 2 * _TEXT, band), title, text, LIGHT.ink, True)
        painter.translate(0, band)
        draw(painter)

    return size + QSize(0, band), below


def drawing(
    shots: Mapping[str, Snapshot],
    view: str,
    scale: Scale,
    side: float = 1100,
    across: int = 0,
    explained: Explained | None = None,
    steady: bool = False,
) -> tuple[QSize, Drawing]:
    """Snapshots of one problem, in the way that it is shown, `across` in a row unless that is 0.

    A `steady` drawing keeps room for a footnote, so that all moments of a run have one size.
    """
    problem = next(iter(shots.values())).problem
    assert problem is not None
    if explained and explained.by_move:
        shots = {title: replace(shot, route=None) for title, shot in shots.items()}
    elif not isinstance(shots, Strip):
        shots = {title: shot.routed() for title, shot in shots.items()}
    noted = steady or any(shot.route for shot in shots.values())
    return _with_features(*_DRAWINGS[problem.view](shots, view, scale, side, across, explained, noted), shots, view)


def _with_features(size: QSize, draw: Drawing, shots: Mapping[str, Snapshot], view: str) -> tuple[QSize, Drawing]:
    """Below all, a line for each run with features: which one is shown, or how its error splits."""
    lines = [
        f"{title}. " * (len(shots) > 1) + shot.approximation.words(view)
        for title, shot in shots.items()
        if shot.approximation
    ]
    if not lines or isinstance(shots, Strip):
        return size, draw
    width, height = max(size.width(), 40 * _TEXT), int(LINE * _TEXT)

    def above(painter: QPainter) -> None:
        for place, line in enumerate(lines):
            box = QRectF(8, size.height() + place * height, width - 16, height)
            glyphs.write(painter, box, line, _TEXT, LIGHT.ink)
        draw(painter)

    return QSize(width, size.height() + len(lines) * height + 6), above


def _axes_drawing(
    shots: Mapping[str, Snapshot],
    view: str,
    scale: Scale,
    side: float,
    across: int,
    explained: Explained | None,
    noted: bool,
) -> tuple[QSize, Drawing]:
    """Runs stand one below the other, since layers stand side by side."""
    text, caption, across = _TEXT * min(side / 900, 1), 2 * _TEXT * any(shots), across or 1
    panel = axes.axes_size(next(iter(shots.values())), text)

    def draw(painter: QPainter) -> None:
        for place, (title, shot) in enumerate(shots.items()):
            left, top = place % across * panel.width(), place // across * (panel.height() + caption)
            glyphs.write(painter, QRectF(left, top + 4, panel.width(), caption), title, _TEXT * 1.1, LIGHT.ink)
            box = QRectF(left, top + caption, panel.width(), panel.height())
            panels = axes.draw_axes(painter, box, shot, view, scale, LIGHT, text)
            if explained:
                draw_on_axes(painter, panels, explained.told, LIGHT)
                explained.boxes = {s: cell for s in explained.states for one in panels for cell in one.rects([s])}
            axes.draw_agent(painter, panels, shot, LIGHT)

    return QSize(across * panel.width(), math.ceil(len(shots) / across) * (panel.height() + caption)), draw


def _grid_drawing(
    shots: Mapping[str, Snapshot],
    view: str,
    scale: Scale,
    side: float,
    across: int,
    explained: Explained | None,
    noted: bool,
) -> tuple[QSize, Drawing]:
    """Grids under their captions, with one colour bar. One alone is at most `side` wide or high.

    The layers of a single snapshot stand in a row. Those of several stand below each one's caption.
    """
    largest = 120 if view == "action-values" else 68 if across else 96  # a strip's captions must not be dwarfed
    theme, across = LIGHT, across or len(shots)
    down = math.ceil(len(shots) / across)
    first = next(iter(shots.values()))
    assert first.world is not None
    told, by_move = (explained.told, explained.by_move) if explained else (None, False)
    layers = {title: pictured_layers(shot, (told.state or 0) if told else None) for title, shot in shots.items()}
    most = max(map(len, layers.values()))
    shape, bar, caption = first.world.shape, first.values is not None, 2 * _TEXT * any(shots)
    wide = 1 if len(shots) > 1 or shape[1] > 3 * shape[0] else 2 if most == 4 else most
    deep, named = math.ceil(most / wide), int(1.7 * _TEXT) * bool(first.mdp and first.world.space.items)
    cell = min(side / max(shape[0] * (down * deep) ** 0.5, shape[1] * (across * wide) ** 0.5), largest)
    cell = int(cell) if cell > 8 else cell
    cells = QSizeF(shape[1] * cell + 1, max(shape[0] * cell + 1, _TEXT * 8 * bar / deep))
    spare = margins.grid_area(QRectF(0, 0, 0, 0), shape, _TEXT, False)
    panel = QSizeF(max(cells.width() - spare.width(), 220 * bool(caption or named)), cells.height() - spare.height())
    foot = int(LINE * _TEXT) * noted
    block = QSizeF(panel.width() * wide, (panel.height() + named) * deep + caption + foot)
    size = QSize(int(block.width() * across + 6.4 * _TEXT * bar), int(block.height() * down))

    def draw_layer(painter: QPainter, at: Geometry, shot: Snapshot) -> None:
        assert shot.world is not None
        space = shot.world.space
        if named:
            box = QRectF(at.area.x(), at.shown.top() - 1.6 * _TEXT - named, at.area.width(), named)
            glyphs.write(painter, box, f"With {space.layer_name(at.layer)}", _TEXT, theme.ink)
        painted = "policy" * (shot.mdp is None and shot.world.policy is not None)
        written = draw_board(painter, at, Board(shot.world, shot, view, scale, theme, painted))
        if explained:
            draw_explained(painter, at, told, space, theme)
            explained.boxes |= {s: at.box_of(s) for s in explained.states if at.shows(s) or at.stands_in_for(s)}
        draw_on_top(painter, at, shot, view, theme, written, told, _TEXT * by_move)
        margins.draw_axes(painter, at, _TEXT, theme, space.called)

    def draw(painter: QPainter) -> None:
        for place, (title, shot) in enumerate(shots.items()):
            left, top = place % across * block.width(), place // across * block.height()
            area, shown, grids = QRectF(), QRectF(), []
            for k, layer in enumerate(layers[title]):
                box = QRectF(QPointF(left + k % wide * panel.width(), top + caption + named), panel)
                box.translate(0, k // wide * (panel.height() + named))
                at = Geometry.fitted(shape, margins.grid_area(box, shape, _TEXT, False))
                area, shown = area.united(at.area), shown.united(at.shown)
                grids.append(replace(at, layer=layer, beside=layers[title]))
            glyphs.write(painter, QRectF(area.x(), top + 4, area.width(), caption), title, _TEXT * 1.1, theme.ink)
            for at in grids:
                draw_layer(painter, at, shot)
            if shot.route or by_move:
                below = QRectF(left, top + block.height() - foot - 6, block.width(), foot)
                draw_footnote(painter, below, shot, view, _TEXT, theme, by_move)
            if bar and place == across - 1:
                margins.draw_bar_beside(painter, shown, area.height(), scale, _TEXT, theme)

    return size, draw


_DRAWINGS = {"grid": _grid_drawing, "diagram": graph_drawing, "axes": _axes_drawing}


def chart_page(chart: Chart, suffix: str, style: Style) -> bytes:
    from gridlab.gui.drawing.chart import ChartView

    view = ChartView(LIGHT, _TEXT)
    longest = max(map(len, ["", *(series.label for series in chart.series), *dict(chart.levels + chart.marks)]))
    size = QSize(720 + min(longest, 60) * 8, max(480, 24 * len(chart.series) + 140))
    if style.size and style.size[1]:  # the axes stretch to the shape that is asked for
        shape = QSize(style.size[0], style.size[1])
        size = shape.scaled(size, Qt.AspectRatioMode.KeepAspectRatioByExpanding).boundedTo(size * 4)
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    view.resize(size)
    view.show()
    view.show_chart(chart if style.title is None else replace(chart, title=style.title))
    view.grab()  # the axes learn their sizes by being drawn once
    view.getPlotItem().layout.activate()
    view.prepare_for_paper()
    whole = QRectF(0, 0, size.width(), size.height())
    try:
        return page(size, lambda painter: view.scene().render(painter, whole, view.sceneRect()), suffix, style.size)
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
