import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QListWidget, QPlainTextEdit

import gridlab
from gridlab.gui.editor import recovery
from gridlab.gui.menus import files
from tests.gui.user import LEFT, PLAIN, Answer


def test_paint_play_paint_step_export(user):
    user.new(10, 14).keys("G").drag((0, 13)).keys("W").drag((3, 0), (3, 9)).keys("Space")
    user.until(lambda: user.window.controller.frame.position >= 1).drag((0, 12)).keys("Space", "Right", "Right")
    shown = user.values
    user.naming("out").keys("Ctrl+E")
    assert np.array_equal(np.genfromtxt("out.csv", delimiter=","), shown, equal_nan=True)
    assert (shown.shape, shown[1, 13], np.isnan(shown).sum()) == ((10, 14), 1, 11)


def test_other_tables_and_the_clipboard(user):
    user.press("Exact").naming("q.csv").menu("Export Action Values…").naming("p.csv", "Excel").menu("Export Policy…")
    assert Path("q.csv").read_text().splitlines()[0] == "row,col,up,right,down,left"
    assert Path("p.csv").read_text("utf-8-sig").splitlines()[1] == "0;0;0,0;0,5;0,5;0,0"
    user.keys("Ctrl+C")
    last = QGuiApplication.clipboard().text().replace(",", ".").splitlines()[3].split("\t")
    assert list(map(float, last)) == pytest.approx([0.81, 0.9, 1, 0])


def test_exported_transitions_replay_to_the_same_values(start):
    user = start("four-by-three").pick("sarsa").keys("Right", "Right", "Right")
    user.naming("moves.csv").menu("Export Transitions…")
    assert np.array_equal(gridlab.run("four-by-three", "sarsa", replay="moves.csv").values, user.values, equal_nan=True)


def test_a_set_ups_replay_can_be_edited(start):
    moves = gridlab.run("lecture", "sarsa", episodes=1)
    moves.to_csv("moves.csv", "transitions")
    typed = Path("moves.csv").read_text("utf-8-sig")
    user = start(gridlab.Setup("lecture", "sarsa", {"replay": typed}, show="run"))
    assert user.menu("Replay Transitions…").dialog().findChild(QPlainTextEdit).toPlainText() == typed


def test_side_by_side_an_export_says_whose_table_it_is(start):
    user = start(gridlab.Setup("lecture", ["sarsa", "value-iteration"], show="run"))
    said = []
    user.window.workspace.said.connect(said.append)
    user.naming("mine.csv").menu("Export Values…")
    assert said[-1] == "Wrote the values of SARSA to mine.csv."


def test_figures_are_exported(user):
    user.menu("Run to End").settle().naming("grid", "SVG").menu("Export Picture…").confirm()
    assert ">0.729<" in Path("grid.svg").read_text("utf-8")
    user.naming("run.gif").menu("Export Animation…")
    assert Image.open("run.gif").n_frames == 8
    user.naming("plot.pdf").menu("Export Plot…").confirm()
    assert Path("plot.pdf").read_bytes().startswith(b"%PDF")


def test_save_open_and_recent_files(user):
    user.drag((0, 0)).naming("mine").keys("Ctrl+S")
    saved = user.world
    assert (gridlab.load("mine.toml"), user.window.isWindowModified()) == (saved, False)
    user.new(2, 2)
    user.window.files.recent.aboutToShow.emit()
    user.window.files.recent.actions()[0].trigger()
    assert (user.world, user.questions) == (saved, [])


def test_a_failed_open_or_save_loses_nothing(user):
    Path("bad.toml").write_text("gama = 1\nmap = '.'")
    world = user.drag((0, 0)).world
    assert "Did you mean 'gamma'?" in user.naming("bad.toml").menu("Open…").message()
    assert "does not exist" in user.naming("nowhere/w.toml").menu("Save As…").message()
    os.chmod("bad.toml", 0o444)
    assert "read-only" in user.naming("bad.toml").menu("Save As…").message()
    assert (user.world, user.window.isWindowModified(), Path("bad.toml").read_text()[:4]) == (world, True, "gama")


def test_closing_asks_about_unsaved_work(user):
    user.drag((0, 0)).answer = Answer.Cancel
    assert not user.window.close()
    user.naming("").answer = Answer.Save
    assert not user.window.close()
    assert user.naming("kept.toml").window.close()
    assert gridlab.load("kept.toml").name_at(0, 0) == "#"


def test_a_dropped_map_is_previewed_with_a_legend(user):
    Path("codes.csv").write_text("0,0,0,2\n0,1,0,3\n0,0,0,0\n")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(Path("codes.csv").absolute()))])
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, PLAIN))
    user.until(lambda: any(one.windowTitle() == "Import a Map" for one in QGuiApplication.instance().topLevelWidgets()))
    assert "does not say" in user.dialog().fault.text()
    assert user.dialog().ok.isDefault()
    for symbol, meaning in {"1": "wall", "2": "goal", "3": "-5"}.items():
        assert (user.dialog().pickers[symbol].currentText(), user.dialog().ok.isEnabled()) == ("", False)
        user.dialog().pickers[symbol].setCurrentText(meaning)
    assert user.confirm().picture == [". . . G", ". # . -5", ". . . ."]
    assert (user.window.document.path, user.window.isWindowModified()) == (None, True)


def test_a_pasted_map_and_the_gallery(user):
    QGuiApplication.clipboard().setText("SFFH\nFHFF\nFFFG")
    assert user.keys("Ctrl+V").confirm().world.slip == pytest.approx(2 / 3)
    shelf = user.keys("Ctrl+G").dialog().findChild(QListWidget)
    shelf.setCurrentItem(shelf.findItems("Windy", Qt.MatchFlag.MatchExactly)[0])
    assert user.confirm().world == gridlab.load("windy")


def test_a_name_stays_text(start):
    name = "<b>=שלום 世界</b> [*]"
    user = start(gridlab.World.empty(1, 1, name=name)).drag((0, 0))
    user.window.close()
    assert name in user.questions[0]
    assert {label.textFormat() for label in user.window.status.findChildren(QLabel)} == {Qt.TextFormat.PlainText}


KILLED = """
import os, sys, pathlib, gridlab
from gridlab.gui import launch, window
from gridlab.gui.editor import recovery
folder = pathlib.Path(sys.argv[1])
recovery._folder = lambda: folder
app = launch.application(window=False)
windows = [window.Window(gridlab.World.empty(2, side)) for side in (3, 4)]
for one in windows:
    one.editor.change("Paint", lambda world: world.paint((0, 0), "#"))
while len(list(folder.glob("*.toml"))) < 2:
    app.processEvents()
os._exit(9)
"""


def test_work_outlives_a_killed_process_with_two_windows(start, tmp_path):
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path), "PYTHONPATH": str(Path(__file__).parents[2])}
    assert (
        subprocess.run([sys.executable, "-c", KILLED, recovery._folder()], env=environment, timeout=200).returncode == 9
    )
    user, widths = start(), set()
    assert recovery.orphans() == []  # on offer in one window, so in no other
    for name in ("one", "two"):
        user.until(lambda: user.shows("Restore")).press("Restore")
        assert (user.world.name_at(0, 0), user.window.isWindowModified()) == ("#", True)
        widths.add(user.world.shape[1])
        user.naming(name).keys("Ctrl+S")
    assert widths == {3, 4}
    user.until(lambda: not list(recovery._folder().glob("*.toml")))


def test_a_living_windows_work_is_not_offered(user):
    user.drag((0, 0)).until(lambda: list(recovery._folder().glob("*.toml")))
    assert recovery.orphans() == []


def test_the_theme_and_the_layout_are_remembered(start):
    user = start().menu("Dark Theme")
    user.window.panels.bottom.hide()
    user.window.close()
    again = start()
    assert (again.pixel(0, 0).max() < 90, again.window.panels.bottom.isHidden()) == (True, True)


def test_an_unexpected_error_keeps_the_work(user, capsys):
    world = user.drag((0, 0)).world
    user.window.report_bug(ZeroDivisionError, ZeroDivisionError("oops"), None)
    assert "ZeroDivisionError" in user.message()
    assert (user.world, "oops" in capsys.readouterr().err) == (world, True)


def test_reopening_the_file_and_saving_first_keeps_the_edits(user):
    user.naming("a.toml").keys("Ctrl+S").drag((0, 0)).answer = Answer.Save
    user.menu("Open…")
    assert (user.world.name_at(0, 0), gridlab.load("a.toml").name_at(0, 0)) == ("#", "#")


def test_a_value_that_is_typed_but_not_entered_counts(user):
    gamma = user.window.rules.entries["gamma"]
    gamma.setFocus()
    gamma.selectAll()
    QTest.keyClicks(gamma, "0.5")
    assert user.menu("Run to End").values[1, 3] == 0.5
    gamma.selectAll()
    QTest.keyClicks(gamma, "0.25")
    user.naming("a.toml").menu("Save")
    assert gridlab.load("a.toml").gamma == 0.25


def test_escape_does_not_free_the_window_during_a_save(user, monkeypatch):
    released, blocked = threading.Event(), []

    def meddle():
        if dialog := QApplication.activeModalWidget():
            QTest.keyClick(dialog, Qt.Key.Key_Escape)
            dialog.close()
            blocked.append(dialog.isVisible())
            released.set()

    timer = QTimer(interval=20)
    timer.timeout.connect(meddle)
    timer.start()
    monkeypatch.setattr(files, "write_world", lambda world, path: released.wait(60))
    user.naming("a.toml").menu("Save")
    timer.stop()
    assert blocked[0]


def test_saving_under_a_name_does_not_change_the_run(start):
    world = gridlab.World.empty(3, 3).paint((0, 0), gridlab.Tile(reward=1, terminal=True))
    user = start(world).pick("q-learning").set(episodes=30).menu("Run to End")
    whole = user.values
    user.keys(*["Left"] * 9).settle().naming("named").menu("Save As…")
    assert (user.world.name, user.frame.horizon) == ("named", 30)
    assert np.array_equal(user.menu("Run to End").values, whole)


def test_values_of_a_world_that_is_gone_are_not_exported(user):
    user.pick("q-learning").keys("Right", "R").settle().drag((0, 0), (3, 3)).settle()
    assert "no cell to start" in user.naming("v.csv").keys("Ctrl+E").message()
    assert not Path("v.csv").exists()


def test_a_job_after_closing_fails_instead_of_waiting(user):
    user.window.close()
    with pytest.raises(gridlab.Error, match="closed"):
        user.window.workspace.job("", lambda lab, reporter: None)


def test_a_world_with_its_algorithms_keeps_changes_to_them(start):
    user = start("cliff").pick("sarsa")
    user.naming("demo.toml", "its algorithms").menu("Save As…")
    assert not user.window.isWindowModified()
    assert user.set(alpha=0.25).window.isWindowModified()
    assert not user.menu("Save").window.isWindowModified()
    assert gridlab.load_setup("demo.toml").runs == ("sarsa alpha=0.25",)

    user.window.files.open(Path("demo.toml").absolute())
    assert not user.window.isWindowModified()
    user.pick("q-learning").answer = Answer.Save
    user.window.files.open("lecture")
    assert "the runs of" in user.questions[-1]
    assert gridlab.load_setup("demo.toml").runs == ("q-learning",)


def test_an_experiment_keeps_its_runs_whatever_is_tried_on_its_world(start):
    gridlab.save_setup(gridlab.Setup("cliff", "sarsa alpha=0.1,0.2", {"episodes": 2}, seeds=2), "study.toml")
    user = start("study.toml")
    user.window.experiments.close()
    user.focus()
    assert not user.pick("td0").window.isWindowModified()
    user.menu("Save")
    assert gridlab.load_setup("study.toml").runs == ("sarsa alpha=0.1,0.2",)


def test_save_as_can_keep_the_algorithms_with_the_world(start):
    user = start("cliff").pick("sarsa").set(alpha=0.25)
    user.naming("demo.toml", "its algorithms").menu("Save As…")
    again = start("demo.toml")
    algorithm, settings = again.window.workspace.choice
    assert (algorithm.name, settings["alpha"], again.world) == ("sarsa", 0.25, gridlab.load("cliff"))
    assert again.window.experiments.shown is None
    with pytest.raises(gridlab.Error, match="is a set-up, not a world"):
        gridlab.load("demo.toml")
