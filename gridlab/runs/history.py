"""What a run keeps so that it can be rewound: checkpoints in bounded memory, and what people did on the way."""

import pickle
import zlib
from dataclasses import dataclass
from typing import NamedTuple

from gridlab.engine.process import Memory, Moment, size_in_bytes
from gridlab.mdp.model import Problem

MOST_BYTES = 160 * 2**20
MOST_CHECKPOINTS = 512


class Checkpoint(NamedTuple):
    moment: Moment
    applied: int
    """How many events had been applied."""
    memory: Memory


@dataclass(frozen=True)
class Event:
    """An edit of the world or a steered move, which takes effect as the run leaves `step`."""

    step: int
    packed: bytes = b""
    action: str | None = None

    @classmethod
    def edit(cls, step: int, problem: Problem) -> "Event":
        return cls(step, zlib.compress(pickle.dumps(problem), 1))

    def problem(self) -> Problem:
        return pickle.loads(zlib.decompress(self.packed))


class History:
    """Checkpoints are spaced by working time. When they fill their room, every other one goes."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self._checkpoints: list[Checkpoint] = []
        self._spacing = 0.02
        self._worked = 0.0

    def __copy__(self) -> "History":
        other = History()
        vars(other).update(vars(self), events=list(self.events), _checkpoints=list(self._checkpoints))
        return other

    def due(self, now: Moment, seconds: float) -> bool:
        """Count some working time, and say whether to keep a checkpoint now."""
        if self._checkpoints and now.step <= self._checkpoints[-1].moment.step:
            return False
        self._worked += seconds
        return not self._checkpoints or self._worked >= self._spacing

    def keep(self, checkpoint: Checkpoint) -> None:
        size = size_in_bytes(checkpoint.memory)
        self._checkpoints.append(checkpoint)
        self._worked = 0.0
        self._spacing = max(self._spacing, size / 1e8)  # copying must stay a small part of the work
        if len(self._checkpoints) > max(min(MOST_BYTES // size, MOST_CHECKPOINTS), 2):
            self._checkpoints = self._checkpoints[::2]
            self._spacing *= 2

    def before(self, goal: Moment) -> Checkpoint:
        """The latest checkpoint that has not reached `goal`, or else the first."""
        earlier = (point for point in reversed(self._checkpoints) if not point.moment.reaches(goal))
        return next(earlier, self._checkpoints[0])

    def branch(self, step: int, applied: int) -> None:
        """Forget the future after this point."""
        del self.events[applied:]
        self._checkpoints = [point for point in self._checkpoints if point.moment.step <= step]
