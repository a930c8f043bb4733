"""What lies on top of the grid hides no number, and a run's pictures keep one size."""

import itertools

import pytest
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetricsF

import gridlab
from gridlab.gui.drawing import animation, glyphs
from gridlab.gui.drawing.pages import Style
from gridlab.gui.player.reels import reels
from tests.gui.test_explain_panel import plain
from tests.gui.user import pause


@pytest.mark.parametrize("view", ["Ctrl+1", "Ctrl+2", "Ctrl+3"])
@pytest.mark.parametrize("algorithm", ["value-iteration", "q-learning"])
def test_no_tag_hides_a_number(start, monkeypatch, algorithm, view):
    user = start("four-by-three").pick(algorithm).settle().keys("Right", "Right", view).settle().keys("U").settle()
    write, written, tags = glyphs.write, [], 0

    def watched(painter, box, text, *more):
        write(painter, box, text, *more)
        ink = QFontMetricsF(painter.font()).tightBoundingRect(text)
        ink.moveCenter(box.center())
        written.append((text, QRectF(box) if text.startswith(("r =", "r=", "×")) else ink))

    monkeypatch.setattr(glyphs, "write", watched)
    for _ in range(8):
        user.keys("Right").settle().grid.redraw()
        written.clear()
        user.grid.grab()
        for (text, tag), (other, box) in itertools.permutations(written, 2):
            if text.startswith(("r =", "r=", "×")):
                tags += 1
                assert not tag.intersects(box), (text, other)
    assert tags


@pytest.mark.parametrize(("cell", "arrow"), [((0, 3), (0, 0.39)), ((2, 2), (0.39, 0))])
def test_the_reward_leaves_the_explained_arrow_clear(start, monkeypatch, cell, arrow):
    user = start("lecture").menu("Run to End").settle().select(cell).settle()
    write, boxes = glyphs.write, {}
    monkeypatch.setattr(glyphs, "write", lambda *given: boxes.update({given[2]: given[1]}) or write(*given))
    user.grid.grab()
    at = user.grid.panels()[0]
    head = QRectF(0, 0, at.size * 0.12, at.size * 0.12)
    head.moveCenter(at.centre(*cell) + QPointF(*arrow) * at.size)
    assert not boxes["r = 0"].intersects(head)
    assert "×γ" in boxes


@pytest.mark.parametrize("world", ["lecture", "racing-car"])
def test_an_animations_frames_are_drawn_at_one_size(world, tmp_path, monkeypatch):
    sized, sizes = animation.sized_image, set()
    monkeypatch.setattr(
        animation, "sized_image", lambda size, *more, **named: sizes.add(size.toTuple()) or sized(size, *more, **named)
    )
    gridlab.animate(gridlab.run(world, "q-learning", episodes=20), tmp_path / "run.gif", frames=3)
    assert len(sizes) == 1


@pytest.mark.parametrize("world", ["lecture", "racing-car"])
def test_a_pages_pictures_have_one_size_and_its_heading_only_settings_in_use(world, tmp_path):
    result = gridlab.run(world, "q-learning", episodes=2)
    gridlab.animate(result, tmp_path / "run.html")
    assert "Q-learning, α = 0.1, ε = 0.1 · γ" in (tmp_path / "run.html").read_text("utf-8")
    pictures = [
        still.panes[0].picture for reel in reels([result._run], 1, "values", Style(), 3) for still in reel.stills
    ]
    assert len({(one.width, one.height) for one in pictures}) == 1


def test_a_page_has_no_route_before_the_run_begins():
    result = gridlab.run("cliff", "sarsa", episodes=1)
    stills = next(reel for reel in reels([result._run], 1, "values", Style(), 3) if len(reel.stills) == 2).stills
    assert ["route" in str(still.panes[0].picture) for still in stills] == [False, True]


def test_explain_names_its_colours_until_the_first_update(start):
    user = start().settle()
    assert "What a move pays." in plain(user.window.explain.details.text())
    assert "What a move pays." not in plain(user.keys("Right").settle().window.explain.details.text())


def test_the_unit_picker_has_room_for_its_words(start):
    user = start().pick("q-learning").settle()
    user.window.resize(900, 700)
    picker = user.keys("Right").settle().window.stage.transport.unit
    assert picker.width() >= picker.fontMetrics().horizontalAdvance("by episode") + 24


def test_the_columns_are_as_wide_after_a_presentation_as_before(start):
    user = start().settle()
    left = user.window.panels.left
    before = left.width()
    for _ in range(2):
        user.window.viewing.presentation.toggle()
        pause(100)
    assert left.width() == before
