import numpy as np
import pytest

import gridlab
from gridlab.algorithms import catalogue, find


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("q-lerning", {}, "Did you mean 'q-learning'"),
        ("sarsa", {"epsilom": 0.1}, "Did you mean 'epsilon'"),
        ("td-lambda", {"lambda": 0.1}, "Did you mean 'lam'"),
        ("value-iteration", {"episodes": 3}, "Unknown value-iteration setting 'episodes'"),
        ("value-iteration", {"order": "inplace"}, "Did you mean 'in-place'"),
        ("value-iteration", {"theta": 0}, "theta must be a number above 0"),
        ("td0", {"alpha": 0}, "alpha must be a number above 0 and up to 1, or 1/n, not '0'"),
        ("td0", {"alpha": float("nan")}, "alpha must be"),
        ("td0", {"alpha": [0.1]}, "alpha must be"),
        ("td0", {"alpha": True}, "alpha must be"),
        ("td0", {"gamma": 1.01}, "gamma must be a number from 0 to 1"),
        ("td0", {"episodes": 2.5}, "episodes must be a whole number"),
        ("td0", {"episodes": 10**400}, "episodes must be a whole number"),
        ("td0", {"seed": -1}, "seed must be"),
        ("td0", {"init": "inf"}, "init must be a number, or random"),
        ("td0", {"max_episode_steps": 0}, "max_episode_steps must be"),
        ("td0", {"replay": 3}, "replay must be a table"),
        ("n-step-td", {"n": 0}, "n must be"),
    ],
)
def test_a_bad_setting_is_named(name, settings, message):
    with pytest.raises(gridlab.Error, match=message):
        gridlab.run("lecture", name, **settings)


def test_settings_may_be_typed_as_text():
    given = {"Alpha": " 1/N ", "max-episode-steps": "1e3", "init": "−2", "seed": np.int64(4), "steps": None}
    settings = find("Q_Learning").resolve(given)
    assert [settings[name] for name in ("alpha", "max_episode_steps", "init", "seed")] == ["1/n", 1000, -2, 4]
    assert find("q-learning").label(settings, ["alpha", "steps", "init"]) == "q-learning alpha=1/n init=-2"


def test_every_default_is_allowed_and_every_setting_has_help():
    for algorithm in catalogue().values():
        assert len({setting.name for setting in algorithm.settings}) == len(algorithm.settings)
        for setting in algorithm.settings:
            assert setting.check(setting.default) == setting.default
            assert setting.help.endswith(".")


def test_a_longer_name_is_led_to_the_one_that_it_begins_with():
    with pytest.raises(gridlab.Error, match="Did you mean 'double-q'"):
        gridlab.run("lecture", "double-q-learning")


def test_a_wrong_setting_is_called_by_a_name_that_helps():
    with pytest.raises(gridlab.Error, match="Did you mean 'temperature'"):
        gridlab.run("cliff", "sarsa", tau=1)
    with pytest.raises(gridlab.Error, match="features=own: its shape"):
        gridlab.run("cliff", "sarsa", features=[[1, 2]])


def test_a_step_size_may_be_written_as_a_power():
    assert gridlab.run("short-corridor", "reinforce", beta="2^-13", episodes=0).settings["beta"] == 1 / 8192
