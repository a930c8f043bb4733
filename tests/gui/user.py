"""Works the window with clicks and keys, as a person would. Only the system's file dialogs are stood in for."""

import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QSettings, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLineEdit, QMenu, QMessageBox

from gridlab.gui.drawing.graph_plan import Part
from gridlab.gui.editor import recovery
from gridlab.gui.opening import find
from gridlab.gui.panels.bar import Bar
from gridlab.gui.window import Window

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN, CONTROL = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ControlModifier
Answer = QMessageBox.StandardButton


def keep_private(folder, replace):
    """Tests must not touch the preferences or the unsaved work of whoever runs them."""
    replace(recovery, "_folder", lambda: folder / "state" / "gridlab" / "unsaved")
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder / "config"))


def pause(milliseconds):
    """Unlike QTest.qWait, it lets the worker have the GIL."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def listed(bar):
    """The actions of all menus and their submenus."""
    return [action for menu in bar.findChildren(QMenu) for action in menu.actions()]


class User:
    def __init__(self, world, patch):
        self.answer, self.questions = Answer.Discard, []
        self._patch = patch
        self.window = Window(find(world), world)
        self.window.resize(1366, 768)
        self.window.show()
        self.grid, self.diagram = self.window.stage.grid, self.window.stage.diagram
        self.focus()
        self._clerk = QTimer(interval=5)
        self._clerk.timeout.connect(self._answer)
        self._clerk.start()

    def focus(self):
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)
        self.window.stage.page.setFocus()

    def leave(self):
        self.answer = Answer.Discard
        self.window.close()
        self._clerk.stop()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _answer(self):
        box = QApplication.activeModalWidget()
        if isinstance(box, QMessageBox) and box.icon() == QMessageBox.Icon.Question:
            self.questions.append(box.text())
            (box.button(self.answer) or box.button(Answer.Cancel) or box.button(Answer.No)).click()

    # Waiting and looking

    def until(self, condition):
        deadline = time.monotonic() + 240  # the first use of a kernel compiles it
        while not condition():
            assert time.monotonic() < deadline, "the window never got there"
            pause(2)
        return self

    def settle(self):
        self.until(lambda: self.window.controller.idle and not self.window.controller.frame.awaits_fits)
        self.window.workspace.show_details()
        return self

    @property
    def frame(self):
        return self.settle().window.controller.frame

    @property
    def world(self):
        return self.window.document.world

    @property
    def values(self):
        """The numbers that the grid draws."""
        shot = self.settle().grid.frame.shots[0]
        return shot.mdp.laid_out(shot.values)

    @property
    def picture(self):
        return [" ".join(self.world.names[code] for code in row) for row in self.world.cells]

    def pixel(self, row, column):
        """A cell's colour, clear of its number and its arrows."""
        box = self.grid.panels()[0].rect(row, column)
        image = self.grid.grab().toImage()
        spot = (box.center() + (box.topRight() - box.center()) * 0.62) * image.devicePixelRatio()
        return np.array(image.pixelColor(spot.toPoint()).getRgb()[:3])

    def shows(self, button):
        return any(one.text() == button and one.isVisible() for one in self.window.findChildren(QAbstractButton))

    def room(self):
        """The window's size and Explain's width, once it is seen that all fits a screen of 1366×768."""
        window = self.settle().window
        self._lay_out()
        least = window.minimumSizeHint()
        assert least.width() <= 1366 - 8, "too wide with its frame"
        assert least.height() <= 768 - 40, "too tall with its frame"
        for bar in window.findChildren(Bar):
            for button in filter(QAbstractButton.isVisible, bar.findChildren(QAbstractButton)):
                assert button.width() >= button.sizeHint().width(), f"{button.text()} is squeezed"
                assert bar.rect().contains(button.geometry()), f"{button.text()} is cut off"
        return window.width(), window.height(), window.panels.right.width()

    def _lay_out(self):
        for _ in range(6):  # a button that has just come has no size until the layouts around it have followed
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)

    def dialog(self, kind=QDialog):
        return [one for one in self.window.findChildren(kind) if one.isVisible()][-1]

    def message(self):
        box = self.dialog(QMessageBox)
        text = box.text()
        box.close()
        self.focus()
        return text

    # Doing

    def keys(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(QApplication.focusWidget() or self.grid, combination.key(), combination.keyboardModifiers())
        return self

    def type(self, field, text):
        if isinstance(field, str):
            field = next(one for one in self.dialog().findChildren(QLineEdit) if one.accessibleName() == field)
            field.selectAll()
            return QTest.keyClicks(field, str(text))
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Delete)
        QTest.keyClicks(field, str(text))
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.window.stage.page.setFocus()
        return self

    def menu(self, text):
        (action,) = (one for one in listed(self.window.menuBar()) if one.text() == text)
        action.trigger()
        return self

    def press(self, text, within=None):
        self._lay_out()
        buttons = (within or self.window).findChildren(QAbstractButton)
        QTest.mouseClick(next(one for one in buttons if one.text().replace("&", "") == text and one.isVisible()), LEFT)
        return self

    def confirm(self):
        self.dialog().ok.click()
        self.focus()
        return self

    def choose(self, picker, text):
        """With the keyboard, as the list's own type-ahead would."""
        picker.setCurrentIndex(picker.findText(text))
        assert picker.currentText() == text
        picker.activated.emit(picker.currentIndex())
        return self

    def pick(self, name):
        picker = self.window.algorithms.picker
        return self.choose(picker, picker.itemText(picker.findData(name)))

    def set(self, **settings):
        for name, value in settings.items():
            field = self.window.algorithms.fields[name]
            self.type(field, value) if isinstance(field, QLineEdit) else self.choose(field, value)
        return self

    def drag(self, *cells, button=LEFT, modifier=PLAIN):
        points = [self.grid.centre_of(*cell).toPoint() for cell in cells]
        QTest.mousePress(self.grid, button, modifier, points[0])
        for point in points[1:]:
            QTest.mouseMove(self.grid, point)
        QTest.mouseRelease(self.grid, button, modifier, points[-1])
        return self

    def select(self, *cells):
        return self.drag(*cells, modifier=CONTROL)

    def spot(self, place):
        """The pixel of a part of the diagram, of a state by its name, or of a point in its plan."""
        if isinstance(place, str):
            place = Part("state", self.window.document.source.space.find(place))
        return self.diagram.pixel_of(self.diagram.plan.centre_of(place) if isinstance(place, Part) else place).toPoint()

    def pull(self, *places):
        points = list(map(self.spot, places))
        QTest.mousePress(self.diagram, LEFT, PLAIN, points[0])
        for point in points[1:]:
            QTest.mouseMove(self.diagram, point)
        QTest.mouseRelease(self.diagram, LEFT, PLAIN, points[-1])
        return self

    def double_click(self, place):
        QTest.mouseDClick(self.diagram, LEFT, PLAIN, self.spot(place))
        return self

    def fill(self, *texts):
        """The fields that have opened, one after another. An empty text leaves its field as it is."""
        for place, text in enumerate(texts):
            self.keys(*["Tab"] * bool(place))
            QTest.keyClicks(self.window.focusWidget() or self.diagram, text)
        return self.keys("Return")

    def naming(self, path, kind=""):
        """What to answer when a file dialog opens."""

        def answer(parent, title, folder, kinds):
            return str(path and Path(path).absolute()), next((one for one in kinds.split(";;") if kind in one), "")

        self._patch(QFileDialog, "getSaveFileName", answer)
        self._patch(QFileDialog, "getOpenFileName", answer)
        return self

    def new(self, rows, columns):
        self.menu("New…")
        self.type("Rows", rows)
        self.type("Columns", columns)
        return self.confirm()
