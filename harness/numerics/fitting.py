"""The best coefficients on a polynomial's own monomials, and how well the points determine them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..algebra.polynomial import Polynomial
from ..arrays import Floats, Integers, Mask
from .distance import EPSILON, distances_and_slopes, quantile, signed_distances, spread, thin
from .outliers import outlier_distance
from .pencil import Pencil, Spectrum

MAX_ROWS = 4000
# Standard errors that a coefficient may be away from the value that replaces it.
_SIGMAS = 4.0
# Errors this small come from rounding or an unconverged solver, and need not average out.
_SYSTEMATIC = 1e-5


@dataclass(frozen=True)
class Fit:
    """A polynomial with its least-squares problem. The pencil's columns are its terms."""

    polynomial: Polynomial
    pencil: Pencil
    n_points: float

    @classmethod
    def weigh(cls, polynomial: Polynomial, values: Floats, units: Floats) -> "Fit":
        """Weight the points so that residuals are distances and outliers do not count."""
        distances, steepness = distances_and_slopes(polynomial, values, units)
        trust = _trust(distances)
        # The flattest points' slopes are too uncertain to weigh by.
        weights = trust / np.maximum(steepness / quantile(steepness, 0.5), 0.3)
        pencil = Pencil.on(values, polynomial.exponents, units, weights)
        return cls(polynomial, pencil, float(np.sum(trust**2)))

    @cached_property
    def spectrum(self) -> Spectrum:
        return self.pencil.spectrum()

    @cached_property
    def distance(self) -> float:
        coefficients = self.polynomial.coefficients
        return max(self.pencil.distance(coefficients), self.pencil.rounding(coefficients))

    def polished(self, level: float | None = None) -> "Fit":
        """Move to the nearest polynomial within `level`, by default about the present distance.

        Several relations may share these monomials. Projecting keeps the one that was meant.
        """
        moved = self.spectrum.project(
            self.polynomial.coefficients, 2 * self.distance if level is None else level
        )
        return self._with(moved) if moved.any() else self

    def pruned(self) -> "Fit":
        """Drop the terms without which the polynomial fits as well."""
        fit, doubtful = self, self._doubtful_terms()
        # Each trial costs the cube of the number of terms.
        for _ in range(24 if self.polynomial.n_terms < 60 else 4):
            if not len(doubtful):
                break
            cut = fit.polynomial.coefficients.copy()
            cut[doubtful] = 0
            trial = fit._with(cut).polished(2 * self.distance)
            # If little is left after the projection, it has slid to another relation on these monomials.
            if self.fits_as_well(trial.distance) and abs(trial._slope / fit._slope - 1) < 0.5:
                fit, doubtful = trial, trial._doubtful_terms()
            else:
                doubtful = doubtful[: len(doubtful) // 2]
        return fit

    def _doubtful_terms(self) -> Integers:
        """Those whose coefficient is within its error of zero, the most doubtful first."""
        sizes = np.abs(self.polynomial.coefficients)
        significance = sizes / (np.linalg.norm(self.uncertainty(), axis=1) + EPSILON * sizes)
        slopes = sizes * np.linalg.norm(self.pencil.slopes, axis=0)
        significance[(slopes > 0) & (slopes < 1e-14 * slopes.max())] = 0
        return np.argsort(significance)[: min((significance < 1).sum(), len(sizes) - 1)]

    def uncertainty(self) -> Floats:
        """Columns that span the changes of coefficients which the points cannot rule out."""
        return self.spectrum.freedom(2 * self.distance) * self._slack(_SIGMAS**2) * self._slope

    def fits_as_well(self, distance: float) -> bool:
        n_terms = self.polynomial.n_terms
        chi_squared = n_terms + _SIGMAS * np.sqrt(2 * n_terms) + _SIGMAS**2 / 2
        return bool(distance <= np.hypot(self.distance, self._slack(chi_squared)))

    def _slack(self, chi_squared: float) -> float:
        freedom = max(self.n_points - self.polynomial.n_terms, 1.0)
        statistical = self.distance * np.sqrt(chi_squared / freedom)
        rounding = 2 * self.pencil.rounding(self.polynomial.coefficients)
        return max(float(statistical), min(self.distance, _SYSTEMATIC), rounding)

    @property
    def _slope(self) -> float:
        return float(np.linalg.norm(self.pencil.slopes @ self.polynomial.coefficients)) + 1e-300

    def _with(self, coefficients: Floats) -> "Fit":
        kept: Mask = coefficients != 0
        fit = replace(self, polynomial=self.polynomial.with_coefficients(coefficients))
        if not kept.all():
            return replace(fit, pencil=self.pencil.columns(kept))
        if "spectrum" in vars(self):
            vars(fit)["spectrum"] = self.spectrum
        return fit


def inlier_weights(polynomial: Polynomial, values: Floats, units: Floats) -> Floats:
    """About 1 for points within the noise, falling to 0 for those far beyond it."""
    return _trust(signed_distances(polynomial, values, units))


def _trust(distances: Floats) -> Floats:
    sizes = np.abs(distances)
    reach = outlier_distance(sizes, 5, 5e-13)
    return 1 - np.minimum(sizes / reach, 1) ** 2 if np.isfinite(reach) else np.ones(len(sizes))


def refit(polynomial: Polynomial, values: Floats) -> Polynomial:
    """The best polynomial on the same monomials, from rough coefficients, without its negligible terms."""
    if polynomial.degree == 0:
        return polynomial
    values = thin(values, max(MAX_ROWS // 2, 4 * polynomial.n_terms))
    units = spread(values)
    for _ in range(8):
        before = Fit.weigh(polynomial, values, units)
        after = before.polished(max(2 * before.spectrum.distances[0], 1e-13))
        polynomial = after.polynomial
        if after.distance > 0.8 * before.distance:
            break
    return after.pruned().polynomial
