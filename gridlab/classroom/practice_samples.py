"""A question about an update from sampled moves."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from gridlab.classroom.practice_exploring import mistaken_steps
from gridlab.classroom.practice_question import MOST_LISTED, Digits, Given, Question
from gridlab.classroom.rules import LOOKS, WHOLE, Rule, mistaken_rules
from gridlab.engine import tape
from gridlab.engine.two_tables import TwoTables
from gridlab.explain.arithmetic import Formula, Number, Omitted, Step, plus, times
from gridlab.explain.choosing import count_behind
from gridlab.explain.explanation import Explanation, name, sign
from gridlab.explain.sampled import describe_move, table_name
from gridlab.mdp.dynamics import ENDED
from gridlab.runs.run import Run
from gridlab.wording import exactly

_MOST_REWARDS = 6
_LOOKS = {tape.ACTION_VALUE: "taken", tape.BEST_ACTION: "max", tape.MEAN_ACTION: "expected", tape.OTHER_TABLE: "other"}


def slips_of_the_pen(right: Rule, by_action: bool) -> Iterator[Rule]:
    """The check's mistakes, less those that only a program makes."""
    for rule in mistaken_rules(right, by_action):
        coded = rule.loose or rule.chances or rule.look == "argmax" or "env." in rule.cause
        if not coded and rule.n == right.n and rule.topic != "entry":
            cause = re.sub(r"^This is (.+?): the target uses", r"You used \1's target:", rule.cause)
            yield replace(rule, cause=re.sub(r"^The target", "Your target", cause).replace(": = stands for +=", ""))


@dataclass
class _Sample:
    """new = old + α·share·(weight·target − base)·x"""

    old: float
    base: float
    alpha: float
    gamma: float
    rewards: list[float]
    tail: float
    ends: bool
    bonus: float = 0
    weight: float = 1
    share: float = 1
    x: float | None = None
    """With features, that of the weight which is asked for."""
    left: float = math.nan
    """What the state that the move left is worth."""
    looks: dict[str, float] = field(default_factory=dict)
    """What other rules would end the target on."""

    def target(self, rule: Rule) -> float:
        gamma, count = np.float64(self.gamma), len(self.rewards)
        discount = rule.discount(gamma)
        paid = (rule.pay(reward, self.ends and t == count - 1, gamma) for t, reward in enumerate(self.rewards))
        tail = self.left if rule.reads else self.looks.get(rule.look, self.tail)
        factor = rule.tail(gamma, count) if rule.tail else discount**count
        return sum(discount**t * reward for t, reward in enumerate(paid)) + self.bonus + factor * tail

    def new(self, rule: Rule) -> float:
        start, direction = rule.step(self.base, self.weight * self.target(rule), self.gamma)
        if self.old != self.base and start != self.base:  # such a mistake has no meaning for a shared error
            return math.nan
        return float(
            start + (self.old - self.base) + self.alpha * self.share * direction * (1 if self.x is None else self.x)
        )


class Reading(NamedTuple):
    """An update's numbers as they are given."""

    it: _Sample
    right: Rule
    symbol: str
    tail: Formula | None
    reached: list[int]
    given: list[Given]
    story: list[str]
    rows: list[list[Given]]
    sizes: list[tuple[float, str]]
    """Mistaken step sizes, with their causes."""

    def question(self, symbol: str, u: np.void, digits: Digits) -> Question:
        it, right = self.it, self.right
        hint = Explanation("", "", steps=_hint(it, symbol, digits, self.tail, self.reached, u, right.n == WHOLE))
        mistakes = [*_mistakes(it, right, u["form"] == tape.TRACED, bool(self.rows), u["depth"] > _MOST_REWARDS)]
        mistakes[1:1] = [(replace(it, alpha=size).new(right), cause) for size, cause in self.sizes]
        return Question(symbol, it.old, it.new(right), mistakes, hint, self.given, self.story, self.rows)


def of_sample(before: Run, after: Run, u: np.void, digits: Digits) -> Question | None:
    read = read_sample(before, after, u, digits)
    return read.question(read.symbol, u, digits) if read else None


def read_sample(before: Run, after: Run, u: np.void, digits: Digits) -> Reading | None:
    mdp, state, ahead, depth = after.task.mdp, int(u["state"]), int(u["next"]), int(u["depth"])
    moves = tape.moves_between(after.process.tape, u["began"], u["began"] + depth * (u["began"] >= 0))
    if u["began"] >= 0 and len(moves) < depth:
        return None
    traced, returns = u["form"] == tape.TRACED, after.process.algorithm.returns
    symbol = name(mdp, state, u["action"], table_name(u))
    alpha = u["alpha"] / u["weight"] if u["weighing"] == tape.ON_STEP else u["alpha"]
    rewards = moves["reward"].tolist() or [float(u["reward"])]
    ends, old = bool(mdp.dynamics.status[ahead] == ENDED and not u["next_value"]), digits(u["old"])
    it = _Sample(old, old, digits(alpha, "step size"), u["gamma"], [*map(digits, rewards)], 0.0, ends)
    given = [digits.given(f"old {symbol}", u["old"], "estimate")]
    given += [digits.given("W / ΣW" if u["weighing"] == tape.WEIGHTED_MEAN else "α", alpha, "step size")]
    given += [digits.given("γ", u["gamma"], "discount")]
    if len(moves):
        story = [f"From {mdp.label(moves[0]['state'])}: {describe_move(mdp, moves[0])}"]
    else:
        action = mdp.action_name(state, u["action"])
        story = [f"Simulated from the model: {action} in {mdp.label(state)} led to {mdp.label(ahead)}."]
    if n := count_behind(after, u):
        it.alpha, given[1:2] = alpha, [Given("n", str(n)), Given("w", exactly(after.settings["alpha_power"]))]
        story.append("The step size α is 1/nʷ, and this is the estimate's update number n.")

    rows: list[list[Given]] = []
    tail: Formula | None = None
    if depth > _MOST_REWARDS:
        later = float(np.polyval([u["next_value"], *rewards[:0:-1]], u["gamma"]))
        it.rewards, it.tail, it.ends, tail = it.rewards[:1], digits(later), False, digits.number(later, "next value")
        given += [digits.given("R", rewards[0], "reward"), digits.given("G′", later, "next value")]
        story.append(f"G′ is the return of the {depth - 1:,} moves after that one.")
    else:
        names = ["R"] if depth == 1 else [f"R{index}" for index in "₁₂₃₄₅₆"]
        given += [digits.given(called, reward, "reward") for called, reward in zip(names, rewards, strict=False)]
        story += [f"Then it went to {', '.join(map(mdp.label, moves['next'][1:]))}."] * (depth > 1)
        if ends:
            story.append("The episode ended there.")
        else:
            tail = _read_ahead(before, after, u, digits, it, given, rows, story)
            story += ["The episode was cut, so the estimate of where it stood completes the return."] * returns
    if u["bonus"]:
        it.bonus = digits(u["bonus"])
        given.append(digits.given("κ·√τ", u["bonus"]))
    if u["weighing"] in (tape.ON_TARGET, tape.ON_STEP):
        given.append(digits.given("W" if returns else "ρ", u["weight"]))
        it.weight, it.share = (digits(u["weight"]), 1) if u["weighing"] == tape.ON_TARGET else (1, digits(u["weight"]))
    if traced:
        it.share = digits(u["weight"])
        given.append(digits.given("trace e", u["weight"]))
    if traced and u["table"]:
        it.base = digits(u["target"] - u["error"])
        moved = name(mdp, moves[0]["state"], moves[0]["action"] if u["action"] >= 0 else -1)
        given.append(digits.given(f"old {moved}", u["target"] - u["error"], "estimate"))
        story.append(f"{symbol} shares that move's error through its trace.")
    it.left = it.base if u["action"] < 0 else math.nan

    right = Rule("any" if returns else _LOOKS.get(int(u["look"]), "any"), WHOLE if returns else depth)
    it.looks.pop(right.look, None)
    sizes = [*mistaken_steps(n, after.settings["alpha_power"])] if n else []
    return Reading(it, right, symbol, tail, moves["next"].tolist() or [ahead], given, story, rows, sizes)


def _read_ahead(
    before: Run,
    after: Run,
    u: np.void,
    digits: Digits,
    it: _Sample,
    given: list[Given],
    rows: list[list[Given]],
    story: list[str],
) -> Formula:
    """Give what the target ends on. Of action values all are given, so that choosing is left to the student."""
    mdp, ahead, look, taken = after.task.mdp, int(u["next"]), u["look"], int(u["next_action"])
    terms, it.tail = tape.terms_of(after.process.tape, u), digits(u["next_value"])
    row: dict[int, float] = {} if terms is None else dict(terms[["action", "value"]].tolist())
    if look == tape.ACTION_VALUE:
        story.append(f"The next action is {mdp.action_name(ahead, taken)}.")
        if (q := before.process.q_of(ahead)) is not None and q[taken] == u["next_value"]:
            row = {action: value for action, value in enumerate(q.tolist()) if not math.isnan(value)}
    if not row or len(row) > MOST_LISTED or terms is None:
        what = {tape.BEST_ACTION: "best Q in {}", tape.MEAN_ACTION: "expected Q in {}"}.get(int(look), "")
        called = what.format(mdp.label(ahead)) or name(mdp, ahead, taken, table_name(u, other=True))
        given.append(digits.given(called, u["next_value"], "next value"))
        return digits.number(u["next_value"], "next value", ahead)

    columns = {f"{table_name(u)}({mdp.space.argument(ahead)}, a)": (row, "next value")}
    own = {action: digits(value) for action, value in row.items()}
    it.looks = {way: LOOKS[way]([*own.values()], 0) for way in ("max", "min", "mean", "sum")}
    it.looks["same"] = own.get(int(u["action"]), math.nan)
    tail = digits.number(u["next_value"], "next value", ahead)
    if look == tape.MEAN_ACTION:
        chances = dict(terms[["action", "chance"]].tolist())
        columns["chance"] = chances, "chance"
        it.tail = sum(digits(chances[action], "chance") * value for action, value in own.items())
        parts = (times(digits.number(chances[a], "chance"), digits.number(row[a], "next value", ahead)) for a in row)
        tail = plus(*parts, brackets="()")
    if look == tape.OTHER_TABLE:
        two = next(table for table in before.process.memory.values() if isinstance(table, TwoTables))
        other = {action: float(two.Q[2 - u["table"], ahead, action]) for action in row}
        columns[f"{table_name(u, other=True)}({mdp.space.argument(ahead)}, a)"] = other, "next value"
        it.looks["other's max"] = digits(max(other.values()))
        it.looks["other's pick"] = own[max(other, key=other.__getitem__)]
        if sum(value == own[taken] for value in own.values()) > 1:
            story.append(f"The tie in {table_name(u)} goes to {mdp.action_name(ahead, taken)}.")
    for action in row:
        numbers = (digits.given(title, column[action], role) for title, (column, role) in columns.items())
        rows.append([Given("a", sign(mdp, ahead, action)), *numbers])
    return tail


def _hint(
    it: _Sample, symbol: str, digits: Digits, tail: Formula | None, reached: list[int], u: np.void, returns: bool
) -> list[Step]:
    parts = [digits.number(reward, "reward", state) for reward, state in zip(it.rewards, reached, strict=False)]
    parts += [tail] * (tail is not None)
    parts[1:] = (times(Number(it.gamma, "discount", power=t), part) for t, part in enumerate(parts[1:], 1))
    parts[1:1] = [digits.number(it.bonus, "bonus")] * bool(it.bonus)
    target, steps = plus(*parts), []
    if returns or len(it.rewards) > 1:
        target, steps = Omitted("G"), [Step("G", target, None)]
    if u["weighing"] == tape.ON_TARGET:
        target = times(digits.number(it.weight, "weight"), plus(target, brackets="()"))
    shared = bool(u["form"] == tape.TRACED or u["weighing"] == tape.ON_STEP)
    size = [digits.number(it.alpha, "step size"), *[digits.number(it.share, "weight")] * shared]
    gradient = [] if it.x is None else [digits.number(it.x, "feature")]
    step = times(*size, plus(target, less=digits.number(it.base, "estimate")), *gradient)
    return [
        *steps,
        Step(symbol, plus(digits.number(it.old, "parameter" if gradient else "estimate"), step), None, assigns=True),
    ]


def _mistakes(it: _Sample, right: Rule, traced: bool, by_action: bool, summed: bool) -> Iterator[tuple[float, str]]:
    target = float(it.weight * it.target(right))
    yield target, "That is the target. The estimate moves only the share α of the way to it: old + α·(target − old)."
    if it.weight != 1 or it.share != 1:
        what = "trace" if traced else "importance weight"
        yield replace(it, weight=1, share=1).new(right), f"The {what} is left out."
    if it.weight != 1:
        yield replace(it, weight=1, share=it.weight).new(right), "The weight is on the whole step, not on the target."
    if it.share != 1 and not traced:
        yield replace(it, weight=it.share, share=1).new(right), "The weight is on the target, not on the whole step."
    if it.base != it.old:
        cause = "The error is taken against this estimate. δ is that of the move, and is shared by all."
        yield replace(it, base=it.old).new(right), cause
    for rule in slips_of_the_pen(right, by_action):
        if not (summed and rule.tail):
            yield it.new(rule), rule.cause
    yield target - it.base, "That is the error, target − old. Multiply it by α, and add it to the old value."
    yield replace(it, bonus=0).new(right), "The bonus κ·√τ is left out."
    yield replace(it, alpha=1 - it.alpha).new(right), "α and 1 − α have changed places: α is the target's share."
    yield replace(it, rewards=it.rewards[::-1]).new(right), "The rewards are discounted from the last one back."
