"""Model-based prediction: count the transitions, and after each episode evaluate the model that the counts give."""

from gridlab.algorithms.declaration import Algorithm
from gridlab.algorithms.experience import Agent, choose, go_on, running, take
from gridlab.algorithms.learned_model import Model, ModelLearner, expected_target, has_room, observe, record_expected
from gridlab.algorithms.settings import EXPERIENCE, POLICY
from gridlab.algorithms.updates import STATE, store, watched
from gridlab.jit import hot_kernel, inline

SETTLED = 1e-11
"""Evaluation stops when no value changes by more than this share of the largest."""
MOST_BACKUPS = 200_000
"""Or after this many backups, and goes on after the next episode: an estimated model may have no way out yet."""


@hot_kernel
def model_based(agent: Agent, model: Model) -> None:
    while running(agent) and has_room(model):
        s = agent.clock.state
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        observe(agent, model, s, STATE, r, s2)
        if end:
            for _ in range(max(MOST_BACKUPS // model.sizes.seen, 4)):
                if _sweep(agent, model, False):
                    break
            _sweep(agent, model, True)
        go_on(agent, s2, end)
        if end:
            return  # an evaluation can be long, so let Python look for a pause or Ctrl-C


@inline
def _sweep(agent: Agent, model: Model, last: bool) -> bool:
    change = largest = 0.0
    for place in range(model.sizes.seen - 1, -1, -1):
        s = model.seen[place]
        old, new = agent.V[s], expected_target(agent, model, s, STATE)
        if last and watched(agent, s):
            record_expected(agent, model, s, STATE, old, new, new)
        store(agent, s, STATE, new)
        change, largest = max(change, abs(agent.V[s] - old)), max(largest, abs(new))
    return change <= SETTLED * largest


class ModelBased(ModelLearner):
    predicts = True

    def learn(self, agent: Agent) -> None:
        model_based(agent, self.model())


ALGORITHMS = [
    Algorithm(
        "model-based",
        "Model-based",
        "prediction",
        7,
        "Counts where each cell led, and after each episode evaluates the model that it has estimated.",
        "V(s) ← Σ p̂(s′ | s)·[r̂ + γ·V(s′)]",
        (POLICY, *EXPERIENCE),
        ModelBased,
    )
]
