import csv
from pathlib import Path

import pytest

from gridlab.cli import main
from tests.classroom.solutions import saved, solved


@pytest.fixture
def gridlab(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, solved("value-iteration"), "right.py")
    saved(tmp_path, solved("value-iteration", {"env.gamma * V[t]": "V[t]"}), "=wrong.py")
    saved(tmp_path, "def value_iteration(env:\n", "broken.py")
    saved(tmp_path, "0,0,0,0\n0,0,,0.9\n0,0,0.9,1\n0,0.9,1,\n", "table.csv")

    def gridlab(line):
        with pytest.raises(SystemExit) as end:
            main(line.split())
        return end.value.code, *capsys.readouterr()

    return gridlab


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("right.py", 0, "Passed"),
        ("=wrong.py", 1, "discount is forgotten"),
        ("table.csv --world lecture --algorithm value-iteration --sweeps 2", 0, "Passed"),
        ("table.csv --world lecture", 1, "(0, 0) should be 0.5905"),
        ("broken.py", 2, "line 1: SyntaxError"),
        ("absent.py", 2, "Cannot read"),
        ("table.csv", 2, "--world"),
        ("right.py --sweeps 2", 2, "for tables"),
        ("table.csv --world lecture --csv table.csv", 2, "would overwrite"),
    ],
)
def test_the_status_tells_the_verdict(gridlab, line, status, words):
    code, out, err = gridlab(f"check {line}")
    assert code == status
    assert words in (err if status == 2 else out)


def test_several_files_give_a_table_of_verdicts(gridlab):
    assert gridlab("check broken.py =wrong.py right.py --csv marks.csv")[0] == 1
    rows = list(csv.DictReader(Path("marks.csv").read_text(encoding="utf-8").splitlines()))
    assert [row["file"] for row in rows] == ["broken.py", "'=wrong.py", "right.py"]
    assert [row["verdict"] for row in rows] == ["error", "fail", "pass"]
    assert [float(rows[1][name]) for name in ("row", "col", "expected", "actual")] == pytest.approx([0, 2, 32, 40])


def test_a_folder_is_marked_against_an_assignment(gridlab):
    Path("hw.toml").write_text('runs = ["value-iteration"]\n[assignment]\npoints = 2.5')
    status, out, err = gridlab("check . --assignment hw.toml --csv marks.csv")
    assert (status, out) == (1, "")
    assert "3 students: 1 passed and 2 did not pass." in err
    rows = csv.DictReader(Path("marks.csv").read_text("utf-16").splitlines(), delimiter="\t")
    assert [(row["student"], row["algorithm"], float(row["total"])) for row in rows] == [
        ("'=wrong", "value-iteration", 0),
        ("broken", "value-iteration", 0),
        ("right", "value-iteration", 2.5),
    ]
    assert "Points: 2.5 of 2.5." in gridlab("check right.py --assignment hw.toml")[1]
    assert "not both" in gridlab("check . --assignment hw.toml --algorithm td0")[2]


def test_a_folder_of_tables_is_marked_without_its_earlier_marks(gridlab):
    Path("zeros.txt").write_text("0 0 0 0\n0 0 # 0\n0 0 0 0\n0 0 0 0\n")
    line = "check . --world lecture --algorithm value-iteration --sweeps 2"
    assert gridlab(f"{line} --csv marks.csv")[0] == 1
    out = gridlab(line)[1]
    assert out.startswith("file,verdict,world,row,col,expected,actual,cause,message,")
    assert [(row["file"], row["points"]) for row in csv.DictReader(out.splitlines())] == [
        ("table.csv", "1"),
        ("zeros.txt", "0"),
    ]
