"""Calls to the package. Each is run from its source, so that the program printed for a problem is what was judged."""

import warnings
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .coordinates import State
from .criterion import Criterion
from .densities import Array
from .problem import Problem

PREAMBLE = "import pickle\nfrom math import inf\n\nimport pandas as pd\n\nimport imprecise_stats as ims\n"


class Finding(NamedTuple):
    check: str
    figures: str


class PackageError(Exception):
    """The package raised something that it should not have. The original is the `__cause__`."""


class Session:
    def __init__(self) -> None:
        self.names: dict[str, Any] = {}
        self.lines, self.warned, self.tally = [PREAMBLE], [], Counter()
        exec(PREAMBLE, self.names)

    def ask(self, expression: str) -> Any:
        self.lines.append(f"print({expression})")
        self._run(f"answer = {expression}", expression, ())
        return self.names["answer"]

    def fit(self, problem: Problem, name: str = "result") -> Any:
        """The result, or the refusal."""
        self.lines.append(problem.source(name))
        return self._run(self.lines[-1], "the fit", self.names["ims"].NoEstimateError) or self.names[name]

    def _run(self, source: str, label: str, expected: Any) -> Exception | None:
        # These are NumPy's defaults, which the oracles switch off for themselves.
        with warnings.catch_warnings(record=True) as caught, np.errstate(all="warn", under="ignore"):
            warnings.simplefilter("always")
            try:
                exec(source, self.names)
            except expected as refusal:
                return refusal
            except Exception as error:
                raise PackageError(f"{label} raised {type(error).__name__}: {str(error)[:120]}") from error
            finally:
                self.warned += [Finding("warning", f"{label}: {warning.message}") for warning in caught[:1]]
        return None


@dataclass(eq=False)
class Fitted:
    """A result, with the oracles' view of it."""

    session: Session
    criterion: Criterion
    result: Any

    @property
    def problem(self) -> Problem:
        return self.criterion.problem

    @cached_property
    def params(self) -> dict[str, float]:
        return self.session.ask("result.params").to_dict()

    @cached_property
    def state(self) -> State:
        return self.criterion.coordinates.state_of(self.params)

    @cached_property
    def point(self) -> Array:
        return self.criterion.coordinates.point(self.state)

    @cached_property
    def value(self) -> float:
        return float(self.criterion.value(self.state)[0])

    @cached_property
    def allowance(self) -> float:
        return self.criterion.allowance(self.state)

    @cached_property
    def width(self) -> float:
        return self.criterion.family.width(*self.state.form).item()

    @property
    def box(self) -> tuple[Array, Array]:
        """The search's bounds, moved out if need be to hold the estimate well inside."""
        low, high = self.criterion.coordinates.box
        return np.minimum(low, self.point - 4), np.maximum(high, self.point + 4)
