import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import imprecise_stats as ims
from imprecise_stats.inference.limits import Limits

BINS = ims.Intervals.from_bins([1, 10, 20, 40, 80], [9, 21, 14, 6])
VALUES = np.random.default_rng(0).lognormal(size=40)


def test_exact_values_give_the_ordinary_fits_and_aic():
    table = ims.compare(VALUES, ["norm", stats.expon], "censored", quantiles=0.5, mean=True).set_index("family")
    assert table.loc["norm", ["loc", "scale"]].tolist() == pytest.approx([VALUES.mean(), VALUES.std()])
    assert table.loc["expon", "aic"] == pytest.approx(2 - 2 * stats.expon.logpdf(VALUES, 0, VALUES.mean()).sum())
    assert table.loc["expon", "quantile_0.5"] == pytest.approx(VALUES.mean() * np.log(2))
    assert table["held"].tolist() == ["", "loc=0"]
    student = stats.t.interval(0.95, 39, VALUES.mean(), stats.sem(VALUES))
    assert table.loc["norm", ["mean_lower", "mean_upper"]].tolist() == pytest.approx(student, rel=1e-3)


def test_families_are_ranked_within_each_method():
    table = ims.compare(BINS, ["norm", "gamma", "expon"])
    assert table["method"].unique().tolist() == ["robust", "optimistic", "censored"]
    assert (table["aic"].notna() == (table["method"] == "censored")).all()
    assert (table["loglik_lower"] <= table["loglik_upper"]).all()
    losses = table["aic"].fillna(-table["llf"])
    assert table["rank"].tolist() == losses.groupby(table["method"]).rank().tolist()


def test_a_one_sided_limit_takes_the_whole_error_rate():
    one = ims.compare(BINS, "lognorm", "censored", exceedances=50, side="upper")
    two = ims.compare(BINS, "lognorm", "censored", exceedances=50, alpha=0.1)
    assert "exceedance_50_lower" not in one
    assert one["exceedance_50_upper"].equals(two["exceedance_50_upper"])


def test_a_group_with_no_estimate_keeps_its_row_and_names_rows_in_all_of_the_data():
    data = ims.Intervals([20, 1, 30, None, 3, 1], [30, 2, 40, 2, 5, 2], [1, 1, 1, 1, 1, 0])
    table = ims.compare(data, methods="robust", by=pd.Series(["a", None, "a", None, None, "z"], name="site"))
    assert table["site"].fillna("none").tolist() == ["a", "none", "z"]
    assert table.loc[0, ["loc", "scale", "reason"]].tolist() == [pytest.approx(30), pytest.approx(10), ""]
    assert (table["nobs"].tolist(), table["rank"].isna().tolist()) == ([2, 3, 0], [False, True, True])
    assert "row 3" in table.loc[1, "reason"]


def test_groups_of_several_columns_on_any_backend():
    by = pd.DataFrame({"year": np.arange(40) % 2, "method": np.arange(40) // 20}, index=np.arange(40)[::-1])
    with joblib.parallel_config("threading", n_jobs=2):
        table = ims.compare(VALUES, methods="censored", by=by, n_jobs=None)
    assert table[["year", "method_group"]].to_numpy().tolist() == [[0, 0], [1, 0], [0, 1], [1, 1]]
    assert table["loc"].tolist() == pytest.approx(VALUES.reshape(2, 10, 2).mean(1).ravel())


def test_fixed_holds_a_parameter_in_the_families_that_have_it():
    table = ims.compare(BINS, ["t", "norm", ims.ImpreciseDistribution("gamma", {"a": 2})], "censored", fixed={"df": 4})
    assert table["held"].tolist() == ["df=4", "", "a=2, loc=0"]


def test_truncation_follows_the_rows_into_their_groups():
    # An exponential law has no memory, so the excess over each row's threshold has the same scale.
    floors = np.linspace(0, 3, 40)
    table = ims.compare(floors + VALUES, "expon", by=np.arange(40) % 2, truncation=(floors, None))
    assert table["method"].tolist() == ["censored"] * 2
    assert table["scale"].tolist() == pytest.approx(VALUES.reshape(20, 2).mean(0))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"families": []}, "`families` is empty"),
        ({"methods": []}, "`method`"),
        ({"methods": "mle"}, "`method` is 'mle'"),
        ({"by": "site"}, "give the labels themselves"),
        ({"by": [1, 2]}, "2 labels for 4 rows"),
        ({"quantiles": 95}, "between 0 and 1"),
        ({"side": "top"}, "`side`"),
        ({"alpha": 0.6, "side": "upper"}, "error rate"),
        ({"fixed": {"df": 4}}, "no family here has"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ims.compare(BINS, **options)


def test_the_test_of_fit_comes_on_request():
    families = ["norm", "lognorm", "beta"]
    table = ims.compare(VALUES, families, "censored", gof=True)
    own = [ims.fit(VALUES, family, method="censored").gof().pvalue for family in families[:2]]
    assert table["gof_pvalue"].tolist() == pytest.approx([*own, np.nan], nan_ok=True)
    assert table["gof_test"].tolist() == ["smooth test", "smooth test", ""]
    assert table["notes"].str.contains("reject").tolist() == [True, False, False]
    assert set(table) - set(ims.compare(VALUES, families, "censored")) == {"gof_test", "gof_pvalue"}


def test_notes_give_the_caveats_and_each_reason_for_a_missing_limit_once(monkeypatch):
    results = type(ims.fit(VALUES, method="censored"))
    monkeypatch.setattr(results, "quantile", lambda *args, **kwargs: Limits(1.0, np.nan, np.nan, "Too few rows."))
    monkeypatch.setattr(results, "caveats", ["Take care."])
    assert ims.compare(VALUES, "norm", "censored", quantiles=[0.5, 0.9]).at[0, "notes"] == "Take care. Too few rows."
