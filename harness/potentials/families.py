"""The family through a critical point: its dimension, and points all over it.

The Hessian's corank only bounds the dimension. A family has j dimensions if j generic directions can be
moved a little and held there, while the others still find a critical point.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ..algebra.balls import precision
from ..arrays import Floats
from .refinement import Critical, Refiner
from .space import Space

MAX_STRIDE = 0.25
"""Of a walker, in local units."""

# An obstruction of order m leaves a gradient of shift**m, which must show in the digits that there are.
_SHIFT, _FLOAT_SHIFT = 1e-5, 0.03
_ROUNDS, _WALKERS, _SLOW_WALKERS = 24, 64, 12
_WALK_DIGITS = 16
_KICK = 0.3


def generic_point(refiner: Refiner, point: Critical) -> tuple[Critical, int]:
    """A point close by at which the Hessian is least degenerate, and the dimension there."""
    shift = _SHIFT if refiner.exact else _FLOAT_SHIFT
    while corank := point.corank:
        whole = _shifted(refiner, point, _random_rows(refiner, point, corank), shift)
        if whole and whole.corank >= corank:
            return point, corank
        tried = (
            _shifted(refiner, point, direction[None], shift) for direction in _directions(refiner, point)
        )
        if not (found := [whole] if whole else [each for each in tried if each]):
            break
        point, shift = min(found, key=lambda each: each.corank), shift / (30 if refiner.exact else 1)
        if point.corank >= corank:
            dimension = 1
            while dimension + 1 < corank and any(
                _shifted(refiner, point, _random_rows(refiner, point, dimension + 1), shift) for _ in range(3)
            ):
                dimension += 1
            return point, dimension
    return point, 0


def walk(refiner: Refiner, point: Critical, dimension: int) -> tuple[Floats, bool]:
    """Points spread over the family, and whether double precision was enough to follow it."""
    if point.corank == dimension:
        samples = _walk(refiner, point, partial(settle, refiner.space, dimension), _WALKERS)
        if len(samples) >= _ROUNDS * _WALKERS / 4:
            return samples, True

    def refine(starts: Floats) -> Floats:
        ends = (refiner.refine(start.tolist(), _WALK_DIGITS) for start in starts)
        return np.array([np.full(len(point.at), np.nan) if end is None else end.at for end in ends])

    return _walk(refiner, point, refine, _SLOW_WALKERS), False


@np.errstate(all="ignore")
def settle(space: Space, dimension: int, starts: Floats) -> Floats:
    """Newton's method onto a family that has no other massless direction. NaN where it fails."""
    ends, points, active = np.full_like(starts, np.nan), starts, np.arange(len(starts))
    rank = starts.shape[1] - dimension
    for _ in range(8):
        slopes, hessians = space.derivatives(points)
        left, singular, right = np.linalg.svd(hessians, full_matrices=False)
        loss, least = (slopes**2).sum(axis=1), singular[:, rank - 1]
        gains = singular / (singular**2 + loss[:, None] + (1e-9 * singular[:, :1]) ** 2)
        done = (np.sqrt(loss) <= 1e-11 * least) & (least > 1e-7 * singular[:, 0])
        gains[done, rank:] = 0
        steps = right.mT @ (gains[:, :, None] * (left.mT @ slopes[:, :, None]))
        points = points - steps[:, :, 0] * space.units(points)
        ends[active[done]] = points[done]
        going = ~done & np.isfinite(points).all(axis=1)
        if not going.any():
            break
        points, active = points[going], active[going]
    return ends


def null_spaces(space: Space, points: Floats, corank: int) -> Floats:
    return np.linalg.svd(space.derivatives(points)[1], full_matrices=False)[2][:, points.shape[1] - corank :]


@np.errstate(all="ignore")
def _walk(refiner: Refiner, seed: Critical, correct: Callable[[Floats], Floats], n: int) -> Floats:
    """Walkers keep their heading, so that they go straight over a crossing and stay on their family."""
    space, rng = refiner.space, refiner.rng
    points, strides = np.tile(seed.at, (n, 1)), np.full(n, MAX_STRIDE / 4)
    headings = _unit(rng.normal(size=(n, seed.corank)) @ seed.null)
    limit, samples = max(space.extent(points[:1])[0], 1) + MAX_STRIDE, []
    for _ in range(_ROUNDS):
        units, lengths = space.units(points), strides * rng.uniform(0.5, 1, n)
        steps = headings * lengths[:, None]
        ends = correct(points + units * steps)
        moves = (ends - points) / units
        close, inside = np.linalg.norm(moves - steps, axis=1) < 0.4 * lengths, space.extent(ends) <= limit
        points = np.where((close & inside)[:, None], ends, points)
        samples.append(points[close & inside])
        strides = np.where(close, np.minimum(1.5 * strides, MAX_STRIDE), strides / 2)
        # A step that was corrected still shows where the family goes. One that left the box turns back.
        turned = np.where(inside[:, None], _unit(moves), -headings)
        null = null_spaces(space, points, seed.corank)
        kicks = _unit((rng.normal(size=(n, 1, seed.corank)) @ null)[:, 0])
        headings = _unit(np.where(np.isfinite(turned), turned, kicks) + _KICK * kicks)
    return np.vstack(samples)


def _shifted(refiner: Refiner, point: Critical, directions: Floats, shift: float) -> Critical | None:
    offset = shift * _unit(directions.sum(axis=0)) * point.units
    with precision(512):
        start = [each.mid() + change for each, change in zip(point.position, offset.tolist(), strict=True)]
    found = refiner.refine(start, fixed=directions)
    near = found and np.linalg.norm((found.at - point.at) / point.units) < 30 * shift
    return found if found and near and found.has_value_of(point) else None


def _random_rows(refiner: Refiner, point: Critical, n: int) -> Floats:
    return np.linalg.qr(refiner.rng.normal(size=(point.corank, n)))[0].T @ point.null


@np.errstate(all="ignore")
def _directions(refiner: Refiner, point: Critical) -> Iterator[Floats]:
    """Both ways along a random one, and along the gradient nearby, which finds a field that sets masses."""
    (random,) = _random_rows(refiner, point, 1)
    slopes = refiner.space.derivatives((point.at + _FLOAT_SHIFT * point.units * random)[None])[0]
    steepest = _unit(point.null @ slopes[0, refiner.space.landscape.free] @ point.null)
    for direction in [random, steepest][: point.corank]:
        if np.isfinite(direction).all():
            yield from (direction, -direction)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
