import re

import numpy as np
import pytest

import gridlab
from gridlab.algorithms import catalogue
from gridlab.classroom import class_set, worksheet
from gridlab.classroom.teaching import bootstraps, teaches
from gridlab.engine.process import Moment
from gridlab.engine.tape import SAMPLED, UPDATE, blank_tape
from tests.classroom.by_hand import Student, grid, number, said, table
from tests.classroom.test_worksheets import EPISODE, run_of

WORLDS = ["lecture", "cliff", "random-walk", "racing-car"]
LEARNERS = [
    name for name, one in catalogue().items() if one.learns and name != "r-max" and "policy" not in one.estimates
]
PLANNERS = [name for name, one in catalogue().items() if not one.learns]


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("name", LEARNERS)
def test_a_learners_sheet_teaches_and_holds_all_that_is_needed(world, name):
    sheet = worksheet(run_of(world, name))
    key = [number(row[-1]) for row in table(sheet.markdown(key=True), "## Answers")[1]]
    assert Student(sheet.markdown(), name).answers() == pytest.approx(key, abs=1e-4)
    assert len(key) >= 6
    assert key.count(0) <= 1


@pytest.mark.parametrize("name", ["td0", "sarsa", "q-learning"])
@pytest.mark.parametrize("world", WORLDS)
def test_some_targets_read_an_earlier_answer(world, name):
    rows = table(worksheet(run_of(world, name)).markdown(key=True), "## Answers")[1]
    assert any(
        re.search(rf"·\(?{re.escape(earlier[-1])}\)? −", row[3])
        for place, row in enumerate(rows)
        for earlier in rows[:place]
    )


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("name", PLANNERS)
def test_a_planners_sheet_asks_only_for_values_that_change(world, name):
    key = worksheet(run_of(world, name), 3).markdown(key=True)
    before = {}
    for symbol, value in re.findall(r"(V\(\S+\)) ← [^|]* = (\S+) \|", key):
        assert value != before.get(symbol, "0")
        before[symbol] = value
    assert before


def test_a_planners_variant_follows_from_what_is_printed():
    for sheet in class_set("racing-car", "value-iteration", 4).sheets:
        text = sheet.markdown()
        outcomes, gamma = table(text, "## The world")[1], said(text, "discount γ")
        V = {state: number(value) for state, value in table(text, "| State | Start")[1]}
        for sweep in (1, 2, 3):
            for state in ("cool", "warm"):
                V[state] = max(
                    sum(
                        number(p) * (number(r) + gamma * V.get(s2, 0)) for *at, p, s2, r in outcomes if at == [state, a]
                    )
                    for a in ("slow", "fast")
                )
            key = {row[0]: number(row[sweep]) for row in table(sheet.markdown(key=True), "## Answers")[1]}
            assert key == pytest.approx(V, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "settings"),
    [("value-iteration", {}), ("q-learning", {}), ("mc", {}), ("td0", {"replay": EPISODE}), ("td0", {"init": 0})],
)
def test_variants_differ_and_come_again_from_their_seeds(name, settings):
    sheets = class_set("random-walk", name, 5, **settings).sheets
    assert len({sheet.markdown(key=True).partition("## Answers")[2] for sheet in sheets}) == 5
    for sheet in sheets:
        seed = re.search(r"Seed (\d+)", sheet.markdown())[1]
        again = worksheet(run_of("random-walk", name, seed=seed, **settings), keep_start="init" in settings)
        assert again.markdown(key=True) == sheet.markdown(key=True)


def test_no_variant_is_mostly_one_move_over_and_over():
    for sheet in class_set("lecture", "q-learning", 20).sheets:
        assert not sheet.advice
        moves = Student(sheet.markdown(), "q-learning").moves
        assert (len(moves), len(set(moves)) >= 4) == (6, True)
        assert sum(state == ahead for state, _, _, ahead, _ in moves) <= 2


def test_start_values_that_are_given_stay():
    assert "Every value starts at 0." in worksheet(run_of("lecture", "q-learning"), keep_start=True).markdown()
    start = np.full((4, 4), 0.25)
    start[1, 2] = start[3, 3] = 0
    assert grid(worksheet(run_of("lecture", "td0", init=start, seed=3)).markdown(), "Start")["0,0"] == "0.25"


def test_steered_moves_are_on_the_sheet_and_no_seed_is_promised():
    run = run_of("random-walk", "td0", episodes=1)
    for _ in range(3):
        run.steer("right")
    run.advance(Moment(step=3))
    sheet = worksheet(run)
    assert (sheet.results, "Seed" in sheet.markdown()) == (("0.1",), False)


@pytest.mark.parametrize(
    ("students", "settings", "message"),
    [
        (0, {}, "from 1 to 500"),
        ("501", {}, "from 1 to 500"),
        ("none.txt", {}, "Cannot read"),
        (2, {"init": 0}, "only 1"),
    ],
)
def test_a_class_that_cannot_be_served_is_refused(students, settings, message):
    with pytest.raises(gridlab.Error, match=message):
        class_set("random-walk", "value-iteration", students, **settings)


def test_which_updates_teach():
    updates = np.zeros(4, UPDATE)
    updates["form"], updates["state"], updates["next"] = SAMPLED, [0, 1, 2, 3], [1, 2, 1, 0]
    updates["old"], updates["new"], updates["next_value"] = [1, 0, 2, 3], [1, 0.5, 0, 4], [0, 2, 0.5, 1]
    assert teaches(updates).tolist() == [False, True, False, True]
    assert bootstraps(updates, blank_tape(1)).tolist() == [False, False, True, False]
