"""The audit of one problem: its fit or refusal, and a random few of the questions."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from . import answers, fits, invariance, limits
from .criterion import Criterion
from .problem import Problem
from .session import Finding, Fitted, PackageError, Session

Question = Callable[[Fitted, Generator], Iterator[Finding]]

#: Each question, with the share of the fits that it is put to. The costly ones have small shares.
QUESTIONS: dict[str, tuple[Question, float]] = {
    "figures": (answers.ask_figures, 0.5),
    "dist": (answers.ask_dist, 0.2),
    "selection": (answers.ask_selection, 0.4),
    "bse": (answers.ask_bse, 0.5),
    "gof": (answers.ask_gof, 0.12),
    "summary": (answers.ask_summary, 0.05),
    "pickle": (answers.ask_pickle, 0.05),
    "bootstrap": (answers.ask_bootstrap, 0.04),
    "pvalues": (answers.ask_pvalues, 0.15),
    "prediction": (answers.ask_prediction, 0.4),
    "plateau": (fits.ask_plateau, 1.0),
    "default limits": (limits.ask_default, 0.35),
    "profile limits": (limits.ask_profile, 0.3),
    "other limits": (limits.ask_named, 0.12),
    "possibility": (limits.ask_possibility, 0.04),
    "units": (invariance.ask_units, 0.05),
    "layout": (invariance.ask_layout, 0.05),
}


class Report(NamedTuple):
    findings: list[Finding]
    #: How the fit ended, and the questions that were put.
    tally: Counter[str]
    #: A program that makes the same calls.
    program: str


@np.errstate(all="ignore")
def audit(problem: Problem, key: tuple[int, ...] = (0,), questions: list[str] | None = None) -> Report:
    """Judge the package on one problem. `key` seeds the choice of the questions, unless they are named."""
    session, criterion = Session(), Criterion(problem)
    findings = _guarded(_judge(session, criterion))
    # The answers of a wrong fit would only repeat its fault.
    if not findings and "result" in session.names:
        fitted = Fitted(session, criterion, session.names["result"])
        for name, (question, share) in QUESTIONS.items():
            # Each question has a stream of its own, so that adding one changes no other.
            rng = np.random.default_rng([*key, zlib.crc32(name.encode())])
            if (rng.random() < share) if questions is None else (name in questions):
                before = len(session.lines)
                findings += _guarded(question(fitted, rng))
                session.tally[f"question: {name}"] += len(session.lines) > before
    return Report(findings + session.warned, session.tally, "\n".join(dict.fromkeys(session.lines)))


def _judge(session: Session, criterion: Criterion) -> Iterator[Finding]:
    result = session.fit(criterion.problem)
    if isinstance(result, Exception):
        session.tally[f"refused: {result.cause or 'no cause'}"] += 1
        yield from fits.judge_refusal(criterion, result)
    else:
        session.tally["fitted"] += 1
        yield from fits.judge_fit(Fitted(session, criterion, result))


def _guarded(findings: Iterator[Finding]) -> list[Finding]:
    try:
        return list(findings)
    except PackageError as error:
        return [Finding("exception", " ".join(str(error).split()))]
