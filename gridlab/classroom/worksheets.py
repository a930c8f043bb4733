"""A worksheet and its key: a world, a method, and the first few sweeps or updates to work out by hand."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gridlab import disk
from gridlab.classroom import description, questions
from gridlab.classroom.document import Bullets, Grids, Heading, Paragraph, Part, Table
from gridlab.engine.learner import Learner
from gridlab.errors import Error
from gridlab.kinds import Kind
from gridlab.problems.grid.world import World
from gridlab.runs.run import Run
from gridlab.wording import figure

MOST_CELLS, LONGEST_SIDE = 200, 21
_UNSAID = {"policy", "order", "init", "gamma", "seed", "replay", "starts", "episodes", "steps", "sweeps"}
"""Settings that are told in other words, or that the listed episodes make needless."""
_ORDERS = {
    "in-place": "Sweep in place: go row by row from the top left, and use each new value at once.",
    "synchronous": "Sweep synchronously: read only the values of the sweep before.",
}


@dataclass(frozen=True)
class Worksheet:
    title: str
    setting: list[Part]
    """What both the exercise and the key begin with."""
    exercise: list[Part]
    answers: list[Part]
    advice: str = ""
    """For the one who sets it, if the exercise turns out dull."""

    def markdown(self, key: bool = False) -> str:
        return "\n\n".join(part.markdown() for part in self._parts(key)) + "\n"

    def html(self, key: bool = False) -> str:
        body = "\n".join(part.html() for part in self._parts(key))
        return f'<html><body style="font-size: 9.5pt; color: black">\n{body}\n</body></html>'

    def _parts(self, key: bool) -> list[Part]:
        opening = "Answer key. Numbers are shown to four decimals." if key else f"Name {'…' * 18} Date {'…' * 8}"
        return [Heading(self.title, 1), Paragraph(opening), *self.setting, *(self.answers if key else self.exercise)]

    def write(self, path: disk.FilePath, pdf: Callable[[str, str], bytes] | None = None) -> list[Path]:
        """Write NAME.md and NAME-key.md or, given a way to turn HTML and a title into one, the same as PDF."""
        suffix = disk.located(path).suffix.lower()
        if suffix == ".pdf" and not pdf:
            raise Error(f"This worksheet's name must end in .md, and {path} does not.")
        paths = worksheet_paths(path)
        for key, (one, kind) in zip((False, True), paths.items(), strict=True):
            title = self.title + " · key" * key
            data = (
                pdf(self.html(key), title) if pdf and suffix == ".pdf" else self.markdown(key).encode(errors="replace")
            )
            with disk.replacing(one, kind) as file:
                file.write(data)
        return list(paths)


def worksheet_paths(path: disk.FilePath) -> dict[Path, Kind]:
    """Those of the exercise and of its key. Neither is written unless both can be."""
    sheet = disk.located(path)
    if sheet.suffix.lower() not in (".md", ".pdf"):
        raise Error(f"A worksheet's name ends in .pdf or .md, and {path} does not.")
    paths = {sheet: Kind.WORKSHEET, sheet.with_stem(f"{sheet.stem}-key"): Kind.KEY}
    for one, kind in paths.items():
        disk.check_writable(one, kind)
    return paths


def worksheet(run: Run, count: int | None = None) -> Worksheet:
    """The first `count` sweeps or updates of a run, which is left where it is."""
    world = run.task.problem
    if not run.algorithm.recorded:
        raise Error("A worksheet needs a built-in algorithm, since a student's updates are not recorded.")
    if not isinstance(world, World):
        raise Error(f"A worksheet needs a grid, and {run.task.mdp.name} has none.")
    if world.cells.size > MOST_CELLS or max(world.shape) > LONGEST_SIDE:
        limit = f"{MOST_CELLS} cells, and {LONGEST_SIDE} on a side"
        raise Error(f"A {world.shape[0]:,}×{world.shape[1]:,} world is too large to print. The limit is {limit}.")
    if not run.task.mdp.deciding.any():
        raise Error("There is nothing to work out: all cells are walls, cliffs or terminals.")
    # Steered moves belong on the sheet. Edits do not, as it shows one world.
    edited = any(event.packed for event in run.history.events)
    fresh = questions.recorded(Run(run.task, run.algorithm, run.settings, rewindable=False) if edited else run.twin())
    setting = [*_world(fresh, world), *_method(fresh, world)]
    ask = questions.about_updates if run.algorithm.learns else questions.about_sweeps
    return Worksheet(f"{run.algorithm.title}: {world.name}", setting, *ask(fresh, world, count))


def _world(run: Run, world: World) -> list[Part]:
    task, settings = run.task, run.settings
    policies = {}
    if "policy" in settings:
        policies["Policy π" if run.process.algorithm.predicts else "First policy"] = task.policy(settings["policy"])
    if isinstance(run.process, Learner) and run.process.off_policy:
        policies["Behaviour b"] = task.policy("behaviour")
    even = [title for title, one in policies.items() if (one[task.mdp.deciding] == 1 / len(world.actions)).all()]
    policies = {title: one for title, one in policies.items() if title not in even}
    grids = [questions.grid("Map", world, description.map_words(world))]
    grids += [questions.grid(title, world, description.arrow_words(world, one)) for title, one in policies.items()]
    tiles = "; ".join(f"“{name}” {what}" for name, what in description.legend(world) if what != "wall")
    sentences = ["A cell is (row, column)." + " Dark cells, or #, are walls." * bool(world.walls.any())]
    sentences += [f"Tiles: {tiles}."] * bool(tiles) + description.rules(world, task.mdp.gamma)
    sentences += [f"{title}: in every cell, each action is equally likely." for title in even]
    if any(((one > 0).sum(1)[task.mdp.deciding] > 1).any() for one in policies.values()):
        sentences.append("Where a cell has several arrows, each is equally likely.")
    return [Heading("The world"), Grids(grids), Bullets(sentences)]


def _method(run: Run, world: World) -> list[Part]:
    settings, process, mdp = run.settings, run.process, run.task.mdp
    random = settings["init"] == "random"
    sentences = ["Start from the values below." if random else f"Every value starts at {figure(settings['init'])}."]
    if settings["init"] and mdp.terminal.any():
        sentences.append("Terminals start at 0.")
    if "order" in settings:
        sentences.append(_ORDERS[settings["order"]])
    said = [
        f"{setting.label}: {settings[setting.name]}."
        for setting in run.algorithm.settings
        if setting.name not in _UNSAID and settings[setting.name] is not None
        if setting.basic
        or settings[setting.name] != setting.default
        or (setting.name == "theta" and "round" in run.units)
    ]
    parts: list[Part] = [Heading("The method"), *(Paragraph(rule, formula=True) for rule in questions.rules_of(run))]
    parts.append(Paragraph(" ".join([*sentences, *said])))
    if random and run.algorithm.learns and (q := process.action_values()) is not None:
        rows = [[mdp.label(s), *map(figure, q[s])] for s in np.flatnonzero(mdp.live).tolist()]
        parts.append(Table(dict.fromkeys(["Cell", *mdp.actions], 100 // (1 + len(mdp.actions))), rows))
    elif random:
        parts.append(Grids([questions.value_grid("Start", world, process.values)]))
    return parts
