"""What the grid shows, zoom, themes, and help."""

import functools

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from gridlab import __version__
from gridlab.gui.menus.commands import Commands
from gridlab.gui.messages import tell
from gridlab.gui.panels.stage import Stage
from gridlab.gui.preferences import preferences
from gridlab.gui.widgets import Command, Keys, native
from gridlab.gui.workspace import Workspace

_KEYS = """\
Paint: drag.  Erase: right-drag.  Zoom: wheel, pinch or Ctrl+scroll.  Pan: middle-drag or two fingers.
Select a cell: Ctrl+click. Then type a number to set its reward.
In a lesson or a presentation a click only selects, until you take a brush or a tool.

Space plays and pauses.  → steps.  ← steps back.  [ and ] change the speed.
In Drive the arrows steer; Home, End, Page Up and Page Down go diagonally, and . stays.

Without a mouse: Shift+arrows move the selected cell, and with Ctrl they select a block. \
Enter paints there; for a line, rectangle, jump or move, press it at both ends. Esc cancels.

Tools: B pencil, L line, R rectangle, F fill, I pick, M select.
Brushes: W wall, E eraser, G goal, T trap, N reward, S start, C cliff, D wind, J jump, P policy, H behaviour."""

_MARKS = """\
A cell's number and colour are its value: blue above zero, orange below.
Arrows are the best actions, or the policy that is evaluated. Faint ones tie with them.
Bold arrows are the greedy route from the start, or from the selected cell if episodes begin anywhere. \
Amber ones go round in a loop. The line below says what the policy truly earns.

A double frame is a terminal. Its badge is the reward for getting there; the number below is its value.
S is a start, teeth are a cliff, chevrons are wind, and a dashed arc is a jump.

The dark frame is the cell that Explain is about. Green frames are the next cells whose values it used.
The violet ring is the agent. Step by move to see its trail, each reward and their sum.
A yellow corner marks a cell that a note is about."""

_DIAGRAM = """\
A circle is a state, with its value. A double circle is a terminal: it has no action. S is a start.
A dot is an action, and each arrow from it is an outcome, with its chance in grey and its reward in colour.
The policy's actions are dark, with their chances unless they are sure. Orange ones have chances that do not add up.
A blue band is the greedy route from the start, by the likeliest outcomes.

The dark ring is the state that Explain is about, and dotted rings are the states that its update read.
The violet ring is the agent. A yellow ring marks a state that a note is about."""


class Viewing(Commands):
    def __init__(self, workspace: Workspace, parent: QWidget, menu: QMenu, help_menu: QMenu, stage: Stage) -> None:
        super().__init__(workspace, parent)
        for view, command in stage.views.items():
            self._add(menu, command, functools.partial(workspace.set_look, view=view))
        menu.addSeparator()
        self._add_switch(menu, stage.exact, lambda on: workspace.set_look(exact=on))
        menu.addSeparator()
        self._add(menu, "Zoom In", lambda: stage.canvas.zoom(1.25), ["Ctrl++", "Ctrl+="])
        self._add(menu, "Zoom Out", lambda: stage.canvas.zoom(0.8), "Ctrl+-")
        self._add(menu, "Fit", lambda: stage.canvas.fit(), "Ctrl+0")
        menu.addSeparator()
        system = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.dark = Command(parent, "Dark Theme", checked=bool(preferences().value("dark", system, bool)))
        self.presentation = Command(parent, "Presentation", "F5", checked=False)
        self._add_switch(menu, self.dark, lambda on: preferences().setValue("dark", on))
        self._add(menu, self.presentation, lambda: None)  # the window follows its state
        self.presentation.toggled.connect(lambda on: workspace.set_careful("presentation", on))
        # A clicker sends these keys, and Esc or F5 from its third button.
        self.onward, self.backward = Command(parent, "Onward", "PgDown"), Command(parent, "Backward", "PgUp")
        leave = Command(parent, "Leave the Presentation", "Esc")
        leave.triggered.connect(lambda: self.presentation.setChecked(False))
        for command in (self.onward, self.backward, leave):
            command.setEnabled(False)
            self.presentation.toggled.connect(command.setEnabled)
            parent.addAction(command)
        menu.addSeparator()
        about = f"GridLab {__version__}, a laboratory for tabular reinforcement learning."
        self._add_help(help_menu, "Mouse and Keys", _KEYS, QKeySequence.StandardKey.HelpContents)
        self._add_help(help_menu, "Reading the Grid", _MARKS)
        self._add_help(help_menu, "Reading a Diagram", _DIAGRAM)
        self._add_help(help_menu, "About GridLab", about)

    def _add_help(self, menu: QMenu, title: str, text: str, keys: Keys = "") -> None:
        self._add(menu, title, lambda: tell(self._parent, title, native(text)), keys)
