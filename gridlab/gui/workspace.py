"""What the menus and the panels share. They change it through its methods, and follow it through its signals."""

import dataclasses
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from gridlab.algorithms import catalogue
from gridlab.classroom.beside import Mirror
from gridlab.engine.features.kinds import FEATURE_SETTINGS
from gridlab.engine.process import Algorithm
from gridlab.experiments.scenes import MOST_SIDE_BY_SIDE
from gridlab.experiments.stages import schedule_by_hand
from gridlab.gui.diagram.editor import DiagramEditor
from gridlab.gui.editor.document import Document
from gridlab.gui.editor.editor import Editor
from gridlab.gui.editor.layers import Layers
from gridlab.gui.engine.controller import Controller
from gridlab.gui.engine.frame import Frame, Look
from gridlab.gui.engine.lab import Lab
from gridlab.gui.engine.reporter import Reporter
from gridlab.gui.messages import FAULTS, reason
from gridlab.gui.theme import LIGHT
from gridlab.gui.waiting import wait_for
from gridlab.runs.choice import Choice
from gridlab.runs.diagnoses import Cure
from gridlab.runs.features import has_features
from gridlab.runs.snapshot import EXTRAS, VIEWS

_CARRIED = ("gamma", "seed", "episodes", "steps", "max_episode_steps", "starts", "init", "policy", "replay", "order")
"""Settings about the task, not the method. They stay when another algorithm is picked."""
_CARRIED_WITH_FEATURES = tuple(setting.name for setting in FEATURE_SETTINGS)
_OF_ONE_WORLD = ("gamma", "replay")
"""Settings that go when another world is opened, since they would overrule what it says itself."""
_DETAILS = 0.15
"""Seconds between redrawings of the plots and the explanation, while frames come faster than anyone can read."""


class Workspace(QObject):
    said = Signal(str)
    selecting = Signal(object)
    """A state, or None, for the stage to select."""
    looked = Signal()
    chosen = Signal()
    """The algorithms side by side, their settings, or which of them is active."""
    offered = Signal()
    """A student's algorithm has been loaded."""
    framed = Signal(object)
    detailed = Signal(object)
    """The latest frame, no more often than it can be read."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.document, self.controller = Document(self), Controller(self)
        self.editor, self.diagram = Editor(self.document), DiagramEditor(self.document)
        self.layers = Layers(self.editor)
        self.theme, self.look = LIGHT, Look()
        self.choices, self.active = [Choice(catalogue()["value-iteration"], {})], 0
        self.own: dict[tuple[str, str], Algorithm] = {}
        """Students' algorithms, by their files and titles."""
        self.mirror: Mirror | None = None
        """Set while the choices are a student's and the built-in that mirrors it."""
        self._parent, self._frame, self._detailed_at = parent, Frame(self.look), 0.0
        self._cares: frozenset[str] = frozenset()
        self._details = QTimer(self, singleShot=True)
        self._details.timeout.connect(self.show_details)
        self.controller.framed.connect(self._show_frame)
        self.controller.failed.connect(self._show_failure)
        self.document.failed.connect(self._show_failure)
        self.editor.refused.connect(self.said)
        self.diagram.refused.connect(self.said)

    def say(self, text: str) -> None:
        self.said.emit(text)

    def select(self, state: int | None) -> None:
        self.selecting.emit(state)

    def set_careful(self, reason: str, on: bool) -> None:
        """While any reason holds, a click only selects, until a brush or a tool is taken. `on` puts that down again."""
        self._cares = self._cares | {reason} if on else self._cares - {reason}
        if on:
            self.editor.put_down()
        elif not self._cares:
            self.editor.take_back()

    # The algorithms

    @property
    def choice(self) -> Choice:
        return self.choices[self.active]

    @property
    def views(self) -> list[str]:
        """Those that apply to the problem and the algorithms."""
        algorithms = [choice.algorithm for choice in self.choices]
        applies = {view: any(view in one.views for one in algorithms) for view in EXTRAS}
        applies["action-values"] = any("q" in one.estimates for one in algorithms)
        linear = [one.algorithm for one in self.choices if has_features(*one, self.document.source)]
        applies |= {"features": bool(linear), "best-fit": any(one.predicts or "q" in one.estimates for one in linear)}
        applies["fixed-point"] = any(one.predicts for one in linear)
        drawn = self.document.source.view not in ("table", "puzzle")
        return [view for view in VIEWS if drawn and applies.get(view, True)]

    def choose(self, choices: Sequence[Choice], active: int = 0, mirror: Mirror | None = None) -> None:
        """A mirror holds one run's moves and start values, so it leaves when anything else changes."""
        if self.mirror and not mirror:
            if list(choices) == self.choices:
                return self.activate(active)
            if list(choices[1:]) == [self.mirror.choice]:
                choices, active = choices[:1], 0
            elif len(choices) > 1:
                self.say("The built-in now makes its own moves, and no longer mirrors your code.")
            choices = self.unmirrored(choices)
        self.choices, self.mirror = list(choices), mirror
        self.controller.send(Lab.set_choices, tuple(choices), mirror, overtakes=True)
        self.activate(active)

    def unmirrored(self, choices: Sequence[Choice]) -> list[Choice]:
        """Without the moves and start values that the mirror has from a student's run."""
        borrowed = {name: self.mirror.choice.settings.get(name) for name in ("replay", "init")} if self.mirror else {}
        own = ({name: it for name, it in given.items() if it is not borrowed.get(name)} for _, given in choices)
        return [Choice(choice.algorithm, given) for choice, given in zip(choices, own, strict=True)]

    def activate(self, place: int) -> None:
        self.active = place
        self.set_look(active=place, shift=0)
        self.chosen.emit()

    def add(self, choice: Choice | None = None) -> None:
        if len(self.choices) < MOST_SIDE_BY_SIDE:
            self.choose([*self.choices, choice or self.choice], len(self.choices))

    def pick(self, algorithm: Algorithm) -> None:
        self._change(lambda choice: carried(algorithm, choice))

    def set(self, settings: dict[str, Any], everywhere: bool = False) -> None:
        """Those that an algorithm lacks, or now has no use for, are passed over. None stands for the default."""

        def changed(choice: Choice) -> Choice:
            algorithm, given = choice
            known = {one.name: one.check(settings[one.name]) for one in algorithm.settings if one.name in settings}
            return Choice(
                algorithm, algorithm.in_use({name: it for name, it in (given | known).items() if it is not None})
            )

        self._change(changed, everywhere)

    def offer(self, path: str, algorithms: Sequence[Algorithm]) -> bool:
        """List a file's algorithms, in place of their earlier versions. Returns whether one of those was running."""
        earlier = [self.own.pop(key) for key in list(self.own) if key[0] == path]
        self.own |= {(path, one.title): one for one in algorithms}
        self.offered.emit()

        def renewed(choice: Choice) -> Choice:
            if not any(choice.algorithm is one for one in earlier):
                return choice
            new = next((one for one in algorithms if one.title == choice.algorithm.title), algorithms[0])
            typed = {one.name: choice.settings[one.name] for one in new.settings if one.name in choice.settings}
            same = {name: it for name, it in typed.items() if new.setting(name) == choice.algorithm.setting(name)}
            return Choice(new, carried(new, choice).settings | same)

        if running := any(choice.algorithm is one for choice in self.choices for one in earlier):
            self._change(renewed, everywhere=True)
        return running

    def _change(self, change: Callable[[Choice], Choice], everywhere: bool = False) -> None:
        choices = [change(one) if everywhere or place == self.active else one for place, one in enumerate(self.choices)]
        self.choose(choices, self.active)

    def use_own_policy(self) -> None:
        """Or an edit of the problem's policy would have no effect."""
        if self.choice.settings.get("policy", "painted") != "painted":
            self.set({"policy": None})

    def cure(self, cure: Cure) -> None:
        if cure.stops:
            self.controller.send(Lab.stop_code)
        if cure.settings:
            self.set(cure.settings)
        if cure.rules and self.document.world:
            self.editor.change(cure.label, lambda world: world.replace(**cure.rules))
        elif "gamma" in cure.rules and self.document.diagram:
            self.diagram.change(cure.label, lambda table: table.replace(gamma=cure.rules["gamma"]))
        elif "gamma" in cure.rules:
            self.set(cure.rules)
        if cure.brush:
            self.editor.take_brush(cure.brush)

    # To the worker

    def set_look(self, **changes: Any) -> None:
        if not all(choice.algorithm.recorded or choice.algorithm.learns for choice in self.choices):
            changes["level"] = 1  # a student's planner has no smaller step than a sweep
        if (look := dataclasses.replace(self.look, **changes)) != self.look:
            self.look = look
            self.controller.send(Lab.set_look, look)
            self.looked.emit()

    def move(self, method: Callable[..., None], *arguments: object) -> None:
        """Whatever moves the run also brings it back into sight."""
        self.set_look(exact=False, shift=0)
        self.controller.send(Lab.order, method, *arguments)

    def reset(self) -> None:
        self.set_look(exact=False, shift=0)
        self.controller.send(Lab.reset)

    def job(self, doing: str, work: Callable[[Lab, Reporter], Any]) -> Any:
        self.controller.start()
        return wait_for(self._parent, doing, self.controller.job(work), self.controller.cancel_job)

    def follow_world(self, opened: bool) -> None:
        if self.mirror:
            self.choose(self.choices[:1])
            self.say("The world has changed. Press Compare to put the built-in beside your code again.")
        self.controller.send(Lab.set_world, self.document.source, opened, overtakes=True)
        if opened and (setup := self.document.setup) and setup.changes:
            self.controller.send(Lab.set_schedule, schedule_by_hand(setup, setup.variants()[0]))
        if self.editor.stroke and self.editor.brush.layer == "policy":
            self.use_own_policy()
        if opened:
            self._show_frame(Frame(self.look))  # nothing of the last world may stay while this one is prepared
            if any(name in choice.settings for choice in self.choices for name in _OF_ONE_WORLD):
                self.set(dict.fromkeys(_OF_ONE_WORLD), everywhere=True)

    # From the worker

    def _show_frame(self, frame: Frame) -> None:
        if frame.source is not None and frame.source.shape != self.document.source.shape:
            return
        self._frame = frame
        self.framed.emit(frame)
        wait = self._detailed_at + _DETAILS - time.monotonic()
        if wait <= 0 or (self.controller.idle and self.editor.stroke is None):
            self.show_details()
        elif not self._details.isActive():
            self._details.start(int(wait * 1000))

    def show_details(self) -> None:
        self._details.stop()
        self.detailed.emit(self._frame)
        self._detailed_at = time.monotonic()

    def _show_failure(self, problem: Exception) -> None:
        if isinstance(problem, FAULTS):
            self.say(reason(problem))
        else:
            sys.excepthook(type(problem), problem, problem.__traceback__)


def carried(algorithm: Algorithm, earlier: Choice) -> Choice:
    names = {setting.name for setting in algorithm.settings} & {*_CARRIED, *_CARRIED_WITH_FEATURES}
    return Choice(algorithm, {name: value for name, value in earlier.settings.items() if name in names})
