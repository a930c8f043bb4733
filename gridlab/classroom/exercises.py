"""Starter files: each runs as it is, and leaves the update to the student."""

from pathlib import Path

from gridlab.errors import Error, unknown

STARTERS = {
    "policy-evaluation": "Policy evaluation",
    "policy-iteration": "Policy iteration",
    "value-iteration": "Value iteration",
    "mc": "Monte Carlo",
    "td0": "TD(0)",
    "sarsa": "SARSA",
    "q-learning": "Q-learning",
}
_FOLDER = Path(__file__).parent / "starters"


def starter(name: str) -> str:
    if name not in STARTERS:
        raise Error(unknown("starter", name, STARTERS))
    text, guide = ((_FOLDER / f"{part}.txt").read_text(encoding="utf-8") for part in (name, "env"))
    unused = "learning: " if name.startswith(("policy", "value")) else "planning: "
    lines = (line for line in guide.splitlines() if not line.startswith(unused))
    return text.replace("$ENV", "\n".join(line.removeprefix("learning: ").removeprefix("planning: ") for line in lines))
