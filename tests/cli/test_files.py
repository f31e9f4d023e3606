"""The commands' options for reading files, and the table that `fit` writes."""

import json
from pathlib import Path

import pandas as pd
import pytest

import imprecise_stats as ims

FIT = "fit data.csv --family lognorm --method censored"


def params(done):
    assert done.status == 0, done.err
    return [fit["params"] for fit in json.loads(done.out)["fits"]]


def expected(lower, upper, weights=None, **options):
    return pytest.approx(
        ims.fit(ims.Intervals(lower, upper, weights), "lognorm", method="censored", **options).params.to_dict()
    )


def test_every_reading_option_reaches_the_reader(run):
    Path("data.csv").write_text("x  cen  u\nnum  text  text\n1  T  mg/L\n2000  F  ug/L\n-9  F  mg/L\n5  F  mg/L\n")
    options = "--separator space --skip-lines 2 --missing-values -9 --missing drop --unit u --to-unit ug/L --json"
    assert "Name it as --qualifier" in run(f"{FIT} --column x {options}").err
    options += " --qualifier cen --flags 'T=<' F=="
    assert params(run(f"{FIT} --column x {options}")) == [expected([None, 2000, 5000], [1000, 2000, 5000])]
    (found,) = params(run(f"regress data.csv 'x ~ 1' --family lognorm --method censored {options}"))
    assert {"s": found["sigma"]} == {"s": pytest.approx(params(run(f"{FIT} --column x {options}"))[0]["s"])}


def test_arithmetic_on_the_response_does_not_pass_over_its_signs(run):
    Path("data.csv").write_text("sign,x\n<,1\n,2\n,4\n")
    assert "'sign' seems to tell" in run("regress data.csv 'log(x) ~ 1'").err
    assert run("regress data.csv 'log(x) ~ 1' --qualifier none").status == 0


def test_a_wide_table_by_group(run):
    Path("data.csv").write_text("area,<10,10-19,20+\nE,1,5,2\nW,4,4,1\n")
    found = params(run(f"{FIT} --counts auto --convention brackets --by area --json"))
    assert found == [expected([None, 10, 20], [10, 20, None], counts) for counts in ([1, 5, 2], [4, 4, 1])]


def test_truncation_limits_from_a_column(run):
    Path("data.csv").write_text("x,entry,note\n2,1,a\n3,,b\n5,2.5,c\n9,1,d\n")
    values, window = [2, 3, 5, 9], ([1, None, 2.5, 1], 20)
    assert params(run(f"{FIT} --column x --truncation Entry 20 --json")) == [
        expected(values, values, truncation=window)
    ]
    assert "'note' holds text" in run(f"{FIT} --column x --truncation note none").err
    assert "line 2" in run(f"{FIT} --column x --truncation none entry").err


def test_remarks_on_a_column_show_only_if_it_is_used(run):
    Path("data.csv").write_text("x,site\n1,North\n2,NORTH\n4,North\n3,NORTH\n")
    assert "different labels" not in run(f"{FIT} --column x").out + run("regress data.csv 'x ~ 1'").out
    assert "different labels" in run(f"{FIT} --column x --by site").out
    assert "different labels" in run("regress data.csv 'x ~ Site'").out


def test_the_table_of_estimates_keeps_text_as_text(run):
    Path("data.csv").write_text("x,=g\n-1,@a\n-3,@a\n-2,Köln\n-6,Köln\n", encoding="utf-8")
    command = "fit data.csv --column x --by =g --family norm --method censored --mean --output"
    assert "Wrote out.csv" in run(f"{command} out.csv").out
    table = pd.read_csv("out.csv")
    assert table[["'=g", "mean"]].to_dict("list") == {"'=g": ["'@a", "Köln"], "mean": pytest.approx([-2, -4])}
    assert "would overwrite the data" in run(f"{command} ./data.csv").err
    assert Path("data.csv").read_text(encoding="utf-8").startswith("x,=g")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("x (ug/L),t (mg/L)\n1000,0.5\n2000,0.9\n4000,0.1\n", ""),
        ("x,u,t (mg/L)\n1000,ug/L,0.5\n2,mg/L,0.9\n4000,ug/L,0.1\n", "--unit u"),
    ],
)
def test_truncation_limits_must_be_in_the_unit_of_the_values(run, text, options):
    command = "fit data.csv --column x --family norm --truncation t none --json"
    Path("data.csv").write_text("x,t\n1,0.5\n2,0.9\n4,0.1\n")
    expected = json.loads(run(command).out)["fits"][0]["params"]
    Path("data.csv").write_text(text)
    assert "--to-unit" in run(f"{command} {options}").err
    assert json.loads(run(f"{command} {options} --to-unit mg/L").out)["fits"][0]["params"] == expected
