"""The check on solutions in every convention. An oracle that shares no code with it vouches for the right ones."""

import signal

import pytest

from benchmarks.mutants import oracle, samples
from gridlab.classroom import check_file

each_right = pytest.mark.parametrize("sample", samples.right(), ids=lambda sample: sample.name)


@each_right
@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="the oracle needs a timer")
def test_the_oracle_finds_the_sample_right(sample):
    assert oracle.proof(sample)


@each_right
def test_a_right_sample_passes(sample, tmp_path):
    verdict = check_file(sample.write(tmp_path), algorithm=sample.algorithm)
    assert verdict.passed, verdict.text


@pytest.mark.parametrize(
    ("sample", "topic"),
    [pytest.param(sample, topic, id=f"{sample.name}: {cause}") for sample, cause, topic in samples.wrong()],
)
def test_a_wrong_sample_fails_with_a_cause_of_its_topic(sample, topic, tmp_path):
    verdict = check_file(sample.write(tmp_path), seconds=2, algorithm=sample.algorithm)
    assert not verdict.passed
    assert verdict.cause, verdict.text
    assert verdict.topic == topic, verdict.text


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="the oracle needs a timer")
def test_the_oracle_finds_no_mistake_right():
    originals = {sample.name: sample for sample in samples.right()}
    assert not [cause for sample, cause, _ in samples.wrong() if oracle.sort(sample, originals[sample.name]) == "right"]


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("value-iteration--gridlab-yields.py", "continue", "break", "not with break"),
        ("value-iteration--gridlab-yields.py", "= max(options)", "= options.index(max(options))", "not the argmax"),
        ("value-iteration--gridlab-yields.py", "V[s2]", "V[s]", "state's own value"),
        ("value-iteration--gridlab-yields.py", "env.gamma", "0.99", "fixed at 0.99"),
        ("value-iteration--gridlab-yields.py", "env.gamma * ", "", "forgotten"),
    ],
)
def test_a_slip_is_named(name, old, new, words, tmp_path):
    (text,) = (sample.text for sample in samples.right() if sample.name == name)
    assert old in text
    (tmp_path / name).write_text(text.replace(old, new), "utf-8")
    assert words in check_file(tmp_path / name).cause


def test_a_reset_from_old_gym_is_blamed_and_not_the_step_from_gymnasium(tmp_path):
    lines = ["def q_learning(env, episodes):", "    s = env.reset()", "    s, r, over, cut, _ = env.step(s % 4)"]
    (tmp_path / "mixed.py").write_text("\n".join(lines), "utf-8")
    text = check_file(tmp_path / "mixed.py").text
    assert "line 2" in text
    assert "line 3" not in text
