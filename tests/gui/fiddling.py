"""Working a control that is picked at random, of whatever kind it is."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QDialogButtonBox,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QSpinBox,
    QTextEdit,
    QWidget,
)

from tests.gui.user import LEFT, PLAIN

# The numbers are small, so that no run takes long, and no word names a folder.
WORDS = ["", "0", "1", "1", "2", "3", "0.2", "1/3", "-1", "1, 2", "end", "wall", "blue", "<b>&", "x" * 30]
_KINDS = QAbstractButton, QComboBox, QLineEdit, QPlainTextEdit, QTextEdit, QSlider, QSpinBox, QAbstractItemView
_LEAVES_THE_WINDOW = "Open in Editor"


def controls(within):
    """Those that a person could work now, but for a dialog's OK and Cancel."""
    found = [one for one in within.findChildren(QWidget) if isinstance(one, _KINDS) and one.isVisible()]
    return [one for one in found if one.isEnabled() and one.window() is within.window() and not _left_alone(one)]


def _left_alone(control):
    if isinstance(box := control.parent(), QDialogButtonBox):
        return box.standardButton(control) != QDialogButtonBox.StandardButton.NoButton
    return isinstance(control, QAbstractButton) and control.text() == _LEAVES_THE_WINDOW


def fiddle(within, random):
    if found := controls(within):
        work(random.choice(found), random)


def work(control, random, words=WORDS):
    if isinstance(control, QAbstractButton):
        control.click()
    elif isinstance(control, QComboBox):
        model = control.model()
        if places := [k for k in range(control.count()) if model.flags(model.index(k, 0)) & Qt.ItemFlag.ItemIsEnabled]:
            control.setCurrentIndex(place := random.choice(places))
            control.activated.emit(place)
    elif isinstance(control, QSlider | QSpinBox):
        most = control.maximum() if isinstance(control, QSlider) else min(control.maximum(), 12)
        control.setValue(random.randint(control.minimum(), most))
    elif isinstance(control, QAbstractItemView):
        point = spot_in(control.viewport(), random)
        QTest.mouseClick(control.viewport(), LEFT, PLAIN, point)
        if not isinstance(control, QHeaderView) and random.random() < 0.3:
            QTest.mouseDClick(control.viewport(), LEFT, PLAIN, point)
    else:
        _type(control, str(random.choice(words)), random)


def _type(field, text, random):
    """A line is typed afresh. A longer text is mostly added to."""
    field.setFocus()
    if not field.isVisible():  # the field that was left has brought other fields
        return
    if isinstance(field, QLineEdit) or random.random() < 0.3:
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Delete)
    QTest.keyClicks(field, text)
    if isinstance(field, QLineEdit) and not field.window().isModal():
        QTest.keyClick(field, Qt.Key.Key_Return)


def spot_in(widget, random):
    return QPoint(random.randrange(max(widget.width(), 1)), random.randrange(max(widget.height(), 1)))
