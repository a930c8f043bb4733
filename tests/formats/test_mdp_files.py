import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gridlab
from gridlab import MDP
from gridlab.cli import main
from gridlab.formats.sources import look_up
from gridlab.formats.world_file import write_world
from gridlab.problems.table import Table

CAR = """state,action,probability,next_state,reward
cool,slow,1,cool,1
cool,fast,1/2,cool,2
cool,fast,0.5,warm,2
warm,slow,50%,cool,1
warm,slow,.5,warm,1
warm,fast,1,overheated,-10
"""
TYPED = f"""# From the lecture
gamma = 0.5
transitions = '''
{CAR}# all
'''

[start]
cool = "1/4"
warm = 0.75

[policy]
cool = {{ slow = 0.25, fast = 0.75 }}  # bold
warm = "slow"

[layout]
cool = [0, 0]
warm = [1, 0.5]
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(text, name="car.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return name

    return write


def command(*words, status=0):
    with pytest.raises(SystemExit, match=str(status)):
        main(list(words))


def test_the_command_line_prints_states_by_name(file, capsys):
    command("run", file(CAR), "value-iteration", "--gamma=0.5", "--sweeps=2", "--order=synchronous", "--explain")
    out, err = capsys.readouterr()
    assert out == "state,value\ncool,2.75\nwarm,1.75\noverheated,0.0\n"
    assert "so terminal: 'overheated'" in err
    assert "state warm" in err or "state cool" in err


def test_exports_replace_their_own_kind_and_never_the_table(file, capsys):
    for _ in range(2):
        command("run", file(CAR), "sarsa", "--values=v.csv", "--q=q.csv", "--policy-table=p.csv", "--transitions=t.csv")
    for option in ("--values", "--q", "--transitions"):
        command("run", "lecture", "sarsa", option, file(CAR), status=2)
    command("solve", "lecture", "--values", file("state,value\ncool,3\nwarm,2\n", "mine.csv"), status=2)


@pytest.mark.parametrize(
    "text",
    [
        CAR.replace(",", "\t"),
        CAR.replace(",", ";").replace(".", ","),
        "Racing car\n\n" + CAR.replace("state,action,probability,next_state,reward", "S, A, P, S', R") + "\nA note\n",
        "".join(
            f"| {line.replace(',', ' | ')} |\n" for line in CAR.replace("\n", "\n---,---,---,---,---\n", 1).splitlines()
        ),
        CAR.replace(",", "  ").replace("-10", "−10"),
    ],
)
def test_a_table_as_people_type_it(file, text):
    assert_allclose(gridlab.solve(file(text), 0.5).values, [3.5, 2.5, 0])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.5,warm", "0.4,warm", "car.csv: In state cool, action 'fast': the probabilities add up to 0.9"),
        ("0.5,warm", "0.5,wram", "'wram' has no line.*Did you mean 'warm'"),
        ("0.5,warm", "0.5,warn", "Did you mean 'warm'"),
        ("warm,fast", "Warm,fast", "differ only in case"),
        ("cool,slow", "cool.,slow", "'cool.' and 'cool' differ only"),
        ("warm,fast,1,overheated,-10", "warm;fast;1;overheated;-10", "line 7 is not parted by commas"),
        ("reward\ncool,slow,1,cool,1", "reward,nosie\ncool,slow,1,cool,1,2", "Unknown column 'nosie'"),
        ("cool,slow,1,cool", "2,slow,1,2.0", "'2' and '2.0' differ only"),
        ("warm,fast", "warm,Fast", "actions 'fast' and 'Fast'"),
        ("1,cool,1", "one,cool,1", "line 2: probability must be a number"),
        ("-10", "nan", "line 7: reward must be a number"),
        ("warm,fast", ",fast", "line 7: state is empty"),
        ("-10", "-10,5", "line 7 has more cells"),
        (",reward", ",prize", "column 'reward' is missing"),
        ("probability", "step", "log of moves"),
    ],
)
def test_a_mistake_in_a_table_is_named(file, old, new, message):
    with pytest.raises(gridlab.Error, match=message):
        gridlab.load(file(CAR.replace(old, new, 1)))


def test_a_terminal_whose_name_is_near_another_is_listed_alone(file):
    assert gridlab.load(file(CAR.replace("overheated", "warn") + "warn\n")).states == 3
    assert gridlab.load(file(CAR.replace("overheated", "room 3").replace("warm", "room 2"))).states == 3


def test_numbers_that_spaces_part_tell_states_apart(file):
    assert gridlab.load(file(CAR.replace("cool", "1 11").replace("warm", "11 1"))).states == 3


def test_other_courses_files(file):
    moves = "transition 1 0 1 4.0 0.5\ntransition 1 0 0 2.0 0.5\ntransition 1 1 1 -1.25 0.25\ntransition 1 1 0 1.5 0.75"
    listing = f"numStates 2\nnumActions 2\nstart 1\nend 0\n{moves}\nmdptype episodic\ndiscount 0.5\n"
    assert gridlab.solve(file(listing, "m.txt")).values.tolist() == pytest.approx([0, 4])
    with pytest.raises(gridlab.Error, match="state must be a whole number from 0 to 1, not 2"):
        gridlab.load(file(listing.replace("1 0 0", "1 0 2"), "m.txt"))
    rows = '"fresh": {"work": [[1.0, "tired", 4]], "rest": [[1.0, "fresh", 1]]}, "tired": {"rest": [[1.0, "fresh", 0]]}'
    assert gridlab.solve(file(f'{{"gamma": 0.5, "P": {{{rows}}}}}', "m.json")).value("fresh") == pytest.approx(16 / 3)
    assert gridlab.solve(file('{"P": [[[1]]], "R": [2], "discount": 0.5}', "m.json")).value(0) == pytest.approx(4)


def test_a_typed_file_is_read_whole_and_keeps_its_comments(file, tmp_path):
    mdp = gridlab.load(file(TYPED, "car.toml"))
    # cool = 1.75 + (5/8·cool + 3/8·warm) / 2 and warm = 1 + (cool + warm) / 4
    assert_allclose(gridlab.evaluate(mdp).values, [3.2, 2.4, 0])
    assert gridlab.solve(mdp).policy_value == pytest.approx(3.5 / 4 + 2.5 * 0.75)
    for name in ("car.toml", "copy.toml"):
        gridlab.save(mdp, name)
        assert Table.of(gridlab.load(name)) == Table.of(mdp)
    assert mdp.space.layout[:2] == ((0, 0), (1, 0.5))
    assert all(
        comment in (tmp_path / "car.toml").read_text("utf-8") for comment in ("# From the lecture", "# bold", "# all")
    )


def test_an_unfinished_mdp_can_be_saved_but_not_solved(file):
    unfinished = look_up(file(TYPED.replace("1/2", "1/4"), "car.toml"))
    write_world(unfinished, "draft.toml")
    assert look_up("draft.toml") == unfinished
    with pytest.raises(gridlab.Error, match=r"draft\.toml: In state cool, action 'fast'"):
        gridlab.solve("draft.toml")


@pytest.mark.parametrize(
    "keys",
    [["a", "A", "'''"], ["two\nlines", " padded ", "\x1b\x7f"], [(0, 1, True), (1, 1, False), "end"], [3, 1.5, "-"]],
)
def test_any_name_survives_saving(file, keys):
    P = np.random.default_rng(0).dirichlet(np.ones(3), (3, 2))
    mdp = MDP.from_arrays(
        P, [1, 2, 3], start=[1 / 3, 0, 2 / 3], states=keys, actions=["x,y", "X,Y"] if keys[0] == "a" else [1, (2, 3)]
    )
    for _ in range(2):
        gridlab.save(mdp, "m.toml")
        one, other = gridlab.solve(mdp), gridlab.solve("m.toml")
        assert (one.states, one.actions, one.policy_value) == (other.states, other.actions, other.policy_value)
        assert_array_equal(one.q, other.q)


@pytest.mark.parametrize("most", [0, 10**6])
def test_taxi_is_saved_with_its_ends_and_axes_in_words_or_packed(file, monkeypatch, most):
    monkeypatch.setattr("gridlab.formats.mdps.own_file._MOST_IN_WORDS", most)
    gridlab.save(taxi := gridlab.load("gym:Taxi-v4"), "taxi.toml")
    assert Table.of(gridlab.load("taxi.toml")) == Table.of(taxi)


def test_the_usual_log_is_replayed_by_name(file):
    log = "s,a,r,sp\ncool,fast,2,warm\nwarm,fast,-10,overheated\nCool,slow,1,cool\nwarm,slow,1,cool\n"
    q = gridlab.run(file(CAR), "q-learning", gamma=0.5, alpha=0.5, replay=log).q
    assert_array_equal(q[:2], [[0.5 * (1 + 0.5), 1], [0.5 * (1 + 0.5), -5]])
    with pytest.raises(gridlab.Error, match=r"line 2: Unknown state 'col'\. Did you mean 'cool'"):
        gridlab.run("car.csv", "td0", replay=log.replace("cool", "col", 1))


def test_a_set_up_holds_its_mdp(file):
    setup = gridlab.Setup(
        file(TYPED, "car.toml"), "q-learning", {"episodes": 5}, seeds=2, cell="warm", metric="estimate"
    )
    gridlab.save_setup(setup, "s.toml")
    again = gridlab.load_setup("s.toml")
    assert Table.of(again.world) == Table.of(setup.world)
    assert str(list(gridlab.compare(again))) == str(list(gridlab.compare(setup)))


def test_a_name_that_is_too_long_for_a_cell_is_saved(tmp_path):
    gridlab.save({"a": {"x" * 140_000: [(1, "a", 1)]}}, tmp_path / "long.toml")
    assert gridlab.load(tmp_path / "long.toml").actions == ("x" * 140_000,)


def test_whole_numbers_as_names_go_by_size(tmp_path):
    (path := tmp_path / "shuffled.csv").write_text("s,a,p,sp,r\n10,1,1,0,5\n2,1,1,10,1\n2,0,1,0,3\n10,0,1,0,4\n")
    world = gridlab.load(path)
    assert list(map(str, world.actions)) == ["0", "1"]
    assert gridlab.solve(world).values.tolist() == pytest.approx([0, 1 + 0.9 * 5, 5])
