"""Problems without a grid in the window: on axes, in a table, in the gallery, and their parameters."""

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QRectF, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QListWidget, QToolTip

import gridlab
from gridlab.formats.sources import names
from gridlab.gui.drawing.axes import axes_size, draw_axes
from gridlab.gui.drawing.axes_actions import signs
from gridlab.gui.drawing.axes_layout import layers_of
from gridlab.gui.drawing.paper import to_image
from gridlab.gui.drawing.scale import Scale
from gridlab.gui.theme import DARK, LIGHT
from gridlab.runs.snapshot import VIEWS, Snapshot
from tests.gui.user import LEFT

MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


def ring(side, moves=MOVES):
    """A square with a hole in its middle, entered from a state that has no coordinates."""

    def inside(row, column):
        return 0 <= min(row, column) <= max(row, column) < side and max(abs(row - side // 2), abs(column - side // 2))

    def outcomes(state):
        if state == "<b>gate":
            return {"enter": [(1, (0, 0), 0)]}
        ahead = {name: (state[0] + down, state[1] + right) for name, (down, right) in moves.items()}
        ways = {name: [(1, to if inside(*to) else state, -1)] for name, to in ahead.items()}
        return {} if state == (side - 1, side - 1) else ways

    return gridlab.MDP.from_function("<b>gate", outcomes)


def panels(user, run=0):
    canvas = user.settle().window.stage.axes.canvas
    canvas.grab()
    return canvas.drawn[run][1]


def spot(user, key):
    state = user.window.document.source.space.find(key)
    (box,) = (box for panel in panels(user) for box in panel.rects([state]))
    return box.center().toPoint()


def click(user, point):
    QTest.mouseClick(user.window.stage.axes.canvas, LEFT, pos=point)
    return user.frame.look.state


def tooltip(user, key):
    point = spot(user, key)
    QApplication.sendEvent(user.window.stage.axes.canvas, QHelpEvent(QEvent.Type.ToolTip, point, point))
    return QToolTip.text()


def figure(shot, view, theme=LIGHT):
    size, drawn = axes_size(shot), []
    box = QRectF(0, 0, size.width(), size.height())
    scale = Scale.of([shot], view)
    image = to_image(size, lambda painter: drawn.extend(draw_axes(painter, box, shot, view, scale, theme)), 1)
    assert all(box.contains(panel.box) for panel in drawn)
    return image, drawn


def test_blackjack_is_laid_out_as_in_the_book(start):
    user = start("blackjack").pick("policy-evaluation").press("Exact")
    low, high, right, other = (
        spot(user, key) for key in [(12, 1, False), (21, 1, False), (12, 10, False), (12, 1, True)]
    )
    assert high.y() < low.y() == right.y() == other.y()
    assert high.x() == low.x() < right.x() < other.x()
    assert "−0.2772" in tooltip(user, (13, 2, True))

    space = user.window.document.source.space
    assert click(user, spot(user, (13, 2, True))) == space.find((13, 2, True))
    assert user.keys("Shift+Up", "Shift+Right").frame.look.state == space.find((14, 3, True))
    (chart,) = user.keys("Shift+Down").press("Along a row").settle().window.plots.charts
    assert chart.x_label == "dealer's card (player's sum: 13, usable ace: True)"
    assert (chart.series[-1].x[1], chart.series[-1].y[1]) == pytest.approx((2, -0.277204), abs=1e-6)
    assert user.shows("Selected state")
    assert user.keys("Escape").frame.look.state is None


def test_every_tie_of_the_gambler_has_a_dot(start):
    user = start("gambler").press("Exact").press("Policy")
    image, (panel,) = figure(user.frame.shots[0], "policy")
    plot = panel.reach
    for capital, stakes in ((51, [1, 49]), (64, [11, 14, 36])):
        x = int(panel.rects([capital])[0].center().x())
        ys = {stake: int(plot.bottom() - (stake - 0.5) * plot.height() / 50) for stake in range(1, 51)}
        assert [stake for stake, y in ys.items() if image.pixelColor(x, y).name() == LIGHT.accent] == stakes
    assert "11, 14, 36" in tooltip(user, 64)
    assert click(user, spot(user, 64) + QPoint(0, 100)) == 64  # in the plot


def test_the_layer_follows_the_taxi_until_one_is_picked(start):
    user = start("gym:Taxi-v4").pick("q-learning").set(gamma=0.8)
    page, seen = user.window.stage.axes, set()
    for _ in range(4):
        agent = user.menu("Step").frame.shots[0].agent
        assert [picker.currentIndex() for picker in page.pickers] == [agent // 4 % 5, agent % 4]
        assert panels(user)[0].rects([agent])
        seen.add(agent % 20)
    assert len(seen) > 1
    user.choose(page.pickers[0], "in the taxi").choose(page.pickers[1], "red").menu("Step")
    assert click(user, panels(user)[0].rect(0, 0).center().toPoint()) == 16
    assert "in the taxi" in tooltip(user.press("Exact"), 16)
    assert ">20<" in QToolTip.text()
    assert len(figure(user.frame.shots[0], "policy")[1]) == 20


def test_runs_stand_side_by_side_in_every_view(start):
    user = start("blackjack").pick("sarsa-lambda").press("+ Side by side").pick("q-learning").menu("Step")
    for title in map(VIEWS.get, ("values", "action-values", "policy", "error", "visits", "traces")):
        user.press(title)
        assert panels(user, 0)[0].box.right() < panels(user, 1)[0].box.left()


def test_holes_are_no_states_and_a_name_stays_text(start):
    user = start(ring(5)).menu("Run to End")
    assert click(user, spot(user, (2, 1))) is not None
    assert user.keys("Shift+Right").frame.look.state == user.window.document.source.space.find((2, 3))
    assert click(user, panels(user)[0].rect(2, 2).center().toPoint()) is None
    assert "&lt;b&gt;gate" in tooltip(user, "<b>gate")
    assert f"−{(1 - 0.9**8) / 0.1:.4f}" in tooltip(user, (0, 0))


def test_an_arrow_is_drawn_only_where_it_points_the_right_way():
    rows, turned = ring(5), ring(5, {name: step[::-1] for name, step in MOVES.items()})
    assert signs(rows, layers_of(rows.space)) == ["E", "↑", "↓", "←", "→"]
    assert signs(turned, layers_of(turned.space)) == ["E", "U", "D", "L", "R"]


@pytest.mark.parametrize("name", ["gambler goal=2", "gambler goal=1024", "car-rental cars=1 moves=0", "ring"])
def test_any_numbers_can_be_drawn(qapp, name):
    mdp = ring(71) if name == "ring" else gridlab.load(name)
    figure(Snapshot(mdp), "values")
    for numbers in ([0.0], [1.7e308, -1.7e308, np.inf, -np.inf, np.nan], [1e-320]):
        values, q = np.resize(numbers, mdp.states), np.resize(numbers, mdp.available.shape)
        shot = Snapshot(mdp, mdp, -values, values=values, q=q, best=mdp.available, policy=mdp.available * 1.0)
        for view in VIEWS:
            figure(shot, view, DARK)


def test_words_label_a_row(start):
    states = [(size, colour) for size in (1, 2) for colour in ("blue", "red")]
    user = start(gridlab.MDP.from_function(states, lambda s: {"sell": [(1, "sold", s[0])]} if s != "sold" else {}))
    (chart,) = user.press("Along a row").settle().window.plots.charts
    assert (chart.x_words, chart.series[-1].y.tolist()) == (("blue", "red"), [1, 1])


def test_the_table_sorts_and_keeps_its_selection(start):
    user = start("forest ages=40").settle()
    table = user.window.stage.table
    model, header = table.model(), table.horizontalHeader()

    def sort(title):
        point = QPoint(header.sectionViewportPosition(model.titles.index(title)) + 20, 8)
        QTest.mouseClick(header.viewport(), LEFT, pos=point)

    def line(place):
        return {title: model.index(place, column).data() for column, title in enumerate(model.titles)}

    assert not user.shows("Along a row")
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualRect(model.index(3, 0)).center())
    sort("value")
    sort("value")
    user.menu("Run to End").settle()
    assert (line(table.currentIndex().row())["state"], user.frame.look.state) == ("age 3", 3)
    # The young forest waits a year and is cut: V = 0.9·(0.9·(1 + 0.9·V) + 0.1·V). The oldest is left to stand.
    young = 0.81 / (1 - 0.729 - 0.09)
    assert (line(0)["state"], line(0)["best actions"], line(39)["state"]) == ("age 39", "wait", "age 0")
    assert float(line(0)["true value"]) == pytest.approx((4 + 0.09 * young) / 0.19, abs=1e-4)
    sort("state")
    assert [line(place)["state"] for place in (9, 10)] == ["age 9", "age 10"]
    user.pick("q-learning").settle()
    assert line(0)["visits"] == "0"
    assert (table.currentIndex().row(), user.frame.look.state) == (3, 3)
    table.setFocus()
    assert user.keys("Escape").frame.look.state is None


def test_a_parameter_reopens_the_problem(start):
    user = start("gambler goal=4")
    form, document = user.window.parameters, user.window.document
    assert [entry.text() for entry in form.entries.values()] == ["0.4", "4"]
    user.type(form.entries["heads"], "1/4")
    assert document.source.origin == "gambler heads=0.25 goal=4"
    assert user.frame.shots[0].truth[1:4] == pytest.approx([1 / 16, 1 / 4, 7 / 16])
    user.type(form.entries["heads"], "2")
    assert form.fault.text() == "Heads must be a number from 0 to 1, not '2'."
    assert (form.entries["heads"].text(), document.source.origin) == ("0.25", "gambler heads=0.25 goal=4")
    user.type(form.entries["heads"], "")
    assert (form.fault.text(), document.source.origin) == ("", "gambler goal=4")
    for name, shown in (("lecture", False), ("forest", True), ("student", False)):
        user.window.files.open(name)
        assert form.isVisible() == shown


def test_the_gallery_holds_every_built_in_problem(user):
    shelf = user.keys("Ctrl+G").dialog().findChild(QListWidget)
    items = {shelf.item(place).data(Qt.ItemDataRole.UserRole): shelf.item(place) for place in range(shelf.count())}
    assert set(items) - {None} == set(names())
    shelf.scrollToItem(items["blackjack"])
    QTest.mouseClick(shelf.viewport(), LEFT, pos=shelf.visualItemRect(items["blackjack"]).center())
    assert user.confirm().window.stage.axes.isVisible()


@pytest.mark.parametrize("name", ["gambler", "forest ages=40"])
def test_explains_chip_and_escape_anywhere_drop_the_selection(start, name):
    user = start(name)
    window = user.window
    for drop in (window.explain.any_cell.click, lambda: user.keys("Esc")):
        window.stage.select(3)
        assert (user.frame.look.state, window.stage.table.currentIndex().row()) == (3, 3 if "forest" in name else -1)
        window.algorithms.picker.setFocus()
        drop()
        assert (user.frame.look.state, window.stage.table.currentIndex().row()) == (None, -1)


def test_a_set_up_selects_its_state_in_a_table(start):
    user = start(gridlab.Setup("forest ages=40", "value-iteration", cell="age 7", show="run"))
    assert (user.frame.look.state, user.window.stage.table.currentIndex().row()) == (7, 7)
