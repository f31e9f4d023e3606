"""One-sided 95% upper limits of a censored lognormal fit, where nine values in ten are non-detects."""

import imprecise_stats as ims

from .trials import TRUTHS, generator, outcomes, percentages, sides

COLUMNS = ("n", "95th percentile: given", "covers", "Mean: given", "covers")
CELLS = [(20,), (40,), (200,)]


def row(size: int, samples: int) -> list[object]:
    truth, rng = TRUTHS["lognorm"], generator("few detects", size)
    limit = truth.ppf(0.9)

    def trial() -> list[float]:
        values = truth.rvs(size, random_state=rng)
        result = ims.fit(
            ims.Intervals.from_nondetects(values.clip(limit), values < limit), "lognorm", method="censored"
        )
        percentile, mean = result.quantile(0.95, side="upper"), result.mean(side="upper")
        return [
            not percentile.reason,
            sides(percentile, truth.ppf(0.95))[1],
            not mean.reason,
            sides(mean, truth.mean())[1],
        ]

    return [size, *percentages(outcomes(trial, samples))]
