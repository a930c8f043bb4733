"""Finding the next update that is worth asking about. Twins look ahead, so the run itself never holds the answer."""

import math
from collections.abc import Callable, Generator

import numpy as np

from gridlab.classroom.practice_actor import of_actor
from gridlab.classroom.practice_backups import of_backup
from gridlab.classroom.practice_exploring import asks_about_choices, of_choice, of_hope
from gridlab.classroom.practice_question import Digits, Question
from gridlab.classroom.practice_samples import of_sample
from gridlab.classroom.practice_weights import of_weight
from gridlab.classroom.teaching import teaches
from gridlab.engine.actor.learner import ActorLearner
from gridlab.engine.features.learner import LinearLearner
from gridlab.engine.planner import Improving
from gridlab.engine.process import Moment
from gridlab.engine.tape import ESTIMATED, EVALUATION, HOPED, IMPROVEMENT, blank_tape, latest_updates
from gridlab.explain import explain_update
from gridlab.runs.run import Run

FURTHEST = 2_000_000
"""The steps that one search looks ahead."""
_ROOM, _SLICE, _MOST_TRIED, _EVALUATIONS = 32_768, 0.005, 12, 3
_CHOICES_AHEAD = 100
_MOST_PASSED = 500
"""The updates that one search passes over, because they looked worth asking and make no question."""
Wanted = Callable[[np.ndarray], np.ndarray]


class Quiz:
    """The questions of one run. A sum that has been asked is not asked again."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._asked: list[complex] = []
        self._evaluations = 0
        """How many were asked in a row."""
        self._choices, self._chose = 0, False
        """How many questions were about a choice of action, and whether the last one was. Updates come in between."""

    def find(self) -> Generator[int | None, None, Question | None]:
        """Works a little at a time. Where it yields a step, the run must be brought there before it goes on."""
        algorithm = self.run.algorithm
        if asks_about_choices(self.run) and not self._chose and (question := (yield from self._choice())):
            return question
        # An evaluation takes hundreds of backups, which would keep the arrows out of reach.
        arrows = isinstance(algorithm, Improving) and self._evaluations >= _EVALUATIONS * algorithm.repeats
        last = self.run.now.step + FURTHEST
        for wanted in [_arrows] * arrows + [self._worthwhile]:
            for _ in range(_MOST_PASSED):
                if question := self._next(wanted):
                    return question
                if (step := (yield from self._scout(wanted, last))) is None:
                    break
                yield step
        return None

    def done(self, question: Question) -> None:
        self._chose = bool(question.asks)
        if question.asks:
            self._choices += 1
            return
        u = question.worked.update
        self._asked.append(_sums(np.array([u]))[0])
        self._evaluations = (self._evaluations + 1) * bool(u["form"] == EVALUATION)

    def _choice(self) -> Generator[int | None, None, Question | None]:
        twin = _ahead(self.run)
        for _ in range(_CHOICES_AHEAD):
            if twin.stopped:
                break
            twin.advance(Moment(step=twin.now.step + 1))
            if question := of_choice(twin, self._choices):
                if question.step - 1 > self.run.now.step:
                    yield question.step - 1
                return question
            yield None
        return None

    def _worthwhile(self, updates: np.ndarray) -> np.ndarray:
        fresh = teaches(updates) & ~np.isin(_sums(updates), self._asked)
        return np.where(updates["form"] == IMPROVEMENT, _arrows(updates), fresh)

    def _scout(self, wanted: Wanted, last: int) -> Generator[None, None, int | None]:
        """The step before the first such update, past the very next step and up to the `last`."""
        twin, start, stretch = _ahead(self.run), self.run.now.step, 8
        tape, longest = (
            twin.process.tape,
            max(int(2048 / twin.algorithm.effort(twin.settings, twin.task.mdp.states)), 1),
        )
        twin.advance(Moment(step=start + 1))
        while not twin.stopped and twin.now.step < last:
            seen, stretch = int(tape.head["updates"]), min(2 * stretch, longest)
            twin.advance(Moment(step=twin.now.step + stretch), _SLICE)
            updates = latest_updates(tape, seen)
            if len(found := updates["step"][wanted(updates)]):
                return max(int(found[0]) - 1, start + 1)
            yield None
        return None

    def _next(self, wanted: Wanted) -> Question | None:
        """About the very next step. If that makes several updates, they take turns at being asked."""
        after = _ahead(self.run)
        after.advance(Moment(step=self.run.now.step + 1))
        updates = latest_updates(after.process.tape)
        places = np.flatnonzero(wanted(updates))[:_MOST_TRIED]
        for place in np.roll(places, -len(self._asked)):
            if question := pose(self.run, after, updates[place]):
                if place:
                    question.story.append("Use these numbers: this move's other updates are not shown yet.")
                return question
        return None


def _arrows(updates: np.ndarray) -> np.ndarray:
    return (updates["form"] == IMPROVEMENT) & (updates["error"] != 0) & np.isfinite(updates["new"])


@np.errstate(all="ignore")
def _sums(updates: np.ndarray) -> np.ndarray:
    """What tells one sum from another."""
    return updates["old"] + 1j * updates["new"]


def _ahead(run: Run) -> Run:
    twin = run.fork()
    twin.process.tape = blank_tape(_ROOM)._replace(moves=run.process.tape.moves.copy())
    twin.process.tape.head["since"] = 0
    return twin


@np.errstate(all="ignore")
def pose(before: Run, after: Run, u: np.void) -> Question | None:
    """With as few digits as lead to the answer. None if the recorded numbers do not lead there at all."""
    told, weighted = explain_update(after, u), isinstance(after.process, LinearLearner)

    def written(more: int) -> Question | None:
        digits = Digits(more)
        if u["form"] == ESTIMATED and u["table"] == HOPED:
            return of_hope(after, u, digits)
        if isinstance(after.process, ActorLearner):
            return of_actor(after.process, u, digits)
        if weighted:
            return of_weight(before, after, u, digits)
        return of_sample(before, after, u, digits) if told.learned else of_backup(before, after, u, digits, told)

    if (exact := written(12)) is None:
        return None
    old, new = (u["old"], float(u["new"])) if math.isnan(exact.answer) else (exact.old, exact.answer)
    if not math.isclose(exact.result, new, rel_tol=1e-7, abs_tol=1e-9):
        return None
    slack = math.inf if exact.choices else 0.01 * min(abs(new), abs(new - old))
    question = next((one for one in map(written, (0, 2, 4, 8)) if one and abs(one.result - new) <= slack), exact)
    question.answer, question.step, question.worked = new, after.now.step, told
    return question
