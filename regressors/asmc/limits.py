"""What both regressors refuse before they start."""

from typing import Any

from harness.algebra import monomials
from harness.points import read_points, require_safe_degree

MAX_TERMS = 32


def require_within_limits(points: Any, max_degree: int, max_monomials: int) -> None:
    values, names = read_points(points)
    monomials.require_basis_within(len(names), max_degree, max_monomials)
    require_safe_degree(values, names, max_degree)
