"""A generic smooth shape as a rival. Every short stretch of one lies close to some polynomial's zero set."""

import numpy as np

from ..algebra import monomials
from ..numerics.distance import damping, quantile
from ..numerics.pencil import Pencil
from .fit import Fit
from .noise import ARITHMETIC, SHARP

_DECAY = float(np.log(4))
"""Each further parameter is expected to bring a smooth shape four times closer."""
_DRIFT = 0.02
"""The usual size of an instrument's smooth error, as a share of the spread."""
_MAX_DENSE = 130


def odds_against(fit: Fit) -> float:
    """Each term of an approximation gains about as much as the last, and more would follow.

    The odds, in nats, are those against all the terms that should have followed being too small to see.
    """
    series = np.r_[1, fit.series[fit.series < 1]]
    n_steps = min(len(series) - 1, max(3, len(series) // 3))
    decay = max(np.log(series[-1 - n_steps] / series[-1]), _DECAY) / max(n_steps, 1)
    steps = np.arange(1, min(fit.n_inliers - fit.n_parameters, 100) + 1)
    expected = np.log(series[-1] / _unseen_misfit(fit)) - max(decay, _DECAY * bool(fit.systematic)) * steps
    return float(expected.clip(0).sum())


def systematic_cost(fit: Fit) -> float:
    """The prior odds against a true law missing the rows smoothly, and by so much more than their noise."""
    if not fit.systematic or fit.thickness < ARITHMETIC:
        return 0.0
    over_noise, size = -np.log(max(1 - fit.systematic, 0.007)), fit.thickness * np.sqrt(fit.systematic) / _DRIFT
    return float(1 + over_noise**2 + size**2) / 2 + max(fit.n_parameters - 2, 0)


def dense_cost(fit: Fit) -> float:
    """That of the parameters of a polynomial with every term, which short relations save."""
    shape, table, n_columns = fit.shape, fit.shape.table, int(fit.shape.used.sum())
    limit = min(_MAX_DENSE, max(fit.n_inliers, n_columns + 1))
    degree = max((d for d in range(1, shape.degree + 1) if monomials.count(n_columns, d) <= limit), default=1)
    rows = (shape.values[fit.some_inliers(500)] - table.centre[shape.used]) / table.units[shape.used]
    pencil = Pencil.on(rows, monomials.basis(n_columns, degree), np.ones(n_columns), damping(rows, degree))
    distances, misfit = pencil.spectrum().distances.clip(max=1), _unseen_misfit(fit)
    return float(np.log(distances[distances > 2 * max(fit.thickness, misfit)] / misfit).sum())


def _unseen_misfit(fit: Fit) -> float:
    """The largest systematic residual that the rows show, or could hide."""
    hidden = 2 / np.sqrt(max(fit.n_inliers, fit.n_moments) - fit.n_parameters) if fit.thickness > SHARP else 1
    shown = 0.0
    if fit.systematic:
        # A smooth misfit is no noise, so no pattern of noise may play down the rows where it is large.
        far = float(quantile(fit.distances(fit.shape.values)[fit.residuals.inliers], 0.97)) / 2.2
        shown = np.sqrt(fit.systematic) * max(far, fit.thickness)
    return max(shown, fit.thickness * min(hidden, 1), fit.resolution / fit.n_inliers)
