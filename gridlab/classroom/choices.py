"""Judging a learner's choice of actions: it follows the policy, or it both explores and prefers what looks best."""

import ast
import math

import numpy as np

from gridlab.classroom.examiner import Examiner, Failed
from gridlab.classroom.takes import Subject, Take
from gridlab.classroom.trials import PARKING, Trial, choosing_trial, exploring_trial
from gridlab.errors import counted, listing
from gridlab.own.names import ACTION_VALUES, role_of
from gridlab.own.outline import bound
from gridlab.wording import figure, percent

_SURE = 4.5
"""Standard deviations, which chance exceeds a few times in a million."""
_CHANCES_TO_EXPLORE = 6000


def _pairs(moves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return moves["state"].astype(int), moves["action"].astype(int)


def require_policy(take: Take, title: str) -> None:
    """Actions are pooled by their chance, and must have been taken about that often."""
    states, actions = _pairs(take.attempt.moves)
    for chance in np.unique(take.policy[states]):
        due = (take.policy[states] == chance).sum(1) * chance
        taken = np.count_nonzero(take.policy[states, actions] == chance)
        if abs(taken - due.sum()) > _SURE * math.sqrt((due * (1 - due)).sum()) + 1e-6:
            raise Failed(
                f"{title} does not follow the policy: actions with the chance {figure(chance)} made "
                f"{percent(taken / len(states))} of its moves, not {percent(due.mean())}.",
                "The actions are not drawn by their chances under the policy.",
                "acting",
                take.trial,
            )


def require_exploring(examiner: Examiner) -> None:
    """Large rewards drown the noise that some add to their values, so a table of zeros is tried with small ones too.

    From other start values, small rewards would lead even a greedy learner to every action.
    """
    if failure := _unexplored(examiner, exploring_trial(5)):
        start = examiner.attempt(exploring_trial(5), 0, 150, episodes=1).film[0]
        zeros = [not table.numbers.any() for table in start if table.form == ACTION_VALUES]
        if not (zeros and all(zeros)) or _unexplored(examiner, exploring_trial(0.1)):
            raise failure


def _unexplored(examiner: Examiner, trial: Trial) -> Failed | None:
    """Even at ε = 0.01, so many moves without one of the actions would be a chance of one in millions."""
    title, names, moves, episodes = examiner.program.title, trial.world.actions, 0, 0
    others, always_first, at_start = set(), set(range(len(names))), False
    for seed in range(40):
        made = examiner.attempt(trial, seed, 150, episodes=150).moves
        (states, actions), openings = _pairs(made), made[made["t"] == 0]
        firsts = dict(zip(states[::-1].tolist(), actions[::-1].tolist(), strict=True))
        others |= {a for s, a in zip(states.tolist(), actions.tolist(), strict=True) if a != firsts[s]}
        always_first &= set(firsts.values()) if len(set(firsts.values())) == 1 else set()
        at_start |= len(set(zip(*_pairs(openings), strict=True))) > len(set(openings["state"]))
        moves, episodes, every = moves + len(made), episodes + len(openings), len(others | always_first) == len(names)
        if (at_start or episodes >= _CHANCES_TO_EXPLORE / 2) if every else moves > _CHANCES_TO_EXPLORE:
            break
    if every and (at_start or episodes < _CHANCES_TO_EXPLORE / 2):
        return None
    headline = f"{title} never explored in {counted(moves, 'move')}."
    cause = "In each state it keeps to one action, so it can never learn what the others are worth."
    if every:
        headline = f"{title} never explored on the first move of {counted(episodes, 'episode')}."
        cause = "Choose an episode's first action like the others. If you set a seed, set it once, before the loop."
    elif others:
        never = listing([name for action, name in enumerate(names) if action not in others | always_first])
        headline = f"{title} never explored {never} in {counted(moves, 'move')}."
        cause = "Its random choice leaves out an action. Does the range of the random number take in the last one?"
    return Failed(headline, cause, "acting", trial)


def require_preferring(examiner: Examiner, subject: Subject) -> str:
    """In the end it must take the action that its own table calls best, more often than by chance. Returns a remark."""
    trial, program, outline = choosing_trial(), examiner.program, examiner.outline
    epsilon = examiner.given("epsilon") if examiner.steady("epsilon") else None
    spoken = {*bound(outline.tree), *(one.name for one in program.parameters)}
    attributes = (node for node in ast.walk(outline.tree) if isinstance(node, ast.Attribute))
    spoken |= {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
    off_policy = program.algorithm in ("q-learning", "double-q")
    may_be_random = off_policy and ((epsilon or 0) > 0.7 or "epsilon" not in map(role_of, spoken))
    for episodes in (240, 2000, 12_000):  # ε may take that long to come down
        attempt = examiner.attempt(trial, 0, episodes, episodes=episodes, parking=None if subject.names else PARKING)
        held = subject.tables(attempt.film[-1] if subject.names else attempt.answer)
        q = np.sum([table.numbers for table in held if table], axis=0)
        states, actions = _pairs(attempt.moves)
        best = q[states, actions] == q[states].max(1)
        chance = float((q[states] == q[states].max(1, keepdims=True)).mean())
        early, late = best[len(best) // 6 : len(best) // 2], best[len(best) * 2 // 3 :]
        share, doubt = late.mean(), _SURE * math.sqrt(chance * (1 - chance) / len(late))
        took = f"{program.title} takes the action that its own table calls best in {percent(share)} of its moves"
        if share < chance - doubt:
            cause = "It picks the worst action, or picks by another state's values. The greedy action is the argmax."
            raise Failed(f"{took}, which is less than by chance.", cause, "acting", trial)
        if share < early.mean() - 1.5 * doubt:
            cause = "It explores more and more. Is the test against ε the right way round, and does ε shrink?"
            raise Failed(f"{took} at the end, and in {percent(early.mean())} before.", cause, "acting", trial)
        if epsilon is not None and epsilon <= 0.35 and 1 - share > 0.75 * epsilon + 0.25:
            cause = "It explores far more than ε says. Is the test against ε the right way round?"
            raise Failed(f"{took}, although ε is {figure(epsilon)}.", cause, "acting", trial)
        if share > chance + 2 * doubt:
            return ""
        if may_be_random:
            return "It acts at random, which Q-learning allows." * bool(share < chance + doubt)
        if np.count_nonzero(attempt.moves["t"] == 0) < episodes - 1:
            break
    if share > chance + doubt:
        return ""
    cause = "It acts at random to the end, and never makes use of what it has learned."
    raise Failed(f"{took}, which is no more than by chance.", cause, "acting", trial)
