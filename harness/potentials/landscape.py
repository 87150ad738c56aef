"""A potential, its derivatives, and what else its theory says about the fields."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Mask
from .graph import Apply, Graph, gradient, jacobian, replay

_ENTRIES_AT_ONCE = 2**21


class Terms(NamedTuple):
    """The Lagrangian is -metric[a][b] d(field a) d(field b) / 2 - V."""

    metric: Sequence[Sequence[Any]]
    walls: Sequence[Any]
    """The fields may go where all of these are positive."""
    breaking: Any = None
    """The squared F-terms, if the theory has a superpotential."""


@dataclass(frozen=True, eq=False)
class Landscape(ABC):
    """A potential of `fields`, some of which are `held` at fixed values after differentiating.

    Points are (n, d) arrays of the free fields.
    """

    fields: tuple[str, ...]
    held: Mapping[str, Fraction]
    exponentiated: tuple[str, ...]
    """The free fields whose column in a cloud is their exponential."""
    terms: Callable[[Sequence[Any], Apply], Terms] | None = field(default=None, kw_only=True)
    """None for canonical real fields."""

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(name for name in self.fields if name not in self.held)

    @cached_property
    def free(self) -> Mask:
        return np.isin(self.fields, self.variables)

    @abstractmethod
    def value_and_gradient(self, points: Floats) -> tuple[Floats, Floats]:
        """The gradient is by every field, the held ones included."""

    @abstractmethod
    def derivatives(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """The same, and the Hessian of shape (n, all fields, free fields)."""

    @abstractmethod
    def torch_gradient(self, columns: Sequence[Any]) -> Sequence[Any]:
        """The full gradient at one tensor for each free field, itself differentiable."""

    def hessian(self, points: Floats) -> Floats:
        return self.derivatives(points)[2]

    def in_chunks(self, function: Callable[[Floats], Any], points: Floats) -> Any:
        """For functions that make a matrix for each point on the way."""
        n_chunks = 1 + len(points) * len(self.fields) ** 2 // _ENTRIES_AT_ONCE
        return np.concatenate([function(chunk) for chunk in np.array_split(points, n_chunks)])

    def to_columns(self, points: Floats) -> Floats:
        return self._transformed(points, np.exp)

    def to_fields(self, points: Floats) -> Floats:
        return self._transformed(points, np.log)

    def all_fields(self, free: Sequence[Any], constant: Callable[[Fraction], Any] = Fraction) -> list[Any]:
        given = iter(free)
        return [constant(self.held[name]) if name in self.held else next(given) for name in self.fields]

    def all_units(self, units: Floats) -> Floats:
        """A size for every field, from those of the free ones along the last axis."""
        if not self.held:
            return units
        sizes = np.repeat(np.median(units, axis=-1, keepdims=True), len(self.fields), axis=-1)
        sizes[..., self.free] = units
        return sizes

    @cached_property
    def graph(self) -> Graph:
        """Its input i is free field i."""
        return Graph()

    @property
    def inputs(self) -> list[Any]:
        return [self.graph.input(position) for position in range(len(self.variables))]

    @cached_property
    def term_nodes(self) -> Terms:
        """With the metric of the free fields."""
        if self.terms is None:
            return Terms(np.eye(len(self.variables), dtype=int).tolist(), [])
        metric, walls, breaking = self.terms(*self._all_inputs())
        block = np.array(metric, object)[np.ix_(self.free, self.free)]
        entries = np.array(self._sliced(block.ravel().tolist()), object).reshape(block.shape)
        return Terms(
            entries.tolist(), self._sliced(walls), None if breaking is None else self._sliced([breaking])[0]
        )

    def evaluator(self, nodes: Sequence[Any]) -> Callable[[Floats], Floats]:
        """From points to a row of the nodes' values for each."""
        from .tape import Tape

        tape = Tape(nodes, len(self.variables))
        return lambda points: tape(points.T).T

    def __getstate__(self) -> dict[str, Any]:
        """Cached graphs are too deep to pickle, and quick to record again."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def _all_inputs(self) -> tuple[list[Any], Apply]:
        full = Graph()
        return [full.input(position) for position in range(len(self.fields))], full.apply

    def _sliced(self, nodes: Sequence[Any]) -> list[Any]:
        return replay(nodes, self.all_fields(self.inputs), self.graph.apply)

    def _transformed(self, points: Floats, function: Callable[[Floats], Floats]) -> Floats:
        result, chosen = points.copy(), np.isin(self.variables, self.exponentiated)
        result[:, chosen] = function(points[:, chosen])
        return result


@dataclass(frozen=True, eq=False)
class FormulaLandscape(Landscape):
    """A potential that is known exactly, so that its critical points can be certified and proved."""

    formula: Callable[[Sequence[Any], Apply], Any]
    """V from one value for each field. `apply(name, x)` gives the elementary functions."""

    @cached_property
    def first_order_nodes(self) -> list[Any]:
        """V, then its derivative by every field."""
        fields, apply = self._all_inputs()
        value = self.formula(fields, apply)
        return self._sliced([value, *gradient(value, fields)])

    @cached_property
    def second_order_nodes(self) -> list[Any]:
        """The same, then the rows of the Hessian."""
        rows = jacobian(self.first_order_nodes[1:], self.inputs)
        return [*self.first_order_nodes, *(entry for row in rows for entry in row)]

    def value_and_gradient(self, points: Floats) -> tuple[Floats, Floats]:
        rows = self._first_order(points)
        return rows[:, 0], rows[:, 1:]

    def derivatives(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        values, slopes, hessians = np.split(self._second_order(points), [1, 1 + len(self.fields)], axis=1)
        return values[:, 0], slopes, hessians.reshape(*slopes.shape, points.shape[1])

    def torch_gradient(self, columns: Sequence[Any]) -> Sequence[Any]:
        import torch

        def apply(name: str, value: Any) -> Any:
            return getattr(torch, name)(value) if torch.is_tensor(value) else float(getattr(np, name)(value))

        return replay(self.first_order_nodes[1:], columns, apply, float)

    @cached_property
    def _first_order(self) -> Callable[[Floats], Floats]:
        return self.evaluator(self.first_order_nodes)

    @cached_property
    def _second_order(self) -> Callable[[Floats], Floats]:
        return self.evaluator(self.second_order_nodes)
