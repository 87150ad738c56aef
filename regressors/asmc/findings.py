"""From promising sets of monomials to relations that hold on points which the search never saw."""

from collections.abc import Sequence

import numpy as np

from harness import live
from harness.algebra import monomials
from harness.algebra.polynomial import Polynomial
from harness.arrays import Floats, Integers, Mask
from harness.numerics.distance import quantile, thin
from harness.numerics.fitting import inlier_weights, refit
from harness.numerics.pencil import Pencil
from harness.numerics.rows import constant_columns, split
from harness.vanishing.canonical import tidy
from harness.vanishing.completion import completed
from harness.vanishing.evidence import ROUNDING_LEVEL, Evidence

from .approximations import unexplained_noise

MAX_ROWS = 10_000
_SOLVING_ROWS = 200
_FITTING_ROWS = 600
# No relation lies further than this from its points, in units of the columns' spread.
_MAX_DISTANCE = 0.3
# Errors below this come from rounding or a solver, and differ widely between relations.
_LEAST_NOISE = 1e-4
_PATIENCE = 3


class Findings:
    """The relations confirmed so far, and the points left to search.

    Constant and linearly dependent columns are relations whose many multiples would draw every particle.
    They are found at once, and `free` marks the other columns.
    """

    def __init__(
        self, values: Floats, names: Sequence[str], max_degree: int, max_terms: int, rng: np.random.Generator
    ) -> None:
        self.values = thin(values, 2 * MAX_ROWS)
        self.fit_rows, check_rows = split(np.ascontiguousarray(self.values), rng, MAX_ROWS)
        if not len(check_rows):
            self.fit_rows = check_rows = self.values
        self.names, self.max_degree, self.max_terms = names, max_degree, max_terms
        self.evidence = Evidence(check_rows)
        self._all_rows = Evidence(np.vstack([self.fit_rows, check_rows]))
        self.sizes = np.hypot(quantile(np.abs(self.fit_rows[:_FITTING_ROWS]), 0.6), self.evidence.units / 3)
        """The typical magnitude of each column."""
        self.relations: list[Polynomial] = []
        """Longer ones than `max_terms` too: they are not returned, but need not be found again."""
        self.noise = 0.0
        """The largest distance of a relation from the points."""
        self._answers: dict[bytes, Polynomial | None] = {}
        self._column_noise = np.full(len(names), np.inf)
        self.free: Mask = np.ones(len(names), bool)
        self._set_aside_dependent_columns()

    def basis(self, degree: int) -> Integers:
        """The monomials in the free columns."""
        return monomials.basis_in(self.free, degree)

    def examine(self, exponents: Integers, rows: Floats) -> Polynomial | None:
        """The relation on some of these monomials, if there is one. `rows` give its first coefficients."""
        question = exponents.tobytes() + rows[:4].tobytes()
        if question not in self._answers:
            self._answers[question] = self._confirm(*self._solve(exponents, rows))
        return self._answers[question]

    def _confirm(self, rough: Polynomial, distance: float) -> Polynomial | None:
        if not distance <= min(_MAX_DISTANCE, 10 * self._allowance(rough)):
            return None
        relation = refit(rough, self.fit_rows[:_FITTING_ROWS])
        if not self._holds(relation):
            return None
        if self.evidence.distance(relation) > ROUNDING_LEVEL:
            longer = completed(
                relation, self.basis(self.max_degree), self.fit_rows[:_FITTING_ROWS], self.evidence
            )
            if longer is not relation and not (longer.degree <= self.max_degree and self._holds(longer)):
                return None
            relation = longer
        common = relation.exponents.min(axis=0)
        if common.any():
            quotient = Polynomial(relation.exponents - common, relation.coefficients, self.names)
            return quotient if self.evidence.vanishes(quotient) else relation
        return relation

    def add(self, relation: Polynomial) -> None:
        self.relations.append(relation)
        distance, columns = self.evidence.distance(relation), relation.exponents.any(axis=0)
        self.noise = max(self.noise, distance)
        self._column_noise[columns] = self._column_noise[columns].clip(max=distance)
        # The rows that miss a relation are outliers, and would hide the next one.
        self.fit_rows = self.fit_rows[inlier_weights(relation, self.fit_rows, self.evidence.units) > 0]
        if relation.n_terms <= self.max_terms:
            live.found([relation])

    def is_new(self, relation: Polynomial) -> bool:
        return not any(np.array_equal(relation.exponents, known.exponents) for known in self.relations)

    def is_precise(self, relation: Polynomial) -> bool:
        return self.evidence.distance(relation) < _LEAST_NOISE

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
            if self._holds(relation := Polynomial([monomial], [1.0], self.names)):
                self.add(relation)
            elif (failures := failures + 1) == _PATIENCE:
                break

    def tidied(self, relations: Sequence[Polynomial]) -> list[Polynomial]:
        # Only noise takes many rows to average out.
        return tidy(relations, self.values if self.noise > _LEAST_NOISE else thin(self.values, 1000))

    def credible(self, relations: Sequence[Polynomial]) -> list[Polynomial]:
        """Without mere approximations, which lie far further off than the noise of their columns explains."""
        return [each for each in relations if self.evidence.distance(each) <= self._allowance(each)]

    def _agrees_with_known(self, relation: Polynomial) -> bool:
        if self.noise < _LEAST_NOISE or relation.n_terms == 1 or self.is_precise(relation):
            return True
        rows, units = self.evidence.points[:_SOLVING_ROWS], self.evidence.units
        # Both sides' coefficients carry the error of a fit.
        slack = 3 * np.sqrt(relation.n_terms / min(len(self.fit_rows), _FITTING_ROWS))
        return bool(unexplained_noise(relation, self.relations[: 4 * len(units)], rows, units) <= slack)

    def _holds(self, relation: Polynomial) -> bool:
        if not (self.credible([relation]) and self._agrees_with_known(relation)):
            return False
        if not self.evidence.vanishes(relation):
            return False
        # Among many tries, a thick shape can pass on a few rows by luck.
        is_settled = len(self.evidence.points) >= _FITTING_ROWS or self.is_precise(relation)
        return is_settled or self._all_rows.vanishes(relation)

    def _allowance(self, polynomial: Polynomial) -> float:
        return 3 * float(self._column_noise[polynomial.exponents.any(axis=0)].max(initial=_LEAST_NOISE))

    def _solve(self, exponents: Integers, rows: Floats) -> tuple[Polynomial, float]:
        """The polynomial nearest to vanishing on these monomials, and its distance from the points."""
        rows, units = rows[: max(_SOLVING_ROWS, 4 * len(exponents))], self.evidence.units
        # Far points would otherwise decide alone, and outliers are often among them.
        sizes = np.abs(monomials.evaluate(rows, exponents))
        weights = 1 / (1 + (sizes / np.maximum(quantile(sizes, 0.9), 1e-150)).max(axis=1))
        pencil = Pencil.on(rows, exponents, units, weights)
        spectrum = pencil.spectrum()
        # A mixture of several relations is needlessly long: drop terms until one is left.
        level = max(min(10 * spectrum.distances[0], 1e-3), ROUNDING_LEVEL / 100)
        kept = np.ones(len(exponents), bool)
        for term in np.argsort(-exponents.sum(axis=1), kind="stable"):
            if (spectrum.distances <= level).sum() < 2:
                break
            kept[term] = False
            spectrum = pencil.columns(kept).spectrum()
        rough = Polynomial(exponents[kept], spectrum.vectors[:, 0], self.names)
        return rough, float(spectrum.distances[0])

    def _set_aside_dependent_columns(self) -> None:
        rows = self.fit_rows[:1000]
        centred = (rows - rows.mean(axis=0)) / self.evidence.units
        linear = monomials.basis(len(self.names), 1)
        for column, target in enumerate(centred.T):
            earlier = np.flatnonzero(self.free[:column])
            weights = np.linalg.lstsq(centred[:, earlier], target, rcond=1e-12)[0]
            distance = np.std(target - centred[:, earlier] @ weights) / np.linalg.norm([1, *weights])
            if distance > _MAX_DISTANCE:
                # Outliers can hide a constant column from least squares.
                if not constant_columns(rows[:, [column]], 0.8)[0]:
                    continue
                earlier = earlier[:0]
            # With fewer rows than columns, any column is a combination of the others.
            needed = earlier[np.argsort(-np.abs(weights[: len(earlier)]))[: self.max_terms - 1]]
            relation = self.examine(linear[[column + 1, *needed + 1, 0]], rows)
            if (
                relation is not None
                and relation.degree == 1
                and relation.n_terms <= self.max_terms
                and relation.exponents[:, column].any()
            ):
                self.free[column] = False
                self.add(relation)
        # Powers of so flat a column cannot be told from a constant, and would pad every relation.
        self.free &= self.evidence.units > 1e-7 * self.sizes
