"""A potential and its derivatives, and the cloud through which a dataset hands them to `task=discover`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..arrays import Floats, Integers
from ..contracts import Cloud
from .graph import Apply, Graph, Node, gradient, jacobian, replay


class Derivatives(NamedTuple):
    """Each entry is a node of a graph, or an array with one value a point."""

    value: Any
    gradient: Sequence[Any]
    """By every field, the held ones included."""
    hessian: Sequence[Sequence[Any]]
    """The derivative of each entry of the gradient by each free field."""


Rule = Callable[[Derivatives, Sequence[Any], Apply], Sequence[Any]]
"""Arithmetic on the derivatives and on further inputs, written for nodes and arrays alike."""


@dataclass(frozen=True, eq=False)
class Landscape(ABC):
    """A potential of `fields`, some of which are `held` at fixed values after differentiating."""

    fields: tuple[str, ...]
    held: Mapping[str, Fraction]
    exponentiated: tuple[str, ...]
    """The free fields whose column in a cloud is their exponential."""

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(name for name in self.fields if name not in self.held)

    @abstractmethod
    def compile(self, rule: Rule, n_extra: int = 0) -> Callable[[Floats], Floats]:
        """`rule` as a function of an array with a row for each free field, then for each extra input."""

    @abstractmethod
    def torch_gradient(self, columns: Sequence[Any]) -> Sequence[Any]:
        """The full gradient at one tensor for each free field, itself differentiable."""

    def to_columns(self, points: Floats) -> Floats:
        return self._transformed(points, np.exp)

    def to_fields(self, points: Floats) -> Floats:
        return self._transformed(points, np.log)

    def value_and_gradient(self, points: Floats) -> tuple[Floats, Floats]:
        """At (n, d) free fields."""
        rows = self._first_order(points.T)
        return rows[0], rows[1:].T

    def hessian(self, points: Floats) -> Floats:
        """Shape (n, all fields, free fields), at (n, d) free fields."""
        return self._second_order(points.T).T.reshape(len(points), len(self.fields), points.shape[1])

    def all_fields(self, free: Sequence[Any], constant: Callable[[Fraction], Any] = Fraction) -> list[Any]:
        given = iter(free)
        return [constant(self.held[name]) if name in self.held else next(given) for name in self.fields]

    def all_units(self, units: Floats) -> Floats:
        """A size for every field, from those of the free ones."""
        return np.array(self.all_fields(units.tolist(), lambda _: float(np.median(units))))

    def __getstate__(self) -> dict[str, Any]:
        """Cached graphs are too deep to pickle, and quick to record again."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def _first_order(self) -> Callable[[Floats], Floats]:
        return self.compile(lambda at, extra, apply: [at.value, *at.gradient])

    @cached_property
    def _second_order(self) -> Callable[[Floats], Floats]:
        return self.compile(lambda at, extra, apply: [entry for row in at.hessian for entry in row])

    def _transformed(self, points: Floats, function: Callable[[Floats], Floats]) -> Floats:
        result, chosen = points.copy(), np.isin(self.variables, self.exponentiated)
        result[:, chosen] = function(points[:, chosen])
        return result


@dataclass(frozen=True, eq=False)
class FormulaLandscape(Landscape):
    """A potential that is known exactly, so that families of its critical points can be proved."""

    formula: Callable[[Sequence[Any], Apply], Any]
    """V from one value for each field. `apply(name, x)` gives the elementary functions."""

    @cached_property
    def first_order_nodes(self) -> list[Any]:
        """V, then its derivative by every field. Input i of the graph is free field i."""
        full, sliced = Graph(), Graph()
        fields = [full.input(position) for position in range(len(self.fields))]
        value = self.formula(fields, full.apply)
        free = [sliced.input(position) for position in range(len(self.variables))]
        return replay([value, *gradient(value, fields)], self.all_fields(free), sliced.apply)

    def compile(self, rule: Rule, n_extra: int = 0) -> Callable[[Floats], Floats]:
        from .tape import Tape

        graph, n_free = Graph(), len(self.variables)
        inputs = [graph.input(position) for position in range(n_free + n_extra)]
        value, *slopes = replay(self.first_order_nodes, inputs, graph.apply)
        derivatives = Derivatives(value, slopes, jacobian(slopes, inputs[:n_free]))
        return Tape(rule(derivatives, inputs[n_free:], graph.apply), len(inputs))

    def torch_gradient(self, columns: Sequence[Any]) -> Sequence[Any]:
        import torch

        def apply(name: str, value: Any) -> Any:
            return getattr(torch, name)(value) if torch.is_tensor(value) else float(getattr(np, name)(value))

        return replay(self.first_order_nodes[1:], columns, apply, float)


class Survey(NamedTuple):
    """What the descent found, before one value of V was chosen for the cloud."""

    points: Floats
    """Every converged point, in the cloud's columns."""
    values: Floats
    levels: Integers
    """Points share a level when they share a value of V."""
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

    landscape: Landscape = field(kw_only=True)
    units: Floats = field(kw_only=True)
    """The natural size of each free field."""
    survey: Survey | None = field(default=None, kw_only=True)
    """None if noise or outliers were added, since the survey would give the clean points away."""
    physics: Physics | None = field(default=None, kw_only=True)
