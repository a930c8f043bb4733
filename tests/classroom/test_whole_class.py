import csv
import json
import os
import random
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import openpyxl
import pandas as pd
import psutil
import pytest

from gridlab import Error, Setup, World, classroom, load
from gridlab.classroom import Mark, Marks, Verdict
from gridlab.classroom.assignment import Assignment
from gridlab.classroom.grading import grade
from gridlab.classroom.markers import Marker
from gridlab.classroom.submissions import File, Submission, gather
from gridlab.errors import OwnFault
from tests.classroom.solutions import solved

RIGHT, WRONG = solved("value-iteration"), solved("value-iteration", {"env.gamma * V[t]": "V[t]"})
ENDLESS = """
import os, pathlib
def value_iteration(env):
    pathlib.Path(__file__ + ".pid").write_text(str(os.getpid()))
    while True:
        pass
"""
ONE = Submission("s", (File("s.py", "s.py"),))


def filled(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (
            "Zoe\u0308 A_7_assignsubmission_file_/a.py|Zoë A_7_assignsubmission_onlinetext_/t.html|"
            "Zoë A_12_assignsubmission_file_/a.py|Éa_3_assignsubmission_file_a.ipynb|__MACOSX/x/._a.py",
            {"Éa (3)": 1, "Zoë A (7)": 1, "Zoë A (12)": 1},
        ),
        (
            "all/bb_LATE_4711_900001_a.py|all/bb_LATE_4711_900002_b.py|all/aa_4712_900003_a.pdf",
            {"aa (4712)": 0, "bb (4711)": 2},
        ),
        (
            "s10/src/a.py|s10/.git/h.py|s10/env/pyvenv.cfg|s10/env/lib/x.py|s2/.ipynb_checkpoints/a.ipynb|README.md",
            {"s2": 0, "s10": 1},
        ),
        ("hw_2027_1001_a.py|hw_2027_1002_b.py|c.zip|hw.toml", {"c": 0, "hw_2027_1001_a": 1, "hw_2027_1002_b": 1}),
        ("all/a/x.py|all/b/x.py|desktop.ini|Thumbs.db", {"a": 1, "b": 1}),
        ("only/a.py|only/b.py", {"only": 2}),
    ],
)
def test_students_are_told_apart(tmp_path, names, expected):
    found = gather([filled(tmp_path, dict.fromkeys(names.split("|"), ""))])
    assert [(one.student, len(one.files)) for one in found] == list(expected.items())


def test_a_class_is_marked(tmp_path):
    files = {
        "=1+1.py": "import common\n" + RIGHT,
        "common.py": "def helper(x):\n    return x\n",
        "blank.py": "print('hello')\n",
        "broken/a.py": "import tools\ndef value_iteration(env:\n",
        "broken/tools.py": "X = 1\n",
        "essay/essay.pdf": "",
        "two/a.py": WRONG,
        "two/b.py": RIGHT,
        "wrong/a.py": "def plot(values):\n    pass\n",
        "wrong/b.py": WRONG,
    }
    seen, homework = [], Setup("lecture", "value-iteration", assignment={"points": 2.5})
    marks = classroom.mark(filled(tmp_path, files), homework, progress=lambda *done: seen.append(done))
    assert marks.totals == {"=1+1": 2.5, "blank": 0, "broken": 0, "essay": 0, "two": 2.5, "wrong": 0}
    assert [mark.file for mark in marks] == ["=1+1.py", "blank.py", "broken/a.py", "", "two/b.py", "wrong/b.py"]
    for mark, words in zip(marks[2:], ["SyntaxError", "essay.pdf", "also in a.py", "discount"], strict=True):
        assert words in mark.feedback
    assert seen == [(done, 7) for done in range(1, 8)]
    assert marks.summary == "6 students: 2 passed and 4 did not pass."


@pytest.mark.parametrize(("name", "words"), [("policy-iteration", "never finishes"), ("policy-evaluation", "sweeps")])
def test_a_world_that_right_code_would_fail_on_is_refused(name, words):
    with pytest.raises(Error, match=words):
        Assignment.of(Setup("cliff", name))
    assert Assignment.of(Setup(load("cliff").replace(gamma=0.9), name)).worth(name) == 1


def test_each_of_several_algorithms_has_a_row_and_a_notebook_counts(tmp_path):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "source": RIGHT.splitlines(keepends=True)}
    files = {"a/vi.ipynb": json.dumps({"nbformat": 4, "cells": [cell]}), "b/vi.py": WRONG}
    files["b/pe.py"] = solved("policy-evaluation")
    points = {"value-iteration": 3, "policy-evaluation": 2}
    homework = Setup("lecture", [*points], assignment={"points": points, "world_points": 0.5})
    marks = classroom.mark(filled(tmp_path, files), homework)
    assert [(mark.file, mark.points) for mark in marks] == [
        ("a/vi.ipynb", 3.5),
        ("a/vi.ipynb", 0),
        ("b/vi.py", 0),
        ("b/pe.py", 2.5),
    ]


def test_a_right_function_does_not_hide_a_wrong_one_in_the_same_file():
    wrong, right = (Verdict(passed, "", algorithm="mc", function="f") for passed in (False, True))
    (mark,) = grade(ONE, Assignment.of(algorithm="mc"), lambda path: Verdict(False, "", parts=(wrong, right)))
    assert (mark.verdict, mark.points) == ("fail", 0)


def test_work_in_an_archive_is_not_given_zero():
    (mark,) = grade(Submission("s", (), ("s/work.ZIP",)), Assignment.of(algorithm="td0"))
    assert (mark.points, mark.feedback) == (None, "Not marked: unpack work.ZIP, and mark again.")


def test_a_faulty_assignment_is_refused_before_anybody_is_marked(tmp_path):
    with pytest.raises(Error, match="no check for"):
        classroom.mark(filled(tmp_path, {"a.py": RIGHT}), algorithm="prioritized-sweeping")
    with pytest.raises(Error, match="at most 2,500 cells"):
        classroom.mark(tmp_path, Setup(World.empty(51, 50), "value-iteration"))


@pytest.mark.parametrize(
    ("core", "worlds", "points"),
    [(True, (True, False, True), 4.2), (True, (False, True, True), 0.3), (False, (True, True, False), 0.1)],
)
def test_points_are_earned_world_by_world(core, worlds, points):
    added = [{"world": "bridge", "points": 0.1}, {"world": "cliff", "points": 0.2}]
    assignment = Assignment.of(Setup("lecture", "td0", assignment={"points": 4, "worlds": added}))
    verdict = Verdict(False, "Failed.", algorithm="td0", function="td0", core=core, worlds=worlds)
    (mark,) = grade(ONE, assignment, lambda path: verdict)
    assert (mark.points, mark.out_of) == (points, 4.3)
    assert (load("bridge").name in mark.feedback) == worlds[1]


@pytest.mark.parametrize(("faults", "verdict", "points"), [(1, "pass", 1), (2, "unmarked", None)])
def test_our_own_fault_is_tried_again_and_never_costs_points(faults, verdict, points):
    calls = []

    def check(path):
        calls.append(path)
        if len(calls) <= faults:
            raise OwnFault("Oops.")
        return Verdict(True, "Passed.", algorithm="td0")

    marks = Marks(grade(ONE, Assignment.of(algorithm="td0"), check))
    assert (marks[0].verdict, marks[0].points, marks.totals, len(calls)) == (verdict, points, {"s": points}, 2)


def test_a_marker_that_has_died_is_replaced():
    marker, empty = Marker(Assignment.of()), Submission("s", ())
    try:
        first = marker.grade(empty)
        marker._process.kill()
        with pytest.raises(OwnFault):
            marker.grade(empty)
        assert marker.grade(empty) == first
    finally:
        marker.close()


def started(folder):
    """The process of the endless submission, once it runs."""
    file, deadline = folder / "z.py.pid", time.monotonic() + 120
    while not (file.exists() and file.read_text()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return psutil.Process(int(file.read_text()))


def has_ended(process):
    try:
        process.wait(0.2)
    except psutil.TimeoutExpired:
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_cancelling_keeps_the_marks_so_far_and_ends_the_students_code(tmp_path):
    cancel, running = threading.Event(), []

    def progress(done, total):
        running.append(started(tmp_path))
        cancel.set()

    filled(tmp_path, {"a.py": RIGHT, "z.py": ENDLESS})
    marks = classroom.mark(tmp_path, seconds=600, progress=progress, cancel=cancel)
    assert (marks.totals, marks.stopped) == ({"a": 1, "z": None}, True)
    assert has_ended(running[0])


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_a_script_needs_no_guard_and_survives_ctrl_c(tmp_path):
    script = """
import signal
from gridlab import classroom
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job would ignore it
print('once')
print(classroom.mark('class', seconds=600))
"""
    filled(tmp_path, {"class/z.py": ENDLESS, "script.py": script})
    path = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    with subprocess.Popen([sys.executable, "script.py"], cwd=tmp_path, stdout=subprocess.PIPE, env=path) as caller:
        student = started(tmp_path / "class")
        caller.send_signal(signal.SIGINT)
        assert caller.communicate(timeout=60)[0] == b"once\nStopped. 1 student: 1 not marked.\n"
    assert has_ended(student)


def made_up():
    draw = random.Random(0)
    names = ["=1+1", 'Zoë, 李; "Ł"', *(f"s{n}" for n in range(40))]
    return Marks(
        Mark(name, "td0", "fail", draw.randrange(1000) / 8, 125, "a, b; c", "f.py", "m", "two\nlines", expected=value)
        for name in names
        for value in [draw.uniform(-1, 1) * 10 ** draw.randrange(-20, 20)]
    )


def test_the_csv_depends_on_no_separator_and_no_decimal_mark(tmp_path):
    marks, path = made_up(), tmp_path / "marks.csv"
    marks.save(path)
    marks.save(path)
    assert path.read_bytes().startswith(b"\xff\xfes\0")
    rows = list(csv.DictReader(path.read_text("utf-16").splitlines(), delimiter="\t"))
    assert [row["student"] for row in rows[:2]] == ["'=1+1", marks[1].student]
    assert not {".", ","} & set("".join(row[name] for row in rows for name in ("points", "total", "expected")))
    table = pd.read_csv(path, sep="\t", encoding="utf-16")
    assert list(table.points) == [mark.points for mark in marks]
    assert list(table.expected) == pytest.approx([mark.expected for mark in marks], rel=1e-11, abs=0)


def test_a_workbook_holds_text_as_text_and_replaces_only_its_like(tmp_path):
    marks, path = made_up(), tmp_path / "marks.xlsx"
    marks.save(path)
    marks.save(path)
    book = openpyxl.load_workbook(path)
    assert (book["Marks"]["A2"].value, book["Marks"]["A2"].data_type) == ("=1+1", "s")
    assert dict(list(book["Totals"].values)[1:]) == {mark.student: mark.points for mark in marks}
    book.properties.lastModifiedBy = "the lecturer"
    for other in (book, openpyxl.Workbook()):
        other.save(path)
        with pytest.raises(Error, match="Will not overwrite"):
            marks.save(path)
