"""From a potential and a box to a cached cloud of critical points that share one value of V."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from harness import potentials
from harness.arrays import Floats
from harness.cache import Arrays, cached_arrays, source_digest
from harness.errors import require_choice, require_integer
from harness.points import MIN_POINTS
from harness.potentials.landscape import CriticalCloud, Landscape, Survey
from harness.potentials.outcome import ESCAPED, UNCONVERGED

from ..corruption import corrupt, require_corruption

MAX_POINTS = 10_000_000
N_HELD_OUT = 2_000

_SOURCES = [Path(__file__).parent, Path(potentials.__file__).parent]


class Chart(NamedTuple):
    """The same potential in other fields, each of order one, in which the cloud is to be given."""

    landscape: Landscape
    convert: Callable[[Floats], Floats]


@dataclass(frozen=True)
class Sampler:
    """The settings that all datasets made from a potential share."""

    n_points: int = 10_000
    seed: int = 0
    method: str = "fast"
    device: str = "cpu"
    noise: float = 0.0
    outliers: float = 0.0

    def __post_init__(self) -> None:
        require_integer("dataset.n_points", self.n_points, MIN_POINTS, MAX_POINTS)
        require_integer("seed", self.seed, 0)
        require_choice("dataset.method", self.method, ("fast", "adam"))
        require_choice("device", str(self.device).partition(":")[0], ("cpu", "cuda"))
        require_corruption(self.noise, self.outliers)

    def cloud(
        self,
        name: str,
        key: object,
        landscape: Landscape,
        box: Floats,
        level: float | None = None,
        chart: Chart | None = None,
        **facts: Any,
    ) -> CriticalCloud:
        """`key` identifies the potential, and `box` has a row (low, high) for each free field.

        The cloud lies on V = `level`, or else on the value that holds the most extended family.
        """
        setting = (key, landscape.fields, dict(landscape.held), box.tolist(), level)
        descent = (self.n_points, self.seed, self.method, self.method == "adam" and self.device)
        found = cached_arrays(
            (setting, descent, source_digest(_SOURCES)), lambda: self._search(landscape, box, level)
        )
        columns, units = found["points"], np.ptp(box, axis=1) / 2
        if chart:
            landscape, columns = chart.landscape, chart.convert(columns)
            units = np.ones(columns.shape[1])
        columns = landscape.to_columns(columns)
        rows = np.flatnonzero(found["chosen"])
        points = corrupt(
            columns[rows[: self.n_points]], self.noise, self.outliers, np.random.default_rng(self.seed)
        )
        # The cloud's points and, unless one value of V was asked for, the others that were met on the way.
        seen = slice(rows[self.n_points]) if level is None else rows[: self.n_points]
        survey = Survey(
            columns[seen],
            found["values"][seen],
            found["levels"][seen],
            found["gradient_norms"],
            found["losses"],
        )
        n_fates = found["n_fates"].tolist()
        metrics = {
            "n_starts": sum(n_fates),
            "n_unconverged": n_fates[UNCONVERGED],
            "n_escaped": n_fates[ESCAPED],
            "n_other_values": len(columns) - len(rows),
            "n_dropped": sum(n_fates) - len(rows),
        }
        if np.ptp(found["levels"][rows]) == 0:
            metrics["potential_value"] = float(np.median(found["values"][rows]))
        return CriticalCloud(
            name,
            pd.DataFrame(points, columns=list(landscape.variables)),
            held_out=columns[rows[self.n_points :][:N_HELD_OUT]],
            clean=True,
            noise=float(self.noise),
            dimension=int(found["dimension"]),
            metrics=metrics,
            landscape=landscape,
            units=units,
            survey=None if self.noise or self.outliers else survey,
            **facts,
        )

    def _search(self, landscape: Landscape, box: Floats, level: float | None) -> Arrays:
        # Imported here, so that a cached cloud loads no numerical library beyond NumPy.
        from .search import search

        return search(landscape, box, level, self.n_points + N_HELD_OUT, self.seed, self.method, self.device)
