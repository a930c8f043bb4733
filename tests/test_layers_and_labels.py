"""The richer rules of a grid, through tables, Explain, diagnoses, comparisons and Gymnasium."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gridlab
from gridlab import Tile, World
from gridlab.cli import main
from tests.problems.test_richer_grids import GOAL, LOCKED, drawn, made

COIN = World.from_map("S c . G", {"c": Tile(5, once=True), "G": GOAL})
BOTH = LOCKED.resize(1, 5).paint((0, 4), Tile(2, once=True))


def told(world, *actions, **settings):
    run = gridlab.start(world, "q-learning", **settings)
    for action in actions:
        run.steer(action)
    return str(run.explain())


def test_explain_tells_of_doors_keys_and_coins():
    assert "found the red door locked, ended up again in (0, 1)" in told(LOCKED, "right")
    assert "picked up the red key, reached (0, 0) with red key" in told(LOCKED, "left")
    assert "locked" not in told(LOCKED, "left", "right", "right") + told(LOCKED, "up")
    assert "spent" not in told(COIN, "right") + told(COIN.replace(pay="leave"), "right", "right")
    assert "found coin (0, 1) spent" in told(COIN, "right", "right", "left")
    sweeps = gridlab.start(LOCKED, "value-iteration").finish()
    assert "The red door is locked" in str(sweeps.explain((0, 1)))
    assert sweeps.explain("0,1+red").working == ["V(0,1+red) ← 0 + 0.9·1 = 0.9"]
    assert "locked until" in str(sweeps.explain((0, 2)))


@pytest.mark.parametrize("name", gridlab.algorithm_names())
def test_every_algorithm_explains_itself_on_a_world_with_every_rule(name):
    run = gridlab.start(Path(__file__).parent / "formats" / "format1" / "richer.toml", name).step(count=3)
    assert run.explain().heading
    assert run.result().layer("red", "A").values.shape == (2, 4)
    assert "After" in run.result().summary or "Stopped" in run.result().summary


def test_explain_tells_slips_from_gusts():
    row = World.from_map(". S . G", {"G": GOAL})
    assert "slipped backward, reached (0, 0)" in told(row.replace(slip={"back": 1}), "right")
    assert "slipped on the spot" in told(row.replace(slip={"stay": 1}), "right")
    gusty = World.from_map("w . . . G", {"w": Tile(start=True, wind=(0, 1), gust=1), "G": GOAL})
    stories = {told(gusty, "right", seed=seed).splitlines()[-1] for seed in range(8)}
    assert stories == {
        "You chose right, met a gust that made the wind one cell stronger, reached (0, 3) and got 0.",
        "You chose right, met a gust that made the wind one cell weaker, reached (0, 1) and got 0.",
    }


def test_gusts_that_end_alike_are_one_term():
    up = gridlab.start("windy-gusts", "value-iteration", order="synchronous").step().explain((2, 3)).options[0]
    assert up.working == "0.6667·[−1 + 1·0] + 0.3333·[−1 + 1·0] = −1"


@pytest.mark.parametrize(
    ("world", "words"),
    [
        (LOCKED.paint((0, 0), "."), "The door at (0, 2) never opens: there is no red key."),
        (LOCKED.paint_thin_wall((0, 0), "right"), "The door at (0, 2) never opens: no red key can be reached."),
        (COIN.paint_thin_wall((0, 3), "left"), "Thin walls shut off the terminal at (0, 3) from every start."),
    ],
)
def test_what_shuts_the_way_is_named(world, words):
    assert words in gridlab.run(world, "value-iteration").summary


def test_nothing_is_said_of_states_that_nobody_gets_to():
    world = World.from_map("G K S D .", LOCKED.tiles)
    assert "reached" not in gridlab.run(world, "value-iteration").summary


def test_tables_show_one_layer(tmp_path, capsys):
    gridlab.save(BOTH, path := tmp_path / "world.toml")
    with pytest.raises(SystemExit):
        main(["solve", str(path), "--layer", "red,(0,4)", "--policy-table", str(tmp_path / "policy.csv")])
    assert_allclose(np.array(capsys.readouterr().out.split(","), float), [0.81, 0.9, 1, 0, 1])
    assert "0,2,0.0,1.0,0.0,0.0" in (tmp_path / "policy.csv").read_text()
    gridlab.solve(BOTH).to_csv(tmp_path / "first.csv", "q")
    assert [line[:3] for line in (tmp_path / "first.csv").read_text().split()] == ["row", "0,0", "0,1", "0,3", "0,4"]


def test_every_state_is_found_by_each_of_its_names():
    space = BOTH.define("K", Tile(key="black and white", label="A")).space
    for state in range(space.size):
        assert {space.find(name(state)) for name in (space.name, space.label, space.argument, space.key)} == {state}


def test_a_table_holds_in_all_layers_and_a_result_brings_its_own(tmp_path):
    best = gridlab.solve(LOCKED)
    for right in (np.ones((1, 4), int), {(0, col): "right" for col in range(3)}, "row,col,action\n0,0,→\n0,1,→\n0,2,→"):
        values = gridlab.evaluate(LOCKED, right)
        assert (values.value((0, 1)), values.value((0, 1, 1))) == pytest.approx((0, 0.9))
    remembering = {(0, 0): "right", (0, 1): "left", "0,1 with red key": "right", (0, 2): "right"}
    for policy in (best, remembering, np.stack([best.policy, best.layer(1).policy])):
        assert gridlab.evaluate(LOCKED, policy).policy_value == pytest.approx(0.729)
        setup = gridlab.Setup(LOCKED, ["td0"], {"policy": policy, "init": best})
        gridlab.save_setup(setup, tmp_path / "setup.toml")
        run = gridlab.start(LOCKED, "td0", **gridlab.load_setup(tmp_path / "setup.toml").variants()[0].settings)
        assert_allclose(run.result().layer("red").values, [[0.81, 0.9, 1, 0]])
        assert run.result().policy_value == pytest.approx(0.729)
    assert_allclose(gridlab.start(LOCKED, "td0", init=best.values).result().layer(1).values, [[0.81, 0.729, 0, 0]])
    assert gridlab.evaluate(BOTH, gridlab.solve(BOTH.paint((0, 4), "."))).policy_value == pytest.approx(0.729)


@pytest.mark.parametrize("seed", range(40))
def test_exported_moves_replay_to_the_same_numbers(seed, tmp_path):
    world, starts = made(*drawn(seed)), ("painted", "anywhere")[seed % 2]
    run = gridlab.run(world, "q-learning", episodes=6, max_episode_steps=15, starts=starts, seed=seed)
    run.to_csv(path := tmp_path / "moves.csv", "transitions")
    texts = [path.read_text()]
    if world.space.items and starts == "painted":  # the path alone tells the layer
        texts.append("\n".join(line.rpartition(",")[0] for line in texts[0].splitlines()))
    for text in texts:
        assert_array_equal(gridlab.run(world, "q-learning", replay=text).snapshot.q, run.snapshot.q)


def test_typed_episodes_and_tables_may_use_labels():
    for header in ("", "state,action,reward,next_state\n"):
        result = gridlab.run("random-walk", "mc", replay=header + "C,right,0,D\nD,right,0,e\nE,right,1,terminal\n")
        assert result.values[0].tolist() == [0, 0, 0, 1, 1, 1, 0]
    start = gridlab.start("random-walk", "td0", init="E,5\nA,1\nB,2\nC,3\nD,4").result()
    assert start.values[0].tolist() == [0, 1, 2, 3, 4, 5, 0]
    with pytest.raises(gridlab.Error, match=r"line 2: \(0, 2\) is a locked door"):
        gridlab.run(LOCKED, "mc", replay="row,col,action,reward,next_row,next_col\n0,1,right,0,0,2")


def test_a_comparison_names_cells_by_their_labels():
    setup = gridlab.Setup("random-walk", ["td0"], {"episodes": 2}, seeds=2, plot="estimates", cell="B")
    assert gridlab.compare(setup).chart().x_words[1:6] == tuple("ABCDE")
    assert setup.with_world(setup.world.replace(gamma=0.5)).cell == "B"
    assert setup.with_world(setup.world.paint((0, 2), ".")).cell == (0, 2)
    also = ["bias-variance", "estimates", "policy_value"]
    held = gridlab.compare(
        gridlab.Setup(LOCKED, ["sarsa"], {"episodes": 3}, 2, also=also, cell="0,1+red", metric="estimate")
    )
    assert held.chart().levels == (("true value", pytest.approx(0.9)),)
    assert held.chart("estimates").x_label == "Column in row 0, with red key"


def test_a_run_rewinds_through_an_edit():
    run = gridlab.start(LOCKED, "q-learning").step(count=5).edit(LOCKED.replace(slip={"stay": 0.2})).step(count=5)
    q = run.snapshot.q
    assert_array_equal(run.seek("episode", 2).seek("episode", 10).snapshot.q, q)
    with pytest.raises(gridlab.Error, match="keys or coins"):
        run.edit(LOCKED.paint((0, 0), "."))


def test_arrays_hold_every_layer():
    P, R, start, available = gridlab.to_arrays(LOCKED)
    values = gridlab.solve(gridlab.MDP.from_arrays(P, R, 0.9, start, available)).values
    assert_allclose(values, [0.81, 0.729, 0, 0, 0.81, 0.9, 1, 0], atol=1e-6)


def test_gymnasium_observes_and_draws_the_layer():
    pytest.importorskip("gymnasium")
    env = gridlab.to_gym(LOCKED, "rgb_array")
    assert (env.observation_space.n, env.reset(seed=0)[0], env.P[1][1]) == (8, 1, [(1, 1, 0, False)])
    before = env.render()
    assert [env.step(action)[0] for action in (3, 1)] == [4, 5]
    assert [(env.render() != before)[16, x].any() for x in (16, 48, 80, 112)] == [True, False, True, False]
    assert_allclose(gridlab.solve(env.P).values[[1, 5]], [0.729, 0.9], atol=1e-6)
    fenced = gridlab.to_gym(LOCKED.paint_thin_wall((0, 0), "right"), "rgb_array")
    fenced.reset()
    assert set(np.nonzero(fenced.render() != before)[1]) == {30, 31, 32, 33}
