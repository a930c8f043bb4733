"""Linear TD(0) beside JAX, and its cost by the size of the problem: `python -m benchmarks.linear`.

It needs `pip install jax`. GridLab is timed through `gridlab.run`, with curves on and the exact solution included. JAX
gets the same features, reads only the active ones, and measures no error. Its actions are folded into the outcomes
beforehand. "By chances" it searches their running sums and keeps double precision, which serves any problem. "By a
list" it picks from equally likely outcomes in single precision, which serves only such problems as these two.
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


def _jax_td(result: Any, ways: int, listed: bool) -> Callable[[], np.ndarray]:
    import jax
    import jax.numpy as jnp

    mdp, X = result.mdp, np.nan_to_num(result.features).reshape(result.mdp.states, -1)
    table, sums = np.zeros((mdp.states, ways, 2)), np.full((mdp.states, ways), np.inf)
    for s in np.flatnonzero(mdp.live):
        chances, *rest = np.array([one for a in range(len(mdp.actions)) for one in mdp.outcomes(s, a)]).T
        counts = (chances * ways / len(mdp.actions)).round().astype(int)
        own = np.column_stack(rest).repeat(counts if listed else 1, 0)
        table[s, : len(own)], sums[s, : len(chances) - 1] = own, chances[:-1].cumsum() / len(mdp.actions)
    bounds = jnp.array(sums[:, : np.isfinite(sums).sum(1).max()])
    search = partial(jnp.searchsorted, side="right", method="scan_unrolled" if ways > 16 else "compare_all")
    places = np.argsort(X == 0, 1, kind="stable")[:, : (X != 0).sum(1).max()]
    which, size, dense = jnp.array(places), jnp.array(np.take_along_axis(X, places, 1)), places.shape == X.shape
    ahead, reward, ended = jnp.array(table[..., 0], jnp.int32), jnp.array(table[..., 1]), jnp.array(~mdp.live)
    start, full = int(mdp.starts.states[0]), jnp.array(X)

    def move(carry: Any, draw: Any) -> Any:
        w, s = carry
        way = draw if listed else search(bounds[s], draw)
        s2, r = ahead[s, way], reward[s, way]
        if dense:
            w += _ALPHA * (r + mdp.gamma * w @ full[s2] - w @ full[s]) * full[s]
        else:
            delta = r + mdp.gamma * w[which[s2]] @ size[s2] - w[which[s]] @ size[s]
            w = w.at[which[s]].add(_ALPHA * delta * size[s])
        return (w, jnp.where(ended[s2], start, s2)), None

    def block(carry: Any, key: Any) -> Any:
        draws = jax.random.randint(key, (1000,), 0, ways) if listed else jax.random.uniform(key, (1000,), jnp.float32)
        return jax.lax.scan(move, carry, draws)[0], None

    first = jnp.zeros(X.shape[1]), jnp.int32(start)
    learn = jax.jit(lambda key: jax.lax.scan(block, first, jax.random.split(key, _MOVES // 1000))[0][0])
    return lambda: X @ np.asarray(learn(jax.random.key(0)))


def _against_jax() -> None:
    import jax

    print("| Million moves a second | Features | GridLab | JAX by chances | JAX by a list |\n|---|---|--:|--:|--:|")
    for name, ways in _WAYS.items():
        world = gridlab.load(name)
        for kind in ("blocks", "tiles", "fourier"):
            ours = partial(gridlab.run, world, "td0", features=kind, alpha=_ALPHA, steps=_MOVES)
            result = ours()
            own, cells = _MOVES / _seconds(ours, 3) / 1e6, ""
            for listed in (False, True):
                with jax.enable_x64(not listed):
                    peer = _jax_td(result, ways, listed)
                    if np.nanmean(abs(peer() - result.values.ravel())) > 0.03:
                        raise SystemExit("The answers disagree.")
                    speed = _MOVES / _seconds(peer, 3) / 1e6
                cells += f" {speed:.1f}, {own / speed:.1f}× |"
            print(f"| `{name}` | {kind} | {own:.1f} |{cells}", flush=True)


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
