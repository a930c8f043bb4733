"""A page for each kind of figure: a problem's states, a backup diagram, or a chart."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter

from gridlab.charts import Chart
from gridlab.explain.explanation import Node
from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.axes_page import axes_drawing
from gridlab.gui.drawing.diagram import diagram_size, draw_diagram
from gridlab.gui.drawing.footnotes import LINE
from gridlab.gui.drawing.graph_page import graph_drawing
from gridlab.gui.drawing.grid_page import grid_drawing
from gridlab.gui.drawing.moments import Strip
from gridlab.gui.drawing.paper import TEXT, Drawing, Size, page, titled
from gridlab.gui.drawing.scale import Scale
from gridlab.gui.drawing.subject import Explained, Subject
from gridlab.gui.theme import LIGHT
from gridlab.mdp.model import Problem
from gridlab.runs.layers import pictured_layers
from gridlab.runs.snapshot import Snapshot

_DRAWINGS = {"grid": grid_drawing, "diagram": graph_drawing, "axes": axes_drawing}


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


def states_page(shots: Mapping[str, Snapshot], view: str, suffix: str, style: Style) -> bytes:
    scale, side, across = replace(Scale.of(list(shots.values()), view), decimals=style.digits), 1100, 0
    if isinstance(shots, Strip):
        side, across = 760, len(shots) // shots.rows if shots.rows > 1 else _across(shots, view, scale, style)
    elif len(shots) > 1 and style.size and style.size[1]:
        across = _across(shots, view, scale, style)
    return page(*titled(*drawing(shots, view, scale, side, across), style.title), suffix, style.size)


def _across(shots: Mapping[str, Snapshot], view: str, scale: Scale, style: Style) -> int:
    """How many in a row come nearest to the shape that was asked for, or else to a wide slide's."""
    width, height = style.size or (0, None)
    title, first = next(iter(shots.items()))
    layers = pictured_layers(first)
    wanted = width / height if height else 2.6
    one = drawing({title: replace(first, layers=layers[:1])}, view, scale)[0]
    one.setHeight(one.height() * len(layers))

    def misfit(across: int) -> float:
        down = math.ceil(len(shots) / across)
        return abs(math.log(one.width() * across / (one.height() * down) / wanted)) + (across * down - len(shots)) / 4

    return min(range(1, len(shots) + 1), key=misfit)


def backup_page(root: Node, suffix: str, style: Style) -> bytes:
    return page(*titled(*backup_drawing(root), style.title), suffix, style.size)


def backup_drawing(root: Node) -> tuple[QSize, Drawing]:
    size = diagram_size(root, TEXT)
    box = QRectF(0, 0, size.width(), size.height()).adjusted(8, 8, -8, -4)
    return size, lambda painter: draw_diagram(painter, box, root, TEXT, LIGHT)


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
    subject = Subject(shots, view, scale, side, across, explained, noted)
    return _with_features(*_DRAWINGS[problem.view](subject), shots, view)


def _with_features(size: QSize, draw: Drawing, shots: Mapping[str, Snapshot], view: str) -> tuple[QSize, Drawing]:
    """Below all, a line for each run with features: which one is shown, or how its error splits."""
    lines = [
        f"{title}. " * (len(shots) > 1) + shot.approximation.words(view)
        for title, shot in shots.items()
        if shot.approximation
    ]
    if not lines or isinstance(shots, Strip):
        return size, draw
    width, height = max(size.width(), 40 * TEXT), int(LINE * TEXT)

    def above(painter: QPainter) -> None:
        for place, line in enumerate(lines):
            box = QRectF(8, size.height() + place * height, width - 16, height)
            glyphs.write(painter, box, line, TEXT, LIGHT.ink)
        draw(painter)

    return QSize(width, size.height() + len(lines) * height + 6), above


def chart_page(chart: Chart, suffix: str, style: Style) -> bytes:
    from gridlab.gui.drawing.chart import ChartView

    view = ChartView(LIGHT, TEXT)
    longest = max(map(len, ["", *(series.label for series in chart.series), *dict(chart.levels + chart.marks)]))
    size = QSize(720 + min(longest, 60) * 8, max(480, 24 * len(chart.series) + 140))
    if style.size and style.size[1]:  # the axes stretch to the shape that is asked for
        shape = QSize(style.size[0], style.size[1])
        size = shape.scaled(size, Qt.AspectRatioMode.KeepAspectRatioByExpanding).boundedTo(size * 4)
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    view.resize(size)
    view.show()
    chart = replace(chart, y_label=", ".join(filter(None, [chart.y_label, chart.smoothing])))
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
