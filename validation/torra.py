"""The lemmas, corollaries and proposition of Torra (2014), checked numerically."""

import sys

import numpy as np
from scipy import integrate, optimize, stats

import imprecise_stats as ims


def identities(rng):
    """Pairs of things that the paper says are equal, at random arguments."""
    d = rng.integers(2, 9)
    (u, v, mean), x = rng.normal(size=(3, d)), rng.normal(size=(20, d))
    weights, a, root = rng.uniform(0.2, 5, d), rng.uniform(0.2, 5), rng.normal(size=(d, d))
    precision = root @ root.T + np.eye(d)
    counting, additive = ims.Capacity.from_weights(np.ones(d)), ims.Capacity.from_weights(weights)
    bent = ims.Capacity.from_distortion(weights, np.sqrt)
    plain = ims.ChoquetNormal(mean, bent)
    return {
        "Lemma 1: (u∘v)·a = a(u·v)": (ims.Capacity.from_weights(np.full(d, a)).choquet(u * v), a * (u @ v)),
        "Corollary 1: (u∘v)·1 = u·v": (counting.choquet(u * v), u @ v),
        "Lemma 2: an additive integral is a weighted sum": (additive.choquet(x), x @ weights),
        "Lemma 3: an additive capacity gives a diagonal normal": (
            ims.ChoquetNormal(mean, additive).logpdf(x),
            stats.multivariate_normal(mean, np.diag(1 / weights)).logpdf(x),
        ),
        "Corollary 2: the counting measure gives N(0, I)": (
            ims.ChoquetNormal(np.zeros(d), counting).logpdf(x),
            stats.norm.logpdf(x).sum(axis=1),
        ),
        "Proposition 1: CMI(m, counting, Q) is N(m, Q⁻¹)": (
            ims.ChoquetNormal(mean, counting, precision).logpdf(x),
            stats.multivariate_normal(mean, np.linalg.inv(precision)).logpdf(x),
        ),
        "Proposition 1: CMI(m, μ, I) is C(m, μ)": (
            ims.ChoquetNormal(mean, bent, np.eye(d)).logpdf(x),
            -bent.choquet((x - mean) ** 2) / 2 - plain.log_normalizer,
        ),
    }


def printed_proposition():
    """How far CMI(m, counting, Q) is from N(m, Q), which is what the paper's proof names."""
    precision, x = [[2, 0.8], [0.8, 1]], [1, -0.5]
    law = ims.ChoquetNormal([0, 0], ims.Capacity.from_weights([1, 1]), precision)
    return abs(law.logpdf(x) - stats.multivariate_normal([0, 0], precision).logpdf(x))


def ring_divergence(rows, rng, radius=3.0, width=0.5):
    """The divergence, and its standard error, from the paper's ring-shaped density to the CMI law fitted to it."""
    constant = integrate.quad(lambda r: 2 * np.pi * r * np.exp(-(((r - radius) / width) ** 2)), 0, 3 * radius)[0]
    grid = np.linspace(0, 3 * radius, 10_001)
    cumulative = integrate.cumulative_trapezoid(grid * np.exp(-(((grid - radius) / width) ** 2)), grid, initial=0)
    r, angle = np.interp(rng.random(rows) * cumulative[-1], cumulative, grid), rng.uniform(0, 2 * np.pi, rows)
    x = np.column_stack([r * np.cos(angle), r * np.sin(angle)])
    ratios = -(((r - radius) / width) ** 2) - np.log(constant)
    ratios -= ims.ChoquetNormal.fit(x, precision="estimate").dist.logpdf(x)
    return ratios.mean(), stats.sem(ratios)


def distance_from_ellipse(capacity):
    """The largest relative misfit of the best ellipse to a contour, which is 0 for any elliptical density."""
    law = ims.ChoquetNormal([0, 0], capacity, [[2, 0.8], [0.8, 1]])
    angle = np.linspace(0, np.pi, 181)
    rays = np.column_stack([np.cos(angle), np.sin(angle)])
    x, y = (rays / np.sqrt(law.logpdf([0, 0]) - law.logpdf(rays))[:, None]).T
    terms, ones = np.column_stack([x * x, x * y, y * y]), np.ones(len(x))
    rows = np.column_stack([np.vstack([terms, -terms]), -np.r_[ones, ones]])
    return optimize.linprog([0, 0, 0, 1], rows, np.r_[ones, -ones], bounds=(None, None)).fun


def main(trials=200, rows=20_000):
    rng, errors = np.random.default_rng(0), {}
    for _ in range(trials):
        for claim, (left, right) in identities(rng).items():
            errors[claim] = max(errors.get(claim, 0), np.abs(left - right).max())
    checks = {f"{claim} (largest error {error:.1e})": error < 1e-10 for claim, error in errors.items()}
    gap = printed_proposition()
    checks[f"Proposition 1 fails with Q as the covariance (log densities differ by {gap:.2f})"] = gap > 0.1
    divergence, error = ring_divergence(rows, rng)
    checks[f"Lemma 4: the ring is {divergence:.3f} ± {error:.3f} nats from its CMI fit"] = divergence > 10 * error
    bent, straight = (distance_from_ellipse(ims.Capacity([0, 1, 1, total])) for total in (1.2, 2))
    checks[f"Lemma 4: a non-additive contour misses every ellipse by {bent:.0%}"] = bent > 0.01 and straight < 1e-7
    for claim, holds in checks.items():
        print("ok    " if holds else "FAILED", claim)
    return int(not all(checks.values()))


if __name__ == "__main__":
    sys.exit(main())
