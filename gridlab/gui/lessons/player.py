"""Taking a lesson: from step to step, with an eye on what the student does."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from gridlab.experiments import Setup
from gridlab.experiments.scenes import scene_of
from gridlab.experiments.steps import Step
from gridlab.gui.engine.frame import Frame
from gridlab.gui.engine.lab import Lab, alike
from gridlab.gui.engine.practice import PracticeLab
from gridlab.gui.lessons import progress
from gridlab.gui.lessons.scenery import Scenery
from gridlab.gui.messages import attempt as attempted
from gridlab.gui.panels.lesson import LessonPanel
from gridlab.lessons.attempt import Attempt, Seen
from gridlab.lessons.words import steps_of

NEXT_LESSON = "Next lesson"


class Player(QObject):
    stepped = Signal(object)
    """The step that has come on the screen."""
    ended = Signal(str)
    """The name of a lesson whose last button was pressed."""
    left = Signal()

    def __init__(self, scenery: Scenery, panel: LessonPanel) -> None:
        super().__init__(panel)
        self._scenery, self._panel, self._workspace = scenery, panel, scenery.workspace
        self._document = document = self._workspace.document
        self.lesson: Setup | None = None
        self.attempt: Attempt | None = None
        self.name, self.place, self._last_words = "", 0, ""
        self._setting = self._practice_due = self._at_end = False
        for button, do in (
            (panel.next, self.onward),
            (panel.back, self.back),
            (panel.give_up, self.give_up),
            (panel.leave, self.leave),
            (panel.restore, lambda: self._go(self.place)),
            (panel.experiment, lambda: self.attempt and scenery.show_experiment(self.attempt.step, panel)),
        ):
            button.clicked.connect(lambda _=False, do=do: attempted(panel.window(), do))
        panel.typed.connect(lambda text: self._tell(lambda attempt: attempt.answer(text)))
        panel.chose.connect(lambda place: self._tell(lambda attempt: attempt.choose(place)))
        scenery.practice.answered.connect(lambda right: self._tell(lambda attempt: attempt.predicted(right)))
        for page in (scenery.stage.grid, scenery.stage.diagram, scenery.stage.puzzle):
            page.installEventFilter(panel)
            page.installEventFilter(self)
        self._workspace.framed.connect(self._see)
        document.changed.connect(lambda opened: self.leave() if opened and not self._setting else None)
        document.undo.indexChanged.connect(self._forgive, Qt.ConnectionType.QueuedConnection)

    def begin(self, lesson: Setup, name: str = "", place: int = 0, last_words: str = "Finish") -> None:
        """Progress is kept under `name`. A set-up with only plain words is on the screen already, and stays."""
        if not (steps := steps_of(lesson)):
            return
        place = place if place < len(steps) else 0  # the file may have been cut since
        if self._set(lesson, steps[place]):
            self.lesson, self.name, self._last_words = lesson, name, last_words
            self._show(place)

    def leave(self) -> None:
        if self.lesson:
            self._forgive()
            if self.attempt and self.attempt.step.predict:
                self._scenery.practice.set_on(False)
            self.lesson = self.attempt = None
            self._hide_the_answer(None)
            self._panel.hide()
            self._scenery.plots.put_figures_away()
            self._workspace.set_careful("lesson", False)
            self.left.emit()

    def onward(self) -> None:
        if self.lesson and self.place + 1 < len(steps_of(self.lesson)):
            self._go(self.place + 1)
        elif self.lesson:
            self.ended.emit(self.name)

    def back(self) -> None:
        if self._at_end:
            self._show_card()
        elif self.place:
            self._go(self.place - 1)

    def give_up(self) -> None:
        if self.attempt and self.attempt.strayed and not self._go(self.place):
            return
        if self.attempt:
            self._scenery.do(self.attempt)
            self._tell(Attempt.give_up)

    def _go(self, place: int) -> bool:
        assert self.lesson is not None
        if went := self._set(self.lesson, steps_of(self.lesson)[place]):
            self._show(place)
        return went

    def _set(self, lesson: Setup, step: Step) -> bool:
        if not lesson.lesson:
            if lesson is not self.lesson:
                self._hide_the_answer(None)
                self._workspace.set_careful("lesson", True)
            return True
        self._forgive()
        earlier, self.attempt, self._setting = self.attempt, None, True
        self._hide_the_answer(step)  # before the scene, so that no frame of it gives the answer away
        shown = False
        try:
            shown = self._scenery.show(scene_of(lesson, step), step)
        finally:
            self.attempt, self._setting = earlier, False
            if not shown:
                self._hide_the_answer(earlier.step if earlier and not earlier.done else None)
        return shown

    def _show(self, place: int) -> None:
        assert self.lesson is not None
        step, self.place = steps_of(self.lesson)[place], place
        self.attempt = Attempt(step, self._document.source, self._workspace.choices)
        self._practice_due = bool(step.predict)
        self._show_card()
        self._remember()
        self.stepped.emit(step)
        if step.experiment is not None:
            self._scenery.show_experiment(step, self._panel)

    def _show_card(self) -> None:
        assert self.lesson is not None
        assert self.attempt is not None
        count, self._at_end = len(steps_of(self.lesson)), False
        onward = "Next" if self.place + 1 < count else self._last_words
        self._panel.show_step(self.attempt, self.lesson.title or self.lesson.world.name, self.place, count, onward)

    def _hide_the_answer(self, step: Step | None) -> None:
        """To this step, if it asks a question. None lets the truth be seen again."""
        asks = (kind for kind in (step.waits if step else ()) if kind in ("number", "choices", "select"))
        self._workspace.controller.send(PracticeLab.ask_in_lesson, next(asks, ""))

    def _remember(self) -> None:
        if self.name and self.lesson and self.attempt:
            place = self.place + (self.attempt.done and bool(self.attempt.step.waits))
            over = self.attempt.done and self.place + 1 == len(steps_of(self.lesson))
            progress.finish(self.name) if over else progress.note(self.name, place)

    def _forgive(self) -> None:
        """An edit that the step asked for is no work to be saved."""
        document = self._document
        staged = self.lesson and self.lesson.lesson and not document.path
        if staged and self.attempt and not document.undo.isClean() and self.attempt.owns(document.source):
            document.undo.setClean()

    def _see(self, frame: Frame) -> None:
        attempt, workspace = self.attempt, self._workspace
        if not (attempt and attempt.step.waits and frame.source is not None and workspace.controller.current):
            return
        if self._practice_due and not frame.working:  # it would break off the way to the scene's moment
            self._practice_due = False
            self._scenery.practice.set_on(True)
        world = next((one for one in (attempt.world, attempt.asked) if alike(one, frame.source)), frame.source)
        position = self._position(frame)
        state, trail = frame.look.state, frame.active_shot.trail
        seen = Seen(world, workspace.choices, position, frame.stopped, state, trail, frame.working)
        self._tell(lambda attempt: attempt.see(seen), frame.playing or position != attempt.step.reach)

    def _position(self, frame: Frame) -> int:
        return frame.positions[self._scenery.level] if frame.positions else 0

    def _tell(self, news: Callable[[Attempt], Any], past: bool = False) -> None:
        """`past` is whether the run may have gone beyond the moment to reach."""
        if (attempt := self.attempt) is None or attempt.done:
            return
        before, step = (attempt.reply, attempt.moved), attempt.step
        news(attempt)
        if attempt.done or (attempt.reply, attempt.moved) != before:
            self._panel.refresh()
        if not attempt.done:
            return
        self._remember()
        self._hide_the_answer(None)
        if step.then_at is not None:
            self._scenery.go_to(step.then_at)
        elif isinstance(step.reach, int) and past:
            self._scenery.go_to(step.reach)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """After a deed the stage still has the keys. Enter goes on there too, unless it paints or practises."""
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress or event.isAutoRepeat():
            return False
        typing = isinstance(self._panel.window().focusWidget(), QLineEdit)  # a field passes its Enter on to the stage
        if typing or event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            return False
        free = self._workspace.editor.careful and not self._scenery.practice.switch.isChecked()
        if goes := bool(free and self.attempt and self.attempt.done):
            self._panel.next.click()
        return goes

    def click(self, by: int) -> None:
        """A clicker's buttons. They step the run while that is what is waited for, and otherwise the lesson."""
        attempt, frame = self.attempt, self._workspace.controller.frame
        steps = attempt is None or (attempt.step.waits == ("reach",) and not attempt.done and not attempt.strayed)
        begun = attempt is None or (frame is not None and self._position(frame) != attempt.step.moment)
        if steps and attempt and attempt.step.reach == "end" and by > 0 and self._workspace.choice.algorithm.learns:
            self._scenery.go_to("end")  # nobody clicks through hundreds of episodes
        elif steps and (by > 0 or begun):
            self._workspace.move(Lab.step, by)
        elif by < 0:
            self.back()
        elif attempt:
            self._click_on() if attempt.done else self.give_up()

    def _click_on(self) -> None:
        """A click too many must not close a lesson, so a card marks its end."""
        assert self.lesson is not None
        if not self.lesson.lesson or self.place + 1 < len(steps_of(self.lesson)):
            self.onward()
        elif not self._at_end:
            self._at_end = True
            self._panel.show_end()
        elif self._last_words == NEXT_LESSON:
            self.onward()
