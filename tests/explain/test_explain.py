"""The printed arithmetic adds up, and ends on the number that the table really holds."""

import re

import numpy as np
import pytest

import gridlab
from gridlab.engine.tape import latest_updates
from gridlab.engine.task import Task
from gridlab.explain import explain, explain_update
from tests.algorithms.cases import ALL, SLIPPERY, begin, finished, seek, short, table, world

LINE = world(". . . T", gamma=0.5, policy="→ → → .")
WALK = table([0, 1, 1, 2, 2, 4, 3])


def calculate(text):
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda power: "**" + power[0], text)
    text = text.translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹·−[]", "0123456789*-()"))
    assert re.fullmatch(r"[-+*(). \de]+", text), text
    return eval(text)


def adds_up(line):
    """Check 'name ← sum = result'. A sum with '…' or a letter in it cannot be checked."""
    *_, left, right = ["", *re.split(" [=←] ", line)]
    if re.search("[…GVQπα]|chance", left + right):
        return False
    assert calculate(left) == pytest.approx(calculate(right), abs=1.001e-4, rel=1e-3 * ("e" in right)), line
    return True


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *((name, {}) for name in ALL),
        ("value-iteration", {"order": "synchronous"}),
        ("off-policy-td", {"form": "book"}),
        ("off-policy-mc", {"weighting": "weighted"}),
        ("off-policy-mc-control", {"weighting": "ordinary"}),
        ("dyna-q", {"kappa": 0.1}),
        ("n-step-td", {"gamma": 1}),
        ("mc", {"gamma": 1, "visits": "every"}),
    ],
    ids=str,
)
def test_the_numbers_add_up(name, settings):
    run = begin(SLIPPERY, name, **short(name, 15, init="random", **settings))
    checked = 0
    while not run.stopped and checked < 150:
        run.advance(run.goal(run.units[0], run.now.step + 1))
        updates, shown = latest_updates(run.process.tape), {}
        for update in updates[updates["step"] == run.now.step]:
            told = explain_update(run, update)
            checked += sum(adds_up(line) for line in (*told.working, *(option.working for option in told.options)))
            assert told.diagram.children
            if told.working[-1].startswith("h("):  # an actor's preferences follow its critic's update
                critic = next(line for line in told.working if line.startswith("V("))
                shown[told.state, None] = calculate(critic.rpartition(" = ")[2])
            elif not told.working[-1].startswith(("π", "Q₁", "Q₂")):
                shown[told.state, told.action] = calculate(told.working[-1].rpartition(" = ")[2])
        for (state, action), value in shown.items():
            held = run.process.values[state] if action is None else run.process.action_values()[state, action]
            assert value == pytest.approx(held, abs=1e-4)
    assert checked > 15


@pytest.mark.parametrize("name", ["value-iteration", "policy-evaluation", "td0", "mc", "sarsa-lambda", "off-policy-td"])
def test_it_adds_up_with_large_values_and_long_settings(name):
    source = world("S . H", {"H": gridlab.Tile(100_000, terminal=True)}, gamma=0.99999, step_reward=-1, slip=1 / 3)
    run = begin(source, name, **({"alpha": "1/n"} if name in ("td0", "sarsa-lambda") else {}))
    checked = 0
    while not run.stopped and run.now.step < 60:
        run.advance(run.goal(run.units[0], run.now.step + 1))
        told = explain(run)
        checked += sum(adds_up(line) for line in (*told.working, *(option.working for option in told.options)))
    assert checked >= 10


def test_a_discount_near_1_keeps_its_digits():
    source = world("S . H", {"H": gridlab.Tile(100_000, terminal=True)}, gamma=0.99999, step_reward=-1)
    told = gridlab.start(source, "value-iteration").finish().explain((0, 0))
    assert told.working == ["V(0,0) ← −1 + 0.99999·100000 = 99998"]


def test_rounding_dust_is_shown_as_0():
    moves = table([0, 0.1, 1], cut=True)  # 0.1 + 2/3 · 0.3 is 0.3, but for the last bit
    for name in ("td0", "td-lambda"):
        for init in (0.3, 0.7, 1.1, 2.3):
            told = gridlab.start(LINE, name, replay=moves, init=init, gamma=1 - 0.1 / init).finish().explain()
            assert dict(told.facts)["TD error"] == "0"
            assert "e−1" not in str(told)


def test_a_backup_of_value_iteration():
    source = gridlab.load("four-by-three").replace(gamma=0.9, step_reward=0)
    told = gridlab.start(source, "value-iteration", order="synchronous").step("sweep", 3).explain((0, 2))
    assert told.working == ["V(0,2) ← 0.8·[0 + 0.9·1] + 0.1·[0 + 0.9·0.72] + 0.1·[0 + 0.9·0] = 0.7848"]
    assert [(option.action, option.winner) for option in told.options] == list(zip("↑→↓←", [0, 1, 0, 0], strict=True))
    assert set(told.read) == {1, 2, 3, 6}
    assert told.diagram.maximum


@pytest.mark.parametrize(
    ("name", "settings", "moves", "working"),
    [
        ("td0", {}, 2, ["V(0,1) ← 2 + 0.5·[2 + 0.5·2 − 2] = 2.5"]),
        ("mc", {}, 3, ["G = 1 + 0.5·2 + 0.5²·4 = 3", "V(0,0) ← 2 + 0.5·[3 − 2] = 2.5"]),
        ("n-step-td", {"n": 2}, 2, ["G = 1 + 0.5·2 + 0.5²·2 = 2.5", "V(0,0) ← 2 + 0.5·[2.5 − 2] = 2.25"]),
        ("off-policy-td", {}, 1, ["V(0,0) ← 2 + 0.5·[4·(1 + 0.5·2) − 2] = 5"]),
        ("q-learning", {}, 3, ["Q(0,2,→) ← 2 + 0.5·[4 + 0.5·0 − 2] = 3"]),
    ],
)
def test_a_sampled_update(name, settings, moves, working):
    stepper = gridlab.start(LINE, name, replay=WALK, init=2, alpha=0.5, **settings)
    assert stepper.step("move", moves).explain().working == working


def test_it_says_why_nothing_was_updated():
    assert "Step or play" in str(gridlab.start(LINE, "mc").explain())
    assert "until the episode ends" in str(gridlab.start(LINE, "mc", replay=WALK).step("move").explain())
    assert "after 4 moves" in str(gridlab.start(LINE, "n-step-td", replay=WALK).step("move").explain())


@pytest.mark.parametrize("name", ["mc", "mc-control", "td0", "n-step-sarsa"])
@pytest.mark.parametrize("length", [3, 5000])
def test_it_says_that_an_episode_was_cut(name, length):
    run = finished(world(". ."), name, episodes=1, max_episode_steps=length)
    assert "The episode was cut" in str(explain(run))


def test_it_says_when_the_agent_explored():
    assert "Explored" in str(explain(finished("cliff", "q-learning", epsilon=1, steps=3)))
    assert "Explored" not in str(explain(finished("cliff", "q-learning", epsilon=0, steps=3)))


def test_a_driver_of_sarsa_sees_the_update_of_the_move_before():
    stepper = gridlab.start(world("S . . G", step_reward=-1), "sarsa").steer("right").steer("right")
    assert stepper.explain().working == ["Q(0,0,→) ← 0 + 0.1·[−1 + 0.9·0 − 0] = −0.1"]


def test_an_old_update_does_not_pass_for_a_cells_latest():
    moves = table([0, 1, 1, 1, 2, 1, 3], [0, 9, 1, 1, 2, 1, 3], *[[2, 1, 3]] * 9000)
    run = seek(begin(LINE, "td0", replay=moves), "episode", 1)
    run.advance(run.goal("move", 9000))
    assert explain(run, 0).remarks == ["No recent update of this cell."]


def test_a_cell_can_be_explained_after_a_run_to_the_end():
    run = finished("lecture", "q-learning")
    assert all(explain(run, state).working for state in np.flatnonzero(run.task.mdp.deciding))


def test_an_edit_does_not_change_the_story_of_an_update_before_it():
    run = seek(begin(LINE, "n-step-td", replay=WALK, n=2, init=2), "move", 2)
    before = str(explain(run))
    run.edit(Task(LINE.paint((0, 2), "G")))
    assert str(explain(run)) == before

    source = world("S . G", actions=["left", "right"], slip=1)
    run = seek(begin(source, "td0"), "move", 1)
    run.edit(Task(source.replace(slip=0)))
    assert explain(run).working


def test_earlier_and_later_updates_can_be_browsed():
    run = finished(LINE, "mc", replay=WALK)
    told = [explain(run, shift=shift) for shift in (0, -1, -2)]
    assert [(one.state, one.earlier, one.later) for one in told] == [
        (0, True, False),
        (1, True, True),
        (2, False, True),
    ]


def test_model_based_tells_the_whole_change_of_an_evaluation():
    moves = "row,col,action,reward,next_row,next_col\n0,4,right,0,0,5\n0,5,right,1,0,6\n"
    told = gridlab.start("random-walk", "model-based", replay=moves).finish().explain((0, 4))
    assert dict(told.facts) == {"was": "0", "change": "1"}


@pytest.mark.parametrize(
    ("name", "settings", "part"),
    [
        ("off-policy-td", {"form": "book"}, "α·ρ·[R"),
        ("off-policy-td", {"form": "lecture"}, "α·[ρ·(R"),
        ("off-policy-mc", {"weighting": "weighted"}, "(W / ΣW)·[G"),
        ("off-policy-mc-control", {"weighting": "ordinary"}, "α·[W·G"),
    ],
)
def test_before_the_first_update_the_rule_is_the_chosen_one(name, settings, part):
    assert part in str(gridlab.start("lecture", name, **settings).explain())
