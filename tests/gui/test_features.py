"""Runs with features in the window, in pictures and from the command line."""

import base64
import csv
import gzip
import pickle
import re
import threading

import numpy as np
import pytest
from click.testing import CliRunner
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

import gridlab
from gridlab.cli.run import command
from gridlab.engine.features import learner
from gridlab.engine.process import Moment
from gridlab.engine.task import Task
from gridlab.gui.dialogs.typed_table import TypedTable
from gridlab.gui.drawing.scale import field
from gridlab.problems.table_edits import add_state, rename_state
from gridlab.runs.run import Run

TABS = ("Features", "Best fit", "Fixed point")


def corridor(start):
    """Five cells, worth −5 to −1, in blocks of three and two. α is 0.5."""
    user = start("features")
    user.window.course.player.leave()
    user.focus()
    return user.press("Values").settle()


def shown(user):
    frame = user.settle().frame
    return field(frame.active_shot, frame.look.view)[:5].tolist()


def test_all_is_out_of_sight_without_features(start):
    user = start("lecture").pick("td0").settle()
    assert not any(map(user.shows, (*TABS, "Weights w")))
    assert user.window.stage.features.isHidden()
    user.set(features="blocks").settle()
    assert all(map(user.shows, (*TABS, "Weights w")))
    user.pick("q-learning").settle()
    assert list(map(user.shows, TABS)) == [True, True, False]
    user.press("Features").set(features="table").settle()
    assert (any(map(user.shows, TABS)), user.frame.look.view) == (False, "values")


def test_the_fits_and_the_split(start):
    user = corridor(start)
    words = user.window.stage.features.words.text()
    beyond = np.sqrt((1 + 0 + 1 + 0.25 + 0.25) / 5)
    assert all(f">{part:.4f}<" in words for part in (beyond, np.sqrt(11 - beyond**2), np.sqrt(11)))
    assert shown(user.press("Best fit")) == pytest.approx([-4] * 3 + [-1.5] * 2)
    assert shown(user.press("Fixed point")) == pytest.approx([-5] * 3 + [-2] * 2)  # each block's whole way
    (chart,) = user.press("Along a row").settle().window.plots.charts
    assert [one.label for one in chart.series] == ["estimate", "true", "best fit", "TD's fixed point"]


def test_any_feature_can_be_shown(start):
    user = corridor(start).press("Features")
    assert shown(user.settle()) == [1, 1, 1, 0, 0]
    assert shown(user.select((0, 4)).settle()) == [0, 0, 0, 1, 1]
    QTest.keyClick(user.window.stage.features.picker, Qt.Key.Key_Down)
    assert shown(user.settle()) == [1, 1, 1, 0, 0]


def test_an_update_is_seen_on_the_cells_that_share_its_feature(start):
    user = corridor(start).keys("Right").settle()

    def marked(column):
        box, image = user.grid.panels()[0].rect(0, column).toRect(), user.grid.grab().toImage()
        spots = ((x, y) for x in range(box.left(), box.right()) for y in range(box.top(), box.bottom()))
        return any(image.pixelColor(*spot).name() == user.window.workspace.theme.feature for spot in spots)

    assert (marked(2), marked(3)) == (True, False)


def test_features_from_a_table_in_the_form(start):
    user = corridor(start).set(features="from a file…")
    dialog = user.dialog(TypedTable)
    assert dialog.editor.toPlainText().startswith("row,col,x1")
    dialog.editor.setPlainText("row,col,x1\n0,0,5")
    dialog.ok.click()
    assert "says nothing of" in dialog.fault.text()
    dialog.editor.setPlainText("row,col,way\n" + "".join(f"0,{k},{5 - k}\n" for k in range(5)))
    assert shown(user.confirm().settle().press("Best fit")) == pytest.approx([-5, -4, -3, -2, -1])


def test_baird_shows_its_weights_and_no_warning(start):
    user = start("baird").pick("off-policy-td").set(steps=300).settle()
    assert user.window.algorithms.fields["features"].currentText() == "its own"
    frame = user.keys("Ctrl+Right").settle().frame
    assert [one.lesson for one in frame.diagnoses] == [True]
    (chart,) = user.window.plots.charts
    assert {one.label: one.y[0] for one in chart.series if one.y[0] != 1} == {"w₇": 10}


def test_the_course_of_the_weights_holds_through_rewinding_and_edits():
    world = gridlab.load("corners")
    run = Run(Task(world), "td0", {"features": "blocks", "episodes": 10_000})
    run.advance(Moment(step=3000))
    run.aim(Moment(step=1001))
    run.advance(Moment(step=1001))
    run.edit(Task(world.replace(step_reward=-3.0)))
    run.advance(Moment(step=2000))
    twin = run.twin()
    for move, weights in zip(*run.weight_course.table(2000, run.process.weights), strict=True):
        twin.advance(Moment(step=int(move)))
        assert weights.tolist() == twin.process.weights.tolist()


@pytest.mark.parametrize("source", ["corners", "baird", "random-walk-1000"])
def test_pictures_and_pages(source, tmp_path):
    result = gridlab.run(source, "td0", features="blocks", steps=3)
    for view, words in ("values", "beyond the features"), ("feature-2", "Feature 2 of"), ("best-fit", "nearest"):
        gridlab.picture(pickle.loads(pickle.dumps(result)), tmp_path / "a.svg", view)
        assert words in (tmp_path / "a.svg").read_text("utf-8")
    gridlab.animate(result, tmp_path / "a.html", "feature-2")
    packed = re.search(r'type="application/gzip">([^<]*)', (tmp_path / "a.html").read_text("utf-8"))[1]
    assert b"Feature 2 of" in gzip.decompress(base64.b64decode(packed))


@pytest.mark.parametrize(
    ("name", "kind", "view", "words"),
    [
        ("td0", "table", "best-fit", "whose values have features"),
        ("td0", "blocks", "feature-5", "only 4 features"),
        ("td0", "blocks", "feature-0", "view"),
        ("sarsa", "blocks", "fixed-point", "no fixed point"),
    ],
)
def test_an_empty_picture_is_refused(name, kind, view, words):
    with pytest.raises(gridlab.Error, match=words):
        gridlab.picture(gridlab.run("corners", name, features=kind, steps=1), view=view)


def test_weights_as_a_table(tmp_path):
    path, runner = tmp_path / "w.csv", CliRunner()
    for _ in range(2):  # it may replace its own kind
        assert runner.invoke(command, ["baird", "td0", "--episodes", "0", "--weights", str(path)]).exit_code == 0
    assert [float(row["weight"]) for row in csv.DictReader(path.read_text("utf-8").splitlines())] == [1] * 6 + [10, 1]
    assert "Give --features" in str(runner.invoke(command, ["corners", "td0", "--weights", str(path)]).exception)
    gridlab.run("corners", "sarsa", features="blocks", init=2, episodes=0).to_csv(path, "weights")
    header, first, *_ = csv.reader(path.read_text("utf-8").splitlines())
    assert (len(header), first) == (6, ["1", "row 0–1, column 0–1", *["2.0"] * 4])


def test_weights_from_the_window(start, tmp_path):
    corridor(start).keys("Right").settle().naming(tmp_path / "w.csv").menu("Export Weights…").settle()
    assert (tmp_path / "w.csv").read_text("utf-8") == "feature,name,weight\n1,column 0–2,-0.5\n2,column 3–5,0.0\n"


def test_an_actors_weights_from_the_window(start, tmp_path):
    def offered():
        menu = next(one for one in user.window.findChildren(QMenu) if one.title() == "&File")
        menu.aboutToShow.emit()
        return [action.text() for action in menu.actions() if action.isVisible() and "Weights" in action.text()]

    user = start("lecture").pick("reinforce").settle()
    assert offered() == []
    user.set(baseline="none", features="blocks").settle()
    assert offered() == ["Export Actor’s Weights…"]
    user.naming(tmp_path / "w.csv").menu("Export Actor’s Weights…").settle()
    _, first, *_ = csv.reader((tmp_path / "w.csv").read_text("utf-8").splitlines())
    assert first == ["1", "row 0–1, column 0–1", *["0.0"] * 4]


def test_own_features_survive_editing_saving_and_reopening(start, tmp_path):
    user = start("baird").pick("td0").settle()
    user.window.workspace.diagram.change("Edit", lambda table: add_state(rename_state(table, 0, "first")))
    user.settle().naming(tmp_path / "eight.toml").menu("Save As…").settle()
    assert gridlab.run(tmp_path / "eight.toml", "td0", episodes=0).values.tolist() == [3] * 6 + [12, 0]


def test_layers_and_an_edit_in_mid_run(start):
    user = start("key-and-door").pick("q-learning").set(features="tiles").keys("Right").settle()
    weights = user.frame.active_shot.approximation.weights
    user.type(user.window.rules.entries["slip"], 0.1).press("Best fit").settle().grid.grab()
    shot = user.frame.active_shot
    assert shot.approximation.weights.tolist() == weights.tolist() != np.zeros_like(weights).tolist()
    assert field(shot, "best-fit").shape == (shot.mdp.states,)


def test_the_window_goes_on_while_slow_fits_are_worked_out(start, monkeypatch):
    go, fitted = threading.Event(), learner.of_prediction
    monkeypatch.setattr(learner, "of_prediction", lambda *given: go.wait(240) and fitted(*given))
    user = start("four-rooms").pick("td0").settle()
    controller, words = user.window.controller, user.window.stage.features.words
    try:
        user.set(features="tiles").until(lambda: controller.idle and controller.frame.awaits_fits)
        user.keys("Right").until(lambda: controller.idle and controller.frame.begun)
        assert words.text() == "The exact fits are being worked out."
    finally:
        go.set()
    user.settle()
    assert "beyond the features" in words.text()
