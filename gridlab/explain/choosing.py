"""Why an action was taken: the values, chances and bonuses that the kernel noted as it chose."""

import numpy as np

from gridlab.engine import tape
from gridlab.engine.exploration import DEFAULT
from gridlab.explain.explanation import Choice, Explanation, sign
from gridlab.runs.run import Run
from gridlab.wording import exactly, figure

_MOST_ROWS = 10
RULES = {"softmax": "π(a | s) = exp(Q(s, a) / τ) / Σ exp(Q(s, b) / τ)", "ucb": "score(a) = Q(s, a) + c·√(ln t / N)"}


def add_choice(told: Explanation, run: Run, step: int, state: int) -> None:
    """Of that move, if it began in that state and the learner chose it by exploring."""
    moves, options = tape.moves_between(run.process.tape, step - 1, step), tape.options_at(run.process.tape, step)
    if not len(moves) or len(options) < 2 or moves[0]["state"] != state:
        return
    taken = options["action"] == moves[0]["action"]
    if moves[0]["chooser"] not in (tape.BY_POLICY, tape.BY_CHANCE) or not taken.any():
        return
    if run.settings.get("exploration") == DEFAULT:  # the usual way needs no table
        told.remarks.append(_epsilon_greedy(run, state, options, options[taken][0]))
    else:
        told.choice = choice_of(run, state, options, moves[0]["action"])


def choice_of(run: Run, state: int, options: np.ndarray, action: int) -> Choice:
    taken = options["action"] == action
    rule, columns, rank = _laid_out(run, options)
    rows = np.sort(np.lexsort((-rank, ~taken))[:_MOST_ROWS])
    cells = [
        [sign(run.task.mdp, state, options["action"][row]), *(_cell(it[row]) for it in columns.values())]
        for row in rows
    ]
    lead = f"How it chose in {run.task.mdp.label(state)}"
    lead += f", with {len(rows)} of its {len(options):,} actions" * (len(rows) < len(options))
    return Choice(f"{lead}:", rule, ["", *columns], cells, int(taken[rows].argmax()))


def count_behind(run: Run, u: np.void) -> int | None:
    """The n of an update whose step size was 1/nʷ, unless w is 0 or 1."""
    power = run.settings.get("alpha_power", 1)
    if run.settings.get("alpha") != "1/n" or not 0.01 <= power < 1 or u["weighing"] or not u["alpha"] > 0:
        return None
    n = round(u["alpha"] ** (-1 / power))
    return n if n and np.isclose(n**-power, u["alpha"], rtol=1e-12) else None


def _laid_out(run: Run, options: np.ndarray) -> tuple[str, dict[str, np.ndarray], np.ndarray]:
    """The rule with its setting, the columns, and what to rank the actions by if there are too many."""
    way, setting = run.settings.get("exploration"), exactly(options["setting"][0])
    value, term, tries, chance = (options[name] for name in ("value", "term", "tries", "chance"))
    if way == "softmax":
        rule = f"weight = exp((Q − max Q) / τ),  chance = weight / Σ weights,  τ = {setting}"
        return rule, {"Q": value, "weight": term, "chance": chance}, chance
    if way == "ucb":
        rule = f"bonus = c·√(ln t / N),  c = {setting},  t = {int(tries.sum()) + 1:,}"
        bound = np.where(np.isnan(value), np.nanmax(value), value) + term
        return rule, {"N": tries.astype(int), "Q": value, "bonus": term, "Q + bonus": bound}, bound
    if "m" in run.settings:
        rule = f"The highest Q. Until an action has {run.settings['m']:,} tries, its Q is the most that it could be."
        known = np.where(tries < run.settings["m"], "hoped", "known")
        return rule, {"tries": tries.astype(int), "Q": value, "Q is": known, "chance": chance}, value
    return "", {"Q": value, "chance": chance}, chance


def _cell(number: float | str) -> str:
    if isinstance(number, str):
        return str(number)
    return f"{number:,}" if isinstance(number, np.integer) else "–" if np.isnan(number) else figure(number)


def _epsilon_greedy(run: Run, state: int, options: np.ndarray, taken: np.void) -> str:
    epsilon, count = float(taken["setting"]), len(options)
    written, best = exactly(epsilon) if float(f"{epsilon:.6g}") == epsilon else figure(epsilon), options["term"] > 0
    working = f"{written}/{count:,}"
    if taken["term"]:
        working += f" + (1 − {written})" + f"/{best.sum():,}" * bool(best.sum() > 1)
    action = run.task.mdp.action_name(state, taken["action"])
    return f"The chance of {action} was {working} = {figure(taken['chance'])}."
