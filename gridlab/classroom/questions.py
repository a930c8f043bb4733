"""The part of a worksheet that is left to fill in, and its answers. All arithmetic is Explain's."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridlab.classroom.document import Grid, Grids, Heading, Paragraph, Part, Square, Table
from gridlab.classroom.papers import Paper
from gridlab.engine.planner import Improving
from gridlab.engine.process import Moment
from gridlab.engine.tape import ACTION_VALUE, ESTIMATED, IMPROVEMENT, SAMPLED, blank_tape, latest_updates, moves_between
from gridlab.errors import Error, counted, quote
from gridlab.explain import explain_update
from gridlab.explain.explanation import Explanation
from gridlab.mdp.dynamics import CUT, FINISHED
from gridlab.runs.run import Run
from gridlab.wording import figure

TAPE = 16_384
MOST_SWEEPS, MOST_BACKUPS, MOST_UPDATES, MOST_MOVES = 20, 600, 100, 150
_DULL = "No estimate changes in these updates. Try another seed, other start values, or more updates."
_SWEEPS, _FEWEST_UPDATES, _MANY_UPDATES = 3, 5, 24


class Questions(NamedTuple):
    exercise: list[Part]
    answers: list[Part]
    advice: str = ""


class _Update(NamedTuple):
    record: np.void
    explanation: Explanation


def recorded(run: Run) -> Run:
    """A run at its start, set to record all that it does."""
    run.process.tape = blank_tape(TAPE)
    run.process.tape.head["since"] = 0
    return run


def rules_of(run: Run) -> list[str]:
    """The update in the variant that the settings choose."""
    if isinstance(run.algorithm, Improving):
        return [run.algorithm.evaluation_rule, run.algorithm.rule]
    first = next(_updates(recorded(run.twin())), None)
    return [first.explanation.rule if first else run.algorithm.rule]


def _emptied(answer: Grid, asked: np.ndarray) -> Grid:
    """The grid without the cells that are to be worked out, and without a hint of which ones change."""
    rows = zip(answer.squares, asked.reshape(len(answer.squares), -1), strict=True)
    return Grid(
        answer.title,
        [
            [
                Square("" if blank else text, fill.replace("changed", ""))
                for (text, fill), blank in zip(*row, strict=True)
            ]
            for row in rows
        ],
        answer.names,
    )


def _check_count(count: int | None, most: int, noun: str) -> None:
    if count is not None and not (isinstance(count, int) and 1 <= count <= most):
        raise Error(f"This worksheet can hold from 1 to {most} {noun}s, not {quote(count)}.")


def _working(explanation: Explanation) -> str:
    options = [f"{option.action} {option.working}" for option in explanation.options]
    together = ";\u2003".join(options)
    return "\n".join(filter(None, [*([together] if len(together) < 125 else options), *explanation.working]))


def about_sweeps(run: Run, paper: Paper, count: int | None) -> Questions:
    process, mdp, rounds = run.process, run.task.mdp, isinstance(run.algorithm, Improving)
    most = min(MOST_SWEEPS, MOST_BACKUPS // int(mdp.live.sum()))
    _check_count(count, most, "sweep")
    noun = mdp.space.noun
    filled: list[Grid] = []
    empty: list[Grid] = []
    workings: list[Part] = []
    # Unless told otherwise, policy iteration goes on to its first improvement, if that is near.
    while not run.stopped and run.now.iteration < (
        count or (min(2 * _SWEEPS, most) if rounds and not run.now.round else _SWEEPS)
    ):
        seen = int(process.tape.head["updates"])
        run.advance(Moment(iteration=run.now.iteration + 1))
        updates, title = latest_updates(process.tape, seen), f"Sweep {run.now.iteration}"
        asked, changed = (
            np.isin(np.arange(mdp.states), some["state"]) for some in (updates, updates[updates["error"] != 0])
        )
        if (updates["form"] == IMPROVEMENT).any():
            title += ": improve π"
            filled.append(paper.policy(title, process.choices(None)[1], changed))
            asked &= mdp.deciding
        else:
            filled.append(paper.values(title, process.values, changed))
        empty.append(_emptied(filled[-1], asked))
        rows = [[_brief(run, u["state"]), _working(explain_update(run, u))] for u in updates if asked[u["state"]]]
        workings += [Heading(title, 3), Table({noun.capitalize(): 14, "Working": 86}, rows)]
    if not filled:
        raise Error(f"There is no sweep to work out: {run.stopped}.")
    task = f"Fill in the value of each {noun} after each sweep."
    if run.now.round:
        task += f" Where the policy is improved, {paper.improving} stays unless another is better."
    if any("∞" in square.text for one in empty for row in one.squares for square in row):
        task += f" {noun.capitalize()}s that show ∞ or −∞ gain or lose for ever, and are passed over."
    answers = [Heading("Answers"), *[Paragraph(paper.shading)] * bool(paper.shading), Grids(filled), *workings]
    return Questions([Heading("Your turn"), Paragraph(task), Grids(empty)], answers)


def _updates(run: Run) -> Iterator[_Update]:
    """Each is explained at once, while its moves are still on the tape."""
    tape = run.process.tape
    while not run.stopped and run.now.step < TAPE - 2:
        seen = int(tape.head["updates"])
        run.advance(Moment(step=run.now.step + 1))
        if tape.head["updates"] - seen > TAPE // 4:
            raise Error(f"One move makes more than {TAPE // 4:,} updates, which is too many for a worksheet.")
        yield from (_Update(u, explain_update(run, u)) for u in latest_updates(tape, seen))


def about_updates(run: Run, paper: Paper, count: int | None) -> Questions:
    _check_count(count, MOST_UPDATES, "update")
    mdp, values = run.task.mdp, run.process.values.copy()
    updates: list[_Update] = []
    for update in itertools.islice(_updates(run), count or _MANY_UPDATES):
        if len(_move_rows(run, update)) > MOST_MOVES:
            if count or not updates:
                raise Error(
                    f"These updates take {counted(int(update.record['step']), 'move')}, and a worksheet lists at most "
                    f"{MOST_MOVES}. Ask for fewer updates, or cut the episodes short with max_episode_steps."
                )
            break
        updates.append(update)
        # Unless told otherwise, go on until something has been learned.
        if not count and len(updates) >= _FEWEST_UPDATES and sum(u["new"] != u["old"] for u, _ in updates) >= 3:
            break
    if not updates:
        raise Error(f"There is no update to work out in the first {counted(run.now.step, 'move')}.")
    dull = all(u["new"] == u["old"] for u, _ in updates)
    if dull and not count:
        del updates[_FEWEST_UPDATES:]

    moves = _move_rows(run, updates[-1])
    noun = mdp.space.noun
    titles = {
        "Move": 16,
        "Episode": 12,
        noun.capitalize(): 14,
        "Action": 16,
        "Reward": 14,
        f"Next {noun}": 14,
        "End": 14,
    }
    given: list[Part] = [Heading("The episodes"), Table(titles, moves)]
    last = updates[-1].record
    if last["look"] == ACTION_VALUE and last["next_action"] >= 0:
        given.append(Paragraph(f"The action after that is {mdp.action_name(last['next'], last['next_action'])}."))
    asked = [
        [
            str(place),
            f"{u['step']}{', planned' * bool(u['form'] == SAMPLED and u['began'] < 0)}",
            explanation.steps[-1].symbol,
        ]
        for place, (u, explanation) in enumerate(updates, 1)
    ]
    columns = {"No.": 6, "After move": 13, "Estimate": 12, "Working": 57, "New value": 12}
    task = f"Work out the first {counted(len(updates), 'update')}, in this order."
    if last["form"] == ESTIMATED and run.algorithm.predicts:
        task = f"After each episode, write one equation for each {noun} that was left so far, from the counts of all"
        task += " moves so far, and solve the equations together. Give the values below."
    if any(row[-1] == "cut" for row in moves):
        task += f" Where an episode is cut, the current estimate of the next {noun} completes the target"
        task += "." if run.process.algorithm.predicts else ", over the actions as the method weighs them."
    exercise = [*given, Heading("Your turn"), Paragraph(task), Table(columns, [[*row, "", ""] for row in asked], True)]
    worked = [
        [*row, _working(explanation), figure(u["new"])] for row, (u, explanation) in zip(asked, updates, strict=True)
    ]
    answers = [*given, Heading("Answers"), Table(columns, worked)]
    if run.process.algorithm.predicts:
        before = values.copy()
        for u, _ in updates:
            values[u["state"]] = u["new"]
        final = paper.values("Values afterwards", values, values != before)
        exercise.append(Grids([_emptied(final, mdp.live)]))
        answers.append(Grids([final]))
    return Questions(exercise, answers, _DULL * dull)


def _brief(run: Run, state: int) -> str:
    """For a column whose heading has the noun."""
    return run.task.mdp.label(state).removeprefix(f"{run.task.mdp.space.noun} ")


def _move_rows(run: Run, until: _Update) -> list[list[str]]:
    """The moves up to an update. One that is repeated, as against a wall, takes one row."""
    mdp, moves = run.task.mdp, moves_between(run.process.tape, 0, int(until.record["step"]))
    rows = []
    fields = moves[["episode", "state", "action", "reward", "next", "end"]].tolist()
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
