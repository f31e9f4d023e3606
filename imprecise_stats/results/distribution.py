"""The results of fitting a distribution."""

from __future__ import annotations

from functools import cached_property, partial
from typing import Any

from numpy.typing import ArrayLike

from ..errors import check_choice
from ..inference import quantities
from ..inference.goodness import GoodnessOfFit, goodness_of_fit
from ..inference.limits import Limits
from ..inference.withheld import few_detects_caveat, too_few_detects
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

    @property
    def caveats(self) -> list[str]:
        """What a reader of the limits has to know of these data."""
        return [*super().caveats, *filter(None, [few_detects_caveat(self.problem)])]

    def quantile(self, q: ArrayLike, alpha: float = 0.05, *, side: str = "both", limits: str = "auto") -> Limits:
        """A quantile, with confidence limits.

        Parameters
        ----------
        q : float or array_like
            The probability below it. Given several, the result holds arrays.
        alpha : float
            The error rate, which two limits share.
        side : {"both", "upper", "lower"}
            Two-sided limits, or one limit that takes the whole of `alpha`.
        limits : str
            The test to invert, as in `conf_int`.
        """
        withheld = too_few_detects(self.problem, False)
        return self._each(
            q, "q", lambda at: self._limits(partial(quantities.quantile, q=at), alpha, limits, side, withheld)
        )

    def mean(self, alpha: float = 0.05, *, side: str = "both", limits: str = "auto") -> Limits:
        """The mean, with confidence limits.

        Parameters
        ----------
        alpha, side, limits
            As in `quantile`.
        """
        return self._limits(quantities.mean, alpha, limits, side, too_few_detects(self.problem, True))

    def exceedance(self, x: ArrayLike, alpha: float = 0.05, *, side: str = "both", limits: str = "auto") -> Limits:
        """The probability of a value above `x`, with confidence limits.

        Parameters
        ----------
        x : float or array_like
            Given several, the result holds arrays: a survival curve with pointwise limits.
        alpha, side, limits
            As in `quantile`.
        """
        withheld = too_few_detects(self.problem, False)
        return self._each(
            x, "x", lambda at: self._limits(partial(quantities.exceedance, x=at), alpha, limits, side, withheld)
        )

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
