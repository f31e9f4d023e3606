"""The report: one page that holds its own pictures, and loads nothing."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

import numpy as np
from matplotlib.figure import Figure

from ..data.fuzzy import FuzzyIntervals
from ..studies.fits import Entry, Target, part_of, split
from .figures import as_svg, estimates, panels
from .saving import save
from .source import Source
from .tables import Row, Table, group_name, label
from .wording import printable

MOST_GROUPS, MOST_ROWS = 8, 500

_PLOTS = (
    "The first plot shows the observations; an arrow marks an end that is open or off the plot. In the second, the "
    "grey band holds every distribution that the data allow. The last is a probability plot: points near the straight "
    "line support its family."
)


def write_report(
    path: Path, source: Source, entries: Sequence[Entry], fits: Table, answers: Mapping[Target, Table], side: str
) -> None:
    """Write what was read, the estimates with their limits, the fits, the plots and the data, in that order."""
    parts = _paragraphs(source.account)
    for target, table in answers.items():
        parts += _section(table)
        if figure := estimates(entries, target, side, source.label):
            parts.append(_image(figure, table.title))
    parts += [*_section(fits), *_plots(source, entries), *_section(_data_table(source))]
    page = Template(files(__package__).joinpath("report.html").read_text("utf-8"))
    title = escape(f"{source.label}, from {source.origin}")
    save(path, page.substitute(title=title, body="\n".join(parts)).encode())


def _plots(source: Source, entries: Sequence[Entry]) -> Iterator[str]:
    groups = split(source.groups, len(source.data))
    cut = f"These are the first {MOST_GROUPS} of {len(groups):,} groups. The tables above hold them all."
    yield from ["<h2>Plots</h2>", *_paragraphs([_PLOTS] + [cut] * (len(groups) > MOST_GROUPS))]
    for group, rows in groups[:MOST_GROUPS]:
        own = [entry for entry in entries if entry.group == group]
        if (data := part_of(source.data, rows)) is not None:
            name = group_name(own[0])
            yield f"<h3>{escape(name)}</h3>" if group else ""
            yield _image(panels(data, own, source.label), f"The data and the fits: {name or source.label}")


def _data_table(source: Source) -> Table:
    """The first rows as they were fitted, so that a reader can check how the cells were taken."""
    count = min(len(source.data), MOST_ROWS)
    data, groups = source.data[:count], source.groups.iloc[:count]
    corners = ["least", "core from", "core to", "most"] if isinstance(data, FuzzyIntervals) else ["lower", "upper"]
    numbers = data.to_frame().set_axis(corners + ["count"] * data.weighted, axis=1)
    labels = groups.astype(object).where(groups.notna(), None).to_numpy().tolist()
    rows = [
        Row([str(line), *map(label, names), *(f"{x:,.10g}" if np.isfinite(x) else "open" for x in values)])
        for line, names, values in zip(groups.index, labels, numbers.to_numpy(), strict=True)
    ]
    title = "Data" if count == len(source.data) else f"Data: the first {count} of {len(source.data):,} rows"
    header = [groups.index.name or "row", *map(printable, groups.columns)]
    return Table(title, [*header, *numbers.columns], len(header), rows)


def _section(table: Table) -> list[str]:
    def cells(tag: str, texts: Sequence[str]) -> str:
        marks = [" class=number" * (at >= table.words) for at in range(len(texts))]
        return "".join(f"<{tag}{mark}>{escape(text)}</{tag}>" for mark, text in zip(marks, texts, strict=True))

    lines = [f"<h2>{escape(table.title)}</h2>", "<div class=table tabindex=0><table>"]
    lines += [f"<thead><tr>{cells('th', table.header)}</tr></thead>", "<tbody>"]
    for texts, remark in table.rows:
        rest = f"<td class=remark colspan={max(len(table.header) - len(texts), 1)}>{escape(remark)}</td>"
        lines.append(f"<tr>{cells('td', texts)}{rest if remark else ''}</tr>")
    return [*lines, "</tbody></table></div>", *_paragraphs(table.notes, " class=note")]


def _paragraphs(texts: Sequence[str], mark: str = "") -> list[str]:
    return [f"<p{mark}>{escape(text)}</p>" for text in texts]


def _image(figure: Figure, description: str) -> str:
    return f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{b64encode(as_svg(figure)).decode()}">'
