import pytest

import gridlab
from gridlab.classroom import check_table

LECTURE = ".59 .656 .729 .81\n.656 .729 0 .9\n.729 .81 .9 1\n.81 .9 1 0"
SWEEP_2 = "0 0 0 0\n0 0 0 0.9\n0 0 0.9 1\n0 0.9 1 0"


@pytest.mark.parametrize(
    "text",
    [
        "0.812,0.868,0.918,1\n0.762,,0.660,-1\n0.705,0.655,0.611,0.388\n",
        "\ufeff0,81;0,87;0,92;1\r\n0,76;;0,66;−1\r\n0,71;0,66;0,61;0,39\r\n",
        '"0,81","0,87","0,92",1\n"0,76",,"0,66",-1\n"0,71","0,66","0,61","0,39"',
        "Exercise 3, by Ada\n\n0,8 0,9 0,9 +1\n0,8 # 0,7 -1\n0,7 0,7 0,6 0,4\n",
        ".81\t.87\t.92\t\n.76\t\t.66\t\n.71\t.66\t.61\t.39",
        ".81 .87 .92 1 / .76 .66 -1 / .71 .66 .61 .39",
        "| |0|1|2|3|\n|-|-|-|-|-|\n|0|.81|.87|.92|1|\n|1|.76| |.66|-1|\n|2|.71|.66|.61|.39|",
        "[[0.81, 0.87, 0.92, 1.0],\n [0.76, nan, 0.66, -1.0],\n [0.71, 0.66, 0.61, 0.39]]",
    ],
)
def test_a_right_table_passes_however_it_is_typed(text):
    assert check_table(text, "four-by-three").passed


def test_other_right_answers():
    assert check_table("0 1/6 2/6 1/2 2/3 5/6 0", "random-walk", policy="uniform").passed
    assert check_table(SWEEP_2, "lecture", "value-iteration", sweeps=2).passed
    assert check_table("1 1 1 1\n1 1 0 1\n1 1 1 1\n1 1 1 0", "lecture", gamma=1).passed


def test_a_slip_of_the_pen_is_found_and_given_no_cause():
    verdict = check_table(LECTURE.replace("\n.656", "\n.626"), "lecture")
    assert (verdict.passed, verdict.cell, verdict.actual, verdict.cause) == (False, (1, 0), 0.626, "")
    assert verdict.expected == pytest.approx(0.9**4)


@pytest.mark.parametrize(
    ("text", "world", "settings", "cause"),
    [
        ("1 1 1 1\n1 1 0 1\n1 1 1 1\n1 1 1 0", "lecture", {}, "discount is forgotten"),
        (".53 .59 .66 .73\n.59 .66 0 .81\n.66 .73 .81 .9\n.73 .81 .9 0", "lecture", {}, "applied to the reward"),
        ("1.12 1.25 1.39 1.54\n1.25 1.39 0 1.71\n1.39 1.54 1.71 1.9\n1.54 1.71 1.9 0", "lecture", {}, "counted twice"),
        (".59 .66 .73 .81\n.66 .73 .81 .9\n.73 0 .9 1\n.81 .9 1 0", "lecture", {}, "swapped"),
        (".81 .76 .71\n.87 # .66\n.92 .66 .61\n1 -1 .39", "four-by-three", {}, "swapped"),
        (".88 .92 .96 1\n.84 # .92 -1\n.80 .84 .88 .84", "four-by-three", {}, "Slip is ignored"),
        (SWEEP_2, "lecture", {}, "after 2 sweeps (in place), short of the exact values"),
        ("0 -1 -1 -1\n-1 -1 -1 -1\n-1 -1 -1 -1\n-1 -1 -1 0", "corners", {"policy": "uniform"}, "1 sweep (synchronous)"),
        ("V(0,0) = 0.59\nV(3,2) = 1", "lecture", {}, "All that it gives is right: 2 numbers of 14"),
        (SWEEP_2, "lecture", {"algorithm": "value-iteration", "sweeps": 3}, "after 2 sweeps"),
        (
            "0 -1 -1 -1\n-1 -1 -1 -1\n-1 -1 -1 -1\n-1 -1 -1 0",
            "corners",
            {"algorithm": "policy-evaluation", "sweeps": 1},
            "These are synchronous sweeps",
        ),
    ],
)
def test_known_mistakes_are_named(text, world, settings, cause):
    verdict = check_table(text, world, **settings)
    assert not verdict.passed
    assert cause in verdict.cause


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("", {}, "empty"),
        ("1 2 3 4\n1 2 3 4", {}, "2 rows. It should hold 4×4"),
        (LECTURE + " 5", {}, "Row 3 of the table has 5 cells"),
        (LECTURE.replace(".59", "0.5.9"), {}, "'0.5.9', which is no number"),
        ("absent.csv", {}, "Cannot read"),
        (LECTURE, {"sweeps": 2}, "need an algorithm"),
    ],
)
def test_what_is_no_table_is_refused(text, settings, message):
    with pytest.raises(gridlab.Error, match=message):
        check_table(text, "lecture", **settings)
