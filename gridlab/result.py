"""What `solve`, `evaluate` and `run` return."""

import html
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from gridlab import disk, exact
from gridlab.charts import Chart
from gridlab.engine.actor.learner import ActorLearner
from gridlab.engine.estimates import Estimates
from gridlab.engine.features.learner import LinearLearner
from gridlab.engine.process import RUNNING_SUMS
from gridlab.engine.task import Policy, Task
from gridlab.errors import Error, counted, listing, printable, unknown
from gridlab.formats import tables
from gridlab.mdp.features import check_features
from gridlab.mdp.model import MDP
from gridlab.notebook import Pictured
from gridlab.runs import diagnoses, retrace, snapshot
from gridlab.runs.actors import Earned, earnings_chart
from gridlab.runs.features import ACTOR_ONLY
from gridlab.runs.plots import Track, curve_chart
from gridlab.runs.run import Run
from gridlab.runs.snapshot import Snapshot
from gridlab.runs.verdict import verdict
from gridlab.wording import figure, significant

_MOST_LISTED = 20


class ShownChart(Chart, Pictured):
    """A chart as a script gets it, which a notebook draws."""

    def __repr__(self) -> str:
        return f"<Chart of {self.y_label!r} against {self.x_label!r}: {listing([one.label for one in self.series])}>"


class ExactFits(NamedTuple):
    """Tables are shaped like `values` or, in control, like `q`. The fits are NaN where `distribution` is 0."""

    distribution: np.ndarray
    best_fit: np.ndarray
    fixed_point: np.ndarray | None
    diverges: bool
    error: float
    """Weighted by `distribution`, as are its two parts."""
    beyond_features: float
    not_learned: float


class Result(Pictured):
    """`values` is rows × columns with NaN on walls and cliffs. Without a grid it has an entry for each of `states`.

    `q` and `policy` have one more axis, for `actions`.
    """

    shown_layer = 0

    def __init__(self, problem: Any, mdp: MDP, values: np.ndarray, shoot: Callable[[], Snapshot]) -> None:
        self.world, self.mdp, self.actions = problem, mdp, mdp.action_keys or mdp.actions
        self.values, self.all_values = mdp.laid_out(values), values.copy() if mdp.space.items else None
        self._shoot = shoot

    @cached_property
    def snapshot(self) -> Snapshot:
        return self._shoot()

    @cached_property
    def q(self) -> np.ndarray:
        return self._laid_out(self._estimates.q, np.nan)

    @cached_property
    def policy(self) -> np.ndarray:
        return self._laid_out(self._estimates.policy, 0)

    @property
    def _estimates(self) -> Estimates:
        return self.snapshot

    def _laid_out(self, table: np.ndarray | None, lacking: float) -> np.ndarray:
        return self.mdp.laid_out(
            np.where(self.mdp.available, np.nan if table is None else table, lacking), self.shown_layer
        )

    @property
    def layers(self) -> list[tuple[str, ...]]:
        """What has been collected in each. Only a grid with keys or coins has more than one."""
        return list(map(self.mdp.space.held, range(self.mdp.space.layers)))

    def layer(self, *held: Any) -> Self:
        """The same result where these are collected: keys by name, and coins by cell. Or a place in `layers`."""
        other = object.__new__(type(self))
        vars(other).update(
            {name: it for name, it in vars(self).items() if name not in ("q", "policy", "features", "fits")}
        )
        other.shown_layer = self.mdp.space.find_layer(*held)
        other.values = self.values if self.all_values is None else self.mdp.laid_out(self.all_values, other.shown_layer)
        return other

    @property
    def pictured_layers(self) -> tuple[int, ...]:
        """The one that `layer` has picked. Otherwise a picture chooses."""
        return (self.shown_layer,) if "shown_layer" in vars(self) else ()

    @cached_property
    def states(self) -> tuple[Any, ...]:
        """Each state's name, cell or number, in the order of `values`."""
        return tuple(self.mdp.space.states)

    def value(self, state: Any) -> float:
        layer, place = divmod(self.mdp.space.find(state), self.mdp.space.layer_size)
        named = layer or (self.all_values is not None and isinstance(state, tuple | list) and len(state) == 3)
        return float((self.layer(layer) if named else self).values.flat[place])

    @property
    def summary(self) -> str:
        raise NotImplementedError

    @property
    def policy_value(self) -> float:
        """What `policy` truly earns, averaged over the starts."""
        raise NotImplementedError

    def _tables(self, dialect: tables.Dialect) -> dict[str, Callable[[], Iterator[str]]]:
        return {
            "values": lambda: tables.value_rows(self.mdp, self.values, dialect),
            "q": lambda: tables.action_rows(self.mdp, self.q, dialect, self.shown_layer),
            "policy": lambda: tables.action_rows(self.mdp, self.policy, dialect, self.shown_layer),
        }

    def rows(self, table: str, dialect: tables.Dialect) -> Iterator[str]:
        """A table as text, some lines at a time."""
        known = self._tables(dialect)
        if table not in known:
            raise Error(unknown("table", table, known))
        return known[table]()

    def to_csv(self, path: disk.FilePath, table: str = "values", excel: bool = False) -> None:
        """Write 'values', 'q', 'policy' or, of a run, 'curves', 'curves_by_move', 'transitions' or 'weights'.

        An actor's θ is 'actor_weights'. With `excel`: semicolons and decimal commas.
        """
        dialect = tables.dialect_for(excel)
        tables.write_rows(path, self.rows(table, dialect), dialect)

    def __getstate__(self) -> dict[str, Any]:
        """What can be sent to another process: all tables, and no machinery."""
        kept = {"snapshot": self.snapshot, "summary": self.summary, "policy_value": self.policy_value}
        return {name: value for name, value in vars(self).items() if not name.startswith("_")} | kept

    def _repr_html_(self) -> str | None:
        """For a notebook, where there is no picture: the first states, with their values and actions."""
        if self.world.view not in ("table", "puzzle"):
            return None
        mdp, policy = self.mdp, self.policy.reshape(self.mdp.states, -1)
        rows = [("State", "Value", "Policy")]
        for state in range(min(mdp.states, _MOST_LISTED)):
            taken = [mdp.actions[action] for action in np.flatnonzero(policy[state])] * bool(mdp.deciding[state])
            rows.append((mdp.space.name(state), figure(self.values.flat[state]), listing(taken, most=4)))
        cells = ("".join(f"<td>{html.escape(printable(cell[:80]))}</td>" for cell in row) for row in rows)
        more = f" The first {_MOST_LISTED} of {counted(mdp.states, 'state')}:" * (mdp.states > _MOST_LISTED)
        about = html.escape(f"{mdp.name}: {self.summary}{more}")
        return f"<p>{about}</p><table><tr>{'</tr><tr>'.join(cells)}</tr></table>"

    def __repr__(self) -> str:
        return f"<{type(self).__name__} on {self.mdp.name!r}: {self.summary}>"


class ExactResult(Result):
    """True values. No finite one is off by more than `bound`; `notes` explain the infinite ones."""

    def __init__(self, task: Task, policy: Policy | None) -> None:
        if policy is None or policy == "optimal":
            solution = exact.solve(task.mdp, task.check, rough=True)
        else:
            solution = exact.evaluate(task.mdp, task.policy(policy), task.check, rough=True)
        super().__init__(task.problem, task.mdp, solution.values, lambda: snapshot.of_solution(task, solution))
        self.bound, self.notes = solution.bound, solution.notes
        self._at_starts = task.mdp.starts.mean(solution.values)

    @cached_property
    def policy_value(self) -> float:
        return self._at_starts

    @cached_property
    def summary(self) -> str:
        return " ".join([f"Exact to within {significant(self.bound, 2)}.", *self.notes])


class _Curves(dict[str, np.ndarray]):
    """It lists the usual ones. The further ones, such as regret, are worked out when one is first asked for."""

    def __init__(self, usual: dict[str, np.ndarray], run: Run) -> None:
        super().__init__(usual)
        self._run, self.further = run, run.algorithm.further_curves
        self.further += ("policy_value",) * isinstance(run.process, ActorLearner)

    @cached_property
    def earned(self) -> Earned:
        return Earned.retraced(self._run)

    @cached_property
    def measured(self) -> Run:
        return retrace.measured_further(self._run)

    @cached_property
    def whole(self) -> dict[str, np.ndarray]:
        table = self.measured.curves.table(self._run.now.iteration)[1]
        return {**self, **{name: table[name] if name in table else self[name] for name in self.further}}

    def __missing__(self, name: str) -> np.ndarray:
        if name not in self.further:
            raise KeyError(name)
        if name == "policy_value":
            return self.earned.at(self._run.curves.table(self._run.now.iteration)[0])
        return self.whole[name]

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or name in self.further

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets those that have been worked out."""
        return dict, (self.whole if "measured" in vars(self) or self._run.further else {**self},)


def _judged(run: Run) -> Run:
    run.join()
    return run


class RunResult(Result):
    """Entry k of a curve is after sweep or episode `curve_index[k]`, which is k unless there were over a million."""

    def __init__(self, run: Run) -> None:
        """`run` must not move on while this is in use. If it is blind, only what needs the truth waits for that."""
        super().__init__(run.task.problem, run.task.mdp, run.process.values, lambda: snapshot.of_run(_judged(run)))
        self._made_by = run
        self.algorithm, self.settings = run.algorithm.name, dict(run.settings)
        done = dict(zip(run.units, run.now, strict=False))
        self.sweeps, self.backups, self.episodes, self.steps = (
            done.get(unit, 0) for unit in ("sweep", "backup", "episode", "move")
        )
        self.cuts = run.process.cuts
        self.weights: np.ndarray | None = getattr(run.process, "weights", None)
        """With features: [feature], or for a control method [feature, action]."""
        actor = run.process if isinstance(run.process, ActorLearner) else None
        self.actor_weights = actor.theta if actor and not actor.tabular else None
        """Of an actor with features: θ, as [feature, action]. `weights` are then its critic's."""
        self.all_preferences = actor.preferences() if actor else None
        self.stopped = run.stopped
        if not run.blind:
            vars(self).update(self._measures())

    @property
    def _run(self) -> Run:
        return _judged(self._made_by)

    @cached_property
    def _estimates(self) -> Estimates:
        run = getattr(self, "_made_by", None)
        return run.process.estimates() if run and run.blind else self.snapshot

    def _measures(self) -> dict[str, Any]:
        return {"error": self.error, "curve_index": self.curve_index, "curves": self.curves}

    @cached_property
    def error(self) -> float:
        return self._run.process.error()[0]

    @cached_property
    def curve_index(self) -> np.ndarray:
        return self._table[0]

    @cached_property
    def curves(self) -> _Curves:
        return _Curves({name: self._table[1][name] for name in self._run.algorithm.curves[1:]}, self._run)

    @cached_property
    def _table(self) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        return self._run.curves.table(self._run.now.iteration)

    @cached_property
    def summary(self) -> str:
        """Why it stopped, how far from the truth, and what else a person should know."""
        found = *diagnoses.before_play(self._run), *diagnoses.so_far(self._run)
        return " ".join([*verdict(self._run), *(diagnosis.text for diagnosis in found)])

    @cached_property
    def policy_value(self) -> float:
        return self._run.policy_value()

    @property
    def preferences(self) -> np.ndarray:
        """An actor's h(s, a), shaped like `q`. `policy` is their softmax."""
        return self._laid_out(self.all_preferences, np.nan)

    @cached_property
    def features(self) -> np.ndarray:
        """Shaped like `values` with one more axis, so that `features @ weights` gives the estimates."""
        actor = getattr(getattr(self, "_made_by", None), "process", None)
        x = actor.x if isinstance(actor, ActorLearner) and not actor.tabular else self._linear.basis.x
        check_features(x.total, x.total * self.mdp.states)
        return self.mdp.laid_out(x.matrix().toarray(), self.shown_layer)

    @cached_property
    def fits(self) -> ExactFits:
        """What its features allow at best, and where TD heads with them."""
        if isinstance(fits := self._linear.fits_or_why, str):
            raise Error(fits)
        tables = fits.distribution, fits.best, fits.fixed_point
        laid: Any = (table if table is None else self.mdp.laid_out(table, self.shown_layer) for table in tables)
        return ExactFits._make((*laid, fits.diverges, *(self._linear.split() or ())))

    @property
    def _linear(self) -> LinearLearner:
        if self.weights is None and self.actor_weights is not None:
            raise Error(f"{ACTOR_ONLY} Its θ is in actor_weights.")
        if not isinstance(process := getattr(getattr(self, "_run", None), "process", None), LinearLearner):
            raise Error("Only a run with features has them, their weights and their fits, in the process that made it.")
        return process

    @property
    def total_reward(self) -> float | None:
        """Over all moves, those of an unfinished episode too. None for a planner."""
        return self.curves.measured.process.running_sums().get("total_reward")

    @property
    def regret(self) -> float | None:
        """The sum of V*(S) − Q*(S, A) over all moves. None unless it learns to control."""
        return self.curves.measured.process.running_sums().get("regret")

    @cached_property
    def curves_by_move(self) -> dict[str, np.ndarray]:
        """Entry k is after move k. The run goes over its past again for these."""
        names = retrace.names_by_move(self._run)
        start = [[0.0 if name in RUNNING_SUMS else np.nan for name in names]]
        return dict(zip(names, np.vstack([start, *retrace.curves_by_move(self._run)]).T, strict=True))

    def chart(self, metric: str = "rms_error") -> Chart:
        """One of its curves, for `gridlab.picture`."""
        if metric not in self.curves:
            raise Error(unknown("curve", metric, [*self.curves, *getattr(self.curves, "further", ())]))
        if metric == "policy_value" and isinstance(self.curves, _Curves):
            return ShownChart(**vars(earnings_chart([("", self.curves.earned)])))
        track = self.track if metric in self.track.curves else Track.of(self.curves.measured)
        return ShownChart(**vars(curve_chart([track], metric)))

    @cached_property
    def track(self) -> Track:
        return Track.of(self._run)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | self._measures() | {"track": self.track}

    def _tables(self, dialect: tables.Dialect) -> dict[str, Callable[[], Iterator[str]]]:
        known = super()._tables(dialect) | {
            "curves": lambda: tables.curve_rows(
                self.track.units[1], self.curve_index, getattr(self.curves, "whole", self.curves), dialect
            )
        }
        if hasattr(self, "_made_by"):
            known["transitions"] = lambda: retrace.transitions(self._run, dialect)
            known["curves_by_move"] = lambda: retrace.rows_by_move(self._run, dialect)
        known["weights"] = lambda: tables.weight_rows(self.mdp, self._linear.weights, self._linear.basis.name, dialect)
        known["actor_weights"] = lambda: self._actor_rows(dialect)
        return known

    def _actor_rows(self, dialect: tables.Dialect) -> Iterator[str]:
        actor = getattr(getattr(self, "_made_by", None), "process", None)
        if not isinstance(actor, ActorLearner) or actor.tabular:
            raise Error("Only an actor with features has a table of θ, in the process that made it.")
        return tables.weight_rows(self.mdp, actor.theta, actor.feature_name, dialect)
