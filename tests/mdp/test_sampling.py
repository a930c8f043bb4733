from fractions import Fraction
from itertools import accumulate
from types import SimpleNamespace

import numpy as np
import pytest

import gridlab
from gridlab.mdp.sampling import Guide, draw_action, draw_move, from_generator

DRAWS = [0.0, 1 - 2.0**-53, *(np.arange(64) / 64), *np.random.default_rng(0).random(60)]


def drawing(draw):
    return SimpleNamespace(random=lambda: draw)


def falls_on(chances, draw):
    return next(place for place, total in enumerate(accumulate(map(Fraction, chances))) if draw < total)


def lotteries(rows, count):
    """In 1024ths, which add up exactly. Many are 0, at either end too, and some rows are alike."""
    random = np.random.default_rng(count)
    chances = np.array([random.multinomial(1024, random.dirichlet(np.full(count, 0.2))) for _ in range(rows)]) / 1024
    chances[1], chances[2], chances[-1] = np.eye(count)[0], np.eye(count)[-1], chances[0]
    return chances


@pytest.mark.parametrize("count", [3, 8, 9, 16, 50])
def test_an_action_is_the_one_on_which_the_draw_falls(count):
    policy = lotteries(8, count)
    guide, draw_one = Guide.of_policy(policy), from_generator(draw_action)
    for state, chances in enumerate(policy):
        for draw in DRAWS:
            assert draw_one(policy, guide, state, drawing(draw)) == falls_on(chances, draw)


def test_so_is_an_outcome_among_rows_of_any_lengths():
    mdp = gridlab.MDP.from_arrays(lotteries(60, 30).reshape(30, 2, 30), np.zeros(30))
    guide, draw_one = Guide.of_outcomes(mdp.dynamics), from_generator(draw_move)
    for state, action in np.ndindex(30, 2):
        chances, aheads, _, outcomes = zip(*mdp.branches(state, action), strict=True)
        for draw in DRAWS[::3]:
            place = falls_on(chances, draw)
            assert draw_one(mdp.dynamics, guide, state, action, drawing(draw)) == (outcomes[place], 0, aheads[place])


def test_chances_that_fall_short_of_one_never_give_an_action_of_chance_zero():
    policy = np.array([[0.1 - 1e-12] * 10 + [0, 0]])
    assert from_generator(draw_action)(policy, Guide.of_policy(policy), 0, drawing(1 - 2.0**-53)) == 9
