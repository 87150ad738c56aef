"""Sparse vectors of a subspace, by row reduction on random column orders.

A row of a reduced echelon form has minimal support. A short vector turns up as a row whenever exactly one
of its entries is a pivot, which a few dozen random orders make all but certain.
"""

import numpy as np
from scipy.linalg import lapack

from ..arrays import Floats, Integers


def random_echelon(rows: Floats, weakest: float, rng: np.random.Generator) -> tuple[Integers, Floats]:
    """Random pivots of independent rows, and the combinations that hold one pivot each, as 1.

    No pivot is weaker than `weakest` times the strongest on offer, since it would magnify the errors.
    """
    order = lapack.dgeqp3(rows * weakest ** rng.random(rows.shape[1]))[1]
    pivots = order[: len(rows)].astype(np.int64) - 1
    return pivots, np.linalg.solve(rows[:, pivots], rows).astype(np.float64)
