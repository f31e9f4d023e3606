"""The steps of a twofold dilution series, from the rounded labels that laboratories give them."""

import numpy as np

from ..arrays import Floats, Mask

#: How far a label may lie from its step: 0.03 and 0.13 are each 4% from a power of two.
ROUNDING = 0.045
#: The same for the marks of a gradient strip, which have two figures, or one from 0.006 down.
STRIP_ROUNDING = 0.025
#: From here up, labels are written in full, so 500 is no name for 512.
IN_FULL = 0.25


def steps(labels: Floats) -> tuple[Floats, Mask]:
    """The step that each positive label names, and which labels are a strip's half steps, which go up to the next.

    >>> steps(np.array([0.03, 0.06, 0.38, 500]))[0].tolist()
    [0.03125, 0.0625, 0.5, 500.0]
    """
    written, label = np.unique(labels, return_inverse=True)
    with np.errstate(all="ignore"):
        powers = _nearest(written, 1)
        # Some panels cut 0.0078 short instead of rounding it.
        is_power = _near(written, powers, np.where(powers < IN_FULL, ROUNDING, 0)) | (written == 0.007)
        if (series := _other_series(written, is_power)) is not None:
            return series[label], np.zeros(len(labels), bool)
        marks = _nearest(written, 0.75)
        half = _near(written, marks, np.where(marks < 2 * IN_FULL, STRIP_ROUNDING, 0))
        return np.select([is_power, half], [powers, marks / 0.75], written)[label], half[label]


def _other_series(written: Floats, is_power: Mask) -> Floats | None:
    """The steps down from the highest label, if the labels are one twofold series that is not the powers of two."""
    if is_power.all() or not _near(written, series := _nearest(written, written[-1]), ROUNDING).all():
        return None
    # In 4, 16, 500 the last is a screening concentration, although 500 / 32 is nearly 16. In 32, 62.5 it is not.
    neighbours = (series[1:] <= 2 * series[:-1]) & (is_power[1:] != is_power[:-1])
    apart = is_power.any() and not neighbours.any() and (series == written)[~is_power].all()
    return None if apart else series


def _nearest(labels: Floats, start: float) -> Floats:
    return np.asarray(start * np.exp2(np.rint(np.log2(labels) - np.log2(start))))


def _near(labels: Floats, steps: Floats, share: Floats | float) -> Mask:
    return np.asarray(np.abs(labels / steps - 1) <= share)
