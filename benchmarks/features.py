"""Each feature at a hundred thousand cells and at a million, through Python and the command line."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import numpy as np

import gridlab
from benchmarks.worlds import rubble, with_goal
from gridlab.problems.grid import regions


def _command(*words: str) -> None:
    subprocess.run([sys.executable, "-m", "gridlab", *words], check=True, capture_output=True)


def _features(side: int) -> dict[str, Callable[[], object]]:
    world = with_goal(rubble(side))
    solved, learned = gridlab.solve(world), gridlab.run(world, "q-learning", steps=side * side)
    np.savetxt("map.csv", world.walls, "%d", ",")
    return {
        "save": lambda: gridlab.save(world, "world.toml"),
        "open": lambda: gridlab.load("world.toml"),
        "import a CSV map": lambda: gridlab.load("map.csv", {"1": "wall", "0": "floor"}),
        "fill": lambda: world.paint(regions.flood(world.cells, (side - 2, side - 2)), "S"),
        "export values": lambda: solved.to_csv("values.csv"),
        "export action values": lambda: solved.to_csv("q.csv", "q"),
        "export a move for each cell": lambda: learned.to_csv("moves.csv", "transitions"),
        "replay those moves": lambda: gridlab.run(world, "q-learning", replay="moves.csv"),
        "picture": lambda: gridlab.picture(solved, "grid.png"),
        "`gridlab solve`": lambda: _command("solve", "world.toml"),
        "`gridlab --help`": lambda: _command("--help"),
    }


def _seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def main() -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        _, small, large = ({name: _seconds(work) for name, work in _features(side).items()} for side in (20, 316, 1000))
    print("| Feature | 316×316 | 1000×1000 | Ratio |\n|---|---|---|---|")
    for name, less in small.items():
        print(f"| {name} | {less * 1000:,.0f} ms | {large[name] * 1000:,.0f} ms | {large[name] / less:.0f} |")


if __name__ == "__main__":
    main()
