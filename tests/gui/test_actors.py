"""Policy gradients in the window."""

import numpy as np
import pytest

import gridlab


def test_the_plot_shows_the_policys_value_beside_what_it_could_be(start):
    user = start("short-corridor").pick("actor-critic").set(episodes=20).menu("Run to End").settle()
    chart = user.window.plots.charts[0]
    assert dict(chart.levels) == pytest.approx({"optimum": -3, "best for its features": -11.657}, abs=1e-3)
    expected = gridlab.run("short-corridor", "actor-critic", episodes=20).curves["policy_value"]
    assert np.array_equal(chart.series[0].y, expected)
    assert len(user.keys("Left").settle().window.plots.charts[0].series[0].y) == 20


@pytest.mark.parametrize("name", ["lecture", "short-corridor", "blackjack"])
def test_without_a_baseline_every_view_has_a_policy_and_no_values(start, name, tmp_path):
    user = start(name).pick("reinforce").set(baseline="none", episodes=30).menu("Run to End").settle()
    shot = user.frame.active_shot
    assert shot.values is None
    assert shot.policy.max() > 1 / shot.policy.shape[1]
    assert "error" not in user.frame.status
    assert "V(" not in str(user.window.explain.explanation)
    for key in "123456":
        assert not user.keys(f"Ctrl+{key}").settle().window.grab().isNull()
    if user.world:
        user.select((2, 1)).settle()
    for page in ("Selected", "Along a row")[: 1 + bool(user.world)]:
        user.press(next(tab.text() for tab in user.window.plots.tabs.values() if tab.text().startswith(page))).settle()
    result = gridlab.run(name, "reinforce", baseline=False, episodes=3)
    gridlab.picture(result, tmp_path / "policy.png")
    gridlab.animate(result, tmp_path / "run.html")
