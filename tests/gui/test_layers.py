"""Worlds with keys and coins on the screen and in figures, and the card that says where actions lead."""

import itertools

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

import gridlab
from gridlab import Tile, World
from gridlab.explain.arithmetic import Number
from gridlab.gui.drawing import glyphs
from gridlab.gui.drawing.leads import lines_of
from gridlab.runs.layers import reachable_layers
from tests.gui.test_player import reels
from tests.gui.user import CONTROL, LEFT

TO_THE_KEY = ["Right", "Right", "Up", "Up", "Left", "Left"]
GOAL = Tile(reward=1, terminal=True)
COINS = World.from_map("c . c\n. S .\nc . G", {"c": Tile(reward=1, once=True), "G": GOAL})


def shown(user):
    return [at.layer for at in user.settle().grid.panels()]


def click(user, cell, layer):
    QTest.mouseClick(user.grid, LEFT, CONTROL, user.grid.centre_of(*cell, layer).toPoint())
    return user.settle()


def opened(start, tmp_path, world):
    gridlab.save(world, path := tmp_path / "world.toml")
    return start(str(path)).settle()


def test_only_layers_that_can_be_reached_count():
    tiles = {"a": Tile(key="a"), "b": Tile(key="b"), "D": Tile(door="a")}
    assert reachable_layers(World.from_map("S a D b", tiles).compile()) == (0, 1, 3)


def test_a_plain_world_has_no_strip(start):
    user = start("lecture").settle()
    assert (user.window.stage.layers.isVisible(), shown(user)) == (False, [0])


def test_one_cell_has_two_values(start):
    user = start("key-and-door").settle().keys("Ctrl+Right")
    assert shown(user) == [0, 1]
    assert user.frame.active_shot.route.words.startswith("Greedy route: 13 moves, collects red key")
    for layer, name, value in ((0, "nothing", 0.9**10), (1, "red key", 0.9**2)):
        assert click(user, (2, 2), layer).frame.look.state == 18 * layer + 14
        user.until(lambda name=name: f"(2, 2) with {name}" in user.window.status.cell.text())
        assert f"value {value:.4g}" in user.window.status.cell.text()
    user.press("nothing")
    assert (shown(user), user.frame.look.state) == ([0], 14)


def test_every_view_is_drawn_in_every_layer_side_by_side(start):
    user = start("key-and-door").pick("q-learning").press("+ Side by side").pick("sarsa").settle()
    user.keys(*["Right"] * 3).settle()
    for layer, name in enumerate(["nothing", "red key"]):
        user.press(name)
        for view in user.window.workspace.views:
            user.window.stage.views[view].trigger()
            assert shown(user) == [layer, layer]
            assert not user.grid.grab().isNull()
    user.press("All layers")
    assert shown(user) == [0, 1, 0, 1]
    QTest.mouseClick(user.grid, LEFT, CONTROL, user.grid.panels()[1].centre(2, 2).toPoint())
    assert (user.frame.look.active, user.frame.look.state) == (0, 18 + 14)


def test_the_layer_follows_the_agent_until_one_is_picked(start):
    user = start("key-and-door").pick("q-learning").settle().press("Follow the run").keys("Ctrl+D")
    for key in TO_THE_KEY:
        assert shown(user) == [0]
        user.keys(key)
    assert shown(user) == [1]
    user.grid.grab()
    user.press("nothing").keys("Right")
    assert shown(user) == [0]
    user.grid.grab()
    user.press("Follow the run").until(lambda: shown(user) == [1])


def test_a_finished_run_shows_the_explained_layer_or_else_its_numbers(start, tmp_path, monkeypatch):
    tiles = {"K": Tile(key="red"), "D": Tile(door="red"), "G": GOAL, "i": Tile(slip=0.5)}
    walls = [[row, 3, "right"] for row in (0, 1, 3)]
    world = World.from_map("K . . . . G\n. i i . . .\n. . i . D .\nS . . . . .", tiles, thin_walls=walls)
    user = opened(start, tmp_path, world).set(order="synchronous").press("Follow the run").menu("Run to End").settle()
    assert "(1, 0) with red key" in user.frame.explanation.heading
    assert shown(user) == [1]

    user.press("nothing").settle()
    write, written = glyphs.write, []
    monkeypatch.setattr(glyphs, "write", lambda *given: written.append(given[2]) or write(*given))
    user.grid.grab()
    tags = [float(number) for words, number in itertools.pairwise(written) if words == "with red key:"]
    assert sorted(tags) == pytest.approx(gridlab.solve(world).layer("red").values[1:3, 0], abs=1e-4)


def test_a_term_of_another_layer_can_be_pointed_at_and_followed(start):
    user = start("key-and-door").settle().keys("Ctrl+Right").settle().press("nothing").select((0, 1)).settle()
    explain = user.window.explain
    link = next(k for k, term in enumerate(explain._numbers) if (term.role, term.state) == ("next value", 18))
    explain.page.linkHovered.emit(str(link))
    assert user.grid.layers.shown == (1,)
    explain.page.linkHovered.emit("")
    assert shown(user) == [0]
    explain.page.linkActivated.emit(str(link))
    assert (shown(user), user.frame.look.state) == ([1], 18)
    user.window.stage.light(Number(0, "next value", 36))  # the end of an episode is in no layer
    assert shown(user) == [1]


def test_practice_turns_to_the_layer_of_its_question(start):
    user, layers = start("key-and-door").settle().press("nothing").keys("Ctrl+P"), set()
    practice = user.window.practice
    for _ in range(40):
        layer = user.until(lambda: practice.question).settle().window.practice.question.state // 18
        assert shown(user) == [layer]
        user.until(practice.cell.isVisible)
        if len(layers := layers | {layer}) == 2:
            break
        user.press("Show me").settle().press("Next update (Enter)")
    assert layers == {0, 1}


def test_tables_say_which_layer_they_hold(start, tmp_path):
    user = start("key-and-door").settle().keys("Ctrl+Right").settle().press("red key").keys("Ctrl+C")
    assert float(QGuiApplication.clipboard().text().splitlines()[2].split("\t")[2]) == pytest.approx(0.81)
    assert user.window.stage.toast.words.text() == "Copied the values with red key."
    user.naming(path := tmp_path / "policy.csv").menu("Export Policy…")
    assert "1,2,0.0,0.0,1.0,0.0" in path.read_text().splitlines()
    assert "with red key" in user.window.stage.toast.words.text()


def test_a_policy_is_evaluated_in_all_layers(start):
    user = start("key-and-door").settle().keys("Ctrl+Right").settle().press("Evaluate this policy")
    assert user.values[2, 0] == pytest.approx(0.9**12)


def test_start_values_are_typed_for_each_layer(start):
    user = start("key-and-door").press("▸ More settings").press("Table…")
    editor = user.dialog().editor
    draft = editor.toPlainText()
    editor.setPlainText(draft.replace('"2,2 with red key",0.0', '"2,2 with red key",7'))
    assert user.confirm().frame.active_shot.values[[14, 18 + 14]].tolist() == [0, 7]


def test_painting_away_the_key_takes_the_layers_with_it(start):
    user = start("key-and-door").settle().keys("Ctrl+Right")
    click(user, (2, 2), 1).drag((0, 4))
    assert shown(user) == [0, 1]
    user.drag((1, 2))  # the key is out of reach
    assert shown(user) == [0]
    user.keys("Ctrl+Z").settle().press("red key").drag((0, 0))
    user.grid.grab()
    assert (shown(user), user.frame.look.state, user.window.stage.layers.isVisible()) == ([0], 14, False)


def test_many_layers_are_picked_from_a_list(start, tmp_path):
    user = opened(start, tmp_path, COINS)
    strip = user.window.stage.layers
    assert (strip.picker.count(), strip.together.isVisible(), shown(user)) == (8, False, [0])
    user.choose(strip.picker, "coin (0, 0) and coin (2, 0)").press("Along a row")
    assert shown(user) == [0b101]
    assert user.window.plots.charts[0].x_label.endswith("with coin (0, 0) and coin (2, 0)")


def test_a_set_up_selects_a_state_by_its_words(start, tmp_path):
    (path := tmp_path / "setup.toml").write_text(
        'format = 1\nworld = "key-and-door"\nruns = ["q-learning"]\nshow = "run"\ncell = "2,4 with red key"\n'
    )
    assert start(str(path)).frame.look.state == 18 + 16


def test_labels_name_cells(start):
    user = start("random-walk").pick("td0").settle().press("Along a row").select((0, 3)).settle()
    user.until(lambda: user.window.status.cell.text().startswith("cell C (0, 3)"))
    assert user.window.plots.charts[0].x_words[1:6] == tuple("ABCDE")


def test_figures_show_the_layers_that_are_asked_for(start, tmp_path):
    def captions(subject, **options):
        text = gridlab.picture(subject, tmp_path / "figure.svg", **options).decode()
        return text.count("With nothing"), text.count("With red key")

    result = gridlab.run("key-and-door", "value-iteration")
    assert [captions(one) for one in (result, result.layer(), result.layer("red"))] == [(1, 1), (1, 0), (0, 1)]
    assert captions(result, strip=[1, 2, 3]) == (3, 3)
    assert captions(result.layer("red"), strip=[1, 2, 3]) == (0, 3)
    assert captions(gridlab.solve(COINS)) == (1, 0)
    for world in ("key-and-door", COINS):
        learned = gridlab.start(world, "q-learning").step("move", 12)
        gridlab.animate(learned, path := tmp_path / "run.gif", unit="move", frames=4)
        assert path.read_bytes().startswith(b"GIF")
        assert len(reels(gridlab.animate(learned).html)[0]["stills"]) == 13


def test_the_card_follows_the_rules():
    tiles = {"C": Tile(reward=-5, restart=True), "K": Tile(key="red"), "G": GOAL}
    mdp = World.from_map("S K #\nC . G", tiles, slip=0.2, step_reward=-1).compile()
    assert lines_of(mdp, 4)[0] == ("↑", "0.8", "(0, 1) with red key", "−1")
    assert set(lines_of(mdp, 4)[1:3]) == {
        ("", "0.1", "(1, 2), the end", "1"),
        ("", "0.1", "cliff (1, 0), then (0, 0)", "−5"),
    }
    assert lines_of(mdp, 0)[0] == ("↑", "0.9", "stays here", "−1")
    assert lines_of(mdp, 2) == lines_of(mdp, 5) == []
    assert lines_of(gridlab.load("jumps").compile(), 1) == [("any", "1", "(4, 1)", "10")]


def test_the_card_waits_for_the_pointer_to_rest_and_leaves_for_a_brush(start):
    user = start("four-by-three").settle()
    QTest.mouseMove(user.grid, user.grid.centre_of(2, 2).toPoint())
    before = user.grid.grab().toImage()
    assert user.grid.rested_on is None
    assert user.until(lambda: user.grid.rested_on).grid.rested_on[2] == 10
    assert user.grid.grab().toImage() != before
    assert user.drag((2, 2)).settle().grid.rested_on is None
    assert user.picture[2].split()[2] == "#"
