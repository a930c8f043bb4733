"""The tape on which kernels record their latest updates and moves, with the very numbers that they used."""

from typing import NamedTuple

import numpy as np

from gridlab.jit import Record, inline, record_type

NEVER = 2**62

# The form of an update
EVALUATION, MAXIMUM, IMPROVEMENT, ESTIMATED, SAMPLED, TRACED = range(6)
# What a sampled target ends on: V(S′), Q(S′, A′), the best action, the mean over actions, or the other table's word
STATE_VALUE, ACTION_VALUE, BEST_ACTION, MEAN_ACTION, OTHER_TABLE = range(5)
# Where an importance weight acts: nowhere, on the target, on the step, or through a weighted mean
UNWEIGHTED, ON_TARGET, ON_STEP, WEIGHTED_MEAN = range(4)
# The `table` of an update on an estimated model: a step toward the target, a solved value, or an unknown action's
STEPPED, SOLVED, HOPED = range(3)
# Who chose an action
BY_POLICY, BY_CHANCE, BY_HAND, BY_TABLE = range(4)


UPDATE = record_type(
    # `action` is -1 for a state value. The moves behind a target are `depth` from `began`, which is -1 if simulated.
    "step iteration form state action table look next next_action began depth weighing first_term terms",
    "old new target error alpha gamma reward bonus next_value weight",
)
TERM = record_type("action state", "chance reward value")
"""A summand of a backup."""
TOTAL, REST, MOST_TERMS = -1, -2, 8
"""In place of a term's state: an action's total, with its chance under the policy; and the sum of its outcomes past the
first few, with their number."""
MOVE = record_type("step episode t state action outcome next end chooser", "reward regret")
OPTION = record_type("step first action", "value chance term tries setting")
"""An action as it stood when that of move `step` was chosen. `first` names the choice. `setting` is ε, τ or c, and
`term` what led to the chance: its greedy share, its weight or its bonus."""
_HEAD = record_type("since watch updates terms options choice")


class Tape(NamedTuple):
    """Four rings. From step `head.since` on all is recorded; before it, only the updates of state `head.watch`."""

    head: Record
    updates: np.ndarray
    terms: np.ndarray
    moves: np.ndarray
    options: np.ndarray


def blank_tape(size: int) -> Tape:
    head = np.array([(NEVER, -1, 0, 0, 0, 0)], _HEAD)[0]
    terms, options = np.zeros(min(size * 16, 65_536), TERM), np.zeros(min(size * 4, 16_384), OPTION)
    return Tape(head, np.zeros(size, UPDATE), terms, np.zeros(size, MOVE), options)


def erase_updates(tape: Tape) -> None:
    tape.head["updates"] = tape.head["terms"] = 0


def erase(tape: Tape) -> None:
    erase_updates(tape)
    tape.moves["step"] = tape.options["step"] = 0


def latest_updates(tape: Tape, after: int = 0) -> np.ndarray:
    """The updates that are still whole, oldest first, less the first `after` ever recorded."""
    count = int(tape.head["updates"])
    return tape.updates[np.arange(max(after, count - len(tape.updates)), count) % len(tape.updates)]


def terms_of(tape: Tape, update: Record) -> np.ndarray | None:
    """An update's terms, unless later ones have taken their place."""
    if tape.head["terms"] - update["first_term"] > len(tape.terms):
        return None
    return tape.terms[(update["first_term"] + np.arange(update["terms"])) % len(tape.terms)]


def weight_terms(tape: Tape, update: Record, count: int) -> np.ndarray | None:
    """With features, a term for each weight follows an update's own.

    In these, `action` is the feature, `chance` its size, and the weight goes from `reward` to `value`.
    """
    if terms_of(tape, update) is None:
        return None
    return tape.terms[(update["first_term"] + update["terms"] + np.arange(count)) % len(tape.terms)]


def moves_between(tape: Tape, after: int, until: int) -> np.ndarray:
    """The moves that are still on the tape, of those numbered from `after` + 1 to `until`."""
    steps = np.arange(max(after, until - len(tape.moves), 0), until) + 1
    moves = tape.moves[steps % len(tape.moves)]
    return moves[moves["step"] == steps]


def options_at(tape: Tape, step: int) -> np.ndarray:
    """What the action of a move was chosen from, or nothing if that is not whole on the tape."""
    found = tape.options[tape.options["step"] == step]
    first = found["first"].max(initial=0)  # after an edit it may have chosen again
    found = found[(found["first"] == first) & (tape.head["options"] - first <= len(tape.options))]
    return found[found["action"].argsort()]


@inline
def new_choice(tape: Tape) -> None:
    tape.head.choice = tape.head.options


@inline
def recording(tape: Tape, step: int, state: int) -> bool:
    return (step >= tape.head.since) | (state == tape.head.watch)


@inline
def new_update(tape: Tape, step: int, iteration: int, form: int, state: int, action: int, gamma: float) -> Record:
    u = tape.updates[tape.head.updates % len(tape.updates)]
    tape.head.updates += 1
    u.step, u.iteration, u.form, u.state, u.action, u.gamma = step, iteration, form, state, action, gamma
    u.first_term, u.terms, u.table, u.weighing, u.weight, u.bonus, u.alpha = tape.head.terms, 0, 0, UNWEIGHTED, 1, 0, 1
    return u


@inline
def add_term(tape: Tape, update: Record, action: int, state: int, chance: float, reward: float, value: float) -> None:
    term = tape.terms[tape.head.terms % len(tape.terms)]
    tape.head.terms += 1
    update.terms += 1
    term.action, term.state, term.chance, term.reward, term.value = action, state, chance, reward, value
