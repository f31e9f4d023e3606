"""Frames, series and lists as people pass them."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import imprecise_stats as ims

Regression = ims.ImpreciseRegression
KINDS = [pl.DataFrame, pl.LazyFrame, pa.table]


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(30), "z": rng.random(30), "g": list("abc") * 10}, rng.permutation(30))
    frame["y"] = 5 + 2 * frame.x - frame.z + rng.normal(size=30)
    return frame.assign(entry=frame.y - 0.1 - 2 * rng.random(30))


def params(model, **options):
    return model.fit(method="censored", **options).params.to_dict()


@pytest.mark.parametrize("kind", KINDS)
def test_other_frames_go_by_name_and_their_rows_by_position(frame, kind):
    def theirs(*names):
        return kind(frame[list(names)].to_dict("list"))

    result = Regression(frame.y, theirs("x", "z")).fit(method="censored")
    expected = frame[["x", "z"]] @ np.linalg.lstsq(frame[["x", "z"]], frame.y)[0]
    np.testing.assert_allclose(result.predict(theirs("z", "g", "x")), expected)
    ours = Regression.from_formula("y ~ g + w", theirs("y", "g"), context={"w": frame.x}, weights=frame.z // 0.3 + 1)
    same = Regression.from_formula("y ~ g + w", frame.assign(w=frame.x), weights=frame.z // 0.3 + 1)
    assert params(ours) == pytest.approx(params(same))
    table = ims.compare(frame.y, "norm", "censored", by=theirs("g"))
    assert dict(zip(table.g, table["loc"], strict=True)) == pytest.approx(frame.groupby("g").y.mean().to_dict())


@pytest.mark.parametrize("kind", KINDS)
def test_other_frames_of_balances_and_of_points(kind):
    flows = {"in": (9, 10, 11), "out": (3, 4, 7)}
    assert ims.reconcile(flows, kind({"out": [-2], "in": [1]})).consistency == pytest.approx(5 / 7)
    capacity = ims.Capacity.from_weights([0.25, 0.75], ["a", "b"])
    np.testing.assert_allclose(capacity.choquet(kind({"b": [4.0], "a": [0.0]})), [3])


@pytest.mark.parametrize("series", [pl.Series, pa.array, lambda values: pa.chunked_array([values])])
def test_other_series(series):
    assert ims.Intervals.parse(series([1.125, None]), decimal=",", missing="unknown").upper.tolist() == [1.125, np.inf]
    assert ims.Intervals.parse(series(["<1", "2"])).upper.tolist() == [1, 2]
    assert ims.fit(series([1.0, 3.0]), method="censored").params["loc"] == pytest.approx(2)


def test_a_series_of_truncation_limits_goes_by_its_index(frame):
    by_label, by_position = ({"truncation": (entry, None)} for entry in (frame.entry[::-1], frame.entry.to_numpy()))
    for model in (Regression.from_formula("y ~ x", frame), Regression(frame.y, frame[["x", "z"]])):
        assert params(model, **by_label) == params(model, **by_position)
    assert ims.compare(frame.y, **by_label).equals(ims.compare(frame.y, **by_position))
    assert ims.fit(frame.y, method="censored", **by_label).llf == ims.fit(frame.y, method="censored", **by_position).llf
    with pytest.raises(ValueError, match="index of `truncation`"):
        ims.fit(frame.y, method="censored", truncation=(frame.entry[1:], None))


def test_values_in_the_context(frame):
    def column(term, **context):
        return Regression.from_formula(f"y ~ {term}", frame[:20], context=context).exog[:, 1]

    np.testing.assert_allclose(column("w", w=frame.x[::-1]), frame.x[:20])
    np.testing.assert_allclose(column("I(x - w.mean())", w=frame.x), frame.x[:20] - frame.x.mean())
    np.testing.assert_allclose(column("I(g.map(w).astype(float))", w=pd.Series([1, 2, 4], list("abc")))[:3], [1, 2, 4])
    with pytest.raises(ValueError, match="index of `w`"):
        column("w", w=frame.x[10:])


@pytest.mark.parametrize(
    "data",
    [
        ims.Intervals([0, 1, 2], [4, 5, 7], [1, 2, 3]),
        ims.FuzzyIntervals.triangular([0, 1, 2], [2, 3, 4], [4, 5, 7]),
        ims.EvidentialIntervals(list("abac"), [0, 1, 3, 2], [1, 5, 4, 7], [0.5, 1, 0.5, 1]),
    ],
    ids=type,
)
def test_a_list_of_containers_is_data_and_a_container_is_no_number(data):
    expected = ims.fit(data, method="robust").params.to_dict()
    assert ims.fit([data[0], data[1:]], method="robust").params.to_dict() == pytest.approx(expected)
    for misplaced in (
        lambda: ims.fit([data, 1.0], method="robust"),
        lambda: ims.Intervals(data, data),
        lambda: data.with_weights(data),
        lambda: Regression([1, 2, 3], data),
        lambda: Regression.from_formula("y ~ x", {"y": data, "x": [1, 2, 3]}),
        lambda: ims.fit([1, 2, 3], method="censored", truncation=(data, None)),
        lambda: ims.compare([1, 2, 3], by=data),
    ):
        with pytest.raises(TypeError, match=type(data).__name__):
            misplaced()
