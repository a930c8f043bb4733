import pytest

import gridlab
from gridlab.algorithms import find
from gridlab.gui.engine.controller import Interrupted
from gridlab.gui.engine.frame import Look
from gridlab.gui.engine.lab import Lab
from gridlab.runs.choice import Choice


def lab_on(world, check=lambda: None):
    lab = Lab(check)
    lab.set_world(world, afresh=True)
    lab.set_choices([Choice(find("value-iteration"), {})])
    return lab


def test_a_step_outlives_the_solve_that_a_newer_world_breaks_off():
    overtaken = [True]

    def check():
        if overtaken:
            raise Interrupted

    lab = lab_on(gridlab.load("lecture"), check)
    with pytest.raises(Interrupted):
        lab.order(Lab.step, 1)
    overtaken.clear()
    lab.set_world(gridlab.load("lecture").paint((0, 0), "#"), afresh=False)
    while lab.working:
        lab.work()
    assert lab.position(1) == 1


def test_a_watched_cell_follows_an_edit_before_the_first_step():
    lab = lab_on(gridlab.load("lecture"))
    lab.set_look(Look(state=0))
    lab.work()
    lab.set_world(gridlab.load("lecture").replace(gamma=0.5), afresh=False)
    lab.order(Lab.play, True)
    while lab.working:
        lab.work()
    assert lab.watchers[lab.active].story().estimates[-1] == 0.5**5
