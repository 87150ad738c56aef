"""One entry of the catalogue: a chart to draw points from, and the ideal that they satisfy."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from typing import Any, Literal

import numpy as np
from flint import fmpz_mpoly_ctx

from harness.algebra.polynomial import Polynomial
from harness.arrays import Floats

from .charts import Chart
from .model import Model, from_flint

Tier = Literal["easy", "medium", "hard"]


@dataclass(frozen=True)
class Named:
    name: str
    tier: Tier
    dimension: int
    ideal: Callable[..., Any]
    """From the variables to one generator, which takes the variety's name, or to several by name."""
    chart: Chart
    columns: str = ""
    """The variables, where `ideal` does not name them as its arguments."""
    n_parameters: int = 0
    """Likewise for `chart`."""

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(self.columns.split() or signature(self.ideal).parameters)

    @cached_property
    def targets(self) -> dict[str, Polynomial]:
        ideal = self.ideal(*fmpz_mpoly_ctx.get(self.variables, "lex").gens())
        generators = ideal if isinstance(ideal, Mapping) else {self.name: ideal}
        return {name: from_flint(generator, self.variables) for name, generator in generators.items()}

    @property
    def degree(self) -> int:
        """The highest degree of a target, or 0 if there is none."""
        return max((target.degree for target in self.targets.values()), default=0)

    @property
    def terms(self) -> int:
        """The most terms in a target."""
        return max((target.n_terms for target in self.targets.values()), default=0)

    def model(self) -> Model:
        return Model(self.name, self.variables, self.targets, self.dimension, self._propose)

    def _propose(self, count: int, rng: np.random.Generator) -> Floats:
        parameters = rng.uniform(-1, 1, (self.n_parameters or len(signature(self.chart).parameters), count))
        with np.errstate(invalid="ignore", divide="ignore"):
            coordinates = np.array(np.broadcast_arrays(*self.chart(*parameters)))
        return coordinates.T[np.isfinite(coordinates).all(axis=0)]
