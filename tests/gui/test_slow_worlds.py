"""The window goes on while the truth is worked out. The tests hold the solve back."""

import numpy as np
import pytest

import gridlab
from gridlab.engine.process import AWAITED


@pytest.fixture
def waiting(user, held):
    """Two episodes of Q-learning in a world whose solve has not ended."""
    user.pick("q-learning").set(episodes=2).settle()
    user.drag((0, 0))
    rest(user).window.stage.transport.end.trigger()
    return rest(user)


def rest(user):
    user.until(lambda: user.window.controller.at_rest).window.workspace.show_details()
    return user


def test_it_plays_at_once_and_the_truth_joins_it(waiting, held):
    window = waiting.window
    assert window.status.run.text().startswith("episode 2 ")
    assert "error being worked out…" in window.status.run.text()
    assert window.plots.remark.text() == AWAITED
    assert window.controller.frame.verdict.endswith(AWAITED)
    assert window.controller.frame.shots[0].truth is None
    assert not held.finished
    held.let_go()
    frame, expected = waiting.frame, gridlab.run(waiting.world, "q-learning", episodes=2)
    np.testing.assert_array_equal(waiting.values, expected.values)
    np.testing.assert_array_equal(frame.tracks[0].curves["rms_error"], expected.curves["rms_error"])
    assert expected.summary.startswith(frame.verdict)
    assert "worked out" not in window.status.run.text() + window.plots.remark.text() + frame.verdict


def test_play_at_the_end_goes_on_meanwhile(waiting):
    waiting.keys("Space").until(lambda: waiting.window.controller.frame.position > 2)
    assert waiting.window.controller.frame.awaits_truth


def test_the_exact_solution_is_shown_when_it_comes(waiting, held):
    waiting.window.stage.exact.setChecked(True)
    assert rest(waiting).window.controller.frame.shots[0].values is None
    held.let_go()
    np.testing.assert_array_equal(waiting.values, gridlab.solve(waiting.world).values)


def test_an_export_waits_for_the_truth(waiting, held):
    job = waiting.window.controller.job(lambda lab, _: lab.active.process.error()[0])
    held.let_go()
    assert job.result(60) == gridlab.run(waiting.world, "q-learning", episodes=2).error
