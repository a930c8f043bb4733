"""Calling another person's function by its own convention."""

import contextlib
import inspect
import io
import random
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from gridlab.errors import Error, counted, quote
from gridlab.own import program as forms
from gridlab.own.answers import Reader, Table, Unreadable
from gridlab.own.env import Env, Face, Scene, Stage
from gridlab.own.gym_env import GymnasiumEnv, OldGymEnv
from gridlab.own.names import ACTION_VALUES, names_a_table, table_named
from gridlab.own.program import GRIDLAB, GYMNASIUM, OLD_GYM, Convention, Parameter, Program
from gridlab.own.sending import received
from gridlab.own.top_level import Number, TopLevel
from gridlab.own.watching import OURS, Watcher

USUAL = {"alpha": 0.1, "epsilon": 0.1, "theta": 1e-6, "episodes": 500, "max_steps": 1000, "max_iterations": 10_000,
         "sweeps": 10_000, "n": 3}  # fmt: skip
"""For a parameter that has no default, and that the file itself hands nothing."""
_FACES: dict[str, Callable[[Stage], Face]] = {GRIDLAB: Env, GYMNASIUM: GymnasiumEnv, OLD_GYM: OldGymEnv}
_MOST_ENTRIES = 2**25
_DEFAULT_RNG = np.random.default_rng


class Enough(BaseException):
    """Ends the function from within. It is no `Exception`, so that the function does not catch it."""


class Job(NamedTuple):
    program: Program
    scene: Scene
    arguments: Mapping[str, Any] = {}
    """By parameter, beyond those that come from the scene."""
    numbers: tuple[Number, ...] = ()


class Call:
    """One run of the function, with its file afresh."""

    def __init__(self, job: Job, convention: Convention) -> None:
        self.job, self.program, self.convention = job, job.program, convention
        self.stage, self.top_level = Stage(job.scene), TopLevel()
        self.env = _FACES[convention.env](self.stage)
        self.cells = convention.env == GRIDLAB
        self.reader = Reader(self.env)
        self.watcher = Watcher(self.program, self.reader)
        self.before_sweep: Callable[[], None] = lambda: None
        self.yields = False
        self._lasting: dict[str, Any] = {}

    def results(self) -> Iterator[Any]:
        """What it yields and returns. `yields` is set before its first move."""
        program, seed = self.program, self.job.scene.seed
        _seed(seed)
        space: dict[str, Any] = {}
        if program.pickled:
            function = received(program.pickled, self.env)
        else:
            told = program.parameter("gamma") or self.cells
            numbers = self.job.numbers + (Number("gamma", self.stage.mdp.gamma),) * (not told)
            ours = {one.name: self._argument(one, {}) for one in program.parameters if not program.function}
            ours |= dict.fromkeys(("env", "environment"), self.env)
            space = self.top_level.run(program, numbers, ours, lambda: self.before_sweep())
            function = space.get(program.function, lambda **ours: None)
        handed = [one for one in program.parameters if one.required or self._gives(one)]
        arguments = {one.name: self._argument(one, space) for one in handed}
        self._lasting = space | arguments
        by_place = [arguments.pop(one.name) for one in handed if one.by_place]
        result = function(*by_place, **arguments)
        self.yields, yielded = inspect.isgenerator(result), False
        while self.yields:
            try:
                latest = next(result)
            except StopIteration as end:
                result, self.yields = end.value, False
            else:
                yielded = True
                yield latest
        if result is not None or not yielded:
            yield result

    def answer(self, result: Any, swap: bool = False) -> list[Table]:
        """The result's tables or, if it holds none, those that outlast the call: an agent's, or a script's."""
        reader = Reader(self.env, swap) if swap else self.reader
        try:
            return reader.answer(result, self.program.results)
        except Unreadable:
            if result is not None and any(map(names_a_table, self.program.results)):
                raise
            seen = self.watcher.held.items() if not self.program.function else ()
            self.watcher.look(iter([*seen, *self.watcher.opened(self._lasting)]))
            if tables := self.watcher.best():
                return tables
            if not self.program.function:
                raise Unreadable("GridLab finds no table in the script. Call it Q, V or policy.") from None
            raise

    # Arguments

    def _gives(self, parameter: Parameter) -> bool:
        return parameter.name in self.job.arguments or parameter.role in (*forms.MODEL_ROLES, "gamma", "policy", "seed")

    def _argument(self, parameter: Parameter, space: dict[str, Any]) -> Any:
        env, (states, actions) = self.env, (len(self.env._keys), len(self.env._names))
        if parameter.name in self.job.arguments:
            return self.job.arguments[parameter.name]
        known = {"env": env, "gamma": env.gamma, "seed": self.job.scene.seed, "nS": states, "nA": actions}
        match parameter.role:
            case role if role in known:
                return known[role]
            case "policy":
                return self._policy()
            case "P" if parameter.name != "T" and not self.program.parameter("R"):
                return env.P
            case "P" | "R":
                return self._arrays()[parameter.role == "R"]
        if parameter.fallback:
            return eval(parameter.fallback, space)
        if parameter.role:
            return USUAL[parameter.role]
        if not table_named(parameter.name):
            raise Error(f"{parameter.name} has no default. Give it a value.")
        by_action = table_named(parameter.name) == ACTION_VALUES
        if self.cells:
            return dict.fromkeys([(s, a) for s in env.states for a in env.actions] if by_action else env.states, 0.0)
        return np.zeros((states, actions) if by_action else states)

    def _arrays(self) -> tuple[np.ndarray, np.ndarray]:
        states, actions = len(self.env._keys), len(self.env._names)
        if states * actions * states > _MOST_ENTRIES:
            raise Error(f"With {counted(states, 'state')}, this world is too large for an array [state, action, next].")
        chances, paid = np.zeros((2, states, actions, states))
        for state, action in np.ndindex(states, actions):
            for chance, ahead, reward in self.stage.outcomes(state, action):
                chances[state, action, ahead] += chance
                paid[state, action, ahead] += chance * reward
        return chances, paid.sum(2) if self.convention.rewards == 2 else paid / np.where(chances > 0, chances, 1)

    def _policy(self) -> Any:
        env, form, mdp = self.env, self.convention.policy, self.stage.mdp
        chances = np.vstack([self.job.scene.policy, self.job.scene.policy[-1:]])
        if self.convention.one_action and self.program.predicts:
            for state in np.flatnonzero(mdp.deciding & (chances[:-1].max(1) < 1))[:1]:
                raise Error(
                    f"The function takes one action for each state, but the policy has several in {mdp.label(state)}. "
                    "Give the policy a single action everywhere."
                )
        chances, actions = chances[: max(env._keys) + 1], chances.argmax(1)[: max(env._keys) + 1]
        rows = {key: dict(zip(env._names, chances[state].tolist(), strict=True)) for state, key in env._keys.items()}
        draws = random.Random(f"policy {self.job.scene.seed}")

        def row(key: Any) -> dict[Any, float]:
            try:
                return rows[key]
            except (KeyError, TypeError):
                raise Error(f"The policy was asked about {quote(key)}, which is no state.") from None

        return {
            forms.MATRIX: chances,
            forms.ARRAY: actions,
            forms.NESTED: rows,
            forms.TABLE: {key: env._names[actions[state]] for state, key in env._keys.items()},
            forms.CHOOSER: lambda key: draws.choices(env._names, list(row(key).values()))[0],
            forms.WEIGHER: lambda key: row(key) if self.cells else np.array(list(row(key).values())),
        }[form]


def _seed(seed: int) -> None:
    """Generators that are made without a seed get one too, so that a run can be repeated."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    seeds = np.random.SeedSequence(seed)
    np.random.default_rng = lambda seed=None: _DEFAULT_RNG(seeds.spawn(1)[0] if seed is None else seed)


def convention_of(program: Program, arguments: Mapping[str, Any], scenes: tuple[Scene, Scene]) -> Convention:
    """The first under which it runs for a while on a tiny world, or else that under which most of its lines do.

    The second scene's policy has one action in each state.
    """
    if len(program.conventions) == 1:
        return program.conventions[0]
    reached = {}
    for convention in program.conventions:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            ran, reached[convention] = _rehearse(
                Call(Job(program, scenes[convention.one_action], arguments), convention)
            )
        if ran:
            return convention
    return max(reached, key=reached.__getitem__)


def _rehearse(call: Call) -> tuple[bool, int]:
    lines: set[tuple[Any, int]] = set()
    count = 0

    def trace(frame: Any, event: str, argument: Any) -> Any:
        nonlocal count
        if frame.f_code.co_filename != call.program.source.path or frame.f_code.co_filename.startswith(OURS):
            return None
        lines.add((frame.f_code.co_name, frame.f_lineno))
        if (count := count + 1) > 20_000 or call.stage.episodes > 4:
            raise Enough
        return trace

    def before_move() -> None:  # the work may be done in another file or cell, which is not traced
        if call.stage.episodes > 5:
            raise Enough

    call.stage.before_move = before_move
    sleep, time.sleep = time.sleep, lambda seconds: None
    sys.settrace(trace)
    try:
        for _ in call.results():
            pass
    except Enough:
        pass
    except (Exception, SystemExit):
        return False, len(lines) + len(call.stage.moves)
    finally:
        sys.settrace(None)
        time.sleep = sleep
    return True, len(lines)
