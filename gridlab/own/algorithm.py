"""Another person's function as an algorithm, whose parameters are its settings."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gridlab import disk
from gridlab.algorithms import catalogue
from gridlab.engine.process import Algorithm
from gridlab.engine.settings import EPISODES, GAMMA, MAX_EPISODE_STEPS, POLICY, SEED, STARTS, STEPS, SWEEPS
from gridlab.engine.task import Task
from gridlab.own.calling import USUAL, Job
from gridlab.own.env import Scene
from gridlab.own.from_memory import program_of
from gridlab.own.loading import main_program, programs_in
from gridlab.own.names import names_code
from gridlab.own.playback import StudentProcess
from gridlab.own.program import MODEL_ROLES, Parameter, Program
from gridlab.own.recording import Pool
from gridlab.own.source import read_source
from gridlab.own.top_level import Number
from gridlab.setting import Setting, Settings, setting_name

_OURS = (*MODEL_ROLES, "gamma", "policy", "seed")
"""The roles of parameters that are filled from the world, or from a setting that every algorithm has."""
_SHARED = ("alpha", "epsilon", "theta", "n", "episodes", "steps", "sweeps")
"""Those whose settings are named as the built-in algorithms name them, so that one value can serve all."""
_TAKEN = {one.name for one in (EPISODES, SWEEPS, GAMMA, MAX_EPISODE_STEPS, POLICY, SEED, STARTS)} | {"replay", "steps"}


@dataclass(frozen=True, kw_only=True)
class StudentAlgorithm(Algorithm):
    recorded: bool = False
    estimates: tuple[str, ...] = ("values", "q", "policy")
    program: Program
    pool: Pool = field(default_factory=Pool, compare=False)

    def begin(self, task: Task, settings: Settings) -> StudentProcess:
        return StudentProcess(self, task, settings)

    @contextlib.contextmanager
    def for_many_seeds(self) -> Iterator[Algorithm]:
        """With children of its own, since the window may be stepping this algorithm meanwhile."""
        with (pool := Pool()).keeping():
            yield replace(self, pool=pool)

    def __reduce__(self) -> tuple[Any, ...]:
        return algorithm_of, (self.program, self.name)

    @property
    def built_in(self) -> str:
        """The name of the algorithm that the function is named after, or ''."""
        return self.program.algorithm

    @property
    def units(self) -> tuple[str, ...]:
        return super().units if self.learns else ("sweep", "sweep")

    @property
    def views(self) -> tuple[str, ...]:
        return ("visits",) * self.learns

    @property
    def path(self) -> Path:
        return Path(self.program.source.path)

    def setting(self, name: str) -> Setting:
        """By the function's own word for it too."""
        own = {setting_name(one.name): _setting_name(one) for one in self.program.parameters}
        known = any(setting.name == setting_name(name) for setting in self.settings)
        return super().setting(name if known else own.get(setting_name(name), name))

    def job(self, scene: Scene, settings: Mapping[str, Any]) -> Job:
        """Where a setting is at the function's own default, nothing is handed in."""
        arguments = {}
        for one in self.program.parameters:
            value = None if one.role in _OURS else settings[_setting_name(one)]
            if value is not None and (one.required or one.default is None or value != one.default):
                whole = type(one.default) is int and isinstance(value, float) and value.is_integer()
                arguments[one.name] = int(value) if whole else value
        rewritten = settings.get(EPISODES.name) and not self.program.parameter("episodes")
        return Job(self.program, scene, arguments, (Number("episodes", settings[EPISODES.name]),) if rewritten else ())

    def limit(self, settings: Settings) -> int | None:
        """The iterations after which a function is stopped. One that is told their number stops by itself."""
        limit = EPISODES if self.learns else SWEEPS
        return None if self.program.parameter(limit.name) else settings[limit]


def load_algorithm(code: disk.FilePath | Callable[..., Any]) -> StudentAlgorithm:
    """A function, or a file as it is now. To take up later changes, load it again."""
    if callable(code):
        return algorithm_of(program := program_of(code), program.function)
    file, function = found.groups() if (found := names_code(code)) else (code, None)
    source = read_source(file)
    return algorithm_of(main_program(source, function), source.name + f":{function}" * bool(function))


def load_algorithms(path: disk.FilePath) -> list[StudentAlgorithm]:
    """All in a file, its main one first."""
    source = read_source(path)
    main = main_program(source)
    others = [one for one in programs_in(source) if one.function != main.function]
    return [algorithm_of(one, source.name + f":{one.function}" * bool(others)) for one in (main, *others)]


def algorithm_of(program: Program, name: str) -> StudentAlgorithm:
    learns, model = program.learns, catalogue().get(program.algorithm)
    limit = (EPISODES if learns else SWEEPS).but(unset="its own", basic=learns)
    own = {_setting_name(one): _setting(one, limit) for one in program.parameters if one.role not in _OURS}
    policy = POLICY if program.conventions[0].knows_policy else POLICY.but(default="uniform")
    shared = (*(policy,) * program.predicts, limit, *(STEPS, MAX_EPISODE_STEPS, STARTS) * learns, GAMMA, SEED)
    where = f"{program.source.name}: " * bool(program.function and not program.pickled)
    return StudentAlgorithm(
        name=name,
        title=where + program.title,
        place=model.place if model else 0,
        help=f"Your own {model.title if model else 'algorithm'}.",
        rule="This is your own code, so its single updates are not recorded.",
        settings=(*own.values(), *(setting for setting in shared if setting.name not in own)),
        learns=learns,
        predicts=program.predicts,
        program=program,
    )


def _setting_name(parameter: Parameter) -> str:
    if parameter.role in _SHARED or parameter.role in _OURS:
        return parameter.role
    name = setting_name(parameter.name)
    return f"own_{name}" if name in _TAKEN else name


def _setting(parameter: Parameter, limit: Setting) -> Setting:
    default = parameter.default
    if default is None and parameter.required and not parameter.fallback:
        default = USUAL.get(parameter.role)
    finite = isinstance(default, int | float) and abs(default) < 1e308
    if parameter.role == limit.name:
        return limit.but(default=int(default) if finite else None)
    if parameter.role == STEPS.name:
        return STEPS.but(unset="its own", basic=True)
    number = finite and not isinstance(default, bool)
    return Setting(
        _setting_name(parameter),
        parameter.name,
        f"The function's argument {parameter.name}.",
        default,
        float if number else None,
        unset="its own",
        basic=number,
        free=not number,
    )
