"""The cases in which it can be shown beforehand that a criterion has no maximum."""

import math
from collections.abc import Iterable

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..data.base import show_interval
from ..errors import NoEstimateError
from ..families.axes import LINEAR, LOG
from ..families.family import Family
from ..families.frame import frame
from ..families.generic import ScipyStandard
from ..families.law import Params
from ..families.redundancy import redundant
from ..families.shapes import trial_shapes
from ..likelihood.density import height
from ..messages import Message, RowList
from .design import check_separation
from .problem import Problem

_CLIP = Message("Use `clip` to apply limits that the values are known to respect, or the censored method.")


def check(problem: Problem) -> dict[int, Indices]:
    """Raise `NoEstimateError` where there is provably no estimate.

    Returns the rows of a robust fit that reach each finite end of the support, by its side: 0 or 1.
    """
    sample, family = problem.sample, problem.family
    extremes = float(sample.lower.min()), float(sample.upper.max())
    reached = [
        side for side, outward in enumerate((-1, 1)) if outward * extremes[side] >= outward * family.limits[side]
    ]
    if any(math.isfinite(family.limits[side]) for side in reached) and (outside := problem.impossible()).any():
        raise NoEstimateError(
            Message(
                "{value} lies outside the support {support} of {family}, so the likelihood is 0. Check the row, or "
                "choose another family.",
                value=_named(problem, outside),
                support=show_interval(*family.limits),
                family=family.name,
            ),
            cause="support",
        )
    at_edge = {side: rows for side in reached if len(rows := _check_edge(problem, side))}
    if problem.factor is not None:
        if problem.method != "robust" and reached:
            low, high = family.limits
            ends = problem.innermost
            below = (ends[0] <= low) & (problem.method == "censored" or low == -math.inf)
            above = (ends[1] >= high) & (problem.method == "censored" or low == -math.inf)
            check_separation(sample, family, problem.factor, (below, above))
        from .lines import admits_line  # It loads sparse matrices, which no distribution fit needs.

        can_shrink = problem.method != "robust" or sample.exact
        if can_shrink and family.spread in family.free and admits_line(problem):
            raise shared_line(problem)
        return at_edge
    if not family.tuned and (names := redundant(family)):
        raise NoEstimateError(
            f"The parameters {', '.join(names)} of {family.name} can change together without changing the "
            f"law, so no data determine them. Hold one, as with fixed={{{names[-1]!r}: 1}}.",
            cause="collinear",
        )
    if problem.method != "robust" and reached:
        _check_one_sided(problem)
    if (common := shared(problem)) and can_gather(family, common):
        raise collapse(problem, common)
    return at_edge


def has_maximum(problem: Problem) -> bool:
    """Whether a problem that has passed `check` certainly has a maximum.

    A concave criterion has one unless it never falls along some ray, or is highest on the boundary 1/σ = 0. `check`
    rules out the rays, but for those along which an optimistic fit slides towards rows that reach 0. Only
    current-status data are possible on the boundary.
    """
    family = problem.family
    if problem.method == "optimistic" and problem.sample.lower.min() <= family.limits[0] > -math.inf:
        return False
    return problem.concave and not (family.spread in family.free and is_current_status(problem))


def limited_shapes(family: Family, at_edge: dict[int, Indices]) -> dict[str, Indices]:
    """The free shapes of a tuned family that may not pass 1, each with the rows at an end that forbid it."""
    poles = {side: "sigma" if family.predictors else family.tuned and family.tuned.poles[side] for side in at_edge}
    return {name: at_edge[side] for side, name in poles.items() if name and name in family.free}


def past_limit(family: Family, params: Params, names: Iterable[str]) -> bool:
    """Whether one of these shapes is above 1. In a regression the shape is 1 / sigma."""
    return any(params[name] < 1 if family.predictors else params[name] > 1 for name in names)


def shared(problem: Problem) -> tuple[float, float] | None:
    """The values on which the whole law could gather with no loss, if there are any."""
    sample, (low, high) = problem.sample, problem.family.limits
    if problem.method == "robust":
        first, last = float(sample.upper.max()), float(sample.lower.min())
    else:
        first, last = float(problem.narrowest[0].max()), float(problem.narrowest[1].min())
    return (max(first, low), min(last, high)) if first <= last else None


def collapse(problem: Problem, common: tuple[float, float]) -> NoEstimateError:
    if problem.method == "robust":
        rows, remedy = f"All rows are the one exact value {common[0]:.10g}", "or give the readings their real width"
    else:
        place = "value" if common[0] == common[1] else "stretch"
        rows, remedy = f"All rows share the {place} {show_interval(*common)}", "or use the robust method"
    message = Message(
        "{rows}, so the {method} fit only improves as its spread shrinks to 0 there. Hold the spread with `fixed`, "
        "{remedy}.",
        rows=rows,
        method=problem.method,
        remedy=remedy,
    )
    return NoEstimateError(message, cause="shared_point", common=common)


def shared_line(problem: Problem) -> NoEstimateError:
    if problem.method == "robust":
        message = Message("The responses are exact and lie on one line, so sigma is 0. Hold it with `fixed`.")
    else:
        message = Message(
            "A line passes through every interval, so the {method} fit only improves as sigma shrinks to 0. Hold "
            "sigma with `fixed`, use the robust method, or take the range of all such lines (`consistent_models()`).",
            method=problem.method,
        )
    return NoEstimateError(message, cause="shared_point")


def concentrates(family: Family) -> bool:
    """Whether the free parameters can certainly put nearly all the probability next to any value."""
    needed = [*family.locations, family.spread] if family.spread else list(family.tuned.shapes if family.tuned else ())
    return bool(needed) and not any(name in family.fixed for name in [*needed, *family.locations])


def can_gather(family: Family, common: tuple[float, float]) -> bool:
    """Whether the free parameters can put nearly all the probability next to some value in this range."""
    tuned = family.tuned
    if tuned and tuned.location and tuned.location in family.fixed and family.spread in family.free:
        centre = family.fixed[tuned.location] + (0 if tuned.axis is LINEAR else family.limits[0])
        return common[0] <= centre <= common[1]
    return concentrates(family)


def _check_edge(problem: Problem, side: int) -> Indices:
    family, method, sample = problem.family, problem.method, problem.sample
    limit, outward = family.limits[side], 2 * side - 1
    if not math.isfinite(limit):
        if method == "robust":
            raise NoEstimateError(
                Message(
                    "{value} has an open end, so its worst case has density 0 whatever the parameters. {remedy}",
                    value=_named(problem, np.isinf((sample.lower, sample.upper)[side])),
                    remedy=_CLIP,
                ),
                cause="open_end",
            )
        return np.empty(0, np.intp)
    # Of a fuzzy interval that only starts at the limit, no cut reaches it.
    reaching = (outward * (sample.lower, sample.upper)[side] > outward * limit) | (
        outward * problem.narrowest[side] >= outward * limit
    )
    on = outward * problem.narrowest[1 - side] >= outward * limit
    if method == "censored":
        on &= sample.points if sample.owner is None else sample.points[sample.owner]
    if not (on.any() or (method != "censored" and reaching.any())):
        return np.empty(0, np.intp)
    heights, fields = _edge_heights(family, side), {"limit": limit, "family": family.name, "remedy": _CLIP}
    never, infinite = (heights == -np.inf).all(), (heights == np.inf).any()
    if on.any() and (never or infinite):
        message = Message(
            "{value} can only be {limit:g}, where the density of {family} {density}. If that stands for a value below "
            "a detection limit or a rounded one, give it as an interval; otherwise choose another family.",
            value=_named(problem, on),
            density="is 0" if never else "can be made infinite",
            **fields,
        )
        raise NoEstimateError(message, cause="support" if never else "unbounded")
    if method == "robust" and never:
        message = Message(
            "{value} reaches {limit:g}, where the density of {family} is 0 whatever the free parameters, so the "
            "worst case is impossible. {remedy}",
            value=_named(problem, reaching),
            **fields,
        )
        raise NoEstimateError(message, cause="support")
    stretches = family.tuned and family.tuned.axis is LOG and family.spread in family.free
    if method == "optimistic" and (infinite or stretches):
        message = Message(
            "{value} reaches {limit:g}, near which the density of {family} can be made as large as one likes, so the "
            "best case is unbounded. {remedy}",
            value=_named(problem, reaching),
            **fields,
        )
        raise NoEstimateError(message, cause="unbounded")
    return sample.rows_of(reaching) if method == "robust" else np.empty(0, np.intp)


def _edge_heights(family: Family, side: int) -> Floats:
    """The log density at an end of the support, up to a finite constant, for shapes of every kind."""
    if family.tuned:
        laws = [frame(family, {**dict.fromkeys(family.free, value), **family.fixed}) for value in (0.5, 1.0, 2.0)]
        return np.concatenate([height(law.local(law.start), np.array([(2 * side - 1) * np.inf])) for law in laws])
    standards = [ScipyStandard(family.scipy, tuple(shapes)) for shapes in trial_shapes(family.scipy, family.fixed)]
    return np.concatenate([standard.logpdf(np.array([standard.support[side]])) for standard in standards])


def _check_one_sided(problem: Problem) -> None:
    family, (lower, upper) = problem.family, problem.narrowest
    (low, high), linear = family.limits, family.limits == LINEAR.support
    if not any(name in family.free for name in family.locations) or problem.sample.window:
        return
    for all_open, side in [(lower.max() <= low, "below"), (upper.min() >= high, "above")]:
        if all_open and (linear or problem.method == "censored"):
            raise NoEstimateError(
                Message(
                    "Every row is open {side}, so the {method} fit loses nothing by moving that way without limit. At "
                    "least one row has to be bounded on that side; with known limits, `clip` and use the robust "
                    "method.",
                    side=side,
                    method=problem.method,
                ),
                cause="open_end",
                common=shared(problem),
            )


def is_current_status(problem: Problem) -> bool:
    """Whether every row of a censored fit is only known to be below or above a limit."""
    sample, (low, high) = problem.sample, problem.family.limits
    return problem.method == "censored" and bool(((sample.lower <= low) | (sample.upper >= high)).all())


def reversed_status() -> NoEstimateError:
    message = Message(
        "Every row is only known to be below or above a limit, and the share below does not rise with the limit (the "
        "data are reversed), so the fit only improves as its spread grows without bound. Check which rows are open on "
        "which side, or hold the spread with `fixed`."
    )
    return NoEstimateError(message, cause="divergence")


def _named(problem: Problem, pieces: Mask) -> Message:
    sample, first = problem.sample, pieces.argmax()
    rows = sample.rows_of(pieces)
    return Message(
        "The value {value} in {first}" + " (like those in {others})" * (len(rows) > 1),
        value=show_interval(sample.lower[first], sample.upper[first]),
        first=RowList(rows[:1]),
        others=RowList(rows[1:], 4),
    )
