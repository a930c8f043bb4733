"""Where a policy leads from the start and what it earns there, and how an episode's rewards add up.

The policy alone picks the actions. The true model only says where they lead and what they pay.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gridlab import exact
from gridlab.engine.estimates import TIE
from gridlab.errors import counted, listing
from gridlab.mdp.dynamics import CUT, FINISHED, GOING, Starts, span
from gridlab.mdp.model import MDP
from gridlab.wording import exactly, figure, raised

MOST_STARTS, MOST_MOVES, MOST_JUDGED = 4, 5000, 10_000
"""Routes that can be told apart; the moves of one; and the states up to which a policy with chances is solved."""


class Move(NamedTuple):
    state: int
    action: int
    landed: int
    """Before a cliff puts the agent back."""
    next: int
    reward: float


class Way(NamedTuple):
    moves: list[Move]
    ending: str
    """'end', 'loop', 'tie' where the policy has yet to choose, 'fall' back to one of several starts, or 'far'."""
    loop: int | None
    """The place of the first move that comes round again."""
    tied: bool
    """Whether the policy might take another action somewhere."""
    chancy: bool
    """Whether an action on it can have another outcome."""
    rivalled: bool = False
    """Whether another action is just as likely somewhere."""

    def loops_at(self, place: int) -> bool:
        """Whether this move is sure to come round for ever."""
        return self.loop is not None and place >= self.loop and not self.chancy

    def earns(self, gamma: float) -> float | None:
        """If every episode goes this way."""
        if self.tied or self.chancy or self.ending not in ("end", "loop"):
            return None
        terms = [move.reward * gamma**place for place, move in enumerate(self.moves)]
        if self.loop is None or not any(terms[self.loop :]):
            return sum(terms)
        lap = sum(terms[self.loop :])
        if gamma < 1:
            return sum(terms[: self.loop]) + lap / (1 - gamma ** (len(terms) - self.loop))
        return math.copysign(math.inf, lap) if abs(lap) > 1e-9 * max(map(abs, terms)) else None


@dataclass(frozen=True)
class Route:
    ways: list[Way]
    """One for each start."""
    earns: float | None
    """The policy's true value over those starts, with its ties and the world's chances. None if too slow to find."""
    words: str
    brief: str
    """For where there is no room for its words."""


def route_of(mdp: MDP, policy: np.ndarray, origin: int | None = None, greedy: bool = True) -> Route | None:
    """Where the starts are too many to draw, it begins at `origin`, if there is one."""
    starts, where = mdp.starts, ""
    if not 0 < len(starts.states) <= MOST_STARTS:
        if origin is None or origin >= mdp.states or not mdp.deciding[origin]:
            return None
        starts, where = Starts.of([origin]), f" from {mdp.label(origin)}"
    ways = [_way(mdp, policy, start) for start in starts.states.tolist()]
    sure = [earns for way in ways if (earns := way.earns(mdp.gamma)) is not None]
    earns, uneven = None, False
    if len(sure) == len(ways):
        earns = sum(one * chance for one, chance in zip(sure, starts.chances.tolist(), strict=True))
    elif mdp.states <= MOST_JUDGED and np.isfinite(policy).all():
        earns = exact.earned(mdp, policy, starts)
        uneven = bool(((policy > 0) & (policy < policy.max(1, keepdims=True) * (1 - TIE)))[mdp.deciding].any())
    stuck = len(ways) == 1 and ways[0].ending == "tie" and not ways[0].moves
    whose = "Greedy" if greedy else "The policy's"
    tie = "the best actions tie" if greedy else "the policy has no favourite action"
    if len(ways) > 1:
        loops = sum(way.ending == "loop" and not way.chancy for way in ways)
        words = f"{whose} routes from {len(ways)} starts" + f", {loops} into a loop" * bool(loops)
    elif stuck:
        words = f"No {'greedy ' * greedy}route{where}: {tie}" + " at the start" * (not where)
    else:
        words = f"{whose} route{where}: {_told(mdp, ways[0], tie)}{_collected(mdp, ways[0])}"
    if earns is None or math.isnan(earns):
        words += " · the policy has no value" * (earns is not None)
        return Route(ways, earns, words, words)
    if len(sure) == len(ways) == 1:
        words += f" · earns {figure(earns)}"
    else:
        who = "the stochastic policy" if uneven else "breaking ties at random" if stuck and greedy else "the policy"
        words += f" · {who} earns {figure(earns)} on average"
    kind = "Stochastic" if uneven else "Greedy" if greedy else "The"
    return Route(ways, earns, words, f"{kind} policy earns {figure(earns)}")


def _told(mdp: MDP, way: Way, tie: str) -> str:
    exits = bool(way.moves and mdp.terminal[way.moves[-1].state])  # no arrow is drawn for that
    moves = counted(len(way.moves) - exits, "move") + " and the exit" * exits
    several = ", one of several" * way.rivalled
    if way.ending == "end":
        luck = ", if no move slips" if mdp.directions else " by the likeliest ways on"
        return moves + luck * way.chancy + several
    return {
        "loop": "a loop by the likeliest ways on" if way.chancy else "a loop that never ends" + several,
        "tie": f"{moves}, then {tie}",
        "fall": f"back to a start after {moves}",
        "far": f"its first {moves}",
    }[way.ending]


def _collected(mdp: MDP, way: Way) -> str:
    if not (mdp.space.items and way.moves):
        return ""
    first, last = (state // mdp.space.layer_size for state in (way.moves[0].state, way.moves[-1].landed))
    return f", collects {listing(mdp.space.held(last & ~first), most=3)}" if last & ~first else ""


def _way(mdp: MDP, policy: np.ndarray, state: int) -> Way:
    """Of actions that tie it takes the first, wherever that leads. It stops where all tie."""
    moves: list[Move] = []
    places: dict[int, int] = {}
    ties, even, chancy = [], [], False
    while state < mdp.states and mdp.live[state] and state not in places and len(moves) < MOST_MOVES:
        chances = policy[state].tolist()
        top = [action for action, chance in enumerate(chances) if chance >= max(chances) * (1 - TIE)]
        aimed = {action: _aimed(mdp, state, action) for action, chance in enumerate(chances) if chance > 0}
        if not (top and aimed):
            return Way(moves, "tie", None, True, chancy)
        differ = len({(move[2:], luck) for move, luck in aimed.values()}) > 1  # on a jump or an exit they do not
        if differ and len(top) == mdp.available[state].sum():
            return Way(moves, "tie", None, True, chancy)
        move = aimed[top[0]][0]
        places[state], state, chancy = len(moves), move.next, chancy or any(luck for _, luck in aimed.values())
        moves.append(move)
        ties.append(differ)
        even.append(differ and len(top) > 1)
    if state in places:
        if any(even[places[state] :]):  # a tie is a way out, so this is no loop
            return Way(moves[: even.index(True, places[state])], "tie", None, True, chancy)
        return Way(moves, "loop", places[state], any(ties), chancy or any(ties[places[state] :]), any(even))
    ending = "fall" if state == mdp.restart else "far" if state < mdp.states and mdp.live[state] else "end"
    return Way(moves, ending, None, any(ties), chancy, any(even))


def _aimed(mdp: MDP, state: int, action: int) -> tuple[Move, bool]:
    """The outcome that is meant on a grid, or else the likeliest that leads on; and whether there is another."""
    d = mdp.dynamics
    own, first = slice(*span(d, state, action)), int(d.first[state])
    chances = zip(d.slot[own].tolist(), d.chance[own].tolist(), strict=True)
    slots = [slot for slot, chance in sorted(chances, key=lambda one: -one[1]) if chance]
    results = {one: (int(d.next[first + one]), float(d.reward[first + one])) for one in slots}
    onward = next((one for one in slots if results[one][0] != state), slots[0])
    slot = action if mdp.directions and action in slots else slots[0] if mdp.directions else onward
    return Move(state, action, int(mdp.landed(state, slot)), *results[slot]), len(set(results.values())) > 1


def tally(trail: np.ndarray, gamma: float, most: int = 6) -> str:
    """An episode's rewards as a sum, like 'Return so far: 0 + 0.9×0 + 0.9²×1 = 0.81', in at most `most` terms."""
    if not len(trail):
        return ""
    if not np.array_equal(trail["t"], np.arange(len(trail))):
        return f"Last reward: {figure(trail['reward'][-1])}. This episode began too long ago to add up here."

    def term(place: int) -> str:
        reward = figure(trail["reward"][place])
        weight = f"{exactly(gamma)}{raised(place) * (place > 1)}×" * (place > 0 and gamma != 1)
        return weight + (f"({reward})" if place and reward.startswith("−") else reward)

    count, total = len(trail), float(trail["reward"] @ gamma ** np.arange(len(trail), dtype=float))
    terms = map(term, range(count)) if count <= most else [term(0), "…", *map(term, range(count - most + 2, count))]
    name = {GOING: "Return so far", FINISHED: "Return", CUT: "Return until the cut"}[int(trail["end"][-1])]
    return f"{name}: {' + '.join(terms)}" + f" = {figure(total)}" * (count > 1)
