"""A picture as bytes. Pickling its arrays one by one would cost more than a short episode does."""

import pickle

import numpy as np

from gridlab.own.answers import Table
from gridlab.own.env import MOVE
from gridlab.own.messages import Picture

_Plain = tuple[str, str, tuple[int, ...], bytes, bytes]


def packed(picture: Picture) -> bytes:
    tables, moves, changes, start, note = picture
    return pickle.dumps((_plain(tables), moves.tobytes(), changes.tobytes(), _plain(start), note))


def unpacked(data: bytes) -> Picture:
    tables, moves, changes, start, note = pickle.loads(data)
    rows = np.frombuffer(changes).reshape(-1, 4)
    return Picture(_tables(tables), np.frombuffer(moves, MOVE), rows, _tables(start), note)


def _plain(tables: list[Table]) -> list[_Plain]:
    return [(it.name, it.form, it.numbers.shape, it.numbers.tobytes(), it.given.tobytes()) for it in tables]


def _tables(plain: list[_Plain]) -> list[Table]:
    return [
        Table(name, form, np.ndarray(shape, float, numbers), np.ndarray(shape, bool, given))
        for name, form, shape, numbers, given in plain
    ]
