"""From promising sets of monomials to the relations that the points support."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from harness import live
from harness.algebra import monomials
from harness.algebra.polynomial import Polynomial, reading_order
from harness.arrays import Floats, Integers
from harness.numerics.distance import quantile, signed_distances
from harness.numerics.echelon import unsolved_columns
from harness.numerics.outliers import outlier_distance
from harness.numerics.pencil import Pencil
from harness.vanishing import Evidence, Verdict, choose
from harness.vanishing.noise import MAX_THICKNESS

MAX_ROWS = 10_000
_SOLVING_ROWS = 200
# Errors below this come from rounding or a solver, and differ widely between relations.
_LEAST_NOISE = 1e-4
_PATIENCE = 3


class Findings:
    """The relations confirmed so far, and the points left to search.

    Constant and linearly dependent columns are relations whose many multiples would draw every particle.
    They are found at once, and `free` marks the other columns.
    """

    def __init__(self, points: Any, max_degree: int, max_terms: int, rng: np.random.Generator) -> None:
        self.evidence, self.max_degree, self.max_terms = Evidence(points), max_degree, max_terms
        self.table = self.evidence.table
        self.fit_rows = rng.permutation(self.table.thinned(MAX_ROWS).values)
        self.relations = list(self.evidence.constants)
        """Longer ones than `max_terms` too: they are not returned, but need not be found again."""
        self.noise = 0.0
        """The largest distance of a relation from the points."""
        self._verdicts: dict[Polynomial, Verdict] = {}
        self._answers: dict[bytes, Polynomial | None] = {}
        self._column_noise = np.full(len(self.table.names), np.inf)
        self.free = unsolved_columns(self.relations, self.table.units)
        live.found(self.relations)
        self._set_aside_dependent_columns()

    def basis(self, degree: int) -> Integers:
        """The monomials in the free columns."""
        return monomials.basis_in(self.free, degree)

    def examine(self, exponents: Integers, rows: Floats) -> Polynomial | None:
        """The relation on some of these monomials, if there is one. `rows` give its first coefficients."""
        question = exponents.tobytes() + rows[:4].tobytes()
        if question not in self._answers:
            rough, distance = self._solve(exponents, rows)
            # Far beyond the noise that other relations have shown, a fit is not worth its time.
            reach = min(30 * self._column_noise[rough.used].max(initial=_LEAST_NOISE), MAX_THICKNESS)
            verdicts = self.evidence.weigh(rough) if distance <= reach else []
            self._verdicts |= {each.polynomial: each for each in verdicts}
            sound = [
                each for each in verdicts if not each.doubt and each.polynomial.degree <= self.max_degree
            ]
            self._answers[question] = min(sound, key=lambda each: each.cost).polynomial if sound else None
        return self._answers[question]

    def add(self, relation: Polynomial) -> None:
        self.relations.append(relation)
        found = self._verdicts[relation].fit
        self.noise = max(self.noise, found.thickness)
        self._column_noise[relation.used] = self._column_noise[relation.used].clip(max=found.thickness)
        # The rows that miss a relation are outliers, and would hide the next one.
        misses = np.abs(signed_distances(relation, self.fit_rows, self.table.units))
        self.fit_rows = self.fit_rows[misses <= outlier_distance(misses, 5, 1e-9)]
        if relation.n_terms <= self.max_terms:
            live.found(each.polynomial for each in choose([self._verdicts[relation]])[0])

    def is_new(self, relation: Polynomial) -> bool:
        return not any(np.array_equal(relation.exponents, known.exponents) for known in self.relations)

    def is_precise(self, relation: Polynomial) -> bool:
        return relation not in self._verdicts or self._verdicts[relation].fit.thickness < _LEAST_NOISE

    def add_monomials(self, candidates: Integers) -> None:
        """Find single terms that vanish, such as x*y on two axes. No sum of terms cancels to reveal them."""
        candidates = candidates[(candidates.max(axis=1) == 1) & (candidates.sum(axis=1) > 1)]
        sizes = np.abs(self.fit_rows[:_SOLVING_ROWS])
        sizes = sizes / np.maximum(quantile(sizes, 0.9), 1e-300)
        typical = quantile(monomials.evaluate(sizes, candidates), 0.8) ** (1 / candidates.sum(axis=1))
        failures = 0
        for monomial in candidates[np.argsort(typical.clip(1e-3), kind="stable")[: (typical < 0.2).sum()]]:
            if any((known.exponents <= monomial).all() for known in self.relations if known.n_terms == 1):
                continue
            if (relation := self.examine(monomial[None], self.fit_rows)) and self.is_new(relation):
                self.add(relation)
            elif (failures := failures + 1) == _PATIENCE:
                break

    def standing(self, relations: Sequence[Polynomial]) -> list[Polynomial]:
        """Those that no other polynomial or formula beats, the simplest first. The doubtful are reported."""
        chosen, candidates = self.evidence.conclude(self._verdicts.values())
        live.candidates(candidates)
        live.searched(f"polynomials of up to {self.max_terms} terms and degree {self.max_degree}, at random")
        wanted = {each.exponents.tobytes() for each in relations if each.n_terms <= self.max_terms}
        kept = [
            self.evidence.final(each).polynomial
            for each in chosen
            if each.polynomial.exponents.tobytes() in wanted
        ]
        return sorted([*self.evidence.constants, *kept], key=reading_order)

    def _solve(self, exponents: Integers, rows: Floats) -> tuple[Polynomial, float]:
        """The polynomial nearest to vanishing on these monomials, and its distance from the points."""
        rows = rows[: max(_SOLVING_ROWS, 4 * len(exponents))]
        # Far points would otherwise decide alone, and outliers are often among them.
        sizes = np.abs(monomials.evaluate(rows, exponents))
        weights = 1 / (1 + (sizes / np.maximum(quantile(sizes, 0.9), 1e-150)).max(axis=1))
        spectrum = Pencil.on(rows, exponents, self.table.units, weights).spectrum()
        return Polynomial(exponents, spectrum.vectors[:, 0], self.table.names), float(spectrum.distances[0])

    def _set_aside_dependent_columns(self) -> None:
        rows = self.fit_rows[:1000]
        centred = (rows - rows.mean(axis=0)) / self.table.units
        linear = monomials.basis(len(self.free), 1)
        for column in np.flatnonzero(self.free)[1:]:
            earlier = np.flatnonzero(self.free[:column])
            weights = np.linalg.lstsq(centred[:, earlier], centred[:, column], rcond=1e-12)[0]
            # With fewer rows than columns, any column is a combination of the others.
            needed = earlier[np.argsort(-np.abs(weights))[: self.max_terms - 1]]
            relation = self.examine(linear[[column + 1, *needed + 1, 0]], rows)
            if (
                relation
                and relation.degree == 1
                and relation.n_terms <= self.max_terms
                and relation.used[column]
            ):
                self.free[column] = False
                self.add(relation)
        # Powers of so flat a column cannot be told from a constant, and would pad every relation.
        self.free &= self.table.units > 1e-7 * self.table.sizes
