"""Living in an MDP: choosing an action, taking it, and keeping track of episodes. Every learner's kernel reads

while running(agent):
    s = here(agent)
    a = choose(agent, s)
    r, s2, end = take(agent, s, a)
    ...learn...
    go_on(agent, s2, end)

A kernel cannot tell whether its moves are drawn, replayed from a table or steered by a person.
"""

import math

from gridlab.engine.agent import Agent, can, rank
from gridlab.engine.exploration import after_episode, explore, note_options
from gridlab.engine.tape import BY_POLICY, BY_TABLE, new_choice
from gridlab.jit import inline, kernel
from gridlab.mdp.dynamics import CUT, FINISHED, GOING, LIVE, index
from gridlab.mdp.sampling import draw_action, draw_move, draw_start


@inline
def running(agent: Agent) -> bool:
    c = agent.clock
    return ((c.step < c.stop_step) & (c.episode < c.stop_episode)) or c.waiting != 0


@inline
def here(agent: Agent) -> int:
    return index(agent.clock.state)


@inline
def moves(agent: Agent) -> int:
    """How many this episode has had."""
    return agent.clock.t


@inline
def time(agent: Agent) -> int:
    """How many moves the whole run has had."""
    return agent.clock.step


@inline
def choose(agent: Agent, s: int) -> int:
    """The action to take now: the one chosen ahead or by a person, or else a new one."""
    c = agent.clock
    if c.action >= 0:
        a, c.action = c.action, -1
    else:
        a = _decide(agent, s)
    return index(a)


@inline
def choose_next(agent: Agent, s2: int, end: int) -> int:
    """A′: choose the next action now, and stay bound to it. -1 if there will be none."""
    c = agent.clock
    if c.following >= 0:
        c.action, c.following = c.following, -1
    else:
        c.action = -1 if end or 0 < len(agent.env.script) <= c.step else _decide(agent, s2)
    return c.action


@inline
def _decide(agent: Agent, s: int) -> int:
    c, script = agent.clock, agent.env.script
    if len(script):
        c.chooser = BY_TABLE
        return script[c.step].action if can(agent, s, script[c.step].action) else 0  # it has become an exit
    c.chooser = BY_POLICY
    if len(agent.behaviour):
        return draw_action(agent.behaviour, agent.behaviour_guide, s, agent.env.random)
    a = explore(agent, s)  # noting the options before it costs a tenth of a move, even when nothing is noted
    if c.step + 1 >= agent.tape.head.since:
        new_choice(agent.tape)
        note_options(agent, s)
    return a


@inline
def take(agent: Agent, s: int, a: int) -> tuple[float, int, int]:
    """Make a move. Returns its reward, the next state, and whether the episode is GOING, FINISHED or CUT."""
    c = agent.clock
    if c.waiting:
        r, s2, end, c.waiting = c.waiting_reward, c.waiting_next, c.waiting_end, 0
    else:
        r, s2, end = _move(agent, s, a)
    c.reward, c.back = r, 0
    return r, index(s2), end


@inline
def _move(agent: Agent, s: int, a: int) -> tuple[float, int, int]:
    c, env = agent.clock, agent.env
    if len(env.script):
        line = env.script[c.step]
        k, r, s2, end = -1, line.reward, line.next, line.end
    else:
        k, r, s2 = draw_move(env.d, env.guide, s, a, env.random)
        end = FINISHED if env.d.status[index(s2)] != LIVE else GOING
        if c.t + 1 >= c.longest and not end and (c.t + 1 >= c.patience or not env.can_end[s2]):
            end = CUT
            if c.t + 1 >= c.patience and not c.episode:  # episodes are too long to wait for
                c.patience = 0
    c.step += 1
    if c.step >= agent.tape.head.since:
        m = agent.tape.moves[c.step % len(agent.tape.moves)]
        m.step, m.episode, m.t, m.state, m.action, m.chooser = c.step, c.episode, c.t, s, a, c.chooser
        m.outcome, m.reward, m.next, m.end = k, r, s2, end
    c.t += 1
    c.earned += c.discount * r
    c.discount = c.discount * agent.gamma if c.discount > 1e-290 else 0.0  # subnormal numbers are slow
    if _accounting(agent):
        _account(agent, s, a, r)
    agent.visits[s] += 1
    if len(agent.tries):
        agent.tries[s, a] += 1
    return r, s2, end


@inline
def _accounting(agent: Agent) -> bool:
    """Whether the further curves are asked for. They cost a tenth of a move."""
    return agent.judge.points.shape[1] > 4


@inline
def _account(agent: Agent, s: int, a: int, r: float) -> None:
    c, gap = agent.clock, agent.judge.gaps[s, a] if len(agent.judge.gaps) else 0.0
    c.paid, c.regret, c.best_moves = c.paid + r, c.regret + gap, c.best_moves + (gap == 0)
    if c.step >= agent.tape.head.since:
        agent.tape.moves[c.step % len(agent.tape.moves)].regret = gap


@inline
def go_on(agent: Agent, s2: int, end: int) -> None:
    """Stand in the next state, or close the episode and begin another."""
    c = agent.clock
    c.state = s2
    if end:
        # The running sum gathers rounding errors. Sum afresh now and then, and whenever it has shrunk a lot.
        if c.step - c.summed_at >= 64 * len(agent.V) or not c.squares >= 1e-4 * c.peak:
            _sum_squares(agent)
        point = agent.judge.points[c.points]
        point[0], point[1], point[2], point[3] = c.step, c.scale * math.sqrt(c.squares / c.counted), c.earned, c.t
        if _accounting(agent):
            point[4], point[5] = c.paid, c.paid_before + c.paid
            if len(agent.judge.gaps):
                point[6], point[7] = c.regret, c.best_moves / c.t
        c.points += 1
        c.episode += 1
        c.cuts += end == CUT
        c.alpha = max(c.alpha * c.alpha_decay, 1e-290) if c.alpha else 0.0
        after_episode(agent)
        _begin_episode(agent)


@inline
def _begin_episode(agent: Agent) -> None:
    c, env = agent.clock, agent.env
    c.t, c.action, c.waiting, c.earned, c.discount = 0, -1, 0, 0.0, 1.0
    if _accounting(agent):
        c.paid_before, c.paid, c.best_moves = c.paid_before + c.paid, 0.0, 0
    c.state = (
        env.script[min(c.step, len(env.script) - 1)].state if len(env.script) else draw_start(env.starts, env.random)
    )


@inline
def _sum_squares(agent: Agent) -> None:
    c, squares = agent.clock, 0.0
    for s in range(len(agent.V)):
        gap = (agent.V[s] - agent.judge.truth[s]) * agent.judge.weight[s]
        squares += gap * gap
    c.squares, c.peak, c.summed_at = squares, squares, c.step


@kernel
def walk(agent: Agent) -> None:
    """Make a move and learn nothing yet. The next `take` gives this move again."""
    c, s = agent.clock, here(agent)
    a = choose(agent, s)
    c.waiting_reward, c.waiting_next, c.waiting_end = _move(agent, s, a)
    c.waiting, c.waiting_state, c.waiting_action, c.state = 1, s, a, c.waiting_next


@kernel
def settle_in(agent: Agent, new_episode: bool) -> None:
    """Take stock at the start, and after an edit."""
    for s in range(len(agent.greedy)):
        rank(agent, s)
    _sum_squares(agent)
    if new_episode:
        _begin_episode(agent)
