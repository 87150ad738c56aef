"""Descending from batch after batch of starts, until enough points share one value of V."""

from collections.abc import Callable
from typing import Any

import numpy as np

from harness.arrays import Floats, Integers, Mask
from harness.cache import Arrays
from harness.errors import InputError
from harness.potentials.descent import DampedDescent, Schedule
from harness.potentials.outcome import (
    CONVERGED,
    ESCAPED,
    UNCONVERGED,
    Outcome,
    judge_ends,
    occupied_cells,
    value_levels,
)
from harness.potentials.probing import Probe
from harness.potentials.space import Space
from harness.progress import progress_bar

MIN_YIELD = 0.002
"""Sampling is refused if a smaller share of the starts is of use."""

_MAX_LEVELS_EXAMINED = 32


class Descents:
    """The ends of all batches so far, and what became of each."""

    def __init__(
        self, space: Space, seed: int, method: str, device: str, schedule: Schedule | None = None
    ) -> None:
        self.space, self.rng = space, np.random.default_rng(seed)
        self._descend: Callable[[Floats], tuple[Floats, Floats]]
        if method == "adam":
            from .adam import AdamDescent

            self._descend, self.batch_limit = AdamDescent(space.landscape, device), 131_072
        else:
            self._descend, self.batch_limit = DampedDescent(space, schedule), 16_384
        sizes = abs(space.landscape.value_and_gradient(space.draw(self.rng, 256))[0])
        if not np.isfinite(sizes).any():
            raise InputError("the potential is not finite anywhere in the box: change dataset.box")
        self.typical = float(np.median(sizes[np.isfinite(sizes)]))
        self._batches: list[tuple[Any, ...]] = []

    def add(self, starts: Floats) -> None:
        ends, losses = self._descend(starts)
        # A column of zeros should not look like a tiny spread.
        ends[abs(ends) < 2e-14 * self.space.half_widths] = 0
        if not self._batches:
            self._losses = losses
        self._batches.append((ends, *judge_ends(self.space, ends, self.rng)))

    def found(self, keep_rough: bool = False) -> Arrays:
        """The critical points, the number of the start that led to each, and figures on all descents."""
        ends, *facts = map(np.concatenate, zip(*self._batches, strict=True))
        outcome = Outcome(*facts)
        rows = np.flatnonzero((outcome.fates == CONVERGED) | (outcome.rough & keep_rough))
        values, rough = outcome.values[rows], outcome.rough[rows]
        values[abs(values) < 1e-13 * self.typical] = 0
        levels = np.full(len(rows), -1)
        levels[~rough] = value_levels(values[~rough], self.typical)
        return {
            "points": ends[rows],
            "values": values,
            "levels": levels,
            "rough": rough,
            "starts": rows,
            "n_fates": np.bincount(outcome.fates, minlength=3),
            "gradient_norms": outcome.gradient_norms.astype(np.float32),
            "losses": self._losses,
        }


@np.errstate(all="ignore")
def search(space: Space, wanted: float | None, needed: int, seed: int, method: str, device: str) -> Arrays:
    """All converged points, of which at least `needed` are `chosen`.

    Those have V = `wanted`, or else lie on the most extended family, or else, where there is none, anywhere.
    """
    descents, n_found, share = Descents(space, seed, method, device), 0, 1.0
    example: int | None = None
    with progress_bar(needed, "sampling", "point") as bar:
        while n_found < needed:
            remaining = int(1.05 * (needed - n_found) / share) + 64
            # The yield is unknown until the first batch is in.
            for first in range(0, 1 if example is None else remaining, descents.batch_limit):
                size = min(descents.batch_limit, remaining - first)
                descents.add(space.draw(descents.rng, size))
                bar.update(min(needed - bar.n, int(share * size)))
            found = descents.found()
            require_points(found)
            levels, n_starts = found["levels"], found["n_fates"].sum()
            if example is None:
                example, dimension = _choose(space, found["points"], found["values"], levels, wanted)
            chosen = (levels == levels[example]) | (wanted is None and dimension == 0)
            n_found, share = int(chosen.sum()), chosen.sum() / n_starts
            if share < MIN_YIELD:
                raise InputError(
                    f"only {n_found:,} of {n_starts:,} starts reach a critical point with "
                    f"V = {found['values'][example]:.6g}: choose a dataset.box closer to it"
                )
    return found | {"chosen": chosen, "dimension": dimension}


def require_points(found: Arrays) -> None:
    if not len(found["points"]):
        n_fates = found["n_fates"]
        raise InputError(
            f"found no critical point: of {n_fates.sum():,} starts, {n_fates[ESCAPED]:,} ran off towards "
            f"infinity and {n_fates[UNCONVERGED]:,} stalled; check the potential and dataset.box"
        )


def is_near(values: Floats, wanted: float) -> Mask:
    return abs(values - wanted) <= 1e-4 * abs(wanted) + 1e-9


def wanted_level(values: Floats, levels: Integers, wanted: float) -> int:
    if not is_near(values, wanted).any():
        _, first, counts = np.unique(levels, return_index=True, return_counts=True)
        seen = ", ".join(f"{value:.6g}" for value in values[first[np.argsort(-counts, kind="stable")[:8]]])
        raise InputError(f"no critical point has V = {wanted:g}: set dataset.level to one of {seen}")
    return int(levels[abs(values - wanted).argmin()])


def _choose(
    space: Space, points: Floats, values: Floats, levels: Integers, wanted: float | None
) -> tuple[int, int]:
    """A row of the level to keep, and the dimension at a typical point of that level."""
    counts = np.bincount(levels)
    common = np.argsort(-counts, kind="stable")[:_MAX_LEVELS_EXAMINED]
    common = common[counts[common] >= min(counts.max(), 4 * MIN_YIELD * len(points))]
    probe = Probe(space, points, np.random.default_rng(0))

    def extent(level: int) -> tuple[int, int, int]:
        rows = np.flatnonzero(levels == level)
        cells = occupied_cells(points[rows] / space.half_widths, 0.125)
        return probe.typical_dimension(points[rows[:100]]), cells, rows[0]

    dimension, _, example = max(
        map(extent, common if wanted is None else [wanted_level(values, levels, wanted)])
    )
    return int(example), dimension
