"""Medians and quantiles over seeds, which stay finite while most seeds do."""

from collections.abc import Sequence

import numpy as np

from gridlab.experiments.metrics import HIGHER_IS_BETTER, LOWER_IS_BETTER


@np.errstate(all="ignore")
def quantiles(table: np.ndarray, shares: Sequence[float], metric: str = "") -> list[np.ndarray]:
    """Of a table [seed, point], interpolated as by `numpy.quantile`, which gives NaN beside an infinity.

    No seed is left out. One that is unknown ranks as the worst, or makes all unknown if the metric has no worst.
    """
    sign = -1 if metric in HIGHER_IS_BETTER else 1
    ranked = sign * table
    ranked.sort(0)  # NaN comes last
    if metric not in HIGHER_IS_BETTER + LOWER_IS_BETTER:
        ranked[:, np.isnan(ranked[-1])] = np.nan
    found = []
    for share in shares:
        place, part = divmod(round((share if sign > 0 else 1 - share) * (len(ranked) - 1), 9), 1)
        below, above = ranked[int(place)], ranked[int(place) + (part > 0)]
        found.append(sign * np.where(below == above, below, (1 - part) * below + part * above) + 0.0)
    return found
