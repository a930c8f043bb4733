import re
import shutil
import subprocess

import pytest

from gridlab.cli import main


def worksheet(*arguments):
    with pytest.raises(SystemExit) as end:
        main(["worksheet", *map(str, arguments)])
    return end.value.code


def test_markdown_follows_the_count_and_the_settings(tmp_path):
    assert worksheet("lecture", "value-iteration", tmp_path / "a.md", "--count", 2, "--gamma", 0.5) == 0
    key = (tmp_path / "a-key.md").read_text(encoding="utf-8")
    assert "V(1,3) ← 0 + 0.5·1 = 0.5" in key
    assert "Sweep 3" not in key
    assert "Your turn" in (tmp_path / "a.md").read_text(encoding="utf-8")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_the_lectures_exercise_fits_one_page_and_no_line_of_its_key_is_lost(tmp_path):
    assert worksheet("lecture", "value-iteration", tmp_path / "a.pdf") == 0
    exercise, key = (
        subprocess.run(["pdftotext", tmp_path / name, "-"], capture_output=True, encoding="utf-8", check=True).stdout
        for name in ("a.pdf", "a-key.pdf")
    )
    assert (exercise.count("\f"), "0.81" in exercise) == (1, False)
    assert (key.count("V(0,0)"), key.count("V(3,2)"), key.count("V(0,3)"), "0.81" in key) == (0, 1, 1, True)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_six_updates_on_the_lectures_world_fit_one_page(tmp_path):
    assert worksheet("lecture", "q-learning", tmp_path / "a.pdf", "--students", 3) == 0
    text = subprocess.run(["pdftotext", tmp_path / "a.pdf", "-"], capture_output=True, encoding="utf-8", check=True)
    assert text.stdout.count("\f") == 3


def test_a_bad_destination_writes_nothing(tmp_path, capsys):
    (tmp_path / "a-key.md").mkdir()
    assert worksheet("lecture", "value-iteration", tmp_path / "a.md") == 2
    assert worksheet("lecture", "value-iteration", tmp_path / "a.docx") == 2
    assert ".pdf or .md" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["a-key.md"]


def test_a_students_sheet_comes_again_from_its_printed_seed(tmp_path):
    (tmp_path / "class.csv").write_bytes(
        "ID;First name;Surname;Mail\r\n7;Zoë;A;z@x\r\n8;<b>;B;b@x\r\n".encode("cp1252")
    )
    for _ in range(2):  # a set replaces a set
        assert worksheet("lecture", "sarsa", tmp_path / "a.md", "--students", tmp_path / "class.csv") == 0
    sheets, keys = ((tmp_path / name).read_text(encoding="utf-8") for name in ("a.md", "a-key.md"))
    assert ("Zoë A" in sheets, r"\<b\> B" in keys, "@" in sheets) == (True, True, False)
    assert worksheet("lecture", "sarsa", tmp_path / "b.md", "--seed", re.findall(r"Seed (\d+)", sheets)[1]) == 0
    assert keys.endswith((tmp_path / "b-key.md").read_text(encoding="utf-8").partition("## The world")[2])


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_each_student_begins_a_page(tmp_path):
    assert worksheet("lecture", "value-iteration", tmp_path / "a.pdf", "--students", 3) == 0
    text = subprocess.run(["pdftotext", tmp_path / "a.pdf", "-"], capture_output=True, encoding="utf-8", check=True)
    seeds = [set(re.findall(r"Seed (\d+)", page)) for page in text.stdout.split("\f")[:-1]]
    assert seeds == [{seed} for seed in "123" for _ in range(len(seeds) // 3)]
