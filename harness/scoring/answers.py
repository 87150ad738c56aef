"""From whatever a regressor returned to a polynomial in the cloud's variables."""

from collections.abc import Iterable, Sequence
from numbers import Number
from typing import Any

import numpy as np

from ..algebra.polynomial import MAX_DEGREE, Polynomial, default_names
from ..arrays import Floats
from ..errors import InputError
from ..numerics.distance import quantile, spread, thin

_MAX_CLEARED_TERMS = 1000


def as_answers(returned: Any) -> list[Any]:
    """One text or one polynomial is one answer."""
    is_collection = isinstance(returned, Iterable) and not isinstance(returned, str | bytes)
    return list(returned) if is_collection and getattr(returned, "ndim", 1) > 0 else [returned]


def as_polynomial(item: Any, variables: Sequence[str], points: Floats) -> Polynomial:
    """Read one answer, or say why it is not a relation between the variables."""
    if isinstance(item, Number) and not hasattr(item, "free_symbols"):
        raise InputError("a number, not a polynomial")
    if isinstance(item, str):
        from ..algebra.formula import parse_formula  # It imports SymPy.

        item = parse_formula(item, variables)
    if getattr(item, "is_Equality", False):
        item = item.lhs - item.rhs
    if hasattr(item, "as_poly") and not getattr(item, "is_Matrix", False):
        item = _from_expression(item.as_expr(), variables, points)
    if not isinstance(item, Polynomial):
        raise InputError(f"a {type(item).__name__}, not a Polynomial or a SymPy expression")
    if not np.isfinite(item.coefficients).all():
        raise InputError("a coefficient is NaN or infinite")
    if not 0 < item.degree <= MAX_DEGREE:
        raise InputError(f"its degree is above {MAX_DEGREE}" if item.degree else "a constant")
    if set(item.variables) <= set(variables):
        return item.in_variables(variables)
    if item.variables == default_names(len(variables)):
        return Polynomial(item.exponents, item.surds or item.coefficients, variables)
    raise InputError(f"its variables are {', '.join(item.variables)}, not {', '.join(variables)}")


def _from_expression(expression: Any, variables: Sequence[str], points: Floats) -> Polynomial:
    if expression.is_number or expression.is_polynomial():
        return Polynomial.from_sympy(expression, variables)
    from ..algebra.clearing import cleared
    from ..algebra.formula import evaluate

    (polynomial,) = cleared(expression, variables, _MAX_CLEARED_TERMS)
    # Clearing forgets the sign of a root: sqrt(r) + 1 and sqrt(r) - 1 give one polynomial.
    points = thin(points, 500)
    moved = points + spread(points) * np.random.default_rng(0).standard_normal(points.shape)
    on, off = (
        np.abs(evaluate(expression, dict(zip(variables, rows.T, strict=True)).__getitem__))
        * np.ones(len(rows))
        for rows in (points, moved)
    )
    if not quantile(on, 0.1) < np.nanmedian(off) / 4:
        raise InputError("as written, it does not vanish on the points")
    return polynomial
