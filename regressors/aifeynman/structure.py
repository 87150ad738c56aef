"""What the surrogate reveals about the function, and the simpler problems that follow from it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np
from scipy.sparse.csgraph import connected_components

from harness.arrays import Floats
from harness.numerics.distance import spread

from .brute_force import OPERATORS
from .problem import Formula, Problem, linear_blend
from .surrogate import Surrogate

TOLERANCE = 0.05
"""How far the surrogate may break a symmetry or a separation, as a share of the effects compared."""

_NEGLIGIBLE = 0.01
_ROWS = 200


def without_idle_inputs(problem: Problem, surrogate: Surrogate) -> Problem | None:
    """The problem without the inputs that the function ignores, if there are any."""
    effects = np.abs(surrogate.gradient(problem.inputs)).mean(axis=0) * spread(problem.inputs)
    active = effects >= _NEGLIGIBLE * effects.max()
    return None if active.all() else problem.keeping(np.flatnonzero(active).tolist())


def find_symmetry(problem: Problem, surrogate: Surrogate) -> Problem | None:
    """If two inputs act only through their sum, product, difference or ratio, put that in their place."""
    inputs, slopes = problem.inputs, surrogate.gradient(problem.inputs)
    scaled = inputs * slopes
    breaches = {}
    for first, second in combinations(range(inputs.shape[1]), 2):
        # Along the combination's level sets, these two derivatives cancel.
        for name, effects, sign in (("+", slopes, -1), ("-", slopes, 1), ("*", scaled, -1), ("/", scaled, 1)):
            one, other = effects[:, first], sign * effects[:, second]
            breaches[name, first, second] = np.median(
                np.abs(one + other) / (np.abs(one) + np.abs(other) + 1e-300)
            )
    name, first, second = best = min(breaches, key=breaches.__getitem__)
    merged = OPERATORS[name](inputs[:, first], inputs[:, second])
    if not (breaches[best] <= TOLERANCE and np.isfinite(merged).all()):
        return None
    rest = problem.keeping([column for column in range(inputs.shape[1]) if column not in (first, second)])
    symbol = OPERATORS[name](problem.symbols[first], problem.symbols[second])
    return replace(problem, inputs=np.column_stack([merged, rest.inputs]), symbols=(symbol, *rest.symbols))


@dataclass(frozen=True)
class Separation:
    """The function is the sum or the product of two functions of different inputs."""

    whole: Problem
    operator: str
    parts: tuple[Problem, Problem]
    """Their targets come from the surrogate, with the other part's inputs held fixed."""

    def join(self, first: Iterable[Formula], second: Iterable[Formula]) -> list[Formula]:
        """Every pairing of the parts' formulas, with its constants fitted to the real target."""
        joined = []
        for one, other in product(first, second):
            terms = [one, other]
            if self.operator == "*":
                terms = [
                    Formula(
                        one.expression * other.expression, one.size + other.size, one.values * other.values
                    )
                ]
            joined.append(linear_blend(self.whole.target, terms))
        return [formula for formula in joined if formula]


def find_separation(problem: Problem, surrogate: Surrogate) -> Separation | None:
    for operator, coupled in _couplings(problem.inputs, surrogate).items():
        n_groups, groups = connected_components(coupled, directed=False)
        if n_groups > 1:
            anchor = _anchor(problem)
            first, second = (
                replace(
                    problem.keeping(np.flatnonzero(free).tolist()),
                    target=surrogate(np.where(free, problem.inputs, anchor)),
                )
                for free in (groups == 0, groups != 0)
            )
            return Separation(problem, operator, (first, second))
    return None


def _couplings(inputs: Floats, surrogate: Surrogate) -> dict[str, np.ndarray]:
    """For a sum and for a product, the pairs of inputs that cannot lie in different parts."""
    here, there = inputs[:_ROWS], np.roll(inputs, 1, axis=0)[:_ROWS]
    columns = np.arange(inputs.shape[1])

    def moved(*chosen: int) -> Floats:
        return surrogate(np.where(np.isin(columns, chosen), there, here))

    neither, singly = moved(), [moved(column) for column in columns.tolist()]
    coupled = {operator: np.zeros((len(columns), len(columns)), bool) for operator in "+*"}
    for first, second in combinations(columns.tolist(), 2):
        one, other, both = singly[first], singly[second], moved(first, second)
        for operator, weight in (("+", 1.0), ("*", neither)):
            combine = OPERATORS[operator]
            mismatch = np.median(np.abs(combine(neither, both) - combine(one, other)))
            effect = min(np.median(np.abs(weight * (value - neither))) for value in (one, other))
            coupled[operator][first, second] = not mismatch <= TOLERANCE * effect
    return coupled


def _anchor(problem: Problem) -> Floats:
    """A central row, where the surrogate is good, at which no factor of the function is small."""
    inputs = problem.inputs
    remoteness = np.abs((inputs - np.median(inputs, axis=0)) / spread(inputs)).max(axis=1)
    central = np.argsort(remoteness)[: max(len(inputs) // 4, 1)]
    by_size = central[np.argsort(np.abs(problem.target[central]))]
    return inputs[by_size[int(0.8 * len(by_size))]]
