"""How practice words a question, and sets out the numbers that it gives."""

import html

from gridlab.classroom.practice_question import Given, Question
from gridlab.gui.engine.frame import Frame
from gridlab.gui.theme import Theme
from gridlab.gui.typeset import colour_of
from gridlab.wording import figure

_PROMPTS = {"seeking": "Looking for the next update that teaches…", "watching": "Practice goes on from where you stop."}


def prompt_of(frame: Frame) -> str:
    if (question := frame.question) is None:
        return _PROMPTS.get(frame.practice, "Nothing to ask")
    if frame.practice == "shown":
        best = " or ".join(name for name, action in question.choices.items() if action in question.best)
        lead = f"{question.asks[0].upper()}{question.asks[1:]} is" if question.asks else f"{question.symbol} becomes"
        return f"{lead} {best or figure(question.answer)}"
    if question.asks:
        return f"What is {question.asks}?"
    return (
        f"Which action does {question.symbol} become?" if question.choices else f"What does {question.symbol} become?"
    )


def how_to_answer(question: Question) -> str:
    return (
        "Pick a best action." if question.choices else "Work it out from the numbers below, type it, and press Enter."
    )


def given_html(question: Question, theme: Theme, listed: bool) -> str:
    def coloured(one: Given) -> str:
        return f'<span style="color: {colour_of(one.role, theme) or theme.ink}">{html.escape(one.text)}</span>'

    def soft(name: str) -> str:
        return f'<span style="color: {theme.soft}">{html.escape(name).replace(" ", "&nbsp;")}</span>'

    numbers = " &nbsp;&nbsp; ".join(f"{soft(one.name + ' = ')}<b>{coloured(one)}</b>" for one in question.given)
    lines = [html.escape(" ".join(question.story)), numbers]
    text = "".join(f'<p style="margin: 0 0 6px 0">{line}</p>' for line in lines if line)
    if not (question.table and listed):
        return text
    rows = [[soft(one.name) for one in question.table[0]], *([*map(coloured, line)] for line in question.table)]
    cells = "".join("<tr>" + "".join(f'<td align="center">{cell}</td>' for cell in line) + "</tr>" for line in rows)
    return f'{text}<table width="100%" bgcolor="{theme.paper}" cellspacing="0" cellpadding="1">{cells}</table>'
