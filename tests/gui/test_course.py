"""Every lesson is taken by its own steps, with clicks and keys. The answers are worked out here, not read from it."""

import math
import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from gridlab.experiments import lessons
from gridlab.gui.dialogs.experiment import ExperimentDialog
from gridlab.gui.lessons import progress
from gridlab.lessons.words import spoken
from tests.gui.user import LEFT


def softmax_chance(question):
    """Of the likeliest arm, at τ = 1."""
    weights = [math.exp(float(row[1].text.replace("−", "-"))) for row in question.table]
    return max(weights) / (sum(weights) + float(question.given[-1].text))


# For each step that asks something: a number, the start of a choice, a cell or state, the keys to drive with,
# or each update to predict.
ANSWERS = {
    "rewards": [["Right"] * 3, ["Down", *["Right"] * 3, "Up"], -1 - 0.5 + 10 / 4, 10 / 16, ["Right"] * 3],
    "slip": [["Right"], 0.8 * 1 + 0.1 * -1, "Down"],
    "mdp": ["warm", ["fast"], 0.5 * 0.5, 1 / (1 - 0.5)],
    "bellman-equation": [(1, 3), 0.9**2],
    "policy-improvement": [0.9 * 1, "No"],
    "policy-iteration": ["No, never", "This policy is the best"],
    "value-iteration": [3 + 3, 0.9**2, 0.9**3],
    "states-remember": [
        [*["Right"] * 2, *["Up"] * 2, *["Left"] * 2, *["Right"] * 2, *["Down"] * 2, *["Right"] * 3],
        *("No", 0.9**2, (2, 2), 2**4),
    ],
    "eight-puzzle": [math.factorial(9), "An update can read"],
    "monte-carlo": [6 / 10, 100 * 2**2],
    "step-sizes": [0.5 + 0.1 * (1 - 0.5), 0.1 * 0.9**2],
    "td-zero": [0.5 * 0.9 * 0.5, -(1 - 0.5), 0.5 * 0.9 * 0.225, (0.225 + 0.9 * 0.75) / 2],
    "model-or-not": [6 / 8, "0", 6 / 8],
    "bias-and-variance": ["Monte Carlo", "TD(0)"],
    "n-step-td": [math.ceil(8 / 3), "n = 1", "Policy evaluation"],
    "traces": [(0.9 * 0.8) ** 2, 0.5 * 1 * 0.9 * 0.8],
    "action-values": [["Right"] * 3, (1, 2)],
    "exploration": ["Once left looked good", 0.2 / 2],
    "bandits": [10 * (2.24 - 0.98), "One pull in ten", softmax_chance, math.sqrt(100 / 4), "UCB"],
    "sarsa-or-q-learning": ["SARSA", "SARSA"],
    "importance-weights": [1 / 4**2, "It is biased"],
    "dyna": [1, 20 * 51, "A short way after"],
    "deep-exploration": [20**3, 10_000 * 20, "One failed stroke"],
    "features": [(0, 3), 0.5 * -1, -0.5 + 0.5 * (-1 - 0.5 + 0.5), 0.5 * -1, (-5 - 4 - 3) / 3],
    "deadly-triad": [0, 1, "No, it would"],
    "policy-gradients": [1 / (1 + math.exp(-1)), 0.5 * 1 * (1 - 0.5), "It makes"],
    "acting-by-chance": ["It never", "A mix", "With a baseline"],
}


def answer(user, text):
    for mark in text if isinstance(text, str) else f"{text:.6g}":
        QTest.keyClicks(QApplication.focusWidget(), mark)
    return user.keys("Return").settle()


def choose(user, words):
    buttons = [one for one in user.window.lesson.findChildren(QAbstractButton) if one.isVisible()]
    QTest.mouseClick(next(one for one in buttons if one.accessibleName().startswith(words)), LEFT)
    return user.settle()


def drive(user, keys):
    for key in keys * (1 if len(keys) > 1 else 60):
        if not user.window.course.player.attempt.done:
            (user.keys(key) if user.world else user.press(key)).settle()


def do(user, step, answers):
    window = user.window
    if step.experiment is not None:
        dialog = user.dialog(ExperimentDialog)
        user.until(lambda: dialog.chart.chart).until(lambda: not dialog.fault.text())
    if step.paint:
        user.drag(step.paint).settle()
    for name, value in step.set.items():
        user.type(window.rules.entries[name], value) if name in window.rules.entries else user.set(**{name: value})
    if step.reach == "end" and not user.frame.stopped:
        user.keys("Ctrl+Right")
    elif isinstance(step.reach, int):
        for _ in range(step.reach - step.moment):
            assert not window.course.player.attempt.done
            user.keys("Right").settle()
    elif step.select:
        cell = next(answers)
        user.drag(cell) if user.world else user.pull(cell)
    elif step.arrive is not None:
        drive(user, next(answers))
    elif step.number is not None:
        assert not answer(user, "77.5").window.course.player.attempt.done
        answer(user, next(answers))
    elif step.choices:
        choose(user, next(answers))
    for _ in range(step.predict):
        user.until(lambda: window.practice.question)
        known = next(answers)
        answer(user, known(window.practice.question) if callable(known) else known)
        if not window.course.player.attempt.done:
            user.keys("Return").settle()


@pytest.mark.parametrize("name", lessons())
def test_a_lesson_can_be_taken_by_its_own_steps(start, name):
    user, answers = start(name), iter(ANSWERS[name])
    player, panel = user.window.course.player, user.window.lesson
    room = user.room()
    assert room[:2] == (1366, 768)
    for place, step in enumerate(player.lesson.lesson):
        frame = user.settle().frame
        assert (player.place, player.attempt.done, player.attempt.strayed) == (place, not step.waits, False)
        assert step.moment == "end" or all(one.lesson for one in frame.diagnoses), (
            "a warning that the lesson does not explain"
        )
        assert len(spoken(step.text).split()) <= 50
        assert not step.then or step.then not in panel.reply.words
        if step.number is not None and step.number % 1 and step.cell is not None:
            assert frame.active_shot.values[frame.look.state] != pytest.approx(step.number)
        if step.choices:
            assert panel.height() <= panel.heightForWidth(panel.width()) + 50, "the choices stretch the step"
        if "Run to End" in " ".join(step.text.split()):
            buttons = user.window.stage.transport.findChildren(QAbstractButton)
            end = next(one for one in buttons if one.text() == "Run to End")
            assert end.toolButtonStyle() == Qt.ToolButtonStyle.ToolButtonTextBesideIcon, "no button has those words"
        assert user.room() == room, step.text
        do(user, step, answers)
        assert user.room() == room, step.text
        assert (user.settle().window.course.player.attempt.done, player.attempt.gave_up) == (True, False), step.text
        assert panel.heightForWidth(panel.width()) <= 340, step.text
        if step.number is not None and step.number % 1 and step.number > 0 and step.then_at and step.cell is not None:
            assert user.frame.active_shot.values[user.frame.look.state] == pytest.approx(step.number)
        assert progress.is_finished(name) == (place + 1 == len(player.lesson.lesson))
        if place + 1 < len(player.lesson.lesson):
            user.focus()
            user.press("Next", panel)
    assert (next(answers, None), user.questions, user.window.isWindowModified()) == (None, [], False)
    assert re.fullmatch("Next lesson|Finish", panel.next.text())
