"""The Help menu."""

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from gridlab import __version__
from gridlab.gui.editor.brushes import BRUSHES
from gridlab.gui.editor.tools import TOOLS
from gridlab.gui.menus.commands import Commands
from gridlab.gui.messages import tell
from gridlab.gui.widgets import Keys, native
from gridlab.gui.workspace import Workspace

_KEYS = """\
Paint: drag.  Erase: right-drag.  Zoom: wheel, pinch or Ctrl+scroll.  Pan: middle-drag or two fingers.
Select a cell: Ctrl+click. Then type a number to set its reward.
In a lesson or a presentation a click only selects, until you take a brush or a tool.

Space plays and pauses.  → steps.  ← steps back.  [ and ] change the speed.
In Drive the arrows steer; Home, End, Page Up and Page Down go diagonally, and . stays.

Without a mouse: Shift+arrows move the selected cell, and with Ctrl they select a block. \
Enter paints there; for a line, rectangle, jump or move, press it at both ends. Esc cancels.
"""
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
A blue band is the greedy route from the start, by the likeliest ways on.

The dark ring is the state that Explain is about, and dotted rings are the states that its update read.
The violet ring is the agent. A yellow ring marks a state that a note is about."""


class Help(Commands):
    def __init__(self, workspace: Workspace, parent: QWidget, menu: QMenu) -> None:
        super().__init__(workspace, parent)
        about = f"GridLab {__version__}, a laboratory for tabular reinforcement learning."
        self._add_page(menu, "Mouse and Keys", _KEYS + _painting_keys(), QKeySequence.StandardKey.HelpContents)
        self._add_page(menu, "Reading the Grid", _MARKS)
        self._add_page(menu, "Reading a Diagram", _DIAGRAM)
        self._add_page(menu, "About GridLab", about)

    def _add_page(self, menu: QMenu, title: str, text: str, keys: Keys = "") -> None:
        self._add(menu, title, lambda: tell(self._parent, title, native(text)), keys)


def _painting_keys() -> str:
    tools = ", ".join(f"{tool.key} {tool.title.lower()}" for tool in TOOLS.values() if tool.key)
    brushes = ", ".join(f"{brush.key} {brush.title.lower()}" for brush in BRUSHES.values())
    return f"\nTools: {tools}.\nBrushes: {brushes}."
