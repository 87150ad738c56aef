"""Exact coefficients, claimed only where chance could not have produced them.

Any number is near some fraction. A candidate counts only if it lies within the coefficient's error, and
is so simple that a random number would rarely come that close to anything as simple.
"""

from fractions import Fraction
from math import gcd, lcm, sqrt

import numpy as np

from ..algebra.polynomial import Polynomial
from ..algebra.surd import Surd
from ..numerics.fitting import Fit

_RADICANDS = (1, 2, 3, 5, 6, 7, 10, 11, 13, 14, 15, 17, 19, 21, 30)
# Relative error * height is about the chance of a coincidence. It must be below this, divided by the root
# of the height (at most 100), so that complicated fractions have to earn their place.
_COINCIDENCE = 0.03


def exact_form(fit: Fit) -> Polynomial | None:
    """The same polynomial with exact coefficients, if there is one that fits as well."""
    coefficients, uncertainty = fit.polynomial.coefficients, fit.uncertainty()
    relative = uncertainty / coefficients[:, None]
    best_known = np.argsort(np.linalg.norm(relative, axis=1), kind="stable")
    for pivot in best_known[:6]:
        errors = np.linalg.norm(relative - relative[pivot], axis=1) + 1e-14
        surds = []
        for ratio, error in zip((coefficients / coefficients[pivot]).tolist(), errors.tolist(), strict=True):
            if (surd := simplest_surd(ratio, error)) is None:
                break
            surds.append(surd)
        else:
            if fit.fits_as_well(fit.pencil.distance(np.array(surds, dtype=float))):
                return fit.polynomial.with_coefficients(_cleared(surds))
    return None


def simplest_surd(value: float, error: float) -> Surd | None:
    """The simplest p/q * sqrt(r) within the relative `error` of `value`, with p or q at most 100."""
    max_height = max((_COINCIDENCE / error) ** (2 / 3), _COINCIDENCE / error / 100)
    best = None
    for radicand in _RADICANDS if 1 / (2 * max_height + 1) < abs(value) < 2 * max_height else ():
        if radicand > max_height:
            break
        ratio = abs(value) / sqrt(radicand)
        larger = max(ratio, 1 / ratio)
        small = next((n for n in range(1, 101) if abs(round(n * larger) / (n * larger) - 1) <= error), None)
        if small is None:
            continue
        p, q = (round(small * larger), small) if ratio >= 1 else (small, round(small * larger))
        # Symmetric under inversion: sqrt(2) and sqrt(2)/2 both have height 4.
        height = p * q * (2 * radicand // gcd(q, radicand) if radicand > 1 else 1)
        if height <= max_height:
            best, max_height = Surd(Fraction(p if value > 0 else -p, q), radicand), height - 1
    return best


def _cleared(surds: list[Surd]) -> list[Surd]:
    """The multiple with the fewest roots, coprime whole factors and a positive leading term."""
    radicands = [surd.radicand for surd in surds]
    commonest = Surd(Fraction(1), max(radicands, key=radicands.count))
    surds = [surd * commonest for surd in surds]
    rationals = [surd.rational for surd in surds]
    scale = Fraction(lcm(*(r.denominator for r in rationals)), gcd(*(r.numerator for r in rationals)))
    return [surd * Surd(scale if rationals[0] > 0 else -scale) for surd in surds]
