"""The Lessons menu, the first start's invitation, and the way to the writer."""

import functools
import itertools
from pathlib import Path
from typing import Any

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from gridlab.experiments import Setup, lessons, read_setup
from gridlab.gui.lessons import progress
from gridlab.gui.lessons.player import NEXT_LESSON, Player
from gridlab.gui.lessons.scenery import Scenery
from gridlab.gui.lessons.unsaved import UnsavedLesson
from gridlab.gui.lessons.writer import Writer
from gridlab.gui.menus.commands import Commands
from gridlab.gui.messages import agrees, attempt
from gridlab.gui.opening import file_of
from gridlab.gui.panels.lesson import LessonPanel
from gridlab.gui.preferences import preferences
from gridlab.gui.waiting import in_background
from gridlab.gui.widgets import Button, literal


class Course(Commands):
    def __init__(self, scenery: Scenery, parent: QWidget, menu: QMenu, teach: QMenu, panel: LessonPanel) -> None:
        super().__init__(scenery.workspace, parent)
        self._scenery, self.player = scenery, Player(scenery, panel)
        self.writer: Writer | None = None
        self.unsaved = UnsavedLesson(parent, scenery.stage.offers, self._write)
        self.resume = self._add(menu, "Start the Course", lambda: self.open(self._due()), "Ctrl+L")
        self._entries: dict[str, QAction] = {}
        places = itertools.count(1)
        # The first digit of a file's name is its part of the course.
        for _, part in itertools.groupby(lessons().items(), lambda item: item[1].path.name[0]):
            menu.addSeparator()
            for name, entry in part:
                action = self._add(menu, f"{next(places)}. {entry.title}", functools.partial(self.open, name))
                self._entries[name] = action
        menu.addSeparator()
        self._add(menu, "Forget My Progress…", self._forget)
        menu.aboutToShow.connect(self.show_progress)
        teach.addSeparator()
        self._add(teach, "Write a Lesson…", self._write)
        self.invitation = Button("New to this? Start the course", self.resume.trigger, "link")
        self.invitation.setHidden(bool(preferences().value("invited", False, bool)))
        preferences().setValue("invited", True)
        self.player.stepped.connect(self.invitation.hide)
        self.player.ended.connect(lambda name: attempt(parent, lambda: self._go_on(name)))
        scenery.files.lesson_opened.connect(self._begin)
        scenery.files.setup_opened.connect(self.player.begin)

    def open(self, name: str) -> None:
        """A lesson of the course, or a file."""
        path = lessons()[name].path if name in lessons() else Path(name)
        lesson = in_background(self._parent, "Opening…", lambda: read_setup(path))
        self._start(lesson, name) if lesson.lesson else self._scenery.files.use(lesson, path)

    def _begin(self, lesson: Setup, source: Any) -> None:
        path = file_of(source)
        self._start(lesson, str(path) if path else source.lower() if isinstance(source, str) else "")

    def _start(self, lesson: Setup, name: str) -> None:
        last_words = NEXT_LESSON if _after(name) else "Finish"
        self.player.begin(lesson, name, progress.place(name), last_words)

    def _go_on(self, name: str) -> None:
        if following := _after(name):
            return self.open(following)
        self.player.leave()
        if name in lessons():
            self._workspace.say("That was the last lesson. Now paint a world of your own.")

    def _due(self) -> str:
        """The lesson that was left, or else the first without a tick."""
        left = progress.unfinished()
        if left in lessons() or (left and file_of(left)):
            return left
        return next((name for name in lessons() if not progress.is_finished(name)), next(iter(lessons())))

    def show_progress(self) -> None:
        for name, action in self._entries.items():
            action.setCheckable(finished := progress.is_finished(name))
            action.setChecked(finished)
        due = self._due()
        title = lessons()[due].title if due in lessons() else literal(Path(due).name)
        fresh = due == next(iter(lessons())) and not progress.unfinished()
        self.resume.setText("Start the Course" if fresh else f"Continue: {title}")

    def _forget(self) -> None:
        if agrees(self._parent, "Forget which lessons you have done, and where you stopped?"):
            progress.forget()

    def _write(self) -> Writer:
        if self.writer is None:
            self.writer = Writer(self._parent, self._scenery, self.player)
            self.unsaved.watch(self.writer)
        self.writer.show()
        self.writer.activateWindow()
        return self.writer

    def may_close(self) -> bool:
        return self.writer is None or self.writer.may_discard()


def _after(name: str) -> str:
    return dict(itertools.pairwise(lessons())).get(name, "")
