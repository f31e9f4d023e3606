"""What can be said of a regression's lines without an error distribution."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..data.intervals import Intervals
from ..errors import NoEstimateError
from ..estimation.lines import Lines
from .prediction import labelled
from .regression import design_of


@dataclass(frozen=True, eq=False, repr=False)
class LineSet(ABC):
    """A set of lines. For a positive family they are lines in log y, and predictions are taken back to y."""

    model: Any
    _lines: Lines

    @cached_property
    def coef(self) -> Intervals:
        """The range of each coefficient, in the order of the design. Not every combination of them is in the set."""
        return Intervals(*self._range(np.eye(len(self.model.exog_names))))

    def predict(self, exog: Any = None) -> Intervals:
        """The range of the lines at each row of `exog`, by default those of the model."""
        with np.errstate(over="ignore"):
            return Intervals(*self._lines.axis.backward(self._range(design_of(self.model, exog)[0])))

    def to_frame(self) -> pd.DataFrame:
        """`coef`, with the coefficients' names."""
        return self.coef.to_frame().set_axis(self.model.exog_names)

    def __repr__(self) -> str:
        return f"{type(self).__name__}\n{self.to_frame()}"

    @abstractmethod
    def _range(self, rows: Floats) -> Floats: ...


@dataclass(frozen=True, eq=False, repr=False)
class ConsistentModels(LineSet):
    """The lines that pass through every interval."""

    _inside: Floats

    @cached_property
    def sharpened(self) -> Intervals:
        """Each response, narrowed to the values that these lines take there. A row of weight 0 binds nothing."""
        found, sample, counted = self.predict(), self._lines.problem.sample, self.model.endog.weights > 0
        ends = np.array([found.lower, found.upper])
        ends[:, counted] = ends[:, counted].clip(sample.lower, sample.upper)
        return Intervals(ends[0], ends[1], self.model.endog.weights if self.model.endog.weighted else None)

    def _range(self, rows: Floats) -> Floats:
        return self._lines.consistent_range(self._inside, rows)


class LeastSquaresRange(LineSet):
    """The least-squares lines of all the values that the intervals allow."""

    @cached_property
    def fitted(self) -> Intervals:
        """The range of each row's fitted value."""
        return self.predict()

    def _range(self, rows: Floats) -> Floats:
        return self._lines.least_squares_range(rows)


@dataclass(frozen=True, eq=False, repr=False)
class ConstraintFit:
    """The line whose least membership in the responses is highest.

    Attributes
    ----------
    consistency : float
        That least membership. It is 0 if no line passes through all the supports, and then there are no `params`.
    """

    model: Any
    consistency: float
    _coefficients: Floats | None

    @property
    def params(self) -> pd.Series:
        """The free coefficients."""
        return pd.Series(self._line, self.model.exog_names).drop(list(self.model.family.fixed), errors="ignore")

    def predict(self, exog: Any = None) -> Any:
        """The line at each row of `exog`, by default those of the model, in the units of the response."""
        design, index = design_of(self.model, exog)
        with np.errstate(over="ignore"):
            return labelled(self.model.family.tuned.axis.backward(design @ self._line), index)

    @property
    def _line(self) -> Floats:
        if self._coefficients is None:
            raise NoEstimateError(
                "No line passes through the support of every response, so all lines have consistency 0. "
                "Use `fit`, which allows for errors about the line.",
                cause="inconsistent",
            )
        return self._coefficients

    def __repr__(self) -> str:
        values = {"consistency": self.consistency, **({} if self._coefficients is None else self.params)}
        return f"ConstraintFit({', '.join(f'{name}={value:.6g}' for name, value in values.items())})"
