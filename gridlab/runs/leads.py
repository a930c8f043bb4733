"""Where each action can lead from one state of a grid, read from the MDP."""

from typing import NamedTuple

from gridlab.mdp.dynamics import span
from gridlab.mdp.model import MDP


class Lead(NamedTuple):
    chance: float
    landed: int
    """Before a cliff puts the agent back."""
    next: int
    """It may be the MDP's `end` or `restart`."""
    reward: float
    noise: float


def leads_from(mdp: MDP, state: int) -> dict[str, list[Lead]]:
    """By action, the likeliest first. Equal outcomes are merged, and so are the actions if all do the same."""
    if not mdp.live[state]:
        return {}
    d, found = mdp.dynamics, {}
    for action in range(1 if mdp.terminal[state] else len(mdp.actions)):
        own, merged = slice(*span(d, state, action)), dict[tuple[int, int, float, float], float]()
        for slot, chance in zip(d.slot[own].tolist(), d.chance[own].tolist(), strict=True):
            k = int(d.first[state]) + slot
            noise = float(d.noise[k]) if len(d.noise) else 0.0
            outcome = int(mdp.landed(state, slot)), int(d.next[k]), float(d.reward[k]), noise
            merged[outcome] = merged.get(outcome, 0.0) + chance
        leads = (Lead(chance, *outcome) for outcome, chance in merged.items() if chance)
        found[mdp.action_name(state, action)] = sorted(leads, key=lambda lead: -lead.chance)
    first, *others = found.values()
    return {"any": first} if others and all(other == first for other in others) else found
