"""A cache key for one very object. Worlds compare by content, which is slow, and arrays not at all."""

from typing import Generic, TypeVar

T = TypeVar("T")


class Same(Generic[T]):
    def __init__(self, thing: T) -> None:
        self.thing = thing

    def __hash__(self) -> int:
        return id(self.thing)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Same) and other.thing is self.thing
