"""`imprecise-stats regress`."""

import math
import sys
import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import pandas as pd

from ..data.base import ImpreciseData
from ..errors import ConvergenceError, NoEstimateError
from ..io.header import count_named, find_column
from ..io.options import says_none
from ..io.reading import Reading
from ..io.table import read_frame, read_table
from ..messages import Message, argument, joined, message_of, renumbered, with_flags
from ..models.formula import Sides
from ..models.regression import ImpreciseRegression
from ..models.response import check_known, observations
from ..models.spelling import FormulaError
from ..results.lines import ConsistentModels
from ..results.regression import RegressionResults, coefficient_notes
from ..results.summaries import ASSUMPTIONS, notes
from .arguments import METHODS, PROGRAM, file_options, value_options
from .output import print_json, print_table, say
from .source import account_of
from .tables import Row, Table, figures
from .wording import naming_lines, printable

_LIKE_MISSING = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "-", ".")
_THROUGH_ALL = (
    "A line passes through every interval, so the {method} fit only improves as sigma shrinks to 0. "
    "See the ranges of such lines; or hold sigma with `fixed`, or use the robust method."
)


@dataclass(frozen=True)
class Fit:
    """Without a `result`, the `reason` says why."""

    method: str
    result: RegressionResults | None = None
    limits: dict[str, list[float]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    reason: str = ""
    cause: str = ""


def run(args: Namespace) -> int:
    data, frame, reading = _read(args)
    lines = frame.index.to_numpy()
    with _naming_cells(lines, reading), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Dropped ")  # The account names those lines.
        options = {"family": args.family, "fixed": dict(args.fixed), "missing": args.missing}
        weights = None if data.weighted else args.weights
        endog = data.clip(*args.clip) if args.clip else data
        model = ImpreciseRegression.from_formula(args.formula, frame, endog=endog, weights=weights, **options)
    reading = reading.about(model.covariates.variables())
    reading = replace(reading, dropped=tuple(sorted([*reading.dropped, *lines[model.dropped].tolist()])))
    data = data[model.covariates.kept].with_weights(model.endog.weights if model.endog.weighted else None)
    if not args.json:
        say(*_account(args, model, data, reading))

    def reworded(message: str) -> str:
        return printable(with_flags(renumbered(message, lines, "line"), vars(args)))

    fits = [_fit(model, method, 1 - args.confidence, reworded) for method in dict.fromkeys(args.method or METHODS)]
    # Where the library points to `consistent_models`, the command prints its result.
    shrunk = [fit.method for fit in fits if fit.cause == "shared_point" and fit.method != "robust"]
    if through := model.consistent_models(alpha=1) if shrunk else None:
        reasons = {method: reworded(Message(_THROUGH_ALL, method=method)) for method in shrunk}
        fits = [replace(fit, reason=reasons.get(fit.method, fit.reason)) for fit in fits]
    fitted = [fit for fit in fits if fit.result]
    if args.json:
        read = {"file": args.file, "rows": len(data), "nobs": data.nobs, "clip": args.clip} | asdict(reading)
        records = [_record(fit, model, args.confidence) for fit in fits]
        print_json({"read": read, "formula": args.formula, "fits": records, "consistent_models": _ranges(through)})
    else:
        if fitted:
            _show(model, fits, args)
        if through:
            rows = [Row([printable(name), *map(figures, ends)]) for name, ends in _ranges(through).items()]
            print_table(Table("Ranges of the lines that pass through every interval", ["", "least", "most"], 1, rows))
    if not fitted:
        sys.stdout.flush()
        print(f"{PROGRAM}: Nothing could be fitted. {fits[-1].reason}", file=sys.stderr)
    return 0 if fitted else 1


def _read(args: Namespace) -> tuple[ImpreciseData, pd.DataFrame, Reading]:
    """The responses, and the covariates by line under the formula's spelling."""
    sides, notation = Sides.of(args.formula), value_options(args)
    if sides.left is None:
        raise ValueError(f'The formula {args.formula!r} has no response; write it like "lead ~ site".')
    if (names := sides.response_columns()) is None:
        if given := [name for name, value in notation.items() if not says_none(name, value)]:
            template = "{name} applies only to a left side that names its columns, and computes nothing."
            raise ValueError(Message(template, name=argument(given[0])))
        frame, reading = read_frame(
            args.file, names=[*sides.names(), *filter(None, [args.weights])], **file_options(args)
        )
        if len(owners := [name for name in sides._replace(right=()).names() if name in frame]) == 1:
            # Arithmetic on a column would pass over the flags or the units beside it, which this refuses.
            read_table(args.file, column=owners[0], missing="unknown", **notation, **file_options(args))
        with _naming_cells(frame.index, reading):
            return check_known(observations(sides.response(frame, {}), args.missing, {}), args.missing), frame, reading
    layouts: dict[int, dict[str, Any]] = {1: {"column": names[0]}, 2: {"lower": names[0], "upper": names[-1]}}
    options = layouts.get(len(names), {"fuzzy": names}) | notation | file_options(args)
    data, others = table = read_table(args.file, weights=args.weights, missing=args.missing, **options)
    wanted = sides._replace(left=None).names()
    for name in wanted:
        if count_named(table.reading.columns, [name]) and name not in others:
            raise ValueError(f"The column {name!r} is part of the responses, so it cannot be a covariate as well.")
    spelled = {name: others[find_column(others, name)] for name in wanted if count_named(others, [name])}
    unnamed = others.drop(columns=[column.name for column in spelled.values()])
    return data, pd.DataFrame({**spelled, **unnamed}, others.index), table.reading


@contextmanager
def _naming_cells(lines: Any, reading: Reading) -> Iterator[None]:
    """Errors name lines. Where arithmetic fails, the notes tell which cell has kept a column as text."""
    with naming_lines(lines):
        try:
            yield
        except FormulaError as error:
            raise ValueError(joined([message_of(error), *map(printable, reading.notes)], "\n")) from error


def _account(args: Namespace, model: ImpreciseRegression, data: ImpreciseData, reading: Reading) -> list[str]:
    account = account_of(data, model.endog_names, reading, args)
    for words, end in zip(("at least", "at most"), args.clip or (), strict=False):
        account += [] if end is None else [f"Every value is taken to be {words} {end:.10g}."]
    for name, column in model.covariates.variables().select_dtypes("category").items():
        for label in column.cat.categories.intersection(_LIKE_MISSING):
            account.append(f"Column {name!r} has the label {label!r}, which counts as a category; a blank is missing.")
    return list(map(printable, account))


def _fit(model: ImpreciseRegression, method: str, alpha: float, reworded: Callable[[str], str]) -> Fit:
    try:
        result = model.fit(method=method)
    except (NoEstimateError, ConvergenceError) as refusal:
        return Fit(method, reason=reworded(message_of(refusal)), cause=refusal.cause)
    remarks = [*notes(result)[1:], *filter(None, [result.bse_reason])]
    limits = result.conf_int(alpha).T.to_dict("list")
    return Fit(method, result, limits, tuple(map(reworded, remarks)))


def _record(fit: Fit, model: ImpreciseRegression, confidence: float) -> dict[str, Any]:
    result = fit.result
    return {
        "family": model.family.name,
        "method": fit.method,
        "nobs": model.endog.nobs,
        **{name: result and getattr(result, name).to_dict() for name in ("params", "bse", "pvalues")},
        "conf_int": fit.limits or None,
        "confidence": confidence,
        "fixed": dict(model.family.fixed),
        **{name: result and getattr(result, name) for name in ("llf", "loglik_bounds", "aic")},
        "notes": fit.notes,
        "reason": fit.reason or None,
    }


def _ranges(through: ConsistentModels | None) -> Any:
    return through and through.to_frame().T.to_dict("list")


def _show(model: ImpreciseRegression, fits: list[Fit], args: Namespace) -> None:
    """A column for each method that has an estimate."""
    results = {fit.method: fit.result for fit in fits if fit.result}
    for result in results.values() if args.summary else ():
        summary = result.summary(1 - args.confidence)
        summary.extra_txt = []  # They would name rows. The notes below give them, by line.
        print("", *map(printable, summary.as_text().split("\n")), sep="\n")
    estimates, limits = [], []
    for name in model.family.free:
        cells = [_cells(name, fit.result, *fit.limits[name]) for fit in fits if fit.result]
        estimates.append(Row([printable(name), *(estimate for estimate, _ in cells)]))
        limits.append(Row([printable(name), *(ends for _, ends in cells)]))
    estimates.append(Row(["criterion", *(f"{result.llf:.2f}" for result in results.values())]))
    if "censored" in results:
        estimates.append(Row(["AIC", *(f"{result.aic:.2f}".replace("nan", "") for result in results.values())]))
    header, level = ["", *results], f"{100 * args.confidence:.10g}%"
    print_table(Table(f"Regression with {model.family.name}: estimates (standard errors)", header, 1, estimates))
    print_table(Table(f"Two-sided {level} confidence limits", header, 1, limits, _notes(model, fits)))


def _cells(name: str, result: RegressionResults, lower: float, upper: float) -> tuple[str, str]:
    """An estimate with its standard error, and its limits, to as many figures as tell them apart."""
    error, unit = result.bse[name], (upper - lower) / 40
    estimate = figures(result.params[name], unit) + ("" if math.isnan(error) else f" ({figures(error)})")
    return estimate, f"{figures(lower, unit)} to {figures(upper, unit)}"


def _notes(model: ImpreciseRegression, fits: list[Fit]) -> list[str]:
    methods = [fit.method for fit in fits if fit.result]
    found = [f"No {fit.method} estimate. {fit.reason}" for fit in fits if not fit.result]
    found += [f"{fit.method.capitalize()}: {note}" for fit in fits for note in fit.notes]
    if held := model.family.held:
        found.append(f"Held: {held}.")
    found += [*coefficient_notes(model), *(ASSUMPTIONS[method] for method in methods)]
    if others := " and ".join(method for method in methods if method != "censored"):
        found.append(f"The {others} errors and limits describe the method's own target, and not the true law.")
    if len(methods) > 1:
        found.append("The methods answer different questions, so their criteria cannot be compared.")
    return list(map(printable, found))
