"""What a learner's rule leaves unsaid, and a person needs to work it out on paper."""

from collections.abc import Iterator

from gridlab.engine.exploration import DEFAULT
from gridlab.engine.learner import Learner
from gridlab.runs.run import Run
from gridlab.setting import Settings
from gridlab.wording import exactly


def acts_by_behaviour(run: Run) -> bool:
    """A control method that is given no behaviour policy explores instead."""
    task, process = run.task, run.process
    given = run.algorithm.predicts or task.behaviour != "behaviour" or task.problem.own_policy("behaviour") is not None
    return isinstance(process, Learner) and process.off_policy and given


def _exploring(settings: Settings, policy: str, noun: str) -> Iterator[str]:
    way = settings.get("exploration")
    if way == DEFAULT:
        share = f"the actions of a {noun} share ε = {exactly(settings['epsilon'])} evenly"
        yield f"{policy} is ε-greedy: {share}, and the best ones share the rest."
    elif way == "softmax":
        yield f"{policy} is softmax: its chances are in proportion to exp(Q / {exactly(settings['temperature'])})."
    elif way == "ucb":
        yield f"{policy} is even over the actions with the highest Q + {exactly(settings['c'])}·√(ln t / N)."
        yield f"N counts that action's moves so far, and t is 1 more than all from that {noun}. N = 0 beats any other."
    if way != DEFAULT and settings.get("greedy_among") == "learned" and settings["weighting"] == "weighted":
        yield f"For {policy}, a value that is struck out counts as the best of its {noun}."


def fine_print(run: Run, cut: bool) -> Iterator[str]:
    settings, algorithm, noun = run.settings, run.process.algorithm, run.task.mdp.space.noun
    name, weighted = algorithm.name, settings.get("weighting") == "weighted"
    if algorithm.returns:
        yield "G is the discounted sum of the rewards from that move to the end of its episode."
    if settings.get("alpha") == "1/n" and not weighted:
        yield "In 1/n, n counts the updates of that estimate: this one, and any that changed nothing, too."
        if (power := settings.get("alpha_power", 1)) != 1:
            yield f"The step size is 1/n raised to the power {exactly(power)}."
    if "trace" in settings:
        visit = "set to 1" if settings["trace"] == "replacing" else "raised by 1"
        yield "The traces e are 0 when an episode begins."
        yield f"At each move all traces are multiplied by γ·λ, and then that move's own is {visit}."
    if name == "double-q":
        yield "Q₁ and Q₂ start alike. Where Q₂ is updated, they swap roles."
    if name == "prioritized-sweeping":
        yield "N counts the moves so far."
    if name == "off-policy-td":
        yield "ρ = π(A | S) / b(A | S)."
    if "weighting" in settings:
        yield "W is the product over the moves " + (
            "from that one to the end of its episode."
            if algorithm.predicts
            else "after that one. π is greedy by Q as updated so far, and b is as it was during the episode."
        )
    if weighted:
        yield "ΣW adds up that estimate's weights."
        if settings["alpha"] != "1/n":
            yield f"Before one is added, the sum is multiplied by {exactly(1 - settings['alpha'])}, which is 1 − α."
        if settings.get("greedy_among") == "learned":
            yield f"After an update, strike out the start values of that {noun} that are above all that it has learned."
    averages = name == "expected-sarsa" or (cut and algorithm.on_policy)
    explores = "weighting" in settings and not acts_by_behaviour(run)
    if averages or explores:
        yield from _exploring(settings, "b" if explores else "π", noun)
    if cut and name != "model-based":
        tail = "V(S′)" if algorithm.predicts else "Σ π(a | S′)·Q(S′, a)" if averages else "the next estimate"
        tail = "maxₐ Q(S′, a)" if algorithm.returns and not (algorithm.predicts or averages) else tail
        when = "as it was when the episode was cut" if algorithm.returns else "as it is at each update"
        yield f"A cut is no end: {tail}, {when}, takes the place of what would follow."
