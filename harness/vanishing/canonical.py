"""One form for each relation, whoever found it and however they wrote it."""

from collections.abc import Iterable
from functools import cache, partial

import numpy as np

from ..algebra.polynomial import Polynomial, reading_order
from ..arrays import Floats
from ..numerics.distance import thin
from ..numerics.fitting import MAX_ROWS, Fit
from .evidence import Evidence
from .exact import exact_form
from .factors import vanishing_factors
from .probing import probes, shape

PRINTED_PRECISION = 2e-5
"""A polynomial this close to a relation is that relation, written with five or six digits."""


class Canonicaliser:
    """Cleans polynomials with the points that they were fitted to. It never repairs a wrong one."""

    def __init__(self, values: Floats) -> None:
        self.values = thin(values, MAX_ROWS)
        self.evidence = Evidence(self.values)
        self._shape = cache(partial(shape, points=probes(self.evidence, 200)[1]))
        self._sizes = np.sqrt(np.mean(np.square(self.values), axis=0) + self.evidence.units**2)

    def forms(self, polynomial: Polynomial) -> tuple[Polynomial, Polynomial | None]:
        """The canonical form with float coefficients, and the exact one if the points support it."""
        if polynomial.degree == 0:
            return polynomial, None
        polynomial = self._balanced(polynomial)
        distance = self.evidence.distance(polynomial)
        if distance < 0.2:
            for factor in vanishing_factors(polynomial, self.evidence):
                if self._stands_for(distance, factor):
                    return self.forms(factor)
            fit = Fit.weigh(polynomial, self.values, self.evidence.units).polished().pruned()
            if self._stands_for(distance, fit.polynomial):
                return fit.polynomial.monic(), exact_form(fit)
        return polynomial.monic(), None

    def same(self, first: Polynomial, second: Polynomial) -> bool:
        """Whether two canonical forms are one relation."""
        return first == second if first.exact and second.exact else self.near(first, second)

    def near(self, first: Polynomial, second: Polynomial) -> bool:
        """Whether they are equal up to scale, within a tolerance that follows the noise."""
        angle = self.angle(first, second)
        if angle > 0.1:
            return False
        rounding = self._shape(first)[1] + self._shape(second)[1]
        return angle <= max(10 * self.evidence.distance(second), 5 * PRINTED_PRECISION, rounding)

    def angle(self, first: Polynomial, second: Polynomial) -> float:
        """The sine of the angle between them, as functions around the cloud."""
        cosine = float(self._shape(first)[0] @ self._shape(second)[0])
        return float(np.sqrt(max(1 - cosine**2, 0)))

    def _stands_for(self, distance: float, cleaned: Polynomial) -> bool:
        """Whether `cleaned` is a relation, and one that the given polynomial already matched."""
        close = distance <= PRINTED_PRECISION or distance <= 1.5 * self.evidence.distance(cleaned)
        return close and self.evidence.vanishes(cleaned)

    def _balanced(self, polynomial: Polynomial) -> Polynomial:
        """Rescale so that nothing overflows, and drop terms that are lost in rounding."""
        logs = np.log(np.abs(polynomial.coefficients)) + polynomial.exponents @ np.log(self._sizes)
        scaled = polynomial.coefficients / np.abs(polynomial.coefficients).max()
        return polynomial.with_coefficients(scaled * (logs > logs.max() + np.log(1e-18)))


def tidy(polynomials: Iterable[Polynomial], values: Floats) -> list[Polynomial]:
    """Canonical forms, exact where the points support it, without duplicates, the simplest first."""
    canonicaliser = Canonicaliser(values)
    distinct: list[Polynomial] = []
    for polynomial in dict.fromkeys(polynomials):
        numeric, exact = canonicaliser.forms(polynomial)
        cleaned = exact or numeric
        if cleaned.degree and not any(canonicaliser.same(cleaned, other) for other in distinct):
            distinct.append(cleaned)
    return sorted(distinct, key=reading_order)
