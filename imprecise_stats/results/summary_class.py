"""The `Summary` subclass, apart so that statsmodels loads only when a summary is asked for."""

import html
import textwrap
from collections.abc import Mapping, Sequence

import pandas as pd
from statsmodels.iolib.summary2 import Summary

WIDTH = 78
#: LaTeX's special characters. statsmodels escapes the first kind in its tables, and none in its notes.
_LATEX_IN_TABLES = {sign: f"\\{sign}" for sign in "#$%&_"} | {sign: f"${sign}$" for sign in ">|"}
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "{": r"\{", "}": r"\}"}
_LATEX["<"] = r"\textless{}"


class TextSummary(Summary):  # type: ignore[misc]
    """A `Summary` that keeps small numbers' digits, and whose HTML and LaTeX show users' labels as text."""

    def __init__(self, title: str, facts: Mapping[str, str], tables: Sequence[pd.DataFrame], notes: Sequence[str]):
        super().__init__()
        self.add_title(title)
        if facts:
            self.add_df(pd.DataFrame([(f"{k}:", v) for k, v in facts.items()]), index=False, header=False, align="l")
        for table in tables:
            self.add_df(table.map(_cell).rename(index=str, columns=str))
        for note in notes:
            self.add_text(note)

    def as_text(self) -> str:
        # statsmodels wraps notes to the width of the tables, however narrow those are.
        bare = Summary()
        bare.title, bare.tables, bare.settings = self.title, self.tables, self.settings
        return "\n".join([bare.as_text().rstrip(), *(textwrap.fill(note, WIDTH) for note in self.extra_txt)])

    def as_html(self) -> str:
        tables = [
            table.to_html(index=settings["index"], header=settings["header"], border=0)
            for table, settings in zip(self.tables, self.settings, strict=True)
        ]
        notes = [f"<p>{html.escape(note)}</p>" for note in self.extra_txt]
        return "\n".join([f"<p><strong>{html.escape(self.title)}</strong></p>", *tables, *notes])

    def as_latex(self, label: str = "") -> str:
        def in_table(cell: object) -> str:
            return str(cell).translate(str.maketrans(_LATEX))

        everything, safe = str.maketrans(_LATEX | _LATEX_IN_TABLES), Summary()
        safe.title, safe.settings = self.title.translate(everything), self.settings
        safe.tables = [table.map(in_table).rename(index=in_table, columns=in_table) for table in self.tables]
        safe.extra_txt = [note.translate(everything) for note in self.extra_txt]
        return str(safe.as_latex(label))

    def __repr__(self) -> str:
        return self.as_text()


def _cell(value: object) -> str:
    """Numbers to six significant figures, whatever their size."""
    return f"{value:.6g}" if isinstance(value, float) else str(value)
