"""Between the outcomes of an MDP and the arrays P and R, dense or sparse."""

from typing import Any

import numpy as np

from gridlab.errors import Error
from gridlab.mdp.lines import Rows, check_size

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


def read_arrays(P: Any, R: Any, available: Any, actions_first: bool) -> Rows:
    """Without `available`, a state whose rows are all 0 has no action."""
    P, n, count, actions_first = _by_rows("P", P, actions_first)
    check_size(n, count, P.nnz if _is_sparse(P) else 0)
    R = _rewards(R, n, count, actions_first)
    has = np.ones((n, count), bool) if available is None else numbers("available", available) != 0
    if has.shape != (n, count):
        raise Error(f"available must be [state, action], {n:,}×{count:,}, not the shape {has.shape}.")
    rows = (_sparse_rows if _is_sparse(P) else _dense_rows)(P, has, actions_first)
    if available is None and not rows.sizes.all():
        rows = rows._replace(has=has & rows.sizes.any(1, keepdims=True))
    if not isinstance(R, tuple):
        return rows._replace(reward=R)
    row = _row_numbers(n, count, R[1]).repeat(rows.sizes.ravel())
    return rows._replace(reward=numbers("R", R[0][row, rows.next]).ravel() if len(row) else np.empty(0))


def _row_numbers(n: int, count: int, actions_first: bool) -> np.ndarray:
    """A matrix's row for each state × action."""
    return np.arange(n * count).reshape((n, count), order="F" if actions_first else "C").ravel()


def _dense_rows(P: np.ndarray, has: np.ndarray, actions_first: bool) -> Rows:
    n, count = has.shape
    P = P.reshape(count, n, n).swapaxes(0, 1) if actions_first else P.reshape(n, count, n)
    kept = P != 0
    kept[~has] = False
    sizes = np.bitwise_count(np.packbits(kept, 2)).sum(2, int)
    check_size(n, count, int(sizes.sum()))
    return Rows(sizes, has, np.broadcast_to(np.arange(n, dtype=np.int32), P.shape)[kept], P[kept], np.zeros(has.shape))


def _sparse_rows(P: Any, has: np.ndarray, actions_first: bool) -> Rows:
    P, sizes = P.tocsr(), np.zeros(has.shape, int)
    ahead = P.indices[: P.nnz]
    if (np.diff(P.indptr) < 0).any() or ahead.min(initial=0) < 0 or ahead.max(initial=0) >= len(has):
        raise Error(f"The sparse P is damaged: its indices do not fit its shape {P.shape}.")
    if actions_first or not has.all():
        P = P[_row_numbers(len(has), has.shape[1], actions_first)[has.ravel()]]
    sizes[has] = np.diff(P.indptr)
    chance = numbers("P", P.data[: P.nnz]).copy()
    return Rows(sizes, has, P.indices[: P.nnz].astype(np.int32), chance, np.zeros(has.shape)).possible()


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


def _rewards(R: Any, n: int, count: int, actions_first: bool) -> np.ndarray | tuple[Any, bool]:
    """A table [state, action], or else a matrix like P's and whether its rows go by action first."""
    if not (_is_list_of_sparse(R) or (_is_sparse(R) and R.shape == (n * count, n))):
        R = numbers("R", R)
        if R.shape == (n,):
            return R.repeat(count).reshape(n, count)
        if R.shape == (n, count):
            return R
        if R.shape == (count, n):
            raise Error(f"R has the shape {R.shape}, which fits only [action, state]. Give it as [state, action].")
        if R.shape != ((count, n, n) if actions_first else (n, count, n)):
            raise Error(f"R must be [state], [state, action] or shaped like P, with {n:,} states, not {R.shape}.")
    R, *size, actions_first = _by_rows("R", R, actions_first)
    if size != [n, count]:
        raise Error(f"R has {size[0]:,} states and {size[1]:,} actions, but P has {n:,} and {count:,}.")
    return R.tocsr() if _is_sparse(R) else R, actions_first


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
