"""Taking a function from memory, as a script or a notebook hands it in. Nothing is run here."""

import ast
import contextlib
import dis
import functools
import inspect
import itertools
import sys
import textwrap
import types
from collections.abc import Callable, Iterator
from typing import Any

from gridlab.errors import Error
from gridlab.own.loading import program_with
from gridlab.own.names import CHOOSING, algorithm_named
from gridlab.own.outline import results_of, sweep_loop
from gridlab.own.program import Parameter, Program, plain
from gridlab.own.sending import sent
from gridlab.own.source import Source


def program_of(function: Callable[..., Any]) -> Program:
    """A function as it is now, with the globals that it reads."""
    inner = inspect.unwrap(function.func if isinstance(function, functools.partial) else function)
    name = getattr(inner, "__name__", type(inner).__name__).strip("<>")
    try:
        signature = inspect.signature(function).parameters.values()
        pickled = sent(function, sys.modules.get(inner.__module__))
    except Exception as problem:
        raise Error(f"{name} cannot be sent to a process of its own: {problem}") from None
    parameters = [
        Parameter(one.name, "", one.default is one.empty, plain(one.default), "", one.kind is one.POSITIONAL_ONLY)
        for one in signature
        if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
    ]
    results: tuple[str, ...] = ()
    sweep: tuple[int, ...] = ()
    with contextlib.suppress(OSError, TypeError, SyntaxError):  # a prompt keeps no source
        lines, first = inspect.getsourcelines(inner)
        node = ast.increment_lineno(ast.parse(textwrap.dedent("".join(lines))), first - 1).body[0]
        if isinstance(node, ast.FunctionDef) and node.name == name:
            results, loop = results_of(node), sweep_loop(node)
            sweep = (loop.lineno, loop.body[0].lineno, loop.body[-1].end_lineno or 0) if loop else ()
    code = getattr(inner, "__code__", None) or getattr(type(inner).__call__, "__code__", None)
    source = Source(code.co_filename if code else name, "")
    program = program_with(source, name, algorithm_named(name), parameters, set(_attributes(inner, set())), results)
    if not any(one.role in ("env", "P") for one in program.parameters):
        raise Error(f"{name} must take the environment: def {name}(env).")
    return program._replace(pickled=pickled, sweep=() if program.learns else sweep)


def _attributes(thing: Any, seen: set[int]) -> Iterator[str]:
    """Those that it looks up or chooses by, with the functions and classes that it uses, except for libraries'."""
    if id(thing) in seen:
        return
    seen.add(id(thing))
    used: list[Any] = []
    if isinstance(thing, functools.partial):
        used = [thing.func, *thing.args, *thing.keywords.values()]
    elif isinstance(thing, types.MethodType):
        used = [thing.__self__]
    elif isinstance(thing, types.FunctionType):
        used, codes = [getattr(thing, "__wrapped__", None)], [thing.__code__]
        with contextlib.suppress(ValueError):  # a cell may be empty
            used += (cell.cell_contents for cell in thing.__closure__ or ())
        for code in codes:
            codes += [part for part in code.co_consts if isinstance(part, types.CodeType)]
            found = [thing.__globals__.get(name) for name in code.co_names]
            modules = [vars(one) for one in found if isinstance(one, types.ModuleType)]
            used += [*found, *(module.get(name) for module in modules for name in code.co_names)]
            for before, step in itertools.pairwise(dis.get_instructions(code)):
                if step.opname in ("LOAD_ATTR", "LOAD_METHOD") and before.argval != "self":
                    yield step.argval
            yield from CHOOSING.intersection(code.co_names)
    else:
        used = [*vars(thing).values(), *thing.__bases__] if isinstance(thing, type) else [type(thing)]
    for other in used:
        if isinstance(other, functools.partial) or not _of_a_library(other):
            yield from _attributes(other, seen)


def _of_a_library(thing: Any) -> bool:
    module = str(getattr(thing, "__module__", type(thing).__module__))
    file = str(getattr(sys.modules.get(module), "__file__", ""))
    installed = module != "__main__" and ("site-packages" in file or "dist-packages" in file)
    return installed or module.partition(".")[0] in (*sys.stdlib_module_names, "gridlab")
