"""How long a person waits with an empty cache. Python's own byte code is cached, as it is after an install."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from PySide6.QtWidgets import QApplication

from benchmarks.window import Meter, spin
from gridlab.algorithms import catalogue
from gridlab.formats.world_file import built_in_names
from gridlab.gui.engine.warming import warm_up
from gridlab.gui.opening import find
from gridlab.gui.window import Window


def seconds(*arguments: str) -> float:
    def once() -> float:
        started = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(5))


def command_line() -> None:
    numpy = seconds("-c", "import numpy")
    times = sorted((seconds("-m", "gridlab", "solve", name), name) for name in built_in_names())
    for took, name in (times[0], times[-1]):
        print(f"| `gridlab solve {name}` | {took * 1000:.0f} ms, {took / numpy:.1f}× importing NumPy |")


def window() -> None:
    sys.setswitchinterval(0.0005)
    window = Window(find("lecture"))
    window.show()
    controller, transport, steps = window.controller, window.stage.transport, []
    spin(1.5)
    for algorithm in catalogue().values():
        window.workspace.pick(algorithm)
        spin(5, lambda: controller.idle)
        started = time.perf_counter()
        transport.step.trigger()
        spin(5, lambda: controller.idle)
        steps.append((time.perf_counter() - started, algorithm.name))
    median, (longest, name) = statistics.median(took for took, _ in steps), max(steps)
    print(f"| First sweep or episode | median {median * 1000:.0f} ms, at most {longest * 1000:.0f} ms ({name}) |")
    warm_up(freeze=True)
    window.workspace.pick(catalogue()["q-learning"])
    spin(1)
    meter = Meter(window)
    transport.play.trigger()
    spin(10)
    print(f"| Playing for 10 s while all is compiled | longest stall {meter.stall * 1000:.0f} ms |")
    controller.shut_down()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ |= {"NUMBA_CACHE_DIR": folder, "XDG_CONFIG_HOME": folder}
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        application = QApplication([])
        command_line()
        window()
