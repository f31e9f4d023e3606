"""`imprecise-stats demo`: a Weibull distribution for the income brackets of a real survey."""

import io
from argparse import Namespace
from dataclasses import replace

import numpy as np
import pandas as pd

from ..data.intervals import Intervals
from ..studies.fits import as_models, fit_each, targets
from .output import print_table, say
from .saving import save
from .source import Source
from .tables import fits_table, target_tables

#: In thousands of dollars, from the data set's note.
EDGES = (0, 3, 5, 7, 9, 10, 11, 12, 13, 14, 15, 17, 20, 22, 25, 30, 35, 40, 45, 50, 60, 75, 90, 105, np.inf)
FLOOR, CAP = 500, 300_000

_LABEL = "Household income ($)"
_ACCOUNT = [
    "Household incomes in the 1996 American National Election Studies (public domain): {nobs:.0f} people each named "
    "one of 24 brackets, from under $3,000 to $105,000 and over.",
    f"The robust and optimistic methods need limits for the first and last brackets. This demo assumes a floor of "
    f"${FLOOR:,} and a cap of ${CAP:,}, and those two fits depend on them. The censored fit needs and uses neither.",
]
_READING = (
    "How to read them: censored estimates the distribution behind the answers. Robust plans for the worst incomes "
    "within each bracket, so it is wider; optimistic assumes the most convenient ones, so it is narrower. The gap "
    "between those two shows how much the brackets hide. A lower shape c is a wider distribution."
)


def income_brackets() -> tuple[Intervals, pd.DataFrame]:
    """Household incomes in dollars from the 1996 American National Election Studies, and the survey's other columns.

    The data are in the public domain, and come with statsmodels. The first bracket starts at 0 and the last is open.

    Examples
    --------
    >>> income, others = income_brackets()
    >>> income[[0, -1]], len(others)
    (Intervals([0, 3000], [105000, inf)), 944)
    """
    from statsmodels.datasets import anes96

    frame = anes96.load_pandas().data
    bracket, edges = frame["income"].to_numpy(int), 1000 * np.array(EDGES)
    return Intervals(edges[bracket - 1], edges[bracket]), frame.drop(columns="income")


def run(args: Namespace) -> int:
    income, _ = income_brackets()
    models, wanted = as_models("weibull_min"), targets([0.5, 0.9])
    limited = income.clip(FLOOR, CAP)
    entries = [
        *fit_each(limited, models, ["robust", "optimistic"], None, wanted, 0.05, "both", gof=True),
        *fit_each(income, models, "censored", None, wanted, 0.05, "both", gof=True),
    ]
    account = [line.format(nobs=income.nobs) for line in _ACCOUNT]
    fits = replace(fits_table(entries, [_READING]), title="Weibull fits, in dollars")
    answers = target_tables(entries, wanted, 0.95, "both")
    say(*account)
    for table in [fits, *answers.values()]:
        print_table(table)
    if args.report:
        from .report import write_report

        source = Source(income, pd.DataFrame(index=range(len(income))), _LABEL, "ANES 1996", account, {})
        write_report(args.report, source, entries, fits, answers, "both")
        print(f"\nWrote {args.report}.")
    if args.picture:
        from .figures import overview

        content = io.BytesIO()
        overview(limited, entries, _LABEL, 200_000).savefig(content, format=args.picture.suffix[1:], dpi=100)
        save(args.picture, content.getvalue())
        print(f"\nWrote {args.picture}.")
    return 0
