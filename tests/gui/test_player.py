import base64
import gzip
import json
import os
import re
from pathlib import Path

import pytest

import gridlab
from gridlab.cli import main
from gridlab.experiments import lessons
from gridlab.gui.player import page
from tests.gui.browser import PROGRAM, Browser

pytestmark = pytest.mark.usefixtures("qapp")
MARKUP = '</script><img src="x.png"> & {{data}}'


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if PROGRAM is None or os.name != "posix":
        pytest.skip("no Chromium or Chrome on PATH")
    started = Browser(tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


def corridor(name="b"):
    """a → b → end, and the last move pays 1."""
    moves = {"a": {"go": [(1, name, 0)]}, name: {"go": [(1, "end", 1)]}}
    return gridlab.MDP.from_function("a", moves.get)


def reels(text):
    packed = re.search(r'type="application/gzip">([^<]*)', text)[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))["reels"]


def labels(reel):
    return [still["label"] for still in reel["stills"]]


def test_stepping_shows_the_right_numbers_and_nothing_is_fetched(browser):
    with pytest.raises(SystemExit, match="0"):
        main(["run", "lecture", "value-iteration", "--order", "synchronous", "--html", "run.html"])

    def shown():
        return {text for text in browser.texts(".picture text") if text.startswith("0.")}

    browser.open("run.html")
    assert (browser.texts("#label"), shown(), browser.texts("#note")) == (["At the start"], set(), [""])
    # The goal's 1 travels a cell with each sweep, and shrinks by γ = 0.9.
    browser.keys("ArrowRight").click("#step").keys("ArrowRight")
    assert (browser.texts("#label"), shown()) == (["After sweep 3"], {"0.900", "0.810"})
    assert "← 0 + 0.9·0.9 = 0.81" in browser.texts(".words")[0]
    assert (browser.keys("ArrowLeft").texts("#label"), shown()) == (["After sweep 2"], {"0.900"})
    # 16 cells, of which 2 are terminals.
    assert browser.keys("u").texts("#label") == ["After backup 28"]
    assert browser.keys("ArrowRight", "u").texts("#label") == ["After sweep 2"]
    assert browser.click("#time", 0.99).texts("#label") == ["After sweep 7"]
    browser.keys("Home", "+", " ").until("document.querySelector('#play').textContent == 'Play'")
    assert browser.texts("#label") == ["After sweep 7"]
    asked = [event["request"]["url"] for event in browser.heard("Network.requestWillBeSent")]
    assert [url for url in asked if not url.startswith("data:")] == [Path("run.html").absolute().as_uri()]
    assert browser.heard("Runtime.exceptionThrown") + browser.heard("Log.entryAdded") == []


@pytest.mark.parametrize("world", ["lecture", "racing-car", "gambler"])
def test_a_term_lights_its_state_and_a_phone_needs_no_wider_page(browser, world):
    gridlab.animate(gridlab.start(world, "value-iteration").step("backup", 3), "run.html", unit="backup")
    browser.open("run.html").keys("End")
    assert browser.texts(".lit") == []
    lit, picture = browser.mouse("[data-box]").box(".lit"), browser.box(".picture")
    assert picture["left"] <= lit["left"] < lit["right"] <= picture["right"]
    assert browser.mouse("h1").texts(".lit") == []
    assert browser.open("run.html", 360, 700).keys("End").value("document.documentElement.scrollWidth") <= 360


def test_users_text_stays_text(browser):
    runs = {MARKUP: gridlab.run(corridor(MARKUP), "td0", episodes=1), "b": gridlab.run(corridor(), "mc", episodes=1)}
    gridlab.animate(runs, "run.html", title=MARKUP)
    browser.open("run.html").keys("End")
    assert browser.texts("h1, h2") == [MARKUP, MARKUP, "b"]
    assert ("<img" in browser.texts(".words")[0], browser.texts("img")) == (True, [])


def test_a_notebook_holds_several_players(browser):
    player = gridlab.animate(gridlab.run(corridor(), "td0", episodes=2))
    Path("book.html").write_text('<meta charset="utf-8">' + player._repr_html_() * 2, "utf-8")
    said = "[0, 1].map((k) => frames[k].document.querySelector('#label').textContent)"
    browser.open("book.html", ready=f"{said}.every(Boolean)").click("iframe", 0.99).keys("ArrowRight")
    assert browser.value(said) == ["After episode 1", "At the start"]


def test_monte_carlo_has_a_step_for_each_update():
    moves, episodes = reels(gridlab.animate(gridlab.run(corridor(), "mc", episodes=1)).html)
    assert labels(moves)[2:] == ["After move 2, update 1 of 2", "After move 2, update 2 of 2"]
    updated = {re.search(r"state (\w)", still["panes"][0][1])[1] for still in moves["stills"][2:]}
    assert (updated, moves["note"], episodes["note"]) == ({"a", "b"}, "", "")


def test_a_page_ends_where_the_run_stands():
    moves, episodes = reels(gridlab.animate(gridlab.start(corridor(), "td0").step("move", 3)).html)
    assert labels(episodes) == ["At the start", "After episode 1", "During episode 2"]
    (by_move,), (by_episode,) = (reel["stills"][-1]["panes"] for reel in (moves, episodes))
    assert by_move[1:] == by_episode[1:]
    assert by_move[0][:2] == by_episode[0][:2]  # the sizes: by move, the picture has the return so far too


def test_a_long_run_says_what_is_left_out(monkeypatch):
    result = gridlab.run(corridor(), "td0", episodes=1000)
    moves, episodes = reels(whole := gridlab.animate(result).html)
    assert moves["note"] == "This page shows only the first 200 of 2,000 moves."
    assert episodes["note"] == "This page shows only 149 of 1,000 episodes."
    monkeypatch.setattr(page, "_MOST_BYTES", len(whole) // 2)
    moves, episodes = reels(gridlab.animate(result).html)
    assert f"only {len(episodes['stills']) - 1} of" in episodes["note"]
    assert (len(moves["stills"]) < 200, labels(episodes)[-1]) == (True, "After episode 1,000")


def test_only_a_page_of_its_own_is_replaced():
    result = gridlab.run(corridor(), "td0", episodes=1)
    Path("index.html").write_text("<!doctype html><p>My course")
    gridlab.animate(result, "run.html")
    gridlab.animate(result, "run.html")
    with pytest.raises(gridlab.Error, match=r"index\.html"):
        gridlab.animate(result, "index.html")
    assert Path("index.html").read_text("utf-8").endswith("My course")


@pytest.mark.parametrize("name", lessons())
def test_a_lessons_page_is_under_2_mb(name):
    setup = gridlab.load_setup(lessons()[name].path)
    runs = [gridlab.run(setup.world, one.algorithm, **one.settings) for one in setup.variants()[:4]]
    gridlab.animate(runs, "run.html", setup.view, setup.unit, title=setup.title)
    assert Path("run.html").stat().st_size < 2_000_000


def test_the_window_names_a_page_after_its_lesson(user):
    lesson = next(iter(lessons().values()))
    user.window.experiments.open(lesson.path)
    assert "Nothing has run" in user.settle().menu("Export Web Page…").message()
    user.keys("Right").settle().naming("lesson").menu("Export Web Page…")
    assert f"<h1>{lesson.title}</h1>" in Path("lesson.html").read_text("utf-8").replace("&#x27;", "'")
