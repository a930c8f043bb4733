import io
import os

import pandas as pd
import pytest

import gridlab
from gridlab.cli import main
from gridlab.experiments import Experiment

WALK = ["random-walk", "td0 alpha=0.05,0.1", "mc alpha=0.02", "--seeds", "4", "--episodes", "6"]


@pytest.fixture
def compare(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")

    def call(*arguments):
        with pytest.raises(SystemExit) as leaving:
            main(["compare", *arguments])
        return leaving.value.code, *capsys.readouterr()

    return call


def test_the_table_is_that_of_python(compare):
    expected = pd.DataFrame(gridlab.compare(*WALK[:3], seeds=4, episodes=6))
    status, out, err = compare(*WALK)
    assert status == 0
    assert "mc alpha=0.02   rms_error" in err
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(out)), expected, rtol=1e-13)
    assert compare(*WALK, "--csv", "t.csv", "--cores", "1")[:2] == (0, "")
    pd.testing.assert_frame_equal(pd.read_csv("t.csv"), expected, rtol=1e-13)


def test_a_saved_setup_gives_the_same(compare):
    first = compare(*WALK, "--seed", "9", "--metric", "estimate", "--cell", "0,3", "--save", "s.toml")
    assert first[0] == 0
    assert compare("s.toml") == first
    assert set(pd.read_csv(io.StringIO(compare("s.toml", "sarsa")[1]))["run"]) == {"sarsa"}


def test_options_replace_those_of_a_shipped_setup(compare):
    assert "dyna-planning" in compare("--list")[1]
    status, out, err = compare("dyna-planning", "--seeds", "2", "--episodes", "3")
    assert (status, pd.read_csv(io.StringIO(out))["index"].max()) == (0, 3)
    assert "2 seeds" in err


def test_it_draws_the_chosen_chart(compare, tmp_path):
    assert compare(*WALK, "--chart", "bias-variance", "--plot", "p.svg")[0] == 0
    assert "variance" in (tmp_path / "p.svg").read_text(encoding="utf-8")


def test_ctrl_c_leaves_no_table(compare, monkeypatch):
    def interrupt(experiment):
        raise KeyboardInterrupt

    run = Experiment.run
    monkeypatch.setattr(Experiment, "run", lambda self, progress: run(self, interrupt))
    status, _, err = compare("cliff", "sarsa", "--episodes", "1e9", "--csv", "t.csv")
    assert status != 0
    assert "may take" in err
    assert not os.listdir()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cliff"], "Name the algorithms"),
        (["missing.toml"], "Cannot read"),
        (["cliff", "sarsa alpha=2"], "alpha must be"),
        (["cliff", "sarsa", "--lam", "0.5"], "lam does not apply to sarsa"),
        (["cliff", "sarsa", "--seeds", "0"], "seeds must be"),
        (["cliff", "sarsa", "--seeds", "1e14"], "at least"),
        (["cliff", "sarsa", "--chart", "curvs"], "Did you mean 'curves'"),
        (["cliff", "sarsa", "--cell", "a,b"], "cell a,b is not within"),
        (["cliff", "sarsa", "--csv", "no/t.csv"], "does not exist"),
        (["cliff", "sarsa", "--csv", "t.csv", "--plot", "p.bmp"], ".png, .svg or .pdf"),
    ],
)
def test_bad_input_is_refused_before_the_work(compare, arguments, message):
    status, out, err = compare(*arguments)
    assert (status, out) == (2, "")
    assert message in err
    assert not os.listdir()


def test_rules_worlds_changes_and_seeds(compare):
    words = "cliff sarsa --world windy --slip 0,0.1 --seeds 3 --episodes 2 --quantiles 0.1,0.9 --start-in 1,1"
    files = ["--seeds-csv", "seeds.csv", "--save", "mine.toml"]
    status, out, err = compare(*words.split(), "--change", "episode=1 0,0=#", *files)
    assert status == 0
    assert out.startswith("run,metric,unit,index,mean,low,high,median,quantile_low,quantile_high,world,slip\n")
    assert "Medians of 3 seeds, with quantiles 0.1 to 0.9" in err
    assert pd.read_csv("seeds.csv").groupby(["world", "slip", "seed"]).ngroups == 2 * 2 * 3
    assert compare("mine.toml")[1] == out
    out = compare("recycling-robot", "sarsa", "--rule", "alpha=0.1,0.2", "--steps", "5", "--seeds", "1")[1]
    assert set(pd.read_csv(io.StringIO(out))["world_alpha"]) == {0.1, 0.2}


def test_a_second_metric_is_not_taken_in_silence(compare):
    status, _, err = compare("cliff", "sarsa", "--metric", "regret", "--metric", "length")
    assert status == 2
    assert "--also" in err
