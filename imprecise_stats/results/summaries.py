"""The words and figures of a fit's summary."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from ..data.base import ImpreciseData
from ..data.fuzzy import FuzzyIntervals
from ..data.intervals import Intervals
from ..inference.goodness import GoodnessOfFit
from ..messages import Message, RowList
from .tables import build_summary

if TYPE_CHECKING:
    import pandas as pd

    from .base import Results

ASSUMPTIONS = {
    "robust": "The robust fit assumes nothing about where each value lies in its interval: it has the least log loss "
    "in the worst case, so its spread is widened on purpose.",
    "optimistic": "The optimistic fit takes each value where it suits the model best, which usually narrows it.",
    "censored": "The censored fit estimates the distribution that generated the values, assuming that their "
    "coarsening is unrelated to them.",
}
_TARGET = "Its standard errors and limits describe the value that this estimator converges to, and not the truth."
_LOCAL = "Nothing proves this maximum global: it is the best interior one that was found."


#: A family is said to be rejected where the p-value of its test of fit is below this.
REJECTION_LEVEL = 0.05
_REJECTED = (
    f"The data reject this family at the {REJECTION_LEVEL:.0%} level. Its estimates and limits assume the family, so "
    "they may be wrong, above all in the tails. Try another family, and look at the probability plot."
)


def describe_rows(data: ImpreciseData) -> str:
    """The observations by kind, such as "12 exact, 3 open below"."""
    if isinstance(data, Intervals):
        return ", ".join(f"{count:,.10g} {kind}" for kind, count in data.kinds().items())
    return f"{data.nobs:,.10g} {'fuzzy' if isinstance(data, FuzzyIntervals) else 'evidential'}"


def notes(result: Results) -> list[str]:
    """What a reader has to know to take the figures rightly."""
    family, estimate = result.family, result.estimate
    lines = [ASSUMPTIONS[result.method] + ("" if result.method == "censored" else f" {_TARGET}")]
    for name, rows in estimate.limited.items():
        if estimate.params[name] == 1:
            # The explanation is a note of its own, so that a table of many groups need give it only once.
            lines += [
                Message("{name} is held at its limit of 1 by {rows}.", name=name, rows=RowList(rows)),
                Message(
                    "Beyond that limit the density of {family} is 0 at the end of the support that those rows reach. "
                    "If the values are known to stop short of it, say so with `clip`.",
                    family=family.name,
                ),
            ]
    if result.problem.mean_likelihood or not estimate.problem.concave:
        lines.append(_LOCAL)
    return [*lines, *result.caveats]


def is_rejected(test: GoodnessOfFit) -> bool:
    return test.pvalue < REJECTION_LEVEL


def verdict(test: GoodnessOfFit) -> list[str]:
    """That the test of fit rejects the family, or why there is no test. A family that passes needs no words."""
    return [test.reason] if test.reason else [_REJECTED] * is_rejected(test)


def show_pvalue(pvalue: float) -> str:
    """To three decimals, rounded down so that a rejection never reads as 0.050.

    >>> show_pvalue(0.04996), show_pvalue(1e-9), show_pvalue(math.nan)
    ('0.049', '<0.001', 'none')
    """
    return "none" if math.isnan(pvalue) else "<0.001" if pvalue < 0.001 else f"{math.floor(1000 * pvalue) / 1000:.3f}"


def summarise(result: Results, table: pd.DataFrame) -> Any:
    family, (low, high) = result.family, result.loglik_bounds
    test: GoodnessOfFit | None = result.gof() if hasattr(result, "gof") else None
    facts = {
        "Observations": f"{result.nobs:,.10g}",
        "Rows by kind": describe_rows(result.data),
        "Held": family.held,
        "Truncated": "yes" if result.problem.sample.window else "",
        "Criterion (llf)": f"{result.llf:.8g}",
        "Log-likelihood bounds": f"{low:.8g} to {high:.8g}",
        "AIC, BIC": f"{result.aic:.8g}, {result.bic:.8g}" if result.method == "censored" else "",
        "Test of fit": test and ("none" if test.reason else f"{test.test}, p-value {show_pvalue(test.pvalue)}"),
        "Solver": result.solver + ("" if math.isnan(result.gap) else f", gap {result.gap:.1e}"),
    }
    title = f"{result.method.capitalize()} {'regression' if family.predictors else 'fit'}: {family.name}"
    lines = list(dict.fromkeys(filter(None, [*(verdict(test) if test else []), *notes(result), result.bse_reason])))
    return build_summary(title, {name: text for name, text in facts.items() if text}, [table], lines)
