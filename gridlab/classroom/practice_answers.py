"""Judging what a student types."""

import math
from typing import NamedTuple

from gridlab.answers import read_answer
from gridlab.classroom.practice_question import Question
from gridlab.errors import Error, listing


class Reply(NamedTuple):
    right: bool | None
    """None if it cannot be told yet, and so counts as no answer."""
    text: str


def judge(question: Question, text: str) -> Reply:
    if question.choices:
        return _judge_action(question, text.strip())
    try:
        value, decimals = read_answer(text, question.answer)
    except Error as problem:
        return Reply(None, str(problem))
    rights = question.answer, question.result
    if any(_same(value, right) for right in rights):
        return Reply(True, "Right.")
    known = [(question.old, "That is the old value. This update changes it."), *question.mistakes]
    known = [(wrong, cause) for wrong, cause in known if not any(_same(wrong, right) for right in rights)]
    unit, size = 10.0 ** -max(decimals, -300), min(abs(question.answer), abs(question.answer - question.old))
    half, miss = unit / 2 * (1 + 1e-9), min(abs(value - right) for right in rights)
    reach = max(half, size / 2000)  # a sum on paper has rounded its parts, so its last digits may be off
    rough = abs(value) < (100 if decimals == 0 else 10) * unit * (1 - 1e-9)
    exactly = [cause for wrong, cause in known if _same(wrong, value)]
    if exactly and (miss > reach or rough or decimals <= 0):
        return _wrong(exactly[0])
    if miss <= reach:
        doubt = rough or any(abs(wrong - value) <= reach for wrong, _ in known)
        return Reply(None, "That is too rough to tell. Give more digits.") if doubt else Reply(True, "Right.")
    if not rough and (rounded := [cause for wrong, cause in known if abs(wrong - value) <= half]):
        return _wrong(rounded[0])
    if not rough and miss < max(unit, size / 200):
        return Reply(None, "Close. Check how you rounded, and keep more digits.")
    return Reply(False, "Not right, and no known mistake gives that number.")


def _same(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-13)


def _wrong(cause: str) -> Reply:
    return Reply(False, "Not right. " + "Likely cause: " * (not cause.startswith(("That", "You"))) + cause)


def _judge_action(question: Question, text: str) -> Reply:
    folded = {name.casefold(): action for name, action in question.choices.items()}
    action = question.choices.get(text, folded.get(text.casefold()))
    if action is None:
        return Reply(None, f"Pick one of {listing([*question.choices], most=9)}.")
    if action in question.best:
        return Reply(True, "Right." if len(question.best) == 1 else "Right. It is one of several best actions.")
    return _wrong(next((cause for it, cause in question.mistakes if it == action), "That is not the best action."))
