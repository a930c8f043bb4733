import io
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gridlab
from gridlab.cli import main


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty folder, and gives its exit status, standard output and standard error."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        with pytest.raises(SystemExit) as ending:
            main(line.split())
        return ending.value.code, *capsys.readouterr()

    return run


def numbers(text):
    return np.genfromtxt(io.StringIO(text), delimiter=",")


def test_solve_prints_the_table_alone_to_standard_output(command, tmp_path):
    status, out, err = command("solve four-by-three --values v.csv --q q.csv")
    assert status == 0
    assert_allclose(numbers(out)[1], [0.762, np.nan, 0.660, -1], atol=1e-3)
    assert "Exact to within" in err
    assert (tmp_path / "v.csv").read_text() == out
    assert (tmp_path / "q.csv").read_text().startswith("row,col,up,right,down,left\n0,0,")


def test_solve_evaluates_a_policy(command):
    assert_allclose(numbers(command("solve corners --policy uniform")[1])[0], [0, -14, -20, -22], atol=1e-6)


def test_solve_takes_a_grids_rules(command):
    """Without slip, (0, 0) is three moves from the exit that pays 1."""
    assert numbers(command("solve four-by-three --slip 0 --step-reward -0.1")[1])[0, 0] == pytest.approx(0.7)


def test_run_writes_curves_and_transitions_that_can_be_replayed(command, tmp_path):
    status, out, err = command("run cliff sarsa --alpha 0.5 --episodes 7 --seed 2 --curves c.csv --transitions t.csv")
    result = gridlab.run("cliff", "sarsa", alpha=0.5, episodes=7, seed=2)
    assert status == 0
    assert "Stopped after 7 episodes" in err
    assert_array_equal(numbers(out), result.values)
    header, _, rows = (tmp_path / "c.csv").read_text().partition("\n")
    assert header == "episode,rms_error,return,length,undiscounted_return,total_reward,regret,optimal_actions"
    assert_array_equal(numbers(rows).T, [range(8), *(result.curves[name] for name in header.split(",")[1:])])
    assert command("run cliff sarsa --alpha 0.5 --replay t.csv")[1] == out


def test_run_explains_the_last_update(command):
    assert "V(3,2) ← 1 + 0.9·0 = 1" in command("run lecture value-iteration --explain")[2]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve clif", "Did you mean 'cliff'"),
        ("solve FrozenLake-v1", "write gym:FrozenLake-v1"),
        ("compare cliff sarsa alpha=0.1", "in quotes with its algorithm"),
        ("convert cliff out.toml --gamma 2", "gamma must be"),
        ("solve missing.toml", "missing.toml"),
        ("solve cliff --gamma 2", "gamma must be"),
        ("solve cliff --values nowhere/v.csv", "nowhere"),
        ("run cliff sarsaa", "Did you mean 'sarsa'"),
        ("run cliff sarsa --alpha much", "alpha must be"),
        ("run cliff sarsa --alpah 1", "--alpha"),
        ("run cliff sarsa --sweeps 3", "sweeps"),
        ("run cliff sarsa --replay missing.csv", "missing.csv"),
        ("run cliff sarsa --values a.csv --q a.csv", "two outputs"),
        ("run cliff value-iteration --transitions t.csv", "makes no moves"),
        ("convert cliff out.csv", ".toml"),
    ],
)
def test_bad_input_has_status_2_and_leaves_nothing_behind(command, line, message, tmp_path):
    status, out, err = command(line)
    assert (status, out) == (2, "")
    assert message in err
    assert not list(tmp_path.iterdir())


def test_a_table_is_given_a_gamma(command, tmp_path):
    (tmp_path / "loop.csv").write_text("state,action,probability,next_state,reward\nhere,stay,1,here,1\n")
    assert "so it is 0.9" in command("solve loop.csv")[2]
    assert "0.9" not in command("convert loop.csv loop.toml --gamma 0.75")[2]
    assert gridlab.solve(tmp_path / "loop.toml").value("here") == pytest.approx(4)


def test_convert(command, tmp_path):
    (tmp_path / "map.txt").write_text("001\n00F\n")
    assert command("convert map.txt out.toml --legend 0=floor,1=wall,F=goal")[0] == 0
    assert_allclose(gridlab.solve(tmp_path / "out.toml").values, [[0.81, 0.9, np.nan], [0.9, 1, 0]])


def test_the_module_is_the_same_program():
    done = subprocess.run([sys.executable, "-m", "gridlab", "solve", "clif"], capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (2, "gridlab: Unknown world 'clif'. Did you mean 'cliff'?\n")


def test_an_actors_weights_are_written_and_a_missing_critics_are_refused_before_the_run(command, tmp_path):
    status, out, err = command("run short-corridor reinforce --weights w.csv")
    assert (status, out) == (2, "")
    assert "--actor-weights" in err
    assert command("run short-corridor reinforce --episodes 0 --actor-weights w.csv")[0] == 0
    theta = numbers((tmp_path / "w.csv").read_text())[1, 2:]
    assert theta[1] - theta[0] == pytest.approx(np.log(0.05 / 0.95))  # the first policy
    with pytest.raises(gridlab.Error, match="Only the actor has features"):
        gridlab.run("cliff", "reinforce", baseline="none", features="blocks", episodes=0).to_csv("v.csv", "weights")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("cliff expected-sarsa --features tiles", "It belongs to mc, td0,"),
        ("cliff sarsa --tau 1", "--temperature"),
        ("gambler sarsa --slip 0.1", "Only a grid has the rule slip."),
        ("cliff sarsa --slip 2", "slip must be a number from 0 to 1"),
    ],
)
def test_a_hint_leads_to_what_was_meant(command, line, words):
    status, _, err = command(f"run {line}")
    assert status == 2
    assert words in err


def test_run_takes_a_grids_rules(command):
    assert numbers(command("run cliff value-iteration --step-reward -2")[1])[3, 0] == pytest.approx(13 * -2)
