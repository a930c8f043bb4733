"""Random MDPs through every way in and out, against a solver that owes nothing to GridLab."""

import csv
import itertools
import json
import re

import gymnasium
import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import gridlab
from gridlab import MDP
from gridlab.algorithms import catalogue
from gridlab.formats.world_file import built_in_names

NAMES = ["cool", "a, b", 'say "hi"', "=1+1", "#7", "Ünï", "-3", "x.y", "(1, 2)"]


class Drawn:
    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        n, count = self.n, self.count = int(rng.integers(2, 10)), int(rng.integers(1, 4))
        self.gamma = float(rng.choice([0, 0.5, 0.95]))
        self.available = (rng.random((n, count)) < 0.7) & (rng.random((n, 1)) < 0.8)
        self.available[0] = True
        weights = rng.integers(0, 4, (n, count, n)) * (rng.random((n, count, n)) < rng.choice([0.3, 1]))
        weights[np.arange(n), :, (np.arange(n) + 1) % n] += 1
        weights[0, 0] += 1  # all states can be found from the first
        self.P = weights / weights.sum(2, keepdims=True) * self.available[..., None]
        self.R = rng.integers(-8, 9, self.P.shape) / 4
        self.start = rng.dirichlet(np.ones(n))
        self.states, self.actions = NAMES[:n], ["go", "Stay put", "-1"][:count]
        self.V = np.zeros(n)
        for _ in range(700):
            self.Q = np.where(self.available, (self.P * (self.R + self.gamma * self.V)).sum(2), np.nan)
            self.V = np.nan_to_num(np.fmax.reduce(self.Q, 1))

    def outcomes(self, s, name=lambda s: s, action=lambda a: a):
        return {
            action(a): [(p, name(t), self.R[s, a, t].item()) for t, p in enumerate(self.P[s, a].tolist()) if p]
            for a in np.flatnonzero(self.available[s]).tolist()
        }

    def named(self):
        ways = (self.outcomes(s, self.states.__getitem__, self.actions.__getitem__) for s in range(self.n))
        return dict(zip(self.states, ways, strict=True))

    def rows(self):
        yield "Reward", "State", "next state", "action", "probability"
        for state, row in self.named().items():
            yield from ((r, state, ahead, action, p) for action, ways in row.items() for p, ahead, r in ways)

    def mdp(self):
        return MDP.from_arrays(self.P, self.R, self.gamma, self.start, self.available, self.states, self.actions)


def dense(d, folder):
    return MDP.from_arrays(d.P, d.R, available=d.available)


def actions_first(d, folder):
    return MDP.from_arrays(d.P.swapaxes(0, 1), d.R.swapaxes(0, 1), available=d.available, actions_first=True)


def one_sparse_matrix(d, folder):
    return MDP.from_arrays(*(sparse.coo_array(it.reshape(-1, d.n)) for it in (d.P, d.R)), available=d.available)


def sparse_matrices(d, folder):
    P = [sparse.csr_matrix(d.P[:, a]) for a in range(d.count)]
    return MDP.from_arrays(P, (d.P * d.R).sum(2), available=d.available, actions_first=True)


def function(d, folder):
    return MDP.from_function(d.states[0], d.named().get)


def gymnasium_table(d, folder):
    rows = (d.outcomes(s).items() for s in range(d.n))
    return {s: {a: [(*way, False) for way in ways] for a, ways in row} for s, row in enumerate(rows)}


def table(d, folder):
    with open(folder / "m.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(d.rows())
    return folder / "m.csv"


def european_table(d, folder):
    rows = ([str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row] for row in d.rows())
    with open(folder / "m.csv", "w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=";").writerows([["My MDP", "", "", "", ""], [""] * 5, *rows, [""] * 5])
    return folder / "m.csv"


def sheet(d, folder):
    book = openpyxl.Workbook()
    page = book.create_sheet("MDP")
    for row in d.rows():
        page.append(row)
    for cell in itertools.chain(*page.iter_rows()):
        cell.data_type = "s" if isinstance(cell.value, str) else "n"
    book.save(folder / "m.xlsx")
    return folder / "m.xlsx"


def json_file(d, folder):
    (folder / "m.json").write_text(json.dumps({"gamma": 0.1, "P": d.named()}))
    return folder / "m.json"


def listing(d, folder):
    lines = [f"transition {s} {a} {t} {d.R[s, a, t]} {d.P[s, a, t]}" for s, a, t in np.argwhere(d.P)]
    head = f"numStates {d.n}\nnumActions {d.count}\nend -1\n"
    (folder / "m.txt").write_text(head + "\n".join(lines) + "\nmdptype continuing\ndiscount 0.3\n")
    return folder / "m.txt"


def own_file(d, folder):
    gridlab.save(d.mdp(), folder / "m.toml")
    return folder / "m.toml"


def arrays_and_back(d, folder):
    P, R, start, available = gridlab.to_arrays(d.mdp(), sparse=d.n % 2 == 0)
    assert_allclose(start, d.start)
    assert_array_equal(available, d.available)
    return MDP.from_arrays(P, R, start=start, available=available)


def environment(d, folder):
    return gridlab.to_gym(d.mdp()).P


WAYS = [dense, actions_first, one_sparse_matrix, sparse_matrices, function, gymnasium_table, table, european_table]
WAYS += [sheet, json_file, listing, own_file, arrays_and_back, environment]


@pytest.mark.parametrize("way", WAYS, ids=lambda way: way.__name__)
def test_every_way_in_agrees_with_value_iteration_on_the_arrays(way, tmp_path):
    for d in map(Drawn, range(25)):
        best = gridlab.solve(way(d, tmp_path), d.gamma)
        named = best.mdp.space.named
        rows = [best.states.index(name) for name in d.states] if named else np.arange(d.n)
        columns = [best.actions.index(name) for name in d.actions] if named else np.arange(d.count)
        assert_allclose([best.value(state) for state in (d.states if named else range(d.n))], d.V, atol=1e-6)
        deciding = d.available.any(1) | (way is not environment)  # Gymnasium's terminals have actions
        assert_allclose(best.q[rows][:, columns][deciding], d.Q[deciding], atol=1e-6)
        policy = best.policy[rows][:, columns]
        assert not policy[deciding][~d.available[deciding]].any()
        assert_allclose((policy * np.nan_to_num(d.Q)).sum(1), d.V, atol=1e-6)


def test_chances_of_starting_weigh_the_policys_value_and_the_episodes(tmp_path):
    for d in map(Drawn, range(10)):
        assert gridlab.solve(d.mdp()).policy_value == pytest.approx(d.start @ d.V)
    mdp = MDP.from_function({"a": 0.2, "b": 0.8}, {"a": {"go": [(1, "end", 0)]}, "b": {"go": [(1, "end", 1)]}}.get)
    assert gridlab.run(mdp, "td0", episodes=10_000).curves["return"][1:].mean() == pytest.approx(0.8, abs=0.015)


@pytest.mark.parametrize("name", list(catalogue()))
def test_every_algorithm_keeps_to_each_states_actions_and_nears_the_truth(name, tmp_path):
    d = next(
        d for d in map(Drawn, itertools.count()) if d.gamma == 0.5 and d.n == 5 and {0, 1, 2} <= {*d.available.sum(1)}
    )
    algorithm, mdp = catalogue()[name], d.mdp()
    wanted = {"episodes": 60_000, "alpha_decay": 0.9999, "epsilon": 0.5, "epsilon_decay": 0.9999, "theta": 1e-7}
    wanted |= {"epsilon_decay": 1} if "off-policy" in name else {}
    result = gridlab.run(mdp, name, **{one.name: wanted[one.name] for one in algorithm.settings if one.name in wanted})
    truth = d.V
    if algorithm.predicts or name == "policy-improvement":
        even = d.available / np.maximum(d.available.sum(1, keepdims=True), 1)
        chances, rewards = np.einsum("sa,sat->st", even, d.P), np.einsum("sa,sat,sat->s", even, d.P, d.R)
        truth = np.linalg.solve(np.eye(d.n) - d.gamma * chances, rewards)
    assert_allclose(result.values, truth, atol=0.15 if algorithm.learns else 1e-5)
    assert np.isnan(result.q[~d.available]).all()
    assert_allclose((result.policy * d.available).sum(1), d.available.any(1))
    assert "cell" not in result.summary
    stepper = gridlab.start(mdp, name).step("", 2)
    assert "cell" not in str(stepper.explain()) + str(stepper.explain("cool"))
    if algorithm.learns:
        first = gridlab.run(mdp, name, episodes=20)
        first.to_csv(tmp_path / "moves.csv", "transitions", excel=True)
        assert_array_equal(gridlab.run(mdp, name, replay=tmp_path / "moves.csv").values, first.values)


@pytest.mark.parametrize("name", [*built_in_names(), "gym:Taxi-v4"])
def test_any_problem_comes_back_as_arrays(name):
    world = gridlab.load(name)
    P, R, start, available = gridlab.to_arrays(world)
    assert_allclose(P.sum(2), 1)
    V, truth = np.zeros(len(P)), gridlab.solve(world, 0.8).values.ravel()
    for _ in range(120):
        V = (R + 0.8 * P @ V).max(1)
    assert_allclose(V[: len(truth)], np.nan_to_num(truth), atol=1e-6)
    assert not available[: len(truth)][np.isnan(truth)].any()
    assert start @ V == pytest.approx(gridlab.solve(world, 0.8).policy_value)


def test_an_environment_is_loaded_without_being_disturbed():
    env, twin = gymnasium.make("Taxi-v4"), gymnasium.make("Taxi-v4")
    assert env.reset(seed=1)[0] == twin.reset(seed=1)[0]
    assert gridlab.load(env).space.axes[2].name == "passenger"
    assert (env.step(1)[0], env.reset()[0]) == (twin.step(1)[0], twin.reset()[0])
    assert gridlab.load(gymnasium.make("FrozenLake-v1")).shape == (4, 4)


def test_one_wide_action_does_not_widen_the_others():
    n = 3000
    mdp = MDP.from_function(0, lambda s: {"go": [(1, 0, 1)] if s else [(1 / n, t, 0) for t in range(1, n + 1)]}, 0.5)
    assert sum(part.nbytes for part in mdp.dynamics if isinstance(part, np.ndarray)) < 100 * n
    assert gridlab.solve(mdp).value(0) == pytest.approx(2 / 3)  # v = (1 + v / 2) / 2
    told = gridlab.start(mdp, "value-iteration", order="synchronous").step("sweep", 2).explain(0)
    assert told.working[-1].endswith("= 0.5")
    assert len(str(told)) < 2000


@pytest.mark.parametrize("gamma", [0.9999, 1])
def test_moves_that_lead_far_and_wide_are_solved_without_factoring(gamma, monkeypatch):
    monkeypatch.setattr("scipy.sparse.linalg.splu", None)
    rng, n = np.random.default_rng(0), 1500
    P = sparse.csr_array((np.full(5 * n, 0.2), (np.arange(n).repeat(5), rng.integers(n, size=5 * n))), (n, n))
    R, live = -rng.random(n), np.arange(n) > 0
    truth = np.linalg.solve(np.eye(n) - gamma * P.toarray() * live[:, None], R * live)
    assert_allclose(gridlab.solve(MDP.from_arrays(P, R, gamma, available=live[:, None])).values, truth, rtol=1e-8)


@pytest.mark.parametrize("name", list(catalogue()))
def test_a_run_goes_on_in_an_edited_mdp_and_keeps_to_its_actions(name):
    d, rng = Drawn(4), np.random.default_rng(0)
    P = d.P + (d.P.sum(2, keepdims=True) == 0) / d.n
    stepper = gridlab.start(MDP.from_arrays(P, d.R, 0.5), name, **{"episodes": 999} if catalogue()[name].learns else {})
    for _ in range(25):
        available = rng.random(d.available.shape) < 0.6
        available[0, -1] = True
        stepper.step("move" if catalogue()[name].learns else "backup", 5)
        result = stepper.edit(MDP.from_arrays(P, d.R, 0.5, available=available)).step("", 1).result()
        assert np.isfinite(result.values).all()
        assert_allclose(result.policy.sum(1), available.any(1))
        assert not result.values[~available.any(1)].any()
    with pytest.raises(gridlab.Error, match="cannot go on"):
        stepper.edit(MDP.from_arrays(P, d.R, states=d.states))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", ["student", "gambler"])
def test_gymnasium_accepts_an_mdp_whose_states_differ_in_their_actions(name):
    from gymnasium.utils.env_checker import check_env

    check_env(env := gridlab.to_gym(name))
    state, info = env.reset(seed=0)
    assert np.flatnonzero(info["action_mask"]).tolist() == list(env.P[state])


P, R = np.full((3, 2, 3), 1 / 3), np.zeros((3, 2))


def changed(table, place, value):
    table = table.copy()
    table[place] = value
    return table


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"P": changed(P, (1, 0, 2), 0.2)}, "state b, action 'x': the probabilities add up to 0.8666667, not 1"),
        ({"P": changed(P, (1, 1), 0)}, "state b, action 'y': the probabilities add up to 0,"),
        ({"P": changed(P, (2, 1, 0), np.nan)}, "state c, action 'y': a probability is nan"),
        ({"P": changed(P, (0, 0), [-1, 1, 1])}, "state a, action 'x': a probability is -1"),
        ({"R": changed(R, (2, 0), np.inf)}, "state c, action 'x': a reward is inf"),
        ({"P": P.swapaxes(0, 1)}, r"fits only \[action, state, next\]. Give actions_first=True"),
        ({"actions_first": True}, "Give actions_first=False"),
        ({"R": R.T}, r"fits only \[action, state\]"),
        ({"R": np.zeros(5)}, "R must be"),
        ({"P": [[1, 2], [3]]}, "array of numbers"),
        ({"P": sparse.eye_array(4, 3)}, "a row for each state × action"),
        ({"start": [0.5, 0.1, 0.1]}, "add up to 0.7"),
        ({"start": [1, 0]}, "each of the 3 states"),
        ({"start": [np.nan, 1, 0]}, "starting in state a is nan"),
        ({"available": np.ones((2, 3))}, "available must be"),
        ({"available": np.zeros((3, 2))}, "No state has an action"),
        ({"states": ["a", "b", "a"]}, "Two states have the name 'a'"),
        ({"states": set("abc")}, "must be a list"),
        ({"actions": ["x"]}, "P has 2 actions"),
        ({"gamma": 1.5}, "gamma must be"),
    ],
)
def test_bad_arrays_are_named(arguments, message):
    with pytest.raises(gridlab.Error, match=message):
        MDP.from_arrays(**{"P": P, "R": R, "states": list("abc"), "actions": list("xy")} | arguments)


@pytest.mark.parametrize(
    ("outcomes", "message"),
    [
        (lambda s: {"go": [(1, s + 1, 0)]}, "limit of 1,000 states"),
        (lambda s: {"go": [(0.5, s, 0)]}, "state 0, action 'go': the probabilities add up to 0.5"),
        (lambda s: {"go": []}, "add up to 0,"),
        (lambda s: {"go": (1, s, 0)}, "action 'go': '1' is not"),
        (lambda s: {"go": [(1, [s], 0)]}, "can be a key"),
        (lambda s: {"go": [("a", 1, 0)]}, "two numbers"),
        (lambda s: [(1, s, 0)], "must be {action"),
    ],
)
def test_a_bad_function_is_named(outcomes, message, monkeypatch):
    monkeypatch.setattr("gridlab.mdp.search.MOST_FOUND", 1000)
    with pytest.raises(gridlab.Error, match=message):
        MDP.from_function(0, outcomes)


def test_a_misspelt_next_state_does_not_become_a_terminal():
    outcomes = {"cool": {"fast": [(1, "wram", 2)]}, "warm": {"slow": [(1, "cool", 1)]}}
    for load in (gridlab.load, lambda table: MDP.from_function(["cool", "warm"], table.get)):
        with pytest.raises(gridlab.Error, match="Did you mean 'warm'"):
            load(outcomes)
        assert load(outcomes | {"wram": {}}).terminal.sum() == 1


def test_returns_are_held_against_the_worth_of_the_episodes_that_begin():
    mdp = MDP.from_function({"a": 0.3, "end": 0.7}, {"a": {"go": [(1, "end", 10)]}}.get)
    run = gridlab.run(mdp, "q-learning", episodes=5)
    assert run.policy_value == pytest.approx(3)
    assert run.curves["return"][-1] == 10
    for chart in (
        run.chart("return"),
        gridlab.compare(mdp, "q-learning", episodes=5, seeds=2, metric="return").chart(),
    ):
        assert [level for _, level in chart.levels] == pytest.approx([10])


def test_states_are_found_by_key_or_as_people_type_them():
    best = gridlab.solve(MDP.from_function((np.int64(1), True), {(1, True): {2: [(1, "Done", 5)]}}.get))
    assert (best.states, best.actions) == (((1, True), "Done"), (2,))
    assert [best.value(key) for key in ((1, True), "1,true", "( 1, True )", "done")] == [5, 5, 5, 0]
    with pytest.raises(gridlab.Error, match="Did you mean 'Done'"):
        best.value("dane")


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_the_callers_arrays_are_neither_changed_nor_shared(form):
    chances = changed(P, (0, 0), [0.5, 0.25, 0.2500001])
    given, rewards = form(chances if form is np.array else chances.reshape(6, 3)), R + 1
    mdp, numbers = MDP.from_arrays(given, rewards, 0.5), given if form is np.array else given.data
    assert_array_equal(numbers.ravel(), chances.ravel())
    numbers[:] = rewards[:] = 0
    if form is not np.array:
        given.indices[:] = 0
    assert mdp.outcomes(1, 1) == [(1 / 3, ahead, 1) for ahead in range(3)]
    assert_allclose(gridlab.solve(mdp).values, 2, rtol=1e-14)


def test_stored_zeros_and_what_is_not_available_are_left_out():
    given = sparse.csr_array(([0.0, 1, np.nan, 0, 0], [0, 1, 0, 0, 1], [0, 2, 3, 4, 5]), (4, 2))
    mdp = MDP.from_arrays(given, [[3, -np.inf], [np.nan, 0]], available=[[1, 0], [0, 0]])
    assert (mdp.outcomes(0, 0), mdp.terminal.tolist()) == ([(1, 1, 3)], [False, True])
    assert MDP.from_arrays(given[[0, 0, 2, 3]], [1, 2]).terminal.tolist() == [False, True]


def test_a_sparse_matrix_that_points_outside_itself_is_refused():
    given = sparse.eye_array(3, format="csr")
    given.indices[1] = 7
    with pytest.raises(gridlab.Error, match="damaged"):
        MDP.from_arrays(given, np.zeros(3))


def test_explain_spells_out_the_eight_likeliest_outcomes():
    weights = np.array([1, 9, 2, 20, 9, 3, 15, 5, 4, 12, 20])
    mdp = MDP.from_function(0, {0: {"go": [(w / 100, t + 1, 1) for t, w in enumerate(weights)]}}.get, 0.5)
    told = gridlab.start(mdp, "value-iteration").step("sweep", 1).explain(0)
    shown = re.findall(r"0\.\d+", str(told))
    assert [float(it) for it in shown if it != "0.5"][:9] == [0.2, 0.2, 0.15, 0.12, 0.09, 0.09, 0.05, 0.04, 0.06]


def test_whole_numbers_go_by_size_in_whatever_order_they_are_found():
    def chain(state):
        return {} if state in (1, 5) else {1: [(1, state + 1, state == 4)], -1: [(1, state - 1, 0)]}

    for mdp in (MDP.from_function(3, chain), gridlab.load({state: chain(state) for state in (3, 5, 4, 1, 2)})):
        best = gridlab.solve(mdp)
        assert (best.states, tuple(map(int, best.actions))) == ((1, 2, 3, 4, 5), (-1, 1))
        assert_allclose(best.values, [0, 0.81, 0.9, 1, 0])
        assert_allclose(best.q[3], [0.81, 1])
    assert gridlab.solve(MDP.from_function({4: 0.25, 2: 0.75}, chain)).policy_value == pytest.approx(0.8575)


def test_arrays_are_pointed_to_their_way_in():
    with pytest.raises(gridlab.Error, match="from_arrays"):
        gridlab.solve(np.ones((1, 1, 1)), np.ones((1, 1)))
