"""The three methods and the midpoint shortcut on the same simulated samples.

    python -m validation.comparison [--samples N] [--jobs N] [--plot FILE.png]

Prints Markdown tables. Each figure is followed by its Monte Carlo standard error.
"""

import argparse

import numpy as np
import pandas as pd
from scipy import stats

from imprecise_stats import studies

SEED = 2016
NORMAL, LOGNORMAL = stats.norm(10, 2), stats.lognorm(1)
UNRELATED = {
    "exact": studies.Exact(),
    "rounded to σ": studies.Rounding(2),
    "rounded to 2σ": studies.Rounding(4),
    "random widths": studies.RandomWidths(2),
    "fuzzy spreads": studies.FuzzySpreads(1),
    "10% missing, range known": studies.Missing(0.1, (0, 20)),
}
INFORMATIVE = {
    "value at the middle": studies.RandomWidths(2, centred=True),
    "value near the outer end": studies.NearEnd(2, "outer", 10),
    "value near the inner end": studies.NearEnd(2, "inner", 10),
    "value near the upper end": studies.NearEnd(2),
    "wider for larger values": studies.GrowingWidths(0.3, 4),
    "half of the top 16% missing": studies.Missing(0.5, (0, 20), above=12),
}
SKEWED = {
    "exact": studies.Exact(),
    "non-detects": studies.DetectionLimits([0.5, 1, 2]),
    "non-detects above 0.01": studies.DetectionLimits([0.5, 1, 2], floor=0.01),
    "open brackets": studies.Brackets([0.5, 1, 2, 4]),
    "dilutions": studies.Brackets(2.0 ** np.arange(-12, 13)),
}
WITH_LIMITS = ["rounded to σ", "random widths", "value near the outer end", "value near the upper end"]
SHARES = ("coverage", "tail_under", "tail_mass", "failures")


def show(title: str, summary: pd.DataFrame, measure: str, size: int, target: str = "quantile_0.95") -> None:
    rows = summary[(summary["size"] == size) & (summary["target"] == target)]
    estimators = rows["estimator"].unique()
    print(f"\n## {title}, n = {size}\n\n| Coarsening | {' | '.join(estimators)} |\n{'|---' * (len(estimators) + 1)}|")
    for mechanism, line in rows.groupby("mechanism", sort=False):
        print(f"| {mechanism} | {' | '.join(figure(cell, measure) for cell in line.to_dict('records'))} |")


def figure(cell: dict[str, float], measure: str) -> str:
    value, error = cell[measure], cell[f"{measure}_se"]
    if np.isnan(value):
        return "no estimate"
    if np.isinf(value):
        return "∞"
    if measure in SHARES:
        digits = int(measure == "tail_mass")
        text = f"{value:.{digits}%} ± {100 * error:.{digits}f}"
    else:
        digits = 3 if measure.endswith("loss") else 2
        text = f"{value:{'+z' if measure == 'bias' else ''}.{digits}f} ± {error:.{digits}f}".replace("-", "−")
    if cell["failures"]:
        text += f" ({cell['failures']:.1%} failed)"
    lacking = cell["fits"] - cell["with_limits"]
    return text + (f" ({lacking} without limits)" if measure == "coverage" and lacking else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--plot", help="where to save a picture of the bias")
    options = parser.parse_args()

    def study(law, mechanisms, sizes, **settings) -> pd.DataFrame:
        settings = {"targets": 0.95, "limits": None, "samples": options.samples, "n_jobs": options.jobs} | settings
        return studies.summarise(studies.simulate(law, mechanisms, sizes, rng=SEED, **settings))

    mechanisms = UNRELATED | INFORMATIVE
    large = study(NORMAL, mechanisms, 200, targets=[0.95, "scale"])
    show("Normal: bias of σ", large, "bias", 200, "scale")
    show("Normal: bias of the 95th percentile", large, "bias", 200)
    show("Normal: RMSE of the 95th percentile", large, "rmse", 200)
    show("Normal: true probability above the fitted 95th percentile", large, "tail_mass", 200)
    show("Normal: fits with the 95th percentile too low", large, "tail_under", 200)
    show("Normal: log loss", large, "log_loss", 200)
    show("Normal: worst-case log loss", large, "worst_log_loss", 200)

    small = study(NORMAL, dict(list(UNRELATED.items())[:4]), 10)
    show("Normal: RMSE of the 95th percentile", small, "rmse", 10)
    show("Normal: fits with the 95th percentile too low", small, "tail_under", 10)
    show("Normal: log loss", small, "log_loss", 10)

    skewed = study(LOGNORMAL, SKEWED, 200)
    show("Lognormal: bias of the 95th percentile", skewed, "bias", 200)
    show("Lognormal: RMSE of the 95th percentile", skewed, "rmse", 200)

    covered = study(NORMAL, {name: mechanisms[name] for name in WITH_LIMITS}, 50, limits="auto")
    show("Normal: coverage of 95% limits on the 95th percentile", covered, "coverage", 50)
    if options.plot:
        studies.plot(large, "bias").figure.savefig(options.plot, dpi=90)


if __name__ == "__main__":
    main()
