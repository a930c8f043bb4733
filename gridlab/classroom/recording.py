"""What a student's function yielded, kept so that rewinding replays the very same tables."""

import os
import pickle
import tempfile
import threading
import weakref
import zlib
from array import array

from gridlab.classroom.messages import Ended, Lap, Play
from gridlab.classroom.supervisor import Child

MOST_LAPS = 1_000_000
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

    def write(self, lap: Lap) -> tuple[int, int]:
        data = pickle.dumps(lap)
        data = zlib.compress(data, int(len(data) > 4096))
        with self._lock:
            start = self._file.seek(self.size)
            self.size += self._file.write(data)
        return start, len(data)

    def read(self, start: int, size: int) -> Lap:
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

    def __getitem__(self, lap: int) -> Lap:
        return self._archive.read(*self._places[2 * lap : 2 * lap + 2])

    @property
    def printed(self) -> str:
        return self._child.output if self._child else ""

    def ask(self, laps: int) -> bool:
        """Let the function run until it has yielded this often. Returns whether a child had to be started."""
        with self._news:
            if self.ended or laps <= len(self):
                return False
            starting = not self._running
            if starting or not self._child:  # after a stop, the function goes over the recorded laps again, unheard
                self._child, self._running = Child(self._name, self._receive), True
                self._wanted = self._received = 0
                self._child.send(self._order)
            if laps > self._wanted:
                self._wanted = laps
                self._child.send(laps)
            return starting

    def wait(self, lap: int, seconds: float) -> bool:
        """Whether this lap is there, after waiting for at most so long."""
        with self._news:
            self._news.wait_for(lambda: lap < len(self) or self.ended, seconds)
            return lap < len(self)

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

    def _receive(self, message: Lap | Ended) -> None:
        if isinstance(message, Lap):
            self._received += 1
            if not self._running or self._received <= len(self) or not (full := self._keep(message)):
                return
            message = Ended(f"{self._name}: {full}", full)
        self.last_words()
        with self._news:
            self.ended = message
            self._news.notify_all()

    def _keep(self, lap: Lap) -> str:
        """Returns why it cannot be kept, or ''."""
        if len(self) >= MOST_LAPS or self._archive.size > MOST_BYTES:
            return f"It was stopped after {len(self):,} yields, as no more can be kept. Does it ever finish?"
        try:
            place = self._archive.write(lap)
        except OSError:
            return "It was stopped, as the disk has no room for more of its tables."
        with self._news:
            self._places.extend(place)
            self._news.notify_all()
        return ""
