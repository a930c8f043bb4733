"""Model-based prediction: count the transitions, and after each episode evaluate the model that the counts give."""

import numpy as np

from gridlab.engine.acting import choose, go_on, here, running, take
from gridlab.engine.agent import STATE, Agent, pause
from gridlab.engine.learned_model import MODEL, Model, conclude, expected_target, list_finite, observe, states_seen
from gridlab.engine.learner import Prediction
from gridlab.engine.settings import EXPERIENCE, POLICY
from gridlab.engine.tables import by_state
from gridlab.engine.updates import store
from gridlab.jit import kernel

SETTLED = 1e-11
"""Evaluation stops when no value changes by more than this share of the largest."""
MOST_BACKUPS = 200_000
"""Or after this many backups, and goes on after the next episode."""


@kernel
def model_based(agent: Agent, model: Model, order: np.ndarray, listed: np.ndarray, before: np.ndarray) -> None:
    while running(agent):
        s = here(agent)
        a = choose(agent, s)
        r, s2, end = take(agent, s, a)
        observe(agent, model, s, STATE, r, s2)
        if end:
            for s in model.seen[: states_seen(model)]:
                before[s] = agent.V[s]
            states = order[: list_finite(agent, model, order, listed)]
            for sweep in range(max(MOST_BACKUPS // states_seen(model), 4)):
                change = largest = 0.0
                for s in states:
                    old, new = agent.V[s], expected_target(agent, model, s, STATE)
                    store(agent, s, STATE, new)
                    change, largest = max(change, abs(agent.V[s] - old)), max(largest, abs(new))
                if sweep * len(states) > MOST_BACKUPS // 20:  # let Python look for a pause or Ctrl-C
                    pause(agent)
                if change <= SETTLED * largest:
                    break
            conclude(agent, model, before)
        go_on(agent, s2, end)


ALGORITHMS = [
    Prediction(
        name="model-based",
        title="Model-based",
        place=7,
        help="Counts where each state led, and after each episode evaluates the model that it has estimated.",
        rule="V(s) ← Σ (N(s, s′) / N(s))·[mean R + γ·V(s′)]",
        settings=(POLICY, *EXPERIENCE),
        kernel=model_based,
        tables={
            "model": MODEL,
            "order": by_state(dtype=np.int32),
            "listed": by_state(dtype=bool),
            "before": by_state(),
        },
    ),
]
