"""Are confidence limits where their definitions put them, and withheld just when the manual says?"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import special

from . import region
from .densities import LINEAR, LOGIT, Array
from .existence import concave
from .problem import literal
from .region import Quantity, best_beyond, extremes
from .search import QUICK, THOROUGH
from .session import Finding, Fitted

#: A profile limit may miss its cutoff by this much of the criterion.
RESIDUAL = 0.02
#: A default limit of a censored fit has a likelihood root above the first, and at most the second beyond the nominal
#: one. Exact limits for two normal values stay within both.
LEAST_ROOT, MOST_CORRECTION = 0.25, 3.5
#: Robust and optimistic limits need this many observations.
FEWEST = 6


class Asked(NamedTuple):
    call: str
    quantity: Quantity
    #: The normal quantile of one limit, and the sides asked for, as −1 or 1.
    root: float
    ways: tuple[int, ...]
    value: float
    lower: float
    upper: float
    #: None where the answer has no such attribute.
    reason: str | None

    def __str__(self) -> str:
        return f"{self.call} is {self.value:.9g} ({self.lower:.9g}, {self.upper:.9g})"


def pick_row(fitted: Fitted, rng: Generator) -> tuple[Array, list[str]]:
    """A row of the design, and the argument that names it."""
    design = fitted.problem.design
    if design is None:
        return np.ones(1), []
    at = rng.integers(len(design))
    return design[at], [f"exog.iloc[[{at}]]"]


def _ask(fitted: Fitted, rng: Generator, kind: str) -> Asked:
    (row, exog), alpha = pick_row(fitted, rng), float(rng.choice([0.05, 0.05, 0.01]))
    what, options = rng.choice(["parameter", "quantile", "quantile", "mean", "exceedance"]), f"limits={kind!r}"
    fitted.session.tally[f"limits={kind}: {what}"] += 1
    if what == "parameter":
        name = str(rng.choice(list(fitted.params)))
        call = f"result.conf_int({alpha}, {options}).loc[{name!r}]"
        ends, root = fitted.session.ask(call), -special.ndtri(alpha / 2)
        return Asked(call, region.parameter(fitted, name), root, (-1, 1), fitted.params[name], *ends, None)
    quantity = region.quantile(fitted, float(rng.choice([0.05, 0.5, 0.9, 0.95, 0.99])), row)
    if what == "mean":
        quantity = region.mean(fitted, row)
    elif what == "exceedance":
        x = float(quantity.axis.backward(quantity.working(fitted.state)[0]))
        if quantity.axis.support[0] < x < quantity.axis.support[1]:
            quantity = region.exceedance(fitted, x, row)
    side, ways = [("both", (-1, 1)), ("lower", (-1,)), ("upper", (1,))][rng.integers(3)]
    arguments = [] if quantity.argument is None else [literal(quantity.argument)]
    call = f"result.{quantity.name}({', '.join([*arguments, *exog, f'alpha={alpha}', f'side={side!r}', options])})"
    answer = fitted.session.ask(call)
    return Asked(call, quantity, -special.ndtri(alpha / len(ways)), ways, *answer, answer.reason)


def resolution(fitted: Fitted, quantity: Quantity) -> float:
    """On the working axis, how far a value may be off: by a solver's tolerance, and by the rounding of a residual."""
    size = (np.abs(fitted.criterion.design) @ np.abs(fitted.state.coefficients[0])).max() + fitted.width
    centre = np.nan_to_num(quantity.working(fitted.state)[0], posinf=0, neginf=0)
    return quantity.unit * (1e-7 + 1e-13 * size / fitted.width) + 1e-13 * (abs(centre) + (quantity.axis is LOGIT))


def _withheld(fitted: Fitted, asked: Asked, kind: str) -> tuple[bool, bool]:
    """Whether the manual says that these limits must be NaN, and whether it lets them be."""
    problem, criterion, name = fitted.problem, fitted.criterion, asked.quantity.name
    if problem.without_limits or problem.options.get("fuzzy") == "mean_likelihood":
        return True, True
    lower, upper, likelihood = criterion.lower, criterion.upper, problem.method == "censored" or problem.all_exact
    must, may = False, not np.isfinite(asked.quantity.working(fitted.state)[0])
    if not likelihood and criterion.nobs < FEWEST:
        must, may = kind == "auto" and not criterion.spans.exact.all(), True
    below = np.isinf(lower)
    if kind == "auto" and problem.design is None and name != "parameter" and below.any() and np.isfinite(upper).all():
        detects = criterion.weights[~below[criterion.starts]].sum()
        if detects < len(fitted.params) + (name == "mean"):
            must, may = must or (likelihood and problem.crisp and bool((lower == upper)[~below].all())), True
    corner = not problem.family.tuned and not (likelihood and problem.family.smooth)
    if corner or kind == "wald" or pinned(fitted):
        may = may or fitted.session.ask("result.bse").isna().any()
    return must, may


def pinned(fitted: Fitted) -> bool:
    """Whether a row at an end of the support holds a shape at 1 or below."""
    criterion = fitted.criterion
    return fitted.problem.method != "censored" and bool(np.isinf(criterion.upper - criterion.lower).any())


def _form(fitted: Fitted, asked: Asked, kind: str) -> Iterator[Finding]:
    """What holds for every kind of limit."""
    quantity, ends = asked.quantity, {-1: asked.lower, 1: asked.upper}
    centre, slack = quantity.working(fitted.state)[0], resolution(fitted, quantity)
    low, high = quantity.axis.backward(centre + np.array([-slack, slack]))
    if not (low <= asked.value <= high or (np.isnan(centre) and not np.isfinite(asked.value))):
        yield Finding("value", f"{asked}, but the parameters give {quantity.axis.backward(centre):.9g}")
    missing, (must, may) = [np.isnan(ends[way]) for way in asked.ways], _withheld(fitted, asked, kind)
    if must and not all(missing):
        yield Finding("limits not withheld", str(asked))
    elif any(missing) and not may:
        yield Finding("limits withheld", f"{asked}: {asked.reason}")
    elif asked.reason is not None and any(missing) != bool(asked.reason):
        yield Finding("reason", f"{asked}, with the reason {asked.reason!r}")
    elif asked.lower > high or asked.upper < low:
        yield Finding("limits miss the estimate", str(asked))
    elif not any(missing):
        for way, end in zip((-1, 1), quantity.axis.support, strict=True):
            if way not in asked.ways and ends[way] != end:
                yield Finding("side", f"{asked}, where the other side should be {end}")


def _placed(fitted: Fitted, asked: Asked, least: float, most: float, checks: tuple[str, str]) -> Iterator[Finding]:
    """Each limit must lie beyond the region of the `least` drop of the criterion, and within that of the `most`."""
    quantity, axis = asked.quantity, asked.quantity.axis
    limits = {way: end for way, end in [(-1, asked.lower), (1, asked.upper)] if way in asked.ways and not np.isnan(end)}
    if not limits or not np.isfinite(quantity.working(fitted.state)[0]):
        return
    # A region that only has to hold the maximisers is so small that its own size is no evidence.
    slack = resolution(fitted, quantity) + (1e-3 * quantity.unit if least < RESIDUAL else 0)
    drops = [least] if np.isinf(most) else [least, most]
    points, reached = extremes(fitted, quantity, np.repeat([*limits], len(drops)), np.tile(drops, len(limits)), QUICK)

    for at, (way, limit) in enumerate(limits.items()):
        inner, outer = at * len(drops), (at + 1) * len(drops) - 1
        # Comparisons are made on the quantity's own scale, where a limit may have been rounded to an end.
        if way * axis.backward(reached[inner] - way * slack) > way * limit + 2 * np.spacing(abs(limit)):
            drop = fitted.value - fitted.criterion(points[[inner]])[0]
            witness = f"{axis.backward(reached[inner]):.9g} has a drop of {drop:.3g}"
            yield Finding(checks[0], f"{asked}; {witness}, at {fitted.criterion.coordinates.describe(points[inner])}")
        elif np.isfinite(most):
            edge = _edge_before(fitted, quantity, way, most, limit, points[outer], reached[outer])
            if edge is not None:
                yield Finding(checks[1], f"{asked}; a drop of {most:.3g} reaches only {axis.backward(edge):.9g}")


def _edge_before(
    fitted: Fitted, quantity: Quantity, way: int, drop: float, limit: float, point: Array, reached: float
) -> float | None:
    """Where the region ends, if ever more thorough searches from `point` agree that it ends short of `limit`."""
    slack, centre, stalled = resolution(fitted, quantity), quantity.working(fitted.state)[0], 0
    for effort in [QUICK, *[THOROUGH] * 8]:
        if way * quantity.axis.backward(reached + way * slack) >= way * limit or _unbounded(fitted, point):
            break
        if abs(quantity.axis.backward(reached)) < 1e-300 and limit == 0:  # SciPy's quantiles stop at the least float.
            break
        if stalled == 2:
            # The region may have another part, which no climb from the estimate reaches.
            bound = reached + 0.05 * (reached - centre) + way * slack
            other = best_beyond(fitted, quantity, way, bound, THOROUGH, 8)
            if other is None or fitted.criterion(other[None])[0] < fitted.value - drop:
                return reached
            point, stalled = other, 0
        starts = np.array([point, point, fitted.point])
        points, values = extremes(fitted, quantity, np.full(3, way), np.full(3, drop), effort, starts)
        best = (way * values).argmax()
        gain = abs(values[best] - reached)
        stalled = stalled + 1 if effort is THOROUGH and gain <= 1e-4 * abs(reached - centre) + slack else 0
        point, reached = points[best], values[best]
    return None


def _unbounded(fitted: Fitted, point: Array) -> bool:
    """Whether the region runs so far towards a limit of the parameters that the oracle cannot tell where it ends."""
    low, high = fitted.box
    return bool((np.minimum(point - low, high - point) < 1).any() or (np.abs(point - fitted.point) > 9).any())


def _solved(fitted: Fitted, asked: Asked) -> Iterator[Finding]:
    cutoff, miss = asked.root**2 / 2, RESIDUAL + 2 * fitted.allowance
    if fitted.criterion.integrated:
        miss += 0.1
    if miss < cutoff / 2:
        faults = _placed(fitted, asked, cutoff - miss, cutoff + miss, ("profile too narrow", "profile too wide"))
        yield from list(faults) or _outermost(fitted, asked, cutoff - miss)


def _outermost(fitted: Fitted, asked: Asked, drop: float) -> Iterator[Finding]:
    """A profile that is not concave may rise above its cutoff again, beyond a limit. Poles are passed over."""
    criterion, quantity = fitted.criterion, asked.quantity
    if concave(criterion) or fitted.problem.method != "censored" or fitted.problem.family_name == "t":
        return
    for way in asked.ways:
        limit = asked.lower if way < 0 else asked.upper
        bound = quantity.axis.forward(limit + 2 * way * np.spacing(abs(limit))) + way * resolution(fitted, quantity)
        point = best_beyond(fitted, quantity, way, bound, QUICK, 3) if np.isfinite(bound) else None
        if point is not None and (loss := fitted.value - criterion(point[None])[0]) < drop:
            witness = criterion.coordinates.describe(point)
            yield Finding("profile not outermost", f"{asked}; beyond it the drop is {loss:.3g}, at {witness}")


def ask_profile(fitted: Fitted, rng: Generator) -> Iterator[Finding]:
    if fitted.problem.method == "censored":
        asked = _ask(fitted, rng, "profile")
        yield from list(_form(fitted, asked, "profile")) or _solved(fitted, asked)


def ask_default(fitted: Fitted, rng: Generator) -> Iterator[Finding]:
    asked, problem, criterion = _ask(fitted, rng, "auto"), fitted.problem, fitted.criterion
    if faults := list(_form(fitted, asked, "auto")):
        yield from faults
        return
    closed = int(np.isfinite(criterion.spans.upper - criterion.spans.lower).sum())
    ample = problem.crisp and closed >= 4 * len(fitted.params) + 4
    # At the least, limits hold every maximiser.
    least, most = 1e-12 * criterion.nobs, np.inf
    if problem.method == "censored":
        if (problem.design is None or ample) and fitted.allowance < RESIDUAL:
            least, most = LEAST_ROOT**2 / 2, (asked.root + MOST_CORRECTION) ** 2 / 2
    elif ample and problem.weights is None and problem.kind not in ("outliers", "brackets") and not pinned(fitted):
        # A sandwich may stretch the criterion's scale, but not until each row has lost this much.
        most = 50.0 * criterion.nobs
        if asked.lower == asked.upper and np.isfinite(asked.quantity.working(fitted.state)[0]):
            yield Finding("limits collapse", str(asked))
    if least > RESIDUAL or not criterion.integrated:
        yield from _placed(fitted, asked, least, most, ("limits collapse", "limits run away"))


def ask_named(fitted: Fitted, rng: Generator) -> Iterator[Finding]:
    kind = str(rng.choice(["wald", "modified" if fitted.problem.method == "censored" else "score"]))
    if kind != "score" or not fitted.criterion.spans.exact.all():
        asked = _ask(fitted, rng, kind)
        yield from _form(fitted, asked, kind)
        if kind == "wald" and asked.quantity.name == "parameter" and asked.quantity.axis is LINEAR:
            reach = asked.root * fitted.session.ask("result.bse")[asked.quantity.argument]
            given = [asked.value - asked.lower, asked.upper - asked.value]
            if not np.isnan(given).any() and not np.allclose(given, reach, 1e-6, resolution(fitted, asked.quantity)):
                yield Finding("wald", f"{asked}, but its standard error reaches {reach:.9g}")


def ask_possibility(fitted: Fitted, rng: Generator) -> Iterator[Finding]:
    """A cut of the relative profile likelihood is a profile interval."""
    problem = fitted.problem
    if problem.without_limits or problem.options.get("fuzzy") == "mean_likelihood" or pinned(fitted):
        return
    name, level = str(rng.choice(list(fitted.params))), float(rng.choice([0.1465, 0.5]))
    quantity, contour = region.parameter(fitted, name), f"result.possibility({name!r})"
    if problem.design is None and rng.random() < 0.5:
        quantity, contour = region.quantile(fitted, 0.9, np.ones(1)), "result.possibility(quantile=0.9)"
    value, call = float(quantity.axis.backward(quantity.working(fitted.state)[0])), f"{contour}.cut({level})"
    asked = Asked(call, quantity, np.sqrt(-2 * np.log(level)), (-1, 1), value, *fitted.session.ask(call), None)
    yield from _solved(fitted, asked)
    if quantity.axis.support[0] < value < quantity.axis.support[1]:
        height = fitted.session.ask(f"{contour}({value!r})")
        if not -RESIDUAL - 10 * fitted.allowance <= np.log(height) <= 1e-9:
            yield Finding("possibility", f"{contour} is {height:.6g} at the estimate")
