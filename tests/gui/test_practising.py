import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from tests.classroom.test_practice import by_hand


def begin(user):
    user.press("Practice").settle()
    return user.window.practice


def answer(user, text):
    for key in str(text):
        QTest.keyClicks(QApplication.focusWidget(), key)
    return user.keys("Return").settle()


def solve(user):
    return answer(user, by_hand(user.window.practice.question, user.window.document.source.space))


def third_question(user):
    """V(1,3) becomes 0.9, after the goal's two neighbours have become 1."""
    practice = begin(user)
    answer(user, "1").keys("Return").settle()
    assert practice.question.symbol == "V(1,3)"
    return practice


def test_from_the_first_screen_to_a_right_answer(user):
    heard, before = [], user.picture
    user.window.practice.answered.connect(heard.append)
    practice = begin(user)
    assert practice.prompt.text() == "What does V(2,3) become?"
    assert user.grid.panels()[0].rect(2, 3).contains(practice.cell.geometry().center())
    answer(user, "0,9")
    assert "applied to the reward" in practice.reply.text()
    assert user.values[2, 3] == 0
    answer(user, "1")
    assert (heard, user.values[2, 3], practice.score.text()) == ([False, True], 1, "0 of 1 at first try")
    assert user.window.explain.explanation.working == ["V(2,3) ← 1 + 0.9·0 = 1"]
    user.keys("Return").settle()
    solve(user)
    assert (practice.score.text(), user.picture) == ("1 of 2 at first try", before)


def test_the_answer_is_nowhere_before_it_is_given(user):
    user.set(order="synchronous").menu("Add Side by Side").settle().set(order="in-place").settle()
    practice = third_question(user)
    user.drag((1, 3)).menu("Show Exact Solution").settle().menu("Show Error").settle().press("Hint").settle()
    frame, state = user.frame, practice.question.state
    own, other = frame.active_shot, frame.shots[1 - frame.look.active]
    assert (frame.look.exact, len(frame.shots)) == (False, 2)
    assert other.values is own.truth is own.route is None
    assert (own.values[state], own.best[state].any(), np.isnan(own.q[state]).all()) == (0, False, True)
    assert np.isnan(frame.story.truth)
    assert all(track.expected is None for track in frame.tracks)
    assert "0.9" not in user.window.status.cell.text()
    assert "= 0.9" not in str(user.window.explain.explanation)
    assert "0 + 0.9·1" in str(user.window.explain.explanation)
    assert not any("becomes" in one.text() for one in user.window.findChildren(QLabel) if one.isVisible())
    user.press("Show me").settle()
    assert (user.frame.active_shot.values[state], practice.score.text()) == (0.9, "1 of 2 at first try")


def test_an_edit_changes_the_question_and_typing_sets_no_reward(user):
    practice = third_question(user)
    user.window.editor.change("Discount", lambda world: world.replace(gamma=0.5))
    before = user.settle().picture
    user.drag((0, 0))
    assert "Right" in answer(user, "1/2").window.practice.reply.text()
    assert (user.values[1, 3], user.picture, practice.question) == (0.5, before, None)
    assert user.window.explain.explanation.working == ["V(1,3) ← 0 + 0.5·1 = 0.5"]


def test_rewinding_stays_put_until_the_next_question_is_asked_for(user):
    practice = third_question(user)
    user.menu("Reset").settle()
    assert practice.question.symbol == "V(2,3)"
    position = user.frame.position
    user.menu("Step Back").settle()
    assert (practice.question, user.frame.position) == (None, position - 1)
    user.keys("Return").settle()
    assert practice.question.symbol == "V(2,3)"
    user.menu("Run to End").settle().keys("Return").settle()
    assert "come to its end" in practice.reply.text()
    user.press("Start over").settle()
    assert practice.question.symbol == "V(2,3)"
    user.press("Practice").settle()
    assert not any(part.isVisible() for part in (practice, practice.cell, practice.given))
    assert user.frame.active_shot.truth is not None


def test_an_arrow_is_picked_by_key_or_click(user):
    practice = begin(user.pick("policy-improvement").settle())
    question = practice.question
    wrong = next(name for name, action in question.choices.items() if action not in question.best)
    user.keys(wrong.capitalize()).settle()
    assert practice.question is question
    assert "Not right" in practice.reply.text()
    space = user.world.space
    user.press(space.sign(best := by_hand(question, space)), within=practice.pad).settle()
    assert user.frame.active_shot.policy[question.state, question.choices[best]] > 0
    user.keys("Return").settle().keys(by_hand(practice.question, space).capitalize()).settle()
    assert practice.score.text() == "1 of 2 at first try"


@pytest.mark.parametrize(
    ("world", "algorithm"), [("student", "sarsa"), ("gambler", "value-iteration"), ("blackjack", "mc")]
)
def test_other_views_take_the_answer_in_place(start, world, algorithm):
    user = start(world).pick(algorithm).settle()
    practice = begin(user)
    for _ in range(2):
        user.until(practice.cell.isVisible)
        solve(user).keys("Return").settle()
    assert practice.score.text() == "2 of 2 at first try"


def test_a_table_takes_the_answer_in_its_row(start, tmp_path):
    lines = (f"s{k},go,1,s{k + 1},{k + 1}" for k in range(400))
    (tmp_path / "chain.csv").write_text("\n".join(["state,action,probability,next_state,reward", *lines]))
    user = start(str(tmp_path / "chain.csv"))
    practice = begin(user)
    user.until(practice.cell.isVisible)
    assert practice.cell.parent() is user.window.stage.table.viewport()
    assert "Right" in answer(user, "1").window.practice.reply.text()


def test_own_code_is_told_that_it_has_no_single_updates(user, tmp_path):
    code = "def value_iteration(env):\n    V = [0.0] * env.n_states\n    yield V\n"
    (tmp_path / "mine.py").write_text(code)
    user.window.teaching.load(tmp_path / "mine.py")
    user.settle().menu("Practice").settle()
    assert any("no single updates" in one.text() for one in user.window.findChildren(QLabel) if one.isVisible())


def test_the_question_is_in_sight_in_a_presentation(user):
    practice = begin(user.menu("Presentation").settle())
    for part in (practice.prompt, practice.entry, practice.given):
        assert not part.visibleRegion().isEmpty()
        assert user.window.rect().contains(part.mapTo(user.window, QPoint(0, part.height())))
