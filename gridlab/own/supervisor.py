"""GridLab's end of a child process: it starts it, talks to it without ever blocking, and ends it."""

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import cloudpickle
import psutil

from gridlab.errors import OwnFault, printable
from gridlab.own.messages import Ended, Pictures

MOST_MEMORY = 2 * 2**30
MOST_OUTPUT = 40_000
"""Bytes of what it printed: the first half of this, and the last."""
_LAUNCH = f"import sys; sys.path.append({str(Path(__file__).parents[2])!a}); import gridlab.own.child as c; c.main()"
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "PYTHONIOENCODING": "utf-8:replace", "OPENBLAS_NUM_THREADS": "1"}
_CRASHES = {0xC0000005: "Access violation", 0xC00000FD: "Stack overflow", 0xC0000409: "Aborted"}


class Child:
    """`receive` gets each message on another thread. If the process dies, the last is an `Ended` that says how."""

    def __init__(self, name: str, receive: Callable[[Any], None], folder: str | None = None) -> None:
        self._name, self.receive = printable(name), receive
        self.ready = False
        """Whether it has started. Until then, none of the student's code has run."""
        self._outbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._head, self._tail, self._printed = b"", b"", 0
        self._why, self._closed, self._killing = "", False, threading.Lock()
        lifeline = os.pipe() if sys.platform == "linux" else ()
        try:
            self._process = subprocess.Popen(
                # -P keeps a student's random.py in the current folder from standing in for Python's.
                [sys.executable, "-P", "-B", "-u", "-c", _LAUNCH, *map(str, lifeline[:1])],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=os.environ | _ENVIRONMENT,
                cwd=folder,
                pass_fds=lifeline[:1],
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as problem:
            for end in lifeline:
                os.close(end)
            raise OwnFault(f"Cannot start Python to run {name}: {problem}.") from None
        self._lifeline, self._watched = lifeline, psutil.Process(self._process.pid)
        self._python = self._watched
        """The process that runs the code. On Windows, a virtual environment's Python only launches that one."""
        self._printing = threading.Thread(target=self._gather_prints, args=(self._process.stderr,), daemon=True)
        self._printing.start()
        threading.Thread(target=self._watch, args=(self._process.stdin,), daemon=True).start()
        threading.Thread(target=self._listen, args=(self._process.stdout,), daemon=True).start()

    def send(self, message: object) -> None:
        self._outbox.put(message)

    @property
    def output(self) -> str:
        skipped = self._printed - len(self._head) - len(self._tail)
        gap = f"\n… {skipped:,} characters left out …\n".encode() if skipped > 0 else b""
        return printable((self._head + gap + self._tail).decode(errors="replace").replace("\r\n", "\n"))

    @property
    def seconds(self) -> float:
        """How long it has computed, which a busy machine does not add to."""
        with contextlib.suppress(psutil.Error):
            return sum(self._python.cpu_times()[:2])
        return 0.0

    def close(self) -> None:
        """End the process and all that it started. Nothing more is received."""
        self._closed = True
        self._kill()

    def drain(self) -> None:
        """After `close`, wait for the last of what it printed."""
        self._printing.join(1)

    def _kill(self) -> None:
        with self._killing:
            if self._process.returncode is not None:
                return
            for member in self._family():
                with contextlib.suppress(psutil.Error):
                    member.kill()
            if sys.platform != "win32":  # the group also holds descendants whose parent is gone
                with contextlib.suppress(OSError):
                    os.killpg(self._process.pid, signal.SIGKILL)

    def _family(self) -> list[psutil.Process]:
        try:
            return [self._watched, *self._watched.children(recursive=True)]
        except psutil.Error:
            return [self._watched]

    def _listen(self, replies: IO[bytes]) -> None:
        fault = ""
        with replies:
            try:
                self._relay(replies)
            except Exception as problem:
                fault = f"Something went wrong inside GridLab, and not in {self._name} ({problem!r})."
        with contextlib.suppress(psutil.Error):  # let it finish dying, so that its own status is the one reported
            for _ in range(20):
                if self._watched.status() == psutil.STATUS_ZOMBIE:
                    break
                time.sleep(0.005)
        self._kill()
        with self._killing:
            status = self._process.wait()
        for end in self._lifeline:
            os.close(end)
        if not self._closed:
            how = _manner(status)
            if not self.ready:
                self.drain()
                last = self.output.strip().rpartition("\n")[2] or how
                fault = f"GridLab could not start Python to run {self._name} ({last})."
            failure = fault or f"{self._name}: {self._why or f'Python ended abruptly ({how}).'}"
            self.receive(Ended(failure, failure, ours=bool(fault)))

    def _relay(self, replies: IO[bytes]) -> None:
        while not self._closed:
            try:
                message = pickle.load(replies)
            except (EOFError, OSError, pickle.UnpicklingError):  # a dying process can leave half a message
                return
            if not self.ready:  # the first message is its process id
                with contextlib.suppress(psutil.Error):
                    self._python = psutil.Process(message)
                self.ready = True
            elif not self._closed:
                self.receive(_printable(message))

    def _watch(self, orders: IO[bytes]) -> None:
        """Write the orders, and between them keep an eye on memory."""
        limit = min(MOST_MEMORY, psutil.virtual_memory().total // 2)
        family, looked, listed = [self._watched], 0.0, time.monotonic() - 0.8
        with contextlib.suppress(OSError), orders:
            while self._process.returncode is None:
                with contextlib.suppress(queue.Empty):
                    orders.write(cloudpickle.dumps(self._outbox.get(timeout=0.03)))
                    orders.flush()
                if (now := time.monotonic()) < looked + 0.02:
                    continue
                looked = now
                if now > listed + 1:  # listing descendants reads every process on the machine
                    family, listed = self._family(), now
                if sum(map(_memory, family)) > limit:
                    self._why = f"It was stopped for using more than {limit / 2**20:,.0f} MiB of memory."
                    self._kill()

    def _gather_prints(self, prints: IO[bytes]) -> None:
        half = MOST_OUTPUT // 2
        with prints:
            while chunk := os.read(prints.fileno(), 2**16):
                room = half - len(self._head)
                self._head, self._tail = self._head + chunk[:room], (self._tail + chunk[room:])[-half:]
                self._printed += len(chunk)
                time.sleep(0.002)  # a flood waits in the pipe, and costs the window nothing


def _manner(status: int) -> str | None:
    """How a process ended. A crash is a signal, or on Windows a status of its own."""
    return signal.strsignal(-status) if status < 0 else _CRASHES.get(status, f"exit status {status}")


def _printable(message: Any) -> Any:
    if isinstance(message, Pictures):
        return message._replace(ended=_printable(message.ended))
    if isinstance(message, Ended):
        return message._replace(failure=printable(message.failure), traceback=printable(message.traceback))
    return message


def _memory(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.Error:
        return 0
