"""A student's typed answer: a number, a percentage or simple arithmetic."""

import ast
import contextlib
import math
import operator
import re
import unicodedata
from collections.abc import Callable

from gridlab.errors import Error
from gridlab.numbers import read_number

_SIGNS = str.maketrans(dict.fromkeys("−‐‑‒–—", "-") | dict.fromkeys("·×⋅x", "*") | dict.fromkeys("÷:⁄", "/"))
_SIGNS |= str.maketrans({"[": "(", "]": ")", ",": ".", "٫": ".", "^": "**", "\u2060": ""})
_GROUPED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,])")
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


def read_answer(text: str, expected: float = 0) -> tuple[float, float]:
    """A number or simple arithmetic, and how many decimals it has. Those of a fraction or a sum are infinite.

    A comma as in 1,020 marks decimals or thousands, whichever comes nearer to what is `expected`.
    """
    found = []
    for reading in dict.fromkeys([text, _GROUPED.sub(lambda number: number[0].replace(",", ""), text[: LONGEST + 1])]):
        with contextlib.suppress(Error):
            found.append(_read(reading))
    if not found:
        raise Error("Type a number such as −0.25, or a sum such as 1 + 0.9*2.")
    return min(found, key=lambda one: abs(one[0] - expected))


def _read(text: str) -> tuple[float, float]:
    plain = re.sub(f"[{_RAISED}]+", r"^\g<0>", text[: LONGEST + 1])
    plain = re.sub(r"(?<=[\d)])(?=[½⅓⅔¼¾])", "?", plain)  # 1½ must not become 11/2
    plain = re.sub(r"(√|ln|sqrt)\s*(\d+(?:[.,]\d+)?)", r"\1(\2)", plain)
    plain = plain.replace("√", "sqrt").replace("exp", "EXP")  # an x is a times sign
    plain = re.sub(r"(?<=[\d)])\s*(?=sqrt|ln|EXP)", "*", plain)
    plain = unicodedata.normalize("NFKC", plain).translate(_SIGNS).strip().lstrip("=≈~ ")
    plain = re.sub(r"\d", lambda digit: str(int(digit[0])), re.sub(r"^([-+])\s+", r"\1", plain))
    number, places = read_number(plain.removesuffix("%")), 2 * plain.endswith("%")
    if math.isfinite(number.value):
        return number.value / 10**places, number.decimals + places
    plain = re.sub(r"(?<![\d.])(\d{1,2})!", lambda whole: str(math.factorial(int(whole[1]))), plain)
    try:
        value = _worked(ast.parse(re.sub(r"(?<=[\d)])\s*\(", "*(", plain), mode="eval").body)
    except (SyntaxError, ValueError, ArithmeticError, KeyError, RecursionError):
        value = math.nan
    if not math.isfinite(value) or len(text) > LONGEST:
        raise Error("It is no number.")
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
