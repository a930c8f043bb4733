"""Reading what a student types, and judging it."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from gridlab.classroom.practice_question import Question
from gridlab.errors import Error, listing
from gridlab.numbers import may_be_thousands, read_number

_SIGNS = str.maketrans(dict.fromkeys("−‐‑‒–—", "-") | dict.fromkeys("·×⋅x", "*") | dict.fromkeys("÷:⁄", "/"))
_SIGNS |= str.maketrans({"[": "(", "]": ")", ",": ".", "٫": ".", "^": "**", "\u2060": ""})
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[[float], float]] = {"sqrt": math.sqrt, "ln": math.log, "EXP": math.exp}
LONGEST = 300


class Reply(NamedTuple):
    right: bool | None
    """None if it cannot be told yet, and so counts as no answer."""
    text: str


def judge(question: Question, text: str) -> Reply:
    if question.choices:
        return _judge_action(question, text.strip())
    if may_be_thousands(text.strip(), ".") and abs(question.answer) >= 100:
        text = text.replace(",", "")
    try:
        value, decimals = read_answer(text)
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


def read_answer(text: str) -> tuple[float, float]:
    """A number or simple arithmetic, and how many decimals it has. Those of a fraction or a sum are infinite."""
    plain = re.sub(f"[{_RAISED}]+", r"^\g<0>", text[: LONGEST + 1])
    plain = re.sub(r"(?<=[\d)])(?=[½⅓⅔¼¾])", "?", plain)  # 1½ must not become 11/2
    plain = re.sub(r"(√|ln|sqrt)\s*(\d+(?:[.,]\d+)?)", r"\1(\2)", plain)
    plain = plain.replace("√", "sqrt").replace("exp", "EXP")  # an x is a times sign
    plain = re.sub(r"(?<=[\d)])\s*(?=sqrt|ln|EXP)", "*", plain)
    plain = unicodedata.normalize("NFKC", plain).translate(_SIGNS).strip().lstrip("=≈~ ")
    plain = re.sub(r"\d", lambda digit: str(int(digit[0])), re.sub(r"^([-+])\s+", r"\1", plain))
    number = read_number(plain)
    if math.isfinite(number.value):
        return number.value, number.decimals
    try:
        value = _worked(ast.parse(re.sub(r"(?<=[\d)])\s*\(", "*(", plain), mode="eval").body)
    except (SyntaxError, ValueError, ArithmeticError, KeyError, RecursionError):
        value = math.nan
    if not math.isfinite(value) or len(text) > LONGEST:
        raise Error("Type a number such as −0.25, or a sum such as 1 + 0.9*2.")
    return value, math.inf


def _worked(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
            return float(value)
        case ast.Name(id="e"):
            return math.e
        case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]):
            return _FUNCTIONS[name](_worked(argument))
        case ast.UnaryOp():
            return _OPERATORS[type(node.op)](_worked(node.operand))
        case ast.BinOp():
            return _OPERATORS[type(node.op)](_worked(node.left), _worked(node.right))
    raise ValueError
