"""Explaining full-width backups: those of dynamic programming, and those on an estimated model."""

import math

import numpy as np

from gridlab import exact
from gridlab.engine.planner import Improving
from gridlab.engine.tape import (
    ESTIMATED,
    EVALUATION,
    HOPED,
    IMPROVEMENT,
    MAXIMUM,
    MOST_TERMS,
    REST,
    SOLVED,
    TOTAL,
    moves_between,
    terms_of,
)
from gridlab.errors import counted
from gridlab.explain.arithmetic import Formula, Number, Omitted, Step, plus, times
from gridlab.explain.choosing import add_choice
from gridlab.explain.explanation import Explanation, Node, Option, name, sign
from gridlab.explain.happenings import collecting
from gridlab.mdp.dynamics import ENDED
from gridlab.mdp.model import MDP
from gridlab.runs.run import Run
from gridlab.wording import difference, figure


def explain_expected(run: Run, u: np.void) -> Explanation:
    mdp, state, form = run.task.mdp, int(u["state"]), u["form"]
    terms = terms_of(run.process.tape, u)
    rule = (
        run.algorithm.evaluation_rule
        if form == EVALUATION and isinstance(run.algorithm, Improving)
        else run.algorithm.variant(u) or run.algorithm.rule
    )
    when = f"Move {u['step']:,}" if form == ESTIMATED else f"Sweep {u['iteration'] + 1:,}"
    explanation = Explanation(f"{when} · {mdp.space.title(state)}", rule, state=state)
    if terms is None:
        explanation.remarks.append("This update is too far back. Step back to it to see its numbers.")
        return explanation
    explanation.read = terms["state"][(terms["state"] >= 0) & (terms["state"] < mdp.states)].tolist()
    (_on_estimates if form == ESTIMATED else _on_world)(explanation, run, u, terms)
    if form != IMPROVEMENT:
        explanation.facts += _change(float(u["old"]), float(u["new"]))
    if (terms["state"] == mdp.restart).any():
        explanation.remarks.append("A cliff leads back to a start, so it is worth the mean of the starts' values.")
    return explanation


def _change(old: float, new: float) -> list[tuple[str, str]]:
    """Four decimals would hide a small change, or round it up. Then both ends get as many as show it."""
    change = difference(new, old)
    ends = [("was", figure(old))]
    if 0 < abs(change) < 1e-3 <= abs(new) < 1e7:
        decimals = 1 - math.floor(math.log10(abs(change)))
        ends = [(word, f"{end:.{decimals}f}".replace("-", "−")) for word, end in (("was", old), ("now", new))]
    return [*ends, ("change", figure(change))]


def _on_world(explanation: Explanation, run: Run, u: np.void, terms: np.ndarray) -> None:
    mdp, state, form = run.task.mdp, int(u["state"]), u["form"]
    totals = terms[terms["state"] == TOTAL]
    limit = exact.tie_limit(mdp, totals["value"])
    best = exact.best_actions(totals["value"][None].copy(), limit)[0]
    explanation.diagram = Node("state", mdp.label(state), maximum=form != EVALUATION)
    sums = []
    for total, wins in zip(totals, best, strict=True):
        own = terms[terms["action"] == total["action"]]
        outcomes, rest = own[own["state"] >= 0], own[own["state"] == REST]
        outcomes = _joined(outcomes) if len(set(mdp.directions)) < len(mdp.directions) else outcomes
        outcomes = outcomes if len(rest) else _merged(outcomes)
        sums.append(_sum(outcomes, u["gamma"], *rest))
        for one in rest:
            explanation.read += [s for _, s, _ in mdp.outcomes(state, int(one["action"])) if s < mdp.states]
        arrow, wins = sign(mdp, state, total["action"]), bool(wins and form != EVALUATION)
        explanation.options.append(Option(arrow, Step("", sums[-1], Number(total["value"], "result")), wins))
        explanation.diagram.children.append(
            Node("action", arrow, "", _leaves(mdp, outcomes), chosen=wins or form == EVALUATION)
        )
    if (terms["state"] == REST).any():
        which = f"first {MOST_TERMS}" if mdp.directions else f"{MOST_TERMS} likeliest"
        explanation.remarks.append(f"Past an action's {which} outcomes, one last term sums the others.")
    ways = (way for action in totals["action"].tolist() if mdp.space.items for way in mdp.branches(state, action))
    explanation.remarks += dict.fromkeys(rule for _, to, _, k in ways for _, rule in collecting(mdp, state, k, to))
    if form == IMPROVEMENT:
        arrows = " or ".join(mdp.action_name(state, action) for action in totals["action"][totals["chance"] > 0])
        explanation.steps = [Step(f"π({mdp.space.argument(state)})", Omitted(arrows), None, assigns=True)]
        explanation.remarks.append("The action changed." if u["error"] else "The action is kept: none is better.")
        if u["error"] and u["new"] == -np.inf:
            explanation.remarks.append("All actions tie at −∞, so it takes those that can finish.")
        return
    if form == MAXIMUM:
        right = sums[int(totals["value"].argmax() if np.isfinite(totals["value"]).all() else best.argmax())]
    elif len(totals) == 1:
        right, explanation.options = sums[0], []
    else:
        right = plus(*(times(Number(one["chance"], "chance"), Number(one["value"], "action value")) for one in totals))
    explanation.steps = [Step(name(mdp, state), right, Number(u["new"], "result", state), assigns=True)]


def _on_estimates(explanation: Explanation, run: Run, u: np.void, terms: np.ndarray) -> None:
    mdp, state, action, right = run.task.mdp, int(u["state"]), int(u["action"]), _sum(terms, u["gamma"])
    explanation.action = action if action >= 0 else None
    left, new = name(mdp, state, action), Number(u["new"], "result", state)
    if u["table"] == HOPED:
        return _on_hope(explanation, left, u)
    if action >= 0 and (moves_between(run.process.tape, u["step"] - 1, u["step"])["action"] == action).any():
        add_choice(explanation, run, u["step"], state)
    if action < 0 or u["table"] == SOLVED:
        explanation.steps = [Step(left, right, new, assigns=True)]
        explanation.remarks.append(
            f"The equations of all visited {mdp.space.noun}s are solved together, so the values read are new too."
        )
    else:
        old, target = Number(u["old"], "estimate", state), Number(u["target"], "target")
        step = plus(old, times(Number(u["alpha"], "step size"), plus(target, less=old)))
        explanation.steps = [Step("target", right, Number(u["target"], "result")), Step(left, step, new, assigns=True)]
    explanation.remarks.append(f"The chances and rewards are estimated from {counted(int(u['weight']), 'move')}.")
    label = mdp.label(state) if action < 0 else f"{mdp.label(state)} {sign(mdp, state, action)}"
    explanation.diagram = Node("state" if action < 0 else "action", label, children=_leaves(mdp, terms))


def _joined(outcomes: np.ndarray) -> np.ndarray:
    """Gusts triple the outcomes, and many of them end alike. Those are shown as one."""
    places: dict[tuple[int, float], int] = {}
    firsts = [places.setdefault(key, place) for place, key in enumerate(outcomes[["state", "reward"]].tolist())]
    joined = outcomes[list(places.values())]
    joined["chance"] = np.bincount(firsts, outcomes["chance"])[list(places.values())]
    return joined


def _on_hope(explanation: Explanation, left: str, u: np.void) -> None:
    right, moves = times(Number(u["reward"], "reward"), Number(u["alpha"], "weight")), figure(u["alpha"])
    explanation.steps, explanation.read = [Step(left, right, Number(u["new"], "result", int(u["state"])), True)], []
    lasting = f"1 / (1 − γ) = {moves} moves" if u["gamma"] < 1 else f"{moves} moves, one for each state, since γ is 1"
    explanation.remarks += [
        f"After {counted(int(u['weight']), 'move')} this action is unknown, so it is taken to pay Rmax for "
        f"{lasting if u['reward'] >= 0 else 'one move, since that is a cost'}.",
        "Either a reward has just beaten the guess of Rmax, or the action has done something new since an edit.",
    ]


def _merged(outcomes: np.ndarray) -> np.ndarray:
    """Slip changes nothing on a jump or a terminal, so show one outcome there."""
    if len({(term["state"], term["reward"]) for term in outcomes}) > 1:
        return outcomes
    one = outcomes[:1].copy()
    one["chance"] = 1
    return one


def _sum(outcomes: np.ndarray, gamma: float, *rest: np.void) -> Formula:
    parts = [
        plus(
            Number(term["reward"], "reward", int(term["state"])),
            times(Number(gamma, "discount"), Number(term["value"], "next value", int(term["state"]))),
        )
        for term in outcomes[:MOST_TERMS]
    ]
    if len(outcomes) == 1 and not rest:
        return parts[0]
    weighed = (times(Number(chance, "chance"), part) for chance, part in zip(outcomes["chance"], parts, strict=False))
    return plus(
        *weighed, *(Number(one["value"], "target") for one in rest), *[Omitted("…")] * (len(outcomes) > MOST_TERMS)
    )


def _leaves(mdp: MDP, outcomes: np.ndarray) -> list[Node]:
    return [
        Node("end" if mdp.dynamics.status[state] == ENDED else "state", figure(value), figure(reward))
        for state, value, reward in outcomes[["state", "value", "reward"]][:MOST_TERMS].tolist()
    ]
