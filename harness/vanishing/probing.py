"""Polynomials as their values at points around a cloud.

Unlike coefficients, these can be compared whatever the columns' offsets and units.
"""

import numpy as np

from ..algebra import monomials
from ..algebra.polynomial import Polynomial
from ..arrays import Floats
from ..numerics.distance import EPSILON, quantile
from .evidence import Evidence


def probes(evidence: Evidence, n_probes: int) -> tuple[Floats, Floats]:
    """Chebyshev-distributed points of the unit box, and the same points in a box around the cloud."""
    offsets = np.cos(np.random.default_rng(0).uniform(0, np.pi, (n_probes, len(evidence.units))))
    return offsets, quantile(evidence.points, 0.5) + 1.7 * evidence.units * offsets


def shape(polynomial: Polynomial, points: Floats) -> tuple[Floats, float]:
    """The unit vector of its values, and the share of that which may be rounding."""
    terms = monomials.evaluate(points, polynomial.exponents) * polynomial.coefficients
    terms /= np.abs(terms).max() + 1e-300
    values = terms.sum(axis=1)
    size = np.linalg.norm(values) + 1e-300
    return values / size, float(4 * EPSILON * np.linalg.norm(np.abs(terms).sum(axis=1)) / size)
