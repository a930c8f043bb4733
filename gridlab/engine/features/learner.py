"""A learner that keeps weights. Its tables are worked out when someone looks."""

from typing import Any

import numpy as np

from gridlab.engine.features import hooks
from gridlab.engine.features.agent import TALLY, Linear, LinearAgent
from gridlab.engine.features.kinds import Basis, basis_of, key_of
from gridlab.engine.features.measuring import tabulate, yardstick
from gridlab.engine.learner import Learner, Learning
from gridlab.engine.process import Memory
from gridlab.engine.settings import INIT, POLICY, STARTS
from gridlab.engine.task import Task
from gridlab.errors import Error
from gridlab.exact.fits import least_squares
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
        self._yardstick = task.once(
            (key_of(settings), self.of_v, settings[STARTS], settings.maybe(POLICY), acting),
            lambda: yardstick(self.mdp, basis.x, self.counted, truth, scale, self.of_v),
        )

    def remember(self) -> Memory:
        memory, w = super().remember(), self._first_weights()
        return memory | {
            "weights": w,
            "seen": np.zeros_like(w[: len(w) * (not memory["clock"]["alpha"][0])]),
            "tally": np.zeros(1, TALLY),
            "updated": np.zeros(2 ** (len(w) // 16).bit_length(), np.uint32),
            "measured": np.zeros(len(w) * self.of_v),
        }

    def _first_weights(self) -> np.ndarray:
        """The problem's own, or else those that come nearest to the start values."""
        x, mdp, columns = self.basis.x, self.mdp, 1 if self.of_v else len(self.mdp.actions)
        if self.settings[INIT] == 0:
            own = np.zeros(x.total) if self.basis.weights is None else self.basis.weights
            return np.repeat(own[:, None], columns, 1)
        if self.of_v:
            return least_squares(x.matrix(), mdp.live * 1.0, self.start_values())[:, None].copy()
        has, table = mdp.available & mdp.live[:, None], self.start_values(columns)
        return np.column_stack([least_squares(x.matrix(), has[:, a] * 1.0, table[:, a]) for a in range(columns)])

    def adapt(self) -> None:
        super().adapt()
        tabulate(self._agent(), True)

    def _agent(self) -> Any:
        m = self.memory
        linear = Linear(
            self.basis.x, m["weights"], m["seen"], m["tally"][0], m["updated"], m["measured"], self._yardstick
        )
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

    def moved_by_cuts(self) -> None:
        """A cut reaches every state that shares a feature, so its share in each is not known."""
