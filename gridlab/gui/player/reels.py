"""The moments that a page shows, drawn and explained: a reel of them for each unit that it steps by."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gridlab.engine.tape import latest_updates
from gridlab.errors import counted
from gridlab.explain import explain
from gridlab.explain.explanation import Explanation
from gridlab.gui.drawing.diagram import fits
from gridlab.gui.drawing.moments import last_index, retraced, shared_scale
from gridlab.gui.drawing.pages import Style, backup_drawing, drawable, drawing
from gridlab.gui.drawing.scale import Scale
from gridlab.gui.drawing.subject import Explained
from gridlab.gui.player.vectors import Vectors, vectors
from gridlab.gui.theme import LIGHT
from gridlab.gui.typeset import typeset
from gridlab.runs.run import Run
from gridlab.runs.snapshot import of_run

_MOST_ITERATIONS, _MOST_STEPS, _FIRST_STEPS, _FEWEST = 150, 600, 200, 20
_SMALL = 120
"""Up to so many states, all runs together, a page has as many moments as that. With more states it has fewer."""
_FEW_UPDATES = 8


class Pane(NamedTuple):
    """One run at one moment."""

    picture: Vectors | None
    words: str
    diagram: Vectors | None


class Still(NamedTuple):
    number: int
    """How many of the reel's units are complete."""
    step: int
    """The moves or backups so far, by which another reel finds the same moment."""
    label: str
    panes: list[Pane]


@dataclass(frozen=True)
class Reel:
    unit: str
    last: int
    stills: list[Still]
    sampled: bool
    """Whether it spans the run by leaving moments out. Else it stops early."""

    @property
    def note(self) -> str:
        """What is left out, if anything."""
        shown = len({still.number for still in self.stills} - {0})
        if shown >= self.last:
            return ""
        return f"This page shows only {'the first ' * (not self.sampled)}{shown:,} of {counted(self.last, self.unit)}."

    def halved(self) -> "Reel":
        if self.sampled:
            return replace(self, stills=[*self.stills[:-1:2], self.stills[-1]])
        cut = self.stills[len(self.stills) // 2].number
        return replace(self, stills=[still for still in self.stills if still.number < max(cut, 1)])


def reels(runs: Sequence[Run], level: int, view: str, style: Style, frames: int | None) -> list[Reel]:
    """By move or backup, by episode or sweep, and by round if that is the `level`."""
    share = min(_SMALL / sum(run.task.mdp.states for run in runs), 1)
    iterations, steps, first = (max(int(n * share), _FEWEST) for n in (_MOST_ITERATIONS, _MOST_STEPS, _FIRST_STEPS))
    total = last_index(runs, 0)
    plans = {0: list(range((total if total <= steps else first) + 1))}
    for place in range(1, max(level, 1) + 1):
        units = [(run, run.unit_at(place)) for run in runs]
        begun = max(run.position(unit) + run.process.progress()[run.units.index(unit)] for run, unit in units)
        plans[place] = _spread(begun, frames or iterations)
    scale = None
    if drawable(runs[0].task.problem):
        moments = itertools.chain.from_iterable(retraced(runs, *plan) for plan in plans.items())
        shots = (of_run(twin, view == "action-values") for twins in moments for twin in twins)
        scale = replace(shared_scale(shots, view), decimals=style.digits)
    made = []
    for place, indices in plans.items():
        stills: list[Still] = []
        for index, twins in zip(indices, retraced(runs, place, indices), strict=True):
            if not place and len(stills) > (steps if total <= steps else first):
                break
            stills += _stills(runs, twins, place, index, view, scale, style.layers)
        made.append(Reel(_unit(runs, place), indices[-1] if place else total, stills, sampled=place > 0))
    return made


def _unit(runs: Sequence[Run], level: int) -> str:
    return " or ".join(dict.fromkeys(run.unit_at(level) for run in runs))


def _spread(last: int, most: int) -> list[int]:
    """All of 0 to `last`, or else the first few and then ever fewer, since most happens early."""
    if last < most:
        return list(range(last + 1))
    shares = np.linspace(0, 1, most)
    return (np.arange(most) + np.floor((last - most + 1) * shares**3)).astype(int).tolist()


def _stills(
    runs: Sequence[Run],
    twins: Sequence[Run],
    level: int,
    index: int,
    view: str,
    scale: Scale | None,
    layers: tuple[int, ...],
) -> Iterator[Still]:
    """One for a moment, or one for each update that its move has made."""
    unit, last = _unit(runs, level), last_index(runs, level)
    label = f"During {unit} {index:,}" if index > last else f"After {unit} {index:,}" if index else "At the start"
    told = [_updates(twin) if level == 0 else [explain(twin, whole_sweep=True)] for twin in twins]
    for twin, own in zip(twins, told, strict=True):
        if len(twins) > 1 and twin.stopped and (done := twin.position(twin.unit_at(level))) < min(index, last):
            own[:] = [replace(own[-1], remarks=[f"This run stopped after {counted(done, twin.unit_at(level))}."])]
    count = max(map(len, told))
    for k in range(count):
        panes = [
            _pane(twin, own[min(k, len(own) - 1)], view, scale, level, layers)
            for twin, own in zip(twins, told, strict=True)
        ]
        yield Still(index, last_index(twins, 0), label + f", update {k + 1} of {count}" * (count > 1), panes)


def _updates(run: Run) -> list[Explanation]:
    """Monte Carlo's all come with an episode's last move. Of planning's and traces' many, the real move's is enough."""
    told, updates = explain(run), latest_updates(run.process.tape)
    own = np.flatnonzero(updates["step"] == run.now.step).tolist()
    if told.update is None or len(own) < 2 or not run.algorithm.learns:
        return [told]
    if len(own) > (_FIRST_STEPS if run.process.algorithm.returns else _FEW_UPDATES):
        return [told]
    place = next((k for k in own if _same(updates[k], told.update)), None)
    return [told] if place is None else [explain(run, shift=k - place) for k in own]


def _same(one: np.void, other: np.void) -> bool:
    return repr(one.tolist()) == repr(other.tolist())  # NaN equals NaN here


def _pane(run: Run, told: Explanation, view: str, scale: Scale | None, level: int, layers: tuple[int, ...]) -> Pane:
    top, details, numbers = typeset(told, LIGHT, 14)
    states = {number.state for number in numbers if number.state is not None and number.state < run.task.mdp.states}
    explained = Explained(told, sorted(states), by_move=level == 0 and run.algorithm.learns)
    picture = None
    if scale:
        shot = of_run(run)
        shots = {"": replace(shot, layers=layers, found=shot.found and run.now.step > 0)}  # no route before it begins
        picture = vectors(*drawing(shots, view, scale, 900, explained=explained, steady=True))

    def term(link: re.Match[str]) -> str:
        """In the window a term is a link. Here it says where its state is."""
        box = explained.boxes.get(numbers[int(link[1])].state)  # type: ignore[arg-type]
        return (
            "<a" if box is None else f'<a data-box="{box.x():.0f} {box.y():.0f} {box.width():.0f} {box.height():.0f}"'
        )

    diagram = vectors(*backup_drawing(told.diagram)) if told.diagram and fits(told.diagram) else None
    return Pane(picture, re.sub(r'<a href="(\d+)"', term, top + details), diagram)
