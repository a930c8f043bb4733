"""The built-in planner in a student's own order of sweeping, and the student's first wrong backup."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from gridlab.classroom.beside.footage import Footage
from gridlab.classroom.beside.mirror import (
    ROUNDING,
    Difference,
    Mirror,
    apart,
    entry_name,
    faults_updates,
    likely_cause,
    unplaced,
)
from gridlab.classroom.verdict import Verdict
from gridlab.engine.process import Moment
from gridlab.engine.settings import ORDER, THETA
from gridlab.errors import counted
from gridlab.own.env import Stage, terminal_values
from gridlab.own.scenes import scene_of
from gridlab.own.translation import values_of

_ROUNDS = "The grids differ on the way: your steps are rounds, and where actions tie yours may keep another."
_ORDER = "The grids drift apart because you sweep in another order. Any order is right."
_UNSEEN = "The grids differ on the way, because your tables do not come one sweep at a time."
_MOST_MIXED = 8


class _Backups:
    """The world as the student's env tells it."""

    def __init__(self, footage: Footage) -> None:
        mdp, scene = footage.mdp, scene_of(footage.process.task, footage.process.settings)
        stage, self._shape, self._gamma = Stage(scene), (mdp.states, len(mdp.actions)), mdp.gamma
        self.policy, lines = scene.policy if footage.program.predicts else None, []
        for s in np.flatnonzero(mdp.deciding).tolist():
            footage.heed()
            lines += [(s, a, *outcome) for a in range(self._shape[1]) for outcome in stage.outcomes(s, a)]
        state, action, self._chance, ahead, self._reward = np.reshape(lines, (-1, 5)).T
        self._ahead, self._pair = ahead.astype(int), (state * self._shape[1] + action).astype(int)
        self._earlier, self._deciding = ahead < state, mdp.deciding

    def of(self, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
        """Each state's backup, which reads the states before it from one table, and the rest from another."""
        one, other = (np.append(np.where(self._deciding, it, 0), 0)[self._ahead] for it in (earlier, later))
        terms = self._chance * (self._reward + self._gamma * np.where(self._earlier, one, other))
        q = np.bincount(self._pair, terms, self._shape[0] * self._shape[1]).reshape(self._shape)
        return q.max(1) if self.policy is None else (q * self.policy).sum(1)

    def may_give(self, state: int, old: np.ndarray, new: np.ndarray, room: float) -> bool:
        """Whether some mix of old and new values backs this state up to its new one. True if there are too many."""
        read = np.unique(self._ahead[self._pair // self._shape[1] == state])
        changed = [s for s in read.tolist() if s < len(old) and self._deciding[s] and old[s] != new[s]]
        if len(changed) > _MOST_MIXED:
            return True
        mixed = old.copy()
        for values in itertools.product(*((old[s], new[s]) for s in changed)):
            mixed[changed] = values
            if abs(self.of(mixed, mixed)[state] - new[state]) <= room:
                return True
        return False


@np.errstate(all="ignore")
def of_planner(footage: Footage, verdict: Callable[[], Verdict]) -> Mirror:
    mdp, backups = footage.mdp, _Backups(footage)
    start = values_of(footage.pictures[0].start, mdp, backups.policy)
    old = np.zeros(mdp.states) if start is None else start
    own = footage.start_setting(old)
    own["theta"] = next((it for it in footage.declared("theta") if it > 0), THETA.default)
    seen = ((k, values_of(picture.tables, mdp, backups.policy)) for k, picture in enumerate(footage.pictures, 1))
    tables = [(k, values) for k, values in seen if values is not None]
    if footage.built_in.name not in ("value-iteration", "policy-evaluation"):
        return _by_result(footage, own, tables, verdict, _ROUNDS)
    if len(tables) == 1 and not np.array_equal(tables[0][1], old):
        return _by_result(footage, own, tables, verdict, _UNSEEN)

    orders, sweeps = list(ORDER.words), 0
    for k, new in tables:
        if len(tables) > 1 and np.array_equal(new, old):  # its start values, or its result once more
            continue
        sweeps += 1
        room = ROUNDING * np.nan_to_num(np.abs(new[mdp.deciding]), posinf=0).max(initial=1e-9)
        due = {order: backups.of(new if order == "in-place" else old, old) for order in orders}
        misfits = {order: mdp.deciding & ~(abs(it - new) <= room) for order, it in due.items()}
        if not (fitting := [order for order in orders if not misfits[order].any()]):
            # In whatever order it sweeps, each value that a backup reads is the old one or the new one.
            low, high = (backups.of(it, it) for it in (np.fmin(old, new), np.fmax(old, new)))
            beyond = mdp.deciding & ~((low - room <= new) & (new <= high + room))
            if orders:
                own["order"] = max(orders, key=lambda order: (misfits[order].argmax(), -misfits[order].sum()))
            if beyond.any() and not faults_updates(verdict()):
                return _by_result(footage, own, tables, verdict, _UNSEEN)
            # Where the built-in first differs is the place to show, unless another order would explain it.
            first = int(misfits[own["order"]].argmax()) if orders and faults_updates(verdict()) else None
            mirrored = first is not None and (beyond[first] or not backups.may_give(first, old, new, room))
            if mirrored or beyond.any():
                state = first if mirrored and first is not None else int(beyond.argmax())
                textbook = due[own["order"]][state] if mirrored else np.clip(new, low, high)[state]
                at = Difference((Moment(iteration=k), Moment(iteration=sweeps)), state, -1, new[state], textbook)
                theirs, right = apart(at.theirs, at.textbook)
                what = f"Your {entry_name(mdp, state, -1)} is {theirs}. "
                bound = f"at {'least' if at.theirs < at.textbook else 'most'} {right}"
                anyhow = f"From your own values, a right backup gives {bound}, in any order of sweeping."
                what += f"The textbook's is {right}." if mirrored else anyhow
                headline = f"First wrong update{' found' * (not mirrored)}: sweep {sweeps:,}."
                return footage.mirror(own, headline, what, *likely_cause(verdict()), at=at)
        orders, old = fitting, new
    if not (orders and sweeps):
        return _by_result(footage, own, tables, verdict, _ORDER if sweeps else _UNSEEN)
    own["order"] = orders[0]
    span = f"in {'its' if footage.whole else 'the first'} {counted(sweeps, 'sweep')}"
    return footage.mirror(own, f"Every update is the textbook's {span}.", *unplaced(verdict()))


def _by_result(
    footage: Footage,
    own: dict[str, Any],
    tables: list[tuple[int, np.ndarray]],
    verdict: Callable[[], Verdict],
    drift: str,
) -> Mirror:
    """Where the ways differ, the ends must still meet."""
    process, mdp = footage.process, footage.mdp
    if footage.built_in.name == "policy-improvement":
        return footage.mirror(own, "No update is compared.", "GridLab has no check for a single improvement.")
    if tables and footage.whole and not verdict().passed and verdict().topic != "result":
        values = tables[-1][1] + terminal_values(mdp)
        gaps = np.where(process.counted, np.nan_to_num(abs(values - process.truth), nan=np.inf), 0)
        if gaps.max() > 0.02 * np.abs(process.truth[process.counted]).max(initial=1):
            state = int(gaps.argmax())
            at = Difference((Moment(), Moment()), state, -1, values[state], process.truth[state])
            theirs, right = apart(at.theirs, at.textbook)
            what = f"Your {entry_name(mdp, state, -1)} ends at {theirs}. The true value is {right}."
            own = own | {"theta": 1e-8}
            return footage.mirror(own, "The result is wrong.", what, *likely_cause(verdict()), at=at)
    if not verdict().passed:
        return footage.mirror(own, "No wrong update found.", *[drift] * (drift != _ORDER), *unplaced(verdict()))
    return footage.mirror(own, "No wrong update found.", drift, "Your code passes the check.")
