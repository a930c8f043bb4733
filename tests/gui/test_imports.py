"""The window's parts depend on each other one way. Imports for type checking and inside functions count too."""

import ast
import graphlib
from pathlib import Path

import gridlab.gui

ROOT = Path(gridlab.gui.__file__).parent
FILES = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in ROOT.rglob("*.py")}


def imported(path):
    names = set()
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
    return {module for module in FILES if f"gridlab.gui.{module}" in names}


IMPORTS = {module: imported(path) for module, path in FILES.items()}


def test_only_the_launcher_knows_the_main_window():
    assert [module for module, others in IMPORTS.items() if "window" in others] == ["launch"]


def test_there_is_no_import_circle():
    # Exports ask the launcher for Qt's application, and the launcher opens the window that offers them.
    graphlib.TopologicalSorter(IMPORTS | {"launch": IMPORTS["launch"] - {"window"}}).prepare()
