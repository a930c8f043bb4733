"""What the grid shows, zoom, themes, and help."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QActionGroup, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu

from gridlab import __version__
from gridlab.gui.dialogs.paths import preferences
from gridlab.gui.widgets import native, tell
from gridlab.runs.snapshot import VIEWS

if TYPE_CHECKING:
    from gridlab.gui.window import Window

_KEYS = """\
Paint: drag.  Erase: right-drag.  Zoom: wheel.  Pan: middle-drag.
Select a cell: Ctrl+click. Then type a number to set its reward.

Space plays and pauses.  → steps.  ← steps back.  [ and ] change the speed.
In Drive the arrows steer; Home, End, Page Up and Page Down go diagonally, and . stays.

Without a mouse: Shift+arrows move the selected cell, and with Ctrl they select a block. \
Enter paints there; for a line, rectangle, jump or move, press it at both ends. Esc cancels.

Tools: B pencil, L line, R rectangle, F fill, I pick, M select.
Brushes: W wall, E eraser, G goal, T trap, N reward, S start, C cliff, D wind, J jump, P policy, H behaviour."""

_MARKS = """\
A cell's number and colour are its value: blue above zero, orange below.
Arrows are the best actions, or the policy that is evaluated. Faint ones tie with them.

A double frame is a terminal. Its badge is the reward for getting there; the number below is its value.
S is a start, teeth are a cliff, chevrons are wind, and a dashed arc is a jump.

The green frame is the cell that Explain is about, and dotted frames are the cells that its update read.
The violet ring is the agent. A yellow corner marks a cell that a note is about."""


class Viewing:
    def __init__(self, window: "Window", menu: QMenu, help_menu: QMenu) -> None:
        self._window = window
        add, group = window.commands.add, QActionGroup(window)
        for place, (view, title) in enumerate(VIEWS.items(), 1):
            action = add(
                menu,
                f"Show {title}",
                lambda on, view=view: window.set_look(view=view) if on else None,
                f"Ctrl+{place}",
                checked=place == 1,
            )
            action.setIconText(title)
            group.addAction(action)
        menu.addSeparator()
        exact = add(menu, "Show Exact Solution", lambda on: window.set_look(exact=on), "Ctrl+T", "exact", checked=False)
        exact.setIconText("Exact")
        menu.addSeparator()
        add(menu, "Zoom In", lambda: window.stage.grid.zoom(1.25), ("Ctrl++", "Ctrl+="))
        add(menu, "Zoom Out", lambda: window.stage.grid.zoom(0.8), "Ctrl+-")
        add(menu, "Fit", lambda: window.stage.grid.fit(), "Ctrl+0")
        menu.addSeparator()
        system = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        add(menu, "Dark Theme", self._darken, checked=bool(preferences().value("dark", system, bool)))
        add(menu, "Presentation", self._present, "F5", checked=False)
        menu.addSeparator()
        add(
            help_menu,
            "Mouse and Keys",
            lambda: tell(window, "Mouse and Keys", native(_KEYS)),
            QKeySequence.StandardKey.HelpContents,
        )
        add(help_menu, "Reading the Grid", lambda: tell(window, "Reading the Grid", _MARKS))
        about = f"GridLab {__version__}, a laboratory for tabular reinforcement learning."
        add(help_menu, "About GridLab", lambda: tell(window, "About GridLab", about))

    def _darken(self, on: bool) -> None:
        preferences().setValue("dark", on)
        self._window.restyle()

    def _present(self, on: bool) -> None:
        """Large type, and the room of the brushes, whose keys still work."""
        self._window.docks["Paint"].setVisible(not on)
        self._window.restyle()
        self._window.size_docks()
