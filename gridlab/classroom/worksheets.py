"""A worksheet and its key: a world, a method, and the first few sweeps or updates to work out by hand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gridlab import disk
from gridlab.classroom import drafts, questions
from gridlab.classroom.document import Grids, Heading, Paragraph, Part
from gridlab.classroom.fine_print import acts_by_behaviour
from gridlab.classroom.papers import Paper, paper_for
from gridlab.engine.actor.learner import ActorLearner
from gridlab.engine.features.learner import LinearLearner
from gridlab.engine.planner import Improving
from gridlab.errors import Error
from gridlab.formats.state_tables import StateTable
from gridlab.kinds import Kind
from gridlab.runs.run import Run
from gridlab.wording import figure

_UNSAID = {"policy", "behaviour", "order", "init", "gamma", "seed", "replay", "starts", "episodes", "steps", "sweeps"}
_UNSAID |= {"max_episode_steps"}
"""Settings that are told in other words, or that the listed episodes make needless."""
Pdf = Callable[[list[tuple[str, str]], str], bytes]
"""Makes one document, with a title, of each sheet's HTML and footer."""
_KEY = "Answer key. Numbers are rounded only for print, so on paper the last digit may differ"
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
    results: tuple[str, ...] = ()
    """The answers alone, in order."""
    advice: str = ""
    """For the one who sets it, if the exercise turns out dull."""
    seed: int | None = None
    """With the same settings, it gives this sheet again. None if a person steered."""
    student: str = ""

    def markdown(self, key: bool = False) -> str:
        return "\n\n".join(part.markdown() for part in self._parts(key)) + "\n"

    def html(self, key: bool = False) -> str:
        body = "\n".join(part.html() for part in self._parts(key))
        return f'<html><body style="font-size: 9.5pt; color: black">\n{body}\n</body></html>'

    def _parts(self, key: bool) -> list[Part]:
        name = f"Name: {self.student} ·" if self.student else f"Name {'…' * 18}"
        opening = _KEY if key else f"{name} Date {'…' * 8}"
        opening = " · ".join(filter(None, [opening, self.student * key, self._seed]))
        return [Heading(self.title, 1), Paragraph(opening), *self.setting, *(self.answers if key else self.exercise)]

    @property
    def _seed(self) -> str:
        return "" if self.seed is None else f"Seed {self.seed}"

    def footer(self, key: bool = False) -> str:
        return " · ".join(filter(None, [self.title, self.student, self._seed, "key" * key]))

    def write(self, path: disk.FilePath, pdf: Pdf | None = None) -> list[Path]:
        """Write NAME.md and NAME-key.md or, given a way to make one, the same as PDF."""
        return write_sheets([self], path, pdf)


def write_sheets(sheets: Sequence[Worksheet], path: disk.FilePath, pdf: Pdf | None) -> list[Path]:
    suffix = disk.located(path).suffix.lower()
    if suffix == ".pdf" and not pdf:
        raise Error(f"This worksheet's name must end in .md, and {path} does not.")
    paths = worksheet_paths(path)
    for key, (one, kind) in zip((False, True), paths.items(), strict=True):
        if pdf and suffix == ".pdf":
            data = pdf([(sheet.html(key), sheet.footer(key)) for sheet in sheets], sheets[0].title + " · key" * key)
        else:
            new_page = '\n<div style="break-before: page"></div>\n\n'
            data = new_page.join(sheet.markdown(key) for sheet in sheets).encode(errors="replace")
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


def worksheet(run: Run, count: int | None = None, keep_start: bool = False, student: str = "") -> Worksheet:
    """`count` sweeps or updates with the settings of a run, which is left where it is.

    Start values of 0 give way to ones drawn from the seed, unless `keep_start`. At the seed 0 they also stay for a
    planner and for replayed episodes, whose sheets then have the textbook's numbers.
    """
    algorithm, settings = run.algorithm, run.settings
    if not algorithm.recorded:
        raise Error("A worksheet needs a built-in algorithm, since a student's updates are not recorded.")
    if "init" not in settings:
        raise Error(f"{algorithm.title} solves its whole model at once, which is too much for a worksheet.")
    if isinstance(run.process, ActorLearner):
        raise Error(f"A worksheet is about a table of values. Use practice mode for the actor of {algorithm.title}.")
    if isinstance(run.process, LinearLearner):
        raise Error("A worksheet is about a table of values. Set features to table, or use practice mode for weights.")
    paper = paper_for(run.task)
    # Steered moves belong on the sheet. Edits do not, as it shows one world.
    steered = bool(run.history.events) and not any(event.packed for event in run.history.events)
    samples = algorithm.learns and settings["replay"] is None and not steered
    drawn = settings["init"] == 0 and not keep_start and not steered and (samples or settings["seed"])
    fresh = drafts.recorded(run.twin()) if steered else drafts.again(run)
    if drawn:
        fresh = drafts.again(fresh, init=drafts.start_values(fresh))
    world = _world(fresh, paper)
    if algorithm.learns:
        questions.check_count(count, questions.MOST_UPDATES, "update")
        rule, asked = questions.about_updates((drafts.best_draft if samples else drafts.draft)(fresh, count), paper)
        method = _method(fresh, paper, [rule])
    else:
        rules = [algorithm.evaluation_rule, algorithm.rule] if isinstance(algorithm, Improving) else [algorithm.rule]
        method, asked = _method(fresh, paper, rules), questions.about_sweeps(fresh, paper, count)
    title = f"{algorithm.title}: {run.task.problem.name}".removesuffix(": Untitled")
    return Worksheet(title, [*world, *method], *asked, None if steered else settings["seed"], student)


def _world(run: Run, paper: Paper) -> list[Part]:
    task, process, policies = run.task, run.process, {}
    if "policy" in run.settings and (own := process.own_policy()) is not None:
        policies["Policy π" if run.algorithm.predicts else "First policy"] = own
    if acts_by_behaviour(run):
        policies["Behaviour b"] = task.policy("behaviour")
    even = [title for title, one in policies.items() if (one == task.policy("uniform"))[task.mdp.deciding].all()]
    remarks = [f"{title}: in every {task.mdp.space.noun}, each action is equally likely." for title in even]
    uneven = {title: one for title, one in policies.items() if title not in even}
    return [Heading("The world"), *paper.setting(uneven, remarks)]


def _method(run: Run, paper: Paper, rules: list[str]) -> list[Part]:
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
        if setting.name not in _UNSAID and settings[setting.name] is not None and setting.applies(settings)
        if setting.basic
        or setting.name == "visits"
        or settings[setting.name] != setting.default
        or (setting.name == "theta" and "round" in run.units)
    ]
    parts: list[Part] = [Heading("The method"), *(Paragraph(rule, formula=True) for rule in rules)]
    parts.append(Paragraph(" ".join([*sentences, *said])))
    if listed and not run.algorithm.learns:
        parts.append(Grids([paper.values("Start", process.values)]))
    return parts
