"""A question about an update with features: the new value of the weight that moves most."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gridlab.classroom.practice_question import Digits, Question
from gridlab.classroom.practice_samples import Reading, read_sample
from gridlab.engine import tape
from gridlab.engine.features.learner import LinearLearner
from gridlab.explain.linear import weight_name
from gridlab.runs.run import Run
from gridlab.wording import lowered


def of_weight(before: Run, after: Run, u: np.void, digits: Digits) -> Question | None:
    process, state = after.process, int(u["state"])
    assert isinstance(process, LinearLearner)
    which, sizes = process.basis.x.row(state)
    terms, read = tape.weight_terms(process.tape, u, len(sizes)), read_sample(before, after, u, digits)
    if read is None or terms is None or not len(sizes):
        return None
    k = int(abs(sizes).argmax())
    feature, weight = int(which[k]), float(terms["reward"][k])
    symbol, x = weight_name(process.mdp, feature, state, int(u["action"])), f"x{lowered(feature + 1)}"
    read.given.insert(0, digits.given(f"old {symbol}", weight, "parameter"))
    read.given.insert(1, digits.given(f"{x}(S)", sizes[k], "feature"))
    ahead = dict(zip(*process.basis.x.row(int(u["next"])), strict=True)).get(feature, 0.0)
    others = len(sizes) - 1
    read.story.append(
        f"S has {others:,} more feature{'s' * (others > 1)} beside {x}." if others else f"S has only {x}."
    )
    read = read._replace(it=replace(read.it, old=digits(weight), x=digits(sizes[k])))
    question = read.question(symbol, u, digits)
    question.mistakes[:0] = _mistakes(read, x, float(u["new"]), digits(ahead) * (u["action"] < 0))
    question.answer, question.of_weight = float(terms["value"][k]), True
    return question


def _mistakes(read: Reading, x: str, estimate: float, ahead: float) -> Iterator[tuple[float, str]]:
    """`estimate` is the state's new one, and `ahead` the same feature in the state that the target reads."""
    it, right, size = read.it, read.right, read.it.x or 0.0
    target = float(it.weight * it.target(right))
    yield replace(it, x=1).new(right), f"The feature is left out. A weight's step is α·δ·{x}(S)."
    yield estimate, "That is the state's new estimate, w·x(S). The question is about one weight."
    yield replace(it, base=it.old).new(right), "δ is taken against the weight. It is the target minus w·x(S)."
    yield replace(it, old=it.base).new(right), "The step is added to the estimate. It belongs to the weight."
    yield it.new(right) - it.old, "That is the step alone. Add it to the old weight."
    yield target, f"That is the target. The weight moves by α·(target − estimate)·{x}(S)."
    yield target - it.base, f"That is the error δ. Multiply it by α and by {x}(S), and add it to the old weight."
    yield replace(it, x=size**2).new(right), "The feature counts twice. The gradient of w·x(S) is x(S) itself."
    if size:
        yield replace(it, x=1 / size).new(right), "The step is divided by the feature, and not multiplied."
    if ahead and len(it.rewards) == 1:
        yield replace(it, x=ahead).new(right), "The feature is that of the next state. It is S that is updated."
        full = replace(it, x=size - it.gamma * ahead)
        yield full.new(right), "The target's gradient is taken too. A semi-gradient step holds the target fixed."
