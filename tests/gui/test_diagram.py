"""Drawing and editing an MDP with clicks and keys. The racing car's numbers are Berkeley CS188's."""

from pathlib import Path

import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import gridlab
from gridlab.gui.drawing.graph_plan import Part
from gridlab.gui.editor import recovery
from gridlab.gui.widgets import Picker
from tests.gui.user import LEFT, PLAIN, Answer, listed

CAR = """state,action,probability,next_state,reward
cool,slow,1,cool,1
cool,fast,0.5,warm,2
cool,fast,0.5,cool,2
warm,slow,0.5,cool,1
warm,slow,0.5,warm,1
warm,fast,1,overheated,-10
"""


@pytest.fixture
def car(start):
    Path("car.toml").write_text(f"gamma = 0.5\nstart = 'cool'\ntransitions = '''\n{CAR}'''\n", encoding="utf-8")
    return start("car.toml").set(order="synchronous")


def values(user):
    user.settle()
    return user.diagram.graphs()[0].shot.values.tolist()


def lines(user):
    model = user.window.drawing.sheet.model()
    return [",".join(model.index(row, place).data() for place in range(5)) for row in range(model.rowCount())]


def notes(user):
    return " ".join(user.settle().window.notes.texts)


def type_cell(user, row, column, text):
    sheet = user.window.drawing.sheet
    sheet.setFocus()
    QTest.mouseClick(sheet.viewport(), LEFT, PLAIN, sheet.visualRect(sheet.model().index(row, column)).center())
    user.keys("F2").fill(text)
    QApplication.processEvents()
    user.diagram.setFocus()


def test_a_lecturer_draws_the_racing_car_steps_saves_reopens_and_exports(user):
    user.menu("New…").press("Draw a Diagram Instead").focus()
    assert "No state has an action yet" in notes(user)
    user.double_click("s1").fill("cool").double_click(190 + 0j).fill("warm").double_click(380 + 0j).fill("overheated")
    user.pull("cool", -90j, "cool").fill("slow", "1")
    user.pull("cool", "warm").fill("fast", "2").pull(Part("action", 1), "cool").fill()
    user.pull("warm", "cool").fill("", "1").pull(Part("action", 3), "warm").fill()
    user.pull("warm", "overheated").fill("", "-10")
    assert lines(user) == CAR.splitlines()[1:]
    user.type(user.window.drawing.gamma, 0.5).set(order="synchronous")
    assert values(user.keys("Right")) == [2, 1, 0]
    assert values(user.keys("Right")) == [2.75, 1.75, 0]
    user.naming("slide.svg").menu("Export Picture…").confirm()
    assert all(f">{word}<" in Path("slide.svg").read_text("utf-8") for word in ("2.75", "1.75", "overheated", "−10"))
    drawn = user.naming("racing.toml").menu("Save").window.document.source
    user.menu("New Diagram").menu("Open…")
    assert not user.questions
    assert user.window.document.source == drawn
    assert gridlab.solve("racing.toml").values == pytest.approx([3.5, 2.5, 0])


def test_chances_that_do_not_add_up_are_named_and_the_last_numbers_stay(car):
    car.keys("Right", "Right").double_click(Part("outcome", 1)).fill("1/4")
    assert "In state cool, action 'fast': the probabilities add up to 0.75" in notes(car)
    assert values(car.keys("Right")) == [2.75, 1.75, 0]
    assert "add up to 0.75" in car.naming("slide.png").menu("Export Picture…").message()
    type_cell(car, 2, 2, "3/4")
    assert "add up" not in notes(car)
    assert values(car.keys("Right"))[0] == 2 + 0.5 * (0.25 * 1.75 + 0.75 * 2.75)


def test_moving_and_renaming_a_state_is_no_edit_to_the_run(car):
    car.keys("Right", "Right", "Left").pull("warm", 200 + 120j).double_click("warm").fill("<b>hot")
    frame = car.frame
    assert (frame.position, frame.horizon, frame.earlier_world) == (1, 2, False)
    assert "<b>hot" in frame.explanation.heading
    assert frame.shots[0].problem.space.layout[1][1] > 0
    car.keys("Ctrl+Z", "Ctrl+Z")
    assert not car.window.document.modified
    assert car.frame.shots[0].mdp.space.name(1) == "warm"


def test_an_edit_keeps_the_run_and_a_new_state_restarts_it(car):
    car.keys("Right").double_click(Part("action", 0)).fill("", "5")
    assert values(car.keys("Right"))[0] == 5 + 0.5 * 2
    assert car.keys("Left", "Left").frame.earlier_world
    assert car.diagram.graphs()[0].table.lines["reward"][0] == 1
    assert values(car.double_click(100 + 170j).fill("pit")) == [0] * 4


def test_deleting_undoing_and_redoing(car):
    assert lines(car.pull(Part("action", 1)).keys("Del")) == [CAR.splitlines()[line] for line in (1, 4, 5, 6)]
    assert lines(car.pull("warm").keys("Del")) == ["cool,slow,1,cool,1"]
    assert car.window.document.source.actions == ("slow",)
    assert lines(car.keys("Ctrl+Z", "Ctrl+Z")) == CAR.splitlines()[1:]
    assert len(lines(car.keys("Ctrl+Y"))) == 4


@pytest.mark.parametrize(
    ("place", "texts", "why"),
    [
        ("warm", ["cool"], "Two states have the name"),
        (Part("action", 1), ["slow"], "already"),
        (Part("outcome", 1), ["2"], "A chance is a number from 0 to 1"),
        (Part("outcome", 1), ["", "lots"], "A reward is a number"),
    ],
)
def test_bad_typing_is_refused_in_words(car, place, texts, why):
    car.double_click(place).fill(*texts)
    assert why in car.window.stage.toast.words.text()
    assert not car.window.document.modified


def test_escape_drops_what_was_typed(car):
    car.double_click("warm").keys("X", "Esc")
    assert not car.diagram.fields.isVisible()
    assert not car.window.document.modified


def test_a_new_name_in_the_table_adds_a_state(car):
    type_cell(car, 5, 3, "wrecked")
    type_cell(car, 5, 4, "-1/3 +- 2")
    assert lines(car)[5] == "warm,fast,1,wrecked,-1/3 ±2"
    assert len(values(car)) == 4


def test_the_start_and_the_policy_of_a_state(car):
    panel = car.pull("warm").window.drawing
    car.type(panel.start, "1/4").type(panel.policy["slow"], 1).pull("cool").type(panel.policy["fast"], 0)
    assert car.window.document.source.start.tolist() == [0.75, 0.25, 0]
    assert values(car.pick("policy-evaluation").keys("Ctrl+T")) == pytest.approx([2, 2, 0])  # 1 a move, at γ 0.5


def test_unfinished_work_is_asked_about_and_outlives_a_crash(car):
    car.double_click(Part("outcome", 1)).fill("0.1")
    car.answer = Answer.Cancel
    car.menu("New Diagram")
    assert car.questions == ["Save the changes to the world “car”?"]
    car.until(lambda: list(recovery._folder().glob("*.toml")))
    assert recovery.orphans() == []
    (copy,) = recovery._folder().glob("*.toml")
    copy.with_name("crashed.toml").write_bytes(copy.read_bytes())
    car.keys("Ctrl+Z").focus()
    car.window.unsaved.offer()
    assert "add up to 0.6" in notes(car.press("Restore"))


def test_another_tools_file_is_saved_under_a_new_name(start):
    Path("car.csv").write_text(CAR, encoding="utf-8")
    user = start("car.csv")
    assert all(note in notes(user) for note in user.window.document.source.notes)
    user.double_click("warm").fill("hot").naming("mine.toml").menu("Save")
    assert Path("car.csv").read_text("utf-8") == CAR
    assert gridlab.solve("mine.toml").states[1] == "hot"


def test_driving_offers_the_actions_of_the_agents_state(start):
    moves = {"a": {"go": [(1, "b", 1)]}, "b": {f"way {k}": [(1, "a", k)] for k in range(13)}}
    user = start(gridlab.MDP.from_function("a", moves.get)).pick("q-learning").set(alpha=0.5).keys("Ctrl+D").settle()
    assert user.until(lambda: user.shows("go")).press("go").frame.shots[0].q[0, 0] == 0.5
    user.until(lambda: user.shows("Go")).choose(user.window.stage.steering.findChild(Picker), "way 12")
    assert user.press("Go").frame.shots[0].q[1, 13] == pytest.approx(0.5 * (12 + 0.9 * 0.5))


def test_commands_for_grids_are_disabled(car):
    enabled = {action.text(): action.isEnabled() for action in listed(car.window.menuBar())}
    assert not any(enabled[name] for name in ("Resize…", "Clear", "Rotate", "Cut", "Select All"))


def test_a_large_table_that_does_not_compile_says_why(start):
    chain = "".join(f"{state},on,{0.5 if state == 7 else 1},{state + 1},1\n" for state in range(40))
    Path("long.toml").write_text(f"transitions = '''\n{CAR.splitlines()[0]}\n{chain}'''\n", encoding="utf-8")
    user = start("long.toml")
    assert user.window.stage.page is user.window.stage.table
    assert "In state 7, action 'on'" in notes(user)


def test_every_view_of_two_runs_is_drawn(car):
    car.pick("sarsa-lambda").menu("Add Side by Side").keys("Right", "Right").settle()
    pictures = [car.keys(f"Ctrl+{view}").settle().diagram.grab().toImage() for view in range(1, 7)]
    assert len({np.array(picture.constBits()).tobytes() for picture in pictures}) == 6
    car.naming("run.gif").menu("Export Animation…")
    assert Path("run.gif").read_bytes().startswith(b"GIF")


def test_a_problem_without_a_grid_or_a_diagram_is_driven_and_saved(start):
    user = start("gym:Taxi-v4").pick("q-learning").keys("Ctrl+D").settle()
    first = user.window.document.source.actions[0]
    assert user.until(lambda: user.shows(first)).press(first).frame.shots[0].q[:, 0].min() < 0
    user.naming("taxi.toml").menu("Save")
    assert gridlab.solve("taxi.toml").values == pytest.approx(gridlab.solve("gym:Taxi-v4").values)


def test_a_new_diagram_is_drawn_on_one_canvas(user):
    user.press("+ Side by side").pick("q-learning").menu("New Diagram").settle()
    assert [choice.algorithm.name for choice in user.window.workspace.choices] == ["q-learning"]


def test_a_table_is_typed_line_by_line_and_nothing_typed_changes(user):
    user.menu("New Diagram")
    typed = ["high,wait,1,high,1", "low,search,0.6,low,3", "low,search,0.4,high,-3", "low,wait,1,low,1"]
    for line in typed:
        user.press("Add line")
        sheet = user.window.drawing.sheet
        assert QApplication.focusWidget() is sheet
        row, first = sheet.currentIndex().row(), sheet.currentIndex().column()
        assert first == (3 if "0.4" in line else 0)
        for column, text in list(enumerate(line.split(",")))[first:]:
            type_cell(user, row, column, text)
    assert lines(user) == typed
    assert user.window.document.diagram.space.all_names() == ["high", "low"]
    assert "No episode" not in notes(user)


def test_a_presentation_drops_the_arrow_that_was_last_edited(car):
    sheet = car.window.drawing.sheet
    QTest.mouseClick(sheet.viewport(), LEFT, PLAIN, sheet.visualRect(sheet.model().index(1, 2)).center())
    assert car.diagram.editor.part == Part("outcome", 1)
    car.keys("F5")
    assert car.diagram.editor.part is None
