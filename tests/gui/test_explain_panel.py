"""Explain's place on the screen, and its ties to the grid."""

import re

import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

import gridlab
from gridlab.algorithms import catalogue
from gridlab.experiments import lessons
from gridlab.gui.theme import LIGHT
from gridlab.gui.typeset import typeset
from tests.algorithms.cases import taken
from tests.gui.user import LEFT, pause


def plain(html):
    document = QTextDocument()
    document.setHtml(html)
    return document.toPlainText().replace("\u2060", "").replace("\u00a0", " ")


def in_sight(widget):
    return widget.isVisible() and widget.visibleRegion().boundingRect() == widget.rect()


def point_at(user, role):
    """Move the pointer over the arithmetic until it is on such a term."""
    page = user.window.explain.page
    for y in range(page.height() - 1, 0, -6):
        for x in range(0, page.width(), 4):
            QTest.mouseMove(page, spot := QPoint(x, y))
            if user.grid.term and user.grid.term.role == role:
                return spot
    pytest.fail(f"There is no {role} to point at.")


@pytest.mark.parametrize("name", catalogue())
def test_colours_change_no_word_of_an_explanation(name):
    told = gridlab.start("four-by-three", name, **taken(name, init=-0.5, m=1)).step(count=2).explain()
    page = typeset(told, LIGHT, 12)
    assert all(line.translate(str.maketrans("₁₂", "12")) in plain(page.top) for line in told.working)
    coloured = re.findall(r'color: (#\w+)">(.*?)</span>', page.top)
    assert all("γ" in text or "discount" in text or text[0].isdigit() for it, text in coloured if it == LIGHT.discount)


def test_a_term_has_one_colour_in_the_rule_and_in_the_numbers():
    page = typeset(gridlab.start("lecture", "value-iteration").step(count=2).explain((1, 3)), LIGHT, 12)
    found = [(colour, plain(text)) for colour, text in re.findall(r'color: (#\w+)[^>]*">(.*?)</(?:span|a)>', page.top)]
    assert [text for colour, text in found if colour == LIGHT.discount] == ["γ", "0.9", "■ discount γ"]
    assert [text for colour, text in found if colour == LIGHT.ahead] == ["V(s′)", "1", "■ next value"]


def test_pointing_lights_a_cell_and_a_click_goes_back_to_the_update(start):
    user = start().keys("Right", "Right", "Right").select((0, 3)).settle()
    assert user.window.explain.explanation.working == ["V(0,3) ← 0 + 0.9·0.9 = 0.81"]
    before = user.pixel(1, 3)
    spot = point_at(user, "next value")
    assert (user.grid.term.state, (user.pixel(1, 3) != before).any()) == (7, True)
    QTest.mouseClick(user.window.explain.page, LEFT, pos=spot)
    told = user.settle().window.explain.explanation
    assert (told.heading, told.working) == ("Sweep 2 · cell (1, 3)", ["V(1,3) ← 0 + 0.9·1 = 0.9"])
    assert user.values[0, 3] == 0
    assert user.window.explain.any_cell.text().startswith("Only cell (1, 3)")


def test_a_start_value_has_no_update_to_go_back_to(start):
    user = start().keys("Right").select((0, 0)).settle()
    QTest.mouseClick(user.window.explain.page, LEFT, pos=point_at(user, "next value"))
    assert "start value" in user.window.stage.toast.words.text()
    assert user.frame.position == 1


def test_it_says_when_the_grid_has_newer_numbers():
    run = gridlab.start("lecture", "value-iteration").step(count=2)
    # In sweep 2, (2, 1) reads its right neighbour before that gets 0.9. (3, 2) reads nothing that changes later.
    assert "(2, 2) (now 0.9)" in str(run.explain((2, 1)))
    assert "newer" not in str(run.explain((3, 2)))


def test_numbers_that_read_alike_are_not_called_newer_and_a_small_change_shows_in_both_ends():
    endless = gridlab.World.from_map(". .", step_reward=1, gamma=0.5, actions=["left", "right"])
    run = gridlab.start(endless, "value-iteration", order="synchronous", theta=1e-9)
    assert "(0, 1) (now 1.75)" in str(run.step("sweep", 3).explain((0, 0)))
    told = run.step("sweep", 17).explain((0, 0))  # sweep n adds 2¹⁻ⁿ, on the way to 2
    assert "newer" not in str(told)
    assert told.facts == [("was", "1.9999962"), ("now", "1.9999981"), ("change", "1.91e−6")]


def test_a_selected_cell_says_how_old_its_update_is():
    run = gridlab.start("cliff", "q-learning")
    for action in ("up", "up", "up"):
        run.steer(action)
    assert run.explain((3, 0)).heading.endswith("2 moves ago")


def test_side_by_side_both_targets_of_a_move_are_shown(start):
    user = start("cliff").pick("sarsa").set(alpha=0.5).press("+ Side by side").pick("q-learning").set(alpha=0.5)
    user.menu("Drive").keys("Right", "Up", "Down", "Up")
    user.window.workspace.activate(0)
    # Each has learned Q((3, 0), right) = −50 and Q((3, 0), up) = −0.5. SARSA's move down is followed by up.
    targets = {name: str(lines[0]) for name, lines in user.settle().window.explain.explanation.beside}
    assert targets == {"SARSA": "−1 + 1·(−0.5) = −1.5", "Q-learning": "−1 + 1·0 = −1"}
    assert "The same move" in user.window.explain.details.text()


@pytest.mark.parametrize("presenting", [False, True])
def test_the_grid_the_lesson_and_the_arithmetic_stay_in_sight(start, presenting):
    user = start(str(next(entry.path for name, entry in lessons().items() if "sarsa" in name)))
    if presenting:
        user.keys("F5").window.resize(1366, 768)
    user.keys("Ctrl+Right").settle()
    pause(50)
    assert in_sight(user.window.findChild(QWidget, "explain"))
    assert in_sight(user.grid)
    assert user.window.lesson.visibleRegion().boundingRect().height() > 100


def test_nothing_jumps_while_playing(start):
    user = start("four-by-three").pick("q-learning").set(episodes=30).settle()
    parts = user.grid, user.window.explain.page, user.window.stage.transport.button

    def places():
        return [
            QRect(part.mapTo(user.window, QPoint()), part.size()).adjusted(0, 0, 0, -part.height()) for part in parts
        ]

    before = places()
    for key in ("Right", "Right", "Right", "Ctrl+Right"):
        user.keys(key).settle()
        pause(20)
        assert places() == before


def test_a_presentation_fills_the_screen_and_answers_to_a_clicker(start):
    user = start().keys("PgDown")
    assert user.frame.position == 0
    user.keys("F5").focus()
    assert (user.window.isFullScreen(), user.window.plots.isVisible()) == (True, False)
    assert user.keys("PgDown", "PgDown", "PgUp").frame.position == 1
    user.keys("Esc")
    assert (user.window.isFullScreen(), user.window.plots.isVisible()) == (False, True)


def test_side_by_side_an_importance_weight_is_shown_where_it_acts(start):
    user = start("importance-weights").press("Show me").press("Next").settle().keys(*["Right"] * 5).settle()
    ordinary, weighted = ([*map(str, lines)] for _, lines in user.settle().window.explain.explanation.beside)
    assert ordinary == ["16·(0 + 1) = 16"]  # two moves, each taken one time in four
    assert weighted == ["0 + 1 = 1", "The importance weight, 16, goes into its step size."]
