"""What a whole column shows of its brackets and dilutions."""

import numpy as np
import pytest

from imprecise_stats import Intervals, npmle

INF = np.inf


def parsed(texts, convention):
    data = Intervals.parse(texts.split("|"), convention=convention)
    return list(zip(data.lower.tolist(), data.upper.tolist(), strict=True))


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ("<£10,000|£10-£19,999|£40-£59,999", [(-INF, 1e4), (1e4, 2e4), (4e4, 6e4)]),
        ("Under 1,000|1-4,999", [(-INF, 1e3), (1e3, 5e3)]),
        ("$0|$1-$9,999|$10-$24,999", [(0, 1), (1, 1e4), (1e4, 25e3)]),
        ("$500,000-$999,999|$1-$1,999,999", [(5e5, 1e6), (1e6, 2e6)]),
        ("$0-$4|$5-$9,999", [(0, 5), (5, 1e4)]),
        ("$5-$99,999", [(5, 1e5)]),
        ("Under 1|1|2-4", [(-INF, 1), (1, 2), (2, 5)]),
        ("0|1|2|3+", [(0, 1), (1, 2), (2, 3), (3, INF)]),
        ("15-19|21|22-24", [(15, 20), (21, 22), (22, 25)]),
        ("1-4|5|over 5", [(1, 5), (5, 6), (6, INF)]),
        ("0.1-0.2|0.3|0.4-0.7", [(0.1, 0.3), (0.3, 0.4), (0.4, 0.8)]),
        ("0-29|30|45|70+", [(0, 30), (30, 30), (45, 45), (70, INF)]),
        ("0-10|10-20|20|5", [(0, 10), (10, 20), (20, 20), (5, 5)]),
        ("<5|7|12", [(-INF, 5), (7, 7), (12, 12)]),
        ("1|2", [(1, 1), (2, 2)]),
    ],
)
def test_brackets(texts, expected):
    assert parsed(texts, "brackets") == expected


@pytest.mark.parametrize(
    ("texts", "convention", "message"),
    [
        ("0-9|$25-$49,999", "brackets", "thousands"),
        ("<$25,000|$25-$50,000", None, "thousands"),
        ("Under $25|$25-$49,999|$50-$74,999", "brackets", "thousands"),
        ("$100-150k|$150+", None, "thousands"),
        ("18-24|65|25-64", "brackets", "top one"),
        ("18-24|65|25-64", None, "top one"),
        ("2|8/4", None, "`convention`"),
        ("8/4|1/40", "dilution", "titre"),
        ("1|1/2|1/4|<1/8", "dilution", "titre"),
        ("2|8/4/2031", "dilution", "date"),
    ],
)
def test_refusals(texts, convention, message):
    with pytest.raises(ValueError, match=f"row 1: .*{message}"):
        parsed(texts, convention)


def test_measurements_are_no_brackets():
    assert parsed("1-2000|2-3000|3001", None) == [(1, 2000), (2, 3000), (3001, 3001)]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (
            "<=0.015|0.03|0.064|>0.12|>=0.13",
            [(-INF, 2**-6), (2**-6, 2**-5), (2**-5, 2**-4), (2**-3, INF), (2**-4, INF)],
        ),
        ("0.06-0.25|0.007", [(2**-4, 0.25), (2**-8, 2**-7)]),
        ("0.047|0.25|6|>=0.38|>0.38", [(2**-5, 2**-4), (0.125, 0.25), (4, 8), (0.25, INF), (0.38, INF)]),
        ("1.5|3|6", [(0.75, 1.5), (1.5, 3), (3, 6)]),
        ("32|62.5|125", [(15.625, 31.25), (31.25, 62.5), (62.5, 125)]),
        ("4|16|500|1000", [(2, 4), (8, 16), (250, 500), (500, 1000)]),
        ("1/4|<=0.5/9.5|>8 / 4 mg/L|1/19", [(0.5, 1), (-INF, 0.5), (8, INF), (0.5, 1)]),
    ],
)
def test_dilutions(texts, expected):
    assert parsed(texts, "dilution") == expected


def test_neighbouring_labels_do_not_overlap():
    data = Intervals.from_dilutions([0.016, 0.03, 0.06, 0.12], [1, 2, 3, 4])
    np.testing.assert_allclose(npmle(data).mass, [0.1, 0.2, 0.3, 0.4], atol=1e-7)
