"""Audit the package on seeded random problems. The exit status is 1 if anything is found."""

import argparse
import sys
import time
from collections import Counter

from joblib import Parallel, delayed

from .criterion import TERMS
from .generate import KINDS, TRUTHS, generate
from .run import audit


def _audit(options: argparse.Namespace, number: int) -> tuple[list[str], Counter[str], Counter[str], float]:
    """One problem's lines, its counts of findings and of everything else, and its processor time."""
    start, problem = time.process_time(), generate(options.seed, number)
    labels = [problem.family_name, problem.method, problem.kind]
    filters = [options.family, options.method, options.kind]
    if any(chosen and label not in chosen for label, chosen in zip(labels, filters, strict=True)):
        return [], Counter(), Counter(), 0.0
    try:
        findings, tally, program = audit(problem, (options.seed, number))
    except Exception as error:
        error.add_note(f"The audit itself failed, on problem {number}.")
        raise
    heading = " ".join([str(number), *labels, *["regression"] * (problem.design is not None)])
    lines = [f"{heading} | {check} | {figures}" for check, figures in findings]
    if options.show is not None:
        lines = [program, *(f"# {line}" for line in lines)]
    return lines, Counter(check for check, _ in findings), tally + Counter(problems=1), time.process_time() - start


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m validation.audit", description=__doc__)
    parser.add_argument("--problems", type=int, default=20_000, help="how many to draw, before any filter")
    parser.add_argument("--start", type=int, default=0, help="the number of the first problem")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1, help="the number of processes")
    for name, choices in [("family", TRUTHS), ("method", TERMS), ("kind", KINDS)]:
        parser.add_argument(f"--{name}", nargs="+", choices=list(choices), help="audit only these")
    parser.add_argument("--show", type=int, metavar="K", help="print a program that reproduces problem K")
    options = parser.parse_args(arguments)

    numbers = range(options.start, options.start + options.problems) if options.show is None else [options.show]
    tasks = (delayed(_audit)(options, number) for number in numbers)
    checks, tally, seconds = Counter[str](), Counter[str](), Counter[int]()
    reports = Parallel(options.jobs, return_as="generator")(tasks)
    for number, (lines, found, counted, spent) in zip(numbers, reports, strict=True):
        if lines:
            print(*lines, sep="\n", flush=True)
        checks, tally, seconds[number] = checks + found, tally + counted, spent
    if options.show is None:
        print(f"\n{checks.total():,} findings in {tally.pop('problems', 0):,} problems.")
        slowest = ", ".join(f"{number} ({spent:.1f} s)" for number, spent in seconds.most_common(5))
        print(f"They took {seconds.total():,.0f} s of processor time. The slowest were {slowest}.")
        for counts in (checks.most_common(), sorted(tally.items())):
            print("".join(f"\n{count:8,}  {name}" for name, count in counts))
    return int(bool(checks))


if __name__ == "__main__":
    sys.exit(main())
