"""Checking a student's file: trying it on small worlds, and saying what the first wrong answer shows."""

import dataclasses
import queue
import threading
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import numpy as np

from gridlab import disk
from gridlab.classroom import description
from gridlab.classroom.exercises import STARTERS
from gridlab.classroom.judges import Judge, LearningJudge, PlanningJudge
from gridlab.classroom.mistakes import RIGHT, SWAPPED
from gridlab.classroom.trials import Trial, exploring_trial, learning_trials, planning_trials
from gridlab.classroom.verdict import Verdict, aligned, numbers
from gridlab.errors import Error, counted, listing
from gridlab.own.answers import ACTION_VALUES, ACTIONS
from gridlab.own.loading import load_algorithm
from gridlab.own.messages import Attempt, Ended, Try
from gridlab.own.playback import StudentAlgorithm
from gridlab.own.supervisor import Child
from gridlab.wording import figure

SECONDS = 20.0
_MOST_YIELDS = 20_000
"""A learner may go on for as long as it is watched."""
_CHANCES_TO_EXPLORE = 3000


class _Stop(Exception):
    def __init__(self, headline: str, trial: Trial | None = None, details: str = "") -> None:
        self.headline, self.trial, self.details = headline, trial, details


def check_file(
    path: disk.FilePath,
    seconds: float = SECONDS,
    cancel: threading.Event | None = None,
    *,
    algorithm: Any = None,
    function: str | None = None,
    worlds: Any = (),
    cuts: bool = False,
) -> Verdict:
    """Try the file's function, for at most `seconds` on each world. A file that cannot be loaded raises `Error`."""
    if not seconds > 0:
        raise Error(f"The time limit must be above 0 seconds, not {seconds}.")
    algorithm = load_algorithm(path)
    if algorithm.built_in not in STARTERS:
        raise Error(f"There is no check for {algorithm.built_in}, only for {listing([*STARTERS])}.")
    with closing(_Check(algorithm, seconds, cancel or threading.Event())) as check:
        try:
            found = dataclasses.replace(check.verdict(), algorithm=algorithm.built_in, worlds=(True,) * len(worlds))
            return dataclasses.replace(found, parts=(found,))
        except _Stop as stop:
            parts = [stop.headline, stop.details, *(_setting(algorithm, stop.trial) if stop.trial else ())]
            return Verdict(False, "\n\n".join(filter(None, parts)), stop.trial.world if stop.trial else None)


class _Check:
    def __init__(self, algorithm: StudentAlgorithm, seconds: float, cancel: threading.Event) -> None:
        self._algorithm, self._seconds, self._cancel = algorithm, seconds, cancel
        self._learns, self._function = algorithm.learns, algorithm.program.function
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._child = Child(algorithm.path.name, self._replies.put)

    def close(self) -> None:
        self._child.close()

    def verdict(self) -> Verdict:
        control = self._algorithm.kind == "control"
        trials = learning_trials(control) if self._learns else planning_trials()
        kind: type[Judge] = LearningJudge if self._learns else PlanningJudge
        judges = (kind(self._algorithm, one, self._try) for one in trials)
        passed: list[Judge] = []
        for judge in judges:
            if (wrong := judge.wrong()).any():
                return _failure(judge, wrong, self._cause(judge, passed, judges))
            passed.append(judge)
        for judge in passed:
            if judge.answer.stray:
                raise _Stop(f"Failed: {judge.answer.stray}", judge.trial)
        if control:
            self._require_exploring(episodes=len(passed[0].attempt.moves))
        return Verdict(True, f"Passed: {self._function} is right on all {len(trials) + control} worlds.")

    def _try(self, trial: Trial, seed: int) -> Attempt:
        self._child.send(Try(self._algorithm.program, trial.scene(seed), _MOST_YIELDS if self._learns else None))
        reply = self._await(trial)
        if isinstance(reply, Ended):
            raise _Stop(f"Failed: {reply.failure}", trial, reply.traceback if "\n" in reply.traceback else "")
        if reply.answer.form == ACTIONS and self._algorithm.predicts:
            raise _Stop(f"Failed: {self._function} gives actions, but its task is to find the policy's values.")
        if self._learns and not len(reply.moves):
            raise _Stop(f"Failed: {self._function} makes no move. It must learn from env.reset() and env.step(a).")
        return reply

    def _await(self, trial: Trial) -> Attempt | Ended:
        deadline = time.monotonic() + self._seconds
        while not self._cancel.is_set():
            try:
                return self._replies.get(timeout=0.02)
            except queue.Empty:
                if time.monotonic() > deadline:
                    hint = (
                        "Does every episode end, and are there not too many?" if self._learns else "Do its loops end?"
                    )
                    limit = f"{self._seconds:g} second{'s' * (self._seconds != 1)}"
                    raise _Stop(f"Failed: {self._function} did not finish within {limit}. {hint}", trial) from None
        raise _Stop("The check was cancelled.")

    def _cause(self, shown: Judge, passed: list[Judge], later: Iterator[Judge]) -> str:
        """A mistake that gives the numbers of the world that is shown. Other worlds decide between several."""
        if shown.matches(RIGHT, shown.attempt.swapped):
            return SWAPPED
        suspects = [mistake for mistake in shown.mistakes() if shown.matches(mistake, shown.answer)]
        # Many mistakes lead to the same few arrows, so actions are evidence only if they fit everywhere.
        strict = shown.answer.form == ACTIONS
        self._seconds = min(self._seconds, 3)
        try:
            for group in (passed, later):
                for judge in group:
                    fitting = [mistake for mistake in suspects if judge.matches(mistake, judge.answer)]
                    suspects = fitting if fitting or strict else suspects
                    if len({mistake.cause for mistake in suspects}) <= (not strict):
                        return suspects[0].cause if suspects else ""
        except _Stop:
            if strict:
                return ""
        return "" if strict and len({mistake.cause for mistake in suspects}) > 1 else suspects[0].cause

    def _require_exploring(self, episodes: int) -> None:
        """Even at ε = 0.01, so many moves without a second action would be a chance of one in millions."""
        trial = exploring_trial(max(_CHANCES_TO_EXPLORE // episodes, 5))
        for seed in (0, 2, 4):
            choices = self._try(trial, seed).moves[:, :2]
            if len(np.unique(choices[4:], axis=0)) > 2:  # more than one in each cell, after the first ties
                return
        why = "In each cell it kept to one action, so it can never learn what the other is worth."
        raise _Stop(f"Failed: {self._function} never explored in {counted(len(choices), 'move')}.", trial, why)


def _setting(algorithm: StudentAlgorithm, trial: Trial) -> list[str]:
    """The world, so that a person can work it through."""
    world = trial.world
    lines = [f"{name}: {what}." for name, what in description.legend(world)] + description.rules(world, world.gamma)
    if trial.cut:
        lines.append(f"Each episode is cut after {counted(trial.cut, 'move')}.")
    parts = [aligned(f"The world “{world.name}”", description.map_words(world)), "\n".join(lines)]
    if algorithm.predicts and len(world.actions) > 1:
        parts.append(aligned("The policy", description.arrow_words(world, trial.task.policy("painted"))))
    return parts


def _failure(judge: Judge, wrong: np.ndarray, cause: str) -> Verdict:
    mdp, answer, world, function = judge.mdp, judge.answer, judge.trial.world, judge.algorithm.program.function
    values = judge.values(answer)
    with np.errstate(all="ignore"):
        state = int(np.where(wrong, np.nan_to_num(np.abs(values - judge.truth.V), nan=np.inf), -1).argmax())
    expected, actual, where = float(judge.truth.V[state]), float(values[state]), mdp.label(state)
    gives = f"gives {figure(actual) if not np.isnan(actual) else 'NaN'}"
    if not answer.given[state].any():
        gives = "gives nothing for it"
    elif answer.form == ACTIONS:
        gives = f"goes {mdp.actions[int(answer.table[state])]} there, and earns {figure(actual)}"
    elif answer.form == ACTION_VALUES:
        counts = 1 if judge.policy is None else judge.policy[state] > 0
        action = int(np.nan_to_num(np.abs(answer.table - judge.truth.Q)[state] * counts, nan=np.inf).argmax())
        expected, actual = float(judge.truth.Q[state, action]), float(answer.table[state, action])
        gives, where = f"gives {figure(actual)}", f"going {mdp.actions[action]} in {where}"
    if cause:
        hint = f"Likely cause: {cause}"
    elif isinstance(judge, LearningJudge):
        hint = "No known mistake gives these numbers. If the update is right, it needs more episodes or larger steps."
    else:
        hint = "No known mistake gives these numbers. Work this cell out by hand, and compare."
    parts = [
        f"Failed: on “{world.name}”, {where} is worth {figure(expected)}, but {function} {gives}.",
        hint,
        *_setting(judge.algorithm, judge.trial),
        aligned("True values", numbers(mdp.laid_out(judge.truth.V), wrong.reshape(mdp.shape))),
        aligned("Yours", numbers(mdp.laid_out(values), wrong.reshape(mdp.shape))),
    ]
    return Verdict(False, "\n\n".join(parts), world, mdp.space.coordinates(state), expected, actual, cause)
