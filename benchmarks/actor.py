"""Actor-critic beside JAX, and its cost by the size of the problem: `python -m benchmarks.actor`.

It needs `pip install jax`. GridLab is timed through `gridlab.run`, with curves on and the exact solution included. JAX
gets the same features, reads only the active ones, draws its random numbers in blocks, and measures no error.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import gridlab
from benchmarks.learners import _finished, _seconds
from benchmarks.worlds import rubble, with_goal
from gridlab.engine.task import Task

_MOVES, _ALPHA, _BETA = 2_000_000, 0.05, 0.05


def _jax_actor_critic(result: Any) -> Callable[[], np.ndarray]:
    """For a world without slip. It gives the policy."""
    import jax
    import jax.numpy as jnp

    mdp, count, tabular = result.mdp, len(result.actions), result.actor_weights is None
    X = np.eye(mdp.states) if tabular else np.nan_to_num(result.features).reshape(mdp.states, -1)
    table = np.zeros((mdp.states, count, 2))
    for s in np.flatnonzero(mdp.live):
        table[s] = [mdp.outcomes(s, a)[0][1:] for a in range(count)]
    places = np.argsort(X == 0, 1, kind="stable")[:, : (X != 0).sum(1).max()]
    which, size, dense = jnp.array(places), jnp.array(np.take_along_axis(X, places, 1)), places.shape == X.shape
    ahead, reward, ended = jnp.array(table[..., 0], jnp.int32), jnp.array(table[..., 1]), jnp.array(~mdp.live)
    start, full = int(mdp.starts.states[0]), jnp.array(X)

    def read(w: Any, s: Any) -> Any:
        return w[s] if tabular else full[s] @ w if dense else size[s] @ w[which[s]]

    def add(w: Any, s: Any, step: Any) -> Any:
        if tabular:
            return w.at[s].add(step)
        return w + jnp.outer(full[s], step) if dense else w.at[which[s]].add(jnp.outer(size[s], step))

    def move(carry: Any, draw: Any) -> Any:
        w, s, discount = carry  # the critic's weights are the last column, so that one update serves both
        here = read(w, s)
        chances = jax.nn.softmax(here[:-1])
        a = (jnp.cumsum(chances)[:-1] <= draw).sum()
        s2 = ahead[s, a]
        delta = reward[s, a] + mdp.gamma * read(w, s2)[-1] - here[-1]
        w = add(w, s, delta * jnp.append(_BETA * discount * (jax.nn.one_hot(a, count) - chances), _ALPHA))
        return (w, jnp.where(ended[s2], start, s2), jnp.where(ended[s2], 1.0, discount * mdp.gamma)), None

    def block(carry: Any, key: Any) -> Any:
        return jax.lax.scan(move, carry, jax.random.uniform(key, (1000,)))[0], None

    first = jnp.zeros((X.shape[1], count + 1)), jnp.int32(start), jnp.float32(1)
    learn = jax.jit(lambda key: jax.lax.scan(block, first, jax.random.split(key, _MOVES // 1000))[0][0])
    return lambda: np.asarray(jax.nn.softmax(full @ learn(jax.random.key(0))[:, :-1]), float)


def _against_jax() -> None:
    print("| Million moves a second | Features | JAX `scan` | GridLab |\n|---|---|--:|--:|")
    world = gridlab.load("dyna-maze")
    for kind in ("table", "tiles", "fourier"):
        ours = partial(gridlab.run, world, "actor-critic", features=kind, alpha=_ALPHA, beta=_BETA, steps=_MOVES)
        result = ours()
        peer = _jax_actor_critic(result)
        policy = peer().reshape(result.policy.shape)
        earned = gridlab.evaluate(world, policy / policy.sum(-1, keepdims=True)).policy_value
        if abs(earned - result.policy_value) > 0.06:
            raise SystemExit(f"The answers disagree: {earned} and {result.policy_value}.")
        jax, own = (_MOVES / _seconds(work, 3) / 1e6 for work in (peer, ours))
        print(f"| `dyna-maze` | {kind} | {jax:.1f} | {own:.1f}, {own / jax:.1f}× |", flush=True)


def _by_size(sizes: tuple[int, ...]) -> None:
    """Episodes have 30 moves, so that a pass over all states after each would show."""
    print(f"\n{'ns a move':26}" + "".join(f"{f'{size}²':>10}" for size in sizes))
    tasks = [Task(with_goal(rubble(size, gamma=0.9)).paint((size // 2, size // 2), "S")) for size in sizes]
    for kind in ("table", "tiles"):
        run, cells = partial(_finished, name="actor-critic", features=kind, max_episode_steps=30), ""
        for task in tasks:
            set_up, whole = (_seconds(partial(run, task, steps=moves), 2) for moves in (1, 1_000_000))
            cells += f"{(whole - set_up) * 1e3:10.0f}"
        print(f"{kind:26}{cells}", flush=True)


if __name__ == "__main__":
    _against_jax()
    _by_size((100, 316))
