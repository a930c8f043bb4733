"""Modules depend on each other one way. Imports for type checking and inside functions count too."""

import graphlib

import grimp

GRAPH = grimp.build_graph("gridlab", cache_dir=None)
IMPORTS = {module: GRAPH.find_modules_directly_imported_by(module) for module in GRAPH.modules}


def test_only_the_launcher_knows_the_main_window():
    assert GRAPH.find_modules_that_directly_import("gridlab.gui.window") == {"gridlab.gui.launch"}


def test_there_is_no_import_circle():
    # The package itself only names what it exports, for type checkers.
    order = list(graphlib.TopologicalSorter(IMPORTS | {"gridlab": set()}).static_order())
    assert order.index("gridlab.mdp.model") < order.index("gridlab.gui.window")
