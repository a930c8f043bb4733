"""The sweeps of dynamic programming, one backup at a time.

    evaluation       V(s) ← Σ π(a|s) q(s, a)
    value iteration  V(s) ← max q(s, a)          where q(s, a) = Σ p(s′, r | s, a) [r + γ V(s′)]
    improvement      π(s) ← argmax q(s, a)

Each kernel backs up the states in order, sweep after sweep, until there is something to decide. It reads `old` and
writes `V`: the same table in place, and the table as it was before the sweep when synchronous.
"""

from typing import NamedTuple

import numpy as np

from gridlab.engine.process import error_of
from gridlab.engine.tape import EVALUATION, IMPROVEMENT, MAXIMUM, Record, Tape, add_term, new_update, recording
from gridlab.jit import inline, kernel
from gridlab.mdp.bellman import action_value, refresh_restart
from gridlab.mdp.model import Dynamics


class Sweep(NamedTuple):
    d: Dynamics
    gamma: float
    V: np.ndarray
    old: np.ndarray
    states: np.ndarray  # those that a sweep backs up
    fate: np.ndarray  # ±∞ for a state that is on its way there, else 0
    truth: np.ndarray
    counted: np.ndarray
    points: np.ndarray
    share: np.ndarray  # each state's part in the value of "back to a start"; empty where nothing leads there
    q: np.ndarray  # the action values of the state in hand
    clock: Record
    tape: Tape


@kernel
def evaluate(sweep: Sweep, policy: np.ndarray) -> None:
    d, gamma, old, q = sweep.d, sweep.gamma, sweep.old, sweep.q
    while _sweeping(sweep):
        for s in sweep.states[_left(sweep)]:
            value = 0.0
            for a in range(len(q)):
                if policy[s, a] > 0:
                    q[a] = action_value(d, gamma, old, s, a)
                    value += policy[s, a] * q[a]
            if _step(sweep, s):
                _record(sweep, EVALUATION, s, value, policy[s])
            _store(sweep, s, value)
        _end_sweep(sweep)


@kernel
def maximise(sweep: Sweep) -> None:
    d, gamma, old, q = sweep.d, sweep.gamma, sweep.old, sweep.q
    while _sweeping(sweep):
        for s in sweep.states[_left(sweep)]:
            value = -np.inf
            for a in range(len(q)):
                q[a] = action_value(d, gamma, old, s, a)
                value = q[a] if q[a] > value else value
            if _step(sweep, s):
                _record(sweep, MAXIMUM, s, value, q)
            _store(sweep, s, value)
        _end_sweep(sweep)


@kernel
def improve(sweep: Sweep, policy: np.ndarray, escape: np.ndarray, tie: float, limit: float, told: bool) -> None:
    """With `told`, a value of +∞ is known of the optimum, and the policy has yet to earn it."""
    d, gamma, V, q = sweep.d, sweep.gamma, sweep.V, sweep.q
    for s in sweep.states[_left(sweep)]:
        best = -np.inf
        for a in range(len(q)):
            q[a] = action_value(d, gamma, V, s, a)
            best = q[a] if q[a] > best else best
        enough = best - max(min(tie * abs(best), limit), 4e-15 * abs(best)) if np.isfinite(best) else best
        # Infinities all look alike. The best actions are then those that finish, or that head for the gain.
        trapped = (best == -np.inf or (told and best == np.inf)) and len(escape) > 0 and _any(escape[s])
        held = winners = kept = 0
        for a in range(len(q)):
            wins = escape[s, a] if trapped else q[a] >= enough
            held, winners, kept = held + (policy[s, a] > 0), winners + wins, kept + (wins and policy[s, a] > 0)
        changes = kept < held and winners > 0
        if changes:  # a held action that is among the best is kept, so that ties cannot go on for ever
            sweep.clock.changes += 1
            for a in range(len(q)):
                wins = escape[s, a] if trapped else q[a] >= enough
                policy[s, a] = (wins and policy[s, a] > 0) / kept if kept else wins / winners
        if _step(sweep, s):
            _record(sweep, IMPROVEMENT, s, best, policy[s]).error = changes
    _end_sweep(sweep)


@inline
def _sweeping(sweep: Sweep) -> bool:
    c = sweep.clock
    return c.step < c.stop_step and c.iteration < c.stop_iteration


@inline
def _left(sweep: Sweep) -> slice:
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
def _end_sweep(sweep: Sweep) -> None:
    c = sweep.clock
    if c.place < len(sweep.states):
        c.cursor = sweep.states[c.place]
        return
    point = sweep.points[c.points]
    point[0], point[1], point[2] = c.step, error_of(sweep.V, sweep.truth, sweep.counted)[0], c.delta
    c.iteration, c.points, c.cursor, c.place = c.iteration + 1, c.points + 1, 0, 0
    if not c.theta <= c.delta < np.inf or c.finite_delta < c.finite_theta or c.finite_delta == c.seen_delta:
        c.stop_iteration = c.iteration


@kernel
def begin_sweep(d: Dynamics, V: np.ndarray) -> None:
    refresh_restart(d, V)


@inline
def _any(flags: np.ndarray) -> bool:
    found = False
    for flag in flags:
        found |= flag
    return found


@inline
def _step(sweep: Sweep, s: int) -> bool:
    """Count a backup, and say whether to record it."""
    sweep.clock.step += 1
    return recording(sweep.tape, sweep.clock.step, s)


@inline
def _store(sweep: Sweep, s: int, value: float) -> None:
    change = value - sweep.V[s] if value != sweep.V[s] else 0.0
    c = sweep.clock
    if not abs(change) <= c.finite_delta:
        c.delta = max(c.delta, abs(change) if np.isfinite(change) else np.inf)
        c.finite_delta = c.finite_delta if sweep.fate[s] else abs(change) if np.isfinite(change) else np.inf
    if len(sweep.share) and sweep.share[s] and np.isfinite(sweep.V[-1]):
        sweep.V[-1] += sweep.share[s] * change
    sweep.V[s] = value


@inline
def _record(sweep: Sweep, form: int, s: int, value: float, chances: np.ndarray) -> Record:
    d, tape, read = sweep.d, sweep.tape, (sweep.V if form == IMPROVEMENT else sweep.old)
    u = new_update(tape, sweep.clock, form, s, -1, sweep.gamma)
    u.old, u.new, u.target, u.error = sweep.V[s], value, value, value - sweep.V[s]
    for a in range(len(sweep.q)):
        if d.available[d.mix[s], a] and (form != EVALUATION or chances[a] > 0):
            for j in range(d.slot.shape[1]):
                p, k = d.chance[d.mix[s], a, j], d.slot[a, j]
                if p > 0:
                    add_term(tape, u, a, d.next[s, k], p, d.reward[s, k], read[d.next[s, k]])
            add_term(tape, u, a, -1, 0.0 if form == MAXIMUM else chances[a], 0.0, sweep.q[a])
    return u
