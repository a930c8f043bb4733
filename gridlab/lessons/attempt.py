"""One go at one step: whether what a student does or answers is what it waits for."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gridlab.answers import read_answer
from gridlab.engine.settings import LIMITS
from gridlab.engine.tape import BY_HAND
from gridlab.errors import Error
from gridlab.experiments.scenes import asked_world, rules_among
from gridlab.experiments.steps import Step
from gridlab.mdp.dynamics import FINISHED
from gridlab.numbers import Number, read_number
from gridlab.runs.choice import Choice
from gridlab.wording import exactly, figure

_STRAYED = "The screen is no longer as this step needs it."


class Seen(NamedTuple):
    """What is on the screen."""

    world: Any
    choices: Sequence[Choice]
    position: int = 0
    """In the step's unit."""
    stopped: bool = False
    state: int | None = None
    """The selected one."""
    trail: np.ndarray | None = None
    """The moves of the latest episode."""
    working: bool = False
    """Whether the run is on its way."""


class Attempt:
    """`world` and `choices` are those of the step's scene. `reply` is in a lesson's marks, like its words."""

    def __init__(self, step: Step, world: Any, choices: Sequence[Choice]) -> None:
        self.step, self.world, self.asked = step, world, asked_world(world, step)
        self.rules = rules_among(world, step.set)
        self.settings = {name: value for name, value in step.set.items() if name not in self.rules}
        self.done = not (step.waits or step.then)
        self.strayed = self.gave_up = self._early = False
        self.moved = False
        """Whether the run has left the moment that a question is about."""
        self._choices, self._said, self._predicted = list(choices), "", 0

    @property
    def reply(self) -> str:
        if not self.done:
            return _STRAYED if self.strayed else self._said
        step, answer = self.step, ""
        if step.choices or step.number is not None:
            answer = step.choices[step.right - 1] if step.choices else _readable(step.number or 0)
            lead = "The answer:" if self.gave_up else "✓" if step.choices else "✓ Right:"
            answer = f"{lead} {answer.rstrip('.')}."
        elif step.waits and not self.gave_up:
            answer = "✓" if step.then else "✓ Done."
        gap = " " if step.number is None else "\n\n"  # or the number would run into the sum that follows it
        return f"{answer}{gap}{step.then}".strip()

    def give_up(self) -> None:
        self.done = self.gave_up = True

    def owns(self, world: Any) -> bool:
        """Whether this world holds none of the student's own work: it differs from the scene's only as was asked."""
        if self.rules and type(world) is type(self.world):
            return bool(world.replace(**{name: getattr(self.world, name) for name in self.rules}) == self.world)
        return bool(world is self.world or world in (self.world, self.asked))

    # Deeds

    def see(self, seen: Seen) -> None:
        step = self.step
        if self.done:
            return
        self.strayed = not (self.owns(seen.world) and self._same_runs(seen.choices))
        if self.strayed:
            return
        elsewhere = not seen.stopped if step.moment == "end" else seen.position != step.moment
        if not seen.working:
            self.moved = elsewhere and bool(step.select or step.choices or step.number is not None)
        edited = (seen.world is self.asked or seen.world == self.asked) and self._is_set(seen.choices)
        if step.reach is not None and self.asked is not self.world:
            # A run that has met the edit at another moment would not show what the step goes on to say.
            if not edited:
                self._early = elsewhere
            elif isinstance(step.moment, int) and seen.position < step.moment:
                self._early = True
            self.strayed = self._early and edited
        if step.select:
            self._judge_selection(seen.state)
        elif step.arrive is not None:
            self._judge_drive(seen.trail)
        elif step.paint or step.set or step.reach is not None:
            there = seen.stopped or step.reach is None or (step.reach != "end" and seen.position >= int(step.reach))
            self.done = edited and there and not self.strayed

    def _same_runs(self, choices: Sequence[Choice]) -> bool:
        def told(choice: Choice) -> tuple[Any, ...]:
            free = {*LIMITS, *(choice.algorithm.setting(name).name for name in self.settings)}
            return (*(it for name, it in choice.algorithm.resolve(choice.settings).items() if name not in free),)

        if list(choices) == self._choices:
            return True
        same = [one.algorithm for one in choices] == [one.algorithm for one in self._choices]
        return same and list(map(told, choices)) == list(map(told, self._choices))

    def _is_set(self, choices: Sequence[Choice]) -> bool:
        return all(
            algorithm.resolve(given)[algorithm.setting(name)] == algorithm.setting(name).check(value)
            for name, value in self.settings.items()
            for algorithm, given in choices
        )

    def _judge_selection(self, state: int | None) -> None:
        step, space = self.step, self.world.space
        self.done = state in map(space.find, step.select)
        if state is None or (step.cell is not None and state == space.find(step.cell)):
            self._said = ""
        else:
            known = (words for cell, words in step.wrong.items() if space.find_text(cell) == state)
            self._said = "Not that one. " + next(known, "Try another.")

    def _judge_drive(self, trail: np.ndarray | None) -> None:
        self._said, step, space = "", self.step, self.world.space
        if trail is None or not len(trail) or trail["end"][-1] != FINISHED:
            return
        earned = float(trail["reward"] @ self.world.gamma ** np.arange(len(trail)))
        # Where cells pay on leaving, the last move is the exit from the terminal.
        if space.find(step.arrive) not in (trail["next"][-1], trail["state"][-1]):
            self._said = "That episode ended somewhere else. Drive again."
        elif (trail["chooser"] != BY_HAND).all():
            self._said = "The agent did that by itself. Now steer it yourself."
        elif step.earn is not None and earned < step.earn - 1e-9:
            self._said = f"That return was {figure(earned)}. There is a better way: drive again."
        else:
            self.done = True

    def predicted(self, right: bool) -> None:
        if self.step.predict and not self.done:
            self._predicted += right
            self.done = self._predicted >= self.step.predict
            self._said = f"{self._predicted} of {self.step.predict} right so far."

    # Answers

    def choose(self, place: int) -> None:
        """From 1."""
        self.done, self.strayed = place == self.step.right, False
        self._said = "Not that one. " + self.step.wrong.get(str(place), "Think again.")

    def answer(self, text: str) -> None:
        step, self.strayed = self.step, False
        assert step.number is not None
        try:
            typed = Number(*read_answer(text, step.number))
        except Error as problem:
            self._said = str(problem)
            return
        self.done = _means(typed, step.number, step.within)
        known = (words for number, words in step.wrong.items() if _means(typed, read_number(number).value, None))
        reply = next(known, "")
        if not reply and step.number % 1 and typed.value and _rounds(typed, step.number):
            self._said = "Close. Give one more digit."
        else:
            self._said = f"Not {text.strip()}. {reply or 'Try again.'}"


def _readable(number: float) -> str:
    """All digits of a short number. A long one has them only so that any rounding of it counts."""
    return exactly(number) if round(number, 6) == number else f"about {figure(number)}"


def _rounds(typed: Number, number: float) -> bool:
    return abs(typed.value - number) <= 0.5 * 10 ** -max(typed.decimals, 0) + 1e-12 * abs(number)


def _means(typed: Number, number: float, within: float | None) -> bool:
    """Unless a tolerance is given, it must be the number, or that rightly rounded to two figures or more."""
    if abs(typed.value - number) <= (within or 0) + 1e-9 * abs(number):
        return True
    if math.isinf(typed.decimals):  # a sum, whose own numbers may be rounded
        return within is None and bool(number % 1) and math.isclose(typed.value, number, rel_tol=2e-4)
    figures = abs(typed.value) * 10 ** min(typed.decimals, 300) >= 9.5
    return within is None and bool(number % 1) and figures and _rounds(typed, number)
