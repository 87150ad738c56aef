"""Critical points to many digits, and certificates that they are isolated.

Double precision cannot tell a flat direction from a light one, or a vacuum from a plateau. So
Levenberg-Marquardt goes on in Arb, damped by the squared gradient, which converges quadratically on a
smooth family too. At a degenerate point it converges linearly, and the steps are extrapolated.
A PyTorch function has only its double precision, and goes through the same steps with that.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.linalg import null_space

from ..algebra.balls import (
    Ball,
    Matrix,
    apply_to_balls,
    arb,
    arb_mat,
    bits_for,
    identity,
    log2,
    precision,
    to_ball,
)
from ..arrays import Floats
from .graph import Program
from .landscape import FormulaLandscape
from .outcome import REACH
from .space import Space

DIGITS = 60
FLOAT_DIGITS = 12

_MAX_STEPS = 200
# A point that takes more steps than this of over 1e-3 units is running off.
_MAX_LONG_STEPS = 30
_NEARBY = 0.03
_BITS = 768


@dataclass(frozen=True, eq=False)
class Critical:
    """A refined point. Derivatives are in `units`, in which the Hessian nearby has about the size `scale`."""

    position: list[Ball]
    value: Ball
    hessian: Matrix
    units: Floats
    scale: float
    digits: int

    @cached_property
    def at(self) -> Floats:
        return np.array([0.0 if each.contains(0) else float(each) for each in self.position])

    @property
    def least_mass(self) -> float:
        """As a share of `scale`. The position's error could fake anything far below it."""
        return 1e-7 if self.digits == FLOAT_DIGITS else 10.0 ** (15 - self.digits)

    @cached_property
    def null(self) -> Floats:
        """Rows that span the Hessian's null space, onto which t (H'H + t)^-1 projects for a tiny t."""
        with precision(_BITS):
            tiny = identity(len(self.at)) * (arb(self.least_mass) * self.scale) ** 2
            projector = (self.hessian.transpose() * self.hessian + tiny).solve(tiny, algorithm="approx")
        weights, axes = np.linalg.eigh(to_floats(projector))
        return axes.T[weights > 0.5]

    @property
    def corank(self) -> int:
        return len(self.null)

    @cached_property
    def inverse(self) -> Matrix:
        """Nearly a left inverse of the Hessian."""
        with precision(2 * _BITS):
            transposed = self.hessian.transpose()
            return (transposed * self.hessian).solve(transposed, nonstop=True, algorithm="approx").mid()

    def has_value_of(self, other: "Critical") -> bool:
        return bool(self.value.overlaps(other.value))


class Refiner:
    def __init__(self, space: Space, rng: np.random.Generator) -> None:
        self.space, self.rng, landscape = space, rng, space.landscape
        self.exact = isinstance(landscape, FormulaLandscape)
        self.digits = DIGITS if self.exact else FLOAT_DIGITS
        self._noise, self.n_operations = 0.0 if self.exact else 0.1 ** (FLOAT_DIGITS + 1), math.inf
        if isinstance(landscape, FormulaLandscape):
            first, second = landscape.first_order_nodes, landscape.second_order_nodes
            self._programs = [Program(nodes) for nodes in (first[:1], first, second)]
            self.n_operations = len(self._programs[2].steps) + len(space.box) ** 3 // 3

    def refine(self, start: Any, digits: int = DIGITS, fixed: Floats | None = None) -> Critical | None:
        """The critical point that `start` leads to without moving along the rows of `fixed`, if any."""
        digits, at = min(digits, self.digits), np.array([[float(each) for each in start]])
        units = self.space.units(at)[0]
        nearby = at + _NEARBY * units * self.rng.normal(size=(2, len(units)))
        scale = max(float(abs(self.space.derivatives(np.vstack([at, nearby]))[1]).max()), 1e-300)
        if not np.isfinite(units).all():
            return None
        basis = None
        if fixed is not None:
            free = null_space(fixed)
            basis = arb_mat((free if free.size else np.zeros((len(units), 1))).tolist())
        point, tolerance = arb_mat([[arb(each).mid()] for each in start]), 0.1 ** (digits + 2)
        stretch, trail = arb_mat(np.diag(units).tolist()), list[tuple[Matrix, Matrix, float]]()
        bits, best, idle, n_long, n_short = 512.0, math.inf, 0, 0, 0
        for _ in range(_MAX_STEPS):
            with precision(bits):
                value, slopes, hessian = self._derivatives(point.entries(), units)
                if not all(each.is_finite() for each in [value, *slopes.entries(), *hessian.entries()]):
                    return None
                slopes = arb_mat([[0 if each.contains(0) else each.mid()] for each in slopes.entries()])
                loss, hessian = _square(slopes), hessian.mid()
                step = self._step(slopes, hessian, basis, loss + arb(1e4 * self._noise * scale) ** 2)
                length = float(_square(step).sqrt())
                n_short = n_short + 1 if length < tolerance else 0
                settled = n_short >= 2 or loss == 0 or not self.exact
                if settled and self._is_level(slopes, hessian, tolerance, scale):
                    return self._critical(point, value, hessian, units, scale, digits)
                size = log2(loss) / 2 - math.log2(scale)
                best, idle = (size, 0) if size < best - 1 else (best, idle + 1)
                n_long += length > 1e-3
                if idle > (30 if fixed is None else 8) or n_long > _MAX_LONG_STEPS or not length < math.inf:
                    return None
                point = (point - stretch * step).mid()
                trail = [*trail[-3:], (point, step, length)]
                if (limit := _extrapolated(trail)) is not None:
                    point, trail = limit, []
            # The next gradient may be this one squared, and the normal equations square it again.
            bits = min(512 - 5 * min(size, 0), 100 * digits)
        return None

    def is_isolated(self, point: Critical) -> bool:
        """Krawczyk's interval Newton test: a box around it holds exactly one solution of Y grad V = 0."""
        if not self.exact:
            return False
        with precision(_BITS):
            radius = arb(10) ** (5 - point.digits)
            centre = [each.mid() for each in point.position]
            box = [
                each + arb(0, radius * unit) for each, unit in zip(centre, point.units.tolist(), strict=True)
            ]
            slopes, hessian = (
                self._derivatives(centre, point.units, 1)[1],
                self._derivatives(box, point.units)[2],
            )
            spread = arb_mat([[arb(0, radius)]] * len(box))
            image = (identity(len(box)) - point.inverse * hessian) * spread - point.inverse * slopes
            return all(abs(each) < radius / 2 for each in image.entries())

    def sharpened(self, point: Critical, digits: int) -> Critical:
        """To more digits, where the Hessian is invertible. Its old inverse serves for every step."""
        position, stretch = (
            arb_mat([[each.mid()] for each in point.position]),
            arb_mat(np.diag(point.units).tolist()),
        )
        with precision(bits_for(digits)):
            for _ in range(digits // 10):
                value, slopes, _ = self._derivatives(position.entries(), point.units, 1)
                step = (point.inverse * slopes).mid()
                if _square(step) < arb(10) ** (-2 * digits - 4):
                    return (
                        self._critical(position, value, point.hessian, point.units, point.scale, digits)
                        or point
                    )
                position = (position - stretch * step).mid()
        return point

    def value_at(self, point: Floats) -> Ball:
        """A critical point's error enters squared, so this has twice the digits of `point`."""
        with precision(256):
            return self._derivatives(list(map(arb, point.tolist())), point, 0)[0]

    def _derivatives(
        self, position: list[Ball], units: Floats, order: int = 2
    ) -> tuple[Ball, Matrix, Matrix]:
        landscape = self.space.landscape
        if self.exact:
            value, *rest = self._programs[order](position, apply_to_balls, to_ball)
        else:
            method: Any = landscape.derivatives if order == 2 else landscape.value_and_gradient
            parts = method(np.array([list(map(float, position))]))
            value, *rest = map(arb, np.concatenate([part.ravel() for part in parts]).tolist())
        if order == 0:
            return value, None, None
        rows, size = list(map(arb, landscape.all_units(units).tolist())), len(landscape.fields)
        slopes = arb_mat([[each * unit] for each, unit in zip(rest, rows, strict=False)])
        if order == 1:
            return value, slopes, None
        sizes = (row * column for row in rows for column in units.tolist())
        return (
            value,
            slopes,
            arb_mat(size, len(units), [a * b for a, b in zip(rest[size:], sizes, strict=True)]),
        )

    def _step(self, slopes: Matrix, hessian: Matrix, basis: Matrix, damping: Ball) -> Matrix:
        jacobian = hessian if basis is None else hessian * basis
        normal = jacobian.transpose() * jacobian
        floor = normal.trace().rad() * 2**32 + damping
        if floor == 0:
            return arb_mat(hessian.ncols(), 1)
        damped = (normal + identity(normal.nrows()) * floor).mid()
        step = damped.solve(jacobian.transpose() * slopes, nonstop=True, algorithm="approx")
        return (step if basis is None else basis * step).mid()

    def _is_level(self, slopes: Matrix, hessian: Matrix, tolerance: float, scale: float) -> bool:
        """Entry by entry, since on a plateau a tiny slope comes with a curvature that is as tiny."""
        if not self.exact:
            return all(abs(each) <= self._noise * scale for each in slopes.entries())
        rows = zip(slopes.entries(), hessian.tolist(), strict=True)
        return all(abs(slope) <= tolerance * sum(map(abs, row)) for slope, row in rows)

    def _critical(
        self, point: Matrix, value: Ball, hessian: Matrix, units: Floats, scale: float, digits: int
    ) -> Critical | None:
        error = arb(10) ** -digits
        position = [
            each + arb(0, error * unit) for each, unit in zip(point.entries(), units.tolist(), strict=True)
        ]
        # V is stationary, so it has about twice the digits, as far as the arithmetic goes.
        blur = (
            scale * arb(10) ** -min(2 * digits - 10, digits + 50)
            if self.exact
            else 1e-14 * (abs(value) + scale / 10)
        )
        found = Critical(position, value + arb(0, blur), hessian, units, scale, digits)
        return found if self.space.extent(found.at[None])[0] <= REACH else None


def to_floats(matrix: Matrix) -> Floats:
    return np.array(list(map(float, matrix.entries()))).reshape(matrix.nrows(), matrix.ncols())


def _square(column: Matrix) -> Ball:
    return (column.transpose() * column)[0, 0].mid()


def _extrapolated(trail: list[tuple[Matrix, Matrix, float]]) -> Matrix:
    """Reduced rank extrapolation, if the last four steps shrink by a steady factor."""
    ratios = [after / (before or math.inf) for (*_, before), (*_, after) in pairwise(trail)]
    if len(ratios) < 3 or not 0.3 < min(ratios) <= max(ratios) < min(min(ratios) + 0.05, 0.97):
        return None
    points = arb_mat([point.entries() for point, _, _ in trail])
    steps = arb_mat([step.entries() for _, step, _ in trail])
    ridge = identity(len(trail)) * arb(trail[-1][2]) ** 4 / 1e6
    ones = arb_mat([[1]] * len(trail))
    weights = (steps * steps.transpose() + ridge).solve(ones, nonstop=True, algorithm="approx")
    return (points.transpose() * weights / sum(weights.entries())).mid()
