"""Which of a method's formulas are relations: clear, refit, and test on rows that it never saw."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from harness import live
from harness.algebra.constants import coordinate_relation
from harness.algebra.polynomial import Polynomial
from harness.arrays import Floats
from harness.numerics.distance import spread
from harness.numerics.fitting import refit
from harness.numerics.rows import constant_columns, split
from harness.vanishing.canonical import tidy
from harness.vanishing.evidence import Evidence

from .clearing import implicit_polynomials

_MAX_FIT_ROWS = 200_000
_REFIT_ROWS = 1000
_USUAL_DECADES = 1.5


class Relations:
    """The relations found so far on one cloud, in canonical form."""

    def __init__(
        self, values: Floats, names: Sequence[str], rng: np.random.Generator, max_degree: int, max_terms: int
    ) -> None:
        self.values, self.names = values, names
        self.max_degree, self.max_terms = max_degree, max_terms
        self.fit_rows, check_rows = split(values, rng, _MAX_FIT_ROWS)
        self.scales = _scales(self.fit_rows)
        self.found: list[Polynomial] = []
        self._verdicts: dict[Polynomial, bool] = {}

        constant = constant_columns(values)
        self.varying: list[int] = np.flatnonzero(~constant).tolist()
        # A constant column is its own answer, and would only let formulas stand in for numbers.
        for column in np.flatnonzero(constant):
            self._keep(coordinate_relation(names, int(column), values[0, column], 0.0))
        self.evidence = Evidence(check_rows if len(check_rows) else values)

    def sample(self, n_rows: int, rng: np.random.Generator) -> Floats:
        """Rows for a method to fit, divided by `scales`."""
        rows = rng.choice(len(self.fit_rows), min(n_rows, len(self.fit_rows)), replace=False)
        return self.fit_rows[rows] / self.scales

    def offer(self, front: Iterable[Any], inputs: Mapping[str, int], target: int) -> bool:
        """Keep the relations among formulas for the target, and say whether there was one, new or not."""
        # Refitting drops the terms that a search adds to fit the rounding, so allow for them.
        limits = min(2 * self.max_terms, len(self.fit_rows) // 2), self.max_degree + 4
        solved = False
        for formula in front:
            for scaled in implicit_polynomials(formula, inputs, target, self.names, *limits):
                if scaled not in self._verdicts:
                    self._verdicts[scaled] = self._consider(scaled)
                solved |= self._verdicts[scaled]
        return solved

    def _consider(self, scaled: Polynomial) -> bool:
        with np.errstate(all="ignore"):
            fitted = refit(scaled, self.fit_rows[:_REFIT_ROWS] / self.scales)
            coefficients = fitted.coefficients / np.prod(self.scales**fitted.exponents, axis=1)
            relation = fitted.with_coefficients(coefficients)
            return self.evidence.vanishes(relation) and self._keep(relation)

    def _keep(self, relation: Polynomial) -> bool:
        cleaned = [
            polynomial
            for polynomial in tidy([relation], self.values)
            if polynomial.degree <= self.max_degree and polynomial.n_terms <= self.max_terms
        ]
        merged = tidy([*self.found, *cleaned], self.values)
        if len(merged) > len(self.found):
            self.found = merged
            live.found(cleaned)
        return bool(cleaned)


def _scales(rows: Floats) -> Floats:
    """A power of ten for each column that is far from 1 in size, and 1 for the others.

    Searches start from constants near 1. Scaling keeps a relation's monomials, where shifting would not.
    """
    decades = np.log10(np.maximum(np.median(np.abs(rows), axis=0), spread(rows)))
    return np.where(np.abs(decades) > _USUAL_DECADES, 10.0 ** np.round(decades), 1.0)
