"""A learner's wrong update in words, with the numbers to work it through."""

import math

from gridlab.classroom.examiner import Examiner, Failed
from gridlab.classroom.following import Film, Wrong
from gridlab.classroom.trials import Trial
from gridlab.own.program import GRIDLAB
from gridlab.wording import exactly, figure

_MOST_MOVES = 12


def reported(wrong: Wrong, film: Film, trial: Trial, examiner: Examiner, cause: str, topic: str) -> Failed:
    """States and actions are called as the function's own `env` calls them."""
    mdp, episode, cells = trial.task.mdp, wrong.episode, examiner.convention.env == GRIDLAB

    def state(s: int) -> str:
        return str(mdp.space.coordinates(s) if cells else s) if s < mdp.states else "the end"

    def action(a: int) -> str:
        return mdp.actions[a] if cells else str(a)

    (table, s), a = divmod(wrong.entry[0], film.rows), wrong.entry[1]
    letter = "Q" + "₁₂"[table] * (film.tables > 1)
    name = f"{letter}({state(s)}, {action(a)})" if film.width > 1 else f"V({state(s).strip('()')})"
    old, new, target = figure(wrong.old), figure(wrong.new), figure(wrong.target)
    expected = wrong.old + wrong.step * (wrong.target - wrong.old)
    if wrong.kind == "stray":
        what, expected = f"changes {name} from {old} to {new}, although no move of the episode belongs to it", wrong.old
    elif wrong.kind == "missing":
        what = f"leaves {name} at {old}, although its target is {target}"
    elif wrong.kind == "size" or math.isnan(expected) or figure(expected) == new:
        what, expected = f"moves {name} from {old} to {new}, which is no such step toward {target} as before", math.nan
        what = what if wrong.kind == "size" else f"moves {name} from {old} to {new}, although its target is {target}"
    else:
        what = f"moves {name} from {old} to {new}, where {old} + {figure(wrong.step)}·({target} − {old}) is "
        what = what.replace("− −", "+ ") + figure(expected)

    shown = range(len(episode.actions))[max(wrong.t - _MOST_MOVES // 2, 0) :][:_MOST_MOVES]
    lines = [f"That episode, with γ = {exactly(mdp.gamma)}:"]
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
