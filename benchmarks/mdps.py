"""Whether ten times the transitions cost ten times the time and memory, through each way in."""

import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import sparse

import gridlab
from gridlab.formats.mdps.transition_table import table_text
from gridlab.problems.table import Table

ACTIONS, WIDTH = 4, 5


def jobs(n: int, folder: Path) -> dict[str, Callable[[], object]]:
    """Each action leads to five random states, but one leads to all."""
    rng = np.random.default_rng(0)
    rows = np.append(np.zeros(n, int), np.arange(1, n * ACTIONS).repeat(WIDTH))
    ahead = np.append(np.arange(n), rng.integers(n, size=len(rows) - n))
    P = sparse.csr_array((np.where(rows == 0, 1 / n, 1 / WIDTH), (rows, ahead)))
    R = rng.integers(-9, 9, (n, ACTIONS))
    mdp = gridlab.MDP.from_arrays(P, R)
    outcomes = {s: {a: mdp.outcomes(s, a) for a in range(ACTIONS)} for s in range(n)}
    (folder / "m.csv").write_text(table_text(Table.of(mdp)), "utf-8")
    return {
        "`from_arrays`, sparse": lambda: gridlab.MDP.from_arrays(P, R),
        "`from_function`": lambda: gridlab.MDP.from_function(0, outcomes.get),
        "read a transition table": lambda: gridlab.load(folder / "m.csv"),
        "`to_arrays`, sparse": lambda: gridlab.to_arrays(mdp, sparse=True),
        "save and open": lambda: (gridlab.save(mdp, folder / f"{n}.toml"), gridlab.load(folder / f"{n}.toml")),
        "solve": lambda: gridlab.solve(mdp).policy,
        "ten sweeps of value iteration": lambda: gridlab.run(mdp, "value-iteration", sweeps=10),
    }


def cost(job: Callable[[], object]) -> tuple[float, float]:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    started = time.process_time()
    job()
    return (time.process_time() - started) * 1000, peak / 2**20


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        small, large = ({name: cost(job) for name, job in jobs(n, Path(folder)).items()} for n in (5000, 50_000))
    print("| Work | 105,000 outcomes | 1,050,000 | Ratio of time | of memory |\n|---|---|---|--:|--:|")
    for name, (ms, size) in small.items():
        more, larger = large[name]
        ratios = f"{more / ms:.0f} | {larger / size:.0f}"
        print(f"| {name} | {ms:,.0f} ms, {size:.0f} MiB | {more:,.0f} ms, {larger:.0f} MiB | {ratios} |")
