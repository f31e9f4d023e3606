"""A workbook is read as it shows its cells, at the precision that it stores."""

import re
import zipfile

import numpy as np
import openpyxl
import pytest
import xlsxwriter
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.worksheet.formula import ArrayFormula

from imprecise_stats import read_table

INF = np.inf
BOUNDS = {"lower": "a", "upper": "b"}


@pytest.fixture
def book(tmp_path):
    def book(*rows, formats=(), merged=()):
        sheet = openpyxl.Workbook().active
        for row in rows:
            sheet.append(row)
        for place, form in dict(formats).items():
            sheet[place].number_format = form
        for block in merged:
            sheet.merge_cells(block)
        sheet.parent.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return book


def rows(table):
    return list(map(tuple, table.data.to_frame().to_numpy().tolist()))


def styled(text, **font):
    return TextBlock(InlineFont(**font), text)


@pytest.mark.parametrize(
    ("form", "stored", "expected"),
    [
        ('"<"0.0', 0.125, (-INF, 0.125)),
        ("\\>\\ 0", 5, (5, INF)),
        ('0" or more"', 5, (5, INF)),
        ('"<"#,##0,"k"', 25000, (-INF, 25000)),
        ('"<"0.0E+00', 1e-7, (-INF, 1e-7)),
        ('"<"@', "0.5", (-INF, 0.5)),
        ('"<"0%', 0.07, (-INF, 7)),
        ('0.0;"<"0.0', -0.5, (-INF, 0.5)),
        ('0.0;"<"0.0', 0.5, (0.5, 0.5)),
        ('[<0]"<"0.0;0.0', -0.5, (-INF, 0.5)),
        ('[<1]"<1";[>9]">9";0.0', 12, (9, INF)),
        ('[<1]"<1";[>9]">9";0.0', 2.25, (2.25, 2.25)),
        ('[=0]"n.d."', 0, (-INF, 0.1)),
        ('[=0]"n.d."', 3, (3, 3)),
        ('0;-0;"ND"', 0, (-INF, 0.1)),
        ('"< LOD";;', 4, (-INF, 0.1)),
        ("0.0%", 0.07, (7, 7)),
        ("0%;(0%)", -0.29, (-29, -29)),
        ('0" %"', 7, (7, 7)),
        ('#,##0;(#,##0);"-"', 0, (0, 0)),
        ("#,##0;[Red](#,##0)", -1200.5, (-1200.5, -1200.5)),
        ("[$€-407] #,##0.00", 3.125, (3.125, 3.125)),
        ('0" widgets"', 3, (3, 3)),
        ('#,##0,"k"', 2500, (2500, 2500)),
        ("# ?/?", 1.5, (1.5, 1.5)),
        ("000-0000", 12, (12, 12)),
        (";;;", 3, (3, 3)),
        ("@", 3, (3, 3)),
    ],
)
def test_number_formats(book, form, stored, expected):
    assert rows(read_table(book(["x"], [stored], formats={"A2": form}), detection_limit=0.1)) == [expected]


def test_a_sign_in_a_format_beside_text_with_decimal_commas(book):
    path = book(["x"], ["<0,5"], [0.25], [1.125], formats={"A3": '"<"0.0'})
    assert rows(read_table(path)) == [(-INF, 0.5), (-INF, 0.25), (1.125, 1.125)]


def test_a_wide_table_with_stored_numbers_as_headers(book):
    path = book(["drug", 0.125, 0.25, ">0,25"], ["a", 1, 2, 3], formats={"B1": '"≤"General'})
    table = read_table(path, counts="auto", convention="dilution")
    assert rows(table) == [(-INF, 0.125, 1), (0.125, 0.25, 2), (0.25, INF, 3)]


def test_rich_text(book):
    power = CellRichText("<10", styled("-3", vertAlign="superscript"))
    path = book(["x"], [power], [CellRichText(styled(">", u="single"), "4")], [CellRichText(styled("1", b=True), "6")])
    assert rows(read_table(path, convention="dilution")) == [(-INF, 2**-10), (2, INF), (8, 16)]
    for cell in (CellRichText("25", styled("1", vertAlign="superscript")), CellRichText(styled("5", strike=True), "6")):
        with pytest.raises(ValueError, match=r"line 2.*not a value"):
            read_table(book(["x"], [cell]))


def test_merged_cells_repeat_their_value(book):
    path = book(
        ["site", "limits"],
        [None, "a", "b"],
        ["N", 1, 5],
        [None, 2],
        ["S", 3],
        merged=["A1:A2", "B1:C1", "A3:A4", "C3:C4", "B5:C5"],
    )
    table = read_table(path, **BOUNDS)
    assert (rows(table), table.others["site"].tolist()) == ([(1, 5), (2, 5), (3, 3)], list("NNS"))


@pytest.mark.parametrize(("block", "options"), [("A2:A3", {}), ("B2:B3", {"weights": "n"})])
def test_a_merged_value_or_count_is_not_counted_twice(book, block, options):
    with pytest.raises(ValueError, match=r"line 3.*merged"):
        read_table(book(["x", "n"], [1, 5], [2, 6], merged=[block]), column="x", **options)


def test_a_merged_range_far_larger_than_the_table(book):
    path = book(["a", "b", "c"], [1, 2, "p"], [3, 4], merged=["C2:C3"])
    assert read_table(edited(path, b"C2:C3", b"C2:XFD1048576"), **BOUNDS).others["c"].tolist() == ["p", "p"]


def edited(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, re.sub(old, new, content))
    return path


def test_formulas_with_no_value_matter_only_in_the_columns_used(book):
    path = book(["note", "a", "b"], ["=1+1", 1, 2], ["p", 3, 4])
    assert "line 2, whose formula" in str(read_table(path, **BOUNDS).reading)
    with pytest.raises(ValueError, match="formula in line 2, under 'b'"):
        read_table(book(["note", "b", "a"], [ArrayFormula("A2:B2", "={1,2}"), None, 0]), **BOUNDS)
    with pytest.raises(ValueError, match="formula in line 3, under 'x'"):
        read_table(book(["x"], [1], ["=A2"], [2]), missing="drop")


def test_a_writer_that_stores_0_for_every_formula(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        book.add_worksheet().write_column("A1", ["x", "=1-1"])
    with pytest.raises(ValueError, match="formula in line 2"):
        read_table(path)
    assert rows(read_table(edited(path, b'fullCalcOnLoad="1"', b""))) == [(0, 0)]


def test_a_formula_whose_value_is_empty_text_is_an_open_end(book):
    path = edited(book(["a", "b"], [1, '=""']), b'<c r="B2">', b'<c r="B2" t="str">')
    assert rows(read_table(path, **BOUNDS)) == [(1, INF)]


def test_comments_and_skipped_lines(book):
    path = book(*[["# a, b"]] * 150, ["a", "b"], ["days", "days"], [1, 2])
    assert read_table(path, skip_lines=[152], **BOUNDS).others.index.tolist() == [153]


@pytest.mark.parametrize(("old", "new"), [(b"</sheetData>", b""), (b"<v>1</v>", b"<v>one</v>"), (b't="n"', b't="s"')])
def test_a_damaged_workbook_is_refused(book, old, new):
    with pytest.raises(ValueError, match="not a readable workbook"):
        read_table(edited(book(["x"], [1], [7]), old, new))


def test_the_font_of_a_whole_cell(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as file:
        sheet = file.add_worksheet()
        sheet.write_row(0, 0, ["sign", "x", "y"], file.add_format({"underline": 1}))
        sheet.write_row(1, 0, [">", 8], file.add_format({"underline": 1}))
        sheet.write(1, 2, 5, file.add_format({"font_strikeout": True}))
    assert rows(read_table(file.filename, column="x", qualifier="sign", convention="dilution")) == [(4, INF)]
    with pytest.raises(ValueError, match=r"line 2.*under 'y'"):
        read_table(file.filename, column="y", qualifier="none")


def test_a_wide_table_is_found_behind_a_sheet_of_notes(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as file:
        file.add_worksheet("Notes").write_column(0, 0, ["Read me", "Counts of households"])
        sheet = file.add_worksheet("Counts")
        sheet.write_row(0, 0, ["area", "<5", "5+"])
        sheet.write_row(1, 0, ["East", 3, 4])
    table = read_table(file.filename, counts="auto")
    assert (table.reading.sheet, table.data.weights.tolist()) == ("Counts", [3, 4])


def test_a_sheet_is_refused_at_the_row_that_passes_the_limit(book):
    path = book({"A": "x", "XFD": "stray"}, *[[1]] * 4000)
    with pytest.raises(ValueError, match="at least 3,052 rows by 16,384 columns"):
        read_table(path, column="x")
