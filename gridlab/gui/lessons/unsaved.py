"""A lesson that is being written, across a crash. Its steps may be unfinished, so the copy holds them as typed."""

import json
from collections.abc import Callable

from PySide6.QtWidgets import QBoxLayout, QWidget

from gridlab import disk
from gridlab.gui.editor.recovery import Copy, Recovery, orphans
from gridlab.gui.lessons.writer import Writer
from gridlab.gui.messages import FAULTS, attempt
from gridlab.gui.panels.cards import card
from gridlab.gui.widgets import add_shown, column, emptied

_SUFFIX = ".lesson"


class UnsavedLesson:
    """`cards` is where its offers are shown, and `write` opens the writer."""

    def __init__(self, parent: QWidget, cards: QBoxLayout, write: Callable[[], Writer]) -> None:
        self._parent, self._write, self._card = parent, write, column()
        self._writer: Writer | None = None
        self._offered: list[Copy] = []
        self.recovery = Recovery(parent, _SUFFIX, lambda: self._writer and self._writer.unsaved(), json.dumps)
        cards.addLayout(self._card)

    def watch(self, writer: Writer) -> None:
        self._writer = writer
        writer.edited.connect(self.recovery.soon)

    def offer(self) -> None:
        self._offered = orphans(_SUFFIX)
        self._offer()

    def _offer(self) -> None:
        """One at a time. A copy that is neither restored nor discarded is offered again at the next start."""
        emptied(self._card)
        if not self._offered:
            return
        copy = self._offered[0]
        try:
            work = json.loads(disk.read_text(copy.path))
        except (*FAULTS, ValueError):
            self._offered.pop(0).release()
            return self._offer()

        def answered(restore: bool) -> None:
            if restore and not attempt(self._parent, lambda: self._write().restore(**work)):
                return
            self.recovery.adopt(copy) if restore else copy.discard()
            self._offered.pop(0)
            self._offer()

        text = f"GridLab closed before the lesson “{work['title'][:80] or 'Untitled'}” was saved."
        offer = card(text, "warning", {"Restore": lambda: answered(True), "Discard": lambda: answered(False)})
        add_shown(self._card, offer)

    def close(self) -> None:
        self.recovery.close()
        for copy in self._offered:
            copy.release()
