"""A model's potential and kinetic terms: as given, or from a superpotential W and a Kahler potential K.

With both, V = exp(K) (K^{i jbar} D_i W conj(D_j W) - 3 |W|^2), where D_i W = d_i W + W d_i K.
With W alone, V = sum |d_i W|^2. A complex field z is the two real fields re_z and im_z.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import sympy

from harness.potentials.graph import Apply, eliminate, gradient, jacobian
from harness.potentials.landscape import Terms

from .formula import HALF, Complex, Recorder


def real_names(names: Sequence[str], complex_fields: Sequence[str]) -> tuple[str, ...]:
    return tuple(
        part
        for name in names
        for part in ((f"re_{name}", f"im_{name}") if name in complex_fields else (name,))
    )


@dataclass(frozen=True)
class Model:
    """Formulas are SymPy expressions in `names`. The methods take a graph's input for each real field."""

    names: tuple[str, ...]
    complex_fields: tuple[str, ...]
    expression: Any = None
    superpotential: Any = None
    kahler: Any = None
    metric: Any = None
    """Rows of formulas, one for each real field."""

    @property
    def fields(self) -> tuple[str, ...]:
        return real_names(self.names, self.complex_fields)

    def potential(self, values: Sequence[Any], apply: Apply) -> Any:
        record = self._recorder(values, apply)
        if self.superpotential is None:
            return record.real(self.expression, "dataset.expression")
        breaking = self.terms(values, apply).breaking
        if self.kahler is None:
            return breaking
        return breaking - 3 * self._weight(record) * record(self.superpotential).norm

    def terms(self, values: Sequence[Any], apply: Apply) -> Terms:
        record, size = self._recorder(values, apply), len(values)
        kahler = 0 if self.kahler is None else record.real(self.kahler, "dataset.kahler")
        slopes = gradient(kahler, values)
        if self.kahler is not None:
            metric = _kahler_metric(jacobian(slopes, values))
        elif self.metric is not None:
            metric = [[record.real(entry, "dataset.metric") for entry in row] for row in self.metric]
        else:
            metric = np.diag([1 if name in self.names else 2 for name in self.fields]).tolist()
        walls, forces = list(record.positive), [0] * size
        if self.superpotential is not None:
            # Re D_i W and -Im D_i W. W is holomorphic, so its real part has all its derivatives.
            w = record(self.superpotential)
            forces = gradient(w.re, values)
            for x in range(0, size, 2):
                connection = Complex(slopes[x] * HALF, -slopes[x + 1] * HALF) * w
                forces[x], forces[x + 1] = forces[x] + connection.re, forces[x + 1] - connection.im
        lower = [list(row) for row in metric]
        inverse_pivots = eliminate(lower, forces)
        if self.kahler is not None or self.metric is not None:
            walls += [lower[index][index] for index in range(size)]
        if self.superpotential is None:
            return Terms(metric, walls)
        squares = sum(force * force * inverse for force, inverse in zip(forces, inverse_pivots, strict=True))
        return Terms(metric, walls, 2 * self._weight(record) * squares)

    def _weight(self, record: Recorder) -> Any:
        """exp(K). SymPy cancels it against logarithms, which keeps most potentials rational."""
        return 1 if self.kahler is None else record(sympy.exp(self.kahler)).re

    def _recorder(self, values: Sequence[Any], apply: Apply) -> Recorder:
        parts = iter(values)
        named = {
            name: Complex(next(parts), next(parts) if name in self.complex_fields else 0)
            for name in self.names
        }
        return Recorder(named, len(values), apply)


def _kahler_metric(hessian: Sequence[Sequence[Any]]) -> list[list[Any]]:
    """2 K_{i jbar} dz^i conj(dz^j) in the real fields, from K's Hessian in them."""
    size = len(hessian)
    metric: list[list[Any]] = [[0] * size for _ in range(size)]
    for i, j in product(range(0, size, 2), repeat=2):
        symmetric = (hessian[i][j] + hessian[i + 1][j + 1]) * HALF
        skew = (hessian[i][j + 1] - hessian[i + 1][j]) * HALF if i != j else 0
        metric[i][j : j + 2], metric[i + 1][j : j + 2] = (symmetric, skew), (-skew, symmetric)
    return metric
