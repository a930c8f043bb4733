"""The line above the states of a run with features: how its error splits, or which feature or fit is shown."""

import math

from PySide6.QtCore import QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QSpinBox, QWidget

from gridlab.engine.features.fits import Split
from gridlab.gui.engine.frame import Frame
from gridlab.gui.widgets import label, named, row, tip
from gridlab.gui.workspace import Workspace
from gridlab.runs.approximation import FEATURE_VIEWS, Approximation, tab_of, view_of
from gridlab.wording import figure

_SPLIT = (
    "The root mean square error has two parts, whose squares add up. The best fit's own error is beyond the features: "
    "no weights can remove it. The rest is the way from the estimate to that fit. The bar shows their shares."
)


class _Shares(QWidget):
    """Of the squared error."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.beyond = workspace, math.nan
        self.setFixedWidth(110)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, box = self._workspace.theme, QRectF(0, self.height() / 2 - 4, self.width(), 8)
        with QPainter(self) as painter:
            painter.fillRect(box, QColor(theme.line if math.isnan(self.beyond) else theme.accent))
            if not math.isnan(self.beyond):
                box.setWidth(box.width() * self.beyond)
                painter.fillRect(box, QColor(theme.feature))


class FeatureLine(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._selected: int | None = None
        self.picker = named(QSpinBox(minimum=1), "Feature")
        self.picker.setWrapping(True)
        self.picker.setKeyboardTracking(False)
        self.picker.setToolTip("The feature to show. Selecting a state picks its largest.")
        self.picker.valueChanged.connect(lambda number: workspace.set_look(view=view_of(number - 1)))
        self.words, self._shares = label(), _Shares(workspace)
        self.words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setLayout(line := row(6, self.picker, self._shares, self.words, spacing=8))
        line.setStretchFactor(self.words, 1)
        self.hide()
        workspace.framed.connect(self._show_frame)

    def _show_frame(self, frame: Frame) -> None:
        self.setVisible("features" in self._workspace.views)
        self.words.setMinimumHeight(self.picker.sizeHint().height())  # so that the states stay put between views
        shot, view = frame.active_shot, frame.look.view
        linear, picking = shot.approximation, tab_of(view) == "features"
        of_estimates = tab_of(view) not in FEATURE_VIEWS
        split = linear.split if linear and of_estimates and shot.truth is not None else None
        self.picker.setVisible(bool(linear and picking))
        self._shares.setVisible(split is not None)
        self.words.setTextFormat(Qt.TextFormat.RichText if split else Qt.TextFormat.PlainText)
        if linear and split:
            self._show_split(linear, split)
        else:
            self.words.setText(linear.words(view) if linear and not (of_estimates and linear.split) else "")
        self.setToolTip(tip(_SPLIT if split else self.words.text()))
        if linear and picking and frame.look == self._workspace.look:
            self._pick(linear, frame)

    def _show_split(self, linear: Approximation, split: Split) -> None:
        theme, gap = self._workspace.theme, "&nbsp;" * 4
        self._shares.beyond = min((split.features / split.error) ** 2, 1) if 0 < split.error < math.inf else math.nan
        self._shares.update()
        self.words.setText(
            f'<span style="color: {theme.feature}">■ beyond the features <b>{figure(split.features)}</b></span>{gap}'
            f'<span style="color: {theme.accent}">■ not learned <b>{figure(split.unlearned)}</b></span>{gap}'
            f"error {linear.weighing} <b>{figure(split.error)}</b>"
        )

    def _pick(self, linear: Approximation, frame: Frame) -> None:
        """A new selection brings its largest feature. So does the tab, and so do fewer features than before."""
        view, state = frame.look.view, frame.look.state
        lost = view == "features" or bool(linear.lack(view))
        feature = linear.feature_in("features" if lost else view)
        mdp = frame.active_shot.mdp
        if (lost or state != self._selected) and mdp and state is not None and state < mdp.states:
            feature = feature if (largest := linear.largest(state)) is None else largest
        self._selected = state
        with QSignalBlocker(self.picker):
            self.picker.setMaximum(linear.x.total)
            if self.picker.value() != feature + 1:  # or a frame would wipe out what is being typed
                self.picker.setValue(feature + 1)
        self._workspace.set_look(view=view_of(feature))
