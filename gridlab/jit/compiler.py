"""The process that compiles. There it holds no lock of ours, has a main thread's stack, and can crash alone."""

import contextlib
import importlib
import os
import pickle
import subprocess
import sys
import threading
import traceback
from pathlib import Path
from typing import Any

from gridlab.jit import native
from gridlab.jit.linking import Hooks, sources
from gridlab.pipes import take_over

_turn = threading.Lock()
_processes: list["subprocess.Popen[bytes]"] = []
in_this_process = False


def _start(call: str, replies: int = subprocess.DEVNULL) -> "subprocess.Popen[bytes]":
    code = f"import sys; sys.path[:] = {[os.path.abspath(path) for path in sys.path]!a}; {call}"
    return subprocess.Popen(
        [sys.executable, "-P", "-c", code],
        stdin=subprocess.PIPE,
        stdout=replies,
        stderr=subprocess.DEVNULL,
        cwd=os.path.abspath(os.sep),  # on Windows a folder cannot be removed while a process is in it
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "GRIDLAB_KERNELS": "compiled"},
        start_new_session=True,  # Ctrl-C is not meant for it
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def ask(module: str, name: str, hooks: Hooks, signature: Any, path: Path) -> bytes:
    """A kernel's machine code, or nothing if the compiler's process cannot run. An error in the kernel is raised."""
    job = module, name, hooks, signature, path.absolute()
    if in_this_process:
        return _build(*job)
    with _turn:
        try:
            if not _processes:
                _processes.append(_start(f"import {__name__} as c; c.serve()", subprocess.PIPE))
            pipes: Any = _processes[0]
            pipes.stdin.write(pickle.dumps(job))
            pipes.stdin.flush()
            reply = pickle.load(pipes.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            _processes.clear()
            return b""
    if isinstance(reply, str):
        raise RuntimeError(f"The kernel {name} cannot be compiled.\n{reply}")
    return reply


def _build(module: str, name: str, *how: Any) -> bytes:
    return native.build(getattr(importlib.import_module(module), name).function, *how)


def serve() -> None:
    """It finishes the kernel in hand when GridLab ends, so that the next start finds it in the cache."""
    orders, replies = take_over()
    while True:
        job = pickle.load(orders)
        try:
            reply: bytes | str = _build(*job)
        except Exception:
            reply = traceback.format_exc()
        replies.write(pickle.dumps(reply))
        replies.flush()


def compile_ahead(rehearsal: Any) -> None:
    """Fill the cache by calling a function in a process of low priority, which ends with this one. Once is enough.

    Numba is imported here meanwhile, so that taking up machine code later causes no pause.
    """
    threading.Thread(target=native.warm_up, daemon=True).start()
    done = native.cache_folder().absolute() / f"rehearsed-{sources(Path(__file__).parents[1], '**/*.py')[:24]}"
    with contextlib.suppress(OSError):
        done.parent.mkdir(parents=True, exist_ok=True)
        if not done.exists() and os.access(done.parent, os.W_OK):
            names = rehearsal.__module__, rehearsal.__name__, str(done)
            _rehearsing.append(_start(f"import {__name__} as c; c.rehearse(*{names!a})"))


_rehearsing: list["subprocess.Popen[bytes]"] = []


def rehearse(module: str, name: str, done: str) -> None:
    import psutil

    global in_this_process
    psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    orders, _ = take_over()
    threading.Thread(target=lambda: (os.read(orders.fileno(), 1), os._exit(0)), daemon=True).start()
    in_this_process = True
    threading.stack_size(2**24)
    getattr(importlib.import_module(module), name)()
    Path(done).touch()
