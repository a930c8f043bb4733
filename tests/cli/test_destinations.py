import os
from pathlib import Path

import pytest
from PIL import Image

from gridlab import api
from gridlab.cli import check, main
from gridlab.experiments import Experiment

FILES = {
    "w.toml": b"map = 'S .'\n",
    "setup.toml": b"# mine\nworld = 'random-walk'\nruns = ['td0']\nseeds = 2  # few\n[settings]\nepisodes = 2\n",
    "t.csv": b"row,col,action,reward,next_row,next_col\n0,0,right,0,0,1\n",
    "s-key.md": b"Somebody's notes\n",
    "notes.md": b"# Notes\n\nName the states first.\n",
    "notes.pdf": b"%PDF-1.5\n/Creator (TeX)\n",
    "ann.py": b"def value_iteration(env):\n    yield {}\n",
    "bob.py": b"def value_iteration(env):\n    yield {}\n",
    "ann.csv": b"0.0,0.9\n0.9,1.0\n",
    "bob.csv": b"0,0.9\n0.9,1\n",
    "maze.csv": b"0,1\n0,0\n",
}
COMPARE = "compare random-walk td0 --seeds 2 --episodes 2"


@pytest.fixture
def gridlab(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, data in FILES.items():
        Path(name).write_bytes(data)
    Image.new("RGB", (3, 3), "white").save("maze.png")

    def gridlab(line):
        with pytest.raises(SystemExit) as end:
            main(line.split())
        return end.value.code, *capsys.readouterr()

    return gridlab


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "words",
    [
        "solve w.toml --values ./w.toml",
        "solve w.toml --values new.csv --q ./new.csv",
        "solve w.toml --values new.csv --q NEW.CSV",
        "solve lecture --values w.toml",
        "solve lecture --values maze.csv",
        "solve lecture --values bob.csv",
        "solve lecture --q t.csv",
        "solve lecture --picture maze.png",
        "run lecture td0 --plot notes.pdf",
        "run lecture td0 --curves ann.csv",
        "run w.toml td0 --replay t.csv --transitions t.csv",
        "check --csv ann.py bob.py",
        "check --world lecture --csv ann.csv bob.csv",
        "compare w.toml td0 --save w.toml",
        "compare lecture td0 --save w.toml",
        "compare setup.toml --csv setup.toml",
        "convert w.toml w.toml",
        "convert lecture setup.toml",
        "worksheet lecture value-iteration s.md",
        "worksheet lecture value-iteration notes.md",
        "worksheet lecture value-iteration notes.pdf",
    ],
)
def test_a_harmful_output_is_refused_before_the_work(words, gridlab, monkeypatch):
    for owner, work in ((api, "run"), (api, "evaluate"), (Experiment, "run"), (check, "_check_one")):
        monkeypatch.setattr(owner, work, None)
    before = contents()
    code, _, said = gridlab(words)
    assert (code, "overwrite" in said, contents()) == (2, True, before)


@pytest.mark.parametrize(
    "words",
    [
        "solve cliff --values v.csv --q q.csv --policy-table p.csv --picture g.png",
        "solve cliff --values v.csv --q q.csv --excel --picture g.svg",
        "solve column.toml --values v.csv",
        "solve column.toml --values v.csv --excel",
        "run lecture td0 --episodes 2 --curves c.csv --transitions m.csv --plot c.pdf --gif r.gif",
        "run lecture value-iteration --curves c.csv --excel",
        f"{COMPARE} --csv c.csv --plot c.png --save s.toml",
        "check bob.csv ann.csv --world lecture --csv marks.csv",
        "convert lecture copy.toml",
        "worksheet lecture value-iteration sheet.md",
        "worksheet lecture value-iteration sheet.pdf",
    ],
)
def test_a_command_runs_again_over_its_own_outputs(words, gridlab):
    tiles = "[tiles]\nG = { reward = 1e30, terminal = true }\nt = { reward = 1e-9 }\nn = { reward = -1 }"
    Path("column.toml").write_text("gamma = 1\nmap = '''\n.\nG\n#\nt\n#\nn\n#\n.\n'''\n" + tiles)
    first = gridlab(words)[0], contents().keys()
    assert first[0] in (0, 1)
    assert (gridlab(words)[0], contents().keys()) == first


def test_saving_a_set_up_over_itself_keeps_its_comments(gridlab):
    assert gridlab("compare setup.toml --seeds 3 --save ./setup.toml")[0] == 0
    assert Path("setup.toml").read_bytes() == FILES["setup.toml"].replace(b"seeds = 2", b"seeds = 3")


@pytest.mark.parametrize(
    ("words", "opening", "other"),
    [
        (f"{COMPARE} --csv out.csv --plot other.svg", "run,metric", "other.svg"),
        ("run lecture td0 --episodes 2 --q out.csv --curves other.csv", "row,col", "other.csv"),
        ("check bob.csv ann.csv --world lecture --csv out.csv", "file,verdict", "ann.csv"),
    ],
)
def test_work_outlives_an_output_that_is_locked(words, opening, other, gridlab, monkeypatch):
    def replace(draft, target, replace=os.replace):
        if Path(target).name == "out.csv":  # as on Windows, while Excel has it open
            raise PermissionError(13, "Access is denied")
        replace(draft, target)

    monkeypatch.setattr(os, "replace", replace)
    Path("out-2.csv").write_text("taken")
    code, _, said = gridlab(words)
    assert (code, "access is denied" in said, str(Path("out-3.csv").absolute()) in said) == (2, True, True)
    assert Path("out-3.csv").read_text().startswith(opening)
    assert (Path("out-2.csv").read_text(), Path(other).exists()) == ("taken", True)


def test_work_outlives_a_folder_that_is_gone(gridlab, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    os.mkdir("stick")
    monkeypatch.setattr(Experiment, "run", lambda *given, run=Experiment.run: os.rmdir("stick") or run(*given))
    assert str(tmp_path / "out-2.csv") in gridlab(f"{COMPARE} --csv stick/out.csv")[2]
    assert Path("out-2.csv").read_text().startswith("run,metric")
