"""The audit's oracles are right, and it notices the faults that are planted for it."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import imprecise_stats as ims
from validation.audit.__main__ import main
from validation.audit.criterion import Criterion
from validation.audit.densities import FAMILIES, GAMMA
from validation.audit.existence import has_maximum
from validation.audit.generate import generate
from validation.audit.problem import Problem
from validation.audit.run import audit

INF = np.inf
LOWER = np.array([0.8, 1.1, 1.9, 2.0, 2.6, 3.1, 3.3, 4.2, 5.5, 9.0])
UPPER = np.array([1.2, 1.1, 2.4, 2.9, 2.6, 3.9, 3.4, 5.0, 5.5, 9.7])
PARAMS = {"loc": 0.1, "scale": 1.3, "s": 0.7, "c": 2.5, "a": 2.2, "b": 3.5, "df": 3.0}
MODELS = [("norm", "censored"), ("weibull_min", "robust"), ("fisk", "optimistic"), ("gamma", "censored")]


def problem(family="norm", method="censored", lower=LOWER, upper=UPPER, **options):
    return Problem(family, method, "test", np.array(lower, float), np.array(upper, float), **options)


def checks(case, *questions, key=0):
    return {finding.check for finding in audit(case, (key,), list(questions)).findings}


def refuse(cause):
    def fit(*_, **__):
        raise ims.NoEstimateError("There is no maximum.", cause=cause)

    return fit


@pytest.mark.parametrize("family", FAMILIES)
@np.errstate(all="ignore")
def test_the_oracle_agrees_with_scipy(family):
    lower, upper = np.array([0.15, 0.3, 0.5, 0.6, 0.9]), np.array([0.2, 0.3, 0.500001, 0.95, 0.99])
    criterion = Criterion(problem(family, "censored", lower, upper))
    params = {name: PARAMS[name] for name in criterion.coordinates.names}
    dist, state = getattr(stats, family)(**params), criterion.coordinates.state_of(params)
    heights = dist.logpdf(np.linspace(lower, upper, 4001))
    masses = np.where(lower == upper, dist.pdf(lower), dist.cdf(upper) - dist.cdf(lower))
    for method, terms in [("censored", np.log(masses)), ("robust", heights.min(0)), ("optimistic", heights.max(0))]:
        assert criterion.value(state, method) == pytest.approx([terms.sum()], abs=1e-6)
    own, centre = FAMILIES[family], state.coefficients
    assert own.axis.backward(centre + state.sigma * own.standard.quantile(0.8, *state.shapes)).item() == pytest.approx(
        dist.ppf(0.8)
    )
    assert own.axis.backward(centre + own.mean(*state.form)).item() == pytest.approx(dist.mean(), nan_ok=True)


@pytest.mark.parametrize(("shape", "z"), [(3.0, 6.0), (3.0, -300.0), (3e5, 0.01), (3e5, -0.02), (1e-3, -900.0)])
@np.errstate(all="ignore")
def test_far_gamma_tails_agree_with_mpmath(shape, z):
    mpmath = pytest.importorskip("mpmath")
    with mpmath.workdps(80):
        x = shape * mpmath.exp(z)
        tail = mpmath.gammainc(shape, *((x, mpmath.inf) if z > 0 else (0, x)), regularized=True)
        right = float(mpmath.log(tail))
    assert GAMMA.log_tails(np.array([z]), np.array([shape]))[z > 0] == pytest.approx([right], rel=1e-9)


@pytest.mark.parametrize(
    ("lower", "upper", "exists"),
    [
        ([20, 30], [30, 40], False),
        ([20, 31], [30, 40], True),
        ([-INF, -INF], [1, 2], False),
        ([-INF, -INF, 2, 4], [1, 3, INF, INF], False),
        ([-INF, -INF, 1, 3], [2, 4, INF, INF], True),
    ],
)
def test_exact_conditions_for_a_maximum(lower, upper, exists):
    assert has_maximum(Criterion(problem(lower=lower, upper=upper))) is exists


@pytest.mark.parametrize(("family", "method"), MODELS)
def test_a_wrong_fit_is_noticed(monkeypatch, family, method):
    case, fit = problem(family, method), ims.fit
    assert not checks(case, "figures", "dist", "selection", "bse", "plateau")

    def wrong(data, family, **options):
        """A true value of the criterion, a little away from its maximum."""
        scale = 1.003 * fit(data, family, **options).params["scale"]
        result = fit(data, family, fixed={"scale": scale}, **options)
        result.params["scale"] = scale
        return result

    monkeypatch.setattr(ims, "fit", wrong)
    assert checks(case) == {"not the maximum"}


def test_a_wrong_llf_is_noticed(monkeypatch):
    fit = ims.fit
    monkeypatch.setattr(ims, "fit", lambda data, *given, **options: fit(data[1:], *given, **options))
    assert checks(problem()) == {"llf"}


@pytest.mark.parametrize(
    "case", [*(problem(*model) for model in MODELS), problem(truncation=(np.full(10, -1.0), np.full(10, INF)))]
)
def test_a_false_refusal_is_noticed(monkeypatch, case):
    monkeypatch.setattr(ims, "fit", refuse("divergence"))
    assert checks(case) == {"false refusal"}


def test_a_true_refusal_needs_its_true_cause(monkeypatch):
    touching = problem(lower=[20, 30], upper=[30, 40])
    for cause, found in [("shared_point", set()), ("open_end", {"wrong cause"}), ("", {"undocumented cause"})]:
        monkeypatch.setattr(ims, "fit", refuse(cause))
        assert checks(touching) == found


def test_a_tail_heavier_than_the_family_allows_is_a_true_refusal(monkeypatch):
    values = [0.01, 0.02, 0.1, 0.26, 1.1, 4.5]
    monkeypatch.setattr(ims, "fit", refuse("divergence"))
    assert not checks(problem(lower=values, upper=values, truncation=(np.zeros(6), np.full(6, INF))))


@pytest.mark.parametrize(
    ("question", "factor", "check"),
    [
        ("profile limits", 0.97, "profile too narrow"),
        ("profile limits", 1.03, "profile too wide"),
        ("default limits", 0.05, "limits collapse"),
        ("default limits", 1e3, "limits run away"),
        ("default limits", np.nan, "limits withheld"),
    ],
)
def test_a_misplaced_limit_is_noticed(monkeypatch, question, factor, check):
    results = type(ims.fit(LOWER, method="censored"))
    quantile = results.quantile

    def misplaced(*given, **options):
        value, *ends = right = quantile(*given, **options)
        return type(right)(value, *(value + factor * (end - value) for end in ends))

    assert not set().union(*(checks(problem(), question, key=key) for key in range(6)))
    monkeypatch.setattr(results, "quantile", misplaced)
    assert set().union(*(checks(problem(), question, key=key) for key in range(6))) == {check}


def test_an_exception_or_a_warning_is_a_finding(monkeypatch):
    def fit(*_, **__):
        np.log(np.zeros(1))
        raise ims.ConvergenceError("It stopped short.")

    monkeypatch.setattr(ims, "fit", fit)
    assert checks(problem()) == {"exception", "warning"}


def test_a_problem_depends_on_its_seed_and_number_alone():
    sources = [generate(*key).source() for key in [(0, 5), (0, 6), (1, 5), (0, 5)]]
    assert sources[0] == sources[3]
    assert len(set(sources)) == 3


def test_the_program_repeats_the_fit():
    names, case = {}, replace(problem(), weights=np.arange(10.0))
    exec(audit(case, questions=[]).program, names)
    assert names["result"].llf == ims.fit(ims.Intervals(LOWER, UPPER, case.weights), method="censored").llf


def test_the_command_fails_on_a_finding(monkeypatch, capsys):
    monkeypatch.setattr(ims, "fit", refuse("divergence"))
    assert main(["--problems", "40", "--family", "norm"]) == 1
    assert "| false refusal |" in capsys.readouterr().out


def test_a_slice_of_the_audit_finds_nothing(capsys):
    assert main(["--problems", "100"]) == 0, capsys.readouterr().out


#: Problems on which the audit once found a fault: collapses and ridges of t and truncated fits, second branches of a
#: profile, overflow at the start, and shapes at the edge of floating point.
HARD = [5, 22, 24, 150, 480, 605, 811, 1165, 1692, 2386, 2922, 3097, 3435, 3552, 3762, 3797, 5054, 5570, 6006, 6491]
HARD += [8775, 10167, 10803, 11900, 13048, 13437, 13461, 13648, 14449, 15118, 15511, 17198, 17615, 17766, 18172, 19323]


@pytest.mark.parametrize("number", HARD)
def test_hard_problems_of_the_audit(number):
    assert not audit(generate(0, number), (0, number)).findings
