"""Each diagnosis appears where it should, marks the right cells, and goes away with its cure."""

import numpy as np
import pytest

import gridlab
from gridlab.runs import diagnoses
from gridlab.runs.verdict import verdict
from tests.algorithms.cases import ALL, begin, finished, table, world

CORRIDOR = world("S . . . . . G", policy="→ → → → → → .")


def found(source, name, words, settings):
    run = finished(source, name, **settings)
    return [one for one in (*diagnoses.before_play(run), *diagnoses.so_far(run)) if words in one.text]


@pytest.mark.parametrize(
    ("source", "name", "settings", "words", "states"),
    [
        ("lecture", "policy-evaluation", {}, "policy never finishes", [0, 1, 4, 5, 8, 9, 12, 13]),
        ("lecture", "td0", {"episodes": 5}, "policy never finishes", [0, 1, 4, 5, 8, 9, 12, 13]),
        (world(". # . G", gamma=1, step_reward=-1), "value-iteration", {"gamma": 1}, "-inf at (0, 0)", [0]),
        (world("p n", gamma=1, policy="→ ←"), "td0", {"episodes": 1}, "no value at", [0, 1]),
        (world(". " * 100 + "G"), "value-iteration", {}, "θ was met", list(range(11))),
        (world(". . G", gamma=1), "value-iteration", {"init": 5}, "loop that costs nothing", [0, 1]),
        (CORRIDOR, "td0", {"max_episode_steps": 2}, "500 of 500 episodes cut at 2 moves", None),
        (world(". . . S G", policy=". . . → ."), "q-learning", {"epsilon": 0, "episodes": 40}, "Never visited", ...),
        (CORRIDOR, "off-policy-mc", {"episodes": 800, "seed": 1}, "No episode matched", ...),
        (world("p . ."), "td-lambda", {"alpha": 1, "lam": 1, "episodes": 30}, "overflowed", None),
        ("cliff", "off-policy-mc-control", {}, "start value is too high", ...),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_diagnosis_and_its_cure(source, name, settings, words, states):
    source = gridlab.load(source)
    for seed in range(20):  # some need bad luck
        if seen := found(source, name, words, settings := settings | {"seed": seed}):
            break
    (diagnosis,) = seen
    if states is not ...:
        assert (None if diagnosis.states is None else np.flatnonzero(diagnosis.states).tolist()) == states
    cure = diagnosis.cure
    assert not found(source.replace(**cure.rules), name, words, settings | cure.settings)


@pytest.mark.parametrize(("text", "brush"), [(". # . G", "eraser"), (". .", "goal")])
def test_no_terminal_can_be_reached(text, brush):
    (diagnosis,) = diagnoses.before_play(begin(world(text), "sarsa"))
    assert diagnosis.text.startswith("No terminal can be reached")
    assert diagnosis.cure.brush == brush


def test_a_refusal_for_lack_of_coverage_has_a_cure():
    source = CORRIDOR.paint_arrows((0, 2), "←", "behaviour")
    with pytest.raises(gridlab.Error) as refusal:
        begin(source, "off-policy-mc")
    diagnosis = diagnoses.of_refusal(refusal.value, source)
    assert np.flatnonzero(diagnosis.states).tolist() == [2]
    begin(source.replace(**diagnosis.cure.rules), "off-policy-mc")


def test_a_table_without_an_end_is_pointed_out():
    assert found(CORRIDOR, "mc", "has no end", {"replay": table() + "1,1,0,0,right,0,0,1,\n"})


@pytest.mark.parametrize("name", ALL)
def test_a_healthy_run_has_no_diagnosis(name):
    assert not found(world(". . / . G").paint_arrows((0, 0), "→↓"), name, "", {})


def test_off_policy_learning_of_the_behaviour_itself_is_pointed_out():
    assert found(world(". . / . G"), "off-policy-td", "every weight is 1", {})


def test_large_noise_is_not_taken_for_divergence():
    assert not found(world("S H", {"H": gridlab.Tile(noise=1e9, terminal=True)}), "td0", "without bound", {})


def test_the_verdict_says_why_it_stopped_and_how_far_off_it_is():
    assert verdict(finished(world(". . G"), "value-iteration", sweeps=1)) == [
        "Stopped after 1 sweep: that is the limit of sweeps.",
        "RMS error against the optimum: 0.6364; the largest is 0.9, at (0, 0).",
    ]
    assert verdict(finished("lecture", "value-iteration"))[1] == "The values equal the optimum."
    assert "gap to the optimum" in verdict(finished("cliff", "sarsa"))[-1]
