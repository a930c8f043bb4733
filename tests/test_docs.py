"""The manual's examples run, and its links lead somewhere."""

import csv
import math
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gridlab.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "code", [pytest.param(code, id=page.stem) for page in PAGES for code in blocks(page, "python")]
)
def test_python_examples_run(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scope = {"__name__": "example"}
    exec(code, scope)
    assert len(scope) > 2


@pytest.mark.parametrize("name", ["README.md", "docs/scripting.md", "docs/figures.md"])
def test_commands_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [line for block in blocks(ROOT / name, "sh") for line in block.splitlines() if line.startswith("gridlab ")]
    for line in lines:
        with pytest.raises(SystemExit, match="0"):
            main(shlex.split(line, comments=True)[1:])
    assert {path.name for path in tmp_path.iterdir()} == set(re.findall(r"\w+\.[a-z]{3,4}\b", " ".join(lines)))


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """Runs Python in a copy of the project to which the architecture page's files are added."""
    folder = tmp_path_factory.mktemp("extended")
    for part in ("gridlab", "tests"):
        shutil.copytree(ROOT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
    for code in blocks(ROOT / "docs" / "architecture.md", "python"):
        (folder / code.splitlines()[0].removeprefix("# ")).write_text(code, "utf-8")
    Path(folder, "moves.csv").write_text("row,col,action,reward,next_row,next_col\n0,2,right,4,0,3\n0,3,left,0,0,2\n")
    return lambda *words: subprocess.run([sys.executable, *words], cwd=folder, capture_output=True, encoding="utf-8")


def test_an_algorithm_is_added_with_one_file(extended):
    words = "-m gridlab run random-walk simple-actor --beta 0.25 --alpha 0.5 --replay moves.csv --explain"
    done = extended(*words.split())
    assert done.stdout == "0.0,0.0,2.0,1.0,0.0,0.0,0.0\n"
    assert "V(C) ← 0 + 0.5·[0 + 1·2 − 0] = 1" in done.stderr
    run = "gridlab.run('random-walk', 'simple-actor', beta=0.25, replay='moves.csv')"
    assert float(extended("-c", f"import gridlab; print({run}.policy[0, 2].max())").stdout) == pytest.approx(
        math.e / (1 + math.e)
    )


def test_the_added_algorithm_keeps_the_contract(extended):
    done = extended("-m", "pytest", "-q", "tests/algorithms/test_contract.py", "-k", "simple-actor")
    assert done.returncode == 0, done.stdout


def test_a_way_to_explore_and_a_problem_are_added_with_one_file_each(extended):
    assert extended("-m", "gridlab", "solve", "coin").stdout == "state,value\noffered,1.5\ndone,0.0\n"
    for name in ("q-learning", "sarsa", "mc-control"):
        run = f"gridlab.run('coin', '{name}', exploration='least-tried', episodes=6)"
        done = extended(
            "-c", f"import gridlab; {run}.to_csv('tried.csv', 'transitions'); print(open('tried.csv').read())"
        )
        assert [row["action"] for row in csv.DictReader(done.stdout.splitlines())] == ["take", "toss"] * 3, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files(page):
    targets = re.findall(r'(?:\]\(|src=")([\w./-]+\.(?:md|png|gif))', page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
