"""The processes that mark. Judging is plain Python, so threads would share one core.

They are started as programs of their own. `multiprocessing` would run a script again that has no `__main__` guard.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

import psutil

from gridlab import pipes
from gridlab.classroom.assignment import Assignment
from gridlab.classroom.grading import grade
from gridlab.classroom.marks import Mark
from gridlab.classroom.submissions import Submission
from gridlab.errors import Error, OwnFault

_LAUNCH = f"import sys; sys.path.insert(0, {str(Path(__file__).parents[2])!a}); import {__name__} as m; m.main()"


class Marker:
    """One process, started when it is needed, and again if it has died."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment, self._closed, self._lock = assignment, False, threading.Lock()
        self._process: Any = None

    def grade(self, submission: Submission) -> list[Mark]:
        try:
            with self._lock:
                if self._closed:
                    raise OwnFault("The marking was stopped.")
                orders = [submission] if self._process else [self._assignment, submission]
                process = self._process = self._process or _started()
            process.stdin.write(b"".join(map(pickle.dumps, orders)))
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self._end()
            raise OwnFault("The process that marks could not start, or ended abruptly.") from None
        if isinstance(reply, str):
            raise OwnFault(reply)
        return list(reply)

    def close(self) -> None:
        """From any thread. It ends the student's code too."""
        self._closed = True
        self._end()

    def _end(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            with contextlib.suppress(psutil.Error):
                psutil.Process(process.pid).suspend()  # or it would report the kill as the student's crash
                pipes.kill_descendants(process.pid)
            process.kill()
            process.wait()
            for pipe in (process.stdin, process.stdout):
                with contextlib.suppress(OSError):
                    pipe.close()


def _started() -> Any:
    return subprocess.Popen(
        # -P keeps a student's random.py in the current folder from standing in for Python's.
        [sys.executable, "-P", "-c", _LAUNCH],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,  # Ctrl-C is for the caller, and must not look like a student's crash
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def main() -> None:
    receive, send = pipes.connect()
    assignment = receive()
    while True:
        reply: list[Mark] | str
        try:
            reply = grade(receive(), assignment)
        except Exception as problem:
            reply = str(problem) if isinstance(problem, Error) else f"{type(problem).__name__}: {problem}"
        send(reply)
