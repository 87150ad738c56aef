"""From `y = f(x)` to a polynomial, in exact arithmetic.

The formula becomes one fraction in lowest terms. Each root becomes a new variable r with the equation
r^q = radicand, and a resultant removes it again, the outermost first.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import sympy
from flint import fmpq, fmpq_mpoly_ctx

from harness.algebra.polynomial import Polynomial

MAX_ROOTS = 3
MAX_ROOT_ORDER = 4


class _NotAlgebraicOrTooLarge(Exception):
    pass


@dataclass(frozen=True)
class _Fraction:
    top: Any
    bottom: Any


def implicit_polynomials(
    formula: Any,
    inputs: Mapping[str, int],
    target: int,
    variables: Sequence[str],
    max_terms: int,
    max_degree: int,
) -> list[Polynomial]:
    """The irreducible polynomials in the target's column that `target = formula` implies.

    `inputs` gives the column of each symbol. The list is empty for a formula that is not algebraic,
    or whose polynomial is beyond the limits.
    """
    try:
        cleared = _Ring(formula, inputs, len(variables), 4 * max_terms, 2 * max_degree).clear(target)
    except _NotAlgebraicOrTooLarge:
        return []
    return [
        _as_polynomial(factor, variables)
        for factor, _ in cleared.factor()[1]
        if factor.degrees()[target] > 0 and len(factor) <= max_terms and factor.total_degree() <= max_degree
    ]


class _Ring:
    """Polynomials in the columns and in one more variable for each root."""

    def __init__(
        self, formula: Any, inputs: Mapping[str, int], n_columns: int, max_terms: int, max_degree: int
    ) -> None:
        self.formula, self.inputs, self.n_columns = formula, inputs, n_columns
        self.max_terms, self.max_degree = max_terms, max_degree
        self.context = fmpq_mpoly_ctx.get(("v", n_columns + MAX_ROOTS), "lex")
        self.one = self.context.constant(1)
        self.roots: dict[tuple[Any, int], int] = {}
        self.root_equations: dict[int, Any] = {}

    def clear(self, target: int) -> Any:
        value = self._convert(self.formula)
        equation = self.context.gen(target) * value.bottom - value.top
        for root, defining in reversed(self.root_equations.items()):
            order = int(defining.degrees()[root])
            # A resultant multiplies `order` conjugates, so it has to be refused before it is computed.
            if (len(equation) * len(defining) ** int(equation.degrees()[root])) ** order > 1e8:
                raise _NotAlgebraicOrTooLarge
            equation = self._bounded(equation.resultant(defining, root))
        return equation

    def _convert(self, node: Any) -> _Fraction:
        if node.is_Symbol:
            return _Fraction(self.context.gen(self.inputs[node.name]), self.one)
        if node.is_number and node.is_real:
            number = node if node.is_Rational else sympy.Rational(node.evalf(17))
            return _Fraction(self.context.constant(fmpq(int(number.p), int(number.q))), self.one)
        if node.is_Add or node.is_Mul:
            return reduce(self._add if node.is_Add else self._multiply, map(self._convert, node.args))
        if node.is_Pow and node.exp.is_Rational and abs(node.exp.p) <= self.max_degree:
            base = self._convert(node.base) if node.exp.q == 1 else self._root(node.base, int(node.exp.q))
            if node.exp < 0:
                base = self._lowest_terms(base.bottom, base.top)
            return reduce(self._multiply, [base] * abs(int(node.exp.p)))
        raise _NotAlgebraicOrTooLarge

    def _root(self, radicand: Any, order: int) -> _Fraction:
        if (radicand, order) not in self.roots:
            value = self._convert(radicand)
            if order > MAX_ROOT_ORDER or len(self.roots) == MAX_ROOTS:
                raise _NotAlgebraicOrTooLarge
            root = self.roots[radicand, order] = self.n_columns + len(self.roots)
            self.root_equations[root] = self.context.gen(root) ** order * value.bottom - value.top
        return _Fraction(self.context.gen(self.roots[radicand, order]), self.one)

    def _add(self, left: _Fraction, right: _Fraction) -> _Fraction:
        top = left.top * right.bottom + right.top * left.bottom
        return self._lowest_terms(top, left.bottom * right.bottom)

    def _multiply(self, left: _Fraction, right: _Fraction) -> _Fraction:
        return self._lowest_terms(left.top * right.top, left.bottom * right.bottom)

    def _lowest_terms(self, top: Any, bottom: Any) -> _Fraction:
        if bottom.is_zero():
            raise _NotAlgebraicOrTooLarge
        common = top.gcd(bottom)
        return _Fraction(self._bounded(top / common), self._bounded(bottom / common))

    def _bounded(self, polynomial: Any) -> Any:
        if len(polynomial) > self.max_terms or polynomial.total_degree() > self.max_degree:
            raise _NotAlgebraicOrTooLarge
        return polynomial


def _as_polynomial(exact: Any, variables: Sequence[str]) -> Polynomial:
    exponents = np.array([[int(power) for power in monomial] for monomial in exact.monoms()])
    largest = max(map(abs, exact.coeffs()))
    coefficients = [float(coefficient / largest) for coefficient in exact.coeffs()]
    return Polynomial(exponents[:, : len(variables)], coefficients, variables)
