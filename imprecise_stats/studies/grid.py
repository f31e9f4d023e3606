"""The laws, mechanisms and estimators of a study, checked and labelled before it starts."""

import dataclasses
import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from ..arrays import Floats
from ..data.base import ImpreciseData
from ..data.convert import as_data
from ..models.distribution import ImpreciseDistribution
from .estimators import ESTIMATORS
from .mechanisms import Mechanism, PerLaw
from .scoring import MOMENTS, Target, is_law, parameters, value_of


@dataclass(frozen=True)
class Scenario:
    """One point of the grid."""

    labels: tuple[Any, Any]
    law: Any
    model: ImpreciseDistribution
    truths: tuple[float, ...]
    mechanism: Callable[..., Any]
    size: int

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Floats, ImpreciseData]:
        """Exact values, and what is seen of them."""
        values = self.law.rvs(count, random_state=rng)
        return values, as_data(self.mechanism(values.copy(), rng))


def scenarios_of(laws: Any, mechanisms: Any, sizes: Any, family: Any, targets: tuple[Target, ...]) -> list[Scenario]:
    counts = list(dict.fromkeys(as_count("sizes", size) for size in listed("sizes", sizes)))
    mechanisms, scenarios = labelled("mechanisms", mechanisms), []
    for law_label, law in labelled("laws", laws).items():
        model = _model(law, family)
        truths = tuple(_truth(target, law, model) for target in targets)
        for label, given in mechanisms.items():
            mechanism = given.make(law) if isinstance(given, PerLaw) else given
            if isinstance(mechanism, type) or not _takes_two(mechanism):
                raise TypeError(f"The mechanism {label!r} is neither one like Rounding(1) nor a function(values, rng).")
            scenarios += [Scenario((law_label, label), law, model, truths, mechanism, size) for size in counts]
    return scenarios


def _model(law: Any, family: Any) -> ImpreciseDistribution:
    if not is_law(law):
        raise TypeError(f"`laws` holds {law!r}; give frozen continuous distributions, such as scipy.stats.norm(10, 2).")
    if np.ndim(law.support()[0]) or np.isnan(law.support()[0]):
        raise ValueError(f"{_label(law)} is not one valid law; give one allowed number for each parameter.")
    if family is not None:
        return family if isinstance(family, ImpreciseDistribution) else ImpreciseDistribution(family)
    held = ImpreciseDistribution(law.dist).family.fixed
    return ImpreciseDistribution(law.dist, {name: parameters(law)[name] for name in held})


def _truth(target: Any, law: Any, model: ImpreciseDistribution) -> float:
    # Parameters of two families cannot be compared, even where they share a name.
    names = (*MOMENTS, *(model.family.free if type(model.family.scipy) is type(law.dist) else ()))
    if not (is_share(target) or target in names):
        raise ValueError(
            f"`targets` holds {target!r}; for a fit of {model.family.name} to {_label(law)} give a probability "
            f"between 0 and 1, or one of {', '.join(map(repr, names))}."
        )
    if not math.isfinite(truth := value_of(target, law)):
        raise ValueError(f"{_label(law)} has no finite {target}; give other `targets`, such as 0.5 for the median.")
    return truth


def as_estimator(given: Any) -> Any:
    if isinstance(given, str) and given not in ESTIMATORS:
        raise ValueError(f"There is no estimator {given!r}; give {', '.join(map(repr, ESTIMATORS))} or a function.")
    if not isinstance(given, str) and not _takes_two(given):
        raise TypeError(f"The estimator {_label(given)} must be a function of two arguments, (data, model).")
    return ESTIMATORS[given] if isinstance(given, str) else given


def _takes_two(function: Any) -> bool:
    try:
        inspect.signature(function).bind(None, None)
    except TypeError:
        return False
    except ValueError:  # Compiled functions have no signature to check.
        pass
    return True


def listed(name: str, given: Any) -> list[Any]:
    items = list(given) if np.iterable(given) and not isinstance(given, str) else [given]
    if not items:
        raise ValueError(f"`{name}` is empty; give at least one.")
    return items


def labelled(name: str, given: Any) -> dict[Any, Any]:
    items = listed(name, given)
    if isinstance(given, Mapping):
        return dict(given)
    labels = [_label(item) for item in items]
    if twice := [label for label in labels if labels.count(label) > 1]:
        raise ValueError(f"Two `{name}` are both called {twice[0]!r}; give a dict from labels to {name}.")
    return dict(zip(labels, items, strict=True))


def _label(item: Any) -> str:
    """A short name that is the same in every run, as a `repr` with an address is not."""
    if isinstance(item, Mechanism) and dataclasses.is_dataclass(item):
        fields = [
            field for field in dataclasses.fields(item) if not np.array_equal(getattr(item, field.name), field.default)
        ]
        return _call(type(item).__name__, (), {field.name: getattr(item, field.name) for field in fields})
    if is_law(item):
        return _call(item.dist.name, item.args, item.kwds)
    return item if isinstance(item, str) else str(getattr(item, "__name__", type(item).__name__))


def _call(name: str, args: tuple[Any, ...], keywords: Mapping[str, Any]) -> str:
    return f"{name}({', '.join([*map(_shown, args), *(f'{key}={_shown(x)}' for key, x in keywords.items())])})"


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_shown, value))}]"
    return f"{value:g}" if isinstance(value, float) else str(value)


def is_share(value: Any) -> bool:
    return isinstance(value, Real) and 0 < float(value) < 1


def as_count(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or int(value) < 1:
        raise ValueError(f"`{name}` has {value!r}; give a whole number, at least 1.")
    return int(value)
