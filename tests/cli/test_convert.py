from click.testing import CliRunner

import gridlab
from gridlab.cli.convert import command
from tests.formats.mazes import drawn, has_walls, maze


def test_a_pictures_grid_is_corrected(tmp_path):
    picture, out = tmp_path / "maze.png", tmp_path / "maze.toml"
    picture.write_bytes(drawn(blocks := maze(4, 6, 0), 12, 12))
    assert "The map is 4×6" in CliRunner().invoke(command, [str(picture), str(out), "--grid", "4x6 thin"]).stderr
    assert has_walls(gridlab.load(out), blocks)
