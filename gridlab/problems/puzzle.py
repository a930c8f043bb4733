"""The 8-puzzle: all 9! boards in lexicographic order. A board lists its tiles row by row, with 0 for the blank."""

import itertools
import math
import re
from collections.abc import Sequence

import numpy as np

from gridlab.errors import Error, counted, listing, quote
from gridlab.mdp.dynamics import ENDED, LIVE, Dynamics, Starts, statuses
from gridlab.mdp.model import MDP
from gridlab.problems.built_in import BuiltIn
from gridlab.problems.grid.directions import STEPS
from gridlab.problems.grid.space import Directed

Board = tuple[int, ...]

GOAL: Board = tuple(range(9))
BOARDS = math.factorial(9)
ACTIONS = ("up", "right", "down", "left")
"""The way that the blank moves."""


class Boards(Directed):
    noun = "board"
    view = "puzzle"

    def name(self, state: int) -> str:
        return "{}{}{} {}{}{} {}{}{}".format(*board_of(state))


def puzzle_mdp() -> MDP:
    """Reward 1 on reaching the goal, which is state 0. Episodes start on any other solvable board."""
    orders, odd = _permutations(8)
    weights = 8.0 ** np.arange(8)[::-1]
    keys = orders @ weights
    # The boards with the blank in one place are sorted like the orders of their eight tiles.
    blanks = np.zeros(1, np.uint8)
    for size in range(1, 9):
        blanks = np.concatenate([np.zeros_like(blanks), np.tile(blanks + 1, size)])
    boards = np.argsort(blanks, kind="stable").astype(np.int32).reshape(9, -1)

    following = np.empty((BOARDS, len(ACTIONS)), np.int32)
    for blank, action in itertools.product(range(9), range(len(ACTIONS))):
        after = slide((*range(1, blank + 1), 0, *range(blank + 1, 9)), action)
        places = [tile - 1 for tile in after if tile]
        order = slice(None) if places == sorted(places) else keys.searchsorted(orders @ weights[np.argsort(places)])
        following[boards[blank], action] = boards[after.index(0), order]
    following[0] = BOARDS

    terminal = np.arange(BOARDS) == 0
    dynamics = Dynamics.even(
        next=following,
        reward=(following == 0).astype(float),
        noise=np.empty((0, len(ACTIONS))),
        slot=np.arange(len(ACTIONS), dtype=np.int32).reshape(-1, 1),
        chance=np.ones((1, len(ACTIONS), 1)),
        mix=np.zeros(BOARDS, np.int32),
        status=statuses(np.where(terminal, ENDED, LIVE)),
        starts=Starts.of(np.sort(boards[:, ~odd], axis=None)[1:]),
    )
    return MDP("8-puzzle", dynamics, 0.9, ACTIONS, Boards(BOARDS), terminal)


PROBLEMS = {"puzzle": BuiltIn("8-puzzle", puzzle_mdp)}


def _permutations(size: int) -> tuple[np.ndarray, np.ndarray]:
    """All orders of 0 to size − 1, sorted, and which of them are odd."""
    orders, odd = np.zeros((1, 0), np.int8), np.zeros(1, bool)
    for length in range(1, size + 1):
        first = np.arange(length, dtype=np.int8).repeat(len(orders))
        rest = np.tile(orders, (length, 1))
        orders = np.column_stack([first, rest + (rest >= first[:, None])])
        odd = np.tile(odd, length) ^ (first % 2 == 1)
    return orders.astype(float), odd


def index_of(board: Sequence[int]) -> int:
    """A board's state."""
    tiles = _checked(board)
    return sum(sorted(tiles[place:]).index(tile) * math.factorial(8 - place) for place, tile in enumerate(tiles))


def board_of(index: int) -> Board:
    if not 0 <= index < BOARDS:
        raise Error(f"A board's number is from 0 to {BOARDS - 1:,}, not {index}.")
    left = list(GOAL)
    return tuple(left.pop(int(index) // math.factorial(after) % (after + 1)) for after in reversed(range(9)))


def slide(board: Sequence[int], action_index: int) -> Board:
    """The board after the blank has moved, or the same board if the frame is in the way."""
    tiles = list(_checked(board))
    blank = tiles.index(0)
    down, right = STEPS[ACTIONS[action_index]]
    if 0 <= blank // 3 + down < 3 and 0 <= blank % 3 + right < 3:
        other = blank + 3 * down + right
        tiles[blank], tiles[other] = tiles[other], 0
    return tuple(tiles)


def solvable(board: Sequence[int]) -> bool:
    """No move changes whether an even number of pairs of tiles is out of order."""
    return sum(one > other for one, other in itertools.combinations(filter(None, _checked(board)), 2)) % 2 == 0


def shuffled(seed: int | None = None) -> Board:
    """A solvable board other than the goal, drawn evenly."""
    random = np.random.default_rng(seed)
    while True:
        board = tuple(random.permutation(9).tolist())
        if solvable(board) and board != GOAL:
            return board


def read_board(text: str) -> Board:
    """A board as people type it: '125340678', '1 2 5 / 3 4 _ / 6 7 8', or nested lists."""
    marks = re.sub(r"""[\s,;/|()\[\]{}'"]""", "", text)
    if marks.count("-") > 1:  # between rows, not for the blank
        marks = marks.replace("-", "")
    marks = re.sub(r"[-_.·*#xXbB□]", "0", marks)
    if stray := re.search("[^0-8]", marks):
        raise Error(f"{quote(stray[0])} is not a tile. Type 1 to 8 row by row, with 0 or _ for the blank.")
    return _checked([int(mark) for mark in marks])


def _checked(board: Sequence[int]) -> Board:
    tiles = tuple(np.ravel(board).tolist())
    if len(tiles) != 9:
        raise Error(f"A board has 9 places, with 0 for the blank; this one has {counted(len(tiles), 'place')}.")
    if missing := [str(tile) for tile in GOAL if tile not in tiles]:
        raise Error(f"A board holds each of 0 to 8 once; this one lacks {listing(missing)}.")
    return tiles
