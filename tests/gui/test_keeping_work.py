"""Whatever happens to the file, the disk or the memory, the window loses nothing in silence."""

import gc
import shutil
import threading
import tracemalloc
import weakref
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QLabel

import gridlab
from gridlab.gui.editor import document, recovery
from gridlab.gui.menus import files
from gridlab.gui.waiting import in_background
from gridlab.runs.run import Run
from tests.gui.user import Answer

WORLD = "# mine\nmap = '''\nS . .\n. . .\n'''\n"


def starve(*arguments, **keywords):
    raise MemoryError


def words(widget):
    return " ".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


@pytest.fixture
def lesson():
    return Path(shutil.copy(Path(__file__).parents[1] / "experiments" / "format1" / "lesson.toml", "lesson.toml"))


@pytest.mark.parametrize("paints", [False, True])
def test_save_asks_before_it_replaces_newer_content(start, paints):
    (path := Path("w.toml")).write_text(WORLD)
    user = start("w.toml")
    if paints:
        user.drag((0, 1))
    path.write_text(newer := WORLD.replace("S . .", "S . S"))
    user.answer = Answer.No
    user.keys("Ctrl+S").focus()
    assert (path.read_text(), user.window.isWindowModified()) == (newer, paints)
    assert "changed on disk" in user.questions[0]
    user.answer = Answer.Yes
    user.keys("Ctrl+S").focus()
    path.touch()
    user.drag((1, 1)).keys("Ctrl+S")
    assert (gridlab.load(path), len(user.questions), path.read_text()[:6]) == (user.world, 2, "# mine")


def test_a_lesson_is_saved_as_a_lesson(start, lesson):
    before, text = gridlab.load_setup(lesson), lesson.read_text("utf-8")
    user = start(lesson).keys("W").drag((0, 0)).naming("").keys("Ctrl+S")
    assert gridlab.load_setup(lesson) == before.replace(world=before.world.paint((0, 0), "#"))
    assert lesson.read_text("utf-8").startswith(text.partition("world =")[0])
    assert (user.window.isWindowModified(), user.questions) == (False, [])
    user.menu("Resize…").type("Columns", 2)
    user.confirm().keys("Ctrl+S")
    assert gridlab.load_setup(lesson).cell == (0, 1)
    assert "it is a set-up" in user.naming(lesson, "world").menu("Save As…").message()
    user.naming("alone.toml", "world").menu("Save As…")
    assert gridlab.load("alone.toml") == user.world


@pytest.mark.parametrize("change", ["nothing", "panel", "runs"])
def test_save_set_up_after_an_edit_keeps_the_words(start, lesson, change):
    before = gridlab.load_setup(lesson)
    user = start(lesson).keys("W").drag((0, 0))
    if change == "panel":
        user.pick("td0")
    dialog = user.keys("Ctrl+K").dialog()
    if change == "runs":
        dialog.runs.setPlainText("td0")
    user.naming(lesson).press("Save Set-up…", dialog)
    dialog.close()
    user.focus()
    user.drag((0, 1)).keys("Ctrl+S")
    runs = before.runs if change == "nothing" else ("td0",)
    assert (gridlab.load_setup(lesson), user.questions) == (before.replace(world=user.world, runs=runs), [])


def test_an_export_does_not_replace_a_map(user):
    Path("maze.csv").write_text("0,1\n0,0\n")
    assert "Will not overwrite" in user.naming("maze.csv").keys("Ctrl+E").message()
    assert Path("maze.csv").read_text() == "0,1\n0,0\n"


def test_a_worksheet_replaces_a_worksheet_and_no_notes(user):
    user.answer = Answer.Yes
    for _ in range(2):
        user.naming("sheet.pdf").menu("Worksheet…").confirm()
    assert user.questions == ["Replace sheet-key.pdf?"]
    Path("notes.md").write_text("# Notes")
    form = user.naming("notes.md").menu("Worksheet…").dialog()
    user.press("Export…", form)
    assert ("Will not overwrite" in form.fault.text(), Path("notes.md").read_text()) == (True, "# Notes")


def test_a_recovery_copy_that_cannot_be_written_is_reported(user):
    Path("state").write_text("a file where the folder should be")
    user.drag((0, 0)).until(lambda: "Save your work" in words(user.window.stage))
    Path("state").unlink()
    user.drag((0, 1)).until(lambda: "Save your work" not in words(user.window.stage))
    assert gridlab.load(next(recovery._folder().glob("*.toml"))) == user.world


def test_fills_take_little_memory(qapp):
    opened = document.Document(qapp)
    opened.open(empty := gridlab.World.empty(1000, 1000))
    tracemalloc.start()
    for tile in "#S" * 10:
        opened.commit("Fill", opened.world.paint(np.s_[:], tile))
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 2 * empty.cells.nbytes
    opened.undo.setIndex(0)
    assert opened.world == empty


@pytest.mark.parametrize("saved_after", [0, 7])
def test_undo_forgets_the_oldest_steps_past_its_limit_in_bytes(start, monkeypatch, saved_after):
    monkeypatch.setattr(document, "MOST_UNDO_BYTES", 600, raising=False)
    user = start(gridlab.World.empty(1, 9, name="Row"))
    for column in range(8):
        if column == saved_after:
            user.naming("row.toml").keys("Ctrl+S")
        user.drag((0, column))
    assert user.keys("Ctrl+Z").window.isWindowModified() == (saved_after != 7)
    assert 0 < user.keys(*["Ctrl+Z"] * 8).world.walls.sum() < 7
    assert user.window.isWindowModified()
    assert user.keys(*["Ctrl+Y"] * 8).picture == ["# # # # # # # # ."]


def test_a_command_that_runs_out_of_memory_loses_nothing(user, monkeypatch):
    monkeypatch.setattr(files, "write_world", starve)
    assert "not enough memory" in user.drag((0, 0)).naming("a.toml").keys("Ctrl+S").message()
    assert (user.world.name_at(0, 0), user.window.isWindowModified()) == ("#", True)


def test_an_undo_that_runs_out_of_memory_leaves_the_world_unsaved(user, monkeypatch):
    monkeypatch.setattr(document._Step, "applied", starve)
    assert "not enough memory" in words(user.drag((0, 0)).keys("Ctrl+Z").window.stage)
    assert (user.until(user.window.isWindowModified).world.name_at(0, 0), user.window.document.modified) == ("#", True)


def test_a_run_that_runs_out_of_memory_keeps_what_it_learned(user, monkeypatch):
    values = user.keys("Right", "Right").values
    with monkeypatch.context() as patch:
        patch.setattr(Run, "advance", starve)
        user.keys("Space").until(lambda: "not enough memory" in words(user.window.stage))
        assert np.array_equal(user.values, values, equal_nan=True)
    assert user.keys("Right").frame.position == 3


def test_a_run_too_large_to_show_is_given_up_and_the_world_stays(user, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(type(user.window.controller._worker.reporter), "frame", starve)
        user.drag((0, 0)).settle()
    assert (user.world.name_at(0, 0), user.keys("Right").frame.position) == ("#", 1)


def test_work_that_fails_lets_go_of_its_memory(user):
    held = []

    def work():
        held.append(weakref.ref(table := np.zeros(9)))
        raise gridlab.Error(f"{len(table)} is too many.")

    with pytest.raises(gridlab.Error):
        in_background(user.window, "", work)
    gc.collect()
    assert held[0]() is None


def test_garbage_is_collected_on_the_windows_thread_only(user):
    died_on = []

    class Cycle:
        def __init__(self):
            self.itself = self

        def __del__(self):
            died_on.append(threading.current_thread())

    (other := threading.Thread(target=lambda: [Cycle() and None for _ in range(20_000)])).start()
    other.join()
    user.until(lambda: died_on)
    assert set(died_on) == {threading.main_thread()}
