"""How far a student has come. A lesson goes by its name in the course, or else by its file's path."""

import hashlib

from gridlab.gui.preferences import preferences


def _key(lesson: str, what: str) -> str:
    """A path's slashes would make groups of their own."""
    return f"lessons/{hashlib.sha256(lesson.encode(errors='replace')).hexdigest()[:16]}-{what}"


def place(lesson: str) -> int:
    """The step to go on with, from 0."""
    kept = str(preferences().value(_key(lesson, "step"), ""))
    return int(kept) if kept.isdecimal() else 0


def is_finished(lesson: str) -> bool:
    return bool(preferences().value(_key(lesson, "finished"), False, bool))


def unfinished() -> str:
    """The lesson that was left half way, if the last one was."""
    return str(preferences().value("lessons/open", ""))


def note(lesson: str, step: int) -> None:
    preferences().setValue(_key(lesson, "step"), step)
    preferences().setValue("lessons/open", lesson)


def finish(lesson: str) -> None:
    preferences().remove(_key(lesson, "step"))
    preferences().remove("lessons/open")
    preferences().setValue(_key(lesson, "finished"), True)


def forget() -> None:
    preferences().remove("lessons")
