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
