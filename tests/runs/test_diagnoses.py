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
        (
            "cliff",
            "off-policy-mc-control",
            {"greedy_among": "all", "max_episode_steps": 1000},
            "start value is too high",
            ...,
        ),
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
    cure = diagnosis.cure or found(source, name, "error is", settings)[0].cure  # it is offered once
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
        "RMS error against the optimum: 0.6364 (67% of the true values' size); the largest is 0.9, at (0, 0).",
        "Its policy earns 0.95 from the starts, which is the optimum.",
    ]
    assert verdict(finished("lecture", "value-iteration"))[1] == "The values equal the optimum."


def test_a_policy_that_loops_is_said_to():
    loops = 0
    for seed in range(6):
        result = gridlab.run("windy", "q-learning", seed=seed)
        assert ("loop for ever, and earns −∞" in result.summary) == (result.policy_value == -np.inf)
        assert "the optimum" in result.summary
        loops += result.policy_value == -np.inf
    assert 0 < loops < 6


def test_exploration_is_blamed_only_for_what_it_explains():
    assert "lasting RMS error of 2.42" in gridlab.run("cliff", "sarsa").summary
    summary = gridlab.run("cliff", "mc-control").summary
    assert "exploring policy" not in summary
    assert "off its greedy route" in summary


def test_the_summary_measures_what_cuts_did_to_monte_carlo():
    # Both episodes are cut in (0, 1), which is worth −1 and estimated at 0.
    source = world(". . T", gamma=1, step_reward=-1, policy="→ → .")
    summary = gridlab.run(source, "mc", replay=table([0, -1, 1], [0, -1, 1], cut=True)).summary
    assert "their errors have raised (0, 0) by 1." in summary
    assert "Most of the error comes from cut episodes" in gridlab.run("cliff", "mc", max_episode_steps=1000).summary
    assert "adds no bias" in gridlab.run("cliff", "td0", max_episode_steps=1000, episodes=9).summary


def test_chance_is_blamed_only_where_seeds_differ():
    noisy = world("S H", {"H": gridlab.Tile(reward=1, noise=50, terminal=True)}, policy="→ .")
    assert "the error is chance" in gridlab.run(noisy, "td0", init=1).summary
    assert "chance" not in gridlab.run(CORRIDOR, "td0", episodes=3).summary


def test_an_error_that_has_long_stopped_falling_is_not_put_down_to_the_start_values():
    assert "start values" not in gridlab.run("racing-car", "sarsa").summary
    assert "left from the start values" in gridlab.run("racing-car", "td0", alpha=0.001, episodes=20).summary


def test_noise_is_not_put_down_to_the_start_values():
    """Started from the true values, the same seed ends as far from them."""
    lines = {
        "new": {"run": [(0.8, "new", 10), (0.2, "worn", 10)]},
        "worn": {"run": [(0.6, "worn", 6), (0.4, "broken", 6)], "repair": [(0.9, "new", -5), (0.1, "gone", -5)]},
        "broken": {"repair": [(0.5, "new", -20), (0.5, "gone", -20)], "sell": [(1, "gone", 3)]},
    }
    machine = gridlab.MDP.from_function(list(lines), lines.get, 1)
    plain, helped = (gridlab.run(machine, "td0", episodes=200, init=init) for init in (0, [169, 119, 33.75, 0]))
    assert helped.curves["rms_error"][-1] == pytest.approx(plain.curves["rms_error"][-1], rel=0.01)
    assert "start values" not in plain.summary


def test_a_gamma_of_one_that_is_only_a_setting_is_cured_without_an_edit():
    (note,) = found(world(". # . G", gamma=0.95, step_reward=-1), "value-iteration", "-inf at (0, 0)", {"gamma": 1})
    assert (note.cure.label, note.cure.rules) == ("Use the world's γ of 0.95", {})


def test_with_shared_features_a_cut_is_not_said_to_be_harmless():
    # One weight, γ = 1/2. Whole episodes solve (−1 + w/2 − w) + (−1 − w) = 0, and cut ones −1 + w/2 − w = 0.
    source = world("S . T", gamma=0.5, step_reward=-1, policy="→ → .")
    whole, cut = (gridlab.run(source, "td0", features=np.ones((1, 3, 1)), max_episode_steps=n) for n in (9, 1))
    assert [whole.fits.fixed_point[0, 0], cut.weights[0]] == pytest.approx([-4 / 3, -2])
    assert "no bias" not in cut.summary
    assert "changes how often each cell is visited" in cut.summary


def test_an_overflow_is_told_by_its_cause_and_not_by_its_numbers():
    summary = gridlab.run("cliff", "q-learning", features="polynomial", alpha=1).summary
    assert "%" not in summary
    assert summary.split(". ")[1].startswith("The weights overflowed: a step goes up to")
    assert "%" not in verdict(finished(world(". G"), "value-iteration", init=1e50, sweeps=0))[1]


def test_a_control_method_leads_with_what_its_policy_earns():
    assert gridlab.run("cliff", "q-learning", alpha=0.5).summary.startswith("Its policy earns −13 from the start")


def test_a_cure_is_offered_once():
    seen = list(diagnoses.so_far(finished(world(". . . S G"), "q-learning", epsilon=0, episodes=40, init=-1)))
    assert ["error is" in seen[-2].text, "Never visited" in seen[-1].text] == [True, True]
    assert [one.cure.label for one in seen if one.cure].count("Start anywhere") == 1


def test_tiny_numbers_are_written_as_everywhere_else():
    # Sweep k changes the value by 0.1^(k − 1).
    source = world("p", gamma=0.1, bump_reward=1)
    assert "the largest change, 1e−6, is below θ = 2e−6" in gridlab.run(source, "value-iteration", theta=2e-6).summary


def test_a_verdict_names_the_values_and_the_policy_that_it_means():
    assert "The best action values equal the optimum." in verdict(finished(world("S G"), "q-learning", alpha=1))
    assert "The new policy" in " ".join(verdict(finished("lecture", "policy-improvement")))
