import numpy as np
import pytest

import gridlab
from gridlab import Tile, World
from gridlab.engine.task import Task
from gridlab.own.answers import Reader
from gridlab.own.env import Env, Stage
from gridlab.own.scenes import scene_of

GOAL = {"G": Tile(reward=10, terminal=True)}


def env_of(world, **settings):
    return Env(Stage(scene_of(Task(world), settings)))


def test_states_leave_out_walls_and_cliffs():
    env = env_of(World.from_map("S # G\n. C .", GOAL | {"C": Tile(reward=-5, restart=True)}))
    assert env.states == [(0, 0), (0, 2), (1, 0), (1, 2)]
    assert env.outcomes((1, 0), "right") == [(1, (0, 0), -5)]
    assert env.outcomes((0, 2), "left") == [(1, (0, 2), 0)]
    assert env.policy((0, 0)) == dict.fromkeys(["up", "right", "down", "left"], 0.25)


def test_a_payment_on_leaving_is_folded_into_the_move_before():
    env = env_of(World.from_map("S G", GOAL, pay="leave", step_reward=-1, gamma=0.5))
    assert env.outcomes((0, 0), "right") == [(1, (0, 1), -1 + 0.5 * 10)]
    assert (env.reset(), env.step("right")) == ((0, 0), ((0, 1), 4, True, False))


def test_steps_follow_the_slip_and_the_noise():
    env = env_of(World.from_map("S G", {"G": Tile(10, noise=2, terminal=True)}, slip=0.3))
    steps = [(env.reset(), env.step("right"))[1] for _ in range(4000)]
    paid = [reward for _, reward, terminated, _ in steps if terminated]
    assert (len(paid) / 4000, np.mean(paid), np.std(paid)) == pytest.approx((0.7, 10, 2), rel=0.05)


def test_misuse_is_explained():
    env = env_of(World.from_map("S . G", GOAL), max_episode_steps=1)
    env.reset()
    assert env.step("right") == ((0, 1), 0, False, True)
    for call, message in [
        (lambda: [env.step("right") for _ in range(2)], r"is over \(terminated\)"),
        (lambda: env.outcomes((2, 0), "up"), r"\(row, col\)"),
        (lambda: env.outcomes([0, 0], "up"), "tuple"),
        (lambda: env.outcomes((0, 0), "rihgt"), "Did you mean 'right'"),
    ]:
        with pytest.raises(gridlab.Error, match=message):
            call()


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (None, "gave nothing"),
        (np.zeros(2), "has the shape"),
        ({0: 1.0}, "neither a state"),
        ({((0, 0), "up"): "one"}, "no number"),
        ({(0, 0): "north"}, "Unknown action"),
        ({((0, 0), 2): 1.0}, "Unknown action"),
    ],
)
def test_other_forms_of_answer_are_explained(result, message):
    with pytest.raises(gridlab.Error, match=message):
        Reader(env_of(World.from_map("S . G", GOAL))).answer(result, ())
