"""Linear TD(0) beside JAX, and its cost by the size of the problem: `python -m benchmarks.linear`.

It needs `pip install jax`. GridLab is timed through `gridlab.run`, with curves on and the exact solution included. JAX
gets the same features, reads only the active ones, draws a move by one look-up, and measures no error.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import gridlab
from benchmarks.learners import _finished, _seconds
from benchmarks.worlds import rubble, with_goal
from gridlab.engine.task import Task

_MOVES, _ALPHA = 2_000_000, 0.002
_WAYS = {"four-rooms": 12, "random-walk-1000": 200}
"""Into how many equally likely ways a move under the even policy falls."""


def _jax_td(result: Any, ways: int) -> Callable[[], np.ndarray]:
    import jax
    import jax.numpy as jnp

    mdp, X = result.mdp, np.nan_to_num(result.features).reshape(result.mdp.states, -1)
    table = np.zeros((mdp.states, ways, 2))
    for s in np.flatnonzero(mdp.live):
        chances, *rest = np.array([one for a in range(len(mdp.actions)) for one in mdp.outcomes(s, a)]).T
        counts = (chances * ways / len(mdp.actions)).round().astype(int)
        table[s] = np.column_stack(rest).repeat(counts, 0)
    places = np.argsort(X == 0, 1, kind="stable")[:, : (X != 0).sum(1).max()]
    which, size, dense = jnp.array(places), jnp.array(np.take_along_axis(X, places, 1)), places.shape == X.shape
    ahead, reward, ended = jnp.array(table[..., 0], jnp.int32), jnp.array(table[..., 1]), jnp.array(~mdp.live)
    start, full = int(mdp.starts.states[0]), jnp.array(X)

    def move(carry: Any, way: Any) -> Any:
        w, s = carry
        s2, r = ahead[s, way], reward[s, way]
        if dense:
            w += _ALPHA * (r + mdp.gamma * w @ full[s2] - w @ full[s]) * full[s]
        else:
            delta = r + mdp.gamma * w[which[s2]] @ size[s2] - w[which[s]] @ size[s]
            w = w.at[which[s]].add(_ALPHA * delta * size[s])
        return (w, jnp.where(ended[s2], start, s2)), None

    def block(carry: Any, key: Any) -> Any:
        return jax.lax.scan(move, carry, jax.random.randint(key, (1000,), 0, ways))[0], None

    first = jnp.zeros(X.shape[1]), jnp.int32(start)
    learn = jax.jit(lambda key: jax.lax.scan(block, first, jax.random.split(key, _MOVES // 1000))[0][0])
    return lambda: X @ np.asarray(learn(jax.random.key(0)))


def _against_jax() -> None:
    print("| Million moves a second | Features | JAX `scan` | GridLab |\n|---|---|--:|--:|")
    for name, ways in _WAYS.items():
        world = gridlab.load(name)
        for kind in ("blocks", "tiles", "fourier"):
            ours = partial(gridlab.run, world, "td0", features=kind, alpha=_ALPHA, steps=_MOVES)
            result = ours()
            peer = _jax_td(result, ways)
            if np.nanmean(abs(peer() - result.values.ravel())) > 0.03:
                raise SystemExit("The answers disagree.")
            jax, own = (_MOVES / _seconds(work, 3) / 1e6 for work in (peer, ours))
            print(f"| `{name}` | {kind} | {jax:.1f} | {own:.1f}, {own / jax:.1f}× |", flush=True)


def _by_size(sizes: tuple[int, ...]) -> None:
    """Episodes have 30 moves, so that a pass over all states after each would show."""
    print(f"\n{'ns a move':26}" + "".join(f"{f'{size}²':>10}" for size in sizes))
    tasks = [Task(with_goal(rubble(size, gamma=0.9)).paint((size // 2, size // 2), "S")) for size in sizes]
    for name, kind in ("td0", "tiles"), ("td0", "fourier"), ("q-learning", "blocks"), ("q-learning", "tiles"):
        run, cells = partial(_finished, name=name, features=kind, max_episode_steps=30), ""
        for task in tasks:
            set_up, whole = (_seconds(partial(run, task, steps=moves), 2) for moves in (1, 300_000))
            cells += f"{(whole - set_up) / 300_000 * 1e9:10.0f}"
        print(f"{f'{name} {kind}':26}{cells}", flush=True)


if __name__ == "__main__":
    _against_jax()
    _by_size((100, 1000))
