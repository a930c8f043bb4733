"""Experiments, set-ups and lessons."""

import functools
import itertools
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from gridlab.algorithms import is_built_in
from gridlab.errors import Error
from gridlab.experiments import Setup, Variant, lessons, read_setup, shipped_setups
from gridlab.experiments.variants import written
from gridlab.gui.dialogs.experiment import ExperimentDialog
from gridlab.gui.editor.tools import Block
from gridlab.gui.engine.frame import Choice
from gridlab.gui.panels.algorithms import MOST_SIDE_BY_SIDE
from gridlab.gui.waiting import in_background
from gridlab.runs.snapshot import VIEWS

if TYPE_CHECKING:
    from gridlab.gui.window import Window

_LEVELS = {"backup": 0, "move": 0, "round": 2}


class Experiments:
    def __init__(self, window: "Window", run_menu: QMenu, lesson_menu: QMenu) -> None:
        self._window = window
        self._dialog: ExperimentDialog | None = None
        self._chosen: list[Choice] = []
        """What the open set-up put in the panel."""
        self._left: tuple[object, ...] = ()
        """The world and the algorithms that the window had when the last experiment was opened or looked into."""
        add = window.commands.add
        add(run_menu, "Experiment…", self._reopen, "Ctrl+K")
        textbook = run_menu.addMenu("Textbook Experiments")
        for entry in shipped_setups().values():
            add(textbook, entry.title, functools.partial(self._open, entry.path))
        course = list(lessons().values())
        for place, entry in enumerate(course):
            add(lesson_menu, f"{place + 1}. {entry.title}", functools.partial(self._open, entry.path))
        self._following = {entry.title: after.path for entry, after in itertools.pairwise(course)}

    def _open(self, path: object) -> None:
        self.open_setup(in_background(self._window, "Opening…", lambda: read_setup(str(path))))

    def open_setup(self, setup: Setup, path: Path | None = None) -> None:
        window = self._window
        if not window.files.replace(setup.world, path, origin=setup.source, setup=setup):
            return
        variants = setup.variants()
        shown = variants if len(variants) <= MOST_SIDE_BY_SIDE else variants[:1]
        window.algorithms.choose([Choice(variant.algorithm, variant.settings) for variant in shown])
        self._chosen = list(window.algorithms.choices)
        window.commands["Show Exact Solution"].setChecked(False)
        if (view := window.commands[f"Show {VIEWS[setup.view]}"]).isEnabled():
            view.setChecked(True)
        window.set_look(level=_LEVELS.get(setup.unit, 1))
        window.plots.turn_to("curves")
        if setup.cell and window.document.world:
            window.editor.select(Block(*setup.cell))
        following = self._following.get(setup.title)
        window.lesson.show_lesson(setup, (lambda: self._open(following)) if following else None)
        if setup.show == "experiment":
            dialog = self._show(setup)
            dialog.start.click()

    def _current(self) -> Setup:
        """The world and the algorithms of the window. What all of them have in common is shared."""
        document, choices = self._window.document, self._window.algorithms.choices
        opened = document.setup and document.setup.with_world(document.source)
        if opened and list(choices) == self._chosen:
            return opened
        if not all(is_built_in(choice.algorithm) for choice in choices):
            raise Error("Experiments run built-in algorithms only.")
        shared = {
            name: value
            for choice in choices
            for name, value in choice.settings.items()
            if name in ("episodes", "replay")
        }
        runs = (
            " ".join(
                [
                    algorithm.name,
                    *(f"{name}={written(it)}" for name, it in given.items() if name not in ("episodes", "replay")),
                ]
            )
            for algorithm, given in choices
        )
        if opened:
            return opened.with_runs(tuple(dict.fromkeys(runs)), shared)
        return Setup(document.source, tuple(dict.fromkeys(runs)), shared, source=document.origin)

    def _show(self, setup: Setup) -> ExperimentDialog:
        self.close()
        self._dialog, self._left = (
            ExperimentDialog(self._window, setup, self._window.theme, self._open_seed, self._window.files.save_setup),
            self._state(),
        )
        self._dialog.show()
        return self._dialog

    def _reopen(self) -> None:
        """The last experiment with its results, unless the window has moved on to another world or algorithm."""
        if self._dialog and self._left == self._state():
            self._dialog.show()
        else:
            self._show(self._current())

    def _state(self) -> tuple[object, ...]:
        return self._window.document.source, *self._window.algorithms.choices

    def close(self) -> None:
        if self._dialog:
            self._dialog.reject()
            self._dialog.deleteLater()
        self._dialog = None

    def _open_seed(self, setup: Setup, variant: Variant, seed: int) -> None:
        window = self._window
        if window.document.source == setup.world or window.files.replace(setup.world, origin=setup.source):
            window.algorithms.choose([Choice(variant.algorithm, variant.seeded(seed))])
            window.commands["Reset"].trigger()
            self._left = self._state()
            window.say("Run > Experiment brings the results back.")
            window.activateWindow()
