"""An update with features: the estimate as w·x, its error δ, and the gradient step of each weight."""

import re

import numpy as np

from gridlab.engine import tape
from gridlab.engine.actor.learner import ActorLearner
from gridlab.engine.features.learner import LinearLearner
from gridlab.errors import counted
from gridlab.explain.actor import actor_rule
from gridlab.explain.arithmetic import Formula, Number, Omitted, Step, plus, times
from gridlab.explain.explanation import Explanation, name, sign
from gridlab.mdp.model import MDP
from gridlab.runs.run import Run
from gridlab.wording import difference, figure, lowered

_SHOWN, _SUMMED = 8, 3
"""Weights that get a line, and products that a sum writes out."""
_MOST_ENTRIES = 4_000_000


def rule_of(run: Run, update: np.void | None = None) -> str:
    """With features it is a rule for the weights. The gradient of w·x(S) is x(S)."""
    algorithm = run.algorithm
    rule = (update is not None and algorithm.variant(update)) or algorithm.chosen_rule(run.settings) or algorithm.rule
    if isinstance(run.process, ActorLearner):
        rule = actor_rule(run.process, rule)
    if not isinstance(run.process, LinearLearner):
        return rule
    rule = re.sub(r"^V\(S\) ← V\(S\)(.*)", r"w ← w\1·x(S)", rule)
    return re.sub(r"^Q\(S, A\) ← Q\(S, A\)(.*)", r"w(A) ← w(A)\1·x(S)", rule)


def error_of(u: np.void) -> float:
    """δ, but 0 where only rounding tells the target from the estimate."""
    return float(u["error"]) if difference(u["target"], u["target"] - u["error"]) else 0.0


def work_out_weights(
    told: Explanation, process: LinearLearner, u: np.void, error: Formula, size: list[Formula]
) -> None:
    """`error` is target − estimate, and `size` the factors before it."""
    mdp, state, action = process.mdp, int(u["state"]), int(u["action"])
    left, delta = name(mdp, state, action), Number(error_of(u), "error")
    which, x = process.basis.x.row(state)
    terms = tape.weight_terms(process.tape, u, len(x))
    old, new = Number(u["old"], "estimate", state), Number(u["new"], "result", state)
    told.steps.append(Step("δ", error, Number(delta.value, "result")))
    if terms is None or not np.array_equal(terms["action"], which) or not len(x):
        told.steps.append(Step(left, Omitted("w·x"), new))
        gone = "Its weights are no longer on record."
        told.remarks.append(gone if len(x) else f"This {mdp.space.noun} has no features.")
        return
    before, after = terms["reward"], terms["value"]
    shown = np.sort(np.argsort(-abs(after - before), kind="stable")[:_SHOWN])
    told.steps.insert(0, Step(left, _dot(before, x), Number(old.value, "result")))
    stride, called = Number(u["alpha"] * delta.value, "error"), "α·ρ·δ" if len(size) > 1 else "α·δ"
    told.steps.append(Step(called, times(*size, delta), Number(stride.value, "result")))
    for k in shown:
        step = times(stride, Number(x[k], "feature"))
        symbol = weight_name(mdp, int(which[k]), state, action)
        told.steps.append(Step(symbol, plus(Number(before[k], "parameter"), step), Number(after[k], "result"), True))
    told.steps.append(Step(left, _dot(after, x), new))
    if len(x) > len(shown):
        told.remarks.append(f"These {_SHOWN} of its {len(x):,} weights moved most.")
    if len(process.basis.x.size) <= _MOST_ENTRIES:
        change = np.bincount(which, after - before, process.basis.x.total)
        told.spread = process.basis.x.matrix() @ change
        told.spread[abs(told.spread) <= 1e-12 * abs(told.spread[state])] = 0
        if others := int(np.count_nonzero(told.spread)) - bool(told.spread[state]):
            most = np.delete(told.spread, state)
            by = f"{'by' if np.ptp(most[most != 0]) == 0 else 'by up to'} {figure(most[abs(most).argmax()])}"
            told.remarks.append(
                f"Through shared features it also moved {counted(others, 'other ' + mdp.space.noun)}, {by}."
            )


def weight_name(mdp: MDP, feature: int, state: int, action: int) -> str:
    """Like w₃ or w₃(→)."""
    return f"w{lowered(feature + 1)}" + (f"({sign(mdp, state, action)})" if action >= 0 else "")


def _dot(w: np.ndarray, x: np.ndarray) -> Formula:
    products: list[Formula] = [times(Number(a, "parameter"), Number(b, "feature")) for a, b in zip(w, x, strict=True)]
    if len(products) > _SUMMED:
        products[1:] = [Omitted(f"…{len(products) - 1:,} more…")]
    return plus(*products)
