"""Frames that are made between two commands, at moments that clicks meet only by chance."""

import gridlab
from gridlab.algorithms import find
from gridlab.gui.engine.frame import Look
from gridlab.gui.engine.practice import PracticeLab, PracticeReporter
from gridlab.own.algorithm import load_algorithm
from gridlab.runs.choice import Choice
from tests.classroom.solutions import saved, solved


def lab_with(world, *algorithms):
    lab = PracticeLab(lambda: None)
    lab.set_world(gridlab.load(world), afresh=True)
    lab.set_choices([Choice(algorithm, {}) for algorithm in algorithms])
    lab.sync()
    return lab, PracticeReporter(lab)


def test_flat_out_the_explanation_is_never_that_of_the_run_before(monkeypatch):
    lab, reporter = lab_with("lecture", find("q-learning"), find("td0"))
    lab.go_to_step(5)
    while lab.working:
        lab.work()
    lab.play(to_end=True)
    monkeypatch.setattr("time.perf_counter", lambda: 0.0)
    assert "Q(" in reporter.frame().explanation.rule
    lab.set_look(Look(active=1))
    assert "Q(" not in reporter.frame().explanation.rule


def test_practice_can_be_shown_before_it_has_turned_own_code_down(tmp_path):
    lab, reporter = lab_with("lecture", load_algorithm(saved(tmp_path, solved("td0"))))
    lab.practise(True)
    frame = reporter.frame()
    lab.close()
    assert (frame.practice, frame.active_shot.truth) == ("seeking", None)
