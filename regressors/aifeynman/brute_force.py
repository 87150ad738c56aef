"""Every expression over the operators `+ * - / > < ~ \\ R 1`, the shortest first.

An expression is known by its values on a few probe rows. Those of one size are built from the stored
shorter ones in whole arrays, and only one of each set with equal values is stored. An expression scores
by its correlation with the target, so an overall factor and offset cost no symbols.
"""

import heapq
import itertools
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import sympy

from harness.arrays import Floats, Integers
from harness.numerics.distance import quantile

from .problem import POWERS, Formula, Problem, linear_blend

OPERATORS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "*": operator.mul,
    "-": operator.sub,
    "/": operator.truediv,
    ">": lambda value: value + 1,
    "<": lambda value: value - 1,
    "~": operator.neg,
    "\\": lambda value: 1 / value,
    "R": lambda value: np.sqrt(value) if isinstance(value, np.ndarray) else sympy.sqrt(value),
}
_NAMES = list(OPERATORS)
_BINARY, _COMMUTATIVE, _UNARY = _NAMES[:4], _NAMES[:2], _NAMES[4:]

_PROBES = 16
_BLOCK = 16_384
_MAX_STORED = 1_000_000
_FINALISTS = 8

Recipe = tuple[int, int, int]
"""An operator's number and the stored expressions that it takes. -1 stands for none."""
Block = tuple[str, range, range]
_NO_OPERAND = range(-1, 0)


class BruteForce:
    """A search that can be paused: each call of `fronts` goes on where the last one stopped."""

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self.problem = problem
        self.n_tried = 0
        rows = _probe_rows(problem.target, rng)
        goals = np.array([problem.target[rows] ** power for power in POWERS])
        goals -= goals.mean(axis=1, keepdims=True)
        goals /= np.linalg.norm(goals, axis=1, keepdims=True)
        self._axes = np.vstack([np.nan_to_num(goals), np.full(len(rows), len(rows) ** -0.5)])
        self._mixer = rng.uniform(1, 2, len(rows))

        self._values = np.column_stack([problem.inputs[rows], np.ones(len(rows))])
        n_leaves = self._values.shape[1]
        self._recipes: Integers = np.full((n_leaves, 3), -1)
        self._stored = {1: range(n_leaves)}
        self._size = 1

    def fronts(self, max_expressions: int) -> Iterator[list[Formula]]:
        """The best formulas of each size, until the next size would pass `max_expressions` in all."""
        while not self.problem.out_of_time:
            blocks = list(self._blocks(self._size + 1))
            count = sum(len(left) * len(right) for _, left, right in blocks)
            if not blocks or self.n_tried + count > max_expressions:
                return
            self._size += 1
            self.n_tried += count
            yield self._try(blocks, store=count <= _MAX_STORED and self._size - 1 in self._stored)

    def _blocks(self, size: int) -> Iterator[Block]:
        for name, piece in itertools.product(_UNARY, _pieces(self._stored.get(size - 1, range(0)), _BLOCK)):
            yield name, piece, _NO_OPERAND
        for name, left_size in itertools.product(_BINARY, self._stored):
            right_size = size - 1 - left_size
            if right_size not in self._stored or (name in _COMMUTATIVE and left_size > right_size):
                continue
            for right in _pieces(self._stored[right_size], _BLOCK):
                for left in _pieces(self._stored[left_size], _BLOCK // len(right)):
                    yield name, left, right

    def _try(self, blocks: list[Block], store: bool) -> list[Formula]:
        leaders: list[tuple[float, int, Recipe]] = []
        new_values, new_recipes = [], []
        for block in blocks:
            if self.problem.out_of_time:
                break
            values = self._evaluate(block)
            scores = self._scores(values)
            for power, row, best in zip(POWERS, scores, scores.argmax(axis=1), strict=True):
                leaders.append((row[best], power, tuple(_recipes(block, best[None])[0].tolist())))
            if store:
                usable = np.flatnonzero((np.abs(values) < 1e30).all(axis=0))
                new_values.append(values[:, usable])
                new_recipes.append(_recipes(block, usable))
        if new_values:
            self._store(np.hstack(new_values), np.vstack(new_recipes))
        finalists = (self._formula(recipe, power) for _, power, recipe in heapq.nlargest(_FINALISTS, leaders))
        return [formula for formula in finalists if formula]

    def _evaluate(self, block: Block) -> Floats:
        name, left, right = block
        first = self._values[:, left.start : left.stop]
        if name in _UNARY:
            return OPERATORS[name](first)
        second = self._values[:, None, right.start : right.stop]
        return OPERATORS[name](first[:, :, None], second).reshape(len(first), -1)

    def _scores(self, values: Floats) -> Floats:
        """The squared correlation of each expression with each power of the target."""
        squares = np.einsum("ij,ij->j", values, values)
        projections = np.square(self._axes @ values)
        variation = squares - projections[-1]
        return np.where(variation > 1e-9 * squares, projections[:-1] / variation, 0.0)

    def _store(self, values: Floats, recipes: Integers) -> None:
        known = self._values.shape[1]
        # Dropping the last bits lets expressions that differ only by rounding share a key.
        keys = np.r_[self._mixer @ self._values, self._mixer @ values].view(np.int64) >> 14
        first = np.unique(keys, return_index=True)[1]
        fresh = np.sort(first[first >= known]) - known
        self._values = np.hstack([self._values, values[:, fresh]])
        self._recipes = np.vstack([self._recipes, recipes[fresh]])
        self._stored[self._size] = range(known, known + len(fresh))

    def _formula(self, recipe: Recipe, power: int) -> Formula | None:
        problem = self.problem
        values = self._build(recipe, [*problem.inputs.T, np.ones(len(problem.target))])
        bare = Formula(self._build(recipe, [*problem.symbols, sympy.S.One]), self._size, values)
        blend = linear_blend(problem.target**power, [bare])
        return blend and problem.undo_power(blend, power)

    def _build(self, recipe: Recipe, leaves: list[Any]) -> Any:
        code, *operands = recipe
        return OPERATORS[_NAMES[code]](
            *(
                leaves[index] if index < len(leaves) else self._build(tuple(self._recipes[index]), leaves)
                for index in operands
                if index >= 0
            )
        )


def _probe_rows(target: Floats, rng: np.random.Generator) -> Integers:
    """Rows without the target's extremes, since one huge value correlates with any pole."""
    ordinary = np.flatnonzero((target >= quantile(target, 0.05)) & (target <= quantile(target, 0.95)))
    return rng.permutation(ordinary)[:_PROBES]


def _pieces(whole: range, length: int) -> list[range]:
    return [whole[start : start + length] for start in range(0, len(whole), length)]


def _recipes(block: Block, positions: Integers) -> Integers:
    name, left, right = block
    first, second = np.divmod(positions, len(right))
    return np.column_stack(
        [np.full(len(positions), _NAMES.index(name)), first + left.start, second + right.start]
    )
