"""Compares a polynomial's residuals with those on scrambled copies of the points.

A polynomial that is merely small everywhere, or small because a column is skewed, is as small on the copies.
"""

from functools import cached_property

import numpy as np

from ..algebra.polynomial import Polynomial
from ..arrays import Floats
from ..numerics.distance import BULK, EPSILON, quantile, signed_distances

MAX_BULK = 0.25
_CLEAR_CONTRAST = 25.0
_LEAST_CONTRAST = 8.0
_LEAST_CHANCE = 1e-12


class Scrambles:
    def __init__(self, points: Floats, units: Floats) -> None:
        self.points, self.units = points, units

    def is_thin(self, polynomial: Polynomial, residuals: Floats) -> bool:
        """Whether the residuals are too small for chance, and for a polynomial that is small everywhere."""
        sizes = np.abs(residuals)
        bulk = max(float(quantile(sizes, BULK)), EPSILON)

        def contrast(ambient: Floats) -> float:
            return float(quantile(np.abs(signed_distances(polynomial, ambient, self.units)), BULK)) / bulk

        needed = max(_LEAST_CONTRAST, _LEAST_CHANCE ** (-1 / np.ceil(BULK * len(sizes))))
        if not bulk < MAX_BULK or not (least := contrast(self._jittered)) >= needed:
            return False
        # A grid survives shuffling, yet its relations are real. Most rows of a sparse table are no grid.
        if bulk <= 1e-6 and (sizes.max() <= 1e-3 or polynomial.used.sum() == 1):
            return True
        if polynomial.used.sum() == 1:
            # Shuffling cannot scramble one column. Noise is bell-shaped; a skewed column's peak is not.
            is_bell = len(sizes) >= 20 * polynomial.degree and bulk <= 4 * quantile(sizes, 0.5)
            return bool(least >= _CLEAR_CONTRAST and is_bell)
        if least >= _CLEAR_CONTRAST and self._thins_the_tail(polynomial, sizes, _CLEAR_CONTRAST * bulk):
            return True
        least = min(least, contrast(self._shuffled))
        # Mere correlation between columns also gives some contrast, but survives a shuffle along its axes.
        return least >= needed and (least >= _CLEAR_CONTRAST or contrast(self._shuffled_along_axes) >= 5)

    def _thins_the_tail(self, polynomial: Polynomial, sizes: Floats, far: float) -> bool:
        """Where most coordinates are zero, as on a union of axes, a shuffle moves only a few points off."""
        shuffled = np.abs(signed_distances(polynomial, self._shuffled, self.units))
        expected = np.mean(shuffled > far) * len(sizes)
        return bool(
            expected > 15 and (sizes > far).sum() < min(0.6 * expected, expected - 4 * np.sqrt(expected))
        )

    @cached_property
    def _repeated(self) -> Floats:
        return self.points[np.arange(400) % len(self.points)]

    @cached_property
    def _jittered(self) -> Floats:
        return self._repeated + self.units * np.random.default_rng(0).standard_normal(self._repeated.shape)

    @cached_property
    def _shuffled(self) -> Floats:
        return np.random.default_rng(0).permuted(self._repeated, axis=0)

    @cached_property
    def _shuffled_along_axes(self) -> Floats:
        centre = self._repeated.mean(axis=0)
        cloud = (self._repeated - centre) / self.units
        axes = np.linalg.svd(cloud, full_matrices=False)[2]
        return np.random.default_rng(0).permuted(cloud @ axes.T, axis=0) @ axes * self.units + centre
