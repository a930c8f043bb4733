"""What every algorithm in the catalogue promises."""

import io
import itertools
import random

import numpy as np
import pytest

import gridlab
from gridlab import jit
from gridlab.algorithms import catalogue
from gridlab.cli import main
from gridlab.engine import process
from gridlab.engine.task import Task
from gridlab.explain import explain
from gridlab.formats.world_file import built_in_names
from gridlab.problems.grid.directions import STEPS
from gridlab.runs import history
from gridlab.runs.causes import main_cause
from gridlab.runs.run import Run
from tests.algorithms.cases import (
    ALL,
    LEARNERS,
    PLANNERS,
    SLIPPERY,
    begin,
    finished,
    seek,
    short,
    state_of,
    taken,
    world,
)

VARIANTS = [
    *((name, {}) for name in ALL),
    ("value-iteration", {"order": "synchronous"}),
    ("policy-iteration", {"evaluation_sweeps": 2, "gamma": 1}),
    ("policy-iteration", {"order": "synchronous", "gamma": 1, "theta": 0.2}),
    ("mc", {"visits": "every", "alpha": 0.2, "alpha_decay": 0.9}),
    ("off-policy-mc", {"weighting": "weighted"}),
    ("q-learning", {"alpha": "1/n", "epsilon_decay": 0.9, "init": "random", "starts": "anywhere"}),
    ("double-q", {"alpha": "1/n"}),
    ("dyna-q", {"kappa": 0.01}),
    ("model-based", {"gamma": 1}),
    ("expected-sarsa", {"exploration": "softmax", "alpha": "1/n", "alpha_power": 0.7}),
    ("sarsa", {"exploration": "ucb", "c": 0.5}),
    ("off-policy-mc-control", {"exploration": "ucb", "init": 2}),
    ("mc-control", {"epsilon": 0.8, "epsilon_decay": 0.7, "epsilon_min": 0.2}),
    ("r-max", {"m": 1, "r_max": 2, "gamma": 1}),
    ("reinforce", {"baseline": "none", "beta": 0.3}),
    ("actor-critic", {"features": "tiles", "first_policy": "painted"}),
]
every_variant = pytest.mark.parametrize(("name", "settings"), VARIANTS, ids=str)


def test_the_catalogue_holds_the_promised_names():
    assert set(ALL) >= {
        *("policy-evaluation", "policy-improvement", "policy-iteration", "value-iteration"),
        *("mc", "td0", "n-step-td", "td-lambda", "off-policy-mc", "off-policy-td", "model-based"),
        *("mc-control", "off-policy-mc-control", "sarsa", "expected-sarsa", "n-step-sarsa", "sarsa-lambda"),
        *("q-learning", "double-q", "dyna-q", "prioritized-sweeping"),
    }


@every_variant
def test_stepping_playing_and_the_command_line_agree(name, settings, tmp_path, capsys):
    settings, rng = short(name, 30, **settings), random.Random(0)
    played = Run(Task(SLIPPERY), name, settings, rewindable=False, further=True)
    played.finish()

    stepped = begin(SLIPPERY, name, **settings)
    while not stepped.stopped:
        unit = rng.choice([stepped.units[0]] * 4 + list(stepped.units))
        stepped.advance(stepped.goal(unit, stepped.position(unit) + rng.choice([1, 1, 3])), rng.choice([0, 1]))
    assert state_of(stepped) == state_of(played)

    gridlab.save(SLIPPERY, tmp_path / "world.toml")
    options = [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]
    with pytest.raises(SystemExit, match="0"):
        main(["run", str(tmp_path / "world.toml"), name, *options])
    printed = np.genfromtxt(io.StringIO(capsys.readouterr().out), delimiter=",")
    np.testing.assert_array_equal(printed, played.task.mdp.laid_out(played.process.values))


@every_variant
@pytest.mark.parametrize("source", [SLIPPERY, "four-by-three"], ids=["slippery", "exits"])
def test_interpreted_compiled_and_changing_between_them_give_the_same_bits(name, settings, source, monkeypatch):
    def story(paces):
        monkeypatch.setattr(jit.Pace, "forced", next(paces))
        run, seen = begin(source, name, **short(name, 6, **settings)), []
        while not run.stopped:
            monkeypatch.setattr(jit.Pace, "forced", next(paces))
            run.advance(run.goal(run.units[0], run.now.step + 7))
            seen.append((state_of(run), str(explain(run))))
        return seen, run.process.truth.tobytes()

    compiled = story(itertools.repeat("compiled"))
    assert story(itertools.repeat("interpreted")) == compiled
    assert story(itertools.cycle(["interpreted", "interpreted", "compiled"])) == compiled


@every_variant
@pytest.mark.parametrize("checkpoints", ["few", "thinned"])
def test_rewinding_is_exact_across_edits_and_steered_moves(name, settings, checkpoints, monkeypatch):
    if checkpoints == "thinned":
        due = history.History.due
        monkeypatch.setattr(history.History, "due", lambda self, now, seconds: due(self, now, self._spacing / 2))
        monkeypatch.setattr(history, "MOST_CHECKPOINTS", 8)
        monkeypatch.setattr("gridlab.runs.run.TAPE", 64)
    run, rng = begin(SLIPPERY, name, **short(name, 40, **settings)), random.Random(1)
    step = run.units[0]
    seen = {}

    def look():
        told = explain(run)
        return state_of(run), told.heading, told.working, told.options

    def live(steps):
        for _ in range(steps):
            if run.stopped:
                break
            seen[run.now.step] = look()
            chance = rng.random()
            for _ in range(rng.choice([1, 3]) if chance < 0.1 and run.now.step else 0):
                cell = rng.choice([(0, 1), (0, 2), (1, 0), (1, 2), (2, 1), (2, 3)])
                edited = run.task.problem.paint(cell, rng.choice("#..GCn")).replace(slip=rng.choice([0, 0.2]))
                run.edit(Task(edited))
            if chance > 0.7 and name in LEARNERS:
                run.steer(None if run.process.committed else rng.choice(SLIPPERY.actions))
            else:
                run.advance(run.goal(step, run.now.step + 1))
        seen[run.now.step] = look()

    live(80)
    seek(run, step, len(seen) // 2)
    run.edit(Task(run.task.problem.replace(step_reward=-0.1)))  # the future takes another course from here
    run.advance(run.goal(step, run.now.step + 1))
    seen = {moment: state for moment, state in seen.items() if moment < run.now.step}
    live(50)
    for moment in [*rng.sample(sorted(seen), min(len(seen), 12)), 0, max(seen)]:
        seek(run, step, moment)
        assert look() == seen[moment], moment


@pytest.mark.parametrize("name", ALL)
def test_step_back_undoes_a_step_in_every_unit(name):
    for unit in begin(SLIPPERY, name).units:
        run, seen = begin(SLIPPERY, name, **short(name, 40)), []
        while len(seen) < 4 and not run.stopped:
            seen.append((state_of(run), str(explain(run, whole_sweep=True))))
            run.advance(run.goal(unit, len(seen)))
        for before in reversed(seen):
            goal = run.previous(unit)
            run.aim(goal)
            run.advance(goal)
            assert (state_of(run), str(explain(run, whole_sweep=True))) == before


def _truth(predicts):
    """The values of the world in the next test, by sweeps that owe nothing to GridLab."""
    moves = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}
    cells, V = [(0, 0), (0, 1), (1, 0), (1, 1), (1, 2)], np.zeros((2, 3))

    def worth(cell, step):
        ahead = min(max(cell[0] + step[0], 0), 1), min(max(cell[1] + step[1], 0), 2)
        return 1.0 if ahead == (0, 2) else -0.1 + 0.8 * V[ahead]

    for _ in range(200):
        for cell in cells:
            q = {
                action: 0.8 * worth(cell, (r, c)) + 0.1 * worth(cell, (c, r)) + 0.1 * worth(cell, (-c, -r))
                for action, (r, c) in moves.items()
            }
            V[cell] = (q["up"] + q["right"]) / 2 if predicts else max(q.values())
    return V


@pytest.mark.parametrize("name", ALL)
def test_it_nears_the_truth_on_a_world_with_slip(name):
    small = world(". . G / . . .", slip=0.2, step_reward=-0.1, gamma=0.8, policy="↑→ ↑→ . / ↑→ ↑→ ↑→")
    wanted = {"episodes": 40_000, "alpha_decay": 0.99985, "epsilon": 0.5, "epsilon_decay": 0.9999, "theta": 1e-7}
    wanted["m"] = 2000
    if name == "off-policy-mc-control":
        wanted |= {"epsilon_decay": 1}
    declared = catalogue()[name]
    result = gridlab.run(small, name, **{s.name: wanted[s.name] for s in declared.settings if s.name in wanted})
    truth = _truth(declared.kind == "prediction" or name in ("policy-evaluation", "policy-improvement"))
    np.testing.assert_allclose(result.values, truth, atol=1e-5 if name in PLANNERS else 0.05)


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("source", [SLIPPERY, "four-by-three", "jumps", "gym:Taxi-v4"], ids=str)
def test_replaying_an_export_gives_the_same_tables(name, source, tmp_path):
    settings = short(name, 25)
    result = gridlab.run(source, name, **settings)
    result.to_csv(tmp_path / "moves.csv", "transitions")
    again = gridlab.run(source, name, replay=tmp_path / "moves.csv", seed=3, **{"m": 2} if name == "r-max" else {})
    np.testing.assert_array_equal(again.values, result.values)
    np.testing.assert_array_equal(again.q, result.q)
    np.testing.assert_equal(again.curves, result.curves)
    assert again.cuts == result.cuts


ODD = {
    "one cell": world("."),
    "one goal": world("G"),
    "one goal that pays on leaving": world("G", pay="leave"),
    "walls": world("# # / # #"),
    "terminals": world("G X / X G", gamma=1),
    "cliffs": world("C C", gamma=1),
    "huge rewards": world(". . H", {"H": gridlab.Tile(reward=1e300, terminal=True)}, step_reward=-1e299),
    "tiny rewards": world(". . H", {"H": gridlab.Tile(reward=1e-300, terminal=True)}),
    "no future": SLIPPERY.replace(gamma=0),
    "always slips": SLIPPERY.replace(slip=1),
    "one action": world(". . G", actions=["right"], slip=0.5),
    "nine actions": world("S C S / . . G", actions=list(STEPS), slip=0.3, gamma=1),
    "pocket": world(". # S G", gamma=1, step_reward=-1),
    "endless gain": world("p S G", gamma=1),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ALL)
def test_odd_worlds_give_numbers_or_a_plain_refusal(name):
    for title, odd in ODD.items():
        if name in LEARNERS and (odd.walls | odd.where("terminal") | odd.where("restart")).all():
            with pytest.raises(gridlab.Error, match="no cell to start"):
                gridlab.run(odd, name)
            continue
        stepper = gridlab.start(odd, name, **({} if name in PLANNERS else short(name))).finish()
        result, there = stepper.result(), ~(odd.walls | odd.where("restart"))
        assert "Stopped after" in result.summary, title
        assert "overflow" not in result.summary, title
        assert str(stepper.explain())
        np.testing.assert_array_equal(np.isnan(result.values), ~there, title)
        np.testing.assert_allclose(result.policy.sum(-1)[there], 1, err_msg=title)
        np.testing.assert_allclose(result.curves["rms_error"][-1], result.error, rtol=1e-6, atol=1e-150, err_msg=title)
        assert stepper.seek("", 0).position() == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ALL)
def test_exits_can_be_painted_and_erased_during_a_run(name):
    source, rng = world("S . . / . . G", pay="leave", slip=0.2, step_reward=-0.1), random.Random(2)
    stepper = gridlab.start(source, name, **({} if name in PLANNERS else {"episodes": 9999}))
    for _ in range(40):
        stepper.step("backup" if name in PLANNERS else "move", rng.randint(1, 9))
        result = stepper.edit(source := source.paint((rng.randint(0, 1), 1), rng.choice(".G"))).result()
        assert np.isfinite(result.values).all()
        assert "overflow" not in result.stopped
        exits = result.q[source.where("terminal")]
        np.testing.assert_array_equal(exits, exits[:, [0] * 4])
        np.testing.assert_allclose(result.policy.sum(-1), 1)


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("tile", "#GC")
def test_the_agent_can_be_painted_over(name, tile):
    run = begin(world("S . . . . / . . . . G"), name, episodes=20)
    while run.process.agent == 0:
        run.advance(run.goal("move", run.now.step + 1))
    state = int(run.process.agent)
    run.edit(Task(run.task.problem.paint(divmod(state, 5), tile)))
    visits = run.process.extras()["visits"][state]
    run.finish()
    assert run.process.extras()["visits"][state] == visits
    assert np.isfinite(run.process.values).all()
    assert tile != "G" or run.process.values[state] == 0


@pytest.mark.parametrize("name", LEARNERS)
def test_at_its_defaults_it_gets_better_or_names_the_measured_reason(name):
    improved = 0
    for source in built_in_names():
        result = gridlab.run(source, name)
        better = result.error <= 0.8 * result.curves["rms_error"][0]
        cause = main_cause(result._run)
        assert better or cause.text in result.summary, source
        improved += better
    assert improved >= 10


@pytest.mark.parametrize("name", LEARNERS)
def test_a_learner_shows_nothing_that_its_moves_do_not_tell(name, tmp_path):
    """The same moves, replayed in a world with other rules and rewards, give the same tables."""
    gridlab.run(SLIPPERY, name, episodes=8, max_episode_steps=14).to_csv(tmp_path / "moves.csv", "transitions")
    other = SLIPPERY.replace(slip=0, step_reward=3).define("N", gridlab.Tile()).define("G", SLIPPERY.tiles["X"])
    one, two = (gridlab.run(source, name, replay=tmp_path / "moves.csv") for source in (SLIPPERY, other))
    for table in ("values", "q", "policy"):
        np.testing.assert_array_equal(getattr(one, table), getattr(two, table), table)


@pytest.mark.parametrize("name", [name for name in LEARNERS if catalogue()[name].kind == "control"])
def test_an_untrained_learner_is_worth_what_acting_at_random_is(name):
    assert gridlab.run("dyna-maze", name, steps=20).policy_value == pytest.approx(0.0014, abs=5e-5)
    curve = gridlab.compare("dyna-maze", name, seeds=1, episodes=1, metric="greedy_value").curve(name, "greedy_value")
    assert curve.mean[0] == pytest.approx(0.0014, abs=5e-5)


@pytest.mark.parametrize("name", [name for name in LEARNERS if catalogue()[name].kind == "control"])
def test_the_policy_shown_is_the_one_that_it_acts_by(name):
    """From one moment, with many random numbers, it makes the moves of the policy that it shows, apart from ε."""
    run = begin(world("X S G", actions=["left", "right"], slip=0), name, **taken(name, episodes=3000, seed=1, m=1))
    seek(run, "episode", 3)
    shown, took = run.process.estimates().policy[1], []
    before = process.copied(run.process.memory)
    for seed in range(400):
        run.process.restore(before)
        run.process.memory["episodes' random"][0] = np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]
        run.process.advance(process.Moment(step=run.now.step + 1))
        took.append(run.process.tape.moves[run.now.step]["action"])
    epsilon = run.process.epsilon
    assert shown[1] > 0.5
    assert np.mean(took) == pytest.approx((1 - epsilon) * shown[1] + epsilon / 2, abs=0.06)


@pytest.mark.parametrize("name", LEARNERS)
def test_what_it_has_learned_survives_an_edit(name):
    source = world("S . . G / . . . .", step_reward=-0.1, slip=0.1)
    stepper = gridlab.start(source, name, episodes=999).step("episode", 60)
    before = stepper.result()
    after = stepper.edit(source.paint((1, 3), "#")).result()
    assert np.count_nonzero(before.values[:, :3]) >= 3
    for table in ("values", "q", "policy"):
        np.testing.assert_array_equal(getattr(after, table)[:, :3], getattr(before, table)[:, :3], table)


@pytest.mark.parametrize("name", LEARNERS)
def test_another_seed_gives_another_run(name):
    assert state_of(finished(SLIPPERY, name, episodes=5, seed=1)) != state_of(finished(SLIPPERY, name, episodes=5))
