"""Which of a method's formulas are relations: clear them, and weigh them on all the rows."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from harness import live
from harness.algebra.polynomial import Polynomial, reading_order
from harness.arrays import Floats
from harness.numerics.distance import spread
from harness.numerics.echelon import unsolved_columns
from harness.vanishing import Evidence, Verdict, choose

from .clearing import implicit_polynomials

_USUAL_DECADES = 1.5


class Relations:
    """The relations found so far on one cloud."""

    def __init__(self, points: Any, max_degree: int, max_terms: int) -> None:
        self.evidence, self.max_degree, self.max_terms = Evidence(points), max_degree, max_terms
        self.table, self.found = self.evidence.table, self.evidence.constants
        self.scales = _scales(self.table.values)
        # A constant column is its own answer, and would only let formulas stand in for numbers.
        self.varying: list[int] = np.flatnonzero(unsolved_columns(self.found, self.table.units)).tolist()
        self._sound: list[Verdict] = []
        self._is_relation: dict[Polynomial, bool] = {}
        live.found(self.found)

    def sample(self, n_rows: int, rng: np.random.Generator) -> Floats:
        """Rows for a method to fit, divided by `scales`."""
        rows = rng.choice(len(self.table), min(n_rows, len(self.table)), replace=False)
        return self.table.values[rows] / self.scales

    def offer(self, front: Iterable[Any], inputs: Mapping[str, int], target: int) -> bool:
        """Keep the relations among formulas for the target, and say whether there was one, new or not."""
        # The fit drops the terms that a search adds to fit the rounding, so allow for them.
        limits = min(2 * self.max_terms, len(self.table) // 2), self.max_degree + 4
        solved = False
        for formula in front:
            for scaled in implicit_polynomials(formula, inputs, target, self.table.names, *limits):
                if scaled not in self._is_relation:
                    self._is_relation[scaled] = self._consider(scaled)
                solved |= self._is_relation[scaled]
        return solved

    def _consider(self, scaled: Polynomial) -> bool:
        verdicts = self.evidence.weigh(scaled.standardised(0 * self.scales, 1 / self.scales))
        sound = [
            each
            for each in choose(each for each in verdicts if not each.doubt)[0]
            if each.polynomial.degree <= self.max_degree and each.polynomial.n_terms <= self.max_terms
        ]
        if not set(sound) <= set(self._sound):
            self._sound = choose(self._sound + sound)[0]
            self.found = sorted(
                [*self.evidence.constants, *(self.evidence.final(each).polynomial for each in self._sound)],
                key=reading_order,
            )
            live.found(each.polynomial for each in sound if each in self._sound)
        return bool(sound)


def _scales(rows: Floats) -> Floats:
    """A power of ten for each column that is far from 1 in size, and 1 for the others.

    Searches start from constants near 1. Scaling keeps a relation's monomials, where shifting would not.
    """
    decades = np.log10(np.maximum(np.median(np.abs(rows), axis=0), spread(rows)))
    return np.where(np.abs(decades) > _USUAL_DECADES, 10.0 ** np.round(decades), 1.0)
