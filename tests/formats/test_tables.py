import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gridlab
from gridlab.formats import tables


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.floats(), min_size=6, max_size=6), st.sampled_from([1, 2, 6]))
def test_numbers_read_back_exactly(numbers, columns):
    table = np.array(numbers).reshape(-1, columns)
    rows = csv.reader("".join(tables.number_rows(table)).splitlines())
    np.testing.assert_array_equal([[float(cell or "nan") for cell in row] for row in rows], table)


@pytest.mark.parametrize(
    ("dialect", "text"),
    [
        (tables.PLAIN, "-0.5,,-inf\n0.0,inf,2.0\n"),
        (tables.EXCEL, "\ufeff-0,5;;−∞\n0,0;∞;2,0\n"),
        (tables.clipboard_dialect(","), "-0,5\t\t−∞\n0,0\t∞\t2,0\n"),
    ],
)
def test_dialects(dialect, text, tmp_path):
    values = np.array([[-0.5, np.nan, -np.inf], [-0.0, np.inf, 2]])
    tables.write_rows(tmp_path / "values.csv", tables.number_rows(values, dialect), dialect)
    assert (tmp_path / "values.csv").read_bytes() == text.encode()


def test_text_is_quoted_and_never_a_formula():
    assert tables.text_row(["=1+1", 'a,"b"', -0.5, -3, None, float("nan")]) == '\'=1+1,"a,""b""",-0.5,-3,,\n'


def test_action_values_have_a_line_for_each_cell_that_is_no_wall():
    result = gridlab.solve(gridlab.World.from_map("# .\n. .", actions=["left", "up"], step_reward=1, gamma=0))
    assert (
        "".join(tables.action_rows(result.mdp, result.q)) == "row,col,left,up\n0,1,1.0,1.0\n1,0,1.0,1.0\n1,1,1.0,1.0\n"
    )


def test_a_large_table_keeps_its_rows_in_order():
    index = np.arange(30_000)
    lines = "".join(tables.curve_rows("episode", index, {"return": index / 2})).splitlines()
    assert lines == ["episode,return", *(f"{k},{k / 2}" for k in range(30_000))]
