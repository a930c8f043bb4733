import pickle
import sys
from collections import Counter

import numpy as np
import pytest

from gridlab.errors import Error
from gridlab.exact import solve
from gridlab.formats.world_file import BUILT_IN, built_in_names, read_world
from gridlab.mdp.model import MDP
from gridlab.problems.grid.rules import compile_world
from gridlab.problems.grid.tile import Tile
from gridlab.problems.grid.world import World
from gridlab.problems.gym_import import load_gym
from gridlab.problems.nested import mdp_from_table

gymnasium = pytest.importorskip("gymnasium")

from gymnasium.envs.toy_text import FrozenLakeEnv  # noqa: E402
from gymnasium.utils.env_checker import check_env  # noqa: E402

from gridlab.problems.gym.export import to_gym  # noqa: E402


def built_in(name):
    return read_world(BUILT_IN / f"{name}.toml")


def values_from_table(table, gamma):
    """Value iteration straight on P."""
    rows = [(s, a, *outcome) for s in table for a in table[s] for outcome in table[s][a]]
    state, action, chance, ahead, reward, ends = map(np.array, zip(*rows, strict=True))
    values = np.zeros(len(table))
    for _ in range(300):
        q = np.zeros((len(table), len(table[0])))
        np.add.at(q, (state, action), chance * (reward + gamma * values[ahead] * ~ends))
        values = q.max(1)
    return values


def assert_same_values(problem, table):
    mdp = compile_world(problem) if isinstance(problem, World) else problem
    values = np.ravel(solve(mdp).values)[: mdp.states]
    assert values[mdp.live] == pytest.approx(values_from_table(table, mdp.gamma)[mdp.live], abs=1e-6)


@pytest.mark.parametrize(
    ("id", "options", "kind"),
    [
        ("FrozenLake-v1", {}, World),
        ("FrozenLake8x8-v1", {}, World),
        ("FrozenLake-v1", {"is_slippery": False, "desc": ["SFH", "SFG"]}, World),
        ("FrozenLake-v1", {"success_rate": 0.8}, World),
        ("FrozenLake-v1", {"reward_schedule": (5, -2, -1)}, MDP),
        ("CliffWalking-v1", {}, World),
        ("CliffWalkingSlippery-v1", {}, World),
        ("Taxi-v4", {}, MDP),
        ("Taxi-v4", {"is_rainy": True}, MDP),
    ],
)
def test_gymnasiums_tables_give_the_same_values(id, options, kind):
    problem = load_gym(id, **options)
    assert isinstance(problem, kind)
    assert_same_values(problem, gymnasium.make(id, **options).unwrapped.P)


@pytest.mark.parametrize(("name", "id"), [("frozen-lake", "FrozenLake-v1"), ("frozen-lake-8x8", "FrozenLake8x8-v1")])
def test_the_built_in_lakes_are_gymnasiums(name, id):
    assert_same_values(built_in(name), gymnasium.make(id).unwrapped.P)
    assert built_in(name).replace(name=id) == load_gym(id)


def test_taxi_there_and_back():
    theirs, mdp = gymnasium.make("Taxi-v4").unwrapped, load_gym("Taxi-v4")
    assert mdp.actions[4] == "pickup"
    ours = to_gym(mdp)
    assert ours.P == theirs.P
    assert ours.initial_state_distrib == pytest.approx(theirs.initial_state_distrib)


@pytest.mark.parametrize(
    ("id", "message"),
    [
        ("Taxi-v3", "Did you mean 'Taxi-v4'"),
        ("frozenlake", "'FrozenLake-v1'"),
        ("CartPole-v1", "no table P"),
        ("", "cannot"),
    ],
)
def test_a_wrong_id_is_named(id, message):
    with pytest.raises(Error, match=message):
        load_gym(id)


@pytest.mark.parametrize("chance", [0.3, 1e-9])
def test_a_fickle_passenger_is_refused(chance):
    with pytest.raises(Error, match="fickle_passenger"):
        load_gym("Taxi-v4", fickle_passenger=True, fickle_probability=chance)


@pytest.fixture
def register(monkeypatch):
    def register(entry_point, **more):
        spec = gymnasium.envs.registration.EnvSpec("Odd-v0", entry_point, **more)
        monkeypatch.setitem(gymnasium.registry, spec.id, spec)
        return spec.id

    return register


def test_a_wrapper_is_refused_wherever_it_is_added(register):
    clipped = gymnasium.wrappers.ClipReward.wrapper_spec(min_reward=0, max_reward=0.5)
    with pytest.raises(Error, match="wrapper ClipReward"):
        load_gym(register(FrozenLakeEnv, additional_wrappers=(clipped,)))
    with pytest.raises(Error, match="wrapper StickyAction"):
        load_gym(register(lambda: gymnasium.wrappers.StickyAction(FrozenLakeEnv(), 0.01)))
    assert load_gym(register(lambda: gymnasium.wrappers.RecordEpisodeStatistics(FrozenLakeEnv()))).shape == (4, 4)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda s, r, ends: (s, r - 0.01, ends), "reward -0.01"),
        (lambda s, r, ends: (s, r, ends or s == 4), "state 4, reward 0 and terminated=True"),
        (lambda s, r, ends: (divmod(s, 4), r, ends), "numbered states"),
    ],
)
def test_a_step_that_departs_from_the_table_is_refused(register, change, cause):
    class Lake(FrozenLakeEnv):
        def step(self, action):
            return *change(*super().step(action)[:3]), False, {}

    with pytest.raises(Error, match=cause):
        load_gym(register(Lake))


def test_other_chances_than_the_tables_are_refused(register):
    class Lake(FrozenLakeEnv):
        def step(self, action):
            _, self.s, reward, ends = self.P[self.s][action][self.np_random.choice(3, p=[0.1, 0.8, 0.1])]
            return self.s, reward, ends, False, {}

    with pytest.raises(Error, match="its probability in P is"):
        load_gym(register(Lake))


def test_a_table_without_a_step_is_all_there_is(register):
    class Bare(gymnasium.Env):
        P = FrozenLakeEnv().P

    assert load_gym(register(Bare)).states == 16


@pytest.mark.parametrize("name", ["cliff", "frozen-lake", "jumps"])
def test_our_own_environments_do_what_their_tables_say(name):
    env = to_gym(built_in(name))
    assert load_gym(env.spec.id).states == env.observation_space.n


def test_a_missing_extra_gives_the_cure(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(Error, match="pip install gymnasium"):
        load_gym("Taxi-v4")


def test_a_table_keeps_rewards_that_differ_and_drops_what_cannot_happen():
    mdp = mdp_from_table([[[(0.25, 0, 1, False), (0.25, 0, 2, False), (0, 0, 9, False), (0.5, 0, 3, True)]]])
    assert mdp.outcomes(0, 0) == [(0.25, 0, 1), (0.25, 0, 2), (0.5, mdp.end, 3)]


@pytest.mark.parametrize(
    ("outcomes", "message"),
    [([], "add up"), ([(1, 0)], "is not \\(probability"), ([(0.5, 0, 0, 0)], "add up"), ([(1, 7, 0, 0)], "not in P")],
)
def test_a_wrong_table_is_named(outcomes, message):
    with pytest.raises(Error, match=message):
        mdp_from_table({0: {0: outcomes}})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", built_in_names())
def test_every_built_in_world_is_a_proper_environment(name):
    world = built_in(name).replace(gamma=0.9)
    env = to_gym(world)
    check_env(env)
    assert gymnasium.make(env.spec.id).unwrapped.P == env.P
    assert_same_values(world, env.P)


def test_steps_follow_the_table():
    tiles = {"C": Tile(reward=-9, restart=True), "G": Tile(reward=1, terminal=True)}
    env = to_gym(World.from_map(". G S\nS . C\n. . .", tiles, slip=0.4))
    expected = {(2, -9, False): 0.3, (3, -9, False): 0.3, (1, 1, True): 0.2, (7, 0, False): 0.2}
    assert {outcome[1:]: outcome[0] for outcome in env.P[4][1]} == pytest.approx(expected)
    env.reset(seed=0)
    seen = Counter()
    for _ in range(4000):
        env.s = 4
        seen[env.step(1)[:3]] += 1 / 4000
    assert seen == pytest.approx(expected, abs=0.03)


def test_paying_on_leaving_takes_one_last_move():
    env = to_gym(World.from_map("S G", {"G": Tile(reward=5, terminal=True)}, pay="leave", step_reward=-1))
    env.reset()
    assert [env.step(1)[:3] for _ in range(2)] == [(1, -1, False), (1, 5, True)]


def test_noise():
    env = to_gym(World.from_map("N", {"N": Tile(reward=3, noise=2)}))
    env.reset(seed=0)
    rewards = [env.step(0)[1] for _ in range(3000)]
    assert (np.mean(rewards), np.std(rewards)) == pytest.approx((3, 2), abs=0.15)


def test_a_limit_truncates_here_and_in_copies():
    env = to_gym(built_in("cliff"), max_episode_steps=2)
    for copy in (env, gymnasium.make(env.spec.id), pickle.loads(pickle.dumps(env))):
        copy.reset()
        assert [copy.step(0)[2:4] for _ in range(2)] == [(False, False), (False, True)]


def test_worlds_of_one_name_keep_their_own_ids():
    ids = [to_gym(World.empty(1, columns, name="迷宫")).spec.id for columns in (2, 3, 2)]
    assert ids[0] == ids[2]
    assert [gymnasium.make(id).observation_space.n for id in ids] == [2, 3, 2]


def test_a_large_table_is_made_as_it_is_read():
    table = to_gym(World.empty(200, 300)).P
    assert not isinstance(table, dict)
    assert (len(table), table[301][2], 60_000 in table) == (60_000, [(1, 601, 0, False)], False)


def test_a_frame_shows_where_the_agent_is():
    env = to_gym(World.from_map(". . #\n. . S"), render_mode="rgb_array")
    env.reset()
    frame = env.render()
    assert (frame.shape, frame.dtype) == ((64, 96, 3), np.uint8)
    assert np.argwhere(frame.sum(2) == 0).mean(0).tolist() == [47.5, 79.5]


@pytest.mark.parametrize("action", [-1, 4, 0.5, "up", None])
def test_a_wrong_action_is_named(action):
    env = to_gym(World.empty(1, 2))
    env.reset()
    with pytest.raises(Error, match="from 0 to 3"):
        env.step(action)


def test_a_world_needs_somewhere_to_start():
    with pytest.raises(Error, match="no cell"):
        to_gym(World.from_map("#"))
