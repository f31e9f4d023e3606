"""Every command's arguments. This module needs the standard library alone, so `--help` answers at once."""

import math
import re
from argparse import ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from collections.abc import Callable
from pathlib import Path
from typing import Any

PROGRAM = "imprecise-stats"
METHODS = ("robust", "optimistic", "censored")

_METHODS = """methods:
  robust      the least log loss in the worst case; its spread is widened
  optimistic  the best fit if values suit the model; its spread is usually narrowed
  censored    the law behind the values, if their coarsening is unrelated to them

"""
_EXAMPLES = {
    "demo": ["demo --report demo.html"],
    "fit": [
        "fit wells.csv --column lead --family lognorm --method censored \\\n"
        "      --by site --quantile 0.95 --side upper --report wells.html",
        "fit wells.csv --column lead --family lognorm --family gamma \\\n      --clip 0.01 none",
        "fit mic.csv --column mic --weights isolates --family lognorm \\\n      --convention dilution",
        "fit experts.csv --fuzzy least likely_from likely_to most --json",
    ],
    "regress": [
        'regress wells.csv "lead ~ site" --family lognorm --method censored',
        'regress mic.csv "mic ~ ward" --weights isolates --family lognorm \\\n'
        "      --convention dilution --clip 0.125 64",
    ],
    "describe": ["describe wells.csv --column lead --clip 0 none --by site"],
}


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        PROGRAM,
        description="Statistics for values known only as intervals, such as <0.5, 10-20 or 65+.",
        epilog=_examples([lines[0] for lines in _EXAMPLES.values()]),
        formatter_class=RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(dest="command", required=True, title="commands")

    def command(name: str, purpose: str, usage: str, *groups: Callable[[ArgumentParser], None]) -> None:
        sub = commands.add_parser(
            name,
            help=purpose,
            usage=f"%(prog)s {usage}",
            description=f"{purpose[0].upper()}{purpose[1:]}.",
            epilog=("" if name == "describe" else _METHODS) + _examples(_EXAMPLES[name]),
            formatter_class=RawDescriptionHelpFormatter,
        )
        for add in groups:
            add(sub)

    reading = "FILE [--column NAME] [options]"
    command("demo", "fit the income brackets of a real survey by the three methods", "[options]", _demo)
    command("fit", "fit distributions to a column of a file", reading, _observations, _fit, _file)
    command("regress", "regress imprecise values on other columns", "FILE FORMULA [options]", _file, _regress)
    command("describe", "show what the values allow, with no model", reading, _observations, _describe, _file)
    return parser


def file_options(args: Any) -> dict[str, Any]:
    """The keywords of `read_table` and `read_frame` that say how the file is laid out."""
    names = ("decimal", "separator", "encoding", "header_line", "skip_lines", "sheet", "missing_values")
    return {name: getattr(args, name) for name in names}


def value_options(args: Any) -> dict[str, Any]:
    """The keywords of `read_table` that say what the values mean, as far as they are given."""
    names = ("qualifier", "detection_limit", "convention", "unit", "limit_unit", "to_unit")
    options = {name: getattr(args, name) for name in names} | {"flags": args.flags and dict(args.flags)}
    return {name: value for name, value in options.items() if value is not None}


def _examples(lines: list[str]) -> str:
    return "\n".join(["examples:", *(f"  {PROGRAM} {line}" for line in lines)])


def _demo(parser: ArgumentParser) -> None:
    _report(parser)
    parser.add_argument("--picture", type=_output(".png", ".svg", ".pdf"), metavar="FILE.png", help="save one picture")


def _fit(parser: ArgumentParser) -> None:
    model = parser.add_argument_group("the fits")
    model.add_argument(
        "--family", action="append", metavar="NAME", help="a scipy.stats family; repeat to compare (default: norm)"
    )
    _model(model)
    model.add_argument("--cuts", type=int, metavar="K", help="use K levels of fuzzy intervals (default: all)")
    model.add_argument(
        "--truncation",
        nargs=2,
        type=_limit_or_name,
        metavar=("LOW", "HIGH"),
        help="for censored fits: values outside this window were never recorded; each is a number, a column or none",
    )
    model.add_argument("--jobs", type=int, metavar="N", help="fit on N processes (default: as many as help)")

    add = parser.add_argument_group("estimates with confidence limits").add_argument
    add("--quantile", type=_share, action="append", default=[], metavar="Q", help="such as 0.95; can be repeated")
    add("--mean", action="store_true", help="the mean")
    add("--exceedance", type=_number, action="append", default=[], metavar="X", help="the chance of a value above X")
    _confidence(add)
    add(
        "--side",
        choices=("both", "upper", "lower"),
        default="both",
        help="two-sided limits (the default), or a one-sided upper or lower limit",
    )

    output = parser.add_argument_group("output")
    form = output.add_mutually_exclusive_group()
    form.add_argument("--summary", action="store_true", help="also print each fit in full, with standard errors")
    _json(form)
    _report(output)
    output.add_argument("--output", type=_output(".csv"), metavar="FILE.csv", help="write the table of estimates")


def _regress(parser: ArgumentParser) -> None:
    parser.add_argument(
        "formula",
        metavar="FORMULA",
        help="its left side is a column of notation, interval(lo, hi), triangle(a, m, d) or trapezoid(a, b, c, d)",
    )
    model = parser.add_argument_group("the fits")
    model.add_argument("--family", default="norm", metavar="NAME", help="the law of the errors (default: norm)")
    _model(model)
    _confidence(model.add_argument)
    _values(parser.add_argument_group("the responses"))
    form = parser.add_argument_group("output").add_mutually_exclusive_group()
    form.add_argument("--summary", action="store_true", help="also print each fit in full, with z and p-values")
    _json(form)


def _describe(parser: ArgumentParser) -> None:
    _json(parser)


def _observations(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the observations")
    add = group.add_argument
    add("--column", metavar="NAME", help="a column of values such as 0.7, <0.5, 10-20, 65+ or ND")
    add("--lower", metavar="NAME", help="a column of lower bounds, in which a blank is an open end")
    add("--upper", metavar="NAME", help="a column of upper bounds, likewise")
    add("--fuzzy", nargs="+", metavar="NAME", help="the 3 or 4 columns of a fuzzy interval's corners, from the left")
    add("--counts", nargs="+", metavar="NAME", help="the headers of a wide table, which are brackets; or the word auto")
    _values(group)
    add("--by", action="append", default=[], metavar="NAME", help="take each group of this column; can be repeated")


def _values(group: Any) -> None:
    add = group.add_argument
    add("--qualifier", metavar="NAME", help="a column of flags, such as < or ND; or the word none")
    add("--flags", type=_flag, nargs="+", action="extend", metavar="FLAG=SIGN", help="as in 'TRUE=<' 'FALSE=='")
    add("--weights", metavar="NAME", help="a column of counts")
    add("--detection-limit", type=_number_or_name, metavar="X|NAME", help="the limit of ND cells, or a column of them")
    add("--unit", metavar="NAME", help="a column of the values' units; or the word none, to ignore units")
    add("--limit-unit", metavar="NAME", help="a column of the detection limits' units")
    add("--to-unit", metavar="UNIT", help="convert to this unit, such as mg/L (default: the commonest)")
    add(
        "--convention",
        choices=("brackets", "dilution"),
        help="brackets: close the gap between 14,999 and 15,000; dilution: 4 means 2 to 4",
    )
    add(
        "--missing",
        choices=("raise", "drop", "unknown"),
        default="raise",
        help="a blank or NA cell is an error (the default), is left out, or could be any value",
    )
    add("--missing-values", nargs="+", action="extend", metavar="WORD", help="more words for a missing cell")
    add(
        "--clip",
        nargs=2,
        type=_limit,
        metavar=("LOW", "HIGH"),
        help="limits that the values are known to respect, which close open ends; either may be none",
    )


def _file(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a CSV, TSV or xlsx file")
    add = parser.add_argument_group("the file's layout (found from the file unless given)").add_argument
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: . or ,")
    add("--separator", type=_character, metavar="CHAR", help="one character, or the word tab or space")
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    add("--header-line", type=int, metavar="N", help="the line that names the columns, from 1")
    add("--skip-lines", type=int, nargs="+", action="extend", metavar="N", help="lines to leave out, such as units")
    add("--sheet", metavar="NAME", help="a workbook's sheet")


def _model(group: Any) -> None:
    group.add_argument("--method", action="append", choices=METHODS, help="can be repeated (default: all three)")
    group.add_argument(
        "--fixed",
        type=_held,
        action="append",
        default=[],
        metavar="NAME=X",
        help="hold a parameter, as in df=4; loc=none frees one; can be repeated",
    )


def _confidence(add: Callable[..., Any]) -> None:
    add("--confidence", type=_share, default=0.95, metavar="LEVEL", help="of the limits (default: 0.95)")


def _json(group: Any) -> None:
    group.add_argument("--json", action="store_true", help="print JSON, and nothing else")


def _report(group: Any) -> None:
    group.add_argument(
        "--report", type=_output(".html", ".htm"), metavar="FILE.html", help="write a page of data, table and plots"
    )


def _number(text: str) -> float:
    try:
        if not math.isnan(number := float(text)):
            return number
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not a number; write it like 0.5 or 1500")


def _limit(text: str) -> float | None:
    return None if text.lower() == "none" else _number(text)


def _share(text: str) -> float:
    if text.endswith("%") or not 0 < _number(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not between 0 and 1; for 95% write 0.95")
    return float(text)


def _number_or_name(text: str) -> float | str:
    try:
        return _number(text)
    except ArgumentTypeError:
        return text


def _limit_or_name(text: str) -> float | str | None:
    return None if text.lower() == "none" else _number_or_name(text)


def _character(text: str) -> str:
    return {"tab": "\t", r"\t": "\t", "space": " "}.get(text, text)


def _flag(text: str) -> tuple[str, str]:
    if not (found := re.fullmatch(r"(.*?)=([<>]=?|=|\w+)", text)):
        raise ArgumentTypeError(f"{text!r} gives no meaning; write it like 'TRUE=<' or 'FALSE=='")
    return found[1], found[2]


def _held(text: str) -> tuple[str, float | None]:
    name, equals, value = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} has no value; write it like df=4")
    return name.strip(), _limit(value.strip())


def _output(*suffixes: str) -> Callable[[str], Path]:
    """Checked before any work is done."""

    def checked(text: str) -> Path:
        path = Path(text).expanduser()
        if path.suffix.lower() not in suffixes:
            raise ArgumentTypeError(f"{text!r} must end in {' or '.join(suffixes)}")
        if not path.parent.is_dir():
            raise ArgumentTypeError(f"there is no folder {str(path.parent)!r}")
        return path

    return checked
