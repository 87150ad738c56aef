"""Exact arithmetic in the field that a few real algebraic numbers generate."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import flint

from .balls import Ball, arb
from .closed_forms import algebraic, at_ball, integer_relation
from .fractions import Undecidable

MAX_DEGREE = 16


@dataclass(frozen=True)
class Element:
    """A polynomial in the field's generator, whose minimal polynomial is `modulus`."""

    polynomial: Any
    modulus: Any

    def __add__(self, other: "Element") -> "Element":
        return Element(self.polynomial + other.polynomial, self.modulus)

    def __sub__(self, other: "Element") -> "Element":
        return Element(self.polynomial - other.polynomial, self.modulus)

    def __mul__(self, other: "Element") -> "Element":
        return Element(self.polynomial * other.polynomial % self.modulus, self.modulus)

    def __truediv__(self, other: "Element") -> "Element":
        if other.is_zero:
            raise Undecidable("it divides by zero")
        common, inverse, _ = other.polynomial.xgcd(self.modulus)
        return self * Element(inverse / common[0], self.modulus)

    @property
    def is_zero(self) -> bool:
        return bool(self.polynomial.is_zero())

    def solves(self, coefficients: Sequence[int]) -> bool:
        return bool((flint.fmpq_poly(list(coefficients))(self.polynomial) % self.modulus).is_zero())


class NumberField:
    """It is guessed from the balls' digits. What is then computed in it is exact."""

    def __init__(self, values: Sequence[Ball]) -> None:
        self._generator, self._modulus = arb(0), flint.fmpq_poly([0, 1])
        for multiple, value in enumerate(values, 1):
            if self._guess(value) is None:
                self._generator += multiple * value
                if (found := algebraic(self._generator, MAX_DEGREE, (1,))) is None:
                    raise Undecidable(f"its numbers generate a field of degree above {MAX_DEGREE}")
                self._modulus = flint.fmpq_poly(list(found.polynomial))

    def number(self, value: Fraction | int) -> Element:
        return Element(flint.fmpq_poly([flint.fmpq(value.numerator, value.denominator)]), self._modulus)

    def element(self, value: Ball) -> Element:
        if (found := self._guess(value)) is None:
            raise Undecidable("no number field was found for it")
        return found

    def _guess(self, value: Ball) -> Element | None:
        if value.contains(0):
            return self.number(0)
        # Times the modulus's derivative, an element has far shorter coefficients.
        slope = self._modulus.derivative()
        scaled = value * at_ball(slope, self._generator) * (1 + arb(0, arb(2) ** (64 - flint.ctx.prec)))
        relation = integer_relation([scaled, *(self._generator**n for n in range(self._modulus.degree()))])
        if not relation or not relation[0]:
            return None
        return Element(flint.fmpq_poly(relation[1:]), self._modulus) / Element(
            -relation[0] * slope, self._modulus
        )
