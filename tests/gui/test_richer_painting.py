import numpy as np
import pytest
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest

import gridlab
from gridlab import Tile, World
from gridlab.explain.happenings import collecting
from gridlab.gui.drawing.paper import to_image
from gridlab.gui.drawing.thumbnails import thumbnail
from gridlab.gui.drawing.tiles import draw_tile, key_letters
from gridlab.gui.editor.labels import counting
from gridlab.gui.theme import DARK, LIGHT
from gridlab.gui.widgets import Picker
from gridlab.problems.grid.slip import Slip
from gridlab.problems.grid.thin_walls import listed
from tests.gui.user import RIGHT


@pytest.fixture
def user(start):
    return start(World.empty(4, 5))


def walls(user):
    """As '12d' for the wall below (1, 2). A cell's middle is at whole numbers, so its edges are at halves."""
    return " ".join(f"{row}{column}{side[0]}" for row, column, side in listed(user.world.thin_walls))


def names(user, row):
    return [user.world.tile_at(row, column).label for column in range(user.world.shape[1])]


def test_a_click_walls_the_nearest_edge_as_previewed(user):
    user.keys("Shift+W")
    QTest.mouseMove(user.grid, user.grid.centre_of(1, 1.3).toPoint())
    assert (user.window.editor.edge, walls(user)) == (((1, 2), (2, 2)), "")
    assert walls(user.drag((1, 1.3)).drag((1.7, 3)).drag((-0.4, 0))) == "11r 13d"
    assert walls(user.keys("Ctrl+Z")) == "11r"
    assert walls(user.keys("Ctrl+Z")) == ""
    assert walls(user.keys("Ctrl+Y", "Ctrl+Y").drag((1, 1.7), button=RIGHT)) == "13d"
    assert walls(user.menu("Clear")) == ""


@pytest.mark.parametrize("seed", range(4))
def test_a_shaky_drag_leaves_no_stubs(user, seed):
    shakes = np.random.default_rng(seed).uniform(-0.3, 0.3, 50)
    along = [(0.5 + shake, column) for shake, column in zip(shakes, np.linspace(0.1, 2.5, 25), strict=False)]
    down = [(row, 2.5 + shake) for shake, row in zip(shakes[25:], np.linspace(0.5, 2.1, 25), strict=True)]
    assert walls(user.keys("Shift+W").drag((0.5, 0), *along, *down)) == "00d 01d 02d 12r 22r"
    assert walls(user.keys("Ctrl+Z")) == ""


def test_lines_rectangles_and_fills_respect_thin_walls(user):
    assert walls(user.keys("Shift+W", "L").drag((2.4, -0.4), (2.6, 1.4))) == "20d 21d"
    assert walls(user.keys("Ctrl+Z", "R").drag((1, 1), (1, 2))) == "01d 02d 10r 11d 12r 12d"
    assert user.keys("F", "S").drag((1, 1)).picture[:2] == [". . . . .", ". S S . ."]
    assert walls(user.keys("Shift+W", "R").drag((1, 2), button=RIGHT)) == "01d 10r 11d"


def test_the_eraser_takes_the_wall_that_it_is_on_and_those_that_it_crosses(user):
    user.keys("Shift+W", "R").drag((1, 1)).keys("B", "G").drag((1, 1))
    assert walls(user.keys("I").drag((1, 1.4))) == "01d 10r 11r 11d"
    assert user.window.editor.brush.kind == "thin wall"
    assert (walls(user.keys("E").drag((1, 1.4))), user.picture[1]) == ("01d 10r 11d", ". G . . .")
    assert (walls(user.drag((1, 0), (1, 2))), user.picture[1]) == ("01d 11d", ". . . . .")


def test_a_flipped_world_has_the_mirrored_values(start):
    world = World.empty(3, 4, slip={"left": 0.3}, thin_walls=[[0, 0, "right"], [1, 2, "down"]], step_reward=-1)
    world = world.paint((2, 3), Tile(terminal=True)).paint((1, 1), Tile(slip={"right": 0.6}))
    user = start(world.paint((0, 2), Tile(wind=(0, 1), gust=0.5)))
    before = gridlab.solve(user.world).values
    assert walls(user.keys("Ctrl+A", "X")) == "02r 11d"
    assert gridlab.solve(user.world).values == pytest.approx(before[:, ::-1])
    assert walls(user.keys("Ctrl+Z", "Esc").select((0, 0), (2, 2)).keys("Z")) == "02d 20r"
    assert user.world.slip == Slip(left=0.3)


def test_a_key_and_a_door_painted_from_nothing(start):
    user = start(World.empty(1, 4))
    user.keys("K").type(user.window.toolbox.fields.word, "Gold").drag((0, 0))
    user.keys("S").drag((0, 1)).keys("Shift+K").drag((0, 2)).keys("G").drag((0, 3))
    assert user.world.tile_at(0, 2) == Tile(door="gold")
    assert gridlab.solve(user.world).values[0, 1] == pytest.approx(0.9**3)


def test_too_many_coins_are_refused_with_the_count(user):
    before = user.keys("O").drag((0, 0)).world
    assert user.keys("R").drag((0, 0), (3, 4)).world is before
    assert f"{20 * 2**20:,}" in user.window.stage.toast.words.text()
    assert before.tile_at(0, 0) == Tile(1, once=True)


def test_a_drag_of_too_many_coins_paints_none(user):
    before = user.world
    assert user.keys("O").drag((0, 0), (0, 4), (1, 4), (1, 0), (2, 0), (2, 4), (3, 4), (3, 0)).world is before


def test_labels_count_on_and_keep_the_tile(user):
    user.drag((0, 3)).keys("G").drag((0, 4)).keys("A").drag((0, 0), (0, 2), (0, 1), (0, 4))
    assert names(user, 0) == ["A", "B", "C", "", "D"]
    assert user.world.tile_at(0, 4) == Tile(1, terminal=True, label="D")
    assert names(user.drag((1, 0)).keys("Ctrl+Z").drag((1, 1)), 1)[:2] == ["", "E"]
    assert user.drag((0, 4), button=RIGHT).picture[0].endswith("# G")
    assert user.keys("S").drag((0, 1)).world.tile_at(0, 1) == Tile(start=True, label="B")
    user.keys("A").type(user.window.toolbox.fields.word, "<b>9").drag((2, 2), (2, 0))
    assert names(user, 2)[:3] == ["<b>11", "<b>10", "<b>9"]
    user.type(user.window.toolbox.fields.word, "x" * 30)
    assert user.window.editor.brush.word == "<b>9"


@pytest.mark.parametrize("words", ["Y Z AA", "a b c", "9 10 11", "s08 s09 s10", "home home2 home3"])
def test_counting(words):
    assert [word for word, _ in zip(counting(words.split()[0]), range(3), strict=False)] == words.split()


def test_ice_and_gusts(user):
    fields = user.window.toolbox.fields
    user.keys("Shift+I").type(fields.slip.entries["back"], "1/4").type(fields.slip.entries["stay"], 0.5).drag((0, 0))
    assert "more than 1" in user.window.stage.toast.words.text()
    assert user.world.tile_at(0, 0).slip == Slip(0.25, 0.25, 0.25)
    assert user.keys("D").type(fields.gust, 0.5).drag((1, 1)).world.tile_at(1, 1) == Tile(wind=(-1, 0), gust=0.5)


def test_the_worlds_slip_is_shared_out_and_scaled(user):
    rules = user.press("▸ More rules").window.rules
    user.type(rules.slip.entries["left"], 0.1).type(rules.slip.entries["back"], 0.3)
    assert (user.world.slip, rules.entries["slip"].text()) == (Slip(0.1, 0, 0.3), "0.4")
    assert rules.slip.rest.text() == "0.6 as chosen"
    slider = rules.sliders["slip"]
    slider.setSliderDown(True)
    slider.setValue(0)
    slider.setValue(80)
    slider.setSliderDown(False)
    assert user.world.slip == Slip(0.2, 0, 0.6)
    assert user.type(rules.slip.entries["right"], 0.2).type(rules.slip.entries["back"], "").world.slip == 0.4


def test_the_tile_dialog_keeps_every_key(start):
    tile = Tile(2, wind=(0, 1), gust=1 / 3, slip={"stay": 1 / 7}, key="red", once=True, label="A")
    user = start(World.from_map("x .", {"x": tile}))
    user.window.toolbox.tile_wanted.emit("x")
    user.type("Reward", 3)
    assert user.confirm().world.tiles["x"] == tile.with_reward(3)


def test_a_new_thin_maze(user):
    user.menu("New…").choose(user.dialog().findChild(Picker), "Thin maze").confirm()
    assert len(walls(user).split()) == 5 * 7  # what a spanning tree of 6×8 cells leaves


def test_a_frame_has_a_keys_own_colour_and_the_labels():
    env = gridlab.to_gym(World.from_map("S k a .", {"k": Tile(key="blue"), "a": Tile(label="A")}), "rgb_array")
    env.reset()
    frame = env.render()
    assert frame[16, 48].argmax() == 2
    assert frame[:, 64:96].min() == 0 < frame[:, 96:].min()


def test_a_replayed_move_that_has_no_outcome_is_told():
    mdp = World.from_map("S k", {"k": Tile(key="red")}).compile()
    assert [story for story, _ in collecting(mdp, 0, -1, 3)] == ["picked up the red key"]


def greys(image):
    image = image.convertToFormat(QImage.Format.Format_Grayscale8)
    return np.array(image.constBits()).reshape(image.height(), -1)[:, : image.width()].astype(int)


@pytest.mark.parametrize("cells", [4, 40, 100, 2000])
@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_thin_walls_show_at_every_size(qtbot, cells, theme):
    plain = World.empty(cells, cells)
    walled = plain.paint_thin_wall(np.s_[:, : cells // 2], "right")
    one, other = (greys(thumbnail(world, QSize(240, 240), 1, theme).toImage()) for world in (plain, walled))
    assert (abs(one - other)[10:-10, :126].max(1) > 30).all()
    assert (one == other)[:, 126:].all()


@pytest.mark.parametrize("side", [34, 60, 150])
def test_marks_differ_without_colour_and_leave_the_number_free(qtbot, side):
    def drawn(tile, spent=False):
        box, ink = QRectF(0, 0, side, side), QColor(LIGHT.ink)
        size = QSize(side, side)
        return greys(to_image(size, lambda on: draw_tile(on, box, tile, ink, LIGHT, spent=spent), 1, LIGHT.paper))

    things = [Tile(key="red"), Tile(door="red"), Tile(1, once=True)]
    others = [Tile(slip=0.5), Tile(slip=0), Tile(wind=(0, 1)), Tile(wind=(0, 1), gust=0.5), Tile(label="kitchen")]
    pictures = [*map(drawn, things + others), *(drawn(tile, True) for tile in things)]
    assert len({picture.tobytes() for picture in pictures}) == len(pictures)
    middle = np.s_[int(side * 0.4) : int(side * 0.62), int(side * 0.12) : int(side * 0.88)]
    assert all((picture[middle] == 255).all() for picture in pictures)
    assert list(map(key_letters, ["blue", "black", "key2", "7"])) == ["B", "Bl", "K2", "7"]
