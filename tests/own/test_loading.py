import subprocess
import sys

import pytest

import gridlab
from gridlab.classroom import STARTERS, starter
from gridlab.own.algorithm import load_algorithm
from tests.classroom.solutions import saved


@pytest.mark.parametrize("name", STARTERS)
def test_a_starter_is_named_after_its_algorithm(tmp_path, name):
    assert load_algorithm(saved(tmp_path, starter(name))).built_in == name
    assert "env.is_terminal" in starter(name)


def test_loading_reads_the_file_and_does_not_run_it(tmp_path):
    mark = tmp_path / "ran"
    algorithm = load_algorithm(saved(tmp_path, f"open({str(mark)!r}, 'w')\ndef Td0(env, alpha=0.1): pass"))
    assert (algorithm.title, algorithm.kind, mark.exists()) == ("mine.py: Td0", "prediction", False)
    assert {"policy", "gamma", "seed", "max_episode_steps"} <= {setting.name for setting in algorithm.settings}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1\ndef td0(env)\n  pass", "line 2: SyntaxError"),
        ("def td0(env):\n  break", "line 2: SyntaxError"),
        ("def Value_Iteraton(env): pass", "Did you mean value_iteration"),
        ("def Value_Iteration(): pass", r"def Value_Iteration\(env\)"),
        ("class Agent:\n  def sarsa(self): pass", "line 2: sarsa must be a plain def"),
        ("", "no function that is named after an algorithm"),
        ("\0", "null bytes|UTF-8"),
        ("# coding: rot13\n", "not UTF-8"),
        pytest.param(f"class Sarsa:\n  def train(self, env, x={'1+' * 600}1): env.step(0)", "too deeply", id="deep"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(gridlab.Error, match=message):
        load_algorithm(saved(tmp_path, text))


def test_a_default_of_endless_episodes_is_left_to_the_function():
    def sarsa(env, episodes=float("inf")): ...

    assert load_algorithm(sarsa).resolve({})["episodes"] is None


def test_neither_the_package_nor_the_child_imports_a_heavy_library():
    script = "from gridlab.classroom import *; import gridlab.own.child, sys; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numba", "scipy", "PySide6"} & set(modules)
