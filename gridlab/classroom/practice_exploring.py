"""Questions about exploring: softmax's chance, UCB's score and pick, R-max's hope, and a step of 1/nʷ."""

import math
from collections.abc import Iterator

import numpy as np

from gridlab.classroom.practice_question import Digits, Given, Question
from gridlab.engine import tape
from gridlab.explain.arithmetic import Omitted, Step
from gridlab.explain.choosing import RULES, choice_of
from gridlab.explain.explanation import Explanation, name, sign
from gridlab.mdp.model import MDP
from gridlab.runs.run import Run
from gridlab.wording import exactly, figure

_MOST_WEIGHTS, _MOST_SCORES = 4, 3
"""The actions that a person is asked to go through."""
_USUAL = Digits(0)


def asks_about_choices(run: Run) -> bool:
    return run.settings.get("exploration") in RULES


def _choice_during(run: Run, step: int) -> tuple[int, np.ndarray] | None:
    """The state and the options of the choice that the run made in that step, if it is worth a question.

    The run's tape must have begun with that step or before. SARSA chooses one move ahead.
    """
    recorded = run.process.tape
    moves = tape.moves_between(recorded, step - 1, step)
    if not len(moves):
        return None
    ahead = run.process.algorithm.chooses_ahead and not moves[0]["end"]
    options = tape.options_at(recorded, step + ahead)
    if len(options) < 2 or not np.isfinite([options["value"], options["term"]]).all():
        return None
    if run.settings["exploration"] == "softmax":
        telling = np.ptp(options["chance"]) > 0.02 and options["chance"].max() < 0.98
    else:
        telling = np.ptp(options["tries"]) > 0 and options["term"].min() > 0
    return (int(moves[0]["next" if ahead else "state"]), options) if telling else None


@np.errstate(all="ignore")
def of_choice(after: Run, turn: int) -> Question | None:
    """About the choice in the step just made. The kinds of question take turns."""
    if (found := _choice_during(after, step := after.now.step)) is None:
        return None
    (state, options), mdp, way = found, after.task.mdp, after.settings["exploration"]
    if way == "softmax":
        question = _chance(mdp, state, options, turn)
    else:
        question = _pick(mdp, state, options) if turn % 2 else _score(mdp, state, options, turn // 2)
    if question is None:
        return None
    told, number = question.worked, int(options["step"][0])
    told.heading, told.rule = f"Choosing move {number:,} · {mdp.space.title(state)}", RULES[way]
    told.state, told.learned, question.step = state, True, step
    move = tape.moves_between(after.process.tape, number - 1, number)
    told.choice = choice_of(after, state, options, move[0]["action"] if len(move) else after.process.clock["action"])
    return question


def _worked(symbol: str, working: str, answer: float) -> tuple[Explanation, Explanation]:
    """The hint, and the same with its result."""
    hint, whole = (Step(symbol, Omitted(text), None) for text in (working, f"{working} = {figure(answer)}"))
    return Explanation("", "", steps=[hint]), Explanation("", "", steps=[whole])


def _chance(mdp: MDP, state: int, options: np.ndarray, turn: int) -> Question | None:
    tau, likeliest = options["setting"][0], np.argsort(-options["chance"], kind="stable")
    digits = Digits(2 if tau < 0.2 else 0)  # a low τ magnifies rounding
    worthy = [place for place in likeliest[:2] if options["chance"][place] > 0.01]
    asked = options[worthy[turn % len(worthy)]]
    listed = np.sort(likeliest if len(options) <= _MOST_WEIGHTS else likeliest[: _MOST_WEIGHTS - 1])
    q = np.array([digits(value) for value in options["value"][listed]])
    own, others = digits(asked["value"]), np.delete(options, listed)
    # Large values are measured from the best, as a calculator would overflow.
    shift = q.max() if abs(q.max() / tau) > 10 else 0.0
    rest = digits(np.exp((others["value"] - shift) / tau).sum())

    def share(scale: float, rest: float = rest) -> float:
        return float(np.exp((own - shift) * scale) / (np.exp((q - shift) * scale).sum() + rest))

    def weight(value: float) -> str:
        less = f"({digits.text(value)} − {digits.text(shift) if shift > 0 else f'({digits.text(shift)})'})"
        return f"exp({less if shift else digits.text(value)} / {exactly(tau)})"

    if not math.isclose(share(1 / tau), asked["chance"], rel_tol=2e-3):
        return None
    given, story = [Given("τ", exactly(tau))], []
    if shift:
        story.append("Take the highest Q from each Q first. That changes no chance, and keeps the weights small.")
    if len(others):
        given.append(digits.given(f"sum of the {len(others):,} weights not listed", rest))
    symbol = f"π({sign(mdp, state, asked['action'])} | {mdp.space.argument(state)})"
    total = " + ".join([*map(weight, q), *[digits.text(rest)] * bool(len(others))])
    hint, worked = _worked(symbol, f"{weight(own)} / ({total})", asked["chance"])
    mine = np.exp((own - shift) / tau)
    mistakes = [
        (mine, "That is its weight. Divide it by the sum of all weights."),
        (share(1), "The temperature is left out: each Q is divided by τ."),
        (share(tau), "Q is multiplied by τ. It is to be divided by it."),
        (share(-1 / tau), "The sign is wrong: a higher Q has a higher chance."),
        (share(1 / tau, 0), "The other actions' weights are left out of the sum."),
        (mine / (mine / share(1 / tau) - mine), "Its own weight is left out of the sum."),
        (own / q.sum(), "That is its share of the values. Take exp(Q / τ) of each first."),
        (1 / len(options), "That is an even chance. Softmax prefers the higher values."),
    ]
    rows = [[Given("a", sign(mdp, state, it["action"])), digits.given("Q", it["value"])] for it in options[listed]]
    question = Question(symbol, math.nan, share(1 / tau), mistakes, hint, given, story, rows, worked=worked)
    question.answer, question.asks = float(asked["chance"]), f"the chance of {mdp.action_name(state, asked['action'])}"
    return question


class _Scores:
    """UCB's scores from the numbers as they are shown, by the rule and by known mistakes."""

    def __init__(self, mdp: MDP, state: int, options: np.ndarray, listed: list[int]) -> None:
        self.c, self.t, self.n = options["setting"][0], options["tries"].sum() + 1, options["tries"][listed]
        self.q = np.array([_USUAL(value) for value in options["value"][listed]])
        self.signs = [sign(mdp, state, action) for action in options["action"][listed]]
        self.bonus = self.c * np.sqrt(np.log(self.t) / self.n)
        self.right = self.q + self.bonus
        self.given = [Given("c", exactly(self.c)), Given("t", f"{self.t:.0f}")]
        self.story = [f"This is visit t to {mdp.label(state)}, and N counts an action's tries there."]
        self.rows = [
            [Given("a", called), Given("N", f"{n:.0f}"), _USUAL.given("Q", q)]
            for called, n, q in zip(self.signs, self.n, self.q, strict=True)
        ]

    def working(self, place: int) -> str:
        return f"{_USUAL.text(self.q[place])} + {exactly(self.c)}·√(ln {self.t:.0f} / {self.n[place]:.0f})"

    def mistaken(self) -> Iterator[tuple[np.ndarray, str]]:
        q, c, t, n, bonus = self.q, self.c, self.t, self.n, self.bonus
        yield q, "That goes by Q alone. Add the bonus."
        yield bonus, "That goes by the bonus alone. Add Q."
        yield q + bonus / c, "The factor c is left out."
        yield q + c * np.log(t) / n, "The square root is left out."
        yield q + c * np.sqrt(np.log10(t) / n), "The logarithm is to base 10. ln is the natural one."
        yield q + c * np.sqrt(t / n), "The logarithm is left out."
        yield q + c * np.sqrt(np.log(t)) / n, "N stands outside the root. It belongs under it."
        yield q + np.sqrt(c * np.log(t) / n), "c stands under the root. It belongs before it."
        yield q + c * np.sqrt(np.log(t / n)), "The logarithm is of t / N. It is of t alone."
        yield q + c * np.sqrt(np.log(t - 1) / n), "t is one too few: this visit counts too."
        yield q - bonus, "The bonus is subtracted. It is to be added."


def _score(mdp: MDP, state: int, options: np.ndarray, turn: int) -> Question:
    repeated = np.flatnonzero(options["tries"] > 1)  # at N = 1, several mistakes would go unseen
    one = options[place := int(repeated[turn % len(repeated)])]
    it, answer = _Scores(mdp, state, options, [place]), float(one["value"] + one["term"])
    hint, worked = _worked(symbol := f"score({it.signs[0]})", it.working(0), answer)
    mistakes = [(float(wrong[0]), cause) for wrong, cause in it.mistaken()]
    question = Question(symbol, math.nan, it.right[0], mistakes, hint, it.given, it.story, it.rows, worked=worked)
    question.answer, question.asks = answer, f"the score of {mdp.action_name(state, one['action'])}"
    return question


def _pick(mdp: MDP, state: int, options: np.ndarray) -> Question | None:
    """Among the winner and those that tempt: the highest Q, and the least tried."""
    ranked = np.argsort(-(options["value"] + options["term"]), kind="stable")
    tempting = [options["chance"].argmax(), options["value"].argmax(), options["tries"].argmin(), *ranked]
    listed = sorted([*dict.fromkeys(map(int, tempting))][:_MOST_SCORES])
    it, actions, wins = _Scores(mdp, state, options, listed), options["action"][listed], options["chance"][listed] > 0
    if wins.all() or it.right[wins].min() - it.right[~wins].max() < 1e-3 * it.bonus.max():  # too close to call
        return None
    if len(listed) < len(options):
        it.story.append(f"These are {len(listed)} of its {len(options):,} actions. None of the others scores higher.")
    scores = (options["value"] + options["term"])[listed]
    both = [_worked(f"score({called})", it.working(k), scores[k]) for k, called in enumerate(it.signs)]
    hint, worked = (Explanation("", "", steps=[one.steps[0] for one in side]) for side in zip(*both, strict=True))
    picks = [(np.flatnonzero(wrong == wrong.max()), cause) for wrong, cause in it.mistaken()]
    mistakes = [(float(actions[k]), cause) for tops, cause in picks[:2] for k in tops if not wins[k]]
    choices = {mdp.action_name(state, action): int(action) for action in actions}
    question = Question("A", math.nan, math.nan, mistakes, hint, it.given, it.story, it.rows, choices, worked=worked)
    question.best, question.asks = frozenset(actions[wins].tolist()), "UCB's pick"
    return question


@np.errstate(all="ignore")
def of_hope(run: Run, u: np.void, digits: Digits) -> Question:
    """What R-max takes an unknown action to be worth."""
    mdp, gamma, r_max = run.task.mdp, np.float64(u["gamma"]), digits(u["reward"])
    symbol = name(mdp, int(u["state"]), u["action"])
    given = [digits.given("Rmax", u["reward"], "reward"), digits.given("γ", u["gamma"], "discount")]
    given += [Given("N", f"{u['weight']:.0f}"), Given("m", str(run.settings["m"]))]
    story = ["This action is unknown, so it is taken to pay Rmax at every move."]
    if gamma < 1 and r_max >= 0:
        result, working = r_max / (1 - gamma), f"{digits.text(r_max)} / (1 − {exactly(u['gamma'])})"
    else:
        result, working = r_max * u["alpha"], f"{digits.text(r_max)}·{figure(u['alpha'])}"
        story.append(f"Here that does not go on for ever: count {figure(u['alpha'])} such payments, undiscounted.")
    mistakes = [
        (r_max, "That is one move's reward. It hopes for that again and again."),
        (r_max * (1 - gamma), "Rmax is multiplied by 1 − γ. It is to be divided by it."),
        (r_max / gamma, "Rmax is divided by γ. The sum 1 + γ + γ² + … is 1 / (1 − γ)."),
        (gamma * result, "The first move's reward is discounted too."),
        (r_max * (1 + gamma), "That counts two moves only."),
    ]
    hint = Explanation("", "", steps=[Step(symbol, Omitted(working), None, assigns=True)])
    return Question(symbol, digits(u["old"]), float(result), mistakes, hint, given, story)


def mistaken_steps(n: int, w: float) -> Iterator[tuple[float, str]]:
    """What is taken for the step size 1/nʷ."""
    yield 1 / n, "The power is left out: the step is 1/nʷ, not 1/n."
    yield w / n, "1/n is multiplied by w. It is to be raised to that power."
    yield 1 / (n * w), "n is multiplied by w. It is to be raised to that power."
    yield w, "w is taken for the step size, which is 1/nʷ."
    yield (n + 1) ** -w, "n is one too many: it counts this update already."
    if n > 1:
        yield (n - 1) ** -w, "n is one too few: this update counts too."
