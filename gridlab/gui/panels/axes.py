from gridlab.gui.panels.states import StateTable
from gridlab.gui.workspace import Workspace


class AxesPage(StateTable):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
