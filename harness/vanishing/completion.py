"""Exposes a polynomial that passes for a noisy relation only because it lacks a few small terms."""

import numpy as np

from ..algebra import monomials
from ..algebra.polynomial import Polynomial
from ..arrays import Floats, Integers
from ..numerics.distance import distances_and_slopes, quantile
from ..numerics.fitting import refit
from .evidence import ROUNDING_LEVEL, Evidence

_BLOCK = 4096
_LEAST_SHARE = 0.05
_MAX_ADDED = 6


def completed(polynomial: Polynomial, basis: Integers, rows: Floats, evidence: Evidence) -> Polynomial:
    """The same polynomial, unless a few more terms bring it clearly closer to the unseen points.

    In many variables, missing terms scatter the points just as noise does. Terms beyond the basis are tried
    too: they cannot be returned, but they expose an approximation of something of higher degree.
    """
    best = longer = polynomial
    least = evidence.distance(polynomial)
    for _ in range(_MAX_ADDED):
        if least <= ROUNDING_LEVEL or not 1 < longer.n_terms < len(rows) / 2:
            break
        raised = longer.exponents[:, None] + np.eye(basis.shape[1], dtype=np.int64)
        rough = _with_missing_term(longer, np.vstack([basis, *raised]), rows, evidence.units)
        if rough is None:
            break
        longer = refit(rough, rows)
        # Two close sheets also fit noise better than one, and give themselves away by opposite normals.
        alignments = (polynomial.gradient(rows) * longer.gradient(rows)) @ evidence.units**2
        if abs(np.sign(alignments).mean()) < 0.6:
            break
        if (distance := evidence.distance(longer)) < 0.72 * least:
            best, least = longer, distance
    return best


def _with_missing_term(
    polynomial: Polynomial, basis: Integers, rows: Floats, units: Floats
) -> Polynomial | None:
    """The polynomial plus the monomial that explains most of its residual, if one explains a fair share."""
    distances, slopes = distances_and_slopes(polynomial, rows, units)
    weights = 1 / (slopes * np.hypot(1, distances / (quantile(np.abs(distances), 0.7) + 1e-300)))
    own = monomials.evaluate(rows, polynomial.exponents) * weights[:, None]
    frame = np.linalg.qr(own[:, 1:])[0]
    left = own @ polynomial.coefficients
    left -= frame @ (frame.T @ left)
    shares, factors = np.zeros(len(basis)), np.zeros(len(basis))
    for start in range(0, len(basis), _BLOCK):
        block = slice(start, start + _BLOCK)
        others = monomials.evaluate(rows, basis[block]) * weights[:, None]
        others -= frame @ (frame.T @ others)
        overlaps = left @ others
        factors[block] = overlaps / (np.einsum("ij,ij->j", others, others) + 1e-300)
        shares[block] = factors[block] * overlaps
    shares[monomials.positions(polynomial.exponents, basis) >= 0] = 0
    best = shares.argmax()
    if not shares[best] > _LEAST_SHARE * (left @ left):
        return None
    exponents = np.vstack([polynomial.exponents, basis[best]])
    return Polynomial(exponents, [*polynomial.coefficients, -factors[best]], polynomial.variables)
