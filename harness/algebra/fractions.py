"""Exact arithmetic on rational functions, with roots and transcendental values as further generators.

A generator g is either free, as exp(x) is, or obeys one rule g**q = polynomial in earlier generators. What
reduces to zero is zero for every value that the generators can take. The converse may fail, as for
sin(x)**2 + cos(x)**2 - 1, which costs a proof but never gives a false one.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import flint
import sympy

from . import monomials

_SPARE_GENERATORS = 32


class Undecidable(ArithmeticError):
    """The expression is undefined, or needs more generators than there are."""


class Rule(NamedTuple):
    generator: int
    order: int
    equation: Any


class Algebra:
    def __init__(self, n_symbols: int, max_terms: float = math.inf) -> None:
        self.max_terms = max_terms
        self.radicand_denominators: list[Any] = []
        size = n_symbols + max(n_symbols, _SPARE_GENERATORS)
        self.ring = flint.fmpq_mpoly_ctx.get(("g", size), "lex")
        self.meanings: dict[int, Any] = {}
        """The SymPy expression that each generator in use stands for, by its index in the ring."""
        self._known: dict[Any, Exact] = {}
        self.rules: list[Rule] = []

    def number(self, value: Fraction | int) -> "Exact":
        return Exact(self, self.ring.constant(flint.fmpq(value.numerator, value.denominator)))

    def generator(self, meaning: Any, order: int = 0, power: Any = None) -> "Exact":
        """The generator for `meaning`. With an `order`, it obeys g**order = `power`."""
        if meaning not in self._known:
            # Later generators come first in the ring's order, so that each rule's leading term is g**order.
            index = self.ring.nvars() - 1 - len(self.meanings)
            if index < 0:
                raise Undecidable("it holds too many different functions and roots")
            self.meanings[index] = meaning
            self._known[meaning] = Exact(self, self.ring.gen(index))
            if order:
                self.rules.insert(0, Rule(index, order, self.ring.gen(index) ** order - power))
        return self._known[meaning]

    def reduce(self, polynomial: Any) -> Any:
        for index, order, rule in self.rules:
            if polynomial.degrees()[index] >= order:
                polynomial = polynomial % rule
        return polynomial

    def apply(self, function: str, argument: "Exact") -> "Exact":
        return self.from_sympy(getattr(sympy, function)(argument.to_sympy()))

    def from_sympy(self, expression: Any) -> "Exact":
        if expression.is_Rational:
            return self.number(Fraction(expression.p, expression.q))
        if expression in self._known:
            return self._known[expression]
        if expression.has(sympy.Float, sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.I):
            raise Undecidable("it is not an exact real expression")
        if expression.is_Add:
            return sum(map(self.from_sympy, expression.args), self.number(0))
        if expression.is_Mul:
            return math.prod(map(self.from_sympy, expression.args), start=self.number(1))
        if expression.is_Pow and expression.exp.is_Rational:
            return self._root(expression.base, expression.exp.q) ** expression.exp.p
        if isinstance(expression, sympy.exp):
            terms = sympy.Add.make_args(sympy.expand_mul(expression.exp))
            return math.prod(map(self._exponential, terms), start=self.number(1))
        return self.generator(expression)

    def conjugates(self, polynomial: Any) -> list[Any]:
        """The polynomial with the sign of one square root of a number changed, for each that it holds."""
        gens = self.ring.gens()
        return [
            polynomial.compose(*gens[:index], -gens[index], *gens[index + 1 :])
            for index, order, _ in self.rules
            if order == 2 and self.meanings[index].is_number and polynomial.degrees()[index] > 0
        ]

    def _exponential(self, term: Any) -> "Exact":
        multiple, rest = term.as_coeff_Mul()
        base = sympy.exp(rest)
        if multiple == 1 and isinstance(base, sympy.exp):
            return self.generator(base)
        return self._root(base, multiple.q) ** multiple.p

    def _root(self, base: Any, order: int) -> "Exact":
        if order == 1:
            return self.from_sympy(base)
        if base.is_Integer and base > 1 and len(primes := sympy.factorint(base, limit=10_000)) > 1:
            return math.prod(
                (self._root(sympy.Integer(p), order) ** n for p, n in primes.items()), start=self.number(1)
            )
        if base.is_Integer and base > 1 and order > 2 and order % 2 == 0:
            # So that the square of 3**(1/4) is known to be sqrt(3).
            return self.generator(base ** sympy.Rational(1, order), 2, self._root(base, order // 2).above)
        value = self.from_sympy(base)
        below = Exact(self, value.below)
        self.radicand_denominators.append(value.below)
        meaning = base ** sympy.Rational(1, order) * below.to_sympy()
        return self.generator(meaning, order, value.above * value.below ** (order - 1)) / below


class Exact:
    """`above / below`, two polynomials of an `Algebra` without a common factor."""

    def __init__(self, algebra: Algebra, above: Any, below: Any = None, common: Any = None) -> None:
        """`common` is a multiple of the common factor, where one smaller than `below` is known."""
        below = algebra.ring.constant(1) if below is None else below
        reduced = algebra.reduce(above), algebra.reduce(below)
        if reduced[1].is_zero():
            raise Undecidable("it divides by zero")
        if common is None or reduced[0] is not above or reduced[1] is not below or above.is_zero():
            (above, below), common = reduced, reduced[1]
        shared = (1 if common.is_constant() else above.gcd(common)) * below.leading_coefficient()
        self.algebra, self.above, self.below = algebra, above / shared, below / shared
        if self.n_terms > algebra.max_terms:
            raise Undecidable("it has too many terms")

    @property
    def is_zero(self) -> bool:
        return bool(self.above.is_zero())

    @property
    def n_terms(self) -> int:
        return len(self.above) + len(self.below)

    def __add__(self, other: "Exact") -> "Exact":
        shared = self.below.gcd(other.below)
        ours, theirs = self.below / shared, other.below / shared
        return Exact(self.algebra, self.above * theirs + other.above * ours, self.below * theirs, shared)

    def __neg__(self) -> "Exact":
        return Exact(self.algebra, -self.above, self.below, self.algebra.ring.constant(1))

    def __sub__(self, other: "Exact") -> "Exact":
        return self + -other

    def __mul__(self, other: "Exact") -> "Exact":
        first, second = self.above.gcd(other.below), other.above.gcd(self.below)
        above, below = (
            (self.above / first) * (other.above / second),
            (self.below / second) * (other.below / first),
        )
        return Exact(self.algebra, above, below, self.algebra.ring.constant(1))

    def __truediv__(self, other: "Exact") -> "Exact":
        return Exact(self.algebra, self.above * other.below, self.below * other.above)

    def __pow__(self, power: int) -> "Exact":
        if monomials.count(max(self.n_terms - 2, 0), abs(power)) > self.algebra.max_terms**2:
            raise Undecidable("it has too many terms")
        above, below = (self.above, self.below) if power >= 0 else (self.below, self.above)
        return Exact(self.algebra, above ** abs(power), below ** abs(power))

    def simplified(self) -> "Exact":
        """Also cancel factors with square roots in their coefficients, which a gcd over Q cannot see."""
        rational = self
        while conjugates := self.algebra.conjugates(rational.below):
            rational = Exact(self.algebra, rational.above * conjugates[0], rational.below * conjugates[0])
        return rational if rational.n_terms <= self.n_terms else self

    def substitute(self, values: dict[int, "Exact"]) -> "Exact":
        """Replace the generators with these indices, all at once."""
        return _compose(self.algebra, self.above, values) / _compose(self.algebra, self.below, values)

    def to_sympy(self, factored: bool = False) -> Any:
        content, powers = flint.fmpq(1), []
        for polynomial, sign in ((self.above, 1), (self.below, -1)):
            number, parts = polynomial.factor() if factored else (flint.fmpq(1), [(polynomial, 1)])
            content *= number**sign
            powers += [_expand(self.algebra, part) ** (sign * int(power)) for part, power in parts]
        return sympy.Mul(_rational(content), *powers)


def coefficients(polynomial: Any, index: int) -> list[Any]:
    """The coefficients of the powers of one generator, from the constant term up."""
    generator, found = polynomial.context().gen(index), []
    while not polynomial.is_zero():
        polynomial, remainder = divmod(polynomial, generator)
        found.append(remainder)
    return found


def _compose(algebra: Algebra, polynomial: Any, values: dict[int, Exact]) -> Exact:
    degrees = polynomial.degrees()
    present: Sequence[int] = [index for index in values if degrees[index] > 0]
    if not present:
        return Exact(algebra, polynomial)
    total = algebra.number(0)
    for coefficient in reversed(coefficients(polynomial, present[0])):
        total = total * values[present[0]] + _compose(algebra, coefficient, values)
    return total


def _expand(algebra: Algebra, polynomial: Any) -> Any:
    return sympy.Add(
        *(
            sympy.Mul(_rational(number), *(algebra.meanings[i] ** int(n) for i, n in enumerate(powers) if n))
            for powers, number in polynomial.terms()
        )
    )


def _rational(number: Any) -> Any:
    return sympy.Rational(int(number.p), int(number.q))
