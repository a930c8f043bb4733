import io
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QByteArray
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

import gridlab
from gridlab.charts import Chart, Series
from gridlab.gui.drawing.chart import ChartView
from gridlab.gui.drawing.scale import Scale
from gridlab.gui.theme import LIGHT

pytestmark = pytest.mark.usefixtures("qapp")


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), int)


def rendered(svg, like):
    image = QImage(like.shape[1], like.shape[0], QImage.Format.Format_RGBX8888)
    with QPainter(image) as painter:
        QSvgRenderer(QByteArray(svg)).render(painter)
    return np.array(image.constBits(), int).reshape(*like.shape[:2], 4)[..., :3]


def blue(picture):
    return np.argwhere(picture[..., 2] > picture[..., 0] + 120)


@pytest.mark.parametrize("size", [3, 300])
def test_a_picture_has_rows_down_and_columns_across(size):
    goal = gridlab.Tile(reward=1, terminal=True)
    picture = pixels(gridlab.picture(gridlab.World.empty(size, 2 * size).paint((0, -1), goal)))
    down, across = blue(picture).mean(0) / picture.shape[:2]
    assert (down < 0.35, across > 0.8, picture[-1, 0].tolist()) == (True, True, [255] * 3)


def test_an_svg_chart_renders_like_its_png():
    chart = Chart("", "x", "y", (Series("", np.array([0, 1000]), np.array([0, 0.004])),), y_range=(0, 0.002))
    png = pixels(gridlab.picture(chart))
    svg = rendered(gridlab.picture(chart, "chart.svg"), png)
    for end in (np.min, np.max):
        assert np.abs(end(blue(svg), 0) - end(blue(png), 0)).max() <= 4
    assert blue(png)[:, 1].max() < 0.6 * png.shape[1]  # it leaves through the top, half way


def test_an_svg_names_a_font_that_every_system_has():
    families = re.findall(r'font-family="([^"]*)"', gridlab.picture("lecture", "grid.svg").decode())
    assert {family.rpartition(", ")[2] for family in families} == {"sans-serif"}


def test_an_svg_holds_no_bitmap_and_no_stretched_pen():
    chart = Chart("", "x", "y", (Series("a", np.arange(3), np.array([0, 0.001, 0.004]), kind="points"),))
    svg = gridlab.picture(chart, "chart.svg").decode()
    stretches = re.findall(r'stroke="#[^>]*matrix\(([-\d.e]+),0,0,([-\d.e]+),', svg)
    assert "<image" not in svg
    assert np.allclose(np.abs(np.array(stretches, float)), 1, atol=0.02)


def test_labels_stay_text():
    chart = Chart("<b>t</b>", "x & y", "{y}", (Series("<i>", np.arange(2), np.arange(2)),), levels=(("{a}", 1),))
    svg = gridlab.picture(chart, "chart.svg").decode()
    assert all(text in svg for text in ("&lt;b&gt;t&lt;/b&gt;", "x &amp; y", "&lt;i&gt;", "{a}"))


@pytest.mark.parametrize(
    ("number", "digits", "text"),
    [
        (0.6561, 4, "0.656"),
        (0.6561, 2, ".66"),
        (0.125, 2, ".13"),
        (-2.675, 3, "−2.68"),
        (-13, 3, "−13"),
        (-9.8, 3, "−9.80"),
        (9.999, 3, "10.0"),
        (9.6, 2, "9.6"),
        (-0.0, 3, "0"),
        (1e-167, 4, "1e−167"),
        (1e-167, 3, "≈0"),
        (-0.003, 3, "−.003"),
        (-np.inf, 3, "−∞"),
    ],
)
def test_cell_labels(number, digits, text):
    assert Scale().label(number, digits) == text


@pytest.mark.parametrize("mark", [{"reward": -10.25}, {"start": True}])
def test_a_cells_marks_hide_no_action_value(mark):
    def drawn(tile):
        world = gridlab.World.empty(1, 1).paint((0, 0), tile)
        return pixels(gridlab.picture(world, q=np.full((1, 1, 4), -88.8)))

    plain, marked = drawn(gridlab.Tile()), drawn(gridlab.Tile(**mark))
    orange = plain[..., 0] > plain[..., 2] + 120
    top = np.flatnonzero(orange[orange.any(1)][2])  # the cell's upper edge, which is above the colour bar
    across = (np.argwhere((plain != marked).any(-1))[:, 1] - top.min()) / np.ptp(top)
    assert 0.1 < across.max() < 0.31  # the upper and lower numbers fill the middle 38% of the width


def test_a_grids_numbers_have_one_size():
    svg = gridlab.picture("lecture", "a.svg", values=np.resize([-13.8, -9.8, 7.0, 0.25, 9.0], (4, 4))).decode()
    sizes = {text: size for size, text in re.findall(r'<text[^>]*font-size="([\d.]+)"[^>]*>([^<]+)<', svg)}
    assert sizes["−13.80"] == sizes["−9.800"] == sizes["7"] == sizes["0.250"]


def test_a_low_plot_has_two_ticks_or_more_and_room_for_a_levels_name(qtbot):
    qtbot.addWidget(view := ChartView(LIGHT, 14, dashed=False))
    view.resize(600, 135)
    view.show_chart(Chart("", "x", "y", (Series("", np.arange(2), np.array([-170, -20])),), (("optimum", -13),)))
    view.show()
    view.grab()
    plot = view.getPlotItem()
    assert plot.getAxis("left").tickValues(-170, -5, 84) == [(1, [-150, -100, -50])]
    line = plot.items[-1]
    name, level = line.childItems()[0].sceneBoundingRect(), line.scenePos().y()
    assert plot.vb.sceneBoundingRect().top() - 1 <= name.top() < name.bottom() <= level + 1


def test_notebooks_get_pictures():
    for subject in (gridlab.load("jumps"), gridlab.solve("cliff"), gridlab.compare("random-walk", "td0", seeds=2)):
        assert subject._repr_png_().startswith(b"\x89PNG")


def test_without_qts_libraries_notebooks_get_text(monkeypatch):
    subjects = gridlab.load("jumps"), gridlab.solve("cliff"), gridlab.compare("random-walk", "td0", seeds=2)
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "PySide6.QtWidgets", None)
        assert [subject._repr_png_() for subject in subjects] == [None] * 3


def test_wrong_requests_are_named():
    for call, words in (
        (lambda: gridlab.picture("cliff", "a.jpg"), ".png, .svg or .pdf"),
        (lambda: gridlab.picture("cliff", "nowhere/a.png"), "does not exist"),
        (lambda: gridlab.picture(gridlab.solve("cliff"), view="visits"), "no visits"),
        (lambda: gridlab.animate(gridlab.solve("cliff"), "a.gif"), "result of a run"),
    ):
        with pytest.raises(gridlab.Error, match=words):
            call()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_pictures_work_and_the_window_says_why_not():
    bare = {
        name: it for name, it in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }

    def call(*arguments):
        return subprocess.run([sys.executable, "-m", "gridlab", *arguments], env=bare, capture_output=True, text=True)

    assert call("solve", "lecture", "--picture", "a.png").returncode == 0
    assert Image.open("a.png").width > 500
    refused = call()
    assert (refused.returncode, "no display" in refused.stderr, "Traceback" in refused.stderr) == (2, True, False)

    script = "import gridlab; gridlab.picture('lecture'); gridlab.show()"
    late = subprocess.run([sys.executable, "-c", script], env=bare, capture_output=True, text=True, timeout=120)
    assert "Error: There is no display" in late.stderr


@pytest.mark.parametrize("name", ["gambler", "blackjack"])
def test_states_on_axes_are_drawn_with_their_names(name):
    best = gridlab.solve(name)
    assert gridlab.picture(best) != gridlab.picture(name)
    assert best.mdp.space.axes[0].name in gridlab.picture(best, "best.svg").decode()
