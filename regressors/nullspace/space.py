"""The part of the vanishing space that one degree adds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from harness.arrays import Floats
from harness.numerics.pencil import Spectrum
from harness.vanishing.evidence import Evidence
from harness.vanishing.patterns import clearance

from .frame import Frame

MAX_DISTANCE = 0.12
"""No relation is thicker than this, in units of each column's spread."""
_ROUNDING = 1e-14
_WIDE = 300


@dataclass(frozen=True)
class Space:
    multiples: Floats
    """Orthonormal columns: what the relations of lower degree already span."""
    fresh: Floats
    """Orthonormal columns: the rest of the vanishing space."""
    errors: Floats
    """Random samples of the error in a vector whose gradient has size 1."""
    level: float
    """The distance of the worst relation in it."""
    tolerance: float
    """The angle within which two of its vectors cannot be told apart."""
    certain: bool
    """Otherwise it may hold interpolants or approximations, and only short vectors in it mean anything."""


def gaps(distances: Floats) -> list[int]:
    """The numbers of leading directions that stand apart from the next."""
    levels = distances[:-1]
    sizes = np.flatnonzero((levels <= MAX_DISTANCE) & (distances[1:] >= clearance(levels))) + 1
    return sizes.tolist()


def cluster_size(distances: Floats, holds: Callable[[int, bool], bool]) -> int:
    """How many leading directions are relations. `holds(size, rough)` tests that many."""
    largest = 0
    for size in gaps(distances):
        # Across so wide a gap a pattern comes from rough coefficients, which are refitted later.
        if holds(size, distances[size] > _WIDE * distances[size - 1]):
            largest = size
        elif largest or distances[size - 1] > 0.01:
            break
    if largest:
        return largest
    # Near singular points noise also bends a dense fit, which its sparse form may escape.
    wide = [
        size for size in gaps(distances) if 4 < distances[size] / max(distances[size - 1], 1e-13) <= _WIDE
    ]
    return wide[0] if wide and distances[wide[0] - 1] < 0.02 and holds(wide[0], True) else 0


def find_space(
    frame: Frame,
    spectrum: Spectrum,
    multiples: Floats,
    rest: Floats,
    n_points: int,
    screen: Evidence,
    noise: float,
) -> Space | None:
    """`screen` holds unseen points in the frame's coordinates. `noise` is that of the relations so far."""
    distances = spectrum.distances

    def holds(size: int, rough: bool) -> bool:
        return screen.vanishes(frame.polynomial(rest @ spectrum.vectors[:, size - 1]), rough)

    n_rounded = int((distances < _ROUNDING).sum())
    has_wide_gap = any(distances[size] > _WIDE * distances[size - 1] for size in gaps(distances))
    if n_rounded and n_points >= rest.shape[1] and not has_wide_gap:
        # On a short, smooth piece, approximations crowd in just above the relations and leave no gap.
        return _space(spectrum, multiples, rest, n_points, n_rounded, _ROUNDING, certain=False)
    if size := cluster_size(distances, holds):
        return _space(spectrum, multiples, rest, n_points, size, distances[size - 1], certain=True)
    if n_points < rest.shape[1]:
        level = max(noise, 1e-6)
        size = max(int((distances <= level).sum()), 1)
    elif 1e-4 < distances[0] <= MAX_DISTANCE and 1 not in gaps(distances) and holds(1, False):
        level = distances[0]
        size = int((distances <= 1.5 * level).sum())
    else:
        return None
    return _space(spectrum, multiples, rest, n_points, size, level, certain=False)


def _space(
    spectrum: Spectrum, multiples: Floats, rest: Floats, n_points: int, size: int, level: float, certain: bool
) -> Space:
    level = max(level, _ROUNDING)
    freedom = spectrum.freedom(spectrum.distances[size - 1])
    draws = np.random.default_rng(0).standard_normal((freedom.shape[1], 8))
    # Noise averages out over the points; rounding and a solver's errors need not.
    error = max(2 * level / np.sqrt(n_points), min(level / 4, 1e-6))
    tolerance = np.clip(3 * max(level, error / spectrum.distances[size]), 1e-7, 0.1)
    fresh = np.linalg.qr(rest @ spectrum.vectors[:, :size])[0]
    return Space(multiples, fresh, error * rest @ (freedom @ draws), level, float(tolerance), certain)
