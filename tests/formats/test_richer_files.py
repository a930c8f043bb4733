from pathlib import Path

import pytest

import gridlab
from gridlab import Tile
from gridlab.problems.grid.slip import Slip

FIXTURE = Path(__file__).parent / "format1" / "richer.toml"
WORLD = gridlab.load(FIXTURE)


def test_the_fixture_opens_with_every_key():
    assert WORLD.slip == Slip(0.1, 0.05, 0.1, 0.05)
    assert WORLD.replace(thin_walls=[[1, 1, "up"], [1, 2, "right"]]) == WORLD
    assert WORLD.tiles["w"] == Tile(wind=(1, 0), gust=0.5, slip=0.2)
    assert (WORLD.tiles["ice"].slip, WORLD.tiles["D"].door) == (Slip(back=0.5), "red")
    assert (WORLD.space.items, WORLD.space.called) == (("red key", "coin A"), {3: "Home", 6: "A"})


def test_saving_it_unchanged_changes_nothing(tmp_path):
    (path := tmp_path / "world.toml").write_bytes(FIXTURE.read_bytes())
    gridlab.save(WORLD, path)
    assert path.read_bytes() == FIXTURE.read_bytes()


@pytest.mark.parametrize(
    "world",
    [
        WORLD.replace(slip=0.2),
        WORLD.replace(slip=0),
        WORLD.replace(slip={"back": 0.3}),
        WORLD.replace(thin_walls=None),
        WORLD.paint_thin_wall((0, 0), "right"),
        WORLD.define("ice", Tile(slip=0.4)).define("w", Tile(wind=(1, 0), slip={"stay": 0.1})),
        WORLD.define("ice", Tile()).define("c", Tile(2)).define("K", Tile(key="blue")),
    ],
)
def test_saving_over_it_keeps_its_comments(world, tmp_path):
    (path := tmp_path / "world.toml").write_bytes(FIXTURE.read_bytes())
    for one in (world, WORLD):
        gridlab.save(one, path)
        text = path.read_text("utf-8")
        assert gridlab.load(path) == one
        assert all(note in text for note in ("# The keys", "# the fence", "# treacherous"))
        assert "S ice w G" in text
        assert next(line for line in text.splitlines() if "# a limp" in line).startswith("slip")
