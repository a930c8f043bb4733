import sys

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import gridlab
from tests.gui.user import RIGHT


@pytest.mark.parametrize("command", ["Export Values…", "Export Plot…", "Worksheet…"])
def test_a_planner_at_rest_mends_after_a_command_that_pauses(user, command):
    user.menu("Run to End").settle().naming("").menu(command)
    if command != "Export Values…":
        user.dialog().close()
        user.focus()
    user.drag((2, 3)).settle()
    assert np.allclose(user.values, gridlab.solve(user.world).values, equal_nan=True)


@pytest.mark.parametrize(
    "keys",
    [
        {"settings": {"episodes": [10, 20]}},
        {"settings": {"episodes": "2:6:2", "alpha": "0.1, 0.2"}},
        {"settings": {"episodes": 3, "alpha": [1 / 3, "1/n"], "init": ["0 : 1 : 0.5"]}},
        {"settings": {"steps": [5, 9]}, "runs": ["td0\n  alpha = 0.1", "mc"]},
    ],
)
def test_the_experiment_dialog_runs_what_the_api_runs(start, keys):
    setup = gridlab.Setup(**{"world": "random-walk", "runs": ["td0"], "seeds": 2} | keys)
    user = start(setup)
    dialog = user.dialog()
    user.until(lambda: not dialog.running)
    assert dialog.fault.text() == ""
    assert list(dialog.comparison.lines()) == list(gridlab.compare(setup).lines())


def test_open_from_gymnasium_uses_what_is_typed(user):
    dialog = user.menu("Open from Gymnasium…").dialog()
    dialog.activateWindow()
    user.until(dialog.isActiveWindow)
    QTest.keyClicks(QApplication.focusWidget(), "CliffWalking-v1")
    assert user.keys("Return").world.shape == (4, 12)


@pytest.mark.parametrize(
    ("rule", "value", "shown"),
    [
        ("slip", 2 / 3, "0.6666667"),
        ("step_reward", -1e-7 / 3, "-3.33e-08"),
        ("step_reward", -100.0, "-100"),
        ("gamma", 1 - 1e-13, "0.9999999999999"),
    ],
)
def test_a_field_shows_the_start_of_a_number_and_does_not_change_it(start, rule, value, shown):
    user = start(gridlab.World.empty(2, 2, **{rule: value}))
    field = user.window.rules.entries[rule]
    assert (field.text(), field.cursorPositionAt(QPoint(0, field.height() // 2))) == (shown, 0)
    field.setFocus()
    assert (getattr(user.keys("Return").world, rule), user.window.isWindowModified()) == (value, False)


def test_changing_a_tile_keeps_the_digits_that_are_not_shown(start):
    user = start(gridlab.World.from_map(". G", {"G": gridlab.Tile(reward=1 / 3)}))
    user.window.toolbox.tile_wanted.emit("G")
    user.type("Noise", 1)
    tile = user.confirm().world.tiles["G"]
    assert (tile.reward, tile.noise) == (1 / 3, 1)


def test_control_click_on_a_mac_selects(user):
    world = user.drag((0, 0)).world
    user.drag((0, 0), button=RIGHT, modifier=Qt.KeyboardModifier.MetaModifier)
    assert (user.world, user.window.editor.cursor) == (world, (0, 0))


def test_help_names_the_keys_of_a_mac(user, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        user.menu("Mouse and Keys").window.status.refresh()
    for text in (user.window.status.cell.text(), user.message()):
        assert ("⌘-click" in text, "Ctrl" in text) == (True, False)


def test_nothing_is_compiled_in_the_windows_process(user):
    from numba.core import event

    with event.install_recorder("numba:compile") as compilations:
        user.pick("double-q").menu("Step").settle()
    assert compilations.buffer == []
    assert user.window.controller._worker.stackSize() >= 8 * 2**20


def test_help_has_the_key_of_every_brush(user):
    text = user.menu("Mouse and Keys").message()
    for words in (
        "B pencil",
        "W wall",
        "Shift+W thin wall",
        "Shift+I ice",
        "K key",
        "Shift+K door",
        "O coin",
        "A label",
    ):
        assert words in text
