"""Exposes an approximation by the relations that are already known."""

from collections.abc import Sequence

import numpy as np

from harness.algebra.polynomial import Polynomial
from harness.arrays import Floats
from harness.numerics.distance import signed_distances


def unexplained_noise(
    polynomial: Polynomial, known: Sequence[Polynomial], rows: Floats, units: Floats
) -> float:
    """The share of its typical residual that known relations should predict, and do not.

    Where their normals span its own, the same noise moves a point off all of them.
    """
    members = [polynomial, *known]
    residuals = np.stack([signed_distances(each, rows, units) for each in members], axis=1)
    normals = np.stack([each.gradient(rows) * units for each in members], axis=1)
    normals /= np.linalg.norm(normals, axis=2, keepdims=True) + 1e-300
    products = normals @ normals.transpose(0, 2, 1)
    shares = np.linalg.solve(products[:, 1:, 1:] + 0.01 * np.eye(len(known)), products[:, 1:, :1])
    tilt = np.median(np.linalg.norm(normals[:, 0] - (shares * normals[:, 1:]).sum(axis=1), axis=1))
    if tilt > 0.3:
        return 0.0
    surprise = np.median(np.abs(residuals[:, 0] - (shares[..., 0] * residuals[:, 1:]).sum(axis=1)))
    return float(surprise / (np.median(np.abs(residuals[:, 0])) + 1e-300) - 2 * tilt)
