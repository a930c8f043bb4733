import numpy as np
import pytest

import gridlab
from gridlab.engine.task import Task
from gridlab.runs import retrace
from gridlab.runs.retrace import CellWatcher
from tests.algorithms.cases import ALL, HEADER, SLIPPERY, begin, finished, seek, short, table, world

LINE = world(". . . T", gamma=1, policy="→ → → .")


def story(run, state):
    watcher = CellWatcher(run, state)
    assert watcher.catch_up()
    return watcher.story()


@pytest.mark.parametrize(
    ("name", "settings", "targets"),
    [
        ("mc", {}, [3, 7]),
        ("td0", {"alpha": 1}, [1, 5]),
        ("td-lambda", {"alpha": 1}, [1, 5]),
        ("off-policy-mc", {}, [48, 112]),
        ("q-learning", {"alpha": 1}, [1, 5]),
    ],
)
def test_the_targets_of_a_cell(name, settings, targets):
    told = story(finished(LINE, name, replay=table([1, 1, 2, 2, 3], [1, 3, 2, 4, 3]), **settings), 1)
    assert told.targets.tolist() == targets
    assert (told.count, told.mean, told.spread) == pytest.approx((2, np.mean(targets), np.std(targets)))


def test_a_cell_without_targets_has_no_mean():
    told = story(finished(LINE, "mc", replay=table([2, 1, 3])), 0)
    assert told.count == 0
    assert np.isnan(told.mean)


@pytest.mark.parametrize("name", ALL)
def test_the_estimates_are_those_that_the_run_had(name):
    run = seek(begin(SLIPPERY, name, **short(name)), begin(SLIPPERY, name).units[0], 9)
    watcher = CellWatcher(run, 2)
    watcher.catch_up()
    run.edit(Task(SLIPPERY.replace(step_reward=-0.5)))
    run.finish()
    while not watcher.catch_up(seconds=0):
        pass
    told = watcher.story()
    assert told.complete
    assert told.steps[-1] == run.now.step
    for place in (-1, len(told.steps) // 2, 0):
        assert seek(run, run.units[0], int(told.steps[place])).process.values[2] == told.estimates[place]


def test_a_long_story_is_thinned_but_its_mean_covers_all():
    run = finished(world("S H", {"H": gridlab.Tile(3, noise=2, terminal=True)}, policy="→ ."), "mc", episodes=120_000)
    told = story(run, 0)
    assert told.count == 120_000
    assert len(told.targets) <= 50_000
    assert len(told.steps) <= 2002
    assert told.mean == pytest.approx(run.process.values[0])
    assert told.spread == pytest.approx(2, abs=0.02)


def test_transitions_are_exported_up_to_the_current_move():
    run = seek(finished(world("S . G", policy="→ → ."), "td0"), "move", 3)
    lines = "1,1,0,0,right,0.0,0,1,\n1,2,0,1,right,1.0,0,2,terminal\n2,1,0,0,right,0.0,0,1,\n"
    assert "".join(retrace.transitions(run)) == HEADER + lines


def test_no_move_of_a_long_run_is_lost():
    assert "".join(retrace.transitions(finished("cliff", "sarsa", steps=40_000))).count("\n") == 40_001


def test_moves_can_be_exported_after_the_slip_is_edited_away():
    source = world(". . . / C S G", actions=["left", "right"], slip=0.9)
    run = seek(begin(source, "td0", steps=60), "move", 50)
    run.edit(Task(source.replace(slip=0)))
    run.finish()
    assert "".join(retrace.transitions(run)).count("\n") == 61
