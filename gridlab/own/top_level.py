"""Running a file's top level for what its function needs, and without its own training, plots and environment."""

import ast
import functools
import linecache
import os
import sys
import types
import warnings
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from gridlab.own import stand_ins
from gridlab.own.names import algorithm_named, role_of, table_named
from gridlab.own.outline import DEFINITIONS, Outline, bound, fold_counts, sweep_loop
from gridlab.own.program import Program
from gridlab.own.stand_ins import StandIn

_SWEEP = "_gridlab_sweep"
_IMPORTS = (ast.Import, ast.ImportFrom)


class Number(NamedTuple):
    """What to write in place of the numbers that play a role, or with `at_most`, of the larger ones."""

    role: str
    value: float
    at_most: bool = False


class _Statement(NamedTuple):
    code: types.CodeType
    names: set[str]
    vital: bool
    """Whether it is the work itself, so that an error in it ends the run."""
    late: bool
    """Whether it follows the file's own use of the function. It then changes nothing that is set already."""
    imports: bool


class TopLevel:
    """`skipped` holds, by name, the error that kept a statement from defining it."""

    def __init__(self) -> None:
        self.skipped: dict[str, BaseException] = {}
        self.module = types.ModuleType("student")

    def run(
        self, program: Program, numbers: tuple[Number, ...], ours: Mapping[str, Any], sweep: Callable[[], None]
    ) -> dict[str, Any]:
        """`ours` is what stands in place of the file's own `env` and, in a script, its policy."""
        path, text = program.source[:2]
        linecache.cache[path] = len(text), None, text.splitlines(keepends=True), path
        if (folder := os.path.dirname(path)) not in sys.path:
            sys.path.append(folder)
        stand_ins.install()
        StandIn.env, sys.modules["student"], space = ours["env"], self.module, vars(self.module)
        space.update({"__file__": path, _SWEEP: sweep, "display": StandIn("display"), "get_ipython": StandIn("shell")})
        for statement in _statements(program, numbers):
            kept = {name: space[name] for name in statement.names & space.keys()} if statement.late else {}
            try:
                exec(statement.code, space)
            except (Exception, SystemExit) as problem:
                if statement.vital:
                    raise
                for name in statement.names - space.keys():
                    self.skipped[name] = problem
                    space.update({name: StandIn(name)} if statement.imports else {})
            space.update(kept | {name: ours[name] for name in statement.names & ours.keys()})
        return space


@functools.lru_cache(16)
def _statements(program: Program, numbers: tuple[Number, ...]) -> list[_Statement]:
    outline = Outline(program.source.tree())
    fold_counts(outline.tree)
    for role, value, at_most in numbers:
        for number in outline.named_numbers(role, program.learns):
            number.value = min(number.value, value) if at_most else value  # type: ignore[type-var]
    whole = outline.functions.get(program.function) or ast.Module(outline.statements, [])
    if not program.learns and (loop := sweep_loop(whole)):
        loop.body.insert(0, ast.copy_location(ast.Expr(ast.Call(ast.Name(_SWEEP, ast.Load()), [], [])), loop))
    chosen = _for_function(outline, program) if program.function else _for_script(outline, program)
    found = []
    for node, vital, late in chosen:
        names = {node.name} if isinstance(node, DEFINITIONS) else bound(node)
        if isinstance(node, _IMPORTS):
            names = {(alias.asname or alias.name).partition(".")[0] for alias in node.names}
        with warnings.catch_warnings(action="ignore"):
            code = compile(ast.fix_missing_locations(ast.Module([node], [])), program.source.path, "exec")
        found.append(_Statement(code, names, vital, late, isinstance(node, _IMPORTS)))
    return found


def _for_function(outline: Outline, program: Program) -> list[tuple[ast.stmt, bool, bool]]:
    own = outline.functions[program.function]
    algorithms = {program.function, *filter(algorithm_named, outline.functions)}
    needed = outline.uses(own).names
    for parameter in program.parameters:
        needed |= outline.uses(ast.parse(parameter.fallback)).names
    chosen: list[tuple[ast.stmt, bool, bool]] = []
    late = False
    for node in outline.statements:
        if isinstance(node, (*DEFINITIONS, *_IMPORTS)):
            chosen.append((node, node is own, False))
        elif (uses := outline.uses(node)).moves or uses.names & algorithms:
            late |= program.function in uses.names
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            chosen.append((node, False, late))
        elif late or node in outline.guarded:
            continue
        elif not isinstance(node, ast.For | ast.While) or (bound(node) | uses.filled) & needed:
            chosen.append((node, False, False))
    return chosen


def _for_script(outline: Outline, program: Program) -> list[tuple[ast.stmt, bool, bool]]:
    meant = (node for node in outline.statements if node.lineno == program.line)
    training = next(meant, outline.training()) if program.learns else None
    chosen: list[tuple[ast.stmt, bool, bool]] = []
    for node in outline.statements:
        if node is training:
            forgotten = (ast.parse(f"del {name}").body[0] for name in _of_other_loops(outline, node))
            return [*chosen, *((one, False, False) for one in forgotten), (node, True, False)]
        if isinstance(node, DEFINITIONS) or not (uses := outline.uses(node)).moves:
            works = not isinstance(node, DEFINITIONS) and not program.learns and "P" in uses.attributes | uses.names
            fills = works and any(table_named(name) and role_of(name) != "P" for name in uses.filled)
            chosen.append((node, fills, False))
    return chosen


def _of_other_loops(outline: Outline, training: ast.stmt) -> set[str]:
    """The variables that only a script's other learners use. Their empty tables could be taken for the result."""
    lambdas = [node for node in ast.walk(outline.tree) if isinstance(node, ast.Lambda)]
    needed = set().union(*(outline.uses(node).names for node in (training, *lambdas)))
    assigned = set().union(*(bound(node) for node in outline.statements if isinstance(node, ast.Assign)))
    return set().union(*(uses.names for _, uses in outline.script() if uses.learns)) & assigned - needed
