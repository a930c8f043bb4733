"""100 seeds of Q-learning through `gridlab.compare`, beside JAX: `python -m benchmarks.seeds`.

It needs `pip install jax gymnasium`. Times are by the clock on the wall, the least of a few runs, since both sides may
use all cores. GridLab's include the exact solution, the curves and their bounds.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import gridlab

_TABLES = ("CliffWalking-v1", "FrozenLake8x8-v1")
_SEEDS, _MOVES, _CUT, _GAMMA = 100, 1_000_000, 1000, 0.99


def jax_learner(name: str, moves: int) -> tuple[Callable[[Any], Any], int]:
    """A function from a key to the action values after Q-learning with α and ε 0.1, and the start state."""
    import gymnasium
    import jax
    import jax.numpy as jnp

    env: Any = gymnasium.make(name)
    table, start = env.unwrapped.P, int(env.reset(seed=0)[0])
    width = max(len(outcomes) for row in table.values() for outcomes in row.values())
    flat = np.array([[(table[s][a] * width)[:width] for a in range(4)] for s in range(len(table))], float)
    ahead, reward, ended = jnp.array(flat[..., 1], jnp.int32), jnp.array(flat[..., 2]), jnp.array(flat[..., 3] > 0)

    def move(carry: Any, draw: Any) -> Any:
        q, s, age = carry
        ties = jnp.cumsum(q[s] == q[s].max())
        greedy = jnp.argmax(ties > (draw[1] * ties[-1]).astype(jnp.int32))
        a = jnp.where(draw[0] < 0.1, (draw[1] * 4).astype(jnp.int32), greedy)
        at = s, a, (draw[2] * width).astype(jnp.int32)
        q = q.at[s, a].add(0.1 * (reward[at] + _GAMMA * q[ahead[at]].max() * (1 - ended[at]) - q[s][a]))
        over = ended[at] | (age + 1 >= _CUT)
        return (q, jnp.where(over, start, ahead[at]), jnp.where(over, 0, age + 1)), None

    def block(carry: Any, key: Any) -> Any:
        return jax.lax.scan(move, carry, jax.random.uniform(key, (1000, 3)))[0], None

    first = jnp.zeros((len(table), 4)), jnp.int32(start), jnp.int32(0)
    return lambda key: jax.lax.scan(block, first, jax.random.split(key, moves // 1000))[0][0], start


def _timed(work: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """The least time, so that compiling in the first run does not count, and the result."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - began)
    return min(times), result


def _jax(name: str) -> tuple[float, float, float]:
    """Moves a second by `scan` and by `vmap`, and the start's mean value. Fewer moves are enough to know the rates."""
    import jax

    keys = jax.random.split(jax.random.key(0), _SEEDS)
    learn, start = jax_learner(name, _MOVES)
    one, many = jax.jit(learn), jax.jit(jax.vmap(jax_learner(name, _MOVES // 10)[0]))
    scan, tables = _timed(lambda: np.array([one(key).block_until_ready() for key in keys[:10]]))
    vmap, _ = _timed(lambda: many(keys).block_until_ready())
    return 10 * _MOVES / scan, _SEEDS * _MOVES / 10 / vmap, float(tables[:, start].max(1).mean())


def main() -> None:
    print(f"{'Million moves a second':24}{'JAX scan':>10}{'JAX vmap':>10}{'by steps':>18}{'by episodes':>18}")
    for name in _TABLES:
        *peers, value = _jax(name)
        world = gridlab.load(f"gym:{name}")
        compare = partial(gridlab.compare, world, "q-learning", seeds=_SEEDS, gamma=_GAMMA, max_episode_steps=_CUT)
        start = tuple(np.argwhere(world.where("start"))[0])
        ours = compare(steps=_MOVES, seeds=10, metric="estimate", cell=start).curve("q-learning", "estimate").mean[-1]
        if not np.isclose(ours, value, atol=0.05):
            raise SystemExit(f"The answers disagree on {name}: {ours} and {value}.")
        episodes = gridlab.run(world, "q-learning", steps=_MOVES, gamma=_GAMMA, max_episode_steps=_CUT).episodes
        by_steps, _ = _timed(lambda compare=compare: compare(steps=_MOVES).table)
        by_episodes, table = _timed(lambda compare=compare, episodes=episodes: compare(episodes=episodes).table)
        moves = np.nansum(table["mean"][table["metric"] == "length"])
        rates = _SEEDS * _MOVES / by_steps, _SEEDS * moves / by_episodes
        cells = [f"{rate / 1e6:10.1f}" for rate in peers] + [f"{r / 1e6:11.1f}{r / max(peers):6.1f}×" for r in rates]
        print(f"{name:24}" + "".join(cells), flush=True)


if __name__ == "__main__":
    main()
