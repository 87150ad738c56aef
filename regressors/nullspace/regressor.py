"""The `Nullspace` regressor: its settings, and which rows it looks at."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from harness.algebra import monomials
from harness.algebra.polynomial import Polynomial, reading_order
from harness.arrays import Floats
from harness.errors import InputError, require_integer
from harness.numerics.distance import signed_distances, spread
from harness.numerics.outliers import outlier_distance
from harness.numerics.rows import split
from harness.points import MIN_POINTS, highest_safe_degree, read_points, require_safe_degree
from harness.vanishing.canonical import tidy
from harness.vanishing.evidence import Evidence

from .parsimony import is_doubtful, one_per_hypersurface, prefer_exact, without_blurred
from .search import ROWS_A_MONOMIAL, Search

MAX_MONOMIALS = 3500
_QUICK_MONOMIALS = 1000
_SECOND_LOOK_MONOMIALS = 250
_NOISY_ROWS = 8000
_CHUNK = 50_000


class Nullspace:
    """Returns the sparsest, lowest-degree relations, and always enough to generate all up to `max_degree`.

    `max_degree=None` goes to degree 6 in up to three variables, and otherwise to 4 or as far as 1,000
    monomials reach. Every irreducible relation of at most `max_terms` terms is returned where those are few.
    """

    def __init__(self, max_degree: int | None = None, max_terms: int = 6, seed: int = 0) -> None:
        self.max_degree = None if max_degree is None else require_integer("max_degree", max_degree, 1, 20)
        self.max_terms = require_integer("max_terms", max_terms, 1)
        self.seed = require_integer("seed", seed, 0)

    def fit(self, points: Any) -> list[Polynomial]:
        values, variables = read_points(points)
        max_degree = self.max_degree or min(_default_degree(len(variables)), highest_safe_degree(values) or 1)
        require_safe_degree(values, variables, max_degree)
        monomials.require_basis_within(len(variables), max_degree, MAX_MONOMIALS)
        rng = np.random.default_rng(self.seed)
        n_rows = max(_NOISY_ROWS, ROWS_A_MONOMIAL * monomials.count(len(variables), max_degree))
        rows, check = split(values, rng, n_rows)
        if len(check) < 3:
            raise InputError(
                f"too few points: only {len(rows) + len(check)} are distinct, and {MIN_POINTS} are needed"
            )
        relations = self._relations(rows, check, variables, max_degree, rng)
        if len(values) > len(rows) + len(check) and len(strays := _rare_component(relations, values, check)):
            sample = np.vstack([rows[: 8 * len(strays)], strays])
            relations = self._relations(*split(sample, rng), variables, max_degree, rng)
        return sorted(relations, key=reading_order)

    def _relations(
        self, rows: Floats, check: Floats, variables: Sequence[str], max_degree: int, rng: np.random.Generator
    ) -> list[Polynomial]:
        search = Search(rows, check, variables, rng)
        relations, evidence = search.run(max_degree, self.max_terms), search.evidence[-1]
        may_be_outdone = any(is_doubtful(each, evidence) and each.degree < max_degree for each in relations)
        if may_be_outdone and monomials.count(len(variables), max_degree) <= _SECOND_LOOK_MONOMIALS:
            exact = Search(rows, check, variables, rng, exact_only=True).run(max_degree, self.max_terms)
            relations = prefer_exact(relations, tidy(exact, rows), evidence)
        return one_per_hypersurface(without_blurred(relations, evidence), evidence)


def _default_degree(n_variables: int) -> int:
    if n_variables <= 3:
        return 6
    quick = [degree for degree in (3, 4) if monomials.count(n_variables, degree) <= _QUICK_MONOMIALS]
    return max(quick, default=2 if monomials.count(n_variables, 2) <= MAX_MONOMIALS else 1)


def _rare_component(relations: Sequence[Polynomial], values: Floats, check: Floats) -> Floats:
    """Rows off the relations that are too rare to have shown in the sample, if they are not scattered."""
    units = spread(check)
    for relation in relations[:8]:
        reach = outlier_distance(np.abs(signed_distances(relation, check, units)))
        chunks = (values[start : start + _CHUNK] for start in range(0, len(values), _CHUNK))
        strays = np.vstack([rows[np.abs(signed_distances(relation, rows, units)) > reach] for rows in chunks])
        if 30 <= len(strays) <= 0.05 * len(values):
            strays = np.unique(strays, axis=0)[:: -(-len(strays) // 200)]
            if not Evidence(np.vstack([check[: 9 * len(strays)], strays]), units).vanishes(relation):
                return strays
    return values[:0]
