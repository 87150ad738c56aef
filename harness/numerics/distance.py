"""How far points lie from a polynomial's zero set: |p| / |grad p|, which scaling p cannot shrink."""

from collections.abc import Sequence

import numpy as np

from ..algebra.polynomial import Polynomial
from ..arrays import Floats

EPSILON = float(np.finfo(np.float64).eps)
BULK = 0.85
"""The share of the points that must lie on a relation. The rest may be outliers."""
# Near a singular point the gradient vanishes too, and the ratio says nothing.
_GRADIENT_FLOOR = 0.05


def spread(values: Floats) -> Floats:
    """A unit for each column: about its standard deviation, ignoring far outliers."""
    shares = np.array([0, 0.05, 0.15, 0.5, 0.85, 0.95, 1])
    ordered = np.sort(values, axis=0)[np.rint(shares * (len(values) - 1)).astype(int)]
    whole, wide, narrow = ordered[:3:-1] - ordered[:3]
    units = np.where(ordered[3] == 0, 1.0, np.abs(ordered[3]))
    for width in (whole, wide, np.minimum(wide, 30 * narrow)):
        units = np.where(width > 1e-13 * np.abs(ordered[3]), width / 3.3, units)
    return units


def box(values: Floats) -> tuple[Floats, Floats]:
    """A centre and units that bring most points into [-1, 1]. Columns near zero stay there, and so sparse."""
    centre = quantile(values, 0.5)
    centre = np.where(np.abs(centre) > 4 * spread(values), centre, 0.0)
    reach = quantile(np.abs(values - centre), 0.98)
    return centre, np.where(reach > 1e-7 * spread(values), reach, spread(values))


def quantile(values: Floats, share: float) -> Floats:
    """The smallest value that `share` of the rows do not exceed."""
    rank = max(int(np.ceil(share * len(values))) - 1, 0)
    return np.partition(values, rank, axis=0)[rank]


def distances_and_slopes(polynomial: Polynomial, values: Floats, units: Floats) -> tuple[Floats, Floats]:
    """p / |grad p| and |grad p|, in the given units. What floating-point rounding explains counts as zero."""
    with np.errstate(all="ignore"):
        terms, gradient = polynomial.terms_and_gradient(values)
        squares = np.square(gradient * units) @ np.ones(len(units))
        slopes = np.sqrt(squares + _GRADIENT_FLOOR**2 * quantile(squares, 0.5)) + 1e-300
        heights = terms.sum(axis=1)
        rounding = (polynomial.degree + 2) * EPSILON * np.abs(terms, out=terms).sum(axis=1)
        distances = np.copysign(np.maximum(np.abs(heights) - rounding, 0), heights) / slopes
    return np.where(np.isnan(distances) | np.isinf(slopes), np.inf, distances), slopes


def signed_distances(polynomial: Polynomial, values: Floats, units: Floats) -> Floats:
    return distances_and_slopes(polynomial, values, units)[0]


def typical_distance(polynomial: Polynomial, values: Floats, units: Floats, share: float = 0.68) -> float:
    """That within which this share of the points lie. By default it is one standard deviation."""
    return float(quantile(np.abs(signed_distances(polynomial, values, units)), share))


def jacobian_rank(polynomials: Sequence[Polynomial], values: Floats, units: Floats, tolerance: float) -> int:
    """The rank at a typical point, which is the codimension that the polynomials cut out."""
    if not polynomials:
        return 0
    points = thin(values, 101)
    jacobians = np.stack([each.gradient(points) * units for each in polynomials], axis=1)
    jacobians /= quantile(np.linalg.norm(jacobians, axis=2), 0.75)[:, None] + 1e-100
    singular = np.linalg.svd(jacobians, compute_uv=False)
    return int(np.median((singular > tolerance * singular[:, :1]).sum(axis=1)))


def damping(rows: Floats, degree: int) -> Floats:
    """Weights for standardised rows that give near and far points gradients of a similar size."""
    return (1 + np.mean(rows**2, axis=1)) ** ((1 - degree) / 2)


def thin(values: Floats, limit: int) -> Floats:
    """At most `limit` rows, the same ones on every call, in column-major order."""
    if len(values) > limit:
        values = values[np.random.default_rng(0).choice(len(values), limit, replace=False)]
    return np.asfortranarray(values)
