"""The geometry of diagrams."""

import itertools

import numpy as np
import pytest
from PySide6.QtCore import QSize, QSizeF

import gridlab
from gridlab.gui.drawing.graph_plan import Part, plan_of, unit_for
from gridlab.gui.drawing.graph_routes import DOT
from gridlab.gui.drawing.thumbnails import diagram_thumbnail
from gridlab.gui.theme import DARK
from gridlab.problems import built_in_problems
from gridlab.problems.table import Table
from gridlab.problems.table_layout import layout_of

pytestmark = pytest.mark.usefixtures("qapp")
THERE_AND_BACK = {
    "a": {"stay": [(1, "a", 1)], "rest": [(1, "a", 2)], "go": [(1, "b", 1)], "try": [(0.5, "a", 1), (0.5, "b", 0)]},
    "b": {"go": [(1, "a", -1)]},
}


def random_mdp(states, seed):
    random = np.random.default_rng(seed)
    P = random.random((states, 2, states))
    P[np.sort(P)[..., -2:-1] > P] = 0
    return gridlab.MDP.from_arrays(P / P.sum(-1, keepdims=True), random.normal(size=(states, 2)))


def planned(problem, room=(660, 410)):
    table = Table.of(problem)
    return plan_of(table, unit_for(table, QSizeF(*room)))


def assert_no_overlaps(plan):
    boxes = [label.box for label in plan.labels]
    assert not any(one.intersects(other) for one, other in itertools.combinations(boxes, 2))
    discs = [(centre, plan.radius) for centre in plan.centres] + [(dot.centre, DOT) for dot in plan.dots]
    for box, (centre, radius) in itertools.product(boxes, discs):
        x, y = np.clip(centre.real, box.left(), box.right()), np.clip(centre.imag, box.top(), box.bottom())
        assert abs(complex(x, y) - centre) >= radius
    assert all(abs(one - other) > a + b for (one, a), (other, b) in itertools.combinations(discs, 2))


@pytest.mark.parametrize("room", [(330, 200), (660, 410), (1100, 800)])
def test_no_label_overlaps_anything_in_a_built_in_diagram(room):
    for problem in (gridlab.load(name) for name in built_in_problems()):
        if problem.view == "diagram":
            assert_no_overlaps(planned(problem, room))


@pytest.mark.parametrize(("states", "seed"), [(2, 0), (3, 1), (5, 2), (8, 3), (14, 4), (30, 5)])
def test_nor_in_a_random_one_without_a_layout(states, seed):
    assert_no_overlaps(planned(random_mdp(states, seed)))


def test_loops_and_opposite_arrows_are_apart_and_each_can_be_clicked():
    plan = planned(gridlab.MDP.from_function("a", THERE_AND_BACK.get))
    curves = [arrow.curve[:30] for dot in plan.dots for arrow in dot.arrows]
    assert all(abs(one[20] - other).min() > 10 for one, other in itertools.permutations(curves, 2))
    for dot in plan.dots:
        assert plan.part_at(dot.centre) == Part("action", dot.arrows[0].line)
        for arrow in dot.arrows:
            assert plan.part_at(arrow.curve[20]) == Part("outcome", arrow.line)
            assert abs(arrow.curve[-1] - plan.centres[arrow.next]) == pytest.approx(plan.radius, abs=4)


def test_states_stand_in_columns_by_their_distance_from_the_start():
    tree = {"root": {"l": [(1, "left", 0)], "r": [(1, "right", 0)]}, "left": {"l": [(1, "leaf", 0)]}, "leaf": {}}
    assert layout_of(Table.of(gridlab.MDP.from_function("root", tree.get))) == ((0, 0), (1, -0.5), (1, 0.5), (2, 0))


def test_a_long_chain_winds_with_neighbours_side_by_side():
    chain = gridlab.MDP.from_function(0, lambda state: {"on": [(1, state + 1, 0)]} if state < 19 else {})
    places = np.array(layout_of(Table.of(chain)))
    assert (abs(np.diff(places, axis=0)).sum(1) == 1).all()
    assert np.ptp(places, axis=0).max() < 7


def test_pictures_and_thumbnails(tmp_path):
    mdp = gridlab.MDP.from_function("a", THERE_AND_BACK.get)
    assert gridlab.picture(mdp).startswith(b"\x89PNG")
    assert gridlab.picture(gridlab.solve(mdp), tmp_path / "it.pdf", "action-values").startswith(b"%PDF")
    assert diagram_thumbnail(mdp, QSize(120, 80), 2, DARK).size() == QSize(240, 160)
