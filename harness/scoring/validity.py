"""Whether a polynomial vanishes on points that the regressor never saw."""

import numpy as np

from ..algebra import monomials
from ..algebra.polynomial import Polynomial
from ..contracts import Cloud
from ..numerics.distance import quantile, signed_distances
from ..numerics.fitting import refit
from ..numerics.pencil import Pencil
from ..vanishing.canonical import PRINTED_PRECISION
from ..vanishing.completion import completed
from ..vanishing.evidence import ROUNDING_LEVEL, Evidence


class Validator:
    def __init__(self, cloud: Cloud, seen: Evidence) -> None:
        self.cloud, self.seen = cloud, seen
        # A few held-out rows say little about a column's spread.
        self.unseen = Evidence(cloud.held_out, None if cloud.clean else seen.units)

    def residual(self, polynomial: Polynomial) -> float:
        return self.unseen.distance(polynomial)

    def is_valid(self, polynomial: Polynomial) -> bool:
        # Floats can be tuned to follow a smooth shape very closely, so they get less benefit of the doubt.
        rounding = ROUNDING_LEVEL if polynomial.exact else 1e-12
        if not self.cloud.clean:
            holds = all(each.vanishes(polynomial, rounding=rounding) for each in (self.unseen, self.seen))
            return holds and not self._lacks_terms(polynomial)
        points, units = self.unseen.points, self.unseen.units
        residuals = signed_distances(polynomial, points, units)
        if polynomial.degree == 0 or not self.unseen.scrambles.is_thin(polynomial, residuals):
            return False
        allowed = self.cloud.noise + PRINTED_PRECISION * units
        misses = np.abs(signed_distances(polynomial, points, allowed))
        if quantile(misses, 0.9) > 1.5 or quantile(misses, 0.995) > 10:
            return False
        if quantile(np.abs(residuals), 0.9) <= rounding:
            return True
        # Inexact coefficients excuse a residual. Being a good approximation does not.
        return self.unseen.vanishes(refit(polynomial, points), rounding=rounding) or self._is_near_a_relation(
            polynomial
        )

    def _lacks_terms(self, polynomial: Polynomial) -> bool:
        residual, n_variables = self.residual(polynomial), len(polynomial.variables)
        if residual <= PRINTED_PRECISION or polynomial.n_terms > 40 or len(self.unseen.points) < 20:
            return False
        degrees = range(1, max(polynomial.degree, 2) + 1)
        basis = monomials.basis(
            n_variables, max(sum(monomials.count(n_variables, d) <= 3000 for d in degrees), 1)
        )
        return self.residual(completed(polynomial, basis, self.seen.points, self.unseen)) < residual / 2

    def _is_near_a_relation(self, polynomial: Polynomial) -> bool:
        """For one that lacks some small terms of the relation, which noise can hide."""
        points, n_variables = self.unseen.points, len(polynomial.variables)
        if not self.cloud.noise or monomials.count(n_variables, polynomial.degree) > min(
            len(points) // 2, 500
        ):
            return bool(self.cloud.noise)
        exponents = monomials.basis(n_variables, polynomial.degree)
        coefficients = np.zeros(len(exponents))
        coefficients[monomials.positions(exponents, polynomial.exponents)] = polynomial.coefficients
        pencil = Pencil.on(points, exponents, self.unseen.units, np.ones(len(points)))
        spectrum, level = pencil.spectrum(), pencil.distance(coefficients) / 1000
        error, size = (
            np.linalg.norm(pencil.slopes @ each)
            for each in (coefficients - spectrum.project(coefficients, level), coefficients)
        )
        return bool(spectrum.distances[0] <= level and error <= 0.2 * size)

    def is_exactly_valid(self, polynomial: Polynomial) -> bool:
        """Exact coefficients have no error to excuse, so noise in the fitted points gives them no slack."""
        return self.is_valid(polynomial) and self.unseen.vanishes(polynomial)
