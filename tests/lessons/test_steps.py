"""Steps as data, their words, and the judging of answers."""

import random
import re
import tomllib
from pathlib import Path

import pytest

import gridlab
from gridlab.experiments import lessons
from gridlab.experiments.steps import Step
from gridlab.lessons.attempt import Attempt
from gridlab.lessons.drafts import drafts_of, lesson_of
from gridlab.lessons.figures import weights_chart
from gridlab.lessons.words import rich, spoken, steps_of
from gridlab.runs.choice import Choice

FORMAT1 = Path(__file__).parents[1] / "experiments" / "format1"


def test_format_1_opens_whole_and_is_saved_whole(tmp_path):
    tables = tomllib.loads((FORMAT1 / "steps.toml").read_text("utf-8"))["step"]
    lesson = gridlab.load_setup(FORMAT1 / "steps.toml")
    assert [set(step.keys()) for step in lesson.lesson] == list(map(set, tables))
    for other in lesson, lesson.replace(lesson=lesson.lesson[::-1]), lesson.replace(lesson=()), lesson:
        gridlab.save_setup(other, tmp_path / "a.toml")
        assert gridlab.load_setup(tmp_path / "a.toml") == other


def test_a_released_lesson_keeps_its_words_as_they_are():
    old = gridlab.load_setup(FORMAT1 / "lesson.toml").replace(try_this=r"V* *is* a_b, $5 or \gamma$")
    first, second, third = steps_of(old)
    shown = [*map(spoken, (first.text, second.text, third.text, third.then))]
    assert shown == [old.text, f"Try: {old.try_this}", old.question, old.answer]


@pytest.mark.parametrize("name", [FORMAT1 / "steps.toml", *lessons()], ids=str)
def test_a_lesson_goes_through_the_writer_unchanged(name):
    lesson = gridlab.load_setup(name)
    again = lesson_of(lesson.title, drafts_of(lesson), lesson)
    assert [step.replace(view="", unit="") for step in again.lesson] == [
        step.replace(view="", unit="") for step in lesson.lesson
    ]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("numbr = 1", "numbr"),
        ("number = 1\nreach = 2", "a step of its own"),
        ("choices = ['a', 'b']\nright = 3", "2 choices"),
        ("select = [9, 9]", "9"),
        ("select = [0, 0]\ncell = [0, 0]", "from the start"),
        ("paint = [0, 0]", "needs the key brush"),
        ("reach = 2\nmoment = 2", "already"),
        ("set = { slip = 0 }", "already"),
        ("set = { alpha = 7 }", "alpha"),
        ("world = 'racing-car'\nset = { gamma = 5 }", "gamma must be a number from 0 to 1"),
        ("arrive = [0, 0]", "terminal"),
        ("layer = 'red key'", "only one layer"),
        ("world = 'key-and-door'\nlayer = 'red key'\ncell = [0, 0]", "another layer"),
        ("world = 'other.toml'", "names no file"),
        ("runs = ['td0 policy=table.csv']", "no other file"),
        ("runs = ['mine.py']", "loads no code"),
        ("settings = { replay = 'moves.csv' }", "no other file"),
        ("experiment = { settings = { init = 'table.csv' } }", "no other file"),
        ("experiment = { world = 'other.toml' }", "world"),
        ("set = { policy = 'table.csv' }", "policy"),
    ],
)
def test_a_faulty_step_is_refused_by_its_number(tmp_path, keys, message):
    (path := tmp_path / "a.toml").write_text(f"world = 'lecture'\nruns = ['td0']\n[[step]]\ntext = 'Hi'\n{keys}\n")
    with pytest.raises(gridlab.Error, match=f"Step 1: .*{message}"):
        gridlab.load_setup(path)


@pytest.mark.parametrize(
    ("number", "right", "wrong"),
    [
        (0.729, ["0.729", "0,729", ".73", " 0.7290 "], ["0.7", "0.72", "0.728", "1", "", "nan", "-0.729"]),
        (0.0625, ["1/16", "0.063", "6.25e-2"], ["0.06", "0.1", "0", "1/17"]),
        (0.7310585786, ["73%", "73.1 %", "2.718/3.718", "e/(e+1)"], ["7%", "70%", "73", "2/3", "2.7/3.7", "right"]),
        (0.81, ["0.9^2", "0,9 × 0,9"], ["0.9*2"]),
        (-0.5, ["−0.5", "-1/2"], ["0.5", "-1", "0"]),
        (200_000, ["200,000", "10,000/(1-0,95)"], ["10,000", "200"]),
        (362_880, ["9!", "362,880"], ["8!", "0.9!"]),
        (1.02, ["1,020"], ["1020"]),
        (1020, ["1020", "1020.0", "1,020"], ["1000", "1e3", "1021", "1020.4"]),
    ],
)
def test_a_number_may_be_rounded_but_not_be_wrong(number, right, wrong):
    for text in right + wrong:
        attempt = Attempt(Step("?", number=number, then="Since."), gridlab.load("lecture"), [])
        attempt.answer(text)
        assert (attempt.done, "Since" in attempt.reply) == (text in right,) * 2, text


@pytest.mark.parametrize(("number", "shown"), [(0.7310585786, "about 0.7311"), (0.03125, "0.03125"), (-3, "−3")])
def test_a_long_answer_is_shown_rounded(number, shown):
    attempt = Attempt(Step("?", number=number), gridlab.load("lecture"), [])
    attempt.answer(str(number))
    assert attempt.reply == f"✓ Right: {shown}."


def test_marks():
    made = rich("*a* **b** S_{t+1} γ^10 \\gamma V* and Q* step_reward $5 or $6\n\n$x = 1$ שלום")
    assert "<i>a</i> <b>b</b> S<sub>t+1</sub> γ<sup>10</sup> γ V* and Q* step_reward $5 or $6</p>" in made
    assert re.findall('dir="(...)"', made) == ["ltr", "rtl"]


def test_no_other_html_gets_through():
    parts, draw = [*"*_^${}\\<>& \n", "**", "<img src=x>", "<a href='x'>", "&lt;", "a", "\\gamma"], random.Random(0)
    for _ in range(3000):
        made = rich("".join(draw.choices(parts, k=12)))
        assert not set("<>") & set(re.sub(r'</?(i|b|sub|sup|p)>|<p dir="ltr" style="[ \w:]+">', "", made))


def test_the_weights_give_the_estimate():
    lesson = gridlab.load_setup("step-sizes")
    for one in lesson.variants():
        result = gridlab.run(lesson.world, "mc", **one.settings | {"episodes": 20})
        ((chart,), _) = weights_chart([Choice(one.algorithm, one.settings)], {"": 20})
        assert chart.series[0].y @ result.curves["return"][1:] == pytest.approx(result.values[0, 1])
