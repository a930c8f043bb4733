"""A seeded random user. Run it as a module with a number of actions, and perhaps a seed, for a long trial."""

import atexit
import ctypes
import gc
import os
import platform
import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QGuiApplication, QHelpEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QToolTip
from shiboken6 import isValid

import gridlab
from gridlab.experiments import lessons
from gridlab.formats.world_file import built_in_names
from gridlab.gui.dialogs.experiment import ExperimentDialog
from gridlab.gui.dialogs.figure import FigureDialog
from gridlab.gui.dialogs.form import Form
from gridlab.gui.dialogs.marking import MarkingDialog
from gridlab.gui.drawing.graph_plan import Part
from gridlab.gui.editor.brushes import BRUSHES
from gridlab.gui.editor.tools import TOOLS
from gridlab.gui.engine.lab import Lab, alike
from gridlab.gui.engine.practice import HIDING
from gridlab.gui.qt import collecting_garbage_here
from gridlab.gui.widgets import Button, Picker
from gridlab.problems import built_in_problems
from gridlab.problems.table_edits import blank
from tests.formats.mazes import drawn, maze
from tests.gui.fiddling import WORDS, controls, fiddle, spot_in, work
from tests.gui.user import CONTROL, LEFT, PLAIN, RIGHT, Answer, User, keep_private, pause

KEYS = [
    *["Space", "Right", "Left", "Ctrl+Z", "Esc"] * 4,
    *["Ctrl+Right", "Ctrl+Left", "Ctrl+Y", "Ctrl+T", "Ctrl+D", "U", "[", "]", "]", "Up", "Down", "X", "Y", "Z", "Del"],
    *["Ctrl+C", "Ctrl+X", "Ctrl+V", "Ctrl+A", "Shift+Down", "Shift+Right", "Ctrl+Shift+Left", "Return", "Ctrl+0"],
    *(f"Ctrl+{view}" for view in range(1, 10)),
    *(item.key for item in (*BRUSHES.values(), *TOOLS.values()) if item.key),
]
RULES = {"gamma": [0, 0.5, 0.9, 0.99, 1], "slip": [0, 0, 0.2, 1], "step_reward": [0, 0, -1, -0.04, 1, 1e300, "x"]}
SETTINGS = {
    "alpha": [0.5, 1, "1/n", 9],
    "episodes": [0, 3, 50],
    "init": ["random", 5, 0],
    "max_episode_steps": [1, 20],
    "n": [1, 9],
    "gamma": [1, 0.3, ""],
}
"""What is typed into these. The others get any word."""
EXPORTS = ["Values", "Action Values", "Policy", "Curves", "Curves by Move", "Transitions", "Weights"]
EXPORTS += ["Picture", "Picture", "Picture", "Plot"]
COMMANDS = [
    *["Resize…", "Clear", "New…", "Gallery…", "Copy Table", "Dark Theme", "Zoom In", "Zoom Out", "Mouse and Keys"],
    *["Replay Transitions…", "Check a Table…", "Worksheet…", "Make an Assignment…", "Save", "Save As…", "Open…"],
    *["New Algorithm…", "Open from Gymnasium…", "Forget My Progress…"],
]
SAMPLES = Path(__file__).parents[1] / "classroom" / "samples"
CODE = ["value-iteration--gridlab-yields.py", "td0--gridlab-one-over-n.py", "q-learning--gridlab-optimistic.py"]
MAPS = ["SFFH\nFHFF\nFFFG", "0,0,0,2\n0,1,0,3\n0,0,0,0", "#####\n#S.?#\n#.#G#\n#####", "a"]
GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
"""It keeps what is freed, to hand it out again. That would look like a leak."""
M_ARENA_MAX = -8
WEIGHTS = {"key": 50, "paint": 24, "draw": 24, "point": 8, "brush": 4, "slip": 1, "rule": 4, "resize": 1}
WEIGHTS |= {
    "pick": 4,
    "setting": 5,
    "method": 3,
    "table": 1,
    "beside": 2,
    "seek": 4,
    "look": 4,
    "explain": 4,
    "panel": 10,
}
WEIGHTS |= {"world": 2, "layered": 0.7, "imported": 0.5, "command": 2, "export": 2, "animate": 0.3, "present": 0.5}
WEIGHTS |= {"practise": 2, "lesson": 2, "write": 0.6, "experiment": 0.3, "code": 0.4, "mark": 0.1}
WEIGHTS |= {"check": 2, "reopen": 0.1}


class Monkey:
    """Each key of `WEIGHTS` is one of its methods."""

    def __init__(self, seed, patch):
        self.random, self.patch = random.Random(seed), patch
        self.user = User("lecture", patch)
        patch(QFileDialog, "getExistingDirectory", lambda *_: "")

    def act(self, name=None):
        name = name or self.random.choices(list(WEIGHTS), list(WEIGHTS.values()))[0]
        self.user.naming(self.random.choice(["out", "out", "out.toml", ""]))
        self.user.answer = self.random.choice([Answer.Discard] * 5 + [Answer.Yes, Answer.Cancel, Answer.Save])
        getattr(self, name)(self.user, self.user.window, self.random.choice)
        pause(self.random.choice([0, 0, 0, 2]))
        self._fill_in()
        self.user.window.experiments.close()
        if not self.user.window.isActiveWindow():
            self.user.focus()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _fill_in(self):
        """A form that has opened is changed a little, and confirmed. Then it goes, as do all messages."""
        if isinstance(form := QApplication.activeModalWidget(), Form):
            self._fiddle(form, self.random.choice([0, 0, 1, 3, 6]))
            if QApplication.activeModalWidget() is form:
                form.ok.click()
        while dialog := QApplication.activeModalWidget():
            dialog.close()

    def _rest(self):
        """Without the pause, it would wait for a slow run to play to its end."""
        self.user.window.controller.send(Lab.pause)
        return self.user.settle().window

    def _fiddle(self, part, times=1):
        for _ in range(times):
            if isValid(part) and QApplication.activeModalWidget() in (None, part):
                fiddle(part, self.random)

    # The world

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
            user.keys(
                BRUSHES[choice(["thin wall", "ice", "wind", "key", "door", "coin", "label", "policy", "behaviour"])].key
            )
            self._fiddle(window.toolbox, choice([0, 0, 3]))
            window.stage.page.setFocus()
            entries = [fields.word, fields.gust, *fields.slip.entries.values(), *window.rules.slip.entries.values()]
            entries += [window.toolbox.epsilon, window.toolbox.chances["right"]]
            user.type(choice(entries), choice(["", "0.2", "1/3", "1", "blue", "Z", "<b>", "x" * 24]))
            self.paint(user, window, choice)

    def draw(self, user, window, choice):
        if not (table := window.document.diagram):
            return
        if self.random.random() < 0.2:
            self._fiddle(window.drawing, 3)
            return window.stage.page.setFocus()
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

    def slip(self, user, window, choice):
        if user.world:
            window.rules.fold.link.setChecked(True)
            self._fiddle(window.rules.slip, 2)

    def resize(self, user, window, choice):
        if user.world:
            user.menu("Resize…").type("Rows", choice([1, 2, 5, 9, 30]))
            user.type("Columns", choice([1, 3, 7, 14]))
            user.dialog().ok.click()

    def world(self, user, window, choice):
        """Each kind of page has its share, however few its problems are."""
        small = [name for name in built_in_problems() if name not in ("car-rental", "puzzle")]
        kinds = [built_in_names()] * 4 + [small, small, [blank()], [blank()], ["forest ages=40"]]
        window.files.open(choice(choice([*kinds, ["gym:Taxi-v4", "car-rental cars=4", "puzzle"]])))

    def layered(self, user, window, choice):
        window.files.open("key-and-door")
        if user.world:
            user.keys(choice(["K", "Shift+K", "O"]))
            self.paint(user, window, choice)
            self._fiddle(self._rest().stage.layers, 2)

    def imported(self, user, window, choice):
        if choice([True, False]):
            QGuiApplication.clipboard().setText(choice(MAPS))
            return user.menu("Paste")
        Path("maze.png").write_bytes(drawn(maze(4, 5, choice(range(9)))))
        window.files.open(Path("maze.png").absolute())
        view = user.dialog().grid.view
        if choice([True, False]):
            QTest.mousePress(view, LEFT, PLAIN, spot_in(view, self.random))
            QTest.mouseRelease(view, LEFT, PLAIN, spot_in(view, self.random))

    # The runs

    def pick(self, user, window, choice):
        user.pick(choice(gridlab.algorithm_names()))

    def setting(self, user, window, choice):
        panel = window.algorithms
        panel.fold.link.setChecked(choice([True, True, False]))
        if shown := [name for name, field in panel.fields.items() if field.isVisibleTo(panel)]:
            work(panel.fields[name := choice(shown)], self.random, SETTINGS.get(name, WORDS))

    def method(self, user, window, choice):
        """Features, a way to explore, or an actor's parts, and a few steps with them."""
        user.pick(choice(["td0", "sarsa", "q-learning", "reinforce", "actor-critic"]))
        for name in ("features", "exploration", "baseline"):
            if name in window.algorithms.fields and not QApplication.activeModalWidget():
                work(window.algorithms.fields[name], self.random)
        if not QApplication.activeModalWidget():
            user.menu("Step").menu("Step")
            choice([view for view in window.stage.views.values() if view.isEnabled()] or [window.stage.exact]).trigger()

    def table(self, user, window, choice):
        """Start values, a policy or features as a table; or the run's own policy."""
        panel = window.algorithms
        panel.fold.link.setChecked(True)
        pickers = [
            one for one in controls(panel) if isinstance(one, Picker) and one.itemText(one.count() - 1)[-1] == "…"
        ]
        buttons = [one for one in controls(panel) if isinstance(one, Button) and one.text() == "Table…"]
        if isinstance(control := choice([*pickers, *buttons, panel.evaluate]), Picker):
            user.choose(control, control.itemText(control.count() - 1))
        elif control.isVisible():
            control.click()

    def beside(self, user, window, choice):
        panel = window.algorithms
        if not (button := choice([panel.another, panel.another, panel.fewer, *panel.tabs[:2]])).isHidden():
            button.click()

    def practise(self, user, window, choice):
        practice = window.practice
        if not practice.switch.isChecked() or self.random.random() < 0.3:
            practice.switch.trigger()
        for _ in range(choice([1, 3])):
            window.controller.send(Lab.pause)
            if (question := self._rest().practice.question) and not question.choices:
                user.type(practice.entry, choice([f"{question.answer:.6g}", *WORDS[:4]]))
            self._fiddle(practice)

    def seek(self, user, window, choice):
        timeline = window.stage.transport.timeline
        timeline.setValue(self.random.randint(0, timeline.maximum()))

    def look(self, user, window, choice):
        user.grid.zoom(choice([0.5, 2]), QPointF(self.random.randrange(700), self.random.randrange(400)))
        window.plots.tabs[choice(list(window.plots.tabs))].click()
        choice([window.explain.earlier, window.explain.later]).click()

    def point(self, user, window, choice):
        """On whichever page the stage shows."""
        stage = window.stage
        parts = {stage.axes: stage.axes.canvas, stage.table: stage.table.viewport(), stage.puzzle: stage.puzzle.tiles}
        page = parts.get(stage.page, stage.page)
        QTest.mouseMove(page, point := spot_in(page, self.random))
        QTest.mouseClick(page, LEFT, CONTROL, point)
        QApplication.sendEvent(page, QHelpEvent(QEvent.Type.ToolTip, point, point))
        QToolTip.hideText()
        if self.random.random() < 0.2:
            at, turn, phase = QPointF(point), QPoint(0, choice([-120, 120, 20])), Qt.ScrollPhase.NoScrollPhase
            QApplication.sendEvent(
                page, QWheelEvent(at, at, QPoint(), turn, Qt.MouseButton.NoButton, PLAIN, phase, False)
            )
        if page is user.grid:  # as if the pointer had come to rest, which takes too long to wait for
            user.grid.resting = True
            user.grid.grab()

    def explain(self, user, window, choice):
        page, link = window.explain.page, choice("0123")
        page.linkHovered.emit(link)
        window.stage.grab()
        page.linkHovered.emit("") if choice([True, False]) else page.linkActivated.emit(link)

    def panel(self, user, window, choice):
        """Any control of any panel."""
        stage, panels = window.stage, window.panels
        parts = [stage, stage.layers, stage.features, panels.left, window.toolbox, panels.right, window.notes]
        if shown := [part for part in (*parts, window.plots) if controls(part)]:
            self._fiddle(choice(shown))
        stage.page.setFocus()

    def present(self, user, window, choice):
        user.menu("Presentation").focus()
        user.keys(*(choice(["PgDown", "PgDown", "PgUp"]) for _ in range(3)))

    # Teaching

    def lesson(self, user, window, choice):
        if window.course.player.lesson is None or self.random.random() < 0.1:
            window.files.open(choice([*lessons(), *["lesson.toml"] * 5 * Path("lesson.toml").exists()]))
        for _ in range(choice([1, 3, 6])):
            window.experiments.close()
            onward = [button for button in (window.lesson.give_up, window.lesson.next) if button.isVisible()]
            onward[0].click() if onward and choice([True, False]) else self._fiddle(window.lesson)
            pause(2)

    def write(self, user, window, choice):
        writer = user.menu("Write a Lesson…").window.course.writer
        if choice([True, False]):  # or one unfinished step would keep it from ever being saved
            user.answer = Answer.Discard
            user.press("New", writer)
        work(writer.fields["text"], self.random)
        self._fiddle(writer, choice([0, 3, 8]))
        if writer.isVisible():
            work(writer.fields["text"], self.random)
            user.naming("lesson.toml").press(choice(["Add a step", "Try this step", "Save"]), writer)
        writer.close()

    def experiment(self, user, window, choice):
        user.menu("Experiment…")
        if QApplication.activeModalWidget():
            return
        dialog = user.dialog(ExperimentDialog)
        user.type("Seeds", 2)
        user.type("Episodes", choice([1, 3]))
        self._fiddle(dialog.options, 3)
        choice(list(dialog.extras.values())).click()
        dialog.start.click()
        patience = time.monotonic() + 5
        user.until(lambda: not dialog.running or time.monotonic() > patience)
        user.naming("out").press(choice(["Export Figure…", "Export Table…", "Save Set-up…"]), dialog)
        self._fiddle(dialog, 4)

    def code(self, user, window, choice):
        """It is loaded, or saved again: as it should be, without its discount, or broken."""
        text = (SAMPLES / choice(CODE)).read_text("utf-8")
        Path("mine.py").write_text(choice([text, text, text.replace("gamma * ", "1 * "), text + "\n)"]), "utf-8")
        if window.teaching.path is None:
            user.naming("mine.py").menu("Load Algorithm…")
        else:
            pause(250)  # for the window to notice
        if not QApplication.activeModalWidget():
            user.menu(choice(["Step", "Compare with the Built-in", "Check Algorithm", "Compare with the Built-in"]))

    def mark(self, user, window, choice):
        Path("class").mkdir(exist_ok=True)
        shutil.copy(SAMPLES / choice(CODE), "class/one.py")
        dialog = user.menu("Mark a Class…").dialog(MarkingDialog)
        user.type(next(one for one in dialog.findChildren(QLineEdit) if one.accessibleName() == "Submissions"), "class")
        user.press("Mark", dialog).until(lambda: not dialog.running)
        self._fiddle(dialog.table)
        dialog.saver.click()
        dialog.close()

    # Files and checks

    def command(self, user, window, choice):
        user.menu(choice(COMMANDS))

    def export(self, user, window, choice):
        user.naming("out", choice(["", "SVG", "PDF", "Excel"])).menu(f"Export {choice(EXPORTS)}…")
        if isinstance(dialog := QApplication.activeModalWidget(), FigureDialog):
            work(dialog.which, self.random)
            user.type("Size", choice(["", "400", "300x200"]))

    def animate(self, user, window, choice):
        """A short run, since every moment of it is drawn."""
        user.menu("Reset").menu("Step").naming("out").menu(choice(["Export Animation…", "Export Web Page…"]))

    def reopen(self, user, window, choice):
        user.leave()
        self.user = User("lecture", self.patch)

    def check(self, user, window, choice):
        """At rest, the picture is of the document's world, and of the very values that the worker holds."""
        frame = self._rest().controller.frame
        assert frame.source is window.document.source
        if user.world and not frame.earlier_world and not frame.diagnoses:
            assert user.grid.frame is frame
            assert all(alike(shot.world, user.world) for shot in frame.shots)
        held = window.workspace.job("", lambda lab, reporter: reporter.shots(False))
        for shown, true in zip(frame.shots, held, strict=True):
            hidden = frame.practice in HIDING and shown.values is None
            assert hidden or true.values is None or np.array_equal(shown.values, true.values, equal_nan=True)

    def memory_at_rest(self):
        """In MiB, always on the same world. Otherwise it would tell of the last large world, and not of a leak."""
        self.user.answer = Answer.Discard
        self.user.window.files.open("lecture")
        self._rest()
        gc.collect()
        if GLIBC:
            GLIBC.malloc_trim(0)
        return psutil.Process().memory_info().rss / 2**20


def main(actions, seed=0):
    if GLIBC:  # one heap for all threads, since malloc_trim leaves the free end of any other
        GLIBC.mallopt(M_ARENA_MAX, 1)
    folder = tempfile.mkdtemp()
    os.chdir(folder)
    keep_private(Path(folder), setattr)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app, faults = QApplication([]), []
    sys.excepthook = lambda *fault: (faults.append(repr(fault[1])), sys.__excepthook__(*fault))
    sys.setswitchinterval(0.0005)
    monkey, began = Monkey(seed, setattr), time.monotonic()
    atexit.register(lambda: monkey.user.window.controller.shut_down())
    with collecting_garbage_here():
        for count in range(1, actions + 1):
            try:
                monkey.act()
            except Exception:  # one fault must not hide those of the hour that follows
                sys.excepthook(*sys.exc_info())
            if count % max(actions // 10, 1) == 0:
                memory = f"{monkey.memory_at_rest():.0f} MiB at rest"
                print(
                    f"{count:,} actions, {time.monotonic() - began:.0f} s, {memory}, {len(faults)} faults", flush=True
                )
    app.quit()
    sys.exit(bool(faults))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
