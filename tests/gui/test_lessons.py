"""Leaving a lesson's path, coming back to it, and writing one."""

import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import gridlab
from gridlab.experiments import lessons
from gridlab.gui.editor import recovery
from tests.gui.test_course import answer
from tests.gui.user import Answer

FORMAT1 = Path(__file__).parents[1] / "experiments" / "format1"


def at(user, place):
    while (player := user.window.course.player).place < place:
        user.press(user.window.lesson.give_up.text() if not player.attempt.done else "Next", user.window.lesson)
        user.settle()
    return player


def test_the_invitation_comes_once_and_progress_is_remembered(start):
    user = start().press("New to this? Start the course").settle().keys("Right", "Right", "Right").settle()
    assert user.window.course.player.attempt.done
    later = start()
    assert not later.shows("New to this? Start the course")
    course = later.keys("Ctrl+L").settle().window.course
    assert (course.player.name, course.player.place) == ("rewards", 1)
    later.keys("Right", "Right", "Right").settle()
    assert "That return was 8" in later.window.lesson.reply.words
    at(later, 4)
    later.press("Skip")
    course.show_progress()
    assert [action.isChecked() for action in course._entries.values()][:2] == [True, False]
    assert course.resume.text().startswith("Continue: Slip")
    assert later.press("Next lesson").window.course.player.name == "slip"


def test_a_students_own_work_is_never_lost_and_strands_nothing(start):
    lesson = Path(shutil.copy(FORMAT1 / "steps.toml", "lesson.toml"))
    user = start(lesson)
    player = at(user, 1)
    mine = user.drag((0, 0)).settle().world
    assert (player.attempt.strayed, player.attempt.done) == (True, False)
    user.answer = Answer.Cancel
    user.press("Set the scene again").press("Back").press("Show me")
    assert (len(user.questions), user.world, player.place, player.attempt.done) == (3, mine, 1, False)
    user.answer = Answer.Save
    user.naming("mine.toml", "world").press("Set the scene again").settle()
    assert (gridlab.load("mine.toml"), lesson.read_bytes()) == (mine, (FORMAT1 / "steps.toml").read_bytes())
    assert user.drag((2, 3)).settle().window.course.player.attempt.done
    user.press("Next").settle().pick("td0").settle()
    assert (player.attempt.strayed, len(user.questions)) == (True, 4)


def test_wrong_answers_hints_and_giving_up(start):
    user = start("bellman-equation")
    panel, player = user.window.lesson, at(user, 1)
    assert "points away" in user.drag((2, 2)).settle().window.lesson.reply.words
    assert not user.window.isWindowModified()
    at(user, 2)
    assert not user.shows("Set the scene again")
    assert user.menu("Reset").settle().press("Set the scene again").frame.position == 2
    user.focus()  # a digit that is typed on the grid is an answer, and no reward
    assert "Discount it" in answer(user, "0.9").window.lesson.reply.words
    assert not panel.hint_text.isVisible()
    assert user.press("Hint").window.lesson.hint_text.isVisible()
    assert user.press("Show me").values[0, 3] == pytest.approx(0.81)
    assert (user.press("Back").values[1, 3], player.place, user.questions) == (0, 1, [])


@pytest.mark.parametrize("way_out", ["Show me", "✕"])
def test_the_truth_is_off_the_screen_while_a_question_is_open(start, way_out):
    user = start("policy-improvement")
    window = user.window
    at(user, 1)  # the answer, 0.9, is also the selected cell's optimal value
    assert not {"true", "optimal"} & {*window.status.cell.text().split(), *window.plots.remark.text().split()}
    assert user.frame.active_shot.route is None
    user.press(way_out, window.lesson).settle()
    assert "optimal 0.9" in window.status.cell.text()
    assert "optimal value 0.9" in window.plots.remark.text()


def test_the_verdict_waits_for_the_answer(start):
    user = start("policy-iteration")
    at(user, 3)
    assert (user.frame.stopped, user.window.notes.texts) == (True, [])
    assert "optimum" in user.press("Show me").settle().window.notes.texts[0]


def test_the_keys_alone_lead_from_the_invitation_to_a_predicted_update(start):
    user = start().press("New to this? Start the course").settle()
    player = user.window.course.player
    assert user.keys("Return").window.course.player.place == 0
    for keys in (["Right"] * 3, ["Down", *["Right"] * 3, "Up"]):
        user.keys(*keys).settle().keys("Return").settle()
    assert answer(user, "1").window.lesson.reply.words.startswith("✓ Right: 1.\n\n")
    user.keys("Return").until(lambda: user.window.practice.question)
    assert "its reward r, plus γ times" in user.window.practice.given.text()
    assert answer(user, 10 * 0.5**4).window.practice.right == 1
    assert (player.place, player.attempt.done) == (3, True)
    user.window.files.open("cliff")
    assert not user.settle().window.practice.switch.isChecked()


def test_enter_in_a_field_on_the_stage_stays_on_the_step(start):
    user = start("eight-puzzle").press("Show me").settle()
    user.type(user.window.stage.puzzle.entry, "102 345 678")
    assert user.window.course.player.place == 0


def test_a_clicker_walks_through_a_lesson(start):
    user = start("bellman-equation").keys("F5").settle()
    user.focus()
    player = user.window.course.player
    assert (user.keys("PgDown").frame.position, player.attempt.done) == (1, True)
    assert user.keys("PgDown").settle().keys("PgDown").values[1, 3] == 0.9
    assert (user.keys("PgUp").frame.position, player.place) == (0, 0)


def test_the_gradient_step_is_the_update(start):
    user = start("td-zero")
    at(user, 2)
    curve, slope, step = user.press("Show me").settle().window.plots.charts[0].series
    assert (step.x.tolist(), step.y.tolist()) == ([0.5, 0.75], [0.5**2 / 2, 0.25**2 / 2])
    assert (slope.y[1] - slope.y[0]) / (slope.x[1] - slope.x[0]) == pytest.approx(-0.5)
    assert curve.y.min() == pytest.approx(0)


def test_a_released_lesson_opens_as_steps(start):
    user, old = start(FORMAT1 / "lesson.toml"), gridlab.load_setup(FORMAT1 / "lesson.toml")
    user.keys("Right").press("Next").press("Next")
    assert not user.window.lesson.reply.isVisible()
    assert (user.press("Show the answer").window.lesson.reply.words, user.frame.position) == (old.answer, 1)


def test_a_lesson_is_written_from_the_screen_saved_and_reopened(start):
    user = start()
    writer = user.menu("Write a Lesson…").window.course.writer
    QTest.keyClicks(writer.title, "Mine")
    QTest.keyClicks(writer.fields["text"], "Look <img src=x>.")
    user.focus()
    user.drag((0, 0)).keys("Right", "Right").select((0, 3)).settle().press("Add a step", writer)
    QTest.keyClicks(writer.fields["text"], "What is V_{k+1}?")
    user.choose(writer.kind, "A number").naming("mine.toml").press("Save", writer)
    assert (writer.fault.text().startswith("Step 2"), Path("mine.toml").exists()) == (True, False)
    QTest.keyClicks(writer.fields["number"], "0,81")
    user.press("Up", writer)
    user.answer = Answer.Cancel
    assert not user.window.close()
    user.press("Save", writer).press("New", writer).press("Open…", writer)
    assert [writer.steps.item(place).text() for place in range(2)] == ["1. What is Vk+1?", "2. Look <img src=x>."]
    student = start(Path("mine.toml"))
    assert (student.picture[0][0], student.frame.position, student.frame.look.state) == ("#", 2, 3)
    assert answer(student, "0.81").press("Next").settle().world == gridlab.load("lecture")


def test_a_step_with_a_diagram_and_an_experiment_can_be_tried(start):
    user = start("racing-car").pick("q-learning").pull("warm").settle().keys("Ctrl+K")
    user.type("Seeds", 2)
    writer = user.menu("Write a Lesson…").window.course.writer
    QTest.keyClicks(writer.fields["text"], "Look.")
    step = user.press("Try this step", writer).settle().window.course.player.attempt.step
    assert (step.cell, step.experiment["seeds"], user.frame.look.state) == ("warm", 2, 1)
    assert user.window.experiments.shown.seeds == 2
    assert not writer.isVisible(), "it would cover the step"
    user.press("Back to writing", user.window.lesson)
    assert (writer.isVisible(), writer.fields["text"].toPlainText()) == (True, "Look.")


def test_the_first_step_that_is_added_takes_the_blank_ones_place(user):
    writer = user.menu("Write a Lesson…").window.course.writer
    user.focus()
    user.keys("Right").settle().press("Add a step", writer)
    assert (writer.steps.count(), "sweep 1" in writer.scene.text()) == (1, True)
    user.press("Add a step", writer)
    QTest.keyClicks(writer.fields["text"], "Second.")
    user.naming("mine.toml").press("Save", writer)
    assert (writer.fault.text(), writer.steps.currentRow()) == ("Step 1: It has no text.", 0)
    QTest.keyClicks(writer.fields["text"], "First.")
    user.press("Save", writer)
    assert [step.text for step in gridlab.load_setup("mine.toml").lesson] == ["First.", "Second."]


def test_a_click_too_many_shows_the_end_and_can_be_taken_back(start):
    steps = [{"text": "Step once.", "reach": 1, "then": "Done."}]
    user = start(gridlab.Setup("lecture", "value-iteration", lesson=steps)).keys("F5").settle()
    user.focus()
    panel = user.keys("PgDown").settle().keys("PgDown", "PgDown").window.lesson
    assert (panel.isVisible(), panel.text.words) == (True, "**End of the lesson.**")
    assert (user.keys("PgUp").frame.position, panel.text.words, panel.reply.isVisible()) == (1, "Step once.", True)
    assert not user.keys("PgDown").press("Finish").window.lesson.isVisible()


def test_the_writer_leaves_the_stage_free(user):
    user.window.resizeDocks([user.window.panels.right], [367], Qt.Orientation.Horizontal)  # as on a laptop
    user.room()
    writer, stage = user.menu("Write a Lesson…").window.course.writer, user.window.stage
    assert writer.geometry().left() > stage.mapToGlobal(stage.rect().topRight()).x()
    assert writer.geometry().right() <= user.window.geometry().right()


def test_the_status_bar_keeps_a_features_number_apart_from_its_value(start):
    user = start("features").drag((0, 3)).settle().settle()
    user.until(lambda: "feature 2" in user.window.status.cell.text())
    assert "feature 2 = 1" in user.window.status.cell.text()


def test_a_step_keeps_the_layer_that_was_picked(start):
    user = start("key-and-door").settle().press("red key").settle()
    writer = user.menu("Write a Lesson…").window.course.writer
    QTest.keyClicks(writer.fields["text"], "Look.")
    user.naming("mine.toml").press("Save", writer)
    assert gridlab.load_setup("mine.toml").lesson[0].layer == "red key"
    assert start(Path("mine.toml")).settle().window.workspace.layers.shown == (1,)


def test_a_remark_without_room_loses_whole_words(start):
    remark = start("bellman-equation").window.plots.remark
    remark.setText("(0, 3), true value 0.81")
    remark.setFixedWidth(remark.fontMetrics().horizontalAdvance("(0, 3), true value 0.8"))
    assert remark.fitting == "(0, 3), true value …"


@pytest.mark.parametrize("opened", [None, "dyna", "importance-weights"])
def test_an_unfinished_lesson_outlives_a_crash(start, opened):
    user = start("key-and-door").keys("Right").select((0, 1)).settle()
    writer = user.menu("Write a Lesson…").window.course.writer
    if opened:
        shutil.copy(lessons()[opened].path, "old.toml")
        user.naming("old.toml").press("Open…", writer)
    user.press("Add a step", writer)
    QTest.keyClicks(writer.fields["text"], "Half done")
    user.choose(writer.kind, "A number")
    user.until(lambda: any('"number"' in one.read_text() and "Half done" in one.read_text() for one in copies()))
    (copy,) = copies()
    copy.with_name("crashed.lesson").write_bytes(copy.read_bytes())
    later = start()
    later.until(lambda: later.shows("Restore")).press("Restore")
    restored = later.window.course.writer
    assert restored.isWindowModified()
    for who, one, name in ((user, writer, "first.toml"), (later, restored, "second.toml")):
        one.steps.setCurrentRow(1 if opened else 0)
        QTest.keyClicks(one.fields["number"], "3")
        who.naming(name).press("Save As…", one)
    assert gridlab.load_setup("second.toml") == gridlab.load_setup("first.toml")
    later.until(lambda: not copies())


def copies():
    return list(recovery._folder().glob("*.lesson"))
