from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from gridlab.gui.dialogs.importing import ImportDialog
from tests.formats.mazes import drawn, has_walls, maze


def opened(user, tmp_path, data):
    Path(path := tmp_path / "maze.png").write_bytes(data)
    user.window.files.open(path)
    return user.dialog(ImportDialog)


def test_a_grid_is_shown_and_corrected(user, tmp_path):
    dialog = opened(user, tmp_path, drawn(blocks := maze(4, 6, 0), 12, 12))
    grid = dialog.grid
    assert (grid.rows.value(), grid.columns.value(), grid.walls.currentData()) == (9, 13, "thick")
    user.choose(grid.walls, "Thin walls")
    for box, text in ((grid.rows, "4"), (grid.columns, "6")):
        box.selectAll()
        QTest.keyClicks(box, text)
        QTest.keyClick(box, Qt.Key.Key_Return)
    assert dialog.isVisible()
    assert grid.view.lattice.shape == (4, 6)
    user.confirm()
    assert has_walls(user.world, blocks)


def test_a_drag_looks_at_a_part_and_a_click_at_the_whole(user, tmp_path):
    dialog = opened(user, tmp_path, drawn(maze(6, 6, 0), margin=60, jpeg=90))
    view, left = dialog.grid.view, Qt.MouseButton.LeftButton
    QTest.mousePress(view, left, pos=QPoint(40, 5))
    QTest.mouseRelease(view, left, pos=QPoint(300, 150))
    assert not dialog.ok.isEnabled() or view.lattice.shape != (6, 6)
    QTest.mouseClick(view, left)
    assert dialog.ok.isEnabled()
    assert view.lattice.shape == (6, 6)


def test_a_click_on_the_legend_hands_in_a_typed_number(user, tmp_path):
    """The new grid brings a new legend, while the click is still on its way to the old one."""
    dialog = opened(user, tmp_path, drawn(maze(4, 6, 0), 12, 12))
    dialog.activateWindow()
    user.until(dialog.isActiveWindow)
    dialog.grid.rows.setFocus()
    dialog.grid.rows.selectAll()
    QTest.keyClicks(dialog.grid.rows, "3")
    picker = next(iter(dialog.pickers.values()))
    QTest.mouseClick(dialog.windowHandle(), Qt.MouseButton.LeftButton, pos=picker.mapTo(dialog, QPoint(20, 10)))
    assert dialog.grid.view.lattice.shape == (3, 13)
