"""Every reader of typed numbers takes the same spellings."""

import math

import numpy as np
import pytest

import gridlab
from gridlab.engine.settings import ALPHA, EPISODES, INIT
from gridlab.errors import Error
from gridlab.formats.maps import read_map_text
from gridlab.formats.transitions import Replay
from gridlab.formats.typed_tables import read_typed
from gridlab.numbers import read_number
from gridlab.problems.grid.rules import compile_world
from gridlab.setting import Setting
from gridlab.wording import figure

MDP = compile_world(read_map_text("S.G").world())


def in_a_map(text, separator="\t"):
    return read_map_text(f"S\t0\n#\t{text}".replace("\t", separator)).world().tile_at(1, 1).reward


def in_a_legend(text):
    return read_map_text("S.*", legend={"*": text}).world().tile_at(0, 2).reward


def in_transitions(text, separator="\t"):
    table = f"row\tcol\taction\treward\tnext_row\tnext_col\n0\t0\tright\t{text}\t0\t1"
    return Replay.of(table.replace("\t", separator)).moves(MDP)["reward"][0]


def by_hand(text, separator="\t"):
    return read_typed(f"7{separator}{text}", np.zeros((1, 2), bool)).values[0, 1]


def in_a_range(text):
    (variant,) = gridlab.Setup("random-walk", ["td0"], {"init": [f"{text}:{text}:1"]}).variants()
    return variant.settings["init"]


READERS = [in_a_map, in_a_legend, in_transitions, by_hand, INIT.check, in_a_range]
SPELLINGS = {
    0.5: ["0.5", ".5", "0,5", "+0.5", "5e-1", "5E−1", "1/2", "0,500"],
    -2: ["-2", "−2", "–2", "—2", "-2.", "-2.000", "-2,00", "−4/2"],
    1 / 3: ["1/3"],
    1234.567: ["1234,567"],
    10_000: ["10_000", "1e4"],
}


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize(("text", "value"), [(text, value) for value, texts in SPELLINGS.items() for text in texts])
def test_the_same_spelling_gives_the_same_number(read, text, value):
    assert read(text) == value


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize("text", ["1/0", "1.2.3", "--1", "1e999", "0x10", "5%", "1_0", "1,000.5"])
def test_the_same_spelling_is_refused(read, text):
    with pytest.raises(Error):
        read(text)


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize("text", ["1,000", "+12,500", "–999,125"])
def test_what_may_be_thousands_is_refused_with_the_cause(read, text):
    with pytest.raises(Error, match="thousands or decimals"):
        read(text)


@pytest.mark.parametrize("read", [in_a_map, in_transitions, by_hand])
def test_between_semicolons_a_point_may_mark_thousands(read):
    assert [read(text, ";") for text in ("2.5", "2,5", "0.125", "1.1250")] == [2.5, 2.5, 0.125, 1.125]
    with pytest.raises(Error, match=r"'1\.000' could be thousands or decimals"):
        read("1.000", ";")


@pytest.mark.parametrize("text", ["0,812 1,125", "0.812;1.125", "0,812; 1,125", '"0,812","1,125"'])
def test_other_cells_settle_the_decimal_mark_of_a_table_worked_by_hand(text):
    assert read_typed(text, np.zeros((1, 2), bool)).values.tolist() == [[0.812, 1.125]]


@pytest.mark.parametrize(("text", "value"), [("inf", math.inf), ("−∞", -math.inf), ("+Infinity", math.inf)])
def test_only_a_table_worked_by_hand_holds_infinity(text, value):
    assert by_hand(text) == value
    for read in READERS:
        if read is not by_hand:
            with pytest.raises(Error):
                read(text)


def test_an_unclear_number_is_not_taken_for_two_cells():
    with pytest.raises(Error, match="thousands or decimals"):
        read_typed("-1,125", np.array([[False, True]]))


def test_decimals_are_counted_as_written():
    assert [read_number(text).decimals for text in ("3", "0,50", "1.5e-2", "2e3", "1/3")] == [0, 2, 3, -3, math.inf]


def test_whole_numbers_keep_every_digit():
    assert Setting("seed", "", "", number=int).check("9007199254740993") == 2**53 + 1
    for text in ("1000,000", "5,0", "1.00000000000000000001"):
        with pytest.raises(Error, match="whole number"):
            EPISODES.check(text)


def test_a_range_of_fractions_holds_both_ends():
    variants = gridlab.Setup("random-walk", ["sarsa epsilon=0:1:1/6"]).variants()
    assert [variant.settings["epsilon"] for variant in variants] == [k / 6 for k in range(7)]
    assert ALPHA.check("1/n") == "1/n"


@pytest.mark.parametrize(("value", "written"), [(-1.93125, "−1.9313"), (2.29125, "2.2913"), (0.03125, "0.0313")])
def test_a_half_is_rounded_as_on_paper(value, written):
    assert figure(value) == written
