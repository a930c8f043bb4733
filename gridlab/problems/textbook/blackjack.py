"""Blackjack: Sutton and Barto, Example 5.1.

A state is the player's sum, the card that the dealer shows (1 for an ace), and whether the player has a usable ace: one
that counts as 11. The deck is infinite. Below 12 the player always hits, so an episode begins at 12 or more. The dealer
hits below 17. A state does not tell how its sum came about, so a natural counts as any other 21.
"""

import functools
import itertools
from collections import defaultdict

from gridlab.mdp.model import MDP
from gridlab.problems.built_in import BuiltIn
from gridlab.problems.textbook.listing import Actions, listed
from gridlab.setting import Setting

Hand = tuple[int, bool]
"""Its sum, and whether it has a usable ace."""
CARDS = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}
EMPTY, END = (0, False), "end"


def hit(hand: Hand, card: int) -> Hand:
    total, usable = hand
    lowest = total - 10 * usable + card
    return (lowest + 10, True) if (usable or card == 1) and lowest + 10 <= 21 else (lowest, False)


@functools.cache
def played(hand: Hand, until: int) -> dict[Hand, float]:
    """The chance of each hand that it can become, by hitting until its sum is at least `until`."""
    if hand[0] >= until:
        return {hand: 1}
    hands: dict[Hand, float] = defaultdict(float)
    for card, drawn in CARDS.items():
        for last, chance in played(hit(hand, card), until).items():
            hands[last] += drawn * chance
    return hands


def actions(total: int, shown: int, usable: bool) -> Actions:
    rewards: dict[int, float] = defaultdict(float)
    for (dealer, _), chance in played(hit(EMPTY, shown), until=17).items():
        rewards[1 if dealer > 21 or dealer < total else 0 if dealer == total else -1] += chance
    hands = [(chance, *hit((total, usable), card)) for card, chance in CARDS.items()]
    bust = sum(chance for chance, new, _ in hands if new > 21)
    return {
        "stick": [(chance, END, reward) for reward, chance in rewards.items()],
        "hit": [*((chance, (new, shown, ace), 0) for chance, new, ace in hands if new <= 21), (bust, END, -1)],
    }


def blackjack(stick: int) -> MDP:
    states = list(itertools.product(range(12, 22), CARDS, (False, True)))
    dealt = played(EMPTY, until=12)
    policy = [(total >= stick, total < stick) for total, _, _ in states]
    return listed(
        {**{state: actions(*state) for state in states}, END: {}},
        start={(total, shown, usable): dealt.get((total, usable), 0) * CARDS[shown] for total, shown, usable in states},
        gamma=1,
        axes=["player's sum", "dealer's card", "usable ace"],
        policies={"policy": [*policy, (0, 0)]},
    )


PROBLEM = BuiltIn(
    "Blackjack",
    blackjack,
    (Setting("stick", "Policy sticks on", "The least sum on which the policy to evaluate sticks.", 20, int, 12, 21),),
)
