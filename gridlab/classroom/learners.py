"""Judging a learner: each of its updates must fit the textbook's rule, and no known mistake may fit them too."""

import ast
import contextlib
import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridlab.classroom import choices, takes
from gridlab.classroom.examiner import Examiner, Failed
from gridlab.classroom.following import Film, Fit, StepSize, follow
from gridlab.classroom.mistakes import SWAPPED
from gridlab.classroom.rules import RECOUNTED, WHOLE, Rule, mistaken_rules, right_rules
from gridlab.classroom.takes import EPISODES, Subject, Take, main_table, misreported
from gridlab.classroom.trials import PARKING, Trial, learning_trials
from gridlab.classroom.wrong_updates import CLEARED, reported, unknown_mistake
from gridlab.errors import counted
from gridlab.mdp.dynamics import CUT
from gridlab.own.names import ACTION_VALUES, POLICY, VALUES
from gridlab.wording import figure

_ENOUGH = 20
"""Updates that could have been found wrong."""
_MOST_MOVES = 15_000
"""On a lecturer's world, where right code may wander for a long time, or for ever if it waits for a terminal."""


class _Reading(NamedTuple):
    """One way to understand what it did on a world."""

    take: Take
    subject: Subject
    film: Film
    rule: Rule
    fit: Fit


def _counts_by_state(reading: _Reading) -> bool:
    """Whether every step is 1/N(s), where a mean needs 1/N(s, a)."""
    visits, fits = Counter[int](), []
    for episode in reading.film.episodes:
        pairs = [*zip(episode.states, episode.actions, strict=False)]
        visits.update(s for s, _ in (set(pairs) if reading.rule.visits == "first" else pairs))
        for t, (s, _) in enumerate(pairs):
            if (step := reading.fit.steps.get((episode.number, t))) and episode.states.count(s) == 1:
                fits.append(step[1] <= 1 / visits[s] <= step[2])
    return len(fits) >= _ENOUGH and all(fits)


class Learning:
    def __init__(self, examiner: Examiner, cuts: bool) -> None:
        self._examiner, self._cuts, self._program = examiner, cuts, examiner.program
        self._title, self._pairs = examiner.program.title, examiner.program.algorithm == "double-q"
        self._right: _Reading | None = None
        self._lasting: Failed | None = None
        """A fault that it has on any world, and that its updates there would not show."""
        self._beyond_updates = False
        """Whether its step sizes and its choice of actions have been looked at."""
        self.remarks: list[str] = []

    def examine(self) -> str:
        """Raises `Failed`, or returns what has been shown."""
        examiner, (one, other) = self._examiner, learning_trials()
        take = takes.watched(examiner, one, parked=True)
        with self._on_any_world():
            self._require_whole_episodes(take)
        self._right = right = self._judge(*self._subjects(take))
        second = takes.watched(examiner, other) if right.subject.names else takes.repeated(examiner, other)
        readings = [right, self._judge(second, [right.subject])]
        self._beyond_updates = True
        with self._on_any_world():
            self._require_sound_steps(right)
            self.remarks += filter(None, [self._require_sound_choices(right)])
        self._require_evidence(readings)
        self._judge_cuts(right)
        return f"is right in all {sum(one.fit.tested for one in readings):,} updates that were tested"

    def examine_on(self, trial: Trial) -> None:
        """On a world with loops, only a constant step size lets every update be tested."""
        if self._lasting:
            raise self._lasting
        take = takes.watched(self._examiner, trial._replace(cut=None), 30, most_moves=_MOST_MOVES)
        subjects = [self._right.subject] if self._right else list(take.subjects(self._program.predicts, self._pairs))
        if not subjects:
            raise self._unseen()
        alpha = self._right and self._right.fit.constant
        here = self._judge(take, subjects, alpha, loops=bool(self._right)) if subjects[0].names else None
        reading = here if here and here.fit.tested else self._right
        if not reading:
            raise Failed(f"on “{trial.world.name}”, too few updates of {self._title} can be tested.", "", "evidence")
        if not self._beyond_updates:  # a wrong update that has no effect here ended the examination before that
            self._beyond_updates = True
            with contextlib.suppress(Failed), self._on_any_world():
                for table in range(reading.film.tables):
                    self._require_sound_size(reading, table)
                self._require_sound_choices(reading)
        if self._lasting:
            raise self._lasting

    @contextlib.contextmanager
    def _on_any_world(self) -> Iterator[None]:
        """What fails in here is no matter of the world, unless the code crashed or showed too little."""
        try:
            yield
        except Failed as failure:
            if failure.topic not in ("error", "time", "evidence"):
                self._lasting = failure
            raise

    def _require_sound_choices(self, right: _Reading) -> str:
        """Returns a remark."""
        if not self._program.predicts:
            choices.require_exploring(self._examiner)
            return choices.require_preferring(self._examiner, right.subject)
        if not self._examiner.convention.knows_policy:
            return "It takes no policy, so it was judged on the moves that it chose itself."
        choices.require_policy(right.take, self._title)
        return ""

    # Finding its table

    def _require_whole_episodes(self, take: Take) -> None:
        moves, title = take.attempt.moves, self._title
        if not len(moves):
            cause = "Its loop over an episode's moves is missing, or never begins."
            raise Failed(f"{title} makes no move. It must learn from env.reset() and env.step(a).", cause, "stopping")
        if take.attempt.stray:
            raise Failed(take.attempt.stray, SWAPPED, "result", take.trial)
        played = int(np.count_nonzero(moves["t"] == 0))
        due = EPISODES if self._program.parameter("episodes") else min(self._examiner.given("episodes") or 0, EPISODES)
        if played < due / 2:
            cause = "It stops too soon, and so few moves are no evidence. Look at how far the return is indented."
            raise Failed(f"{title} plays {counted(played, 'episode')}, and should play more.", cause, "stopping")
        if played < 5:
            headline = f"{title} cannot be told from a wrong one in {counted(played, 'episode')}."
            raise Failed(headline, "There are too few updates to judge by. Let it play more episodes.", "evidence")
        if np.count_nonzero(moves["end"] == CUT) > played / 3:
            cause = "It calls reset() before the episode is over. Look at the test of the inner loop."
            raise Failed(f"{title} leaves its episodes before they end.", cause, "stopping", take.trial)

    def _subjects(self, take: Take) -> tuple[Take, list[Subject]]:
        """Those that end as what it returns."""
        predicts, answer, last = self._program.predicts, take.attempt.answer, take.attempt.film[-1]
        if predicts and all(table.form == POLICY for table in answer):
            raise Failed(f"{self._title} gives actions, but its task is to find the policy's values.", "", "result")
        subjects = list(take.subjects(predicts, self._pairs))
        faults = {one: misreported(answer, one.tables(last), take.policy if predicts else None) for one in subjects}
        if returned := [subject for subject in subjects if not faults[subject]]:
            return take, returned
        fits = (reading.fit for reading in self._readings(take, subjects))
        if any(not fit.wrong and fit.tested > _ENOUGH and (fit.constant or 0) < 0.99 for fit in fits):
            if not self._program.function:  # a script gives nothing, and may begin further runs with a fresh table
                return take, subjects
            name, form, *_ = next(filter(None, faults.values()))
            other = f"It returns something else{f' as {name}' if name else ''}."
            cause = "The policy is not greedy in its table." if form == POLICY else other
            does = "does" if form == POLICY else "do"
            headline = f"{self._title} learns rightly, but the {form} that it gives {does} not follow from its table."
            self._lasting = Failed(headline, cause, "policy" if form == POLICY else "result", take.trial)
            raise self._lasting
        main = main_table(answer, predicts)
        at_first = (table.numbers for table in take.attempt.film[0] if main and table.form == main.form)
        unchanged = main and not subjects and any(np.array_equal(main.numbers, table) for table in at_first)
        if main and (unchanged or not main.numbers.any()):
            raise self._idle(take, bool(main.numbers.any()))
        if main and not subjects and not main.numbers[:PARKING].any():  # only the very last episode has left a mark
            raise Failed(f"{self._title} keeps nothing of its earlier episodes.", CLEARED, "entry", take.trial)
        own = [one for one in subjects if main and one.names == (main.name,)]
        if own and all(one.fit.wrong and one.fit.wrong.kind == "stray" for one in self._readings(take, own)):
            return take, own  # it changed other states while it was parked, and would do so in every repeat
        if main and sum(table.form == main.form for table in answer) > self._pairs:
            return takes.repeated(self._examiner, take.trial), [Subject(main.form, ())]
        if not subjects:
            raise self._unseen()
        return take, subjects

    def _idle(self, take: Take, had_values: bool) -> Failed:
        """From other start values, a missing update can be told from one that no reward enters."""
        cause = f"Every value is {'as it began' if had_values else 'still 0'}: the update is missing, or its result is "
        cause, topic = cause + "never stored.", "entry"
        stirred = takes.watched(self._examiner, take.trial, stirred=True)
        if subjects := list(stirred.subjects(self._program.predicts, self._pairs)):
            found = self._failure([one for one in self._readings(stirred, subjects) if one.fit.wrong])
            cause, topic = f"Every value is still 0, as no reward reaches the table. {found.cause}", found.topic
        headline = f"{self._title} learns nothing in {counted(len(take.attempt.film) - 1, 'episode')}."
        return Failed(headline, cause.strip(), topic, take.trial, actual=0)

    def _unseen(self) -> Failed:
        wanted = "both of its tables" if self._pairs else f"its {VALUES if self._program.predicts else ACTION_VALUES}"
        headline = f"{self._title} cannot be told from a wrong one, since GridLab does not see {wanted} change."
        hint = " They must be two: after Q2 = Q1, both names are of one table." * self._pairs
        return Failed(headline, f"There is too little to judge by. Learn and return {wanted}.{hint}", "evidence")

    # Its updates

    def _readings(
        self, take: Take, subjects: list[Subject], alpha: float | None = None, loops: bool = False
    ) -> Iterator[_Reading]:
        for subject in subjects:
            blanks = any(it and not it.given.all() for frame in take.attempt.film for it in subject.tables(frame))
            for one in dict.fromkeys([subject, *[subject._replace(blank=math.nan)] * blanks]):
                film = take.film(one)
                for rule in self._rules(take, film):
                    yield _Reading(take, one, film, rule, follow(film, rule, alpha=alpha, loops=loops))

    def _rules(self, take: Take, film: Film) -> list[Rule]:
        told = self._program.parameter("n") or self._examiner.numbers
        rules = right_rules(self._program.algorithm, film.width > 1, [3] if told else range(2, 10))
        if self._right:
            known = self._right.rule
            rules = [one for one in rules if (one.n, one.visits) == (known.n, known.visits)]
        return list(self._expectations(take, film, rules[0])) if rules[0].look == "expected" else rules

    def _expectations(self, take: Take, film: Film, rule: Rule) -> Iterator[Rule]:
        """Expected SARSA's, under each ε that it may have used and that agrees with how often it explored."""
        seen, episodes = take.attempt.chances, (take.attempt.moves["t"] == 0).cumsum()
        named = {name: [one.get(name, 0.0) for one in seen] for name in (seen[len(seen) // 2] if seen else ())}
        series = [shifted for name, one in named.items() for shifted in (one, one[1:])]
        for temperatures in (named[name] for name in named if "tau" in name.lower() or "temp" in name.lower()):
            yield rule.but(look="softmax", chances=temperatures)
        if not named:
            written = (node.value for node in ast.walk(self._examiner.outline.tree) if isinstance(node, ast.Constant))
            series = [[number] for number in set(written) if isinstance(number, float)]
        series += [(1 / (episodes + more)).tolist() for more in (0, 1)] + [[self._examiner.given("epsilon") or 0.1]]
        greedy = [(one.first_move + t, it) for one in film.episodes for t, it in enumerate(film.greedy(one))]
        moves, explored = [move for move, it in greedy if it is not None], sum(it is False for _, it in greedy)
        found = False
        for chances in dict.fromkeys(map(tuple, series)):
            for look, share in (("expected", 1 - 1 / film.width), ("among others", 1)):
                due = share * np.take(chances, moves, mode="clip").sum() if chances and moves else 0
                if 0 < max(chances, default=0) <= 1 and abs(explored - due) < 5 * math.sqrt(due) + 2:
                    found = True
                    yield rule.but(look=look, chances=chances)
        if not found:
            yield rule.but(chances=[min(max(explored / max(len(moves), 1) / 0.75, 0.01), 1)])

    def _judge(self, take: Take, subjects: list[Subject], alpha: float | None = None, loops: bool = False) -> _Reading:
        wrong: list[_Reading] = []
        for reading in self._readings(take, subjects, alpha, loops):
            if not reading.fit.wrong and (reading.fit.tested >= _ENOUGH or not wrong):
                return reading
            wrong += [reading] * bool(reading.fit.wrong)
        raise self._failure(wrong)

    def _failure(self, readings: list[_Reading]) -> Failed:
        """Name the first known mistake that gives all of its updates."""
        if not readings:
            return self._unseen()
        likely = [one for one in readings if one.subject.names == readings[0].subject.names]
        likely = sorted(likely, key=lambda one: one.fit.held, reverse=True)[:6]
        for one in likely if self._pairs else ():  # often only one of the two branches is wrong
            one.film.judged = one.fit.wrong.entry[0] // one.film.rows  # type: ignore[union-attr]
        lists = [[(one, rule) for rule in mistaken_rules(one.rule, one.film.width > 1)] for one in likely]
        for reading, mistake in (
            mistakes[k] for k in range(max(map(len, lists))) for mistakes in lists if mistakes[k:]
        ):
            fit = follow(reading.film, mistake)
            if not fit.wrong and fit.tested >= _ENOUGH:
                return self._reported(reading, fit.size, mistake.cause, mistake.topic)
        best = likely[0]
        return self._reported(
            best, best.fit.size, *unknown_mistake(best.film, best.rule, self._examiner.given("alpha"))
        )

    def _reported(self, reading: _Reading, alpha: StepSize | None, cause: str, topic: str) -> Failed:
        """With the step size known, the very first wrong update can be shown."""
        wrong = (follow(reading.film, reading.rule, alpha=alpha).wrong if alpha else None) or reading.fit.wrong
        assert wrong
        return reported(wrong, reading.film, reading.take.trial, self._examiner, cause, topic)

    def _require_sound_size(self, right: _Reading, table: int) -> None:
        title, alpha = self._title, self._examiner.given("alpha")
        fit = Fit(steps={key: step for key, step in right.fit.steps.items() if step[0][0] // right.film.rows == table})
        constant = fit.constant if len(fit.steps) > 2 * len({entry for entry, _, _ in fit.steps.values()}) else None
        if constant and constant > 0.999:
            cause = "There is no step size: each target replaces the estimate."
            cause += f" {RECOUNTED}" * (right.rule.n == WHOLE and not alpha)
            raise Failed(f"{title} moves each estimate all the way to its target.", cause, "step", right.take.trial)
        if constant and alpha and abs(constant - alpha) > 1e-3 + right.film.grain:
            swapped = abs(constant - (1 - alpha)) < 1e-3
            if swapped or (self._program.parameter("alpha") and self._examiner.steady("alpha")):
                cause = (
                    "α and 1 − α have changed places." if swapped else "The step size is not the α that it is given."
                )
                headline = f"{title} takes steps of {figure(constant)}, although α is {figure(alpha)}."
                raise Failed(headline, cause, "step", right.take.trial)

    def _require_sound_steps(self, right: _Reading) -> None:
        fit, title = right.fit, self._title
        for table in range(right.film.tables):  # only one of two may have the mistake
            self._require_sound_size(right, table)
        if self._program.algorithm == "mc-control" and _counts_by_state(right):
            cause = "The visits are counted by state. Count them for each state and action: N(s, a)."
            raise Failed(f"{title} does not average the returns of each action.", cause, "step", right.take.trial)
        seconds = sum(entry[0] >= right.film.rows for entry, _, _ in fit.steps.values()) / max(len(fit.steps), 1)
        if self._pairs and not 0.2 < seconds < 0.8:
            cause = "One table gets nearly all the updates. A fair coin should choose between them."
            raise Failed(f"{title} does not learn both tables.", cause, "entry", right.take.trial)

    def _require_evidence(self, readings: list[_Reading]) -> None:
        lists = (mistaken_rules(one.rule, one.film.width > 1) for one in readings)
        played = counted(sum(len(one.film.episodes) for one in readings), "episode")
        headline = f"{self._title} cannot be told from a wrong one in the {played} that it played."
        if sum(one.fit.tested for one in readings) < _ENOUGH:
            raise Failed(headline, "There are too few updates to judge by. Let it play more episodes.", "evidence")
        for same in zip(*lists, strict=False):
            fits = (follow(one.film, mistake) for one, mistake in zip(readings, same, strict=True))
            if not same[0].loose and not any(fit.wrong for fit in fits):
                cause = f"There is too little to judge by: more episodes may rule out this mistake. {same[0].cause}"
                raise Failed(headline, cause, "evidence")

    def _judge_cuts(self, right: _Reading) -> None:
        """The textbook's episodes are never cut, so this is a remark unless an assignment asks for it."""
        trial, cause = right.take.trial._replace(cut=3), "It goes wrong when an episode is cut (truncated)."
        if not (right.subject.names or self._cuts):
            return
        with contextlib.suppress(Failed):
            examiner = self._examiner
            take = (
                takes.watched(examiner, trial, 40, seconds=2)
                if right.subject.names
                else takes.repeated(examiner, trial)
            )
            film = take.film(right.subject)
            if take.attempt.overruns:
                cause = "It plays on after an episode is cut (truncated)."
            elif any(not follow(film, rule, cuts=True).wrong for rule in self._rules(take, film)):
                return
            elif not any(episode.changed for episode in film.episodes if not episode.finished):
                cause = "Episodes that are cut are thrown away. Learn from them, with the estimate for what is missing."
            else:
                cause = (
                    "A cut is taken for an end. When a time limit stops an episode (truncated), the estimate for "
                    "where it stopped stands in for the rewards that are missing."
                )
        if self._cuts:
            raise Failed(f"{self._title} does not handle episodes that are cut short.", cause, "target", trial)
        self.remarks.append(cause)
