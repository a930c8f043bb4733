import shutil
from pathlib import Path

import pytest

import gridlab
from gridlab.experiments import Setup, read_setup, write_setup

FIXTURE = Path(__file__).parent / "format1" / "assignment.toml"


def read(folder, text, **options):
    (folder / "a.toml").write_text(text, encoding="utf-8")
    return read_setup(folder / "a.toml", **options)


def test_every_key_is_read():
    terms = read_setup(FIXTURE).terms()
    assert terms.points == {"value-iteration": 4, "policy-iteration": 2.5}
    assert (terms.world_points, terms.cuts) == ((1, 0.5, 0), True)
    assert terms.worlds[:2] == (gridlab.load("lecture"), gridlab.load("bridge"))
    assert gridlab.solve(terms.worlds[2]).values[0, :2] == pytest.approx([5, 10])


def test_saving_leaves_the_section_as_it_was_typed(tmp_path):
    path = Path(shutil.copy(FIXTURE, tmp_path))
    setup = read_setup(path)
    write_setup(setup.with_world(setup.world.replace(gamma=0.25)), path)
    assert "[assignment]" + FIXTURE.read_text("utf-8").partition("[assignment]")[2] in path.read_text("utf-8")
    assert read_setup(path).terms().worlds[0].gamma == 0.25
    write_setup(setup, tmp_path / "new.toml")
    assert read_setup(tmp_path / "new.toml").terms() == setup.terms()
    write_setup(setup.replace(assignment=None), path)
    assert read_setup(path).assignment is None


def test_problems_from_python_are_written_out(tmp_path):
    mine = gridlab.load("cliff").replace(gamma=0.5)
    setup = Setup("lecture", "td0", assignment={"worlds": ["racing-car", {"world": mine, "points": 2}, mine]})
    write_setup(setup, tmp_path / "a.toml")
    terms = read_setup(tmp_path / "a.toml").terms()
    assert (terms.worlds[2:], terms.world_points) == ((mine, mine), (0, 0, 2, 0))


def test_an_assignment_without_a_world_gains_none_by_being_saved(tmp_path):
    write_setup(read(tmp_path, 'runs = ["td0"]\n[assignment]\npoints = 3'), tmp_path / "a.toml")
    assert read_setup(tmp_path / "a.toml").terms()[:2] == ({"td0": 3}, ())
    assert read(tmp_path, 'runs = ["td0"]', assignment=True).terms()[:2] == ({"td0": 1}, ())


def test_points_follow_other_runs():
    setup = read_setup(FIXTURE).with_runs(("value-iteration", "sarsa"), {})
    assert setup.terms().points == {"value-iteration": 4, "sarsa": 1}


@pytest.mark.parametrize(
    ("section", "words"),
    [
        ("points = -1", "from 0"),
        ("points = nan", "from 0"),
        ("points = { mc = 1 }", "runs does not"),
        ("points = {}", "no number for td0"),
        ("pionts = 1", "Did you mean 'points'"),
        ('cuts = "yes"', "true or false"),
        ('worlds = ["other.toml"]', "names no file"),
        ('worlds = [{ world = "gym:os:Thing-v0" }]', "names no file"),
        ('worlds = "cliff"', "like"),
        ("try_world = false\nworld_points = 1", "not tried"),
        ('title = "x"', "Move it above"),
    ],
)
def test_a_faulty_section_is_refused(tmp_path, section, words):
    with pytest.raises(gridlab.Error, match=words):
        read(tmp_path, f'world = "lecture"\nruns = ["td0"]\n[assignment]\n{section}')
