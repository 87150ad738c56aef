"""Guessing the exact value of a measured coordinate. Only a proof makes the guess a fact."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from .polynomial import Polynomial
from .surd import Surd


def nearest_surd(value: float, error: float) -> Surd | None:
    """A rational, or a rational times a square root, that is too simple to be this close by chance."""
    error = max(error, 1e-13 * max(abs(value), 1))
    for radicand in (1, 2, 3, 5, 6, 7, 10, 11, 13, 14, 15):
        limit = max(1, int((1e-4 / error) ** 0.5 / radicand))
        guess = Surd(Fraction(value / math.sqrt(radicand)).limit_denominator(limit), radicand)
        if abs(float(guess) - value) <= error:
            return guess
    return None


def coordinate_relation(variables: tuple[str, ...], column: int, value: float, error: float) -> Polynomial:
    """The relation x - value, exact if the value is recognised."""
    exponents = np.zeros((2, len(variables)), np.int64)
    exponents[0, column] = 1
    if (surd := nearest_surd(-value, error)) is None:
        return Polynomial(exponents, [1.0, -value], variables)
    return Polynomial(exponents, [Surd(Fraction(1)), surd], variables)


def closed_form(value: float) -> Any:
    """A SymPy number beyond a surd that matches to rounding: with pi, exp, log or a quadratic. Or None."""
    import mpmath
    import sympy

    def simple(number: float) -> Any:
        fraction = Fraction(number).limit_denominator(1000)
        return sympy.Rational(fraction.numerator, fraction.denominator)

    guesses = [simple(value / math.pi) * sympy.pi]
    if abs(value) < 30:
        guesses += [sympy.log(simple(math.exp(n * value)) or 1) / n for n in (1, 2, 3, 4)]
    if value:
        guesses += [(1 if value > 0 else -1) * sympy.exp(simple(math.log(abs(value))))]
        if quadratic := mpmath.findpoly(value, 2, maxcoeff=1000, tol=1e-11):
            guesses += sympy.Poly(quadratic, sympy.Dummy()).real_roots()
    return next((guess for guess in guesses if abs(float(guess) - value) <= 1e-13 * abs(value)), None)
