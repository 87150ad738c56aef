"""The shape of a cloud near each of its points: thinning, and local PCA (sec. 4.2 of the paper)."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Integers

NEIGHBOURHOODS = (5, 10, 20, 50, 100)
EXPLAINED = 0.99
CELL = 0.125
"""The side of a thinning cube, in half-widths: the paper's 0.25 in [-2, 2]."""

_WIDE_NEIGHBOURHOODS = (10, 20, 50, 100, 200, 400)
_POINT_SIZE = 1e-6


class Tangents(NamedTuple):
    dimensions: Integers
    projectors: Floats
    """Shape (n, d, d): each projects onto a point's tangent space."""


def thin_by_density(points: Floats, limit: int, rng: np.random.Generator) -> Integers:
    """At most `limit` rows, taken from the occupied cubes in turn, so that dense regions give way first."""
    order = rng.permutation(len(points))
    cells = np.floor(points[order] / CELL + 0.382) @ rng.normal(size=points.shape[1])
    by_cell = np.argsort(cells, kind="stable")
    turn = np.empty(len(points), np.int64)
    turn[by_cell] = np.arange(len(points)) - np.searchsorted(cells[by_cell], cells[by_cell])
    return order[np.argsort(turn, kind="stable")[:limit]]


def coincident(points: Floats, radius: float) -> Integers:
    """For each point, the row of one that stands for all within `radius` of it."""
    labels, tree = np.full(len(points), -1), KDTree(points)
    for row in range(len(points)):
        if labels[row] < 0:
            labels[tree.query_ball_point(points[row], radius)] = row
    return labels


def dimension_shares(points: Floats, centres: Floats) -> dict[int, Floats]:
    """For each k, the share of `centres` whose k neighbours need 0, 1, ... d axes to explain 99% of them."""
    sizes = [k for k in NEIGHBOURHOODS if k <= len(points)]
    neighbours = KDTree(points).query(centres, max(sizes, default=1))[1]
    shares = {}
    for k in sizes:
        variances = _principal_axes(points[neighbours[:, :k]])[0]
        needed = _first(
            variances.cumsum(axis=1) >= EXPLAINED * variances.sum(axis=1, keepdims=True), variances
        )
        shares[k] = np.bincount(needed, minlength=points.shape[1] + 1) / len(centres)
    return shares


def pca_tangents(points: Floats, centres: Floats) -> Tangents:
    """Tangent spaces at the scale that lies between the noise and the curvature.

    Either of those raises the dimension that PCA sees, so the best scale is the one that sees the least.
    """
    sizes = sorted({min(k, len(points)) for k in _WIDE_NEIGHBOURHOODS if k <= max(len(points) // 4, 10)})
    neighbours = KDTree(points).query(centres, max(sizes))[1]
    trial = neighbours[:300]
    means = {k: _gap_dimensions(_principal_axes(points[trial[:, :k]])[0]).mean() for k in sizes}
    # Too few neighbours cannot fill the tangent space.
    usable = [k for k in sizes if k >= 6 * means[k]] or sizes[-1:]
    best = min(usable, key=lambda k: means[k])
    variances, axes = _principal_axes(points[neighbours[:, :best]])
    dimensions = _gap_dimensions(variances)
    # A vote among nearby centres removes the estimate's own scatter.
    voters = dimensions[KDTree(centres).query(centres, range(1, min(15, len(centres)) + 1))[1]]
    votes = (voters[:, :, None] == np.arange(points.shape[1] + 1)).sum(axis=1)
    dimensions = np.where(dimensions == 0, 0, votes.argmax(axis=1))
    return Tangents(dimensions, projectors(axes, dimensions))


def projectors(axes: Floats, dimensions: Integers) -> Floats:
    """Onto the first `dimensions[i]` rows of `axes[i]`."""
    kept = axes * (np.arange(axes.shape[1]) < dimensions[:, None])[:, :, None]
    return kept.mT @ kept


def _principal_axes(neighbourhoods: Floats) -> tuple[Floats, Floats]:
    """Variances in falling order, and their axes as rows."""
    centred = neighbourhoods - neighbourhoods.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(centred.mT @ centred / centred.shape[1])
    return variances[:, ::-1].clip(0), axes.mT[:, ::-1]


def _gap_dimensions(variances: Floats) -> Integers:
    """The first count of axes that explains most of the variance, and after which it drops."""
    following = np.pad(variances[:, 1:], ((0, 0), (0, 1)))
    explained = variances.cumsum(axis=1) >= 0.9 * variances.sum(axis=1, keepdims=True)
    return _first(explained & (following <= 0.12 * variances), variances)


def _first(enough: np.ndarray, variances: Floats) -> Integers:
    return np.where(variances[:, 0] < _POINT_SIZE**2, 0, enough.argmax(axis=1) + 1)
