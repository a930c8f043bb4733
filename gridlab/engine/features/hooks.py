"""What takes the place of a kernel's look-ups and of its update: w ← w + α·[target − w·x(S)]·x(S).

Each look-up refreshes its state and then reads as a table's would, so `value` and `estimate` are always current.
"""

import math

from gridlab.engine import acting, updates
from gridlab.engine.acting import _decide
from gridlab.engine.agent import STATE, pause
from gridlab.engine.features.agent import LinearAgent, refresh
from gridlab.engine.features.measuring import go_on_with_q, go_on_with_v, sum_squares
from gridlab.engine.tape import SAMPLED, add_term
from gridlab.engine.updates import expected_q, max_q, q, record, value, watched
from gridlab.jit import Hooks, inline
from gridlab.mdp.features import active, add, dot

LARGEST = 1e100
"""An estimate has overflowed here, while its square still is a number."""


@inline
def linear_value(agent: LinearAgent, s: int) -> float:
    agent.V[s] = dot(agent.linear.x, agent.linear.w, s, 0)
    return value(agent, s)


@inline
def linear_q(agent: LinearAgent, s: int, a: int) -> float:
    if a >= 0:
        agent.Q[s, a] = dot(agent.linear.x, agent.linear.w, s, a)
    return q(agent, s, a)


@inline
def linear_max_q(agent: LinearAgent, s: int) -> float:
    refresh(agent, s)
    return max_q(agent, s)


@inline
def linear_expected_q(agent: LinearAgent, s: int) -> float:
    refresh(agent, s)
    return expected_q(agent, s)


@inline
def linear_decide(agent: LinearAgent, s: int) -> int:
    refresh(agent, s)
    return _decide(agent, s)


@inline
def linear_estimate(agent: LinearAgent, s: int, a: int) -> float:
    return dot(agent.linear.x, agent.linear.w, s, 0 if a == STATE else a)


@inline
def linear_step_size(agent: LinearAgent, s: int, a: int) -> float:
    """With 1/n each weight has a step size of its own, which `_rate` gives."""
    return agent.clock.alpha or 1.0


@inline
def _rate(agent: LinearAgent, i: int, column: int, length: float) -> float:
    """1/n for a weight, where n sums x² over its updates. n is at least x·x, so that no update overshoots."""
    n, power = agent.linear.seen[i, column], agent.clock.power
    return 1 / max(n if power == 1 else math.pow(n, power), length)


@inline
def _length(agent: LinearAgent, s: int) -> float:
    x, length = agent.linear.x, 0.0
    for j in active(x, s):
        length += x.size[j] * x.size[j]
    return length


@inline
def linear_learn_by(agent: LinearAgent, s: int, a: int, target: float, alpha: float) -> None:
    linear, column, old = agent.linear, 0 if a == STATE else a, linear_estimate(agent, s, a)
    if not abs(old + alpha * (target - old)) < LARGEST:
        agent.clock.overflowed = 1
        pause(agent)
        return
    if len(linear.seen) or watched(agent, s):
        _step_each(agent, s, a, old, target, alpha)
    else:
        add(linear.x, linear.w, s, column, alpha * (target - old))
    linear.updated[linear.tally.updates & (len(linear.updated) - 1)] = s
    linear.tally.updates += 1


@inline
def _step_each(agent: LinearAgent, s: int, a: int, old: float, target: float, alpha: float) -> None:
    """The same step, weight by weight. On the tape, a term for each follows those of the update itself."""
    x, w, seen, column = agent.linear.x, agent.linear.w, agent.linear.seen, 0 if a == STATE else a
    length, noting = _length(agent, s), watched(agent, s)
    u = record(agent, SAMPLED, s, a, old, old, target, alpha) if noting else agent.tape.updates[0]
    for j in active(x, s):
        i, own = x.which[j], alpha
        if len(seen):
            seen[i, column] += x.size[j] * x.size[j]
            own *= _rate(agent, i, column, length)
        before = w[i, column]
        w[i, column] += own * (target - old) * x.size[j]
        if noting:
            add_term(agent.tape, u, i, s, own, before, w[i, column])
            u.terms -= 1
    if noting:
        u.new = dot(x, w, s, column)


_BOTH: Hooks = (
    (updates.estimate, linear_estimate),
    (updates.step_size, linear_step_size),
    (updates.learn_by, linear_learn_by),
    (acting._sum_squares, sum_squares),
)
OF_V: Hooks = (*_BOTH, (value, linear_value), (acting.go_on, go_on_with_v))
OF_Q: Hooks = (
    *_BOTH,
    (q, linear_q),
    (max_q, linear_max_q),
    (expected_q, linear_expected_q),
    (_decide, linear_decide),
    (acting.go_on, go_on_with_q),
)
