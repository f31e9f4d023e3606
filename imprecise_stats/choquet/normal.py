"""The Choquet-integral generalisations of the multivariate normal distribution."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, frozen
from ..measures.capacity import Capacity
from ..measures.integral import Integral, along_last_axis, as_points, refuse
from ..measures.level_dependent import LevelDependentCapacity
from ..measures.subsets import sums_by_element
from ..seeds import as_generator
from . import arguments, boxes
from .estimation import estimate
from .lattice import Lattice
from .sampling import Sampler

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .results import ChoquetResults


class ChoquetNormal:
    """The density exp(−CI(z²)/2) / K, where CI is the Choquet integral, z = Lᵀ(x − mean) and precision = L Lᵀ.

    Parameters
    ----------
    mean : array_like
        The centre, of at most 18 variables.
    capacity : Capacity or LevelDependentCapacity
        Its singletons must be positive; for a level-dependent one, those at the highest levels.
    precision : array_like, optional
        A positive definite matrix; the identity by default. The law depends on the order of the variables through it.

    Examples
    --------
    An additive capacity gives independent normal variables, with its weights as their precisions.

    >>> ChoquetNormal([0, 0], Capacity.from_weights([1, 4])).cov
    array([[1.  , 0.  ],
           [0.  , 0.25]])
    >>> law = ChoquetNormal([0, 0], Capacity([0, 0.3, 0.6, 1]))
    >>> round(law.log_normalizer, 6)
    2.656212
    >>> law.rvs(1000, rng=0).shape
    (1000, 2)
    """

    def __init__(
        self, mean: ArrayLike, capacity: Capacity | LevelDependentCapacity, precision: ArrayLike | None = None
    ) -> None:
        self._integral: Integral = arguments.as_integral(capacity)
        self._capacity = capacity
        self._mean: Floats = frozen(arguments.as_mean(mean, capacity.labels))
        self._precision, self._root = arguments.as_precision(precision, capacity.labels)
        self._lattice = Lattice(self._integral)

    @classmethod
    def fit(
        cls,
        x: ArrayLike,
        *,
        upper: ArrayLike | None = None,
        method: str | None = None,
        mean: ArrayLike | None = None,
        precision: ArrayLike | str | None = None,
        order: int | None = None,
    ) -> ChoquetResults:
        """Maximum likelihood for a monotone capacity, and for the mean unless it is given.

        Parameters
        ----------
        x : array_like
            n × d observations. A DataFrame's columns name the variables.
        upper : array_like, optional
            Makes each row a box from `x` to `upper`. A missing or infinite bound is an open end.
        method : {"robust", "optimistic"}, optional
            For boxes: maximise the likelihood at their worst or at their best points.
        mean : array_like, optional
            The mean, if it is known.
        precision : array_like or "estimate", optional
            The identity by default. An estimated one has determinant 1, and the capacity carries the scale.
        order : int, optional
            The size of the largest sets with a Möbius coefficient: 1 is additive, 2 is 2-additive. By default d.

        Examples
        --------
        >>> x = ChoquetNormal([0, 0], Capacity([0, 1, 1, 1.2])).rvs(2000, rng=0)
        >>> result = ChoquetNormal.fit(x)
        >>> result.test_additivity().pvalue < 0.001
        True
        """
        from .results import ChoquetResults

        problem = arguments.as_problem(x, upper, method, mean, precision, order)
        found = estimate(problem)
        fitted = None if precision is None else found.root @ found.root.T
        return ChoquetResults(problem, cls(found.mean, Capacity(found.values, problem.labels), fitted), found.llf)

    @property
    def mean(self) -> Floats:
        """The mean, which is also the mode."""
        return self._mean

    @property
    def capacity(self) -> Capacity | LevelDependentCapacity:
        """The capacity of the Choquet integral."""
        return self._capacity

    @property
    def precision(self) -> Floats:
        """The precision matrix. It is the inverse of `cov` only for the counting measure."""
        return self._precision

    @property
    def dim(self) -> int:
        """The number of variables."""
        return len(self._mean)

    @property
    def log_normalizer(self) -> float:
        """log K, the precision included."""
        return self._log_constant - float(np.log(np.diag(self._root)).sum())

    @property
    def cov(self) -> Floats:
        """The covariance matrix. The coordinates of z are uncorrelated; only their magnitudes are dependent."""
        variances = self._moments[0]
        inverse = np.linalg.inv(self._root)
        return np.asarray(inverse.T * variances @ inverse)

    def entropy(self) -> float:
        """The differential entropy, in nats."""
        return self.log_normalizer + self._moments[1] / 2

    def logpdf(self, x: ArrayLike) -> Any:
        """The log density of the points along the last axis. One point gives a float."""
        points, mixed = as_points(x, "x", self._capacity.labels), not np.array_equal(self._root, np.eye(self.dim))

        def integral(columns: Floats) -> Floats:
            columns -= self._mean[:, None]
            return self._integral(np.square(self._root.T @ columns if mixed else columns))

        densities = along_last_axis(integral, points)
        if (undefined := np.isnan(densities)).any():
            refuse(np.isnan(points), points, "x", "give a number, or bounds to `loglik_bounds`")
            densities[undefined] = np.inf
        return densities / -2 - self.log_normalizer

    def pdf(self, x: ArrayLike) -> Any:
        """The density of the points along the last axis."""
        return np.exp(self.logpdf(x))

    def rvs(self, size: int | tuple[int, ...] | None = None, *, rng: Any = None) -> Floats:
        """Independent draws, of shape (*size, d)."""
        shape = arguments.as_shape(size)
        z = self._sampler.draw(int(np.prod(shape)), as_generator(rng))
        return np.asarray(self._mean + z @ np.linalg.inv(self._root)).reshape(*shape, self.dim)

    def loglik_bounds(self, lower: ArrayLike, upper: ArrayLike, *, outer: bool = False) -> tuple[float, float]:
        """The least and greatest log-likelihood of n points, each in its row of the n × d boxes.

        They are exact if the precision is diagonal or the capacity submodular. Otherwise they are outer bounds,
        which `outer` asks for in any case, as they are much quicker.

        >>> lowest, highest = ChoquetNormal([0, 0], Capacity([0, 1, 1, 1])).loglik_bounds([[-1, 1]], [[3, 2]])
        >>> round(highest - lowest, 6)
        4.0
        """
        low, high = (ends - self._mean for ends in boxes.as_boxes(lower, upper, "lower", self._capacity.labels))
        mixed = np.tril(self._root, -1).any()
        convex = mixed and not outer and isinstance(self._capacity, Capacity) and self._capacity.is_submodular()
        least, greatest = (boxes.convex_range if convex else boxes.outer_range)(self._integral, self._root, low, high)
        constant = len(low) * self.log_normalizer
        return float(-greatest / 2 - constant), float(-least / 2 - constant)

    def plot(self, ax: Axes | None = None, *, levels: ArrayLike = (0.5, 0.8, 0.95), data: Any = None) -> Axes:
        """In two dimensions, the contours that enclose the probabilities `levels`, over any points in `data`."""
        from ..plots.contours import plot_contours

        points = None if data is None else as_points(data, "data", self._capacity.labels).reshape(-1, self.dim)
        return plot_contours(self, self._capacity.labels, levels, points, points, ax)

    def __repr__(self) -> str:
        plain = np.array_equal(self._precision, np.eye(self.dim))
        precision = "" if plain else f", precision={np.array2string(self._precision, precision=4, threshold=16)}"
        return f"ChoquetNormal(mean={np.array2string(self._mean, precision=4)}, {self._capacity}{precision})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._mean, self._capacity, self._precision)

    @cached_property
    def _log_constant(self) -> float:
        return self._lattice.log_constant()

    @cached_property
    def _moments(self) -> tuple[Floats, float]:
        """The means of z² and of CI(z²). A lattice of their own lets its large tables go afterwards."""
        lattice = Lattice(self._integral)
        gaps = lattice.gaps_by_stretch()
        return sums_by_element(gaps.sum(axis=1)), float(np.sum(gaps * lattice.values))

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler(self._lattice)
