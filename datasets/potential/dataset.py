"""The settings of a user's potential, checked and handed to the sampler."""

import hashlib
import logging
import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from harness.arrays import Floats
from harness.cache import source_digest
from harness.errors import InputError, require_choice, require_number, require_positive
from harness.potentials.landscape import CriticalCloud, FormulaLandscape, Landscape

from ..sampling.sampler import Sampler

MAX_FIELDS = 40
_DEFAULT_BOX = 2.0


class Potential:
    """Critical points of `expression`, a formula, or of `function`, written in PyTorch.

    The function takes a tensor for each field or, if `fields` names them, one (n, d) tensor.
    `held` fields are fixed after differentiating, so their equations must hold too.
    """

    def __init__(
        self,
        expression: str | None = None,
        function: str | Callable[..., Any] | None = None,
        fields: Sequence[str] | None = None,
        held: Mapping[str, float | str] | None = None,
        box: Any = _DEFAULT_BOX,
        exponentiate: Sequence[str] | None = None,
        level: float | None = None,
        n_points: int = 10_000,
        seed: int = 0,
        method: str = "fast",
        device: str = "cpu",
        noise: float = 0.0,
        outliers: float = 0.0,
    ) -> None:
        self.sampler = Sampler(n_points, seed, method, device, noise, outliers)
        self.level = None if level is None else require_number("dataset.level", level, -math.inf)
        if (expression is None) == (function is None):
            raise InputError("set one of dataset.expression (a formula) and dataset.function (module.name)")
        names = _names("dataset.fields", fields) or None
        settings = (_held_values(held), _names("dataset.exponentiate", exponentiate))
        self.landscape: Landscape
        if expression is not None:
            from .formula import PotentialFormula

            formula = PotentialFormula(expression, names)
            self.landscape = FormulaLandscape(formula.fields, *settings, formula)
            self.box = _checked_box(self.landscape, box)
            self._key = str(formula.expression).encode()
            try:
                self.landscape.first_order_nodes  # noqa: B018
            except ZeroDivisionError:
                raise InputError("the potential divides by zero at the values of dataset.held") from None
        else:
            from .function import TorchLandscape, argument_names, load_function

            loaded = load_function(function)
            arguments = argument_names(loaded)
            stacked = len(arguments) == 1 and names is not None
            self.landscape = TorchLandscape(names or arguments, *settings, loaded, stacked)
            self.box = _checked_box(self.landscape, box)
            self._key = self.landscape.fingerprint(self.box)

    def generate(self) -> CriticalCloud:
        key = (hashlib.sha256(self._key).hexdigest(), source_digest([Path(__file__).parent]))
        cloud = self.sampler.cloud("potential", key, self.landscape, self.box, self.level)
        if cloud.dimension == 0:
            logging.getLogger(__name__).warning("The critical points are isolated: they form no family.")
        return cloud


def _names(setting: str, given: Any) -> tuple[str, ...]:
    names = [given] if isinstance(given, str) else [] if given is None else given
    if not isinstance(names, Sequence) or not all(isinstance(name, str) for name in names):
        raise InputError(f"{setting} must be a list of names, such as [x,y], not {given!r}")
    if len(set(names)) < len(names):
        raise InputError(f"{setting} names a field twice")
    return tuple(names)


def _held_values(held: Any) -> dict[str, Fraction]:
    try:
        return {name: Fraction(str(value)) for name, value in ({} if held is None else held).items()}
    except (AttributeError, ValueError, ZeroDivisionError):
        raise InputError(
            f"dataset.held must give each field a number, such as {{z:0}}, not {held!r}"
        ) from None


def _checked_box(landscape: Landscape, box: Any) -> Floats:
    """Check every setting that names a field, and return a row (low, high) for each free one."""
    if len(landscape.fields) > MAX_FIELDS:
        raise InputError(f"the potential has {len(landscape.fields)} fields, and the limit is {MAX_FIELDS}")
    for name in landscape.held:
        require_choice("field in dataset.held", name, landscape.fields)
    if not landscape.variables:
        raise InputError("no field is left free: name fewer in dataset.held")
    for name in landscape.exponentiated:
        require_choice("free field in dataset.exponentiate", name, landscape.variables)
    ranges = box if isinstance(box, Mapping) else dict.fromkeys(landscape.variables, box)
    for name in ranges:
        require_choice("free field in dataset.box", name, landscape.variables)
    return np.array([_interval(ranges.get(name, _DEFAULT_BOX)) for name in landscape.variables])


def _interval(given: Any) -> tuple[float, float]:
    if isinstance(given, str) or not isinstance(given, Sequence):
        half_width = require_positive("dataset.box", given)
        return -half_width, half_width
    ends = [require_number("dataset.box", end, -1e100, 1e100) for end in given]
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise InputError(f"a range in dataset.box is [low,high] with low below high, not {given!r}")
    return ends[0], ends[1]
