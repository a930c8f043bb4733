import io
import re
from pathlib import Path

import pytest
from PIL import Image, ImageOps

import gridlab
from gridlab.cli import main

pytestmark = pytest.mark.usefixtures("qapp")


def words(svg):
    return re.findall(r">([^<>]+)</text>", svg.decode())


@pytest.fixture
def sweeps():
    return gridlab.run("lecture", "value-iteration", order="synchronous")


def test_a_strip_has_each_sweeps_numbers_and_one_colour_bar(sweeps):
    written = words(gridlab.picture(sweeps, "a.svg", strip=[3, 2], digits=2, title="<b> & c"))
    second, third = written.index("Sweep 2"), written.index("Sweep 3")
    assert ("0.90" in written[second:third], "0.81" in written[:third], "0.81" in written[third:]) == (
        True,
        False,
        True,
    )
    assert (written[0], written.count("value")) == ("&lt;b&gt; &amp; c", 1)


def test_a_backup_diagram_shows_what_the_update_read():
    told = gridlab.start("lecture", "value-iteration", order="synchronous").step("sweep", 3).explain((0, 3))
    assert {"(0, 3)", "0.9"} <= set(words(gridlab.picture(told, "a.svg")))
    assert gridlab.picture(told, "a.pdf", size=500).startswith(b"%PDF")


@pytest.mark.parametrize(("size", "pixels"), [((1920, 1080), (1920, 1080)), ("300 × 700", (300, 700))])
def test_a_size_is_kept(sweeps, size, pixels):
    for subject, view in ((sweeps, ""), (sweeps.chart(), ""), (sweeps, "backup")):
        assert Image.open(io.BytesIO(gridlab.picture(subject, view=view, size=size))).size == pixels
    gridlab.animate(sweeps, "a.gif", size=size, frames=2)
    assert Image.open("a.gif").size == pixels


def test_wide_grids_are_stacked_to_fill_a_slide():
    runs = [gridlab.run("cliff", name, episodes=2) for name in ("sarsa", "q-learning")]
    slide = Image.open(io.BytesIO(gridlab.picture(runs, size=(1920, 1080)))).convert("RGB")
    _, top, _, bottom = ImageOps.invert(slide).getbbox()
    assert bottom - top > 0.9 * 1080


def test_an_exported_plot_says_that_it_is_smoothed(start):
    user = start("cliff").pick("sarsa").set(episodes=30).menu("Run to End").settle()
    returns, _, errors = (gridlab.picture(chart, "a.svg").decode() for chart in user.window.plots.charts)
    assert ("return, mean of 10 episodes" in returns, "mean of" in errors) == (True, False)


def test_legends_are_for_people_and_labels_for_scripts():
    comparison = gridlab.compare("random-walk", "td0 alpha=0.05", "mc visits=every alpha=1/n", seeds=1, episodes=2)
    assert [one.label for one in comparison.chart().series] == ["TD(0), α = 0.05", "Monte Carlo, every-visit, α = 1/n"]
    assert comparison.labels == ["td0 alpha=0.05", "mc visits=every alpha=1/n"]
    runs = [gridlab.run("random-walk", "td0", alpha=alpha, episodes=1) for alpha in (0.1, 1e-5)]
    written = "".join(words(gridlab.picture(runs, "a.svg")))  # Qt starts a new text at each Greek letter
    assert ("TD(0), α = 0.1" in written, "TD(0), α = 1e−5" in written) == (True, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strip": [8]}, "no sweep 8"),
        ({"strip": 3}, "like 0, 1, 2, last"),
        ({"strip": "1,x"}, "whole number"),
        ({"size": "1x2x3"}, "like 1920x1080"),
        ({"size": 10**6}, "to 8,000"),
        ({"digits": -1}, "digits must be"),
    ],
)
def test_wrong_options_are_named(sweeps, options, message):
    with pytest.raises(gridlab.Error, match=message):
        gridlab.picture(sweeps, "a.png", **options)
    assert not Path("a.png").exists()


@pytest.mark.parametrize("option", ["--size 500", "--strip 1"])
def test_an_option_without_its_figure_is_refused(option, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(f"run lecture value-iteration {option}".split())
    assert option.split()[0] in capsys.readouterr().err


def test_the_dialog_previews_and_keeps_what_was_typed(user):
    dialog = user.menu("Run to End").settle().menu("Export Picture…").dialog()
    user.until(lambda: not dialog.preview.pixmap().isNull())
    user.choose(dialog.which, "Strip of sweeps").type("Sweeps", "1, 99")
    user.until(lambda: "no sweep 99" in dialog.fault.text())
    user.type("Sweeps", "1, last")
    user.type("Title", "News")
    user.type("Decimals", "1")
    user.naming("").press("Export…", dialog)
    assert dialog.isVisible()
    user.naming("strip.svg").confirm()
    assert {"News", "Sweep 1", "Sweep 7", "0.7"} <= set(words(Path("strip.svg").read_bytes()))
