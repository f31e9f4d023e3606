import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats

import imprecise_stats as ims
from imprecise_stats.cli.arguments import METHODS
from imprecise_stats.inference.limits import Limits
from imprecise_stats.likelihood.criteria import CRITERIA

WELLS = "fit wells.csv --column lead"


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_help_has_examples_and_loads_no_scientific_library():
    code = (
        "import sys, runpy\ntry: runpy.run_module('imprecise_stats', run_name='__main__')\nfinally: print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code, "fit", "--help"], capture_output=True, text=True, check=True)
    assert "imprecise-stats fit wells.csv" in done.stdout
    assert not {"scipy", "numpy", "pandas", "matplotlib"} & set(done.stdout.splitlines()[-1].split())


def test_the_parser_offers_the_librarys_methods():
    assert tuple(CRITERIA) == METHODS


@pytest.mark.parametrize("command", ["fit", "describe"])
def test_the_examples_in_the_help_run(run, command):
    examples = re.findall(
        r"imprecise-stats (.*)", run(f"{command} --help").out.split("examples:")[1].replace("\\\n", "")
    )
    assert examples
    for example in examples:
        # Reports have tests of their own, and are slow to draw.
        assert run(re.sub(r" --report \S+", "", example)).status == 0, example


def test_a_workbook_of_non_detects_gives_upper_limits_by_site(run):
    wells, book = pd.read_csv("wells.csv"), openpyxl.Workbook()
    for row in [["Lead in wells"], [], ["Site", "Lead (µg/L)", "DL"]]:
        book.active.append(row)
    for site, lead in wells.to_numpy():
        book.active.append([site, "ND", float(lead[1:])] if lead.startswith("<") else [site, float(lead)])
    book.save("wells.xlsx")
    options = "--column lead --by site --family lognorm --method censored --quantile 0.95 --side upper"
    status, out, err = run(f"fit wells.xlsx --detection-limit dl {options}")
    assert (status, err) == (0, "")
    assert "72 observations of Lead (µg/L) from wells.xlsx: 61 exact, 11 open below" in out
    table = out.split("95th percentile, with a one-sided 95% upper confidence limit")[1]
    assert table.splitlines()[3:] == run(f"fit wells.csv {options}").out.splitlines()[-3:]

    # Mill has no non-detect, so its limit is the exact normal tolerance limit.
    logs = np.log(wells.query("site == 'Mill'")["lead"].astype(float))
    factor = stats.nct.ppf(0.95, 23, stats.norm.ppf(0.95) * 24**0.5) / 24**0.5
    assert float(re.search(r"Mill .* (\S+)\n", table)[1]) == pytest.approx(
        np.exp(logs.mean() + factor * logs.std()), 0.01
    )


def test_json_is_strict_and_alone(run):
    Path("bounds.csv").write_text("from,to\n20,30\n30,40\n")
    status, out, _ = run("fit bounds.csv --lower from --upper to --quantile 0.5 --json")
    content = strict_json(out)
    robust, optimistic, _ = content["fits"]
    assert (status, content["read"]["kinds"]) == (0, {"interval": 2})
    assert robust["params"] == pytest.approx({"loc": 30, "scale": 10})
    assert robust["llf"] == pytest.approx(2 * stats.norm.logpdf(20, 30, 10))
    assert (robust["aic"], robust["estimates"][0]["value"]) == (None, pytest.approx(30))
    assert optimistic["params"] is None
    assert "30" in optimistic["reason"]


def test_clip_and_fixed_reach_the_fit(run):
    Path("open.csv").write_text("x\n<30\n>30\n")
    out = run("fit open.csv --clip 20 40 --fixed loc=30 --method robust --json").out
    fit = strict_json(out)["fits"][0]
    assert (fit["params"], fit["fixed"]) == ({"scale": pytest.approx(10)}, {"loc": 30})


def test_a_method_with_no_estimate_gives_its_reason_by_line_while_the_others_print(run):
    status, out, _ = run(f"{WELLS} --family lognorm --by site")
    assert status == 0
    assert re.search(r"robust +North +lognorm\n +No estimate\..*line 6 ", out)
    assert "--clip" in out
    assert re.search(r"robust +Quarry +lognorm +No estimate, as for North", out)
    assert len(re.findall(r"censored .* s=", out)) == 3
    quarry = strict_json(run(f"{WELLS} --family lognorm --by site --method robust --json").out)["fits"][2]
    assert "line 62 (like those in line 64, line 73" in quarry["reason"]


def test_the_status_is_not_0_when_nothing_could_be_fitted(run):
    Path("same.csv").write_text("x\n5\n5\n")
    status, out, err = run("fit same.csv --quantile 0.5")
    assert (status, out.count("No estimate")) == (1, 3)
    assert "Nothing could be fitted" in err


def test_families_are_ranked_and_summarised(run):
    out = run(f"{WELLS} --family norm --family lognorm --method censored --summary --mean --exceedance 10").out
    assert re.findall(r"censored +(\w+) .*=.* (\d)\b.*\n", out) == [("norm", "2"), ("lognorm", "1")]
    for heading in ["Censored fit: lognorm", "Mean, with two-sided 95%", "Probability of a value above 10"]:
        assert heading in out


def test_the_default_family_is_pointed_out(run):
    assert "only the default" in run(f"{WELLS} --method censored").out
    assert "only the default" not in run(f"{WELLS} --method censored --family norm").out


def test_labels_cannot_move_the_cursor(run):
    Path("codes.csv").write_text("g,x\n\x1b[2J,1\n\x1b[2J,2\n,1\n,3\n")
    out = run("fit codes.csv --column x --by g --method censored").out
    assert "\x1b" not in out
    assert r"\x1b[2J" in out
    assert "(blank)" in out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit absent.csv", "absent.csv: No such file"),
        ("fit wells.csv", "with --column, --lower and --upper, --fuzzy"),
        ("fit wells.csv --column site", "line 2: 'North'"),
        (f"{WELLS} --by well", "no column 'well'; the columns are 'site', 'lead'"),
        (f"{WELLS} --by lead", "give --by another column"),
        (f"{WELLS} --family lognormal", "lognorm"),
        (f"{WELLS} --fixed df=4", "--fixed names 'df'"),
        (f"{WELLS} --fixed df", "like df=4"),
        (f"{WELLS} --clip 1 5", "0.5 in line 2 is outside"),
        (f"{WELLS} --truncation 0.6 none", "in line 2 could not have been seen"),
        (f"{WELLS} --quantile 95", "write 0.95"),
        (f"{WELLS} --report wells.csv", "must end in .html"),
        (f"{WELLS} --report absent/wells.html", "no folder 'absent'"),
    ],
)
def test_a_fault_is_one_message(run, command, message):
    status, _, err = run(command)
    assert status != 0
    assert message in err


def test_describe_by_group(run):
    Path("few.csv").write_text("g,x\na,1-2\na,3-6\nb,5\nb,7\n")
    assert re.search(r"(?s)g: a.*mean +\[2, 4\].*g: b.*mean +6", run("describe few.csv --column x --by g").out)
    described = strict_json(run("describe few.csv --column x --by g --json").out)["descriptions"]
    assert [(one["group"], one["nobs"]) for one in described] == [({"g": "a"}, 2), ({"g": "b"}, 2)]


def test_a_rejected_family_is_named_in_the_text_the_json_and_the_report(run):
    command = f"{WELLS} --family norm --family lognorm --method censored --mean"
    out = " ".join(run(f"{command} --report wells.html").out.split())
    assert re.search(r"censored norm .* smooth 0\.007 2 \[1\] .*\[1\] The data reject this family", out)
    for text in out, Path("wells.html").read_text("utf-8"):
        assert re.findall(r"The test of fit rejects (\w+)", text) == ["norm"]
    own = ims.fit(ims.read_table("wells.csv", column="lead")[0], method="censored").gof()
    norm, lognorm = strict_json(run(f"{command} --json").out)["fits"]
    assert norm["gof"] == {"test": "smooth test", **own._asdict(), "reason": None}
    assert ["reject" in " ".join(fit["notes"]) for fit in (norm, lognorm)] == [True, False]


def test_a_missing_limit_has_its_reason(run, monkeypatch):
    results = type(ims.fit([1, 2], method="censored"))
    monkeypatch.setattr(results, "mean", lambda *args, **kwargs: Limits(1.0, np.nan, np.nan, "Too few rows."))
    command = f"{WELLS} --family lognorm --method censored --mean"
    assert re.search(r"(?s)\[1\] Too few rows\..*1\.000 +none +none", run(command).out)
    assert strict_json(run(f"{command} --json").out)["fits"][0]["estimates"][0]["reason"] == "Too few rows."
