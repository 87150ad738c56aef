"""A table as evidence: its distinct rows, the geometry in which distances are measured, and its digits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Integers, Mask
from ..numerics.distance import quantile, spread
from ..numerics.rows import distinct_rows

MAX_ROWS = 100_000
# A positive column whose median is below this share of its large values is measured in logarithms.
_SKEWED = 0.15
_N_SHUFFLED = 1000


@dataclass(frozen=True, eq=False)
class Measurements:
    names: tuple[str, ...]
    values: Floats
    """Distinct rows, in their given order. A copy of a row says nothing new."""
    counts: Integers
    stated: Floats | None
    """The standard error of each entry, if the user knows it."""
    centre: Floats
    units: Floats
    probes: Floats
    """A few rows, which are the same in every sample."""
    log_units: Floats
    """The spread of its logarithm for a column that spans decades, and otherwise 0."""
    codes: list[tuple[int, float]]
    """The columns and values that stand for missing data. Their rows are left out."""

    @classmethod
    def of(cls, values: Floats, names: Sequence[str], stated: Floats | None = None) -> "Measurements":
        sample = _sample(len(values), MAX_ROWS)
        codes = _missing_codes(values[sample[_sample(len(sample), 2000)]])
        for column, code in codes:
            sample = sample[values[sample, column] != code]
        first, groups = distinct_rows(values[sample])
        rows = sample[np.sort(first)]
        some = values[rows[_sample(len(rows), 2000)]]
        centre = quantile(some, 0.5)
        is_skewed = (values[rows] > 0).all(axis=0) & (centre < _SKEWED * quantile(some, 0.95))
        log_units = spread(np.log(np.where(is_skewed, some, 1))) * is_skewed
        counts, errors = np.bincount(groups)[np.argsort(first)], None if stated is None else stated[rows]
        return cls(
            tuple(names),
            values[rows],
            counts,
            errors,
            centre,
            spread(some),
            some[_sample(len(some), 100)],
            log_units,
            codes,
        )

    def __len__(self) -> int:
        return len(self.values)

    def thinned(self, n_rows: int) -> "Measurements":
        if n_rows >= len(self):
            return self
        samples = vars(self).setdefault("_samples", {})
        if n_rows not in samples:
            samples[n_rows] = self.rows(_sample(len(self), n_rows))
        return samples[n_rows]

    def rows(self, kept: Integers | Mask) -> "Measurements":
        stated = None if self.stated is None else self.stated[kept]
        return replace(self, values=self.values[kept], counts=self.counts[kept], stated=stated)

    @cached_property
    def sizes(self) -> Floats:
        """The typical magnitude of each column."""
        return np.hypot(self.centre, self.units)

    def metric(self, values: Floats, columns: Mask) -> Floats:
        """The length that counts as 1 at each of these entries of these columns."""
        log_units = self.log_units[columns]
        return np.where(log_units > 0, log_units * np.abs(values), self.units[columns])

    def positions(self, values: Floats, columns: Mask) -> Floats:
        """Coordinates in which that metric is the ordinary one."""
        log_units = self.log_units[columns]
        logs = np.log(np.abs(values) + 1e-300) / np.where(log_units > 0, log_units, 1)
        return np.where(log_units > 0, logs, (values - self.centre[columns]) / self.units[columns])

    @cached_property
    def steps(self) -> Floats:
        """The last decimal place that each column uses, or 0 if it has all the digits of a float."""
        some = self.values[:200]
        places = 10.0 ** (np.floor(np.log10(np.abs(some).max(axis=0) + 1e-200)) - np.arange(12)[:, None])
        ratios = some[:, None] / places
        is_whole = (np.abs(ratios - np.rint(ratios)) <= 1e-15 * np.abs(ratios)).all(axis=0)
        return (places * is_whole).max(axis=0)

    @cached_property
    def commonest_shares(self) -> Floats:
        """The share of the rows in which each column has its commonest value."""
        some = self.values[:1000]
        return np.array([np.unique(column, return_counts=True)[1].max() for column in some.T]) / len(some)

    @cached_property
    def shuffled(self) -> Floats:
        """Rows with the same columns and no relation. No two entries of one come from the same row."""
        rng, (n_rows, n_columns) = np.random.default_rng(0), self.values.shape
        rows = np.repeat(np.arange(n_rows), self.counts)
        rows = rng.permutation(rows[_sample(len(rows), 4 * _N_SHUFFLED)])
        gaps = 1 + rng.integers(max(len(rows) // n_columns, 1), size=(_N_SHUFFLED, n_columns))
        turns = rng.permuted(gaps.cumsum(axis=1), axis=1) + np.arange(_N_SHUFFLED)[:, None]
        return np.take_along_axis(self.values, rows[turns % len(rows)], axis=0)


def _missing_codes(values: Floats) -> list[tuple[int, float]]:
    """Such as -999: an extreme value that repeats, many times further from the others than they reach."""
    ordered, found = np.sort(values, axis=0), []
    for ends in (ordered, ordered[::-1]) if len(values) > 10 else ():
        for column in np.flatnonzero((ends[0] == ends[2]) & (ends[0] != ends[len(ends) // 2])).tolist():
            rest = np.unique(ends[ends[:, column] != ends[0, column], column])
            if len(rest) > 10 and np.abs(rest - ends[0, column]).min() > 5 * np.ptp(rest):
                found.append((column, float(ends[0, column])))
    return found


def _sample(n_rows: int, limit: int) -> Integers:
    if n_rows <= limit:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, limit, replace=False))
