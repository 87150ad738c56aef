"""Which descents ended on a critical point, and on which value of the potential."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers, Mask
from .space import Space

CONVERGED, UNCONVERGED, ESCAPED = range(3)
REACH = 10.0
"""A point further than this many half-widths from the centre of the box has run off."""

_NUDGE = 1e-10
_ROUGH = 1e-5


class Outcome(NamedTuple):
    fates: Integers
    values: Floats
    gradient_norms: Floats
    rough: Mask
    """Unconverged, with a gradient so small beside the stiffest direction that more digits may settle it."""


def judge_ends(space: Space, ends: Floats, rng: np.random.Generator) -> Outcome:
    """A point has converged if no entry of its gradient is larger than a tiny nudge changes it by.

    A threshold on the gradient would depend on the units of V, and would pass the flat tail of exp(-x),
    which is small everywhere and zero nowhere.
    """
    landscape, units, extent = space.landscape, space.units(ends), space.extent(ends)
    values, slopes = landscape.value_and_gradient(ends)
    changes = np.zeros_like(slopes)
    for direction in rng.normal(size=(4, ends.shape[1])):
        nudged = landscape.value_and_gradient(ends + _NUDGE * units * direction)[1]
        changes = np.maximum(changes, abs(nudged - slopes))
    norms = np.linalg.norm(slopes, axis=1)
    # An entry may be rounding error alone, which a nudge leaves as it is. Far out, a tail looks the same.
    excused = (extent <= 1)[:, None] | np.isin(landscape.fields, list(landscape.held))
    converged = (abs(slopes) <= changes + 1e-4 * changes.max(axis=1, keepdims=True) * excused).all(axis=1)
    converged &= changes.any(axis=1) & np.isfinite(values)
    escaped = ~(extent <= REACH) | (~converged & (extent > 1))
    rows = landscape.all_units(units)
    rough = abs(slopes * rows).max(axis=1) < _ROUGH / _NUDGE * (changes * rows).max(axis=1)
    fates = np.where(escaped, ESCAPED, np.where(converged, CONVERGED, UNCONVERGED))
    return Outcome(fates, values, norms, rough & ~converged & (extent <= 2) & np.isfinite(values))


def value_levels(values: Floats, typical: float) -> Integers:
    """Number the distinct values of V from the lowest up. `typical` is the size of V over the box."""
    order = np.argsort(values)
    ordered = values[order]
    gaps = np.diff(ordered) > 1e-9 * abs(ordered[1:]) + 1e-12 * typical
    levels = np.empty(len(values), np.int64)
    levels[order] = np.r_[0, np.cumsum(gaps)][: len(values)]
    return levels


def occupied_cells(points: Floats, side: Floats | float) -> int:
    """The number of cubes of this side that hold a point: a measure of coverage."""
    cells = np.ascontiguousarray(np.rint(points / side - 0.5 + 1e-3), dtype=np.int32)
    return len(np.unique(cells.view(f"V{4 * cells.shape[1]}")))
