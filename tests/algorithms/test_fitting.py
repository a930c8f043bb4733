import pickle
import threading

import pytest

import gridlab
from gridlab.engine.features import learner
from gridlab.engine.features.fitting import UNDER_WAY, Fitting, without_waiting
from gridlab.exact.loops import carry_on


def test_estimates_need_no_fits_and_those_are_worked_out_once(monkeypatch):
    calls, of_control = [], learner.of_control
    monkeypatch.setattr(learner, "of_control", lambda *given: calls.append(1) or of_control(*given))
    result = gridlab.run("lecture", "q-learning", features="blocks", steps=50)
    assert result.q.shape == result.policy.shape
    assert not calls
    assert pickle.loads(pickle.dumps(result)).snapshot.approximation.split.error == result.fits.error
    assert len(calls) == 1


def test_a_snapshot_keeps_its_moment_although_its_fits_are_read_later():
    stepper = gridlab.start("lecture", "td0", policy="uniform", features="blocks", steps=50)
    before = stepper.snapshot
    stepper.finish()
    untouched = gridlab.start("lecture", "td0", policy="uniform", features="blocks", steps=50).snapshot
    assert before.approximation.split == untouched.approximation.split != stepper.snapshot.approximation.split


def test_in_haste_nobody_waits_and_nothing_queues():
    go, woken, begun = threading.Event(), threading.Event(), []
    slow, outdated = Fitting(lambda check: go.wait(30) and "found"), Fitting(begun.append)
    with without_waiting(woken.set) as haste:
        assert slow.result(carry_on) == outdated.result(carry_on) == UNDER_WAY
    go.set()
    assert haste.missed
    assert slow.result(carry_on) == "found"
    assert woken.wait(30)
    assert not begun


def test_a_failure_on_the_other_thread_is_not_lost():
    woken, broken = threading.Event(), Fitting(lambda check: 1 / 0)
    with without_waiting(woken.set):
        assert broken.result(carry_on) == UNDER_WAY
        assert woken.wait(30)
        with pytest.raises(ZeroDivisionError):
            broken.result(carry_on)
