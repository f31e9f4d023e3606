"""The observations that a command's options name."""

from argparse import Namespace
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..arrays import Floats, as_floats
from ..data.base import ImpreciseData
from ..data.intervals import Intervals
from ..data.units import read_unit
from ..io.conversion import header_unit
from ..io.header import count_named, find_column
from ..io.reading import Reading, Table
from ..io.table import read_table
from ..messages import Message, argument, joined, with_flags
from ..results.summaries import describe_rows
from .arguments import file_options, value_options
from .wording import naming_lines, printable

_OPTIONS = ("column", "lower", "upper", "fuzzy", "weights", "missing", "by")


@dataclass(frozen=True)
class Source:
    data: ImpreciseData
    #: The columns that make the groups, if any, indexed by each row's line.
    groups: pd.DataFrame
    #: What the values are, for an axis; and where they came from.
    label: str
    origin: str
    #: What was read and how, in sentences and for JSON.
    account: list[str]
    facts: dict[str, Any]
    #: The limits of `--truncation`, with each column's name replaced by its numbers.
    window: tuple[Any, ...] | None = None


def account_of(data: ImpreciseData, label: str, reading: Reading, args: Namespace) -> list[str]:
    """What was read, and how the file was taken."""
    source = f"{label}{f' in {len(data):,} rows' if data.weighted else ''} from {Path(args.file).name}"
    first = f"Read {data.nobs:,.10g} observations of {source}: {describe_rows(data)}."
    return [printable(first), *(printable(with_flags(line, vars(args))) for line in reading.sentences())]


def read_source(args: Namespace) -> Source:
    options = {name: getattr(args, name) for name in _OPTIONS} | value_options(args) | file_options(args)
    data, others = table = read_table(args.file, counts="auto" if args.counts == ["auto"] else args.counts, **options)
    reading = table.reading.about(args.by)
    groups = others[list(dict.fromkeys(_other(table, name, "by") for name in args.by))]
    ends = getattr(args, "truncation", None) or ()
    window = tuple(_limits(table, end, args.to_unit) if isinstance(end, str) else end for end in ends) or None
    owners = reading.columns[: len(args.fuzzy) if args.fuzzy else 2 if args.lower else 1]
    label = "the values in the header" if args.counts else printable(", ".join(owners))
    origin = printable(Path(args.file).name)
    account = account_of(data, label, reading, args)
    kinds = data.kinds() if isinstance(data, Intervals) else {"fuzzy": data.nobs}
    if args.clip:
        with naming_lines(others.index):
            data = data.clip(*args.clip)
        stated = zip(("at least", "at most"), args.clip, strict=True)
        known = " and ".join(f"{words} {end:.10g}" for words, end in stated if end is not None)
        account.append(f"Every value is taken to be {known or 'unlimited'}.")
    facts = {"file": args.file, "rows": len(data), "nobs": data.nobs, "kinds": kinds, "clip": args.clip}
    return Source(data, groups, label, origin, account, facts | asdict(reading), window)


def _other(table: Table, name: str, option: str) -> str:
    """The column that an option names, which must not be one of those that made the observations."""
    if not count_named(table.others.columns, [name]):
        taken = find_column([*table.reading.columns, *table.others], name)
        template = "The column {taken!r} is part of the observations; give {option} another column."
        raise ValueError(Message(template, taken=taken, option=argument(option)))
    return find_column(table.others.columns, name)


def _limits(table: Table, name: str, to_unit: str | None) -> Floats:
    """A column of truncation limits, in which a blank is no limit."""
    column = table.others[_other(table, name, "truncation")]
    if column.dtype.kind not in "if" and column.notna().any():
        template = "The column {name!r} holds text, and `truncation` needs plain numbers, with a blank for no limit."
        raise ValueError(joined([Message(template, name=column.name), *table.reading.about([name]).notes]))
    own, theirs = header_unit(str(column.name)), to_unit or header_unit(table.reading.columns[0])
    if read_unit(own) != read_unit(theirs) if own and theirs else table.reading.converted:
        template = (
            "The limits under {name!r} may be in another unit than the values, and are not converted. State their unit "
            "in their header, as in 'entry (mg/L)', and give the same as `to_unit`."
        )
        raise ValueError(Message(template, name=column.name))
    return as_floats(column, "truncation")
