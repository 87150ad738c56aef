"""The equation of a locus, inside a proved family, on which the Hessian loses more rank."""

from typing import Any

import numpy as np

from ..algebra.fractions import Exact
from ..arrays import Floats
from ..potentials.graph import Graph, jacobian, replay
from ..potentials.landscape import FormulaLandscape
from .elimination import Sample
from .family import Family


def locus_equation(landscape: FormulaLandscape, family: Family, points: Floats) -> Any:
    """The factor of the Hessian's determinant across the family that the points lie on, or None.

    The parameters must be variables, so that the other variables are the directions across.
    """
    names = [parameter.name for parameter in family.parameters]
    if family.roots or not set(names) <= set(landscape.variables):
        return None
    sample = Sample(landscape.variables, points, np.ones(points.shape[1]))
    algebra, graph = sample.algebra, Graph()
    inputs = {name: graph.input(position) for position, name in enumerate(landscape.variables)}
    _, *slopes = replay(landscape.first_order_nodes, list(inputs.values()), graph.apply)
    across = [name for name in landscape.variables if name not in names]
    block = jacobian([slopes[landscape.fields.index(name)] for name in across], [inputs[n] for n in across])
    fields = [algebra.from_sympy(field) for field in family.fields(landscape)]
    entries = replay(np.ravel(block).tolist(), fields, algebra.apply, algebra.number)
    determinant = _determinant(np.array(entries).reshape(len(across), len(across))).simplified().above
    if determinant.is_constant():
        return None
    with np.errstate(all="ignore"):
        factor = sample.vanishing_factor(determinant)
        return Exact(algebra, factor).to_sympy() if sample.distance(factor) < 1e-4 else None


def _determinant(matrix: Any) -> Exact:
    """Up to sign. Each pivot is the shortest entry that is not zero, which keeps the others short."""
    sizes = np.array([[np.inf if entry.is_zero else entry.n_terms for entry in row] for row in matrix])
    row, column = np.unravel_index(sizes.argmin(), sizes.shape)
    pivot: Exact = matrix[row, column]
    if len(matrix) == 1 or pivot.is_zero:
        return pivot
    others = np.delete(matrix, row, axis=0)
    update = np.outer(others[:, column] / pivot, np.delete(matrix[row], column))
    return pivot * _determinant(np.delete(others, column, axis=1) - update)
