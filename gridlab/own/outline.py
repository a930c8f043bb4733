"""What a file's parts use, call and return, read from its syntax tree."""

import ast
import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from gridlab.own.names import OTHER, role_of, table_named

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_OPERATORS = {ast.Add: operator.add, ast.Mult: operator.mul, ast.Pow: operator.pow}


@dataclass
class Uses:
    names: set[str] = field(default_factory=set)
    """Those that it reads from the top level."""
    attributes: set[str] = field(default_factory=set)
    """Of anything but `self`."""
    filled: set[str] = field(default_factory=set)
    """The names of what it stores entries in."""
    nodes: list[ast.AST] = field(default_factory=list)
    """Itself, and the functions and methods that it reaches."""

    @property
    def moves(self) -> bool:
        return "step" in self.attributes

    @property
    def learns(self) -> bool:
        """Whether it makes moves and fills what is named like a table."""
        return self.moves and bool(set(map(table_named, self.filled)) - {"", OTHER})


class Outline:
    def __init__(self, tree: ast.Module) -> None:
        self.tree = tree
        self.guarded = [inner for node in tree.body if _is_guard(node) for inner in node.body]  # type: ignore[attr-defined]
        self.statements: list[ast.stmt] = [
            inner
            for node in tree.body
            for inner in (node.body if _is_guard(node) else [node])  # type: ignore[attr-defined]
        ]
        self.functions = {node.name: node for node in self.statements if isinstance(node, ast.FunctionDef)}
        self.classes = {node.name: node for node in self.statements if isinstance(node, ast.ClassDef)}
        self._methods = [
            (name, node) for name, own in self.classes.items() for node in own.body if isinstance(node, ast.FunctionDef)
        ]

    def uses(self, root: ast.AST) -> Uses:
        """With all that it calls. A method counts as called wherever its name is."""
        uses, waiting = Uses(), [root]
        while waiting:
            if (node := waiting.pop()) in uses.nodes:
                continue
            uses.nodes.append(node)
            parts = list(ast.walk(node))
            names = {part.id for part in parts if isinstance(part, ast.Name)}
            if isinstance(node, ast.FunctionDef):
                shared = {name for part in parts if isinstance(part, ast.Global) for name in part.names}
                names -= (bound(node) | {part.arg for part in parts if isinstance(part, ast.arg)}) - shared
                names |= {it.id for part in node.args.defaults for it in ast.walk(part) if isinstance(it, ast.Name)}
            attributes = [part for part in parts if isinstance(part, ast.Attribute)]
            uses.names |= names
            uses.attributes |= {part.attr for part in attributes if name_of(part.value) != "self"}
            uses.filled |= {name_of(it) for it in parts if isinstance(it, ast.Subscript) and _stores(it)}
            called = {part.attr for part in attributes}
            waiting += [self.functions[name] for name in names & self.functions.keys()]
            waiting += [
                method
                for owner, method in self._methods
                if method.name in called or (owner in names and method.name.startswith("__"))
            ]
        return uses

    def script(self) -> list[tuple[ast.stmt, Uses]]:
        """The top level's statements that are no definitions."""
        return [(node, self.uses(node)) for node in self.statements if not isinstance(node, DEFINITIONS)]

    def training(self) -> ast.stmt | None:
        """The statement of a script that learns from moves. Others may show the environment, or try the result."""
        moving = [(node, uses) for node, uses in self.script() if uses.moves]
        return min(moving, key=lambda pair: (not pair[1].learns, not pair[1].filled))[0] if moving else None

    def arguments(self, function: ast.FunctionDef) -> dict[str, ast.expr]:
        """By parameter, what the file's first call of the function hands it."""
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == function.name:
                caller = next((one for one in self.functions.values() if node in ast.walk(one)), None)
                own = {name: it for name, it in self._named(caller) if isinstance(it, ast.Constant)} if caller else {}
                return {
                    name: (_number(own[it.id]) if isinstance(it, ast.Name) and it.id in own else None) or it
                    for name, it in self._handed(node)
                }
        return {}

    def _handed(self, call: ast.Call) -> Iterator[tuple[str, ast.expr]]:
        name = name_of(call.func)
        methods = (node for owner, node in self._methods if (name, node.name) in ((owner, "__init__"), (name, name)))
        if own := self.functions.get(name) or next(methods, None):
            parameters = [one.arg for one in (*own.args.posonlyargs, *own.args.args) if one.arg != "self"]
            yield from zip(parameters, call.args, strict=False)
        yield from ((keyword.arg, keyword.value) for keyword in call.keywords if keyword.arg)

    def named_numbers(self, role: str, learns: bool) -> list[ast.Constant]:
        """Every number that is written as γ, say: assigned to such a name, handed to it, or its default."""
        others = set(_cast_as(role, self.tree))
        found = (_number(it) for name, it in self._named(self.tree) if role_of(name, learns) == role or name in others)
        return [number for number in found if number and (role != "gamma" or number.value <= 1)]  # type: ignore[operator]

    def _named(self, root: ast.AST) -> Iterator[tuple[str, ast.expr]]:
        for node in ast.walk(root):
            match node:
                case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                    yield from zip(map(name_of, targets), values, strict=False)
                case ast.Assign(targets=[target, *_], value=value) | ast.AnnAssign(target=target, value=value) if value:
                    if not isinstance(target, ast.Subscript) and name_of(target) != "episode":  # which counts up
                        yield name_of(target), value
                case ast.Dict(keys=keys, values=values):
                    yield from ((str(getattr(key, "value", "")), it) for key, it in zip(keys, values, strict=True))
                case ast.Call(func=ast.Attribute(attr="add_argument"), args=[*_, ast.Constant(value=str(option))]):
                    yield from ((option.lstrip("-"), one.value) for one in node.keywords if one.arg == "default")
                case ast.Call():
                    yield from self._handed(node)
                case ast.arguments():
                    yield from defaults_of(node).items()
                case ast.For() if count := _episode_count(node):
                    yield "episodes", count

    def steady(self, role: str, root: ast.AST) -> bool:
        """Whether what plays this role keeps the number that it is given, and is no mere bound of another."""
        for part in (part for node in self.uses(root).nodes for part in ast.walk(node)):
            match part:
                case ast.AugAssign(target=target) if role_of(name_of(target)) == role:
                    return False
                case ast.Assign(targets=[target], value=value) if role_of(name_of(target)) == role:
                    if not isinstance(value, ast.Constant | ast.Name):
                        return False
                case ast.Call(func=ast.Name(id="max" | "min"), args=parts) if len(parts) > 1:
                    if any(role_of(name_of(one)) == role for one in parts):
                        return False
        return True


def _is_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and isinstance(node.test, ast.Compare) and name_of(node.test.left) == "__name__"


def _stores(node: ast.Name | ast.Subscript) -> bool:
    return isinstance(node.ctx, ast.Store)


def _episode_count(loop: ast.For) -> ast.expr | None:
    """Where the range ends, if each round of the loop begins an episode."""
    plain = (part for node in loop.body if isinstance(node, ast.Assign | ast.Expr) for part in ast.walk(node))
    if any(isinstance(part, ast.Attribute) and part.attr == "reset" for part in plain):
        for call in ast.walk(loop.iter):
            if isinstance(call, ast.Call) and name_of(call.func) in ("range", "trange") and len(call.args) in (1, 2):
                return call.args[-1]
    return None


def _cast_as(role: str, tree: ast.AST) -> Iterator[str]:
    """Names that say nothing, but stand where γ or the number of episodes does, like y in r + y * V[s]."""
    for node in ast.walk(tree):
        found: list[ast.AST] = []
        if role == "episodes" and isinstance(node, ast.For) and (count := _episode_count(node)):
            found = [count.left if isinstance(count, ast.BinOp) else count]
        if role == "gamma" and isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            for reward, rest in ((node.left, node.right), (node.right, node.left)):
                if re.fullmatch(r"(?i)r\d?|rwd|rew|\w*reward\w*", name_of(reward)):
                    while isinstance(rest, ast.BinOp) and isinstance(rest.op, ast.Mult):
                        found, rest = [*found, rest.left, rest.right], rest.left
        named = (name_of(one) for one in found if isinstance(one, ast.Name | ast.Attribute))
        yield from (name for name in named if role_of(name) in ("", "max_iterations"))


def fold_counts(tree: ast.AST) -> None:
    """Write such as 10**6 + 1 as one number, so that another can be put in its place."""
    for node in list(ast.walk(tree))[::-1]:
        for name, held in ast.iter_fields(node):
            setattr(node, name, list(map(_folded, held)) if isinstance(held, list) else _folded(held))


def _folded(node: object) -> object:
    match node:
        case ast.BinOp(left=ast.Constant(value=int(one)), op=op, right=ast.Constant(value=int(other))):
            if type(op) in _OPERATORS and one < 10**12 and (other < 32 or not isinstance(op, ast.Pow)):
                return ast.copy_location(ast.Constant(_OPERATORS[type(op)](one, other)), node)
    return node


def _number(node: ast.expr) -> ast.Constant | None:
    if isinstance(node, ast.Call) and name_of(node.func) == "int" and node.args:
        node = node.args[0]
    return node if isinstance(node, ast.Constant) and type(node.value) in (int, float) and node.value else None


def bound(node: ast.AST) -> set[str]:
    """The names that it assigns to."""
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name) and _stores(part)}


def name_of(node: ast.AST) -> str:
    """Q of `Q`, `agent.Q` and `Q[s][a]`."""
    while isinstance(node, ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def defaults_of(arguments: ast.arguments) -> dict[str, ast.expr]:
    places = [*arguments.posonlyargs, *arguments.args]
    pairs = [*zip(places[::-1], arguments.defaults[::-1], strict=False)]
    pairs += [(one, value) for one, value in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True) if value]
    return {one.arg: value for one, value in pairs}


def _own_parts(node: ast.AST) -> Iterator[ast.AST]:
    for part in ast.iter_child_nodes(node):
        if not isinstance(part, (*DEFINITIONS, ast.Lambda)):
            yield part
            yield from _own_parts(part)


def results_of(function: ast.FunctionDef) -> tuple[str, ...]:
    """The name of each thing that it returns or yields, or '' for one that is worked out on the spot."""
    given = [it.value for it in _own_parts(function) if isinstance(it, ast.Return | ast.Yield) and it.value]
    parts = [] if not given else given[-1].elts if isinstance(given[-1], ast.Tuple) else given[-1:]
    return tuple(map(_result_name, parts))


def _result_name(node: ast.expr) -> str:
    match node:
        case ast.Call(func=ast.Attribute(value=inner, attr="copy" | "astype" | "reshape" | "tolist")):
            return _result_name(inner)
        case ast.Call(func=func, args=[inner, *_]) if name_of(func) in ("dict", "list", "array", "asarray", "copy"):
            return _result_name(inner)
        case ast.Call(func=func) if name_of(func) == "argmax" or "policy" in name_of(func).split("_")[-1:]:
            return "" if "eval" in name_of(func) else "policy"
    return name_of(node)


def sweep_loop(function: ast.AST) -> ast.For | ast.While | None:
    """The outermost loop of a planner, which goes over sweeps or rounds and not over states."""
    loops = (ast.For, ast.While, ast.ListComp, ast.DictComp, ast.GeneratorExp)

    def depth(node: ast.AST) -> int:
        return isinstance(node, loops) + max(map(depth, ast.iter_child_nodes(node)), default=0)

    def over_states(loop: ast.For) -> bool:
        keys = (it for part in ast.walk(loop) if isinstance(part, ast.Subscript) for it in ast.walk(part.slice))
        return any(isinstance(key, ast.Name) and key.id in bound(loop.target) for key in keys)

    outer = [
        node
        for node in getattr(function, "body", [])
        if isinstance(node, ast.While) or (isinstance(node, ast.For) and not over_states(node))
    ]
    return max(outer, key=depth, default=None)
