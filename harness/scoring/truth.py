"""A variety that the dataset knows, and whether a polynomial lies in its ideal.

Polynomials are compared by their coefficients, in variables scaled to [-1, 1]. An answer splits into its
nearest member of the ideal and an error. The error must be small as an angle, which no approximation of
another shape is, and small as a distance on the points, which is what more points pin down.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..algebra import monomials
from ..algebra.polynomial import Polynomial
from ..arrays import Floats, Integers
from ..numerics.distance import box, signed_distances, thin
from ..numerics.multiples import Member, Span, all_terms, coefficient_rows, linked_terms

LEAST_TOLERANCE = 1e-6
"""What single precision, or the seven digits that the terminal prints, can hold."""
ROUNDING = 1e-11
_MAX_ANGLE = 0.3
_NOISES = 2
"""The angle allowed, in units of the noise. Best fits are off by about a third of it or less."""
_MAX_FULL_BASIS = 1000
_ROWS = 1000
# Approximations come in a series, each a few times better than the last. Relations stand this far apart.
_GAP, _GAP_BELOW = 1e4, 1e-5


class Space(NamedTuple):
    """The part of the ideal on some monomials."""

    terms: Integers
    axes: Floats
    """Orthonormal rows."""
    error: float


class Comparison(NamedTuple):
    fault: str
    """Why the polynomial is not valid, or nothing if it is."""
    angle: float
    """The sine of its angle to the ideal."""
    is_member: bool
    """Whether that angle is mere rounding."""
    given: Polynomial
    nearest: Polynomial
    """The nearest member of the ideal. Like `given`, it is in the scaled variables."""


class Truth:
    """`noise` and `n_points` describe what the regressor saw. If `clean`, `points` lie on the variety."""

    def __init__(
        self,
        points: Floats,
        targets: Mapping[str, Polynomial],
        noise: Floats | float,
        n_points: int,
        clean: bool,
    ) -> None:
        self.centre, self.units = box(points)
        self.points, self.clean = (thin(points, 2 * _MAX_FULL_BASIS) - self.centre) / self.units, clean
        self.targets = {name: self.scaled(target) for name, target in targets.items()}
        self.degree = max((target.degree for target in targets.values()), default=0)
        self._generators = [Member(target, ROUNDING) for target in self.targets.values()]
        self._used = (
            np.any([target.used for target in targets.values()], axis=0) if targets else self.units > 0
        )
        noise = noise / self.units
        self.tolerance = float(np.clip(_NOISES * noise[self._used].max(), LEAST_TOLERANCE, _MAX_ANGLE))
        # Twice what a least-squares fit of k coefficients misses by at four standard errors, and its bias.
        k = monomials.count(int(self._used.sum()), self.degree or 4)
        self._allowed = noise * min(
            2 * (np.sqrt(min(k, n_points)) + 4) / np.sqrt(n_points) + self.tolerance, 1
        )
        self._spaces: dict[tuple[bytes, bool], Space] = {}

    def scaled(self, polynomial: Polynomial) -> Polynomial:
        return polynomial.standardised(self.centre, self.units).normalised()

    def compare(self, polynomial: Polynomial) -> Comparison:
        given = self.scaled(polynomial)
        terms = self._terms(given)
        found = self._against(given, self._space(terms, from_points=False))
        if found.fault and self.clean:
            # The targets may be missing, or not generate all that vanishes without help from higher degrees.
            if not signed_distances(given, self.points, np.ones(len(self.units))).any():
                return Comparison("", 0.0, True, given, given)
            return self._against(given, self._space(terms, from_points=True))
        return found

    def hits(self, given: Polynomial) -> dict[str, float]:
        """The targets that it equals, with the angle. Of several within the tolerance, the nearest counts."""
        if not self.targets:
            return {}
        members = [given, *self.targets.values()]
        ours, *theirs = coefficient_rows(members, monomials.distinct(all_terms(members)))
        angles = [float(np.linalg.norm(ours - (ours @ each) * each)) for each in theirs]
        limit = min(min(angles) + ROUNDING, self.tolerance)
        return {name: angle for name, angle in zip(self.targets, angles, strict=True) if angle <= limit}

    @cached_property
    def wanted(self) -> Space:
        """What a regressor has to span: the ideal up to the targets' degree, in their variables."""
        terms = all_terms(list(self.targets.values()))
        for degree in range(self.degree, 0, -1):
            if monomials.count(int(self._used.sum()), degree) <= _MAX_FULL_BASIS:
                terms = np.vstack([monomials.basis_in(self._used, degree), terms])
                break
        return self._space(linked_terms(list(self.targets.values()), terms, self.degree), self.clean)

    def _terms(self, given: Polynomial) -> Integers:
        used, degree = self._used | given.used, max(given.degree, self.degree)
        if monomials.count(int(used.sum()), degree) <= _MAX_FULL_BASIS // 2:
            return monomials.basis_in(used, degree)
        return linked_terms(list(self.targets.values()), given.exponents, degree)

    def _against(self, given: Polynomial, space: Space) -> Comparison:
        (vector,) = coefficient_rows([given], space.terms)
        inside = (space.axes @ vector) @ space.axes
        angle, fault = float(np.linalg.norm(vector - inside)), ""
        nearest = Polynomial(space.terms, inside * (np.abs(inside) > 1e-14), given.variables)
        if angle > self.tolerance:
            fault = f"not in the true ideal: at an angle of {angle:.2g}, and {self.tolerance:.2g} is allowed"
        elif angle > LEAST_TOLERANCE:
            rows = self.points[:_ROWS]
            missed = np.linalg.norm(monomials.evaluate(rows, space.terms) @ (vector - inside))
            allowed = np.linalg.norm(given.gradient(rows) * self._allowed) + LEAST_TOLERANCE * np.sqrt(
                len(rows)
            )
            if missed > allowed:
                fault = (
                    f"misses the variety by {missed / allowed:.3g} times what the noise and the points allow"
                )
        return Comparison(fault, angle, angle <= space.error, given, nearest)

    def _space(self, terms: Integers, from_points: bool) -> Space:
        if (key := (terms.tobytes(), from_points)) not in self._spaces:
            if from_points:
                spaces = [self._space(terms, False), *self._null_space(terms)]
                self._spaces[key] = max(spaces, key=lambda space: len(space.axes))
            else:
                self._spaces[key] = Space(terms, Span(self._generators, terms).axes, ROUNDING)
        return self._spaces[key]

    def _null_space(self, terms: Integers) -> list[Space]:
        """What vanishes on the clean points, if they show it beyond doubt."""
        if len(terms) > min(_MAX_FULL_BASIS, len(self.points) / 2):
            return []
        values = monomials.evaluate(self.points[: 3 * len(terms) + 200], terms)
        values /= np.linalg.norm(values, axis=1, keepdims=True) + 1e-300
        _, singular, axes = np.linalg.svd(np.linalg.qr(values, mode="r"))
        singular = np.maximum(singular / singular[0], 1e-15)
        gaps = np.flatnonzero((singular[:-1] > _GAP * singular[1:]) & (singular[1:] < _GAP_BELOW))
        return [
            Space(terms, axes[i + 1 :], max(10 * singular[i + 1] / singular[i], ROUNDING)) for i in gaps[-1:]
        ]
