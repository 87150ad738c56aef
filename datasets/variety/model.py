"""What the three kinds of variety have in common."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from harness.algebra.polynomial import Polynomial
from harness.algebra.surd import Surd
from harness.arrays import Floats
from harness.errors import InputError

BATCH = 8192
"""Candidates drawn at once: few enough for the intermediate arrays to stay in the CPU's cache."""
MAX_EMPTY_BATCHES = 20


@dataclass(frozen=True)
class Model:
    name: str
    variables: tuple[str, ...]
    targets: Mapping[str, Polynomial]
    dimension: int | None
    propose: Callable[[int, np.random.Generator], Floats]
    """Try for that many points of the variety, and return those that succeed."""

    def sample(self, n_points: int, rng: np.random.Generator) -> Floats:
        points = np.empty((n_points, len(self.variables)))
        filled = empty_batches = 0
        while filled < n_points:
            missing = n_points - filled
            found = self.propose(min(BATCH, max(256, missing + missing // 4)), rng)[:missing]
            points[filled : filled + len(found)] = found
            filled += len(found)
            empty_batches = 0 if len(found) else empty_batches + 1
            if empty_batches == MAX_EMPTY_BATCHES:
                raise InputError(
                    f"too few real points of {self.name} were found: set dataset.bounds near them"
                )
        return points


def from_flint(polynomial: Any, variables: Sequence[str]) -> Polynomial:
    """An exact `Polynomial` from one of FLINT's with integer coefficients."""
    coefficients = [Surd(Fraction(int(value))) for value in polynomial.coeffs()]
    return Polynomial([[int(power) for power in row] for row in polynomial.monoms()], coefficients, variables)
