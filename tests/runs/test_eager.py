"""A run that goes ahead of a solve ends up with the very numbers of one that has waited."""

import pickle
import random

import numpy as np
import pytest

import gridlab
from gridlab.algorithms import catalogue
from gridlab.engine.process import Moment
from gridlab.engine.task import Task
from gridlab.formats.transitions import Replay
from gridlab.runs import diagnoses
from gridlab.runs.eager import EagerRun
from gridlab.runs.plots import Track
from gridlab.runs.run import Run
from gridlab.runs.verdict import verdict

WORLD = gridlab.load("four-by-three")
EDITS = [
    WORLD.paint((0, 1), "#"),
    WORLD.replace(step_reward=-0.5),
    WORLD.paint((0, 1), gridlab.Tile(reward=1, terminal=True)),
    WORLD,
]
CASES = [(name, {}) for name in catalogue()]
CASES += [(name, {"features": "tiles"}) for name in ("td0", "q-learning", "actor-critic")]


def told(run):
    track = Track.of(run)
    return {
        "moments": (run.now, run.horizon),
        "estimates": vars(run.process.estimates()),
        "curves": run.curves.table(run.horizon.iteration),
        "error": run.process.error(),
        "track": (track.expected, track.latest, track.earned, track.weights),
        "words": verdict(run) + [one.text for one in (*diagnoses.before_play(run), *diagnoses.so_far(run))],
    }


def seek(run, step):
    run.aim(Moment(step=step))
    run.advance(Moment(step=step))


@pytest.mark.parametrize(("name", "settings"), CASES)
def test_it_ends_up_as_a_run_that_has_waited(held, name, settings):
    waited, eager = (kind(Task(WORLD), name, settings) for kind in (Run, EagerRun))
    for run in (waited, eager):
        run.advance(Moment(step=25))
        run.edit(Task(EDITS[0]))
        run.advance(Moment(step=300))
        seek(run, 40)
    assert eager.blind
    assert not eager.catch_up(1)
    np.testing.assert_array_equal(eager.process.values, waited.process.values)
    assert np.isnan(eager.curves.table(eager.horizon.iteration)[1]["rms_error"]).all()
    held.let_go()
    eager.join()
    for step in (40, 10, 400):
        np.testing.assert_equal(told(eager), told(waited))
        seek(eager, step), seek(waited, step)


@pytest.mark.parametrize("seed", range(20))
def test_the_truth_may_come_at_any_time_between_edits_rewinds_and_steered_moves(held, seed):
    rng = random.Random(seed)
    name, settings = rng.choice([("sarsa", {}), ("value-iteration", {}), ("mc", {}), ("q-learning", CASES[-1][1])])
    both = waited, eager = [kind(Task(WORLD), name, settings) for kind in (Run, EagerRun)]
    for _ in range(40):
        deed, world, step = rng.randrange(8), rng.choice(EDITS), max(waited.now.step + rng.randint(-25, 40), 0)
        for run in both:
            if deed < 2:
                seek(run, step)
            elif deed < 4:
                run.edit(Task(world))
            elif deed == 4 and run.algorithm.learns:
                run.steer("up")
        if deed in (5, 6):
            held.let_go()
            for _ in range(rng.randint(1, 4)):  # the run that has waited gets part of the way
                eager.catch_up(0)
                held.settle()
            held.hold()
        if deed == 7 or not eager.blind:
            held.let_go()
            eager.join()
            held.hold()
            np.testing.assert_equal(told(eager), told(waited))
        np.testing.assert_array_equal(eager.process.values, waited.process.values)


def test_a_newer_world_breaks_the_solve_off(held):
    run = EagerRun(Task(WORLD), "q-learning")
    held.begun.wait(60)
    run.edit(Task(EDITS[1]))
    held.let_go()
    run.join()
    assert held.finished == [run.task.mdp]


def test_the_past_before_an_edit_keeps_its_errors_and_is_not_solved_again(held):
    held.let_go()
    run = EagerRun(Task(WORLD), "q-learning")
    run.join()
    run.advance(Moment(iteration=5))
    for world in EDITS[:3]:
        held.hold()
        run.edit(Task(world))
        run.advance(Moment(iteration=run.now.iteration + 5))
        errors = run.curves.table(run.now.iteration)[1]["rms_error"]
        assert np.isfinite(errors[:-5]).all()
        assert np.isnan(errors[-5:]).all()
        held.let_go()
        run.join()
    assert len(held.finished) == 4


def test_a_replayed_table_is_read_once(held, monkeypatch):
    readings, moves = [], Replay.moves
    monkeypatch.setattr(Replay, "moves", lambda replay, mdp: readings.append(replay) or moves(replay, mdp))
    table = "row,col,action,reward,next_row,next_col\n3,0,up,-1,2,0\n"
    run = EagerRun(Task(gridlab.load("cliff")), "q-learning", {"replay": table})
    assert run.blind
    held.let_go()
    run.join()
    assert len(readings) == 1


def test_a_small_world_is_never_run_blind():
    assert not EagerRun(Task(WORLD), "q-learning").blind


def test_the_optimal_policy_is_waited_for(held):
    assert not EagerRun(Task(WORLD), "td0", {"policy": "optimal"}).blind


def test_a_world_without_values_says_why_once_that_is_known(held):
    swinging = gridlab.MDP.from_function("a", {"a": {"go": [(1, "b", 1)]}, "b": {"go": [(1, "a", -1)]}}.get, gamma=1)
    run = EagerRun(Task(swinging), "q-learning")
    held.let_go()
    run.join()
    assert "swings for ever" in run.process.fault
    with pytest.raises(gridlab.Error, match="swings for ever"):
        gridlab.run(swinging, "value-iteration")


def test_a_result_waits_only_when_it_is_asked_for_what_needs_the_truth(held):
    waited = Run(Task(WORLD), "mc-control", {"episodes": 50}, rewindable=False)
    waited.finish()
    expected, result = gridlab.result.RunResult(waited), gridlab.run(WORLD, "mc-control", episodes=50)
    for name in ("values", "q", "policy", "steps", "stopped"):
        np.testing.assert_equal(getattr(result, name), getattr(expected, name))
    assert not held.finished
    held.let_go()
    for got in (pickle.loads(pickle.dumps(result)), result):
        for name in ("error", "summary", "curve_index", "q"):
            np.testing.assert_equal(getattr(got, name), getattr(expected, name))
        np.testing.assert_equal(got.curves["rms_error"], expected.curves["rms_error"])
    assert result.regret == expected.regret
