import json
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from imprecise_stats import Intervals

INF = np.inf
CASES = json.loads((Path(__file__).parents[1] / "cases" / "notation.json").read_text(encoding="utf-8"))
SPELLINGS = {
    (5, 5): "5|+5|5.|=5|5.0e0|0.5E+1|\u00a05\t|$5|5 €|5%|5 mg/L|[5, 5]|005|５|5 J|5 per cent|5 ug/m3|5 CFU/100 mL",
    (-5, -5): "-5|−5|–5|-$5|$-5",
    (1234567.5, 1234567.5): "1,234,567.5|1 234 567.5|1\u202f234\u202f567.5|1'234'567.5|12,34,567.5|1,234.5675k",
    (1100, 1100): "1.1k|1.1K|1.1 thousand|1.1\u200bk|$1.1 K|USD 1,100|1.1×10^3|1.1 x 10^+3|1.1×10³|11000×10⁻¹|11000E−1",
    (2.5e6, 2.5e6): "$2.5m|£2.5M|2.5 million|0.0025bn",
    (-INF, 5): "<5|< 5|<=5|=<5|</=5|≤ 5|≦5|＜5|Under 5|below 5|LESS THAN 5|fewer than 5|up to 5|at most 5|5 or less"
    "|5 and under|5 & below|no more than 5|less than or equal to 5|(-inf, 5]|(-∞, 5)|]-Inf; 5]|(, 5]|<5 µg/L"
    "|ND (<5)|ND<5|ND(5)|<LOD (5)|5 U|5U|<5 ND|5 years or younger|Under 5 years"
    "|LT 5|x<5|'<5|under age 5|at or below 5|not exceeding 5|maximum 5|ND@5|<LOD=5|n. d. (5)|<5 pCi/L",
    (5, INF): ">5|>=5|=>5|≥5|5+|5 +|5 plus|over 5|Above 5|more than 5|greater than 5|at least 5|5 or more|5 and over"
    "|5 and up|5 or above|5 years and older|5+ years|[5, inf)|[5, +Infinity)|(5,Inf]|[5, )|not less than 5"
    "|GT 5|x >= 5|exceeds 5|in excess of 5|equal to or greater than 5|Aged 5 and over",
    (10, 20): "10-20|10 - 20|10 -20|10–20|10—20|10‑20|10−20|10~20|10..20|10...20|10 -- 20|10to20|10 TO 20|10 through 20"
    "|from 10 to 20|between 10 and 20|10 to under 20|10-<20|>10-20|>=10 and <20|>10, <=20|10 up to 20|10 < x <= 20"
    "|at least 10 but less than 20|[10,20]|(10, 20]|]10; 20[|[10-20)|( 10 , 20 )|15±5|15 +/- 5|15+-5|10-20%|10%-20%"
    "|10-20 years|$10-20|€10 - €20|1e1-2e1|10^1-2×10^1|１０～２０|ages 10-20|10 until 20|$10 under $20|(15 ± 5) mg/L"
    "|15 (±5)|15 plus or minus 5|10 to 20 inclusive|10 y - 20 years|10-20 hrs|$10-$20 per hour|$10/hr - $20 an hour",
    (-20, -10): "-20--10|-20 - -10|-20 to -10|−20–−10|[-20,-10]|-2e1--1e1|-15 ± 5",
    (-5, 2): "-5-2|-5 - +2",
    (100, 200): "[100,200]|(100,200]",
    (10000, 15000): "10k-15k|$10-15k|10,000-15k|[10,000, 15,000)|[10,000;15,000]|12.5k ± 2.5k",
    (500, 2000): "500-2k|$500 to $2K",
    (1e6, 2e6): "$1-2M|10^6-2×10⁶",
    (0, 50000): "0-50k",
    (10.2, 10.2): "10.2 kg|10.2kg|10.2 km|10.2 kr|10.2 kBq/L|10.2 kIU/L|0.0102k kg",
    (-INF, INF): "(-inf, inf)",
}
REFUSALS = {
    "date": "10-May|May-10|Oct-20|1-Okt|05. Jan|2024-05-10|2024-05-10 00:00:00|10/05/2024|5/10|10.05.2024",
    "decimal": "0,5|<0,500|1,5-2,5|1.234,5|12,34",
    "reverse": "20-10|[5, 2]|-2 to -5|10--20|2k-1k",
    "no limit": "ND|n.d.|BDL|<LOD|< DL|<LOQ|not detected|Non-detect|below detection limit"
    "|None detected|<L.O.D.|under the detection limits",
    "`missing`": "| |NA|n/a|#N/A|NaN|-|null",
    "no finite": "inf|-inf|1e999|>inf|<1e999|1e308 ± 1e308",
    "two things": "1-50k|10 ± 5%|10 ± 2k",
    "semicolon": "[1,200,300]|[-100,200,300]",
    "second unit": "$5-€6|5 wks - 6 mo|$5/hr - $6/yr|5 mg/L - 6 µg/L",
    "not a value": "five|5-|~5|(5)|1 2|10 and 20|5 ± -1|<<5|5²|½|5m|5 K|20s|1e3k|1_000|1-2×10^3|5 ± 1×10³|(5 ± 1"
    "|2nd|0x10|#DIV/0!|True|1.2.3.4|May|\ud800",
}


def bounds(data):
    return list(zip(data.lower.tolist(), data.upper.tolist(), strict=True))


def each(table):
    return [pytest.param(text, key, id=ascii(text)) for key, texts in table.items() for text in texts.split("|")]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["text"])
def test_stored_cases(case):
    if case["expect"] == "error":
        with pytest.raises(ValueError, match="row 1"):
            Intervals.parse(["1", case["text"]], **case["options"])
    else:
        assert bounds(Intervals.parse(["1", case["text"]], **case["options"])[1]) == bounds(Intervals(*case["expect"]))


@pytest.mark.parametrize(("text", "expected"), each(SPELLINGS))
def test_spellings(text, expected):
    assert bounds(Intervals.parse(["≤1", text, "2-3"])) == [(-INF, 1), expected, (2, 3)]


@pytest.mark.parametrize(("text", "cause"), each(REFUSALS))
def test_refusals_name_the_row_and_the_cause(text, cause):
    with pytest.raises(ValueError, match=f"row 1: .*{cause}"):
        Intervals.parse(["1", text])


def test_decimal_commas():
    data = Intervals.parse(["[1,5; 2,5]", "[1,5, 2,5)", "1 200,5", "1.200", ",5", "1,5k", 2.5], decimal=",")
    assert data.upper.tolist() == [2.5, 2.5, 1200.5, 1200, 0.5, 1500, 2.5]
    with pytest.raises(ValueError, match=r"row 0: '0\.500'.*`decimal`"):
        Intervals.parse(["0.500"], decimal=",")


def test_a_column_has_one_unit():
    assert len(Intervals.parse(["1 µg/L", "<2 ug/l", "3"])) == 3
    for texts in (["1 mg/L", "2 mg/L", "3 µg/L"], ["$1", "$2", "€3"], ["1 year", "2 yrs", "3 months"]):
        with pytest.raises(ValueError, match=r"row 2: .*second unit"):
            Intervals.parse(texts)


def test_detection_limits():
    texts = ["ND", "3", "<LOQ", "<1"]
    assert Intervals.parse(texts, detection_limit=[0.1, None, 0.4, 9]).upper.tolist() == [0.1, 3, 0.4, 1]
    for limit, message in [([0.1, 1, None, 1], "row 2"), (0.1, "row 2: .*another limit"), ([1, 2], "2 values for 4")]:
        with pytest.raises(ValueError, match=message):
            Intervals.parse(texts, detection_limit=limit)


def test_missing_cells():
    texts = ["1", None, "NA", np.nan, pd.NA, "2"]
    with pytest.warns(UserWarning, match="Dropped 4 of 6"):
        data = Intervals.parse(texts, missing="drop", weights=[1, 2, 3, 4, 5, 6])
    assert (data.lower.tolist(), data.weights.tolist()) == ([1, 2], [1, 6])
    assert Intervals.parse(texts, missing="unknown").kinds() == {"exact": 2, "unknown": 4}
    with pytest.raises(ValueError, match="Every value is missing"):
        Intervals.parse(["", "NA"], missing="drop")
    with pytest.raises(ValueError, match="row 1"):
        Intervals.parse(["1", "lost"], missing="drop")


@pytest.mark.parametrize(
    ("texts", "upper"),
    [
        ("Less than $10,000|$10,000 to $14,999|$15,000 to $24,999|$25,000 or more", [1e4, 15e3, 25e3, INF]),
        ("17 or younger|18-24|25-34|55-64", [18, 25, 35, 65]),
        ("0-10|10-20|40-50", [10, 20, 50]),
        ("0-9|20-29", [10, 30]),
        ("0.1-0.2|0.3-0.7|0.8-1.9", [0.3, 0.8, 2]),
        ("$10k-$14k|$15k-$19k", [15e3, 20e3]),
        ("0|1-4|5 to under 9|[9, 19)", [1, 5, 9, 19]),
    ],
)
def test_brackets(texts, upper):
    data = Intervals.parse(texts.split("|"), convention="brackets")
    assert data.upper.tolist() == upper
    assert data.lower.tolist() == Intervals.parse(texts.split("|")).lower.tolist()


def test_dilutions():
    data = Intervals.parse(["≤1", "4", "≥32", "32 or more", ">32", "(2, 8]"], convention="dilution")
    assert bounds(data) == [(-INF, 1), (2, 4), (16, INF), (16, INF), (32, INF), (2, 8)]
    with pytest.raises(ValueError, match=r"row 1: .*not positive"):
        Intervals.parse(["1", "0"], convention="dilution")


def test_errors_fill_one_screen_and_show_every_kind_of_fault():
    with pytest.raises(ValueError, match="Cannot read 101 values") as caught:
        Intervals.parse(["ND"] * 100 + ["1", "9-3"])
    message = str(caught.value)
    assert len(message.splitlines()) == 22
    assert "row 101: '9-3'" in message
    assert "81 more" in message


def test_a_cell_has_a_length_limit():
    assert Intervals.parse([" " * 999 + "1"]).lower[0] == 1
    with pytest.raises(ValueError, match="limit of 1,000 characters") as caught:
        Intervals.parse(["1" * 10**6])
    assert len(str(caught.value)) < 200


@pytest.mark.parametrize(
    "texts",
    [
        ("1", "2.5"),
        iter(["1", "2.5"]),
        [1, "2.5"],
        [b"1", b"2.5"],
        [Decimal(1), np.float32(2.5)],
        np.array(["1", "2.5"]),
        np.array([1, 2.5]),
        pd.Series([1, 2.5], index=[7, 3]),
        pd.Series(["1", "2.5"], dtype="category"),
        pd.Series(["≤9", "1", "2.5"], dtype="string[pyarrow]")[1:],
        pd.concat([pd.Series([text], dtype="string[pyarrow]") for text in ("1", "2.5")]),
    ],
)
def test_any_sequence_of_cells(texts):
    assert bounds(Intervals.parse(texts)) == [(1, 1), (2.5, 2.5)]


@pytest.mark.parametrize(
    "texts", [np.array([1.125]), pd.Series([1.125]), pd.Series([1.125], dtype="category"), [1.125]]
)
def test_numbers_are_not_subject_to_the_decimal_mark(texts):
    assert Intervals.parse(texts, decimal=",").lower[0] == 1.125


def test_one_text_is_one_row():
    assert bounds(Intervals.parse("10-20")) == [(10, 20)]


@pytest.mark.parametrize("option", [{"decimal": ";"}, {"missing": "skip"}, {"convention": "mic"}])
def test_unknown_options_list_the_choices(option):
    with pytest.raises(ValueError, match="choose one of"):
        Intervals.parse(["1"], **option)


def test_what_is_not_a_column_is_refused():
    with pytest.raises(ValueError, match="no rows"):
        Intervals.parse([])
    for texts in (pd.DataFrame({"1": ["2"]}), {"1", "2"}, {"1": 3}):
        with pytest.raises(TypeError, match="not one column"):
            Intervals.parse(texts)
