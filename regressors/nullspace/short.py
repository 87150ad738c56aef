"""Polynomials of very few terms, by a beam search.

A short law of high degree hides among the approximations that so many monomials allow, and needs fewer rows
than there are monomials. Neither harms a search that adds one term at a time.
"""

from collections.abc import Iterator

import numpy as np

from harness.algebra import monomials
from harness.algebra.polynomial import Polynomial
from harness.arrays import Floats, Integers
from harness.numerics.distance import quantile
from harness.vanishing.measurements import Measurements
from harness.vanishing.noise import MAX_THICKNESS

MAX_TERMS = 5
_WIDTH = 80
_ROWS = 500
_LEAST_GAIN = 1.5


def short_polynomials(table: Measurements, basis: Integers) -> Iterator[Polynomial]:
    """For each number of terms that gains much, the nearest to the rows, and any of a lower degree."""
    values = table.thinned(_ROWS).values
    yield from _binomial(table, values, basis)
    terms = monomials.Terms(values / table.sizes, basis)
    # A few far rows would otherwise decide alone.
    sizes = np.abs(terms.values)
    weights = 1 / (1 + (sizes / (quantile(sizes, 0.8) + 1e-100)).max(axis=1, keepdims=True))
    metric = table.metric(values, np.ones(values.shape[1], bool)) / table.sizes
    heights, slopes = (
        matrix.T @ matrix for matrix in (terms.values * weights, terms.slopes(metric * weights))
    )
    heights[np.diag_indices_from(heights)] += 1e-60
    bits = ((basis > 0) << (np.arange(basis.shape[1]) % 63)).sum(axis=1)
    least = MAX_THICKNESS**2
    beam, degrees = np.arange(len(basis))[:, None], basis.sum(axis=1)
    for _ in range(min(MAX_TERMS, len(basis), len(values) - 1) - 1):
        factors, squares = _extensions(beam, heights, slopes)
        # A common factor only repeats a shorter polynomial, and one column alone has no relation.
        used = np.bitwise_or.reduce(bits[beam], axis=1)[:, None] | bits
        squares[(np.bitwise_and.reduce(bits[beam], axis=1)[:, None] & bits > 0) | (used & used - 1 == 0)] = (
            np.inf
        )
        # Each degree costs about two nats, which the rows must earn back.
        squares *= np.exp(4 * np.maximum(degrees[beam].max(axis=1)[:, None], degrees) / len(values))
        np.put_along_axis(squares, beam, np.inf, axis=1)
        count = min(4 * _WIDTH, int(np.isfinite(squares).sum()))
        if not count:
            return
        best = np.argpartition(squares, count - 1, axis=None)[:count]
        parents, added = np.unravel_index(best[np.argsort(squares.flat[best])], squares.shape)
        grown = np.c_[beam[parents], added]
        tops = degrees[grown].max(axis=1)
        found = squares[parents, added] / np.exp(4 * tops / len(values))
        for place in np.unique(tops, return_index=True)[1]:
            if found[place] < min(least, 9 * found[0]) and tops[place] <= tops[0]:
                coefficients = np.r_[-factors[parents[place], :, added[place]], 1]
                terms_used = basis[grown[place]]
                yield Polynomial(
                    terms_used, coefficients / np.prod(table.sizes**terms_used, axis=1), table.names
                )
        least = min(least, found[0] / _LEAST_GAIN) if grown.shape[1] > 2 else least
        beam = monomials.distinct(np.sort(grown, axis=1))[:_WIDTH]


def _binomial(table: Measurements, values: Floats, basis: Integers) -> Iterator[Polynomial]:
    """The two monomials whose ratio is steadiest. In logarithms, rows of all decades count alike."""
    is_signed = (values > 0).all(axis=0) | (values < 0).all(axis=0)
    basis = basis[~basis[:, ~is_signed].any(axis=1)]
    logs = np.log(np.abs(values[:, is_signed]))
    if logs.shape[1] < 2:
        return
    covariance, powers = np.cov(logs.T), basis[:, is_signed]
    heights, slopes = (powers @ each @ powers.T for each in (covariance, np.diag(np.diag(covariance))))
    is_allowed = (slopes == 0) & (np.count_nonzero(powers[:, None] + powers, axis=2) > 1)
    heights, slopes = (each.diagonal() + each.diagonal()[:, None] - 2 * each for each in (heights, slopes))
    squares = np.where(is_allowed, heights.clip(0) / (slopes + 1e-300), np.inf)
    pair = basis[list(np.unravel_index(squares.argmin(), squares.shape))]
    if squares.min() < MAX_THICKNESS**2:
        ratios = np.divide(*monomials.evaluate(values / table.sizes, pair).T)
        coefficients = np.array([1, -np.median(ratios)]) / np.prod(table.sizes**pair, axis=1)
        yield Polynomial(pair, coefficients, table.names)


def _extensions(beam: Integers, heights: Floats, slopes: Floats) -> tuple[Floats, Floats]:
    """Each monomial's least-squares factors on each set of the beam, and the squared distance left."""
    own = beam[:, :, None], beam[:, None, :]
    factors = np.linalg.solve(heights[own] * (1 + 1e-13 * np.eye(beam.shape[1])), heights[beam]).astype(float)
    height = heights.diagonal() - (factors * heights[beam]).sum(axis=1)
    slope = slopes.diagonal() + (factors * (slopes[own] @ factors - 2 * slopes[beam])).sum(axis=1)
    return factors, np.maximum(height, 1e-14 * heights.diagonal()) / np.maximum(slope, 1e-60)
