"""Which of a tape's updates are worth asking a person to work out."""

import numpy as np

from gridlab.engine.tape import MEAN_ACTION, SAMPLED, TRACED, Tape, terms_of


def changes(updates: np.ndarray) -> np.ndarray:
    """A mask of those that move their estimate by more than rounding does."""
    return ~np.isclose(updates["new"], updates["old"], rtol=1e-8, atol=1e-12)


def teaches(updates: np.ndarray) -> np.ndarray:
    """A mask of those whose answer cannot be guessed: to four decimals it is neither 0 nor the old value."""
    new = updates["new"].round(4)
    return np.isfinite(new) & (new != 0) & (new != updates["old"].round(4))


def bootstraps(updates: np.ndarray, tape: Tape) -> np.ndarray:
    """A mask of those whose target reads a value that an earlier one of them has learned."""
    learned: dict[int, set[float]] = {}
    found = []
    for u, changed in zip(updates, changes(updates), strict=True):
        sampled, terms = u["form"] in (SAMPLED, TRACED), terms_of(tape, u)
        read = [(int(u["next"]), float(u["next_value"]))] if sampled else []
        if terms is not None and (not sampled or u["look"] == MEAN_ACTION):
            read = terms[["state", "value"]].tolist()
        found.append(any(value in learned.get(state, ()) for state, value in read))
        if changed:
            learned.setdefault(int(u["state"]), set()).add(float(u["new"]))
    return np.array(found, bool)
