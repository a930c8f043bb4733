"""A chart on screen, or on paper."""

import html
import math
from typing import Any

import numpy as np
from PySide6.QtCore import QSize, Qt  # before pyqtgraph, which otherwise prefers PyQt6
from PySide6.QtGui import QColor, QFontMetricsF, QPainterPath, QResizeEvent, QTransform
from PySide6.QtWidgets import QGraphicsPathItem, QSizePolicy

from gridlab.charts import Chart, Series
from gridlab.errors import printable
from gridlab.gui.drawing import glyphs
from gridlab.gui.theme import Theme

import pyqtgraph as pg  # isort: skip

_DASHES = ((), (4, 2), (1, 1.6), (6, 2, 1, 2), (9, 3), (2.5, 3.5), (6, 2, 1, 2, 1, 2))
_MARKERS = "ostd+x"
_BIGGEST = 1e150
"""The axes cannot place their ticks beyond this."""


def _round_ticks(low: float, high: float, least: float) -> list[float]:
    """At least this far apart."""
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    return [step * place for place in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


class _Axis(pg.AxisItem):
    """Round ticks that never crowd, with true minus signs."""

    log = whole = False
    text = 11.0
    words: tuple[str, ...] = ()

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        most = max(size / (self.text * (2 if self.orientation == "left" else 5)), 3)
        if self.log and 3 * (high - low) <= most:
            decades = range(math.floor(low), math.ceil(high))
            ticks = [decade + math.log10(step) for decade in decades for step in (1, 2, 5)]
        else:
            finest = 1 if self.log or self.whole else 1e-300
            ticks = _round_ticks(low, high, max((high - low) / min(most, 9), finest))
            if len(ticks) < 2:  # one alone gives no scale
                ticks = _round_ticks(low, high, max((high - low) / 5, finest))
        return [(1, [tick for tick in ticks if low - 1e-9 <= tick <= high + 1e-9])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        def written(value: float) -> str:
            if self.words:
                return printable(self.words[round(value)][:14]) if 0 <= round(value) < len(self.words) else ""
            number = 10 ** min(value, 308) if self.log else value
            for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
                if size <= abs(number) < 1e3 * size and max(map(abs, values)) >= (4 if self.log else 1e4):
                    return f"{number / size:.6g}{letter}"
            return f"{number:.6g}".replace("e-0", "e-").replace("e+", "e")

        return [written(value).replace("-", "−") for value in values]


class ChartView(pg.PlotWidget):
    """With `dashed`, lines differ by more than colour and are smooth, which is too slow for a live plot."""

    def __init__(self, theme: Theme, text: float = 11, dashed: bool = True) -> None:
        # Its menu leads to an SVG exporter that crashes.
        super().__init__(enableMenu=False, axisItems={side: _Axis(side) for side in ("left", "bottom")})
        self.chart: Chart | None = None
        self._dashed = dashed
        self._curves: list[tuple[Any, Any]] = []
        self._plan: Any = None
        self._plot = self.getPlotItem()
        self._plot.hideButtons()
        self._plot.setMouseEnabled(False, False)
        self._plot.layout.setContentsMargins(4, 6, 14, 2)
        self._legend = pg.LegendItem(verSpacing=-text * 0.45, horSpacing=8, frame=False)
        self._legend.mouseDragEvent = lambda event: None
        self._legend.layout.setContentsMargins(0, 0, 0, 0)
        self._legend.setParentItem(self._plot)
        self._legend.setZValue(10)  # above what covers the margins on paper
        self._listed: list[tuple[Any, str]] = []
        self._named: list[float] = []
        """The levels whose names stand by their lines."""
        self._room = 0, 0
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.restyle(theme, text)

    def sizeHint(self) -> QSize:
        """The same for every chart, so that those in a row share its width evenly."""
        return QSize(160, 110)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        # pyqtgraph also calls this while the view is being built, and once it has closed the plot.
        if (chart := vars(self).get("chart")) and not self.closed:
            self.show_chart(chart)

    def restyle(self, theme: Theme, text: float) -> None:
        self._theme, self._text, self._plan = theme, text, None
        self.setBackground(theme.paper)
        for side in ("left", "bottom"):
            axis = self._plot.getAxis(side)
            axis.setPen(theme.soft)
            axis.setTextPen(theme.soft)
            axis.setStyle(tickFont=glyphs.font(int(text)), tickLength=4, hideOverlappingLabels=False)
            axis.text = text
            axis.enableAutoSIPrefix(False)
        if self.chart:
            self.show_chart(self.chart)

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        plan: tuple[Any, ...] = (
            (chart.title, chart.x_label, chart.y_label, chart.log_x, chart.log_y, str(chart.levels), str(chart.marks)),
            chart.x_words,
            [(series.label, series.kind, series.look, series.low is None) for series in chart.series],
        )
        room = self.width() // 16, self.height() // 16
        if plan != self._plan:
            self._rebuild(chart)
        elif room != self._room:
            self._place_legend()
        self._plan, self._room = plan, room
        xs, ys = [], [self._y([level for _, level in chart.levels])]
        for series, (curve, band) in zip(chart.series, self._curves, strict=True):
            x, y = _placed(series.x, chart.log_x), self._y(series.y)
            if series.kind == "bars":
                curve.setOpts(x0=x[:-1], x1=x[1:], height=y)
                y = np.append(y, 0)
            else:
                known = int(np.isfinite(y).sum())
                dot = {"symbol": "o" if known == 1 else None} if series.kind == "line" else {}
                curve.setData(*((x, _diving(y, series.y) if chart.log_y else y) if known else ([], [])), **dot)
            if band is not None:
                low, high = self._y(series.low), self._y(series.high)
                if chart.log_y:  # a band that reaches 0 runs off the bottom
                    low = np.where(np.isnan(low), np.nanmin(y, initial=0) - 9, low)
                band.setPath(_band(x, low, high))
                if series.kind != "bars" and not chart.log_y:
                    ys.append(np.append(low, high) if series.kind == "points" else _near(low, y, high))
            xs.append(x)
            ys.append(y)
        xs.append(_placed([mark for _, mark in chart.marks], chart.log_x))
        y_range = _span([self._y(chart.y_range)] if chart.y_range else ys, chart.log_y)
        self._plot.getAxis("bottom").words = chart.x_words
        self._plot.setXRange(*_span(xs, False), padding=0.025)
        self._plot.setYRange(*self._padded(*y_range, 0 if chart.y_range else 0.07), padding=0)
        self._plot.getAxis("bottom").whole = all((x[np.isfinite(x)] % 1 == 0).all() for x in xs)
        self.setAccessibleName(f"Plot of {chart.y_label} against {chart.x_label}")

    def prepare_for_paper(self) -> None:
        """Once it has its final size, make the drawing one that every reader of SVG gets right.

        Lines are laid out in pixels, since many readers would stretch the pen along with the data. And what overhangs
        the axes is covered, since Qt's SVG writer either leaves clipping out or misplaces it.
        """
        plot, box = self._plot, self._plot.vb
        (left, right), (bottom, top) = box.viewRange()
        across, up = box.width() / (right - left), box.height() / (top - bottom)
        for side in ("left", "bottom"):
            plot.getAxis(side).unlinkFromView()
        for curve, band in self._curves:
            if isinstance(curve, pg.BarGraphItem):
                curve.setOpts(
                    **{key: curve.opts[key] * (up if key == "height" else across) for key in ("x0", "x1", "height")}
                )
            elif curve.xData is not None:
                curve.setData(curve.xData * across, curve.yData * up)
                curve.scatter.setExportMode(True, {"antialias": True})  # markers are bitmaps otherwise
            if band is not None:
                band.setPath(QTransform.fromScale(across, up).map(band.path()))
        for line in (item for item in plot.items if isinstance(item, pg.InfiniteLine)):
            line.setValue(line.value() * (across if line.angle else up))
        box.setRange(xRange=(left * across, right * across), yRange=(bottom * up, top * up), padding=0)

        margins = QPainterPath()
        margins.addRect(plot.boundingRect())
        margins.addRect(box.geometry())
        mask = QGraphicsPathItem(margins, plot)
        mask.setPen(pg.mkPen(None))
        mask.setBrush(QColor(self._theme.paper))
        mask.setZValue(box.zValue() + 1)
        self.grab()

    def _y(self, values: Any) -> np.ndarray:
        return _placed(values, bool(self.chart and self.chart.log_y))

    def _padded(self, low: float, high: float, share: float) -> tuple[float, float]:
        """By this share at each end, and by more where a level's name needs the room."""
        levels, span = [level for level in self._named if low <= level <= high], high - low
        line = 1.3 * self._text
        name = span * line / max(self.height() - 3.1 * self._text - 8 - 2 * line, 2 * line)
        return (
            min([low - share * span, *(level - name for level in levels)]),
            max([high + share * span, *(level + name for level in levels)]),
        )

    def _rebuild(self, chart: Chart) -> None:
        plot, theme, text = self._plot, self._theme, self._text
        plot.clear()
        self._listed, self._named = [], []
        style = {"color": theme.ink, "font-size": f"{int(text)}px"}
        plot.setTitle(_html(chart.title) or None, color=theme.ink, size=f"{int(text * 1.2)}px")
        plot.titleLabel.updateMin = lambda: None  # a long title must not widen the plot
        plot.titleLabel.setMinimumWidth(0)
        for side, label, log in (("bottom", chart.x_label, chart.log_x), ("left", chart.y_label, chart.log_y)):
            plot.setLabel(side, _html(label), **style)
            plot.getAxis(side).log = log
        plot.getAxis("left").setWidth(text * 5.6)
        plot.getAxis("bottom").setHeight(text * 3.1)
        for side in ("left", "bottom"):
            plot.getAxis(side).resizeEvent()  # centres the new label
        self._curves = [self._add(series, place) for place, series in enumerate(chart.series)]
        for angle, lines, log in ((0, chart.levels, chart.log_y), (90, chart.marks, chart.log_x)):
            for place, (label, value) in enumerate(lines):
                if np.isfinite(at := _placed([value], log)[0]):
                    # A line without a label is of a kind with the first.
                    pen = pg.mkPen(theme.ink, width=1, dash=[(5, 4), (1, 3)][place % 2 * bool(label)])
                    words = {"color": theme.ink, "position": 0.9 - 0.17 * place if angle else 0.02 + 0.3 * place}
                    if not angle:  # on the side that faces away from the middle, where the curves are
                        words["anchors"] = [(0, 1), (0, 0)]
                    line = pg.InfiniteLine(at, angle, pen)
                    if self._dashed or self._listed:
                        self._listed += [(pg.PlotDataItem(pen=pen), printable(label))] * bool(label)
                    else:  # a small plot has no room for a legend
                        tag = pg.InfLineLabel(line, printable(label).replace("{", "{{").replace("}", "}}"), **words)
                        tag.setFont(glyphs.font(int(text * 0.9)))
                        if not angle:
                            tag.textItem.document().setDocumentMargin(1)
                            self._named.append(float(at))
                    plot.addItem(line, ignoreBounds=True)
        self._place_legend()

    def _add(self, series: Series, place: int) -> tuple[Any, Any]:
        look = place if series.look is None else series.look
        colour = QColor(
            self._theme.ink if series.kind in ("truth", "exact") else self._theme.series[look % len(self._theme.series)]
        )
        band = None
        if series.low is not None:
            band = QGraphicsPathItem()
            band.setPen(pg.mkPen(None))
            band.setBrush(glyphs.faded(colour, 0.18))
            self._plot.addItem(band, ignoreBounds=True)
        if series.kind == "bars":
            curve = pg.BarGraphItem(x0=[], x1=[], height=[], brush=glyphs.faded(colour, 0.7), pen=pg.mkPen(None))
        else:
            dash = _DASHES[look % len(_DASHES)] if self._dashed and series.kind in ("line", "points") else ()
            pen = pg.mkPen(colour, width=self._text / 7 if self._dashed else 2, dash=list(dash) or None)
            if series.kind in ("exact", "fit"):
                pen = pg.mkPen(colour, width=1.2, dash=[3, 2] if series.kind == "fit" else None)
            curve = pg.PlotDataItem(
                pen=pg.mkPen(glyphs.faded(colour, 0.25)) if series.kind == "faint" else pen,
                antialias=self._dashed,
                connect="finite",
                symbol=_MARKERS[look % len(_MARKERS)] if series.kind in ("points", "truth") else None,
                symbolSize=self._text * 0.65,
                symbolBrush=colour,
                symbolPen=pg.mkPen(None),
                dynamicRangeLimit=None,
            )
        self._plot.addItem(curve)
        if series.label:
            self._listed.append((curve, printable(series.label)))
        return curve, band

    def _place_legend(self) -> None:
        """Beside the plot or in rows below it, whichever takes less room, and a third at most. Height is dearer."""
        legend, text, listed = self._legend, self._text, self._listed
        metrics, line = QFontMetricsF(glyphs.font(int(text * 0.95))), max(text * 1.55, 16)
        width, height, sample = max(self.width(), 100), max(self.height(), 60), 46
        widest = max((metrics.horizontalAdvance(label) for _, label in listed), default=0) + sample
        columns = max(min(int((width - 30) / widest), len(listed)), 1)
        rows, most = math.ceil(len(listed) / columns), max(int(height / 3 / line), 1)
        beside = widest / width < min(1.5 * rows * line / height, 1 / 3) or rows > most
        if rows > most and widest > width / 3 and len(listed) <= 2 * most:  # below, names are cut less short
            beside, columns = False, 2
        if beside and len(listed) > (fit := max(int(height / line) - 1, 4)):
            listed = [*listed[: fit - 1], (pg.PlotDataItem(pen=None), f"and {len(listed) - fit + 1} more")]
        room = (width / 3 if beside else (width - 30) / columns) - sample + 1
        legend.clear()
        legend.columnCount, legend.rowCount = 1 if beside else columns, 1
        legend.opts.update(labelTextColor=self._theme.ink, labelTextSize=f"{int(text * 0.95)}px")
        for curve, label in listed:
            legend.addItem(curve, html.escape(metrics.elidedText(label, Qt.TextElideMode.ElideMiddle, room)))
        size = legend.layout.effectiveSizeHint(Qt.SizeHint.PreferredSize) * bool(listed)
        legend.resize(size)
        top = 6 + 30 * self._plot.titleLabel.isVisible()
        legend.anchor(*(((1, 0), (1, 0), (-4, top)) if beside else ((0.5, 1), (0.5, 1), (0, -4))))
        right, bottom = (size.width(), 0) if beside else (0, size.height() + 4 * bool(listed))
        self._plot.layout.setContentsMargins(4, 6, 14 + right, 2 + bottom)
        self._fit_side_label(height - bottom - text * 3.1 + top - 6)

    def _fit_side_label(self, room: float) -> None:
        assert self.chart is not None
        words = glyphs.whole_words(printable(self.chart.y_label), QFontMetricsF(glyphs.font(int(self._text))), room + 8)
        self._plot.setLabel("left", _html(words), color=self._theme.ink, **{"font-size": f"{int(self._text)}px"})
        self._plot.getAxis("left").resizeEvent()


def _html(text: str) -> str:
    return html.escape(printable(text))


@np.errstate(all="ignore")
def _placed(values: Any, log: bool) -> np.ndarray:
    """NaN where a value has no place on the axis."""
    values = np.log10(np.asarray(values, float)) if log else np.asarray(values, float)
    return np.where(np.abs(values) < _BIGGEST, values, np.nan)


def _diving(logarithms: np.ndarray, values: np.ndarray) -> np.ndarray:
    """At 0 a curve leaves a log plot through its bottom, instead of seeming to stop short or to lose a lone point."""
    return np.where(np.asarray(values) == 0, np.nanmin(logarithms) - 40, logarithms)


def _near(low: np.ndarray, y: np.ndarray, high: np.ndarray) -> np.ndarray:
    """A band's edges where it is no wider than usual, so that a few wild points do not flatten the rest."""
    known = np.isfinite(low + y + high)
    low, y, high = low[known], y[known], high[known]
    usual = float(np.median(high - low)) / 2 if len(y) else 0
    return np.append(np.maximum(low, y - usual), np.minimum(high, y + usual))


def _span(tables: list[np.ndarray], log: bool) -> tuple[float, float]:
    values = np.concatenate(tables)
    values = values[np.isfinite(values)]
    if not len(values):
        return (-2, 0) if log else (0, 1)
    low, high = float(values.min()), float(values.max())
    if log and high - low < 2:
        return math.floor(low + 1e-9) - (math.ceil(high - 1e-9) == math.floor(low + 1e-9)), math.ceil(high - 1e-9)
    return (low, high) if high - low > 1e-9 * abs(high) else (low, high + max(abs(high) * 0.1, 1))


def _band(x: np.ndarray, low: np.ndarray, high: np.ndarray) -> QPainterPath:
    known = np.isfinite(x + low + high)
    x, low, high = x[known], low[known], high[known]
    return pg.arrayToQPath(np.append(x, x[::-1]), np.append(low, high[::-1]))
