"""`imprecise-stats fit`."""

import sys
from argparse import Namespace
from collections.abc import Sequence, Sized
from dataclasses import replace
from pathlib import Path
from typing import Any

from joblib import cpu_count

from ..inference.limits import SIDES
from ..messages import Message, argument, renumbered, with_flags
from ..results.summaries import verdict
from ..studies.families import as_table
from ..studies.fits import Entry, as_models, fit_each, targets
from .arguments import PROGRAM
from .output import print_json, print_table, say
from .saving import save_table
from .source import Source, read_source
from .tables import Table, fits_table, group_name, target_tables
from .wording import naming_lines

_DEFAULT_FAMILY = "The family norm is only the default. For positive, skewed values try --family lognorm."


def run(args: Namespace) -> int:
    written = {name: path for name in ("report", "output") if (path := getattr(args, name))}
    for name, path in written.items():
        if path.exists() and path.samefile(Path(args.file).expanduser()):
            template = "The {kind} would overwrite the data; give {name} another name."
            raise ValueError(Message(template, kind=name, name=argument(name)))
    models = as_models(dict.fromkeys(args.family or ["norm"]), dict(args.fixed))
    wanted, source = targets(args.quantile, args.mean, args.exceedance), read_source(args)
    if not args.json:
        say(*source.account)
    options = {"cuts": args.cuts, "truncation": source.window, "n_jobs": args.jobs or _jobs(source, models, wanted)}
    lines = source.groups.index.to_numpy()
    with naming_lines(lines):
        entries = fit_each(
            source.data, models, args.method, source.groups, wanted, 1 - args.confidence, args.side, gof=True, **options
        )

    def reworded(message: str) -> str:
        worded: str = with_flags(renumbered(message, lines, "line"), vars(args))
        return worded

    entries = [replace(one, reason=reworded(one.reason), notes=tuple(map(reworded, one.notes))) for one in entries]
    fitted = [entry for entry in entries if entry.result]
    fits = fits_table(entries)
    if fitted and not args.family:
        fits = replace(fits, notes=[*fits.notes, _DEFAULT_FAMILY])
    alone = f"Each limit alone is one-sided at {50 + 50 * args.confidence:.10g}%. For one limit, give --side upper."
    answers = target_tables(entries, wanted, args.confidence, args.side, [alone] * (args.side == "both"))
    if args.report:
        from .report import write_report

        write_report(args.report, source, entries, fits, answers, args.side)
    if args.output:
        table = as_table(entries, wanted, args.side, gof=True)
        save_table(args.output, table.assign(confidence_level=args.confidence) if wanted else table)
    if args.json:
        print_json({"read": source.facts, "fits": [_record(entry, args) for entry in entries]})
    else:
        _show([fits, *answers.values()], fitted if args.summary else [], args)
        for path in written.values():
            print(f"\nWrote {path}.")
    if not fitted:
        sys.stdout.flush()
        print(f"{PROGRAM}: Nothing could be fitted. {entries[-1].reason}", file=sys.stderr)
    return 0 if fitted else 1


def _jobs(source: Source, models: Sized, wanted: Sized) -> int:
    """As many processes as repay their start, which takes about as long as 200 searches for limits."""
    groups = len(source.groups.drop_duplicates()) if wanted and len(source.groups.columns) else 1
    return max(min(groups * len(models) * len(wanted) // 400, int(cpu_count())), 1)


def _record(entry: Entry, args: Namespace) -> dict[str, Any]:
    result, family, test = entry.result, entry.model.family, entry.gof
    limits = {"confidence": args.confidence, "side": args.side}
    return {
        "group": entry.group,
        "family": family.name,
        "method": entry.method,
        "nobs": entry.nobs,
        "params": result and {name: float(result.estimate.params[name]) for name in family.free},
        "bse": result and result.bse.to_dict(),
        "fixed": dict(family.fixed),
        "llf": result and result.llf,
        "loglik_bounds": result and result.loglik_bounds,
        "aic": result and result.aic,
        "rank": entry.rank,
        "gof": test and {"test": test.test, **test._asdict(), "reason": test.reason or None},
        "estimates": [
            {"quantity": target.kind, "at": target.at, "value": found.value}
            | {end: getattr(found, end) for end in SIDES[args.side]}
            | limits
            | {"reason": found.reason or None}
            for target, found in entry.estimates.items()
        ],
        "notes": entry.notes,
        "reason": entry.reason or None,
    }


def _show(tables: Sequence[Table], in_full: Sequence[Entry], args: Namespace) -> None:
    for entry in in_full:
        assert entry.result
        summary = entry.result.summary(1 - args.confidence)
        # The summary's notes would name rows within the group. The table below gives them, by line.
        summary.extra_txt = list(dict.fromkeys(filter(None, [*verdict(entry.result.gof()), entry.result.bse_reason])))
        print(f"\n{group_name(entry)}".rstrip(), summary.as_text(), sep="\n")
    for table in tables:
        print_table(table)
