import datetime
import zipfile

import numpy as np
import openpyxl
import pytest

from imprecise_stats import read_table
from imprecise_stats.io import workbook
from imprecise_stats.io.table import read_frame


@pytest.fixture
def save(tmp_path):
    def save(cells=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
            for place, value in dict(cells).items():
                sheet[place] = value
        book.save(tmp_path / "data.xlsx")
        return tmp_path / "data.xlsx"

    return save


@pytest.mark.parametrize("limit", ["<0.5", "<0,5"])
def test_stored_numbers_beside_text_with_either_mark(save, limit):
    rows = [[], ["Wells"], [None, "Lead ", "depth", "well"], [None, limit, 1.125, 1], [], [None, 1.375, 2e-7, 2]]
    table = read_table(save(Notes=[["Read me"]], Data=rows), column="lead")
    assert table.data.to_frame().to_numpy().tolist() == [[-np.inf, 0.5], [1.375, 1.375]]
    assert table.others.to_dict() == {"depth": {4: 1.125, 6: 2e-7}, "well": {4: 1, 6: 2}}
    assert (table.reading.sheet, table.reading.header_line) == ("Data", 3)


def test_a_sheet_by_name(save):
    path = save(Old=[["x"], [1]], New=[["x"], [2]])
    assert read_table(path).data.lower[0] == 1
    assert read_frame(path, sheet="New")[0]["x"].tolist() == [2]
    with pytest.raises(ValueError, match="the sheets are 'Old', 'New'"):
        read_table(path, sheet="Next")
    with pytest.raises(ValueError, match=r"Sheet 'New': There is no column 'y'; the columns are 'x'"):
        read_table(path, column="y")


@pytest.mark.parametrize(
    ("cell", "message"), [(datetime.date(2024, 5, 10), "date"), (0.05, "percentages"), (True, "not a value")]
)
def test_what_a_spreadsheet_made_of_a_cell(save, cell, message):
    with pytest.raises(ValueError, match=f"line 3: .*{message}"):
        read_table(save(Data=[["x"], ["<1%"], [cell]]))


def test_an_error_cell_is_not_an_open_end(save):
    with pytest.raises(ValueError, match="line 2: '1', '#DIV/0!'"):
        read_table(save(Data=[["lo", "hi"], [1, "#DIV/0!"]]), lower="lo", upper="hi")


def test_a_formula_that_was_never_calculated_is_not_an_open_end(save):
    with pytest.raises(ValueError, match="formula in line 2, under 'hi'"):
        read_table(save(Data=[["lo", "hi"], [1, "=A2+1"]]), lower="lo", upper="hi")


def test_a_stray_cell_far_away_is_refused_before_loading(save):
    with pytest.raises(ValueError, match="1,048,576 rows by 16,384 columns"):
        read_table(save({"XFD1048576": 1}, Data=[["x"], [1]]))


def test_the_unpacked_size_has_a_limit(save, monkeypatch):
    path = save(Data=[["x"], [1]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding.xml", b" " * 3_000_000)
    monkeypatch.setattr(workbook, "LARGEST_WORKBOOK", 2_000_000)
    with pytest.raises(ValueError, match="unpacks to 3 MB, past the limit of 2 MB"):
        read_table(path)


def test_another_archive_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.writestr("data.csv", "x\n1\n")
    with pytest.raises(ValueError, match="not a readable workbook"):
        read_table(tmp_path / "data.zip")
