"""`imprecise-stats describe`."""

from argparse import Namespace
from dataclasses import replace

from ..descriptive.table import LEGEND, describe
from ..messages import renumbered
from ..studies.fits import EMPTY, part_of, split
from .output import print_json, say
from .source import read_source
from .tables import label
from .wording import naming_lines, printable


def run(args: Namespace) -> int:
    source, records, said = read_source(args), [], set[str]()
    if not args.json:
        say(*source.account)
    for group, rows in split(source.groups, len(source.data)):
        data, lines = part_of(source.data, rows), source.groups.index[rows]
        with naming_lines(lines):
            found = None if data is None else describe(data)
        notes = [renumbered(note, lines, "line") for note in found.notes] if found else [EMPTY]
        if args.json:
            statistics = found.to_frame().to_dict("records") if found else []
            records.append(
                {"group": group, "nobs": found.nobs if found else 0, "statistics": statistics, "notes": notes}
            )
            continue
        print("", *(f"{printable(name)}: {label(value)}" for name, value in group.items()), sep="\n")
        if found:
            print(repr(replace(found, notes=())))
        # What the columns mean is said once.
        say(*(note for note in notes if note not in said or note not in LEGEND))
        said.update(notes)
    if args.json:
        print_json({"read": source.facts, "descriptions": records})
    return 0
