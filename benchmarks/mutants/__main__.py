"""How many mutants of right solutions the check catches: `python -m benchmarks.mutants`.

A caught mutant is named if the verdict has a cause, of a topic that the mutated line has. One that raises or hangs on
the oracle's worlds may be named by that as well.
"""

import argparse
import difflib
import random
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import gridlab
from benchmarks.mutants import operators, oracle, samples
from benchmarks.mutants.samples import Sample
from gridlab.classroom import check_file

Job = tuple[Sample, Sample, frozenset[str], str]
_COUNTS = ("wrong", "caught", "false passes", "right", "false fails")


def judge(job: Job, check: bool) -> tuple[Counter, str]:
    """What a mutant adds to the counts, and a description if it is a miss."""
    original, mutant, topics, before = job
    kind = oracle.sort(mutant, original)
    (after,) = set(mutant.cells) - set(original.cells)
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm="")
    story = "\n".join([f"{mutant.name}: {kind}, {' or '.join(sorted(topics))}", *list(lines)[2:]])
    counts = Counter(["right" if kind == "right" else "wrong"])
    if not check:
        return counts, story
    with tempfile.TemporaryDirectory() as folder:
        try:
            verdict = check_file(mutant.write(Path(folder)), seconds=2, algorithm=mutant.algorithm)
            passed, topic, text = verdict.passed, verdict.topic if verdict.cause else "", verdict.text
        except gridlab.Error as error:
            passed, topic, text = False, "error", str(error)
    if passed != (kind == "right"):
        miss = "false passes" if passed else "false fails"
        counts[miss] += 1
    elif passed:
        miss = ""
    else:
        named, quiet = topic in topics | {kind}, kind == "wrong"
        counts.update({"caught": 1, "named": int(named), "quiet": int(quiet), "quiet named": int(quiet and named)})
        miss = "" if named else f"named as {topic or 'nothing'}"
    return counts, miss and f"[{miss}] {story}\n{text}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.mutants", description=__doc__)
    parser.add_argument("--sample", type=int, metavar="N", help="only N mutants, the same ones each time")
    parser.add_argument("--only", default="*", metavar="GLOB", help="only the samples of such a file name")
    parser.add_argument("--list", action="store_true", help="print each miss, with its diff and verdict")
    parser.add_argument("--oracle", action="store_true", help="only sort the mutants; --list prints them all")
    options = parser.parse_args()
    jobs = [
        (sample, mutant, topics, before)
        for sample in samples.right()
        if fnmatch(sample.name, options.only)
        for mutant, topics, before in operators.mutants(sample)
        if not any(name == sample.name and code in mutant.python for name, code, _ in oracle.EXCEPTIONS)
    ]
    if options.sample is not None:
        jobs = random.Random(0).sample(jobs, min(options.sample, len(jobs)))
    rows: dict[str, Counter] = defaultdict(Counter)
    with ProcessPoolExecutor() as pool:
        for job, (counts, story) in zip(jobs, pool.map(partial(judge, check=not options.oracle), jobs), strict=True):
            rows[job[0].convention] += counts
            if options.list and story:
                print(story, end="\n\n", flush=True)
    print("| convention |", " | ".join(_COUNTS), "| named, crashes and hangs apart | named, with them |")
    print("|---" * 8 + "|")
    for name, row in [*sorted(rows.items()), ("total", sum(rows.values(), Counter()))]:
        shares = [_share(row["quiet named"], row["quiet"]), _share(row["named"], row["caught"])]
        print("|", " | ".join([name, *(str(row[count]) for count in _COUNTS), *shares]), "|")


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.0%} of {whole}" if whole else "–"


if __name__ == "__main__":
    main()
