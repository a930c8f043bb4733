"""Finding the algorithm in a student's file. The file is only read here, never run."""

import ast
import warnings
from difflib import get_close_matches
from importlib.util import decode_source
from pathlib import Path

from gridlab import disk
from gridlab.algorithms import catalogue
from gridlab.engine.settings import EPISODES, GAMMA, MAX_EPISODE_STEPS, POLICY, SEED, STARTS, SWEEPS
from gridlab.errors import Error, listing
from gridlab.own.messages import Program
from gridlab.own.playback import StudentAlgorithm

_OTHER_NAMES = {"monte_carlo": "mc", "monte_carlo_control": "mc-control", "td_zero": "td0"}
_MOST_BYTES = 2**20


def load_algorithm(path: disk.FilePath) -> StudentAlgorithm:
    """The file as it is now. To take up later changes, load it again."""
    data, file = disk.read_bytes(path), disk.located(path).absolute()
    source, tree = _parse(data, file.name)
    function, name = _find(tree, file)
    model, program = catalogue()[name], Program(str(file), source, function)
    learns, predicts = model.learns, model.predicts
    limit = (EPISODES if learns else SWEEPS).but(help="Stop after this many yields.", unset="no limit", basic=False)
    return StudentAlgorithm(
        name=file.name,
        title=f"{file.name}: {function}",
        place=model.place,
        help=f"Your own {function}. Each yield is one {model.units[1]}.",
        rule="This is your own code, so its single updates are not recorded.",
        settings=(*(POLICY,) * predicts, limit, *(MAX_EPISODE_STEPS, STARTS) * learns, GAMMA, SEED),
        learns=learns,
        predicts=predicts,
        program=program,
        built_in=name,
    )


def _parse(data: bytes, name: str) -> tuple[str, ast.Module]:
    if len(data) > _MOST_BYTES:
        raise Error(f"{name} is larger than the limit of 1 MiB for a program.")
    try:
        source = decode_source(data)
        with warnings.catch_warnings(action="ignore"):  # the child shows them with the student's output
            tree = ast.parse(source, name)
            compile(tree, name, "exec")  # some errors, such as a break outside a loop, show only here
    except SyntaxError as problem:
        line = f", line {problem.lineno}" if problem.lineno else ""
        raise Error(f"{name}{line}: {type(problem).__name__}: {problem.msg}.") from None
    except ValueError:
        raise Error(f"{name} is not UTF-8 text. Save it as UTF-8 and try again.") from None
    except (RecursionError, MemoryError):
        raise Error(f"{name} is nested too deeply for Python to read.") from None
    return source, tree


def _plain(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


def _find(tree: ast.Module, file: Path) -> tuple[str, str]:
    """The function's name, and the built-in algorithm's."""
    spellings = {name.replace("-", "_"): name for name in catalogue()} | _OTHER_NAMES
    known = {_plain(spelling): name for spelling, name in spellings.items()}
    functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    named = [node for node in functions.values() if _plain(node.name) in known]
    if not named:
        raise Error(f"{file.name}{_missing(tree, list(spellings))}")
    # Policy iteration may well have a policy_evaluation to help it.
    used = {word.id for node in named for word in ast.walk(node) if isinstance(word, ast.Name) and word.id != node.name}
    mains = [node for node in named if node.name not in used] or named
    fitting = [node for node in mains if _takes_env(node.args)]
    if not fitting:
        node = mains[-1]
        raise Error(f"{file.name}, line {node.lineno}: the function must take one argument: def {node.name}(env).")
    chosen = next((node for node in fitting if _plain(node.name) in _plain(file.stem)), fitting[-1])
    return chosen.name, known[_plain(chosen.name)]


def _takes_env(arguments: ast.arguments) -> bool:
    places = len(arguments.posonlyargs) + len(arguments.args)
    required = places - len(arguments.defaults)
    return bool(places or arguments.vararg) and required <= 1 and None not in arguments.kw_defaults


def _missing(tree: ast.Module, spellings: list[str]) -> str:
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            if _plain(node.name) in map(_plain, spellings):
                return f", line {node.lineno}: {node.name} must be a plain def at the left margin."
            if near := get_close_matches(node.name.lower(), spellings, n=1, cutoff=0.7):
                return f", line {node.lineno}: no algorithm is called {node.name}. Did you mean {near[0]}?"
    examples = listing(["value_iteration(env)", "td0(env)", "q_learning(env)"]).replace(" and ", " or ")
    return f" has no function that is named after an algorithm, such as {examples}."
