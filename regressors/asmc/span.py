"""The linear span of known relations and their multiples by monomials.

Row-reducing it on a random order of the monomials does two jobs. No member of the span avoids all pivots,
so a search without the pivots can only find something new. And each reduced row is a relation from which no
term can be removed, so repeated reductions bring out the sparse members.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from harness import live
from harness.algebra.polynomial import Polynomial
from harness.arrays import Floats, Integers, Mask
from harness.numerics.echelon import pivots
from harness.numerics.multiples import multiples

from .findings import Findings

_MAX_BLOCK = 1500


class Block(NamedTuple):
    """Monomials that the multiples link to each other and to no others."""

    columns: Integers
    multiples: Floats
    """Orthonormal rows that span the multiples of the relations below the top degree."""
    fresh: Floats
    """Orthonormal rows that the relations of the top degree add."""


class Span:
    def __init__(self, relations: Sequence[Polynomial], basis: Integers, findings: Findings) -> None:
        # Smaller coefficients count as zero. The power leaves most room where the noise is least.
        self.tolerance = float(np.clip(findings.noise**0.7, 1e-9, 0.015))
        self.blocks: list[Block] = []
        self._fixed_pivots = np.zeros(len(basis), bool)
        self._lone = sparse.csr_array((0, len(basis)))
        if not relations:
            return
        found = multiples(
            [each.standardised(0 * findings.table.sizes, findings.table.sizes) for each in relations], basis
        )
        rows = sparse.csr_array((found.values, (found.rows, found.columns)), (len(found.owners), len(basis)))
        is_fresh = np.bincount(found.owners)[found.owners] == 1
        leading = found.columns[np.unique(found.rows, return_index=True)[1]]
        labels = connected_components(abs(rows).T @ abs(rows), directed=False)[1]
        owners = labels[leading]
        n_rows, n_columns = np.bincount(owners, minlength=labels.max() + 1), np.bincount(labels)
        # A lone multiple needs no reduction. A huge block takes too long, so leading terms serve there.
        reduced = (n_rows > 1) & (n_columns <= _MAX_BLOCK)
        reduced[owners[is_fresh]] = True
        is_lone = n_rows[owners] == 1
        self._fixed_pivots[leading[~reduced[owners] & ~is_lone]] = True
        self._lone = rows[np.flatnonzero(~reduced[owners] & is_lone)]
        for label in np.flatnonzero(reduced):
            columns, members = np.flatnonzero(labels == label), np.flatnonzero(owners == label)
            dense = rows[members][:, columns].toarray()
            lower = self._orthonormal(dense[~is_fresh[members]])
            fresh = self._orthonormal(_beyond(dense[is_fresh[members]], lower))
            self.blocks.append(Block(columns, lower, fresh))

    @property
    def rank(self) -> int:
        return (
            int(self._fixed_pivots.sum())
            + self._lone.shape[0]
            + sum(len(b.multiples) + len(b.fresh) for b in self.blocks)
        )

    def pivots(self, rng: np.random.Generator) -> Mask:
        banned = self._fixed_pivots.copy()
        bounds = self._lone.indptr
        banned[self._lone.indices[rng.integers(bounds[:-1], bounds[1:])]] = True
        for block in self.blocks:
            chosen, _ = self._reduce(block, rng)
            banned[block.columns[chosen]] = True
        return banned

    def sparse_members(self, rng: np.random.Generator, max_terms: int) -> Iterator[Integers]:
        """The monomials of sparse members that no multiples of lower relations add up to.

        These are all that turn up where they are few, and otherwise the sparsest that span the rest.
        """
        for block in self.blocks:
            if not len(block.fresh):
                continue
            circuits = self._circuits(block, rng, max_terms)
            spanned = block.multiples
            needed = []
            for circuit in circuits:
                added = self._orthonormal(_beyond(circuit[None], spanned))
                spanned = np.vstack([spanned, added])
                needed += [circuit] * len(added)
            longest = max((np.count_nonzero(circuit) for circuit in needed), default=0)
            as_short = [circuit for circuit in circuits if np.count_nonzero(circuit) <= longest]
            few = len(needed) + 4
            for circuit in next(chosen for chosen in (circuits, as_short, needed) if len(chosen) <= few):
                yield block.columns[circuit != 0]

    def _circuits(self, block: Block, rng: np.random.Generator, max_terms: int) -> list[Floats]:
        """The distinct short rows of many reductions, the shortest first."""
        circuits: dict[bytes, Floats] = {}
        rank = len(block.multiples) + len(block.fresh)
        n_rounds = 1 if rank == 1 else int(np.clip(2e7 / (rank**2 * len(block.columns)), 4, 120))
        for _ in range(n_rounds):
            rows = self._reduce(block, rng)[1]
            rows /= np.linalg.norm(rows, axis=1, keepdims=True)
            is_new = np.linalg.norm(rows @ block.fresh.T, axis=1) > 3 * self.tolerance
            rows[np.abs(rows) < self.tolerance] = 0.0
            for row in rows[is_new & (np.count_nonzero(rows, axis=1) <= max_terms)]:
                circuits.setdefault((row != 0).tobytes(), row)
        return sorted(circuits.values(), key=np.count_nonzero)

    def _reduce(self, block: Block, rng: np.random.Generator) -> tuple[Integers, Floats]:
        # Weights within this range shuffle the order, but never favour a column that is only noise.
        weakest = float(np.clip(30 * self.tolerance, 1e-3, 0.3))
        rows = np.vstack([block.multiples, block.fresh])
        chosen = pivots(rows, weakest ** rng.random(rows.shape[1]))
        return chosen, np.linalg.solve(rows[:, chosen], rows).astype(np.float64)

    def _orthonormal(self, rows: Floats) -> Floats:
        _, strengths, axes = np.linalg.svd(rows, full_matrices=False)
        return axes[strengths > 3 * self.tolerance]


def irredundant(relations: Sequence[Polynomial], findings: Findings) -> list[Polynomial]:
    """Without the sums of multiples of relations of lower degree."""
    kept: list[Polynomial] = []
    for degree, group in groupby(sorted(relations, key=attrgetter("degree")), attrgetter("degree")):
        # Relations in columns that were set aside have no part in the others.
        lower = [relation for relation in kept if not relation.exponents[:, ~findings.free].any()]
        for relation in group:
            if degree > 1 and _may_follow(relation, lower):
                basis = findings.basis(degree)
                if Span([*lower, relation], basis, findings).rank == Span(lower, basis, findings).rank:
                    continue
            kept.append(relation)
    return kept


def _may_follow(relation: Polynomial, lower: Sequence[Polynomial]) -> bool:
    """A quick necessary test: each of its terms is a multiple of one of theirs."""
    if not lower:
        return False
    terms = np.vstack([each.exponents for each in lower])
    return all((term >= terms).all(axis=1).any() for term in relation.exponents)


def sparse_generators(
    known: Sequence[Polynomial], findings: Findings, rng: np.random.Generator
) -> list[Polynomial]:
    """The short relations that `known` imply, without those that follow from relations of lower degree."""
    short = {
        relation.exponents.tobytes(): relation for relation in known if relation.n_terms <= findings.max_terms
    }
    generators = []
    for degree in sorted({relation.degree for relation in known}):
        basis = findings.basis(degree)
        lower = [relation for relation in known if relation.degree < degree]
        span = Span([relation for relation in known if relation.degree <= degree], basis, findings)
        chosen = []
        for terms in span.sparse_members(rng, findings.max_terms):
            relation = short.get(Polynomial(basis[terms], np.ones(len(terms))).exponents.tobytes())
            if relation is None and (relation := findings.examine(basis[terms], findings.fit_rows)):
                live.found([relation])
            if relation:
                chosen.append(relation)
        # Noise can spoil the reduction, but never loses a relation that the search has confirmed.
        rank = Span(lower + chosen, basis, findings).rank
        for relation in sorted(short.values(), key=lambda relation: relation.n_terms):
            if rank < span.rank and relation.degree == degree:
                wider = Span([*lower, *chosen, relation], basis, findings).rank
                chosen += [relation] * (wider > rank)
                rank = max(rank, wider)
        generators += chosen
    return generators


def _beyond(rows: Floats, orthonormal: Floats) -> Floats:
    return rows - rows @ orthonormal.T @ orthonormal
