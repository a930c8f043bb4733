"""Experiments and set-ups."""

import functools
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from gridlab.algorithms import catalogue
from gridlab.errors import Error
from gridlab.experiments import Setup, Variant, read_setup, shipped_setups
from gridlab.experiments.own_runs import named_apart
from gridlab.experiments.scenes import MOST_SIDE_BY_SIDE
from gridlab.experiments.stages import schedule_by_hand
from gridlab.experiments.world_rules import WORLD
from gridlab.gui.dialogs.experiment import ExperimentDialog
from gridlab.gui.engine.lab import Lab
from gridlab.gui.menus.commands import Commands
from gridlab.gui.menus.files import Files
from gridlab.gui.panels.plots import Plots
from gridlab.gui.waiting import in_background
from gridlab.gui.workspace import Workspace
from gridlab.runs.choice import Choice

_SHARED = ("episodes", "replay")
_LEVELS = {"backup": 0, "move": 0, "round": 2}


class Experiments(Commands):
    touched = Signal()
    """The experiment's fields may have been changed."""

    def __init__(self, workspace: Workspace, parent: QWidget, run_menu: QMenu, files: Files, plots: Plots) -> None:
        super().__init__(workspace, parent)
        self._files, self._plots = files, plots
        files.setup_opened.connect(self.follow)
        self._document.saved.connect(self._note_saved)
        self._dialog: ExperimentDialog | None = None
        self._chosen: list[Choice] = []
        """What the open set-up put in the panel."""
        self._left: tuple[object, ...] = ()
        """The world and the algorithms that the window had when the last experiment was opened or looked into."""
        self._of_the_world = self._of_the_file = False
        """Whether the last experiment was made on the world that is open, and whether it is that of its set-up."""
        self._document.changed.connect(self._follow_world)
        self._add(run_menu, "Experiment…", self._reopen, "Ctrl+K")
        textbook = run_menu.addMenu("Textbook Experiments")
        for entry in shipped_setups().values():
            self._add(textbook, entry.title, functools.partial(self.open, entry.path))

    def open(self, path: Path) -> None:
        self._files.use(in_background(self._parent, "Opening…", lambda: read_setup(str(path))))

    def follow(self, setup: Setup) -> None:
        variants = setup.in_the_grid()
        shown = variants if len(variants) <= MOST_SIDE_BY_SIDE else variants[:1]
        self._chosen = [Choice(variant.algorithm, variant.settings) for variant in shown]
        self._workspace.choose(self._chosen)
        view = setup.view if setup.view in self._workspace.views else self._workspace.look.view
        self._workspace.set_look(exact=False, view=view, level=_LEVELS.get(setup.unit, 1))
        self._plots.turn_to("curves")
        self._plots.pick(setup.metric, by_move="steps" in setup.settings)
        if setup.cell:
            self._workspace.select(self._document.source.space.find(setup.cell))
        if setup.show == "experiment" and setup.assignment is None:
            self.show(setup).start.click()
            self._of_the_file = True

    def _follow_world(self, opened: bool) -> None:
        if opened:
            self._of_the_world = self._of_the_file = False

    def _is_all_in_the_panel(self) -> bool:
        """An experiment, a lesson or an assignment keeps its runs, whatever is tried on its world."""
        setup = self._document.setup
        if setup is None or setup.show != "run" or setup.lesson or setup.assignment is not None:
            return False
        built_in = all(choice.algorithm.recorded for choice in self._workspace.choices)  # a file holds no code
        return built_in and len(setup.in_the_grid()) == len(setup.variants()) <= MOST_SIDE_BY_SIDE

    def runs_edited(self) -> bool:
        if self._dialog and self._of_the_file:
            return self._dialog.edited
        return self._workspace.choices != self._chosen and self._is_all_in_the_panel()

    def to_keep(self) -> Setup | None:
        """The open set-up, with the changes to its runs."""
        if not self.runs_edited():
            return self._document.setup
        return self._dialog.to_keep() if self._dialog and self._of_the_file else self.current()

    def _note_saved(self) -> None:
        if self._dialog and self._of_the_file:
            self._dialog.note_saved()
        if self._is_all_in_the_panel():
            self._chosen = list(self._workspace.choices)

    def current(self) -> Setup:
        """The world and the algorithms of the window. What all of them have in common is shared."""
        document, choices = self._document, self._workspace.unmirrored(self._workspace.choices)
        offered = [*self._workspace.own.values(), *(one for one, _ in choices if not one.recorded)]
        mine = list({id(one): one for one in offered}.values())
        own = named_apart(mine, catalogue())
        names = dict(zip(map(id, mine), own, strict=True))
        opened = document.setup and document.setup.with_world(document.original).replace(own=own)
        if opened and list(choices) == self._chosen:
            return opened
        shared = {name: value for choice in choices for name, value in choice.settings.items() if name in _SHARED}
        runs = tuple(
            dict.fromkeys(
                algorithm.label(given, (name for name in given if name not in shared), names.get(id(algorithm)))
                for algorithm, given in choices
            )
        )
        if not opened:
            return Setup(document.original, runs, shared, own=own)
        rules = {name: value for name, value in opened.variants()[0].rules.items() if name != WORLD}
        return opened.with_runs(runs, {name: opened.settings.get(name, rules[name]) for name in rules} | shared)

    def show(self, setup: Setup) -> ExperimentDialog:
        self.close()
        self._of_the_world = True
        theme, self._left = self._workspace.theme, self._state()
        self._dialog = ExperimentDialog(self._parent, setup, theme, self._open_seed, self._files.save_setup)
        for signal in (self._dialog.start.clicked, self._dialog.finished):
            signal.connect(self.touched)
        if self._parent.isVisible():  # or it would end up behind the window
            self._dialog.show()
        return self._dialog

    def bring_forward(self) -> None:
        """The experiment of a set-up that the window was started with."""
        if self._dialog:
            self._dialog.show()

    @property
    def shown(self) -> Setup | None:
        """The experiment that is on the screen."""
        return self._dialog.setup() if self._dialog and self._dialog.isVisible() else None

    def _reopen(self) -> None:
        """The last experiment, unless the window has moved on. An edit of the world only takes its results away."""
        last, state = self._dialog, self._state()
        if last and self._left == state:
            return last.show()
        if not (last and self._of_the_world and self._left[1:] == state[1:]):
            self.show(self.current())
            return
        try:
            setup = last.setup().with_world(self._document.original)
        except Error:  # a field is unfinished
            setup = self.current()
        edited, of_the_file = last.edited, self._of_the_file
        dialog = self.show(setup)
        dialog.kept = [] if edited else dialog.kept
        self._of_the_file = of_the_file

    def _state(self) -> tuple[object, ...]:
        return self._document.source, *self._workspace.choices, *self._workspace.own.values()

    def close(self) -> None:
        if self._dialog:
            self._dialog.reject()
            self._dialog.deleteLater()
        self._dialog, self._of_the_file = None, False

    def _open_seed(self, setup: Setup, variant: Variant, seed: int) -> None:
        drawn_by = variant.seeded(seed)["seed"]
        world = setup.worlds_of(variant, drawn_by)[0]
        if self._document.original == world or self._files.replace(world):
            self._workspace.controller.send(Lab.set_schedule, schedule_by_hand(setup, variant, drawn_by))
            self._workspace.choose([Choice(variant.algorithm, variant.seeded(seed))])
            self._workspace.reset()
            self._left = self._state()
            self._workspace.say("Run > Experiment brings the results back.")
            self._parent.activateWindow()
