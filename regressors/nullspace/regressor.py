"""The `Nullspace` regressor: its settings, and the order of its searches."""

from typing import Any

import numpy as np
import pandas as pd

from harness import live
from harness.algebra import monomials
from harness.algebra.polynomial import Polynomial, reading_order
from harness.arrays import Floats, Integers
from harness.errors import InputError, require_integer
from harness.numerics.distance import signed_distances, thin
from harness.numerics.multiples import Member, irredundant
from harness.numerics.outliers import outlier_distance
from harness.points import MIN_POINTS, highest_safe_degree, read_points, require_safe_degree
from harness.vanishing import Evidence, Verdict
from harness.vanishing.verdict import FEW_STRAYS, PARTIAL

from .found import Found
from .search import Search

MAX_MONOMIALS = 3500
_QUICK_MONOMIALS = 1000
_SAMPLE, _CHUNK = 400, 50_000


class Nullspace:
    """Returns the sparsest, lowest-degree relations, and always enough to generate all up to `max_degree`.

    `max_degree=None` goes to degree 6 in up to three variables, and otherwise to 4 or as far as 1,000
    monomials reach. Every irreducible relation of at most `max_terms` terms is returned where those are few.
    After a fit, `candidates` holds the polynomials that merely fit, each with the reason.
    """

    def __init__(self, max_degree: int | None = None, max_terms: int = 6, seed: int = 0) -> None:
        self.max_degree = None if max_degree is None else require_integer("max_degree", max_degree, 1, 20)
        self.max_terms = require_integer("max_terms", max_terms, 1)
        self.seed = require_integer("seed", seed, 0)
        self.candidates: list[tuple[Polynomial, str]] = []

    def fit(self, points: Any) -> list[Polynomial]:
        values, variables = read_points(points)
        max_degree = self.max_degree or min(_default_degree(len(variables)), highest_safe_degree(values) or 1)
        require_safe_degree(values, variables, max_degree)
        monomials.require_basis_within(len(variables), max_degree, MAX_MONOMIALS)
        evidence = Evidence(points)
        if len(evidence.table) < MIN_POINTS:
            raise InputError(
                f"too few points: only {len(evidence.table)} are distinct, and {MIN_POINTS} are needed"
            )
        relations = self._relations(evidence, max_degree)
        if len(values) > _SAMPLE and len(strays := _rare_strays(relations, values, evidence)):
            sample = np.vstack([thin(values, 8 * len(strays)), values[strays]])
            evidence = Evidence(pd.DataFrame(sample, columns=list(variables)))
            if any(each.doubt == PARTIAL for relation in relations for each in evidence.weigh(relation)[-1:]):
                relations = self._relations(evidence, max_degree)
        live.candidates(self.candidates)
        return sorted(relations, key=reading_order)

    def _relations(self, evidence: Evidence, max_degree: int) -> list[Polynomial]:
        constants = evidence.constants
        live.found(constants)
        found = self._search(evidence, max_degree, max_wild=1.0)
        if any(each.fit.wild > FEW_STRAYS for each in found.generators):
            # What was set aside as outliers may be another branch of the variety.
            found.verdicts += self._search(evidence, max_degree, FEW_STRAYS).verdicts
        relations, self.candidates = evidence.conclude(found.verdicts)
        relations = [each for each in relations if each.polynomial.degree <= max_degree]
        extras = [each for each in relations if each in found.extras]
        relations = _generators([each for each in relations if each not in extras]) + extras
        return constants + [evidence.final(each).polynomial for each in relations]

    def _search(self, evidence: Evidence, max_degree: int, max_wild: float) -> Found:
        found = Found(evidence, self.max_terms, np.random.default_rng(self.seed), max_wild)
        reached = Search(found).run(max_degree)
        short = f", and up to degree {max_degree} with few terms (the rows allow no more)"
        live.searched(f"all polynomials up to degree {reached}{short * (reached < max_degree)}")
        return found


def _generators(verdicts: list[Verdict]) -> list[Verdict]:
    """Without those that simpler ones imply."""
    verdicts = sorted(verdicts, key=lambda each: reading_order(each.polynomial))
    members = [
        Member(
            each.polynomial.standardised(each.fit.shape.table.centre, each.fit.shape.table.units), each.error
        )
        for each in verdicts
    ]
    return [verdicts[index] for index in irredundant(members)]


def _default_degree(n_variables: int) -> int:
    if n_variables <= 3:
        return 6
    quick = [degree for degree in (3, 4) if monomials.count(n_variables, degree) <= _QUICK_MONOMIALS]
    return max(quick, default=2 if monomials.count(n_variables, 2) <= MAX_MONOMIALS else 1)


def _rare_strays(relations: list[Polynomial], values: Floats, evidence: Evidence) -> Integers:
    """Rows off a relation that are too rare to have shown in a sample, and many enough to have a shape."""
    units = evidence.table.units
    # A further branch has few equations in common with the first, so a few relations show it.
    for relation in relations[:3]:
        chunks = (values[start : start + _CHUNK] for start in range(0, len(values), _CHUNK))
        misses = np.abs(np.concatenate([signed_distances(relation, rows, units) for rows in chunks]))
        strays = np.flatnonzero(misses > outlier_distance(misses))
        if 30 <= len(strays) <= 0.05 * len(values):
            return strays[:: -(-len(strays) // 200)]
    return np.zeros(0, np.int64)
