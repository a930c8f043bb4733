"""The child process, in which a student's code runs. It guards against accidents, and is no sandbox."""

import builtins
import os
import site
import sys
import sysconfig
import time
from collections.abc import Callable
from typing import Any, NoReturn

from gridlab import pipes
from gridlab.errors import Error
from gridlab.own.calling import Call, Enough, convention_of
from gridlab.own.env import Env
from gridlab.own.failures import describe
from gridlab.own.filming import Camera, attempt
from gridlab.own.messages import Ended, Meet, Pictures, Play, Try
from gridlab.own.program import Convention
from gridlab.own.watching import OURS

_LIBRARIES = (OURS, sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())


def main() -> None:
    receive, send = pipes.connect()
    builtins.input = _no_input
    if len(sys.argv) > 1:
        _hold_lifeline(int(sys.argv.pop()))
    send(os.getpid())  # from here on, a failure may be the student's
    _Server(receive, send).serve()


class _Server:
    def __init__(self, receive: Callable[[], Any], send: Callable[[object], None]) -> None:
        self._receive, self._send = receive, send
        self._convention: Convention | None = None
        self._next: Any = None

    def serve(self) -> NoReturn:
        while True:
            order, self._next = self._next or self._receive(), None
            if isinstance(order, Meet | Play | Try):
                before = set(sys.modules)
                self._follow(order)
                for name in sys.modules.keys() - before:  # the modules that it brought along are read afresh too
                    if _is_own(vars(sys.modules[name]).get("__file__") or ""):
                        del sys.modules[name]

    def _follow(self, order: Meet | Play | Try) -> None:
        call = camera = None
        try:
            if isinstance(order, Meet):
                self._convention = convention_of(order.job.program, order.job.arguments, order.scenes)
                return self._send(self._convention)
            assert self._convention
            call = Call(order.job, self._convention)
            if isinstance(order, Try):
                time.sleep = lambda seconds: None
                return self._send(attempt(call, order))
            camera = Camera(call, order.closely, self._wanted, self._send)
            camera.play()
            ended = Ended()
        except Enough:
            return
        except BaseException as problem:
            triples = bool(call and isinstance(call.env, Env) and call.job.scene.mdp.space.items)
            ended = describe(problem, order.job.program.source, call.top_level.skipped if call else {}, triples)
        self._send(Pictures(camera.unsent, ended) if camera else ended)

    def _wanted(self) -> int:
        """A new order ends the run that waits."""
        if not isinstance(order := self._receive(), int):
            self._next = order
            raise Enough
        return order


def _is_own(file: str) -> bool:
    return file.endswith(".py") and not file.startswith(_LIBRARIES)


def _hold_lifeline(pipe: int) -> None:
    """Have Linux end the process group when this pipe closes, even amid one long operation that blocks every thread."""
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(pipe, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)


def _no_input(*prompt: object) -> NoReturn:
    raise Error("input() has no keyboard here. Put the value in the file.")
