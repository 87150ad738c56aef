"""The polynomials up to one degree, in centred coordinates where the linear algebra is well conditioned."""

from collections.abc import Sequence
from functools import cached_property
from math import comb

import numpy as np

from harness.algebra import monomials
from harness.algebra.polynomial import Polynomial
from harness.arrays import Floats, Integers
from harness.numerics.distance import damping, quantile
from harness.numerics.multiples import multiples
from harness.numerics.pencil import Pencil, triangular


class Frame:
    """A vector holds coefficients of the monomials in u = (x - centre) / units."""

    def __init__(self, values: Floats, units: Floats, variables: Sequence[str], degree: int) -> None:
        self.centre, self.units = quantile(values, 0.5), units
        self.variables, self.degree = variables, degree
        self.exponents = monomials.basis(len(variables), degree)
        lower = self.exponents[: monomials.count(len(variables), degree - 1)]
        self._raised = monomials.positions(self.exponents, lower[:, None] + np.eye(len(variables), dtype=int))

    def standardise(self, values: Floats) -> Floats:
        return (values - self.centre) / self.units

    def features(self, values: Floats) -> Floats:
        rows = self.standardise(values)
        features = monomials.evaluate(rows, self.exponents)
        features *= damping(rows, self.degree)[:, None]
        return features

    def pencil(self, features: Floats) -> Pencil:
        heights = triangular(features)
        # A derivative is a combination of the lower monomials, so their Gram matrix gives the slopes'.
        lower = heights[:, : len(self._raised)]
        gram, slopes = lower.T @ lower, np.zeros((len(self.exponents),) * 2)
        for variable, raised in enumerate(self._raised.T):
            powers = self.exponents[raised, variable]
            slopes[np.ix_(raised, raised)] += gram * np.outer(powers, powers)
        slopes[np.diag_indices_from(slopes)] += 1e-13 * np.diag(slopes) + 1e-20 * gram[0, 0]
        return Pencil(heights, np.linalg.cholesky(slopes).T.astype(np.float64))

    def split_by(self, relations: Sequence[Polynomial], tolerance: float) -> tuple[Floats, Floats]:
        """Orthonormal columns that span the multiples of `relations`, and columns that span the rest."""
        if not relations:
            return np.zeros((len(self.exponents), 0)), np.eye(len(self.exponents))
        found = multiples([each.standardised(self.centre, self.units) for each in relations], self.exponents)
        stacked = np.zeros((len(self.exponents), len(found.owners)))
        stacked[found.columns, found.rows] = found.values
        basis, singular, _ = np.linalg.svd(stacked, full_matrices=stacked.shape[1] < len(stacked))
        rank = int((singular > tolerance).sum())
        return basis[:, :rank], basis[:, rank:]

    def vector(self, polynomial: Polynomial) -> Floats:
        """The unit vector of a polynomial in x."""
        vector = self.centring[:, self.positions(polynomial)] @ polynomial.coefficients
        return vector / np.linalg.norm(vector)

    def positions(self, polynomial: Polynomial) -> Integers:
        return monomials.positions(self.exponents, polynomial.exponents)

    def polynomial(self, coefficients: Floats) -> Polynomial:
        return Polynomial(self.exponents, coefficients, self.variables)

    @cached_property
    def centring(self) -> Floats:
        """Takes coefficients in x to coefficients in u."""
        return self._substitution(self.units, self.centre)

    @cached_property
    def uncentring(self) -> Floats:
        return self._substitution(1 / self.units, -self.centre / self.units)

    def _substitution(self, slopes: Floats, offsets: Floats) -> Floats:
        """Column j expands monomial j of (slopes * t + offsets) in the monomials of t."""
        powers = np.arange(self.degree + 1)
        binomials = np.array([[comb(old, new) for old in powers] for new in powers], dtype=float)
        matrix = np.ones((len(self.exponents),) * 2)
        for column, slope, offset in zip(self.exponents.T, slopes, offsets, strict=True):
            table = binomials * slope ** powers[:, None] * offset ** (powers - powers[:, None]).clip(0)
            matrix *= table[column][:, column]
        return matrix
