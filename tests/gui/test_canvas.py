import sys

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

import gridlab
from gridlab.charts import Chart, Series
from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.chart import ChartView
from gridlab.gui.theme import LIGHT
from gridlab.gui.widgets import native
from tests.gui.user import CONTROL, PLAIN, pause


@pytest.fixture
def read(monkeypatch):
    """All that the stage's page writes."""
    words, write = [], glyphs.write
    monkeypatch.setattr(glyphs, "write", lambda *given, **more: (words.append(given[2]), write(*given, **more)))

    def read(user):
        user.settle().grid.redraw()
        words.clear()
        user.window.stage.page.grab()
        return "\n".join(words)

    return read


def scroll(widget, turn, modifier=PLAIN):
    at, phase = QPointF(widget.rect().center()), Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(at, at, QPoint(), QPoint(0, turn), Qt.MouseButton.NoButton, modifier, phase, False)
    QApplication.sendEvent(widget, event)


def test_the_route_comes_once_the_run_has_begun_and_is_exported(start, read):
    user = start("cliff")
    assert "route" not in read(user)
    assert "13 moves · earns −13" in read(user.keys("Ctrl+Right"))
    assert "13 moves · earns −13" in gridlab.picture(gridlab.solve("cliff"), "route.svg").decode()


def test_driving_adds_up_the_rewards(start, read):
    user = start("cliff").pick("q-learning").keys("Ctrl+D").settle()
    for key in ("Up", "Right", "Down"):
        user.keys(key).settle()
    assert "Return so far: −1 + (−1) + (−100) = −102" in read(user)
    assert "route" not in read(user)
    assert "arrow keys" in user.window.status.cell.text()


def test_a_thin_grid_has_its_numbers_and_a_dense_one_says_what_it_lacks(start, read):
    user = start("random-walk-19").pick("td0").keys("Ctrl+T")
    assert "−.90" in read(user)
    assert "No room" not in read(user)
    assert "No room for numbers and arrows" in read(user.new(30, 30).keys("G").drag((3, 3)))
    assert "No room" not in read(user.keys("Ctrl+3"))
    assert user.frame.shots[0].policy is not None


def test_the_policy_brush_follows_the_drag(user):
    user.press("Painted policy").drag((3, 0), (1, 0), (1, 1), (0, 1))
    taken = user.world.chances("policy").argmax(-1)
    path = [(3, 0), (2, 0), (1, 0), (1, 1), (0, 1)]
    assert [user.world.actions[taken[cell]] for cell in path] == ["up", "up", "right", "up", "up"]


def test_small_steps_pan_and_with_control_zoom_as_far_as_one_notch(user):
    before = user.grid.panels()[0].size
    for _ in range(30):
        scroll(user.grid, 8, CONTROL)
    at = user.grid.panels()[0]
    assert at.size == pytest.approx(before * 1.25**2, abs=1)
    scroll(user.grid, 20)
    assert (user.grid.panels()[0].size, user.grid.panels()[0].origin) == (at.size, at.origin + QPointF(0, 10))


def test_the_hint_does_not_offer_painting_in_a_presentation(user):
    assert "Drag to paint" in user.window.status.cell.text()
    user.keys("F5")
    pause(5)
    assert "paint" not in user.window.status.cell.text()


def test_keys_have_a_macs_names(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert native("Ctrl+click, Ctrl+D, Ctrl+Shift+C, Enter, Entered") == "⌘-click, ⌘D, ⇧⌘C, Return, Entered"


@pytest.mark.parametrize(("count", "letters"), [(2, 8), (4, 70), (12, 40), (40, 90)])
@pytest.mark.parametrize("size", [(580, 190), (780, 450)])
def test_a_legend_leaves_the_plot_most_of_its_room(qapp, count, letters, size):
    def room(names):
        view = ChartView(LIGHT)
        view.show_chart(Chart("", "x", "y", [Series(name, np.arange(2), np.arange(2)) for name in names]))
        view.resize(*size)
        view.show()
        view.grab()
        pause(5)
        box = view.getPlotItem().vb
        assert view.sceneRect().contains(box.sceneBoundingRect())
        area = box.width() * box.height()
        view.close()
        view.deleteLater()
        return area

    assert room([f"{k} " + "n" * letters for k in range(count)]) > 0.55 * room([""])


def test_a_log_plot_keeps_a_point_between_zeros(qtbot):
    qtbot.addWidget(view := ChartView(LIGHT))
    view.show_chart(Chart("", "x", "y", [Series("", np.arange(5), np.array([1, 0, 0.1, 0, 0.01]))], log_y=True))
    drawn = view.getPlotItem().listDataItems()[0].getData()[1]
    assert drawn[::2] == pytest.approx([0, -1, -2])
    assert (drawn[1::2] < view.viewRange()[1][0]).all()


def test_a_band_is_shown_whole_but_for_its_wild_points(qtbot):
    qtbot.addWidget(view := ChartView(LIGHT))
    y, spread = np.linspace(0, 1, 9), np.array([2, 2, 2, 2, 900, 2, 2, 2, 2])
    view.show_chart(Chart("", "x", "y", [Series("", np.arange(9), y, y - spread, y + spread)]))
    bottom, top = view.viewRange()[1]
    assert -4 < bottom <= -2
    assert 3 <= top < 5


def test_a_studys_band_is_shown_whole(qtbot):
    qtbot.addWidget(view := ChartView(LIGHT))
    spread = np.array([1, 1, 9])
    view.show_chart(Chart("", "x", "y", [Series("", np.arange(3), np.zeros(3), -spread, spread, "points")]))
    assert min(map(abs, view.viewRange()[1])) >= 9
