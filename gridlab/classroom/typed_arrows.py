"""Reading a policy as a person types it: arrows laid out like the grid, or a line for each state."""

import contextlib
import re

import numpy as np

from gridlab.classroom.typed_lists import lines_of, names_labels, state_and_rest
from gridlab.errors import Error, quote
from gridlab.formats.typed_tables import read_typed
from gridlab.mdp.model import MDP
from gridlab.problems.grid.directions import BITS, OTHER_NAMES, STEPS, bits_of

_PLAIN = str.maketrans("⬆➡⬇⬅⇧⇨⇩⇦▲▶▼◀►◄⟶⟵", "↑→↓←↑→↓←↑→↓←→←→←", "\N{VARIATION SELECTOR-16}")
_ALPHABETS = (
    {
        sign: name
        for signs in ("udlr", "^v<>")
        for sign, name in zip(signs, ("up", "down", "left", "right"), strict=True)
    }
    | OTHER_NAMES,
    dict(zip("nesw", STEPS, strict=False)),
)
_TOKEN = r"(?<![\w.])(?:[A-Za-z]+(?:-[A-Za-z]+)?|[\^v<>↑→↓←↗↘↙↖•]+)(?![\w.])"
_TIE = r"[/+&]| or | and "
_CODE = 7_000_000
"""Added to a cell's arrows, which makes them a number that no label of a terminal or a row is."""
_SAYS_ACTIONS = re.compile(r"π|\b(?:pi|policy|actions?|q)\b", re.IGNORECASE)


def may_name_actions(text: str, mdp: MDP) -> bool:
    """Actions that are called by numbers look like values, unless the text says otherwise."""
    return not any(re.fullmatch(r"[-+]?[\d.]+", name) for name in mdp.actions) or bool(_SAYS_ACTIONS.search(text))


def actions_in(word: str, mdp: MDP) -> list[int]:
    """The action that a word names, or several that tie. Empty if it is no such word."""
    if len(word) > 200:
        return []
    word = _plain(word).strip(" \t\"'{}[]*")
    with contextlib.suppress(Error):
        return [mdp.action_number(word)]
    if len(parts := re.split(rf"{_TIE}|[,;|\s]+", word)) > 1:
        found = [actions_in(part, mdp) for part in parts if part]
        return [action for some in found for action in some] if all(found) else []
    names = _directions(word, mdp)
    return [mdp.actions.index(name) for name in names] if set(names) <= set(mdp.actions) else []


def _plain(text: str) -> str:
    return text.translate(_PLAIN).replace("->", "→").replace("<-", "←")


def _directions(word: str, mdp: MDP) -> list[str]:
    """NE is one move where there are diagonal moves, and elsewhere a tie."""
    word = word.lower()
    if (name := OTHER_NAMES.get(word, word)) in STEPS:
        return [name] if name in mdp.actions else name.split("-")
    for alphabet in _ALPHABETS:
        if len(set(word)) == len(word) and all(sign in alphabet for sign in word):
            names = [alphabet[sign] for sign in word]
            return ["-".join(names)] if word.isalpha() and "-".join(names) in mdp.actions else names
    return []


def read_policy(text: str, mdp: MDP) -> np.ndarray | None:
    """A mask [state, action] of what is chosen, or None if the text is no policy."""
    if not may_name_actions(text, mdp):
        return None
    if names_labels(text, mdp):  # in a list, D and E are cells, and no arrows
        chosen = _from_lines(text, mdp)
        if chosen is not None or re.search(r"\d[./,]\d|[=:]\s*[-−]?\d", text):
            return chosen
    chosen = _from_grid(_plain(text), mdp) if mdp.space.view == "grid" and not _listed(text) else None
    return _from_lines(text, mdp) if chosen is None else chosen


def _listed(text: str) -> bool:
    return bool(
        re.search(
            r"\(\d+, ?\d+\)[^\d\n]{0,9}[A-Za-z↑→↓←^<>][^\d\n]{0,80}\n.{0,9}\(\d+, ?\d+\)|\brow\W+col\w*\W+action", text
        )
    )


def _from_lines(text: str, mdp: MDP) -> np.ndarray | None:
    chosen, unread = np.zeros((mdp.states, len(mdp.actions)), bool), []
    for line in (
        part for whole in lines_of(text) for part in re.split(r"[,;] +(?=[^,;=:]{1,80}[=:])(?![^(]{0,80}\))", whole)
    ):
        found = ((state, actions_in(rest, mdp)) for state, rest in state_and_rest(line, mdp))
        state, actions = next((one for one in found if one[1]), (0, []))
        chosen[state, actions] = True
        unread += [line] * (not actions)
    if not chosen[mdp.deciding].any():
        return None
    for line in unread:  # a title is passed over, but not a state's line
        for state, rest in state_and_rest(line, mdp):
            if mdp.deciding[state] and not chosen[state].any():
                raise Error(f"{quote(rest)} is no action of {mdp.label(state)}.")
    return chosen


def _from_grid(text: str, mdp: MDP) -> np.ndarray | None:
    """The arrows become numbers, so that one reader knows all the ways in which a grid is laid out."""

    def coded(found: re.Match[str]) -> str:
        names = [_directions(word, mdp) for word in re.findall(_TOKEN, re.sub(" or | and ", " ", found[0]))]
        if all(names):
            return str(_CODE + bits_of(name for some in names for name in some))
        return re.sub(_TOKEN, coded, found[0]) if len(names) > 1 else found[0]

    text = re.sub("['{}]", "", text)
    spaced = re.sub(r"(?m)^\S+$", lambda row: " ".join(row[0]), text)
    # A comma or a space may stand between cells, or between the arrows of one.
    ties = [(text, _TIE), (text, f"{_TIE}|,"), (text, f"{_TIE}| *[,/] *| +"), (spaced, _TIE)]
    readings = [re.sub(rf"{_TOKEN}(?:(?:{tie}){_TOKEN})*", coded, one) for one, tie in ties]
    arrows = len(re.findall(rf"{_CODE // 1000}\d{{3}}", readings[0] + readings[-1])) / 2
    if 2 * arrows < mdp.deciding.sum():
        return None
    problems = []
    for reading in readings:
        for optional in (~mdp.present, ~mdp.deciding):
            try:
                bits = np.nan_to_num(read_typed(reading, optional.reshape(mdp.shape)).values.ravel() - _CODE)
            except Error as problem:
                problems.append(str(problem))
                continue
            bits = np.where(mdp.deciding & (bits > 0) & (bits < 2 ** len(BITS)), bits, 0).astype(int)
            if 2 * np.count_nonzero(bits) < mdp.deciding.sum():
                return None
            for state in np.flatnonzero(bits & ~bits_of(mdp.actions))[:1]:
                raise Error(f"The arrow in {mdp.label(state)} is none of the actions: {', '.join(mdp.actions)}.")
            return bits[:, None] & [BITS[name] for name in mdp.actions] > 0
    if _from_lines(text, mdp) is not None or len(re.findall(r"\d[.,]\d", text)) >= arrows:
        return None
    if "no number" in problems[0]:
        raise Error("Each cell should hold only arrows, or only a value.")
    raise Error(problems[0].replace("numbers.", "cells of arrows."))
