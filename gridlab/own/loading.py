"""Finding the algorithms in a file. Nothing is run here."""

import ast
import contextlib
import itertools
from difflib import get_close_matches
from pathlib import Path

from gridlab.algorithms import catalogue, find
from gridlab.errors import Error, brief, listing, unknown
from gridlab.own import names
from gridlab.own.classes import functions_for_classes
from gridlab.own.names import algorithm_named, algorithm_within, role_of, table_named
from gridlab.own.outline import DEFINITIONS, Outline, bound, defaults_of, name_of, results_of
from gridlab.own.program import (
    GRIDLAB,
    GYMNASIUM,
    MODEL_ROLES,
    OLD_GYM,
    POLICY_FORMS,
    Convention,
    Parameter,
    Program,
    plain,
)
from gridlab.own.source import Source

_OF_GYM = {"P", "nS", "nA", "action_space", "observation_space", "unwrapped"}
_OF_GRIDLAB = {"states", "actions", "outcomes", "is_terminal", "policy", "gamma"}


def programs_in(source: Source, algorithm: str | None = None, function: str | None = None) -> list[Program]:
    """Every function that is named after an algorithm. Failing that, the function, script or class that does the work.

    `algorithm` says what the code should be, and `function` which function is meant. A script with several loops that
    learn then gives each, since nothing says which of them it is.
    """
    try:
        return _with_classes(source, find(algorithm).name if algorithm else "", function)
    except RecursionError:
        raise Error(f"{source.name} is nested too deeply for GridLab to read.") from None


def _with_classes(source: Source, wanted: str, function: str | None) -> list[Program]:
    outline = Outline(source.tree())
    try:
        return _programs(source, outline, wanted, function)
    except Error:
        meant = wanted or algorithm_within(Path(source.name).stem)
        if _named(outline) or not (added := functions_for_classes(outline, meant)):
            raise
        whole = source._replace(text=source.text + added)
        with contextlib.suppress(Error):  # the message is to be about what the student wrote
            return _programs(whole, Outline(whole.tree()), wanted, function)
        raise


def _programs(source: Source, outline: Outline, wanted: str, function: str | None) -> list[Program]:
    named = _named(outline)
    if function:
        if function not in outline.functions:
            raise Error(f"{source.name}: {unknown('function', function, outline.functions)}")
        return [_of_function(source, outline, function, wanted or named.get(function, ""))]
    if fitting := {name: own for name, own in named.items() if wanted in ("", own)}:
        return _callable(source, outline, fitting)
    within = [algorithm_within(Path(source.name).stem), *map(algorithm_within, _definitions(outline))]
    meant = wanted or next(filter(None, within), "")
    workers = [name for name in _workers(outline, meant) if name not in named]
    if len(workers) == 1 and outline.training() not in _scripted(outline, workers[0]):
        with contextlib.suppress(*[Error] * _is_script(outline, meant)):
            return [_of_function(source, outline, workers[0], wanted or algorithm_within(workers[0]) or meant)]
    loops = _learning_loops(outline, named) if wanted and catalogue()[wanted].learns else []
    if len(loops) > (not named):
        return [_of_script(source, outline, meant)._replace(line=loop.lineno) for loop in loops]
    if (not named or (wanted and not catalogue()[wanted].learns)) and _is_script(outline, meant):
        return [_of_script(source, outline, meant)]
    raise Error(source.fault or _missing(source, outline, wanted, workers))


def main_program(source: Source, function: str | None = None) -> Program:
    """The one to run: that which no other calls, and is named like the file or else comes last."""
    programs = programs_in(source, function=function)
    outline = Outline(programs[0].source.tree())
    mains = [one for one in programs if not _helps(outline, one.function, [it.function for it in programs])] or programs
    return next((one for one in mains if one.algorithm == algorithm_within(Path(source.name).stem)), mains[-1])


def _named(outline: Outline) -> dict[str, str]:
    """By function, the algorithm that it is named after."""
    built_in = {name.replace("-", ""): name for name in catalogue()}
    found = {}
    for name, node in outline.functions.items():
        algorithm = built_in.get(name.lower().replace("_", "")) or algorithm_named(name)
        if algorithm == "policy-improvement":  # in Britz's exercises it is all of policy iteration
            whole = any(isinstance(part, ast.While) for part in node.body)
            alone = not _helps(outline, name, list(outline.functions))
            algorithm = "policy-iteration" if whole else algorithm * alone
        if algorithm:
            found[name] = algorithm
    return found


def _helps(outline: Outline, name: str, others: list[str]) -> bool:
    return any(name in outline.uses(outline.functions[other]).names for other in others if other and other != name)


def _callable(source: Source, outline: Outline, named: dict[str, str]) -> list[Program]:
    """A helper that is named like an algorithm is passed over if it needs what only its caller has."""
    found = []
    for name, algorithm in named.items():
        helper = _helps(outline, name, list(_named(outline)))
        with contextlib.suppress(*[Error] * (helper and len(named) > 1)):
            program = _of_function(source, outline, name, algorithm, helper)
            if not (helper and program.learns and not outline.uses(outline.functions[name]).moves):
                found.append(program)
    if not found:
        raise Error(f"{source.name}: {listing(list(named))} only helps another function. Check that one.")
    return found


def _definitions(outline: Outline) -> list[str]:
    return [node.name for node in ast.walk(outline.tree) if isinstance(node, DEFINITIONS)]


def _workers(outline: Outline, algorithm: str) -> list[str]:
    """The outermost functions that take an environment or a model, and make a table of it."""
    found = []
    for name, node in outline.functions.items():
        uses, parameters = outline.uses(node), [one.arg for one in (*node.args.posonlyargs, *node.args.args)]
        takes = {"env", "P"} & set(map(role_of, parameters)) or (uses.moves and results_of(node))
        fits = not algorithm or uses.moves == catalogue()[algorithm].learns
        tables = set(map(table_named, (*uses.filled, *results_of(node)))) - {names.OTHER}
        if takes and fits and tables and not name.startswith(("_", "plot", "show", "print", "test")):
            found.append(name)
    outermost = [name for name in found if not _helps(outline, name, found)]
    filling = [name for name in outermost if outline.uses(outline.functions[name]).filled]
    learning = [name for name in filling if outline.uses(outline.functions[name]).moves]
    valuing = [
        name for name in learning or filling if names.VALUES in map(table_named, results_of(outline.functions[name]))
    ]
    return valuing or learning or filling or outermost


def _scripted(outline: Outline, worker: str) -> list[ast.stmt]:
    """The statements that fill a table themselves, so that the function is only a part of the work."""
    moving = ((node, uses) for node, uses in outline.script() if uses.moves)
    return [node for node, uses in moving if isinstance(node, ast.For | ast.While) or worker not in uses.names]


def _learning_loops(outline: Outline, named: dict[str, str]) -> list[ast.stmt]:
    """The top level's own, which are not just calls of a learner that the file defines."""
    learners = {name for name in named if outline.uses(outline.functions[name]).moves}
    return [node for node, uses in outline.script() if uses.learns and not uses.names & learners]


def _is_script(outline: Outline, algorithm: str) -> bool:
    if not algorithm or catalogue()[algorithm].learns:
        return outline.training() is not None
    named = _named(outline)
    own = [uses for _, uses in outline.script() if not uses.moves and not uses.names & named.keys()]
    if named or outline.training():  # a table may then be filled for that other algorithm
        return any(uses.filled and "P" in uses.attributes | uses.names for uses in own)
    return any(uses.filled for uses in own)


def _missing(source: Source, outline: Outline, wanted: str, workers: list[str]) -> str:
    spellings = [name.replace("-", "_") for name in ([wanted] if wanted else catalogue())]
    for node in ast.walk(outline.tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name not in _named(outline):
            if (own := algorithm_named(node.name)) and wanted in ("", own):
                return (
                    f"{source.place(node.lineno)}: {node.name} must be a plain def at the left margin, "
                    "or the file must go on to use it."
                )
            if near := get_close_matches(node.name.lower(), spellings, n=1, cutoff=0.8):
                return f"{source.place(node.lineno)}: no algorithm is called {node.name}. Did you mean {near[0]}?"
    for name, own_class in outline.classes.items():
        if (own := algorithm_within(name)) and wanted in ("", own):
            return (
                f"{source.place(own_class.lineno)}: GridLab cannot tell how to run {name}. "
                f"Add a function {own.replace('-', '_')}(env) that uses it and returns its table."
            )
    if len(workers) > 1:
        return f"{source.name} has several functions that may be meant: {listing(workers)}. Name one."
    examples = f"{spellings[0]}(env)" if wanted else "value_iteration(env), td0(env) or q_learning(env)"
    return f"{source.name} has no function that is named after {wanted or 'an algorithm'}, such as {examples}."


# One function


def _of_function(source: Source, outline: Outline, name: str, algorithm: str, helper: bool = False) -> Program:
    node = outline.functions[name]
    uses, defaults, handed = outline.uses(node), defaults_of(node.args), outline.arguments(node)
    constants = {
        name_of(part.targets[0]): part.value for part in outline.statements[::-1] if isinstance(part, ast.Assign)
    }
    shared = set().union(*(bound(part) for part in outline.statements if not isinstance(part, DEFINITIONS)))
    shared |= {*outline.functions, *outline.classes, "np", "numpy"}

    def described(one: ast.arg) -> Parameter:
        same = next((ast.Name(other) for other in constants if other.lower() == one.arg.lower()), None)
        given = defaults.get(one.arg) or (None if helper else handed.get(one.arg) or same)
        known = given and {part.id for part in ast.walk(given) if isinstance(part, ast.Name)} <= shared
        code = ast.unparse(given) if given and known and one.arg not in defaults else ""
        value = None
        with contextlib.suppress(ValueError, TypeError):
            value = ast.literal_eval(constants.get(given.id, given) if isinstance(given, ast.Name) else given or "None")
        return Parameter(one.arg, "", one.arg not in defaults, plain(value), code, one in node.args.posonlyargs)

    parameters = [described(one) for one in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)]
    parameters = parameters or [Parameter("env", "", True, by_place=True)] * bool(node.args.vararg)
    whole = {part.attr for part in ast.walk(outline.tree) if isinstance(part, ast.Attribute)} & _OF_GYM
    attributes = uses.attributes if uses.attributes & (_OF_GYM | _OF_GRIDLAB) else uses.attributes | whole
    attributes = attributes | (uses.names & names.CHOOSING)
    program = program_with(source, name, algorithm, parameters, attributes, results_of(node))
    place = source.place(node.lineno)
    has_own = uses.names & shared & {"env", "P"} or "make" in uses.attributes
    if not (has_own or any(one.role in ("env", "P") for one in program.parameters)):
        raise Error(f"{place}: the function must take the environment: def {name}(env).")
    for one in program.parameters:
        table = table_named(one.name) in (names.VALUES, names.ACTION_VALUES) and not helper
        if one.required and not (one.role or one.fallback or table or one.default is not None):
            raise Error(
                f"{place}: GridLab does not know what to hand in as {brief(one.name)}. Give it a default value."
            )
    return program


def _of_script(source: Source, outline: Outline, algorithm: str) -> Program:
    assigned = (name for node in outline.statements if isinstance(node, ast.Assign) for name in bound(node))
    policy = next((name for name in assigned if role_of(name) == "policy"), "")
    predicts = bool(policy and algorithm and catalogue()[algorithm].predicts)
    attributes = {part.attr for part in ast.walk(outline.tree) if isinstance(part, ast.Attribute)} | {"unwrapped"}
    parameters = [Parameter("env", "", True), *[Parameter(policy, "", True)] * predicts]
    return program_with(source, "", algorithm, parameters, attributes - _OF_GRIDLAB, ())


def program_with(
    source: Source,
    function: str,
    algorithm: str,
    parameters: list[Parameter],
    attributes: set[str],
    results: tuple[str, ...],
) -> Program:
    """It works out the parameters' roles, and the conventions that the `attributes` which it looks up allow."""
    learns = catalogue()[algorithm].learns if algorithm else "step" in attributes
    roles: list[str] = []
    for one in parameters:
        role = role_of(one.name, learns)
        number = one.default is not None and role in (*MODEL_ROLES[:3], "policy")  # p=0.5 is no model
        roles.append("" if role in roles or number or (role == "n" and "n-step" not in algorithm) else role)
    if learns and "episodes" not in roles:  # beside a number of episodes, it would be the length of one
        for place in [k for k, one in enumerate(parameters) if names.counts_moves(one.name, one.default)][:1]:
            roles[place] = "steps"
    if not {"env", "P"} & set(roles) and roles[:1] == [""] and (parameters[0].default is None):
        roles[0] = "env"
    has_policy = "policy" in roles and (parameters[roles.index("policy")].required or bool(algorithm))
    asks = has_policy or ("policy" in attributes and not attributes & _OF_GYM)
    acts = attributes & names.CHOOSING or {names.ACTION_VALUES, names.POLICY} & set(map(table_named, results))
    only_watches = learns and bool(results) and not acts
    predicts = catalogue()[algorithm].predicts if algorithm else asks or only_watches
    if "policy" in roles and not (predicts and has_policy) and not parameters[roles.index("policy")].required:
        roles[roles.index("policy")] = ""

    gyms = [GYMNASIUM, *[OLD_GYM] * learns]
    gym, own = bool(attributes & _OF_GYM or "P" in roles), bool(attributes & _OF_GRIDLAB)
    envs = (
        [*gyms, *[GRIDLAB] * own] if gym else [GRIDLAB] if own else [*gyms, GRIDLAB] if roles[1:] else [GRIDLAB, *gyms]
    )
    forms = POLICY_FORMS if "policy" in roles else ("",)
    conventions = tuple(
        Convention(env, form, axes)
        for env, form, axes in itertools.product(envs, forms, (2, 3) if "R" in roles else (2,))
        if env != GRIDLAB or form not in POLICY_FORMS[:2]
    )
    described = tuple(one._replace(role=role) for one, role in zip(parameters, roles, strict=True))
    return Program(source, function, algorithm, learns, predicts, conventions, described, results)
