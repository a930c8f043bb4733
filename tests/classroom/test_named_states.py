import pytest

import gridlab
from gridlab.classroom import check_table
from gridlab.classroom.worksheets import worksheet
from tests.algorithms.cases import ALL, begin

OUTCOMES = {
    "cool": {"slow": [(1, "cool", 1)], "fast": [(0.5, "cool", 2), (0.5, "<b>warm", 2)]},
    "<b>warm": {"slow": [(0.5, "cool", 1), (0.5, "<b>warm", 1)], "fast": [(1, "overheated", -10)]},
}
CAR = gridlab.MDP.from_function("cool", OUTCOMES.get, 0.5)


def checked(text, *algorithm, **settings):
    return check_table(text.replace("warm", "<b>warm") + "\n", CAR, *algorithm, **settings)


@pytest.mark.parametrize(
    "text",
    [
        "state,value\ncool,3.5\nwarm,2.5\noverheated,0.0",
        "Sheet 2\nwarm 2,5\nCool 7/2",
        "V*(cool) = 3.5, V*(warm) = 2.5",
        "| State | V |\n|---|---|\n| cool | 3.5 |\n| warm | 2.5 |",
        "s;cool;warm\nV;3,5;2,5",
        "3.5 2.5",
        "3.5\n2.5\n0",
    ],
)
def test_a_right_table_passes_and_a_wrong_one_fails(text):
    assert checked(text).passed
    wrong = checked(text.replace("2.5", "2.4").replace("2,5", "2,4"))
    assert wrong.headline == "Failed: state <b>warm should be 2.5, but the table has 2.4."


def test_mistakes_are_named():
    settings = {"sweeps": 2, "order": "synchronous"}
    assert checked("cool 2.75\nwarm 1.75", "value-iteration", **settings).passed
    assert "discount is forgotten" in checked("cool 3.5\nwarm 2.5", "value-iteration", **settings).cause
    assert "after 1 sweep" in checked("cool 2\nwarm 1", "value-iteration", **settings).cause
    assert "overheated should be 0" in checked("cool 3.5\nwarm 2.5\noverheated 99").text
    assert "has no number" in checked("cool 3.5").text


@pytest.mark.parametrize(
    ("text", "message"),
    [("cool 3.5\nwram 2.5", "'wram 2.5' is not a state"), ("cool 1\ncool 2", "twice"), ("hello", "a line for each")],
)
def test_an_unreadable_table_gets_no_verdict(text, message):
    with pytest.raises(gridlab.Error, match=message):
        checked(text)


def test_a_worksheet_lists_the_mdp_and_only_its_key_has_the_values():
    sheet = worksheet(begin(CAR, "value-iteration", order="synchronous"), 2)
    assert r"| cool | fast | 0.5 | \<b\>warm | 2 |" in sheet.markdown()
    assert "| cool | 2 | 2.75 |" in sheet.markdown(key=True)
    assert "2.75" not in sheet.markdown() + sheet.html()
    assert "<b>warm" not in sheet.html(key=True)


@pytest.mark.parametrize("name", [name for name in ALL if name not in ("r-max", "reinforce", "actor-critic")])
def test_every_algorithm_has_a_worksheet_that_speaks_of_states(name):
    text = worksheet(begin(CAR, name, seed=1, **{"max_episode_steps": 6} if "mc" in name else {})).markdown(key=True)
    assert "Answers" in text
    assert "cell" not in text.lower()


def test_a_worksheet_can_begin_from_a_given_table():
    sheet = worksheet(begin(CAR, "value-iteration", order="synchronous", init={"cool": 2, "<b>warm": 1}), 1)
    assert "| cool | 2 |" in sheet.markdown()
    assert "| cool | 2.75 |" in sheet.markdown(key=True)
