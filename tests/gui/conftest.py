import pytest

from gridlab.gui.qt import collecting_garbage_here
from tests.gui.user import User, keep_private


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keep_private(tmp_path, monkeypatch.setattr)


@pytest.fixture
def start(qtbot, monkeypatch):
    users = []

    def start(world="lecture"):
        users.append(User(world, monkeypatch.setattr))
        return users[-1].settle()

    with collecting_garbage_here():
        yield start
        for user in users:
            worker = user.window.controller._worker
            user.leave()
            assert not worker.isRunning()


@pytest.fixture
def user(start):
    return start()
