"""Between the lines of an MDP and the arrays P and R, dense or sparse."""

from typing import Any

import numpy as np

from gridlab.errors import Error
from gridlab.mdp.lines import check_size, lines_of

_MOST_DENSE = 2**28


def numbers(name: str, table: Any) -> np.ndarray:
    try:
        if np.iscomplexobj(table):
            raise TypeError
        return np.asarray(table.toarray() if _is_sparse(table) else table, float)
    except (TypeError, ValueError):
        raise Error(f"{name} must be an array of numbers, with rows of one length.") from None


def _is_sparse(table: Any) -> bool:
    return hasattr(table, "tocsr")


def _is_list_of_sparse(table: Any) -> bool:
    listed = isinstance(table, list | tuple) or (isinstance(table, np.ndarray) and table.dtype == object)
    return listed and len(table) > 0 and all(map(_is_sparse, table))


def read_arrays(P: Any, R: Any, available: Any, actions_first: bool) -> tuple[np.ndarray, int, int]:
    """The lines, and how many states and actions. Without `available`, a state whose rows are all 0 has no action."""
    P, n, count, actions_first = _by_rows("P", P, actions_first)
    check_size(n, count, P.nnz if _is_sparse(P) else int(np.count_nonzero(P)))
    if _is_sparse(P):
        found = P.tocoo()
        row, ahead, chance = (part[found.data != 0] for part in (found.row, found.col, found.data))
    else:
        row, ahead = np.nonzero(P)
        chance = P[row, ahead]
    state, action = np.divmod(row, n)[::-1] if actions_first else np.divmod(row, count)
    reward = _rewards(R, n, count, actions_first, state, action, ahead)
    given = np.zeros((n, count), bool)
    given[state, action] = True
    has: Any = given.any(1, keepdims=True) if available is None else numbers("available", available) != 0
    if available is not None and has.shape != (n, count):
        raise Error(f"available must be [state, action], {n:,}×{count:,}, not the shape {has.shape}.")
    lines = lines_of(state, action, ahead, chance, reward)
    # An action that is there but has no chances gets a line, so that the check of the sums names it.
    empty = np.nonzero(has & ~given)
    if available is not None:
        lines = lines[has[state, action]]
    return np.concatenate([lines, lines_of(empty[0], empty[1], 0, 0, 0)]) if len(empty[0]) else lines, n, count


def _by_rows(name: str, table: Any, actions_first: bool) -> tuple[Any, int, int, bool]:
    """A matrix with a row for each state × action, or each action × state; their numbers; and which of the two."""
    if _is_list_of_sparse(table):
        from scipy import sparse

        if any(part.shape != (table[0].shape[0],) * 2 for part in table):
            raise Error(f"Each matrix of {name} must be [state, next], and all of one size.")
        return sparse.vstack(list(table)), table[0].shape[0], len(table), True
    table = table if _is_sparse(table) else numbers(name, table)
    shape, (order, other) = (
        table.shape,
        ("[state, action, next]", "[action, state, next]")[:: -1 if actions_first else 1],
    )
    if _is_sparse(table):
        if len(shape) != 2 or 0 in shape or shape[0] % shape[1]:
            raise Error(f"A sparse {name} has a row for each state × action and a column for each state, not {shape}.")
        return table, shape[1], shape[0] // shape[1], actions_first
    if len(shape) == 3 and 0 not in shape and shape[int(actions_first)] == shape[2]:
        return table.reshape(-1, shape[2]), shape[2], shape[not actions_first], actions_first
    if len(shape) == 3 and shape[not actions_first] == shape[2] > 0:
        raise Error(f"{name} has the shape {shape}, which fits only {other}. Give actions_first={not actions_first}.")
    raise Error(f"{name} must be {order}, with as many next states as states, not the shape {shape}.")


def _rewards(R: Any, n: int, count: int, actions_first: bool, state: Any, action: Any, ahead: Any) -> np.ndarray:
    if not (_is_list_of_sparse(R) or (_is_sparse(R) and R.shape == (n * count, n))):
        R = numbers("R", R)
        if R.shape == (n,):
            return R[state]
        if R.shape == (n, count):
            return R[state, action]
        if R.shape == (count, n):
            raise Error(f"R has the shape {R.shape}, which fits only [action, state]. Give it as [state, action].")
        if R.shape != ((count, n, n) if actions_first else (n, count, n)):
            raise Error(f"R must be [state], [state, action] or shaped like P, with {n:,} states, not {R.shape}.")
    R, *size, actions_first = _by_rows("R", R, actions_first)
    if size != [n, count]:
        raise Error(f"R has {size[0]:,} states and {size[1]:,} actions, but P has {n:,} and {count:,}.")
    row = action * n + state if actions_first else state * count + action
    return np.asarray((R.tocsr() if _is_sparse(R) else R)[row, ahead]).ravel() if len(row) else np.empty(0)


def write_arrays(lines: np.ndarray, start: np.ndarray, count: int, sparse: bool) -> tuple[Any, ...]:
    """P, R, start and available. The end becomes one more state. In P, a state with no action stays where it is."""
    from scipy.sparse import csr_array

    ahead, n = np.where(lines["ends"], len(start), lines["next"]), len(start) + int(lines["ends"].any())
    if not sparse and n * count * n > _MOST_DENSE:
        raise Error(f"A dense P of {n:,} states would take {n * count * n / 2**27:,.0f} GiB. Give sparse=True.")
    pair = lines["state"] * np.int64(count) + lines["action"]
    available = np.bincount(pair, minlength=n * count).reshape(n, count) > 0
    resting = np.flatnonzero((~available.any(1)).repeat(count))
    places = np.append(pair, resting), np.append(ahead, resting // count)
    P = csr_array((np.append(lines["chance"], np.ones(len(resting))), places), (n * count, n))
    R = np.bincount(pair, lines["chance"] * lines["reward"], n * count).reshape(n, count)
    return P if sparse else P.toarray().reshape(n, count, n), R, np.pad(start, (0, n - len(start))), available
