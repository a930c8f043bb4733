"""Small random problems, and their values from trying every policy. It shares no code with the solver."""

import itertools

import numpy as np

from gridlab.errors import Error
from gridlab.mdp.dynamics import ABSENT, ENDED, LIVE, Dynamics, Starts
from gridlab.mdp.model import MDP
from gridlab.mdp.space import Space
from gridlab.problems.grid.rules import compile_world
from gridlab.problems.grid.tile import Tile
from gridlab.problems.grid.world import World

ACTIONS = ["up", "right", "down", "left", "down-right", "up-left", "stay"]


def random_world(rng, rows, columns, actions, gamma):
    """A world with every kind of tile. Rewards are small whole numbers, so that ties and even loops are common."""

    def reward():
        return float(rng.choice([-3, -1, -1, 0, 1, 1, 2]))

    while True:
        tiles = {
            "G": Tile(reward=reward(), terminal=True),
            "X": Tile(reward=reward(), terminal=True),
            "p": Tile(reward=reward()),
            "n": Tile(reward=-1),
            "C": Tile(reward=reward(), restart=True),
            "J": Tile(reward=reward(), jump=(int(rng.integers(rows)), int(rng.integers(columns)))),
            "w": Tile(wind=tuple(rng.integers(-1, 2, 2).tolist())),
        }
        names = [".", "#", "S", *tiles]
        cells = rng.choice(names, (rows, columns), p=rng.dirichlet([4] + [0.7] * len(names[1:])))
        try:
            world = World.from_map(
                "\n".join(map(" ".join, cells)),
                tiles,
                gamma=gamma,
                step_reward=float(rng.choice([0, 0, -1, -1, -0.1])),
                bump_reward=[None, None, -1, 0][rng.integers(4)],
                slip=float(rng.choice([0, 0, 0, 0.2, 2 / 3, 1])),
                pay=str(rng.choice(["enter", "leave"])),
                actions=rng.choice(ACTIONS, actions, replace=False).tolist(),
            )
        except Error:  # a jump into a wall
            continue
        return compile_world(world)


def random_mdp(rng, states, actions, gamma):
    """No grid: chances differ by state and may be 0, and some moves lead back to a start."""
    chance = rng.choice([0.0, 0.0, 1.0, 3.0], (states, actions, 2))
    chance[..., 0] += chance.sum(axis=2) == 0
    size = states, 2 * actions
    d = Dynamics.even(
        next=np.where(rng.random(size) < 0.3, np.arange(states)[:, None], rng.integers(states + 2, size=size)).astype(
            np.int32
        ),
        reward=rng.choice([-2.0, -1.0, -1.0, 0.0, 0.0, 0.0, 1.0], size),
        noise=np.empty((0, 2 * actions)),
        slot=np.arange(2 * actions, dtype=np.int32).reshape(actions, 2),
        chance=chance / chance.sum(axis=2, keepdims=True),
        mix=rng.permutation(states).astype(np.int32),
        status=np.array([LIVE] * states + [ENDED, ABSENT], np.uint8),
        starts=Starts.of(rng.choice(states, 2, replace=False), rng.choice([1, 3], 2)),
    )
    return MDP("random", d, gamma, tuple("abcd"[:actions]), Space(states), np.zeros(states, bool))


def dense(mdp):
    """Chances [state, action, next state] and mean rewards [state, action], with the end as one more state."""
    size = mdp.states + 1, len(mdp.actions)
    chances, rewards = np.zeros((*size, size[0])), np.zeros(size)
    chances[-1, :, -1] = 1
    for s, a in np.ndindex(mdp.states, size[1]):
        for chance, ahead, reward in mdp.outcomes(s, a):
            chances[s, a, ahead] += chance
            rewards[s, a] += chance * reward
    return chances, rewards.round(13)


def closure(edges):
    reach = edges | np.eye(len(edges), dtype=bool)
    for _ in range(len(edges).bit_length()):
        reach = reach @ reach
    return reach


def chain_values(chances, rewards, gamma):
    """The values, with NaN for a gamble between infinities, and a mask of those that are a swinging sum's peak."""
    eye = np.eye(len(rewards))
    if gamma < 1:
        return np.linalg.solve(eye - gamma * chances, rewards), np.zeros(len(eye), bool)
    reach = closure(chances > 0)
    recurrent = (reach <= reach.T).all(axis=1)
    gain, values, swings = np.zeros(len(eye)), np.zeros(len(eye)), np.zeros(len(eye), bool)
    for s in np.flatnonzero(recurrent):
        loop = reach[s]
        if rewards[loop].any() and loop.argmax() == s:
            # gain + bias = reward + chances × bias, with the first bias 0 and the gain in its place
            system = (eye - chances)[loop][:, loop]
            system[:, 0] = 1
            bias = np.linalg.solve(system, rewards[loop])
            gain[loop], bias[0] = bias[0].round(11), 0
            values[loop], swings[loop] = bias - bias.min(), gain[s] == 0
    rest = ~recurrent
    values[rest] = np.linalg.solve((eye - chances)[rest][:, rest], (rewards + chances @ values)[rest])
    gains, loses = reach @ (gain > 0), reach @ (gain < 0)
    values = np.select([gains & loses, gains, loses], [np.nan, np.inf, -np.inf], values)
    return values, (reach @ swings) & ~gains & ~loses


def policy_values(mdp, policy):
    """NaN where there is no value."""
    chances, rewards = dense(mdp)
    policy = np.vstack([policy, policy[:1]])
    mean = (policy * rewards).sum(axis=1).round(13)
    values, swings = chain_values(np.einsum("sa,sat->st", policy, chances), mean, mdp.gamma)
    return np.where(swings, np.nan, values)[:-1]


def best_values(mdp):
    """NaN where there is no value."""
    chances, rewards = dense(mdp)
    states = np.arange(len(rewards))
    settled, peak, gamble = np.full(len(states), -np.inf), np.full(len(states), -np.inf), np.zeros(len(states), bool)
    options = [np.unique(np.c_[chances[s], rewards[s]], axis=0, return_index=True)[1] for s in states]
    for actions in itertools.product(*options):
        values, swings = chain_values(chances[states, actions], rewards[states, actions], mdp.gamma)
        settled = np.fmax(settled, np.where(swings, -np.inf, values))
        peak = np.fmax(peak, np.where(swings, values, -np.inf))
        gamble |= np.isnan(values)
    return np.where((peak > settled + 1e-9) | (gamble & (settled == -np.inf)), np.nan, settled)[:-1]
