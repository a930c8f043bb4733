"""Two ways to see the update V ← V + α·(target − V): as a weighted mean, and as a step down a slope."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gridlab.charts import Chart, Series
from gridlab.engine.settings import ALPHA, ALPHA_DECAY
from gridlab.engine.tape import SAMPLED, UNWEIGHTED
from gridlab.runs.choice import Choice
from gridlab.wording import figure

_MOST_POINTS = 1000
_AVERAGING = ("mc", "td0", "n-step-td")


def weights_chart(choices: Sequence[Choice], counts: dict[str, int]) -> tuple[list[Chart], str]:
    """The share that each past target has in a state's estimate. `counts` are its updates, by each run's name."""
    series, left = [], []
    for look, ((algorithm, given), (name, count)) in enumerate(zip(choices, counts.items(), strict=False)):
        settings = algorithm.resolve(given)
        if algorithm.name in _AVERAGING and settings[ALPHA_DECAY] == 1 and count:
            alpha, k = settings[ALPHA], np.arange(max(count - _MOST_POINTS, 0), count) + 1
            weights = np.full(len(k), 1 / count) if isinstance(alpha, str) else alpha * (1 - alpha) ** (count - k)
            series.append(
                Series(name * (len(counts) > 1), k, weights, kind="points" if count <= 40 else "line", look=look)
            )
            left += [] if isinstance(alpha, str) else [f"{figure((1 - alpha) ** count)} at α = {figure(alpha)}"]
    if not series:
        return [], "Select a state that Monte Carlo or TD has updated, with α constant or 1/n."
    top = 1.15 * max(float(one.y.max()) for one in series)
    chart = Chart("", "update, oldest first", "weight", tuple(series), y_range=(0, top))
    return [chart], f"The start value weighs {', '.join(left)}." * bool(left)


def gradient_chart(update: Any) -> tuple[list[Chart], str]:
    """The squared error of one update on the tape, with its tangent and the step that was taken."""
    if update is None or update["form"] != SAMPLED or update["weighing"] != UNWEIGHTED:
        return [], "Step a learner such as TD(0) to see its update as a gradient step."
    old, new, target = (float(update[name]) for name in ("old", "new", "target"))
    reach = abs(target - old) or 1.0
    if not reach < 1e100:
        return [], "The estimates have overflowed."
    x, near, ends = (
        target + reach * np.linspace(-1.3, 1.3, 81),
        old + reach * np.array([-0.3, 0.3]),
        np.array([old, new]),
    )
    series = (
        Series("½·(target − V)²", x, (target - x) ** 2 / 2),
        Series("slope", near, (target - old) ** 2 / 2 + (old - target) * (near - old)),
        Series("step", ends, (target - ends) ** 2 / 2, kind="points"),
    )
    remark = f"The slope at {figure(old)} is {figure(old - target)}, so V moves to {figure(new)}."
    return [Chart("", "V", "error", series, marks=(("target", target),))], remark
