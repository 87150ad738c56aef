"""Monomials as unit vectors that are as far from parallel as a change of coordinates can make them.

On raw points, high powers are ruled by a few far rows and correlate with everything. Any invertible mixing
of the rows keeps the linear relations among the columns, so the rows are mixed until all directions carry
equal weight. What correlation is left then points to relations.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from harness.algebra import monomials
from harness.arrays import Floats, Integers
from harness.numerics.distance import quantile, spread
from harness.numerics.pencil import triangular

Features = NDArray[np.floating]
"""One unit vector a row, for each monomial."""

SMALL_BASIS = 500
WEAK = 0.3
"""An axis above this strength is no relation, however noisy the points."""
_TINY = 1e-300


@dataclass(frozen=True)
class PrincipalAxes:
    """The monomials' values, one monomial a row, with their principal axes."""

    vectors: Floats
    axes: Floats
    strengths: Floats
    """The singular values, of mean square 1."""

    @classmethod
    def on(cls, rows: Floats, basis: Integers) -> "PrincipalAxes":
        vectors = balanced(rows, basis)
        if len(rows) > len(basis):
            vectors = triangular(vectors.T).T
        if len(basis) <= SMALL_BASIS:
            _, strengths, axes = np.linalg.svd(vectors, full_matrices=False)
        else:
            # Half of the digits are lost, but this is several times faster.
            squares, columns = np.linalg.eigh(vectors.T @ vectors)
            strengths, axes = np.sqrt(squares.clip(1e-15 * squares[-1]))[::-1], columns.T[::-1]
        return cls(vectors, axes.T, strengths / (np.sqrt(np.mean(strengths**2)) + _TINY))

    def gaps(self) -> list[float]:
        """Ridges that may part the relations from the rest: clear gaps among weak axes, widest first."""
        strengths = self.strengths.clip(1e-13)
        above, below = strengths[:-1], strengths[1:]
        ratios = np.where(below < WEAK, above / below, 0.0)
        ridges = np.maximum(np.sqrt(above * below), np.minimum(30 * below, above / 2))
        return ridges[np.argsort(-ratios, kind="stable")[: min((ratios > 2.5).sum(), 3)]].tolist()

    def whitened(self, ridge: float, dtype: type[np.floating]) -> Features:
        """Axes weaker than `ridge` stay weak: they are the relations, and stretching would hide them."""
        precision = dtype if ridge >= 1e-4 else np.float64
        stretched = self.axes / np.hypot(self.strengths, ridge)
        features = self.vectors.astype(precision, copy=False) @ stretched.astype(precision)
        features /= _lengths(features)[:, None]
        return features.astype(dtype, copy=False)


def balanced(rows: Floats, basis: Integers) -> Floats:
    """Monomial values, one monomial a row, scaled so that all monomials and all points weigh about alike."""
    sizes = np.abs(rows)
    units = np.maximum(quantile(sizes, 0.75), 1e-9 * sizes.max(axis=0)) + _TINY
    vectors = monomials.evaluate(rows / units, basis).T
    for _ in range(4):
        lengths = _lengths(vectors.T)
        # Scaling up a point where every monomial is small would scale up its noise too.
        vectors /= np.maximum(lengths, 0.3 * quantile(lengths, 0.5))
        vectors /= _lengths(vectors)[:, None]
    return vectors


def scrambled(rows: Floats, rng: np.random.Generator) -> Floats:
    """Points with the same columns and no relation. The blur ends those in one column, such as x**2 = 1."""
    blur = 0.1 * np.minimum(np.abs(rows), spread(rows))
    return rng.permuted(rows + blur * rng.standard_normal(rows.shape), axis=0)


def _lengths(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors)) + np.finfo(vectors.dtype).tiny ** 0.5
