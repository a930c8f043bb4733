"""From the rows of a table of transitions to the moves that a learner replays.

Each check takes a whole column. After a fault the reading goes on with stand-ins, and the first line at fault is named.
"""

import contextlib
import functools
import re
from dataclasses import replace

import numpy as np

from gridlab.errors import Error, counted, unknown
from gridlab.formats.columns import ends, number_under
from gridlab.formats.rows import EMPTY, Rows
from gridlab.jit import record_type
from gridlab.mdp.dynamics import CUT, ENDED, FINISHED, GOING
from gridlab.mdp.model import MDP

SCRIPT = record_type("state action next end", "reward")
"""A move to replay."""
ENDS = {"": GOING, "terminal": FINISHED, "cut": CUT}
_COUNT = re.compile("[0-9]{1,15}")
_A_TERMINAL = -1
"""In place of a next state: whichever the move can reach."""


def read_moves(rows: Rows, mdp: MDP, decimal: str) -> np.ndarray:
    numbered = rows.column("episode") != EMPTY
    episode = np.append(-np.inf, _numbers(rows, "episode", decimal, numbered)[numbered])[numbered.cumsum()]
    goes_on = episode[1:] == episode[:-1]
    moves = _moves(rows, mdp, decimal, goes_on)
    numbered = rows.column("step") != EMPTY
    step = np.where(numbered, _numbers(rows, "step", decimal, numbered), np.nan)
    return _joined(rows, mdp, moves, goes_on, step)


def _moves(rows: Rows, mdp: MDP, decimal: str, goes_on: np.ndarray) -> np.ndarray:
    """One for each row. `goes_on` says for each but the last whether the next has the same episode's number."""
    state, size, layered = _states(rows, "", mdp, decimal), mdp.space.layer_size, rows.column("layer") != EMPTY
    state = np.where(layered, state % size + rows.read("layer", mdp.space.read_layer, layered) * size, state)
    unlocked = state % size + mdp.states - size  # the same cell in the last layer, where every door is open
    leaving, words, typed = mdp.exits[unlocked], rows.words, rows.column("action")
    # Where a move leads bears on the next one's layer, but its faults rank after those of its state and action.
    later = replace(rows, faults=[])
    end = later.read("end", _end)
    vague = ~leaving & rows.read("next_state", lambda word: _means_a_terminal(word, mdp), kind=bool)
    place = np.where(vague, _A_TERMINAL, _states(later, "next_", mdp, decimal, ~leaving & ~vague))

    @functools.cache
    def arrival(state: int, action: str, place: int) -> int:
        if place == _A_TERMINAL:
            return _only_terminal(state, mdp.action(action, state), mdp)
        return mdp.space.reached(state, place) if place < size else place

    def arrival_of(row: int) -> int:
        return arrival(state.item(row), words[typed.item(row)], place.item(row))

    if mdp.space.items:  # an episode keeps what it has collected
        carries = goes_on & ~layered[1:] & ~leaving[:-1] & (_ending(mdp, unlocked[1:], end[:-1]) == GOING)
        with contextlib.suppress(Error):  # it is met again below
            for row in np.flatnonzero(carries).tolist():
                if (last := arrival_of(row)) % size == state[row + 1]:
                    state[row + 1] = last

    rows.refuse(~mdp.present[state], lambda row: _absent(state.item(row), mdp))
    rows.refuse(~mdp.live[state], lambda row: f"no move begins in {mdp.label(state.item(row))}, which is a terminal.")
    choices = mdp.dynamics.mix[state] * bool(len(mdp.dynamics.choices))
    action = rows.each(lambda row: mdp.action(words[typed[row]], state.item(row)), typed, leaving, choices)
    rows.faults.extend(later.faults)
    if (unsettled := ~leaving & (vague | bool(mdp.space.items))).any():
        place = np.where(unsettled, rows.each(arrival_of, action, state, place + 1, where=unsettled), place)
    rows.refuse(~leaving & ~mdp.present[place], lambda row: _absent(place.item(row), mdp))
    moves = np.empty(len(rows), SCRIPT)
    moves["state"], moves["action"], moves["reward"] = state, action, _numbers(rows, "reward", decimal)
    moves["end"] = end = np.where(
        leaving, FINISHED, _ending(mdp, place, end)
    )  # an exit leads nowhere, whatever is written
    moves["next"] = np.where(leaving | ((end == FINISHED) & (mdp.dynamics.status[place] != ENDED)), mdp.end, place)
    return moves


def _joined(rows: Rows, mdp: MDP, moves: np.ndarray, goes_on: np.ndarray, step: np.ndarray) -> np.ndarray:
    """The moves as episodes. People leave out the exit from a terminal that pays on leaving, so that is put in."""
    state, ahead, going = moves["state"], moves["next"], moves["end"] == GOING
    jumps = ahead[:-1] != state[1:]
    leaves = going & mdp.exits[ahead * going] & np.append(~goes_on | jumps, True)
    going = (going & ~leaves)[:-1]
    cut = going & (~goes_on | (jumps & ("state" in rows.names and "episode" not in rows.names)))
    moves["end"][:-1][cut] = CUT
    rows.refuse(
        np.append(False, going & ~cut & jumps),
        lambda row: (
            f"this move begins in {mdp.label(state.item(row))}, "
            f"but the one before ended in {mdp.label(ahead.item(row - 1))}."
        ),
    )
    rows.refuse(
        np.append(False, going & ~cut & (step[1:] <= step[:-1])),
        lambda row: f"step {step[row]:g} comes after step {step[row - 1]:g} of the same episode.",
    )
    rows.check()
    exits, d = np.zeros(leaves.sum(), SCRIPT), mdp.dynamics
    exits["state"], exits["next"], exits["end"] = ahead[leaves], mdp.end, FINISHED
    exits["reward"] = d.reward[d.first[ahead[leaves]]]
    return np.insert(moves, np.flatnonzero(leaves) + 1, exits) if len(exits) else moves


def _numbers(rows: Rows, column: str, decimal: str, where: np.ndarray | None = None) -> np.ndarray:
    """Steps can count into the millions, and then no word repeats. So plain counts are converted all at once."""
    codes, asked = rows.column(column), np.ones(len(rows), bool) if where is None else where
    used = np.flatnonzero(np.bincount(codes, asked))
    used = used[np.fromiter(map(_COUNT.fullmatch, rows.words[used]), bool)]
    counts = np.full(len(rows.words), -1.0)
    counts[used] = rows.words[used].astype(float)
    counts = counts[codes]
    others = rows.read(column, lambda text: number_under(column, text, decimal), asked & (counts < 0), float)
    return np.where(asked & (counts >= 0), counts, others)


def _states(rows: Rows, prefix: str, mdp: MDP, decimal: str, where: np.ndarray | None = None) -> np.ndarray:
    if "row" not in rows.names:
        return rows.read(prefix + "state", mdp.space.find_text, where)
    down, across = (_numbers(rows, prefix + name, decimal, where) for name in ("row", "col"))
    height, width = mdp.space.sides
    inside = (down == down.clip(0, height - 1).round()) & (across == across.clip(0, width - 1).round())
    rows.refuse(~inside, lambda row: mdp.space.stray((_plain(down.item(row)), _plain(across.item(row)))))
    return (down * inside * width + across * inside).astype(int)


def _plain(number: float) -> float:
    return number if number % 1 else int(number)


def _end(word: str) -> int:
    if (end := ends(word)) not in ENDS:
        raise Error(unknown("end", end, ("terminal", "cut")))
    return ENDS[end]


def _ending(mdp: MDP, ahead: np.ndarray, written: np.ndarray) -> np.ndarray:
    """A terminal ends the episode whatever is written, unless it pays on leaving."""
    still_to_leave = (written == FINISHED) & mdp.exits[ahead]
    return np.where(mdp.dynamics.status[ahead] == ENDED, FINISHED, np.where(still_to_leave, GOING, written))


def _means_a_terminal(word: str, mdp: MDP) -> bool:
    """On a grid, 'terminal' stands for the one that the move can reach, since few of them have a label."""
    return word.lower() in ("terminal", "end") and bool(mdp.directions) and word not in mdp.space.called.values()


def _only_terminal(state: int, action: int, mdp: MDP) -> int:
    found = {ahead for _, ahead, _ in mdp.outcomes(state, action) if ahead < mdp.states and mdp.terminal[ahead]}
    if len(found) != 1:
        raise Error(f"this move can reach {counted(len(found), 'terminal')}, so name the cell where it ends.")
    return found.pop()


def _absent(state: int, mdp: MDP) -> str:
    if mdp.present[state % mdp.space.layer_size - mdp.space.layer_size]:
        return f"{mdp.label(state)} is a locked door: the episode has not been on its key."
    return f"{mdp.label(state)} is a wall or a cliff. After a cliff, give the start that the agent is put on."
