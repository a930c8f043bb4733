"""Marking a policy that was worked out by hand."""

from itertools import islice

import numpy as np

from gridlab import exact
from gridlab.classroom.description import arrow_words
from gridlab.classroom.mistakes import SWAPPED, Mistake, under
from gridlab.classroom.reference import Reference
from gridlab.classroom.verdict import Verdict, aligned
from gridlab.errors import Error, counted

_SURE_FOOTED = Mistake(
    "Slip is ignored. These actions are best only if every move goes as chosen.", remodel=under(slip=0)
)
_SHORT_SIGHTED = Mistake("Only the next reward is counted. The best action has the highest r + γ·V(s′).", gamma=0)


def mark_arrows(chosen: np.ndarray, right: Reference) -> Verdict:
    """Every action that is chosen must be a best one, and together they must get somewhere."""
    mdp, best = right.mdp, right.best()
    only = mdp.available.sum(1) == 1
    chosen = np.where((~chosen.any(1) & only)[:, None] | ~mdp.deciding[:, None], mdp.available, chosen)
    chosen = np.where((~chosen.any(1) & right.optional)[:, None], best, chosen)
    wrong = _wrong(chosen, best, right)

    def names(mask: np.ndarray) -> str:
        return " or ".join(mdp.actions[action] for action in np.flatnonzero(mask)) or "no action"

    if wrong.any():
        state, cause = int(wrong.argmax()), _cause(chosen, best, wrong, right)
        headline = f"{mdp.label(state)} should have {names(best[state])}, but the table has {names(chosen[state])}."
    elif (wrong := _stalling(chosen, right)).any():
        state = int(wrong.argmax())
        headline = f"from {mdp.label(state)} these actions go round for ever, and never earn its value."
        cause = "The policy stalls. At γ = 1 a move that gets nowhere can tie with the best: pick ties that lead on."
    else:
        return Verdict(
            True,
            f"Passed: in all {counted(int(mdp.deciding.sum()), mdp.space.noun)} the actions are best by {right.name}.",
        )
    if right.grid:
        words = arrow_words(right.grid, chosen, mdp.deciding)
        for row, column in np.argwhere(wrong.reshape(mdp.shape)):
            words[row][column] = f"[{words[row][column]}]"
    else:
        words = [[mdp.space.name(one)[:40], f"[{names(chosen[one])}]"] for one in np.flatnonzero(wrong)[:20].tolist()]
    table = aligned(f"Against {right.name}, wrong in {counted(int(wrong.sum()), mdp.space.noun)}", words)
    text = "\n\n".join(filter(None, [f"Failed: {headline}", cause and f"Likely cause: {cause}", table]))
    return Verdict(False, text, right.grid, mdp.space.coordinates(state) if right.grid else None, cause=cause)


def _wrong(chosen: np.ndarray, best: np.ndarray, right: Reference) -> np.ndarray:
    return right.mdp.deciding & ((chosen & ~best).any(1) | ~chosen.any(1))


def _stalling(chosen: np.ndarray, right: Reference) -> np.ndarray:
    """The states where best actions do not earn the optimum. Several arrows in a cell share its chances."""
    mdp, limit = right.task.mdp, right.limit
    if mdp.gamma < 1 or limit is None or limit.evaluated is not None:
        return np.zeros(len(chosen), bool)
    whole = limit.policy > 0 if mdp.space.items else chosen.copy()  # in the other layers it acts at its best
    whole[right.states] = chosen
    chosen = whole | ~mdp.live[:, None]
    try:
        earned = exact.evaluate(mdp, mdp.chosen(exact.evenly(chosen))).values
    except Error:  # a loop whose rewards cancel
        return (mdp.deciding & ~exact.can_finish(mdp, chosen))[right.states]
    scale = np.abs(limit.values[np.isfinite(limit.values)]).max(initial=0)
    return (mdp.deciding & (earned < limit.values - 1e-3 * scale - 1e-6))[right.states]


def _cause(chosen: np.ndarray, best: np.ndarray, wrong: np.ndarray, right: Reference) -> str:
    """Under some mistakes nearly all actions tie. One is named only if it rules a right answer out."""
    mdp = right.mdp
    if right.grid and {"up", "down"} <= set(mdp.actions) and wrong.sum() > 1:
        flipped = [mdp.actions.index({"up": "down", "down": "up"}.get(name, name)) for name in mdp.actions]
        if not _wrong(chosen[:, flipped], best, right).any():
            return "Up and down are swapped. Row 0 is on top, and up leads toward it."
        turned = chosen.reshape(*mdp.shape, -1).swapaxes(0, 1).reshape(chosen.shape)
        if mdp.shape[0] == mdp.shape[1] and not _wrong(turned, best, right).any():
            return SWAPPED
    # Many a mistake in the values turns just one arrow, and so does a slip of the pen.
    for cause, _, q in islice(right.mistaken(_SURE_FOOTED, _SHORT_SIGHTED), 2 if wrong.sum() == 1 else None):
        believed = exact.best_actions(q)
        if not _wrong(chosen, believed, right).any() and not (believed & best).any(1)[wrong].all():
            return cause
    return ""
