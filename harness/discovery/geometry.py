"""Splitting a cloud into smooth patches of one dimension, before any equation is known."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Integers
from ..contracts import Cloud
from ..numerics.distance import spread
from ..points import read_points
from ..potentials.landscape import CriticalCloud
from ..potentials.local import Tangents, pca_tangents, thin_by_density
from ..potentials.probing import STEP, Probe

MIN_PATCH = 15
_SAMPLE = 2500
_MAX_HESSIANS = 30_000


@dataclass(frozen=True, eq=False)
class Patch:
    rows: Integers
    dimension: int
    level: int = 0
    corank: int | None = None


class Geometry:
    """`points` holds every point to be explained, and `scaled` the same where distances are measured.

    With a potential these are the critical points at every value of V, and `scaled` is in its fields.
    """

    def __init__(self, cloud: Cloud, rng: np.random.Generator) -> None:
        self.rng, self.variables = rng, cloud.variables
        self.probe: Probe | None = None
        self.values: Floats | None = None
        if isinstance(cloud, CriticalCloud) and cloud.survey:
            self.points, self.values, self.levels, _, _ = cloud.survey
            self.scaled = cloud.landscape.to_fields(self.points) / cloud.units
            self._units = cloud.units
            self.probe = Probe(cloud.landscape, cloud.units, self.scaled, rng)
        else:
            self.points, self._units = read_points(cloud.points)[0], np.zeros(len(self.variables))
            self.levels = np.zeros(len(self.points), np.int64)
            self.scaled = (self.points - np.median(self.points, axis=0)) / (2 * spread(self.points))
        self.coranks = self.probe.coranks(self.scaled[:_MAX_HESSIANS]) if self.probe else None

    def patches(self) -> list[Patch]:
        """Generic patches come first, since the special ones may turn out to lie inside them."""
        found = [patch for stratum in self._strata() for patch in self._split(*stratum)]
        return sorted(found, key=lambda p: (p.dimension == 0, p.corank or 0, p.level, -len(p.rows)))

    def resolution(self, patch: Patch) -> Floats:
        """How well descent fixes a position on this patch, in each column. Zero without a potential."""
        return self._units * (1e-5 if (patch.corank or 0) > patch.dimension else 1e-9)

    def generic(self, rows: Integers, patch: Patch) -> Integers:
        """Those of the rows at which the Hessian is no more degenerate than on the patch."""
        if self.coranks is None:
            return rows
        examined = rows[rows < len(self.coranks)]
        return np.union1d(examined[self.coranks[examined] == patch.corank], patch.rows)

    def _strata(self) -> Iterator[tuple[Integers, Tangents, int, int | None]]:
        """A thinned sample of each set of points that share a value of V and a corank."""
        if self.probe is None or self.coranks is None:
            rows = thin_by_density(self.scaled, _SAMPLE, self.rng)
            # A sparser pool widens the neighbourhoods, which must reach beyond the noise.
            pool = self.scaled[self.rng.permutation(len(self.scaled))[:10_000]]
            yield rows, pca_tangents(pool, self.scaled[rows]), 0, None
            return
        keys = np.column_stack([self.levels[: len(self.coranks)], self.coranks])
        for level, corank in np.unique(keys, axis=0).tolist():
            rows = np.flatnonzero((keys == (level, corank)).all(axis=1))
            if corank:
                rows = rows[thin_by_density(self.scaled[rows], _SAMPLE, self.rng)]
            yield rows, self.probe.tangents(self.scaled[rows], corank), level, corank

    def _split(self, rows: Integers, tangents: Tangents, level: int, corank: int | None) -> Iterator[Patch]:
        for dimension in np.unique(tangents.dimensions).tolist():
            chosen = tangents.dimensions == dimension
            points = self.scaled[rows[chosen]]
            if dimension == 0:
                # A degenerate point may be a failed probe, so it must be seen more than once.
                labels, least = _coincident(points, 10 * STEP if corank else 1e-6), 3 if corank else 1
            else:
                labels, least = _smooth_clusters(points, tangents.projectors[chosen]), MIN_PATCH
            for label in np.flatnonzero(np.bincount(labels[labels >= 0]) >= least):
                yield Patch(rows[chosen][labels == label], dimension, level, corank)


def _coincident(points: Floats, radius: float) -> Integers:
    labels, tree = np.full(len(points), -1), KDTree(points)
    for row in range(len(points)):
        if labels[row] < 0:
            labels[tree.query_ball_point(points[row], radius)] = row
    return labels


def _smooth_clusters(points: Floats, projectors: Floats) -> Integers:
    """HDBSCAN on position and tangent space together, so that sheets which cross come apart."""
    from hdbscan import HDBSCAN

    if len(points) < 4 * MIN_PATCH:
        return np.zeros(len(points), np.int64)
    weight = max(0.3, 4 * float(np.median(_core_distances(_distances(points)))))
    distances = _distances(np.hstack([points, weight * projectors.reshape(len(points), -1)]))
    # Gaps no wider than this come from the sampling.
    gap = max(0.05, 2 * float(np.quantile(_core_distances(distances), 0.9)))
    clusterer = HDBSCAN(
        MIN_PATCH, 5, cluster_selection_epsilon=gap, metric="precomputed", allow_single_cluster=True
    )
    return clusterer.fit_predict(distances)


def _distances(features: Floats) -> Floats:
    squares = np.einsum("ij,ij->i", features, features)
    distances = np.sqrt((squares[:, None] + squares - 2 * features @ features.T).clip(0))
    np.fill_diagonal(distances, 0)
    return distances


def _core_distances(distances: Floats) -> Floats:
    return np.partition(distances[:500], 5, axis=1)[:, 5]
