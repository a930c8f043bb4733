"""What a planner's kernel is handed, and the frame of a sweep. Every planner's kernel reads

while sweeping(sweep):
    for s in sweep.states[remaining(sweep)]:
        ...look ahead...
        back_up(sweep, s, value)
    end_sweep(sweep)
"""

from typing import NamedTuple

import numpy as np

from gridlab.engine.estimates import error_of
from gridlab.engine.tape import (
    EVALUATION,
    IMPROVEMENT,
    MAXIMUM,
    MOST_TERMS,
    REST,
    TOTAL,
    Tape,
    add_term,
    new_update,
    recording,
)
from gridlab.jit import Record, inline, record_type
from gridlab.mdp.bellman import action_value, refresh_restart
from gridlab.mdp.dynamics import Dynamics, has, outcome, span

CLOCK = record_type(
    "step sweep round cursor place improving evaluations changes disturbed rest seen_table since synchronous "
    "stop_step stop_sweep points trusting",
    # `finite_delta` leaves out the states that grow for ever.
    "delta finite_delta last_delta seen_delta seen_error theta finite_theta tie tie_limit",
)


class Sweep(NamedTuple):
    V: np.ndarray
    old: np.ndarray  # what backups read: V itself in place, and V as it was before the sweep when synchronous
    policy: np.ndarray  # no rows in value iteration
    gamma: float
    states: np.ndarray  # those that a sweep backs up
    best: np.ndarray  # which actions are best in the state in hand
    d: Dynamics
    escape: np.ndarray  # [state, action]: at γ = 1, the actions that do not lose for ever
    fate: np.ndarray  # ±∞ for a state that is on its way there, else 0
    share: np.ndarray  # each state's part in the value of "back to a start"; empty where nothing leads there
    truth: np.ndarray
    counted: np.ndarray
    points: np.ndarray
    clock: Record
    tape: Tape

    @property
    def bulk(self) -> int:
        return self.d.bulk


@inline
def actions(sweep: Sweep) -> int:
    return sweep.d.actions


@inline
def look_ahead(sweep: Sweep, s: int, a: int) -> float:
    """q(s, a) = Σ p(s′, r | s, a)·[r + γ·V(s′)], or NaN if the state lacks this action."""
    q = action_value(sweep.d, sweep.gamma, sweep.old, s, a)
    return q if has(sweep.d, s, a) else np.nan


@inline
def sweeping(sweep: Sweep) -> bool:
    c = sweep.clock
    return c.step < c.stop_step and c.sweep < c.stop_sweep


@inline
def remaining(sweep: Sweep) -> slice:
    """The rest of the sweep in progress, as far as the run may go now."""
    c = sweep.clock
    if c.cursor == 0:
        c.delta = c.finite_delta = 0.0
        refresh_restart(sweep.d, sweep.V)
        for s in range(len(sweep.V) * c.synchronous):
            sweep.old[s] = sweep.V[s]
    first = c.place
    c.place += min(c.stop_step - c.step, len(sweep.states) - first)
    c.step += c.place == first  # a sweep with nothing to do still takes a moment, so that it can be rewound to
    return slice(first, c.place)


@inline
def back_up(sweep: Sweep, s: int, value: float) -> None:
    """V(s) ← value"""
    c, V = sweep.clock, sweep.V
    c.step += 1
    if recording(sweep.tape, c.step, s):
        _record(sweep, EVALUATION if len(sweep.policy) else MAXIMUM, s, value)
    change = value - V[s] if value != V[s] else 0.0
    if not abs(change) <= c.finite_delta:
        size = abs(change) if np.isfinite(change) else np.inf
        c.delta, c.finite_delta = max(c.delta, size), (c.finite_delta if sweep.fate[s] else size)
    if len(sweep.share) and sweep.share[s] and np.isfinite(V[-1]):
        V[-1] += sweep.share[s] * change
    V[s] = value


@inline
def mark_best(sweep: Sweep, s: int, top: float) -> None:
    """Fill `best` with the actions that tie for the top value.

    Infinities all look alike. The best actions are then those that finish or, where +∞ is only known of the optimum
    and the policy has yet to earn it, those that head for the gain.
    """
    c, trapped = sweep.clock, False
    enough = top - max(min(c.tie * abs(top), c.tie_limit), 4e-15 * abs(top)) if np.isfinite(top) else top
    if len(sweep.escape) and (top == -np.inf or (c.trusting and top == np.inf)):
        for a in range(actions(sweep)):
            trapped |= sweep.escape[s, a]
    for a in range(actions(sweep)):
        sweep.best[a] = has(sweep.d, s, a) and (sweep.escape[s, a] if trapped else look_ahead(sweep, s, a) >= enough)


@inline
def improved(sweep: Sweep, s: int, top: float, changed: bool) -> None:
    c = sweep.clock
    c.step, c.changes = c.step + 1, c.changes + changed
    if recording(sweep.tape, c.step, s):
        _record(sweep, IMPROVEMENT, s, top).error = changed


@inline
def end_sweep(sweep: Sweep) -> None:
    """Close the sweep if it is complete, and hand back to Python if there is something to decide."""
    c = sweep.clock
    if c.place < len(sweep.states):
        c.cursor = sweep.states[c.place]
        return
    point = sweep.points[c.points]
    point[0], point[1], point[2] = c.step, error_of(sweep.V, sweep.truth, sweep.counted)[0], c.delta
    c.sweep, c.points, c.cursor, c.place = c.sweep + 1, c.points + 1, 0, 0
    if not c.theta <= c.delta < np.inf or c.finite_delta < c.finite_theta or c.finite_delta == c.seen_delta:
        c.stop_sweep = c.sweep


@inline
def _listed_before(d: Dynamics, ranked: bool, one: int, other: int) -> bool:
    """Of too many outcomes the likeliest are listed, but a grid's directions keep their order."""
    if ranked and one >= 0 and d.chance[one] != d.chance[other]:
        return d.chance[one] > d.chance[other]
    return one < other


@inline
def _next_listed(d: Dynamics, ranked: bool, begin: int, end: int, last: int) -> int:
    found = -1
    for j in range(begin, end):
        if _listed_before(d, ranked, last, j) and (found < 0 or _listed_before(d, ranked, j, found)):
            found = j
    return found


@inline
def _record(sweep: Sweep, form: int, s: int, value: float) -> Record:
    d, tape = sweep.d, sweep.tape
    u = new_update(tape, sweep.clock.step, sweep.clock.sweep, form, s, -1, sweep.gamma)
    u.old, u.new, u.target, u.error = sweep.V[s], value, value, value - sweep.V[s]
    for a in range(actions(sweep)):
        chance = 0.0 if form == MAXIMUM else sweep.policy[s, a]
        if has(d, s, a) and (form != EVALUATION or chance > 0):
            begin, end = span(d, s, a)
            ranked, last, rest = end > begin + MOST_TERMS and not d.width, -1, 0.0
            for _ in range(min(end - begin, MOST_TERMS)):
                last = _next_listed(d, ranked, begin, end, last)
                p, k = d.chance[last], outcome(d, s, last)
                if p > 0:
                    add_term(tape, u, a, d.next[k], p, d.reward[k], sweep.old[d.next[k]])
            for j in range(begin, end):
                if _listed_before(d, ranked, last, j):
                    k = outcome(d, s, j)
                    rest += d.chance[j] * (d.reward[k] + sweep.gamma * sweep.old[d.next[k]])
            if end > begin + MOST_TERMS:
                add_term(tape, u, a, REST, end - begin - MOST_TERMS, 0.0, rest)
            add_term(tape, u, a, TOTAL, chance, 0.0, look_ahead(sweep, s, a))
    return u
