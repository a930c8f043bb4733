"""A question about an actor's step: the new preference, or weight, of the action that it took."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gridlab.classroom.practice_question import Digits, Question
from gridlab.engine import tape
from gridlab.engine.actor.learner import ActorLearner
from gridlab.engine.actor.steps import actor_step
from gridlab.explain.actor import parameter_name
from gridlab.explain.arithmetic import Number, Omitted, Step, plus, times
from gridlab.explain.explanation import Explanation, name, sign
from gridlab.explain.sampled import describe_move
from gridlab.mdp.dynamics import ENDED


@dataclass(frozen=True)
class _Ascent:
    old: float
    beta: float
    discount: float
    reward: float
    """Or the whole return."""
    gamma: float
    ahead: float
    baseline: float
    chance: float
    x: float

    @property
    def delta(self) -> float:
        return self.reward + self.gamma * self.ahead - self.baseline

    @property
    def new(self) -> float:
        return self.old + self.beta * self.discount * self.delta * (1 - self.chance) * self.x


def of_actor(process: ActorLearner, u: np.void, digits: Digits) -> Question | None:
    """None if the answer could be guessed. The question's `answer` is the recorded number."""
    mdp, state, ahead, returns = process.mdp, int(u["state"]), int(u["next"]), process.algorithm.returns
    step, moves = (
        actor_step(process.tape, u, len(mdp.actions)),
        tape.moves_between(process.tape, u["began"], u["began"] + 1),
    )
    if step is None or not len(step.x) or not len(moves):
        return None
    feature, a = int(abs(step.x).argmax()), step.action
    (old, new), chance, x = step.theta[:, feature, a], step.chances[0, a], step.x[feature]
    if round(new, 4) in (0, round(old, 4)):
        return None
    symbol, baseline = parameter_name(process, state, step.which[feature], a), u["old"] * process.has_critic
    reward, later = (u["target"], 0.0) if returns else (u["reward"], u["next_value"])
    beta = digits(step.beta, "step size")
    it = _Ascent(
        digits(old), beta, digits(step.discount), digits(reward), u["gamma"], *map(digits, (later, baseline, chance, x))
    )

    story = [f"From {mdp.label(state)}: {describe_move(mdp, moves[0])}"]
    given = [digits.given(f"old {symbol}", old), digits.given("β", step.beta, "step size")]
    given += [digits.given("γᵗ", step.discount), digits.given(f"π({sign(mdp, state, a)})", chance)]
    given += [digits.given("G" if returns else "R", reward, "" if returns else "reward")]
    target = digits.number(reward, "target" if returns else "reward")
    if returns:
        story.append("G is the return from that move on.")
    elif mdp.dynamics.status[ahead] == ENDED:
        story.append("The episode ended there.")
    else:
        given += [digits.given("γ", u["gamma"], "discount"), digits.given("V(S′)", later, "next value")]
        target = plus(target, times(Number(u["gamma"], "discount"), digits.number(later, "next value", ahead)))
    steps = []
    if process.has_critic:
        given.append(digits.given(f"old {name(mdp, state)}", baseline, "estimate"))
        story.append("δ is the error in the critic's square brackets.")
        steps, target = [Step("δ", plus(target, less=digits.number(baseline, "estimate")), None)], Omitted("δ")
    sized = [] if process.tabular else [digits.number(x, "feature")]
    given += [digits.given("x(S)", x)] * len(sized)
    share = plus(Number(1, "weight"), less=digits.number(chance, "weight"))
    move = times(digits.number(step.beta, "step size"), digits.number(step.discount, "weight"), target, share, *sized)
    steps.append(Step(symbol, plus(digits.number(old, "parameter"), move), None, assigns=True))
    mistakes, hint = [*_mistakes(it, u, process.has_critic)], Explanation("", "", steps=steps)
    return Question(symbol, it.old, it.new, mistakes, hint, given, story, answer=float(new))


def _mistakes(it: _Ascent, u: np.void, criticised: bool) -> Iterator[tuple[float, str]]:
    yield replace(it, chance=0).new, "The factor 1 − π is left out. A likely action has less to gain."
    yield replace(it, discount=1).new, "The factor γᵗ is left out."
    yield replace(it, baseline=0).new, "V(S) is not taken off. The actor goes by how much better it went than expected."
    yield replace(it, chance=1 - it.chance).new, "The factor is 1 − π for the action that was taken, not π."
    yield replace(it, chance=1 + it.chance).new, "That is the step of an action that was not taken, with 0 − π."
    yield (
        replace(it, beta=-it.beta).new,
        "The sign is turned round. The actor climbs its gradient, so the step is added.",
    )
    yield it.new - it.old, "That is the step. Add it to the old value."
    yield replace(it, gamma=1).new, "V(S′) is not discounted."
    yield replace(it, ahead=0).new, "γ·V(S′) is left out of δ."
    yield replace(it, x=1).new, "The feature x(S) is left out."
    yield replace(it, beta=1).new, "The step size β is left out."
    if criticised:
        yield replace(it, baseline=u["new"]).new, "δ is taken after the critic's update. Both use the same δ."
        yield float(u["new"]), "That is the critic's new value. The question is about the actor."
        yield it.delta, "That is δ. Multiply it by β, γᵗ and 1 − π, and add it to the old value."
