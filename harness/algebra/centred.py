"""A polynomial that is held and written about an origin, since expanding it would lose its digits."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Floats
from .polynomial import Polynomial


class Centred(Polynomial):
    """`inner(x - origin)`. Its `exponents`, `coefficients` and `errors` are those of the expanded form."""

    surds = ()

    def __init__(
        self,
        inner: Polynomial,
        origin: Floats,
        origin_errors: Floats | None = None,
        expanded: Polynomial | None = None,
    ) -> None:
        self.inner, self.origin, self.origin_errors, self.variables = (
            inner,
            origin,
            origin_errors,
            inner.variables,
        )
        if expanded:
            vars(self).update(vars(expanded))

    @cached_property
    def _expanded(self) -> Polynomial:
        return self.inner.shifted(-self.origin)

    def __getattr__(self, name: str) -> Any:
        if name not in ("exponents", "coefficients"):
            raise AttributeError(name)
        return getattr(self._expanded, name)

    @property
    def written(self) -> tuple[Polynomial, Floats]:
        return self.inner, self.origin

    def standardised(self, centre: Floats, units: Floats) -> Polynomial:
        return self.inner.standardised(centre - self.origin, units)

    def monic(self) -> Polynomial:
        return Centred(self.inner.monic(), self.origin)

    def in_variables(self, variables: Sequence[str]) -> Polynomial:
        if tuple(variables) == self.variables:
            return self
        origin = dict(zip(self.variables, self.origin, strict=True))
        return Centred(
            self.inner.in_variables(variables), np.array([origin.get(name, 0.0) for name in variables])
        )
