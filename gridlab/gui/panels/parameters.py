from PySide6.QtWidgets import QWidget

from gridlab.gui.workspace import Workspace


class Parameters(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
