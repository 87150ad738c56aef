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
from harness.potentials.cloud import CriticalCloud, Survey
from harness.potentials.landscape import Landscape
from harness.potentials.outcome import ESCAPED, UNCONVERGED
from harness.potentials.space import Space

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
        space: Space,
        level: float | None = None,
        chart: Chart | None = None,
        **facts: Any,
    ) -> CriticalCloud:
        """Points on V = `level`, or else on the value that holds the most extended family.

        `key` identifies the potential.
        """
        found = self._cached("search", key, space, level, self.n_points + N_HELD_OUT)
        columns = found["points"]
        if chart:
            columns = chart.convert(columns)
            space = Space(chart.landscape, np.median(columns, axis=0)[:, None] + [-1.0, 1.0])
        columns = space.landscape.to_columns(columns)
        rows = np.flatnonzero(found["chosen"])
        points = corrupt(
            columns[rows[: self.n_points]], self.noise, self.outliers, np.random.default_rng(self.seed)
        )
        # The cloud's points and, unless one value of V was asked for, the others that were met on the way.
        seen = slice(rows[self.n_points]) if level is None else rows[: self.n_points]
        return CriticalCloud(
            name,
            pd.DataFrame(points, columns=list(space.landscape.variables)),
            held_out=columns[rows[self.n_points :][:N_HELD_OUT]],
            clean=True,
            noise=float(self.noise),
            dimension=int(found["dimension"]),
            metrics=_metrics(found),
            space=space,
            survey=None if self.noise or self.outliers else _survey(found, columns, seen),
            level=level,
            **facts,
        )

    def survey(
        self, name: str, key: object, space: Space, level: float | None, seconds: float, **facts: Any
    ) -> CriticalCloud:
        """Points at every value of V, or at `level`, from a search of at most `seconds`."""
        found = self._cached("explore", key, space, level, self.n_points, seconds)
        survey = _survey(found, space.landscape.to_columns(found["points"]), found["chosen"])
        points = pd.DataFrame(survey.points, columns=list(space.landscape.variables))
        metrics = _metrics(found) | {
            "search_complete": int(found["complete"]),
            "search_seconds": float(found["seconds"]),
        }
        return CriticalCloud(name, points, metrics=metrics, space=space, survey=survey, level=level, **facts)

    def _cached(self, task: str, key: object, space: Space, *aims: Any) -> Arrays:
        def compute() -> Arrays:
            # Imported here, so that a cached cloud loads no numerical library beyond NumPy.
            from .exploration import explore
            from .search import search

            find: Any = explore if task == "explore" else search
            return find(space, *aims, self.seed, self.method, self.device)

        setting = (key, space.landscape.fields, dict(space.landscape.held), space.box.tolist(), space.curved)
        descent = (
            task,
            aims,
            np.ravel(space.periods).tolist(),
            self.seed,
            self.method,
            self.method == "adam" and self.device,
        )
        return cached_arrays((setting, descent, source_digest(_SOURCES)), compute)


def _survey(found: Arrays, columns: Floats, rows: Any) -> Survey:
    values, levels, rough = (found[name][rows] for name in ("values", "levels", "rough"))
    return Survey(columns[rows], values, levels, rough, found["gradient_norms"], found["losses"])


def _metrics(found: Arrays) -> dict[str, float]:
    n_fates, chosen = found["n_fates"].tolist(), found["chosen"] & ~found["rough"]
    metrics = {
        "n_starts": sum(n_fates),
        "n_unconverged": n_fates[UNCONVERGED],
        "n_escaped": n_fates[ESCAPED],
        "n_other_values": int((~found["chosen"]).sum()),
        "n_dropped": sum(n_fates) - int(chosen.sum()),
    }
    if len(np.unique(found["levels"][chosen])) == 1:
        metrics["potential_value"] = float(np.median(found["values"][chosen]))
    return metrics
