"""Figures for slides and papers. It checks that Qt can start before it imports the code that draws."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from gridlab import disk
from gridlab.charts import Chart
from gridlab.engine.task import Task
from gridlab.errors import Error, listing, quote
from gridlab.explain import explain
from gridlab.explain.explanation import Explanation
from gridlab.formats.sources import load
from gridlab.gui.qt import application
from gridlab.kinds import Kind
from gridlab.notebook import Picture, Player
from gridlab.runs.approximation import check_view
from gridlab.runs.choice import Choice, captions
from gridlab.runs.run import Run
from gridlab.runs.snapshot import EXTRAS, NO_Q, Snapshot, of_run, of_tables, view_title
from gridlab.setting import Setting

PICTURE_ENDINGS, PAGE_ENDINGS = (".png", ".svg", ".pdf"), (".html", ".htm")
UNDRAWABLE = "This problem has no grid or axes, and too many states or outcomes for a diagram."
_UNLIKE = "What stands side by side needs worlds of the same kind and size."
_DIGITS = Setting("digits", "", "", None, int, 0, 10)
_FRAMES = Setting("frames", "", "", None, int, 1)
_SIDE = Setting("Each side of size", "", "", None, int, 100, 8000)


def check_ending(path: disk.FilePath, endings: tuple[str, ...] = PICTURE_ENDINGS) -> str:
    if (ending := Path(path).suffix.lower()) not in endings:
        raise Error(f"Cannot draw {path}: its name must end in {listing(endings).replace(' and ', ' or ')}.")
    return ending


def check_digits(digits: Any) -> int | None:
    return _DIGITS.check(digits)


def check_size(size: Any) -> tuple[int, int | None] | None:
    """From a width, a pair, or text like 1920x1080."""
    if size is None:
        return None
    sides = re.split(r"\s*[x×*]\s*|,\s+", size.lower().strip().removesuffix("px")) if isinstance(size, str) else size
    sides = list(sides) if isinstance(sides, Iterable) else [sides]
    if len(sides) not in (1, 2) or sides[0] is None:
        raise Error(f"size must be a width in pixels, or a width and a height like 1920x1080, not {quote(size)}.")
    return _SIDE.check(sides[0]), _SIDE.check(sides[1]) if sides[1:] else None


def picture(
    subject: Any,
    path: disk.FilePath | None = None,
    view: str = "",
    *,
    values: Any = None,
    q: Any = None,
    policy: Any = None,
    strip: Iterable[int | str] | bool | None = None,
    unit: str = "",
    title: str | None = None,
    size: int | tuple[int, int | None] | str | None = None,
    digits: int | None = None,
) -> bytes:
    """Draw a world, results in one of their views, a comparison, a chart or an explanation; or any tables on a world.

    The path's ending decides between PNG, SVG and PDF. The bytes are returned too, as PNG if there is no path.
    `strip` lists the sweeps, episodes or other `unit`s of a run to draw; True takes the usual ones. The view
    "backup" is the diagram of a run's last update. `size` is in pixels, and `digits` counts decimals.
    """
    suffix = ".png" if path is None else check_ending(path)
    application(window=False)
    from gridlab.gui.drawing import moments, pages
    from gridlab.gui.drawing.diagram import fits

    style = pages.Style(None if title is None else str(title), check_size(size), check_digits(digits))
    if any(table is not None for table in (values, q, policy)):
        view = view or ("action-values" if q is not None else "values" if values is not None else "policy")
        task = Task(load(subject.world if hasattr(subject, "snapshot") else subject))
        subject = {"": replace(of_tables(task, values, q, policy, judged=view == "error"), layers=_layers(subject))}
    view = view or "values"
    if strip is not None and strip is not False:
        runs = _runs(subject, "drawn as a strip")
        _shots({name: of_run(run, actions=False) for name, run in runs.items()}, view)
        subject = moments.strip_of(runs, _level(runs, unit), strip, _layers(subject))
    elif view == "backup" and not isinstance(subject, Explanation):
        run = next(iter(_runs([subject], "drawn as a backup diagram").values()))
        (subject,) = (explain(twin) for (twin,) in moments.retraced([run], 0, [run.now.step]))
    elif isinstance(subject, list | tuple) and any(hasattr(one, "_run") for one in subject):
        named = zip(_runs(subject, "drawn side by side").items(), subject, strict=False)
        subject = {name: replace(of_run(run), layers=_layers(one)) for (name, run), one in named}
    elif hasattr(subject, "plots"):
        subject = subject.chart()
    if isinstance(subject, Explanation):
        if subject.diagram is None:
            raise Error("There is no backup diagram to draw: no update of a built-in algorithm is explained here.")
        if not fits(subject.diagram):
            raise Error("This update has too many outcomes for a backup diagram.")
        data = pages.backup_page(subject.diagram, suffix, style)
    elif isinstance(subject, Chart):
        data = pages.chart_page(subject, suffix, style)
    else:
        data = pages.states_page(_shots(subject, view), view, suffix, style)
    if path is not None:
        with disk.replacing(path) as file:
            file.write(data)
    return Picture(data)


def animate(
    subject: Any,
    path: disk.FilePath | None = None,
    view: str = "values",
    unit: str = "",
    frames: int | None = None,
    *,
    title: str | None = None,
    size: int | tuple[int, int | None] | str | None = None,
    digits: int | None = None,
) -> Player | None:
    """Write a run, from its start to where it stands, as a web page that plays it or as a GIF.

    A list of runs, or a dict of them by caption, stands side by side. Without a path, the page is returned for a
    notebook to show. `frames` is the most sweeps or episodes to draw. `size` is a GIF's: a page fits its screen.
    """
    runs = _runs(subject, "animated")
    return animate_runs(runs, path, view, _level(runs, unit), frames, title, size, digits, _layers(subject))


def animate_runs(
    runs: dict[str, Run],
    path: disk.FilePath | None,
    view: str,
    level: int,
    frames: int | None = None,
    title: str | None = None,
    size: Any = None,
    digits: int | None = None,
    layers: tuple[int, ...] = (),
) -> Player | None:
    gif = path is not None and check_ending(path, (".gif", *PAGE_ENDINGS)) == ".gif"
    if path is not None:
        disk.check_writable(path, None if gif else Kind.PAGE)
    application(window=False)
    from gridlab.gui.drawing.animation import write_gif
    from gridlab.gui.drawing.pages import Style, drawable
    from gridlab.gui.player.page import web_page

    style = Style(None if title is None else str(title), check_size(size), check_digits(digits), layers)
    frames = None if frames is None else max(_FRAMES.check(frames), 2)
    # Without a picture, a page still has its explanations.
    _shots({name: of_run(run, False) for name, run in runs.items() if gif or drawable(run.task.problem)}, view)
    if path is not None and gif:
        write_gif(runs, path, view, level, frames or 60, style)
        return None
    page = web_page(runs, view, level, style, frames)
    if path is None:
        return Player(page)
    with disk.replacing(path) as file:
        file.write(page.encode())
    return None


def _members(subject: Any) -> list[Any]:
    """Of a list or a dict. Anything else stands alone."""
    if isinstance(subject, Mapping):
        return list(subject.values())
    return list(subject) if isinstance(subject, list | tuple) else [subject]


def _runs(subject: Any, purpose: str) -> dict[str, Run]:
    """By caption, from a result or a stepper, or from a list or a dict of them."""
    named, given = isinstance(subject, Mapping), _members(subject)
    for one in given or [subject]:
        if not isinstance(getattr(one, "_run", None), Run):
            raise Error(f"Only the result of a run can be {purpose}, not {quote(one)}.")
    runs: list[Run] = [one._run for one in given]
    if len({(run.task.problem.view, run.task.problem.shape) for run in runs}) > 1:
        raise Error(_UNLIKE)
    names = map(str, subject) if named else captions([Choice(run.algorithm, dict(run.settings)) for run in runs])
    return dict(zip(names, runs, strict=True))


def _layers(subject: Any) -> tuple[int, ...]:
    """Those that `Result.layer` has picked, in a result or in a list or a dict of them."""
    return tuple(sorted({layer for one in _members(subject) for layer in getattr(one, "pictured_layers", ())}))


def _level(runs: dict[str, Run], unit: str) -> int:
    run = next((run for run in runs.values() if unit in run.units), next(iter(runs.values())))
    return run.goal(unit or run.units[1], 0).index(0)


def _shots(subject: Any, view: str) -> dict[str, Snapshot]:
    """By caption."""
    from gridlab.gui.drawing.pages import drawable

    view_title(view)
    if isinstance(subject, dict) and all(isinstance(one, Snapshot) for one in subject.values()):
        shots = subject
    elif isinstance(subject, dict) and all(hasattr(one, "snapshot") for one in subject.values()):
        shots = {str(caption): replace(one.snapshot, layers=_layers(one)) for caption, one in subject.items()}
        if len({(shot.problem.view, shot.problem.shape) for shot in shots.values()}) > 1:
            raise Error(_UNLIKE)
    elif hasattr(subject, "snapshot"):
        shots = {"": replace(subject.snapshot, layers=_layers(subject))}
    else:
        shots = {"": Snapshot(load(subject))}
    for shot in shots.values():
        if not drawable(shot.problem):
            raise Error(UNDRAWABLE)
        if view == "action-values" and shot.q is None and shot.policy is not None:
            raise Error(NO_Q)
        if view in EXTRAS and view not in shot.extras:
            raise Error(f"There are no {view}{' actions' * (view == 'unknown')} to draw: this algorithm keeps none.")
        check_view(shot.approximation, view)
    return shots
