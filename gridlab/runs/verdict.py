"""Why a run stopped, how far from the truth it is, and what its policy earns."""

import math

import numpy as np

from gridlab import exact
from gridlab.engine.learner import Learner
from gridlab.engine.planner import CYCLING, IMPROVED, SETTLED, STABLE, Improving, Planner
from gridlab.engine.process import AWAITED
from gridlab.engine.settings import INIT, THETA
from gridlab.errors import counted
from gridlab.mdp.dynamics import extended
from gridlab.runs.actors import about_actor
from gridlab.runs.causes import Cure, Diagnosis, got_better, main_cause, size_of
from gridlab.runs.features import split_error
from gridlab.runs.run import Run
from gridlab.wording import figure, percent


def verdict(run: Run) -> list[str]:
    """Plain sentences. None of them says "converged": a rule can come to rest on a wrong answer."""
    process, now = run.process, run.now
    done = counted(now.iteration, run.units[1])
    if run.algorithm.learns:
        done += f" and {counted(now.step, 'move')}"
    sentences = [f"Stopped after {done}: {run.stopped}." if run.stopped else f"After {done}."]
    if run.blind:
        return [*sentences, AWAITED]
    if isinstance(process, Learner) and process.overflowed:  # its numbers mean nothing, and a diagnosis says why
        return sentences
    sentences += _distance(run), split_error(run)
    if isinstance(process, Planner) and process.rest == IMPROVED and process.changes:
        sentences.append("The values are still those of the policy before that pass.")
    if got_better(run) and (cause := main_cause(run)):  # otherwise it is a diagnosis
        sentences.append(cause.text)
    # Earnings are what control is for, so they lead. Only "After 3 episodes" must come before them.
    sentences.insert(int(not run.stopped) if run.algorithm.kind == "control" else len(sentences), _earnings(run))
    return list(filter(None, [*sentences, about_actor(run)]))


def _distance(run: Run) -> str:
    process = run.process
    rms, largest, worst = process.error()
    if worst < 0 or (process.note and math.isnan(rms)):
        return ""
    truth = process.truth
    against = "the policy's true values" if process.algorithm.predicts else "the optimum"
    against += " where that is finite" * bool((process.mdp.deciding & np.isinf(truth)).any())
    if largest < 1e-12 * np.abs(truth[process.counted]).max(initial=1e-290):
        own = "values" in process.algorithm.estimates or not process.algorithm.learns or not run.algorithm.recorded
        return f"The {'values' if own else 'best action values'} equal {against}."
    size = size_of(truth[process.counted])
    share = f" ({percent(rms / size)} of the true values' size)" if rms < 100 * size else ""
    where = process.mdp.label(worst)
    return f"RMS error against {against}: {figure(rms)}{share}; the largest is {figure(largest)}, at {where}."


def _earnings(run: Run) -> str:
    process, mdp = run.process, run.task.mdp
    if not len(process.starts.states) or (process.algorithm.predicts and process.fault) or not process.has_policy:
        return ""
    earned, best = run.policy_value(), process.starts.mean(process.truth)
    where = "the start" if len(process.starts.states) == 1 else "the starts"
    if process.algorithm.predicts:
        estimate = process.starts.mean(process.values)
        return f"The policy earns {figure(earned)} from {where}, and the estimate there is {figure(estimate)}."
    who = "The new policy" if isinstance(run.algorithm, Improving) and not run.algorithm.repeats else "Its policy"
    if math.isnan(earned):
        return f"{who} has no value from {where}: at γ = 1 its rewards add up to no limit."
    if earned == best or math.isclose(earned, best, rel_tol=1e-7):
        return f"{who} earns {figure(earned)} from {where}, which is the optimum."
    taken = process.choices(process.action_values())[1] > 0
    stuck = exact.reachable(mdp, taken, process.starts.states) & ~exact.can_finish(mdp, taken) & exact.can_finish(mdp)
    loops = "can go round in a loop for ever, and " * bool(stuck.any())
    share = f" ({percent(earned / best)})" if 0 < earned < best < math.inf else ""
    against = f", against the optimum's {figure(best)}{share}" * (not math.isnan(best))
    return f"{who} {loops}earns {figure(earned)} from {where}{against}."


def resting_wrong(run: Run) -> Diagnosis | None:
    """If a planner's own rule stopped it far from the truth: where, and why."""
    process = run.process
    if not isinstance(process, Planner) or process.rest not in (SETTLED, STABLE, CYCLING):
        return None
    mdp, theta, init = process.mdp, run.settings[THETA], run.settings[INIT]
    values, truth = process.values, process.truth
    with np.errstate(all="ignore"):
        gap = np.abs(values - truth)
        # θ is an absolute number, and says nothing about values that are small beside it.
        share = np.where(process.counted, gap / _sizes(process), 0)
        rough = ~(share <= 0.1)
        far = ~(share <= 0.5) | (~(gap < 100 * theta) & ~(share <= 1e-3))
    if rough.any() and (
        far.any() or 2 * rough[process.starts.states].sum() > len(process.starts.states) or _falls_short(run)
    ):
        far |= rough
    wrong = far | (mdp.deciding & np.isinf(truth) & (values != truth))
    if not wrong.any():
        return None
    smallest = np.abs(truth[far & (truth != 0)]).min(initial=theta)
    cure: Cure | None = Cure("Use a smaller θ", {"theta": max(float(f"{min(theta, smallest) * 1e-4:.0e}"), 1e-300)})
    afresh = Cure("Start from 0", {"init": 0}) if init else None
    if process.rest == CYCLING:
        why, cure = "Values that go round a free loop do not fade at γ = 1.", afresh
    elif not far.any():
        why, cure = (
            "These values grow for ever, but by less than θ in each sweep.",
            Cure("Lift the limit", {"sweeps": None}),
        )
    elif mdp.gamma == 1 and gap[far].max() > 100 * sweeps_ahead(run, process)[0]:
        why, cure = (
            "At γ = 1 a loop that costs nothing keeps whatever value it holds, so the rule cannot correct it.",
            afresh,
        )
    elif (values[far] == init).any():
        why = "θ was met before the values had spread that far."
    else:
        why = "Each sweep changed them by less than θ, but the changes still to come are large beside these values."
    return Diagnosis(f"This is not the true answer in {mdp.labels(wrong)}. {why}", wrong, cure)


def _falls_short(run: Run) -> bool:
    return not math.isclose(run.policy_value(), run.process.starts.mean(run.process.truth), rel_tol=0.01)


def _sizes(process: Planner) -> np.ndarray:
    """What each state's error is judged against: its true value or, where that has cancelled, its successors'."""
    truth, d = np.abs(np.nan_to_num(process.truth, posinf=0, neginf=0)), process.mdp.dynamics
    around = np.maximum.reduceat(extended(truth).take(d.next), d.first[:-1])
    sizes = np.maximum(truth, around / 2)
    return np.where(sizes > 0, sizes, max(truth.max(), process.settings[THETA] * 1e3))


def sweeps_ahead(run: Run, process: Planner) -> tuple[float, float]:
    """How far further sweeps would move a value, and by what factor each shrinks the change, if it goes on as last."""
    last, deltas = process.last_delta, run.curves.table(run.now.iteration)[1]["delta"]
    deltas = deltas[deltas > 0]  # improvement passes change no value
    rate = float(deltas[-1] / deltas[-2]) if len(deltas) > 1 and deltas[-1] < deltas[-2] else 1.0
    return (last / (1 - rate) if rate < 1 else np.inf) if last else 0.0, rate
