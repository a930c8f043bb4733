"""Learning with linear features: each rule against arithmetic, and against the table that one-hot features are."""

import random

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import gridlab
from gridlab import jit
from gridlab.engine.features import measuring
from gridlab.engine.task import Task
from gridlab.explain import explain
from gridlab.problems.table import Table
from gridlab.runs import retrace
from gridlab.runs.plots import Track
from tests.algorithms.cases import SLIPPERY, begin, finished, seek, short, state_of, table, world

NAMES = ["mc", "td0", "n-step-td", "off-policy-td", "sarsa", "q-learning"]
KINDS = ["blocks", "tiles", "polynomial", "fourier"]
ROW = world("S . . G", gamma=0.5, policy="→ → → .")
X = np.array([[[1, 0], [1, 1], [0, 2], [5, 5]]], float)  # the terminal's are ignored
WALK = table([0, 4, 1, 2, 2, 8, 3])


def one_hot(source):
    shape = gridlab.load(source).shape
    return np.eye(np.prod(shape)).reshape(*shape, -1)


@pytest.mark.parametrize(
    ("name", "settings", "weights"),
    [
        # δ = 4, so w = (1, 0). δ = 2 + 0 − 1, so w = (1.25, 0.25). δ = 8 − 0.5.
        ("td0", {}, [1.25, 0.25 + 0.25 * 7.5 * 2]),
        # Backwards, G = 8, 6 and 7: w = (0, 4), then (0.5, 4.5), then δ = 7 − 0.5.
        ("mc", {}, [0.5 + 0.25 * 6.5, 4.5]),
        # G = 4 + 1 + 0: w = (1.25, 0). G = 2 + 4: δ = 4.75, w = (2.4375, 1.1875). δ = 8 − 2.375.
        ("n-step-td", {"n": 2}, [2.4375, 1.1875 + 0.25 * 5.625 * 2]),
        # ρ = 4, so αρ = 1: w = (4, 0). δ = 2 − 4: w = (2, −2). δ = 8 + 4.
        ("off-policy-td", {"form": "book"}, [2, -2 + 12 * 2]),
        # δ = 16: w = (4, 0). δ = 4·2 − 4: w = (5, 1). δ = 4·8 − 2.
        ("off-policy-td", {"form": "lecture"}, [5, 1 + 0.25 * 30 * 2]),
    ],
)
def test_prediction_on_a_tiny_episode(name, settings, weights):
    result = gridlab.run(ROW, name, features=X, alpha=0.25, replay=WALK, **settings)
    assert_allclose(result.weights, weights)
    assert_allclose(result.values[0], [*(X[0, :3] @ weights), 0])


@pytest.mark.parametrize(("name", "target"), [("q-learning", 0 + 0.5 * 1), ("sarsa", 0 + 0.5 * 0)])
def test_control_on_a_tiny_episode(name, target):
    """Right pays 4, so w(→) = (1, 0). Then left, to a cell where right is worth 1 and up, which follows, 0."""
    result = gridlab.run(ROW, name, features=X, alpha=0.25, replay=table([0, 4, 1, 0, 0, 0, 0]), steps=2)
    weights = dict(zip(result.actions, result.weights.T.tolist(), strict=True))
    assert weights == {"right": [1, 0], "left": [0.25 * target] * 2, "up": [0, 0], "down": [0, 0]}
    assert_allclose(result.q[0, :3], X[0, :3] @ result.weights)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("source", [SLIPPERY, "four-by-three", "student"], ids=["slippery", "exits", "uneven"])
@pytest.mark.parametrize("settings", [{"alpha": 0.3, "init": "random"}, {"alpha": "1/n", "alpha_power": 0.8}], ids=str)
def test_one_hot_features_give_the_very_numbers_of_the_table(name, source, settings):
    plain, linear = (
        gridlab.run(source, name, features=features, **short(name, 60, **settings))
        for features in ("table", one_hot(source))
    )
    for part in ("values", "q", "policy"):
        assert_array_equal(getattr(linear, part), getattr(plain, part))
    assert_array_equal(linear.curves["return"], plain.curves["return"])
    assert_allclose(linear.curves["rms_error"], plain.curves["rms_error"], rtol=1e-9)
    assert plain.weights is None


def test_one_hot_features_owe_to_cuts_what_the_table_does():
    runs = (finished(SLIPPERY, "mc", features=x, **short("mc", 30)) for x in ("table", one_hot(SLIPPERY)))
    assert_allclose(*(moved := [run.process.moved_by_cuts() for run in runs]), atol=1e-12)
    assert moved[0].any()


def test_with_one_over_n_a_block_holds_the_mean_of_its_returns():
    result = gridlab.run(ROW, "mc", features="blocks", blocks=2, replay=WALK)
    assert_allclose(result.weights, [(7 + 6) / 2, 8])


@pytest.mark.parametrize("name", ["td0", "q-learning"])
@pytest.mark.parametrize("kind", [*KINDS, "matrix"])
def test_the_error_curve_is_the_error_of_the_whole_table(name, kind):
    features = sparse.random_array((121, 400), density=0.01, rng=0) if kind == "matrix" else kind
    settings = {"features": features, "episodes": 40, "max_episode_steps": 9, "starts": "anywhere", "init": 0.5}
    source = world("/".join([". " * 11] * 5 + ["G " + ". " * 10] + ["# . " * 5 + "X"] * 5), step_reward=-0.1)
    curve, run = gridlab.run(source, name, **settings).curves["rms_error"], begin(source, name, **settings)
    for episode, error in enumerate(curve):
        run.advance(run.goal("episode", episode))
        assert error == pytest.approx(
            np.sqrt(np.mean((run.process.values - run.process.truth)[run.process.counted] ** 2))
        )


def test_where_an_update_moves_too_many_cells_the_curve_has_gaps_and_no_wrong_number():
    side = int(measuring.MOST_GROUPS**0.5) + 2
    source = world("/".join(["S " + ". " * (side - 2) + "G"] + [". " * side] * (side - 1)), step_reward=-1)
    run = finished(source, "q-learning", features="fourier", degree=1, episodes=200, max_episode_steps=10)
    track = Track.of(run)
    assert 2 < len(track.iterations) < 10
    assert "measured only" in run.process.note
    for episode, error in zip(track.iterations, track.curves["rms_error"], strict=True):
        assert seek(run, "episode", episode).process.error()[0] == pytest.approx(error)


@pytest.mark.parametrize(("name", "alpha"), [("mc", "1/n"), ("q-learning", 0.1)])
def test_interpreted_and_compiled_give_the_same_bits(name, alpha, monkeypatch):
    def story(pace):
        monkeypatch.setattr(jit.Pace, "forced", pace)
        run = finished(SLIPPERY, name, features="tiles", **short(name, 5, alpha=alpha))
        return state_of(run), str(explain(run))

    assert story("interpreted") == story("compiled")


@pytest.mark.parametrize("name", NAMES)
def test_rewinding_is_exact_across_edits_and_steered_moves(name):
    run, rng, seen = begin(SLIPPERY, name, features="tiles", **short(name, 40)), random.Random(0), {}
    for move in range(60):
        if move % 13 == 12:
            run.edit(Task(run.task.problem.paint((0, rng.choice([1, 2])), rng.choice("#.G"))))
        if move % 20 == 10 and name == "td0":
            run.steer("down")
        run.advance(run.goal("move", run.now.step + 1))
        seen[run.now.step] = state_of(run)[2], explain(run).working
    edited = {event.step for event in run.history.events if event.packed}
    for step in rng.sample(sorted(seen.keys() - edited), 20):
        assert (state_of(seek(run, "move", step))[2], explain(run).working) == seen[step]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("source", "name"), [("random-walk-1000", "td0"), ("random-walk-1000", "mc"), ("lecture", "sarsa")]
)
def test_the_defaults_learn(source, name, kind):
    errors = gridlab.run(source, name, features=kind).curves["rms_error"]
    assert errors[-50:].mean() < 0.6 * errors[0]


def test_built_in_features_are_what_their_names_say():
    def made(kind, **settings):
        return gridlab.run(world(". . . . . . / . . . . . ."), "td0", features=kind, episodes=0, **settings).features

    assert made("blocks", blocks=3).argmax(2).tolist() == [[0, 0, 1, 1, 2, 2], [3, 3, 4, 4, 5, 5]]
    tiles = made("tiles", tilings=4, blocks=2)[0]
    assert set(tiles.ravel()) == {0, 0.5}
    assert_allclose(np.diag(shared := tiles @ tiles.T), 1)
    assert 1 > shared[0, 1] > shared[0, 2] > shared[0, 3] == 0
    u, fourier, powers = np.arange(6) / 5, made("fourier", degree=2)[0], made("polynomial", degree=2)[0]
    assert_allclose(fourier[:, :3] / fourier[0, 0], np.cos(np.pi * np.outer(u, range(3))), atol=1e-14)
    assert_allclose(powers[:, :3] / powers[0, 0], np.vander(2 * u - 1, 3, increasing=True))
    assert (made("fourier") ** 2).sum(2).mean() == pytest.approx(1)


def test_an_array_may_give_each_layer_its_features():
    world = gridlab.load("key-and-door")
    one_hot = np.eye(2 * np.prod(world.shape)).reshape(2, *world.shape, -1)
    table, linear = (gridlab.run(world, "q-learning", episodes=20, features=it) for it in ("table", one_hot))
    assert np.nanmax(table.layer(1).values) > 0
    np.testing.assert_array_equal(linear.layer(1).q, table.layer(1).q)


def test_each_layer_has_features_of_its_own():
    source = world("S c . G", {"c": gridlab.Tile(reward=1, once=True)})
    result = gridlab.run(source, "td0", features="blocks", episodes=5)
    assert [result.layer(k).features[0, 0].tolist() for k in range(2)] == [[1, 0, 0, 0], [0, 0, 1, 0]]


@pytest.mark.parametrize("kind", KINDS)
def test_a_start_value_holds_with_any_features(kind):
    result = gridlab.run("lecture", "sarsa", features=kind, init=3, episodes=0)
    assert_allclose(result.q[result.mdp.live.reshape(4, 4)], 3)


def test_explain_gives_each_weight_and_where_the_step_spreads():
    run = begin(ROW, "td0", features=X, alpha=0.25, replay=WALK)
    told = explain(seek(run, "move", 2))
    assert told.rule == "w ← w + α·[R + γ·V(S′) − V(S)]·x(S)"
    assert told.working == [
        "V(0,1) = 1·1 + 0·1 = 1",
        "δ = 2 + 0.5·0 − 1 = 1",
        "α·δ = 0.25·1 = 0.25",
        "w₁ ← 1 + 0.25·1 = 1.25",
        "w₂ ← 0 + 0.25·1 = 0.25",
        "V(0,1) = 1.25·1 + 0.25·1 = 1.5",
    ]
    assert told.spread.tolist() == [0.25, 0.5, 0.5, 0]
    assert retrace.origin(run, 1, 1.0, told.update) == 1  # the update of another cell made that value


def test_the_weights_do_not_pass_for_actions_in_explain():
    told = explain(seek(begin(ROW, "q-learning", features=X, replay=WALK), "move", 2))
    assert len(told.options) == 4


def test_too_large_a_step_is_named_and_ends_the_run():
    result = gridlab.run(ROW, "td0", features=10 * X, alpha=1)
    assert np.isfinite(result.weights).all()
    assert "overflowed" in result.stopped
    assert "α·x·x = 400" in result.summary
    assert "triad" not in result.summary


@pytest.mark.parametrize(
    ("features", "words"),
    [
        (np.ones((4, 3, 2)), r"should be \(1, 4, n\)"),
        (np.ones((1, 4, 0)), "at least one"),
        (X * np.nan, "must be a number"),
        ({"a": 1}, "must be an array"),
        ("fourrier", "fourier"),
        ("a,b\n1,2\n", "header is missing"),
        ("row,col,x\n0,0,1\n0,1,1\n", r"nothing of \(0, 2\)"),
        ("row,col,x\n0,0,1\n0,0,1\n", "line 3"),
        ("row,col,x\n0,0,one\n", "line 2"),
    ],
)
def test_features_that_do_not_fit_are_refused(features, words):
    with pytest.raises(gridlab.Error, match=words):
        gridlab.run(ROW, "td0", features=features)


def test_too_many_features_are_refused_before_they_are_made():
    with pytest.raises(gridlab.Error, match="limit"):
        gridlab.run(world("/".join([". " * 100] * 100)), "td0", features="fourier", degree=99)


def test_a_spreadsheet_gives_the_same_features(tmp_path):
    (tmp_path / "x.csv").write_bytes("Row;Col;near;far\r\n0;2;;2,0\r\n0;0;1;\r\n0;1;1;1\r\n;;;\r\n".encode("utf-8-sig"))
    for features in (tmp_path / "x.csv", sparse.csr_array(X[0]), X.tolist()):
        assert_array_equal(gridlab.run(ROW, "td0", features=features, episodes=0).features[0, :3], X[0, :3])


def test_a_set_up_holds_a_matrix(tmp_path):
    for source, x in (ROW, X), ("racing-car", np.array([[1.5], [2], [0]])):
        first = gridlab.compare(source, "td0", "mc", features=x, seeds=2, episodes=5)
        gridlab.save_setup(first.setup, tmp_path / "setup.toml")
        assert gridlab.compare(tmp_path / "setup.toml").scores() == first.scores()


def test_a_problem_keeps_its_own_features_in_the_window_and_in_a_file(tmp_path):
    baird = gridlab.load("baird")
    gridlab.save(baird, tmp_path / "baird.toml")
    for source in (baird, Table.of(baird), tmp_path / "baird.toml"):
        result = gridlab.run(source, "td0", episodes=0)
        assert result.weights.tolist() == [1, 1, 1, 1, 1, 1, 10, 1]
        assert result.values.tolist() == [3] * 6 + [12]
    assert gridlab.run(baird, "td0", features="table", episodes=0).weights is None
    assert Table.of(baird) != Table.of(baird.with_features(np.eye(7)))


def test_baird_diverges_by_default_and_not_without_any_part_of_the_triad():
    result = gridlab.run("baird", "off-policy-td")
    assert result.error > 10 * result.curves["rms_error"][0]
    assert "deadly triad" in result.summary
    assert "overshoot" not in result.summary
    others = (
        ("off-policy-td", {"features": "table", "init": 5}),
        ("td0", {}),
        ("off-policy-td", {"policy": "uniform", "behaviour": "uniform"}),
    )
    for name, settings in others:
        calm = gridlab.run("baird", name, alpha=0.01, episodes=50, **settings)
        assert calm.error < calm.curves["rms_error"][0]
        assert "triad" not in calm.summary
