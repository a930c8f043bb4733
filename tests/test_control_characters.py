"""Text from students and files must not steer a terminal or break a file."""

import sys
import unicodedata
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import gridlab
from gridlab.charts import Chart, Series
from gridlab.classroom.document import Heading
from gridlab.cli import main
from gridlab.errors import printable

NASTY = "a\x1b]0;title\x07\x9b2J\u202e\0\r\udc80\uffffz"
SPELLED = r"a\x1b]0;title\x07\x9b2J\u202e\x00\r\udc80\uffffz"


def assert_clean(text):
    assert not [c for c in text if c not in "\n\t" and unicodedata.category(c) in ("Cc", "Cf", "Cs", "Cn")]


@pytest.fixture
def call(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        with pytest.raises(SystemExit):
            main(list(arguments))
        said = "".join(capsys.readouterr())
        assert_clean(said)
        return said

    return call


def test_only_control_characters_are_spelled_out():
    assert printable(NASTY) == SPELLED
    ordinary = "γ\tשלום\u200f 世界 می\u200cخواهم 👩\u200d🏫\n\\"
    assert printable(ordinary) == ordinary


def test_a_students_error_prints_and_file_name(call):
    name = "a\u202e.py" if sys.platform == "win32" else "a\u202e\x1b[2J.py"
    Path(name).write_text(f"def value_iteration(env):\n    print({NASTY!a})\n    raise ValueError({NASTY!a})\n")
    assert r"ValueError: a\x1b]0;title\x07" in call("check", name)
    assert r"a\x1b]0;title\x07" in call("run", "lecture", name)
    assert r"a\u202e" in call("check", name, "absent\u202e.py")
    call("check", name, "absent\u202e.py", "--csv", "marks.csv")
    assert_clean(Path("marks.csv").read_bytes().decode())


@pytest.mark.parametrize("arguments", [["solve", "a\u202e\x07.txt"], ["solve", "lecture", "a\u202e\x07"]])
def test_messages(call, arguments):
    assert r"a\u202e\x07" in call(*arguments)


@pytest.mark.usefixtures("qapp")
def test_an_svg_is_well_formed(tmp_path):
    line = Series(NASTY, np.arange(2), np.arange(2))
    chart = Chart(NASTY, NASTY, NASTY, (line,), levels=((NASTY, 1),), marks=((NASTY, 1),))
    for subject, labels in ((chart, 6), ({NASTY: gridlab.solve("lecture").snapshot}, 1)):
        text = "".join(ElementTree.fromstring(gridlab.picture(subject, tmp_path / "a.svg")).itertext())
        assert text.count(SPELLED) == labels


@pytest.mark.usefixtures("qapp")
def test_worksheets(call):
    Path("w.toml").write_text('name = "a\\u001b\\u202ez"\nmap = "S . ."\n')
    for out in ("sheet.md", "sheet.pdf"):
        assert "Wrote" in call("worksheet", "w.toml", "value-iteration", out)
    assert_clean(Path("sheet.md").read_bytes().decode())
    assert r"a\\x1b\\u202ez" in Path("sheet.md").read_text(encoding="utf-8")
    assert "u202ez".encode("utf-16-be") in Path("sheet.pdf").read_bytes()  # the title; pages are compressed
    assert_clean(Heading(NASTY).html())
