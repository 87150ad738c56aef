"""Descent to critical points: Levenberg-Marquardt on the gradient, damped by the distance still to go.

Plain Gauss-Newton treats a far start as if the potential were homogeneous, and drops most points into the
origin. Damping in proportion to |grad V| / |Hessian| keeps early steps short, so that each point lands near
its start, and fades as the point arrives, so that convergence is still quadratic.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ..arrays import Floats
from .graph import Apply
from .landscape import Derivatives, Landscape

MAX_STEPS = 250
_DAMPING = 20.0
# Part of the damping is alike for all fields. Without it, points slide along a component to its crossings.
_FLOOR = 0.1
# After this many steps the damping decays, so that points in narrow valleys arrive too.
_PATIENT_STEPS = 24
_DECAY = 0.75
# A point that is far from its start and still moving after this many steps is running off.
_STEPS_TO_RETURN = 60


class DampedDescent:
    def __init__(self, landscape: Landscape, half_widths: Floats) -> None:
        # Each entry of the gradient counts per half-width of its field, so a field's units do not matter.
        weights = landscape.all_units(half_widths) / half_widths.max()
        self._step = landscape.compile(
            partial(_damped_step, half_widths.tolist(), weights.tolist()), n_extra=1
        )
        self._half_widths = half_widths

    def __call__(self, starts: Floats) -> tuple[Floats, Floats]:
        """The end points, and the sum of squared gradients before each step."""
        ends, losses = starts.T.copy(), np.zeros(len(starts))
        active = np.arange(len(starts))
        state = np.vstack([ends, np.zeros(len(starts))])
        previous, history = np.full(len(starts), np.inf), []
        for step in range(MAX_STEPS):
            state[-1] = _DAMPING * _DECAY ** max(0, step - _PATIENT_STEPS)
            result = self._step(state)
            (loss, distance, length), move = result[:3], result[3:]
            losses[active] = loss
            history.append(np.nansum(losses))
            stuck = ~(length < np.inf) | ((distance < 1e-13) & (loss > 0.98 * previous))
            if step >= _STEPS_TO_RETURN:
                travelled = abs(state[:-1] - starts[active].T) / self._half_widths[:, None]
                stuck |= (travelled.max(axis=0) > 3) & (length > 1e-3)
            move[:, stuck] = 0
            state[:-1] -= move
            done = stuck | ((distance < 1e-11) & (length < 1e-11))
            if step == MAX_STEPS - 1 or done.all():
                ends[:, active] = state[:-1]
                break
            previous = loss
            if done.any():
                ends[:, active[done]] = state[:-1, done]
                going = np.flatnonzero(~done)
                active, state, previous = active[going], state.take(going, axis=1), loss[going]
        return ends.T, np.array(history)


def _damped_step(
    half_widths: Sequence[float],
    weights: Sequence[float],
    at: Derivatives,
    extra: Sequence[Any],
    apply: Apply,
) -> list[Any]:
    """The squared gradient, the distance to go, the step's length (both in half-widths), then the step."""
    (strength,) = extra
    residuals, *columns = (
        [entry * weight for entry, weight in zip(column, weights, strict=True)]
        for column in (at.gradient, *zip(*at.hessian, strict=True))
    )
    size = len(half_widths)
    normal = [[_dot(columns[i], columns[j]) for j in range(i + 1)] for i in range(size)]
    trace = _dot([normal[i][i] for i in range(size)], [width**2 for width in half_widths]) + 1e-300 * strength
    loss = _dot(residuals, residuals)
    distance = apply("sqrt", loss / trace)
    damping = strength * distance
    # This fades as the distance squared, fast enough for a minimum as flat as x**8.
    floor = trace * (_FLOOR * damping * distance / (1e-6 + distance) + 1e-60)
    for i, width in enumerate(half_widths):
        normal[i][i] = normal[i][i] * (damping + (1 + 1e-14)) + floor * (1 / width**2)
    move = _solve(normal, [_dot(column, residuals) for column in columns])
    scaled = [entry * (1 / width) for entry, width in zip(move, half_widths, strict=True)]
    return [loss, distance, apply("sqrt", _dot(scaled, scaled)), *move]


def _solve(lower: list[list[Any]], right: list[Any]) -> list[Any]:
    """Gaussian elimination on a positive definite matrix, given by its lower triangle."""
    size = len(right)
    inverse_pivots = []
    for k in range(size):
        inverse_pivots.append(1 / lower[k][k])
        for i in range(k + 1, size):
            factor = lower[i][k] * inverse_pivots[k]
            right[i] = right[i] - factor * right[k]
            for j in range(k + 1, i + 1):
                lower[i][j] = lower[i][j] - factor * lower[j][k]
    for k in reversed(range(size)):
        for i in range(k + 1, size):
            right[k] = right[k] - lower[i][k] * right[i]
        right[k] = right[k] * inverse_pivots[k]
    return right


def _dot(left: Sequence[Any], right: Sequence[Any]) -> Any:
    return sum(a * b for a, b in zip(left, right, strict=True))
