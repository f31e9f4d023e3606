"""What a workbook's cell shows, at the precision that it stores."""

import operator
import re
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from ..data.grammar import Kind, read_shape

_RAISED = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_UNDERLINED = str.maketrans("<>", "≤≥")
_STROKE = "\u0336"
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[(?P<test>[<>=]=?|<>)\s*(?P<edge>-?[0-9]*\.?[0-9]+)\]|\[[^\]]*\]|[_*].'
    r"|(?P<digits>(?i:general)|@|\.?[0#?][0#?.,/]*(?:[eE][-+][0#]+)?)|(?P<plain>.)"
)


class _Section(NamedTuple):
    """One of the parts of a number format that semicolons divide."""

    condition: tuple[str, float] | None = None
    #: The text before the digits, and after them. Without digits, `after` is None.
    before: str = ""
    after: str | None = None
    #: The power of ten by which a percentage, or a comma that stands for thousands, scales the number.
    power: int = 0
    for_text: bool = False


def show_number(number: float, form: str) -> tuple[str, bool]:
    """A stored number's text, and whether that holds its digits. A format counts only where it changes the meaning.

    >>> show_number(0.25, '"<"0.0'), show_number(0, '0.0;-0.0;"ND"'), show_number(-1200.5, "#,##0;(#,##0)")
    (('<0.25', True), ('ND', False), ('-1200.5', True))
    """
    plain = repr(number).removesuffix(".0")
    sections = [section for section in _sections(form)[:3] if not section.for_text] or [*_sections(form)[:1]]
    at = _choose(sections, number)
    if not _speaks(section := sections[at]):
        return plain, True
    if section.after is None:
        return section.before, False
    # A section that is only for negative numbers writes its own sign, or none.
    second = at == 1 and (len(sections) > 2 or sections[0].condition in (None, (">", 0), (">=", 0)))
    test, edge = section.condition or (("<", 0) if second else (">", 0))
    unsigned = test in ("<", "<=", "=") and edge <= 0
    digits = Decimal(plain.lstrip("-") if unsigned else plain).scaleb(section.power)
    if section.power == 2 and not _says_more(section):
        return f"{Decimal(plain).scaleb(2):f}%", True
    return f"{section.before}{digits:f}{section.after}", True


def show_text(text: Any, form: str) -> str:
    """A cell of plain or rich text, in which a raised 3 after 10 is a power and an underlined > is ≥."""
    text = text if isinstance(text, str) else "".join(map(_run, text))
    for section in _sections(form):
        if section.for_text and text and _says_more(section):
            return f"{section.before}{text}{section.after}"
    return str(text)


def in_font(text: str, font: Any) -> str:
    """The text with what a font adds to it written out."""
    text = text.translate(_RAISED) if font.vertAlign == "superscript" else text
    text = text.translate(_UNDERLINED) if font.u and text.strip() in ("<", ">") else text
    # With its strokes, a figure that was struck out cannot pass for a value, or for part of its correction.
    return "".join(letter + _STROKE for letter in text) if font.strike else text


def _run(run: Any) -> str:
    return str(run) if isinstance(run, str) or run.font is None else in_font(run.text or "", run.font)


def _choose(sections: list[_Section], number: float) -> int:
    """Unless they state conditions, the sections are for positive numbers, negative ones and 0."""
    usual = [(">" if len(sections) > 2 else ">=", 0.0), ("<", 0.0)]
    for at, section in enumerate(sections[:-1]):
        test, edge = section.condition or usual[at]
        if _COMPARE[test](number, edge):
            return at
    return len(sections) - 1


@lru_cache(1024)
def _sections(form: str) -> tuple[_Section, ...]:
    sections = [_Section()]
    for token in _TOKEN.finditer(form):
        section, text = sections[-1], token["quoted"] or token["escaped"] or token["plain"] or ""
        if token["plain"] == ";":
            sections.append(_Section())
        elif token["test"]:
            sections[-1] = section._replace(condition=(token["test"], float(token["edge"])))
        elif digits := token["digits"]:
            thousands = len(digits) - len(digits.rstrip(","))
            sections[-1] = section._replace(after="", power=section.power - 3 * thousands, for_text=digits == "@")
        else:
            side = {"before": section.before + text} if section.after is None else {"after": section.after + text}
            sections[-1] = section._replace(**side, power=section.power + 2 * (token["plain"] == "%"))  # type: ignore[arg-type]
    last = sections[-1]
    if last.condition:
        sections.append(_Section(after=""))  # Numbers that meet no condition are shown plainly.
    return tuple(sections[:4])


def _speaks(section: _Section) -> bool:
    return section.power == 2 or _says_more(section)


@lru_cache(1024)
def _says_more(section: _Section) -> bool:
    """Whether it shows a sign or a word, and not just a currency, a unit or an accountant's dash for 0."""
    if section.after is None:
        return any(map(str.isalnum, section.before))
    if not (section.before + section.after).strip():
        return False
    shape = re.sub("[0-9]", "0", f"{section.before}0{section.after}")
    return bool(re.search("[<>≤≥]", shape)) or Kind.EXACT < read_shape(shape, ".").kind < Kind.MISSING
