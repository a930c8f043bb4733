"""Reading a number for each state and action as a person types it."""

import contextlib
import re
from collections.abc import Iterator

import numpy as np

from gridlab.classroom.typed_arrows import actions_in, may_name_actions
from gridlab.classroom.typed_lists import is_number, lines_of, read_values, state_and_rest, state_in
from gridlab.errors import Error, prefixed, quote
from gridlab.formats.separators import separators, split
from gridlab.formats.typed_tables import Typed, read_typed
from gridlab.mdp.model import MDP
from gridlab.numbers import decimal_mark, read_number

Entry = tuple[int, int, str]
"""A state, an action and the number as it is written."""
_CALL = re.compile(r"[Qq][^\s(\[]{0,6}\s?[(\[](.*)[)\]]")
_ENDING = re.compile(r"(.*?)[\s|,;=:≈]+\"?([^\s|,;=:≈\"]+|[-−+]?\d+,\d+)\"?[\s,;]*")
_BLANK = re.compile(r"[-–—#x.·]*|n/?a|nan", re.IGNORECASE)


def read_action_values(text: str, mdp: MDP) -> Typed | None:
    """[state, action], or None if the text names no action beside numbers."""
    lines = lines_of(text)
    if entries := _under_header(lines, mdp):
        return _typed(entries, text, mdp)
    if not may_name_actions(text, mdp):
        return None
    entries = _one_a_line(lines, mdp)
    return _typed(entries, text, mdp) if entries else _in_blocks(text, mdp)


def read_unheaded(text: str, mdp: MDP) -> Typed | None:
    """A row for each state, with or without its name, and the actions in their own order."""
    lines, count = lines_of(text), len(mdp.actions)
    for states in (np.arange(mdp.states), np.flatnonzero(mdp.present), np.flatnonzero(mdp.deciding)):
        with contextlib.suppress(Error):
            rows = read_typed(text, np.zeros((len(states), count), bool))
            if not np.isnan(rows.values[mdp.available[states] & mdp.deciding[states, None]]).any():
                typed = _blank(mdp)
                typed.values[states], typed.decimals[states] = rows
                return typed
    for mark in separators(lines):
        with contextlib.suppress(Error):
            if len(lines) > 1 and (entries := list(_rows([split(line, mark) for line in lines], [*range(count)], mdp))):
                return _typed(entries, text, mdp)
    return None


def _blank(mdp: MDP) -> Typed:
    shape = mdp.states, len(mdp.actions)
    return Typed(np.full(shape, np.nan), np.full(shape, np.inf))


def _typed(entries: list[Entry], text: str, mdp: MDP) -> Typed:
    typed, decimal = _blank(mdp), decimal_mark(";" if ";" in text else ",", (word for *_, word in entries))
    for state, action, word in entries:
        if not np.isnan(typed.values[state, action]):
            raise Error(f"The table gives {mdp.label(state)}, {mdp.actions[action]} twice.")
        typed.values[state, action], typed.decimals[state, action] = read_number(word, decimal, infinite=True)[:2]
    return typed


def _action(title: str, mdp: MDP) -> int | None:
    """Of a heading such as 'up', 'Q(s, ↑)' or 'Action up:'."""
    for word in (
        title,
        re.sub(r"(?i)^[#*\s]*(?:q\S*\s?\([^,]*,|(?:q\b\W*)?(?:for )?(?:action|a\b)?[\s=:]*)|[):*\s]+$", "", title),
    ):
        if len(found := actions_in(word, mdp)) == 1:
            return found[0]
    return None


def _under_header(lines: list[str], mdp: MDP) -> list[Entry]:
    """A column for each action or, turned over, a row."""
    for top, line in enumerate(lines[: min(6, len(lines) - 1)]):
        for mark in separators([line]):
            table = [split(re.sub(r"(?<=\(s,) ", "", line), mark), *(split(one, mark) for one in lines[top + 1 :])]
            turned = [list(column) for column in zip(*table, strict=True)] if len(set(map(len, table))) == 1 else []
            for head, *rows in filter(None, [table, turned]):
                titles = [_action(title.strip(), mdp) for title in head[-len(mdp.actions) :]]
                actions = [action for action in titles if action is not None]
                whole = len(set(actions)) == len(mdp.actions) and (len(actions) > 1 or len(head) > 1)
                if whole and rows and any(is_number(cell) for cell in rows[0][-len(actions) :] + rows[-1][-1:]):
                    width = len(head) if mark != " " and len(head) > len(actions) else 0
                    rows = [row + [""] * (width - len(row)) for row in rows]
                    first = len(head) - len(actions)
                    if first and head[first - 1].strip().lower() in ("value", "v"):
                        rows = [[*row[: -len(actions) - 1], *row[-len(actions) :]] for row in rows]
                    if any(state_in(" ".join(row[: -len(actions)]), mdp) is not None for row in rows):
                        return list(_rows(rows, actions, mdp))
    return []


def _rows(rows: list[list[str]], actions: list[int], mdp: MDP) -> Iterator[Entry]:
    for row in rows:
        state, words = state_in(" ".join(row[: -len(actions)]), mdp), [word.strip() for word in row[-len(actions) :]]
        if state is None or not all(is_number(word) or _BLANK.fullmatch(word) for word in words):
            line = " ".join(row)
            idle = any(
                not mdp.deciding[one] and not re.search("[1-9]", rest) for one, rest in state_and_rest(line, mdp)
            )
            if any(map(is_number, row)) and not idle:
                raise Error(f"{quote(line)} is not a {mdp.space.noun} with a number for each action.")
            continue
        yield from ((state, action, word) for action, word in zip(actions, words, strict=True) if is_number(word))


def _one_a_line(lines: list[str], mdp: MDP) -> list[Entry]:
    """Like Q((0,1), right) = 0.5, or cool fast 3.5. Working may stand between the first = and the last."""
    entries, unread = [], []
    for part in (
        part for line in lines for part in re.split(r"(?<=\S)[,;]?\s++(?=[Qq]\S{0,6}[(\[][^=]{0,200}=)", line)
    ):
        shortened = re.sub(r"(?<=[)\]])\s*[=←].*[=≈]", " =", part[:300])
        found = _ENDING.fullmatch(shortened) if len(part) < 300 else None
        pair = _pair(found[1], mdp) if found and is_number(found[2]) else None
        if found and pair:
            entries.append((*pair, found[2]))
        elif (call := _CALL.match(part[:300])) and "," in call[1] and found and re.search(r"[)\]]\s*[=≈←]", part):
            unread.append(part)
    if unread:
        raise Error(f"{quote(unread[0])} is not a {mdp.space.noun} and an action with one value.")
    return entries


def _pair(words: str, mdp: MDP) -> tuple[int, int] | None:
    call = _CALL.fullmatch(words.strip("-* "))
    for state, rest in state_and_rest(call[1].replace("][", ",") if call else words, mdp):
        if mdp.exits[state] and rest.lower() == "exit":
            return state, 0
        if len(actions := actions_in(rest, mdp)) == 1:
            return state, actions[0]
    return None


def _in_blocks(text: str, mdp: MDP) -> Typed | None:
    """A table of values under the name of each action."""
    lines = text.splitlines()
    heads = [
        (top, a)
        for top, line in enumerate(lines)
        if len(line) < 80 and (a := _action(line.strip(",;\t "), mdp)) is not None
    ]
    ends = [*(top for top, _ in heads[1:]), len(lines)]
    blocks = [(action, "\n".join(lines[top + 1 : end])) for (top, action), end in zip(heads, ends, strict=False)]
    if len(blocks) < min(2, len(mdp.actions)) or not all(re.search(r"\d", block) for _, block in blocks):
        return None
    typed = _blank(mdp)
    for action, block in blocks:
        with prefixed(f"For the action {mdp.actions[action]}:"):
            if not np.isnan(typed.values[:, action]).all():
                raise Error("There are two tables.")
            values, decimals = read_values(block, mdp)
        typed.values[:, action], typed.decimals[:, action] = values, decimals
    return typed
