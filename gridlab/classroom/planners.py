"""Judging a planner: each table that it gives must be near the exact answer."""

import contextlib
from collections.abc import Iterator

import numpy as np

from gridlab import exact
from gridlab.classroom import description, mistakes
from gridlab.classroom.examiner import Examiner, Failed
from gridlab.classroom.mistakes import SWAPPED, Mistake, Tables
from gridlab.classroom.trials import Trial, planning_trials
from gridlab.classroom.verdict import aligned, numbers
from gridlab.engine.process import Moment
from gridlab.errors import counted
from gridlab.formats.state_tables import PolicyTable
from gridlab.mdp.bellman import look_ahead
from gridlab.own.answers import Table, first
from gridlab.own.env import terminal_values
from gridlab.own.names import ACTION_VALUES, POLICY, VALUES
from gridlab.own.translation import chances_of, values_of
from gridlab.problems.grid.world import World
from gridlab.runs.run import Run
from gridlab.wording import figure

TOLERANCE = 0.5
"""Where rewards are in the tens. It leaves room for a threshold as loose as 0.1."""
_CLOSELY, _MOST_SWEEPS = 0.05, 30
_CUT_SHORT = "Its evaluation stops too early. Is the change an absolute value, taken against a copy of the old values?"
_BREAKS = "No state after the first terminal is updated. Skip a terminal with continue, not with break."
_OWN_VALUE = "The backup reads the state's own value. It needs the next state's: Σ p·(r + γ·V(s′))."
_ARGMAX = "Each value is the number of the best action. Take the max, not the argmax."


class Planning:
    def __init__(self, examiner: Examiner) -> None:
        self._examiner = examiner
        self.remarks: list[str] = []

    def examine(self) -> str:
        """Raises `Failed`, or returns what has been shown."""
        passed: list[_Plan] = []
        plans = (_Plan(self._examiner, trial) for trial in planning_trials())
        for plan in plans:
            if plan.wrong(plan.tables[0]).any():
                raise plan.failure(plan.tables[0], *self._cause(plan, plan.tables[0], passed, plans))
            passed.append(plan)
        for plan in passed:  # what follows from its first table is to blame only if that one is right everywhere
            if table := plan.wrong_table():
                raise plan.failure(table, *self._cause(plan, table, [], iter(())))
            if plan.attempt.stray:
                raise Failed(plan.attempt.stray, "", "result", plan.trial)
        if not self._examiner.convention.knows_policy and self._examiner.program.predicts:
            self.remarks.append("It takes no policy, so it was judged by even chances for all actions.")
        return f"is right on all {len({plan.trial.world.name for plan in passed})} worlds"

    def examine_on(self, trial: Trial) -> None:
        """On a world of any scale, and with the function's own threshold."""
        plan = _Plan(self._examiner, trial)
        theta, gamma = self._examiner.given("theta") or 1e-3, min(trial.task.mdp.gamma, 0.999)
        size = np.abs(plan.truth.V[np.isfinite(plan.truth.V)]).max(initial=0)
        plan.tolerance = min(max(0.01 * size, theta / (1 - gamma)), max(0.1 * size, 1e-6))
        if table := plan.wrong_table():
            raise plan.failure(table, *self._cause(plan, table, [], iter(())))

    def _cause(self, shown: "_Plan", table: Table, passed: list["_Plan"], later: Iterator["_Plan"]) -> tuple[str, str]:
        """A mistake that gives the numbers of the world that is shown. Other worlds decide between several."""
        if shown.trial.repeats:
            return shown.trial.shows, shown.trial.topic
        swapped = first(shown.attempt.swapped, table.form)
        if swapped and not shown.differs(swapped, shown.truth).any():
            return SWAPPED, "result"
        if table is not shown.tables[0] and table.form == POLICY:
            return "The values are right, but the policy is not greedy: it takes an action that is not best.", "policy"
        if table is not shown.tables[0]:
            return f"One of its tables is right, but its {table.form} do not agree with it.", "result"
        suspects = [mistake for mistake in mistakes.coding_mistakes(shown.predicts) if shown.matches(mistake)]
        suspects.sort(key=lambda mistake: not shown.matches(mistake, _CLOSELY))  # γ = 0.99 is near to none at all
        signs = shown.signs() if table.form == VALUES else []
        rounds, others = self._examiner.program.algorithm == "policy-iteration", list(passed)
        self._examiner.seconds, seconds = min(self._examiner.seconds, 1), self._examiner.seconds
        with contextlib.suppress(Failed):
            others += (plan for plan in later if not plan.trial.repeats) if suspects or signs else ()
        self._examiner.seconds = seconds
        if any(mistake.topic == "stopping" for mistake in suspects) and passed and shown.ignores_values():
            return "The next state's value is missing from the sum. It is Σ p·(r + γ·V(s′)).", "target"
        failing = (plan for plan in (shown, *others) if plan.wrong(plan.tables[0]).any())
        if all(plan.wrong_policy_rightly_valued() for plan in failing):  # so its evaluation is not to blame
            suspects = [mistake for mistake in suspects if mistake.topic != "stopping"]
        for mistake in suspects:
            # How far policy iteration gets with sweeps that stop too soon depends on its first policy.
            fits = [plan.matches(mistake) for plan in (passed if rounds and mistake.sign else others)]
            if False not in fits and rounds and mistake.sign:
                return _CUT_SHORT, mistake.topic
            if False not in fits:
                return shown.idle() if mistake.topic == "entry" else (mistake.cause, mistake.topic)
        for sign in signs:
            if all(sign in plan.signs() for plan in others if not plan.mdp.exits.any()):
                return sign
        if cause := shown.wrong_policy_rightly_valued():
            return cause, "policy"
        if table.form == POLICY:
            return "", ""
        if (sweeps := shown.sweeps_done()) > 1 or (sweeps and passed):
            cause = f"These are the values after {counted(sweeps, 'sweep')}, which is too few here."
            return f"{cause} Sweep until no value changes by more than θ.", "stopping"
        return shown.by_its_numbers(len(passed))


class _Plan:
    """The function's answer on one world."""

    def __init__(self, examiner: Examiner, trial: Trial) -> None:
        self.trial, self.mdp, self.tolerance = trial, trial.task.mdp, TOLERANCE
        self.program, self.predicts = examiner.program, examiner.program.predicts
        self._examiner, self.attempt = examiner, examiner.attempt(trial)
        self.policy = trial.scene(examiner.convention).policy if self.predicts else None
        self._given = PolicyTable(self.mdp.as_setting(self.policy), "policy") if self.policy is not None else None
        solution = trial.task.truth(self._given)
        self.truth = Tables(solution.values, solution.q)
        self.tables = sorted(
            (table for table in self.attempt.answer if not (self.predicts and table.form == POLICY)),
            key=lambda table: (VALUES, ACTION_VALUES, POLICY).index(table.form),
        )
        if not self.tables:
            raise Failed(
                f"{self.program.title} gives actions, but its task is to find the policy's values.", "", "result"
            )

    def values(self, table: Table) -> np.ndarray:
        """Its values or, if it is made of actions, what they earn."""
        if (values := values_of([table], self.mdp, self.policy)) is None:
            return exact.evaluate(self.mdp, chances_of(table, self.mdp)).values
        return np.where(self.mdp.deciding, values, terminal_values(self.mdp))

    def wrong_table(self) -> Table | None:
        return next((table for table in self.tables if self.wrong(table).any()), None)

    def wrong(self, table: Table) -> np.ndarray:
        wrong = self.differs(table, self.truth)
        if table.form == POLICY and self.mdp.gamma == 1:  # the textbook's argmax may pick a tied action that stalls
            return self.differs(table, self.truth, self.tolerance)
        if table.form == POLICY and wrong.any():  # a near tie may go either way
            short = self.mdp.deciding & ~(self.values(table) >= self.truth.V - self.tolerance)
            return short & wrong if (short & wrong).any() else short
        return wrong

    @np.errstate(all="ignore")
    def differs(self, table: Table, tables: Tables, slack: float = 1e-9, tolerance: float = 0) -> np.ndarray:
        deciding, tolerance = self.mdp.deciding, tolerance or self.tolerance
        if table.form == POLICY:
            worse = ~(np.fmax.reduce(tables.Q, 1)[:, None] - slack <= tables.Q)
            return deciding & (~table.given.any(1) | ((table.numbers > 0) & worse).any(1))
        if table.form == ACTION_VALUES:
            counts = self.mdp.available & (True if self.policy is None else self.policy > 0)
            return deciding & (~(np.abs(table.numbers - tables.Q) <= tolerance) & counts).any(1)
        return deciding & ~((np.abs(table.numbers - tables.V) <= tolerance) | (table.numbers == tables.V))

    def matches(self, mistake: Mistake, tolerance: float = 0) -> bool | None:
        """Whether one who makes this mistake gets this answer here. None if that depends on more than the mistake."""
        task, settings = self.trial.task, {"policy": self._given} if self.predicts else {}
        tables = mistake.tables(task, mistake.believed(task), None, settings)
        if tables and not self.differs(self.tables[0], tables, tolerance=tolerance).any():
            return True
        # Without a discount, a free loop keeps what it holds. An exit's pay is discounted before the code sees it.
        excused = not tables or mistake.gamma == 1 or self.mdp.exits.any()
        return None if excused and self.wrong(self.tables[0]).any() else False

    @np.errstate(all="ignore")
    def signs(self) -> list[tuple[str, str]]:
        """Causes and topics of slips that would give these values, and that no change to the problem mimics."""
        mdp, values = self.mdp, self.values(self.tables[0])
        ahead, paid = look_ahead(mdp, values), look_ahead(mdp, np.zeros(mdp.states))
        paid = np.fmax.reduce(paid, 1) if self.policy is None else np.nansum(self.policy * paid, 1)
        best = ahead >= np.fmax.reduce(ahead, 1)[:, None] - 1e-6
        shown_where = {
            (_BREAKS, "entry"): (values == 0) | ~np.logical_or.accumulate(mdp.terminal),
            (_OWN_VALUE, "target"): np.abs(paid + mdp.gamma * values - values) <= 0.05,
            (_ARGMAX, "target"): (best & (np.arange(len(mdp.actions)) == values[:, None])).any(1),
        }
        return [sign for sign, fits in shown_where.items() if fits[mdp.deciding].all()]

    def sweeps_done(self) -> int:
        """After how many sweeps the built-in algorithm has these values, or 0."""
        name, settings = ("policy-evaluation", {"policy": self._given}) if self.predicts else ("value-iteration", {})
        for order in ("in-place", "synchronous"):
            run = Run(self.trial.task, name, {**settings, "order": order}, rewindable=False)
            while not run.stopped and run.now.iteration < _MOST_SWEEPS:
                run.advance(Moment(iteration=run.now.iteration + 1))
                if np.allclose(run.process.values, self.values(self.tables[0]), atol=1e-3):
                    return run.now.iteration
        return 0

    def wrong_policy_rightly_valued(self) -> str:
        policy, values = first(self.tables, POLICY), self.values(self.tables[0])
        both = self.program.algorithm == "policy-iteration" and policy is not self.tables[0]
        if policy and both and np.allclose(self.values(policy), values, atol=self.tolerance):
            return "The values are right for its policy, but the policy is not improved until it stays the same."
        if policy and both and self._is_one_round_ahead(policy, values):
            cause = "The values are those of the policy before its last improvement, so the rounds stop too soon."
            return f"{cause} Go on until the policy stays the same, and compare it with a copy of the old one."
        return ""

    @np.errstate(all="ignore")
    def _is_one_round_ahead(self, policy: Table, values: np.ndarray) -> bool:
        """Whether the values are some policy's, and this one is greedy in them."""
        Q = look_ahead(self.mdp, values)
        valued = (np.abs(Q - values[:, None]) <= 0.05).any(1)[self.mdp.deciding].all()
        return bool(valued and not self.differs(policy, Tables(values, Q)).any())

    @np.errstate(all="ignore")
    def by_its_numbers(self, passed: int) -> tuple[str, str]:
        """What can be said where no known mistake fits."""
        values, deciding = self.values(self.tables[0]), self.mdp.deciding
        if not np.isfinite(values[deciding]).all() or np.abs(values).max() > 100 * np.abs(self.truth.V).max():
            return "The values grow without end. Is a sum started afresh for each state and action?", "target"
        wrong = self.wrong(self.tables[0])
        if passed > 2 and wrong[0] and not values[0] and values[deciding][1:].all():
            return "The first state is never updated. Does the loop over the states begin at 0?", "entry"
        if passed and not self.predicts and not values[wrong].any() and (self.truth.V[wrong] < 0).all():
            return "Values that should be below 0 are 0. Does the max start at 0? Start it at minus infinity.", "target"
        ahead = look_ahead(self.mdp, values)
        backup = np.fmax.reduce(ahead, 1) if self.policy is None else np.nansum(self.policy * ahead, 1)
        if passed and not (values[deciding] % 1).any() and 0.05 < np.abs(backup - values)[deciding].max() < 1:
            return "The table holds only whole numbers, so every update is rounded. Make it of floats.", "step"
        near = np.abs(ahead - values[:, None]) <= 0.05
        if not self.predicts and values[deciding].any() and near.any(1)[deciding].all():
            cause = "Each value is that of some action, but not everywhere of the best one. Take the max over them all."
            return cause, "policy" if self.program.algorithm == "policy-iteration" else "target"
        return self.trial.shows, self.trial.topic * bool(self.trial.shows)

    def _stirred(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Start values other than 0, and where it ends from them. None if its table cannot be reached."""
        with contextlib.suppress(Failed):
            stirred = self._examiner.attempt(self.trial, seconds=1, stirred=True)
            before, after = (first(tables, self.tables[0].form) for tables in (stirred.film[0], stirred.answer))
            if len(stirred.film) > 1 and before and after and before.numbers.any():
                return before.numbers, after.numbers
        return None

    def idle(self) -> tuple[str, str]:
        """Why its values stay 0."""
        if (stirred := self._stirred()) and not np.allclose(*stirred):
            return "Every value is still 0, as no reward reaches the table. It is Σ p·(r + γ·V(s′)).", "target"
        why = "the update is missing, or its result is never stored" + ", or it leaves out the reward" * (not stirred)
        return f"Every value is still 0: {why}.", "entry"

    def ignores_values(self) -> bool:
        return bool((stirred := self._stirred()) and np.allclose(stirred[1], self.tables[0].numbers))

    def failure(self, table: Table, cause: str, topic: str) -> Failed:
        mdp, world, wrong, values = self.mdp, self.trial.world, self.wrong(table), self.values(table)
        with np.errstate(all="ignore"):
            state = int(np.where(wrong, np.nan_to_num(np.abs(values - self.truth.V), nan=np.inf), -1).argmax())
        expected, actual, where = float(self.truth.V[state]), float(values[state]), mdp.label(state)
        gives = f"gives {figure(actual) if not np.isnan(actual) else 'NaN'}"
        if not table.given[state].any():
            gives = "gives nothing for it"
        elif table.form == POLICY:
            action = np.where(table.numbers[state] > 0, self.truth.Q[state], np.inf).argmin()
            gives = f"goes {mdp.actions[action]} there, and earns {figure(actual)}"
        elif table.form == ACTION_VALUES:
            counts = mdp.available[state] & (True if self.policy is None else self.policy[state] > 0)
            action = (np.nan_to_num(np.abs(table.numbers - self.truth.Q)[state], nan=1e300) * counts).argmax()
            expected, actual = float(self.truth.Q[state, action]), float(table.numbers[state, action])
            gives, where = f"gives {figure(actual)}", f"going {mdp.actions[action]} in {where}"
        parts = ["No known mistake gives these numbers. Work this one out by hand, and compare." * (not cause)]
        if isinstance(world, World) and mdp.states <= 200:
            lines = [f"{name}: {what}." for name, what in description.legend(world)]
            parts += [aligned(f"The world “{world.name}”", description.map_words(world))]
            parts += ["\n".join(lines + description.rules(world, world.gamma) + description.thin_walls(world))]
            layer = state // mdp.space.layer_size
            own, held = mdp.layer(layer), f" with {mdp.space.layer_name(layer)}" * bool(mdp.space.items)
            if self.policy is not None:
                arrows = description.arrow_words(world, self.policy[own], mdp.deciding[own])
                parts.append(aligned(f"The policy{held}", arrows))
            for title, shown in (("True values", self.truth.V), ("Yours", values)):
                parts.append(aligned(title + held, numbers(mdp.laid_out(shown, layer), wrong[own].reshape(mdp.shape))))
        headline = f"on “{world.name}”, {where} is worth {figure(expected)}, but {self.program.title} {gives}."
        return Failed(headline, cause, topic, self.trial, "\n\n".join(filter(None, parts)), state, expected, actual)
