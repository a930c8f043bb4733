"""The built-in learner on a student's own moves, and the student's first wrong update."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from gridlab.classroom.beside.footage import Footage
from gridlab.classroom.beside.mirror import (
    Difference,
    Mirror,
    apart,
    entry_name,
    faults_updates,
    likely_cause,
    unplaced,
)
from gridlab.classroom.beside.reckoning import ORDERS, Reading, Slip, Trace, Update
from gridlab.classroom.checking import CHECKED
from gridlab.classroom.following import Film, follow
from gridlab.classroom.rules import LOOK_OF, WHOLE, mistaken_rules, right_rules
from gridlab.classroom.verdict import Verdict
from gridlab.engine.process import Moment
from gridlab.errors import Error, counted
from gridlab.formats.moves import SCRIPT
from gridlab.formats.transitions import Replay, transition_header, transition_rows
from gridlab.mdp.dynamics import CUT
from gridlab.own.translation import spelled_out
from gridlab.wording import figure

_MOST_FILMED = 400_000
_COIN = "The grids drift apart because the built-in tosses its own coin to choose a table."
_SELDOM = "Your table is not seen after every episode, so its grid lags behind. Yield it to see more."
_SCHEDULE = "The grids drift apart because the built-in cannot follow your step sizes."


def of_learner(footage: Footage, verdict: Callable[[], Verdict]) -> Mirror:
    return _Comparison(footage, verdict).mirror()


class _Comparison:
    def __init__(self, footage: Footage, verdict: Callable[[], Verdict]) -> None:
        self._footage, self._verdict, self._name = footage, verdict, footage.built_in.name
        self._trace = trace = Trace(footage)
        if not len(trace.moves):
            raise Error(f"{footage.program.title} makes no move, so there is nothing to compare.")
        moves, self._rows = spelled_out(footage.mdp, trace.moves)
        moves["episode"] = (moves["t"] == 0).cumsum() - 1
        script = np.zeros(len(moves), SCRIPT)
        for name in SCRIPT.names or ():
            script[name] = moves[name]
        text = transition_header(footage.process.task.problem) + transition_rows(footage.mdp, moves)
        start = trace.start[:, 0] if footage.program.predicts else trace.start
        self._shared = {"replay": Replay(text, "Your moves", script.tobytes())} | footage.start_setting(start)
        whole = footage.whole and len(trace.moves) == sum(len(picture.moves) for picture in footage.pictures)
        self._span = f"in {'its' if whole else 'the first'} {counted(len(trace.episodes), 'episode')}"

    def mirror(self) -> Mirror:
        footage, trace = self._footage, self._trace
        likely = list(self._readings(footage.step_sizes()))
        if hindrance := self._hindrance():
            return self._made_of(likely[0], "The built-in makes the same moves, but no update is compared.", hindrance)
        slips: dict[Reading, Slip] = {}
        for reading in () if self._name == "double-q" else itertools.chain(likely, self._unusual(likely, slips)):
            footage.heed()
            if not (slip := trace.first_slip(reading)):
                return self._agreeing(reading)
            slips[reading] = slip
        best, verdict = max(likely, key=lambda one: slips[one].move if slips else 0), self._verdict()
        wavers = self._name == "expected-sarsa" and not (footage.declared("epsilon") and footage.steady("epsilon"))
        drift = _COIN if not slips else _SCHEDULE.replace("sizes", "sizes or your ε" if wavers else "sizes")
        if faults_updates(verdict) and not wavers:
            slip = slips.get(best)
            # No step size explains an update that is left out, or one that is not due.
            if slip and (not footage.may_schedule() or not slip.update or slip.theirs == slip.update.old):
                return self._wrong(best, slip)
            if slip := self._followed(best):
                return self._wrong(best, slip, drift)
        if slips and not (wavers or footage.may_schedule()):
            drift = "The grids drift apart because your code goes about it in a way that the built-in cannot follow."
        fine = ("That is no mistake: your code passes the check.",) * verdict.passed
        return self._made_of(best, f"No wrong update found {self._span}.", drift, *fine, *unplaced(verdict))

    def _hindrance(self) -> str:
        mdp = self._footage.mdp
        if self._name not in CHECKED:
            return f"GridLab cannot tell a wrong update of {self._footage.built_in.title} from a right one."
        if not (self._footage.program.predicts or mdp.available[mdp.deciding].all()):
            return "Some states here lack actions that your table has, so the grids may drift apart."
        if note := self._footage.pictures[-1].note:
            return f"{note}. Yield your table after each episode."
        form = "values" if self._footage.program.predicts else "action values"
        return "" if self._trace.seen else f"GridLab does not see your {form} while they are learned. Yield them."

    # Right ways to read it

    def _readings(self, alphas: list[float | str]) -> Iterator[Reading]:
        footage, name = self._footage, self._name
        steps = [int(n) for n in footage.declared("n") if 1 <= n <= 10_000] or range(2, 9) if "n-step" in name else [1]
        epsilons = [it for it in footage.declared("epsilon") if 0 <= it <= 1][:1] or [0.1]
        for alpha, n, epsilon in itertools.product(alphas, steps, epsilons):
            reading = Reading(LOOK_OF.get(name, "max"), alpha, n=n, epsilon=epsilon)
            if name.startswith("mc"):
                ways = ("first", "backward"), ("every", "backward"), ("every", "forward")
                yield from (reading._replace(n=WHOLE, visits=visits, order=order) for visits, order in ways)
            else:
                yield reading

    def _unusual(self, likely: list[Reading], slips: dict[Reading, Slip]) -> Iterator[Reading]:
        """Variations of the one that held longest."""
        best, footage = max(likely, key=lambda one: slips[one].move), self._footage
        if footage.may_schedule() and not isinstance(best.alpha, str):
            yield from (best._replace(decay=decay) for decay in footage.fractions() if 0.9 <= decay < 1)
        ends = {end - 1 for _, end in self._trace.episodes}
        if best.n != WHOLE and all(move in ends for move, changed in self._trace.changes.items() if changed):
            yield from (one._replace(order=order) for order in ORDERS[2:] for one in likely)

    def _followed(self, reading: Reading) -> Slip | None:
        """Without knowing its step sizes. A schedule can pass for a slip, so the check must know the mistake."""
        footage, trace = self._footage, self._trace
        rules, episodes = (
            right_rules(self._name, trace.start.shape[1] > 1, [reading.n]),
            _MOST_FILMED // trace.start.size,
        )
        known = {one.cause for rule in rules for one in mistaken_rules(rule, trace.start.shape[1] > 1)}
        if self._verdict().cause not in known or not trace.often:
            return None
        frames = trace.frames(episodes)[:, None]
        if self._name == "double-q":
            pairs = [footage.pictures[0].start, *(picture.tables for picture in footage.pictures)][: len(frames)]
            if any(len(trace.tables(pair)) != 2 for pair in pairs):
                return None
            frames = np.array([[table.numbers for table in trace.tables(pair)] for pair in pairs])
        film = Film(frames, trace.moves, trace.gamma, footage.process.task.policy("uniform"))
        found = [follow(film, rule.but(chances=[reading.epsilon])).wrong for rule in rules]
        if None in found:
            return None
        wrong = max(filter(None, found), key=lambda one: one.episode.number)
        move, entry = trace.episodes[wrong.episode.number][1] - 1, (wrong.entry[0] % film.rows, wrong.entry[1])
        if wrong.kind == "stray":
            return Slip(move, entry, wrong.new, wrong.old, None)
        return Slip(move, entry, wrong.new, math.nan, Update(move, wrong.old, wrong.target[0], math.nan, math.nan))

    # What to say

    def _made_of(self, reading: Reading, headline: str, *remarks: str, at: Difference | None = None) -> Mirror:
        own: dict[str, Any] = {"alpha": reading.alpha, "alpha_decay": reading.decay, "epsilon": reading.epsilon}
        own |= {"n": reading.n, "visits": reading.visits}
        return self._footage.mirror(self._shared | own, headline, *remarks, at=at)

    def _agreeing(self, reading: Reading) -> Mirror:
        remarks = [_SELDOM] * (not self._trace.often)
        if reading.order != ("backward" if reading.n == WHOLE else ORDERS[0]):
            remarks.append("You make an episode's updates in another order. That is fine, but the grids drift apart.")
        remarks += self._of_cuts(reading)
        return self._made_of(
            reading, f"Every update is the textbook's {self._span}.", *remarks, *unplaced(self._verdict())
        )

    def _of_cuts(self, reading: Reading) -> list[str]:
        """The first update at a cut that the built-in makes otherwise."""
        for _, made, cut in self._trace.updates(reading) if (self._trace.moves["end"] == CUT).any() else ():
            if cut and not math.isclose(made.new, made.old + made.alpha * (made.target - made.old), rel_tol=1e-5):
                return [
                    f"Episode {self._episode(made.move)} is cut short, and the grids drift apart from there: a cut "
                    "is no end, so the built-in still counts on the next estimate. The textbook has no cuts."
                ]
        return []

    def _episode(self, move: int) -> int:
        return int(np.count_nonzero(self._trace.moves["t"][: move + 1] == 0))

    def _wrong(self, reading: Reading, slip: Slip, *remarks: str) -> Mirror:
        footage, (state, action), step = self._footage, slip.entry, int(self._rows[slip.move]) + 1
        action = -1 if footage.program.predicts else action
        name, (theirs, textbook) = entry_name(footage.mdp, state, action), apart(slip.theirs, slip.textbook)
        name = f"{name}, in one of your tables," if self._name == "double-q" else name
        if slip.update is None:
            what = f"Your {name} is {theirs}. It should have stayed {textbook}: this move does not update it."
        elif math.isnan(slip.textbook):
            old, target = figure(slip.update.old), figure(slip.update.target)
            what = f"Your {name} goes from {old} to {theirs}, which is not your step toward the target {target}."
        else:
            what = f"Your {name} is {theirs}. The textbook's is {textbook}."
            if reading.n == WHOLE and reading.order != "backward":
                remarks = ("The built-in goes through an episode from its end, so its number may differ.",)
            remarks += tuple(self._of_cuts(reading) if (self._trace.moves["end"][: slip.move] == CUT).any() else ())
        first = self._trace.often and not math.isnan(slip.textbook)
        headline = f"First wrong update{' found' * (not first)}: episode {self._episode(slip.move):,}"
        at = Difference((Moment(step), Moment(step)), state, action, slip.theirs, slip.textbook)
        return self._made_of(
            reading,
            f"{headline}, move {int(self._trace.moves['t'][slip.move]) + 1:,}.",
            what,
            *likely_cause(self._verdict()),
            *remarks,
            at=at,
        )
