"""Row reduction, which brings out the sparse vectors of a subspace.

A row of a reduced echelon form has minimal support. A short vector turns up as a row whenever exactly one
of its entries is a pivot, which a few dozen random choices of pivots make all but certain.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import lapack

from ..algebra.polynomial import Polynomial
from ..arrays import Floats, Integers, Mask


def pivots(rows: Floats, preference: Floats) -> Integers:
    """One column for each of the independent rows: the strongest, after scaling them by `preference`."""
    return lapack.dgeqp3(rows * preference)[1][: len(rows)].astype(np.int64) - 1


def unsolved_columns(relations: Sequence[Polynomial], units: Floats, turn: int = 0) -> Mask:
    """Those that remain when each linear relation is solved for a late column, counting from `turn`."""
    rows = np.array([each.gradient(units)[0] * units for each in relations if each.degree == 1]).reshape(
        -1, len(units)
    )
    free = np.ones(len(units), bool)
    if len(rows):
        free[pivots(np.linalg.qr(rows.T)[0].T, np.roll(np.geomspace(0.01, 1, len(units)), turn))] = False
    return free
