"""The transport's commands, driving, and replaying a table."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialogButtonBox, QMenu

from gridlab.engine.settings import DEFAULT_EPISODES
from gridlab.errors import Error
from gridlab.formats.transitions import read_script, transition_header
from gridlab.gui.dialogs.typed_table import TypedTable
from gridlab.gui.engine.frame import Frame
from gridlab.gui.engine.lab import Lab
from gridlab.gui.widgets import native

if TYPE_CHECKING:
    from gridlab.gui.window import Window


class Running:
    def __init__(self, window: "Window", menu: QMenu) -> None:
        self._window, self._send = window, window.controller.send
        self._playing = False
        add = window.commands.add
        add(menu, "Play", self._play, "Space", "play!")
        add(menu, "Step", lambda: self._move(Lab.step, 1), "Right", "step")
        add(menu, "Step Back", lambda: self._move(Lab.step, -1), "Left", "back")
        add(menu, "Run to End", lambda: self._move(Lab.play, True), "Ctrl+Right", "end")
        add(menu, "Reset", self._reset, "Ctrl+Left", "reset")
        menu.addSeparator()
        add(menu, "Faster", lambda: self._speed(1), "]")
        add(menu, "Slower", lambda: self._speed(-1), "[")
        add(menu, "Next Unit of a Step", self._next_unit, "U")
        menu.addSeparator()
        drive = add(menu, "Drive", self._drive, "Ctrl+D", "drive", checked=False)
        drive.setToolTip(native("Steer the agent with the arrow keys, while the algorithm learns from them (Ctrl+D)"))
        add(menu, "Replay Transitions…", self.ask_replay)
        menu.addSeparator()
        add(menu, "Add Side by Side", lambda: window.algorithms.add())

    def show_frame(self, frame: Frame) -> None:
        if frame.playing != self._playing:
            self._playing = frame.playing
            self._window.commands.set_icon(self._window.commands["Play"], "pause!" if frame.playing else "play!")

    def seek(self, index: int) -> None:
        self._move(Lab.seek, index)

    def steer(self, action: str) -> None:
        window = self._window
        if action not in window.document.source.actions:
            return window.say(f"This world has no action {action}.")
        if window.controller.current and window.controller.frame and window.controller.frame.stopped:
            self._allow_more()
        self._move(Lab.steer, action)

    def _move(self, method: Callable[..., None], *arguments: object) -> None:
        self._show_run()
        self._send(Lab.order, method, *arguments)

    def _reset(self) -> None:
        self._show_run()
        self._send(Lab.reset)

    def _show_run(self) -> None:
        """Whatever moves the run also brings it back into sight."""
        self._window.commands["Show Exact Solution"].setChecked(False)
        self._window.set_look(shift=0)

    def _play(self) -> None:
        """At the end, a learner gets as many episodes again, and anything else starts over."""
        controller = self._window.controller
        if controller.idle and controller.frame and controller.frame.stopped and not self._allow_more():
            self._send(Lab.reset)
        self._move(Lab.toggle)

    def _allow_more(self) -> bool:
        panel = self._window.algorithms
        names, given = {setting.name for setting in panel.choice.algorithm.settings}, panel.choice.settings
        if "episodes" not in names or "replay" in given:
            return False
        limits: dict[str, int] = {name: 2 * max(given[name], 1) for name in ("episodes", "steps") if name in given}
        limits = limits or {"episodes": 2 * DEFAULT_EPISODES}
        panel.set(limits, everywhere=True)
        self._window.say("Going on to " + " or ".join(f"{count:,} {name}" for name, count in limits.items()) + ".")
        return True

    def _speed(self, by: int) -> None:
        slider = self._window.stage.transport.speed
        slider.setValue(slider.value() + by)

    def _next_unit(self) -> None:
        picker = self._window.stage.transport.unit
        self._window.set_look(level=(picker.currentIndex() + 1) % max(picker.count(), 1))

    def _drive(self, on: bool) -> None:
        grid = self._window.stage.grid
        grid.driving = on
        if on:
            self._window.set_look(level=0)
            self._move(Lab.steer, None)
            grid.setFocus()
            self._window.editor.select(None)
            self._window.say("Steer with the arrow keys.")

    def ask_replay(self) -> None:
        window, panel = self._window, self._window.algorithms
        if "replay" not in {setting.name for setting in panel.choice.algorithm.settings}:
            raise Error("Pick an algorithm that learns from moves first, such as TD(0) or Q-learning.")

        def use(text: str) -> None:
            window.job("Reading the table…", lambda lab, _: lab.task and read_script(text, lab.task.mdp))
            panel.set({"replay": text}, everywhere=True)

        about = "One line a move, like 1,1,0,0,right,0,0,1, and terminal at the end of an episode's last line."
        text = panel.choice.settings.get("replay", transition_header())
        dialog = TypedTable(window, "Replay Transitions", "Replay", about, text, use)
        if "replay" in panel.choice.settings:
            sample = dialog.buttons.addButton("Sample Instead", QDialogButtonBox.ButtonRole.RejectRole)
            sample.clicked.connect(lambda: panel.set({"replay": None}, everywhere=True))
        dialog.open()
