"""Model-based prediction: count the transitions, and after each episode evaluate the model that the counts give."""

import numpy as np

from gridlab.engine.agent import Agent, choose, go_on, here, running, take
from gridlab.engine.declaration import Algorithm
from gridlab.engine.learned_model import Model, ModelLearner, expected_target, has_room, observe, record_expected
from gridlab.engine.settings import EXPERIENCE, POLICY
from gridlab.engine.updates import STATE, store, watched
from gridlab.jit import inline, kernel
from gridlab.mdp.model import ENDED

SETTLED = 1e-11
"""Evaluation stops when no value changes by more than this share of the largest."""
MOST_BACKUPS = 200_000
"""Or after this many backups, and goes on after the next episode."""


@kernel
def model_based(agent: Agent, model: Model, order: np.ndarray, listed: np.ndarray, before: np.ndarray) -> None:
    backups = 0  # an evaluation can be long, so let Python look for a pause or Ctrl-C now and then
    while running(agent) and has_room(model) and backups < MOST_BACKUPS:
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        observe(agent, model, s, STATE, r, s2)
        if end:
            for s in model.seen[: model.sizes.seen]:
                before[s] = agent.V[s]
            finite = order[: _list_finite(agent, model, order, listed)]
            for _ in range(max(MOST_BACKUPS // model.sizes.seen, 4)):
                backups += model.sizes.seen
                if _sweep(agent, model, finite, before[:0]):
                    break
            _sweep(agent, model, model.seen[: model.sizes.seen][::-1], before)
        go_on(agent, s2, end)


@inline
def _list_finite(agent: Agent, model: Model, order: np.ndarray, listed: np.ndarray) -> int:
    """Put the states that the model gives a finite value in `order`, and count them.

    At γ = 1 those are the ones with a known way out. Sweeping the others again and again would only pile up rewards.
    """
    count = 0
    for place in range(model.sizes.seen - 1, -1, -1):
        s = model.seen[place]
        listed[s], way = agent.clock.gamma < 1, model.first[s, STATE]
        while way:
            ahead, way = model.links[way].next, model.links[way].sibling
            listed[s] |= model.total[ahead, STATE] == 0 or agent.d.status[ahead] == ENDED
        order[count] = s
        count += listed[s]
    done = 0
    while done < count < model.sizes.seen:
        way, done = model.ways_in[order[done]], done + 1
        while way:
            s, way = model.links[way].state, model.links[way].other_way
            if not listed[s]:
                listed[s], order[count], count = True, s, count + 1
    return count


@inline
def _sweep(agent: Agent, model: Model, states: np.ndarray, before: np.ndarray) -> bool:
    """The last sweep is given the values from before the evaluation, and records the whole change since then."""
    change = largest = 0.0
    for s in states:
        old, new = agent.V[s], expected_target(agent, model, s, STATE)
        if len(before) and watched(agent, s):
            record_expected(agent, model, s, STATE, before[s], new, new)
        store(agent, s, STATE, new)
        change, largest = max(change, abs(agent.V[s] - old)), max(largest, abs(new))
    return change <= SETTLED * largest


class ModelBased(ModelLearner):
    predicts = True

    def learn(self, agent: Agent) -> None:
        model_based(agent, self.model(), *(np.empty(len(agent.V), kind) for kind in (np.int32, bool, float)))


ALGORITHMS = [
    Algorithm(
        "model-based",
        "Model-based",
        "prediction",
        7,
        "Counts where each cell led, and after each episode evaluates the model that it has estimated.",
        "V(s) ← Σ (N(s, s′) / N(s))·[mean R + γ·V(s′)]",
        (POLICY, *EXPERIENCE),
        ModelBased,
    )
]
