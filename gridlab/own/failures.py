"""An error in the child process, told with the student's own lines, and with what to change."""

import re
import traceback
from collections.abc import Mapping

from gridlab.errors import Error
from gridlab.own.answers import Unreadable
from gridlab.own.messages import Ended
from gridlab.own.source import Source
from gridlab.own.watching import OURS

_ADVICE = {
    r"(too many|not enough) values to unpack": "Count the names left of the =. "
    "In Gymnasium, reset() gives 2 things and step() 5; in old Gym, 1 and 4; an outcome in env.P has 4.",
    r"IndexError: .*out of (bounds|range)": "Is a size written as a number? Take it from env, since worlds differ.",
    r"'int' object is not (iterable|subscriptable)|non-iterable int|type 'int' has no len": "Is that a state? Here a "
    "state is one number, not a tuple as in Blackjack. Use it as it is, as in Q[state].",
    r"only 0-dimensional arrays": "Today's NumPy makes no number of an array. Leave out size=1, or use .item().",
    r"EOFError": "Nobody can type an answer here. Leave out input().",
    r"KeyError: (np\.float\d+\()?-?\d+\.\d|indices must be integers.*float|IndexError: only integers": "Does a reward "
    "or a probability stand where a state should? An outcome is (probability, next state, reward), in that order, and "
    "step() gives the next state first.",
    r"KeyError": "That key is not in the dict. Does it have an entry for every state, the terminals too?",
    r"ModuleNotFoundError": "Put that module's file beside this one, or do without it.",
    r"'NoneType' object": "Something is None. Does a function lack its return?",
    r"ZeroDivisionError": "Is a count still 0 here, as for a state that was never visited?",
    r"UnboundLocalError": "The variable is read before this function has given it a value.",
    r"RecursionError": "A function calls itself without end.",
    r"NotImplementedError": "This part has not been written yet.",
}


def describe(problem: BaseException, source: Source, skipped: Mapping[str, BaseException], triples: bool) -> Ended:
    """`skipped` is why the top level could not define a name. `triples` is whether states have a layer."""
    if isinstance(problem, NameError) and problem.name in skipped:
        problem = skipped[str(problem.name)]
    every = traceback.extract_tb(problem.__traceback__)
    owners = [frame.filename for frame in every if frame.filename == source.path or frame.filename.startswith(OURS)]
    frames = [frame for frame in every if frame.filename == source.path or not frame.filename.startswith(OURS)]
    theirs = isinstance(problem, Error | SystemExit | RecursionError | MemoryError) or "env has no" in str(problem)
    if not theirs and owners[-1] != source.path and not _calls_out(every):
        text = f"Something went wrong inside GridLab, and not in {source.name} ({type(problem).__name__}: {problem})."
        return Ended(text, "".join(traceback.format_exception(problem)), ours=True)

    if isinstance(problem, Error):
        what = str(problem)
    elif isinstance(problem, SystemExit):
        what = "The code called exit(). Use return to finish."
    else:
        what = traceback.format_exception_only(problem)[-1].strip()
        if isinstance(problem, NameError):  # only the full form suggests a near name
            what = traceback.format_exception(problem)[-1].strip()
    lines = [frame for frame in frames if frame.filename == source.path]
    advice = next((advice for pattern, advice in _ADVICE.items() if re.search(pattern, what)), "")
    if triples and "too many values to unpack (expected 2" in what:
        advice = "Count the names left of the =. With keys or coins, a state is (row, col, layer)."
    for name, cause in skipped.items():
        missing = isinstance(cause, ImportError) and not isinstance(problem, Unreadable)
        if missing and (re.search(rf"\b{name}\b", "".join(frame.line or "" for frame in lines)) or name in what):
            advice = f"{name} could not be imported ({cause}). Put its file beside this one."
    trace = ["Traceback (most recent call last):\n", *traceback.format_list(frames)[-20:]] if frames else []
    short = " ".join(what.split())[:300]
    short = f"{short.rstrip('.')}. {advice}" if advice else short
    failure = f"{source.place(lines[-1].lineno if lines else None)}: {short}"
    if lines and "(expected 5, got 4)" in what and (mixed := _reset_as_in_old_gym(source, lines[-1])):
        return Ended(mixed, "")
    return Ended(failure, "".join([*trace, what[:2000]]), unreadable=isinstance(problem, Unreadable))


def _reset_as_in_old_gym(source: Source, step: traceback.FrameSummary) -> str:
    """Code that takes one thing from reset() is called as old Gym, and then trips over a step() that is right."""
    found = [n for n, line in enumerate(source.text.split("\n"), 1) if re.match(r"[^#,]*= *[\w.]+\.reset\(", line)]
    if not found or ".step(" not in (step.line or ""):
        return ""
    reset = max((n for n in found if n < (step.lineno or 0)), default=found[0])
    return (
        f"{source.place(reset)}: The code unpacks step() as Gymnasium gives it, and there reset() gives 2 things. "
        "Write state, info = env.reset()."
    )


def _calls_out(frames: traceback.StackSummary) -> bool:
    """Whether GridLab's last frame was handing over to the student's code, its arguments or its imports."""
    last = next(frame for frame in frames[::-1] if frame.filename.startswith(OURS))
    return bool(re.search(r"= function\(|next\(result\)|\b(exec|eval|loads)\(", last.line or ""))
