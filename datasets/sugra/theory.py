"""The potential of three-dimensional half-maximal supergravity, on any type that has arithmetic.

Equation numbers are those of Duboeuf, Eloy and Larios, "Machine Learning the Conformal Manifold of
Holographic CFT2's" (2025). Matrices are NumPy arrays of objects; `apply(name, x)` gives exp and sqrt.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from harness.potentials.graph import Apply

FIELDS = tuple(f"x{index}" for index in range(1, 14))
METRIC_FIELDS = (*FIELDS[:6], "m11", "m12", "m13", "m22", "m23", "m33", "x13")
"""The same thirteen scalars, with the entries of m in place of x7 to x12."""
XI_FIELDS = tuple(f"xi{row}{column}" for row in (1, 2, 3) for column in (1, 2, 3))
"""The nine entries of xi that eq. 2.3 sets to zero. They may follow either set of thirteen."""
HALF = Fraction(1, 2)


class Scalars(NamedTuple):
    xi: Any
    phi: Any
    m: Any
    m_inverse: Any
    det_m_inverse: Any
    dilaton_weight: Any
    """exp(-2 * dilaton)"""


def paper_scalars(fields: Sequence[Any], apply: Apply) -> Scalars:
    """Eqs. 2.3 and 2.4, from the vector of eq. 2.6."""
    x7, x8, x9, x10, x11, x12, x13 = fields[6:13]
    root2, root3 = apply("sqrt", 2), apply("sqrt", 3)
    # nu is a diagonal matrix times a unit triangle, so its inverse needs no division.
    logs = np.array([2 * x7 + x8 + x9 / root3, 2 * x7 - x8 + x9 / root3, 2 * x7 - 2 * x9 / root3])
    u, w = x10 / root2, x12 / root2
    v = x11 / root2 + u * w * HALF
    triangle = np.array([[1, u, v], [0, 1, w], [0, 0, 1]])
    inverse = np.array([[1, -u, u * w - v], [0, 1, -w], [0, 0, 1]])
    roots = np.array([apply("exp", log * HALF) for log in logs])
    inverse_roots = np.array([1 / (root * Fraction(1)) for root in roots])
    nu, nu_inverse = roots[:, None] * triangle, inverse * inverse_roots
    return Scalars(
        *_xi_and_phi(fields),
        m=nu @ nu.T,
        m_inverse=nu_inverse.T @ nu_inverse,
        det_m_inverse=apply("exp", -6 * x7),
        dilaton_weight=apply("exp", -2 * x13),
    )


def metric_scalars(fields: Sequence[Any], apply: Apply) -> Scalars:
    """The same, from `METRIC_FIELDS`."""
    m = np.array(fields[6:12])[np.array([[0, 1, 2], [1, 3, 4], [2, 4, 5]])]
    adjugate = np.array([np.cross(m[(row + 1) % 3], m[(row + 2) % 3]) for row in range(3)])
    det_inverse = 1 / (adjugate[0] @ m[0])
    weight = apply("exp", -2 * fields[12])
    return Scalars(*_xi_and_phi(fields), m, adjugate * det_inverse, det_inverse, weight)


def metric_fields(state: Scalars, dilaton: Any) -> list[Any]:
    """The inverse of `metric_scalars`, with `XI_FIELDS`."""
    upper = [*state.phi[np.triu_indices(3, 1)], *state.m[np.triu_indices(3)]]
    return [*state.xi[:, 3], *upper, dilaton, *state.xi[:, :3].ravel()]


def _xi_and_phi(fields: Sequence[Any]) -> tuple[Any, Any]:
    x1, x2, x3, x4, x5, x6 = fields[:6]
    xi = np.array([[0, 0, 0, x1], [0, 0, 0, x2], [0, 0, 0, x3]], object)
    xi[:, :3] = np.array(fields[13:] or [0] * 9, object).reshape(3, 3)
    return xi, np.array([[0, x4, x5], [-x4, 0, x6], [-x5, -x6, 0]])


def potential(state: Scalars) -> Any:
    """Eq. 2.5."""
    xi, phi, m, inverse, det_inverse, weight = state
    trace, xi2 = np.trace, xi @ xi.T
    mixed = (xi2 + phi) @ inverse
    upper = m + mixed @ (xi2 - phi) + 2 * xi2
    bracket = (
        -trace(m + inverse)
        + trace(phi @ inverse @ phi)
        - 2 * trace(phi @ inverse @ xi2)
        - 2 * trace(xi2)
        - trace(xi2 @ inverse @ xi2)
        + HALF * det_inverse * (1 - trace(phi @ phi) - trace(xi2 @ xi2) + trace(xi2) ** 2)
        + HALF * _triple(mixed.T, mixed, upper)
        + HALF**2 * _triple(inverse, upper, upper)
    )
    return 4 * weight**2 + 2 * weight * bracket


def _triple(a: Any, b: Any, c: Any) -> Any:
    """T(A, B, C) of eq. 2.5: both index triples contracted with epsilon."""
    total = 0
    for row, column in product(range(3), repeat=2):
        i, j, k, n = (row + 1) % 3, (row + 2) % 3, (column + 1) % 3, (column + 2) % 3
        total += a[row, column] * (
            b[i, k] * c[j, n] + b[j, n] * c[i, k] - b[i, n] * c[j, k] - b[j, k] * c[i, n]
        )
    return total


def paper_potential(fields: Sequence[Any], apply: Apply) -> Any:
    """V as a function of the vector of eq. 2.6."""
    return potential(paper_scalars(fields, apply))


def metric_potential(fields: Sequence[Any], apply: Apply) -> Any:
    """V as a function of `METRIC_FIELDS`."""
    return potential(metric_scalars(fields, apply))


def scalar_matrix(state: Scalars) -> tuple[Any, Any]:
    """M of eq. A.12, and its inverse, which is eta M eta with eta of eq. A.8.

    The last four basis vectors are divided by sqrt(2), which keeps the entries rational and changes no trace.
    """
    xi, phi, m, inverse, _, weight = state
    xi2 = xi @ xi.T
    mixed = (xi2 + phi) @ inverse
    top, middle = -(xi + mixed @ xi), -inverse @ xi
    corner = HALF * np.eye(4, dtype=int).astype(object) + xi.T @ inverse @ xi
    matrix = np.zeros((12, 12), object)
    blocks = [
        [m + mixed @ (xi2 - phi) + 2 * xi2, mixed, top],
        [mixed.T, inverse, middle],
        [top.T, middle.T, corner],
    ]
    coupled = [0, 1, 2, 3, 4, 5, 8, 9, 10, 11]
    matrix[np.ix_(coupled, coupled)] = np.block(blocks)
    matrix[6, 6], matrix[7, 7] = Fraction(1) / weight, weight
    swap, scale = [3, 4, 5, 0, 1, 2, 7, 6, 8, 9, 10, 11], np.array([1] * 8 + [-2] * 4, object)
    return matrix, matrix[np.ix_(swap, swap)] * np.outer(scale, scale)
