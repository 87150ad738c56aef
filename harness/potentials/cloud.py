"""The cloud through which a dataset hands its potential to `task=discover`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple, Protocol

from ..arrays import Floats, Integers, Mask
from ..contracts import Cloud
from .graph import Node
from .landscape import Landscape
from .space import Space


class Survey(NamedTuple):
    """What the descent found, at every value of V."""

    points: Floats
    """In the cloud's columns."""
    values: Floats
    levels: Integers
    """Points share a level when they share a value of V."""
    rough: Mask
    """Those that stalled close to converging, as in a valley too flat for double precision."""
    gradient_norms: Floats
    """At the end of every descent, converged or not."""
    losses: Floats
    """The sum of squared gradients over the first batch of starts, step by step."""


class Physics(Protocol):
    """What a theory adds to its potential. Both methods take the free fields of the cloud's landscape."""

    stability_bound: float
    """The least squared mass of a stable vacuum."""

    def masses(self, points: Floats) -> Floats:
        """The squared masses at each vacuum, in rising order."""

    def metric(self, fields: Sequence[Node], coordinates: Sequence[Node]) -> list[list[Any]]:
        """The metric on the space of fields, in coordinates that the fields are functions of."""


@dataclass(frozen=True, eq=False)
class CriticalCloud(Cloud):
    """Critical points of a potential."""

    _: KW_ONLY
    space: Space
    survey: Survey | None = None
    """None if noise or outliers were added, since the survey would give the clean points away."""
    physics: Physics | None = None
    level: float | None = None
    """The only value of V that is wanted."""
    spacetime: int = 4
    notes: tuple[str, ...] = ()
    """How the model was read, where a user may have meant something else."""

    @property
    def landscape(self) -> Landscape:
        return self.space.landscape
