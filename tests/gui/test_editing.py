import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import gridlab
from gridlab.gui.editor.brushes import BRUSHES
from gridlab.gui.editor.document import Document
from gridlab.gui.editor.editor import Editor
from gridlab.gui.editor.tools import TOOLS
from tests.gui.user import LEFT, PLAIN, RIGHT


@pytest.fixture
def user(start):
    return start(gridlab.World.empty(3, 4))


def test_a_fast_drag_is_filled_in_and_undone_at_once(user):
    assert user.drag((1, 0), (1, 3)).picture == [". . . .", "# # # #", ". . . ."]
    assert user.window.isWindowModified()
    assert user.keys("Ctrl+Z").picture == [". . . ."] * 3
    assert not user.window.isWindowModified()
    assert user.keys("Ctrl+Y").drag((1, 1), button=RIGHT).picture[1] == "# . # #"


def test_screen_and_world_agree_on_rows_and_columns(user):
    user.drag((0, 3))
    assert user.world.name_at(0, 3) == "#"
    assert user.pixel(0, 3).max() < 130 < user.pixel(2, 0).min()
    QTest.mouseMove(user.grid, user.grid.centre_of(2, 1).toPoint())
    assert user.window.status.cell.text().startswith("cell (2, 1) · floor")


def test_shapes_are_previewed_and_escape_cancels(user):
    user.keys("R")
    QTest.mousePress(user.grid, LEFT, PLAIN, user.grid.centre_of(0, 0).toPoint())
    QTest.mouseMove(user.grid, user.grid.centre_of(1, 2).toPoint())
    assert (user.grid.world.walls.sum(), user.world.walls.sum()) == (6, 0)
    user.keys("Esc")
    QTest.mouseRelease(user.grid, LEFT, PLAIN, user.grid.centre_of(1, 2).toPoint())
    assert not user.grid.world.walls.any()


def test_line_fill_and_pick(user):
    user.keys("L").drag((0, 1), (2, 1)).keys("F", "S").drag((0, 3))
    assert user.picture == [". # S S"] * 3
    assert user.keys("I").drag((0, 1)).drag((0, 0)).picture[0] == "# # S S"


def test_a_selection_moves_turns_and_is_pasted(user):
    user.drag((0, 0)).keys("S").drag((0, 1)).keys("M").drag((0, 0), (0, 1))
    assert user.drag((0, 0), (1, 1)).picture == [". . . .", ". # S .", ". . . ."]
    assert user.keys("X").picture[1] == ". S # ."
    assert user.keys("Z").picture == [". . . .", ". S . .", ". # . ."]
    assert user.keys("Ctrl+X", "Ctrl+V", "Y").drag((0, 3)).picture == [". . . #", ". . . S", ". . . ."]


def test_typing_a_number_sets_the_reward_and_keeps_the_kind(user):
    user.keys("G").drag((1, 1)).select((1, 1), (1, 2)).keys("-", "2", ".", "5", "Return")
    assert user.world.tile_at(1, 1) == gridlab.Tile(reward=-2.5, terminal=True)
    assert user.world.tile_at(1, 2) == gridlab.Tile(reward=-2.5)
    user.keys("7", "-", "Return")
    assert "'7-'" in user.window.stage.toast.words.text()


def test_the_keyboard_alone_paints(user):
    user.keys("Shift+Right", "Return", "L", "S", "Shift+Down", "Return", "Shift+Right", "Shift+Right", "Return")
    assert user.picture == ["# . . .", "S S S .", ". . . ."]


def test_changing_a_tile_changes_all_its_cells(user):
    user.keys("G").drag((0, 0), (0, 1)).keys("I").drag((0, 0)).press("Change…")
    user.type("Reward", 3)
    user.type("Noise", 0.5)
    assert user.confirm().world.tile_at(0, 1) == gridlab.Tile(reward=3, noise=0.5, terminal=True)


def test_a_jump_is_dragged_and_its_target_is_guarded(user):
    assert user.keys("J").drag((0, 0), (2, 3)).world.tile_at(0, 0) == gridlab.Tile(reward=5, jump=(2, 3))
    assert user.keys("W").drag((2, 3)).world.name_at(2, 3) == "."
    assert "cannot be a wall" in user.window.stage.toast.words.text()


def set_up_episodic(user, rows, columns):
    user.new(rows, columns).type(user.window.rules.entries["gamma"], 1).type(
        user.window.rules.entries["step_reward"], -1
    )
    return user.keys("S").drag((3, 0)).keys("G").type(user.window.toolbox.amount, "")


def test_the_cliff_painted_from_nothing(user):
    set_up_episodic(user, 4, 12).drag((3, 11)).keys("C").drag((3, 1), (3, 10))
    assert user.press("Exact").values[3, 0] == pytest.approx(-13)


def test_the_windy_world_painted_from_nothing(user):
    set_up_episodic(user, 7, 10).keys("D", "R").drag((0, 3), (6, 8))
    user.type(user.window.toolbox.amount, 2).drag((0, 6), (6, 7)).keys("G").drag((3, 7))
    assert user.press("Exact").values[3, 0] == pytest.approx(-15)


def test_rules_keep_their_digits_and_refuse_nonsense(user):
    gamma = user.window.rules.entries["gamma"]
    assert user.type(gamma, 0.999).world.gamma == 0.999
    assert (user.type(gamma, 1.5).world.gamma, gamma.text()) == (0.999, "0.999")
    user.press("▸ More rules").press("↗", user.window.rules)
    assert user.frame.shots[0].q.shape == (12, 5)


def test_resize_and_generate(user):
    user.drag((0, 0)).menu("Resize…").type("Rows", 3000)
    user.type("Columns", 3000)
    user.dialog().ok.click()
    assert "limit of 4,194,304" in user.dialog().fault.text()
    user.type("Rows", 1)
    user.type("Columns", 2)
    assert user.confirm().picture == ["# ."]
    user.menu("New…").choose(user.dialog().findChild(type(user.window.algorithms.picker)), "Maze").confirm()
    assert user.world.walls.any()
    assert len(user.questions) == 1


def test_zoom_keeps_the_cell_under_the_pointer(start):
    user = start(gridlab.World.empty(200, 300))
    spot = user.grid.centre_of(100, 120)
    for _ in range(12):
        wheel = QWheelEvent(
            spot,
            QPointF(),
            QPoint(),
            QPoint(0, 120),
            Qt.MouseButton.NoButton,
            PLAIN,
            Qt.ScrollPhase.NoScrollPhase,
            False,
        )
        QApplication.sendEvent(user.grid, wheel)
    assert user.grid.detailed
    QTest.mouseClick(user.grid, LEFT, PLAIN, spot.toPoint())
    assert np.abs(np.argwhere(user.world.walls) - (100, 120)).max() <= 1
    assert user.frame.shots[0].policy is not None
    assert not user.keys("Ctrl+0").grid.detailed


def test_a_thin_wall_shows_on_a_large_world(start):
    user = start(gridlab.World.empty(1500, 1500))
    for row in (700, 701, 702):
        user.window.editor.change("Paint", lambda world, row=row: world.paint(slice(None), ".").paint(row, "#"))
        image, spot = user.grid.grab().toImage(), user.grid.centre_of(row, 750).toPoint()
        assert min(image.pixelColor(spot + QPoint(0, by)).lightness() for by in range(-2, 3)) < 130


cells = st.tuples(st.integers(0, 4), st.integers(0, 4))
strokes = st.tuples(st.sampled_from([*TOOLS][:-1]), st.sampled_from([*BRUSHES]), cells, cells, st.booleans())


@given(st.lists(strokes, max_size=8))
@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
def test_undoing_edits_changes_nothing(qapp, strokes):
    document = Document(None)
    document.open(first := gridlab.load("jumps"))
    editor = Editor(document)
    for tool, brush, a, b, erase in strokes:
        editor.take_brush(brush)
        editor.take_tool(tool)
        editor.press(a, erase)
        editor.drag(b)
        editor.release()
    last = document.world
    document.undo.setIndex(0)
    assert document.world == first
    document.undo.setIndex(document.undo.count())
    assert document.world == last
