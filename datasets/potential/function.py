"""A potential given as a PyTorch function, differentiated by autograd."""

import inspect
import math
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
from harness.potentials.landscape import Landscape

# Rows in one pass of autograd: enough to hide its overhead, and few enough to stay in the cache.
_ROWS_AT_ONCE = 1024
_SMALL_NORM = 1 / 16
"""Below it, the exponential's Taylor series is exact to rounding at degree 9."""
_MAX_SQUARINGS = 16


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

    def value_and_gradient(self, points: Floats) -> tuple[Floats, Floats]:
        parts = [self._slopes(self._leaf(chunk), False) for chunk in _chunks(points)]
        values, slopes = (torch.cat(each).detach().numpy() for each in zip(*parts, strict=True))
        return values, slopes

    def derivatives(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        values, slopes, hessians = map(
            np.concatenate, zip(*map(self._derivatives, _chunks(points)), strict=True)
        )
        return values, slopes, hessians[:, :, self.free]

    def torch_gradient(self, columns: Sequence[Any]) -> Sequence[Any]:
        fields = self.all_fields(columns, lambda value: torch.full_like(columns[0], float(value)))
        return self._slopes(torch.stack(fields, dim=1), True)[1].unbind(1)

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
        module = getattr(getattr(self.function, "func", self.function), "__module__", "")
        file = getattr(sys.modules.get(module), "__file__", None)
        source = Path(file).read_bytes() if file and Path(file).is_file() else b""
        return source + np.column_stack(values).tobytes()

    def _leaf(self, points: Floats) -> Any:
        columns = self.all_fields(list(points.T), lambda value: np.full(len(points), float(value)))
        return torch.tensor(np.column_stack(columns), requires_grad=True)

    def _slopes(self, fields: Any, create_graph: bool) -> tuple[Any, Any]:
        with _QuickExponential():
            value = self.function(fields) if self.stacked else self.function(*fields.unbind(1))
        if not torch.is_tensor(value) or value.numel() != len(fields) or not value.requires_grad:
            raise InputError(
                "dataset.function must return one value for each point, built by PyTorch operations"
            )
        return value.reshape(-1), _gradient(value, fields, create_graph)

    def _derivatives(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """Few points are repeated, so that one backward pass gives several rows of their Hessians."""
        n, size = len(points), len(self.fields)
        n_passes = -(-size // max(_ROWS_AT_ONCE // n, 1))
        repeats = -(-size // n_passes)
        fields = self._leaf(np.tile(points, (repeats, 1)))
        value, slopes = self._slopes(fields, True)
        copies = slopes.reshape(repeats, n, size)
        rows = [
            _gradient(copies.diagonal(first, 0, 2), fields).reshape(repeats, n, size)
            for first in range(0, size, repeats)
        ]
        hessians = torch.cat(rows)[:size].transpose(0, 1)
        return value[:n].detach().numpy(), copies[0].detach().numpy(), hessians.numpy()


class _QuickExponential(torch.overrides.TorchFunctionMode):
    """PyTorch differentiates `matrix_exp` twice through a matrix four times as wide. Products are quicker."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func not in (torch.matrix_exp, torch.linalg.matrix_exp, torch.Tensor.matrix_exp) or not args:
            return func(*args, **(kwargs or {}))
        norm = float(args[0].detach().abs().sum(-1).nan_to_num(0, 0, 0).max())
        squarings = min(math.ceil(math.log2(max(norm / _SMALL_NORM, 1))), _MAX_SQUARINGS)
        small = args[0] / 2**squarings
        powers = [small, square := small @ small, square @ small]
        low, middle, high = (
            sum(power / math.factorial(first + n) for n, power in enumerate(powers)) for first in (1, 4, 7)
        )
        # Without its leading 1, which would cost a bit at each squaring.
        rest = low + powers[2] @ (middle + powers[2] @ high)
        for _ in range(squarings):
            rest = torch.add(rest @ rest, rest, alpha=2)
        return rest + torch.eye(rest.shape[-1], dtype=rest.dtype, device=rest.device)


def _chunks(points: Floats) -> list[Floats]:
    return np.array_split(points, 1 + len(points) // (4 * _ROWS_AT_ONCE))


def _gradient(values: Any, fields: Any, create_graph: bool = False) -> Any:
    """Each point's own derivatives, since no point's value depends on another point."""
    if not values.requires_grad:
        return torch.zeros_like(fields)
    return torch.autograd.grad(
        values.sum(), fields, retain_graph=True, create_graph=create_graph, materialize_grads=True
    )[0]
