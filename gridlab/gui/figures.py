"""Figures for slides and papers. It checks that Qt can start before it imports the code that draws."""

from pathlib import Path
from typing import Any

from gridlab import disk
from gridlab.charts import Chart
from gridlab.engine.task import Task
from gridlab.errors import Error, listing, quote, unknown
from gridlab.formats.sources import load
from gridlab.gui.qt import application
from gridlab.notebook import Picture
from gridlab.runs.run import Run
from gridlab.runs.snapshot import EXTRAS, NO_Q, VIEWS, Snapshot, of_run, of_tables


def check_ending(path: disk.FilePath, endings: tuple[str, ...] = (".png", ".svg", ".pdf")) -> str:
    if (ending := Path(path).suffix.lower()) not in endings:
        raise Error(f"Cannot draw {path}: its name must end in {listing(endings).replace(' and ', ' or ')}.")
    return ending


def picture(
    subject: Any,
    path: disk.FilePath | None = None,
    view: str = "",
    *,
    values: Any = None,
    q: Any = None,
    policy: Any = None,
) -> bytes:
    """Draw a world, a result in one of its views, a comparison or a chart; or any tables on a world.

    The path's ending decides between PNG, SVG and PDF. The bytes are returned too, as PNG if there is no path.
    """
    suffix = ".png" if path is None else check_ending(path)
    application(window=False)
    from gridlab.gui.drawing import pages

    if any(table is not None for table in (values, q, policy)):
        view = view or ("action-values" if q is not None else "values" if values is not None else "policy")
        task = Task(load(subject.world if hasattr(subject, "snapshot") else subject))
        subject = {"": of_tables(task, values, q, policy, judged=view == "error")}
    view = view or "values"
    if hasattr(subject, "plots"):
        subject = subject.chart()
    data = (
        pages.chart_page(subject, suffix)
        if isinstance(subject, Chart)
        else pages.grid_page(_shots(subject, view), view, suffix)
    )
    if path is not None:
        with disk.replacing(path) as file:
            file.write(data)
    return Picture(data)


def animate(subject: Any, path: disk.FilePath, view: str = "values", unit: str = "", frames: int = 60) -> None:
    """Write a run, from its start to where it stands, as a GIF of at most `frames` evenly spaced moments."""
    run = getattr(subject, "_run", None)
    if not isinstance(run, Run):
        raise Error(f"Only the result of a run can be animated, not {quote(subject)}.")
    animate_runs({run.algorithm.title: run}, path, view, run.goal(unit or run.units[1], 0).index(0), frames)


def animate_runs(runs: dict[str, Run], path: disk.FilePath, view: str, level: int, frames: int = 60) -> None:
    check_ending(path, (".gif",))
    disk.check_writable(path)
    application(window=False)
    from gridlab.gui.drawing.animation import write_gif

    _shots({name: of_run(run, actions=False) for name, run in runs.items()}, view)
    write_gif(runs, path, view, level, max(frames, 2))


def _shots(subject: Any, view: str) -> dict[str, Snapshot]:
    """By caption."""
    if view not in VIEWS:
        raise Error(unknown("view", view, VIEWS))
    if isinstance(subject, dict):
        shots = subject
    elif hasattr(subject, "snapshot"):
        shots = {"": subject.snapshot}
    else:
        shots = {"": Snapshot(load(subject))}
    for shot in shots.values():
        if shot.problem is None or shot.problem.view in ("table", "puzzle"):
            raise Error("This problem has no grid or axes, and too many states or outcomes for a diagram.")
        if view == "action-values" and shot.q is None and shot.policy is not None:
            raise Error(NO_Q)
        if view in EXTRAS and view not in shot.extras:
            raise Error(f"There are no {view} to draw: this algorithm keeps none.")
    return shots
