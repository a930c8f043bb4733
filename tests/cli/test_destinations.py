from pathlib import Path

import pytest

from gridlab.cli import main

FILES = {
    "w.toml": "map = 'S .'\n",
    "t.csv": "row,col,action,reward,next_row,next_col\n0,0,right,0,0,1\n",
    "s-key.md": "Somebody's notes\n",
}


@pytest.mark.parametrize(
    "words",
    [
        "solve w.toml --values ./w.toml",
        "solve w.toml --values new.csv --q ./new.csv",
        "run w.toml td0 --replay t.csv --transitions t.csv",
        "compare w.toml td0 --save w.toml",
        "convert w.toml w.toml",
        "worksheet lecture value-iteration s.md",
    ],
)
def test_no_output_overwrites_an_input_or_another_output(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    with pytest.raises(SystemExit, match="2"):
        main(words.split())
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == FILES
