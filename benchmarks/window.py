"""How the window keeps up on a million cells, and how soon it appears."""

import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import gridlab
from benchmarks.worlds import lake, rubble, with_goal
from gridlab.algorithms import find
from gridlab.engine.process import Moment
from gridlab.engine.task import Task
from gridlab.gui.engine.lab import Lab
from gridlab.gui.engine.warming import warm_up
from gridlab.gui.window import Window
from gridlab.runs.run import Run
from gridlab.worlds.generators import thin_maze

LEFT = Qt.MouseButton.LeftButton
_UP = """
class Up(QObject):
    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint and watched.objectName() == "grid":
            QTimer.singleShot(0, lambda: os._exit(0))
        return False
app = QApplication([]); up = Up()
"""
_QT = "import os\nfrom PySide6.QtCore import *\nfrom PySide6.QtWidgets import QApplication\n"
BARE = f"""{_QT}import pyqtgraph{_UP}
plot = pyqtgraph.PlotWidget(); plot.plot([1, 2]); plot.viewport().setObjectName("grid"); plot.resize(1358, 728)
plot.viewport().installEventFilter(up); plot.show(); app.exec()
"""
OURS = f"""{_QT}{_UP}
from gridlab.gui import window
show = window.Window.show
window.Window.show = lambda self: (self.stage.grid.installEventFilter(up), show(self))
from gridlab.cli import main
main([])
"""


def scattered(side: int) -> gridlab.World:
    return with_goal(rubble(side), 0)


def spin(seconds: float, until: Callable[[], bool] = lambda: False) -> None:
    loop, timer, end = QEventLoop(), QTimer(interval=1), time.perf_counter() + seconds
    timer.timeout.connect(lambda: loop.quit() if until() or time.perf_counter() > end else None)
    timer.start()
    loop.exec()


class Meter(QObject):
    """Counts the grid's paintings, and the longest time for which the event loop did not turn.

    In brackets is the longest work of the window's own thread, by the CPU clock, which suits a busy machine.
    """

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._begin()
        window.stage.grid.installEventFilter(self)
        self.startTimer(1, Qt.TimerType.PreciseTimer)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        self.paintings += event.type() == QEvent.Type.Paint
        return False

    def timerEvent(self, event: object) -> None:
        now = time.perf_counter()
        self.stall, self._turned = max(self.stall, now - self._turned), now
        now = time.thread_time()
        self.work, self._worked = max(self.work, now - self._worked), now

    @property
    def stalls(self) -> str:
        return f"{self.stall * 1000:.0f} ms ({self.work * 1000:.0f})"

    def _begin(self) -> float:
        self.paintings, self.stall, self._turned = 0, 0.0, time.perf_counter()
        self.work, self._worked = 0.0, time.thread_time()
        return self._turned

    @contextmanager
    def cell(self, frames: bool = False) -> Iterator[None]:
        began = self._begin()
        yield
        seconds = time.perf_counter() - began
        figure = f"{self.paintings / seconds:.0f} a second" if frames else f"{seconds:.2f} s"
        print(f" {figure}, {self.stalls} |", end="", flush=True)

    @contextmanager
    def row(self, name: str) -> Iterator[None]:
        began = self._begin()
        yield
        seconds = time.perf_counter() - began
        print(f"| {name} | {seconds:.2f} s | {self.paintings / seconds:.0f} | {self.stalls} |", flush=True)


def each_frame(count: int, do: Callable[[int], object]) -> None:
    """Input at 60 Hz, as from a mouse."""
    done, timer = [0], QTimer(interval=16, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: (do(done[0]), done.__setitem__(0, done[0] + 1)))
    timer.start()
    spin(600, lambda: done[0] >= count)


def settle(window: Window) -> None:
    spin(600, lambda: window.controller.idle)


def rest(window: Window) -> None:
    """The truth may still be on its way."""
    spin(600, lambda: window.controller.at_rest)


def gestures(window: Window, side: int) -> None:
    grid, meter, transport = window.stage.grid, Meter(window), window.stage.transport
    print(f"| At {side}×{side} | Took | Frames a second | Longest stall |\n|---|---|---|---|")
    gridlab.save(scattered(side), "large.toml")
    with meter.row("open and solve"):
        window.files.open("large.toml")
        settle(window)
    with meter.row("paint"):
        QTest.mousePress(grid, LEFT, pos=grid.centre_of(side // 2, side // 10).toPoint())
        each_frame(
            120, lambda k: QTest.mouseMove(grid, grid.centre_of(side // 2, side // 10 + k * side // 200).toPoint())
        )
        QTest.mouseRelease(grid, LEFT, pos=grid.centre_of(side // 2, side * 7 // 10).toPoint())
    settle(window)
    with meter.row("zoom in to single cells and out"):
        each_frame(120, lambda k: grid.zoom(1.1 if k < 60 else 1 / 1.1, QPointF(400, 200)))
    grid.fit()
    with meter.row("play flat out"):
        transport.end.trigger()
        spin(3)
    transport.play.trigger()
    settle(window)
    timeline = window.stage.transport.timeline
    with meter.row("drag the timeline"):
        each_frame(120, lambda k: timeline.setValue(round(timeline.maximum() * (1 + math.cos(k / 20)) / 2)))
    settle(window)
    with meter.row("take the fill tool"):
        window.editor.take_tool("fill")
        spin(0.5)
    for name, do in (
        ("fill", lambda: QTest.mouseClick(grid, LEFT, pos=grid.centre_of(2, 2).toPoint())),
        ("undo", window.document.undo.undo),
        ("save", window.files.save),
    ):
        with meter.row(name):
            do()
            settle(window)
    window.editor.take_tool("pencil")


def choose(window: Window, algorithm: str, **settings: object) -> None:
    window.workspace.choose([window.workspace.choice._replace(algorithm=find(algorithm), settings=settings)])


def keys_and_doors(side: int) -> gridlab.World:
    world = scattered(side)
    for place, name in enumerate(("red", "green", "blue"), 1):
        world = world.paint((place * side // 5, side // 3), gridlab.Tile(key=name))
        world = world.paint((place * side // 5, side // 2), gridlab.Tile(door=name))
    return world.paint((side - 1, side - 1), gridlab.Tile(start=True))


def larger_features(window: Window) -> None:
    """Each cell has the frames a second, or the time taken, and then the longest stall."""
    grid, meter, transport = window.stage.grid, Meter(window), window.stage.transport
    learning = {"steps": 10**10, "max_episode_steps": 10_000}
    cases: dict[str, tuple[gridlab.World, str, dict[str, object]]] = {
        "1000² thin maze, Q-learning": (thin_maze(1000, 1000, 0), "q-learning", {**learning}),
        "300² with three keys, value iteration": (keys_and_doors(300), "value-iteration", {"theta": 1e-300}),
        "316², Q-learning with tiles": (scattered(316), "q-learning", {**learning, "features": "tiles"}),
        "1000² slippery lake, Q-learning": (lake(1000, 0.2, gamma=0.99), "q-learning", {**learning}),
    }
    print("\n| World | Open | Play | Pause | Zoom | Select a cell | Practice |\n|---|---|---|---|---|---|---|")
    for name, (world, algorithm, settings) in cases.items():
        print(f"| {name} |", end="")
        with meter.cell():
            window.document.open(world)
            choose(window, algorithm, **settings)
            rest(window)
        if "lake" not in name:  # there all goes on during the solve
            settle(window)
        with meter.cell(frames=True):
            transport.end.trigger()
            spin(3)
        with meter.cell():
            transport.play.trigger()
            rest(window)
        with meter.cell(frames=True):
            each_frame(120, lambda k: grid.zoom(1.1 if k < 60 else 1 / 1.1, QPointF(400, 200)))
        grid.fit()
        window.controller.send(Lab.reset)
        transport.step.trigger()
        rest(window)
        with meter.cell():
            window.stage.select(int(np.flatnonzero(world.cells.ravel() == 0)[1]))
            rest(window)
        window.editor.select(None)
        with meter.cell():
            window.practice.set_on(True)
            rest(window)
        window.practice.set_on(False)
        print(flush=True)


def flat_out(window: Window, world: gridlab.World, algorithm: str, **settings: int) -> None:
    window.document.open(world)
    choose(window, algorithm, **settings)
    settle(window)
    run = Run(Task(world), algorithm, settings, rewindable=False)  # as `gridlab.run` does, less the exact solve
    run.advance(Moment(step=1))
    began = time.perf_counter()
    run.finish()
    api = time.perf_counter() - began
    began = time.perf_counter()
    window.stage.transport.end.trigger()
    settle(window)
    size = "×".join(map(str, world.shape))
    print(f"| {algorithm} flat out at {size} | {api / (time.perf_counter() - began):.0%} of the API's speed |")


def exact_while_painting(window: Window) -> None:
    window.document.open(scattered(100))
    window.stage.exact.setChecked(True)
    settle(window)
    waits, loop = [], QEventLoop()
    window.controller.framed.connect(loop.quit)
    window.editor.press((50, 9))
    settle(window)
    for column in (column for column in range(10, 90) if not window.document.world.walls[50, column]):
        window.editor.drag((50, column))
        began = time.perf_counter()
        loop.exec()
        waits.append(time.perf_counter() - began)
        spin(0.03)
    window.editor.release()
    window.document.undo.setClean()
    window.stage.exact.setChecked(False)
    print(f"| Exact solution after a stroke at 100×100 | {statistics.median(waits) * 1000:.0f} ms |")


def start_up() -> None:
    def seconds(code: str) -> float:
        began = time.perf_counter()
        subprocess.run([sys.executable, "-c", code], check=True, stderr=subprocess.DEVNULL)
        return time.perf_counter() - began

    bare, ours = np.min([(seconds(BARE), seconds(OURS)) for _ in range(7)], 0)
    print(f"| Start | {ours:.2f} s, {ours / bare:.2f}× a bare PySide6 and pyqtgraph window |")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = os.getcwd()
        os.chdir(folder)
        os.environ.update(XDG_CONFIG_HOME=folder, XDG_STATE_HOME=folder)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        if not os.environ.get("DISPLAY"):
            os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        app = QApplication([])
        sys.setswitchinterval(0.0005)  # as `gridlab.show` does
        window = Window(scattered(100))
        window.resize(1366, 768)
        window.show()
        window.stage.transport.end.trigger()
        settle(window)
        warm_up(freeze=True)  # as `gridlab.show` does
        spin(3)
        gestures(window, 1000)
        larger_features(window)
        print("\n| Work | Result |\n|---|---|")
        exact_while_painting(window)
        flat_out(window, scattered(1000), "value-iteration", sweeps=150)
        flat_out(window, scattered(1000), "q-learning", steps=10**8)
        flat_out(window, gridlab.load("cliff"), "q-learning", steps=2 * 10**8)
        window.close()
        app.quit()
        start_up()
        os.chdir(home)


if __name__ == "__main__":
    main()
