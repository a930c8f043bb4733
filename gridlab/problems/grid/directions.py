"""The nine directions, by name, by arrow and as steps on the grid."""

from collections.abc import Iterable

from gridlab.errors import Error, quote

STEPS = {
    "up": (-1, 0),
    "right": (0, 1),
    "down": (1, 0),
    "left": (0, -1),
    "up-right": (-1, 1),
    "down-right": (1, 1),
    "down-left": (1, -1),
    "up-left": (-1, -1),
    "stay": (0, 0),
}
ARROWS = dict(zip(STEPS, "↑→↓←↗↘↙↖•", strict=True))
BITS = {name: 1 << place for place, name in enumerate(STEPS)}
"""A painted cell of a policy is the sum of its actions' bits; 0 stands for all actions evenly."""

_BY_STEP = {step: name for name, step in STEPS.items()}
_BY_ARROW = {arrow: name for name, arrow in ARROWS.items()}
_COMPASS = ("north", "east", "south", "west", "north-east", "south-east", "south-west", "north-west")
OTHER_NAMES = _BY_ARROW | {
    spelling: name for point, name in zip(_COMPASS, STEPS, strict=False) for spelling in (point, point.replace("-", ""))
}
"""What else people call the directions."""


def turns(name: str) -> tuple[str, str]:
    """The two directions at a right angle to this one."""
    down, right = STEPS[name]
    return _BY_STEP[-right, down], _BY_STEP[right, -down]


def opposite(name: str) -> str:
    down, right = STEPS[name]
    return _BY_STEP[-down, -right]


def bits_of(actions: Iterable[str]) -> int:
    return sum({BITS[name] for name in actions})


def read_arrows(text: str) -> int:
    """The bits of a policy cell such as '↓→' or '.'."""
    arrows = text.replace("\N{VARIATION SELECTOR-16}", "")  # emoji keyboards add it to an arrow
    if arrows in (".", "·", "#"):
        return 0
    if not arrows or not set(arrows) <= set(_BY_ARROW):
        raise Error(f"{quote(text)} is not a choice of actions. Use {' '.join(_BY_ARROW)}, or . for all evenly.")
    return bits_of(_BY_ARROW[arrow] for arrow in arrows)


def write_arrows(bits: int) -> str:
    return "".join(ARROWS[name] for name, bit in BITS.items() if bits & bit) or "."
