"""A family as the user names it, with the parameters that are held."""

import difflib
import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

import numpy as np

from .axes import LINEAR
from .shapes import constant_ends, shapes_of, trial_shapes
from .tuned import TUNED, Tuned


@dataclass(frozen=True)
class Family:
    """Build it with `Family.of`, or `Family.regression` for a linear predictor in place of the location."""

    name: str
    #: Every parameter, in SciPy's order.
    names: tuple[str, ...]
    fixed: Mapping[str, float]
    #: The limits of y that no free parameter can move.
    limits: tuple[float, float]
    #: The table entry, when the held parameters allow its use.
    tuned: Tuned | None
    #: The SciPy object. A tuned family given by name does without, so that `scipy.stats` need not load.
    source: Any = None
    #: The coefficients' names, in a regression.
    predictors: tuple[str, ...] = ()

    @classmethod
    def of(cls, family: Any, fixed: Mapping[str, float | None] | None = None) -> Self:
        source = None if isinstance(family, str) and family in TUNED else _scipy_family(family)
        name = family if source is None else _name(source)
        tuned = TUNED.get(name) if source is None or _is_scipys_own(source) else None
        if tuned:
            held = _held(name, tuned.names, tuned.anchors, fixed)
            if tuned.anchors.keys() <= held.keys():
                _check_positive(held, [name for name in tuned.names if name != "loc"])
                origin, unit = (
                    held[anchor] if anchor in tuned.anchors else x for anchor, x in [("loc", 0), ("scale", 1)]
                )
                low, high = (origin + unit * end for end in tuned.axis.support)
                return cls(name, tuned.names, held, (low, high), tuned, source)
        with warnings.catch_warnings(action="ignore"):
            return cls._generic(name, source or _scipy_family(name), fixed)

    @classmethod
    def _generic(cls, name: str, law: Any, fixed: Mapping[str, float | None] | None) -> Self:
        names = (*(shape.name for shape in shapes_of(law)), "loc", "scale")
        every = trial_shapes(law, {})
        kept = sum(map(math.isfinite, constant_ends(law, every))) if len(every) else 0
        # Without shapes, a bounded family has nothing to fit but its two ends.
        defaults = dict([("loc", 0.0), ("scale", 1.0)][: 0 if kept == 2 and not law.shapes else kept])
        held = _held(name, names, defaults, fixed)
        _check_positive(held, ["scale"])
        allowed = trial_shapes(law, held)
        if not len(allowed):
            raise ValueError(f"No valid shapes of {name} were found with fixed={held}; hold each at a value it allows.")
        low, high = (
            held["loc"] + end * held.get("scale", 1)
            if "loc" in held and (end == 0 or "scale" in held)
            else side * math.inf
            for end, side in zip(constant_ends(law, allowed), (-1, 1), strict=True)
        )
        return cls(name, names, held, (low, high), None, law)

    @classmethod
    def regression(
        cls, family: Any, predictors: Sequence[str], fixed: Mapping[str, float | None] | None = None
    ) -> Self:
        base = cls.of(family)
        if not base.tuned or not base.tuned.location or base.tuned.drift:
            usable = ", ".join(name for name, entry in TUNED.items() if entry.location and not entry.drift)
            raise ValueError(f"Regression needs a location-scale family, on y or log y, and not {base.name}: {usable}.")
        others = (*(["sigma"] if base.tuned.spread else []), *base.tuned.shapes)
        names = (*predictors, *others)
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise ValueError(f"Two parameters are named {twice!r}; rename that column.")
        held = _held("this regression", names, {}, fixed)
        _check_positive(held, others)
        return replace(base, names=names, fixed=held, predictors=tuple(predictors))

    @property
    def free(self) -> tuple[str, ...]:
        return tuple(name for name in self.names if name not in self.fixed)

    @property
    def held(self) -> str:
        """The held parameters in words, such as "df=4, loc=0"."""
        return ", ".join(f"{name}={value:g}" for name, value in self.fixed.items())

    @property
    def scipy(self) -> Any:
        return self.source or _scipy_family(self.name)

    @property
    def spread(self) -> str | None:
        """The parameter that stretches the family on its axis."""
        return "scale" if not self.tuned else self.tuned.spread and ("sigma" if self.predictors else self.tuned.spread)

    @property
    def locations(self) -> tuple[str, ...]:
        """The parameters that move the family along its axis."""
        name = self.tuned.location if self.tuned else "loc"
        return self.predictors or ((name,) if name else ())

    def holding(self, values: Mapping[str, float]) -> Self:
        """The same family with more parameters held."""
        if self.tuned:
            return replace(self, fixed={**self.fixed, **values})
        return self.of(self.source, {**dict.fromkeys(self.free), **self.fixed, **values})

    def complete(self, params: Mapping[str, float]) -> dict[str, float]:
        """Every parameter's value, from a user's values for the free ones."""
        given = dict(params)
        if missing := [name for name in self.free if name not in given]:
            raise ValueError(f"`params` lacks {', '.join(missing)}; {self.name} needs {', '.join(self.free)}.")
        values = _held(self.name, self.names, self.fixed, given)
        if moved := [name for name, value in self.fixed.items() if values.get(name) != value]:
            raise ValueError(
                f"{moved[0]} is held at {self.fixed[moved[0]]:g}; change `fixed` to give it another value."
            )
        _check_positive(
            values, [n for n in self.names if n not in ("loc", *self.predictors)] if self.tuned else ["scale"]
        )
        if not self.tuned and np.isnan(self.scipy.support(**values)[0]):
            raise ValueError(f"The shapes in {values} are not valid for {self.name}; see SciPy's page on it.")
        return values

    def freeze(self, params: Mapping[str, float], design: Any = None) -> Any:
        """The frozen SciPy distribution; in a regression, one with parameters for each row of `design`."""
        if not self.predictors or not self.tuned:
            return self.scipy(**{name: params[name] for name in self.names})
        centre, tuned = design @ [params[name] for name in self.predictors], self.tuned
        keywords = {str(tuned.location): centre if tuned.axis is LINEAR else np.exp(centre)}
        if tuned.spread:
            keywords[tuned.spread] = params["sigma"] ** tuned.power
        return self.scipy(**keywords, **{name: params[name] for name in tuned.shapes})


def _scipy_family(family: Any) -> Any:
    from scipy import stats

    law = getattr(stats, family, None) if isinstance(family, str) else family
    if isinstance(law, stats.rv_continuous):
        return law
    if isinstance(law, stats.rv_discrete):
        raise ValueError(f"{law.name} is discrete; give a continuous family.")
    if isinstance(family, str):
        known = [name for name in dir(stats) if isinstance(getattr(stats, name), stats.rv_continuous)]
        close = ", ".join(difflib.get_close_matches(family.lower(), known, cutoff=0.5) or TUNED)
        raise ValueError(f"scipy.stats has no continuous family {family!r}; did you mean one of {close}?")
    raise TypeError(
        f"`family` is {family!r}; give a name such as 'gamma' or an instance of scipy.stats.rv_continuous, "
        "not frozen, and hold parameters with `fixed`."
    )


def _name(law: Any) -> str:
    return type(law).__name__ if law.name in (None, "Distribution") else str(law.name)


def _is_scipys_own(law: Any) -> bool:
    from scipy import stats

    return type(law) is type(getattr(stats, _name(law), None))


def _held(
    family: str, names: Sequence[str], defaults: Mapping[str, float], fixed: Mapping[str, float | None] | None
) -> dict[str, float]:
    if not isinstance(fixed, Mapping | None):
        raise TypeError(f"`fixed` is {fixed!r}; give a dict from parameter names to values.")
    values = {**defaults, **(fixed or {})}
    for name, value in values.items():
        if name not in names:
            raise ValueError(f"There is no parameter {name!r} in {family}; its parameters are {', '.join(names)}.")
        if value is not None and not (isinstance(value, Real) and math.isfinite(value)):
            raise ValueError(f"{name} is given as {value!r}; give a finite number.")
    return {name: float(value) for name in names if (value := values.get(name)) is not None}


def _check_positive(values: Mapping[str, float], names: Sequence[str]) -> None:
    for name in names:
        if values.get(name, 1) <= 0:
            raise ValueError(f"{name} is given as {values[name]:g}; it must be positive.")
