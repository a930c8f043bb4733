"""Another person's tables and moves, as GridLab's own algorithms have them."""

import numpy as np

from gridlab import exact
from gridlab.engine.tape import BY_POLICY, MOVE
from gridlab.mdp.dynamics import FINISHED, GOING
from gridlab.mdp.model import MDP
from gridlab.own.answers import Table, first
from gridlab.own.names import ACTION_VALUES, VALUES


def values_of(tables: list[Table], mdp: MDP, policy: np.ndarray | None) -> np.ndarray | None:
    """By state. Action values are weighed by the policy, if there is one, and otherwise the best counts."""
    if values := first(tables, VALUES):
        return values.numbers
    if (q := action_values_of(tables)) is None:
        return None
    if policy is None:
        if len(mdp.dynamics.choices):
            q = np.where(mdp.available | ~mdp.live[:, None], offered(q, mdp), -np.inf)
        return q.max(1)
    with np.errstate(all="ignore"):
        return np.where(policy > 0, policy * q, 0).sum(1)


def action_values_of(tables: list[Table]) -> np.ndarray | None:
    """Of the two of Double Q-learning, their mean."""
    found = [table.numbers for table in tables if table.form == ACTION_VALUES]
    return (found[0] + found[1]) / 2 if len(found) == 2 else next(iter(found), None)


def offered(q: np.ndarray, mdp: MDP) -> np.ndarray:
    """With NaN for the actions that a state lacks.

    Such an action does what the first one does, so that one gets the higher of their values. But if these entries are
    all alike, the code has left them alone.
    """
    lacking = ~mdp.available & mdp.live[:, None]
    q, spare = np.where(lacking, np.nan, q), np.where(lacking & mdp.deciding[:, None] & np.isfinite(q), q, np.nan)
    if np.fmin.reduce(spare, None) < np.fmax.reduce(spare, None):
        firsts = np.arange(mdp.states), mdp.available.argmax(1)
        q[firsts] = np.maximum(q[firsts], np.fmax.reduce(spare, 1, initial=-np.inf))
    return q


def chances_of(policy: Table, mdp: MDP) -> np.ndarray:
    """A state that is left out chooses evenly."""
    return np.where(policy.given, policy.numbers, exact.evenly(mdp.available | ~mdp.live[:, None]))


def spelled_out(mdp: MDP, given: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Moves as the tape has them, where leaving a terminal is a move too; and the last row of each given one."""
    moves = np.zeros(len(given), MOVE)
    for name in ("t", "state", "action", "outcome", "next", "end", "reward"):
        moves[name] = given[name]
    moves["chooser"] = BY_POLICY
    if not mdp.exits.any() or not len(moves):
        return moves, np.arange(len(moves))
    leaves = np.append(mdp.exits, False)[moves["next"]]
    moves, last_rows = moves.repeat(1 + leaves), (1 + leaves).cumsum() - 1
    moves["end"][last_rows[leaves] - 1] = GOING
    exits = moves[last_rows[leaves]]
    exits["t"], exits["state"], exits["reward"] = exits["t"] + 1, exits["next"], given["exit"][leaves]
    exits["action"], exits["outcome"], exits["next"], exits["end"] = 0, 0, mdp.end, FINISHED
    moves[last_rows[leaves]] = exits
    return moves, last_rows
