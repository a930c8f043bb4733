"""Storm and QuantEcon, each given an MDP in the form that suits it. Converting to that form is not timed."""

import time
from collections.abc import Callable

import numpy as np
from scipy import sparse

from gridlab.mdp.dynamics import ENDED
from gridlab.mdp.model import MDP

Peer = Callable[[float], tuple[np.ndarray, float]]
"""Builds and solves at a precision. It gives the live states' values, and the seconds that solving alone took."""


def _tables(mdp: MDP, policy: np.ndarray | None) -> tuple[sparse.csr_matrix, np.ndarray, np.ndarray]:
    """Chances [choice, next], mean rewards and each choice's state. The live states come first, and the end last."""
    d, live = mdp.dynamics, np.flatnonzero(mdp.live)
    if (d.next == mdp.restart).any():
        raise NotImplementedError("the peers have no 'back to a start'")
    number = np.where(d.status == ENDED, len(live), np.cumsum(np.append(mdp.live, [0, 0])) - 1)
    mixes = d.chance.reshape(-1, d.actions, d.begin[1])  # grids and the puzzle have rows of one length
    outcomes = d.first[live, None, None] + d.slot.reshape(mixes.shape)[0]
    chance, ahead = mixes[d.mix[live]], number[d.next[outcomes]]
    if policy is not None:
        chance = chance * policy[live, :, None]
    choices = len(mdp.actions) if policy is None else 1
    rewards = (chance * d.reward[outcomes]).reshape(len(live) * choices, -1).sum(axis=1)
    rows = np.append(np.arange(len(rewards) + 1) * (chance.size // len(rewards)), chance.size + 1)
    chances = sparse.csr_matrix((np.append(chance, 1), np.append(ahead, len(live)), rows))
    chances.sum_duplicates()
    chances.eliminate_zeros()
    return chances, np.append(rewards, 0), np.append(np.arange(len(live)).repeat(choices), len(live))


def storm(mdp: MDP, policy: np.ndarray | None = None) -> Peer:
    """Storm has no discount and no negative rewards.

    Below γ = 1 each move ends the episode with chance 1 − γ, and the rewards are shifted up. At γ = 1 they become
    costs, which needs a world where only the last move can pay.
    """
    import stormpy
    import stormpy.developer as dev
    import stormpy.developer.storage as storage

    chances, rewards, owners = _tables(mdp, policy)
    gamma, end = mdp.gamma, int(owners[-1])
    ending = chances[:, end].toarray().ravel()
    if gamma < 1:
        sign, shift = 1, max(-rewards.min(), 0) / (1 - gamma)
        paid = rewards + shift * (1 - gamma + gamma * ending)
        to_end = np.full(len(paid), 1 - gamma), np.full(len(paid), end), np.arange(len(paid) + 1)
        chances = gamma * chances + sparse.csr_matrix(to_end)
    else:
        sign, shift = -1, max(mdp.dynamics.reward.max(), 0)
        paid = np.maximum(shift * ending - rewards, 0)
    paid[-1] = 0
    chances.sort_indices()
    entries, groups = chances.tocoo(), np.searchsorted(owners, np.arange(end + 1))
    question = f'R{"max" if sign > 0 else "min"}=? [F "end"]'

    def build_and_solve(precision: float) -> tuple[np.ndarray, float]:
        builder = storage.SparseMatrixBuilder(force_dimensions=False, has_custom_row_grouping=True)
        builder.add_next_values(entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), groups.tolist())
        labels = storage.StateLabeling(end + 1)
        for label, state in (("init", 0), ("end", end)):
            labels.add_label(label)
            labels.add_label_to_state(label, state)
        reward_models = {"r": storage.SparseRewardModel(optional_state_action_reward_vector=paid.tolist())}
        model = storage.SparseMdp(storage.SparseModelComponents(builder.build(), labels, reward_models))
        settings = dev.Environment()
        settings.solver().min_max().method = dev.MinMaxMethod.VALUE_ITERATION
        settings.solver().min_max().precision = stormpy.Rational(precision)
        formula = dev.parse_properties(question)[0]
        began = time.process_time()
        answer = stormpy.model_checking(model, formula, environment=settings)
        alone = time.process_time() - began
        values = answer.get_finite_value_vector() if gamma < 1 else list(map(answer.get_value, range(end + 1)))
        return sign * (np.array(values)[:-1] - shift), alone

    return build_and_solve


def quantecon(mdp: MDP, policy: np.ndarray | None = None) -> Peer:
    """Modified policy iteration, on a sparse table."""
    from quantecon.markov import DiscreteDP

    if mdp.gamma == 1:
        raise NotImplementedError("QuantEcon refuses γ = 1")
    chances, rewards, owners = _tables(mdp, policy)
    actions = np.arange(len(owners)) - np.searchsorted(owners, owners)

    def build_and_solve(precision: float) -> tuple[np.ndarray, float]:
        problem = DiscreteDP(rewards, chances, mdp.gamma, owners, actions)
        began = time.process_time()
        values = problem.modified_policy_iteration(epsilon=precision, max_iter=10**6).v
        return values[:-1], time.process_time() - began

    return build_and_solve
