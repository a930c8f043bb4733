"""Getting a learner's table after each episode: by watching it, or else by running it again and again."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from gridlab.classroom.examiner import Examiner, Failed
from gridlab.classroom.following import Film
from gridlab.classroom.trials import PARKING, Trial
from gridlab.own.answers import Table, first
from gridlab.own.messages import Attempt
from gridlab.own.names import ACTION_VALUES, POLICY, VALUES

EPISODES = 100
_REPEATS = range(8, 48)
"""The numbers of episodes after which a function that cannot be watched is brought to its end."""


class Subject(NamedTuple):
    """The variable that holds its table, or both of them. Without a name, it is what the function returns."""

    form: str
    names: tuple[str, ...]
    blank: float = 0.0
    """0 takes an entry that the table does not have yet at its default. NaN passes over what depends on one."""

    def tables(self, held: list[Table]) -> list[Table | None]:
        if not self.names:
            return [table for table in held if table.form == self.form][:2]  # type: ignore[return-value]
        return [next((it for it in held if (it.name, it.form) == (name, self.form)), None) for name in self.names]


class Take(NamedTuple):
    """A function on one world, with what it held before each episode and after the last."""

    trial: Trial
    attempt: Attempt
    policy: np.ndarray

    def film(self, subject: Subject) -> Film:
        mdp, held = self.trial.task.mdp, [subject.tables(frame) for frame in self.attempt.film]
        width = len(mdp.actions) if subject.form == ACTION_VALUES else 1
        frames = np.full((len(held), max(map(len, held)), mdp.states, width), np.nan)
        for frame, tables in zip(frames, held, strict=True):
            for place, table in enumerate(tables):
                if table:  # a NaN of its own is no blank
                    known = np.where(np.isnan(table.numbers), np.inf, table.numbers)
                    frame[place] = np.where(table.given, known, known + subject.blank).reshape(-1, width)
        if not subject.names:  # it went on learning there
            frames[:, :, PARKING] = np.nan
        return Film(frames, self.attempt.moves, mdp.gamma, self.policy)

    def subjects(self, predicts: bool, pairs: bool) -> Iterator[Subject]:
        """The variables that changed in several episodes, the likeliest first."""
        for form in (VALUES, ACTION_VALUES)[not predicts :]:
            names = [table.name for table in self.attempt.film[-1] if table.form == form][:8]
            pasts = {self._past(Subject(form, (name,))): name for name in names[::-1]}  # two names may be of one table
            names = [name for name in names if name in pasts.values()]
            moving = [name for past, name in pasts.items() if len(set(past)) >= min(3, len(past))]
            moving.sort(key=names.index)
            groups = [*itertools.combinations(moving, 2), *itertools.permutations(names, 2)] if pairs else ()
            chosen = dict.fromkeys(group for group in groups if group[0] in moving) if pairs else zip(moving)
            yield from (Subject(form, group) for group in chosen)

    def _past(self, subject: Subject) -> tuple[bytes, ...]:
        return tuple(table.numbers.tobytes() for frame in self.attempt.film for table in subject.tables(frame) if table)


def watched(examiner: Examiner, trial: Trial, episodes: int = EPISODES, parked: bool = False, **more: Any) -> Take:
    """If `parked`, the function also comes to its end, so that what it returns can be seen."""
    how: dict[str, Any] = {"episodes": episodes, "parking": PARKING if parked else None, "filmed": True}
    return Take(trial, examiner.attempt(trial, 0, episodes + 2, **how, **more), trial.scene(examiner.convention).policy)


def repeated(examiner: Examiner, trial: Trial) -> Take:
    """Each run has the same seed, and so begins like the next."""
    film: list[list[Table]] = [[] for _ in range(_REPEATS.stop)]
    last = examiner.attempt(trial, 0, _REPEATS.stop + 2, episodes=_REPEATS.stop, parking=PARKING)
    for episodes in _REPEATS:
        with contextlib.suppress(Failed):  # it may divide by the count of a state that it has not seen yet
            attempt = examiner.attempt(trial, 0, _REPEATS.stop + 2, episodes=episodes, parking=PARKING)
            if np.array_equal(attempt.moves, last.moves[: len(attempt.moves)]):
                film[episodes] = attempt.answer
    return Take(trial, last._replace(film=[*film, last.answer]), trial.scene(examiner.convention).policy)


@np.errstate(all="ignore")
def misreported(answer: list[Table], learned: list[Table | None], policy: np.ndarray | None) -> Table | None:
    """A table of the answer that does not follow from what was learned. `policy` is the one that it evaluates."""
    own = [table.numbers[:PARKING] for table in learned if table]
    seen = np.logical_or.reduce([table.given[:PARKING] for table in learned if table])
    own += [sum(own) / 2, sum(own)] * (len(own) == 2)  # type: ignore[list-item]
    for table in answer:
        given = table.numbers[:PARKING]
        if table.form == POLICY and policy is None:
            chosen, masked = given == given.max(1, keepdims=True), [np.where(seen, it, -np.inf) for it in own]
            best = (it >= it.max(1, keepdims=True) - 1e-9 for it in own + masked)
            fits = any((one | ~chosen | ~seen.any(1, keepdims=True)).all() for one in best)
        elif table.form == POLICY or (table.form == ACTION_VALUES and own[0].ndim == 1):
            fits = policy is not None
        else:
            if table.form == VALUES and own[0].ndim == 2:
                same = [it.max(1) if policy is None else (it * policy[:PARKING]).sum(1) for it in own]
                same = [np.where(seen.any(1) | table.given[:PARKING], it, given) for it in same]
            else:
                same = [np.where(seen, it, given) for it in own]
            fits = any(np.allclose(given, it, atol=0.006, equal_nan=True) for it in same)
        if not fits:
            return table
    return None


def main_table(answer: list[Table], predicts: bool) -> Table | None:
    return (first(answer, VALUES) if predicts else None) or first(answer, ACTION_VALUES)
