"""The transport's commands, driving, and replaying a table."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialogButtonBox, QMenu, QWidget

from gridlab.engine.settings import DEFAULT_EPISODES, EPISODES
from gridlab.errors import Error
from gridlab.formats.transitions import Replay, transition_header
from gridlab.gui.dialogs.typed_table import TypedTable
from gridlab.gui.engine.lab import Lab
from gridlab.gui.menus.commands import Commands
from gridlab.gui.panels.stage import Stage
from gridlab.gui.workspace import Workspace


class Running(Commands):
    def __init__(self, workspace: Workspace, parent: QWidget, menu: QMenu, stage: Stage, practice: QAction) -> None:
        super().__init__(workspace, parent)
        self._grid, transport, add = stage.grid, stage.transport, self._add
        speed, self._unit = transport.speed, transport.unit
        add(menu, transport.play, self._play)
        add(menu, transport.step, lambda: workspace.move(Lab.step, 1))
        add(menu, transport.back, lambda: workspace.move(Lab.step, -1))
        add(menu, transport.end, lambda: workspace.move(Lab.play, True))
        add(menu, transport.reset, workspace.reset)
        menu.addSeparator()
        add(menu, "Faster", lambda: speed.setValue(speed.value() + 1), "]")
        add(menu, "Slower", lambda: speed.setValue(speed.value() - 1), "[")
        add(menu, "Next Unit of a Step", self._next_unit, "U")
        menu.addSeparator()
        menu.addAction(practice)
        self._add_switch(menu, stage.drive, self._drive)
        add(menu, "Replay Transitions…", self.ask_replay)
        menu.addSeparator()
        add(menu, "Add Side by Side", workspace.add)
        stage.grid.driven.connect(self._steer)
        stage.steering.driven.connect(self._steer)

    def _steer(self, action: str) -> None:
        controller = self._workspace.controller
        if action not in self._document.source.actions:
            return self._workspace.say(f"This world has no action {action}.")
        if controller.current and controller.frame and controller.frame.stopped:
            self._allow_more()
        self._workspace.move(Lab.steer, action)

    def _play(self) -> None:
        """At the end, a learner gets as many episodes again, and anything else starts over."""
        controller = self._workspace.controller
        if controller.at_rest and controller.frame and controller.frame.stopped and not self._allow_more():
            controller.send(Lab.reset)
        self._workspace.move(Lab.toggle)

    def _allow_more(self) -> bool:
        algorithm, given = self._workspace.choice
        if not algorithm.takes(EPISODES) or "replay" in given or self._workspace.mirror:
            return False
        limits: dict[str, int] = {name: 2 * max(given[name], 1) for name in ("episodes", "steps") if name in given}
        limits = limits or {"episodes": 2 * DEFAULT_EPISODES}
        self._workspace.set(limits, everywhere=True)
        self._workspace.say("Going on to " + " or ".join(f"{count:,} {name}" for name, count in limits.items()) + ".")
        return True

    def _next_unit(self) -> None:
        self._workspace.set_look(level=(self._unit.currentIndex() + 1) % self._unit.count())

    def _drive(self, on: bool) -> None:
        self._grid.driving = on
        if on:
            self._workspace.set_look(level=0)
            self._workspace.move(Lab.steer, None)
        if on and self._document.world:
            self._grid.setFocus()
            self._editor.select(None)
            self._workspace.say("Steer with the arrow keys.")

    def ask_replay(self) -> None:
        workspace = self._workspace
        if not workspace.choice.algorithm.steerable:
            raise Error("Pick an algorithm that learns from moves first, such as TD(0) or Q-learning.")

        def use(text: str) -> None:
            workspace.job("Reading the table…", lambda lab, _: lab.task and Replay(text).moves(lab.task.mdp))
            workspace.set({"replay": Replay(text)}, everywhere=True)

        example = "with states and actions by name" if self._document.source.space.named else "like 1,1,0,0,right,0,0,1"
        about = f"One line a move, {example}, and terminal at the end of an episode's last line."
        text = Replay.of(workspace.choice.settings.get("replay", Replay(transition_header(self._document.source)))).text
        dialog = TypedTable(self._parent, "Replay Transitions", "Replay", about, text, use)
        if "replay" in workspace.choice.settings:
            sample = dialog.buttons.addButton("Sample Instead", QDialogButtonBox.ButtonRole.RejectRole)
            sample.clicked.connect(lambda: workspace.set({"replay": None}, everywhere=True))
        dialog.open()
