"""Squared masses, the eigenvalues of the Hessian against the kinetic metric, and the F-terms."""

import numpy as np

from ..algebra.balls import apply_to_balls, arb_mat, precision, to_ball
from ..arrays import Floats
from .graph import replay
from .refinement import Critical, to_floats
from .space import Space

# Below this share of the largest, double precision has lost too many digits of a mass.
_LIGHT = 1e-7


class Spectrometer:
    """With held fields, the masses are those of the free ones."""

    def __init__(self, space: Space) -> None:
        self._landscape = landscape = space.landscape
        metric, _, self._breaking = landscape.term_nodes
        self._metric = landscape.evaluator([entry for row in metric for entry in row])

    def masses(self, points: Floats) -> Floats:
        """A rising row for each point, in double precision."""

        def spectra(chunk: Floats) -> Floats:
            whitening, hessians = (
                self._whitening(chunk),
                self._landscape.hessian(chunk)[:, self._landscape.free],
            )
            return np.linalg.eigvalsh(np.nan_to_num(whitening @ hessians @ whitening.mT))

        return self._landscape.in_chunks(spectra, points)

    def refined_masses(self, point: Critical) -> Floats:
        """Light ones keep their digits, and massless ones are exactly zero."""
        whitening = arb_mat((self._whitening(point.at[None])[0] / point.units).tolist())
        rows = [row for row, free in zip(point.hessian.tolist(), self._landscape.free, strict=True) if free]
        with precision(512):
            matrix = whitening * arb_mat(rows) * whitening.transpose()
            masses = np.linalg.eigvalsh(to_floats(matrix))
            if (abs(masses) <= _LIGHT * abs(masses).max()).sum() > point.corank:
                masses = np.array([float(each.real) for each in matrix.mid().eig(algorithm="approx")])
        masses[np.argsort(abs(masses))[: point.corank]] = 0
        return np.sort(masses)

    def breaking(self, points: Floats) -> Floats:
        """The squared F-terms, or zero without a superpotential."""
        return self._landscape.evaluator([0 if self._breaking is None else self._breaking])(points)[:, 0]

    def is_supersymmetric(self, point: Critical) -> bool | None:
        if self._breaking is None:
            return None
        with precision(768):
            (squares,) = replay(
                [self._breaking], [each.mid() for each in point.position], apply_to_balls, to_ball
            )
        return float(squares) <= point.scale * point.least_mass**2

    def _whitening(self, points: Floats) -> Floats:
        size = points.shape[1]
        return np.linalg.inv(np.linalg.cholesky(self._metric(points).reshape(-1, size, size)))


def in_ads_units(masses: Floats, value: float, spacetime: int) -> tuple[Floats, float]:
    """m^2 L^2 for the Lagrangian R/2 - V, and the Breitenlohner-Freedman bound on it."""
    return masses * (spacetime - 1) * (spacetime - 2) / (-2 * value), -((spacetime - 1) ** 2) / 4
