import pytest

from tests.gui.monkey import Monkey


@pytest.mark.parametrize("seed", [1, 2])
def test_a_random_user_meets_no_exception_and_no_stale_picture(qtbot, monkeypatch, seed):
    monkey = Monkey(seed, monkeypatch.setattr)
    try:
        for _ in range(400):
            monkey.act()
    finally:
        monkey.user.leave()
    assert min(monkey.done[name] for name in ("paint", "pick", "check", "seek")) > 0
