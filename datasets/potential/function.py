"""A potential given as a PyTorch function, differentiated by autograd."""

import inspect
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import torch

from harness.arrays import Floats
from harness.errors import InputError, one_line
from harness.potentials.graph import apply_to_arrays
from harness.potentials.landscape import Derivatives, Landscape, Rule


def load_function(function: Any) -> Callable[..., Any]:
    """The function itself, or the one that `module.name` names."""
    try:
        found = resolve_name(function) if isinstance(function, str) else function
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"cannot import dataset.function {function}: {error}") from None
    if not callable(found):
        raise InputError(f"dataset.function must name a function, as module.name, not {function!r}")
    return found


def argument_names(function: Callable[..., Any]) -> tuple[str, ...]:
    """The arguments that have no default."""
    parameters = inspect.signature(getattr(function, "forward", function)).parameters.values()
    return tuple(each.name for each in parameters if each.default is each.empty)


@dataclass(frozen=True, eq=False)
class TorchLandscape(Landscape):
    function: Callable[..., Any]
    stacked: bool
    """Whether it takes one (n, d) tensor, rather than a tensor for each field."""

    def compile(self, rule: Rule, n_extra: int = 0) -> Callable[[Floats], Floats]:
        def run(inputs: Floats) -> Floats:
            n_free = len(self.variables)
            with np.errstate(all="ignore"):
                outputs = rule(self._derivatives(inputs[:n_free]), list(inputs[n_free:]), apply_to_arrays)
            return np.array(outputs)

        return run

    def torch_gradient(self, columns: Sequence[Any]) -> Sequence[Any]:
        return self._value_and_gradient(columns)[1]

    def fingerprint(self, box: Floats) -> bytes:
        """Its values at fixed points, which follow closures, weights and imported code, and its source."""
        with np.errstate(all="ignore"):
            try:
                values = self.value_and_gradient(
                    np.random.default_rng(0).uniform(box[:, 0], box[:, 1], (67, len(box)))
                )
            except InputError:
                raise
            except Exception as error:
                raise InputError(
                    f"dataset.function fails on tensors of {', '.join(self.fields)}: {one_line(error)}"
                ) from error
        file = getattr(sys.modules.get(getattr(self.function, "__module__", "")), "__file__", None)
        source = Path(file).read_bytes() if file and Path(file).is_file() else b""
        return source + np.column_stack(values).tobytes()

    def _value_and_gradient(self, columns: Sequence[Any]) -> tuple[Any, Sequence[Any]]:
        fields = self.all_fields(
            columns, lambda value: torch.full_like(columns[0], float(value), requires_grad=True)
        )
        value = self.function(torch.stack(fields, dim=1)) if self.stacked else self.function(*fields)
        if not torch.is_tensor(value) or value.numel() != len(columns[0]) or not value.requires_grad:
            raise InputError(
                "dataset.function must return one value for each point, built by PyTorch operations"
            )
        return value.reshape(-1), _gradient(value, fields, create_graph=True)

    def _derivatives(self, inputs: Floats) -> Derivatives:
        columns = [torch.tensor(row, requires_grad=True) for row in inputs]
        value, slopes = self._value_and_gradient(columns)
        hessian = [[entry.numpy() for entry in _gradient(slope, columns)] for slope in slopes]
        return Derivatives(value.detach().numpy(), [slope.detach().numpy() for slope in slopes], hessian)


def _gradient(values: Any, inputs: Sequence[Any], create_graph: bool = False) -> Sequence[Any]:
    """Each point's own derivatives, since no point's value depends on another point."""
    if not values.requires_grad:
        return [torch.zeros_like(each) for each in inputs]
    found = torch.autograd.grad(
        values.sum(), inputs, retain_graph=True, create_graph=create_graph, allow_unused=True
    )
    return [
        torch.zeros_like(each) if slope is None else slope for slope, each in zip(found, inputs, strict=True)
    ]
