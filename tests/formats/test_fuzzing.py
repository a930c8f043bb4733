"""Whatever is done to a file of any format, it is read or refused with a message."""

import json
import random

import pytest

import gridlab
from gridlab.errors import Error
from gridlab.formats.contents import read_table
from gridlab.formats.world_file import problem_from_table
from tests.formats.damage import workbook
from tests.formats.fuzzing import READERS, outcome


@pytest.mark.parametrize("name", [name for name in READERS if name != "pictures"])
def test_the_samples_are_sound(name, tmp_path):
    reader = READERS[name]
    for content, read in reader.samples:
        (path := tmp_path / f"file{reader.ending}").write_bytes(reader.sound(content))
        read(path)


@pytest.mark.parametrize("name", READERS)
def test_a_damaged_file_is_read_or_refused(name, tmp_path):
    assert {outcome(name, seed, tmp_path) for seed in range(100)} == {"read", "refused"}


def test_a_sound_workbook_is_never_called_damaged(tmp_path):
    for seed in range(40):
        (path := tmp_path / "book.xlsx").write_bytes(workbook([], random.Random(seed)))
        try:
            assert read_table(path).sheet
        except Error as refusal:
            assert "has no result" in str(refusal)  # noqa: PT017


@pytest.mark.parametrize(
    ("read", "message"),
    [
        (lambda long: gridlab.evaluate("lecture", f"row,col,action\n0,{long},up\n"), "999… is not within"),
        (lambda long: gridlab.World.from_map("Q", {long: gridlab.Tile()}), "Known: ., #, S and 9+…"),
        (lambda long: gridlab.run("lecture", "td0", init=f"row,col,{' ' * 1000},x\n0,0,,1\n"), "Unknown action 'x'"),
        (lambda long: problem_from_table({"transitions": f"s,a,p,sp,r\n{long * 30},go,1,b,0"}), "line 2: field larger"),
    ],
)
def test_a_long_word_gives_a_short_message(read, message):
    with pytest.raises(Error, match=message):
        read("9" * 5000)


def test_a_long_number_can_name_an_action(tmp_path):
    (path := tmp_path / "long.json").write_text(json.dumps({"P": {"0": {"9" * 5000: [[1, 0, 0]]}}}))
    assert gridlab.load(path).actions == ("9" * 5000,)
