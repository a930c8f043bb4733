import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gridlab
from tests.algorithms.cases import grid


@pytest.mark.parametrize(
    "make",
    [
        gridlab.solve,
        gridlab.evaluate,
        lambda source: gridlab.run(source, "td0"),
        lambda source: gridlab.run(source, "q-learning"),
        lambda source: gridlab.run(source, "policy-iteration"),
    ],
)
def test_arrays_and_tables_agree_on_rows_and_columns(make, tmp_path):
    result = make("four-by-three")
    assert (result.values.shape, result.q.shape, result.policy.shape) == ((3, 4), (3, 4, 4), (3, 4, 4))
    assert np.argwhere(np.isnan(result.values)).tolist() == [[1, 1]]
    result.to_csv(tmp_path / "values.csv")
    assert_array_equal(np.genfromtxt(tmp_path / "values.csv", delimiter=","), result.values)
    for name in ("q", "policy")[np.isnan(result.q).all().item() :]:
        result.to_csv(tmp_path / "table.csv", name)
        for row, column, *numbers in np.loadtxt(tmp_path / "table.csv", delimiter=",", skiprows=1):
            assert_array_equal(numbers, getattr(result, name)[int(row), int(column)])


def test_solve_and_evaluate():
    assert gridlab.solve("cliff").values[3, 0] == pytest.approx(-13)
    assert gridlab.solve("cliff", gamma=0).values[3, 0] == -1
    assert_allclose(gridlab.evaluate("random-walk").values, grid("0 1 2 3 4 5 0") / 6, atol=1e-6)
    assert_allclose(gridlab.evaluate("lecture", "optimal").values, gridlab.solve("lecture").values)


def test_a_problem_without_a_grid_has_one_entry_a_state():
    result = gridlab.run("gym:Taxi-v4", "q-learning", episodes=2)
    assert (result.values.shape, result.q.shape) == ((500,), (500, 6))


def test_a_result_does_not_change_with_later_steps():
    stepper = gridlab.start("cliff", "q-learning").step("episode", 3)
    result = stepper.result()
    stepper.finish()
    expected = gridlab.run("cliff", "q-learning", episodes=3)
    assert_array_equal(result.q, expected.q)
    assert_array_equal(result.curves["return"], expected.curves["return"])
    assert result.summary.startswith("After 3 episodes")


def test_back_goes_to_the_start_of_the_unit_in_progress():
    stepper = gridlab.start("lecture", "value-iteration").step("sweep", 2).step("backup", 3)
    assert stepper.back().position("backup") == 28
    assert stepper.back().position("backup") == 14
    assert stepper.back("backup", 99).position("backup") == 0


def test_a_result_can_be_sent_to_another_process():
    result = gridlab.run("lecture", "sarsa", episodes=5)
    copy = pickle.loads(pickle.dumps(result))
    assert_array_equal(copy.q, result.q)
    assert copy.summary == result.summary


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gridlab.solve("clif"), "Did you mean 'cliff'"),
        (lambda: gridlab.solve("cliff", gamma=2), "gamma must be"),
        (lambda: gridlab.evaluate("cliff", "unifrom"), "Did you mean 'uniform'"),
        (lambda: gridlab.run("cliff", None), "Unknown algorithm"),
        (lambda: gridlab.solve("cliff").to_csv("unused.csv", "curves"), "Unknown table"),
        (lambda: gridlab.start("cliff", "td0").explain((4, 0)), "not within the 4×12 grid"),
    ],
)
def test_bad_input_raises_error(call, message):
    with pytest.raises(gridlab.Error, match=message):
        call()


def test_a_steppers_result_keeps_its_chart_after_a_new_future():
    stepper = gridlab.start("lecture", "value-iteration").finish()
    result = stepper.result()
    stepper.seek("sweep", 1).edit(gridlab.load("lecture").replace(gamma=0.5)).finish()
    for one in (result, pickle.loads(pickle.dumps(result))):
        assert one.chart("delta").series[0].y[1:4] == pytest.approx([1, 0.9, 0.81])


def test_names_and_defaults_mean_the_same_everywhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gridlab.save("cliff", "~odd.toml")
    assert gridlab.load("~odd.toml").shape == (4, 12)
    assert gridlab.to_gym("cliff").observation_space.n == 48
    assert gridlab.evaluate("lecture", None).values[0, 0] == 0


@pytest.mark.parametrize(
    "call",
    [
        lambda: gridlab.save("cliff", "cliff.txt"),
        lambda: gridlab.save("cliff", None),
        lambda: gridlab.solve("cliff").to_csv(None),
        lambda: gridlab.start("cliff", "sarsa").explain(3),
        lambda: gridlab.start("cliff", "sarsa").step("move", "many"),
    ],
)
def test_a_wrong_argument_is_an_error_of_ours(call):
    with pytest.raises(gridlab.Error):
        call()
