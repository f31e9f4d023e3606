import re
from base64 import b64decode
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from matplotlib.image import imread
from scipy import stats

from imprecise_stats.cli import figures, report
from imprecise_stats.cli.demo import income_brackets


class Page(HTMLParser):
    """A report's tags, its pieces of text, and the text within each picture."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.pictures = set(), [], []
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        attrs = dict(attrs)
        assert attrs.keys().isdisjoint({"href", "onerror"})
        if "src" in attrs:
            kind, content = attrs["src"].split(",")
            assert kind == "data:image/svg+xml;base64"
            self.pictures.append(list(map(str.strip, ElementTree.fromstring(b64decode(content)).itertext())))

    def handle_data(self, data):
        self.texts.append(data)


def test_users_text_stays_text_and_long_parts_are_cut(run, monkeypatch):
    monkeypatch.setattr(report, "MOST_GROUPS", 1)
    monkeypatch.setattr(report, "MOST_ROWS", 5)
    monkeypatch.setattr(figures, "MOST_ESTIMATES", 2)
    column, groups = "<b>$x_$ 日本", ['<script>" onerror="', r"$\frac{$", "low"]
    rows = [
        (group.replace('"', '""'), scale * x) for group, scale in zip(groups, (3, 2, 1), strict=True) for x in (1, 2, 4)
    ]
    Path("odd.csv").write_text(f"g,{column}\n" + "".join(f'"{group}",{x}-{x + 1}\n' for group, x in rows), "utf-8")
    assert run(f"fit odd.csv --column '{column}' --by g --method robust --quantile 0.5 --report odd.html").status == 0
    page = Page("odd.html")
    assert page.tags.isdisjoint({"script", "b", "link"})
    assert {*groups, f"{column}, from odd.csv", "Data: the first 5 of 9 rows"} <= set(page.texts)
    assert any("first 1 of 3 groups" in text for text in page.texts)
    estimates, panels = page.pictures
    assert {*groups[:2], f"Median: {column} (the highest 2 of 3)"} <= set(estimates)
    assert panels.count(column) == 4


def test_a_report_with_no_fit_still_shows_the_data(run):
    Path("low.csv").write_text("x\n<1\n<2\n")
    assert run("fit low.csv --method censored --report low.html").status == 1
    page = Page("low.html")
    assert (len(page.pictures), page.texts.count("open")) == (1, 2)
    assert any(text.startswith("No estimate") for text in page.texts)


def test_fuzzy_data_is_listed_by_its_corners(run):
    run("fit experts.csv --fuzzy least likely_from likely_to most --method robust --report experts.html")
    page = Page("experts.html")
    assert "|line|least|core from|core to|most|2|24|32|40|49|" in "|".join(filter(str.strip, page.texts))
    assert "Membership" in page.pictures[0]


@pytest.mark.parametrize("name", ["data.html", "link.html"])
def test_the_report_never_overwrites_the_data(run, name):
    Path("data.html").write_text("x\n1\n2\n")
    Path("link.html").hardlink_to("data.html")
    status, _, err = run(f"fit ./data.html --report {name}")
    assert (status, Path("data.html").read_text()) == (1, "x\n1\n2\n")
    assert "overwrite" in err


def test_the_demo(run):
    status, out, _ = run("demo --report demo.html --picture demo.png")
    shapes = {method: float(c) for method, c in re.findall(r"(\w+) +weibull_min +c=(\S+)", out)}
    income, _ = income_brackets()
    expected, _, _ = stats.weibull_min.fit(
        stats.CensoredData.interval_censored(income.lower, income.upper), 1.4, floc=0, scale=5e4
    )
    assert status == 0
    assert shapes["robust"] < shapes["censored"] < shapes["optimistic"]
    assert shapes["censored"] == pytest.approx(expected, abs=1e-3)
    assert "floor of $500 and a cap of $300,000" in " ".join(out.split())
    assert "Weibull fits, in dollars" in Page("demo.html").texts
    assert imread("demo.png").shape[:2] == (340, 960)


def test_a_report_says_why_delayed_entry_has_no_probability_plot(run):
    rows = "".join(f"{entry},{entry + 0.5}\n{entry},>{entry + 1}\n" for entry in range(1, 20))
    Path("entry.csv").write_text("entry,age\n" + rows)
    assert run("fit entry.csv --column age --family weibull_min --truncation entry none --report r.html").status == 0
    assert any("no probability plot" in text for picture in Page("r.html").pictures for text in picture)
