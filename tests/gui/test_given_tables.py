import pickle

import numpy as np
import pytest
from PySide6.QtTest import QTest

import gridlab
from gridlab.classroom import check_table


def test_the_learned_policy_is_evaluated_and_stays_with_its_world(start):
    user = start("lecture")
    assert not user.shows("Evaluate this policy")
    user.pick("q-learning").set(episodes=5).keys("Ctrl+Right").settle()
    user.press("Evaluate this policy").settle()
    expected = gridlab.evaluate("lecture", gridlab.run("lecture", "q-learning", episodes=5))
    np.testing.assert_allclose(user.values, expected.values, atol=5e-3)
    assert user.window.algorithms.fields["policy"].currentText() == "learned"
    user.menu("Experiment…")
    assert user.dialog().setup().variants()[0].settings == user.window.workspace.choice.settings
    user.dialog().reject()
    user.focus()
    user.new(4, 4).settle()
    assert user.window.algorithms.fields["policy"].currentText() == "painted"


def test_start_values_are_typed(start):
    user = start("random-walk").pick("td0").press("▸ More settings").press("Table…")
    dialog = user.dialog()
    dialog.editor.selectAll()
    QTest.keyClicks(dialog.editor, "9 1 2 3 4 5 0")
    dialog.ok.click()
    assert "(0, 0) has 9, but it is a terminal" in dialog.fault.text()
    dialog.editor.selectAll()
    QTest.keyClicks(dialog.editor, "0 1 2 3 4 5 0")
    assert user.confirm().values.tolist() == [[0, 1, 2, 3, 4, 5, 0]]


def test_a_policy_table_is_opened_and_given_up_when_it_no_longer_fits(start):
    best = gridlab.solve("four-by-three")
    best.to_csv("best.csv", "policy", excel=True)
    user = start("four-by-three").pick("policy-evaluation").set(policy="from a table…")
    user.naming("best.csv").press("Open…", user.dialog()).confirm().keys("Ctrl+Right")
    np.testing.assert_allclose(user.values, best.values, atol=5e-3)
    user.keys("E").drag((1, 1))
    assert "says nothing of (1, 1)" in user.frame.diagnoses[0].text
    user.press("Do without the table").settle()
    assert user.window.algorithms.fields["policy"].currentText() == "painted"


def test_uneven_chances_are_painted_softened_picked_and_undone(start):
    user = start("corners")
    toolbox, before = user.window.toolbox, user.world
    assert not toolbox.epsilon.isVisible()
    user.keys("P").press("↓", toolbox).type(toolbox.chances["right"], "0.8").drag((0, 1))
    user.type(toolbox.chances["right"], "1/4").drag((0, 2)).type(toolbox.epsilon, "0.2")
    assert user.world.chances("policy")[0, 1:3] == pytest.approx(
        np.array([[0.05, 0.69, 0.21, 0.05], [0.05, 0.25, 0.65, 0.05]])
    )
    after = user.keys("I").drag((0, 1)).world
    assert toolbox.chances["down"].text() == "0.2"
    assert user.keys("Ctrl+Z", "Ctrl+Z", "Ctrl+Z").world == before
    assert user.menu("Redo").menu("Redo").menu("Redo").world == after


def test_any_arrays_are_drawn(qapp):
    best = gridlab.solve("lecture")
    assert gridlab.picture("lecture", values=best.values, policy=best.policy) == gridlab.picture(best)
    tables = {"values": -best.values}, {"q": best.q}, {"policy": best}, {"policy": 0.8 * best.policy + 0.05}
    assert len({gridlab.picture("lecture", **one) for one in tables}) == 4
    with pytest.raises(gridlab.Error, match="q must hold a number for each cell and action"):
        gridlab.picture("lecture", q=best.values)


def test_a_notebook_shows_everything_briefly(qapp):
    stepper = gridlab.start("lecture", "value-iteration").step()
    comparison = gridlab.compare("lecture", "value-iteration", cores=1)
    drawn = [gridlab.picture("lecture"), stepper, comparison, comparison.chart(), stepper.result().chart()]
    assert all(one._repr_png_().startswith(b"\x89PNG") for one in drawn)
    assert "<svg" in gridlab.picture("lecture", "lecture.svg")._repr_svg_()
    assert pickle.loads(pickle.dumps(drawn[0])) == drawn[0]
    verdict = check_table("0 0 0 0\n" * 4, "lecture")
    assert (repr(verdict), repr(stepper.explain())) == (verdict.text, str(stepper.explain()))
    assert all(len(repr(one)) < 200 for one in (*drawn, comparison.setup, stepper.snapshot))
    long = gridlab.solve(gridlab.MDP.from_function(0, lambda n: {"<on>": [(1, n + 1, 1)]} if n < 500 else {}))
    assert long._repr_html_().count("&lt;on&gt;") == 20
    assert stepper.result()._repr_html_() is None
