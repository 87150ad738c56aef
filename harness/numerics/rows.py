"""Plain facts about a table: which rows repeat, and which columns are constant."""

import numpy as np
from pandas.util import hash_array

from ..arrays import Floats, Integers, Mask
from .distance import quantile


def distinct_rows(values: Floats) -> tuple[Integers, Integers]:
    """The first row of each group of equal rows, and each row's group."""
    # Equal rows share a hash, which is much quicker to sort than rows are. -0.0 + 0.0 is 0.0.
    keys = np.zeros(len(values), np.uint64)
    for column in values.T:
        keys = hash_array(keys ^ (column + 0.0).view(np.uint64))
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def constant_columns(values: Floats, share: float = 1.0, resolution: Floats | float = 0.0) -> Mask:
    """Those in which this share of the rows is within `resolution`, or rounding, of the median."""
    centre = quantile(values, 0.5)
    return quantile(np.abs(values - centre), share) <= resolution + 1e-13 * np.abs(centre)
