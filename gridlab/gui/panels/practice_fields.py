"""Where an answer is given on the stage: a field in the state that is asked about, or arrows around it."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from gridlab.answers import LONGEST
from gridlab.gui.drawing.graph_plan import Part
from gridlab.gui.engine.frame import Frame
from gridlab.gui.panels.stage import Stage
from gridlab.gui.widgets import ArrowPad


def answer_field(name: str, placeholder: str) -> QLineEdit:
    field = QLineEdit(placeholderText=placeholder, maxLength=LONGEST)
    field.setAccessibleName(name)
    field.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
    return field


def arrow_pad(picked: Callable[[str], None]) -> ArrowPad:
    """Its arrows keep to the edges, and leave the cell's number in sight."""
    pad = ArrowPad(picked, 0)
    pad.setContentsMargins(0, 0, 0, 0)
    pad.setRowStretch(1, 1)
    pad.setColumnStretch(1, 1)
    for button in pad.buttons.values():
        button.setFixedSize(28, 28)
        pad.setAlignment(button, Qt.AlignmentFlag.AlignCenter)
    return pad


def place_of(stage: Stage, frame: Frame, state: int) -> tuple[QWidget, QRect] | None:
    """The widget that shows a state of the active run, and the state's place on it, if it is in sight."""
    page, active = stage.page, frame.look.active
    box: QRectF | None = None
    if page is stage.grid:
        own = (at for at in stage.grid.panels_of(active) if at.shows(state))
        box = next((at.box_of(state) for at in own if at.area.contains(at.box_of(state).center())), None)
    elif page is stage.diagram and state < len((plan := stage.diagram.plan).centres):
        areas, centre, reach = stage.diagram.areas(), plan.centre_of(Part("state", state)), plan.radius * (1 + 1j)
        box = QRectF(stage.diagram.pixel_of(centre - reach), stage.diagram.pixel_of(centre + reach))
        box.translate(areas[min(active, len(areas) - 1)].topLeft() - areas[0].topLeft())
    elif page is stage.axes:
        page = stage.axes.canvas
        panels = [panel for _, panels in stage.axes.canvas.drawn[active:][:1] for panel in panels]
        box = next((cell for panel in panels for cell in panel.rects([state])), None)
    elif page is stage.table:
        page, box = stage.table.viewport(), QRectF(stage.table.place_of(state))
    return (page, box.toRect()) if box and page.rect().contains(box.center().toPoint()) else None


def bring_into_sight(stage: Stage, state: int) -> None:
    if stage.page is stage.grid:
        stage.grid.layers.turn_to(state // stage.grid.layers.space.layer_size)
        stage.grid.reveal(stage.grid.panels()[0].cell_of(state))
    elif stage.page is stage.table:
        stage.table.place_of(state, scroll=True)


def lay_over(widget: QWidget, page: QWidget, box: QRect, size: QSize) -> None:
    """In the middle of the box. One that is too small for that stays in sight, next to the widget."""
    spot = QRect(QPoint(), size)
    spot.moveCenter(box.center())
    if box.width() < 0.6 * size.width() or box.height() < 0.6 * size.height():
        below = box.bottom() + 3 + size.height() <= page.height()
        spot.moveTop(box.bottom() + 3 if below else box.top() - 3 - size.height())
    spot.moveLeft(max(min(spot.left(), page.width() - size.width()), 0))
    if widget.parent() is not page:
        widget.setParent(page)
    widget.setGeometry(spot)
    widget.show()
