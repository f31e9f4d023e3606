"""A quick share of the validation commands, and proof that they notice a wrong solver."""

from dataclasses import replace

import pytest

from imprecise_stats.solvers import bisection
from imprecise_stats.studies import solvers
from validation import cross_check, guillaume_dubois


def test_guillaume_and_dubois():
    assert guillaume_dubois.main(trials=12) == 0


def test_a_wrong_bisection_fails_the_theorem(monkeypatch, capsys):
    derivative = bisection.derivative
    monkeypatch.setattr(bisection, "derivative", lambda sample, loc: derivative(sample, loc + 1e-5))
    assert guillaume_dubois.main(trials=2) == 1
    assert "FAILED Theorem 1" in capsys.readouterr().out


def test_the_solvers_agree():
    assert cross_check.main(problems=40) == 0


@pytest.mark.parametrize("claim", ["the estimates agree", "no solver beats the default"])
def test_a_wrong_default_fails_the_cross_check(monkeypatch, capsys, claim):
    solve = solvers.solve

    def wrong(problem):
        found, name = solve(problem), problem.family.free[-1]
        return replace(found, params=found.params | {name: found.params[name] * (1 + 2e-5)})

    monkeypatch.setattr(solvers, "solve", wrong)
    assert cross_check.main(problems=4) == 1
    assert f"FAILED {claim}" in capsys.readouterr().out
