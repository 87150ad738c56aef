"""Where the free fields of a potential live: their local units, walls and periods."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Mask
from ..errors import InputError
from .landscape import Landscape

# In the metric's units. Within 1/sqrt(2), a step cannot reach the wall of K = -log(...).
_SAFE_STEP = 0.3
# A curved space has no box. Its starts lie up to this far out, in the metric's units.
_CURVED_WIDTH = 2.0


@dataclass(frozen=True, eq=False)
class Space:
    landscape: Landscape
    box: Floats
    """A row (low, high) for each free field."""
    curved: bool = False
    """Whether the metric sets the units. The box then gives only the centre."""
    periods: Floats | float = 0.0
    """Zero for a field that is not periodic."""

    @cached_property
    def centre(self) -> Floats:
        return self.box.mean(axis=1)

    @cached_property
    def half_widths(self) -> Floats:
        return np.ptp(self.box, axis=1) / 2

    @cached_property
    def periodic(self) -> Mask:
        return np.broadcast_to(self.periods, len(self.box)) > 0

    @np.errstate(all="ignore")
    def units(self, points: Floats) -> Floats:
        """The natural size of each field at each point, and NaN beyond a wall."""
        units = np.broadcast_to(self.half_widths, points.shape)
        if not self.landscape.term_nodes.walls:
            return units
        diagonal, walls = np.split(self._diagonal_and_walls(points), [len(self.box)], axis=1)
        return np.where(
            _kept(walls).all(axis=1, keepdims=True), diagonal**-0.5 if self.curved else units, np.nan
        )

    def extent(self, points: Floats) -> Floats:
        """How far out each point is: about 1 at the edge of the starts, and NaN beyond a wall."""
        offsets, units = abs(points - self.centre) * ~self.periodic, self.units(points)
        if not self.curved:
            return (offsets / units).max(axis=1)
        # In a hyperbolic space, one of these two ratios is about the exponential of the distance.
        ratios = offsets / np.minimum(units, self.units(self.centre[None]))
        return np.log1p(ratios.max(axis=1)) / _CURVED_WIDTH

    def embedded(self, points: Floats) -> Floats:
        """Coordinates in which to measure distances. Each periodic field goes round a circle."""
        scaled = points / self.half_widths
        if not self.periodic.any():
            return scaled
        angles = 2 * np.pi * points[:, self.periodic] / np.asarray(self.periods)[self.periodic]
        return np.hstack([scaled[:, ~self.periodic], np.cos(angles) / np.pi, np.sin(angles) / np.pi])

    def beside(self, points: Floats, others: Floats) -> Floats:
        """`points`, moved by whole periods to be nearest to `others`."""
        return points - self.periods * np.rint((points - others) / np.where(self.periodic, self.periods, 1))

    def moved(self, points: Floats, offsets: Floats) -> Floats:
        """An offset of 1 goes from the centre to the edge of the starts. No point passes a wall if curved."""
        if not self.curved:
            return points + offsets * self.half_widths
        n_steps = int(abs(offsets).max(initial=0) * _CURVED_WIDTH / _SAFE_STEP) + 1
        points, units = np.broadcast_arrays(points, self.units(np.atleast_2d(points)), offsets)[:2]
        for _ in range(n_steps):
            trial = points + units * offsets * (_CURVED_WIDTH / n_steps)
            inside = np.isfinite(trial_units := self.units(trial))
            points, units = np.where(inside, trial, points), np.where(inside, trial_units, units)
        return points

    def draw(self, rng: np.random.Generator, n: int) -> Floats:
        if self.curved:
            return self.moved(self.centre, rng.uniform(-1, 1, (n, len(self.box))) * rng.random((n, 1)))
        starts = rng.uniform(self.box[:, 0], self.box[:, 1], (n, len(self.box)))
        inside = np.isfinite(self.units(starts)[:, 0])
        if not inside.any():
            raise InputError("the kinetic metric is not positive anywhere in the box: change dataset.box")
        return starts[inside]

    @np.errstate(all="ignore")
    def derivatives(self, points: Floats) -> tuple[Floats, Floats]:
        """The gradient and the Hessian in local units, and zero where they are not finite."""
        units = self.units(points)
        rows, (_, slopes, hessians) = self.landscape.all_units(units), self.landscape.derivatives(points)
        hessians = hessians * rows[:, :, None] * units[:, None]
        return slopes * rows, np.where(np.isfinite(hessians).all(axis=(1, 2), keepdims=True), hessians, 0)

    @cached_property
    def _diagonal_and_walls(self) -> Callable[[Floats], Floats]:
        metric, walls, _ = self.landscape.term_nodes
        return self.landscape.evaluator([*(row[index] for index, row in enumerate(metric)), *walls])


def interior_point(landscape: Landscape) -> Floats:
    """A simple point within all walls, such as 0 in a disc or i in a half-plane, found by mutation."""
    rng, size = np.random.default_rng(0), len(landscape.variables)
    walls = landscape.evaluator(landscape.term_nodes.walls)
    # The simplest first. Of two regions that mirror each other, the positive one is meant.
    values = np.array([0, 1, -1, *(sign * 2.0**n for k in range(1, 12) for n in (k, -k) for sign in (1, -1))])
    best = np.zeros(size, np.int64)
    for _ in range(40):
        fresh = (rng.geometric(rng.uniform(0.05, 0.8, (2048, 1)), (2048, size)) - 1) % len(values)
        trials = np.vstack(
            [best, np.where(rng.random(fresh.shape) < rng.random((2048, 1)) ** 2, fresh, best)]
        )
        broken = (~_kept(walls(values[trials]))).sum(axis=1)
        best = trials[np.lexsort((trials.sum(axis=1), broken))[0]]
    if broken.min():
        raise InputError("found no point at which dataset.kahler is real and its metric is positive")
    return values[best]


def _kept(walls: Floats) -> Mask:
    return (walls > 0) & (walls < np.inf)
