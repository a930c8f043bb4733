"""An actor's step, read back from the tape."""

from typing import NamedTuple

import numpy as np

from gridlab.engine.tape import Tape, terms_of


class ActorStep(NamedTuple):
    action: int
    beta: float
    discount: float
    delta: float
    offered: np.ndarray
    """The state's actions."""
    chances: np.ndarray
    """[before or after, action]"""
    which: np.ndarray
    x: np.ndarray
    """The state's active features, and their sizes."""
    theta: np.ndarray
    """[before or after, active feature, action]"""

    @property
    def size(self) -> float:
        return self.beta * self.discount * self.delta


def actor_step(tape: Tape, update: np.void, actions: int) -> ActorStep | None:
    """None if it made none, or later terms have taken the place of its own."""
    if not update["table"] or terms_of(tape, update) is None:
        return None
    first = int(update["first_term"] + update["table"] - 1)
    action, active, beta, discount, delta = tape.terms[first % len(tape.terms)].tolist()
    terms = tape.terms[(first + 1 + np.arange((1 + active) * actions)) % len(tape.terms)].reshape(-1, actions)
    numbers, offered = np.stack([terms["reward"], terms["value"]]), np.flatnonzero(terms["state"][0])
    features = terms["state"][1:, 0], terms["chance"][1:, 0]
    return ActorStep(action, beta, discount, delta, offered, numbers[:, 0], *features, numbers[:, 1:])
