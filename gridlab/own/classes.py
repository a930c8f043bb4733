"""Writing the function that a file lacks when it only defines a class: it makes the object and calls its method."""

import ast

from gridlab.algorithms import catalogue
from gridlab.own.names import ACTION_VALUES, POLICY, VALUES, algorithm_named, algorithm_within, table_named
from gridlab.own.outline import Outline, defaults_of, name_of, results_of

_VERBS = ("train", "solve", "learn", "fit", "plan", "run")


def functions_for_classes(outline: Outline, meant: str) -> str:
    """Code to follow the file's, with a function for each algorithm. `meant` is for a class that names none."""
    found: dict[str, list[str]] = {}
    for name, own in outline.classes.items():
        methods = _methods(outline, own)
        work = {algorithm: one for one in methods.values() if (algorithm := algorithm_named(one.name))}
        if algorithm := algorithm_within(name) or meant * (not work):
            work = dict.fromkeys([algorithm], main) | work if (main := _main(outline, methods, algorithm)) else work
        for algorithm, method in work.items():
            reached = (outline.uses(other).nodes for other in work.values() if other is not method)
            if not any(method in nodes for nodes in reached):
                found.setdefault(algorithm, []).append(_function(algorithm, name, methods.get("__init__"), method))
    return "".join(codes[0] for codes in found.values() if len(codes) == 1)


def _methods(outline: Outline, own: ast.ClassDef) -> dict[str, ast.FunctionDef]:
    """With those that it inherits from the classes above it."""
    methods: dict[str, ast.FunctionDef] = {}
    for base in own.bases[::-1]:
        if (parent := outline.classes.get(name_of(base))) and parent.lineno < own.lineno:
            methods |= _methods(outline, parent)
    return methods | {node.name: node for node in own.body if isinstance(node, ast.FunctionDef)}


def _main(outline: Outline, methods: dict[str, ast.FunctionDef], algorithm: str) -> ast.FunctionDef | None:
    """The outermost method that does the work, unless several may."""
    uses = {one: outline.uses(one) for name, one in methods.items() if not name.startswith("_")}
    fitting = [one for one in uses if uses[one].moves == catalogue()[algorithm].learns]
    filling = [one for one in fitting if {VALUES, ACTION_VALUES} & set(map(table_named, uses[one].filled))]
    likely = [one for one in fitting if one.name in _VERBS] or filling
    likely = [one for one in likely if one in filling] or likely
    outermost = [one for one in likely if not any(one in uses[other].nodes[1:] for other in likely)]
    return outermost[0] if len(outermost) == 1 else None


def _function(algorithm: str, owner: str, init: ast.FunctionDef | None, method: ast.FunctionDef) -> str:
    """It takes the parameters of both. The object stands for its tables, unless the method gives some."""
    made, called = (
        [it.arg for it in (*one.args.args[1:], *one.args.kwonlyargs)] if one else [] for one in (init, method)
    )
    defaults = (defaults_of(init.args) if init else {}) | defaults_of(method.args)
    parameters = [name + f"={ast.unparse(defaults[name])}" if name in defaults else name for name in made + called]
    making, calling = (", ".join(f"{name}={name}" for name in names) for names in (made, called))
    call, results = f"agent.{method.name}({calling})", results_of(method)
    given = ", ".join(name if table_named(name) else f"part{place}" for place, name in enumerate(results))
    if any(isinstance(node, ast.Yield) for node in ast.walk(method)):
        ending = f"yield from {call}"
    elif {VALUES, ACTION_VALUES, POLICY} & set(map(table_named, results)):
        ending = f"{given} = {call}; return {given}"
    else:
        ending = f"{call}; return agent"
    signature = ", ".join(sorted(dict.fromkeys(parameters), key=lambda one: "=" in one))
    return f"\ndef {algorithm.replace('-', '_')}({signature}): agent = {owner}({making}); {ending}\n"
