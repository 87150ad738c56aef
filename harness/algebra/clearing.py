"""From an equation with fractions and roots to a polynomial, in exact arithmetic.

The formula becomes one fraction in lowest terms, in which each root is a further variable with its own
equation. A resultant removes those again, the outermost first.
"""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
import sympy

from ..errors import InputError
from .fractions import Algebra, Undecidable
from .polynomial import Polynomial

MAX_ROOTS = 3
MAX_ROOT_ORDER = 4
_MAX_RESULTANT_WORK = 1e8


def cleared(
    expression: Any, variables: Sequence[str], max_terms: int, factored: bool = False
) -> list[Polynomial]:
    """A polynomial that vanishes wherever the expression does or, if `factored`, its irreducible factors."""
    algebra = Algebra(len(expression.free_symbols), max_terms)
    try:
        exact = expression.xreplace(
            {number: sympy.Rational(number) for number in expression.atoms(sympy.Float)}
        )
        equation = algebra.from_sympy(exact).above
        roots = [rule for rule in algebra.rules if not algebra.meanings[rule.generator].is_number]
        if len(roots) > MAX_ROOTS or any(root.order > MAX_ROOT_ORDER for root in roots):
            raise Undecidable(f"it may hold {MAX_ROOTS} roots, of order {MAX_ROOT_ORDER} at most")
        for index, order, rule in roots:
            # A resultant multiplies `order` conjugates, so it has to be refused before it is computed.
            if (len(equation) * len(rule) ** int(equation.degrees()[index])) ** order > _MAX_RESULTANT_WORK:
                raise Undecidable("clearing its roots gives too many terms")
            if equation.degrees()[index] > 0:
                equation = algebra.reduce(equation.resultant(rule, index))
        parts = [equation]
        if roots or factored:
            # A root of a fraction brings its denominator in, where the expression is undefined.
            parts = [
                part
                for part, _ in equation.factor()[1]
                if all(below % part for below in algebra.radicand_denominators)
            ]
        if not factored:
            parts = [prod(parts, start=algebra.ring.constant(1))]
        return [_as_polynomial(part, algebra, variables) for part in parts]
    except (Undecidable, TypeError) as error:
        raise InputError(f"it does not clear to a polynomial: {error}") from None


def _as_polynomial(exact: Any, algebra: Algebra, variables: Sequence[str]) -> Polynomial:
    powers = np.array([[int(power) for power in row] for row in exact.monoms()]).reshape(
        len(exact), algebra.ring.nvars()
    )
    largest = max(map(abs, exact.coeffs()), default=1)
    coefficients = np.array([float(coefficient / largest) for coefficient in exact.coeffs()])
    exponents = np.zeros((len(exact), len(variables)), np.int64)
    for index in np.flatnonzero(powers.any(axis=0)).tolist():
        meaning = algebra.meanings[index]
        if meaning.is_number:
            coefficients *= float(meaning) ** powers[:, index]
        elif meaning.is_Symbol and meaning.name in variables:
            exponents[:, variables.index(meaning.name)] += powers[:, index]
        else:
            raise Undecidable(f"{str(meaning)[:60]} is not algebraic in {', '.join(variables)}")
    return Polynomial(exponents, coefficients, variables)
