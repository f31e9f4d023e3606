"""The law that suits a family."""

from ..arrays import Floats
from .family import Family
from .generic_law import GenericLaw
from .law import Law, Params
from .tuned_law import TunedLaw


def frame(family: Family, guess: Params, whitening: Floats | None = None) -> Law:
    return TunedLaw(family, guess, whitening) if family.tuned else GenericLaw(family, guess)
