"""Dynamic programming: sweeps over all states, with the true model.

policy evaluation    V(s) ← Σ π(a | s)·q(s, a)
policy improvement   π(s) ← argmax q(s, a)          where q(s, a) = Σ p(s′, r | s, a)·[r + γ·V(s′)]
value iteration      V(s) ← max q(s, a)

Sweeps go on until the largest change is below θ. Policy iteration evaluates and improves in turn.
"""

import numpy as np

from gridlab.engine.planner import Improving, Planning
from gridlab.engine.settings import EVALUATION_SWEEPS, PLANNING, POLICY
from gridlab.engine.sweeps import (
    Sweep,
    actions,
    back_up,
    end_sweep,
    improved,
    look_ahead,
    mark_best,
    remaining,
    sweeping,
)
from gridlab.jit import inline, kernel


@kernel
def policy_evaluation(sweep: Sweep) -> None:
    while sweeping(sweep):
        for s in sweep.states[remaining(sweep)]:
            value = 0.0
            for a in range(actions(sweep)):
                if sweep.policy[s, a] > 0:
                    value += sweep.policy[s, a] * look_ahead(sweep, s, a)
            back_up(sweep, s, value)
        end_sweep(sweep)


@kernel
def value_iteration(sweep: Sweep) -> None:
    while sweeping(sweep):
        for s in sweep.states[remaining(sweep)]:
            back_up(sweep, s, max_q(sweep, s))
        end_sweep(sweep)


@kernel
def policy_improvement(sweep: Sweep) -> None:
    """A held action that is among the best is kept, so that ties cannot go on for ever."""
    policy, best = sweep.policy, sweep.best
    for s in sweep.states[remaining(sweep)]:
        top = max_q(sweep, s)
        mark_best(sweep, s, top)
        held = winners = kept = 0
        for a in range(actions(sweep)):
            held, winners, kept = held + (policy[s, a] > 0), winners + best[a], kept + (best[a] and policy[s, a] > 0)
        changes = kept < held and winners > 0
        if changes:
            for a in range(actions(sweep)):
                policy[s, a] = (best[a] and policy[s, a] > 0) / kept if kept else best[a] / winners
        improved(sweep, s, top, changes)
    end_sweep(sweep)


@inline
def max_q(sweep: Sweep, s: int) -> float:
    top = -np.inf
    for a in range(actions(sweep)):
        q = look_ahead(sweep, s, a)
        top = q if q > top else top
    return top


_LOOK_AHEAD = "Σ p(s′, r | s, a)·[r + γ·V(s′)]"
_EVALUATION, _IMPROVEMENT = f"V(s) ← Σ π(a | s) {_LOOK_AHEAD}", f"π(s) ← argmaxₐ {_LOOK_AHEAD}"
ALGORITHMS = [
    Planning(
        name="policy-evaluation",
        title="Policy evaluation",
        place=1,
        help="Finds what each state is worth if you follow the policy.",
        rule=_EVALUATION,
        settings=(POLICY, *PLANNING),
        predicts=True,
        kernel=policy_evaluation,
    ),
    Improving(
        name="policy-improvement",
        title="Policy improvement",
        place=2,
        help="Evaluates the policy, then makes one pass that points each arrow at its best action.",
        rule=_IMPROVEMENT,
        evaluation_rule=_EVALUATION,
        settings=(POLICY, *PLANNING),
        kernel=policy_evaluation,
        improve=policy_improvement,
        repeats=False,
    ),
    Improving(
        name="policy-iteration",
        title="Policy iteration",
        place=3,
        help="Evaluates and improves in turn, until the policy stays the same.",
        rule=_IMPROVEMENT,
        evaluation_rule=_EVALUATION,
        settings=(POLICY.but(help="The policy to start from."), EVALUATION_SWEEPS, *PLANNING),
        kernel=policy_evaluation,
        improve=policy_improvement,
        repeats=True,
    ),
    Planning(
        name="value-iteration",
        title="Value iteration",
        place=4,
        help="Gives each state the value of its best action, sweep after sweep.",
        rule=f"V(s) ← maxₐ {_LOOK_AHEAD}",
        settings=PLANNING,
        kernel=value_iteration,
    ),
]
