import contextlib
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

import gridlab
from gridlab.experiments import Experiment, is_setup, read_setup, shipped_setups, write_setup
from gridlab.formats.world_file import world_text

FIXTURE = Path(__file__).parent / "format1" / "setup.toml"
TABLE = tomllib.loads(FIXTURE.read_text(encoding="utf-8"))
LEAST = 'world = "random-walk"\nruns = ["td0"]\n'


def read(folder, text):
    (folder / "s.toml").write_text(text, encoding="utf-8")
    return read_setup(folder / "s.toml")


def test_format_1_opens_and_runs():
    setup = read_setup(FIXTURE)
    assert (setup.cell, setup.y_range, setup.view, setup.unit) == ((0, 1), (0.1, 2), "error", "move")
    chart = gridlab.compare(setup).chart()
    # The table loses, then wins, so the estimate ends at α.
    assert {s.label: (s.x.tolist(), s.y.tolist()) for s in chart.series} == {
        "TD(0)": ([0.25, 0.5], [0.25, 0.5]),
        "Monte Carlo": ([0.5, 1], [0.5, 1]),
    }
    assert chart.levels == (("true value", pytest.approx(0.5)), ("a quarter", 0.25))
    assert (chart.log_x, chart.log_y, chart.y_range) == (True, True, (0.1, 2))


@pytest.mark.parametrize("name", [FIXTURE, *shipped_setups(), "monte-carlo", "model-or-not"])
def test_a_saved_setup_reads_back_the_same(name, tmp_path):
    setup = gridlab.load_setup(name)
    gridlab.save_setup(setup, tmp_path / "s.toml")
    assert is_setup(tmp_path / "s.toml")
    again = gridlab.load_setup(tmp_path / "s.toml")
    assert world_text(again.world) == world_text(setup.world)  # an MDP equals only itself
    assert again.replace(world=setup.world) == setup


def test_words_stay_words(tmp_path):
    words = "map = 1\n[tiles]\n\"\"\"<b>γ</b>''' \\ {0}"
    setup = gridlab.Setup("cliff", "sarsa", title=words, text=words)
    write_setup(setup, tmp_path / "s.toml")
    assert is_setup(tmp_path / "s.toml")
    assert read_setup(tmp_path / "s.toml") == setup


def test_a_file_holds_its_world_and_its_table(tmp_path):
    gridlab.save(read_setup(FIXTURE).world, tmp_path / "w.toml")
    (tmp_path / "t.csv").write_text(TABLE["settings"]["replay"])
    write_setup(gridlab.Setup(tmp_path / "w.toml", "mc", {"replay": tmp_path / "t.csv"}), tmp_path / "s.toml")
    assert not is_setup(tmp_path / "w.toml")
    (tmp_path / "w.toml").unlink()
    (tmp_path / "t.csv").unlink()
    assert not is_setup(tmp_path / "w.toml")
    assert gridlab.compare(tmp_path / "s.toml", seeds=1).curve("mc", "return").mean[1:].tolist() == [0, 1]


def test_a_world_without_a_grid_is_saved_by_name(tmp_path):
    setup = gridlab.Setup("gym:Taxi-v4", "q-learning")
    write_setup(setup, tmp_path / "s.toml")
    assert read_setup(tmp_path / "s.toml").world.states == 500
    write_setup(gridlab.Setup(setup.world, "sarsa"), tmp_path / "s.toml")
    assert '"gym:Taxi-v4"' in (tmp_path / "s.toml").read_text()


@pytest.mark.parametrize(
    "text",
    [
        'world = "gym:planted:Env-v0"\nruns = ["td0"]',
        'world = "planted.py"\nruns = ["td0"]',
        'world = "other.toml"\nruns = ["td0"]',
        'world = "cliff"\nruns = ["planted.py"]',
        'world = "random-walk"\nruns = ["td0 replay=other.csv"]',
        LEAST + 'settings = { Replay = "other.csv" }',
    ],
)
def test_a_file_names_no_code_and_no_other_file(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("planted.py").write_text("open('ran', 'w').close()")
    Path("other.csv").write_text(TABLE["settings"]["replay"])
    gridlab.save(gridlab.load("cliff"), "other.toml")
    with pytest.raises(gridlab.Error):
        read(tmp_path, text)
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LEAST + "seed = 3", "Did you mean 'seeds'"),
        (LEAST + "seeds = 0", "seeds must be"),
        (LEAST + "format = 2\nnew = 1", "newer GridLab"),
        (LEAST + 'plot = "studdy"', "Did you mean 'study'"),
        (LEAST + 'view = "polcy"', "Did you mean 'policy'"),
        (LEAST + 'also = ["greedy"]', "also: .* 'greedy_value'"),
        (LEAST + "title = 3", "title must be text"),
        (LEAST + "cell = [1, 0]", "not within the 1×7 grid"),
        (LEAST + "cell = [-1, 0]", "cell must be"),
        (LEAST + "y_range = [1, 0]", "y_range must rise"),
        (LEAST + "y_range = [0, nan]", "y_range must be"),
        (LEAST + 'metric = "estimate"', "need a cell"),
        (LEAST + 'metric = "first_action"', "first_actions"),
        (LEAST + 'first_actions = ["lft"]', "Did you mean 'left'"),
        (LEAST + 'against = "n"', "no run gives"),
        (LEAST + "[settings]\nseeds = 3", "stands below"),
        ('world = "clif"\nruns = ["td0"]', "Did you mean 'cliff'"),
        ('runs = ["td0"]\n[world]\nmap = "S Q"', "world: .*Unknown tile"),
        ('world = "cliff"', "'runs' is missing"),
        ('world = "cliff"\nruns = []', "runs is empty"),
        ('map = "S ."', "a world, not a set-up"),
        ("runs = [", "Not valid TOML"),
    ],
)
def test_a_fault_is_named(text, message, tmp_path):
    with pytest.raises(gridlab.Error, match=f"s.toml: .*{message}"):
        read(tmp_path, text)


WORDS = st.sampled_from(["", "td0", "study", "estimates", "1/n", "1:3", "left", "cliff", "alpha", "\n", "nan"])
VALUES = st.recursive(
    WORDS | st.text(max_size=6) | st.integers(-2, 3) | st.integers() | st.floats() | st.booleans() | st.dates(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)
PLACES = [(key,) for key in TABLE] + [("settings", key) for key in ("alpha", "episodes", "replay", "visits", "seed")]


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.sampled_from([*PLACES, *(("world", key) for key in TABLE["world"])]), VALUES)
def test_any_value_anywhere_runs_or_is_refused(tmp_path_factory, place, value):
    table = TABLE | {place[0]: value if len(place) == 1 else TABLE[place[0]] | {place[1]: value}}
    with contextlib.suppress(gridlab.Error):
        experiment = Experiment(read(tmp_path_factory.getbasetemp(), tomlkit.dumps(table)))
        if experiment.total < 50:
            comparison = experiment.run()
            assert comparison.summary
            for plot, metric, _ in comparison.plots():
                comparison.chart(plot, metric)


def test_listing_lessons_loads_nothing_heavy():
    code = (
        "import sys; from gridlab.experiments import *; lessons(); read_setup('cliff-returns');"
        "assert not {'numba', 'scipy', 'PySide6'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
