"""Local dimensions from the potential itself, which need no neighbours and so no dense cloud.

The Hessian's corank bounds the dimension from above. It is too high where V is flat to second order only,
as at the minimum of x**4, so each null direction is tried: step along it, descend, and see if the step stays.
"""

from functools import cached_property

import numpy as np

from ..arrays import Floats, Integers, Mask
from .descent import DampedDescent
from .space import Space

_STEP = 1e-4
"""In units of each field."""
# Each vote on a locus takes 40 descents for each field, so there are fewer where fields are many.
_MAX_VOTES = 9


class Probe:
    """It works in double precision, so its answers only guide the sampler and the order of the census."""

    def __init__(self, space: Space, points: Floats, rng: np.random.Generator) -> None:
        self._space, self._rng = space, rng
        chosen = points[rng.integers(len(points), size=200)]
        nearby = chosen + space.units(chosen) * rng.normal(0, 0.1, chosen.shape)
        sizes = np.linalg.norm(space.derivatives(nearby)[1], axis=(1, 2))
        self._typical = float(np.median(sizes[sizes > 0])) if sizes.any() else 0.0

    def stiffness(self, points: Floats) -> Floats:
        """The Hessian's singular values, as multiples of the least that counts as a mass."""
        singular = self._space.landscape.in_chunks(
            lambda chunk: np.linalg.svd(self._space.derivatives(chunk)[1], compute_uv=False), points
        )
        return singular / (1e-6 * singular[:, :1] + 1e-9 * self._typical + 1e-300)

    def coranks(self, points: Floats) -> Integers:
        return (self.stiffness(points) <= 1).sum(axis=1)

    def typical_dimension(self, points: Floats) -> int:
        """That of the least degenerate family that holds a tenth of the points, or 0 if there is none."""
        coranks = self.coranks(points)
        counts = np.bincount(coranks)
        common = np.flatnonzero(counts >= 0.1 * len(points)).tolist() or [int(counts.argmax())]
        dimensions = (self._dimensions(points[coranks == corank], corank) for corank in common if corank)
        return next((found for each in dimensions if (found := int(np.bincount(each).argmax()))), 0)

    def locus_dimension(self, points: Floats, corank: int) -> int | None:
        """The dimension of the set on which the Hessian has this corank, if descents return to it."""
        votes, size = [], points.shape[1]
        for point in points[: min(_MAX_VOTES, 1 + 1500 // size**2)]:
            reach = 10 * _STEP * self._space.units(point[None])
            ends = self._descent(point + reach * self._rng.normal(size=(40 * size, size)))[0]
            moves = ((ends - point) / reach)[self._has_corank(ends, corank)]
            if len(moves) >= 3 * size:
                votes.append((np.linalg.svd(moves, compute_uv=False) > 0.05 * np.sqrt(len(moves))).sum())
        return int(np.bincount(votes).argmax()) if votes else None

    def _dimensions(self, points: Floats, corank: int) -> Integers:
        """At points that all have this corank."""
        size, reach = points.shape[1], _STEP * self._space.units(points)[:, None]
        null = np.linalg.svd(self._space.derivatives(points)[1], full_matrices=False)[2][:, size - corank :]
        ends = self._descent((points[:, None] + reach * null).reshape(-1, size))[0].reshape(null.shape)
        moves = np.nan_to_num((ends - points[:, None]) / reach, posinf=0, neginf=0)
        return (np.linalg.svd(moves, compute_uv=False) > 0.4).sum(axis=1)

    def _has_corank(self, points: Floats, corank: int) -> Mask:
        return np.isfinite(points).all(axis=1) & (self.coranks(points) == corank)

    @cached_property
    def _descent(self) -> DampedDescent:
        return DampedDescent(self._space)
