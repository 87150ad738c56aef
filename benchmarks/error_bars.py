"""How often the 95% intervals cover the truth, and how near the coefficients come to the Cramér-Rao bound."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from harness import Polynomial, monomials
from harness.arrays import Floats
from harness.regressors import Nullspace

from .common import show

N_DRAWS = 300
SETTINGS = (30, 0.01), (300, 0.02), (10_000, 0.03)


class Shape(NamedTuple):
    points: Floats
    truth: Polynomial
    directions: Floats
    """Columns for the ways in which its coefficients may vary, with the first one fixed."""


def _quadric(rng: np.random.Generator, n_points: int, stretch: Floats) -> Shape:
    """The image of a unit circle or sphere under `stretch`, moved away from the origin."""
    n_columns = len(stretch)
    centre = rng.uniform(0.7, 2, n_columns) * rng.choice([-1, 1], n_columns)
    units = rng.standard_normal((n_points, n_columns))
    points = centre + units / np.linalg.norm(units, axis=1, keepdims=True) @ stretch.T
    form, eye = np.linalg.inv(stretch @ stretch.T), np.eye(n_columns, dtype=int)
    exponents = [*(a + b for a in eye for b in eye), *eye, 0 * eye[0]]
    values = [
        *np.where(np.abs(form) > 1e-12, form, 0).ravel(),
        *(-2 * form @ centre),
        centre @ form @ centre - 1,
    ]
    truth = Polynomial(exponents, values).monic()
    return Shape(points, truth, np.eye(truth.n_terms)[:, 1:])


def circle(rng: np.random.Generator, n_points: int) -> Shape:
    shape = _quadric(rng, n_points, rng.uniform(1, 2) * np.eye(2))
    return shape._replace(directions=shape.directions[:, 1:])


def ellipse(rng: np.random.Generator, n_points: int) -> Shape:
    return _quadric(
        rng, n_points, np.diag(rng.uniform([1.5, 0.9], [2, 1.2])) + np.eye(2, k=1) * rng.uniform(0.5, 1)
    )


def ellipsoid(rng: np.random.Generator, n_points: int) -> Shape:
    return _quadric(
        rng,
        n_points,
        np.diag(rng.uniform(1, 1.5, 3)) + np.triu(rng.uniform(0.5, 0.8, (3, 3)), 1) * [1, 1, -1],
    )


def bound(shape: Shape, noise: float) -> float:
    """The least sum of the coefficients' variances that an unbiased estimate can have (Kanatani's form)."""
    slopes = np.linalg.norm(shape.truth.gradient(shape.points), axis=1, keepdims=True)
    effects = monomials.evaluate(shape.points, shape.truth.exponents) @ shape.directions / (noise * slopes)
    return float(np.trace(np.linalg.inv(effects.T @ effects)))


def measure(
    draw: Callable[[np.random.Generator, int], Shape], n_points: int, noise: float, seeds: range
) -> dict:
    """A draw counts if it gives one inexact relation, with the true terms."""
    covered, ratios = [], []
    for seed in seeds:
        rng = np.random.default_rng([seed, n_points])
        shape = draw(rng, n_points)
        found = Nullspace(max_degree=2).fit(shape.points + noise * rng.standard_normal(shape.points.shape))
        if (
            len(found) == 1
            and found[0].errors is not None
            and np.array_equal(found[0].exponents, shape.truth.exponents)
        ):
            (relation,) = found
            pivot = int(relation.errors.argmin())
            misses = relation.coefficients - shape.truth.coefficients / shape.truth.coefficients[pivot]
            covered += (np.abs(misses) <= 1.96 * relation.errors)[relation.errors > 1e-12].tolist()
            ratios.append(
                np.sum((relation.monic().coefficients - shape.truth.coefficients) ** 2) / bound(shape, noise)
            )
    return {
        "share": len(ratios) / len(seeds),
        "coverage": np.mean(covered),
        "ratio": np.sqrt(np.mean(ratios)),
    }


def main() -> None:
    rows = []
    for draw in (circle, ellipse, ellipsoid):
        for n_points, noise in SETTINGS:
            result = measure(draw, n_points, noise, range(1000, 1000 + N_DRAWS))
            rows.append(
                {
                    "shape": draw.__name__,
                    "points": f"{n_points:,}",
                    "noise": f"{noise:g}",
                    "found with the true terms": f"{result['share']:.0%}",
                    "95% intervals cover": f"{result['coverage']:.1%}",
                    "error over the bound": f"{result['ratio']:.2f}",
                }
            )
    show("error-bars", rows)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
