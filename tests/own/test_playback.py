import contextlib
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

import gridlab
from gridlab.engine.process import Moment
from gridlab.engine.task import Task
from gridlab.explain import explain
from gridlab.own import recording, supervisor
from gridlab.own.algorithm import load_algorithm
from gridlab.runs import diagnoses, retrace, snapshot
from gridlab.runs.run import Run
from gridlab.runs.verdict import verdict
from tests.classroom import solutions
from tests.classroom.solutions import saved, solved

# Russell and Norvig, 3rd edition
FOUR_BY_THREE = [[0.812, 0.868, 0.918, 1], [0.762, np.nan, 0.660, -1], [0.705, 0.655, 0.611, 0.388]]
LECTURE = [[0.59049, 0.6561, 0.729, 0.81], [0.6561, 0.729, 0, 0.9], [0.729, 0.81, 0.9, 1], [0.81, 0.9, 1, 0]]
UNSEEDED = """
import random
def td0(env):
    for _ in range(30):
        yield {s: random.SystemRandom().random() for s in env.states}
"""
WITH_A_SLEEPER = """
import os, subprocess, sys
def td0(env):
    sleeper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
    yield {env.states[0]: os.getpid(), env.states[1]: sleeper.pid}
    while True: pass
"""


@pytest.fixture
def begin(tmp_path):
    with contextlib.ExitStack() as runs:

        def begin(text, world="lecture", **settings):
            run = Run(Task(gridlab.load(world)), load_algorithm(saved(tmp_path, text)), settings)
            runs.callback(lambda: run.process.close())
            return run

        yield begin


def at(run, iteration):
    run.aim(Moment(iteration=iteration))
    run.advance(Moment(iteration=iteration))
    return run.process.values.copy()


def assert_gone(pids):
    for pid in map(int, pids):
        with contextlib.suppress(psutil.NoSuchProcess):
            for _ in range(1000):
                if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                    break
                time.sleep(0.02)
            else:
                psutil.Process(pid).kill()
                pytest.fail(f"Process {pid} lives on.")


def test_values_paid_on_leaving_show_the_terminals_true_worth(tmp_path, capsys):
    text = solved("value-iteration", {"THETA = ": "print('hello'); THETA = "})
    result = gridlab.run("four-by-three", saved(tmp_path, text))
    np.testing.assert_allclose(result.values, FOUR_BY_THREE, atol=1e-3)
    assert capsys.readouterr().err == "hello\n"


@pytest.mark.parametrize("text", [solutions.SYNCHRONOUS_Q, solutions.WITH_A_HELPER], ids=["action values", "actions"])
def test_a_plain_return_of_either_other_form_gives_the_values(tmp_path, text):
    result = gridlab.run("lecture", saved(tmp_path, text))
    np.testing.assert_allclose(result.values, LECTURE)
    assert result.policy[2, 3].tolist() == [0, 0, 1, 0]


def test_each_yield_is_a_sweep_and_a_last_return_adds_none(begin):
    run = begin(solved("value-iteration", {"            break": "            return V"}))
    assert at(run, 1).nonzero()[0].tolist() == [11, 14]
    run.finish()
    np.testing.assert_allclose(run.curves.table(7)[1]["delta"][1:], [*0.9 ** np.arange(6), 0])
    assert (
        " ".join(verdict(run)[:2]) == "Stopped after 7 sweeps: Value_Iteration finished. The values equal the optimum."
    )


def test_a_learner_repeats_with_its_seed_and_plots_its_episodes(tmp_path):
    path = saved(tmp_path, solved("td0"))
    first, again, other = (gridlab.run("random-walk", path, episodes=20, seed=seed) for seed in (1, 1, 2))
    assert first.values.tolist() == again.values.tolist() != other.values.tolist()
    assert set(first.curves["return"][1:]) == {0, 1}
    assert set(first.curves["length"][1:] % 2) == {1}


def test_unseeded_code_rewinds_exactly_across_an_edit_and_in_a_twin(begin):
    run = begin(UNSEEDED)
    seen = [at(run, iteration) for iteration in range(5)]
    run.edit(Task(run.task.problem.paint((1, 1), "#")))
    seen += [at(run, iteration) for iteration in range(5, 9)]
    assert seen[4][5] > 0 == seen[5][5]
    for iteration in (2, 7, 0, 8, 3, 5, 8):
        assert at(run, iteration).tolist() == seen[iteration].tolist()
    watcher = retrace.CellWatcher(run, 0)
    watcher.catch_up()
    assert watcher.story().estimates[:9].tolist() == [values[0] for values in seen]
    run.finish()
    assert run.now.iteration == 4 + 30


def test_the_views_of_a_run_work(begin):
    run = begin(solved("q-learning"), "cliff")
    at(run, 3)
    assert snapshot.of_run(run).q.min() < 0
    assert "not recorded" in str(explain(run))
    assert not [*diagnoses.before_play(run), *diagnoses.so_far(run)]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("env.outcomes((9, 9), 'up')", "line 4: '(9, 9)' is not in env.states"),
        ("import sys; sys.exit(3)", "line 4: The code called exit()"),
        ("input()", "line 4: input() has no keyboard"),
        ("td0(env).send(1)", "line 4: TypeError"),
        ("import os; os._exit(7)", "exit status 7"),
        ("yield {(7, 0): 1}", "outside the 4×4 grid"),
    ],
)
def test_a_failure_keeps_the_iterations_before_it_and_names_its_line(begin, line, words):
    run = begin(f"def td0(env):\n    print('γ first')\n    yield {{env.states[0]: 5}}\n    {line}\n")
    run.finish()
    output = run.process.output
    assert (run.now.iteration, run.process.values[0]) == (1, 5)
    assert words in run.process.failure
    assert run.stopped in run.process.failure
    assert output.startswith("γ first\n")
    assert "child.py" not in output
    assert "env.py" not in output


def test_a_run_to_the_end_raises_the_failure(tmp_path):
    with pytest.raises(gridlab.Error, match=r"mine\.py, line 2: ZeroDivisionError"):
        gridlab.run("lecture", saved(tmp_path, "def td0(env):\n    yield {} or 1 / 0"))


def test_runaway_memory_is_stopped(begin, monkeypatch):
    monkeypatch.setattr(supervisor, "MOST_MEMORY", 120 * 2**20)
    run = begin("import time\ndef td0(env):\n    hoard = b'x' * 150 * 2**20\n    time.sleep(30)")
    run.finish()
    assert "more than 120 MiB" in run.process.failure


def test_endless_yields_are_stopped(begin, monkeypatch):
    monkeypatch.setattr(recording, "MOST_YIELDS", 50)
    run = begin("def td0(env):\n    while True: yield {}")
    run.finish()
    assert (run.now.iteration, "Does it ever finish" in run.stopped) == (50, True)


def test_a_flood_of_prints_keeps_its_start_and_its_end(begin):
    run = begin("def td0(env):\n    print('first', 'x' * 10**6, 'last')\n    return {}")
    run.finish()
    output = run.process.output
    assert (output[:5], output[-5:], len(output) < 50_000) == ("first", "last\n", True)


def test_a_stuck_function_lets_go_and_closing_ends_all_its_processes(begin):
    run = begin(WITH_A_SLEEPER)
    pids = at(run, 1)[:2]
    assert not run.advance(seconds=0)
    assert (run.now.iteration, run.stopped) == (1, "")
    run.process.close()
    assert_gone(pids)


def test_the_child_dies_with_its_parent(tmp_path):
    # On Linux, even amid a single operation that never lets another thread run.
    text = WITH_A_SLEEPER.replace("while True: pass", "10**10**9") if sys.platform == "linux" else WITH_A_SLEEPER
    script = f"""
import os, gridlab
run = gridlab.start("lecture", {str(saved(tmp_path, text))!r}).step()._run
print(*run.process.values[:2].astype(int), flush=True)
run.advance(seconds=0.1)
os._exit(0)
"""
    assert_gone(subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.split())
