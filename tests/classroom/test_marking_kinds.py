import itertools
from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pytest

import gridlab
from gridlab import Tile, World
from gridlab.classroom import check_table, worksheet
from gridlab.engine.task import Task
from gridlab.formats import tables
from gridlab.runs.run import Run
from tests.classroom.test_marking import LECTURE
from tests.classroom.test_named_states import CAR
from tests.classroom.test_worksheets import EPISODE

LINE = World.from_map("S . G", {"G": Tile(8, terminal=True)}, gamma=0.5, pay="leave")
SQUARE = World.from_map(". .\n. G", {"G": Tile(1, terminal=True)}, gamma=0.5)
"""V is 0.5, 1 and 1."""
SQUARE_Q = {"0,0": [0.25, 0.5, 0.5, 0.25], "0,1": [0.5, 0.5, 1, 0.25], "1,0": [0.25, 1, 0.5, 0.5]}
NAMES = ["up", "right", "down", "left"]
ENTRIES = [(cell, name, q) for cell, row in SQUARE_Q.items() for name, q in zip(NAMES, row, strict=True)]


def rows(form, mark):
    return "".join(mark.join([form.format(cell), *map(str, row)]) + "\n" for cell, row in SQUARE_Q.items())


def blocks(form):
    return "\n".join(
        form.format(name) + "\n{} {}\n{} 0\n".format(*(row[a] for row in SQUARE_Q.values()))
        for a, name in enumerate(NAMES)
    )


@pytest.mark.parametrize(
    "text",
    [
        "row,col,up,right,down,left\n" + rows("{}", ","),
        "Sheet 3\ncell ↑ → ↓ ←\n" + rows("({})", " ").replace(",", ", "),
        "U R D L\n" + rows("({})", "  ") + "(1,1) 0",
        "| s | Q(s, N) | Q(s, E) | Q(s, S) | Q(s, W) |\n|---|---|---|---|---|\n" + rows("| ({})", " | "),
        "state;up;right;down;left\r\n" + rows("({})", ";").replace(".", ","),
        "state,up,right,down,left\n" + rows('"({})"', ","),
        rows("({})", "\t"),
        "[[0.25 0.5 0.5 0.25]\n [0.5 0.5 1. 0.25]\n [0.25 1. 0.5 0.5]\n [0. 0. 0. 0.]]",
        "\n".join(f"Q(({cell}), {name}) = {q}" for cell, name, q in ENTRIES),
        "\n".join(f"Q(({cell}), {name}) = {q}".replace(".", ",") for cell, name, q in ENTRIES),
        ", ".join(f"Q*({cell},{name[0].upper()})={q}" for cell, name, q in ENTRIES) + "\n",
        "\n".join(f"Q[{cell}][{name}] = 0 + 0.5·x = {q}" for cell, name, q in ENTRIES),
        "row,col,action,value\n" + "\n".join(f"{cell},{name},{q}" for cell, name, q in ENTRIES),
        "a\t(0,0)\t(0,1)\t(1,0)\n"
        + "\n".join("\t".join([n, *(str(r[a]) for r in SQUARE_Q.values())]) for a, n in enumerate(NAMES)),
        blocks("{}"),
        blocks("Q(s, {}):"),
        blocks("Action: {}"),
    ],
)
def test_action_values_however_they_are_typed(text):
    assert check_table(text, SQUARE).text.startswith("Passed: all 12 action values")
    wrong = check_table(text.replace("25", "35", 1), SQUARE)
    assert (wrong.passed, wrong.cell, wrong.expected, wrong.actual) == (False, (0, 0), 0.25, 0.35)


@pytest.mark.parametrize(
    "text",
    [
        "→ → → ↓\n↓ ↓ -1 ↓\n→ → → ↓\n→ → → +1",
        "My policy\n>>>v\nvv#v\n>>>v\n>>>G",
        "R,R,R,D\nD,D,,D\nR,R,R,D\nR,R,R,",
        "e e e s\ns s T s\ne e e s\ne e e T",
        "right right right down\ndown down down\nright right right down\nright right right",
        "→↓ ↓→ → ↓\n→↓ ↓ . ↓\n→↓ →↓ →↓ ↓\n→ → → .",
        "R/D RD R D\nR,D D X D\nR R R D\nR R R X",
        "SE E E S\nS S 0 S\nE E E S\nE E E 0",
        "| |0|1|2|3|\n|-|-|-|-|-|\n|0|→ ↓|right or down|→|↓|\n|1|↓|↓| |↓|\n|2|→, ↓|→|→|↓|\n|3|→|→|→| |",
        "➡️ ➡️ ➡️ ⬇️\n⬇️ ⬇️ ❌ ⬇️\n➡️ ➡️ ➡️ ⬇️\n➡️ ➡️ ➡️ goal",
        "[['R' 'R' 'R' 'D']\n ['D' 'D' 'X' 'D']\n ['R' 'R' 'R' 'D']\n ['R' 'R' 'R' 'X']]",
        "\n".join(f"({r}, {c}): {'down' if c == 3 or r == 1 else 'right'}" for r in range(4) for c in range(4)),
    ],
)
def test_arrows_however_they_are_typed(text):
    assert check_table(text, "lecture").text.startswith("Passed: in all 14 cells")
    assert not check_table(
        text, World.from_map("G . . .\n. . G .\n. . . .\n. . . G", {"G": Tile(1, terminal=True)})
    ).passed


@pytest.mark.parametrize(
    "world", ["lecture", "four-by-three", "cliff", "random-walk", "racing-car", "gambler", "forest", LINE]
)
@pytest.mark.parametrize("dialect", [tables.PLAIN, tables.EXCEL])
def test_exported_tables_pass(world, dialect):
    if world == "racing-car":
        world = CAR
    best, mdp = gridlab.solve(world), gridlab.load(world).compile()
    for rows, word in [
        (tables.value_rows(mdp, best.values, dialect), " values agree"),
        (tables.action_rows(mdp, best.q, dialect), "action values agree"),
        (tables.action_rows(mdp, best.policy, dialect), "actions are best"),
    ]:
        assert word in check_table("".join(rows), world).text


def test_a_wrong_arrow_is_found_and_given_no_cause():
    verdict = check_table("→ → → ↓\n↓ ↓→ . ↓\n→ → → ↓\n→ → → .", "lecture")
    assert verdict.headline == "Failed: (1, 1) should have down, but the table has right or down."
    assert (verdict.cell, verdict.cause) == ((1, 1), "")
    assert "has no action" in check_table("→ . → ↓\n↓ ↓ . ↓\n→ → → ↓\n→ → → .", "lecture").text


@pytest.mark.parametrize(
    ("text", "world", "settings", "cause"),
    [
        ("→ ←\n↑ G", SQUARE, {"gamma": 1}, "stalls"),
        ("→ → → G\n↑ # ↑ G\n↑ → ↑ ←", "four-by-three", {}, "Slip is ignored"),
        ("→ → → ↑\n↑ ↑ . ↑\n→ → → ↑\n→ → → .", "lecture", {}, "Up and down"),
        ("0,0 1 1 1 1\n0,1 1 1 1 1\n1,0 1 1 1 1", SQUARE, {}, "discount is forgotten"),
        ("down right up left\n" + rows("({})", " "), SQUARE, {}, "another order"),
        ("Q((0,5), right) = 1", "random-walk", {"algorithm": "sarsa", "replay": EPISODE}, "no step size"),
        (
            "0 0 0 0\n0 0 0 1\n0 0 1 1\n0 1 1 0",
            "lecture",
            {"algorithm": "value-iteration", "sweeps": 2},
            "is forgotten",
        ),
        ("4 8 8", LINE, {}, "other rule of pay"),
        ("4 8 0", LINE, {}, "other rule of pay"),
        ("2 4 8", LINE.replace(pay="enter"), {}, "other rule of pay"),
        (LECTURE.replace(" 0 ", " 55 "), "lecture", {}, "A terminal is worth 0"),
    ],
)
def test_mistakes_are_named(text, world, settings, cause):
    verdict = check_table(text, world, **settings)
    assert (verdict.passed, cause in verdict.cause) == (False, True)


def test_ties_at_no_discount_pass_if_they_lead_on():
    assert check_table("→ ↓\n↑ G", SQUARE, gamma=1).passed
    assert check_table("↑→↓← ↑→↓←\n↑→↓← G", SQUARE, gamma=1).passed


def test_rounding_that_could_hide_a_mistake_asks_for_digits():
    world = World.from_map("S . . G", {"G": Tile(10, terminal=True)}, gamma=0.98)
    verdict = check_table("9.6 9.8 10 0", world)
    assert verdict.passed
    rough = check_table("9 10 10 0", world.replace(gamma=0.96))  # 9.216 and 9.6; with γ = 0.95, 9.025 and 9.5
    assert (rough.passed, rough.cause, "more digits" in rough.headline) == (False, "", True)


def test_a_terminal_may_show_its_reward():
    assert check_table(LECTURE.replace(" 0 ", " -1 ").removesuffix("0") + "+1", "lecture").passed
    assert check_table("2 4", LINE).passed
    assert check_table("cool 3.5\n<b>warm 2.5\noverheated -10", CAR).passed


def test_a_learners_untouched_action_values_may_be_left_out():
    assert check_table("Q((0,5), right) = 0.1", "random-walk", "q-learning", replay=EPISODE).passed
    assert "has no number" in check_table("Q((0,4), right) = 0", "random-walk", "q-learning", replay=EPISODE).text
    with pytest.raises(gridlab.Error, match="only the values of states"):
        check_table("Q((0,5), right) = 0.1", "random-walk", "td0", replay=EPISODE)


def test_named_states():
    for text in (
        "cool fast\n<b>warm slow",
        "π(cool) = fast\nπ(<b>warm) = Slow",
        "state,action\ncool,fast\n<b>warm,slow",
        "π(cool) = fast, π(<b>warm) = slow\n",
        "cool -> fast\n<b>warm → slow",
    ):
        assert check_table(text, CAR).passed
        assert not check_table(text.replace("fast", "slow"), CAR).passed
    for text in (
        "Q(cool, slow) = 2.75\nQ(cool, fast) = 3.5\nQ(<b>warm, slow) = 2.5\nQ(<b>warm, fast) = -10",
        "cool slow 2.75\ncool fast 3.5\n<b>warm slow 2.5\n<b>warm fast -10",
        "fast slow\ncool 3.5 2.75\n<b>warm -10 2.5",
    ):
        assert check_table(text, CAR).passed
        assert not check_table(text.replace("2.75", "2.65"), CAR).passed


def test_a_title_does_not_change_the_kind():
    for title in ("Q1 (a) gamma = 0.9", "Optimal policy: go right and down", "V", "Values, read left to right"):
        assert check_table(f"{title}:\n{LECTURE}", "lecture").text.startswith("Passed: all 14 values")


def test_an_improvement_is_marked_against_the_policy_it_began_from():
    painted = "↓ ↓ ↓ ↓\n↓ ↓ . ↓\n↓ ↓ ↓ ↓\n↓ ↓ → ."
    assert check_table(painted, "lecture", "policy-improvement").cell == (0, 2)
    assert check_table("↓ ↓ → ↓\n↓ ↓ . ↓\n↓ → ↓ ↓\n↓ → → .", "lecture", "policy-improvement").passed
    assert check_table(LECTURE, "lecture", "policy-iteration").passed


def test_values_by_cell():
    assert check_table("V(0,0) = 0.5\nV(0, 1) = 1\nV((1,0)) = 1", SQUARE).passed
    assert check_table("row,col,value\n0,0,0.5\n0,1,1\n1,0,1", SQUARE).passed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("→ ↓\n→ G\n→ →", "3 rows"),
        pytest.param("Q(a, " * 10_000 + "\n", "far too long", id="long"),
        ("• ↓\n→ G", "none of the actions"),
        ("Q((0,0), up) = 1\nQ((5,0), up) = 1", "not a cell and an action"),
        ("Q((0,0), up) = 1\nQ((0,0), ↑) = 2", "twice"),
        ("cell up right down left\n(0,0) 1 1 1 1\n(0,1) 1 1", "a number for each action"),
    ],
)
def test_what_cannot_be_read_is_refused(text, message):
    with pytest.raises(gridlab.Error, match=message):
        check_table(text, SQUARE)


def test_any_one_wrong_arrow_fails():
    random, right = np.random.default_rng(0), [list(row) for row in ("→→→G", "↑#↑G", "↑←←←")]
    assert check_table("\n".join(map(" ".join, right)), "four-by-three").passed
    for row, column in [(0, 0), (0, 2), (1, 0), (1, 2), (2, 1), (2, 3)]:
        wrong = [list(line) for line in right]
        wrong[row][column] = random.choice([arrow for arrow in "↑→↓←" if arrow != right[row][column]])
        assert check_table("\n".join(map(" ".join, wrong)), "four-by-three").cell == (row, column)


def four_by_three_on_paper(sweeps, decimals, in_place):
    """Value iteration as a person does it, who goes on with each number as it was written down."""
    cells = [(y, x) for y in range(3) for x in range(4) if (y, x) != (1, 1)]
    V, exits = dict.fromkeys(cells, Decimal(0)), {(0, 3): 1, (1, 3): -1}
    for _ in range(sweeps):
        old = V if in_place else dict(V)
        for y, x in cells:
            around = [old.get((y + dy, x + dx), old[y, x]) for dy, dx in ((-1, 0), (0, 1), (1, 0), (0, -1))]
            best = max((8 * around[a] + around[a - 1] + around[a - 3]) / 10 for a in range(4)) - Decimal("0.04")
            V[y, x] = Decimal(exits.get((y, x), best)).quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)
    return [[V.get((y, x), "#") for x in range(4)] for y in range(3)]


@pytest.mark.parametrize("order", ["in-place", "synchronous"])
@pytest.mark.parametrize(("sweeps", "decimals"), [(3, 4), (4, 4), (5, 3), (6, 3), (4, 2), (5, 2)])
def test_rounded_results_may_be_carried_on_but_a_slip_fails(sweeps, decimals, order):
    def verdict(rows):
        text = "\n".join(" ".join(map(str, row)) for row in rows)
        return check_table(text, "four-by-three", "value-iteration", sweeps=sweeps, order=order)

    rows = four_by_three_on_paper(sweeps, decimals, order == "in-place")
    assert verdict(rows).passed
    rows[1][2] += 3 * Decimal(10) ** -decimals
    assert "Failed: (1, 2)" in verdict(rows).text


def test_a_learners_rounded_results_may_be_carried_on(tmp_path):
    """0.125 is written as 0.13, and then 0.13 + 0.125·0.87 is 0.24, where the exact 0.234375 is 0.23."""
    (moves := tmp_path / "moves.csv").write_text("row,col,action,reward,next_row,next_col\n" + "0,0,right,1,0,1\n" * 2)
    world = World.from_map("S G", {"G": Tile(reward=1, terminal=True)})
    passes = [
        check_table(f"Q((0,0), right) = {number}", world, "q-learning", replay=moves, alpha=0.125).passed
        for number in (0.22, 0.23, 0.24, 0.25)
    ]
    assert passes == [False, True, True, False]


def test_a_worksheets_variant_is_checked_by_its_seed():
    def answers(seed):
        run = Run(Task(gridlab.load("four-by-three")), "value-iteration", {"seed": seed})
        words = [word or "#" for word in worksheet(run, 2).results[12:]]
        return "\n".join(" ".join(words[first : first + 4]) for first in (0, 4, 8))

    for sheet, seed in itertools.product((0, 1, 2), repeat=2):
        verdict = check_table(answers(sheet), "four-by-three", "value-iteration", sweeps=2, seed=seed)
        assert verdict.passed == (sheet == seed)


def test_russell_and_norvigs_ways():
    book = "3 0.812 0.868 0.918 +1\n2 0.762 # 0.660 -1\n1 0.705 0.655 0.611 0.388\n  1 2 3 4"
    assert check_table(book, "four-by-three").passed
    assert not check_table(book.replace("0.611", "0.621"), "four-by-three").passed
    preset = "-0.04 -0.04 0.76 1\n-0.04 # -0.04 -1\n-0.04 -0.04 -0.04 -0.04"  # 0.76 is −0.04 + 0.8·1
    verdict = check_table(preset, "four-by-three", "value-iteration", sweeps=1, order="synchronous")
    assert "terminals start at their rewards" in verdict.cause
    one_arrow = check_table("> > > +1\n^ # ^ -1\n^ < ^ <", "four-by-three")
    assert (one_arrow.passed, one_arrow.cell) == (False, (2, 2))
    assert "max" not in one_arrow.cause
