"""Finding the cells in a picture of a table, where every cell has lines all round, however faint."""

import numpy as np

from gridlab.formats.maps.lattice import THIN, THINNEST_CELL, Lattice, Walls, busiest

_FAINTEST = 14


def ruling(shade: np.ndarray, slack: float) -> Lattice | None:
    """None if a line is missing, or if some are so much heavier that they are walls on squared paper."""
    ink = np.maximum(np.percentile(shade[busiest(shade)], 90).astype(np.int16) - shade, 0)
    drawn = ink > _FAINTEST
    if not (box := Walls(drawn).frame):
        return None
    (rows, height), (columns, width) = _lines(drawn[box]), _lines(drawn[box].T)
    if min(rows, columns) < 1 or max(rows, columns) < 3:
        return None
    lattice = Lattice.even(box, (rows, columns), min(height, width))
    if not lattice.is_square or min(edges.min() for edges in lattice.edges(drawn)) < 1 - slack:
        return None
    blank = lattice.means(ink) < _FAINTEST
    flat, upright = lattice._replace(wall=max(lattice.wall, 0.15 * lattice.pitch[0])).edges(ink, np.sum)
    weights = np.r_[flat[1:-1][blank[1:] & blank[:-1]], upright[:, 1:-1][blank[:, 1:] & blank[:, :-1]]]
    return None if len(weights) and weights.max() > 3 * np.percentile(weights, 25) else lattice._replace(wall=0)


def _lines(drawn: np.ndarray) -> tuple[int, float]:
    """The most rows between evenly spaced lines that run right across, or 0, and a line's width."""
    # Sharpening fades a faint line beside a dark cell, so the next pixel may stand in for it.
    beside = drawn | np.roll(drawn, 1, 0) | np.roll(drawn, -1, 0)
    full = (drawn.mean(1) > 0.5) & (beside.mean(1) > 0.9)
    runs, gaps = (np.diff(np.flatnonzero(np.diff(it, prepend=False, append=False)))[::2] for it in (full, ~full))
    if len(runs) and len(gaps):
        width, near = float(np.percentile(runs, 25)), np.convolve(full, np.ones(3), "same") > 0
        for count in range(len(full) // THINNEST_CELL, 0, -1):
            if near[np.linspace(width / 2, len(full) - width / 2, count + 1).astype(int)].all():
                return count * bool(np.median(gaps) > (1 - THIN) * len(full) / count), width
    return 0, 0
