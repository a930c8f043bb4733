"""A question about a full-width backup, on the true model or an estimated one, or about improving a policy."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gridlab.classroom.practice_question import MOST_LISTED, Digits, Given, Question
from gridlab.classroom.practice_samples import slips_of_the_pen
from gridlab.classroom.rules import Rule
from gridlab.engine import tape
from gridlab.explain.arithmetic import Formula, Number, Omitted, Step, plus, times
from gridlab.explain.explanation import Explanation, Option, name, sign
from gridlab.mdp.dynamics import ENDED
from gridlab.mdp.model import MDP
from gridlab.runs.run import Run

_RIGHT, _SHORTLIST = Rule("max"), 5


class _Outcome(NamedTuple):
    chance: float
    state: int | None
    """None for the mean of many."""
    reward: float
    value: float
    ends: bool = False


@dataclass
class _Backup:
    lines: dict[int, list[_Outcome]]
    """By action."""
    policy: dict[int, float]
    """Empty where the best action counts."""
    gamma: float
    old: float
    alpha: float | None = None
    unknown: int | None = None
    """A state whose value stands on both sides of the equation."""

    def q(self, rule: Rule = _RIGHT) -> dict[int, float]:
        gamma, found = np.float64(self.gamma), {}
        for action, line in self.lines.items():
            known = [one for one in line if self.unknown is None or one.state != self.unknown]
            total = sum(one.chance * rule.pay(one.reward, one.ends, gamma) for one in line)
            total += sum(one.chance * rule.discount(gamma) * one.value for one in known)
            loop = sum(one.chance for one in line if one not in known)
            found[action] = float(np.float64(total) / (1 - loop * rule.discount(gamma)))
        return found

    def target(self, rule: Rule = _RIGHT) -> float:
        q = self.q(rule)
        return sum(self.policy[action] * q[action] for action in q) if self.policy else max(q.values())

    def new(self, rule: Rule = _RIGHT) -> float:
        if self.alpha is None:
            return self.target(rule)
        start, direction = rule.step(self.old, self.target(rule), self.gamma)
        return start + self.alpha * direction

    def but(self, change: Callable[[_Outcome, int], _Outcome]) -> "_Backup":
        """`change` is also told how many outcomes the action has."""
        return replace(self, lines={a: [change(one, len(line)) for one in line] for a, line in self.lines.items()})


def of_backup(before: Run, after: Run, u: np.void, digits: Digits, told: Explanation) -> Question | None:
    mdp, state, form = after.task.mdp, int(u["state"]), u["form"]
    if (terms := tape.terms_of(after.process.tape, u)) is None:
        return None
    estimated, story = form == tape.ESTIMATED, []
    totals = terms[terms["state"] == tape.TOTAL]
    whole = estimated and (u["action"] < 0 or u["table"] == tape.SOLVED)
    loops = np.isclose(terms["value"][terms["state"] == state], u["new"], rtol=1e-9).any()
    solved = state if whole and (u["action"] < 0 or loops) else None
    lines = {int(u["action"]): _outcomes(mdp, terms, solved)} if estimated else {}
    lines |= {int(total["action"]): _of_action(mdp, u, terms, total) for total in totals}
    policy = dict(totals[["action", "chance"]].tolist()) if form == tape.EVALUATION else {}
    best = frozenset(int(total["action"]) for total, one in zip(totals, told.options, strict=False) if one.winner)
    if len(lines) > MOST_LISTED and policy:
        every = [one._replace(chance=one.chance * policy[a]) for a, line in lines.items() for one in line]
        lines, policy = {-1: [_mean(every)]}, {}
    elif len(lines) > MOST_LISTED:
        kept = totals["action"][np.argsort(-totals["value"], kind="stable")[:_SHORTLIST]].tolist()
        story.append(f"These are {_SHORTLIST} of its {len(lines):,} actions. None of the others is better.")
        lines = {action: line for action, line in lines.items() if action in kept}

    def shown(one: _Outcome, _: int) -> _Outcome:
        return _Outcome(digits(one.chance, "chance"), one.state, digits(one.reward), digits(one.value), one.ends)

    policy = {action: digits(chance, "chance") for action, chance in policy.items()}
    it = _Backup(lines, policy, u["gamma"], digits(u["old"]), unknown=solved).but(shown)
    symbol, given = name(mdp, state, u["action"]), [digits.given("γ", u["gamma"], "discount")]
    if estimated:
        story.append(f"The model is estimated from {int(u['weight']):,} of its moves.")
    if estimated and not whole:
        it.alpha = digits(u["alpha"], "step size")
        given[:0] = digits.given(f"old {symbol}", u["old"], "estimate"), digits.given("α", u["alpha"], "step size")
    elif estimated:
        story.append("All equations are solved together, so these values are the new ones.")
        story += [f"{symbol} is on both sides: solve for it."] * bool(solved in terms["state"].tolist())
        story += ["The action is known, and V(s′) is the best Q there."] * bool(u["action"] >= 0)
    others = {} if estimated else _other_sweep(before, u, digits)
    if any(not older for place, (_, older) in others.items() if place in told.read):
        story.append("This sweep is synchronous: it reads the last sweep's values, as they are given here.")
    if not estimated and all(len(line) == 1 for line in it.lines.values()):
        story.append(_in_words(it))
    variants = [*_variants(it, terms, others)]
    rows, hint = [*_rows(mdp, state, it, digits, symbol)], _hint(mdp, state, it, digits, symbol, form)
    if form != tape.IMPROVEMENT:
        mistakes = [*_of_choosing(mdp, state, it), *((wrong.new(rule), cause) for wrong, rule, cause in variants)]
        first = [(wrong.new(rule), cause) for wrong, rule, cause in variants[:1]]  # the commonest of all
        return Question(symbol, it.old, it.new(), first + mistakes, hint, given, story, rows)
    if not _tops(it.q()) <= best or it.lines.keys() <= best:
        return None
    picks = [(_tops(wrong.q(rule)), cause) for wrong, rule, cause in variants]
    picks.insert(0, (_tops({a: -q for a, q in it.q().items()}), "That is the worst action. Take the highest value."))
    if (held := before.process.own_policy()) is not None and len(taken := np.flatnonzero(held[state])) == 1:
        picks.insert(0, ({int(taken[0])}, "That is the policy's action so far. Another one is better."))
    mistakes = [(float(action), cause) for tops, cause in picks if not tops & best for action in tops]
    choices = {mdp.action_name(state, action): action for action in it.lines}
    symbol = f"π({mdp.space.argument(state)})"
    return Question(symbol, math.nan, it.new(), mistakes, hint, given, story, rows, choices, best)


def _in_words(it: _Backup) -> str:
    """The rule where every move is sure, for someone who cannot read its symbols yet."""
    worth = "An action is worth its reward r, plus γ times the value V(s′) of where it leads."
    if len(it.lines) == 1:
        return worth
    return f"{worth} " + ("Weigh each by its chance π." if it.policy else "Take the best.")


def _tops(q: Mapping[int, float]) -> set[int]:
    return {action for action, value in q.items() if math.isclose(value, max(q.values()), rel_tol=1e-12)}


def _mean(outcomes: list[_Outcome]) -> _Outcome:
    chances, rewards, values = np.array([(one.chance, one.reward, one.value) for one in outcomes]).T
    return _Outcome(chances.sum(), None, chances @ rewards / chances.sum(), chances @ values / chances.sum())


def _outcomes(mdp: MDP, terms: np.ndarray, apart: int | None = None) -> list[_Outcome]:
    """Equal ones are merged, and too many are averaged, but for those that lead to the state `apart`."""
    merged: dict[tuple[int, float, float], float] = {}
    for chance, *key in terms[["chance", "state", "reward", "value"]].tolist():
        merged[tuple(key)] = merged.get(tuple(key), 0) + chance
    found = [_Outcome(chance, *key, mdp.dynamics.status[key[0]] == ENDED) for key, chance in merged.items()]
    rest = [one for one in found if one.state != apart]
    return [_mean(rest), *(one for one in found if one.state == apart)] if len(rest) > MOST_LISTED else found


def _of_action(mdp: MDP, u: np.void, terms: np.ndarray, total: np.void) -> list[_Outcome]:
    own = terms[terms["action"] == total["action"]]
    if not (own["state"] == tape.REST).any():
        return _outcomes(mdp, own[own["state"] >= 0])
    reward = sum(chance * paid for chance, _, paid in mdp.outcomes(int(u["state"]), int(total["action"])))
    return [_Outcome(1, None, reward, (total["value"] - reward) / u["gamma"] if u["gamma"] else 0)]


def _other_sweep(before: Run, u: np.void, digits: Digits) -> dict[int, tuple[float, bool]]:
    """For the states that this sweep has changed: the value that it does not read, and whether that is the older."""
    done = tape.latest_updates(before.process.tape)
    done = done[(done["iteration"] == u["iteration"]) & (done["step"] < u["step"]) & (done["old"] != done["new"])]
    older = before.settings.get("order") != "synchronous"
    pairs = done[done["form"] != tape.IMPROVEMENT][["state", "old" if older else "new"]].tolist()
    return {state: (digits(value), older) for state, value in pairs}


def _variants(
    it: _Backup, terms: np.ndarray, others: Mapping[int, tuple[float, bool]]
) -> Iterator[tuple[_Backup, Rule, str]]:
    forgotten, *rules = slips_of_the_pen(_RIGHT, False)
    yield it, forgotten, forgotten.cause
    if others:
        swapped = it.but(lambda one, _: one._replace(value=others[one.state or 0][0]) if one.state in others else one)
        in_place = "It reads the last sweep's values. A sweep in place reads each new value at once."
        synchronous = "It reads values of this sweep. A synchronous sweep reads only those of the last one."
        yield swapped, _RIGHT, in_place if next(iter(others.values()))[1] else synchronous
    sure = {}
    for action, line in it.lines.items():
        own = terms[(terms["action"] == action) & (terms["state"] >= 0)]
        likeliest = own["state"][own["chance"].argmax()] if len(own) else None
        sure[action] = [one._replace(chance=1) for one in line if one.state == likeliest][:1] or line
    yield (
        replace(it, lines=sure),
        _RIGHT,
        "Slip is ignored: only the likeliest outcome counts. Weigh each by its chance.",
    )
    yield from ((it, rule, rule.cause) for rule in rules)
    yield it.but(lambda one, _: one._replace(chance=1)), _RIGHT, "The outcomes are added up without their chances."
    yield it.but(lambda one, count: one._replace(chance=1 / count)), _RIGHT, "The outcomes are taken as equally likely."
    if it.unknown is not None:
        stale = it.but(lambda one, _: one._replace(value=it.old) if one.state == it.unknown else one)
        yield replace(stale, unknown=None), _RIGHT, "It reads its own old value. The new one stands on both sides."


def _of_choosing(mdp: MDP, state: int, it: _Backup) -> Iterator[tuple[float, str]]:
    q = it.q()
    if it.alpha is not None:
        yield it.target(), "That is the target. The estimate moves only the share α of the way to it."
    if len(q) > 1:
        should = "Weigh each by its chance under the policy." if it.policy else "Take the best one."
        yield max(q.values()), f"That is the best action's value, as in value iteration. {should}"
        for action, value in q.items():
            yield value, f"That is the value of {mdp.action_name(state, action)} alone. {should}"
        yield sum(q.values()) / len(q), f"That is the plain mean of the actions. {should}"
        yield sum(q.values()), f"The actions' values are added up. {should}"
    if it.alpha is None:
        yield it.old + it.new(), "The old value is added. A backup replaces it."


def _rows(mdp: MDP, state: int, it: _Backup, digits: Digits, symbol: str) -> Iterator[list[Given]]:
    sure = all(len(line) == 1 for line in it.lines.values())
    for action, line in it.lines.items():
        for place, one in enumerate(line):
            row = [Given("a", "" if place else sign(mdp, state, action))] * (action >= 0)
            if it.policy:
                row.append(Given("π(a | s)", "" if place else digits.text(it.policy[action], "chance")))
            row += [digits.given("p", one.chance, "chance")] * (not sure)
            row.append(Given("s′", "on average" if one.state is None else mdp.label(one.state)))
            row.append(digits.given("r", one.reward, "reward"))
            ahead = digits.given("V(s′)" if it.alpha is None else "max Q(s′, a)", one.value, "next value")
            yield [*row, ahead._replace(text=symbol) if one.state is not None and one.state == it.unknown else ahead]


def _hint(mdp: MDP, state: int, it: _Backup, digits: Digits, symbol: str, form: int) -> Explanation:
    def worth(one: _Outcome) -> Formula:
        unknown = one.state is not None and one.state == it.unknown
        value = Omitted(symbol) if unknown else digits.number(one.value, "next value", one.state)
        return plus(digits.number(one.reward, "reward", one.state), times(Number(it.gamma, "discount"), value))

    def summed(line: list[_Outcome]) -> Formula:
        weighed = (times(digits.number(one.chance, "chance"), worth(one)) for one in line)
        return worth(line[0]) if len(line) == 1 else plus(*weighed)

    if len(it.lines) == 1:
        (formula,) = map(summed, it.lines.values())
        if it.alpha is not None:
            old = digits.number(it.old, "estimate")
            formula = plus(old, times(digits.number(it.alpha, "step size"), plus(formula, less=old)))
        return Explanation("", "", steps=[Step(symbol, formula, None, assigns=True)])
    options = [Option(sign(mdp, state, action), Step("", summed(line), None)) for action, line in it.lines.items()]
    formula = Omitted("the largest of these sums")
    if form == tape.IMPROVEMENT:
        symbol, formula = f"π({mdp.space.argument(state)})", Omitted("the action with the largest sum")
    elif it.policy:
        shares = zip(it.policy.values(), options, strict=True)
        formula = plus(*(times(digits.number(share, "chance"), Omitted(f"q({one.action})")) for share, one in shares))
    return Explanation("", "", options, [Step(symbol, formula, None, assigns=True)])
