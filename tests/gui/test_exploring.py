import numpy as np
import pytest


def test_only_the_chosen_ways_settings_are_in_the_form(user):
    user.pick("q-learning")
    panel = user.window.algorithms
    assert not panel.fields["exploration"].isVisible()
    user.set(epsilon=0.3).press(panel.fold.link.text(), panel)
    assert not any(panel.fields[name].isVisible() for name in ("temperature", "c", "alpha_power"))
    user.choose(panel.fields["exploration"], "softmax").settle()
    assert panel.fields["temperature"].isVisible()
    assert not any(panel.fields[name].isVisible() for name in ("epsilon", "epsilon_decay", "epsilon_min", "c"))
    assert user.window.workspace.choice.settings == {"exploration": "softmax"}
    user.menu("Step").settle()
    assert user.frame.explanation.choice.head == ["", "Q", "weight", "chance"]
    assert "How it chose" in user.window.explain.details.text()


def test_the_plot_turns_to_regret_by_move(start):
    user = start("river-swim").pick("r-max").set(steps=1500)
    plots = user.menu("Run to End").settle().window.plots
    user.choose(plots.curve, "regret").choose(plots.axis, "by move")
    ((line,),) = (chart.series for chart in plots.charts)
    assert line.x.tolist() == [0, 1000, 1500]
    assert np.all(np.diff(line.y) >= 0)
    assert line.y[-1] == pytest.approx(line.y[1], rel=0.5)


def test_a_seed_that_is_opened_brings_its_own_arms(user):
    dialog = user.menu("The ten-armed testbed").settle().dialog()
    user.until(lambda: dialog.opener.isEnabled())
    dialog.seed.setValue(7)
    user.press("Open in the Grid", dialog).settle()
    assert user.frame.shots[0].truth[0] == pytest.approx(np.random.RandomState(7).standard_normal(10).max())
