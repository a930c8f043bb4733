"""A seeded random user. Run it as a module with a number of actions, and perhaps a seed, for a long trial."""

import atexit
import os
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import psutil
from PySide6.QtCore import QEvent, QPointF
from PySide6.QtWidgets import QApplication

import gridlab
from gridlab.formats.world_file import built_in_names
from gridlab.gui.dialogs.figure import FigureDialog
from gridlab.gui.drawing.graph_plan import Part
from gridlab.gui.editor.brushes import BRUSHES
from gridlab.gui.editor.tools import TOOLS
from gridlab.gui.engine.lab import Lab, alike
from gridlab.gui.widgets import Picker
from gridlab.problems.table_edits import blank
from tests.gui.user import CONTROL, LEFT, PLAIN, RIGHT, User, keep_private, pause

KEYS = [
    *["Space", "Right", "Left", "Ctrl+Z", "Esc"] * 4,
    *["Ctrl+Right", "Ctrl+Left", "Ctrl+Y", "Ctrl+T", "Ctrl+D", "U", "[", "]", "]", "Up", "Down", "X", "Y", "Z", "Del"],
    *["Ctrl+C", "Ctrl+X", "Ctrl+V", "Ctrl+A", "Shift+Down", "Shift+Right", "Ctrl+Shift+Left", "Return", "Ctrl+0"],
    *(f"Ctrl+{view}" for view in range(1, 7)),
    *(item.key for item in (*BRUSHES.values(), *TOOLS.values()) if item.key),
]
RULES = {"gamma": [0, 0.5, 0.9, 0.99, 1], "slip": [0, 0, 0.2, 1], "step_reward": [0, 0, -1, -0.04, 1, 1e300, "x"]}
SETTINGS = {
    "alpha": [0.5, 1, "1/n", 9],
    "epsilon": [0, 1],
    "episodes": [0, 3, 50],
    "init": ["random", 5, 0],
    "order": ["synchronous"],
    "policy": ["uniform", "optimal", "painted"],
    "max_episode_steps": [1, 20],
    "n": [1, 9],
    "evaluation_sweeps": [1, 3],
    "starts": ["anywhere"],
    "gamma": [1, 0.3, ""],
}
EXPORTS = ["Values", "Action Values", "Policy", "Curves", "Transitions"]


class Monkey:
    def __init__(self, seed, patch):
        self.random, self.patch, self.done = random.Random(seed), patch, Counter()
        self.user = User("lecture", patch)

    def act(self):
        weights = {"key": 50, "paint": 24, "rule": 4, "pick": 4, "setting": 3, "seek": 4, "look": 4, "press": 3}
        weights |= {"world": 1.5, "resize": 1, "export": 1, "check": 2, "reopen": 0.1, "draw": 24, "brush": 4}
        name = self.random.choices(list(weights), list(weights.values()))[0]
        getattr(self, name)(self.user, self.user.window, self.random.choice)
        self.done[name] += 1
        pause(self.random.choice([0, 0, 0, 2]))
        if QApplication.activeModalWidget():
            while dialog := QApplication.activeModalWidget():
                dialog.close()
            self.user.focus()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def key(self, user, window, choice):
        user.keys(choice(KEYS))

    def paint(self, user, window, choice):
        if user.world:
            cells = [tuple(map(self.random.randrange, user.world.shape)) for _ in range(choice([1, 1, 2, 3]))]
            cells = [tuple(part + choice([0, self.random.uniform(-0.5, 0.5)]) for part in cell) for cell in cells]
            user.drag(*cells, button=choice([LEFT, LEFT, RIGHT]), modifier=choice([PLAIN] * 5 + [CONTROL]))

    def brush(self, user, window, choice):
        if user.world:
            fields = window.toolbox.fields
            user.keys(BRUSHES[choice(["thin wall", "ice", "wind", "key", "door", "coin", "label"])].key)
            entries = [fields.word, fields.gust, *fields.slip.entries.values(), *window.rules.slip.entries.values()]
            user.type(choice(entries), choice(["", "0.2", "1/3", "1", "blue", "Z", "<b>", "x" * 24]))
            self.paint(user, window, choice)

    def draw(self, user, window, choice):
        if not (table := window.document.diagram):
            return
        user.focus()
        page = user.diagram
        parts = [Part("state", state) for state in range(table.shape[0])]
        parts += [Part(kind, line) for line in range(len(table.lines)) for kind in ("action", "outcome")]
        free = [complex(*(self.random.uniform(-200, 500) for _ in "xy")) for _ in range(3)]
        first, last = choice([*parts, free[0]]), choice([*parts[: table.shape[0]], free[1]])
        user.double_click(first) if self.random.random() < 0.4 else user.pull(first, free[2], last)
        if page.fields.isVisible():
            user.fill(*(choice(["0.5", "1", "1/3", "-2", "x", "", "<b>"]) for _ in range(choice([0, 1, 2]))))

    def rule(self, user, window, choice):
        if user.world:
            name = choice(list(RULES))
            user.type(window.rules.entries[name], choice(RULES[name]))

    def pick(self, user, window, choice):
        user.pick(choice(gridlab.algorithm_names()))

    def setting(self, user, window, choice):
        name = choice([name for name in SETTINGS if name in window.algorithms.fields])
        field, value = window.algorithms.fields[name], choice(SETTINGS[name])
        if not isinstance(field, Picker) or field.findText(value) >= 0:  # not every algorithm offers every choice
            user.set(**{name: value})

    def seek(self, user, window, choice):
        timeline = window.stage.transport.timeline
        timeline.setValue(self.random.randint(0, timeline.maximum()))

    def look(self, user, window, choice):
        user.grid.zoom(choice([0.5, 2]), QPointF(self.random.randrange(700), self.random.randrange(400)))
        window.plots.tabs[choice(list(window.plots.tabs))].click()
        choice([window.explain.earlier, window.explain.later]).click()

    def press(self, user, window, choice):
        panel, cures = window.algorithms, window.notes.findChildren(type(window.explain.earlier))
        buttons = [panel.another, panel.fewer, panel.fewer, choice(list(window.rules.moves.values())), *cures]
        if (button := choice(buttons)) is not panel.fewer or len(window.workspace.choices) > 1:
            button.click()

    def world(self, user, window, choice):
        window.files.open(choice([*built_in_names(), "gym:Taxi-v4", *[blank()] * 4]))

    def resize(self, user, window, choice):
        if user.world:
            user.menu("Resize…").type("Rows", choice([1, 2, 5, 9, 30]))
            user.type("Columns", choice([1, 3, 7, 14]))
            user.dialog().ok.click()
            user.focus()

    def export(self, user, window, choice):
        user.naming("out").menu(choice([*(f"Export {table}…" for table in EXPORTS), "Export Picture…", "Save As…"]))
        for dialog in window.findChildren(FigureDialog):
            if dialog.isVisible():
                dialog.which.setCurrentIndex(choice(range(dialog.which.count())))
                dialog.ok.click()
                dialog.close()
                user.focus()

    def reopen(self, user, window, choice):
        user.leave()
        self.user = User("lecture", self.patch)

    def check(self, user, window, choice):
        """At rest, the picture is of the document's world, and of the very values that the worker holds."""
        window.controller.send(Lab.pause)
        frame = user.frame
        assert frame.source is window.document.source
        if user.world and not frame.earlier_world and not frame.diagnoses:
            assert user.grid.frame is frame
            assert all(alike(shot.world, user.world) for shot in frame.shots)
        held = window.workspace.job("", lambda lab, reporter: reporter.shots(False))
        for shown, true in zip(frame.shots, held, strict=True):
            assert true.values is None or np.array_equal(shown.values, true.values, equal_nan=True)


def main(actions, seed=0):
    folder = tempfile.mkdtemp()
    os.chdir(folder)
    keep_private(Path(folder), setattr)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app, faults = QApplication([]), []
    sys.excepthook = lambda *fault: (faults.append(fault[1]), sys.__excepthook__(*fault))
    sys.setswitchinterval(0.0005)
    monkey, began = Monkey(seed, setattr), time.monotonic()
    atexit.register(lambda: monkey.user.window.controller.shut_down())
    for count in range(1, actions + 1):
        monkey.act()
        if count % max(actions // 10, 1) == 0:
            memory = psutil.Process().memory_info().rss / 2**20
            print(
                f"{count:,} actions, {time.monotonic() - began:.0f} s, {memory:.0f} MiB, {len(faults)} exceptions",
                flush=True,
            )
    app.quit()
    sys.exit(bool(faults))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
