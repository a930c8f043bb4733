"""Kills a process in the middle of saving. Run it as a module with a number of kills for a long trial."""

import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import gridlab

SAVER = """
import itertools, sys, gridlab
from gridlab import disk
texts = [disk.read_text(path) for path in sys.argv[2:]]
print(flush=True)
for text in itertools.cycle(texts):
    disk.write_text(sys.argv[1], text)
"""


def survivors(folder, kills):
    """Which of two worlds the file held after each kill. A file that is neither raises."""
    worlds = [gridlab.World.empty(300, 300, name=name).paint((0, len(name)), "#") for name in ("old", "newer")]
    paths = [Path(folder, f"{name}.toml") for name in ("saved", "old", "newer")]
    for world, path in zip([worlds[0], *worlds], paths, strict=True):
        gridlab.save(world, path)
    found, chance = Counter(), random.Random(0)
    for _ in range(kills):
        with subprocess.Popen([sys.executable, "-c", SAVER, *paths], stdout=subprocess.PIPE) as saver:
            saver.stdout.readline()
            time.sleep(chance.uniform(0, 0.05))
            saver.kill()
        found[worlds[worlds.index(gridlab.load(paths[0]))].name] += 1
    return found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print(dict(survivors(folder, int(sys.argv[1]))))
