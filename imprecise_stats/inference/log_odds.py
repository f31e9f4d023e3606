"""A fitted distribution on the scale of the log odds of its distribution function, which keeps both tails accurate."""

import numpy as np
from scipy import special

from ..arrays import Floats
from ..families.law import Law
from ..families.standard import Standard
from ..likelihood.rows import place_ends
from ..likelihood.sample import Ends

#: A table of scores at this spacing in log odds is interpolated to about three figures, which a variance can do with.
_SPACING = 0.15
#: Each round splits a step of the table in eight, so that this many reach the resolution of floating point.
_ROUNDS = 18
#: The step of the central differences that give the scores, in the parameters' own units.
_STEP = 1e-5
#: The table starts from these values of asinh z. It is finest in the bulk of a standardised distribution.
_START = np.r_[-40, -12, -6, np.linspace(-3, 3, 121), 6, 12, 40]


def log_odds(law: Law, ends: Ends) -> Ends:
    """log(F / (1 − F)) at both ends of some intervals, for the parameters that `law` is framed round."""
    rows, local = place_ends(law, ends), law.local(law.start)
    return _at(local.standard, local.z(rows.lower)), _at(local.standard, local.z(rows.upper))


def share_of_window(x: Floats, window: Ends) -> Floats:
    """The probability below the log odds `x`, given that the value lies in a window of log odds."""
    low, high = window
    if np.isinf(low).all() and np.isinf(high).all():
        return np.asarray(special.expit(x))
    share = np.exp(special.log_expit(x) - special.log_expit(high)) * np.expm1(low - x) / np.expm1(low - high)
    return np.where(x <= low, 0.0, np.where(x >= high, 1.0, share))


def odds_in_window(share: Floats, window: Ends) -> Floats:
    """The inverse of `share_of_window`."""
    low, high = window
    if np.isinf(low).all() and np.isinf(high).all():
        return np.asarray(special.logit(share))
    rest, own = np.log1p(-share), np.log(share)
    below, above = (
        np.logaddexp(rest + special.log_expit(way * low), own + special.log_expit(way * high)) for way in (1, -1)
    )
    return np.asarray(below - above)


def scores_at(law: Law, x: Floats) -> Floats:
    """The scores of exact values at these log odds, with a first axis for the free parameters.

    They are interpolated in a table, because SciPy finds many families' quantiles by one search for each.
    """
    fitted = law.local(law.start)
    z, known = _table(fitted.standard, np.sort(x, axis=None))
    t, scores = (z + fitted.eta) / fitted.tau, []
    for step in np.diag(_STEP * law.unit(law.start)):
        ahead, behind = (
            local.standard.logpdf(local.z(t)) + np.log(local.tau)
            for local in (law.local(law.start + step), law.local(law.start - step))
        )
        # Next to an end of the support that moves, one of the two densities is 0.
        usable = np.isfinite(change := ahead - behind)
        scores.append(np.interp(x, known[usable], change[usable] / (2 * _STEP)) if usable.any() else np.zeros(x.shape))
    return np.reshape(scores, (len(scores), *x.shape))


def _table(standard: Standard, wanted: Floats) -> tuple[Floats, Floats]:
    """Standardised values and their log odds, closely spaced round each of the sorted log odds `wanted`."""
    grid, known = _START, _at(standard, np.sinh(_START))
    for _ in range(_ROUNDS):
        grid, known = _increasing(grid, known)
        coarse = np.flatnonzero((np.diff(known) > _SPACING) & (np.diff(np.searchsorted(wanted, known)) > 0))
        if not len(coarse):
            break
        added = (grid[coarse, None] + np.diff(grid)[coarse, None] * np.arange(1, 8) / 8).ravel()
        order = np.argsort(grid := np.concatenate([grid, added]))
        grid, known = grid[order], np.concatenate([known, _at(standard, np.sinh(added))])[order]
    grid, known = _increasing(grid, known)
    return np.sinh(grid[np.isfinite(known)]), known[np.isfinite(known)]


def _increasing(grid: Floats, known: Floats) -> tuple[Floats, Floats]:
    """The table without the errors of SciPy's far tails, where a distribution function can be NaN or turn back."""
    grid, known = grid[~np.isnan(known)], known[~np.isnan(known)]
    if not len(known):
        return grid, known
    middle = np.abs(known).argmin()
    below, above = np.minimum.accumulate(known[middle::-1]), np.maximum.accumulate(known[middle:])
    return grid, np.concatenate([below[:0:-1], above])


def _at(standard: Standard, z: Floats) -> Floats:
    x, finite = z.copy(), np.isfinite(z)
    if finite.any():
        x[finite] = standard.logcdf(z[finite]) - standard.logsf(z[finite])
    return x
