"""A regression problem, the formulas offered for it, and their Pareto front."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sympy

from harness.arrays import Floats
from harness.numerics.distance import quantile, spread

POWERS = (1, 2, -1)
"""Each stage also tries to explain the target's square and its inverse."""

_TYPICAL = 0.8
_EXACT = 1e-12


@dataclass(frozen=True)
class Formula:
    expression: Any
    size: int
    """About the number of its symbols."""
    values: Floats
    """On the problem's rows, which all the problems of one recursion share."""


@dataclass(frozen=True)
class Problem:
    inputs: Floats
    target: Floats
    symbols: tuple[Any, ...]
    """What each input stands for, such as `u0` or, after a symmetry, `u0 - u1`."""
    deadline: float

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() >= self.deadline

    def keeping(self, columns: Sequence[int]) -> "Problem":
        symbols = tuple(self.symbols[column] for column in columns)
        return replace(self, inputs=self.inputs[:, columns], symbols=symbols)

    def undo_power(self, formula: Formula, power: int) -> Formula:
        """Turn a formula for `target ** power` into one for the target."""
        if power == 1:
            return formula
        if power == -1:
            return Formula(1 / formula.expression, formula.size + 1, 1 / formula.values)
        # Clearing the root brings back both branches, so each row may take its own.
        values = np.copysign(np.sqrt(formula.values.clip(0)), self.target)
        return Formula(sympy.sqrt(formula.expression), formula.size + 1, values)

    def front(self, formulas: Iterable[Formula]) -> list[Formula]:
        """The formulas that fit clearly better than every smaller one."""
        least, floor = np.inf, _EXACT * float(spread(self.target))
        scored = [(typical_size(formula.values - self.target), formula) for formula in formulas]
        front = []
        for error, formula in sorted(scored, key=lambda pair: (pair[1].size, pair[0])):
            if error < 0.95 * least and least > floor:
                least = error
                front.append(formula)
        return front


def typical_size(residuals: Floats) -> float:
    """A measure of error that neither a few outliers nor a formula's poles dominate."""
    return float(quantile(np.where(np.isfinite(residuals), np.abs(residuals), np.inf), _TYPICAL))


def trust(residuals: Floats) -> Floats:
    """Row weights for the next step of a robust least-squares fit."""
    return 1 / (1 + (residuals / (3 * typical_size(residuals) + 1e-300)) ** 4)


def linear_blend(target: Floats, parts: Sequence[Formula]) -> Formula | None:
    """The best `a * part + b * part + ... + constant`, without the constant if it fits as well."""
    design = np.column_stack([*(part.values for part in parts), np.ones(len(target))])
    usable = (np.abs(design) < 1e100).all(axis=1) & (np.abs(target) < 1e100)
    if usable.mean() < _TYPICAL:
        return None
    full, full_error = _robust_fit(design[usable], target[usable])
    bare, bare_error = _robust_fit(design[usable, :-1], target[usable])
    numbers = np.r_[bare, 0.0] if bare_error <= 1.5 * full_error + _EXACT * typical_size(target) else full
    expressions = [*(part.expression for part in parts), 1]
    blend = sympy.Add(
        *(sympy.Float(number) * term for number, term in zip(numbers, expressions, strict=True))
    )
    size = sum(part.size for part in parts) + int(np.count_nonzero(numbers))
    return Formula(blend, size, design @ numbers)


def _robust_fit(design: Floats, target: Floats) -> tuple[Floats, float]:
    weights = trust(target - np.median(target))
    for _ in range(4):
        numbers = np.linalg.lstsq(design * weights[:, None], target * weights)[0]
        residuals = design @ numbers - target
        weights = trust(residuals)
    return numbers.astype(np.float64), typical_size(residuals)
