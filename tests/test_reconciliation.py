import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, optimize, sparse

import imprecise_stats as ims

CASES = json.loads((Path(__file__).parent / "cases" / "reconciliation.json").read_text())["reconciliation"]
FLOWS = {"ore": (90, 100, 110), "metal": (28, 30, 32), "slag": (56, 64, 72)}
SMELTER = {"smelter": {"ore": 1, "metal": -1, "slag": -1}}


def triangles(mode, half):
    return ims.FuzzyIntervals.triangular(np.subtract(mode, half), mode, np.add(mode, half))


def system(rng, n):
    """Random balances, one of them repeated, and flows that meet them."""
    matrix, truth = rng.integers(-1, 2, (n // 2, n)).astype(float), rng.uniform(5, 10, n)
    matrix = np.r_[matrix, matrix[:2].sum(axis=0, keepdims=True)]
    return matrix, matrix @ truth, truth


def extreme(matrix, totals, lower, upper, goal):
    return optimize.linprog(
        goal, A_eq=matrix, b_eq=totals, bounds=np.c_[lower, upper], options={"primal_feasibility_tolerance": 1e-10}
    )


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
@pytest.mark.parametrize(("unit", "form"), [(1, np.array), (1e-12, sparse.csr_matrix), (1e12, sparse.coo_array)])
def test_reference_cases_in_any_unit(case, unit, form):
    given, expected = case["inputs"], case["expected"]
    flows = triangles(unit * np.array(given["modes"]), unit * np.array(given["half_widths"]))
    result = pickle.loads(pickle.dumps(ims.reconcile(flows, form(np.array(given["A"])), given["b"])))
    assert result.consistency == pytest.approx(expected["consistency"])
    np.testing.assert_allclose(result.values / unit, expected["leximin"])
    np.testing.assert_allclose(result.memberships, expected["memberships"])
    np.testing.assert_allclose(result.least_squares / unit, expected["wls"])
    for alpha, ranges in zip(given["alphas"], expected["cuts"], strict=True):
        np.testing.assert_allclose(result.cut(alpha).to_frame() / unit, ranges)


@pytest.mark.parametrize("seed", range(15))
def test_any_shapes_against_the_definitions(seed):
    rng, n = np.random.default_rng(seed), 8
    matrix, totals, truth = system(rng, n)
    centre = truth + rng.uniform(-1, 1, n)
    # Sides of any curvature, some vertical in part, about cores that may be points.
    steps = rng.exponential(0.3, (2, n, 4)) * (rng.random((2, n, 4)) < 0.7) + [0, 0, 0, 1]
    left, right = np.cumsum(steps, axis=2)[..., ::-1]
    flows = ims.FuzzyIntervals.from_cuts([0, 0.2, 0.7, 1], centre[:, None] - left, centre[:, None] + right)
    result = ims.reconcile(flows, matrix, totals)
    values, grades = result.values.to_numpy(), result.memberships.to_numpy()
    np.testing.assert_allclose(matrix @ values, totals, atol=1e-8)
    assert grades.min() == pytest.approx(result.consistency)

    # Leximin: no flow can gain, unless one that is no better off loses.
    for flow in np.flatnonzero(grades < 1 - 1e-4):
        levels = np.minimum(grades, grades[flow])
        levels[flow] += 1e-4
        cuts = [flows[row].cut(level) for row, level in enumerate(levels)]
        ends = [cut.lower[0] for cut in cuts], [cut.upper[0] for cut in cuts]
        assert extreme(matrix, totals, *ends, np.zeros(n)).status == 2

    cut, found = flows.cut(result.consistency / 2), result.cut(result.consistency / 2)
    for sign, ends in [(1, found.lower), (-1, found.upper)]:
        np.testing.assert_allclose(
            ends, [sign * extreme(matrix, totals, cut.lower, cut.upper, sign * goal).fun for goal in np.eye(n)]
        )

    sigma, middle = flows.upper[:, 0] - flows.lower[:, 0], (flows.lower[:, -1] + flows.upper[:, -1]) / 2
    nearest = middle + sigma * (linalg.pinv(matrix * sigma) @ (totals - matrix @ middle))
    np.testing.assert_allclose(result.least_squares, nearest)


def test_one_balance_shares_the_imbalance_by_width_over_seven_decades():
    half = 10.0 ** np.arange(-3, 5)
    result = ims.reconcile(triangles(100 * half, half), np.ones(8), 100.4 * half.sum())
    np.testing.assert_allclose(result.values, 100.4 * half, rtol=1e-8)


def test_plain_intervals_move_towards_their_middles():
    result = ims.reconcile(ims.Intervals([90, 28, 56], [110, 32, 72]), [1, -1, -1])
    assert result.consistency == 1
    np.testing.assert_allclose(result.values, [97, 30.6, 66.4])


def test_unmeasured_flows_are_deduced_or_nan():
    flows = {**FLOWS, "loss": None, "road": (0, None), "dump": (0, None), "idle": None}
    balances = {"smelter": {**SMELTER["smelter"], "loss": -1}, "yard": {"slag": 1, "road": -1, "dump": -1}}
    result = ims.reconcile(flows, balances)
    for found in (result.values, result.least_squares):
        np.testing.assert_allclose(found, [100, 30, 64, 6, np.nan, np.nan, np.nan])
    np.testing.assert_allclose(result.cut(0).to_frame()[3:], [[-14, 26], [0, 72], [0, 72], [-np.inf, np.inf]])
    assert "not determined" in str(result.summary())


def test_exact_flows_balance_despite_rounding():
    assert list(ims.reconcile([0.1, 0.2, 0.3], [1, 1, -1]).least_squares) == [0.1, 0.2, 0.3]
    with pytest.raises(ims.NoEstimateError, match="balance 0"):
        ims.reconcile([0.1, 0.2, 0.3000001], [1, 1, -1])


def test_supports_that_only_touch_have_consistency_zero():
    result = ims.reconcile(triangles([1, 3], [1, 1]), [1, -1])
    assert (result.consistency, *result.values, *result.cut(0).upper) == pytest.approx((0, 2, 2, 2, 2))


def test_names_are_matched_whatever_their_order():
    frame = pd.DataFrame({"slag": [-1, 0], "ore": [1, 1], "metal": [-1, 0]}, index=["smelter", "gate"])
    for totals in [{"gate": 99}, pd.Series({"gate": 99, "smelter": 0}), [0, 99]]:
        values = ims.reconcile(FLOWS, frame, totals).values
        assert values.to_dict() == pytest.approx({"ore": 99, "metal": 31, "slag": 68})
    assert list(ims.reconcile(FLOWS, frame.loc["smelter"]).values) == pytest.approx([97, 30.6, 66.4])


def test_conflicts_are_named_minimally():
    flows = {"a": (0, 1), "b": None, "c": (2, 3), "d": (0, 1), "e": (0, 1)}
    balances = {"in": {"a": 1, "b": -1}, "fine": {"d": 1, "e": -1}, "out": {"b": 1, "c": -1}, "alone": {"e": 1}}
    with pytest.raises(ims.NoEstimateError) as error:
        ims.reconcile(flows, balances, {"alone": 5})
    assert "balance 'in', balance 'out' cannot hold together, given flow 'a', flow 'b', flow 'c'" in str(error.value)
    assert "balance 'alone' cannot hold, given flow 'e'" in str(error.value)
    assert "fine" not in str(error.value)


def test_the_summary_keeps_names_as_text_and_flags_least_squares():
    flows = {"<b>": (0, 10, 20), "y": (20, 24, 28), "z": (-4, 0, 4)}
    summary = ims.reconcile(flows, [[1, -1, -1]], -29).summary()
    assert "&lt;b&gt;" in summary.as_html()
    assert "<b>" not in summary.as_html()
    assert "leaves the measured range of flow '<b>'" in " ".join(summary.as_text().split())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ims.reconcile(FLOWS, [[1, -1]]), "a column for each flow"),
        (lambda: ims.reconcile(FLOWS, [[1, -1, np.nan]]), "flow 'slag' in balance 0"),
        (lambda: ims.reconcile(FLOWS, {"smelter": {"oar": 1}}), "flow 'oar'"),
        (lambda: ims.reconcile(FLOWS, {}), "no rows"),
        (lambda: ims.reconcile(FLOWS, SMELTER, [0, 0]), "2 values for 1"),
        (lambda: ims.reconcile(FLOWS, SMELTER, [None]), "balance 'smelter'"),
        (lambda: ims.reconcile(FLOWS, SMELTER, {"kiln": 1}), "balance 'kiln'"),
        (lambda: ims.reconcile({**FLOWS, "ore": (100, 90, 110)}, SMELTER), "'ore'.*increasing"),
        (lambda: ims.reconcile({**FLOWS, "ore": (0, 1e12)}, SMELTER), "flow 'ore'.*open"),
        (lambda: ims.reconcile([1, 1], [1, -1], names=["a", "a"]), "flow 'a'"),
        (lambda: ims.reconcile(ims.Intervals([1], [2], [3]), [1]), "weights"),
        (lambda: ims.reconcile(FLOWS, SMELTER).cut(0.9), "consistency, 0.7"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
