"""A lesson while it is being written: scenes taken from the screen, and fields as they are typed."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gridlab.errors import Error, listing, prefixed, quote
from gridlab.experiments import Setup
from gridlab.experiments.own_runs import check_is_data
from gridlab.experiments.steps import EXPERIMENT, SCENE, Step
from gridlab.experiments.written_worlds import spelled_out, world_of
from gridlab.lessons.words import steps_of
from gridlab.numbers import read_number
from gridlab.setting import written

KINDS = {
    "": ("Nothing: it is only read", ()),
    "reach": ("The run reaching a moment", ("reach",)),
    "select": ("A click on a cell or state", ("select", "wrong")),
    "paint": ("A painted cell", ("paint", "reach")),
    "set": ("A rule or setting", ("set", "reach")),
    "arrive": ("Driving to an end", ("arrive", "earn")),
    "predict": ("Rightly predicted updates", ("predict",)),
    "number": ("A number", ("number", "within", "wrong")),
    "choices": ("A choice", ("choices", "right", "wrong")),
}
"""What a step can wait for, and the fields that say more."""
ALWAYS = ("text", "brush", "hint", "then", "then_at")
_NUMBERS = ("earn", "predict", "number", "within", "right", "reach", "then_at")


@dataclass
class Draft:
    """One step. `typed` keeps the fields of other kinds too, so that a change of mind loses nothing."""

    scene: dict[str, Any]
    kind: str = ""
    typed: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, step: Step) -> "Draft":
        keys = step.keys()
        typed = {key: _typed(key, value) for key, value in keys.items() if key not in SCENE}
        return cls({key: keys[key] for key in SCENE if key in keys}, next(iter(step.waits), ""), typed)

    def keys(self) -> dict[str, Any]:
        typed = {key: text for key in (*ALWAYS, *KINDS[self.kind][1]) if (text := self.typed.get(key, "").strip())}
        if self.kind and self.kind not in typed:
            raise Error(f"It waits for {KINDS[self.kind][0].lower()}, but does not say which.")
        return self.scene | {key: _read(key, text) for key, text in typed.items()}


def scene_keys(setup: Setup, experiment: Setup | None, **look: Any) -> dict[str, Any]:
    """Of a step that shows this set-up's world and runs."""
    for one in (setup, experiment or setup):
        check_is_data(one.variants())
        if one.tables:
            raise Error(f"A step cannot hold the table {listing(list(one.tables))}. Paint the policy instead.")
    keys = {"world": spelled_out(setup.world), "runs": setup.runs, "settings": setup.settings, **look}
    if experiment:
        keys["experiment"] = {key: it for key in EXPERIMENT if (it := getattr(experiment, key)) or key == "settings"}
    return Step(**keys).keys()


def drafts_of(lesson: Setup) -> list[Draft]:
    return [Draft.of(step) for step in steps_of(lesson)]


def lesson_of(title: str, drafts: Sequence[Draft], opened: Setup | None = None, first_place: int = 1) -> Setup:
    """What the steps share with the first, or with the lesson that was `opened`, is said once."""
    if not drafts:
        raise Error("A lesson needs a step.")
    first, steps = drafts[0].scene, []
    base = opened or Setup(world_of(first["world"]), first["runs"], first["settings"], show="run")
    world = spelled_out(base.world)
    for place, draft in enumerate(drafts, first_place):
        with prefixed(f"Step {place}:"):
            keys = Step.of(draft.keys()).keys()
        shared = {key for key in ("runs", "settings", "view", "unit") if keys.get(key) == getattr(base, key)}
        shared |= {"world"} if keys.get("world") == world else set()
        steps.append({key: value for key, value in keys.items() if key not in shared})
    return base.replace(title=title.strip(), text="", try_this="", question="", answer="", lesson=steps)


def describe(scene: Mapping[str, Any], opened: Setup | None) -> str:
    step = Step(**scene)
    world = step.world.get("name", "Untitled") if isinstance(step.world, dict) else step.world
    runs = step.runs or (opened.runs if opened else ())
    moment = "at the end" if step.moment == "end" else f"{step.unit or 'moment'} {step.moment}"
    parts: list[Any] = [world or (opened and opened.world.name), ", ".join(runs)]
    parts += [moment if step.moment else "at the start"]
    parts += [step.view, step.cell is not None and f"{_cell_text(step.cell)} selected", step.drive and "driving"]
    parts += [step.layer and f"with {step.layer}", step.exact and "exact", step.experiment is not None and "experiment"]
    return " · ".join(filter(None, parts))


def _cell_text(cell: Any) -> str:
    return cell if isinstance(cell, str) else f"({cell[0]}, {cell[1]})"


def _typed(key: str, value: Any) -> str:
    match key:
        case "paint" | "arrive":
            return _cell_text(value)
        case "select":
            return "; ".join(map(_cell_text, value))
        case "set":
            return "; ".join(f"{name} = {written(it)}" for name, it in value.items())
        case "choices":
            return "\n".join(" ".join(choice.split()) for choice in value)
        case "wrong":
            return "\n".join(f"{answer}: {' '.join(words.split())}" for answer, words in value.items())
    return written(value) if key in _NUMBERS else str(value)


def _read(key: str, text: str) -> Any:
    match key:
        case "paint" | "arrive":
            return _cell(text)
        case "select":
            return [_cell(part) for part in text.split(";") if part.strip()]
        case "set":
            return {name: _number(it) for name, it in _pairs(text.split(";"), "=", "slip = 0.2").items()}
        case "choices":
            return [line.strip() for line in text.splitlines() if line.strip()]
        case "wrong":
            return _pairs(text.splitlines(), ":", "0.9: Count the moves again.")
    return _number(text) if key in _NUMBERS else text


def _cell(text: str) -> Any:
    found = re.fullmatch(r"[(\[]?\s*(\d{1,9})\s*[,\s]\s*(\d{1,9})\s*[)\]]?", text.strip())
    return (int(found[1]), int(found[2])) if found else text.strip()


def _number(text: str) -> Any:
    """A word stays a word."""
    value = read_number(text).value
    return text.lower() if math.isnan(value) else value if value % 1 else int(value)


def _pairs(parts: Sequence[str], mark: str, example: str) -> dict[str, str]:
    for part in parts:
        if part.strip() and mark not in part:
            raise Error(f"{quote(part.strip())} should read like “{example}”.")
    return {part.partition(mark)[0].strip(): part.partition(mark)[2].strip() for part in parts if part.strip()}
