"""`dataset=variety`: choose the variety, draw its points, and make them as hard as asked."""

from collections.abc import Callable, Sequence
from itertools import count, islice
from typing import Any

import numpy as np
import pandas as pd

from harness.arrays import Floats
from harness.contracts import Cloud
from harness.errors import InputError, require_choice, require_integer, require_number
from harness.points import MIN_POINTS

from ..corruption import corrupt, require_corruption
from ..equations import Formulas, named_formulas
from .catalogue import CATALOGUE
from .model import Model
from .planted import planted_model, require_shape

DEFAULT_NAME = "torus"
RANDOM_SHAPE = {"variables": 4, "degree": 3, "terms": 4, "codimension": 1}
N_HELD_OUT = 2000
MAX_IRRELEVANT = 1000
MAX_CELLS = 200_000_000


class Variety:
    """Points on a variety of the catalogue, on a random one (`name="random"`), or on `equations`.

    `noise` is an absolute standard deviation, `outliers` a share of the rows, and `irrelevant` a number of
    extra columns that take part in no relation. `variables`, `degree`, `terms` and `codimension` shape a
    random variety. With `equations`, `name` is a label, `variables` may list the columns, and `bounds` is the
    range of every coordinate.
    """

    def __init__(
        self,
        name: str | None = None,
        n_points: int = 2000,
        noise: float = 0.0,
        outliers: float = 0.0,
        irrelevant: int = 0,
        seed: int = 0,
        variables: int | Sequence[str] | None = None,
        degree: int | None = None,
        terms: int | None = None,
        codimension: int | None = None,
        equations: Formulas | None = None,
        bounds: Sequence[float] | None = None,
    ) -> None:
        self.n_points = require_integer("dataset.n_points", n_points, MIN_POINTS)
        self.noise, self.outliers = require_corruption(noise, outliers)
        self.irrelevant = require_integer("dataset.irrelevant", irrelevant, 0, MAX_IRRELEVANT)
        self.seed = require_integer("dataset.seed", seed, 0)
        shape = {"degree": degree, "terms": terms, "codimension": codimension}
        if equations is not None:
            _refuse(shape, "dataset.name=random, without dataset.equations")
            self._build = _custom(name, equations, variables, bounds)
            return
        _refuse({"bounds": bounds}, "dataset.equations")
        name = require_choice("dataset.name", DEFAULT_NAME if name is None else name, [*CATALOGUE, "random"])
        given: dict[str, Any] = {"variables": variables, **shape}
        if name == "random":
            sizes = require_shape(**RANDOM_SHAPE | {key: n for key, n in given.items() if n is not None})
            self._build = lambda rng: planted_model(*sizes, rng)
        else:
            _refuse(given, "dataset.name=random")
            self._build = lambda _: CATALOGUE[name].model()

    def generate(self) -> Cloud:
        # Separate streams: the variety and the clean points stay the same when the noise changes.
        for_model, for_points, for_held_out, for_noise = np.random.default_rng(self.seed).spawn(4)
        model = self._build(for_model)
        unused = (name for index in count(1) if (name := f"u{index}") not in model.variables)
        columns = (*model.variables, *islice(unused, self.irrelevant))
        if self.n_points * len(columns) > MAX_CELLS:
            raise InputError(
                f"set dataset.n_points to at most {MAX_CELLS // len(columns):,} for this variety"
            )
        values = corrupt(self._draw(model, self.n_points, for_points), self.noise, self.outliers, for_noise)
        return Cloud(
            name=model.name,
            points=pd.DataFrame(values, columns=list(columns), copy=False),
            held_out=self._draw(model, N_HELD_OUT, for_held_out),
            clean=True,
            noise=self.noise,
            targets=model.targets,
            dimension=None if model.dimension is None else model.dimension + self.irrelevant,
        )

    def _draw(self, model: Model, n_points: int, rng: np.random.Generator) -> Floats:
        points = model.sample(n_points, rng)
        return (
            np.hstack([points, rng.uniform(-1, 1, (n_points, self.irrelevant))])
            if self.irrelevant
            else points
        )


def _custom(
    name: str | None, equations: Formulas, variables: Any, bounds: Any
) -> Callable[[np.random.Generator], Model]:
    from .custom import custom_model  # It imports SymPy.

    formulas = named_formulas("dataset.equations", equations)
    if name in (*CATALOGUE, "random"):
        raise InputError(f"dataset.name={name} has its own equations: drop it, or give yours another name")
    if variables is not None:
        if not _is_list(variables) or len(set(map(str, variables))) < len(variables):
            raise InputError(
                "with dataset.equations, dataset.variables lists distinct names, such as [x,y,z]"
            )
        variables = [str(variable) for variable in variables]
    if bounds is not None:
        if _is_list(bounds):
            bounds = tuple(require_number("each of dataset.bounds", end, -1e12, 1e12) for end in bounds)
        if not _is_list(bounds) or len(bounds) != 2 or bounds[0] >= bounds[1]:
            raise InputError(f"dataset.bounds must be [low,high], such as [-5,5], not {bounds!r}")
    return lambda _: custom_model(str(name or "custom"), formulas, variables, bounds)


def _is_list(setting: object) -> bool:
    return isinstance(setting, Sequence) and not isinstance(setting, str)


def _refuse(settings: dict[str, Any], needs: str) -> None:
    for key, value in settings.items():
        if value is not None:
            raise InputError(f"dataset.{key} applies only with {needs}")
