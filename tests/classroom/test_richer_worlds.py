from pathlib import Path

import pytest

import gridlab
from gridlab import Tile, World
from gridlab.classroom.checking import check_file
from gridlab.classroom.marking import check_table
from gridlab.classroom.worksheets import worksheet
from gridlab.engine.task import Task
from gridlab.runs.run import Run
from tests.problems.test_richer_grids import GOAL, LOCKED

SAMPLES = Path(__file__).parent / "samples"
RICH = gridlab.load(Path(__file__).parents[1] / "formats" / "format1" / "richer.toml")


@pytest.mark.parametrize(
    "text",
    [
        "V(A) = 1/6\nV(B) = 2/6\nV(C) = 3/6\nV(D) = 4/6\nV(E) = 5/6",
        "V(A)=0.17, V(B)=0.33, V(C)=0.5, V(D)=0.67, V(E)=0.83",
        "E D C B A\n0.83 0.67 0.5 0.33 0.17",
        "A,0.17\nB,0.33\nC,0.5\nD,0.67\nE,0.83",
    ],
)
def test_values_by_label(text):
    assert check_table(text, "random-walk", policy="uniform").passed
    assert not check_table(text.replace("0.33", "0.4").replace("2/6", "0.4"), "random-walk", policy="uniform").passed


def test_arrows_by_label():
    assert check_table("\n".join(f"{label} right" for label in "ABCDE"), "random-walk", gamma=0.9).passed


def test_a_table_is_marked_in_one_layer():
    assert "with nothing collected" in check_table("0.81 0.729 # 0", LOCKED).text
    for first, second in (("0.81 0.729 # 0", "0.81 0.9 1 0"), ("- 0.729 # 0", "0.81 0.9 1 0"), ("→ ← # G", "→ → → G")):
        assert check_table(first, LOCKED).passed
        assert check_table(second, LOCKED, layer="red").passed
        assert not check_table(second, LOCKED).passed
        assert not check_table(first, LOCKED, layer="red").passed
    assert not check_table("0.5 0.729 # 0", LOCKED).passed
    assert "stalls" in check_table("→ ← → G", LOCKED, layer="red", gamma=1).cause


def test_ignoring_the_slip_of_ice_is_named():
    world = World.from_map("S i G", {"i": Tile(slip={"stay": 0.5}), "G": GOAL})
    assert "Slip is ignored" in check_table("0.9 1 0", world).cause


def sheet(world, algorithm, **settings):
    return worksheet(Run(Task(gridlab.load(world)), algorithm, settings))


def test_a_worksheet_shows_each_layer():
    key = sheet(LOCKED, "value-iteration", order="synchronous").markdown(key=True)
    head = "**Sweep 2, with red key**\n\n|  | 0 | 1 | 2 | 3 |\n|:-:|:-:|:-:|:-:|:-:|\n"
    assert f"{head}| **0** | 0 | **0.9** | 1 | 0 |" in key
    assert "| **0** | 0 | 0 | D | 0 |" in key
    with pytest.raises(gridlab.Error, match="8 layers"):
        sheet(World.empty(2, 3).paint(0, Tile(1, once=True)), "value-iteration")


@pytest.mark.parametrize(
    ("tile", "pay", "rule", "working"),
    [
        (Tile(key="red"), "enter", "ends on a key, or begins on one, leads", "0 + 0.5·8 = 4"),
        (Tile(key="red"), "leave", "ends on a key, or begins on one, leads", "0 + 0.5·8 = 4"),
        (Tile(1, once=True), "enter", "ends on a coin, or begins on one, leads", "1 + 0.5·8 = 5"),
        (Tile(1, once=True), "leave", "that begins on a coin leads", "0 + 0.5·2 = 1"),
    ],
)
def test_the_printed_rule_for_collecting_is_that_of_the_key(tile, pay, rule, working):
    world = World.from_map("S X", {"X": tile}, gamma=0.5, pay=pay, actions=["right"])
    start = [[[0, 2]], [[0, 8]]]  # X without it, and with it
    made = sheet(world, "value-iteration", order="synchronous", init=start)
    assert rule in made.markdown()
    assert f"V(0,0) ← {working}" in made.markdown(key=True)


def test_a_page_explains_no_sign_that_only_markdown_has():
    made = sheet(RICH.paint(0, "#"), "value-iteration")
    assert ("A # is a wall" in made.markdown().replace("\\", ""), "A ┃ on" in made.markdown()) == (True, True)
    assert not {"┃", "▁"} & {*made.html()}
    assert "Dark cells are walls" in made.html()


@pytest.mark.parametrize("algorithm", ["policy-iteration", "q-learning", "mc"])
def test_a_worksheet_tells_every_rule(algorithm):
    made = sheet(RICH, algorithm)
    for words in (
        "as chosen with probability 0.7, and to its left with 0.1",
        "begins on “ice” instead goes as chosen with probability 0.5, and backward with 0.5",
        "one cell stronger with probability 0.25",
        "A door is a wall until",
        "is a coin",
        "ice ▁",
        "A: c ┃",
    ):
        assert words in made.markdown()
    assert "border-bottom: 4px" in made.html(key=True)


@pytest.mark.parametrize(
    "name",
    [
        "value-iteration--gridlab-yields",
        "policy-evaluation--britz-matrix",
        "policy-evaluation--gridlab-two-tables",
        "q-learning--gridlab-optimistic",
        "sarsa--gymnasium-rewards",
    ],
)
def test_right_code_passes_on_a_world_with_layers(name):
    verdict = check_file(SAMPLES / f"{name}.py", algorithm=name.partition("--")[0], worlds=[RICH])
    assert verdict.passed, verdict.text


PLANNER = """
import numpy as np

def value_iteration(env):
    V = {table}
    for _ in range(500):
        for s in env.states:
            if not env.is_terminal(s):
                V[s] = max(sum(p * (r + env.gamma * V[{ahead}]) for p, t, r in env.outcomes(s, a)) for a in env.actions)
    return V
"""


def test_code_that_forgets_the_key_fails_with_the_layer_shown(tmp_path):
    forgetful = PLANNER.format(
        table="dict.fromkeys(env.states, 0.0)", ahead="t if t[2:] != (1,) or t[1] > 1 else (*t[:2], 0)"
    )
    (tmp_path / "mine.py").write_text(forgetful)
    verdict = check_file(tmp_path / "mine.py", worlds=[LOCKED])
    assert (verdict.core, verdict.passed) == (True, False)
    assert "True values with" in verdict.text


def test_an_array_by_row_column_and_layer_is_read(tmp_path):
    (tmp_path / "mine.py").write_text(PLANNER.format(table="np.zeros((1, 4, 2))", ahead="t"))
    assert gridlab.run(LOCKED, tmp_path / "mine.py").layer("red").values[0] == pytest.approx([0.81, 0.9, 1, 0])


def test_a_state_taken_apart_in_two_is_told_of_its_layer(tmp_path):
    code = PLANNER.format(table="{s: 0.0 for s in env.states for row, col in [s]}", ahead="t")
    (tmp_path / "mine.py").write_text(code)
    verdict = check_file(tmp_path / "mine.py", worlds=[LOCKED])
    assert (verdict.core, "a state is (row, col, layer)" in verdict.text, "Gym" in verdict.text) == (True, True, False)


def test_the_sheet_says_that_a_coin_underfoot_goes_unpaid():
    world = World.from_map("S X", {"X": Tile(3, once=True)}, gamma=0.5, step_reward=-1, actions=["right"])
    made = sheet(world, "value-iteration", order="synchronous")
    assert "V(0,1) ← −1 + 0.5·0 = −1" in made.markdown(key=True)
    assert "begins on a coin is not paid for that coin" in made.markdown()


@pytest.mark.parametrize("world", ["student", "left-or-right", "gambler goal=10"])
@pytest.mark.parametrize(
    "name", ["q-learning--gridlab-optimistic", "sarsa--gymnasium-rewards", "mc-control--gymnasium-glie"]
)
def test_a_right_learner_passes_where_actions_differ_by_state(name, world):
    verdict = check_file(SAMPLES / f"{name}.py", worlds=[world])
    assert verdict.passed, verdict.text


@pytest.mark.parametrize(
    ("name", "world"),
    [
        ("td0--gymnasium-decaying", "short-corridor"),
        ("value-iteration--cs234-rt", "random-walk"),
        ("policy-evaluation--cs234-deterministic", "corners"),
    ],
)
def test_textbook_code_passes_on_a_world_with_loops_and_no_discount(name, world):
    verdict = check_file(SAMPLES / f"{name}.py", worlds=[world])
    assert verdict.passed, verdict.text


def test_a_world_without_a_choice_checks_no_control_method():
    with pytest.raises(gridlab.Error, match="only one action"):
        check_file(SAMPLES / "double-q--gridlab-mean.py", worlds=["random-walk-1000"])
