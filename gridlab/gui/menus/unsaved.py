"""Unsaved work across a crash: this window's copy, and the offer of those that others have left."""

from PySide6.QtWidgets import QBoxLayout, QWidget

from gridlab.errors import counted
from gridlab.formats.world_file import read_world, world_text
from gridlab.gui.editor.recovery import Copy, Recovery, orphans
from gridlab.gui.menus.commands import Commands
from gridlab.gui.menus.files import Files
from gridlab.gui.messages import FAULTS
from gridlab.gui.panels.cards import card
from gridlab.gui.waiting import in_background
from gridlab.gui.widgets import add_shown, column, emptied
from gridlab.gui.workspace import Workspace
from gridlab.problems.grid.world import World


class Unsaved(Commands):
    """`cards` is where its warning and its offers are shown."""

    def __init__(self, workspace: Workspace, parent: QWidget, files: Files, cards: QBoxLayout) -> None:
        super().__init__(workspace, parent)
        self._files, self._fault = files, ""
        document = self._document
        self._recovery = Recovery(document, ".toml", lambda: document.source if document.modified else None, world_text)
        self._recovery.reported.connect(self.warn)
        document.changed.connect(self._recovery.soon)
        document.undo.cleanChanged.connect(self._recovery.soon)
        self._offered: list[Copy] = []
        self._warning, self._offer_card = column(), column()
        cards.addLayout(self._offer_card)
        cards.addLayout(self._warning)

    def warn(self, fault: str) -> None:
        """The warning stays until there is no fault."""
        if fault != self._fault:
            self._fault = fault
            emptied(self._warning)
            if fault:
                text = f"Save your work: the copy that would outlive a crash cannot be kept. {fault}"
                add_shown(self._warning, card(text, "warning"))

    def offer(self) -> None:
        self._offered = orphans()
        self._offer()

    def _offer(self) -> None:
        """One at a time. A copy that is neither restored nor discarded is offered again at the next start."""
        if not self._offered:
            return
        copy = self._offered[0]
        try:
            world = in_background(self._parent, "Reading unsaved work…", lambda: read_world(copy.path))
        except FAULTS:
            self._offered.pop(0).release()
            return self._offer()

        def answered(restore: bool) -> None:
            if restore and not self._files.replace(world, unsaved=True):
                return
            self._recovery.adopt(copy) if restore else copy.discard()
            self._offered.pop(0)
            emptied(self._offer_card)
            self._offer()

        size = "×".join(map(str, world.shape)) if isinstance(world, World) else counted(world.shape[0], "state")
        text = f"GridLab closed before “{world.name[:80]}” ({size}) was saved."
        offer = card(text, "warning", {"Restore": lambda: answered(True), "Discard": lambda: answered(False)})
        add_shown(self._offer_card, offer)

    def close(self) -> None:
        self._recovery.close()
        for copy in self._offered:
            copy.release()
