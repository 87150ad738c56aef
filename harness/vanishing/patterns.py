"""Tells noise from the error of an approximation, which is a smooth function of position."""

from functools import cached_property

import numpy as np

from ..algebra import monomials
from ..algebra.polynomial import Polynomial
from ..arrays import Floats, Integers, Mask
from ..numerics.distance import damping, quantile
from ..numerics.pencil import Pencil, Spectrum

_MAX_QUERIES = 400
_MAX_RIVAL_TERMS = 130


class Patterns:
    def __init__(self, points: Floats, units: Floats) -> None:
        self.points, self.units = points, units
        self._neighbours: dict[tuple[bytes, int], Integers] = {}
        self._rivals: dict[bytes, Spectrum] = {}

    @cached_property
    def standardised(self) -> Floats:
        return (self.points - quantile(self.points, 0.5)) / self.units

    def neighbours_agree(self, polynomial: Polynomial, residuals: Floats, bulk: float) -> bool:
        """Whether neighbouring points have similar residuals. `bulk` is the size of most residuals."""
        columns = polynomial.used
        cloud = self.standardised[:, columns]
        # Points closer together than the noise are neighbours because of it, and share it. That shows as
        # steps across the zero set rather than along it, so look further until the steps lie flat.
        for radius in (0, bulk / 2, 1.5 * bulk, 4 * bulk):
            nearest = self._neighbours_in(columns, round(np.log2(max(radius, 1e-6))))
            steps = np.linalg.norm(cloud[: len(nearest)] - cloud[nearest], axis=1)
            rises = np.abs(residuals[: len(nearest)] - residuals[nearest])
            if quantile(rises, 0.5) <= 0.4 / np.sqrt(columns.sum()) * quantile(steps, 0.5):
                break
        # Precise measurements often have a small systematic error, which should not sink a relation.
        allowed = max(0.15 + 2.5 / np.sqrt(len(nearest)), 0.5 if bulk < 1e-3 else 0)
        if _agreement(residuals, nearest, bulk) > allowed:
            return True
        if not radius or bulk < 0.015:
            return False
        # So thick a residual can swing faster than that radius sees. Compare feet on the zero set instead.
        feet = cloud - residuals.clip(-1, 1)[:, None] * self._normals(polynomial, len(cloud))
        return _agreement(residuals, _nearest_beyond(feet, 1e-6), bulk) > 0.3 + 5 / np.sqrt(len(nearest))

    def is_outdone(self, polynomial: Polynomial, bulk: float) -> bool:
        """Whether other polynomials show the cloud to be far thinner, in the same direction, than `bulk`.

        This sees what neighbours cannot when they are few or the residual is thick.
        """
        columns = polynomial.used
        rows, n_variables = self.standardised[:600, columns], int(columns.sum())
        limit = min(len(rows) - 4, _MAX_RIVAL_TERMS)
        degree = sum(monomials.count(n_variables, degree) <= limit for degree in range(1, 9))
        if degree == 0 or n_variables == 1 or (len(self.points) >= 1000 and bulk < 0.01):
            return False
        if columns.tobytes() not in self._rivals:
            self._rivals[columns.tobytes()] = centred_spectrum(rows, degree)
        spectrum = self._rivals[columns.tobytes()]
        # With few rows to spare, a rival also gains by overfitting.
        level = bulk / 150 * min(2 * (1 - len(spectrum.distances) / len(rows)), 1) ** 2
        rivals = spectrum.vectors[:, spectrum.distances < level]
        if not rivals.size:
            return False
        exponents = monomials.basis(n_variables, degree)
        table, lowered = monomials.evaluate_with_derivatives(rows[:100], exponents)
        gradients = (table[lowered] * exponents[:, :, None]).T @ rivals
        # A rival must be thin at a typical point, and not only steep at a few far ones.
        thin = np.median(np.abs(table.T @ rivals) - level * np.linalg.norm(gradients, axis=1), axis=0) < 0
        if not thin.any():
            return False
        gradients = gradients[:, :, thin]
        directions, strengths, _ = np.linalg.svd(gradients, full_matrices=False)
        known = directions * (strengths > 0.02 * strengths[:, :1])[:, None]
        # Beside a curve there is no room for a further, noisier relation.
        if np.median(known.any(axis=1).sum(axis=1)) >= n_variables - 1:
            return True
        cosines = np.linalg.norm(self._normals(polynomial, len(known))[:, None] @ known, axis=2)
        return bool(np.median(cosines) > 0.8)

    def is_one_of_a_series(self, polynomial: Polynomial, residuals: Floats, bulk: float) -> bool:
        """Whether its monomials also hold much worse polynomials that are still implausibly good.

        On any smooth arc each further term gains a few digits, down to rounding. A relation stands alone.
        """
        if bulk > 1e-5 or polynomial.n_terms < 3:
            return False
        rows = self.points[np.abs(residuals) <= 3 * bulk][: 2 * polynomial.n_terms + 150]
        if len(rows) < polynomial.n_terms + 2:
            return False
        pencil = Pencil.on(rows, polynomial.exponents, self.units, np.ones(len(rows)))
        level = max(pencil.distance(polynomial.coefficients), pencil.rounding(polynomial.coefficients))
        distances = pencil.spectrum().distances
        return bool(((distances > 30 * level) & (distances < clearance(level))).any())

    def _normals(self, polynomial: Polynomial, n_rows: int) -> Floats:
        normals = (polynomial.gradient(self.points[:n_rows]) * self.units)[:, polynomial.used]
        return normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-300)

    def _neighbours_in(self, columns: Mask, log_radius: int) -> Integers:
        key = (columns.tobytes(), log_radius)
        if key not in self._neighbours:
            self._neighbours[key] = _nearest_beyond(self.standardised[:, columns], 2.0**log_radius)
        return self._neighbours[key]


def clearance(level: Floats | float) -> Floats:
    """The least distance that the best non-relation may have, beside a relation at distance `level`."""
    level = np.maximum(level, 1e-13)
    return np.maximum(
        1.3 * level, np.where(level < 1e-5, 1e-4 * (level / 1e-5) ** 0.2, np.sqrt(1e-3 * level))
    )


def centred_spectrum(rows: Floats, degree: int) -> Spectrum:
    """The spectrum of all monomials up to `degree`, on standardised rows."""
    exponents = monomials.basis(rows.shape[1], degree)
    return Pencil.on(rows, exponents, np.ones(rows.shape[1]), damping(rows, degree)).spectrum()


def _nearest_beyond(cloud: Floats, radius: float) -> Integers:
    """For each of the first few hundred points, the nearest that is further away than `radius`."""
    norms = np.einsum("ij,ij->i", cloud, cloud)
    queries = np.c_[-2 * cloud, np.ones(len(cloud)), norms * (1 - 1e-14) - radius**2][:_MAX_QUERIES]
    references = np.vstack([cloud.T, norms, np.ones(len(cloud))])
    # Read as unsigned integers, floats keep their order, and the negative ones come last.
    blocks = (queries[start : start + 40] @ references for start in range(0, len(queries), 40))
    return np.concatenate([excess.view(np.uint64).argmin(axis=1) for excess in blocks])


def _agreement(residuals: Floats, nearest: Integers, bulk: float) -> float:
    """The correlation of neighbours' residuals about zero, without outliers."""
    clipped = np.where(np.abs(residuals) > 5 * bulk, 0.0, residuals.clip(-bulk, bulk))
    ours, theirs = clipped[: len(nearest)], clipped[nearest]
    return float(2 * (ours @ theirs) / (ours @ ours + theirs @ theirs + 1e-300))
