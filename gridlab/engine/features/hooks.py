"""What takes the place of a kernel's look-ups and of its update: w ← w + α·[target − w·x(S)]·x(S).

Each look-up refreshes its state and then reads as a table's would, so `value` and `estimate` are always current.
"""

from gridlab.engine import acting, updates
from gridlab.engine.acting import _decide
from gridlab.engine.agent import STATE, pause
from gridlab.engine.features.agent import LinearAgent, refresh
from gridlab.engine.features.counting import counted_step
from gridlab.engine.features.measuring import go_on_with_q, go_on_with_v, sum_squares
from gridlab.engine.tape import SAMPLED, add_term
from gridlab.engine.updates import expected_q, max_q, q, record, value, watched
from gridlab.jit import Hooks, Record, inline
from gridlab.mdp.dynamics import index
from gridlab.mdp.features import active, add, dot

LARGEST = 1e100
"""An estimate has overflowed here, while its square still is a number."""


@inline
def linear_value(agent: LinearAgent, s: int) -> float:
    agent.V[s] = dot(agent.linear.x, agent.linear.w, s, STATE)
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
    return dot(agent.linear.x, agent.linear.w, s, a)


@inline
def linear_step_size(agent: LinearAgent, s: int, a: int) -> float:
    c, linear = agent.clock, agent.linear
    return c.alpha or counted_step(linear.counting, linear.seen, s, 0 if a == STATE else a, c.power)


@inline
def linear_learn_by(agent: LinearAgent, s: int, a: int, target: float, alpha: float) -> float:
    linear, old = agent.linear, linear_estimate(agent, s, a)
    if not abs(old + alpha * (target - old)) < LARGEST:
        agent.clock.overflowed = 1
        pause(agent)
        return target - old
    if agent.clock.inheriting:
        owed = agent.clock.inherited - dot(linear.x, linear.inherited, s, a)
        add(linear.x, linear.inherited, s, a, alpha * owed)
    if watched(agent, s):
        _step_on_tape(agent, record(agent, SAMPLED, s, a, old, old, target, alpha), s, a, alpha * (target - old))
    else:
        add(linear.x, linear.w, s, a, alpha * (target - old))
    linear.updated[index(linear.tally.updates & (len(linear.updated) - 1))] = s
    linear.tally.updates += 1
    return target - old


@inline
def _step_on_tape(agent: LinearAgent, u: Record, s: int, column: int, step: float) -> None:
    """The same step, with a term for each weight after those of the update itself."""
    x, w, terms = agent.linear.x, agent.linear.w, u.terms
    for j in active(x, s):
        before = w[x.which[j], column]
        w[x.which[j], column] += step * x.size[j]
        add_term(agent.tape, u, x.which[j], s, x.size[j], before, w[x.which[j], column])
    u.new, u.terms = dot(x, w, s, column), terms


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
