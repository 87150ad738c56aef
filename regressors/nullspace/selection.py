"""Chooses which vectors of a vanishing space to return."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from harness.algebra.polynomial import Polynomial
from harness.arrays import Floats
from harness.numerics.distance import EPSILON
from harness.numerics.fitting import Fit
from harness.numerics.pencil import Pencil, triangular

from .echelon import sparse_rows
from .elimination import Eliminator
from .frame import Frame
from .space import Space

FEW = 10
"""Short relations beyond a generating set are returned only if there are no more than this."""
_MAX_EFFORT = 100
_MAX_CANDIDATES = 3000
_QUICK_TERMS = 12
_MAX_ELIMINATION = 3e7


class Selection:
    """`confirm` gives a candidate its last fit, and yields the forms of it that hold on unseen points."""

    def __init__(
        self,
        frame: Frame,
        pencil: Pencil,
        n_points: int,
        space: Space,
        confirm: Callable[[Polynomial], Iterator[Fit]],
    ) -> None:
        self.frame, self.pencil, self.n_points, self.space, self.confirm = (
            frame,
            pencil,
            n_points,
            space,
            confirm,
        )
        self._directions = np.zeros((space.fresh.shape[1], 0))
        self._accepted: list[Fit] = []

    def relations(self, max_terms: int, rng: np.random.Generator) -> list[Fit]:
        """The sparsest that generate the space, and the other short ones if they are few."""
        space = self.space
        # Noise leaves stray terms, which pruning removes.
        short = max_terms + (4 if space.level > 1e-6 else 0)
        candidates = list(islice(self._candidates(rng), _MAX_CANDIDATES))
        short_rows = [each for each in candidates if np.count_nonzero(each[0]) <= short]
        long_rows = candidates[len(short_rows) :]
        self._add_rows(short_rows)
        if space.certain:
            self._add_by_elimination(rng)
            self._add_rows(long_rows)
            for vector in (space.fresh @ self._missing).T:
                self._generates(self.frame.polynomial(self.frame.uncentring @ vector))
        else:
            self._add_rows([each for each in long_rows if np.count_nonzero(each[0]) <= self.n_points // 2])
        return self._accepted + self._extras([row for row, _ in short_rows], max_terms)

    def _add_rows(self, candidates: list[tuple[Floats, Floats]]) -> None:
        effort = _MAX_EFFORT
        for row, direction in candidates:
            if self._complete or effort < 0:
                break
            if self._is_new(direction, n_terms := int(np.count_nonzero(row))) and not self._generates(
                self._fitted(row)
            ):
                effort -= 1 + n_terms // 10

    def _candidates(self, rng: np.random.Generator) -> Iterator[tuple[Floats, Floats]]:
        """Coefficients in x, and their direction among the fresh vectors. Multiples are left out."""
        space, uncentring = self.space, self.frame.uncentring
        basis = np.hstack([space.multiples, space.fresh])
        metric = triangular(self.pencil.slopes @ basis)
        rounding = 16 * EPSILON * np.abs(uncentring).sum(axis=1) / np.median(np.abs(np.diag(metric)))
        errors = (uncentring @ space.errors).T + rounding * rng.standard_normal(space.errors.T.shape)
        for row, coordinates in sparse_rows((uncentring @ basis).T, errors, metric, rng):
            direction = coordinates[space.multiples.shape[1] :]
            if np.linalg.norm(direction) > space.tolerance and row.any():
                yield row, direction

    def _add_by_elimination(self, rng: np.random.Generator) -> None:
        space, exponents = self.space, self.frame.exponents
        basis, n_variables = np.hstack([space.multiples, space.fresh]), exponents.shape[1]
        if n_variables < 8 or basis.size * basis.shape[1] > _MAX_ELIMINATION:
            return
        fewest, misses = 0, 0
        while not self._complete and misses < 5:
            eliminator = Eliminator(basis, space.fresh @ self._missing, exponents, 2 * space.tolerance)
            n_used, vector = eliminator.search(fewest, rng)
            if n_used <= n_variables / 2 and self._generates(self._fitted(self.frame.uncentring @ vector)):
                fewest, misses = min(fewest or n_used, n_used), 0
            else:
                misses += 1

    def _extras(self, rows: list[Floats], max_terms: int) -> list[Fit]:
        supports = [set(self.frame.positions(fit.polynomial)) for fit in self._accepted]
        extras: list[Polynomial] = []
        for row in rows[: 3 * _MAX_EFFORT]:
            if any(support <= set(np.flatnonzero(row)) for support in supports):
                continue
            relation = self._fitted(row)
            if (
                not relation
                or relation.n_terms > max_terms
                or set(self.frame.positions(relation)) in supports
            ):
                continue
            supports.append(set(self.frame.positions(relation)))
            if np.linalg.norm(self._direction(relation)) > self.space.tolerance:
                extras.append(relation)
            if len(extras) > FEW:
                return []
        return [fit for relation in extras for fit in islice(self.confirm(relation), 1)]

    def _fitted(self, row: Floats) -> Polynomial | None:
        """The relation on these monomials, without negligible terms, if there is one."""
        polynomial = self.frame.polynomial(row)
        pencil = self.pencil.times(self.frame.centring[:, self.frame.positions(polynomial)])
        # The frame's weights are not the best for any one relation, which costs some precision.
        fit = Fit(polynomial, pencil, max(self.n_points / 3, polynomial.n_terms + 1))
        level = 2 * max(self.space.level, pencil.rounding(polynomial.coefficients))
        fit = fit.polished(level)
        if polynomial.degree and fit.distance <= 2 * level:
            return (fit.pruned() if polynomial.n_terms <= _QUICK_TERMS else fit).polynomial
        return None

    def _generates(self, relation: Polynomial | None) -> bool:
        """Accept the relation if it holds and adds to what is spanned."""
        if relation is None or not self._is_new(self._direction(relation), relation.n_terms):
            return False
        for fit in self.confirm(relation):
            if self._is_new(direction := self._direction(fit.polynomial), fit.polynomial.n_terms):
                self._directions = np.c_[self._directions, direction]
                self._accepted.append(fit)
                return True
        return False

    def _direction(self, relation: Polynomial) -> Floats:
        return self.space.fresh.T @ self.frame.vector(relation)

    def _is_new(self, direction: Floats, n_terms: int) -> bool:
        if self._complete:
            return False
        # Long relations have larger errors, which a nearly dependent set of them would magnify.
        least = self.space.tolerance if n_terms <= 2 * _QUICK_TERMS else min(10 * self.space.tolerance, 0.3)
        weakest = np.linalg.svd(np.c_[self._directions, direction], compute_uv=False)[-1]
        return bool(weakest > self.space.tolerance / 3 and np.linalg.norm(direction @ self._missing) > least)

    @property
    def _missing(self) -> Floats:
        """Orthonormal columns for the fresh directions that are not spanned yet."""
        return np.linalg.qr(self._directions, mode="complete")[0][:, len(self._accepted) :]

    @property
    def _complete(self) -> bool:
        return len(self._accepted) == self.space.fresh.shape[1]
