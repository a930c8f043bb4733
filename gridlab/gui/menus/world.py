"""The World menu, with the keys of tools and brushes."""

import functools

from PySide6.QtWidgets import QMenu, QWidget

from gridlab.gui.dialogs import worlds
from gridlab.gui.menus.commands import Commands
from gridlab.gui.panels.toolbox import Toolbox
from gridlab.gui.workspace import Workspace
from gridlab.problems.grid.world import World


class Building(Commands):
    def __init__(self, workspace: Workspace, parent: QWidget, menu: QMenu, toolbox: Toolbox) -> None:
        super().__init__(workspace, parent)
        document, editor = self._document, self._editor
        self._add(menu, "Resize…", lambda: worlds.resize_world(parent, document, self._world()).open(), "Ctrl+R")
        self._add(menu, "Clear", lambda: editor.change("Clear", _cleared))
        menu.addSeparator()
        tools, brushes = menu.addMenu("Tool"), menu.addMenu("Brush")
        for name, command in toolbox.tools.items():
            self._add(tools, command, functools.partial(editor.take_tool, name))
        for kind, command in toolbox.brushes.items():
            self._add(brushes, command, functools.partial(editor.take_brush, kind))
        toolbox.tile_wanted.connect(lambda name: worlds.edit_tile(parent, document, self._world(), name).open())
        self._only_on_grids([*menu.actions(), *tools.actions(), *brushes.actions()])


def _cleared(world: World) -> World:
    return world.replace(cells=world.cells * 0, policy=None, behaviour=None, thin_walls=None)
