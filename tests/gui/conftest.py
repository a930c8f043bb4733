import pytest
from PySide6.QtCore import QSettings

from gridlab.gui.editor import recovery
from tests.gui.user import User


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """Tests must not touch the preferences or the unsaved work of whoever runs them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(recovery, "_folder", lambda: tmp_path / "state" / "gridlab" / "unsaved")
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "config"))


@pytest.fixture
def start(qtbot, monkeypatch):
    users = []

    def start(world="lecture"):
        users.append(User(world, monkeypatch.setattr))
        return users[-1].settle()

    yield start
    for user in users:
        worker = user.window.controller._worker
        user.leave()
        assert not worker.isRunning()


@pytest.fixture
def user(start):
    return start()
