"""Polynomials in standardised coordinates, and the ideals that they generate."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
import sympy
from scipy.linalg import orth
from sympy.polys.groebnertools import groebner
from sympy.polys.rings import PolyElement, ring

from .draws import Floats
from .misfit import exponents_up_to

# A polynomial as coefficients by exponents; either exact (a `PolyElement`) or in floats.
Terms = dict[tuple[int, ...], float]


class Frame:
    """Centred and scaled columns. The change of variables is exact, so far offsets cost no digits."""

    def __init__(self, names: Sequence[str], centre: Floats, scale: Floats) -> None:
        self.centre, self.scale = centre, scale
        self.ring, *variables = ring([sympy.Symbol(name) for name in names], sympy.QQ, "grevlex")
        self._columns = {
            name: variable * sympy.Rational(width) + sympy.Rational(middle)
            for name, variable, middle, width in zip(names, variables, centre, scale, strict=True)
        }

    def points(self, values: Floats) -> Floats:
        return (values - self.centre) / self.scale

    def polynomial(self, expression: sympy.Expr) -> PolyElement:
        if expression.is_Symbol:
            return self._columns[expression.name]
        if expression.is_Rational or expression.is_Float:
            return self.ring(sympy.Rational(expression))
        if expression.is_Add:
            return self.ring.add(*map(self.polynomial, expression.args))
        if expression.is_Mul:
            return self.ring.mul(*map(self.polynomial, expression.args))
        if expression.is_number:
            return self.polynomial(expression.evalf(60))
        return self.polynomial(expression.base) ** int(expression.exp)


class Ideal:
    def __init__(self, frame: Frame, generators: Iterable[sympy.Expr]) -> None:
        self.generators = [frame.polynomial(generator) for generator in generators]
        # Multiples of a graded Groebner basis span every member up to a degree; the generators' may not.
        self._basis = groebner(self.generators, frame.ring) if self.generators else []
        self._span = cache(lambda degree: orth(multiples(self._basis, frame.ring.ngens, degree), 1e-12))

    def nearest(self, polynomial: PolyElement) -> tuple[float, Terms]:
        """The sine of the angle to the members of no higher degree, and the nearest of them."""
        top = degree(polynomial)
        if all(degree(member) > top for member in self._basis):
            return 1.0, {}
        given, span = vector(polynomial, top), self._span(top)
        member = span @ (span.T @ given)
        terms = dict(zip(_places(polynomial.ring.ngens, top), member, strict=True))
        return float(np.linalg.norm(given - member)), terms

    def contains(self, polynomial: PolyElement) -> bool:
        """Exactly, but for the last digit of a constant such as pi, which a law holds as a float."""
        return _largest(polynomial.rem(self._basis)) <= 1e-15 * _largest(polynomial)


def degree(polynomial: Terms) -> int:
    return max(map(sum, polynomial), default=0)


def vector(polynomial: Terms, top: int) -> Floats:
    """The coefficients on `exponents_up_to` the degree `top`, at unit length."""
    places = _places(len(next(iter(polynomial))), top)
    result = np.zeros(len(places))
    result[[places[powers] for powers in polynomial]] = [float(value) for value in polynomial.values()]
    return result / np.linalg.norm(result)


def multiples(polynomials: Iterable[Terms], n_columns: int, top: int) -> Floats:
    """One column for each product of a polynomial and a monomial, up to the degree `top`."""
    columns = [
        vector({tuple(shift + powers): value for powers, value in polynomial.items()}, top)
        for polynomial in polynomials
        if degree(polynomial) <= top
        for shift in exponents_up_to(n_columns, top - degree(polynomial))
    ]
    return np.array(columns).reshape(-1, len(_places(n_columns, top))).T


def _largest(polynomial: Terms) -> float:
    return max((abs(float(value)) for value in polynomial.values()), default=0.0)


@cache
def _places(n_columns: int, top: int) -> dict[tuple[int, ...], int]:
    return {tuple(powers): place for place, powers in enumerate(exponents_up_to(n_columns, top).tolist())}
