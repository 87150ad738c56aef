"""The polynomials up to one degree, in centred coordinates where the linear algebra is well conditioned."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from harness.algebra import monomials
from harness.algebra.centred import Centred
from harness.algebra.polynomial import Polynomial
from harness.arrays import Floats, Mask
from harness.numerics.distance import damping
from harness.numerics.multiples import coefficient_rows, multiples
from harness.numerics.pencil import Pencil, triangular
from harness.vanishing.measurements import Measurements


class Frame:
    """A vector holds coefficients of the monomials in u = (x - centre) / units, of the `free` columns."""

    def __init__(self, table: Measurements, free: Mask, degree: int) -> None:
        self.table, self.free, self.degree = table, free, degree
        self.exponents = monomials.basis_in(free, degree)

    def features(self, values: Floats) -> Floats:
        rows = (values - self.table.centre) / self.table.units
        features = monomials.evaluate(rows, self.exponents)
        features *= damping(rows[:, self.free], self.degree)[:, None]
        return features

    def pencil(self, features: Floats) -> Pencil:
        heights, n_lower = triangular(features), monomials.count(int(self.free.sum()), self.degree - 1)
        # A derivative is a combination of the lower monomials, so their Gram matrix gives the slopes'.
        gram, slopes = heights[:, :n_lower].T @ heights[:, :n_lower], np.zeros((len(self.exponents),) * 2)
        for variable in np.flatnonzero(self.free):
            raised = np.flatnonzero(self.exponents[:, variable])
            powers = self.exponents[raised, variable]
            slopes[np.ix_(raised, raised)] += gram * np.outer(powers, powers)
        slopes[np.diag_indices_from(slopes)] += 1e-13 * np.diag(slopes) + 1e-20 * gram[0, 0]
        return Pencil(heights, np.linalg.cholesky(slopes).T.astype(np.float64))

    def holds(self, relation: Polynomial) -> bool:
        return relation.degree <= self.degree and not relation.used[~self.free].any()

    def split_by(self, relations: Sequence[Polynomial], tolerance: float) -> tuple[Floats, Floats]:
        """Orthonormal columns that span the multiples of `relations`, and columns that span the rest."""
        found = multiples(
            [self._standardised(each) for each in relations if self.holds(each)], self.exponents
        )
        if not len(found.owners):
            return np.zeros((len(self.exponents), 0)), np.eye(len(self.exponents))
        stacked = np.zeros((len(self.exponents), len(found.owners)))
        stacked[found.columns, found.rows] = found.values
        basis, singular, _ = np.linalg.svd(stacked, full_matrices=stacked.shape[1] < len(stacked))
        rank = int((singular > tolerance).sum())
        return basis[:, :rank], basis[:, rank:]

    def vector(self, polynomial: Polynomial) -> Floats:
        return coefficient_rows([self._standardised(polynomial)], self.exponents)[0]

    def polynomial(self, vector: Floats) -> Polynomial:
        values = vector / np.prod(self.table.units**self.exponents, axis=1)
        return Centred(Polynomial(self.exponents, values, self.table.names), self.table.centre)

    @cached_property
    def uncentring(self) -> Floats:
        """Takes a vector to coefficients in x."""
        return monomials.substitution(
            self.exponents, 1 / self.table.units, -self.table.centre / self.table.units
        )

    def _standardised(self, polynomial: Polynomial) -> Polynomial:
        return polynomial.standardised(self.table.centre, self.table.units)
