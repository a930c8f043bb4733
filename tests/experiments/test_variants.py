import numpy as np
import pytest

import gridlab


def labels(*runs, **settings):
    return [variant.label for variant in gridlab.Setup("random-walk", runs, settings).variants()]


def test_lists_multiply_out_in_the_order_typed():
    assert labels("n-step-td n=1,2 alpha=0.50,1", "MC") == [
        "n-step-td n=1 alpha=0.5",
        "n-step-td n=1 alpha=1",
        "n-step-td n=2 alpha=0.5",
        "n-step-td n=2 alpha=1",
        "mc",
    ]


def test_ranges_hold_both_ends_without_rounding_errors():
    assert labels("td0 alpha = 0.1:0.3:0.1, 1/n") == [f"td0 alpha={a}" for a in ("0.1", "0.2", "0.3", "1/n")]
    assert labels("n-step-td n=2:3") == ["n-step-td n=2", "n-step-td n=3"]


@pytest.mark.parametrize("alphas", ["0.1,0.2", [0.1, 0.2], np.array([0.1, 0.2])])
def test_a_shared_list_multiplies_out_unless_a_run_has_its_own(alphas):
    assert labels("td0", "mc alpha=0.5", alpha=alphas) == ["td0 alpha=0.1", "td0 alpha=0.2", "mc alpha=0.5"]


def test_a_shared_setting_goes_to_those_that_have_it():
    td, mc = gridlab.Setup("random-walk", ["td0", "mc"], {"visits": "every", "seed": 7}).variants()
    assert td.seeded(2) == {"seed": 9}
    assert mc.settings == {"visits": "every", "seed": 7}


def test_a_variant_counts_once():
    assert labels("td0 alpha=0.1,0.10", "td0 alpha=0.1") == ["td0 alpha=0.1"]


@pytest.mark.parametrize(
    ("run", "settings", "message"),
    [
        ("q-lerning", {}, "Did you mean 'q-learning'"),
        ("", {}, "Unknown algorithm"),
        ("td0 alpah=0.1", {}, "Did you mean 'alpha'"),
        ("td0 mc", {}, "'mc' in 'td0 mc' is no setting"),
        ("td0 alpha=0.1,2", {}, "alpha must be"),
        ("td0 alpha=", {}, "alpha must be"),
        ("td0 alpha=0.1 alpha=0.2", {}, "given twice"),
        ("td0 alpha=0.1:0.5", {}, "no range"),
        ("td0 alpha=0.5:0.1:0.1", {}, "no range"),
        ("td0 alpha=0.1:0.5:0", {}, "no range"),
        ("td0 alpha=0.1:1:1e-99", {}, "no range"),
        ("td0 episodes=1,000", {}, "without commas"),
        ("td0 seed=1:100 episodes=1:100", {}, "more than 2,000 variants"),
        ("td0 replay=moves.csv", {}, "shared by all runs"),
        ("mine.py", {}, "Python file"),
        ("td0", {"epsilon": 0.1}, "epsilon does not apply to td0"),
        ("td0", {"episods": 5}, "Did you mean 'episodes'"),
        ("td0", {"alpha": []}, "alpha has no values"),
    ],
)
def test_bad_runs_are_named(run, settings, message):
    with pytest.raises(gridlab.Error, match=message):
        labels(run, **settings)


def test_captions_use_the_books_names():
    plain, plus = gridlab.load_setup("dyna-blocking").variants()
    assert [plain.caption(), plus.caption(), plus.caption("kappa")] == ["Dyna-Q", "Dyna-Q+, κ = 0.0001", "Dyna-Q"]
    assert gridlab.load_setup("reinforce-baseline").variants()[1].caption().endswith("β = 2⁻¹³")
