"""Why a run stopped, and how far from the truth."""

import numpy as np

from gridlab.algorithms.learner import Learner
from gridlab.algorithms.planning import CYCLING, SETTLED, STABLE, Planner
from gridlab.errors import counted
from gridlab.runs.run import Run
from gridlab.wording import figure


def verdict(run: Run) -> list[str]:
    """Plain sentences. None of them says "converged": a rule can come to rest on a wrong answer."""
    process, now = run.process, run.now
    done = counted(now.lap, run.units[1])
    if isinstance(process, Learner):
        done += f" and {counted(now.tick, 'move')}"
    sentences = [f"Stopped after {done}: {run.stopped}." if run.stopped else f"After {done}."]
    rms, largest, worst = process.error()
    against = "the policy's true values" if process.predicts else "the optimum"
    if worst >= 0 and largest < 1e-12 * np.abs(process.truth[:-2][process.counted]).max(initial=1e-290):
        sentences.append(f"The values equal {against}.")
    elif worst >= 0:
        where = process.mdp.label(worst)
        sentences.append(f"RMS error against {against}: {figure(rms)}; the largest is {figure(largest)}, at {where}.")
    if isinstance(process, Learner) and process.on_policy and process.clock["epsilon"] > 0:
        sentences.append("It learns the values of its own exploring policy, so a gap to the optimum remains.")
    return sentences


def resting_wrong(run: Run) -> tuple[str, np.ndarray] | None:
    """If a planner's own rule stopped it far from the truth: why, and in which states."""
    process = run.process
    if not isinstance(process, Planner) or process.clock["verdict"] not in (SETTLED, STABLE, CYCLING):
        return None
    mdp, theta = process.mdp, run.settings["theta"]
    values, truth = process.values[:-2], process.truth[:-2]
    with np.errstate(all="ignore"):
        gap = np.abs(values - truth)
        far = process.counted & (gap > 1e-9 * np.abs(truth)) & ~(gap < 100 * theta)
        untouched = values == run.settings["init"]
        unreached = process.counted & untouched & (gap > 0.5 * np.abs(truth)) & (np.abs(truth) > 0)
    wrong = far | unreached | (mdp.deciding & np.isinf(truth) & (values != truth))
    if not wrong.any():
        return None
    if process.clock["verdict"] == CYCLING:
        why = "Values that go round a free loop do not fade at γ = 1."
    elif mdp.gamma == 1 and gap[wrong].max() > 100 * _still_to_come(run):
        why = "At γ = 1 a loop that costs nothing keeps whatever value it holds, so the rule cannot correct it."
    elif far.any():
        why = "Each sweep changed them by less than θ, but many more such changes were still to come."
    else:
        why = "θ was met before the values had spread that far."
    return f"This is not the true answer in {mdp.labels(wrong)}. {why}", wrong


def _still_to_come(run: Run) -> float:
    """How far further sweeps would move a value, if the changes went on shrinking as they did last."""
    last, deltas = float(run.process.clock["last_delta"]), run.curves.table(run.now.lap)[1]["delta"]
    deltas = deltas[deltas > 0]  # improvement passes change no value
    if not last:
        return 0.0
    shrinking = len(deltas) > 1 and deltas[-1] < deltas[-2]
    return last / (1 - deltas[-1] / deltas[-2]) if shrinking else np.inf
