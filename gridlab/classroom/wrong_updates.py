"""A learner's wrong update in words: the numbers to work it through, and where an unknown mistake must lie."""

import math
from collections import Counter

import numpy as np

from gridlab.classroom.examiner import Examiner, Failed
from gridlab.classroom.following import Film, Wrong, follow
from gridlab.classroom.rules import WHOLE, Rule
from gridlab.classroom.trials import Trial
from gridlab.own.program import GRIDLAB
from gridlab.wording import exactly, figure

_MOST_MOVES = 12
_ENOUGH = 15
CLEARED = "The table is made anew in each episode, so all that was learned is lost. Make it once, before the loop."


def _described(wrong: Wrong, name: str) -> tuple[str, float]:
    """What it did, and the number that it should have reached: NaN unless its step size is known."""
    old, new, (low, high) = figure(wrong.old), figure(wrong.new), map(figure, wrong.target)
    if wrong.kind == "stray":
        return f"changes {name} from {old} to {new}, although no move of the episode belongs to it", wrong.old
    target, several = low if low == high else f"between {low} and {high}", wrong.updates > 1
    expected = wrong.latest + wrong.step * (wrong.target[0] - wrong.latest)
    although = f"although its {'last ' * several}target is {target}"
    moves = f"moves {name} from {old} to {new}"
    if wrong.kind == "missing":
        return f"leaves {name} at {old}, {although}", expected
    if wrong.kind == "size":
        return f"{moves}, a longer step toward {target} than before", math.nan
    if math.isnan(expected) or figure(expected) == new:
        return f"{moves}, {although}", math.nan
    latest = figure(wrong.latest)
    working = f"{latest} + {figure(wrong.step)}·({target} − {latest})".replace("− −", "+ ")
    after = f"after {wrong.updates} visits " * several
    return f"{moves}, but {after}it should be {working} = {figure(expected)}", expected


def reported(wrong: Wrong, film: Film, trial: Trial, examiner: Examiner, cause: str, topic: str) -> Failed:
    """States and actions are called as the function's own `env` calls them."""
    mdp, episode, cells = trial.task.mdp, wrong.episode, examiner.convention.env == GRIDLAB

    def state(s: int) -> str:
        return str(mdp.space.key(s) if cells else s) if s < mdp.states else "the end"

    def action(a: int) -> str:
        return mdp.actions[a] if cells else str(a)

    (table, s), a = divmod(wrong.entry[0], film.rows), wrong.entry[1]
    letter = "Q" + "₁₂"[table] * (film.tables > 1)
    name = f"{letter}({state(s)}, {action(a)})" if film.width > 1 else f"V({state(s).strip('()')})"
    if not cells:  # Q(1, 0) would read like a cell
        name = name.replace("(", "[").replace(")", "]")
    what, expected = _described(wrong, name)
    shown = range(len(episode.actions))[: max(wrong.t + _MOST_MOVES // 2, _MOST_MOVES)][-_MOST_MOVES:]
    part = f"Moves {shown.start + 1} to {shown.stop} of that" if len(shown) < len(episode.actions) else "That"
    lines = [f"{part} episode, with γ = {exactly(mdp.gamma)}:"]
    for t in shown:
        here, ahead, ends = *episode.states[t : t + 2], episode.finished and t == len(episode.actions) - 1
        held = ", ".join(map(figure, episode.before[ahead + film.rows * table]))
        then = "a terminal" if ends else f"where {'your table held' if t == wrong.t else 'it held'} {held}"
        move = f"{state(here)}, action {action(episode.actions[t])}: reward {figure(episode.rewards[t])}"
        marked = t == wrong.t and wrong.kind != "stray"
        lines.append(f"  {'▶' if marked else ' '} {move}, on to {state(ahead)}" + f", {then}" * (marked or ends))
    hint = "No known mistake gives these numbers. Work this update out by hand, and compare.\n\n" * (not cause)
    headline = f"in episode {episode.number + 1} on “{trial.world.name}”, {examiner.program.title} {what}."
    known = None if math.isnan(expected) else expected
    return Failed(headline, cause, topic, trial, hint + "\n".join(lines), s, known, wrong.new)


@np.errstate(all="ignore")
def unknown_mistake(film: Film, rule: Rule, alpha: float | None) -> tuple[str, str]:
    """Where no known mistake fits: in which part of the update it must lie, and that part's topic."""
    frames, wrong = film.frames[:, film.judged or 0], follow(film, rule).wrong
    if film.tables > 1 and np.array_equal(film.frames[-1, 0], film.frames[-1, 1], equal_nan=True):
        return (
            "The two tables are always the same, as after Q2 = Q1. Make each anew, and update one at a time.",
            "entry",
        )
    if wrong and wrong.kind == "stray":
        if (frames == frames[:, :1]).all() and film.width > 1:
            return "All states share one row, as after [row] * n or dict.fromkeys. Make a new row for each.", "entry"
        if wrong.old and not wrong.new:
            return CLEARED, "entry"
        opening = film.width > 1 and wrong.entry[1] == wrong.episode.actions[0]
        hint = " Is the first state the one that env.reset() gives?" * opening
        hint += " Is the list of moves emptied for each episode?" * (rule.n > 1)
        return f"An entry changes that none of the episode's moves belongs to.{hint}", "entry"
    if np.isfinite(frames).all() and (frames % 1 == 0).all() and alpha:
        return "The table holds only whole numbers, so every update is rounded. Make it of floats.", "step"
    if np.array_equal(frames.round(1), frames, equal_nan=True) and (np.nan_to_num(frames) % 1).any() and alpha:
        return "The table is rounded to one decimal, which loses every small update. Round only to print.", "step"
    at_ends, before = (follow(film, rule, only=ending) for ending in (True, False))
    if not at_ends.wrong and (at_ends.constant or 0) > 0.999:
        return "There is no step size: each target replaces the estimate.", "step"
    if not at_ends.wrong and at_ends.tested >= _ENOUGH:
        return "The updates at an episode's end are right, so the mistake is in what follows the reward.", "target"
    if not before.wrong and before.tested >= _ENOUGH:
        return "Only the updates at an episode's end are wrong. There the target is the reward alone.", "target"
    if wrong and math.isinf(wrong.new) and not wrong.old:
        return "It divides by 0. No estimate belongs below the line, in the target or in the step.", "target"
    old, reward, new, count = _last_moves(film)
    if len(old) < _ENOUGH:
        return ("An update is left out.", "entry") if wrong and wrong.kind == "missing" else ("", "")
    if wrong and wrong.kind == "missing" and ((new == old) & (old % 1 != 0)).any():
        if rule.n == WHOLE:
            return "Some updates are left out. Is the set of visited states emptied for each episode?", "entry"
        return "Some updates are left out. Learn from every move of every episode.", "entry"
    # If the step is right, the target that it implies on a last move owes nothing to the old estimate.
    implied = old + (new - old) / (alpha or 1 / count)
    owed = np.linalg.lstsq(np.column_stack([old, reward, np.ones(len(old))]), implied)[0][0]
    if abs(owed) < 0.4:
        return "The step toward the target is right, but the target is not. Compare yours with the rule.", "target"
    if alpha or rule.n == WHOLE:
        cause = "Even where the target is just the last reward, the estimate does not move the right share of the way."
        return f"{cause} It is old + α·(target − old).", "step"
    return "", ""


def _last_moves(film: Film) -> np.ndarray:
    """Of the early episodes' last moves: the estimate before, the reward, the estimate after, and its visits so far."""
    rows, visits = [], Counter[tuple[int, int]]()
    for episode in film.episodes:
        entries = [(s, a * (film.width > 1)) for s, a in zip(episode.states, episode.actions, strict=False)]
        visits.update(set(entries))
        s, a = entries[-1]
        row = s + film.rows * (film.judged or 0)
        if episode.finished and entries.count((s, a)) == 1 and (film.tables == 1 or (row, a) in episode.changed):
            rows.append((episode.before[row][a], episode.rewards[-1], episode.after[row][a], visits[s, a]))
    table = np.reshape(rows, (-1, 4))
    return table[(np.abs(table) < 1e12).all(1)].T
