"""Everything fits a laptop's screen, and nothing that comes or goes moves the columns."""

import pytest
from PySide6.QtWidgets import QAbstractButton

import gridlab
from gridlab.algorithms import catalogue
from tests.gui.user import pause


@pytest.mark.parametrize("presenting", [False, True])
def test_no_algorithm_needs_a_larger_window(start, presenting):
    user = start("cliff")
    if presenting:  # its type, on a screen of the window's size
        user.window.viewing.presentation.setChecked(True)
        user.window.showNormal()
        user.window.resize(1366, 768)
        pause(50)
    room = user.room()
    user.pick("td0").set(features="blocks").menu("Add Side by Side")  # which brings three tabs of its own
    for name, algorithm in catalogue().items():
        user.pick(name)
        if any(setting.name == "features" for setting in algorithm.settings):
            user.set(features="blocks")
        assert user.room() == room, name


def test_the_most_tabs_and_lists_at_once_fit(start):
    room = start().room()
    runs = "sarsa features=blocks", "td0 features=blocks", "td-lambda", "r-max"
    user = start(gridlab.Setup("lecture", runs, {"episodes": 2}, metric="return", show="run"))
    user.choose(user.window.plots.curve, user.window.plots.curve.itemText(2))
    assert len(user.window.workspace.views) == 10
    assert user.room() == room


def test_the_whole_preview_of_a_picture_is_in_its_dialog(user):
    dialog = user.menu("Export Picture…").dialog()
    assert dialog.rect().contains(dialog.preview.geometry())


def test_notes_take_the_room_that_explain_leaves_empty(start):
    user = start("cliff").pick("q-learning").set(episodes=3).menu("Run to End").settle()
    shelf = user.window.panels.notes
    shelf.share = 0.02
    shelf.updateGeometry()
    user.room()
    assert shelf.height() > 100
    assert user.window.explain.area.verticalScrollBar().maximum() == 0


def test_explain_names_its_run_in_full_beside_a_selection(start):
    user = start().pick("sarsa").press("+ Side by side").pick("double-q").select((3, 0))
    user.room()
    explain = user.window.explain
    assert (explain.run.isVisible(), explain.run.text()) == (True, "Double Q-learning")
    practice = next(one for one in explain.findChildren(QAbstractButton) if one.text() == "Practice")
    assert explain.any_cell.x() - practice.geometry().right() > 4


def test_a_presentation_says_what_it_shows(user):
    user.keys("F5").settle()
    assert user.window.status.cell.text() == "Value iteration · Lecture 4×4"
    assert not user.shows("New to this? Start the course")
    user.focus()
    assert "Space to play" in user.keys("F5").window.status.cell.text()


def test_more_brushes_stay_closed_until_another_is_taken(user):
    fold = user.keys("K").press("▾ Fewer brushes").window.toolbox.fold
    user.keys("Right").select((0, 0)).keys("L").settle()
    assert not fold.link.isChecked()
    assert user.keys("J").window.toolbox.fold.link.isChecked()


def test_the_racing_cars_table_has_room_for_its_longest_name(start):
    user = start("racing-car")
    user.room()
    sheet = user.window.drawing.sheet
    assert sheet.columnWidth(3) >= sheet.fontMetrics().horizontalAdvance("overheated") + 6
    assert sheet.horizontalHeader().length() <= sheet.viewport().width()
