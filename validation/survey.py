"""Time the public features on 100 rows and on 100,000, on data unlike the benchmark's.

    python -m validation.survey [WORD ...]

With words, only the jobs whose names hold one of them run.
"""

import io
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import special

import imprecise_stats as ims

from .benchmarks.harness import best_time, duration

METHODS = ("robust", "optimistic", "censored")
SIZES = (100, 100_000)
Jobs = Iterator[tuple[str, Callable[[], object]]]


class Samples:
    """Skewed positive values, coarsened in several ways."""

    def __init__(self, size: int) -> None:
        rng = np.random.default_rng(size)
        self.design = np.c_[np.ones(size), rng.normal(size=(size, 3))]
        y = np.exp(self.design @ [2, 0.3, -0.2, 0] + 0.3 * rng.standard_t(6, size))
        lower, upper = y * np.exp(-rng.exponential(0.15, size)), y * np.exp(rng.exponential(0.1, size))
        self.wide = ims.Intervals(lower, upper)
        self.shares = ims.Intervals(*special.expit(np.log([lower, upper]) - 2))
        self.tied = ims.Intervals.from_dilutions(2 ** np.ceil(np.log2(y)))
        limits = rng.uniform(6, 20, size)
        self.open = ims.Intervals.from_nondetects(np.maximum(y, limits), y < limits)
        self.fuzzy = ims.FuzzyIntervals.triangular(lower, y, upper)
        self.evidential = ims.FuzzyIntervals.trapezoidal(lower, (lower + y) / 2, y, upper).to_evidential(3)
        self.groups = rng.integers(max(size // 100, 2), size=size)
        self.texts = [f"<{limit:.1f}" if x < limit else f"{x:.2f}" for x, limit in zip(y, limits / 2, strict=True)]
        self.points = rng.normal(size=(size, 4))


def fits(data: Samples) -> Jobs:
    cases = [(family, "wide") for family in ("logistic", "laplace", "fisk", "gamma", "t", "invgauss", "genextreme")]
    cases += [("beta", "shares"), ("gamma", "tied"), ("lognorm", "evidential")]
    cases += [(family, "fuzzy") for family in ("norm", "lognorm", "gamma")]
    for family, kind in cases:
        for method in METHODS:
            yield f"fit {family}, {kind}, {method}", partial(ims.fit, getattr(data, kind), family, method=method)
    for family in ("lognorm", "gamma"):
        yield f"fit {family}, open, censored", partial(ims.fit, data.open, family, method="censored")
    for family, kind in [("weibull_min", "wide"), ("norm", "tied"), ("norm", "fuzzy")]:
        model = ims.ImpreciseRegression(getattr(data, kind), data.design, family)
        for method in METHODS:
            yield f"regress {family}, {kind}, {method}", partial(model.fit, method=method)


def inference(data: Samples) -> Jobs:
    uses = {
        "summary": lambda result: result.summary(),
        "quantile": lambda result: result.quantile(0.95),
        "selection": lambda result: result.selection,
        "20 bootstrap fits": lambda result: result.bootstrap(20, rng=0),
        "plot": lambda result: _drawn(result.plot()),
    }
    for name, use in uses.items():
        for kind, method in [("open", "censored"), ("wide", "robust"), ("fuzzy", "censored")]:
            fit = partial(ims.fit, getattr(data, kind), "lognorm", method=method)
            yield f"fit and {name}, {kind}, {method}", lambda use=use, fit=fit: use(fit())


def others(data: Samples) -> Jobs:
    model = ims.ImpreciseRegression(data.wide, data.design)
    law = ims.ChoquetNormal(np.zeros(4), ims.Capacity(np.sqrt(np.bitwise_count(np.arange(16)) / 4)))
    yield "parse", partial(ims.Intervals.parse, data.texts)
    yield "compare, 3 families", partial(ims.compare, data.wide, ["lognorm", "weibull_min", "gamma"])
    yield "compare, groups of 100", partial(ims.compare, data.open, ["lognorm"], methods=["censored"], by=data.groups)
    yield "npmle", partial(ims.npmle, data.wide)
    yield "describe, wide", partial(ims.describe, data.wide)
    yield "describe, fuzzy", partial(ims.describe, data.fuzzy)
    yield "ontic.anova", partial(ims.ontic.anova, data.wide[::2], data.wide[1::2], rng=0)
    yield "consistent_models", model.consistent_models
    yield "ols_range", lambda: model.ols_range().coef
    yield "ChoquetNormal.fit, d = 4", partial(ims.ChoquetNormal.fit, data.points)
    yield "ChoquetNormal.rvs, d = 4", partial(law.rvs, len(data.points), rng=0)


def commands(data: Samples, folder: Path) -> Jobs:
    path = str(folder / f"{len(data.texts)}.csv")
    pd.DataFrame({"y": data.texts, "x": data.design[:, 1], "site": data.groups}).to_csv(path, index=False)
    fit = ["fit", path, "--column", "y", "--family", "lognorm"]
    for name, words in {
        "--help": ["--help"],
        "fit": fit,
        "fit --by --quantile": [*fit, "--by", "site", "--quantile", "0.95"],
        "fit --report": [*fit, "--report", str(folder / "report.html")],
        "regress": ["regress", path, "y ~ x", "--family", "lognorm"],
        "describe": ["describe", path, "--column", "y"],
    }.items():
        command = [sys.executable, "-m", "imprecise_stats", *words]
        yield f"command {name}", partial(subprocess.run, command, check=True, capture_output=True)


def _drawn(ax) -> None:
    ax.figure.savefig(io.BytesIO())
    plt.close(ax.figure)


def _timed(job: Callable[[], object]) -> str:
    try:
        return duration(best_time(job, 0.1)[0])
    except ims.NoEstimateError:
        return "no estimate"


def main() -> None:
    print("| Job | 100 rows | 100,000 rows |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        tables = [
            dict([*fits(data), *inference(data), *others(data), *commands(data, Path(folder))])
            for data in map(Samples, SIZES)
        ]
        for name in tables[0]:
            if any(word in name for word in sys.argv[1:] or [""]):
                print(f"| {name} |", " | ".join(_timed(table[name]) for table in tables), "|", flush=True)


if __name__ == "__main__":
    main()
