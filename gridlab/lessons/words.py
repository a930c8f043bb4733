"""A lesson's words: paragraphs, *emphasis*, **bold**, x_{t+1}, γ^2, \\gamma and $formulas$. All else stays text."""

import html
import re
import unicodedata

from gridlab.experiments import Setup
from gridlab.experiments.steps import Step

_LETTERS = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho"
_LETTERS += " varsigma sigma tau upsilon phi chi psi omega"
_SIGNS = dict(zip(_LETTERS.split(), map(chr, range(ord("α"), ord("ω") + 1)), strict=True))
_SIGNS |= {name.title(): letter.upper() for name, letter in _SIGNS.items()}
_SIGNS |= {"sum": "∑", "times": "×", "cdot": "·", "gets": "←", "to": "→", "le": "≤", "ge": "≥", "ne": "≠"}
_SIGNS |= {"approx": "≈", "infty": "∞", "sqrt": "√", "nabla": "∇", "max": "max", "min": "min"}
_MARKS = re.compile(
    r"""\\(?P<escaped>[\\*_^${}])
    | \\(?P<sign>[A-Za-z]+)
    | \$(?P<formula>[^\s$](?:[^$]{0,400}[^\s$\\])?)\$(?!\d)
    | (?<![\w*])\*\*(?P<b>[^\s*](?:.{0,400}?[^\s\\])??)\*\*
    | (?<![\w*)])\*(?P<i>[^\s*](?:[^*]{0,400}[^\s*\\])?)\*(?!\w)
    | (?<=\S)(?P<script>[_^])(?:\{(?P<long>[^{}]{1,200})\}|(?P<short>\d+|\\[A-Za-z]+|[^\W_](?![^\W_])|\*))""",
    re.VERBOSE,
)


def rich(text: str) -> str:
    """As HTML with no tags but p, i, b, sub and sup. Each paragraph runs the way that its first letter does."""
    made: list[str] = []
    for paragraph in filter(str.strip, re.split(r"\n\s*\n", text)):
        words = re.sub(r"(\(\d+,) (?=\d+\))", "\\1\xa0", " ".join(paragraph.split()))  # a cell's name stays whole
        side = 'dir="rtl" align="right"' if _right_to_left(words) else 'dir="ltr"'
        made.append(f'<p {side} style="margin: {6 * bool(made)}px 0 0 0">{_inline(words)}</p>')
    return "".join(made)


def spoken(text: str) -> str:
    """Without its marks, for a list or a screen reader."""
    return html.unescape(re.sub("<[^>]*>|[\u202a\u202c]", "", _inline(" ".join(text.split())))).replace("\xa0", " ")


def _right_to_left(words: str) -> bool:
    prose = _MARKS.sub(lambda found: "" if found["formula"] or found["sign"] else found[0], words)
    return next((kind for kind in map(unicodedata.bidirectional, prose) if kind in ("L", "R", "AL")), "L") != "L"


def _inline(text: str) -> str:
    parts, at = [], 0
    for found in _MARKS.finditer(text):
        parts += [html.escape(text[at : found.start()]), _marked(found)]
        at = found.end()
    return "".join(parts) + html.escape(text[at:])


def _marked(found: re.Match[str]) -> str:
    if found["escaped"] or found["sign"]:
        return found["escaped"] or _SIGNS.get(found["sign"], found[0])
    if formula := found["formula"]:  # left to right in any paragraph, and on one line if it is short
        return "\u202a" + _inline(formula).replace(" ", "\xa0" if len(formula) < 32 else " ") + "\u202c"
    tag = "b" if found["b"] else "i" if found["i"] else "sub" if found["script"] == "_" else "sup"
    return f"<{tag}>{_inline(found['b'] or found['i'] or found['long'] or found['short'])}</{tag}>"


def steps_of(setup: Setup) -> tuple[Step, ...]:
    """A lesson's steps. The plain words of a set-up come first, as steps in its own scene."""
    text, task, question, answer = (
        re.sub(r"[\\*_^$]", r"\\\g<0>", words.strip())
        for words in (setup.text, setup.try_this, setup.question, setup.answer)
    )
    steps = Step(text), Step(task and f"**Try:** {task}"), Step(question or answer, then=answer * bool(question))
    return *(step.replace(cell=setup.cell) for step in steps if step.text), *setup.lesson
