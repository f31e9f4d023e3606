"""Section 3 of Dubois (2014): Table 1, its clash of orderings, and the proposition on least commitment."""

import sys
from itertools import combinations

import numpy as np

import imprecise_stats as ims

TABLE_1 = {"Q1": [0.5, 0.5, 0], "Q2": [0.5, 0.5, 0.5], "Pl1": [1, 1, 1], "Pl2": [1, 1, 0.5]}


def events(frame):
    return [event for size in range(1, len(frame) + 1) for event in combinations(frame, size)]


def table_1():
    first = ims.MassFunction({("a", "b"): 0.5, ("a", "c"): 0.5})
    second = ims.MassFunction({("a",): 0.5, ("a", "b", "c"): 0.5})
    measures = {"Q1": first.commonality, "Q2": second.commonality, "Pl1": first.pl, "Pl2": second.pl}
    table = {name: [measure(pair) for pair in combinations("abc", 2)] for name, measure in measures.items()}
    print("       ab    ac    bc")
    for name, row in table.items():
        print(f"{name:3}", *(f"{value:5g}" for value in row))
    return {
        "Table 1 is as printed": table == TABLE_1,
        "the contours are equal": first.contour() == second.contour() == {"a": 1, "b": 0.5, "c": 0.5},
        "m1 is strictly more committed": second.less_committed_than(first) and not first.less_committed_than(second),
        "m1 is strictly less informative": first.less_informative_than(second)
        and not second.less_informative_than(first),
    }


def random_mass(rng, anchored):
    """With `anchored`, every focal set holds label 0, so the contour reaches 1."""
    frame = range(rng.integers(2, 7))
    sets = [event for event in events(frame) if 0 in event or not anchored]
    chosen = rng.choice(len(sets), rng.integers(1, min(len(sets), 6) + 1), replace=False)
    return ims.MassFunction(
        dict(zip([sets[at] for at in chosen], rng.dirichlet(np.ones(len(chosen))), strict=True)), frame
    )


def proposition(trials, rng):
    least = unique = narrower = True
    clashes = 0
    for trial in range(trials):
        mass = random_mass(rng, anchored=trial % 2)
        possibility = ims.PossibilityDistribution.from_likelihood(mass.contour())
        consonant = possibility.to_mass()
        least &= consonant.less_committed_than(mass)
        unique &= mass.less_committed_than(consonant) == mass.is_consonant()
        if trial % 2:
            narrower &= all(
                mass.bel(event) - 1e-12 <= possibility.necessity(event)
                and possibility.possibility(event) <= mass.pl(event) + 1e-12
                for event in events(mass.frame)
            )
            clashes += not consonant.less_informative_than(mass)
    print(f"The orderings clash for {clashes} of {trials // 2} random mass functions whose contour reaches 1.")
    return {
        f"the consonant one is the least committed, for {trials} random mass functions": least,
        "no other is as little committed": unique,
        "[N, Π] lies inside [Bel, Pl] when the contour reaches 1": narrower,
    }


def main(trials=2000):
    checks = table_1() | proposition(trials, np.random.default_rng(0))
    for claim, holds in checks.items():
        print("ok    " if holds else "FAILED", claim)
    return int(not all(checks.values()))


if __name__ == "__main__":
    sys.exit(main())
