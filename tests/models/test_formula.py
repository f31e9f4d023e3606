"""Formulas, against designs that are built by hand."""

import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import imprecise_stats as ims

from_formula = ims.ImpreciseRegression.from_formula


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=36), "z": 1 + rng.random(36), "g": list("abc") * 12})
    frame["y"] = 5 + frame.x + (frame.g == "b") + 0.5 * rng.normal(size=36)
    return frame.assign(lo=frame.y - 0.2, hi=frame.y + 0.3, count=1 + np.arange(36) % 4)


def fit(right, frame, **options):
    return from_formula(f"interval(lo, hi) ~ {right}", frame, **options).fit(method="censored")


def bounds(data):
    return np.array([data.lower, data.upper])


def test_the_right_side_builds_the_design(frame):
    model = from_formula("y ~ np.log(z) + g + x:z", data=frame)
    assert model.exog_names == ["Intercept", "np.log(z)", "g[T.b]", "g[T.c]", "x:z"]
    expected = np.c_[np.ones(36), np.log(frame.z), frame.g == "b", frame.g == "c", frame.x * frame.z]
    np.testing.assert_allclose(model.exog, expected)
    assert from_formula("y ~ g - 1", frame).exog_names == ["g[a]", "g[b]", "g[c]"]
    assert from_formula("interval(lo, hi) ~ .", frame[["lo", "hi", "x", "count"]], weights="count").exog.shape[1] == 2


def test_the_summary_names_the_baseline(frame):
    assert "The baseline of g is 'a'." in fit("g", frame).summary().extra_txt
    assert fit("C(g, Treatment('b'))", frame).summary().extra_txt[-1].endswith("is 'b'.")
    assert "baseline" not in fit("g - 1", frame).summary().as_text()


def test_left_sides(frame):
    lo, y, hi = frame.lo, frame.y, frame.hi
    for left, expected in [
        ("interval(lo, hi)", [lo, hi]),
        ("y", [y, y]),
        ("interval(np.log(lo), None)", [np.log(lo), lo + np.inf]),
        ("interval(np.where(x > 0, np.nan, lo), hi)", [lo.mask(frame.x > 0, -np.inf), hi]),
    ]:
        np.testing.assert_array_equal(bounds(from_formula(f"{left} ~ x", frame).endog), expected)
    np.testing.assert_allclose(bounds(from_formula("triangle(lo, y, hi) ~ x", frame).endog.cut(1)), [y, y])
    np.testing.assert_allclose(bounds(from_formula("trapezoid(0, lo, y, hi) ~ x", frame).endog.cut(1)), [lo, y])


def test_a_column_of_notation_or_of_bins():
    frame = {"v": ["<1,5", "2-4", "ND"], "limit": [9, 9, 0.5], "bin": pd.cut([1, 5, 9], [0, 4, 10]), "x": range(3)}
    written = from_formula("v ~ x", frame, decimal=",", detection_limit="limit").endog
    assert bounds(written).tolist() == [[-np.inf, 2, -np.inf], [1.5, 4, 0.5]]
    assert bounds(from_formula("bin ~ x", frame).endog).tolist() == [[0, 4, 4], [4, 10, 10]]


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame.sample(frac=1, random_state=0),
        lambda frame: frame.set_axis([7] * 36),
        lambda frame: frame.set_index(["g", "count"], drop=False),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype({"g": pd.CategoricalDtype(list("abqc"))}),
    ],
)
def test_the_index_and_the_dtypes_do_not_matter(frame, change):
    changed = change(frame)
    result = fit("x * g", changed, weights="count")
    assert dict(result.params) == pytest.approx(dict(fit("x * g", frame, weights="count").params))
    assert result.predict(changed).index.equals(changed.index)
    assert result.predict(changed).tolist() == pytest.approx(result.fittedvalues.tolist())


def test_a_series_is_matched_by_its_index(frame):
    model = from_formula("y ~ x", frame, endog=frame.y[::-1], weights=frame["count"][::-1])
    assert model.endog.lower.tolist() == frame.y.tolist()
    assert model.endog.weights.tolist() == frame["count"].tolist()
    with pytest.raises(ValueError, match="index of `weights`"):
        from_formula("y ~ x", frame, weights=frame["count"][1:])


def test_small_integers_do_not_overflow():
    frame = pd.DataFrame({"y": [1, 2, 4], "x": np.array([10, 100, 120], np.int8)})
    assert from_formula("y ~ I(x**2)", frame).exog[:, 1].tolist() == [100, 10_000, 14_400]


@pytest.mark.parametrize("name", ["a b", "a:b", "1st (kg)", "class", "é", "C", "log", "price $", "a.b"])
def test_odd_names(frame, name):
    expected = list(fit("x", frame).params)
    assert list(fit(f"`{name}`", frame.rename(columns={"x": name})).params) == pytest.approx(expected)
    left = from_formula(f"interval(lo, `{name}`) ~ x", frame.rename(columns={"hi": name}))
    assert left.endog.upper.tolist() == frame.hi.tolist()


def test_keywords_as_names(frame):
    renamed = frame[["lo", "hi", "g"]].set_axis(["from", "to", "class"], axis=1)
    for right in ("C(class)", "."):
        result = from_formula(f"interval(from, to) ~ {right}", renamed).fit(method="censored")
        assert list(result.params) == pytest.approx(list(fit("g", frame).params))


def test_a_column_that_is_not_used_hides_no_function(frame):
    assert list(fit("C(g) + log(z)", frame.assign(C=0, log=0)).params) == list(fit("g + np.log(z)", frame).params)


def test_names_and_cells_are_not_evaluated(frame):
    name, cell = "1 / 0", "print('run') or 1 / 0"
    result = fit(".", frame[["lo", "hi"]].assign(**{name: frame.g.replace("c", cell)}))
    assert list(result.params.index) == ["Intercept", f"{name}[T.b]", f"{name}[T.{cell}]", "sigma"]
    assert result.predict({name: cell})[0] == pytest.approx(result.params.iloc[[0, 2]].sum())


def test_new_rows_get_the_knots_centres_and_categories_of_the_fit(frame):
    result = fit("bs(z, df=4) + scale(x) + C(g, Sum) + half(count)", frame, context={"half": np.sqrt, "np": np})
    copy = pickle.loads(pickle.dumps(result))
    pd.testing.assert_series_equal(copy.predict(frame[4:6]), result.fittedvalues[4:6])
    assert copy.predict(frame.iloc[4]).tolist() == pytest.approx([result.fittedvalues[4]])
    assert list(copy.predict(frame[4:6], q=[0.1, 0.9])) == [0.1, 0.9]


def test_a_term_that_depends_on_the_other_rows_does_not_predict(frame):
    result = fit("I(x - x.mean())", frame)
    pd.testing.assert_series_equal(result.predict(frame), result.fittedvalues)
    with pytest.raises(ValueError, match=r"x.mean\(\)\)' depends on the other rows"):
        result.predict(frame[:5])


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ({"x": 1, "g": ["a", "q"], "count": 1}, "'g' is 'q' in row 1, which is not a category.*'a', 'b', 'c'"),
        ({"x": 1, "g": "a", "count": 9}, r"'C\(count\)' is 9 in row 0"),
        ({"x": [1, np.nan], "g": "a", "count": 1}, "'x' is missing in row 1"),
        ({"x": "high", "g": "a", "count": 1}, "'x' held numbers"),
        ({"g": "a", "count": 1}, "no column 'x'"),
    ],
)
def test_bad_new_rows_are_explained(frame, new, message):
    with pytest.raises((ValueError, TypeError), match=message):
        fit("x + g + C(count)", frame).predict(new)


def test_dropping_counts_the_rows_and_errors_keep_their_positions(frame):
    gaps = frame.astype({"count": float})
    gaps.loc[0, "x"] = gaps.loc[1, "g"] = gaps.loc[2, ["lo", "hi"]] = gaps.loc[3, "count"] = gaps.loc[4, "z"] = np.nan
    with pytest.raises(ValueError, match=r"'x' is missing in row 0.*drop"):
        fit("x + g", gaps)
    with pytest.warns(UserWarning, match="Dropped 4 of 36"):
        result = fit("x + g", gaps, weights="count", missing="drop")
    expected = fit("x + g", frame[4:], weights="count")
    pd.testing.assert_series_equal(result.fittedvalues, expected.fittedvalues)
    assert "Dropped 4 of 36" in result.summary().as_text()
    gaps.loc[20, "hi"] = np.nan
    with pytest.warns(UserWarning, match="Dropped"), pytest.raises(ims.NoEstimateError, match="row 20"):
        from_formula("interval(lo, hi) ~ x", gaps, missing="drop").fit(method="robust")


def test_a_missing_response_may_be_kept_as_unknown(frame):
    gaps = frame.assign(y=frame.y.mask(frame.index == 3))
    with pytest.raises(ValueError, match="response is missing in row 3"):
        from_formula("y ~ x", gaps)
    ours, theirs = from_formula("y ~ x", gaps, missing="unknown"), from_formula("y ~ x", frame.drop(3))
    assert list(ours.fit(method="censored").params) == pytest.approx(list(theirs.fit(method="censored").params))


def test_numbers_held_as_text_are_not_taken_for_categories(frame):
    typed = frame.assign(x=frame.x.astype(str).mask(frame.index == 4, "n/a"))
    with pytest.raises(ValueError, match="'x' holds numbers as text: 'n/a' in row 4"):
        from_formula("y ~ x", typed)
    assert from_formula("y ~ C(x)", typed).exog.shape == (36, 36)


def test_a_column_of_identifiers_is_refused():
    with pytest.raises(ValueError, match="'id' has 1,001 categories"):
        from_formula("y ~ C(id)", {"y": np.arange(1001.0), "id": np.arange(1001)})


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("x", "no left side"),
        ("lo + hi ~ x", "The left side is"),
        ("interval(lo) ~ x", "The left side is"),
        ("interval(hi, lo) ~ x", "column order"),
        ("interval(lo, np.log(x)) ~ z", "is NaN in row 1,"),
        ("y ~ X", "no column 'X'"),
        ("y ~ x +", "cannot be used"),
        ("y ~ x | z", "several parts"),
        ("y ~ f(x)", "'f' is not defined"),
        ("y ~ np.log(x)", r"'np.log\(x\)' is nan in row 1,"),
        ("y ~ 0", "no columns"),
        ("y ~ sigma", "named 'sigma'"),
        ("y ~ C + C(g)", "'C' both as a column and as a function"),
        ("y ~ day", "'day' holds datetime"),
    ],
)
def test_bad_formulas_are_explained(frame, formula, message):
    with pytest.raises((ValueError, TypeError), match=message):
        from_formula(formula, frame.assign(sigma=frame.z, C=frame.z, day=pd.Timestamp("2020-01-01")))


def test_labels_stay_text_in_latex(frame):
    text = fit("g", frame.replace({"g": {"a": "$5 & up", "b": r"\input{b_1}"}})).summary().as_latex()
    assert r"'\$5 \& up'" in text
    assert r"\textbackslash{}input\{b\_1\}" in text


def test_whole_numbers_are_computed_as_floats_and_labelled_as_they_are(frame):
    frame = frame.assign(k=5 * 10**9 + 10**8 * frame["count"], code=2**53 + frame["count"] % 2)
    model = from_formula("interval(k**3, exp10(40 + x)) ~ I(k**3) + C(code) + C(count // 3) + k:count", frame)
    cubes = frame.k.astype(float) ** 3
    np.testing.assert_allclose(
        np.c_[bounds(model.endog).T, model.exog[:, 1]], np.c_[cubes, 10 ** (40 + frame.x), cubes]
    )
    assert model.exog_names[2:4] == [f"C(code)[T.{2**53 + 1}]", "C(count // 3)[T.1]"]


@pytest.mark.parametrize("term", ["x^2", "z + x ** 2", "(x)^2", "I(x^2)", "g:x^2"])
def test_a_caret_is_no_square(frame, term):
    with pytest.raises(ValueError, match=r"write I\(\(?x\)?\*\*2\)"):
        from_formula(f"y ~ {term}", frame)


def test_powers_of_sums_and_of_the_dot_are_interactions(frame):
    for right in ("(x + z)^2", ".^2", "(.)**2"):
        assert from_formula(f"y ~ {right}", frame[["y", "x", "z"]]).exog_names == ["Intercept", "x", "z", "x:z"]
    with pytest.raises(ValueError, match=r"I\(log\(`a b`\)\*\*3\)"):
        from_formula("y ~ log(`a b`)^3", frame)


def test_names_that_python_or_formulaic_would_change(frame):
    names = {"x": "1", "z": "dose_µg", "count": "dose_µg (max)", "lo": "it's", "g": "a:b"}
    renamed = frame.replace({"g": {"b": "__b", "a": "A"}}).rename(columns=names)
    result = from_formula("interval(`it's`, hi) ~ `1` + log(dose_µg) + scale(`dose_µg (max)`) + `a:b`", renamed).fit(
        method="censored"
    )
    assert list(result.params) == pytest.approx(list(fit("x + log(z) + scale(count) + g", frame).params))
    assert list(result.params.index[1:5]) == ["1", "log(dose_µg)", "scale(`dose_µg (max)`)", "a:b[T.__b]"]
    assert result.predict(renamed[:3]).tolist() == pytest.approx(result.fittedvalues[:3].tolist())


@pytest.mark.parametrize("term", ["x > x.median()", "x == x.max()", "x.rank()", "x.clip(upper=x.mean() + 4 * x.std())"])
def test_no_statistic_of_a_column_changes_at_prediction(frame, term):
    with pytest.raises(ValueError, match="depends on the other rows"):
        fit(f"I({term})", frame).predict({"x": [50.0]})


def test_new_labels_take_the_order_of_the_fit(frame):
    graded = frame.astype({"g": pd.CategoricalDtype(list("cab"), ordered=True)})
    result = fit("I(g.cat.codes) + I(g > 'a')", graded)
    assert result.predict({"g": ["b"]})[0] == pytest.approx(result.fittedvalues[1])
    with pytest.raises(ValueError, match="'g' is 'q' in row 0"):
        result.predict({"g": ["q"]})


def test_decimals_are_numbers_and_labels_that_print_alike_are_refused(frame):
    assert from_formula("y ~ d", frame.assign(d=frame["count"].map(Decimal))).exog_names == ["Intercept", "d"]
    with pytest.raises(ValueError, match="'g' has the labels 1, '1'"):
        from_formula("y ~ g", frame.assign(g=[0, 1, "1"] * 12))


@pytest.mark.parametrize("conditions", ["a + b", "(x > 1) + (x > 3)", "(x > 1) + ~b", "(a & b) + a"])
def test_a_sum_of_conditions_counts_them_or_is_refused(conditions):
    x = np.arange(6.0)
    frame = pd.DataFrame({"x": x, "a": x > 1, "b": x > 3, "y": [0.3, 1, 1.2, 4, 2, 7]})
    with pytest.raises(ValueError, match=r"never more than 1; write 1 \*"):
        from_formula(f"y ~ I({conditions})", frame)
    counted = from_formula(f"y ~ I(1 * {conditions})", frame).fit(method="censored")
    first, second = (frame.eval(part).astype(float) for part in conditions.split(" + "))
    assert counted.params.tolist()[:2] == pytest.approx(np.polyfit(first + second, frame["y"], 1)[::-1])
