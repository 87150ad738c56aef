"""Scores that do not depend on which generators of the ideal were chosen as targets."""

from collections.abc import Sequence

import numpy as np

from ..algebra import monomials
from ..algebra.polynomial import Polynomial
from ..numerics.distance import quantile, thin
from .evidence import Evidence
from .probing import probes, shape

MAX_MULTIPLES = 2000
_MAX_BASIS = 500


def ideal_recall(
    found: Sequence[Polynomial], targets: Sequence[Polynomial], evidence: Evidence, true_dimension: int
) -> float:
    """The share of the vanishing space, up to the targets' degree, that `found` and its multiples span.

    NaN where that takes more than `MAX_MULTIPLES` multiples.
    """
    degree = max(target.degree for target in targets)
    found = [polynomial for polynomial in found if polynomial.degree <= degree]
    if not found:
        return 0.0
    n_variables = evidence.points.shape[1]
    everything = list(dict.fromkeys([*found, *targets]))
    n_multiples = sum(monomials.count(n_variables, degree - each.degree) for each in everything)
    if n_multiples > MAX_MULTIPLES:
        return np.nan

    offsets, points = probes(evidence, 2 * min(n_multiples, monomials.count(n_variables, degree)) + 20)
    blocks, tolerance = [], _tolerance(everything, evidence)
    for polynomial in everything:
        values, rounding = shape(polynomial, points)
        factors = monomials.evaluate(offsets, monomials.basis(n_variables, degree - polynomial.degree))
        blocks.append(np.linalg.qr(factors * values[:, None])[0])
        tolerance = max(tolerance, min(10 * rounding, 0.1))
    spanned = np.linalg.matrix_rank(np.hstack(blocks[: len(set(found))]), tolerance)
    return float(spanned / max(np.linalg.matrix_rank(np.hstack(blocks), tolerance), true_dimension))


def vanishing_dimension(clean: Evidence, degree: int) -> int:
    """The dimension of the vanishing space, where clean points show it beyond doubt. Otherwise 0."""
    n_monomials = monomials.count(clean.points.shape[1], degree)
    if n_monomials > min(_MAX_BASIS, len(clean.points) // 2):
        return 0
    rows = (thin(clean.points, 4 * n_monomials + 200) - quantile(clean.points, 0.5)) / clean.units
    values = monomials.evaluate(rows, monomials.basis(rows.shape[1], degree))
    values /= np.linalg.norm(values, axis=1, keepdims=True)
    singular = np.linalg.svd(values, compute_uv=False)
    null, doubtful = ((singular < level * singular[0]).sum() for level in (1e-11, 1e-7))
    return int(null) if null == doubtful else 0


def jacobian_rank(
    polynomials: Sequence[Polynomial], evidence: Evidence, tolerance: float | None = None
) -> int:
    """The rank at a typical point, which is the codimension that the polynomials cut out."""
    if not polynomials:
        return 0
    points = thin(evidence.points, 101)
    jacobians = np.stack([each.gradient(points) * evidence.units for each in polynomials], axis=1)
    jacobians /= quantile(np.linalg.norm(jacobians, axis=2), 0.75)[:, None] + 1e-100
    singular = np.linalg.svd(jacobians, compute_uv=False)
    tolerance = tolerance or _tolerance(polynomials, evidence)
    return int(np.median((singular > tolerance * singular[:, :1]).sum(axis=1)))


def _tolerance(polynomials: Sequence[Polynomial], evidence: Evidence) -> float:
    return float(np.clip(10 * max(map(evidence.distance, polynomials)), 1e-6, 0.1))
