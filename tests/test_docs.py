"""The manual's examples run, and its links lead somewhere."""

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


@pytest.mark.parametrize("name", ["README.md", "docs/scripting.md"])
def test_commands_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [line for block in blocks(ROOT / name, "sh") for line in block.splitlines() if line.startswith("gridlab ")]
    for line in lines:
        with pytest.raises(SystemExit, match="0"):
            main(shlex.split(line, comments=True)[1:])
    assert {path.name for path in tmp_path.iterdir()} == set(re.findall(r"\w+\.[a-z]{3}\b", " ".join(lines)))


def test_an_algorithm_is_added_with_one_file(tmp_path):
    shutil.copytree(ROOT / "gridlab", tmp_path / "gridlab")
    (code,) = blocks(ROOT / "docs" / "architecture.md", "python")
    (tmp_path / "gridlab" / "algorithms" / "cautious_q.py").write_text(code, "utf-8")
    Path(tmp_path, "moves.csv").write_text("row,col,action,reward,next_row,next_col\n0,2,right,4,0,3\n0,3,left,0,0,2\n")
    words = "-m gridlab run random-walk cautious-q --caution 0.25 --alpha 1 --replay moves.csv --explain"
    done = subprocess.run([sys.executable, *words.split()], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.stdout == "0.0,0.0,4.0,3.0,0.0,0.0,0.0\n"  # 0.75·4 + 0.25·0
    assert "Q(0,3,←) ← 0 + 1·[0 + 1·3 − 0] = 3" in done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files(page):
    targets = re.findall(r'(?:\]\(|src=")([\w./-]+\.(?:md|png|gif))', page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
