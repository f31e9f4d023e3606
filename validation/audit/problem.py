"""One problem, as plain arrays, and as the program that puts it to the package."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from .densities import FAMILIES, Array, Family


@dataclass(frozen=True, eq=False)
class Problem:
    family_name: str
    method: str
    kind: str
    #: The intervals: the supports of fuzzy rows, or the focal intervals of evidential ones.
    lower: Array
    upper: Array
    weights: Array | None = None
    #: The two ends of each fuzzy row's core.
    core: tuple[Array, Array] | None = None
    #: The observation and the mass of each focal interval.
    focal: tuple[Array, Array] | None = None
    truncation: tuple[Array, Array] | None = None
    design: Array | None = None
    fixed: dict[str, float] = field(default_factory=dict)
    #: `fuzzy` and `cuts`.
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def family(self) -> Family:
        return FAMILIES[self.family_name]

    @cached_property
    def counts(self) -> Array:
        size = len(self.lower) if self.focal is None else self.focal[0][-1] + 1
        return np.ones(size) if self.weights is None else self.weights

    @property
    def without_limits(self) -> bool:
        """Whether the manual gives it no standard errors, limits or p-values of any kind."""
        line = self.design is not None and any(f"x{at}" not in self.fixed for at in range(self.design.shape[1]))
        return self.fractional or (line and self.family_name == "laplace" and self.truncation is not None)

    @property
    def fractional(self) -> bool:
        return bool((self.counts % 1).any())

    @property
    def crisp(self) -> bool:
        return self.core is None and self.focal is None

    @property
    def all_exact(self) -> bool:
        return bool((self.lower == self.upper).all())

    @property
    def columns(self) -> list[str]:
        return [] if self.design is None else [f"x{at}" for at in range(self.design.shape[1])]

    def source(self, name: str = "result") -> str:
        """Statements that fit the problem, and call the result `name`."""
        counts = "" if self.weights is None else f", weights={literal(self.weights)}"
        if self.core:
            data = f"FuzzyIntervals.trapezoidal({literal(self.lower, *self.core, self.upper)}{counts})"
        elif self.focal:
            data = f"EvidentialIntervals({literal(self.focal[0], self.lower, self.upper, self.focal[1])}{counts})"
        else:
            data = f"Intervals({literal(self.lower, self.upper)}{counts})"
        model = repr(self.family_name) + (f", fixed={self.fixed}" if self.fixed else "")
        options = "".join(f", {key}={value!r}" for key, value in self.options.items())
        if self.truncation:
            limits = (limit[0] if (limit == limit[0]).all() else limit for limit in self.truncation)
            options += f", truncation=({literal(*limits)})"
        if self.design is None:
            return f"data = ims.{data}\n{name} = ims.fit(data, {model}, method={self.method!r}{options})"
        return (
            f"data = ims.{data}\nexog = pd.DataFrame({literal(self.design)}, columns={self.columns})\n"
            f"{name} = ims.ImpreciseRegression(data, exog, {model}).fit(method={self.method!r}{options})"
        )


def literal(*arrays: Any) -> str:
    return ", ".join(repr(np.asarray(values).tolist()) for values in arrays)
