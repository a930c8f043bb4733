"""Measure GridLab beside its peers: `python -m benchmarks [--large] [PART ...]`."""

import subprocess
import sys

PARTS = ("solver", "learners", "linear", "actor", "seeds", "features", "mdps", "arrays", "window", "first_use")

for part in [word for word in sys.argv[1:] if word in PARTS] or PARTS:
    print(f"\n## {part}\n", flush=True)
    options = ["--large"] if "--large" in sys.argv and part in ("solver", "learners", "arrays") else []
    # Each has a process of its own, so that one peer's threads and memory do not weigh on the next.
    subprocess.run([sys.executable, "-m", f"benchmarks.{part}", *options], check=True)
