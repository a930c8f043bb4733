"""A learner that keeps weights. Its tables are worked out when someone looks."""

from functools import partial
from typing import Any

import numpy as np

from gridlab.engine.features import hooks
from gridlab.engine.features.agent import TALLY, Linear, LinearAgent
from gridlab.engine.features.counting import NO_COUNTING, counting
from gridlab.engine.features.fits import Course, Fits, Split, of_control, of_prediction
from gridlab.engine.features.fitting import UNDER_WAY, Fitting
from gridlab.engine.features.kinds import Basis, basis_of, key_of
from gridlab.engine.features.measuring import GROUPS_A_MOVE, MOST_GROUPS, tabulate, yardstick
from gridlab.engine.learner import Learner, Learning
from gridlab.engine.process import Memory
from gridlab.engine.settings import ALPHA, INIT, MAX_EPISODE_STEPS, POLICY, STARTS
from gridlab.engine.task import Task
from gridlab.errors import Error
from gridlab.exact.fits import nearest_weights
from gridlab.mdp.dynamics import real
from gridlab.setting import Settings


def with_features(algorithm: Learning, task: Task, settings: Settings) -> Learner:
    return (LinearLearner if basis_of(task, settings) else Learner)(algorithm, task, settings)


class LinearLearner(Learner):
    basis: Basis

    def __init__(self, algorithm: Learning, task: Task, settings: Settings) -> None:
        self.of_v = "values" in algorithm.estimates
        self.more_hooks = hooks.OF_V if self.of_v else hooks.OF_Q
        super().__init__(algorithm, task, settings)

    def attach(self, task: Task) -> None:
        settings, basis = self.settings, basis_of(task, self.settings)
        if basis is None or basis.x.total != getattr(self, "basis", basis).x.total:
            raise Error("A run cannot go on with other features. Start a new one.")
        super().attach(task)
        self.basis, (truth, _, scale) = basis, self._judged
        acting = self.task.behaviour if self.off_policy else None
        self._key = key_of(settings), self.of_v, settings[STARTS], settings.maybe(POLICY), acting
        self._yardstick = task.once(
            self._key,
            lambda: yardstick(self.mdp, basis.x, self.counted, truth, scale, self.of_v),
        )
        self.gappy = self._yardstick.widest > MOST_GROUPS
        every = f"after episodes that are at least {self._yardstick.widest // GROUPS_A_MOVE:,} moves apart"
        self.note = (
            f"Each update moves so many {self.mdp.space.noun}s that the error is measured only {every}." * self.gappy
        )
        by_count = settings[ALPHA] == "1/n"
        self._counting = task.once((key_of(settings), "1/n"), lambda: counting(basis.x)) if by_count else NO_COUNTING

    def remember(self) -> Memory:
        memory, w = super().remember(), self._first_weights()
        return memory | {
            "weights": w,
            "seen": np.zeros_like(w[: len(w) * (not memory["clock"]["alpha"][0])]),
            "inherited weights": np.zeros_like(w[: len(w) * self.algorithm.returns]),
            "tally": np.zeros(1, TALLY),
            "updated": np.zeros(2 ** max(len(w) // 16, 1000).bit_length(), np.uint32),
        }

    def _first_weights(self) -> np.ndarray:
        """The problem's own, or else those that come nearest to the start values."""
        x, mdp, columns = self.basis.x, self.mdp, 1 if self.of_v else len(self.mdp.actions)
        if self.settings[INIT] == 0:
            own = np.zeros(x.total) if self.basis.weights is None else self.basis.weights
            return np.repeat(own[:, None], columns, 1)
        X = x.matrix()
        if self.of_v:
            return nearest_weights(X, self.start_values())[:, None].copy()
        has, table = mdp.available, self.start_values(columns)
        return np.column_stack([nearest_weights(X[has[:, a]], table[has[:, a], a]) for a in range(columns)])

    def adapt(self) -> None:
        features, groups = self.basis.x.total, len(self._yardstick.member)
        self.memory["measured"] = np.zeros(features if self.of_v else groups)
        self.memory["marks"] = np.zeros(0 if self.of_v else features + groups, np.int64)
        super().adapt()
        tabulate(self._agent(), True)

    def _agent(self) -> Any:
        m = self.memory
        kept = m["weights"], m["seen"], m["inherited weights"], m["tally"][0], m["updated"], m["measured"]
        linear = Linear(self.basis.x, *kept, m["marks"], self._yardstick, self._counting)
        return LinearAgent(*super()._agent(), linear)

    # Looking

    def _tabulate(self) -> None:
        tally = self.memory["tally"][0]
        if tally["tabulated"] != tally["updates"]:
            tabulate(self._agent(), False)

    @property
    def weights(self) -> np.ndarray:
        """A copy: [feature], or [feature, action]."""
        return (self.memory["weights"][:, 0] if self.of_v else self.memory["weights"]).copy()

    @property
    def values(self) -> np.ndarray:
        self._tabulate()
        return real(self.memory["V"])

    def action_values(self) -> np.ndarray | None:
        self._tabulate()
        return super().action_values()

    def q_of(self, state: int) -> np.ndarray | None:
        self._tabulate()
        return super().q_of(state)

    @property
    def running_error(self) -> float:
        return self.error()[0]

    def moved_by_cuts(self) -> np.ndarray | None:
        return self.basis.x.matrix() @ self.memory["inherited weights"][:, 0] if self.algorithm.returns else None

    # Judging

    @property
    def fits(self) -> Fits | None:
        return found if isinstance(found := self.fits_or_why, Fits) else None

    @property
    def fits_or_why(self) -> Fits | str:
        """They are worked out when they are first asked for."""
        settings = self.settings
        own = (
            *(settings.get(name) for name in ("max_episode_steps", "n")),
            settings[ALPHA] == "1/n",
            bool(len(self.script)),
        )
        return self.task.once(("fits", self._key, own), self._fitting).result(self.task.check)

    @property
    def awaits_fits(self) -> bool:
        return self.fits_or_why is UNDER_WAY

    def _fitting(self) -> Fitting:
        """It holds what it needs, since the run may be edited meanwhile."""
        task, settings, x, solution, counted = self.task, self.settings, self.basis.x, self.solution, self.counted
        if not solution or self.of_v != self.algorithm.predicts:
            return Fitting(
                self.fault or "An actor's V has no best fit to compare with: it follows a policy that keeps changing."
            )
        if not self.of_v:
            return Fitting(lambda check: of_control(task.mdp, x, solution.q, counted, check))
        if len(self.script):
            return Fitting("The visits of a replayed table follow no policy, so there is no exact fit to them.")
        target = task.policy(settings[POLICY])
        acting = task.policy("behaviour") if self.off_policy else target
        own = settings[MAX_EPISODE_STEPS], settings.get("n", 1), settings[ALPHA] == "1/n"
        return Fitting(partial(of_prediction, task.mdp, x, self.truth, Course(target, acting, self.starts, *own)))

    def split(self) -> Split | None:
        estimates = self.values if self.of_v else self.action_values()
        return self.fits.split(estimates) if self.fits and estimates is not None else None
