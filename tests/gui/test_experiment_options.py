"""Rules, changes and medians in the experiment's dialog, and a set-up's changes in the grid."""

import gridlab
from gridlab.gui.dialogs.experiment import ExperimentDialog
from gridlab.gui.engine.lab import Lab


def test_options_are_folded_away_until_asked_for(start, tmp_path):
    user = start("cliff").pick("sarsa")
    dialog = user.menu("Experiment…").dialog()
    assert not dialog.options.changes.isVisible()
    user.press("▸ More options", dialog)
    for name, text in {"Seeds": 2, "Episodes": 4, "Settings for all": "slip=0,0.1", "Also on": "windy"}.items():
        user.type(name, text)
    user.type("Changes", "episode=2 9,99=#")
    user.press("Run Experiment", dialog)
    assert "not within" in dialog.fault.text()
    user.type("Changes", "episode=2 0,0=#")
    user.press("Keep each seed, to export", dialog).press("Run Experiment", dialog).until(lambda: not dialog.running)
    assert dialog.chart.chart.marks == (("the world changes", 2),)
    user.naming(tmp_path / "seeds.csv").press("Export Seeds…", dialog)
    assert (tmp_path / "seeds.csv").read_text().startswith("run,metric,unit,index,seed,value,world,slip\n")
    user.choose(dialog.variant, "SARSA, windy, slip = 0.1").press("Open in the Grid", dialog)
    assert user.world == gridlab.load("windy").replace(slip=0.1)
    user.window.workspace.move(Lab.play, True)
    assert user.frame.shots[0].world.walls[0, 0]


def test_a_blanked_mean_offers_medians(start):
    setup = gridlab.Setup("cliff", "sarsa alpha=0.5", {"episodes": 300}, seeds=15, metric="greedy_value")
    user = start(setup)
    dialog = user.dialog()
    user.until(lambda: not dialog.running).press("Run Again with Medians", dialog).until(lambda: not dialog.running)
    assert "median of 15 seeds" in dialog.chart.chart.title
    assert not dialog.offer.isVisible()


def test_the_grid_plays_a_change_and_rewinds_across_it(start):
    user = start(gridlab.Setup("blocking-maze", "dyna-q", {"steps": 300}, changes="move=100 3,8=#", show="run"))
    assert user.frame.changes == "The world will change after move 100."
    user.window.workspace.move(Lab.play, True)
    assert user.frame.changes == "The world changed after move 100."
    assert user.grid.world.walls[3, 8]
    assert not user.window.document.modified
    user.window.workspace.move(Lab.go_to_step, 50)
    assert not user.settle().grid.world.walls[3, 8]
    user.window.files.replace(gridlab.load("cliff"))
    assert not user.frame.changes


def test_a_fault_stays_while_the_seeds_come_in(start):
    user = start("cliff").pick("sarsa")
    dialog = user.menu("Experiment…").dialog()
    user.type("Seeds", 2)
    user.press("Run Experiment", dialog).type("Settings for all", "nonsense")
    user.press("Save Set-up…", dialog).until(lambda: not dialog.running)
    assert "like init=0.5" in dialog.fault.text()


def test_a_set_ups_plot_opens_after_the_window_and_so_in_front_of_it(start, monkeypatch):
    window_was_up, show = [], ExperimentDialog.show
    monkeypatch.setattr(ExperimentDialog, "show", lambda it: (window_was_up.append(it.parent().isVisible()), show(it)))
    user = start(gridlab.Setup("lecture", "sarsa", {"episodes": 2}, seeds=2))
    assert (window_was_up, user.window.experiments.shown.seeds) == ([True], 2)


def test_a_sweep_keeps_the_metric_that_was_shown(start):
    user = start(gridlab.Setup("lecture", "sarsa", {"episodes": 3}, seeds=2, metric="regret"))
    dialog = user.dialog()
    user.until(lambda: not dialog.running).type("Settings for all", "alpha=0.1:0.9:0.1")
    user.press("Run Experiment", dialog).until(lambda: not dialog.running)
    assert dialog.plots.currentText() == "Regret against α"
    user.choose(dialog.plots, "Return").press("Run Experiment", dialog).until(lambda: not dialog.running)
    assert dialog.plots.currentText() == "Return"


def test_a_note_says_which_rule_a_change_has_set(start):
    user = start(gridlab.Setup("lecture", "sarsa", {"episodes": 4}, changes="episode=2 slip=0.3", show="run"))
    assert user.window.notes.texts[0] == "The world will change after episode 2."
    note = user.menu("Run to End").settle().window.notes.texts[0]
    assert note == "The world changed after episode 2. Slip is now 0.3, and began as 0."


def test_a_set_ups_gamma_does_not_overrule_the_next_world(start):
    user = start(gridlab.Setup("cliff", ["value-iteration", "sarsa"], {"gamma": 0.5}, show="run"))
    assert [shot.mdp.gamma for shot in user.frame.shots] == [0.5, 0.5]
    user.window.files.open("lecture")
    assert [shot.mdp.gamma for shot in user.frame.shots] == [0.9, 0.9]


def test_an_edited_experiment_keeps_its_plot_outlasts_painting_and_is_saved(start):
    keys = {"seeds": 2, "metric": "policy_value", "y_range": (0, 2), "levels": {"mine": 0.5}}
    gridlab.save_setup(gridlab.Setup("lecture", "sarsa", {"episodes": 3}, **keys), "paper.toml")
    user = start("paper.toml")
    dialog = user.dialog()
    user.until(lambda: not dialog.running)
    assert not user.window.isWindowModified()
    dialog.runs.appendPlainText("double-q")
    user.press("Run Experiment", dialog).until(lambda: not dialog.running)
    assert (dialog.chart.chart.y_range, dialog.chart.chart.levels[-1]) == ((0, 2), ("mine", 0.5))
    assert user.window.isWindowModified()

    dialog.reject()
    user.focus()
    user.drag((0, 1))
    user.keys("Ctrl+K").dialog().reject()
    assert not user.menu("Save").window.isWindowModified()
    saved = gridlab.load_setup("paper.toml")
    assert (saved.runs, saved.metric, saved.y_range) == (("sarsa", "double-q"), "policy_value", (0, 2))
    assert saved.world.walls[0, 1]


def test_a_plot_that_does_not_suit_the_new_runs_goes(start):
    user = start(gridlab.Setup("lecture", "sarsa alpha=0.1,0.2", {"episodes": 3}, seeds=2, plot="study"))
    dialog = user.dialog()
    user.until(lambda: not dialog.running)
    dialog.runs.setPlainText("q-learning")
    user.press("Run Experiment", dialog).until(lambda: not dialog.running)
    assert (dialog.fault.text(), dialog.comparison.setup.plot) == ("", "curves")
