"""What a student's function yielded, kept so that rewinding replays the very same tables."""

import os
import pickle
import tempfile
import threading
import weakref
import zlib
from array import array

from gridlab.own.messages import Ended, Play, Yielded
from gridlab.own.supervisor import Child

MOST_YIELDS = 1_000_000
MOST_BYTES = 2**30
_IN_MEMORY = 16 * 2**20


class Archive:
    """The recordings of one run, one for each world that it has met. Past 16 MiB they go to a temporary file."""

    def __init__(self) -> None:
        self.recordings: dict[object, Recording] = {}
        self.size = 0
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def write(self, iteration: Yielded) -> tuple[int, int]:
        data = pickle.dumps(iteration)
        data = zlib.compress(data, int(len(data) > 4096))
        with self._lock:
            start = self._file.seek(self.size)
            self.size += self._file.write(data)
        return start, len(data)

    def read(self, start: int, size: int) -> Yielded:
        with self._lock:
            self._file.seek(start)
            data = self._file.read(size)
        return pickle.loads(zlib.decompress(data))


class Recording:
    """One call of the function. The child runs only as far as it is asked to."""

    def __init__(self, archive: Archive, order: Play) -> None:
        self._archive, self._order = archive, order
        self._name = os.path.basename(order.program.path)
        self._places = array("q")
        self._child: Child | None = None
        self._running = False
        self._wanted = self._received = 0
        self._news = threading.Condition()
        self.ended: Ended | None = None

    def __len__(self) -> int:
        return len(self._places) // 2

    def __getitem__(self, iteration: int) -> Yielded:
        return self._archive.read(*self._places[2 * iteration : 2 * iteration + 2])

    @property
    def printed(self) -> str:
        return self._child.output if self._child else ""

    def ask(self, iterations: int) -> bool:
        """Let the function run until it has yielded this often. Returns whether a child had to be started."""
        with self._news:
            if self.ended or iterations <= len(self):
                return False
            starting = not self._running
            if (
                starting or not self._child
            ):  # after a stop, the function goes over the recorded iterations again, unheard
                self._child, self._running = Child(self._name, self._receive), True
                self._wanted = self._received = 0
                self._child.send(self._order)
            if iterations > self._wanted:
                self._wanted = iterations
                self._child.send(iterations)
            return starting

    def wait(self, iteration: int, seconds: float) -> bool:
        """Whether this iteration is there, after waiting for at most so long."""
        with self._news:
            self._news.wait_for(lambda: iteration < len(self) or self.ended, seconds)
            return iteration < len(self)

    def stop(self) -> None:
        self._running = False
        if self._child:
            self._child.close()

    def last_words(self) -> str:
        """End the child, and wait for the rest of what it printed."""
        if self._child:
            self._child.close()
            self._child.drain()
        return self.printed

    def _receive(self, message: Yielded | Ended) -> None:
        if isinstance(message, Yielded):
            self._received += 1
            if not self._running or self._received <= len(self) or not (full := self._keep(message)):
                return
            message = Ended(f"{self._name}: {full}", full)
        self.last_words()
        with self._news:
            self.ended = message
            self._news.notify_all()

    def _keep(self, iteration: Yielded) -> str:
        """Returns why it cannot be kept, or ''."""
        if len(self) >= MOST_YIELDS or self._archive.size > MOST_BYTES:
            return f"It was stopped after {len(self):,} yields, as no more can be kept. Does it ever finish?"
        try:
            place = self._archive.write(iteration)
        except OSError:
            return "It was stopped, as the disk has no room for more of its tables."
        with self._news:
            self._places.extend(place)
            self._news.notify_all()
        return ""
