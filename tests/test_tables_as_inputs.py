"""Policies and start values that are arrays, dicts, results and files."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import gridlab
from gridlab import MDP, Tile, World
from gridlab.algorithms import catalogue
from gridlab.classroom import check_table
from gridlab.cli import main
from gridlab.runs.choice import Choice, captions
from tests.algorithms.cases import taken

RACING = {
    "cool": {"slow": [(1, "cool", 1)], "fast": [(0.5, "cool", 2), (0.5, "warm", 2)]},
    "warm": {"slow": [(0.5, "cool", 1), (0.5, "warm", 1)], "fast": [(1, "overheated", -10)]},
}
CAR = MDP.from_function("cool", lambda state: RACING.get(state, {}), gamma=0.5)
GOAL = {"G": Tile(reward=1, terminal=True)}
GRID = World.from_map("S . .\n. # G", GOAL, slip=0.2, step_reward=-0.1)
LINE = World.from_map("S . G", GOAL, actions=("left", "right"), gamma=0.5)
CHANCES = np.random.default_rng(0).dirichlet(np.ones(4), GRID.shape)
MOVE = "row,col,action,reward,next_row,next_col\n0,0,right,0,0,1\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def worth(world, policy):
    """By one linear solve."""
    P, R, _, available = gridlab.to_arrays(world)
    policy = np.reshape(policy, R.shape) * available
    return np.linalg.solve(np.eye(len(P)) - world.gamma * np.einsum("sa,sat->st", policy, P), (policy * R).sum(1))


def flat(values):
    return np.nan_to_num(values).ravel()


def test_any_array_is_evaluated():
    assert flat(gridlab.evaluate(GRID, CHANCES).values) == pytest.approx(worth(GRID, CHANCES))
    swept = gridlab.run(GRID, "policy-evaluation", policy=CHANCES, theta=1e-9)
    assert flat(swept.values) == pytest.approx(worth(GRID, CHANCES))
    numbers = CHANCES.argmax(-1)
    assert flat(gridlab.evaluate(GRID, numbers).values) == pytest.approx(worth(GRID, np.eye(4)[numbers]))


@pytest.mark.parametrize(
    "policy",
    [
        {"cool": "fast", "warm": "slow"},
        {"cool": {"fast": 1}, "warm": [1, 0]},
        {"cool": 1, "warm": 0},
        [1, 0, 0],
        "state,action\nwarm,slow\ncool,fast\n",
        "cool fast\nwarm slow\n",
        "sep=;\nState;Fast;Slow\ncool;100%;\nwarm;0;1\n;;\n",
    ],
)
def test_each_form_of_a_policy(policy):
    assert gridlab.evaluate(CAR, policy).values == pytest.approx([3.5, 2.5, 0])


def test_a_result_is_matched_by_names():
    other = MDP.from_function("warm", lambda state: dict(reversed(RACING.get(state, {}).items())), gamma=0.5)
    assert gridlab.evaluate(other, gridlab.solve(CAR)).value("cool") == pytest.approx(3.5)
    turned = GRID.replace(actions=GRID.actions[::-1])
    assert flat(gridlab.evaluate(turned, gridlab.solve(GRID)).values) == pytest.approx(flat(gridlab.solve(GRID).values))


@pytest.mark.parametrize("excel", [False, True])
@pytest.mark.parametrize("world", [GRID, CAR, "four-by-three", MDP.from_arrays(*gridlab.to_arrays(CAR)[:2])])
def test_exported_tables_are_read_back(world, excel):
    first = gridlab.run(world, "q-learning", episodes=3, max_episode_steps=30, init="random")
    for table in ("policy", "values", "q"):
        first.to_csv(f"{table}.csv", table, excel)
    assert gridlab.evaluate(world, "policy.csv").policy_value == pytest.approx(first.policy_value)
    for source in (first, first.values, Path("values.csv")):
        np.testing.assert_array_equal(gridlab.start(world, "td0", init=source).result().values, first.values)
    for source in (first, first.q, "q.csv"):
        np.testing.assert_array_equal(gridlab.start(world, "sarsa", init=source).result().q, first.q)


def test_a_large_exported_table_is_read_back():
    world, values = World.empty(200, 200), np.random.default_rng(0).normal(size=(200, 200))
    gridlab.start(world, "value-iteration", init=values).result().to_csv("v.csv", excel=True)
    np.testing.assert_array_equal(gridlab.start(world, "value-iteration", init="v.csv").result().values, values)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"policy": {"cool": "fast"}}, "says nothing of state warm"),
        ({"policy": {"cool": "fsat"}}, "in state cool: Unknown action 'fsat'. Did you mean 'fast'"),
        ({"policy": [[0.5, 0.4], [1, 0], [0, 0]]}, "state cool add up to 0.9"),
        ({"policy": [[1, 0], [-1, 2], [0, 0]]}, "state warm has -1 for slow"),
        ({"policy": [0, 2, 0]}, "state warm has 2"),
        ({"policy": np.ones((2, 3))}, r"shape is \(2, 3\)"),
        ({"policy": "state,slow,fast\ncool,1,x\n"}, "line 2, state cool, action fast: 'x' is no number"),
        ({"policy": "optimla"}, "Did you mean 'optimal'"),
        ({"policy": "gone.csv"}, "Cannot read gone.csv"),
        ({"behaviour": [0, 0, 0]}, "never goes fast in state cool"),
        ({"init": [1, 2, 3]}, "state overheated has 3, but it is a terminal"),
        ({"init": {"cool": 1}}, "state warm has no number"),
        ({"init": [[1, np.inf], [0, 0], [0, 0]]}, "state cool has inf for fast"),
    ],
)
def test_bad_input_is_named(settings, words):
    with pytest.raises(gridlab.Error, match=words):
        gridlab.run(CAR, "off-policy-td", **settings)


def test_one_update_of_a_given_table():
    assert gridlab.run(CAR, "value-iteration", init="cool 2\nwarm 1\n", order="synchronous", sweeps=1).values == (
        pytest.approx([2.75, 1.75, 0])
    )
    stepper = gridlab.start(LINE, "td0", init="2  8  G\n", alpha=0.5, replay=MOVE).step("move")
    assert "2 + 0.5·[0 + 0.5·8 − 2] = 3" in repr(stepper.explain())
    assert stepper.back("move").result().values.tolist() == [[2, 8, 0]]
    q = [[[1, 2], [6, 4], [0, 0]]]
    assert gridlab.run(LINE, "q-learning", init=q, alpha=0.5, replay=MOVE).q[0, 0].tolist() == [1, 2.5]
    assert gridlab.start(LINE, "td0", init=q).result().values.tolist() == [[1.5, 5, 0]]
    assert gridlab.start(LINE, "value-iteration", init=q).result().values.tolist() == [[2, 6, 0]]


def test_a_behaviour_table_gives_the_weights():
    policy, behaviour = [[[0.2, 0.8]] * 3], [[[0.6, 0.4]] * 3]
    stepper = gridlab.start(LINE, "off-policy-td", policy=policy, behaviour=behaviour, init=1, replay=MOVE).finish()
    assert stepper.result().values[0, 0] == pytest.approx(2 * 0.5)
    assert "π / b = 0.8 / 0.4" in str(stepper.explain())


@pytest.mark.parametrize("name", list(catalogue()))
def test_a_table_runs_as_the_same_painted_policy_and_number(name):
    painted = LINE.replace(policy="→0.75←0.25 → .", behaviour="→0.625← →0.625← .")
    tables = {"policy": painted.chances("policy"), "behaviour": painted.chances("behaviour"), "init": [[2, 2, 0]]}
    names = {setting.name for setting in catalogue()[name].settings}
    short = {"episodes": 4} if "episodes" in names else {}
    given = gridlab.run(LINE, name, **short, **{key: table for key, table in tables.items() if key in names})
    expected = gridlab.run(painted, name, **taken(name, init=2), **short)
    np.testing.assert_array_equal(given.values, expected.values)
    assert pickle.loads(pickle.dumps(given)).settings == given.settings


def test_edits_during_a_run():
    best = gridlab.solve(GRID)
    stepper = gridlab.start(GRID, "td0", policy=best, init=best, episodes=4).step()
    before = stepper.result().values
    with pytest.raises(gridlab.Error, match=r"says nothing of \(1, 1\)"):
        stepper.edit(GRID.paint((1, 1), "."))
    assert stepper.edit(GRID.paint((0, 1), "G")).finish().result().values[0, 1] == 0
    np.testing.assert_array_equal(stepper.seek("episode", 0).result().values, best.values)
    assert stepper.step().result().values[0, 0] == before[0, 0]


def test_comparisons_and_saved_setups_hold_their_tables():
    best = gridlab.solve(GRID)
    best.to_csv("best.csv", "policy")
    runs = "td0 policy=best.csv,mine,uniform", "q-learning"
    comparison = gridlab.compare(GRID, *runs, tables={"mine": CHANCES}, init=best, episodes=3, seeds=2, cores=1)
    assert comparison.labels == ["td0 policy=best.csv", "td0 policy=mine", "td0 policy=uniform", "q-learning"]
    assert comparison.curve("td0 policy=best.csv").mean[0] == pytest.approx(0, abs=1e-6)
    Path("best.csv").unlink()
    for _ in range(2):
        gridlab.save_setup(comparison.setup, "setup.toml")
        assert [*gridlab.compare("setup.toml", cores=1).lines()] == [*comparison.lines()]
    listed = gridlab.Setup(GRID, ["td0"], {"policy": [CHANCES, best.policy], "init": np.array([0.0, 1.0])})
    assert [variant.label for variant in listed.variants()][1:3] == [
        "td0 policy=table init=1",
        "td0 policy=table-2 init=0",
    ]


@pytest.mark.parametrize(
    "keys",
    [
        'runs = ["td0 policy = best.csv"]',
        'runs = ["td0"]\n[settings]\npolicy = ["uniform", "best.csv"]',
        'runs = ["td0 policy=mine"]\n[tables]\nmine = "best.csv"',
    ],
)
def test_a_setup_reads_no_other_file(keys):
    gridlab.solve("lecture").to_csv("best.csv", "policy")
    Path("setup.toml").write_text(f'world = "lecture"\n{keys}\n')
    with pytest.raises(gridlab.Error, match="names no other file"):
        gridlab.load_setup("setup.toml")


def test_labels_bring_their_tables_along():
    td0 = catalogue()["td0"]
    choices = [Choice(td0, {"policy": td0.setting("policy").check(one)}) for one in (CHANCES, "uniform")]
    assert captions(choices) == ["TD(0), policy: table", "TD(0), policy: uniform"]
    setup = gridlab.Setup(GRID, [td0.label(given, given) for _, given in choices])
    assert [variant.settings for variant in setup.variants()] == [given for _, given in choices]


@pytest.mark.parametrize(
    "words",
    [
        "solve lecture --policy best.csv --policy-table best.csv",
        "run lecture q-learning --init best.csv --q best.csv",
        "compare lecture td0 --policy best.csv --csv best.csv",
    ],
)
def test_the_command_line_reads_tables_and_does_not_overwrite_them(words, capsys):
    gridlab.solve("lecture").to_csv("best.csv", "policy")
    with pytest.raises(SystemExit, match="0"):
        main(["solve", "lecture", "--policy", "best.csv", "--values", "v.csv"])
    assert check_table("v.csv", "lecture").passed
    with pytest.raises(SystemExit, match="2"):
        main(words.split())
    assert "is read here" in capsys.readouterr().err
