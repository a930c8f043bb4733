"""What the window remembers from one start to the next."""

from PySide6.QtCore import QSettings


def preferences() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "gridlab", "window")
