"""Practice on the worker. The runs wait one step before the update that is asked, and frames leave out the truth."""

import math
from collections.abc import Callable, Generator
from dataclasses import replace

import numpy as np

from gridlab.classroom.practice import FURTHEST, Quiz
from gridlab.classroom.practice_question import Question
from gridlab.explain.explanation import Explanation
from gridlab.explain.linear import rule_of
from gridlab.gui.engine.frame import Frame
from gridlab.gui.engine.lab import Lab
from gridlab.gui.engine.reporter import Reporter
from gridlab.runs.run import Run
from gridlab.runs.snapshot import Snapshot

HIDING = ("seeking", "asking")
_OWN_CODE = "Your own code has no single updates to ask about. Practise with a built-in algorithm."


class PracticeLab(Lab):
    def __init__(self, check: Callable[[], None]) -> None:
        super().__init__(check)
        self.phase = self.why_idle = ""
        self.question: Question | None = None
        self.selected: int | None = None
        """What was selected when the answer came. Only a newer selection takes Explain away from the answer."""
        self.lesson_asks = ""
        """What a lesson's open question waits for, if there is one."""
        self._quiz: Quiz | None = None
        self._search: Generator[int | None, None, Question | None] | None = None

    def practise(self, on: bool) -> None:
        """Also asks for the next question."""
        if on and self.playing:
            self.pause()
        self._quiz = self._quiz if on else None
        self._enter("seeking" if on else "")

    def ask_in_lesson(self, kind: str) -> None:
        self.lesson_asks, self.changed = kind, True

    def reveal(self, question: Question) -> None:
        if self.phase == "asking" and question is self.question and self._quiz:
            self._quiz.done(question)
            self.selected = self.look.state
            self._enter("shown", question)
            self.go_to_step(question.step)

    def _enter(self, phase: str, question: Question | None = None, why: str = "") -> None:
        self.phase, self.question, self.why_idle, self._search, self.changed = phase, question, why, None, True

    def _notice(self, event: str) -> None:
        """Whoever moves the run wants to see it there, so the next question waits until it is asked for."""
        if event == "moved":
            self._quiz = None
        if self.phase:
            asks = event == "reset" or (event == "changed" and self.phase in (*HIDING, "idle"))
            self._enter("seeking" if asks else "watching")

    @property
    def working(self) -> bool:
        return super().working or self.phase == "seeking"

    def work(self) -> None:
        super().work()
        if self.phase != "seeking" or self.playing or self._target:
            return
        if (run := self.active) is None or self.refusal:
            return self._enter("idle", why="There is nothing to ask until the algorithm can run.")
        if not all(one.algorithm.recorded for one in self.runs):
            return self._enter("idle", why=_OWN_CODE)
        if self._quiz is None or self._quiz.run is not run:
            self._quiz = Quiz(run)
        search, self._search = self._search or self._quiz.find(), None  # one that is broken off begins again
        try:
            if (step := next(search)) is not None:
                self.go_to_step(step)
            self._search = search
        except StopIteration as end:
            self._enter("asking", end.value) if end.value else self._enter("idle", why=_nothing_more(run))


def _nothing_more(run: Run) -> str:
    if run.stopped:
        return "The run has come to its end. Start over, or change the world or the algorithm."
    return (
        f"No update that teaches anything new was found, in a search of up to {FURTHEST:,} {run.units[0]}s. "
        "Start over, or change the world or the algorithm."
    )


class PracticeReporter(Reporter):
    _lab: PracticeLab

    def frame(self) -> Frame:
        lab, frame = self._lab, super().frame()
        frame.practice, frame.question, frame.why_idle = lab.phase, lab.question, lab.why_idle
        if lab.phase in HIDING and lab.active:
            frame.explanation = lab.question.posed() if lab.question else Explanation("", rule_of(lab.active))
            frame.selected_q, frame.stories = None, {n: it for n, it in frame.stories.items() if it is frame.story}
            self._hide_the_truth(frame)
        elif lab.question and lab.look.state in (None, lab.question.state, lab.selected):
            frame.explanation = lab.question.worked
        # A lesson's question may be about these two views, so they stay whole.
        if lab.lesson_asks and not lab.look.exact and lab.look.view != "error":
            self._hide_the_truth(frame)
            frame.shots = [_without_truth(shot, lab.lesson_asks == "number") for shot in frame.shots]
        return frame

    def _hide_the_truth(self, frame: Frame) -> None:
        """In the notes and the plots."""
        frame.verdict, frame.diagnoses = "", [self._lab.refusal] if self._lab.refusal else []
        frame.tracks = [
            replace(track, expected=None, earned=track.earned and track.earned._replace(levels={}))
            for track in frame.tracks
        ]
        active = next((name for name, story in frame.stories.items() if story is frame.story), "")
        frame.stories = {name: replace(story, truth=math.nan) for name, story in frame.stories.items()}
        frame.story = frame.stories.get(active)

    def _current_shots(self) -> list[Snapshot]:
        """The truth, or another run, may well hold the very number that is asked for."""
        lab, shots = self._lab, super()._current_shots()
        if lab.phase not in HIDING or not (run := lab.active):
            return shots
        own = None if lab.look.exact else shots[lab.runs.index(run)]
        return [_veiled(shot, run, lab.question) if shot is own else Snapshot(shot.problem, shot.mdp) for shot in shots]


def _without_truth(shot: Snapshot, or_route: bool = True) -> Snapshot:
    """A route tells what it truly earns."""
    return replace(shot, truth=None, route=None, found=False) if or_route else replace(shot, truth=None)


def _veiled(shot: Snapshot, run: Run, question: Question | None) -> Snapshot:
    """A planner's action values look one step ahead, and so do its arrows unless it holds a policy."""
    shot = _without_truth(shot)
    if run.algorithm.learns and run.algorithm.recorded and run.process.algorithm.returns:
        return replace(shot, trail=None)  # its rewards are shown added up
    if run.algorithm.learns or question is None:
        return shot

    def without(table: np.ndarray | None, blank: float) -> np.ndarray | None:
        if table is not None:
            table = table.copy()
            table[question.state] = blank
        return table

    shot = replace(shot, q=without(shot.q, math.nan))
    held = run.algorithm.predicts or "policy" in run.algorithm.estimates
    return shot if held else replace(shot, best=without(shot.best, False), policy=without(shot.policy, 0))
