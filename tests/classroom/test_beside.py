import tomllib
from pathlib import Path

import numpy as np
import pytest

from gridlab.classroom import starter
from gridlab.classroom.beside import mirror_of
from gridlab.engine.process import Moment
from gridlab.engine.task import Task
from gridlab.errors import Error
from gridlab.formats.sources import load
from gridlab.own.algorithm import load_algorithms
from gridlab.problems.grid.tile import Tile
from gridlab.problems.grid.world import World
from gridlab.runs.choice import Choice
from gridlab.runs.run import Run
from tests.classroom.solutions import BEST_NEXT, solved

SAMPLES = Path(__file__).parent / "samples"
ARROWS = "→ → → .\n↑ . ↑ .\n↑ ← ↑ ←"
TILES = {"A": Tile(10, terminal=True), "B": Tile(-10, terminal=True)}
LEAVING = World.from_map(
    ". . . A\n. # . B\nS . . .", TILES, gamma=0.8, slip=0.2, step_reward=-1, pay="leave", policy=ARROWS
)
CORRIDOR = World.from_map("S . . A", {"A": TILES["A"]}, gamma=0.5, step_reward=-1, policy="→ → → .")
SPARSE = World.from_map(
    "S . . .\n. # - .\n. # . .\n. . . +",
    {"+": Tile(1, terminal=True), "-": Tile(-1, terminal=True)},
    gamma=0.9,
    slip=0.2,
)
"""Far from the goal, the first numbers that a learner stores are below any rounding of the large ones."""
TD = """
import random

def td0(env, alpha=0.5):
    V = dict.fromkeys(env.states, 0.0)
    for episode in range(200):
        s, over, moves = env.reset(), False, []
        while not over:
            s2, r, ended, cut = env.step(random.choices(*zip(*env.policy(s).items()))[0])
            moves.append((s, r, s2))
            {during}
            s, over = s2, ended or cut
        {after}
        yield V
"""
STEP = "V[s] += alpha * (r + env.gamma * V[s2] - V[s])"


def compared(path, world=LEAVING, **settings):
    algorithm = load_algorithms(path)[0]
    choice = Choice(algorithm, settings)
    mirror = mirror_of(task := Task(world), choice)
    theirs, built_in = Run(task, *choice), Run(task, *mirror.choice)
    theirs.process.follow(mirror.process)
    return mirror, theirs, built_in


def written(tmp_path, text, name="mine.py"):
    (tmp_path / name).write_text(text, "utf-8")
    return tmp_path / name


def few(path):
    return {"episodes": 100} if load_algorithms(path)[0].learns else {}


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*--*")), ids=lambda path: path.name)
def test_right_code_is_never_stopped_and_its_mirror_keeps_step(path):
    mirror, theirs, built_in = compared(path, **few(path))
    assert mirror.difference is None
    assert "does not pass" not in " ".join(mirror.remarks)
    if not mirror.remarks:
        built_in.advance(Moment(iteration=20 if theirs.algorithm.learns else 3))
        theirs.advance(Moment(built_in.now.step) if theirs.algorithm.learns else Moment(iteration=3))
        theirs.process.close()
        deciding = theirs.task.mdp.deciding
        assert np.allclose(theirs.process.values[deciding], built_in.process.values[deciding], atol=1e-3)


@pytest.mark.parametrize(
    ("during", "after"),
    [
        (STEP.replace("alpha", "alpha / (1 + episode)"), ""),
        (STEP.replace("alpha", "alpha * (episode + 1) / (episode + 2)"), ""),
        (STEP.replace("alpha", "[0.5, 0.25][episode > 3]"), ""),
        ("", f"for s, r, s2 in moves: {STEP}"),
        ("", f"for s, r, s2 in moves[::-1]: {STEP}"),
        ("", "W = dict(V)\n        for s, r, s2 in moves: " + STEP.replace("V[s2]", "W[s2]")),
    ],
)
def test_schedules_and_orders_are_no_mistakes(tmp_path, during, after):
    assert compared(written(tmp_path, TD.format(during=during, after=after)))[0].difference is None


def test_a_cut_taken_for_an_end_is_a_remark(tmp_path):
    step = STEP.replace("V[s2]", "V[s2] * (not cut)")
    mirror = compared(written(tmp_path, TD.format(during=step, after="")), CORRIDOR, max_episode_steps=2)[0]
    assert mirror.difference is None
    mirror = compared(tmp_path / "mine.py", max_episode_steps=4)[0]
    assert mirror.difference is None
    assert "is cut short" in mirror.remarks[0]


@pytest.mark.parametrize(
    ("during", "move", "cell", "theirs", "textbook"),
    [
        # Episode 1 leaves −0.5, −0.5 and 5. Move 4 has the target −1 + 0.5·(−0.5).
        (STEP.replace("env.gamma * ", ""), 4, 0, -1.0, -0.875),
        (STEP.replace(" - V[s]", ""), 4, 0, -1.125, -0.875),
        (STEP.replace("r + env.gamma * V[s2]", "env.gamma * (r + V[s2])"), 1, 0, -0.25, -0.5),
        (f"if not ended: {STEP}", 3, 2, 0, 5),
        ("pass", 1, 0, 0, -0.5),
    ],
)
def test_a_wrong_update_is_found_where_arithmetic_puts_it(tmp_path, during, move, cell, theirs, textbook):
    mirror, *runs = compared(written(tmp_path, TD.format(during=during, after="")), CORRIDOR)
    wrong = mirror.difference
    assert (wrong.moments[0].step, wrong.state, wrong.theirs, wrong.textbook) == (move, cell, theirs, textbook)
    for run, moment, number in zip(runs, wrong.moments, (theirs, textbook), strict=True):
        run.advance(moment)
        run.process.close()
        assert run.process.values[cell] == number


@pytest.mark.parametrize("seed", range(4))
def test_a_tiny_number_of_later_on_does_not_make_an_early_update_wrong(tmp_path, seed):
    slip = solved("q-learning", {f"{BEST_NEXT} - Q[s, a])": f"{BEST_NEXT}) - Q[s, a]"})
    mirror, *runs = compared(written(tmp_path, slip), SPARSE, seed=seed)
    wrong = mirror.difference
    # The slip drops (1 − α)·old, so it is right until an entry that is not 0 is updated.
    for run in runs:
        run.advance(Moment(wrong.moments[0].step - 1))
    before, textbook_before = (run.process.memory["Q"][np.flatnonzero(SPARSE.compile().deciding)] for run in runs)
    assert before == pytest.approx(textbook_before, abs=2e-6)
    old = runs[0].process.memory["Q"][wrong.state, wrong.action]
    assert wrong.textbook - wrong.theirs == pytest.approx(0.9 * old, abs=2e-6)
    assert abs(old) > 2e-6
    for run, number in zip(runs, (wrong.theirs, wrong.textbook), strict=True):
        run.advance(wrong.moments[0])
        run.process.close()
        assert run.process.memory["Q"][wrong.state, wrong.action] == pytest.approx(number, rel=1e-6, abs=0)


@pytest.mark.parametrize("seed", range(4))
def test_right_code_whose_numbers_stay_tiny_is_the_textbooks(tmp_path, seed):
    mirror = compared(written(tmp_path, solved("q-learning")), SPARSE, seed=seed, episodes=25)[0]
    assert mirror.headline == "Every update is the textbook's in the first 25 episodes."


def test_a_planner_is_stopped_at_its_first_wrong_backup_and_not_at_its_wildest(tmp_path):
    slip = {"p * (r + env.gamma * V[t])": "p * r + env.gamma * V[t]"}
    mirror = compared(written(tmp_path, solved("value-iteration", slip)), SPARSE)[0]
    # Sweep 1 leaves 0.8 beside the goal. From (1, 3), down is 0.8·0.9·0.8 − 0.1. The slip has 0.9·0.8 for right.
    assert mirror.headline == "First wrong update: sweep 2."
    assert mirror.remarks[0] == "Your V(1,3) is 0.72. The textbook's is 0.476."


def test_a_planner_that_sweeps_backward_is_not_blamed_for_its_order(tmp_path):
    changes = {"for s in env.states:": "for s in reversed(env.states):", "env.gamma * V[t]": "V[t]"}
    mirror = compared(written(tmp_path, solved("value-iteration", changes)), CORRIDOR)[0]
    # It has 8, 9 and 10. Read old or new, V(0,1) leads to −1 or to −1 + 0.5·9.
    assert (mirror.difference.state, mirror.difference.theirs) == (0, 8)
    changes["env.gamma * V[t]"] = "(env.gamma if s[1] == 0 else 1) * V[t]"
    mirror = compared(written(tmp_path, solved("value-iteration", changes)), CORRIDOR)[0]
    assert "V(0,1) is 9. From your own values, a right backup gives at most 4, in any order" in mirror.remarks[0]


@pytest.mark.parametrize("name", ["mc", "td0", "sarsa", "q-learning", "value-iteration"])
def test_a_starter_stops_at_the_first_update_that_it_leaves_out(tmp_path, name):
    wrong = compared(written(tmp_path, starter(name)))[0].difference
    assert (wrong.theirs, wrong.textbook != 0) == (0, True)


def mistakes():
    listed = tomllib.loads((SAMPLES / "wrong.toml").read_text("utf-8"))["wrong"]
    return [one for one in listed if one["topic"] in ("target", "step", "entry")]


@pytest.mark.parametrize("mistake", mistakes(), ids=lambda one: f"{one['sample']}: {one['cause']}")
def test_a_mistake_is_placed_where_it_parts_from_the_right_code(tmp_path, mistake):
    """With one seed the right code makes the same moves, until their tables differ."""
    right = SAMPLES / mistake["sample"]
    path = written(tmp_path, right.read_text("utf-8").replace(mistake["old"], mistake["new"]), right.name)
    mirror, theirs, _ = compared(path, **few(path))
    model, level = Run(theirs.task, load_algorithms(right)[0], few(path)), 0 if theirs.algorithm.learns else 1
    parted = None
    for index in range(1, 1500):
        for run in (theirs, model):
            run.advance(Moment(iteration=index) if level else Moment(index))
        one, other = (run.process.memory.get("Q", run.process.values) for run in (theirs, model))
        if one.shape != other.shape or not np.allclose(one, other, atol=1e-4) or theirs.stopped:
            parted = index
            break
    if (wrong := mirror.difference) and "First" in mirror.headline and "tables" not in mirror.remarks[0]:
        theirs.aim(wrong.moments[0])
        theirs.advance(wrong.moments[0])
        table = theirs.process.memory["Q"][:, wrong.action] if wrong.action >= 0 else theirs.process.values
        assert table[wrong.state] == pytest.approx(wrong.theirs, rel=1e-6, abs=0, nan_ok=True)
    for run in (theirs, model):
        run.process.close()
    if mirror.headline.startswith("First wrong update:"):
        assert mirror.difference.moments[0][level] == parted
    elif mirror.difference:
        assert mirror.difference.moments[0][level] >= parted
    else:
        assert "does not pass" in " ".join(mirror.remarks)


def test_code_that_fails_at_once_is_refused_with_its_error(tmp_path):
    with pytest.raises(Error, match="line 2: ZeroDivisionError"):
        compared(written(tmp_path, "def value_iteration(env):\n    return 1 / 0\n"), load("lecture"))
