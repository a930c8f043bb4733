import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gridlab
from gridlab.formats.transitions import Replay
from gridlab.mdp.dynamics import CUT, FINISHED, GOING
from gridlab.problems.grid.rules import compile_world
from tests.algorithms.cases import HEADER, world

MDP = compile_world(world(". . G / . # C"))
PLAIN = HEADER + "1,1,0,0,right,-0.5,0,1,\n1,2,0,1,right,1,0,2,terminal\n2,1,1,0,up,0,0,0,cut\n"
MOVES = [(0, 1, 1, GOING, -0.5), (1, 1, 2, FINISHED, 1), (3, 0, 0, CUT, 0)]


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace(",", ", "),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", " "),
        PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.replace("-", "−"),
        PLAIN.upper().replace("_", " "),
        PLAIN.replace("col", "column"),
        PLAIN.replace("right", "→").replace("up", "↑"),
        PLAIN.replace("terminal", ""),
        "Homework 3\n\n" + PLAIN.replace("\n", "\n,,,\n"),
        "".join(f"| {line.replace(',', ' | ')} |\n" for line in PLAIN.replace("\n", "\n---,---\n", 1).splitlines()),
        "action,row,col,next_row,next_col,reward,end,note\nright,0,0,0,1,-.5\nright,0,1,0,2,+1,,yes\nup,1,0,0,0,0,cut\n",
    ],
)
def test_a_table_as_people_type_it(text):
    assert Replay.of(text).moves(MDP).tolist() == MOVES


def test_a_new_episode_cuts_one_that_has_no_end():
    assert Replay.of(HEADER + "1,1,0,0,up,0,0,0,\n2,1,0,0,up,0,0,0,\n").moves(MDP)["end"].tolist() == [CUT, GOING]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (HEADER, "", "header is missing"),
        ("reward", "pay", "'reward' is missing"),
        ("step", "row", "'row' stands twice"),
        ("right,-0.5", "rigth,-0.5", "line 2: Unknown action 'rigth'. Did you mean 'right'"),
        ("-0.5", "nan", "line 2: reward must be a number"),
        ("-0.5", "", "line 2: reward must be a number"),
        ("-0.5", '"1,250"', "thousands or decimals"),
        ("right,1,", "right,1,5,", "line 3 has more cells"),
        ("1,2,0,1", "1,2,1,0", r"line 3: this move begins in \(1, 0\), but the one before ended in \(0, 1\)"),
        ("1,2,0,1", "1,1,0,1", "step 1 comes after step 1"),
        ("2,1,1,0", "2,1,2,0", r"line 4: \(2, 0\) is not within"),
        ("2,1,1,0", "2,1,1,1", "is a wall"),
        ("2,1,1,0", "2,1,0,2", "which is a terminal"),
        ("cut", "done", "Unknown end 'done'"),
        (PLAIN[len(HEADER) :], "", "no moves"),
    ],
)
def test_a_mistake_is_named_with_its_line(old, new, message):
    with pytest.raises(gridlab.Error, match=message):
        Replay.of(PLAIN.replace(old, new)).moves(MDP)


def test_an_export_for_excel_can_be_replayed(tmp_path):
    source = world("S . G", step_reward=-1.125)
    result = gridlab.run(source, "td0", episodes=3)
    result.to_csv(tmp_path / "moves.csv", "transitions", excel=True)
    np.testing.assert_array_equal(gridlab.run(source, "td0", replay=tmp_path / "moves.csv").values, result.values)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(gridlab.Error, match=r"nothing\.csv"):
        Replay.of(tmp_path / "nothing.csv").moves(MDP)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.tuples(st.integers(0, len(PLAIN)), st.integers(0, 3), st.text(',;"\n\r\0 -19.e→²', max_size=3))))
def test_a_mangled_table_gives_moves_or_a_message(changes):
    text = PLAIN
    for place, dropped, added in changes[:3]:
        text = text[:place] + added + text[place + dropped :]
    with contextlib.suppress(gridlab.Error):
        script = Replay.of(text + "\n").moves(MDP)
        assert MDP.live[script["state"]].all()
        assert (script["next"] <= MDP.end).all()
        assert np.isfinite(script["reward"]).all()


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("1,1,0,0,up,x,0,0,\nx,2,0,0,up,0,0,0,\n", "line 2: reward"),
        ("1,1,0,0,up,x,0,0,\n1,2,0,0,up,0,0,0,,9\n", "line 2: reward"),
        ("1,1,0,0,up,0,0,0,,9\n1,2,0,0,up,x,0,0,\n", "line 2 has more cells"),
        ("1,1,0,0\n", "line 2: Unknown action"),
        ('1,1,0,0,"up\n",0,0,0,\n\n1,2,0,0,up,0,0,9,\n', r"line 5: \(0, 9\) is not within"),
    ],
)
def test_of_several_faults_the_first_is_named(lines, message):
    with pytest.raises(gridlab.Error, match=message):
        Replay.of(HEADER + lines).moves(MDP)
