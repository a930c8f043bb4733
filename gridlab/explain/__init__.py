"""Why a number changed: the rule, then the same rule with the numbers that the kernel recorded."""

import numpy as np

from gridlab.engine.actor.learner import ActorLearner
from gridlab.engine.learner import Learner
from gridlab.engine.tape import (
    ESTIMATED,
    IMPROVEMENT,
    MEAN_ACTION,
    OTHER_TABLE,
    SAMPLED,
    TRACED,
    latest_updates,
    moves_between,
)
from gridlab.errors import counted, listing
from gridlab.explain.actor import add_actor
from gridlab.explain.expected import explain_expected
from gridlab.explain.explanation import Explanation
from gridlab.explain.linear import rule_of
from gridlab.explain.sampled import explain_sampled, explain_waiting
from gridlab.runs.run import Run
from gridlab.wording import figure


def explain(run: Run, state: int | None = None, shift: int = 0, whole_sweep: bool = False) -> Explanation:
    """The latest update, or the latest of one state, or the one `shift` places from it on the tape.

    With `whole_sweep`, a planner's latest update gives way to the largest change of its last sweep.
    """
    process, step = run.process, run.now.step
    updates = latest_updates(process.tape)
    if not run.algorithm.recorded:  # a student's code records nothing, and its rule says so
        return Explanation("", run.algorithm.rule)
    place, why = _choose(run, updates, state, whole_sweep)
    if place is None and shift < 0 < len(updates):
        place = len(updates)
    if place is None:
        moves = moves_between(process.tape, step - 1, step)
        if state is None and len(moves):
            return explain_waiting(run, moves[0], earlier=len(updates) > 0)
        nothing = "Step or play to see an update here." if state is None else _untouched(run, state)
        title = "" if state is None else process.mdp.space.title(state)
        return Explanation(title[:1].upper() + title[1:], rule_of(run), remarks=[nothing])
    shown = min(max(place + shift, 0), len(updates) - 1)
    update = updates[shown]
    explanation = explain_update(run, update)
    explanation.earlier, explanation.later = shown > 0, shown < len(updates) - 1
    if why and shown == place:
        explanation.heading += f" · {why}"
    if state is not None and (age := step - int(update["step"])) and run.algorithm.learns:
        explanation.heading += f" · {counted(age, 'move')} ago"
    explanation.remarks[:0] = filter(None, [_newer(run, explanation)])
    others = int((updates["step"] == update["step"]).sum()) - 1
    if others:
        overrun = len(updates) == len(process.tape.updates) and updates["step"][0] == update["step"]
        cause = "The end of the episode" if run.algorithm.learns and run.process.algorithm.returns else "This move"
        explanation.remarks.append(f"{cause} made {'at least ' * bool(overrun)}{counted(others, 'more update')}.")
    if shown == place and state is None and _owes(run):
        explanation.remarks.append("The update for the latest move waits for your next action.")
    return explanation


def explain_update(run: Run, update: np.void) -> Explanation:
    """One update from `latest_updates(run.process.tape)`."""
    explanation = (explain_sampled if update["form"] in (SAMPLED, TRACED) else explain_expected)(run, update)
    if isinstance(run.process, ActorLearner):
        add_actor(explanation, run, update)
    explanation.update, explanation.learned = update.copy(), update["form"] in (SAMPLED, TRACED)
    return explanation


def _newer(run: Run, explanation: Explanation) -> str:
    """A sentence on the numbers that the update read, and that have changed since."""
    process, mdp, u = run.process, run.task.mdp, explanation.update
    steps = [*(() if explanation.options else explanation.steps), *(one.step for one in explanation.options)]
    changed: dict[int, str] = {}
    for number in (number for step in steps for number in step.numbers() if number.role == "next value"):
        if (state := number.state) is None or state >= mdp.states or not mdp.live[state] or u["look"] == OTHER_TABLE:
            continue
        if state == explanation.state and run.process.values[state] == u["new"]:  # by this very update
            continue
        if explanation.spread is not None and explanation.spread[state] and u["step"] == run.now.step:
            continue  # through shared features, which a remark says already
        q = None if "values" in run.algorithm.estimates else process.q_of(state)
        if not _reads_alike(process.values[state : state + 1] if q is None else q, number.value):
            now = f" (now {figure(process.values[state])})" * (q is None)
            changed[state] = mdp.label(state) + now
    if not changed or (u["look"] == MEAN_ACTION and explanation.learned and not explanation.options):
        return ""
    where = "grid" if mdp.space.view == "grid" else "view"
    return f"The {where} already shows newer numbers than this update read, in {listing([*changed.values()], most=3)}."


def _reads_alike(held: np.ndarray, read: float) -> bool:
    """Whether one of the numbers held is the one that was read, as far as printed digits tell."""
    if np.isclose(held, read, rtol=1e-9, atol=1e-12).any():
        return True
    return figure(read) in map(figure, held[np.isclose(held, read, rtol=0, atol=1e-4)].tolist())


def _untouched(run: Run, state: int) -> str:
    mdp = run.task.mdp
    if not mdp.present[state] and mdp.present[state % mdp.space.layer_size - mdp.space.layer_size]:
        return "This door is locked until its key is picked up, so no move begins here."
    if not mdp.live[state]:
        return "A terminal is worth 0: nothing follows it." if mdp.terminal[state] else "No move begins here."
    if not np.isfinite(run.process.values[state]):
        return f"Graph analysis has settled this {mdp.space.noun}, so the sweeps pass it by."
    return f"No recent update of this {mdp.space.noun}."


def _owes(run: Run) -> bool:
    return isinstance(run.process, Learner) and bool(run.process.waiting)


def _choose(run: Run, updates: np.ndarray, state: int | None, whole_sweep: bool) -> tuple[int | None, str]:
    if not len(updates):
        return None, ""
    if state is not None:
        own = np.flatnonzero(updates["state"] == state)
        return (int(own[-1]) if len(own) else None), ""
    if run.algorithm.learns:
        latest = np.flatnonzero(updates["step"] == run.now.step)
        if not len(latest) and _owes(run):  # a steered move has settled the update of the move before
            latest = np.flatnonzero(updates["step"] == run.now.step - 1)
        if not len(latest):
            return None, ""
        real = latest[updates["began"][latest] >= 0]
        if updates["form"][latest[0]] == ESTIMATED or not len(real):
            return int(latest[-1] if run.process.algorithm.predicts else latest[0]), ""
        return int(real[-1]), ""
    sweep = np.flatnonzero(updates["iteration"] == updates["iteration"][-1])
    changes = np.nan_to_num(np.abs(updates["error"][sweep]))
    if not whole_sweep or not changes.any():
        return len(updates) - 1, ""
    if updates["form"][-1] == IMPROVEMENT:
        return int(sweep[changes.argmax()]), "first change"
    return int(sweep[changes.argmax()]), "largest change" if len(sweep) < len(updates) or len(sweep) < 4000 else ""
