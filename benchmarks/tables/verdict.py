"""Compare reported relations with a table's truth, using nothing from the code under test.

A relation is true if it passes two tests, both in standardised coordinates:

- Shape: its coefficients are at a small angle from a member of the laws' ideal of no higher degree.
- Fit: its misfit on the clean rows is small. To first order this is the squared Mahalanobis length of its
  coefficient error, a chi-square with one degree of freedom a coefficient for an efficient estimator.

One that passes only once the level polynomials join the ideal is harmless: no error, and no law found.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import sympy
from sympy.polys.rings import PolyElement

from .ideal import Frame, Ideal, Terms, degree, multiples, vector
from .misfit import monomials, sensitivities, variances
from .table import Table, rational

# Further off than this is another shape, however well it fits: a parabola is 0.4 from its circle.
MAX_ANGLE = 0.25
# On precise tables the angle may be at most this many times the relative noise.
MAX_AMPLIFICATION = 1e3
# The right shape is not false for an error below this share of the spread: far from the origin,
# coefficients in double precision can do little better.
FINEST_ERROR = 1e-5
# The misfit allowed: six standard errors in any one direction, and two in every coefficient besides.
BASE_MISFIT = 36
MISFIT_PER_TERM = 4
# Some bias does not shrink with the rows, as nobody is told which column holds the noise.
MISFIT_PER_ROW = 0.05
MISFIT_PER_SYSTEMATIC_ROW = 4
# A level polynomial of a higher degree is outside the search.
MAX_LEVELS = 6


@dataclass(frozen=True)
class Verdict:
    false: tuple[sympy.Expr, ...]
    false_exact: tuple[sympy.Expr, ...]  # marked exact while false, or true only approximately
    missed: bool


def verdict(table: Table, reported: Iterable[tuple[sympy.Expr, bool]]) -> Verdict:
    """`reported` holds each relation, and whether it was marked exact."""
    truth = Truth(table)
    false, false_exact, members = [], [], []
    for expression, exact in reported:
        polynomial = truth.frame.polynomial(expression)
        fits = degree(polynomial) > 0 and truth.misfit(polynomial) <= truth.allowed_misfit(polynomial)
        true = fits and truth.with_levels.nearest(polynomial)[0] <= truth.allowed_angle
        if not true:
            false.append(expression)
        elif (nearest := truth.laws.nearest(polynomial))[0] <= truth.allowed_angle:
            members.append(nearest)
        if exact and not (true and (table.hidden_curvature or truth.with_levels.contains(polynomial))):
            false_exact.append(expression)
    missed = not table.optional and not all(_generates(members, law) for law in truth.laws.generators)
    return Verdict(tuple(false), tuple(false_exact), missed)


class Truth:
    def __init__(self, table: Table) -> None:
        # A copied row tells nothing new.
        rows = table.inliers & ~table.points.duplicated().to_numpy()
        spread = table.clean.std(axis=0)
        scale = np.full_like(spread, table.length) if table.length else spread
        self.frame = Frame(list(table.points), table.clean.mean(axis=0), scale)
        self.laws = Ideal(self.frame, table.laws)
        levels = level_polynomials(table)
        self.with_levels = Ideal(self.frame, [*table.laws, *levels]) if levels else self.laws
        self._clean = self.frame.points(table.clean[rows])
        self._seen = self.frame.points(table.points.to_numpy(float)[rows])
        sigma = np.maximum(table.sigma, FINEST_ERROR * spread)
        self._sigma = sigma[rows] / scale
        self._misfit_per_row = MISFIT_PER_SYSTEMATIC_ROW if table.systematic else MISFIT_PER_ROW
        noise = np.sqrt(np.mean((sigma / spread) ** 2))
        self.allowed_angle = min(MAX_ANGLE, MAX_AMPLIFICATION * float(noise))

    def misfit(self, polynomial: PolyElement) -> float:
        exponents = np.array(list(polynomial))
        coefficients = np.array([float(value) for value in polynomial.values()])
        coefficients /= np.linalg.norm(coefficients)
        # Gradients at the noisy rows, since that of a law's square is zero at the clean ones.
        variance = variances(sensitivities(self._seen, self._sigma, exponents), coefficients)
        return float(np.sum((monomials(self._clean, exponents) @ coefficients) ** 2 / variance))

    def allowed_misfit(self, polynomial: PolyElement) -> float:
        n_rows = len(self._clean)
        return BASE_MISFIT + MISFIT_PER_TERM * min(len(polynomial), n_rows) + self._misfit_per_row * n_rows


def level_polynomials(table: Table) -> list[sympy.Expr]:
    """The product of (x - level) for each column that returns to a few levels."""
    columns = zip(table.points, map(np.unique, table.clean.T), strict=True)
    return [
        sympy.Mul(*(sympy.Symbol(name) - rational(level) for level in levels))
        for name, levels in columns
        if len(levels) <= min(MAX_LEVELS, len(table.clean) / 2)
    ]


def _generates(members: list[tuple[float, Terms]], law: PolyElement) -> bool:
    """Whether the law is a combination of the members' multiples, by more than their errors could fake."""
    if not members:
        return False
    tolerance = np.clip(10 * max(angle for angle, _ in members), 1e-6, 0.1)
    polynomials = [member for _, member in members]
    for top in range(degree(law), max(map(degree, [law, *polynomials])) + 1):
        directions, lengths, _ = np.linalg.svd(
            multiples(polynomials, law.ring.ngens, top), full_matrices=False
        )
        span, target = directions[:, lengths > tolerance], vector(law, top)
        if np.linalg.norm(target - span @ (span.T @ target)) <= tolerance:
            return True
    return False
