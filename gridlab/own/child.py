"""The child process, in which a student's code runs. It guards against accidents, and is no sandbox."""

import builtins
import contextlib
import inspect
import itertools
import linecache
import os
import pickle
import queue
import random
import sys
import threading
import traceback
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

import numpy as np

from gridlab.errors import Error
from gridlab.own.answers import read_answer
from gridlab.own.env import Diary, Env
from gridlab.own.messages import Attempt, Ended, Play, Program, Try, Yielded

_OURS = str(Path(__file__).parents[1]) + os.sep


def main() -> None:
    # The pipes move out of reach: what the student prints joins standard error, and there is nothing to read.
    orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    builtins.input = _no_input
    if len(sys.argv) > 1:
        _hold_lifeline(int(sys.argv.pop()))
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(orders, inbox), daemon=True).start()

    def send(message: object) -> None:
        replies.write(pickle.dumps(message))
        replies.flush()

    while True:
        order = inbox.get()
        if not isinstance(order, Play | Try):
            continue
        try:
            send(_play(order, inbox.get, send) if isinstance(order, Play) else _try(order))
        except BaseException as problem:
            send(_describe(problem, order.program))


def _listen(orders: BinaryIO, inbox: "queue.SimpleQueue[Any]") -> NoReturn:
    """Pass orders on. When their pipe closes GridLab is gone, and so must this process be."""
    try:
        while True:
            inbox.put(pickle.load(orders))
    finally:
        with contextlib.suppress(Exception):
            import psutil

            for descendant in psutil.Process().children(recursive=True):
                descendant.kill()
        os._exit(1)


def _hold_lifeline(pipe: int) -> None:
    """Have Linux end the process group when this pipe closes, even amid one long operation that blocks `_listen`."""
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(pipe, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)


def _no_input(*prompt: object) -> NoReturn:
    raise Error("input() has no keyboard here. Put the value in the file.")


def _results(order: Play | Try, diary: Diary) -> Iterator[tuple[Any, bool]]:
    """Run the file afresh and call its function. Gives each result, and whether it was yielded."""
    path, source, function = order.program
    linecache.cache[path] = len(source), None, source.splitlines(keepends=True), path
    if (folder := os.path.dirname(path)) not in sys.path:
        sys.path.append(folder)
    random.seed(order.scene.seed)
    np.random.seed(order.scene.seed % 2**32)
    module = sys.modules["student"] = types.ModuleType("student")
    module.__file__ = path
    exec(compile(source, path, "exec"), vars(module))
    result = getattr(module, function)(Env(order.scene, diary))
    yielded = False
    if inspect.isgenerator(result):
        try:
            while True:
                yield next(result), True
                yielded = True
        except StopIteration as end:
            result = end.value
    if result is not None or not yielded:
        yield result, False


def _play(order: Play, wait: Callable[[], int], send: Callable[[Yielded], None]) -> Ended:
    diary = Diary(keeps_moves=False)
    wanted, previous = wait(), None
    for count, (result, yielded) in enumerate(_results(order, diary), 1):
        answer = read_answer(result, order.scene.mdp)
        if answer.stray:
            raise Error(answer.stray)
        # Returning what was yielded last is no further iteration.
        if yielded or previous != (answer.form, answer.table.tobytes()):
            send(Yielded(answer, diary.earned, diary.length))
        previous = answer.form, answer.table.tobytes()
        while yielded and count >= wanted:
            wanted = wait()
    return Ended()


def _try(order: Try) -> Attempt:
    diary, mdp = Diary(keeps_moves=True), order.scene.mdp
    for count, (result, _) in enumerate(itertools.islice(_results(order, diary), order.most_yields)):
        if not count:  # a wrong form is worth saying at once
            read_answer(result, mdp)
    return Attempt(
        read_answer(result, mdp), read_answer(result, mdp, swap=True), np.reshape(diary.moves or [], (-1, 6))
    )


def _describe(problem: BaseException, program: Program) -> Ended:
    """An error with the student's own lines, and none of ours."""
    frames = [
        frame
        for frame in traceback.extract_tb(problem.__traceback__)
        if frame.filename == program.path or not frame.filename.startswith(_OURS)
    ]
    lines = [frame.lineno for frame in frames if frame.filename == program.path]
    if isinstance(problem, Error):
        what = str(problem)
    elif isinstance(problem, SystemExit):
        what = "The code called exit(). Use return to finish."
    else:
        what = traceback.format_exception_only(problem)[-1].strip()
        if isinstance(problem, NameError):  # only the full form suggests a near name
            what = traceback.format_exception(problem)[-1].strip()
    where = os.path.basename(program.path) + (f", line {lines[-1]}" if lines else "")
    trace = ["Traceback (most recent call last):\n", *traceback.format_list(frames)[-20:]] if frames else []
    return Ended(f"{where}: {' '.join(what.split())[:300]}", "".join([*trace, what[:2000]]))
