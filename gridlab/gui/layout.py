"""Where the panels stand: what is set up on the left, the stage over its plots, and Explain on the right."""

from PySide6.QtCore import QByteArray, QEvent, QObject, QSize, Qt
from PySide6.QtWidgets import QDockWidget, QLayout, QMainWindow, QMenu, QScrollArea, QSizePolicy, QWidget

from gridlab.gui.preferences import preferences
from gridlab.gui.widgets import column, holding, scrolling

Area = Qt.DockWidgetArea
_VERSION = 2


class Shelf(QScrollArea):
    """As tall as its content, up to a share of its column. The rest scrolls, and so pushes nothing out of sight."""

    def __init__(self, layout: QLayout, share: float) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.share, self._content = share, holding(layout)
        self._neighbour: QScrollArea | None = None
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setWidget(self._content)

    def borrow_from(self, neighbour: QScrollArea) -> None:
        """Beyond its share, it may have the room that this one leaves empty."""
        self._neighbour = neighbour
        if content := neighbour.widget():
            content.installEventFilter(self)

    def _room(self) -> int:
        own, other = int(self.share * self.window().height()), self._neighbour
        if not (other and other.isVisible() and (content := other.widget())):
            return own
        return max(own, self.height() + other.height() - content.heightForWidth(other.width() - 12))

    def sizeHint(self) -> QSize:
        needed = max(self._content.heightForWidth(self.width() - 12), self._content.minimumSizeHint().height())
        return QSize(100, min(needed + 2 * bool(needed), self._room()))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().eventFilter(watched, event)


class Layout:
    """Explain begins at the top of its column, so nothing that comes or goes can move it."""

    def __init__(
        self,
        window: QMainWindow,
        menu: QMenu,
        lesson: QLayout,
        setup: QLayout,
        explain: QWidget,
        notes: QLayout,
        plots: QWidget,
    ) -> None:
        self._window, self._menu, self._text, self._wide = window, menu, 13.0, False
        self._lesson, self._before = Shelf(lesson, 0.55), (QByteArray(), window.windowState())
        self.setup, self.notes = scrolling(setup), Shelf(notes, 0.36)
        self._columns = column(self._lesson, self.setup, margin=10), column(explain, self.notes, margin=10)
        self._columns[1].setStretchFactor(explain, 1)
        self.left = self._dock("Set-up", Area.LeftDockWidgetArea, holding(self._columns[0]))
        self.right = self._dock("Explain", Area.RightDockWidgetArea, holding(self._columns[1]))
        self.bottom = self._dock("Plots", Area.BottomDockWidgetArea, plots)
        window.setCorner(Qt.Corner.BottomLeftCorner, Area.LeftDockWidgetArea)
        window.setCorner(Qt.Corner.BottomRightCorner, Area.RightDockWidgetArea)

    def _dock(self, name: str, area: Area, content: QWidget) -> QDockWidget:
        dock = QDockWidget(f"{name} Panel", self._window)
        dock.setObjectName(name)
        dock.setTitleBarWidget(QWidget())
        dock.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
        dock.setWidget(content)
        self._window.addDockWidget(area, dock)
        self._menu.addAction(dock.toggleViewAction())
        return dock

    def fit(self, text: float | None = None, wide: bool | None = None) -> None:
        """To a size of type. A diagram's table needs a `wide` column.

        Every part's least size is set here, so that nothing that comes into it can push the window off the screen.
        """
        self._text, self._wide = text or self._text, self._wide if wide is None else wide
        if stage := self._window.centralWidget():
            stage.setMinimumSize(int(self._text * 38), int(self._text * 20))
        for dock in (self.left, self.right):
            dock.setMinimumHeight(int(self._text * 28))
        self.right.setMinimumWidth(int(self._text * 24))
        if (width := int(self._text * (28 if self._wide else 23.5))) != self.left.minimumWidth():
            self.left.setMinimumWidth(width)
            self._window.resizeDocks([self.left], [width], Qt.Orientation.Horizontal)

    def _share_out(self) -> None:
        window = self._window
        widths = [self.left.minimumWidth(), int(max(self.right.minimumWidth() * 1.1, window.width() * 0.27))]
        window.resizeDocks([self.left, self.right], widths, Qt.Orientation.Horizontal)
        window.resizeDocks([self.bottom], [int(window.height() * 0.24)], Qt.Orientation.Vertical)

    @property
    def enlargement(self) -> float:
        """Of the type in a presentation. A wall is as large whatever its projector's pixels."""
        screen = self._window.screen().size()
        return 1.4 * min(max(min(screen.width() / 1440, screen.height() / 810), 1), 2)

    def present(self, on: bool) -> None:
        """The whole screen for the grid, Explain and a lesson's step."""
        window = self._window
        self._lesson.share, self.notes.share = (0.4, 0.18) if on else (0.55, 0.36)
        self._columns[on].insertWidget(0, self._lesson)
        if on:
            self._before = window.saveState(_VERSION), window.windowState()
            self.left.hide()
            self.bottom.hide()
            self.right.show()
            window.showFullScreen()
            window.resizeDocks([self.right], [int(window.screen().size().width() * 0.35)], Qt.Orientation.Horizontal)
        else:
            window.setWindowState(self._before[1])
            window.restoreState(self._before[0], _VERSION)

    def restore(self) -> None:
        window, room = self._window, self._window.screen().availableGeometry()
        window.resize(min(room.width() - 8, 1680), min(room.height() - 40, 980))
        geometry, state = (preferences().value(key) for key in ("geometry", "layout"))
        if isinstance(geometry, QByteArray):
            window.restoreGeometry(geometry)
        if not (isinstance(state, QByteArray) and window.restoreState(state, _VERSION)):
            self._share_out()

    def save(self) -> None:
        preferences().setValue("geometry", self._window.saveGeometry())
        preferences().setValue("layout", self._window.saveState(_VERSION))
