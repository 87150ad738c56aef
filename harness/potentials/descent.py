"""Descent to critical points: Levenberg-Marquardt on the gradient, damped by the distance still to go.

Plain Gauss-Newton treats a far start as if the potential were homogeneous, and drops most points into the
origin. Damping in proportion to |grad V| / |Hessian| keeps early steps short, so that each point lands near
its start, and fades as the point arrives, so that convergence is still quadratic.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from .graph import Apply, apply_to_arrays, eliminate, jacobian
from .landscape import FormulaLandscape
from .space import Space
from .tape import Tape

MAX_RECORDED = 40
"""With more fields, LAPACK solves a step sooner than the interpreter does."""

_DAMPING = 20.0
# Part of the damping is alike for all fields. Without it, points slide along a component to its crossings.
_FLOOR = 0.1
_DECAY = 0.75
# A point that is far from its start and still moving after this many steps is running off.
_STEPS_TO_RETURN = 60
# In the units of a curved space, which change over longer steps.
_LONGEST_STEP = 0.7


class Schedule(NamedTuple):
    patient_steps: int = 24
    """After this many the damping decays, so that points in narrow valleys arrive too."""
    max_steps: int = 250


class DampedDescent:
    def __init__(self, space: Space, schedule: Schedule | None = None) -> None:
        self._space, self._schedule, landscape = space, schedule or Schedule(), space.landscape
        self._step: Callable[[Floats], Floats] = self._step_on_arrays
        if isinstance(landscape, FormulaLandscape) and len(space.box) <= MAX_RECORDED:
            self._step = _recorded_step(space, landscape)

    @np.errstate(all="ignore")
    def __call__(self, starts: Floats) -> tuple[Floats, Floats]:
        """The end points, and the sum of squared gradients before each step."""
        ends, losses, units = starts.T.copy(), np.zeros(len(starts)), self._space.units(starts)
        active = np.arange(len(starts))
        state = np.vstack([ends, np.zeros(len(starts))])
        previous, history = np.full(len(starts), np.inf), []
        last_moves = np.full_like(ends, np.nan) if self._space.landscape.term_nodes.walls else None
        for step in range(self._schedule.max_steps):
            state[-1] = _DAMPING * _DECAY ** max(0, step - self._schedule.patient_steps)
            result = self._step(state)
            (loss, distance, length), move = result[:3], result[3:]
            losses[active] = loss
            history.append(np.nansum(losses))
            if self._space.curved:
                move *= np.minimum(1, _LONGEST_STEP / length)
            if last_moves is not None:
                # Beyond a wall, take back half of the step that led there.
                back = ~(length < np.inf) & (step > 0)
                move[:, back], length[back] = -last_moves[:, active[back]] / 2, 1
                last_moves[:, active] = np.where(back, -move, move)
            stuck = ~(length < np.inf) | ((distance < 1e-13) & (loss > 0.98 * previous))
            if step >= _STEPS_TO_RETURN:
                travelled = abs(state[:-1] - starts[active].T) / units[active].T
                stuck |= (travelled.max(axis=0) > 3) & (length > 1e-3)
            move[:, stuck] = 0
            state[:-1] -= move
            done = stuck | ((distance < 1e-11) & (length < 1e-11))
            if step == self._schedule.max_steps - 1 or done.all():
                ends[:, active] = state[:-1]
                break
            previous = loss
            if done.any():
                ends[:, active[done]] = state[:-1, done]
                going = np.flatnonzero(~done)
                active, state, previous = active[going], state.take(going, axis=1), loss[going]
        return ends.T, np.array(history)

    def _step_on_arrays(self, state: Floats) -> Floats:
        def step(rows: Floats) -> Floats:
            points, strength = rows[:, :-1], rows[:, -1]
            residuals, slopes = self._space.derivatives(points)
            result = _damped_step(residuals, slopes, np.ones_like(points), strength, apply_to_arrays)
            result[:, 3:] *= self._space.units(points)
            return result

        return self._space.landscape.in_chunks(step, state.T).T


def _recorded_step(space: Space, landscape: FormulaLandscape) -> Tape:
    """`_damped_step`, run once on a batch of one point whose entries are nodes."""
    graph, size, (metric, walls, _) = landscape.graph, len(space.box), landscape.term_nodes
    slopes = np.array(landscape.first_order_nodes[1:], object)
    if space.curved:
        units = np.array([1 / graph.apply("sqrt", metric[i][i]) for i in range(size)], object)
        residuals = slopes * landscape.all_fields(units.tolist(), lambda _: 1)
        rows = np.array(jacobian(residuals.tolist(), landscape.inputs), object)
    else:
        # Each entry of the gradient counts per half-width of its field, so a field's units do not matter.
        units = space.half_widths.astype(object)
        weights = (landscape.all_units(space.half_widths) / space.half_widths.max()).astype(object)
        hessian = np.array(landscape.second_order_nodes[1 + len(slopes) :], object).reshape(-1, size)
        residuals, rows = slopes * weights, hessian * weights[:, None]

    def apply(function: str, batch: Any) -> Any:
        return np.array([graph.apply(function, batch[0])], object)

    (outputs,) = _damped_step(residuals[None], rows[None], units[None], np.array([graph.input(size)]), apply)
    # This makes the length NaN beyond a wall.
    roots = math.prod(graph.apply("sqrt", wall) for wall in dict.fromkeys(walls))
    outputs[2] *= roots / roots
    return Tape(outputs.tolist(), size + 1)


def _damped_step(residuals: Any, slopes: Any, units: Any, strength: Any, apply: Apply) -> Any:
    """A row for each point: the loss, the distance to go, the step's length (both in units), the step."""
    normal, index = slopes.mT @ slopes, np.arange(units.shape[1])
    diagonal = normal[:, index, index]
    trace = (diagonal * units**2).sum(axis=1) + 1e-300 * strength
    loss = (residuals * residuals).sum(axis=1)
    distance = apply("sqrt", loss / trace)
    damping = strength * distance
    # This fades as the distance squared, fast enough for a minimum as flat as x**8.
    floor = trace * (_FLOOR * damping * distance / (1e-6 + distance) + 1e-60)
    normal[:, index, index] = diagonal * (damping + (1 + 1e-14))[:, None] + floor[:, None] * (1 / units**2)
    move = _solve(normal, slopes.mT @ residuals[:, :, None])
    length = apply("sqrt", ((move * (1 / units)) ** 2).sum(axis=1))
    return np.column_stack([loss, distance, length, move])


def _solve(matrices: Any, columns: Any) -> Any:
    if matrices.dtype != object:
        move, usable = np.full(columns.shape[:2], np.nan), (np.einsum("nii->ni", matrices) > 0).all(axis=1)
        move[usable] = np.linalg.solve(matrices[usable], columns[usable])[:, :, 0]
        return move
    lower, right = matrices[0].tolist(), columns.ravel().tolist()
    inverse_pivots = eliminate(lower, right)
    for k in reversed(range(len(right))):
        for i in range(k + 1, len(right)):
            right[k] = right[k] - lower[i][k] * right[i]
        right[k] = right[k] * inverse_pivots[k]
    return np.array([right], object)
