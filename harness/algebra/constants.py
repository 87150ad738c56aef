"""Recognising exact constants, only where chance could not have produced them.

Any number is near some fraction. A candidate counts only if it lies within the number's error, and is so
simple that a random number would rarely come that close to anything as simple.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from math import gcd, lcm

import numpy as np

from .polynomial import Polynomial
from .surd import Surd

_RADICANDS = (1, 2, 3, 5, 6, 7, 10, 11, 13, 14, 15, 17, 19, 21, 30)
# Relative error * height is about the chance of a coincidence. It must be below this, divided by the root
# of the height (at most 3,000), so that complicated fractions have to earn their place.
_COINCIDENCE = 0.03


def simplest_surd(value: float, error: float, lenience: float = 1.0) -> Surd | None:
    """The simplest p/q * sqrt(r) within the relative `error` of `value`, if it is simple for that error."""
    allowed = lenience * _COINCIDENCE / error
    max_height = max(allowed ** (2 / 3), allowed / 3000)
    best, error = None, max(error, 1e-15)
    for radicand in _RADICANDS if 1 / (2 * max_height + 1) < abs(value) < 2 * max_height else ():
        if radicand > max_height:
            break
        ratio = abs(value) / math.sqrt(radicand)
        p, q = _simplest_fraction(ratio * (1 - error), ratio * (1 + error))
        if height(surd := Surd(Fraction(p if value > 0 else -p, q), radicand)) <= max_height:
            best, max_height = surd, height(surd) - 1
    return best


def height(surd: Surd) -> int:
    """How complicated it is. That is symmetric under inversion: sqrt(2) and sqrt(2)/2 both have height 4."""
    (p, q), radicand = surd.rational.as_integer_ratio(), surd.radicand
    return abs(p) * q * (2 * radicand // gcd(q, radicand) if radicand > 1 else 1)


def _simplest_fraction(low: float, high: float) -> tuple[int, int]:
    """Between two positive numbers, from the part that their continued fractions share."""
    if (whole := math.floor(high)) >= low:
        return math.ceil(low), 1
    p, q = _simplest_fraction(1 / (high - whole), 1 / (low - whole))
    return whole * p + q, p


def whole_multiple(surds: Sequence[Surd]) -> list[Surd]:
    """The multiple with the fewest roots, coprime whole factors and a positive leading term."""
    radicands = [surd.radicand for surd in surds]
    commonest = Surd(Fraction(1), max(radicands, key=radicands.count))
    surds = [surd * commonest for surd in surds]
    rationals = [surd.rational for surd in surds]
    scale = Fraction(lcm(*(r.denominator for r in rationals)), gcd(*(r.numerator for r in rationals)))
    return [surd * Surd(scale if rationals[0] > 0 else -scale) for surd in surds]


def coordinate_relation(variables: Sequence[str], column: int, value: float, error: float) -> Polynomial:
    """The relation x - value, exact if the value is recognised."""
    exponents = np.zeros((2, len(variables)), np.int64)
    exponents[0, column] = 1
    error = max(error, 1e-13 * abs(value))
    if (
        surd := simplest_surd(-value, error / abs(value)) if abs(value) > error else Surd(Fraction(0))
    ) is None:
        return Polynomial(exponents, [1.0, -value], variables)
    return Polynomial(exponents, whole_multiple([Surd(Fraction(1)), surd]), variables)
