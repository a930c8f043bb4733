"""Jack's car rental: Sutton and Barto, Example 4.2.

A state is the number of cars at each of two locations in the evening. An action moves cars overnight from the first to
the second, or back if it is negative. Next day's requests and returns are Poisson, and a car that is returned can be
rented from the day after. Cars for which a location has no room disappear.

An outcome is the next state, and its reward is the mean over the days that lead there.
"""

import itertools

import numpy as np

from gridlab.mdp.lines import lines_of
from gridlab.mdp.model import MDP
from gridlab.mdp.names import Named
from gridlab.problems.built_in import BuiltIn
from gridlab.setting import Setting

REQUESTS, RETURNS = (3, 4), (3, 2)


def poisson(mean: float, most: int) -> np.ndarray:
    """The chances of 0 to `most`, where the last stands for that many or more."""
    chances = np.exp(-mean) * np.cumprod([1, *(mean / np.arange(1, most + 60))])
    return np.append(chances[:most], chances[most:].sum())


def day(requests: float, returns: float, room: int) -> tuple[np.ndarray, np.ndarray]:
    """At one location, by [cars in the morning, cars in the evening]: the chance, and the mean number rented."""
    chance, rentals = np.zeros((2, room + 1, room + 1))
    for cars in range(room + 1):
        for rented, asked in enumerate(poisson(requests, cars)):
            left = cars - rented
            evenings = asked * poisson(returns, room - left)
            chance[cars, left:] += evenings
            rentals[cars, left:] += evenings * rented
    return chance, rentals / chance


def car_rental(cars: int, moves: int, rent: float, cost: float) -> MDP:
    states, actions = list(itertools.product(range(cars + 1), repeat=2)), np.arange(-moves, moves + 1)
    first, second = np.array(states).T
    state, action = np.nonzero((actions <= first[:, None]) & (-actions <= second[:, None]))
    moved = actions[action]
    mornings = np.minimum(first[state] - moved, cars), np.minimum(second[state] + moved, cars)

    # The two locations' days are independent. These tables are by [state and action, first evening, second evening].
    (chance_1, rented_1), (chance_2, rented_2) = map(day, REQUESTS, RETURNS, (cars, cars))
    chance = chance_1[mornings[0], :, None] * chance_2[mornings[1], None, :]
    rented = rented_1[mornings[0], :, None] + rented_2[mornings[1], None, :]
    reward = rent * rented - cost * abs(moved)[:, None, None]

    n = len(states)
    lines = lines_of(state.repeat(n), action.repeat(n), np.tile(range(n), len(state)), chance.ravel(), reward.ravel())
    space = Named(states, axes=["cars at first location", "cars at second location"])
    start = (first == cars // 2) & (second == cars // 2)
    never_move = np.tile(actions == 0, (n, 1)).astype(float)
    return MDP.from_lines(lines, space, actions.tolist(), 0.9, start.astype(float), policies={"policy": never_move})


PROBLEM = BuiltIn(
    "Jack's car rental",
    car_rental,
    (
        Setting("cars", "Cars", "How many cars a location has room for.", 20, int, 1, 25),
        Setting("moves", "Moves", "How many cars can be moved in a night.", 5, int, 0, 10),
        Setting("rent", "Rent", "What a rental earns.", 10.0, float, 0, 1e6),
        Setting("cost", "Cost of a move", "What it costs to move one car.", 2.0, float, 0, 1e6),
    ),
    preview={"cars": 11, "moves": 3},
)
