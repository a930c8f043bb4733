import re

import pytest

import gridlab
from gridlab import Tile, World
from gridlab.classroom import starter, worksheet
from gridlab.engine.process import Moment
from gridlab.engine.task import Task
from gridlab.own.algorithm import load_algorithm
from gridlab.runs.run import Run
from tests.classroom.solutions import saved

EPISODE = "episode,step,row,col,action,reward,next_row,next_col,end\n" + "".join(
    f"0,{step},0,{3 + step},right,{int(step == 2)},0,{4 + step},{'terminal' * (step == 2)}\n" for step in range(3)
)


def run_of(world, algorithm, **settings):
    return Run(Task(gridlab.load(world)), algorithm, settings)


def test_the_key_has_the_lectures_sweeps_and_the_exercise_does_not():
    run = run_of("lecture", "policy-evaluation")
    run.advance(Moment(step=5))
    sheet = worksheet(run)
    key, exercise = sheet.markdown(key=True), sheet.markdown(key=False)
    assert "| **0** | 0 | 0 | −1 | **0.81** |" in key
    assert "V(0,3) ← 0 + 0.9·0.9 = 0.81" in key
    assert "| **3** | ↓ | ↓ | → | +1 |" in exercise
    assert "| **2** | 0 | 0 | = | = |" in exercise.partition("Sweep 3")[2]
    assert "0.81" not in exercise + sheet.html(key=False)
    assert run.now.step == 5


def test_an_improvement_is_drawn_as_arrows():
    key = worksheet(run_of("lecture", "policy-improvement")).markdown(key=True)
    assert "| **2** | ↓ | **→** | ↓ | ↓ |" in key.partition("improve π")[2]


def test_a_learners_sheet_lists_its_episodes():
    sheet = worksheet(run_of("random-walk", "td0", replay=EPISODE, init=0.5))
    assert "| 3 | 1 | E | right | 1 | (0, 6) | terminal |" in sheet.markdown(key=False)
    assert "0.55" not in sheet.markdown(key=False)
    assert "V(E) ← 0.5 + 0.1·[1 + 1·0 − 0.5] = 0.55" in sheet.markdown(key=True)


def test_an_exercise_in_which_nothing_changes_comes_with_advice():
    assert "No estimate changes" in worksheet(run_of("dyna-maze", "q-learning"), 3, keep_start=True).advice


def test_an_exercise_that_reaches_no_reward_comes_with_advice():
    assert "start anywhere" in worksheet(run_of("dyna-maze", "sarsa")).advice
    assert not worksheet(run_of("lecture", "sarsa")).advice


@pytest.mark.parametrize("algorithm", ["value-iteration", "q-learning", "model-based"])
def test_an_exercise_says_how_many_decimals_to_give(algorithm):
    assert "to four decimals" in worksheet(run_of("lecture", algorithm)).markdown()


def test_a_key_names_each_action_once():
    key = worksheet(run_of("lecture", "q-learning")).markdown(key=True)
    assert re.search(r"\| Q\(\d,\d,↑\) = [\d.]+; Q\(\d,\d,→\) = ", key)


@pytest.mark.parametrize("algorithm", ["value-iteration", "policy-iteration", "td0", "mc", "sarsa", "q-learning"])
def test_the_arithmetic_of_a_key_holds(algorithm):
    key = worksheet(run_of("four-by-three", algorithm, gamma=0.9, init="random"), 4).markdown(key=True)
    sums = re.findall(r"[VQ]\(\d,\d\S*\) ← ([^|=]+) = (\S+) \|", key)
    assert len(sums) >= 4
    for left, right in sums:
        python = f"{left} - ({right})".translate(str.maketrans("−·[]", "-*()"))
        assert eval(python) == pytest.approx(0, abs=3e-4)


def test_users_text_stays_text():
    world = World.from_map("S <i>|", {"<i>|": Tile(1, terminal=True)}, name="<b>*A*\n[x](y) & co")
    sheet = worksheet(run_of(world, "value-iteration"))
    assert not re.search("<[bi]>[*|]", sheet.html(key=True))
    assert r"\<b\>\*A\* [x\](y) \& co" in sheet.markdown(key=True)
    assert r"| S | \<i\>\| |" in sheet.markdown(key=True)


def test_what_cannot_be_printed_is_refused(tmp_path):
    for run, count, message in [
        (run_of(World.empty(15, 15), "value-iteration"), None, "limit is 200 cells"),
        (run_of("lecture", "value-iteration"), 0, "from 1 to 20 sweeps"),
        (run_of("lecture", "value-iteration", sweeps=0), None, "no sweep"),
        (run_of(World.empty(3, 3), "mc", max_episode_steps=500), None, "max_episode_steps"),
        (run_of("lecture", load_algorithm(saved(tmp_path, starter("td0")))), None, "built-in"),
    ]:
        with pytest.raises(gridlab.Error, match=message):
            worksheet(run, count)


@pytest.mark.parametrize("name", ["mc", "mc-control", "off-policy-mc", "off-policy-mc-control"])
def test_a_monte_carlo_sheet_says_which_visits_count(name):
    assert re.search(r"Visits: (first|every)\.", worksheet(run_of("random-walk", name)).markdown())


def test_a_sheet_that_never_improves_its_policy_says_how_to_get_there():
    assert "(--evaluation-sweeps) to 2" in worksheet(run_of("four-by-three", "policy-iteration")).advice
    cured = worksheet(run_of("four-by-three", "policy-iteration", evaluation_sweeps=2))
    assert (cured.advice, "improve π" in cured.markdown()) == ("", True)
