"""Update rules, right and mistaken, in a form that a learner's own tables can be held against."""

import dataclasses
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

WHOLE = 10**9
"""As `n`: the return of the whole episode."""
ANOTHER_ALGORITHM = "This is "
"""How a cause begins if the updates are right, but those of another algorithm."""
RECOUNTED = "Make the counts, or the lists of returns, once: before the loop over episodes."


@dataclass(frozen=True)
class Rule:
    """new = base + α·direction, where `step` gives both from the old estimate, the target and γ."""

    look: str
    """What the target ends on: one of `LOOKS`, the action 'taken' next, the 'same' again, or the 'table's largest."""
    n: int = 1
    visits: str = "every"
    backward: bool = False
    """Whether an episode's updates are made from its end."""
    chances: Sequence[float] = ()
    """For each move, the ε or the temperature of an expectation."""
    cause: str = ""
    topic: str = "target"
    step: Callable[[float, float, float], tuple[float, float]] = lambda old, target, gamma: (old, target - old)
    pay: Callable[[float, bool, float], float] = lambda reward, last, gamma: reward
    discount: Callable[[float], float] = lambda gamma: gamma
    tail: Callable[[float, int], float] | None = None
    """The factor on the estimate that ends a target of so many moves, if that is not γⁿ."""
    ends_at_terminal: bool = True
    reads: int = 0
    """The target's estimate is of the state so many moves later than it should be."""
    updates: str = "own"
    """Or the 'next' state's entry, or that of the episode's 'first' state."""
    skips: int = 0
    """Which of an episode's last updates are never made: 1 for n − 1 of them, 2 for n, and −1 for the very last."""
    returns: str = ""
    """How a return is mistaken: 'past', 'whole', 'forward', 'mirrored', 'carried' or 'updated'."""
    recounts: bool = False
    """Whether the step size is 1/n, with n counted anew in each episode."""
    loose: bool = False
    """Whether right code may fit it too."""

    def but(self, cause: str = "", topic: str = "target", **changes: object) -> "Rule":
        return dataclasses.replace(self, cause=cause, topic=topic, **changes)  # type: ignore[arg-type]


def _softmax(row: Sequence[float], temperature: float) -> float:
    weights = [math.exp((q - max(row)) / max(temperature, 1e-9)) for q in row]
    return sum(weight * q for weight, q in zip(weights, row, strict=True)) / sum(weights)


LOOKS: dict[str, Callable[[Sequence[float], float], float]] = {
    "max": lambda row, epsilon: max(row),
    "min": lambda row, epsilon: min(row),
    "mean": lambda row, epsilon: sum(row) / len(row),
    "sum": lambda row, epsilon: sum(row),
    "floored": lambda row, epsilon: max(0, *row),
    "argmax": lambda row, epsilon: row.index(max(row)),
    "expected": lambda row, epsilon: (1 - epsilon) * max(row) + epsilon * sum(row) / len(row),
    "among others": lambda row, epsilon: (1 - epsilon) * max(row) + epsilon * (sum(row) - max(row)) / (len(row) - 1),
    "short": lambda row, epsilon: (1 - epsilon) * max(row) + epsilon * (sum(row) - max(row)) / len(row),
    "undivided": lambda row, epsilon: (1 - epsilon) * max(row) + epsilon * sum(row),
    "softmax": _softmax,
}
LOOK_OF = {"sarsa": "taken", "n-step-sarsa": "taken", "expected-sarsa": "expected", "double-q": "other"}
"""By algorithm, unless it is 'max'."""
_SHOULD = {
    "taken": "the action that is really taken next",
    "expected": "the mean of the next actions, each by its chance under the policy",
    "max": "the value of the best next action",
    "other": "what the other table says of this table's best next action",
    "policy": "the policy's next action",
}


def right_rules(algorithm: str, by_action: bool, steps: Sequence[int]) -> list[Rule]:
    """The textbook's versions. `steps` are the values that an n-step method's n may have."""
    predicts = algorithm in ("mc", "td0", "n-step-td")
    look = "policy" if predicts and by_action else LOOK_OF.get(algorithm, "max")
    if algorithm.startswith("mc"):
        ways = ("first", True), ("every", True), ("every", False)
        return [Rule("any", WHOLE, visits, backward) for visits, backward in ways]
    looks = ("taken", "policy") if look == "policy" else (look,)
    return [Rule(one, n) for one in looks for n in (steps if "n-step" in algorithm else [1])]


def mistaken_rules(right: Rule, by_action: bool) -> Iterator[Rule]:
    """Where several fit, the earlier one is named."""
    yield from _of_returns(right) if right.n == WHOLE else _of_next_values(right, by_action)
    yield from _of_discounts(right)
    yield from _of_steps(right)
    cause = "The wrong entry is updated: the next state's, where it should be that of the state which the move left."
    yield right.but(cause, "entry", updates="next")
    yield right.but(
        "Every update goes to the episode's first state. Is s moved on after each step?", "entry", updates="first"
    )


def _of_discounts(right: Rule) -> Iterator[Rule]:
    yield right.but("The discount is forgotten: multiply what follows the reward by γ.", discount=lambda gamma: 1)
    yield right.but("The target is the reward alone. Add γ times what follows it.", discount=lambda gamma: 0)
    yield right.but("What follows the reward is subtracted. It is r + γ·…", discount=lambda gamma: -gamma)
    yield right.but("What follows the reward is divided by γ, not multiplied.", discount=lambda gamma: 1 / gamma)
    for fixed in (0.9, 0.95, 0.99):
        cause = f"The discount is fixed at {fixed}, which is not this world's γ. Use env.gamma, or an argument gamma."
        yield right.but(cause, discount=lambda gamma, fixed=fixed: fixed)
    cause = "The discount is applied to the reward. It belongs to what follows alone: r + γ·V(s′)."
    yield right.but(cause, pay=lambda reward, last, gamma: gamma * reward)
    yield right.but(cause, pay=lambda reward, last, gamma: gamma * reward, discount=lambda gamma: 1)
    yield right.but("The reward is missing from the target.", pay=lambda reward, last, gamma: 0)
    yield right.but(
        "γ is added to the reward, where it should multiply what follows.",
        pay=lambda r, last, gamma: r + gamma,
        discount=lambda gamma: 1,
    )
    yield right.but(
        "The target is the reward plus γ. γ should multiply what follows.",
        pay=lambda r, last, gamma: r + gamma,
        discount=lambda gamma: 0,
    )
    yield right.but("The reward has the wrong sign.", pay=lambda reward, last, gamma: -reward)
    cause = "A terminal's reward is counted twice: for the move into it, and again as its value."
    yield right.but(cause, pay=lambda reward, last, gamma: reward * (1 + gamma * last))
    yield right.but(cause, pay=lambda reward, last, gamma: reward * (1 + last))
    yield right.but("The reward of the move that ends the episode is lost.", pay=lambda r, last, gamma: r * (not last))


def _of_steps(right: Rule) -> Iterator[Rule]:
    form = "It is old + α·(target − old)."
    steps: list[tuple[str, Callable[[float, float, float], tuple[float, float]]]] = [
        ("The old estimate is not subtracted, so the targets add up.", lambda old, target, gamma: (old, target)),
        ("The old estimate is added to the target.", lambda old, target, gamma: (old, target + old)),
        ("The estimate moves away from its target.", lambda old, target, gamma: (old, old - target)),
        ("The estimate moves away from its target.", lambda old, target, gamma: (old, -target - old)),
        ("The step replaces the estimate: = stands for +=.", lambda old, target, gamma: (0, target - old)),
        (
            "The old estimate is thrown away, as when it is subtracted outside α's bracket.",
            lambda old, target, gamma: (0, target),
        ),
        ("The old estimate is discounted too.", lambda old, target, gamma: (old, target - gamma * old)),
        ("The old estimate is subtracted twice.", lambda old, target, gamma: (old, target - 2 * old)),
        ("The target is not multiplied by the step size.", lambda old, target, gamma: (old + target, -old)),
    ]
    for cause, step in steps:
        yield right.but(f"{cause} {form}", "step", step=step)


def _of_next_values(right: Rule, by_action: bool) -> Iterator[Rule]:
    should = f"It should use {_SHOULD.get(right.look, _SHOULD['expected'])}."
    looks = {
        "max": "This is Q-learning: the target uses the best next action.",
        "taken": "This is SARSA: the target uses the action that is taken next.",
        "min": "The target uses the worst next action.",
        "mean": "The target uses the plain mean of the next actions.",
        "sum": "The target adds up the next actions.",
        "same": "The target uses this move's action again in the next state.",
        "argmax": "The target uses argmax, which is an action's number and not its value.",
    }
    if right.look == "other":
        looks["max"] = "One table both picks the next action and says what it is worth, as in plain Q-learning."
        looks["other's max"] = "The other table both picks the next action and says what it is worth."
        looks["other's pick"] = "The tables have changed roles: the other one picks, and this one gives the value."
    for look, cause in looks.items() if by_action else ():
        if look != right.look:
            yield right.but(f"{cause} {should}", look=look)
    if by_action and right.look == "max":
        yield right.but(
            "The max starts at 0, so it never goes below 0. Start it at minus infinity.", look="floored", loose=True
        )
        cause = "The max is taken over the whole table. Take it over the next state's actions alone."
        yield from (right.but(cause, look="table", ends_at_terminal=ends) for ends in (True, False))
    if by_action and right.look in ("max", "taken"):
        for epsilon in (0.1, 0.2, 0.3, 0.05):
            cause = f"This is Expected SARSA: the target averages over the next actions. {should}"
            yield right.but(cause, look="expected", chances=[epsilon])
    if right.look in ("expected", "among others"):
        cause = "The chances of the next actions add up to less than 1. The best one has 1 − ε and its share of ε too."
        yield right.but(cause, look="short")
        cause = "The chances of the next actions add up to more than 1. Divide ε by the number of actions."
        yield right.but(cause, look="undivided", loose=True)
    cause = "The target reads the state that the move left. It should read the next state."
    yield right.but(cause, reads=-1)
    yield right.but(cause, reads=-1, ends_at_terminal=False)
    cause = "The episode's last updates are never made. The loop ends too soon."
    yield right.but(cause if right.n > 1 else "The move that ends an episode is not learned from.", "entry", skips=2)
    ending = "A terminal is worth 0, but the target uses the table's entry for it. Leave it out when the episode ends."
    yield right.but(ending, ends_at_terminal=False, loose=True)  # later, since a dict without terminals always fits it
    if right.n > 1:
        yield right.but(cause, "entry", skips=1)
        yield right.but("This is a one-step method: the target has a single reward.", n=1)
        for n in {right.n - 1, right.n + 1} - {1}:
            yield right.but(f"The target has {n} rewards, where n is {right.n}.", n=n)
        yield right.but("The target never ends on an estimate. After n rewards, add γⁿ·V.", tail=lambda gamma, n: 0)
        cause = "The estimate after n rewards needs the discount γⁿ."
        for less in (lambda n: 0, lambda n: 1, lambda n: n - 1, lambda n: n + 1):
            yield right.but(cause, tail=lambda gamma, n, less=less: gamma ** less(n))
    yield right.but("This is Monte Carlo: the target is the whole return, and ends on no estimate.", n=WHOLE)
    if by_action:
        cause = f"The target uses some action of the next state, such as one drawn for the purpose. {should}"
        cause += " Is a set to that action after each step?" * (right.look == "taken")
        yield right.but(cause, look="any", loose=True)


def _of_returns(right: Rule) -> Iterator[Rule]:
    cause = "It bootstraps: the target ends on an estimate. In Monte Carlo it is the return, made of rewards alone."
    yield right.but(cause, returns="updated", backward=True)
    for look in ("max", "taken"):
        yield right.but(cause, look=look, n=1, backward=False)
        yield right.but(cause, look=look, n=1, backward=True)
    cause = "The return is made of the rewards before the visit. Go through the episode from its end."
    yield right.but(cause, returns="past", backward=False)
    yield right.but("Every state gets the return of the whole episode, not of what followed it.", returns="whole")
    yield right.but("The rewards are discounted from the episode's start, not from the visit.", returns="forward")
    cause = "The returns are in reverse order: the first visit gets the last one's. Turn their list round."
    yield right.but(cause, returns="mirrored", loose=True)
    yield right.but("G is carried over from the episode before. Set it to 0 for each episode.", returns="carried")
    yield right.but(f"Each mean is of one episode's returns alone. {RECOUNTED}", "step", recounts=True)
    cause = "Only a state's last visit in an episode counts. Going backward, the first one met is the last one made."
    if right.visits == "first":
        yield right.but(cause, "entry", visits="last")
    yield right.but("The episode's last move is not learned from.", "entry", skips=-1)
