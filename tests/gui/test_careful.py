from gridlab.gui.widgets import Picker
from tests.gui.user import RIGHT


def test_in_a_presentation_nothing_edits_until_a_brush_is_taken(user):
    before, toolbox = user.world, user.window.toolbox
    user.keys("L", "F5").drag((1, 1)).keys("5", "Return", "Backspace").drag((1, 1), (2, 2))
    user.drag((0, 0), (0, 5), (5, 5), button=RIGHT).drag((1, 2))
    assert user.world is before
    assert user.window.editor.cursor == (1, 2)
    assert not any(one.isChecked() for one in (*toolbox.brushes.values(), *toolbox.tools.values()))
    user.keys("W").drag((0, 1))
    assert user.world.name_at(0, 1) == "#" != before.name_at(0, 1)
    user.keys("F5")
    assert toolbox.tools["line"].isChecked()


def test_care_lasts_until_its_last_reason_has_gone(user):
    before = user.world
    user.window.workspace.set_careful("lesson", True)
    user.keys("F5", "F5").drag((0, 1))
    assert user.world is before
    user.window.workspace.set_careful("lesson", False)
    assert user.drag((0, 1)).world.name_at(0, 1) == "#"


def test_a_careful_diagram_only_selects(start):
    user = start("racing-car")
    before, names = user.window.document.source, user.window.document.source.space.all_names()
    user.window.workspace.set_careful("lesson", True)
    user.pull(names[0], names[1]).keys("Del").double_click(names[0])
    assert user.window.document.source is before
    assert user.window.workspace.look.state == 0
    user.press("Draw on the diagram").pull(names[0], names[1])
    assert user.window.document.source is not before


def test_a_click_on_a_grid_side_by_side_explains_that_run(user):
    user.menu("Add Side by Side").settle().select((1, 1))
    assert user.frame.look.active == 0


def test_space_plays_when_what_had_the_focus_has_gone(user):
    user.window.activateWindow()
    user.window.algorithms.findChild(Picker).setFocus()
    for _ in ("into a presentation", "and out of it"):
        user.keys("F5")
        assert user.window.focusWidget() is user.window.stage.page
