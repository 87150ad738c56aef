"""Polynomial and rational fits.

`y = P / Q` is linear in the coefficients once it is written `y * Q = P`. Take the monomials of P as columns,
then y times each monomial of Q. A QR factorisation says how well the earlier columns explain each later one.
The first of the later columns is y itself, which is the polynomial fit.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy

from harness.algebra import monomials
from harness.arrays import Floats, Integers

from .problem import POWERS, Formula, Problem, trust

MAX_COLUMNS = 400

_RIDGE = 1e-9
_REWEIGHTINGS = 6
# Mixing several relations averages their noise, so a sparse one may fit a few times worse.
_SLACK = 8.0


def polynomial_fits(problem: Problem, max_degree: int, rational: bool) -> Iterator[list[Formula]]:
    """The fits of each degree in turn, for as long as the rows can determine them."""
    n_rows, n_inputs = problem.inputs.shape
    limit = min(MAX_COLUMNS, n_rows // 2)
    for degree in range(1, max_degree + 1):
        n_above, n_below = monomials.count(n_inputs, degree), monomials.count(n_inputs, degree - 1)
        if n_above > limit or problem.out_of_time:
            return
        shapes = [(power, 1) for power in POWERS]
        if rational and degree > 1:
            # The numerator of 1 / y is only the denominator of y.
            shapes += [(power, n_below) for power in POWERS if power > 0 and n_above + n_below <= limit]
        exponents = monomials.basis(n_inputs, degree)
        yield [
            problem.undo_power(formula, power)
            for power, n_denominator in shapes
            if (formula := _fit(problem, problem.target**power, exponents, n_denominator))
        ]


def _fit(problem: Problem, target: Floats, exponents: Integers, n_denominator: int) -> Formula | None:
    terms = monomials.evaluate(problem.inputs, exponents)
    design = np.hstack([terms, target[:, None] * terms[:, :n_denominator]])
    design = design[(np.abs(design) < 1e100).all(axis=1)]
    if len(design) < 1.5 * design.shape[1]:
        return None
    numbers = _sparse_dependence(design, len(exponents))
    above, below = -numbers[: len(exponents)], numbers[len(exponents) :]
    degrees = np.r_[exponents.sum(axis=1), exponents[:n_denominator].sum(axis=1)]
    return Formula(
        _sum_of_terms(above, exponents, problem) / _sum_of_terms(below, exponents, problem),
        int(np.sum(2 * degrees[numbers != 0] + 2)) - 2,
        (terms @ above) / (terms[:, :n_denominator] @ below),
    )


def _sparse_dependence(design: Floats, n_numerator: int) -> Floats:
    """Few coefficients c, not all in the numerator, with `design @ c` close to zero."""
    n_columns = design.shape[1]
    # Rows far out would otherwise decide the fit alone.
    base = 1 / np.sqrt(1 + np.mean((design / (np.abs(design).mean(axis=0) + 1e-300)) ** 2, axis=1))
    weights = base
    for _ in range(_REWEIGHTINGS):
        weighted = design * weights[:, None]
        norms = np.linalg.norm(weighted, axis=0) + 1e-300
        factor = np.asarray(np.linalg.qr(np.vstack([weighted / norms, _RIDGE * np.eye(n_columns)]), mode="r"))
        unexplained = np.abs(np.diag(factor)) * norms
        # Dividing by what is new in the monomial itself passes over denominators that vanish on the inputs.
        last = n_numerator + int(
            np.argmin(unexplained[n_numerator:] / unexplained[: n_columns - n_numerator])
        )
        inverse = np.linalg.inv(factor[:last, :last])
        solution = inverse @ factor[:last, last]
        residuals = design[:, :last] @ (solution / norms[:last]) - design[:, last] / norms[last]
        # Where the inputs obey relations of their own, an outlier can bend the fit to itself and look right.
        leverage = np.linalg.norm((design[:, :last] / norms[:last]) @ inverse, axis=1)
        weights = base * trust(residuals * base) * trust(leverage * base)
    numbers = np.zeros(n_columns)
    numbers[:last], numbers[last] = (
        -_eliminate(solution, inverse, max(_SLACK * factor[last, last] ** 2, 1e-14)),
        1.0,
    )
    return numbers * norms[last] / norms


def _eliminate(solution: Floats, inverse: Floats, allowance: float) -> Floats:
    """Drop the cheapest term and refit, until the sum of squares has grown by `allowance`."""
    kept = np.ones(len(solution), bool)
    while kept.any():
        variances = np.einsum("ij,ij->i", inverse, inverse)
        costs = np.where(kept, solution**2 / variances, np.inf)
        cheapest = int(np.argmin(costs))
        allowance -= costs[cheapest]
        if not allowance >= 0:
            break
        coupling = inverse @ inverse[cheapest] / variances[cheapest]
        solution = solution - solution[cheapest] * coupling
        inverse = inverse - np.outer(coupling, inverse[cheapest])
        kept[cheapest] = False
    return solution * kept


def _sum_of_terms(numbers: Floats, exponents: Integers, problem: Problem) -> Any:
    return sympy.Add(
        *(
            sympy.Mul(sympy.Float(numbers[term]), *map(pow, problem.symbols, exponents[term].tolist()))
            for term in np.flatnonzero(numbers)
        )
    )
