"""What the runs side by side make of the move, or of the state, that one explanation is about."""

from collections.abc import Mapping

import numpy as np

from gridlab.engine import tape
from gridlab.engine.learner import Learner
from gridlab.explain import explain_update
from gridlab.explain.arithmetic import Number, Step, plus, times
from gridlab.explain.explanation import Explanation, sign
from gridlab.explain.sampled import target_of
from gridlab.mdp.dynamics import ENDED
from gridlab.runs.run import Run

Lines = list[Step | str]


def beside(told: Explanation, run: Run, runs: Mapping[str, Run]) -> list[tuple[str, Lines]]:
    """By name. A run that made the same move gives its own target. Another's rule is applied to this run's numbers."""
    u = told.update
    if u is None or len(runs) < 2 or (run.algorithm.learns and u["began"] < 0):
        return []
    found = [(name, _of(u, run, other)) for name, other in runs.items() if other.algorithm.recorded]
    found = [(name, lines) for name, lines in found if lines]
    return found if len(found) > 1 else []


def _of(u: np.void, run: Run, other: Run) -> Lines:
    updates = tape.latest_updates(other.process.tape)
    if other.algorithm.learns != run.algorithm.learns:
        return []
    if not run.algorithm.learns:
        same = updates[(updates["iteration"] == u["iteration"]) & (updates["state"] == u["state"])]
        return [*explain_update(other, same[-1]).steps[-1:]] if len(same) else []
    if u["form"] not in (tape.SAMPLED, tape.TRACED):
        return []
    if other is run:
        return target_of(run, u)
    mine, theirs = (tape.moves_between(one.process.tape, u["began"], u["began"] + 1) for one in (run, other))
    fields = ["state", "action", "next", "reward"]
    if len(mine) and mine[fields].tolist() == theirs[fields].tolist():
        same = updates[(updates["began"] == u["began"]) & (updates["state"] == u["state"])]
        same = same[np.isin(same["form"], (tape.SAMPLED, tape.TRACED))]
        if len(same):  # a method that keeps both V and Q weighs them differently
            return target_of(other, same[(same["action"] == u["action"]).argmax()])
        if other.algorithm.predicts or other.process.algorithm.returns:
            return ["No target for this move yet." if other.now.iteration == u["iteration"] else "It skips this visit."]
    return _by_its_rule(u, run, other, updates)


def _by_its_rule(u: np.void, run: Run, other: Run, updates: np.ndarray) -> Lines:
    """For one-step control methods, while this run's table still holds what its own target read."""
    mdp, ahead, q = run.task.mdp, int(u["next"]), run.process.q_of(int(u["next"]))
    looks = set(updates["look"][(updates["depth"] == 1) & (updates["form"] == tape.SAMPLED)].tolist())
    one_step = len(updates) and u["depth"] == updates["depth"].max() == 1 and not other.process.algorithm.returns
    if q is None or not one_step or other.algorithm.predicts or u["look"] == tape.OTHER_TABLE:
        return []
    later = tape.latest_updates(run.process.tape)
    later = later[(later["state"] == ahead) & (later["step"] >= u["step"])]
    if not len(later) and run.now.step - u["step"] >= len(tape.latest_updates(run.process.tape)):
        return []
    for update in later[::-1]:
        q[update["action"]] = update["old"]

    def target(value: float) -> Step:
        formula = plus(
            Number(u["reward"], "reward", ahead),
            times(Number(u["gamma"], "discount"), Number(value, "next value", ahead)),
        )
        return Step("", formula, Number(u["reward"] + u["gamma"] * value, "result"))

    best, worst = int(np.nanargmax(q)), int(np.nanargmin(q))
    if mdp.dynamics.status[ahead] == ENDED or tape.BEST_ACTION in looks or q[best] == q[worst]:
        return [target(q[best])]
    if tape.ACTION_VALUE in looks:
        span = f"if it takes {sign(mdp, ahead, best)} next, and as low as"
        return [target(q[best]), span, target(q[worst]), f"if it explores {sign(mdp, ahead, worst)}"]
    explores = isinstance(other.process, Learner) and other.settings.get("exploration", "epsilon-greedy")
    if tape.MEAN_ACTION in looks and explores == "epsilon-greedy":
        epsilon = other.process.epsilon  # type: ignore[attr-defined]
        return [target((1 - epsilon) * q[best] + epsilon * float(np.nanmean(q)))]
    return []
