"""Descending from batch after batch of starts, until enough points share one value of V."""

from collections.abc import Callable
from typing import Any

import numpy as np

from harness.arrays import Floats, Integers
from harness.cache import Arrays
from harness.errors import InputError
from harness.potentials.descent import DampedDescent
from harness.potentials.landscape import Landscape
from harness.potentials.outcome import (
    CONVERGED,
    ESCAPED,
    UNCONVERGED,
    judge_ends,
    occupied_cells,
    value_levels,
)
from harness.potentials.probing import Probe
from harness.progress import progress_bar

MIN_YIELD = 0.002
"""Sampling is refused if a smaller share of the starts is of use."""

_MAX_LEVELS_EXAMINED = 32


@np.errstate(all="ignore")
def search(
    landscape: Landscape, box: Floats, wanted: float | None, needed: int, seed: int, method: str, device: str
) -> Arrays:
    """All converged points, of which at least `needed` are `chosen`.

    Those have V = `wanted`, or else lie on the most extended family, or else, where there is none, anywhere.
    """
    descend, batch_limit = _descent(landscape, box, method, device)
    rng, (low, high) = np.random.default_rng(seed), box.T
    sizes = abs(landscape.value_and_gradient(rng.uniform(low, high, (256, len(box))))[0])
    if not np.isfinite(sizes).any():
        raise InputError("the potential is not finite anywhere in the box: change dataset.box")
    typical = float(np.median(sizes[np.isfinite(sizes)]))

    batches: list[tuple[Any, ...]] = []
    histories, n_found, share = [], 0, 1.0
    example: int | None = None
    with progress_bar(needed, "sampling", "point") as bar:
        while n_found < needed:
            remaining = int(1.05 * (needed - n_found) / share) + 64
            # The yield is unknown until the first batch is in.
            for first in range(0, remaining if batches else 1, batch_limit):
                ends, losses = descend(
                    rng.uniform(low, high, (min(batch_limit, remaining - first), len(box)))
                )
                # A column of zeros should not look like a tiny spread.
                ends[abs(ends) < 1e-14 * (high - low)] = 0
                batches.append((ends, *judge_ends(landscape, ends, box, rng)))
                histories.append(losses)
                bar.update(min(needed - bar.n, int(share * len(ends))))
            ends, fates, values, norms = map(np.concatenate, zip(*batches, strict=True))
            n_fates = np.bincount(fates, minlength=3)
            if not n_fates[CONVERGED]:
                raise InputError(
                    f"found no critical point: of {len(ends):,} starts, {n_fates[ESCAPED]:,} ran off towards "
                    f"infinity and {n_fates[UNCONVERGED]:,} stalled; check the potential and dataset.box"
                )
            points, values = ends[fates == CONVERGED], values[fates == CONVERGED]
            values[abs(values) < 1e-13 * typical] = 0
            levels = value_levels(values, typical)
            if example is None:
                example, dimension = _choose(landscape, (high - low) / 2, points, values, levels, wanted)
            chosen = (levels == levels[example]) | (wanted is None and dimension == 0)
            n_found, share = int(chosen.sum()), chosen.sum() / len(ends)
            if share < MIN_YIELD:
                raise InputError(
                    f"only {n_found:,} of {len(ends):,} starts reach a critical point with "
                    f"V = {values[example]:.6g}: choose a dataset.box closer to it"
                )
    return {
        "points": points,
        "values": values,
        "levels": levels,
        "chosen": chosen,
        "dimension": dimension,
        "n_fates": n_fates,
        "gradient_norms": norms.astype(np.float32),
        "losses": histories[0],
    }


def _descent(
    landscape: Landscape, box: Floats, method: str, device: str
) -> tuple[Callable[[Floats], Any], int]:
    """The method, and the most starts that it takes at once."""
    if method == "adam":
        from .adam import AdamDescent

        return AdamDescent(landscape, device), 131_072
    return DampedDescent(landscape, np.ptp(box, axis=1) / 2), 16_384


def _choose(
    landscape: Landscape,
    units: Floats,
    points: Floats,
    values: Floats,
    levels: Integers,
    wanted: float | None,
) -> tuple[int, int]:
    """A row of the level to keep, and the dimension at a typical point of that level."""
    counts = np.bincount(levels)
    common = np.argsort(-counts, kind="stable")[:_MAX_LEVELS_EXAMINED]
    if wanted is None:
        common = common[counts[common] >= min(counts.max(), 4 * MIN_YIELD * len(points))]
    elif abs(values - wanted).min() <= 1e-4 * abs(wanted) + 1e-9:
        common = levels[[abs(values - wanted).argmin()]]
    else:
        seen = ", ".join(f"{values[levels == level][0]:.6g}" for level in common[:8])
        raise InputError(f"no critical point has V = {wanted:g}: set dataset.level to one of {seen}")
    scaled = points / units
    probe = Probe(landscape, units, scaled, np.random.default_rng(0))

    def extent(level: int) -> tuple[int, int, int]:
        rows = np.flatnonzero(levels == level)
        return probe.typical_dimension(scaled[rows[:100]]), occupied_cells(scaled[rows], 0.125), rows[0]

    dimension, _, example = max(map(extent, common))
    return int(example), dimension
