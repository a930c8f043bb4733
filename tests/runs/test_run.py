import numpy as np
import pytest

import gridlab
from gridlab.engine.task import Task
from gridlab.runs import history
from gridlab.runs.run import Run
from tests.algorithms.cases import SLIPPERY, begin, finished, seek, state_of, world


@pytest.mark.parametrize(
    ("settings", "episodes", "steps"),
    [({}, 500, 1000), ({"episodes": 0}, 0, 0), ({"steps": 1501}, 750, 1501), ({"steps": 9, "episodes": 3}, 3, 6)],
)
def test_limits(settings, episodes, steps):
    result = gridlab.run(world("S . G", policy="→ → ."), "td0", **settings)
    assert (result.episodes, result.steps) == (episodes, steps)


@pytest.mark.parametrize(("side", "length"), [(3, 1000), (20, 4000)])
def test_episodes_are_cut_at_a_thousand_moves_or_ten_a_cell(side, length):
    assert gridlab.run(gridlab.World.empty(side, side), "mc", episodes=1).steps == length


def test_a_longer_limit_goes_on_as_if_it_had_been_set_from_the_start():
    run = finished(SLIPPERY, "sarsa", episodes=5)
    assert not run.extend({"episodes": 4})
    assert not run.extend({"episodes": 9, "alpha": 0.5})
    assert run.extend({"episodes": 9})
    run.finish()
    assert state_of(run) == state_of(finished(SLIPPERY, "sarsa", episodes=9))


def test_edits_at_one_moment_count_as_the_last():
    many, one = (seek(begin(SLIPPERY, "q-learning", episodes=30), "move", 40) for _ in range(2))
    for cell in ((0, 1), (0, 2), (1, 0), (2, 1)):
        many.edit(Task(SLIPPERY.paint(cell, "G")))
    one.edit(many.task)
    for run in (many, one):
        run.finish()
    assert state_of(many) == state_of(one)
    assert len(many.history.events) == 1


def test_a_refused_edit_changes_nothing():
    run = seek(begin(SLIPPERY, "off-policy-td", episodes=9), "move", 10)
    for edited in (SLIPPERY.paint_arrows((0, 1), "←", "behaviour"), SLIPPERY.resize(4, 4), SLIPPERY.paint(..., "#")):
        with pytest.raises(gridlab.Error):
            run.edit(Task(edited))
    run.finish()
    assert state_of(run) == state_of(finished(SLIPPERY, "off-policy-td", episodes=9))


def test_an_edit_wakes_a_planner_and_keeps_its_values():
    run = finished(world(". . G"), "value-iteration")
    run.edit(Task(world(". . X")))
    assert not run.stopped
    assert run.process.values[:2].tolist() == [0.9, 1]


def test_checkpoints_stay_within_their_room(monkeypatch):
    monkeypatch.setattr(history, "MOST_BYTES", 20_000)
    monkeypatch.setattr(history.History, "due", lambda self, now, seconds: True)
    run = begin("cliff", "q-learning")
    for episode in range(100):
        seek(run, "episode", episode)
        assert sum(table.nbytes for point in run.history._checkpoints for table in point.memory.values()) <= 20_000


def test_runs_that_share_a_task_do_not_disturb_each_other():
    task = Task(SLIPPERY)
    for name, settings in [
        ("td0", {}),
        ("td0", {"starts": "anywhere"}),
        ("off-policy-td", {"gamma": 0.5}),
        ("off-policy-td", {}),
        ("td0", {"policy": "optimal", "gamma": 0.5}),
        ("sarsa", {"gamma": 0.7}),
        ("policy-iteration", {}),
        ("policy-evaluation", {}),
    ]:
        run = Run(task, name, settings)
        run.finish()
        assert state_of(run) == state_of(finished(SLIPPERY, name, **settings))


def test_what_a_run_cannot_do_is_refused():
    with pytest.raises(gridlab.Error, match="Unknown unit 'episode'"):
        begin("lecture", "value-iteration").goal("episode", 1)
    with pytest.raises(gridlab.Error, match="can be steered"):
        begin("lecture", "value-iteration").steer("up")
    with pytest.raises(gridlab.Error, match="Did you mean 'right'"):
        begin("lecture", "td0").steer("rihgt")


def test_a_twin_meets_the_same_edits_and_steered_moves():
    run = seek(begin(SLIPPERY, "sarsa-lambda", episodes=9), "move", 7)
    run.edit(Task(SLIPPERY.replace(step_reward=-1)))
    run.steer("up")
    run.finish()
    twin = run.twin()
    twin.finish()
    np.testing.assert_array_equal(twin.process.action_values(), run.process.action_values())
