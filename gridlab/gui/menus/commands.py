"""Every command is one QAction, which menus, buttons and keys share."""

from collections.abc import Callable
from typing import Any

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from gridlab.gui.drawing.icons import icon
from gridlab.gui.theme import Theme
from gridlab.gui.widgets import FAULTS, reason, submit_typing, tell

Keys = str | QKeySequence.StandardKey | tuple[str, ...]


class Commands:
    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self._actions: dict[str, QAction] = {}
        self._icons: dict[QAction, str] = {}
        self._theme: Theme | None = None

    def __getitem__(self, text: str) -> QAction:
        return self._actions[text]

    def add(
        self,
        menu: QMenu,
        text: str,
        do: Callable[..., Any],
        keys: Keys = "",
        icon: str = "",
        checked: bool | None = None,
    ) -> QAction:
        """A switch, made by giving `checked`, hands its state to `do`. Bad input in `do` becomes a message."""
        action = self._actions[text] = QAction(text, self._window)
        if isinstance(keys, QKeySequence.StandardKey):
            action.setShortcuts(keys)
        elif keys:
            action.setShortcuts([QKeySequence(key) for key in ((keys,) if isinstance(keys, str) else keys)])
        shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(text.rstrip("…") + (f" ({shortcut})" if shortcut else ""))
        action.setIconVisibleInMenu(False)
        if checked is None:
            action.triggered.connect(lambda: self.attempt(do))
        else:
            action.setCheckable(True)
            action.setChecked(checked)
            action.toggled.connect(lambda on: self.attempt(lambda: do(on)))
        if icon:
            self.set_icon(action, icon)
        menu.addAction(action)
        return action

    def attempt(self, do: Callable[[], Any]) -> Any:
        submit_typing(self._window)
        try:
            return do()
        except FAULTS as problem:
            return tell(self._window, "GridLab", reason(problem))

    def set_icon(self, action: QAction, name: str) -> None:
        """A name that ends in '!' is drawn for a filled button."""
        self._icons[action] = name
        if self._theme:
            action.setIcon(icon(name.rstrip("!"), self._theme.paper if name.endswith("!") else self._theme.ink))

    def restyle(self, theme: Theme) -> None:
        self._theme = theme
        for action, name in self._icons.items():
            self.set_icon(action, name)
