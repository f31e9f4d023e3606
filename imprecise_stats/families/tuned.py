"""The table of tuned families.

Each is a standard law for z = (t − μ) / σ, where t is y on the family's axis. An entry says which of SciPy's
parameters play those parts. The conformance tests cover whatever is listed here.
"""

from dataclasses import dataclass

from .axes import LINEAR, LOG, LOGIT, Axis
from .location_scale import GumbelLeft, GumbelRight, Laplace, Logistic, Normal
from .shaped import LogGamma, LogitBeta, Student
from .standard import Analytic


@dataclass(frozen=True)
class Tuned:
    standard: type[Analytic]
    axis: Axis = LINEAR
    #: The parameter that is μ on the linear axis, or exp μ on the logarithmic one. Without one, μ = 0.
    location: str | None = "loc"
    #: The parameter that is σ to the power `power`. Without one, σ = 1.
    spread: str | None = "scale"
    power: int = 1
    shapes: tuple[str, ...] = ()
    #: μ exceeds what `location` gives by this multiple of the logarithm of the first shape.
    drift: float = 0.0
    #: For each end of the support, the parameter that makes the density there infinite below 1, and 0 above.
    poles: tuple[str | None, str | None] = (None, None)

    @property
    def names(self) -> tuple[str, ...]:
        """SciPy's parameters, in its order."""
        return (*self.shapes, *([self.spread] if self.spread and self.spread != "scale" else []), "loc", "scale")

    @property
    def anchors(self) -> dict[str, float]:
        """The parameters that place the axis itself, and so have to be held, with their defaults."""
        return {
            name: value for name, value in [("loc", 0.0), ("scale", 1.0)] if name not in (self.location, self.spread)
        }


TUNED = {
    "norm": Tuned(Normal),
    "logistic": Tuned(Logistic),
    "laplace": Tuned(Laplace),
    "gumbel_r": Tuned(GumbelRight),
    "gumbel_l": Tuned(GumbelLeft),
    "t": Tuned(Student, shapes=("df",)),
    "expon": Tuned(GumbelLeft, LOG, "scale", None),
    "lognorm": Tuned(Normal, LOG, "scale", "s"),
    "weibull_min": Tuned(GumbelLeft, LOG, "scale", "c", power=-1, poles=("c", None)),
    "fisk": Tuned(Logistic, LOG, "scale", "c", power=-1, poles=("c", None)),
    "gamma": Tuned(LogGamma, LOG, "scale", None, shapes=("a",), drift=1.0, poles=("a", None)),
    "beta": Tuned(LogitBeta, LOGIT, None, None, shapes=("a", "b"), poles=("a", "b")),
}
