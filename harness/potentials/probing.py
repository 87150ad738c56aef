"""Local dimensions from the potential itself, which need no neighbours and so no dense cloud.

The Hessian's corank bounds the dimension from above. It is too high where V is flat to second order only,
as at the minimum of x**4, so each null direction is tried: step along it, descend, and see if the step stays.
"""

from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Floats, Integers, Mask
from .descent import DampedDescent
from .landscape import Landscape
from .local import Tangents, projectors

STEP = 1e-4
"""In units of each field."""


class Probe:
    """All points are given and returned as free fields divided by `units`."""

    def __init__(self, landscape: Landscape, units: Floats, points: Floats, rng: np.random.Generator) -> None:
        self._landscape, self._units, self._rng = landscape, units, rng
        nearby = points[rng.integers(len(points), size=200)] + rng.normal(0, 0.1, (200, len(units)))
        sizes = np.linalg.norm(self._hessians(nearby), axis=(1, 2))
        self._typical = float(np.median(sizes[sizes > 0])) if sizes.any() else 0.0

    def coranks(self, points: Floats) -> Integers:
        singular = np.linalg.svd(self._hessians(points), compute_uv=False)
        return (singular <= self._threshold(singular[:, :1])).sum(axis=1)

    def kind(self, point: Floats) -> str:
        """What the Hessian in the free fields makes of an isolated critical point."""
        free = np.isin(self._landscape.fields, self._landscape.variables)
        curvatures = np.linalg.eigvalsh(self._hessians(point[None])[0, free])
        least = self._threshold(abs(curvatures).max())
        rises, falls = curvatures > least, curvatures < -least
        if rises.all() or falls.all():
            return "minimum" if rises.all() else "maximum"
        return "saddle" if rises.any() and falls.any() else "degenerate point"

    def tangents(self, points: Floats, corank: int) -> Tangents:
        """At points that all have this corank."""
        n, d = points.shape
        if corank == 0:
            return Tangents(np.zeros(n, np.int64), np.zeros((n, d, d)))
        null = np.linalg.svd(self._hessians(points), full_matrices=False)[2][:, d - corank :]
        moves = (
            self._settle((points[:, None] + STEP * null).reshape(-1, d)).reshape(null.shape) - points[:, None]
        )
        _, singular, axes = np.linalg.svd(
            np.nan_to_num(moves / STEP, posinf=0, neginf=0), full_matrices=False
        )
        dimensions = (singular > 0.4).sum(axis=1)
        return Tangents(dimensions, projectors(axes, dimensions))

    def typical_dimension(self, points: Floats) -> int:
        """That of the least degenerate family that holds a tenth of the points, or 0 if there is none."""
        coranks = self.coranks(points)
        counts = np.bincount(coranks)
        common = np.flatnonzero(counts >= 0.1 * len(points)).tolist() or [int(counts.argmax())]
        dimensions = (self.tangents(points[coranks == corank], corank).dimensions for corank in common)
        return next((found for each in dimensions if (found := int(np.bincount(each).argmax()))), 0)

    def locus_dimension(self, points: Floats, corank: int) -> int | None:
        """The dimension of the set on which the Hessian has this corank, if descents return to it."""
        votes = []
        for point in points[:25]:
            ends = self._settle(point + 10 * STEP * self._rng.normal(size=(40 * len(point), len(point))))
            moves = (ends - point)[self._has_corank(ends, corank)] / (10 * STEP)
            if len(moves) >= 3 * len(point):
                votes.append((np.linalg.svd(moves, compute_uv=False) > 0.05 * np.sqrt(len(moves))).sum())
        return int(np.bincount(votes).argmax()) if votes else None

    def _threshold(self, largest: Any) -> Floats:
        return 1e-6 * largest + 1e-9 * self._typical

    def _has_corank(self, points: Floats, corank: int) -> Mask:
        return np.isfinite(points).all(axis=1) & (self.coranks(points) == corank)

    def _hessians(self, points: Floats) -> Floats:
        rows = self._landscape.all_units(self._units)
        with np.errstate(all="ignore"):
            hessians = self._landscape.hessian(points * self._units) * self._units * rows[:, None]
        return np.nan_to_num(hessians, posinf=0, neginf=0)

    def _settle(self, starts: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return self._descent(starts * self._units)[0] / self._units

    @cached_property
    def _descent(self) -> DampedDescent:
        return DampedDescent(self._landscape, self._units)
