"""Exact numbers from their digits: minimal polynomials by lattice reduction, radicals, pi and logarithms.

Any digits fit some polynomial. One counts only if it is much shorter than the digits that it explains.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import flint
import sympy

from .balls import Ball, arb, log2, precision, vanishes

# A relation must save this many bits, and a tenth of all there are: chance does so once in 60,000 trials.
_SAVED_BITS = 16
_SHORT = 80
"""Characters. A longer formula in radicals says less than the minimal polynomial."""


class Number(NamedTuple):
    expression: Any = None
    """In SymPy, if there is a short one."""
    polynomial: tuple[int, ...] = ()
    """The minimal polynomial from the constant term up, if the number is algebraic."""


def closed_form(value: Ball, max_degree: int = 8) -> Number | None:
    """The ball's radius must cover its error."""
    if vanishes(value):
        return Number(sympy.S.Zero, (0, 1))
    if not value.is_finite():
        return None
    with precision(_bits(value) + 64):
        if found := algebraic(value, max_degree):
            return found
        logs = {sympy.log(prime): arb(prime).log() for prime in (2, 3, 5)}
        turns = round(float(value / (2 * arb.pi()))) if abs(value) < 1e6 else 0
        sign, side = (1 if each > 0 else -1 for each in (value, value.sin()))
        forms: list[tuple[Ball, Any]] = [
            (value / arb.pi(), lambda number: number * sympy.pi),
            (value.exp() if abs(value) < 100 else arb.nan(), sympy.log),
            (abs(value).log(), lambda number: sign * sympy.exp(number)),
            *((value / ball, log.__mul__) for log, ball in logs.items()),
            (value.cos(), lambda number: side * sympy.acos(number) + 2 * turns * sympy.pi),
        ]
        for inner, outer in forms:
            # Each form is trivial near some value, such as exp near 0, where it has lost its digits.
            if _bits(inner) < _bits(value) + 8 and (found := algebraic(inner, 2)) and found.expression:
                return Number(outer(found.expression))
        if (relation := integer_relation([value, arb(1), arb.pi()])) and relation[0]:
            return Number(-(relation[1] + relation[2] * sympy.pi) / relation[0])
    return None


def algebraic(value: Ball, max_degree: int, powers: Sequence[int] = (1, 2, 3, 4, 6)) -> Number | None:
    """If one of these powers of it has at most this degree."""
    if not value.is_finite() or vanishes(value):
        return None
    with precision(_bits(value) + 64):
        for degree in sorted(
            {1, min(2, max_degree), min(4, max_degree), max(max_degree // 2, 1), max_degree}
        ):
            for power in powers:
                if relation := integer_relation([value ** (power * n) for n in range(degree + 1)]):
                    whole = flint.fmpz_poly(relation)(flint.fmpz_poly([0] * power + [1]))
                    for factor, _ in whole.factor()[1]:
                        if vanishes(at_ball(factor, value)):
                            radicals = _in_radicals(flint.fmpq_poly(factor), value)
                            short = factor.degree() == 1 or len(str(radicals)) <= _SHORT
                            return Number(radicals if short else None, tuple(map(int, factor.coeffs())))
    return None


def integer_relation(values: Sequence[Ball]) -> list[int] | None:
    """Whole numbers that combine the values to zero, if chance cannot explain them."""
    error, size = max(each.rad() for each in values), len(values)
    if not (error > 0 and error.is_finite()):
        return None
    column = [(each.mid() / error).mid().floor().unique_fmpz() or 0 for each in values]
    basis = flint.fmpz_mat([[int(i == j) for j in range(size)] + [column[i]] for i in range(size)]).lll()
    relation = [int(basis[0, j]) for j in range(size)]
    terms = [number * each for number, each in zip(relation, values, strict=True)]
    total = sum(terms, arb(0))
    explained = max(map(log2, terms)) - log2(total.rad())
    cost = sum(number.bit_length() + 1 for number in relation)
    return relation if vanishes(total) and 0.9 * explained - cost >= _SAVED_BITS else None


def at_ball(polynomial: Any, value: Ball) -> Ball:
    return flint.arb_poly([arb(each) for each in polynomial.coeffs()])(value)


def _bits(value: Ball) -> int:
    return min(max(int(value.rel_accuracy_bits()), 0), 100_000)


def _in_radicals(polynomial: Any, value: Ball) -> Any:
    """If shifting the variable and taking a power of it, in turn, lead down to degree one."""
    degree = polynomial.degree()
    mean = -polynomial[degree - 1] / polynomial[degree] / degree
    shift = sympy.Rational(int(mean.p), int(mean.q))
    if degree == 1:
        return shift
    deflated, power = polynomial(flint.fmpq_poly([mean, 1])).deflation()
    offset = value - arb(mean)
    # SymPy factors whatever is under a root.
    if power == 1 or deflated.numer().height_bits() > 4 * _SHORT:
        return None
    if (inner := _in_radicals(deflated, offset**power)) is None:
        return None
    size = inner if offset**power > 0 else -inner
    return shift + (1 if offset > 0 else -1) * size ** sympy.Rational(1, power)
