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


def test_a_bandit_plots_its_regret_unasked_and_a_maze_does_not(start):
    for name, middle in ("bandit", "regret"), ("lecture", "episode length"):
        plots = start(name).pick("q-learning").menu("Step").settle().window.plots
        assert [chart.y_label for chart in plots.charts] == ["return", middle, "RMS error"]


def test_the_view_unknown_counts_what_r_max_still_hopes_for(start):
    user = start("bandit").pick("q-learning")
    assert "unknown" not in user.window.workspace.views
    user.pick("r-max").set(m=1, r_max=100, episodes=3).menu("Show Unknown").menu("Run to End").settle()
    assert user.frame.shots[0].extras["unknown"].tolist() == [10 - 3, 0]
    assert sorted(row[3] for row in user.frame.explanation.choice.rows) == ["hoped"] * 8 + ["known"] * 2


def test_no_action_is_called_best_while_all_tie(start):
    user = start("bandit").pick("q-learning").settle()
    plots = user.pull("choosing").until(lambda: user.frame.story).window.plots
    assert plots.remark.text().startswith("state choosing")
    assert "best" not in plots.remark.text()
