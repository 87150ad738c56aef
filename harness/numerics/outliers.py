"""Rows that miss a relation: by their distance once it is known, and by their leverage before."""

import numpy as np

from ..arrays import Floats, Mask
from .distance import BULK, quantile


def outlier_distance(sizes: Floats, multiple: float = 10, floor: float = 1e-3) -> float:
    """Beyond it, a point misses a zero set by far more than most of these distances do."""
    return max(multiple * float(quantile(sizes, BULK)), floor)


def least_leverage(features: Floats, share: float, eligible: Mask) -> Mask:
    """That share of the rows. Only outliers give a relation any value, so their leverage is the highest."""
    features, core = features / np.linalg.norm(features, axis=1, keepdims=True), eligible
    for _ in range(10):
        gram = features[core].T @ features[core]
        gram[np.diag_indices_from(gram)] += 1e-13 * np.trace(gram)
        whitened = features @ np.linalg.inv(np.linalg.cholesky(gram)).T
        leverage = np.where(eligible, np.einsum("ij,ij->i", whitened, whitened), np.inf)
        previous, core = core, leverage <= quantile(leverage, share)
        if np.mean(previous != core) < 0.005:
            break
    return core
