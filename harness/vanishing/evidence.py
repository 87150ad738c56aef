"""Does a polynomial vanish on these points, when nobody says how noisy they are?

A small residual is not enough. A relation must also be
- thin: the points lie far nearer to its zero set than scrambled copies of them do;
- unpatterned: its residuals look like noise, and not like the error of a smooth approximation;
- complete: the few points that miss it are scattered, and do not form a component of their own.
"""

import numpy as np

from ..algebra import monomials
from ..algebra.polynomial import Polynomial
from ..arrays import Floats, Mask
from ..numerics.distance import BULK, quantile, signed_distances, spread, thin, typical_distance
from .contrast import MAX_BULK, Scrambles
from .patterns import Patterns, centred_spectrum

ROUNDING_LEVEL = 1e-9
"""Distances below this are the errors of arithmetic or of a solver, and may have any pattern."""

_MAX_ROWS = 2000


class Evidence:
    """Tests polynomials on one set of points, which their coefficients should not have been fitted to."""

    def __init__(self, points: Floats, units: Floats | None = None) -> None:
        self.points = thin(points, _MAX_ROWS)
        self.units = spread(self.points) if units is None else units
        self.scrambles = Scrambles(self.points, self.units)
        self._patterns = Patterns(self.points, self.units)

    def distance(self, polynomial: Polynomial) -> float:
        """The typical distance from a point to the zero set, in units of each column's spread."""
        return typical_distance(polynomial, self.points, self.units)

    def vanishes(self, polynomial: Polynomial, rough: bool = False, rounding: float = ROUNDING_LEVEL) -> bool:
        """A pattern is forgiven within `rounding`, and in `rough` coefficients that await their last fit."""
        if polynomial.degree == 0:
            return False
        residuals = signed_distances(polynomial, self.points, self.units)
        bulk = float(quantile(np.abs(residuals), BULK))
        may_be_patterned = not rough and bulk > rounding
        return (
            bulk < MAX_BULK
            and not (may_be_patterned and self._patterns.neighbours_agree(polynomial, residuals, bulk))
            and self.scrambles.is_thin(polynomial, residuals)
            and not (may_be_patterned and self._patterns.is_outdone(polynomial, bulk))
            and (rough or not self._patterns.is_one_of_a_series(polynomial, residuals, bulk))
            and not self._hides_component(
                np.abs(residuals) > max(5 * bulk, np.clip(1e3 * bulk, 1e-6, 1e-3)), bulk
            )
        )

    def _hides_component(self, missed: Mask, bulk: float) -> bool:
        """Whether the missed points obey more relations than all the points do."""
        n_variables, limit = self.points.shape[1], min(missed.sum() // 2, 300)
        degree = sum(monomials.count(n_variables, degree) <= limit for degree in (1, 2, 3, 4))
        if degree == 0:
            return False

        def n_relations(rows: Floats) -> int:
            return int(
                (centred_spectrum(rows, degree).distances <= np.clip(2 * bulk, ROUNDING_LEVEL, 0.02)).sum()
            )

        strays, others = self._patterns.standardised[missed], self._patterns.standardised[~missed]
        own = n_relations(strays)
        return own > 0 and own > n_relations(np.vstack([strays, others[: len(strays)]]))
