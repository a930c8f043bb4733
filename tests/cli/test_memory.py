import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on address space")

SCRIPT = """
import mmap, resource, threading, psutil
import gridlab.cli.solve
from gridlab import cli

def limit(spare):
    size = psutil.Process().memory_info().vms + spare * 2**20
    resource.setrlimit(resource.RLIMIT_AS, (size, size))

def work(*arguments, **options):
    {}

cli.terminal.open_world = work
cli.main(["solve", "lecture"])
"""


def assert_short_message(command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr.count("\n"), "not enough memory" in done.stderr) == (2, 1, True), done.stderr


@pytest.mark.parametrize(
    "work",
    [
        "limit(20); bytearray(2**30)",
        "limit(20); mmap.mmap(-1, 2**30)",
        "limit(20); import llvmlite.binding",
        "limit(30); gridlab.picture('lecture')",
        "limit(20); threading.stack_size(2**26); threading.Thread(target=print).start()",
    ],
)
def test_running_out_of_memory_is_a_short_message(work):
    assert_short_message([sys.executable, "-c", SCRIPT.format(work)])


@pytest.mark.parametrize("kibibytes", [70_000, 350_000, 400_000])
def test_a_limit_too_low_for_the_libraries(kibibytes):
    assert_short_message(["sh", "-c", f'ulimit -v {kibibytes}; exec "$0" -m gridlab solve lecture', sys.executable])


def test_another_failure_keeps_its_traceback():
    script = SCRIPT.format("raise RuntimeError('a bug')")
    assert (
        "RuntimeError: a bug" in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    )
