import shutil
from pathlib import Path

import pandas as pd
from PySide6.QtTest import QTest

from gridlab.classroom import starter
from gridlab.experiments import Setup, read_setup
from tests.classroom.test_whole_class import ENDLESS, RIGHT, WRONG, filled
from tests.gui.user import LEFT


def test_an_assignment_is_made_and_a_class_is_marked_against_it(user, tmp_path):
    filled(tmp_path, {"class/&a/a.py": RIGHT, "class/b/b.py": WRONG})
    user.naming("hw.toml").menu("Make an Assignment…").type("Points for Value iteration", "2,5")
    user.type("Extra points for that world", 1)
    user.confirm()
    assert read_setup("hw.toml").terms()[:3] == ({"value-iteration": 2.5}, (user.world,), (1,))
    dialog = user.menu("Mark a Class…").dialog()
    user.press("Mark", dialog)
    assert "Choose the folder" in dialog.fault.text()
    user.type("Submissions", "class")
    user.press("Mark", dialog).until(lambda: not dialog.running)
    assert [dialog.table.topLevelItem(0).text(at) for at in (0, 2, 3, 4)] == ["&a", "Passed", "3.5 of 3.5", "3.5"]
    second = dialog.table.visualItemRect(dialog.table.topLevelItem(1))
    QTest.mouseClick(dialog.table.viewport(), LEFT, pos=second.center())
    assert "discount" in dialog.feedback.toPlainText()
    user.naming("marks.csv").press("Save Marks…", dialog)
    assert list(pd.read_csv("marks.csv", sep="\t", encoding="utf-16").total) == [3.5, 0]


def test_cancelling_leaves_the_rest_unmarked(user, tmp_path):
    filled(tmp_path, {"class/a.py": RIGHT, "class/z.py": ENDLESS})
    dialog = user.menu("Mark a Class…").dialog()
    user.type("Submissions", "class")
    user.press("Mark", dialog).until(lambda: dialog.marks)
    user.press("Cancel", dialog).until(lambda: not dialog.running)
    assert dialog.marks.totals == {"a": 1, "z": None}
    assert dialog.summary.text().startswith("Stopped.")


def test_an_assignment_survives_editing_and_saving(start, tmp_path):
    path = shutil.copy(Path(__file__).parents[1] / "experiments" / "format1" / "assignment.toml", tmp_path)
    before, user = read_setup(path), start(path)
    user.drag((1, 1)).menu("Save")
    assert read_setup(path).world != before.world
    assert read_setup(path).assignment == before.assignment
    assert user.menu("Mark a Class…").dialog().against.currentText() == "The assignment assignment.toml"


def test_an_open_assignment_says_what_to_hand_in(start):
    terms = {"points": {"q-learning": 4, "value-iteration": 0.5}, "world_points": 0.5}
    user = start(Setup("lecture", ["q-learning", "value-iteration"], title="Homework 1", assignment=terms))
    card = user.window.assignment
    assert (card.isVisible(), card.title.text()) == (True, "Homework 1")
    assert card.task.text().splitlines()[1:] == ["• Q-learning: 4.5 points", "• Value iteration: 1 point"]
    user.naming("mine.py").press("Begin with a starter file…").confirm()
    assert Path("mine.py").read_text() == starter("q-learning")
    assert not user.new(2, 2).window.assignment.isVisible()
