"""The plots under the grid: the run's curves, estimates along a row, or the past of one state."""

import math
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QSizePolicy, QWidget

from gridlab.charts import Chart
from gridlab.engine.process import AWAITED, FURTHER
from gridlab.errors import counted
from gridlab.gui.drawing.chart import ChartView
from gridlab.gui.editor.editor import Editor
from gridlab.gui.editor.layers import Layers
from gridlab.gui.engine.frame import Frame
from gridlab.gui.panels.bar import Bar
from gridlab.gui.theme import LIGHT, Theme
from gridlab.gui.widgets import Button, Line, Picker, column, holding, native, row
from gridlab.runs.plots import LABELS, SMOOTHED, curve_chart, row_chart, story_charts, weights_charts
from gridlab.wording import figure

_SMOOTHING = {1: "raw", 10: "mean of 10", 100: "mean of 100", 1000: "mean of 1,000"}
_PAGES = {"curves": "Curves", "row": "Along a row", "cell": "Selected cell", "features": "Weights w"}
_FIGURES = {"weights": "Weights", "gradient": "Gradient step"}
"""Pages that only a lesson turns to."""


def _lengths_say_nothing(frame: Frame) -> bool:
    """A bandit's episodes all have one move, and those of a problem without an end are all cut."""
    mdp = frame.shots[0].mdp if frame.shots else None
    return mdp is not None and (not mdp.terminal.any() or mdp.deciding.sum() == 1)


class Plots(QWidget):
    def __init__(self, editor: Editor, layers: Layers) -> None:
        super().__init__()
        self.setObjectName("stage")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.page, self._editor, self._layers = "curves", editor, layers
        self._frame: Frame | None = None
        self._diverging = False
        self.tabs, group = {}, QButtonGroup(self)
        for page, title in (_PAGES | _FIGURES).items():
            tab = self.tabs[page] = Button(title, lambda page=page: self.turn_to(page), "tab")  # type: ignore[misc]
            tab.setCheckable(True)
            group.addButton(tab)
        self.figures: dict[str, Callable[[Frame], tuple[list[Chart], str]]] = {}
        self.tabs["features"].hide()
        self.turn_to("curves")
        self.put_figures_away()
        self.smoothing = Picker("Smoothing", _SMOOTHING)
        self.smoothing.setCurrentIndex(1)
        self.smoothing.activated.connect(self._redraw)
        self.curve = Picker("Curve", {"": "usual curves"} | {name: LABELS[name] for name in FURTHER})
        self.axis = Picker("Time axis", {False: "by episode", True: "by move"})
        for picker in (self.curve, self.axis):
            picker.activated.connect(self._redraw)
            picker.hide()
        self.curve.setToolTip("Regret, total reward, the share of optimal actions and more.")
        self.remark = Line("help")
        self.views: list[ChartView] = []
        """Made when first needed, which lets the window appear sooner."""
        self._style, self._row_of_views = (LIGHT, 11.0), row(spacing=0)
        area = holding(self._row_of_views)
        area.setMinimumHeight(90)
        area.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.smoothing.hide()
        self.curve.setMinimumWidth(self.fontMetrics().horizontalAdvance(self.curve.itemText(0)) + 36)
        pickers = row(8, self.remark, None, self.curve, self.axis, self.smoothing, spacing=2)
        head = Bar(row(*self.tabs.values(), None, spacing=2), pickers)
        self.setLayout(column(head, area, spacing=0, margin=4))
        layers.changed.connect(lambda: self._redraw() if self.page == "row" else None)

    @property
    def charts(self) -> list[Chart]:
        return [view.chart for view in self.views if view.chart and not view.isHidden()]

    @property
    def _click(self) -> str:
        space = self._editor.document.source.space
        paints = space.view == "grid" and self._editor.tool != "select"
        return f"{native('Ctrl+click') if paints else 'Click'} a {space.noun}"

    def restyle(self, theme: Theme, text: float) -> None:
        self._style = theme, min(text * 0.88, 14)
        for view in self.views:
            view.restyle(*self._style)

    def turn_to(self, page: str) -> None:
        self.page = page
        self.tabs[page].setChecked(True)
        if page in _FIGURES:
            self.tabs[page].show()
        self._redraw()

    def put_figures_away(self) -> None:
        for page in _FIGURES:
            self.tabs[page].hide()
        if self.page in _FIGURES:
            self.turn_to("curves")

    def pick(self, metric: str, by_move: bool) -> None:
        """A metric that is not on the list stands for the usual curves."""
        self.curve.setCurrentIndex(max(self.curve.findData(metric), 0))
        self.axis.setCurrentIndex(by_move)
        self._redraw()

    def show_frame(self, frame: Frame) -> None:
        self._frame = frame
        if frame.source is not None:
            space = frame.source.space
            self.tabs["cell"].setText(f"Selected {space.noun}")
            in_rows = space.view == "grid" or bool(space.axes)
            self.tabs["row"].setVisible(in_rows)
            self.tabs["features"].setVisible(weighted := any(one.weighted for one in frame.tracks))
            if (self.page == "row" and not in_rows) or (self.page == "features" and frame.tracks and not weighted):
                self.turn_to("curves")
            linear, before = frame.active_shot.approximation, self._diverging
            self._diverging = bool(linear and linear.diverges)
            if self._diverging and not before and self.page == "curves":  # they are what there is to see
                self.turn_to("features")
        self._redraw()

    def _redraw(self) -> None:
        if self._frame is None:
            return
        pages = {
            "curves": self._curves,
            "row": self._row,
            "cell": self._cell,
            "features": self._weights,
            **self.figures,
        }
        charts, remark = pages[self.page](self._frame)
        self.remark.setText(AWAITED if self._frame.awaits_truth and self.page == "curves" else remark)
        learners = self.page == "curves" and any("return" in track.curves for track in self._frame.tracks)
        picked = self.curve.currentData()
        self.curve.setVisible(learners)
        self.axis.setVisible(learners and bool(picked))
        sums_only = [chart.y_label for chart in charts] == [LABELS["regret"]]
        self.smoothing.setVisible(learners and picked in ("", *SMOOTHED) and not sums_only)
        while len(self.views) < len(charts):
            self.views.append(ChartView(*self._style, dashed=False))
            self._row_of_views.addWidget(self.views[-1])
        for place, view in enumerate(self.views):
            view.setVisible(place < len(charts))
            if place < len(charts):
                view.show_chart(charts[place])
                self._row_of_views.setStretchFactor(
                    view, 3 if len({one.label for one in charts[place].series}) > 1 else 2
                )

    def _curves(self, frame: Frame) -> tuple[list[Chart], str]:
        known = {metric for track in frame.tracks for metric in track.curves}
        metrics: list[str] = [metric for metric in ("delta", "return", "length", "rms_error") if metric in known]
        if len(frame.tracks) > 1:  # one legend is enough, and needs the room
            predicts = all(track.kind == "prediction" for track in frame.tracks)
            metrics = ["return" if "return" in known and "delta" not in known and not predicts else "rms_error"]
        if "regret" in known and "delta" not in known and _lengths_say_nothing(frame):
            metrics = ["regret"] if len(frame.tracks) > 1 else ["return", "regret", "rms_error"]
        if frame.tracks and all(track.earned for track in frame.tracks):
            metrics = ["policy_value", "return"][: 1 if len(frame.tracks) > 1 else 2]
        smoothing = self.smoothing.currentData()
        binned = max((int(track.iterations[1]) for track in frame.tracks if len(track.iterations) > 1), default=1)
        remark = f"Each point is a mean of {binned:,}." * (binned > smoothing and "return" in known)
        if (picked := self.curve.currentData()) in known:
            chart = curve_chart(frame.tracks, picked, smoothing, self.axis.currentData())
            return [chart], remark * (picked in SMOOTHED)
        if picked and "return" in known:
            remark = "Only a control method has that curve."
        return [curve_chart(frame.tracks, metric, smoothing) for metric in metrics], remark

    def _weights(self, frame: Frame) -> tuple[list[Chart], str]:
        return weights_charts(frame.active_shot, dict(enumerate(frame.tracks)).get(frame.look.active))

    def _row(self, frame: Frame) -> tuple[list[Chart], str]:
        if not frame.shots or (mdp := frame.shots[0].mdp) is None:
            return [], ""
        chosen = frame.look.state is not None and frame.look.state < mdp.states
        start = next(iter(mdp.starts.states), 0)
        start += self._layers.current * mdp.space.layer_size * self._layers.applies_to(frame.shots[0])
        states = mdp.space.row((frame.look.state if chosen else start) or 0)
        if states is None:
            return [], "This problem has no rows."
        remark = "" if chosen or len(states) == mdp.space.layer_size else f"{self._click} to see its row."
        return [row_chart(frame.shots, frame.captions, mdp.space, states)], remark

    def _cell(self, frame: Frame) -> tuple[list[Chart], str]:
        story, mdp = frame.story, frame.shots[0].mdp if frame.shots else None
        if story is None or mdp is None:
            return [], f"{self._click} to see its estimate over time, and its targets."
        remark = mdp.label(story.state)
        if story.action >= 0:
            action = mdp.action_name(story.state, story.action)
            remark += f", {action} (tied for best)" * bool(story.count) if story.tied else f", best action {action}"
        if story.count:
            remark += f": {counted(story.count, 'target')}, mean {figure(story.mean)}, spread {figure(story.spread)}"
        kind = "optimal" if frame.active_shot.found else "true"
        remark += f", {kind} value {figure(story.truth)}" * (not math.isnan(story.truth))
        charts = story_charts(story, frame.stories, mdp.label(story.state), frame.units[0])
        return list(charts), remark if story.complete else "Going over the run…"
