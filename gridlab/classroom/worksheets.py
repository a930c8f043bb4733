"""A worksheet and its key: a world, a method, and the first few sweeps or updates to work out by hand."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gridlab import disk
from gridlab.classroom import questions
from gridlab.classroom.document import Grids, Heading, Paragraph, Part, Table
from gridlab.classroom.papers import Paper, paper_for
from gridlab.engine.learner import Learner
from gridlab.errors import Error
from gridlab.formats.state_tables import StateTable
from gridlab.kinds import Kind
from gridlab.runs.run import Run
from gridlab.wording import figure

_UNSAID = {"policy", "behaviour", "order", "init", "gamma", "seed", "replay", "starts", "episodes", "steps", "sweeps"}
"""Settings that are told in other words, or that the listed episodes make needless."""
_ORDERS = {
    "in-place": "Sweep in place: {}, and use each new value at once.",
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
    paper = paper_for(run.task)
    # Steered moves belong on the sheet. Edits do not, as it shows one world.
    edited = any(event.packed for event in run.history.events)
    fresh = questions.recorded(Run(run.task, run.algorithm, run.settings, rewindable=False) if edited else run.twin())
    setting = [*_world(fresh, paper), *_method(fresh, paper)]
    ask = questions.about_updates if run.algorithm.learns else questions.about_sweeps
    return Worksheet(f"{run.algorithm.title}: {world.name}", setting, *ask(fresh, paper, count))


def _world(run: Run, paper: Paper) -> list[Part]:
    task, process, policies = run.task, run.process, {}
    if "policy" in run.settings and (own := process.own_policy()) is not None:
        policies["Policy π" if run.algorithm.predicts else "First policy"] = own
    if isinstance(process, Learner) and process.off_policy:
        policies["Behaviour b"] = task.policy("behaviour")
    even = [title for title, one in policies.items() if (one == task.policy("uniform"))[task.mdp.deciding].all()]
    remarks = [f"{title}: in every {task.mdp.space.noun}, each action is equally likely." for title in even]
    uneven = {title: one for title, one in policies.items() if title not in even}
    return [Heading("The world"), *paper.setting(uneven, remarks)]


def _method(run: Run, paper: Paper) -> list[Part]:
    settings, process, mdp = run.settings, run.process, run.task.mdp
    listed = settings["init"] == "random" or isinstance(settings["init"], StateTable)
    sentences = ["Start from the values below." if listed else f"Every value starts at {figure(settings['init'])}."]
    if settings["init"] and not listed and mdp.terminal.any():
        sentences.append("Terminals start at 0.")
    if "order" in settings:
        sentences.append(_ORDERS[settings["order"]].format(paper.order))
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
    if listed and run.algorithm.learns and (q := process.action_values()) is not None:
        rows = [
            [mdp.label(s), *(figure(it).replace("?", "–") for it in q[s])] for s in np.flatnonzero(mdp.live).tolist()
        ]
        parts.append(
            Table(dict.fromkeys([mdp.space.noun.capitalize(), *mdp.actions], 100 // (1 + len(mdp.actions))), rows)
        )
    elif listed:
        parts.append(Grids([paper.values("Start", process.values)]))
    return parts
