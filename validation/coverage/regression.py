"""Censored regressions with six coefficients on few rows: the size of a test at 5%, and two-sided 95% limits."""

import numpy as np
from scipy import stats

import imprecise_stats as ims

from .trials import generator, outcomes, percentages, sides

COLUMNS = (
    "Errors and rows",
    "n",
    "Size of `pvalues`",
    "`sigma`",
    "Predicted mean",
    "Predicted 90th percentile",
    "New response",
    "`mean`",
    "`quantile(0.9)`",
    "`exceedance`",
)
#: Each design's family, its errors, and a detection limit on the axis of the line; without one, rows are rounded.
DESIGNS = {
    "normal, 36% non-detects": ("norm", stats.norm, -0.5),
    "normal, rounded to sigma": ("norm", stats.norm, None),
    "Weibull, 28% non-detects": ("weibull_min", stats.gumbel_l, -1.4),
    "lognormal, 64% non-detects": ("lognorm", stats.norm, 0.5),
}
CELLS = [(design, 30 if "64%" in design else 15) for design in DESIGNS] + [("lognormal, 64% non-detects", 100)]


def covered(design: str, size: int, samples: int) -> np.ndarray:
    (family, errors, limit), rng = DESIGNS[design], generator(design, size)
    outward = np.positive if family == "norm" else np.exp
    mean_error = errors.mean() if family == "norm" else np.log(errors.expect(np.exp, lb=-40, ub=20))

    def trial() -> list[float]:
        exog = np.c_[np.ones(size + 1), rng.normal(size=(size + 1, 5))]
        line, new = exog[0, 1], exog[:1]
        response, *values = exog[:, 1] + errors.rvs(size=size + 1, random_state=rng)
        values = np.array(values)
        if limit is None:
            data = ims.Intervals.from_rounded(values.round(), 1)
        else:
            data = ims.Intervals.from_nondetects(outward(values.clip(limit)), values < limit)
        result = ims.ImpreciseRegression(data, exog[1:], family).fit(method="censored")
        prediction, mean, high = result.get_prediction(new), outward(line + mean_error), outward(line + errors.ppf(0.9))
        claims = [
            (result._parameter_limits("sigma", 0.05, "auto"), 1),
            (prediction.conf_int()[0], mean),
            (result.get_prediction(new, q=0.9).conf_int()[0], high),
            (prediction.conf_int(obs=True)[0], outward(response)),
            (result.mean(new), mean),
            (result.quantile(0.9, new), high),
            (result.exceedance(high, new), 0.1),
        ]
        return [result.pvalues["x2"] < 0.05, *(np.prod(sides(*claim)) for claim in claims)]

    return outcomes(trial, samples)


def row(design: str, size: int, samples: int) -> list[object]:
    return [design, size, *percentages(covered(design, size, samples))]
