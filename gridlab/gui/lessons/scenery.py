"""Putting a step's scene on the screen, and taking one from it."""

import dataclasses
from typing import Any

from PySide6.QtCore import QRect
from PySide6.QtWidgets import QWidget

from gridlab.experiments import Setup
from gridlab.experiments.scenes import experiment_of
from gridlab.experiments.steps import Step
from gridlab.gui.editor.brushes import BRUSHES
from gridlab.gui.engine.lab import Lab
from gridlab.gui.menus.experiments import Experiments
from gridlab.gui.menus.files import Files
from gridlab.gui.panels.plots import Plots
from gridlab.gui.panels.practice import Practice
from gridlab.gui.panels.stage import Stage
from gridlab.gui.workspace import Workspace
from gridlab.lessons.attempt import Attempt
from gridlab.lessons.drafts import scene_keys
from gridlab.lessons.figures import gradient_chart, weights_chart
from gridlab.runs.approximation import tab_of

_REPLACES = "The lesson is about to put its own world in its place."


@dataclasses.dataclass
class Scenery:
    workspace: Workspace
    files: Files
    experiments: Experiments
    stage: Stage
    plots: Plots
    practice: Practice
    level: int = 1
    """The scene's unit. Its moments are counted in that, whatever Step is set to since."""
    _scene: Setup | None = None

    def __post_init__(self) -> None:
        self.plots.figures = {
            "weights": lambda frame: weights_chart(
                self.workspace.choices, {name: story.count for name, story in frame.stories.items()}
            ),
            "gradient": lambda frame: gradient_chart(frame.explanation.update if frame.explanation else None),
        }

    def show(self, scene: Setup, step: Step) -> bool:
        """False if the world that is open has unsaved changes, and its owner keeps it."""
        workspace, document = self.workspace, self.workspace.document
        ours = document.setup is self._scene and not (document.path or document.modified)
        if ours and document.original == scene.world:
            document.setup = scene
        elif not self.files.replace(scene, why=_REPLACES):  # no path, so that Save never writes an edit into a lesson
            return False
        self._scene = scene
        self.clear()
        self.experiments.follow(scene.replace(cell=None, metric="", plot="curves", also=()))
        self.level = workspace.look.level
        workspace.reset()
        self.stage.drive.setChecked(step.drive or step.arrive is not None)
        workspace.set_look(level=self.level)
        if step.moment:
            self.go_to(step.moment)
        self.stage.select(None)
        workspace.layers.reset()
        if step.layer:
            workspace.layers.pick(scene.world.space.read_layer(step.layer))
        if step.cell is not None:
            self.stage.select(scene.world.space.find(step.cell))
        workspace.set_look(exact=step.exact)
        if step.plot:
            self.plots.turn_to(step.plot)
        workspace.set_careful("lesson", True)
        if step.brush:
            workspace.editor.take_brush(BRUSHES[step.brush])
        self.stage.page.setFocus()
        return True

    def clear(self) -> None:
        """Of what a step has turned on."""
        self.experiments.close()
        self.stage.toast.hide()
        self.plots.put_figures_away()
        self.practice.set_on(False)
        self.stage.drive.setChecked(False)

    def go_to(self, moment: int | str) -> None:
        if moment == "end":
            return self.workspace.move(Lab.play, True)
        self.workspace.set_look(level=self.level)
        self.workspace.move(Lab.seek, moment)

    def show_experiment(self, step: Step, beside: QWidget) -> None:
        """On the roomier side of a panel, so that the question stays in sight."""
        assert self._scene is not None
        dialog = self.experiments.show(experiment_of(self._scene, step))
        window, panel = beside.window().geometry(), QRect(beside.mapToGlobal(beside.rect().topLeft()), beside.size())
        room = window.adjusted(8, 60, -8, -40)
        room.setLeft(panel.right() + 16) if panel.center().x() < room.center().x() else room.setRight(panel.left() - 16)
        dialog.setGeometry(room)
        dialog.start.click()

    def do(self, attempt: Attempt) -> None:
        """What the step asks of a student, as far as it can be done for them."""
        step, workspace = attempt.step, self.workspace
        if attempt.asked is not attempt.world:
            workspace.document.commit("Do the Step", attempt.asked)
        if attempt.settings:
            workspace.set(attempt.settings, everywhere=True)
        if step.select:
            self.stage.select(attempt.world.space.find(step.select[0]))
        if step.reach is not None:
            self.go_to(step.reach)

    def take(self) -> dict[str, Any]:
        """The keys of a step whose scene is the screen."""
        workspace, look, frame = self.workspace, self.workspace.look, self.workspace.controller.frame
        source, keys = workspace.document.source, dict[str, Any]()
        if frame and frame.units:
            keys["unit"] = frame.units[min(look.level, len(frame.units) - 1)]
            keys["moment"] = "end" if frame.stopped else frame.position
        if look.state is not None:
            named = source.space.named or look.state >= source.space.layer_size
            keys["cell"] = source.space.name(look.state) if named else tuple(source.space.coordinates(look.state))
        elif workspace.layers.picked:
            keys["layer"] = source.space.layer_name(workspace.layers.current)
        keys |= {"view": tab_of(look.view), "exact": look.exact, "drive": self.stage.drive.isChecked()}
        if self.plots.page != ("curves" if look.state is None else "cell"):
            keys["plot"] = self.plots.page
        return scene_keys(self.experiments.current(), self.experiments.shown, **keys)
