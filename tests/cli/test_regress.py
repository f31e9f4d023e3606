"""`imprecise-stats regress`, against the library on the same numbers."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import imprecise_stats as ims
from imprecise_stats.cli.main import main

FORMULA = "interval(low, high) ~ site + dose"


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"site": ["North", "Süd"] * 12, "dose": rng.uniform(0, 5, 24).round(2)})
    low = (10 + frame.dose + rng.normal(size=24)).round(1)
    return frame.assign(low=low, high=(low + 0.5).round(1))


@pytest.fixture
def regress(tmp_path, capsys):
    """Runs the command on a frame or a file's text, and gives the status, the output and the errors."""

    def run(content, *arguments):
        path = tmp_path / "data.csv"
        path.write_text(content if isinstance(content, str) else content.to_csv(index=False), encoding="utf-8")
        status = main(["regress", str(path), *arguments])
        out, err = capsys.readouterr()
        return status, json.loads(out) if "--json" in arguments else re.sub(r"\s+", " ", out), err

    return run


def expected(frame, method="censored", formula=FORMULA, **options):
    return ims.ImpreciseRegression.from_formula(formula, frame, **options).fit(method=method)


def censored_params(regress, content, *arguments):
    status, out, err = regress(content, *arguments, "--method", "censored", "--json")
    assert (status, err) == (0, "")
    return out["fits"][0]["params"]


def test_json_holds_the_three_fits(regress, frame):
    status, out, err = regress(frame, FORMULA, "--json", "--confidence", "0.9")
    assert (status, err, out["read"]["nobs"]) == (0, "", 24)
    assert [fit["method"] for fit in out["fits"]] == ["robust", "optimistic", "censored"]
    for fit in out["fits"]:
        result = expected(frame, fit["method"])
        assert fit["params"] == pytest.approx(dict(result.params))
        assert fit["llf"] == pytest.approx(result.llf)
        assert fit["conf_int"]["dose"] == pytest.approx(list(result.conf_int(0.1).loc["dose"]))


def test_the_text_says_what_was_read_and_sets_the_methods_side_by_side(regress, frame):
    status, out, _ = regress(frame, FORMULA, "--summary")
    assert status == 0
    assert out.startswith("Read 24 observations of interval(low, high) from data.csv: 24 interval. Header in line 1;")
    slopes = re.search(r"robust optimistic censored .*? dose (\S+) \S+ (\S+) \S+ (\S+)", out).groups()
    wanted = [expected(frame, method).params["dose"] for method in ("robust", "optimistic", "censored")]
    assert list(map(float, slopes)) == pytest.approx(wanted, rel=1e-3)
    assert "The baseline of site is 'North'." in out
    assert out.count("P>|z|") == 3


@pytest.mark.parametrize("formula", [FORMULA, "interval(low, high) ~ .", "interval(low + 0, high) ~ site + dose"])
def test_a_spreadsheets_export_gives_the_same_fit(regress, frame, formula):
    export = "Survey of 2020\n\n" + frame.rename(columns=str.upper).to_csv(sep=";", decimal=",", index=False)
    assert list(censored_params(regress, export, formula).values()) == pytest.approx(list(expected(frame).params))


def test_notation_counts_limits_and_held_parameters(regress):
    text = "x,v,limit,n\n1,ND,0.5,2\n2,1-2,,1\n3,1.1,,3\n4,>6,,1\n5,3-4,,2\n"
    options = "--detection-limit limit --weights n --clip 0.1 9 --family lognorm --fixed sigma=0.5"
    data = ims.Intervals([0.1, 1, 1.1, 6, 3], [0.5, 2, 1.1, 9, 4], [2, 1, 3, 1, 2])
    result = expected({"x": range(1, 6)}, formula="v ~ x", endog=data, family="lognorm", fixed={"sigma": 0.5})
    assert censored_params(regress, text, "v ~ x", *options.split()) == pytest.approx(dict(result.params))


def test_bounds_named_from_and_to_may_have_units(regress, frame):
    written = frame.assign(**{"from": frame.low.astype(str) + " cm", "to": frame.high.astype(str) + " cm"})
    params = censored_params(regress, written, "interval(from, to) ~ site + dose")
    assert params == pytest.approx(dict(expected(frame).params))


def test_fuzzy_responses(regress, frame):
    frame, formula = frame.assign(best=frame.low + 0.25), "triangle(low, best, high) ~ dose"
    assert censored_params(regress, frame, formula) == pytest.approx(dict(expected(frame, formula=formula).params))


@pytest.mark.parametrize("formula", [FORMULA, "interval(low + 0, high) ~ site + dose"])
def test_missing_cells_are_named_by_line_or_dropped(regress, frame, formula):
    gaps = frame.copy()
    gaps.loc[1, ["low", "high"]] = gaps.loc[5, "dose"] = np.nan
    assert "line 3" in regress(gaps, formula)[2]
    assert (
        "'dose' is missing in line 7; fill it in, or set --missing" in regress(gaps, formula, "--missing", "unknown")[2]
    )
    _, out, _ = regress(gaps, formula, "--missing", "drop", "--method", "censored", "--json")
    assert (out["read"]["dropped"], out["read"]["nobs"]) == ([3, 7], 22)
    assert out["fits"][0]["params"] == pytest.approx(dict(expected(frame.drop([1, 5])).params))


def test_a_method_without_an_estimate_does_not_stop_the_others(regress, frame):
    status, out, _ = regress(frame.assign(high=frame.high.mask(frame.index == 4)), FORMULA)
    assert status == 0
    assert re.search(r"optimistic censored .* No robust estimate.*line 6.*--clip", out)


def test_a_line_through_every_interval_gives_the_ranges(regress):
    status, out, err = regress("x,v\n0,0-1\n1,0-9\n2,2-3\n", "v ~ x", "--method", "censored", "--json")
    assert status == 1
    assert "A line passes through every interval" in err
    assert out["consistent_models"] == {"Intercept": pytest.approx([0, 1]), "x": pytest.approx([0.5, 1.5])}


def test_names_and_cells_stay_text(regress, frame):
    odd = frame.rename(columns={"dose": "1 / 0"}).assign(site=["NA", "print(1 / 0)\x1b[2J"] * 12)
    status, out, _ = regress(odd, "interval(low, high) ~ .", "--method", "censored", "--summary")
    assert status == 0
    assert r"site[T.print(1 / 0)\x1b[2J]" in out
    assert "\x1b" not in out
    assert "has the label 'NA', which counts as a category" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["dose"], "has no response"),
        (["lead ~ site"], "no column 'lead'"),
        (["low ~ sight"], "no column 'sight'"),
        (["low ~ low"], "part of the responses"),
        (["low ~ dose"], "'about 2' in line 5 is not a number"),
        (["low ~ np.log(dose)"], "'about 2' in line 5 is not a number"),
        (["interval(high, low) ~ site"], "line 2"),
        (["low ~ site + C(site)"], "collinear"),
        (["low ~ site", "--family", "gamma"], "location-scale"),
        (["low ~ site", "--fixed", "df=4"], "no parameter 'df'"),
        (["np.log(low) ~ site", "--convention", "dilution"], "--convention applies only"),
    ],
)
def test_faults_get_one_message(regress, frame, arguments, message):
    status, _, err = regress(frame.assign(dose=frame.dose.astype(str).mask(frame.index == 3, "about 2")), *arguments)
    assert (status, err.count("imprecise-stats:")) == (1, 1)
    assert message in err
