import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QComboBox, QLineEdit, QWidget

import gridlab
from tests.algorithms.cases import taken
from tests.gui.user import LEFT

LECTURE = [[0.9**5, 0.9**4, 0.729, 0.81], [0.9**4, 0.729, 0, 0.9], [0.729, 0.81, 0.9, 1], [0.81, 0.9, 1, 0]]


def test_it_opens_on_the_lecture_and_space_solves_it(user):
    assert user.window.findChild(QWidget, "grid") is user.grid
    assert user.window.editor.brush.kind == "wall"
    assert user.window.stage.transport.unit.currentText() == "by sweep"
    user.keys(*["]"] * 6, "Space")
    assert np.allclose(user.values, LECTURE)
    assert "Stopped after 7 sweeps" in user.window.notes.texts[0]


def test_stepping_and_stepping_back_by_sweep(user):
    assert np.count_nonzero(user.keys("Right").values) == 2
    assert user.keys("Right", "Right").values[0, 3] == pytest.approx(0.81)
    assert user.window.status.run.text().startswith("sweep 3 · largest change 0.81")
    assert user.keys("Left").values[0, 3] == 0
    assert (user.frame.position, user.frame.horizon) == (2, 3)
    assert not user.menu("Reset").values.any()


def test_the_timeline_rewinds(user):
    user.menu("Run to End").settle()
    timeline = user.window.stage.transport.timeline
    QTest.keyClick(timeline, Qt.Key.Key_Home)
    assert not user.values.any()
    QTest.keyClick(timeline, Qt.Key.Key_End)
    assert np.allclose(user.values, LECTURE)


def test_a_backup_is_one_cell_and_a_round_is_evaluation_and_improvement(user):
    user.pick("policy-iteration").settle().choose(user.window.stage.transport.unit, "by backup")
    user.keys("Right", "Right", "Right")
    assert user.values[0].tolist() == [0, 0, -1, 0]
    user.choose(user.window.stage.transport.unit, "by round").keys("Right")
    assert user.frame.shots[0].policy[2].tolist() == [0, 1, 0, 0]  # (0, 2) turns away from the trap


def test_painting_keeps_the_values_and_they_adapt(user):
    user.keys(*["]"] * 6).menu("Run to End").settle()
    user.drag((3, 2)).settle()
    assert user.frame.position > 7
    assert user.values[3, 1] == pytest.approx(0.729)
    assert np.isnan(user.values[3, 2])


def test_rewinding_past_an_edit_shows_the_world_as_it_was(user):
    user.keys("Right", "Right").settle().drag((0, 0)).keys("Right").settle()
    after = user.values
    user.keys("Left", "Left").settle()
    assert user.grid.world.name_at(0, 0) == "."
    assert np.array_equal(user.keys("Right", "Right").values, after, equal_nan=True)
    assert user.grid.world.name_at(0, 0) == "#"


def test_the_exact_solution_follows_the_brush_and_the_sliders(user):
    assert np.allclose(user.press("Exact").values, LECTURE)
    assert user.drag((3, 2)).values[3, 1] == pytest.approx(0.729)
    slider = user.window.rules.sliders["gamma"]
    QTest.mousePress(slider, LEFT, pos=QPoint(int(slider.width() * 0.87), slider.height() // 2))
    QTest.mouseMove(slider, QPoint(slider.width() // 2, slider.height() // 2))
    assert 0.4 < user.world.gamma < 0.6
    assert user.values[1, 3] == pytest.approx(user.world.gamma)
    QTest.mouseRelease(slider, LEFT, pos=QPoint(slider.width() // 2, slider.height() // 2))
    assert user.keys("Ctrl+Z").world.gamma == 0.9


@pytest.mark.parametrize("name", gridlab.algorithm_names())
def test_the_window_gives_the_same_result_as_the_api(start, name):
    user = start("four-by-three").pick(name)
    settings = taken(name, episodes=30, m=1)
    user.set(**settings).keys("Right", "Right", "Left").settle()
    assert user.window.explain.explanation.working
    user.menu("Run to End")
    assert np.array_equal(user.values, gridlab.run("four-by-three", name, **settings).values, equal_nan=True)
    for key in "123456":
        assert not user.keys(f"Ctrl+{key}").settle().grid.grab().isNull()


def test_explain_shows_the_arithmetic_of_the_selected_cell(start):
    user = start(gridlab.load("four-by-three").replace(gamma=0.9, step_reward=0)).set(order="synchronous")
    user.keys("Right", "Right", "Right").select((0, 2)).settle()
    told = user.window.explain.explanation
    assert told.working == ["V(0,2) ← 0.8·[0 + 0.9·1] + 0.1·[0 + 0.9·0.72] + 0.1·[0 + 0.9·0] = 0.7848"]
    assert "<b>0.7848</b>" in user.window.explain.page.text()
    assert set(told.read) == {1, 2, 3, 6}


def test_a_cell_is_explained_long_after_its_update(start):
    user = start(gridlab.World.empty(100, 100).paint((0, 0), gridlab.Tile(reward=1, terminal=True)))
    user.keys("Right", "Shift+Right", "Shift+Right", "Shift+Right").settle()
    assert user.window.explain.explanation.working == ["V(0,2) ← 0 + 0.9·1 = 0.9"]


def test_arrows_know_no_more_than_the_values(user):
    assert user.frame.shots[0].policy[0].tolist() == [0.25] * 4


def test_a_selected_cell_shows_its_targets(start):
    user = start("random-walk").pick("mc").set(episodes=400).menu("Run to End").select((0, 3))
    story = user.frame.story
    assert (story.count, set(story.targets), story.truth) == (400, {0, 1}, pytest.approx(0.5))
    assert story.mean == pytest.approx(user.values[0, 3])
    assert user.window.plots.charts[1].series[0].y.sum() == 400


def test_driving_teaches_the_algorithm(start):
    user = start("random-walk").pick("td0").set(alpha=0.5).press("Drive")
    user.keys("Right", "Right", "Right", "Right", "Right")
    assert user.values[0].tolist() == [0, 0, 0, 0, 0.25, 0.5, 0]
    user.keys("Up")
    assert "no action up" in user.window.stage.toast.words.text()


def test_slip_can_be_edited_away_under_a_trail(start):
    user = start(gridlab.load("cliff").replace(slip=1, actions=["left", "right"])).pick("td0").settle()
    user.choose(user.window.stage.transport.unit, "by move").keys("Right", "Right").settle()
    user.type(user.window.rules.entries["slip"], 0).settle().grid.repaint()
    assert len(user.frame.shots[0].trail) == 2


def test_a_typed_episode_is_replayed(start):
    user = start("random-walk").pick("mc").menu("Replay Transitions…")
    user.dialog().editor.insertPlainText("1,1,0,4,right,0,0,5,\n1,2,0,9,right,1,0,6,terminal")
    user.dialog().ok.click()
    assert "line 3" in user.dialog().fault.text()
    user.dialog().editor.setPlainText(user.dialog().editor.toPlainText().replace("0,9", "0,5"))
    assert user.confirm().menu("Run to End").values[0].tolist() == [0, 0, 0, 0, 1, 1, 0]


def test_a_diagnosis_comes_before_play_and_has_a_cure(user):
    user.pick("mc").settle()
    assert "never finishes" in user.window.notes.texts[0]
    user.press("Use the uniform policy").settle()
    assert user.window.notes.texts == []


def test_a_behaviour_that_misses_the_target_is_refused_and_cured(user):
    user.pick("off-policy-td").keys("H").drag((0, 3)).settle()
    user.press("↓", user.window.toolbox).drag((0, 3)).settle()
    assert "never goes down in (0, 3)" in user.window.notes.texts[0]
    assert user.keys("Right").frame.position == 0
    assert user.press("Act evenly there").keys("Right").frame.position == 1


def test_a_wrong_setting_is_named_and_changes_nothing(user):
    user.pick("td0").set(alpha=7)
    assert "alpha must be" in user.window.algorithms.fault.text()
    assert user.window.algorithms.fields["alpha"].text() == "0.1"


def test_side_by_side_predictors_see_the_same_episodes(start):
    user = start("random-walk").pick("td0").press("+ Side by side").pick("mc").keys("Right", "Right", "Right")
    one, other = user.frame.shots
    assert np.array_equal(one.extras["visits"], other.extras["visits"])
    assert one.extras["visits"].sum() >= 9
    assert user.frame.captions[1].startswith("Monte Carlo")
    assert len(user.grid.panels()) == 2
    assert len(user.press("Remove").frame.shots) == 1


def test_a_stray_enter_paints_nothing_and_escape_works_anywhere(user):
    user.select((0, 0)).keys("Return")
    user.window.algorithms.picker.setFocus()
    assert (user.keys("Esc").window.editor.selection, user.world.name_at(0, 0)) == (None, ".")


def test_the_colour_bar_spans_the_action_values(user):
    assert user.press("Exact").keys("Ctrl+2").frame.scale.low == -1


def test_play_at_the_end_gives_a_learner_more_episodes(start):
    user = start("random-walk").pick("td0").set(episodes=5).keys(*["]"] * 9).menu("Run to End").settle()
    assert user.keys("Space").frame.position == 10


def test_an_endless_run_can_be_paused_switched_and_closed(start):
    user = start("cliff").pick("q-learning").set(episodes=10**14).menu("Run to End")
    user.until(lambda: user.window.controller.frame.position > 1000)
    assert not user.keys("Space").frame.playing
    assert user.menu("Run to End").pick("value-iteration").frame.position == 0
    user.pick("sarsa").set(episodes=10**14).menu("Run to End").until(lambda: user.window.controller.frame.playing)


def test_a_large_world_is_solved_while_the_window_draws(start):
    user = start(gridlab.World.empty(316, 316, gamma=0.99).paint((0, 0), gridlab.Tile(reward=1, terminal=True)))
    assert user.menu("Run to End").values[315, 315] == pytest.approx(0.99**629)
    assert user.pixel(8, 8)[2] > user.pixel(8, 8)[0] + 80  # blue near the goal


def test_the_puzzle(start):
    user = start("puzzle")
    panel = user.window.stage.puzzle
    user.type(panel.entry, "125 340 678").menu("Run to End").settle()
    assert (user.frame.position, panel.value.text(), panel.solved.value()) == (17, "Value 0.81", 181_440)
    QTest.mouseClick(panel.tiles, LEFT, pos=panel.tiles.at.centre(0, 2).toPoint())
    assert panel.value.text() == "Value 0.9"
    user.press("Play the shortest way: 2 moves").until(lambda: panel.tiles.board == tuple(range(9)))
    user.type(panel.entry, "021345678")
    assert "unsolvable" in panel.remark.text()


def test_every_control_has_a_name_and_all_fits_a_laptop(user):
    user.pick("q-learning").settle()
    kinds = (QAbstractButton, QAbstractSlider, QComboBox, QLineEdit)
    shown = [one for kind in kinds for one in user.window.findChildren(kind) if one.isVisible()]
    assert len(shown) > 30
    assert [one for one in shown if not (one.accessibleName() or getattr(one, "text", str)())] == []
    for switch in ("Dark Theme", "Presentation"):
        user.menu(switch).settle()
        assert user.window.minimumSizeHint().width() <= 1366
        assert user.window.minimumSizeHint().height() <= 700


def test_a_selected_cell_is_plotted_for_every_run_side_by_side(start):
    user = start("random-walk").pick("td0").press("+ Side by side").pick("mc").menu("Run to End").select((0, 3))
    ends = [line.y[-1] for line in user.settle().window.plots.charts[0].series]
    assert ends == [shot.values[3] for shot in user.frame.shots]


def test_painted_arrows_take_effect(user):
    user.pick("policy-evaluation").set(policy="uniform").keys("P").drag((3, 1))
    assert user.menu("Run to End").values[3, 1] == pytest.approx(0.9)


def test_the_status_bar_has_each_runs_own_true_value(user):
    user.press("+ Side by side").set(gamma=0.5).select((1, 3)).settle()
    QTest.mouseMove(user.grid, user.grid.centre_of(1, 3).toPoint())
    assert "optimal 0.9 / 0.5" in user.window.status.cell.text()  # two moves from the goal
    assert "optimal 0.9 ·" in user.set(gamma="").settle().window.status.cell.text()


def test_the_puzzle_turns_to_the_board_of_a_term_that_is_followed(start):
    user = start("puzzle")
    panel, explain = user.window.stage.puzzle, user.window.explain
    user.type(panel.entry, "120 345 678").keys("Right", "Right").settle()
    link = next(k for k, term in enumerate(explain._numbers) if term.role == "next value")
    explain.page.linkActivated.emit(str(link))
    user.settle()
    assert (panel.entry.text(), panel.value.text()) == ("102 345 678", "Value 1")
    assert "←  1   best" in panel.moves.text()
