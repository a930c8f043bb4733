import functools
import inspect
import pickle
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import psutil
import pytest
from PIL import Image

import gridlab
from gridlab.cli import main
from gridlab.experiments import Experiment, setup_for
from tests.own import learners
from tests.own.learners import brittle, hidden, mine, misleading, plan, td0
from tests.own.test_playback import LECTURE, assert_gone

SAMPLES = Path(__file__).parents[1] / "classroom" / "samples"
HEAD = inspect.getsource(learners).partition("def walk")[0]


@pytest.fixture(autouse=True)
def no_child_is_left():
    yield
    commands = psutil.process_iter(["ppid", "cmdline"])
    ours = [one for one in commands if one.info["ppid"] == psutil.Process().pid]
    assert_gone(one.pid for one in ours if "gridlab.own.child" in " ".join(one.info["cmdline"] or ()))


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my work.py").write_text(HEAD)
    return "my work.py"


def command(*words):
    with pytest.raises(SystemExit) as ended:
        main(list(words))
    return ended.value.code


def test_a_seed_is_the_same_alone_among_others_and_on_any_cores():
    alone = [gridlab.run("four-by-three", mine, c=1, seed=seed).curves for seed in range(3)]
    assert len({curves["length"][1:].tobytes() for curves in alone}) == 3
    one, two = (gridlab.compare("four-by-three", mine, c=1, seeds=3, cores=cores) for cores in (1, 2))
    assert list(one.lines()) == list(two.lines())
    for metric in ("rms_error", "return", "length"):
        np.testing.assert_allclose(one.curve("mine", metric).mean, np.mean([it[metric] for it in alone], 0))


def test_stepping_and_rewinding_give_the_same_bits():
    whole, stepper = gridlab.run("four-by-three", mine), gridlab.start("four-by-three", mine)
    for _ in range(30):
        stepper.step("move", 3)
    stepped = stepper.back("episode", 2).finish().result()
    assert stepped.q.tobytes() == whole.q.tobytes()
    assert [it.tobytes() for it in stepped.curves.values()] == [it.tobytes() for it in whole.curves.values()]


def test_a_global_generator_follows_the_seed():
    copy = {}
    exec(HEAD + "def draws(env): return dict.fromkeys(env.states, GENERATOR.random() + choice(range(999)))", copy)
    curve = gridlab.compare("lecture", copy["draws"], seeds=2).curve("draws")
    assert curve.low[-1] < curve.high[-1]
    assert "yield after each" in gridlab.run("lecture", copy["draws"]).summary
    assert gridlab.run("lecture", copy["draws"]).error == gridlab.run("lecture", copy["draws"]).error


def test_the_curve_starts_at_the_functions_own_start_values():
    gaps = 7 - np.array(LECTURE)[np.array(LECTURE) > 0]
    assert gridlab.run("lecture", mine, c=7).curves["rms_error"][0] == pytest.approx(np.sqrt(np.mean(gaps**2)))
    found = gridlab.compare("lecture", mine, c=7, seeds=1, cell=(0, 0), metric="estimate")
    assert found.curve("mine", "estimate").mean[0] == 7


def test_an_iteration_is_an_episode_however_often_it_yields():
    often, seldom, never = (gridlab.run("random-walk", td0, every=every) for every in (1, 7, 10**6))
    assert often.episodes == 10
    assert often.curves["rms_error"].tolist() == seldom.curves["rms_error"].tolist()
    assert often.curves["rms_error"].tolist() == never.curves["rms_error"].tolist()


@pytest.mark.parametrize(("function", "words"), [(hidden, "named Q or V"), (misleading, "V is not the table")])
def test_a_table_that_was_not_seen_gives_no_numbers(function, words):
    result = gridlab.run("random-walk", function)
    found = gridlab.compare("random-walk", function, seeds=2, cell=(0, 3), metric="estimate")
    for curve in (
        result.curves["rms_error"],
        *(found.curve(*found.labels, it).mean for it in ("rms_error", "estimate")),
    ):
        assert np.isnan(curve).tolist() == [True] * 5 + [False]
    assert words in result.summary
    assert words in found.summary
    assert np.isnan(found.scores()[function.__name__][0])


def test_a_planner_from_memory_is_seen_sweep_by_sweep():
    result = gridlab.run("lecture", plan, rounds=6)
    np.testing.assert_allclose(result.curves["delta"][1:], 0.9 ** np.arange(6))
    assert gridlab.compare("lecture", plan, "value-iteration", seeds=2).chart().x_label == "Sweeps"


def test_names_lists_and_every_plot(file):
    runs = mine, functools.partial(mine, c=3), lambda env: mine(env), lambda env: mine(env, c=1), f"{file} c=0.5,2"
    also = ["greedy_value", "policy_value", "bias-variance", "estimates", "squared_error", "first_action"]
    keys = {"also": also, "cell": (2, 0), "first_actions": ["up"], "seeds": 2, "episodes": 6}
    found = gridlab.compare("four-by-three", *runs, "q-learning", **keys)
    assert found.labels == ["mine", "mine c=3", "lambda", "lambda (2)", f"{file} c=0.5", f"{file} c=2", "q-learning"]
    assert len({found.curve(run).mean.tobytes() for run in ("mine", "lambda")}) == 1
    assert all(found.chart(plot, metric or None).series for plot, metric, _ in found.plots())
    assert pickle.loads(pickle.dumps(found)).summary == found.summary


def test_a_shared_setting_may_go_by_the_functions_word_and_a_built_in_keeps_its_name():
    found = gridlab.compare("lecture", mine, "sarsa", lr=[0.1, 0.2], episodes=2, seeds=1)
    assert found.labels == ["mine alpha=0.1", "mine alpha=0.2", "sarsa"]
    assert setup_for("random-walk", [td0, "td0"], {}).runs == ("td0 (own)", "td0")


def test_a_failure_names_its_seed_and_line():
    line = inspect.getsourcelines(brittle)[1] + 2
    with pytest.raises(gridlab.Error, match=rf"Seed 2 of brittle .* line {line}: ZeroDivisionError"):
        gridlab.compare("random-walk", brittle, seeds=6)


def test_cancelling_ends_a_function_that_is_stuck():
    def stuck(env):
        while env.states:
            pass

    cancel = threading.Event()
    assert Experiment(setup_for("lecture", [stuck], {})).run(lambda now: cancel.set(), cancel).done == 0


def test_a_function_of_the_main_module_with_a_neighbour(file):
    Path("helpers.py").write_text(HEAD)
    script = "import gridlab, helpers\nC = 2\ndef f(env): return helpers.mine(env, c=C, gamma=0.9)\n"
    script += "print(gridlab.run('lecture', f).curves['rms_error'].tolist())"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == str(gridlab.run("lecture", mine, c=2).curves["rms_error"].tolist())


def test_a_set_up_with_code_is_not_saved(file, capsys):
    assert command("compare", "lecture", file, "--save", "mine.toml") == 2
    assert "holds no code" in capsys.readouterr().err
    assert not Path("mine.toml").exists()


def test_a_set_up_file_cannot_bring_code(file):
    for keys in (f'runs = ["{file}"]', f'runs = ["mine"]\nown = {{ mine = "{file}" }}'):
        Path("set-up.toml").write_text(f'world = "lecture"\n{keys}\n')
        with pytest.raises(gridlab.Error, match=r"loads no code|Unknown key"):
            gridlab.compare("set-up.toml")


def test_own_settings_are_options(file, capsys):
    assert command("compare", "lecture", f"{file}:mine c=1,2", "q-learning", "--lr", "0.2", "--seeds", "2") == 0
    assert f"{file}:mine c=2,return" in capsys.readouterr().out
    assert command("run", "lecture", file, "--c", "7", "--episodes=1") == 0
    assert "7" in capsys.readouterr().out.replace("\n", ",").replace("7.0", "7").split(",")
    assert command("run", "lecture", file, "--cc", "7") == 2
    assert "--c'" in capsys.readouterr().err.replace("--c?", "--c'").replace("--c,", "--c'")


def test_a_parameter_named_like_a_figures_option_has_a_flag_of_its_own(file, capsys):
    Path("sized.py").write_text("def fill(env, size=1):\n    return [size] * env.observation_space.n\n")
    assert command("run", "lecture", "sized.py", "--size", "700", "--picture", "a.png") == 2
    assert "--own-size" in capsys.readouterr().err
    assert not Path("a.png").exists()
    assert command("run", "lecture", "sized.py", "--own-size", "7", "--size", "300", "--picture", "a.png") == 0
    assert "7" in capsys.readouterr().out.replace("\n", ",").replace("7.0", "7").split(",")
    assert Image.open("a.png").width == 300


@pytest.mark.parametrize("world", ["cliff", "lecture"])
def test_a_built_in_that_replays_the_moves_gives_the_same_numbers(file, world):
    assert command("run", world, file, "--lr", "0.25", "--transitions", "m.csv", "--q", "a.csv", "--gif", "a.gif") == 0
    assert command("run", world, "q-learning", "--alpha", "0.25", "--replay", "m.csv", "--q", "b.csv") == 0
    assert Path("a.csv").read_text() == Path("b.csv").read_text()
    assert Path("a.gif").read_bytes().startswith(b"GIF")


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*--*")), ids=lambda path: path.name)
def test_every_convention_runs(path):
    learns = not path.name.startswith(("policy", "value"))
    curve = gridlab.compare("lecture", path, seeds=2, cores=1, **{"episodes": 8} if learns else {}).curve(path.name)
    assert len(curve.x) == 9 if learns else curve.mean[-1] < 1e-2
    assert np.isfinite(curve.mean[-1])
