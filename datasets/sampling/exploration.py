"""Searching for critical points at every value of V, until new values stop coming."""

import time

import numpy as np

from harness.arrays import Floats
from harness.cache import Arrays
from harness.potentials.descent import Schedule
from harness.potentials.outcome import value_levels
from harness.potentials.space import Space
from harness.progress import progress_bar

from .search import Descents, is_near, require_points, wanted_level

PATIENCE = 10
"""The search ends once it has made this many times the starts that its last new value needed."""

# Here points need not land near their starts, so the damping fades early.
_SCHEDULE = Schedule(patient_steps=4, max_steps=100)
_FIRST_BATCH = 128
# Stalled points in a light valley fill a range of V, so values within 1e-7 of its typical size are not new.
_COARSE = 1e5
_MAX_STARTS_A_POINT = 20


@np.errstate(all="ignore")
def explore(
    space: Space, wanted: float | None, needed: int, seconds: float, seed: int, method: str, device: str
) -> Arrays:
    """At least `needed` points and every value that is met, within `seconds` of this thread's CPU time."""
    descents = Descents(space, seed, method, device, _SCHEDULE)
    began, rng = time.thread_time(), descents.rng
    # A symmetric point may attract no other start.
    starts = np.vstack([np.zeros(len(space.box)), space.centre, space.draw(rng, _FIRST_BATCH)])
    with progress_bar(None, "searching", "start") as bar:
        while True:
            descents.add(starts)
            bar.update(len(starts))
            found = descents.found(keep_rough=True)
            n_starts, settled = int(found["n_fates"].sum()), ~found["rough"]
            coarse = value_levels(found["values"][settled], _COARSE * descents.typical)
            first = np.unique(coarse, return_index=True)[1]
            last_new = found["starts"][settled][first].max(initial=0)
            enough = len(settled) >= needed or n_starts >= needed * (
                _MAX_STARTS_A_POINT if len(settled) else 1
            )
            complete, elapsed = enough and n_starts >= PATIENCE * last_new, time.thread_time() - began
            affordable = int(n_starts * (seconds / elapsed - 1))
            if complete or affordable < _FIRST_BATCH:
                break
            lacking = max(needed - len(settled), PATIENCE * last_new - n_starts, needed // 4, _FIRST_BATCH)
            size = min(2 * n_starts, lacking, affordable, descents.batch_limit)
            starts = _varied_starts(space, found, size, rng)
    require_points(found)
    values, chosen = found["values"], np.ones(len(settled), bool)
    if wanted is not None:
        # A rough point's value is not known yet.
        chosen = ~settled
        if settled.all() or is_near(values[settled], wanted).any():
            chosen |= found["levels"] == wanted_level(values[settled], found["levels"][settled], wanted)
    return found | {"chosen": chosen, "complete": complete, "seconds": elapsed}


def _varied_starts(space: Space, found: Arrays, n: int, rng: np.random.Generator) -> Floats:
    """Half are plain. The others go where rare critical points tend to be."""
    shape = (n // 6, len(space.box))
    # Symmetric points have few fields switched on, or fields of equal size.
    offsets = rng.uniform(-1, 1, shape)
    tied = np.take_along_axis(
        offsets, rng.integers(rng.integers(1, 5, (shape[0], 1)), size=shape) % shape[1], 1
    )
    offsets = np.where(rng.random((shape[0], 1)) < 0.5, tied * rng.choice([-1, 1], shape), offsets)
    offsets *= rng.random(shape) < rng.random((shape[0], 1))
    starts = [space.draw(rng, n - 3 * shape[0]), space.moved(space.centre, offsets)]
    if not len(found["points"]):
        return np.vstack(starts)
    # Rare values lie beside other rare ones, so each value gets the same number of neighbours.
    _, levels, counts = np.unique(found["levels"], return_inverse=True, return_counts=True)
    known = found["points"][rng.choice(len(levels), 2 * shape[0], p=1 / counts[levels] / len(counts))]
    widths = 0.6 * rng.random((len(known), 1))
    near = space.moved(known, widths * rng.uniform(-1, 1, known.shape))
    # A field that sets the masses of many others carries most of the gradient, and may be flat.
    some = slice(shape[0] // 4)
    slopes = space.landscape.value_and_gradient(near[some])[1][:, space.landscape.free] * space.units(
        near[some]
    )
    slopes = np.nan_to_num(slopes / abs(slopes).max(axis=1, keepdims=True))
    near[some] = space.moved(known[some], slopes * rng.uniform(-1, 1, (len(slopes), 1)))
    return np.vstack([*starts, near])
