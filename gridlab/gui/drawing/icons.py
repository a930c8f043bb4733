"""The icons, as strokes on a 24×24 square. Loading an icon font would take longer than all the rest of the window."""

import functools

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

_STROKES = {
    "pencil": "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
    "line": "M7 17L17 7M3.5 17h3.5v3.5h-3.5zM17 3.5h3.5v3.5h-3.5z",
    "rectangle": "M4 6h16v12H4z",
    "fill": "M10 4l7.5 7.5-7 7-7-7L9 6M4 12h13M20 15.5c-2.5 3.5-1 4.5 0 4.5s2.5-1 0-4.5",
    "pick": "M4 20l1-4 9-9 3 3-9 9zM12 5l7 7M15 6l2.5-2.5 3 3L18 9",
    "select": "M6 3.5v15l4-3.5 2.5 5.5 2.5-1.2-2.5-5.3H18z",
    "eraser": "M8 19l-4.5-4.5L14 4l6.5 6.5L12 19zM9 9l6.5 6.5M12 19h8",
    "thin wall": "M3.5 10V3.5h17v17h-17v-5H9M9 3.5V10h6v5.5",
    "jump": "M4 18C5 7 16 6 19 15M14.5 13l4.5 3 1.5-5",
    "policy": "M5 8h14M15 4l4 4-4 4M5 8v12M1.5 16.5L5 20l3.5-3.5",
    "behaviour": "M4 4h16v16H4zM8 8h.5M15.5 8h.5M11.75 12h.5M8 16h.5M15.5 16h.5",
    "play": "M8 5v14l11-7zM9.5 7.5v9l7-4.5zM11 10v4l3-2z",
    "pause": "M7 5h2v14H7zM15 5h2v14h-2z",
    "step": "M9 6l6 6-6 6",
    "back": "M15 6l-6 6 6 6",
    "end": "M6 6l6 6-6 6M17 6v12",
    "reset": "M5 12a7.5 7.5 0 1 0 2.5-5.5L4.5 9M4.5 4.5V9H9",
    "drive": "M9 3.5h6V9h5.5v6H15v5.5H9V15H3.5V9H9z",
    "exact": "M4 12a8 8 0 1 0 16 0 8 8 0 1 0-16 0M8.5 12l2.5 2.5 4.5-5",
}


@functools.cache
def icon(name: str, colour: str) -> QIcon:
    style = f'fill="none" stroke="{colour}" stroke-width="1.8" stroke-linecap="round" stroke-linejoin="round"'
    drawing = QSvgRenderer(QByteArray(f'<svg viewBox="0 0 24 24"><path {style} d="{_STROKES[name]}"/></svg>'.encode()))
    made = QIcon()
    for side in (20, 26, 40, 80):
        picture = QPixmap(side, side)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            drawing.render(painter)
        made.addPixmap(picture)
    return made
