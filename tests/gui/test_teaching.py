from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QLabel

import gridlab

SOLUTION = """
def Value_Iteration(env):
    V = dict.fromkeys(env.states, 0.0)
    while True:
        change = 0
        for s in env.states:
            if not env.is_terminal(s):
                new = max(sum(p * (r + env.gamma * V[t]) for p, t, r in env.outcomes(s, a)) for a in env.actions)
                change, V[s] = max(change, abs(new - V[s])), new
        print("swept")
        yield V
        if change < 1e-8:
            return
"""


def words(user):
    return " ".join(label.text() for label in user.window.teaching.panel.findChildren(QLabel) if label.isVisible())


def rewrite(user, text):
    before = user.window.workspace.choice.algorithm
    Path("mine.py").write_text(text)
    return user.until(lambda: user.window.workspace.choice.algorithm is not before)


def test_from_the_starter_through_a_mistake_to_a_passing_solution(user):
    user.naming("mine").menu("New Algorithm…").confirm()
    assert "def Value_Iteration" in Path("mine.py").read_text("utf-8")
    rewrite(user, SOLUTION.replace("env.gamma * ", "")).settle().press("Check").settle()
    assert "discount" in words(user).lower()
    rewrite(user, SOLUTION).settle().press("Check").settle()
    assert "pass" in words(user).lower()
    user.focus()
    user.press("Compare").settle().focus()
    user.keys("Right", "Right", "Right", "Left")
    mine, built_in = user.frame.shots
    assert np.count_nonzero(mine.values) == 5
    assert np.allclose(mine.values, built_in.values)


def test_a_students_error_and_endless_loop_cost_nothing(user):
    Path("mine.py").write_text("def value_iteration(env):\n    print('hello')\n    return 1 / 0\n")
    user.drag((0, 0)).naming("mine.py").menu("Load Algorithm…").keys("Right").settle()
    output = user.window.teaching.output.toPlainText()
    assert ("hello" in output, "line 3" in output, "ZeroDivisionError" in output) == (True, True, True)
    rewrite(user, "def value_iteration(env):\n    while True: pass\n").keys("Space")
    user.until(lambda: user.window.controller.frame.playing).keys("Space").settle()
    assert user.pick("value-iteration").keys("Right").values[3, 2] == 1
    assert user.world.name_at(0, 0) == "#"


def test_a_table_is_checked_and_a_worksheet_is_written(user):
    user.menu("Check a Table…").type("Sweeps of value-iteration", 1)
    user.dialog().editor.setPlainText("0 0 0 0\n0 0 0 0\n0 0 0 0.9\n0 0 1 0")
    user.dialog().ok.click()
    assert "(2, 3)" in user.dialog().fault.text()
    user.dialog().reject()
    assert user.menu("Check a Table…").dialog().text.endswith("0.9\n0 0 1 0")
    user.dialog().editor.setPlainText("0 0 0 0\n0 0 0 0\n0 0 0 1\n0 0 1 0")
    user.dialog().ok.click()
    assert user.message()
    user.naming("sheet", "Markdown").menu("Worksheet…").confirm()
    assert "0.81" in Path("sheet-key.md").read_text("utf-8")
    assert "0.81" not in Path("sheet.md").read_text("utf-8")


def test_arrows_are_checked_and_a_class_gets_its_worksheets(user):
    user.menu("Check a Table…").dialog().editor.setPlainText("> > > v\nv v . v\n> > > v\n> > > .")
    user.dialog().ok.click()
    assert "actions are best" in user.message()
    user.naming("class", "Markdown").menu("Worksheet…").type("Students", 3)
    user.confirm()
    assert all(Path(name).read_text("utf-8").count("Seed ") == 3 for name in ("class.md", "class-key.md"))


def test_an_experiment_matches_the_api_and_opens_a_seed(start):
    user = start("random-walk").pick("td0").keys("Ctrl+K")
    dialog = user.dialog()
    dialog.runs.setPlainText("td0 alpha=0.05,0.1\nmc")
    user.type("Seeds", 5)
    user.type("Episodes", 20)
    user.press("Run Experiment", dialog).until(lambda: not dialog.running)
    assert len(dialog.chart.chart.series) == 3
    user.naming("table.csv").press("Export Table…", dialog).naming("mine.toml").press("Save Set-up…", dialog)
    direct = gridlab.compare("random-walk", "td0 alpha=0.05,0.1", "mc", seeds=5, episodes=20)
    for means in (pd.read_csv("table.csv")["mean"], gridlab.compare("mine.toml").table["mean"]):
        assert np.allclose(means, direct.table["mean"], equal_nan=True)
    dialog.seed.setValue(3)
    user.press("Open in the Grid", dialog).menu("Run to End")
    assert np.array_equal(user.values, gridlab.run("random-walk", "td0", alpha=0.05, episodes=20, seed=3).values)
    assert not dialog.isVisible()
    assert user.menu("Experiment…").dialog() is dialog


def test_an_experiment_takes_a_loaded_algorithm_and_saves_no_code(user):
    user.naming("mine").menu("New Algorithm…").confirm()
    dialog = rewrite(user, SOLUTION).settle().menu("Experiment…").dialog()
    dialog.runs.appendPlainText("value-iteration")
    user.type("Seeds", 2)
    user.press("Run Experiment", dialog).until(lambda: not dialog.running)
    mine, built_in = dialog.chart.chart.series
    assert (mine.label, mine.y[0], mine.y[-1]) == ("mine.py", built_in.y[0], pytest.approx(0, abs=1e-6))
    user.naming("mine.toml").press("Save Set-up…", dialog)
    assert ("holds no code" in dialog.fault.text(), Path("mine.toml").exists()) == (True, False)


def test_an_experiment_names_a_mistake_and_can_be_cancelled(start):
    user = start("cliff").keys("Ctrl+K")
    dialog = user.dialog()
    dialog.runs.setPlainText("sarsa alpah=1")
    user.press("Run Experiment", dialog)
    assert "Did you mean 'alpha'?" in dialog.fault.text()
    dialog.runs.setPlainText("sarsa")
    user.type("Seeds", 20_000)
    user.press("Run Experiment", dialog).press("Cancel", dialog).until(lambda: not dialog.running)
    assert dialog.comparison.done < 20_000
