import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QDropEvent

from gridlab.gui.engine import own_code
from tests.gui.test_teaching import SOLUTION, words
from tests.gui.user import LEFT, PLAIN, Answer

SAMPLES = Path(__file__).parents[1] / "classroom" / "samples"
SARSA = (SAMPLES / "sarsa--gymnasium-rewards.py").read_text().replace("3000", "200")
UNDISCOUNTED = SARSA.replace("gamma * Q", "Q")


def load(user, text):
    Path("mine.py").write_text(text)
    return user.naming("mine.py").menu("Load Algorithm…").settle()


def save(user, text):
    workspace = user.window.workspace
    before = workspace.choices[0].algorithm
    Path("mine.py").write_text(text)
    user.until(lambda: workspace.choices[0].algorithm is not before and not user.window.teaching._reloading)
    return user.settle()


def test_a_learner_stops_at_its_first_wrong_update_and_a_save_mends_it(user):
    load(user, UNDISCOUNTED).press("Compare").settle().focus()
    mine, built_in = user.frame.shots
    ((state, action),) = np.argwhere(abs(mine.q - built_in.q) > 1e-12)
    # The first target that reads anything reads −0.1, beside the pit, and γ is 0.9.
    assert (mine.q[state, action], built_in.q[state, action]) == pytest.approx((-0.01, -0.009))
    assert user.window.editor.cursor == divmod(state, 4)
    assert "is −0.01. The textbook's is −0.009." in words(user)
    assert user.window.explain.isVisible()
    assert user.frame.explanation.working[-1].endswith("0.009")
    move = user.frame.position
    assert np.array_equal(*(shot.q for shot in user.keys("Left").frame.shots), equal_nan=True)
    assert user.keys("Ctrl+Left").settle().menu("Run to End").frame.position == move
    assert user.keys("Right").settle().press("Go to it").frame.position == move
    assert save(user, SARSA).frame.position == move
    assert "Every update is the textbook's" in words(user)


def test_a_planner_stops_at_its_first_wrong_backup_and_painting_ends_the_mirror(user):
    load(user, SOLUTION.replace("env.gamma * ", "")).press("Compare").settle()
    assert "is 1. The textbook's is 0.9." in words(user)
    assert user.frame.explanation.working[-1].endswith("0.9")
    assert len(user.drag((0, 0)).frame.shots) == 1
    assert "textbook" not in words(user)


def test_a_changed_built_in_gives_back_the_students_moves(user):
    load(user, SARSA).press("Compare").settle().set(alpha=0.5)
    assert user.window.workspace.choice.settings == {"alpha": 0.5}
    assert "textbook" not in words(user.settle())


def test_a_save_replays_to_the_same_place_with_the_same_settings(user):
    load(user, SARSA).set(alpha=0.5).keys("Right", "Right", "Right").settle()
    assert save(user, SARSA + "\n# more\n").frame.position == 3
    assert user.window.workspace.choice.settings == {"alpha": 0.5}


def test_a_dropped_file_lists_all_its_algorithms_and_its_moves_are_exported(user):
    shutil.copy(SAMPLES / "q-learning--oldgym-with-sarsa.py", "both.py")
    data, user.answer = QMimeData(), Answer.Yes
    data.setUrls([QUrl.fromLocalFile(Path("both.py").absolute())])
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, PLAIN))
    user.until(lambda: user.window.workspace.own).focus()
    user.pick("both.py:q_learning").pick("both.py:sarsa").set(alpha=0.5, episodes=3).menu("Run to End").settle()
    user.naming("moves.csv").menu("Export Transitions…")
    moves = pd.read_csv("moves.csv")
    assert list(moves["episode"].unique()) == [1, 2, 3]
    assert f"move {len(moves):,} · return" in user.frame.status
    assert user.frame.shots[0].agent is not None


def test_a_notebook_runs_and_opens_in_an_editor(user, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(Path(url.toLocalFile())) or True)
    notebook = SAMPLES / "value-iteration--notebook-lake.ipynb"
    user.naming(notebook).menu("Load Algorithm…").menu("Run to End").settle().press("Open in Editor")
    assert (user.values[3, 2], user.values[3, 1]) == pytest.approx((1, 0.9))
    assert opened == [notebook]


def test_what_a_terminal_holds_is_shown(user):
    load(user, SOLUTION.replace("env.states, 0.0", "env.states, 7.0")).keys("Right")
    assert user.values[3, 3] == 7
    assert "holds 7 for the terminal" in " ".join(user.window.notes.texts)


def test_silent_code_is_mentioned_and_can_be_stopped(user, monkeypatch):
    monkeypatch.setattr(own_code, "PATIENCE", 0.2)
    load(user, "def value_iteration(env):\n    while True: pass\n").keys("Space")
    user.until(lambda: user.shows("Stop it")).press("Stop it").settle()
    assert (user.shows("Stop it"), user.frame.playing) == (False, False)


def test_the_checks_world_opens_for_a_learner(user):
    load(user, UNDISCOUNTED).press("Check").settle()
    assert "Likely cause: The discount is forgotten" in words(user)
    user.press("Open that world").settle().press("Compare").settle()
    assert user.window.document.source.name == "Gains and losses"
    assert "First wrong update" in words(user)
    assert user.frame.at_difference
    assert user.window.stage.table.currentIndex().row() == user.window.workspace.mirror.difference.state


def test_code_that_yields_only_at_its_end_keeps_step_with_its_mirror(user):
    load(user, (SAMPLES / "q-learning--gridlab-optimistic.py").read_text()).set(episodes=30).press("Compare").settle()
    user.focus()
    user.keys("Right", "Right", "Right").settle().keys("Left")
    assert user.frame.status.startswith("episode 2 ")
    for _ in range(2):
        assert np.allclose(*(shot.values for shot in user.frame.shots))
        user.menu("Run to End")
    assert user.frame.position == 30
