"""Small changes to a solution's syntax tree.

Only a line that ends in a mark such as `#: step entry` is changed, and the mark gives its topics. What is a matter of
taste has no mark, so is never changed: step sizes, ε, thresholds, episode counts, start values, ties, the order of a
sweep, first or every visit, cuts, statistics, and how an off-policy method behaves.
"""

import ast
import copy
import re
from collections.abc import Iterator

from benchmarks.mutants.samples import Sample

_OPERATORS = {ast.Add: [ast.Sub, ast.Mult], ast.Sub: [ast.Add], ast.Mult: [ast.Add, ast.Div], ast.Div: [ast.Mult]}
_OPERATORS[ast.Pow] = [ast.Mult]
_COMPARISONS = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.Eq: ast.NotEq}
_FUNCTIONS = {
    "max": ["min", "mean", "argmax"],
    "min": ["max"],
    "argmax": ["argmin"],
    "sum": ["max", "mean"],
    "all": ["any"],
}
_TWINS = [("s", "s2"), ("s", "s_"), ("s", "next_state"), ("state", "next_state"), ("a", "a2"), ("Q1", "Q2")]
_TWINS += [("action", "next_action")]
_LOOPS = (ast.For, ast.While)


def mutants(sample: Sample) -> Iterator[tuple[Sample, frozenset[str], str]]:
    """Each different mutant, with its topics and the code of the changed cell before the change."""
    for index, cell in enumerate(sample.cells):
        marks = {
            number: frozenset(mark[1].split())
            for number, line in enumerate(cell.splitlines(), 1)
            if (mark := re.search(r"#: (.+)", line))
        }
        if not marks:
            continue
        tree = ast.parse(cell)
        original = ast.unparse(tree)
        seen = {original}
        for topics in _changes(tree, marks):
            code = ast.unparse(ast.fix_missing_locations(tree))
            if code not in seen:
                seen.add(code)
                yield sample.with_cell(index, code), topics, original


def _changes(tree: ast.Module, marks: dict[int, frozenset[str]]) -> Iterator[frozenset[str]]:
    """Make each change in place, pause, and undo it."""
    for scope in [node for node in tree.body if isinstance(node, ast.FunctionDef)] or [tree]:
        names = {node.id for node in ast.walk(scope) if isinstance(node, ast.Name)}
        for parent in list(ast.walk(scope)):
            for field, old in list(ast.iter_fields(parent)):
                for new, topics in _fields(old, marks, names):
                    setattr(parent, field, new)
                    yield topics
                    setattr(parent, field, old)


def _fields(old: object, marks: dict[int, frozenset[str]], names: set[str]) -> Iterator[tuple[object, frozenset[str]]]:
    items = old if isinstance(old, list) else [old]
    for at, node in enumerate(items):
        roles = marks.get(getattr(node, "lineno", 0), frozenset())
        if isinstance(node, ast.stmt):
            yield from _moves(items, at, marks)
        for new in _replacements(node, names) if roles else ():
            # Arithmetic does not choose the entry, whatever else its line does.
            arithmetic = isinstance(node, ast.BinOp | ast.AugAssign) and not isinstance(new, ast.Pass)
            topics = (roles - {"entry"} or roles) if arithmetic else roles
            yield ([*items[:at], new, *items[at + 1 :]] if isinstance(old, list) else new), topics


def _moves(body: list, at: int, marks: dict[int, frozenset[str]]) -> Iterator[tuple[list, frozenset[str]]]:
    """Wrong indentation: a loop takes in the next statement, or lets its last one go."""
    loop = body[at]
    if not isinstance(loop, _LOOPS):
        return
    moved = copy.copy(loop)
    for after in body[at + 1 : at + 2]:
        moved.body = [*loop.body, after]
        if isinstance(after, ast.Return):
            topics = {"stopping", "evidence"}.union(*(marks.get(line.lineno, ()) for line in (loop, loop.body[-1])))
            yield [*body[:at], moved, *body[at + 2 :]], frozenset(topics)
        elif after.lineno in marks:
            yield [*body[:at], moved, *body[at + 2 :]], marks[after.lineno]
    *moved.body, last = loop.body
    if moved.body and last.lineno in marks and not isinstance(last, ast.If):
        yield [*body[:at], moved, last, *body[at + 1 :]], marks[last.lineno] | {"entry"}


def _replacements(node: object, names: set[str]) -> Iterator[ast.AST]:
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr):
        yield ast.Pass()
    match node:
        case ast.AugAssign(target, _, value):
            yield ast.Assign([target], value)
            yield ast.AugAssign(target, ast.Sub(), value)
        case ast.BinOp(left, operator, right):
            yield from (left, right)
            yield from (ast.BinOp(left, other(), right) for other in _OPERATORS.get(type(operator), ()))
            if isinstance(operator, ast.Sub):
                yield ast.BinOp(right, operator, left)
        case ast.Compare(left, [comparison], right) if type(comparison) in _COMPARISONS:
            yield ast.Compare(left, [_COMPARISONS[type(comparison)]()], right)
        case ast.UnaryOp(ast.Not(), operand):
            yield operand
        case ast.IfExp(test, yes, no):
            yield from (yes, no, ast.IfExp(test, no, yes))
        case ast.Name(name, context):
            for pair in _TWINS:
                if name in pair and names.issuperset(pair):
                    yield ast.Name(pair[name == pair[0]], context)
        case ast.Subscript(table, ast.Name("t" | "i" | "tau") as index, context):
            yield ast.Subscript(table, ast.BinOp(index, ast.Sub(), ast.Constant(1)), context)
        case ast.Call(ast.Name("abs" | "reversed") | ast.Attribute(_, "abs"), [inner]):
            yield inner
        case ast.Call(ast.Name("range") as function, [*first, stop]):
            yield ast.Call(function, [*first, ast.BinOp(stop, ast.Sub(), ast.Constant(1))], [])
            if not first:
                yield ast.Call(function, [ast.Constant(1), stop], [])
        case ast.Call(ast.Name(name), arguments, keywords):
            for other in {"min", "max"}.intersection(_FUNCTIONS.get(name, ())):
                yield ast.Call(ast.Name(other), arguments, keywords)
        case ast.Call(ast.Attribute(owner, name), arguments, keywords):
            for other in _FUNCTIONS.get(name, ()):
                yield ast.Call(ast.Attribute(owner, other), arguments, keywords)
