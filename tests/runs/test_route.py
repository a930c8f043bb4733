import math

import numpy as np
import pytest

import gridlab
from gridlab.engine.tape import MOVE
from gridlab.formats.maps import read_map_text
from gridlab.runs.route import route_of, tally


def route(text, arrows, origin=None, **rules):
    world = read_map_text(text).world().replace(policy=arrows, **rules)
    return route_of(world.compile(), world.own_policy("policy"), origin)


def test_on_the_cliff_the_best_route_hugs_the_edge():
    found = gridlab.solve("cliff").snapshot.routed().route
    assert [move.landed for move in found.ways[0].moves] == [*range(24, 36), 47]
    assert found.words == "Greedy route: 13 moves · earns −13"


def test_a_given_policy_has_no_greedy_route():
    assert gridlab.run("cliff", "td0", episodes=1).snapshot.routed().route is None


@pytest.mark.parametrize(("gamma", "earns"), [(0.5, -2), (1, -math.inf)])
def test_a_loop_pays_for_ever(gamma, earns):
    found = route("S..G", "→ → ← .", gamma=gamma, step_reward=-1)
    assert (found.ways[0].ending, found.ways[0].loop, found.earns) == ("loop", 1, earns)


def test_the_model_breaks_no_tie():
    assert route("S.G", "→ . .").words.startswith("Greedy route: 1 move, then the best actions tie ")
    found = route("S.G", "→ ↑→ .", gamma=0.5, step_reward=0)  # the first of the two bumps, which is no loop
    assert found.ways[0].ending == "tie"
    assert found.earns == pytest.approx(0.5 * 0.5 / (1 - 0.25))


def test_many_starts_need_a_selected_cell():
    assert route("......G", "→ → → → → → .") is None
    assert route("......G", "→ → → → → → .", 4, gamma=0.5, step_reward=0).earns == 0.5


@pytest.mark.parametrize("seed", range(40))
def test_what_it_earns_is_the_policys_value(seed):
    random = np.random.default_rng(seed)
    world = gridlab.load(["cliff", "four-by-three", "windy", "frozen-lake"][seed % 4]).replace(gamma=0.8)
    mdp = (world.paint((0, 1), "S") if seed % 3 == 0 else world).compile()
    scores = random.integers(0, 1000 if seed % 5 else 3, (mdp.states, 4))
    best = scores == scores.max(1, keepdims=True)
    policy = best / best.sum(1, keepdims=True)
    P, R = np.zeros((mdp.states + 1,) * 2), np.zeros(mdp.states + 1)
    for state, action in np.argwhere(best & mdp.live[:, None]):
        for chance, ahead, reward in mdp.outcomes(state, action):
            P[state, ahead] += chance * policy[state, action]
            R[state] += chance * policy[state, action] * reward
    values = np.linalg.solve(np.eye(len(R)) - 0.8 * P, R)
    found = route_of(mdp, policy)
    assert found.earns == pytest.approx(values[:-1] @ mdp.start)
    assert all(best[move.state, move.action] for way in found.ways for move in way.moves)


def test_rewards_add_up_to_the_discounted_return():
    trail = np.zeros(4, MOVE)
    trail["t"], trail["reward"], trail["end"][-1] = range(4), [-1, -1, 0, 8], 1
    assert tally(trail[:2], 0.5) == "Return so far: −1 + 0.5×(−1) = −1.5"
    assert tally(trail, 0.5, most=3) == "Return: −1 + … + 0.5³×8 = −0.5"
    assert "=" not in tally(trail[1:], 0.5)


def test_a_policy_with_uneven_chances_is_not_called_greedy():
    mdp = read_map_text("SG").world().replace(gamma=1, step_reward=-1).compile()
    found = route_of(mdp, np.array([[0.25, 0.75, 0, 0]] * 2))  # 1/3 of a bump on average, then the goal's 1
    assert found.brief == "Stochastic policy earns 0.6667"
    assert found.words.endswith("the stochastic policy earns 0.6667 on average")
    assert route_of(mdp, np.array([[0.0, 1, 0, 0]] * 2)).brief == "Greedy policy earns 1"


def test_where_all_actions_tie_there_is_no_route():
    assert route("SG", "↑→↓← .", gamma=1, step_reward=-1).words == (  # 3 bumps on average, then the goal's 1
        "No greedy route: the best actions tie at the start · breaking ties at random earns −2 on average"
    )


def test_a_policy_that_is_not_greedy_has_no_best_actions_to_tie():
    mdp = read_map_text("SG").world().replace(gamma=1, step_reward=-1).compile()
    assert route_of(mdp, np.full((2, 4), 0.25), greedy=False).words == (
        "No route: the policy has no favourite action at the start · the policy earns −2 on average"
    )


def test_the_exit_is_not_counted_among_the_arrows():
    words = gridlab.solve("four-by-three").snapshot.routed().route.words
    assert words.startswith("Greedy route: 5 moves and the exit, if no move slips")


def test_one_likeliest_action_gives_one_route():
    mdp = read_map_text("SG").world().replace(gamma=1, step_reward=-1).compile()
    assert "several" not in route_of(mdp, np.array([[0.25, 0.75, 0, 0]] * 2)).words
    assert "one of several" in route("S.\n.G", "→↓ ↓\n→ .").words


def test_a_route_does_not_rest_where_staying_is_only_likeliest():
    (way, _) = gridlab.solve("river-swim").snapshot.routed().route.ways
    assert [move.next for move in way.moves] == [2, 3, 4, 5, 4]


def test_a_policy_that_is_only_being_evaluated_is_not_called_greedy():
    world = read_map_text("S.G").world().replace(policy="→ → .")
    found = gridlab.run(world, "policy-iteration", sweeps=1).snapshot.routed().route
    assert found.words.startswith("The policy's route")


@pytest.mark.parametrize("stop", [{"sweeps": 1}, {"sweeps": 8}, {"sweeps": 12}, {"theta": 5}, {"sweeps": 13}])
def test_a_planner_that_stops_early_is_not_led_to_the_goal_by_the_model(stop):
    """After k sweeps a cell d moves from the goal is worth −min(k, d). The start is 13 away, so until then it ties."""
    result = gridlab.run("cliff", "value-iteration", order="synchronous", **stop)
    there = stop == {"sweeps": 13}
    assert (result.policy_value == pytest.approx(-13)) == there == ("which is the optimum" in result.summary)
