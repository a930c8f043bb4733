"""An actor's update: the critic's, then the step of each preference or weight, and the chances before and after."""

from dataclasses import replace

import numpy as np

from gridlab.engine.actor.learner import ActorLearner
from gridlab.engine.actor.steps import ActorStep, actor_step
from gridlab.explain.arithmetic import Number, Step, Sum, plus, times
from gridlab.explain.explanation import Choice, Explanation, sign
from gridlab.runs.run import Run
from gridlab.wording import figure, lowered

_SHOWN, _MOST_ROWS = 4, 10
"""Preferences or weights that get a line, and actions that get a row."""


def actor_rule(process: ActorLearner, rule: str) -> str:
    """The rule, whose last line is the actor's, as it is with these features and this baseline."""
    critic, actor = rule.split("\n")
    if not process.tabular:
        actor = actor.replace("h(S, a)", "θ(a)") + "·x(S)"
    return f"{critic}\n{actor}" if process.has_critic else actor.replace("δ", "G")


def parameter_name(process: ActorLearner, state: int, feature: int, action: int) -> str:
    """Like h(0,2,→) or θ₃(→)."""
    arrow = sign(process.mdp, state, action)
    return f"h({process.mdp.space.argument(state)},{arrow})" if process.tabular else f"θ{lowered(feature + 1)}({arrow})"


def add_actor(told: Explanation, run: Run, u: np.void) -> None:
    """To the explanation of the critic's part."""
    process, state = run.process, int(u["state"])
    assert isinstance(process, ActorLearner)
    told.facts, signal = [], "δ" if process.has_critic else "G"
    if not process.has_critic:
        _only_the_return(told)
    if (step := actor_step(process.tape, u, len(process.mdp.actions))) is None:
        told.remarks.append("The actor's step is no longer on record." if u["table"] else "The actor made no step.")
        return
    if process.has_critic and not any(one.symbol == "δ" for one in told.steps):
        error = plus(Number(u["target"], "target"), less=Number(u["old"], "estimate", state))
        told.steps.append(Step("δ", error, Number(step.delta, "result")))
    if len(step.offered) == 1:
        told.remarks.append("There is only one action here, so the actor has nothing to learn.")
        return
    size = times(Number(step.beta, "step size"), Number(step.discount, "weight"), Number(step.delta, "error"))
    told.steps.append(Step(f"β·γᵗ·{signal}", size, Number(step.size, "result")))
    told.steps += (_line(process, state, step, *place) for place in _moved_most(step))
    if (count := len(step.x) * len(step.offered)) > _SHOWN:
        what = "preferences" if process.tabular else "weights"
        told.remarks.append(f"The actor has {count:,} {what} here, of which {_SHOWN} are shown.")
    if run.settings["beta"] == "auto":
        told.remarks.append(f"On auto, β is {figure(process.reach)} over the largest recent |{signal}|.")
    told.choice = _chances(process, state, step)


def _only_the_return(told: Explanation) -> None:
    """Without a critic nothing completes a cut episode's return."""
    G = told.steps[0]
    if isinstance(G.formula, Sum) and any(number.role == "next value" for number in G.numbers()):
        G = replace(G, formula=plus(*G.formula.terms[:-1]))
    cut = "The episode was cut"
    told.steps = [G]
    told.remarks = [f"{cut}, so G lacks the later rewards." if it.startswith(cut) else it for it in told.remarks]


def _moved_most(step: ActorStep) -> list[tuple[int, int]]:
    """Places among the active features, with actions, in the order of the table of chances."""
    feature, action = (it.ravel() for it in np.meshgrid(np.arange(len(step.x)), step.offered))
    pull = abs(step.x[feature] * ((action == step.action) - step.chances[0, action]))
    leads = (action == step.action) & (feature == abs(step.x).argmax()) if len(step.x) else pull
    shown = np.lexsort((-pull, -1.0 * leads))[:_SHOWN]
    return sorted(zip(feature[shown].tolist(), action[shown].tolist(), strict=True))


def _line(process: ActorLearner, state: int, step: ActorStep, feature: int, action: int) -> Step:
    share = plus(Number(action == step.action, "weight"), less=Number(step.chances[0, action], "weight"))
    factors = [Number(step.size, "error"), share, *[Number(step.x[feature], "feature")] * (not process.tabular)]
    before, after = step.theta[:, feature, action]
    name = parameter_name(process, state, step.which[feature], action)
    return Step(name, plus(Number(before, "parameter"), times(*factors)), Number(after, "result"), assigns=True)


def _chances(process: ActorLearner, state: int, step: ActorStep) -> Choice:
    mdp, h = process.mdp, step.x @ step.theta
    shown = np.sort(
        step.offered[np.lexsort((-step.chances[0, step.offered], step.offered != step.action))][:_MOST_ROWS]
    )
    rows = [
        [sign(mdp, state, a), *(figure(it[a]) for it in (h[0], step.chances[0], h[1], step.chances[1]))] for a in shown
    ]
    lead = f"The actor's chances in {mdp.label(state)}"
    lead += f", for {len(shown)} of its {len(step.offered):,} actions" * (len(shown) < len(step.offered))
    rule = "π = exp(h) / Σ exp(h)" + ",  h = θ·x" * (not process.tabular)
    return Choice(f"{lead}:", rule, ["", "h", "π", "new h", "new π"], rows, shown.tolist().index(step.action))
