"""The five-scalar slice of the paper, the theory of thirteen, and all twenty-two."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np

from harness.cache import source_digest
from harness.errors import require_choice
from harness.potentials.cloud import CriticalCloud
from harness.potentials.landscape import FormulaLandscape
from harness.potentials.space import Space

from ..sampling.sampler import Chart, Sampler
from . import theory
from .physics import SugraPhysics
from .targets import VARIABLES, paper_relations


class Sugra5(Sampler):
    """Vacua in x1, x2, x4, x8 and x10, from starts in [-2, 2]^5. The column x8 is exponentiated."""

    landscape = FormulaLandscape(
        theory.FIELDS,
        {name: Fraction(0) for name in theory.FIELDS if name not in VARIABLES},
        ("x8",),
        theory.paper_potential,
    )

    def generate(self) -> CriticalCloud:
        box, physics = np.tile([-2.0, 2.0], (5, 1)), SugraPhysics(self.landscape, theory.paper_scalars)
        return self.cloud(
            "sugra5", _key(), Space(self.landscape, box), targets=paper_relations(), physics=physics
        )


@dataclass(frozen=True)
class Sugra13(Sampler):
    """Vacua of all thirteen scalars, from starts in [-1, 1]^13.

    With `variables="metric"` the six entries of the matrix m replace x7 to x12. With `"paper"` the columns
    are those of eq. 2.6, the four dilatons exponentiated. Both describe the same points.
    """

    variables: str = "metric"

    landscape = FormulaLandscape(theory.FIELDS, {}, ("x7", "x8", "x9", "x13"), theory.paper_potential)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("dataset.variables", self.variables, ("metric", "paper"))

    def generate(self) -> CriticalCloud:
        physics, chart = SugraPhysics(self.landscape, theory.paper_scalars), None
        if self.variables == "metric":
            landscape = FormulaLandscape(theory.METRIC_FIELDS, {}, (), theory.metric_potential)
            chart = Chart(landscape, physics.to_metric_fields)
            physics = SugraPhysics(landscape, theory.metric_scalars)
        box = np.tile([-1.0, 1.0], (13, 1))
        return self.cloud("sugra13", _key(), Space(self.landscape, box), chart=chart, physics=physics)


@dataclass(frozen=True)
class Sugra22(Sampler):
    """Vacua of all 22 scalars of eq. A.12. The columns are those of `Sugra13`, then the rest of xi."""

    n_points: int = 1000

    landscape = FormulaLandscape((*theory.FIELDS, *theory.XI_FIELDS), {}, (), theory.paper_potential)

    def generate(self) -> CriticalCloud:
        landscape = FormulaLandscape(
            (*theory.METRIC_FIELDS, *theory.XI_FIELDS), {}, (), theory.metric_potential
        )
        chart = Chart(landscape, SugraPhysics(self.landscape, theory.paper_scalars).to_metric_fields)
        # From further out, nearly every start runs off.
        space = Space(self.landscape, np.tile([-0.5, 0.5], (22, 1)))
        return self.cloud(
            "sugra22", _key(), space, chart=chart, physics=SugraPhysics(landscape, theory.metric_scalars)
        )


def _key() -> str:
    return source_digest([Path(theory.__file__)])
