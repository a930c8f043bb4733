"""The part of a worksheet that is left to fill in, and its answers. All arithmetic is Explain's."""

import itertools
from typing import NamedTuple

import numpy as np

from gridlab.classroom.document import Bullets, Grid, Grids, Heading, Paragraph, Part, Table
from gridlab.classroom.drafts import MOST_MOVES, Draft, moves, recorded
from gridlab.classroom.fine_print import fine_print
from gridlab.classroom.papers import Paper
from gridlab.classroom.teaching import changes
from gridlab.engine.planner import Improving
from gridlab.engine.process import Moment
from gridlab.engine.tape import (
    ACTION_VALUE,
    ESTIMATED,
    IMPROVEMENT,
    OTHER_TABLE,
    SAMPLED,
    latest_updates,
    moves_between,
    terms_of,
)
from gridlab.errors import Error, counted, quote
from gridlab.explain import explain_update
from gridlab.explain.explanation import Explanation
from gridlab.formats.state_tables import StateTable
from gridlab.mdp.dynamics import CUT, FINISHED
from gridlab.runs.run import Run
from gridlab.wording import figure

MOST_SWEEPS, MOST_BACKUPS, MOST_UPDATES = 20, 600, 100
_DULL = "No estimate changes in these updates. Try another seed, other start values, or more updates."
_UNPAID = "No move on this sheet earns a reward. Let episodes start anywhere, or ask for more updates."
_UNIMPROVED = (
    "This sheet ends before the policy is first improved. To get there, set Sweeps a round (--evaluation-sweeps) to 2."
)
_DECIMALS = "to four decimals"
_SWEEPS = 3


class Questions(NamedTuple):
    exercise: list[Part]
    answers: list[Part]
    results: tuple[str, ...]
    advice: str = ""


class _Update(NamedTuple):
    record: np.void
    explanation: Explanation


def _emptied(answer: Grid, asked: np.ndarray, earlier: np.ndarray) -> Grid:
    """The grid without the cells that are to be worked out, and without the answers to `earlier` questions."""
    marks = np.select([asked, earlier], ["", "="], "keep").reshape(len(answer.squares), -1).tolist()
    squares = [
        [
            one._replace(text=one.text if mark == "keep" else mark, fill=one.fill.replace("changed", ""))
            for one, mark in zip(*row, strict=True)
        ]
        for row in zip(answer.squares, marks, strict=True)
    ]
    return answer._replace(squares=squares)


def check_count(count: int | None, most: int, noun: str) -> None:
    if count is not None and not (isinstance(count, int) and 1 <= count <= most):
        raise Error(f"This worksheet can hold from 1 to {most} {noun}s, not {quote(count)}.")


def _working(explanation: Explanation) -> str:
    # A symbol like Q(0,1,→) names its action already.
    options = [one.working if one.step.symbol else f"{one.action} {one.working}" for one in explanation.options]
    together = ";\u2003".join(option.replace(" ", "\u00a0") for option in options)
    return "\n".join(filter(None, [*([together] if len(together) < 125 else options), *explanation.working]))


def about_sweeps(run: Run, paper: Paper, count: int | None) -> Questions:
    process, mdp, rounds = run.process, run.task.mdp, isinstance(run.algorithm, Improving)
    most = min(MOST_SWEEPS, MOST_BACKUPS // int(mdp.live.sum()))
    check_count(count, most, "sweep")
    noun = mdp.space.noun
    filled: list[Grid] = []
    empty: list[Grid] = []
    workings: list[Part] = []
    results: list[str] = []
    given, earlier = False, np.zeros(mdp.states, bool)
    # Unless told otherwise, policy iteration goes on to its first improvement, if that is near.
    while not run.stopped and run.now.iteration < (
        count or (min(2 * _SWEEPS, most) if rounds and not run.now.round else _SWEEPS)
    ):
        seen = int(process.tape.head["updates"])
        run.advance(Moment(iteration=run.now.iteration + 1))
        updates, title = latest_updates(process.tape, seen), f"Sweep {run.now.iteration}"
        asked, changed = (
            np.isin(np.arange(mdp.states), some["state"]) for some in (updates, updates[changes(updates)])
        )
        if (updates["form"] == IMPROVEMENT).any():
            title += ": improve π"
            changed = np.isin(np.arange(mdp.states), updates["state"][updates["error"] != 0])
            filled.append(paper.policy(title, process.choices(None)[1], changed))
            asked &= mdp.deciding
        else:
            filled.append(paper.values(title, process.values, changed))
            if changed.any():
                given, asked = given or bool((asked & ~changed).any()), changed
        results += [square.text for row in filled[-1].squares for square in row]
        empty.append(_emptied(filled[-1], asked, earlier & mdp.deciding if "π" in title else earlier))
        earlier = earlier | asked
        rows = [[_brief(run, u["state"]), _working(explain_update(run, u))] for u in updates if asked[u["state"]]]
        workings += [Heading(title, 3), Table({noun.capitalize(): 14, "Working": 86}, rows)]
    if not filled:
        raise Error(f"There is no sweep to work out: {run.stopped}.")
    task = f"Fill in the value of each {noun} after each sweep, {_DECIMALS}."
    task += " Those that do not change are filled in already, with = for the same as before." * given
    if run.now.round:
        task += f" Where the policy is improved, {paper.improving} stays unless another is better."
    if any("∞" in square.text for one in empty for row in one.squares for square in row):
        task += f" {noun.capitalize()}s that show ∞ or −∞ gain or lose for ever, and are passed over."
    answers = [Heading("Answers"), *([Bullets([paper.shading])] if paper.shading else []), Grids(filled), *workings]
    advice = _UNIMPROVED * (rounds and not run.now.round and not count)
    return Questions([Heading("Your turn"), Paragraph(task), Grids(empty)], answers, tuple(results), advice)


def about_updates(draft: Draft, paper: Paper) -> tuple[str, Questions]:
    """The rule in the variant that the settings choose, and the questions."""
    if not draft.asked:
        raise Error(
            f"There are too few updates in the first {counted(draft.run.now.step, 'move')}, and a worksheet "
            f"lists at most {MOST_MOVES}. Ask for fewer, or cut the episodes short with max_episode_steps."
        )
    run, updates = recorded(draft.run.twin()), []
    mdp, values, q = run.task.mdp, run.process.values.copy(), run.process.action_values()
    for place, record in enumerate(itertools.chain.from_iterable(moves(run))):
        if place in draft.asked:  # explained at once, while a learned model is as it was
            updates.append(_Update(record, explain_update(run, record)))
        if place == draft.asked[-1]:
            break
    records, noun = np.array([u for u, _ in updates]), mdp.space.noun
    rows, last = _move_rows(run, updates[-1]), updates[-1].record
    titles = {"Move": 16, "Episode": 12, noun.capitalize(): 14, "Action": 16, "Reward": 14, f"Next {noun}": 14}
    given: list[Part] = [Heading("The episodes"), Table(titles | {"End": 14}, rows)]
    if last["look"] == ACTION_VALUE and last["next_action"] >= 0:
        given.append(Paragraph(f"The action after that is {mdp.action_name(last['next'], last['next_action'])}."))
    if isinstance(run.settings["init"], str | StateTable):
        start = Grids([paper.values("Start", values)]) if q is None or run.algorithm.predicts else _start(run, q, last)
        given = [start, *given]

    asked = [[str(place), _when(run, one), one.explanation.steps[-1].symbol] for place, one in enumerate(updates, 1)]
    wide = 13 if max(len(row[1]) for row in asked) < 10 else 18 if not (records["began"] < 0).any() else 31
    columns = {"No.": 6, "After move": wide, "Estimate": 13, "Working": 69 - wide, "New value": 12}
    these = f"{'these' if len(updates) > 1 else 'this'} {counted(len(updates), 'update')}"
    task = [f"Work out {these}, in this order, {_DECIMALS}."]
    if last["form"] == ESTIMATED and run.algorithm.predicts:
        task = [
            f"After each episode, write one equation for each {noun} that was left so far, from the counts of all "
            f"moves so far, and solve the equations together. Any other {noun} keeps its value. "
            f"Give the values below, {_DECIMALS}."
        ]
    elif draft.asked[-1] >= len(updates):
        task.append(f"The updates that are left out change no {'V' if run.algorithm.predicts else 'Q'}.")
    notes = list(fine_print(run, cut=any(row[-1] == "cut" for row in rows)))
    blank = Table(columns, [[*row, "", ""] for row in asked], True)
    exercise = [*given, Heading("Your turn"), Paragraph(" ".join(task)), *[Bullets(notes)] * bool(notes), blank]
    news = np.where(abs(records["new"]) < 1e-12, 0, records["new"])  # what only rounding has left
    worked = [
        [*row, _working(one.explanation), figure(new)] for row, one, new in zip(asked, updates, news, strict=True)
    ]
    answers = [*given, Heading("Answers"), Table(columns, worked)]
    if run.algorithm.predicts:
        before = values.copy()
        values[records["state"]] = records["new"]
        answers.append(Grids([paper.values("Values afterwards", values, values != before)]))
    results = tuple(row[-1] for row in worked)
    paid = moves_between(run.process.tape, 0, int(last["step"]))["reward"].any()
    advice = _DULL if not changes(records).any() else _UNPAID * (not paid and run.settings["replay"] is None)
    return updates[0].explanation.rule, Questions(exercise, answers, results, advice)


def _start(run: Run, q: np.ndarray, last: np.void) -> Table:
    """Only the rows that the moves come by."""
    mdp, made = run.task.mdp, moves_between(run.process.tape, 0, int(last["step"]))
    states = np.intersect1d(np.flatnonzero(mdp.live), [made["state"], made["next"]]).tolist()
    rows = [[_brief(run, state), *(figure(it).replace("?", "–") for it in q[state])] for state in states]
    return Table(dict.fromkeys(["Q at the start", *mdp.actions], 100 // (1 + len(mdp.actions))), rows)


def _when(run: Run, update: _Update) -> str:
    """The move after which it is made, and all that chance has decided about it."""
    u, notes = update.record, []
    if u["form"] == SAMPLED and u["began"] < 0:
        notes.append(f"planned: R = {figure(u['reward'])}, S′ = {_brief(run, u['next'])}")
        notes += [f"κ·√τ = {figure(u['bonus'])}"] * bool(u["bonus"])
    elif u["form"] == SAMPLED and u["depth"] > 1:
        notes.append(f"for move {u['began'] + 1}")
    terms = terms_of(run.process.tape, u) if u["look"] == OTHER_TABLE else None
    if terms is not None and (terms["value"] == terms["value"].max(initial=-np.inf)).sum() > 1:
        notes.append(f"a tie goes to {run.task.mdp.action_name(u['next'], u['next_action'])}")
    return ", ".join([str(u["step"]), *notes])


def _brief(run: Run, state: int) -> str:
    """For a column whose heading has the noun."""
    return run.task.mdp.label(state).removeprefix(f"{run.task.mdp.space.noun} ")


def _move_rows(run: Run, until: _Update) -> list[list[str]]:
    """The moves up to an update. One that is repeated, as against a wall, takes one row."""
    mdp, made = run.task.mdp, moves_between(run.process.tape, 0, int(until.record["step"]))
    rows = []
    fields = made[["episode", "state", "action", "reward", "next", "end"]].tolist()
    step = 1
    for (episode, state, action, reward, ahead, end), repeats in itertools.groupby(fields):
        times = len(list(repeats))
        when = str(step) if times == 1 else f"{step}–{step + times - 1}"
        ending = {FINISHED: "terminal", CUT: "cut"}.get(end, "")
        rows.append(
            [
                when,
                str(episode + 1),
                _brief(run, state),
                mdp.action_name(state, action),
                figure(reward),
                _brief(run, ahead),
                ending,
            ]
        )
        step += times
    return rows
