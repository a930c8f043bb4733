import itertools

import numpy as np
import pytest

from gridlab.errors import Error
from gridlab.problems.puzzle import board_of, index_of, puzzle_mdp, read_board, shuffled, slide, solvable


@pytest.fixture(scope="module")
def mdp():
    return puzzle_mdp()


def test_the_order_is_lexicographic():
    for index, board in itertools.islice(enumerate(itertools.permutations(range(9))), 0, None, 2999):
        assert (board_of(index), index_of(board)) == (board, index)


def test_the_blank_moves_up_right_down_and_left_or_stays_put():
    assert ["".join(map(str, slide((1, 2, 3, 4, 5, 0, 6, 7, 8), action))) for action in range(4)] == [
        "120453678",
        "123450678",
        "123458670",
        "123405678",
    ]


def test_the_table_agrees_with_sliding(mdp):
    assert (mdp.shape, mdp.gamma, np.flatnonzero(mdp.terminal).tolist()) == ((362_880,), 0.9, [0])
    for state in [index_of((1, 0, *range(2, 9))), *range(1, 362_880, 3001)]:
        for action in range(4):
            ahead = index_of(slide(board_of(state), action))
            assert mdp.outcomes(state, action) == [(1, ahead, ahead == 0)]


def test_the_known_counts(mdp):
    reached = np.zeros(mdp.states + 1, bool)
    reached[0] = True
    counts = []
    while (new := np.flatnonzero(reached[mdp.dynamics.next.reshape(-1, 4)].any(1) & ~reached[:-1])).size:
        reached[new] = True
        counts.append(len(new))
    assert (reached.sum(), len(counts), counts[-2:]) == (181_440, 31, [221, 2])
    assert np.array_equal(mdp.starts.states, np.flatnonzero(reached)[1:])
    assert all(solvable(board_of(state)) == reached[state] for state in range(0, 362_880, 997))
    assert all(reached[index_of(shuffled(seed))] for seed in range(20))
    assert shuffled(1) == shuffled(1) != shuffled(2)


@pytest.mark.parametrize(
    "text", ["125340678", "1 2 5 / 3 4 _ / 6 7 8", "[[1, 2, 5],\n[3, 4, 0],\n[6, 7, 8]]", "125-34x-678"]
)
def test_boards_as_typed(text):
    assert read_board(text) == (1, 2, 5, 3, 4, 0, 6, 7, 8)


@pytest.mark.parametrize(
    ("text", "message"), [("", "0 places"), ("12345678", "8 places"), ("123456789", "'9'"), ("112345670", "lacks 8")]
)
def test_a_wrong_board_is_named(text, message):
    with pytest.raises(Error, match=message):
        read_board(text)
