"""Fits as tables of text, which the terminal and the report both show."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ..inference.limits import SIDES
from ..messages import Message
from ..results.summaries import ASSUMPTIONS, REJECTION_LEVEL, is_rejected, show_pvalue
from ..studies.fits import Entry, Target
from .wording import printable

_TESTS = f"The p-value is that of the test of fit. Below {REJECTION_LEVEL}, the data reject the family."
_WITHHELD = 'Where a limit is "none", a note on that fit gives the reason.'
_MOST_NAMED = 5


class Row(NamedTuple):
    """A row with no figures gives a `remark` in their place."""

    cells: list[str]
    remark: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    #: How many of the first columns hold words, and not numbers.
    words: int
    rows: list[Row]
    notes: Sequence[str] = ()


def fits_table(entries: Sequence[Entry], legend: Sequence[str] = ()) -> Table:
    """Each fit's parameters and criterion, or the reason why there is none. `legend` explains the methods."""
    fitted = [entry for entry in entries if entry.result]
    methods = list(dict.fromkeys(entry.method for entry in fitted))
    rivals = _has_rivals(entries)
    marks = {note: at for at, note in enumerate(dict.fromkeys(note for one in fitted for note in one.notes), 1)}
    columns: list[tuple[str, Any, Callable[[Any], str]]] = [
        ("parameters", fitted, _parameters),
        ("n", fitted and entries[0].group, lambda entry: f"{entry.nobs:,.10g}"),
        ("criterion", fitted, lambda entry: f"{entry.result.llf:.2f}"),
        ("AIC", "censored" in methods, lambda entry: f"{entry.result.aic:.2f}".replace("nan", "")),
        ("test", fitted, lambda entry: "" if entry.gof.reason else entry.gof.test.removesuffix(" test")),
        ("p-value", fitted, lambda entry: show_pvalue(entry.gof.pvalue)),
        ("rank", fitted and rivals, lambda entry: str(entry.rank)),
        ("note", marks, lambda entry: "".join(f"[{marks[note]}]" for note in entry.notes)),
    ]
    shown = {name: cell for name, needed, cell in columns if needed}
    firsts: dict[tuple[str, ...], Entry] = {}
    rows = []
    for entry in entries:
        if entry.result:
            rows.append(Row(_labels(entry) + [cell(entry) for cell in shown.values()]))
            continue
        # A cause that many groups share is spelled out for the first of them.
        template = entry.reason.template if isinstance(entry.reason, Message) else ""
        first = firsts.setdefault((entry.method, entry.model.family.name, entry.cause, template), entry)
        why = f". {entry.reason}" if first is entry else f", as for {group_name(first)}."
        rows.append(Row(_labels(entry), f"No estimate{why}"))
    held = dict.fromkeys(f"{entry.held} in {entry.model.family.name}" for entry in fitted if entry.held)
    notes = [f"[{at}] {note}" for note, at in marks.items()]
    notes += [f"Held: {'; '.join(held)}."] * bool(held) + list(legend or (ASSUMPTIONS[method] for method in methods))
    notes += [_TESTS] * bool(fitted)
    if rivals and fitted:
        notes.append("Rank 1 is the best family within one method: by AIC if censored, and otherwise by the criterion.")
    if len(methods) > 1:
        notes.append("The methods answer different questions, so their criteria cannot be compared.")
    header = _header(entries[0])
    return Table("Fits", [*header, *shown], len(header) + 1, rows, notes)


def target_tables(
    entries: Sequence[Entry], wanted: Sequence[Target], confidence: float, side: str, notes: Sequence[str] = ()
) -> dict[Target, Table]:
    """A table for each quantity, if anything was fitted. The last one bears the notes."""
    methods = list(dict.fromkeys(entry.method for entry in entries if entry.result))
    if not (methods and wanted):
        return {}
    tables = {target: _target_table(entries, target, confidence, side) for target in wanted}
    if others := " and ".join(method for method in methods if method != "censored"):
        notes = [f"The {others} limits describe the method's own target, and not the true distribution.", *notes]
    withheld = any(limits.reason for entry in entries for limits in entry.estimates.values())
    notes = [*_rejections(entries), *[_WITHHELD] * withheld, *notes]
    return tables | {wanted[-1]: replace(tables[wanted[-1]], notes=notes)}


def _rejections(entries: Sequence[Entry]) -> Iterator[str]:
    """For each family that the data reject, a warning to stand beside its estimates."""
    groups: dict[str, dict[str, None]] = {}
    for entry in entries:
        if entry.gof and is_rejected(entry.gof):
            groups.setdefault(entry.model.family.name, {})[group_name(entry)] = None
    for family, names in groups.items():
        more = f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
        where = f" for {'; '.join(islice(names, _MOST_NAMED))}{more}" * bool(entries[0].group)
        yield f"The test of fit rejects {family}{where}, so those estimates and limits may be wrong."


def _target_table(entries: Sequence[Entry], target: Target, confidence: float, side: str) -> Table:
    """One quantity with its limits. A group in which nothing could be fitted keeps a row."""
    level, ends = f"{100 * confidence:.10g}%", SIDES[side]
    limits = (
        f"two-sided {level} confidence limits" if side == "both" else f"a one-sided {level} {side} confidence limit"
    )
    served = {group_name(entry) for entry in entries if entry.result}
    rivals = _has_rivals(entries)
    rows = []
    for entry in entries:
        if entry.result:
            found = entry.estimates[target]
            margin = min(found.value - found.lower, found.upper - found.value)
            numbers = [figures(getattr(found, end), margin / 10) for end in ("value", *ends)]
            rows.append(Row(_labels(entry) + numbers + [str(entry.rank)] * rivals))
        elif group_name(entry) not in served:
            rows.append(Row(_labels(entry), "No estimate."))
    header = _header(entries[0])
    title = f"{target_name(target)}, with {limits}"
    return Table(title, [*header, "estimate", *(f"{end} limit" for end in ends)] + ["rank"] * rivals, len(header), rows)


def target_name(target: Target) -> str:
    """In words.

    >>> [target_name(Target("quantile", q)) for q in (0.01, 0.11, 0.5, 0.975)]
    ['1st percentile', '11th percentile', 'Median', '97.5th percentile']
    """
    if target.at is None:
        return "Mean"
    if target.kind == "exceedance":
        return f"Probability of a value above {target.at:.10g}"
    percent = f"{100 * target.at:.10g}"
    plain = "." in percent or percent[-2:-1] == "1"
    ending = "th" if plain else {"1": "st", "2": "nd", "3": "rd"}.get(percent[-1], "th")
    return "Median" if percent == "50" else f"{percent}{ending} percentile"


def group_name(entry: Entry) -> str:
    return ", ".join(map(label, entry.group.values()))


def label(value: Any) -> str:
    """A group's label. A column of whole numbers with a blank in it has become floats."""
    return "(blank)" if value is None else f"{value:.15g}" if isinstance(value, float) else printable(value)


def figures(value: float, unit: float = math.nan) -> str:
    """Four significant figures, or as many more as show a change of `unit`.

    >>> figures(2.5), figures(52345.6), figures(1000.0123, 0.001), figures(3e-9)
    ('2.500', '52,346', '1,000.012', '3.000e-09')
    """
    if not math.isfinite(value) or not value:
        return "none" if math.isnan(value) else f"{value:g}"
    size = math.floor(math.log10(abs(value)))
    digits = int(np.clip(size + 1 - math.floor(math.log10(unit)), 4, 12)) if 0 < unit < math.inf else 4
    return f"{value:,.{max(digits - size - 1, 0)}f}" if -5 < size < 12 else f"{value:.{digits - 1}e}"


def _parameters(entry: Entry) -> str:
    assert entry.result
    params = entry.result.estimate.params
    units = {"loc": params["scale"] / 100}
    return "  ".join(f"{name}={figures(params[name], units.get(name, math.nan))}" for name in entry.model.family.free)


def _has_rivals(entries: Sequence[Entry]) -> bool:
    return len({entry.model.family.name for entry in entries}) > 1


def _header(entry: Entry) -> list[str]:
    return ["method", *map(printable, entry.group), "family"]


def _labels(entry: Entry) -> list[str]:
    return [entry.method, *map(label, entry.group.values()), entry.model.family.name]
