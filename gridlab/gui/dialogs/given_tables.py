"""Policies and start values that are tables: typed, opened, or taken from the run on the screen."""

import itertools
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from gridlab.algorithms import find
from gridlab.engine.features.kinds import FEATURES
from gridlab.engine.settings import BEHAVIOUR, INIT, POLICY
from gridlab.engine.task import Task
from gridlab.errors import Error
from gridlab.formats import tables
from gridlab.formats.feature_tables import FeatureTable, feature_text
from gridlab.formats.state_tables import PolicyTable, StateTable, ValueTable
from gridlab.gui.dialogs.typed_table import TypedTable
from gridlab.gui.engine.lab import Lab
from gridlab.gui.workspace import Workspace, carried
from gridlab.mdp.features import Features
from gridlab.mdp.model import MDP
from gridlab.runs.choice import Choice
from gridlab.runs.snapshot import of_run
from gridlab.setting import Setting, written

_MOST_OFFERED = 2500
"""States. Nobody fills in a longer table by hand."""


class GivenTables(QObject):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace, self._parent = workspace, parent
        workspace.document.changed.connect(self._follow_world)

    def evaluate(self) -> None:
        """Put policy evaluation of the active run's policy in its place."""
        workspace = self._workspace
        shot = workspace.job("Taking the policy…", lambda lab, _: lab.active and of_run(lab.active))
        if shot is None:
            raise Error("There is no policy yet. Run an algorithm first.")
        earlier, choices = workspace.choice, list(workspace.choices)
        algorithm, given = carried(find("policy-evaluation"), earlier)
        given = {name: value for name, value in given.items() if name != INIT.name}
        given[POLICY.name] = PolicyTable(shot, POLICY.name, self._free("learned"))
        choices[workspace.active] = Choice(algorithm, given)
        workspace.choose(choices, workspace.active)
        workspace.move(Lab.play, True)
        workspace.say(f"These are the values of the policy that {earlier.algorithm.title} had reached.")

    def ask(self, setting: Setting) -> None:
        workspace, values = self._workspace, setting.name == INIT.name
        by_action = workspace.choice.algorithm.estimates == ("q",)

        def use(text: str) -> None:
            table = setting.check(text).but(name=self._free("table"))
            workspace.job("Reading the table…", lambda lab, _: lab.task and _read(table, lab.task, by_action))
            workspace.set({setting.name: table})

        held = workspace.choice.settings.get(setting.name, setting.default)
        text = workspace.job(
            "Writing the table…", lambda lab, _: lab.task and _draft(setting, held, lab.task, by_action)
        )
        noun = workspace.document.source.space.noun
        about = f"A line for each {noun}, with the chance of each action. File > Export Policy writes such a table."
        if values:
            about = (
                f"A value for each {noun}, or for each of its actions, as the File menu exports them. Terminals are 0."
            )
        if setting.name == FEATURES.name:
            about = (
                f"A line for each {noun}, and a column for each feature. An empty cell is 0. Type them, or open a file."
            )
        elif items := workspace.document.source.space.items:
            about += f" A cell's line holds in all layers, unless there is one such as “0,1 with {items[0]}”."
        TypedTable(self._parent.window(), setting.label, "Use", about, text or "", use).open()

    def _free(self, name: str) -> str:
        """A name that tells a table from those of the runs beside it."""
        workspace = self._workspace
        others = (choice for place, choice in enumerate(workspace.choices) if place != workspace.active)
        taken = {str(value) for choice in others for value in choice.settings.values()}
        return next(
            one for one in itertools.chain([name], (f"{name}-{n}" for n in itertools.count(2))) if one not in taken
        )

    def _follow_world(self, opened: bool) -> None:
        """A table belongs to one world. And painted arrows would have no effect while one stands in for them."""
        workspace, editor = self._workspace, self._workspace.editor
        overruled = workspace.choice.settings.get(BEHAVIOUR.name, "painted") not in ("painted", "epsilon-greedy")
        if opened:
            kept = [
                Choice(algorithm, {name: it for name, it in given.items() if not isinstance(it, StateTable)})
                for algorithm, given in workspace.choices
            ]
            if kept != workspace.choices:
                workspace.choose(kept, workspace.active)
        elif editor.stroke and editor.brush.layer == BEHAVIOUR.name and overruled:
            workspace.set({BEHAVIOUR.name: None})


def _read(table: ValueTable | PolicyTable | FeatureTable, task: Task, by_action: bool) -> object:
    if isinstance(table, FeatureTable):
        return table.features(task.mdp)
    return table.start(task.mdp, by_action) if isinstance(table, ValueTable) else task.policy(table)


def _draft(setting: Setting, held: object, task: Task, by_action: bool) -> str:
    """What the setting stands for now, as a table to change."""
    mdp = task.mdp
    if isinstance(held, StateTable) and held.text:
        return held.text
    if mdp.states > _MOST_OFFERED:
        return ""
    try:
        if isinstance(held, StateTable):
            return held.written(mdp)
    except Error:  # it no longer fits, so there is a fresh one to fill in
        held = setting.default
    if setting.name == FEATURES.name:
        return _draft_features(mdp)
    if setting.name != INIT.name:
        word = held if held in POLICY.words else "uniform"
        name = "behaviour" if (setting.name, word) == (BEHAVIOUR.name, "painted") else str(word)
        return _by_state(mdp, mdp.actions, np.where(mdp.available, task.policy(name), 0))
    values = np.where(mdp.deciding, held if isinstance(held, float) else 0.0, 0)
    if by_action:
        return _by_state(mdp, mdp.actions, np.where(mdp.available, values[:, None], np.nan))
    if mdp.space.named or mdp.space.layers > 1:
        return _by_state(mdp, ["value"], values)
    words = np.where(mdp.present, list(map(written, values.tolist())), "#")
    return "".join("  ".join(word.rjust(4) for word in row) + "\n" for row in words.reshape(mdp.space.sides).tolist())


def _draft_features(mdp: MDP) -> str:
    """The problem's own, or else a constant and a grid's coordinates."""
    places = np.arange(mdp.states) % mdp.space.layer_size
    matrix = np.ones((mdp.states, 1))
    if mdp.features:
        matrix = mdp.features.matrix
    elif not mdp.space.named:
        matrix = np.column_stack([matrix, *(k / max(k.max(), 1) for k in mdp.space.coordinates(places))]).round(3)
    return feature_text(mdp, Features.of(matrix, mdp.live))


def _by_state(mdp: MDP, columns: Sequence[str], table: np.ndarray) -> str:
    return "".join(tables.state_rows(mdp, columns, table, tables.PLAIN, None if mdp.space.layers > 1 else 0))
