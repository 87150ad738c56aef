"""Finds the rows that spoil a vanishing space, before it is known."""

import numpy as np

from harness.algebra.polynomial import Polynomial
from harness.arrays import Floats, Mask
from harness.numerics.distance import signed_distances
from harness.numerics.outliers import least_leverage, outlier_distance
from harness.vanishing.evidence import ROUNDING_LEVEL, Evidence

from .frame import Frame
from .space import MAX_DISTANCE, cluster_size

_CORE_SHARE = 0.8


def within_noise(misses: Floats) -> Mask:
    return misses <= outlier_distance(misses, 3, ROUNDING_LEVEL)


def inliers(frame: Frame, rest: Floats, values: Floats) -> Mask:
    """The rows that obey what most rows obey. All of them, unless that leaves only scattered strays."""
    everything = np.ones(len(values), bool)
    if _CORE_SHARE * len(values) < 2 * rest.shape[1]:
        return everything
    features = frame.features(values)
    rows, units = frame.standardise(values), np.ones(values.shape[1])
    # Wild values all point the same way, and would hide each other.
    near = (reach := np.abs(rows).max(axis=1)) <= outlier_distance(reach, 1, 6)
    spectrum = (
        frame.pencil(features[least_leverage(features @ rest, _CORE_SHARE, near)]).times(rest).spectrum()
    )
    evidence = Evidence(rows, units)

    def mixtures(size: int) -> list[Polynomial]:
        # Any one direction may pass through the outliers too. A random mixture does not.
        weights = np.random.default_rng(0).standard_normal((min(size, 3), size))
        return [frame.polynomial(rest @ (spectrum.vectors[:, :size] @ each)) for each in weights]

    size = cluster_size(spectrum.distances, lambda size, rough: evidence.vanishes(mixtures(size)[0], rough))
    # Without a clear cluster the best direction may still be near enough to show the outliers.
    if not size and not (
        spectrum.distances[0] < MAX_DISTANCE and evidence.vanishes(mixtures(1)[0], rough=True)
    ):
        return everything
    misses = [np.abs(signed_distances(relation, rows, units)) for relation in mixtures(size or 1)]
    return np.all([within_noise(each) for each in misses], axis=0)
