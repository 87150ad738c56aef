"""The Zamolodchikov metric and the scalar masses, both from the scalar matrix of eq. A.12."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from harness.arrays import Floats
from harness.potentials.graph import Apply, Graph, Node, apply_to_arrays, gradient, jacobian, replay
from harness.potentials.landscape import Landscape

from . import theory

N_SCALARS = 22
"""The thirteen of the potential, and the nine entries of xi that its truncation sets to zero."""


@dataclass(frozen=True)
class SugraPhysics:
    landscape: Landscape
    scalars: Callable[[Sequence[Any], Apply], theory.Scalars]
    stability_bound: float = -1.0
    """Breitenlohner and Freedman's, in three dimensions."""

    def metric(self, fields: Sequence[Node], coordinates: Sequence[Node]) -> list[list[Any]]:
        """The kinetic term of eq. 2.1, tr(dM dM^-1) / 8. It is negative definite, as in eq. 5.6."""
        state = self.scalars(self.landscape.all_fields(fields), fields[0].graph.apply)
        return _kinetic_term(state, coordinates)

    def masses(self, points: Floats) -> Floats:
        """(m l)^2 of all 22 scalars, where l^2 = -2 / V."""
        from harness.potentials.tape import Tape

        graph = Graph()
        inputs = [graph.input(position) for position in range(N_SCALARS)]
        state = theory.metric_scalars(inputs, graph.apply)
        value = theory.potential(state)
        matrices = np.ravel([jacobian(gradient(value, inputs), inputs), _kinetic_term(state, inputs)])
        padded = np.pad(self.to_metric_fields(points), ((0, 0), (0, N_SCALARS - len(self.landscape.fields))))
        rows = Tape([value, *matrices], N_SCALARS)(padded.T)
        hessian, kinetic = rows[1:].reshape(2, N_SCALARS, N_SCALARS, -1).transpose(0, 3, 1, 2)
        whitening = np.linalg.inv(np.linalg.cholesky(-kinetic))
        return np.linalg.eigvalsh(whitening @ hessian @ whitening.mT) / -rows[0][:, None]

    def to_metric_fields(self, points: Floats) -> Floats:
        """`theory.METRIC_FIELDS`, and any `XI_FIELDS`, from the landscape's free fields."""
        graph = Graph()
        fields = self.landscape.all_fields([graph.input(position) for position in range(points.shape[1])])
        outputs = theory.metric_fields(self.scalars(fields, graph.apply), fields[12])[: len(fields)]
        columns = replay(outputs, list(points.T), apply_to_arrays, float)
        return np.column_stack(np.broadcast_arrays(*columns))


def _kinetic_term(state: theory.Scalars, fields: Sequence[Node]) -> list[list[Any]]:
    matrix, inverse = (
        np.array(jacobian(each.ravel(), fields), object) for each in theory.scalar_matrix(state)
    )
    return (matrix.T @ inverse * Fraction(1, 8)).tolist()
