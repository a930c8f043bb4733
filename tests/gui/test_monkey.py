import pytest

from tests.gui.monkey import WEIGHTS, Monkey


@pytest.mark.parametrize("seed", [1, 2])
def test_a_random_user_meets_no_exception_and_no_stale_picture(qtbot, monkeypatch, seed):
    monkey = Monkey(seed, monkeypatch.setattr)
    try:
        for name in [*WEIGHTS, *[None] * 300]:
            monkey.act(name)
    finally:
        monkey.user.leave()
