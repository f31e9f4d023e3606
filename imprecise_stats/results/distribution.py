"""The results of fitting a distribution."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from ..errors import check_choice
from ..inference import quantities
from ..inference.goodness import GoodnessOfFit, goodness_of_fit
from ..inference.limits import Limits
from .base import Results
from .possibility import Possibility


class DistributionResults(Results):
    """A fitted distribution.

    Examples
    --------
    >>> import imprecise_stats as ims
    >>> data = ims.Intervals.from_bins([0, 10, 20, 40, None], [9, 21, 14, 6])
    >>> result = ims.fit(data, "lognorm", method="censored")
    >>> median = result.quantile(0.5)
    >>> median.lower < result.dist.median() < median.upper
    np.True_
    """

    @cached_property
    def dist(self) -> Any:
        """The frozen SciPy distribution, with every parameter in `dist.kwds`."""
        return self.family.freeze(self.estimate.params)

    def quantile(self, q: float, alpha: float = 0.05, *, side: str = "both", limits: str = "auto") -> Limits:
        """The `q` quantile with limits, as in `conf_int`. `side="upper"` or `"lower"` gives one, at level `alpha`."""
        return self._limits(lambda law: quantities.quantile(law, q), alpha, limits, side)

    def mean(self, alpha: float = 0.05, *, side: str = "both", limits: str = "auto") -> Limits:
        """The mean with limits, as in `quantile`."""
        return self._limits(quantities.mean, alpha, limits, side)

    def exceedance(self, x: float, alpha: float = 0.05, *, side: str = "both", limits: str = "auto") -> Limits:
        """The probability of a value above `x`, with limits, as in `quantile`."""
        return self._limits(lambda law: quantities.exceedance(law, x), alpha, limits, side)

    def possibility(self, name: str | None = None, *, quantile: float | None = None) -> Possibility:
        """The relative profile likelihood of a parameter, or of a quantile, as a possibility distribution."""
        if (name is None) == (quantile is None):
            raise TypeError(
                "Give either a parameter's name or a quantile, as possibility('scale') or possibility(quantile=0.95)."
            )
        if quantile is None:
            return super().possibility(str(name))
        return self._possibility(f"{quantile:g} quantile", lambda law: quantities.quantile(law, quantile))

    def gof(self) -> GoodnessOfFit:
        """Test whether the data could have come from the family.

        A censored fit to intervals has the G-test if they form a well-filled table, and otherwise a smooth score test.
        Other fits have the band test, which assumes nothing about the coarsening. Where no test applies the p-value is
        NaN, and its `reason` says why.
        """
        return self._gof

    @cached_property
    def _gof(self) -> GoodnessOfFit:
        return goodness_of_fit(self.data, self.family, self.estimate)

    def plot(
        self,
        kind: str = "cdf",
        ax: Any = None,
        *,
        name: str | None = None,
        log: bool | None = None,
        xlabel: str = "Value",
    ) -> Any:
        """Draw the fit on `ax`, and return that. To draw several fits together, use `plot_fits`.

        Parameters
        ----------
        kind : {"cdf", "density", "probability", "profile"}
            The distribution function over the band that the data allow; the density over a histogram; the probability
            plot; or the lower and upper likelihood along one parameter.
        ax : matplotlib.axes.Axes, optional
        name : str, optional
            The parameter of a profile. By default it is the first free one.
        log, xlabel : optional
            As in `plot_data`.
        """
        from ..plots.fits import KINDS, plot_fits
        from ..plots.likelihood import plot_profile

        check_choice("kind", kind, *KINDS, "profile")
        if kind == "profile":
            return plot_profile(self.estimate, self.problem, name or self.family.free[0], ax)
        if name is not None:
            raise ValueError("`name` is the parameter of a profile; give kind='profile' with it.")
        return plot_fits(self, kind, ax, log=log, xlabel=xlabel)
