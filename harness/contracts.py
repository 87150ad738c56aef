"""What the core asks of datasets and regressors."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from .algebra.polynomial import Polynomial
from .arrays import Floats
from .errors import InputError
from .points import read_points

if TYPE_CHECKING:
    import pandas as pd


class Regressor(Protocol):
    """Any object with `fit(points)`. It needs no base class.

    The harness builds a fresh one for each repeat, in a worker process, from the keys of its YAML file.
    If the constructor names them, it also passes `seed` (this repeat's), `threads` (the thread budget),
    `device` and `timeout` (the seconds after which the fit is killed, or None).

    Optional:
    - `warm_up(self)` compiles or starts helpers. It runs before every fit, is not timed as part of it, and
      should return at once when there is nothing left to do.
    - Raise `harness.Unavailable` to decline with a reason, and `harness.InputError` for a bad setting.
    - Call `harness.live.found(polynomials)` during the fit: those survive a timeout or a crash.
    """

    def fit(self, points: "pd.DataFrame") -> Iterable[Any]:
        """Return `Polynomial`s or SymPy expressions, in the column names, that vanish on the points."""


@dataclass(frozen=True, eq=False)
class Cloud:
    """Points for the regressor, and all that only the judge may see."""

    name: str
    points: "pd.DataFrame"
    held_out: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    """Other points of the same variety, in the same columns, if there are any."""
    clean: bool = False
    """Whether `held_out` is free of the noise and outliers of `points`."""
    noise: float = 0.0
    """The standard deviation of the noise added to `points`, where `clean`."""
    targets: Mapping[str, Polynomial] = field(default_factory=dict)
    """Known relations. Formulas and SymPy expressions are converted."""
    dimension: int | None = None
    metrics: Mapping[str, float] = field(default_factory=dict)
    """Figures about the sampling, such as the number of dropped points."""

    def __post_init__(self) -> None:
        import pandas as pd

        values, names = read_points(self.points, min_points=1)
        if not isinstance(self.points, pd.DataFrame) or tuple(self.points.columns) != names:
            object.__setattr__(self, "points", pd.DataFrame(values, columns=list(names)))
        others = self.held_out if self.clean or len(self.held_out) else values[:0]
        object.__setattr__(self, "held_out", read_points(others, min_points=int(self.clean))[0])
        if self.held_out.shape[1] != len(names):
            raise InputError(f"held_out has {self.held_out.shape[1]} columns, and points has {len(names)}")
        object.__setattr__(
            self, "targets", {str(name): _as_target(each, names) for name, each in self.targets.items()}
        )

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(self.points.columns)

    @cached_property
    def digest(self) -> str:
        """Changes whenever anything that a fit or its score depends on changes."""
        targets = {name: str(target) for name, target in self.targets.items()}
        facts = (self.variables, self.points.shape, self.clean, self.noise, targets, self.dimension)
        content = hashlib.sha256(repr(facts).encode())
        for values in (self.points, self.held_out, self.points.attrs.get("sigma", ())):
            content.update(np.ascontiguousarray(values, dtype=np.float64).data)
        return content.hexdigest()[:16]


def _as_target(given: Any, variables: Sequence[str]) -> Polynomial:
    target = (
        given
        if isinstance(given, Polynomial)
        else (Polynomial.parse if isinstance(given, str) else Polynomial.from_sympy)(given, variables)
    )
    if target.degree == 0:
        raise InputError(f"the target {str(given)[:80]!r} is constant, so it states no relation")
    is_named = set(target.variables) <= set(variables)
    return (
        target.in_variables(variables)
        if is_named
        else Polynomial(target.exponents, target.surds or target.coefficients, variables)
    )


class Dataset(Protocol):
    """Any object with `generate()`. The same settings must give the same cloud."""

    def generate(self) -> Cloud: ...
