"""The planners against the lecture and the textbooks, sweep by sweep, and at γ = 1."""

import random

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gridlab
from gridlab import Tile, exact
from gridlab.worlds.generators import GENERATORS
from tests.algorithms.cases import PLANNERS, grid, world

OPTIMISERS = [
    ("value-iteration", {}),
    ("value-iteration", {"order": "synchronous"}),
    ("policy-iteration", {}),
    ("policy-iteration", {"order": "synchronous"}),
    ("policy-iteration", {"evaluation_sweeps": 1}),
    ("policy-iteration", {"evaluation_sweeps": 3, "order": "synchronous"}),
]
every_optimiser = pytest.mark.parametrize(("name", "settings"), OPTIMISERS, ids=str)
LECTURE = grid(".59049 .6561 .729 .81 / .6561 .729 0 .9 / .729 .81 .9 1 / .81 .9 1 0")


def takes(result, arrows):
    """The chance that the result's policy gives to each of these arrows."""
    cells = [(r, c, arrow) for r, row in enumerate(arrows.split(" / ")) for c, arrow in enumerate(row) if arrow != "·"]
    return np.array([result.policy[r, c, "↑→↓←".index(arrow)] for r, c, arrow in cells])


def earned(result):
    """What the result's policy really earns."""
    return result.mdp.laid_out(exact.evaluate(result.mdp, np.nan_to_num(result.policy, nan=0.25).reshape(-1, 4)).values)


def test_the_lectures_evaluation():
    stepper, expected = gridlab.start("lecture", "policy-evaluation"), grid("0 0 -1 0 / 0 0 0 0 / 0 0 0 1 / 0 0 1 0")
    assert_allclose(stepper.step().result().values, expected)
    expected[1, 3] = expected[2, 2] = 0.9
    assert_allclose(stepper.step().result().values, expected)
    expected[0, 3] = 0.81
    assert_allclose(stepper.step().result().values, expected)
    assert_allclose(stepper.finish().result().values, expected)


def test_the_lectures_improvement():
    assert (takes(gridlab.run("lecture", "policy-improvement"), "↓↓→↓ / ↓↓·↓ / ↓→↓↓ / ↓→→·") == 1).all()


def test_the_lectures_value_iteration():
    stepper = gridlab.start("lecture", "value-iteration")
    for sweep in range(1, 7):
        assert_allclose(stepper.step().result().values, LECTURE * (0.9 ** (sweep - 1) < LECTURE + 1e-9))
    result = stepper.finish().result()
    assert result.sweeps == 7
    assert_allclose(result.curves["delta"], [np.nan, 1, 0.9, 0.81, 0.729, 0.6561, 0.59049, 0])
    assert takes(result, "↓→→↓ / ↓↓·↓ / ↓↓↓↓ / →→→·").all()


@pytest.mark.parametrize(
    ("source", "name", "settings", "top_row", "within"),
    [
        ("corners", "policy-evaluation", {}, "0 -14 -20 -22", 0.01),
        ("corners", "policy-evaluation", {"order": "synchronous", "sweeps": 10}, "0 -6.1 -8.4 -9.0", 0.05),
        ("corners", "policy-evaluation", {"sweeps": 1}, "0 -1 -1.25 -1.3125", 0),
        ("jumps", "policy-evaluation", {}, "3.3 8.8 4.4 5.3 1.5", 0.05),
        ("jumps", "value-iteration", {}, "22.0 24.4 22.0 19.4 17.5", 0.05),
        ("jumps", "policy-iteration", {}, "22.0 24.4 22.0 19.4 17.5", 0.05),
    ],
)
def test_sutton_and_barto(source, name, settings, top_row, within):
    assert_allclose(gridlab.run(source, name, **settings).values[:1], grid(top_row), atol=within)


def test_berkeleys_sweeps():
    source = gridlab.load("four-by-three").replace(gamma=0.9, step_reward=0)
    stepper = gridlab.start(source, "value-iteration", order="synchronous")
    assert_allclose([stepper.step().result().values[0, 2] for _ in range(3)], [0, 0.72, 0.7848])
    assert_allclose(
        stepper.finish().result().values, grid(".64 .74 .85 1 / .57 # .57 -1 / .49 .43 .48 .28"), atol=0.006
    )


@every_optimiser
def test_russell_and_norvig(name, settings):
    expected = grid(".812 .868 .918 1 / .762 # .660 -1 / .705 .655 .611 .388")
    assert_allclose(gridlab.run("four-by-three", name, **settings).values, expected, atol=1e-3)


@pytest.mark.parametrize(("order", "sweeps"), [("in-place", 17), ("synchronous", 32)])
def test_the_puzzle(order, sweeps):
    assert gridlab.run("puzzle", "value-iteration", order=order).sweeps == sweeps


@every_optimiser
def test_starting_from_all_down_at_gamma_1(name, settings):
    source = gridlab.load("four-by-three").replace(step_reward=-1).paint_arrows(np.s_[:, :], "↓")
    assert_allclose(gridlab.run(source, name, **settings).values, gridlab.solve(source).values, atol=1e-3)


def test_the_first_evaluation_marks_the_cells_that_never_finish():
    source = gridlab.load("four-by-three").replace(step_reward=-1).paint_arrows(np.s_[:, :], "↓")
    stepper = gridlab.start(source, "policy-iteration", order="synchronous")
    assert stepper.step("sweep", 2).result().values[2] == pytest.approx([-2] * 4)
    result = stepper.seek("round", 1).result()
    assert (result.values[2] == -np.inf).all()
    assert "may never finish from (0, 0)" in result.summary


@every_optimiser
def test_the_policy_crosses_a_lake_where_all_safe_moves_tie(name, settings):
    result = gridlab.run(world("S . . . / . T . T / . . . T / T . . G", gamma=1), name, **settings)
    assert_allclose(earned(result), grid("1 1 1 1 / 1 0 1 0 / 1 1 1 0 / 0 1 1 0"))


def test_policy_iteration_stops_on_a_symmetric_grid_and_shows_every_tie():
    result = gridlab.run(world(". . . / . . . / . . G", policy="↓ ↓ ↓ / ↓ ↓ ↓ / → → ."), "policy-iteration")
    assert "did not change" in result.stopped
    assert result.snapshot.best.reshape(3, 3, 4)[:2, :2].reshape(4, 4).tolist() == [[False, True, True, False]] * 4
    assert result.policy[0, 0].tolist() == [0, 0, 1, 0]


@pytest.mark.parametrize("name", PLANNERS)
def test_a_pocket_is_marked_and_not_swept_for_ever(name):
    result = gridlab.run(world(". # . T", gamma=1, step_reward=-1, policy=". . → ."), name)
    assert_allclose(result.values, grid("-inf # -1 0"))
    assert "-inf at (0, 0)" in result.summary


@every_optimiser
def test_a_trapdoor_into_a_pocket_is_avoided(name, settings):
    source = world(". # J . . T", {"J": Tile(jump=(0, 0))}, gamma=1, step_reward=-1)
    assert_allclose(gridlab.run(source, name, **settings).values, grid("-inf # -inf -2 -1 0"))


@every_optimiser
def test_endless_gain_is_marked(name, settings):
    result = gridlab.run(world("p . G .", gamma=1), name, **settings)
    assert_allclose(result.values, grid("inf inf 0 1"))
    assert_allclose(earned(result), result.values)


def test_a_short_evaluation_does_not_sink_for_ever_on_a_tie():
    source = world("S . / z .", gamma=1, step_reward=-1, pay="leave", policy="↑ ↓ / ↑ ↓")
    assert "limit" not in gridlab.run(source, "policy-iteration", evaluation_sweeps=1, sweeps=1000).stopped


def test_a_swinging_sum_is_refused():
    with pytest.raises(gridlab.Error, match=r"no value at \(0, 0\)"):
        gridlab.run(world("p n", gamma=1, policy="→ ←"), "policy-evaluation")


def test_a_free_loop_that_holds_a_wrong_value_is_explained():
    result = gridlab.run(world(". . G", gamma=1), "value-iteration", init=5)
    assert_allclose(result.values, [[5, 5, 0]])
    assert "not the true answer in (0, 0) and (0, 1). At γ = 1 a loop that costs nothing" in result.summary


def test_values_that_go_round_a_loop_stop_the_run():
    result = gridlab.run(world(". .", gamma=1, policy="→ ←"), "policy-evaluation", order="synchronous", init="random")
    assert "cycle" in result.stopped
    assert "not the true answer" in result.summary


@pytest.mark.parametrize("source", [world(". " * 120 + "G"), world(". . H", {"H": Tile(1e-9, terminal=True)}, gamma=1)])
def test_stopping_before_the_values_have_spread_is_explained(source):
    summary = gridlab.run(source, "value-iteration").summary
    assert "θ was met before the values had spread" in summary
    assert "converged" not in summary


def test_an_edit_in_mid_sweep_is_not_taken_for_the_end():
    source = world(". . . G")
    stepper = gridlab.start(source, "value-iteration").step("sweep", 3).step("backup", 2)
    result = stepper.edit(source.paint((0, 0), Tile(reward=5, terminal=True))).finish().result()
    assert_allclose(result.values, [[0, 5, 4.5, 0]])


SINKING = world(". # . T", gamma=1, step_reward=-1, policy=". . → .")


@pytest.mark.parametrize("name", PLANNERS)
@pytest.mark.parametrize("sweeps", [1, 2, 7])
def test_at_gamma_1_sweep_k_holds_the_textbooks_numbers(name, sweeps):
    limited, stepped = gridlab.run(SINKING, name, sweeps=sweeps), gridlab.start(SINKING, name).step("sweep", sweeps)
    assert limited.values.tolist()[0][::2] == stepped.result().values.tolist()[0][::2] == [-sweeps, -1]
    assert "true value is -inf at (0, 0)" in limited.summary


@pytest.mark.parametrize("name", ["value-iteration", "policy-evaluation"])
def test_a_limit_on_the_sweeps_keeps_growing_values_finite(name):
    assert gridlab.run(SINKING, name, sweeps=5000).values[0, 0] == -5000
    assert gridlab.run(world("p .", gamma=1, policy="↑ ←"), name, sweeps=300).values.tolist() == [[300, 301]]
    assert gridlab.run(world("p n", gamma=1, policy="→ ←"), "policy-evaluation", sweeps=1).values.tolist() == [[-1, 0]]


def test_a_value_that_has_become_infinite_stays_so_through_an_edit_elsewhere():
    stepper = gridlab.start(SINKING, "value-iteration").finish().edit(SINKING.paint((0, 3), "G"))
    assert stepper.step().result().values[0, ::2].tolist() == [-np.inf, 1]


def test_a_slow_evaluation_says_why_it_is_slow():
    slow = world("S H", {"H": Tile(terminal=True)}, gamma=1, step_reward=-1, slip=2e-5, policy="↑ .")
    summary = gridlab.start(slow, "policy-iteration").step("sweep", 30).result().summary
    assert "shrinks by only 0.001% a sweep" in summary  # a move ends the episode with chance 1e-5
    assert "about 900,000 sweeps away" in summary  # ln(1e4) / 1e-5


def test_small_values_are_judged_by_their_own_size():
    result = gridlab.run(GENERATORS["frozen lake"](61, 61, 0), "value-iteration")
    assert "This is not the true answer in (0, 0)" in result.summary
    assert "(57%)" in result.summary
    assert "not the true" not in gridlab.run("cliff", "policy-evaluation").summary  # 0.6 off in 65,000


def random_world(rng):
    rows, columns = rng.randint(1, 3), rng.randint(2, 4)
    tiles = {"J": Tile(jump=(0, 0), reward=rng.choice([0, -1])), "w": Tile(wind=(0, 1)), "h": Tile(reward=0.1)}
    cells = [
        [rng.choice("....zz##GXTnJwCS" + "ph" * (rng.random() < 0.3)) for _ in range(columns)] for _ in range(rows)
    ]
    cells[0][0] = "S"
    arrows = "/".join(" ".join(rng.choice("..↑→↓←") for _ in row) for row in cells)
    rules = {"slip": rng.choice([0, 0, 0.2]), "step_reward": rng.choice([0, -0.1, -1]), "policy": arrows}
    rules |= {"pay": rng.choice(["enter", "leave"]), "bump_reward": rng.choice([None, None, -1])}
    return world("/".join(map(" ".join, cells)), tiles, gamma=1, **rules)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "settings"), [*OPTIMISERS, ("policy-evaluation", {"order": "synchronous"})], ids=str)
def test_at_gamma_1_a_planner_stops_and_is_right_or_says_that_it_is_not(name, settings):
    for seed in range(80):
        rng = random.Random(seed)
        source, init = random_world(rng), rng.choice([0, 0, "random"])
        try:
            truth = (gridlab.evaluate if name == "policy-evaluation" else gridlab.solve)(source).values
        except gridlab.Error:
            continue
        result = gridlab.start(source, name, theta=1e-6, init=init, **settings).seek("sweep", 50_000).result()
        assert result.stopped, seed
        assert "overflow" not in result.stopped, seed
        assert np.allclose(result.values, truth, 1e-3, 1e-4, equal_nan=True) or "not the true" in result.summary, seed
