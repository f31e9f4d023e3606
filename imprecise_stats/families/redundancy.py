"""Whether a generic family has more free parameters than its laws need, as SciPy's loguniform has."""

import numpy as np

from ..arrays import Floats
from .family import Family
from .generic_law import GenericLaw
from .shapes import shapes_of, trial_shapes

_LEVELS = np.linspace(0.04, 0.96, 24)
_STEP = 1e-5


def redundant(family: Family) -> list[str]:
    """The free parameters that can move together and leave the law as it is, at every one of several mild shapes."""
    if len(family.free) < 2 or not family.scipy.shapes or any(shape.whole for shape in shapes_of(family.scipy)):
        return []
    trials = trial_shapes(family.scipy, family.fixed)
    names: list[str] = []
    for shapes in trials[np.argsort(np.abs(trials - 1.5).sum(axis=1), kind="stable")[:12]]:
        guess = {**dict(zip(family.names, (*shapes, 0.0, 1.0), strict=True)), **family.fixed}
        if not np.isfinite(slopes := _slopes(GenericLaw(family, guess))).all():
            return []
        _, sizes, axes = np.linalg.svd(slopes)
        if sizes[-1] > 1e-8 * sizes[0]:
            return []
        names = names or [name for name, share in zip(family.free, axes[-1], strict=True) if abs(share) > 1e-3]
    return names


def _slopes(law: GenericLaw) -> Floats:
    """The derivatives of the distribution function across the bulk of the law, a column for each free parameter."""
    t = law.standard(law.start).survey.quantiles(_LEVELS)

    def cdf(theta: Floats) -> Floats:
        local = law.local(theta)
        return local.standard.cdf(local.z(t))

    return np.column_stack([cdf(law.start + step) - cdf(law.start - step) for step in _STEP * np.eye(len(law.start))])
