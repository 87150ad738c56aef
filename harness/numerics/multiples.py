"""The span of polynomials times monomials, which is their ideal up to a degree.

Coefficients are compared as they stand, so the variables should be of order one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..algebra import monomials
from ..algebra.polynomial import Polynomial
from ..arrays import Floats, Integers, Mask

MAX_TERMS = 3000
_MAX_OPERATIONS = 4e9
# A combination of relations counts where it is this many times its error, and matches within half as many.
_ERRORS = 6


class Multiples(NamedTuple):
    """The entries of a sparse matrix with a unit row for each multiple. Leading terms come first."""

    rows: Integers
    columns: Integers
    values: Floats
    owners: Integers
    """The relation of each row."""

    def dense(self, n_columns: int) -> Floats:
        """Its first rows, as many as can be factorised in a second or two."""
        matrix = np.zeros((min(len(self.owners), int(np.sqrt(_MAX_OPERATIONS / n_columns))), n_columns))
        kept = self.rows < len(matrix)
        matrix[self.rows[kept], self.columns[kept]] = self.values[kept]
        return matrix


def multiples(relations: Sequence[Polynomial], basis: Integers) -> Multiples:
    """All those whose monomials are in `basis`, the relations themselves first."""
    parts = [(np.zeros(0, np.int64),) * 2 + (np.zeros(0),) + (np.zeros(0, np.int64),) * 2]
    n_rows = 0
    for owner, relation in enumerate(relations):
        shifts = basis[(basis >= relation.exponents[0]).all(axis=1)] - relation.exponents[0]
        columns = monomials.positions(basis, shifts[:, None] + relation.exponents)
        inside = (columns >= 0).all(axis=1)
        rows = n_rows + np.arange(inside.sum())
        values = np.tile(relation.normalised().coefficients, len(rows))
        owners = np.full(len(rows), owner)
        parts.append(
            (
                rows.repeat(relation.n_terms),
                columns[inside].ravel(),
                values,
                owners,
                shifts[inside].sum(axis=1),
            )
        )
        n_rows += len(rows)
    rows, columns, values, owners, degrees = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(degrees, kind="stable")
    return Multiples(np.argsort(order)[rows], columns, values, owners[order])


def linked_terms(
    relations: Sequence[Polynomial], seeds: Integers, degree: int, limit: int = MAX_TERMS
) -> Integers:
    """`seeds`, and the monomials that chains of multiples up to `degree` join to them, while they are few."""
    terms = frontier = monomials.distinct(seeds)
    while len(frontier) and len(terms) <= limit:
        products = [terms]
        for relation in relations:
            room = frontier.sum(axis=1)[:, None] - relation.exponents.sum(axis=1) <= degree - relation.degree
            ours, theirs = np.nonzero(room)
            shifts = frontier[ours] - relation.exponents[theirs]
            shifts = monomials.distinct(shifts[(shifts >= 0).all(axis=1)])
            products.append((shifts[:, None] + relation.exponents).reshape(-1, terms.shape[1]))
        wider = monomials.distinct(np.vstack(products))
        if len(wider) > limit:
            break
        terms, frontier = wider, wider[len(terms) :]
    return terms


def coefficient_rows(polynomials: Sequence[Polynomial], terms: Integers) -> Floats:
    """Each as a unit vector over `terms`, which must hold its monomials."""
    rows = np.zeros((len(polynomials), len(terms)))
    owners = np.repeat(np.arange(len(polynomials)), [each.n_terms for each in polynomials])
    columns = monomials.positions(terms, all_terms(polynomials))
    rows[owners, columns] = np.concatenate([each.normalised().coefficients for each in polynomials])
    return rows


def all_terms(polynomials: Sequence[Polynomial]) -> Integers:
    return np.vstack([each.exponents for each in polynomials])


class Member(NamedTuple):
    polynomial: Polynomial
    error: float
    """The angle by which its coefficients may be off."""


class Span:
    """What multiples of `members` reach on the monomials `terms`. Their errors add no direction to it."""

    def __init__(self, members: Sequence[Member], terms: Integers) -> None:
        self.terms = terms
        found = multiples([member.polynomial for member in members], terms)
        matrix, errors = found.dense(len(terms)), np.array([member.error for member in members])
        _, strengths, axes = np.linalg.svd(
            matrix / errors[found.owners[: len(matrix)], None], full_matrices=False
        )
        self.axes, self._strengths = axes[strengths > _ERRORS], strengths[strengths > _ERRORS]

    @classmethod
    def around(
        cls, members: Sequence[Member], seeds: Integers, degree: int, limit: int = MAX_TERMS
    ) -> "Span":
        return cls(members, linked_terms([member.polynomial for member in members], seeds, degree, limit))

    def holds(self, members: Sequence[Member], slack: float = 1.0) -> Mask:
        """Whether each is in it, within the errors of both."""
        missed, allowed = self._split(coefficient_rows([each.polynomial for each in members], self.terms))
        own = _ERRORS / 2 * np.array([each.error for each in members])
        return np.linalg.norm(missed, axis=1) <= slack * np.hypot(np.linalg.norm(allowed, axis=1), own)

    def n_shared(self, rows: Floats, terms: Integers) -> int:
        """The dimension that it shares with the span of independent `rows` over some of its monomials."""
        placed = np.zeros((len(rows), len(self.terms)))
        placed[:, monomials.positions(self.terms, terms)] = rows
        frame = np.linalg.qr(np.hstack(self._split(placed)).T)[0]
        return int((np.linalg.svd(frame[: len(self.terms)], compute_uv=False) < np.sqrt(0.5)).sum())

    def _split(self, rows: Floats) -> tuple[Floats, Floats]:
        """The part of each row outside the span, and the error of the combination that gives the rest."""
        along = rows @ self.axes.T
        return rows - along @ self.axes, _ERRORS / 2 * along / self._strengths


def _are_independent(lower: Sequence[Member], members: Sequence[Member], limit: int) -> bool:
    """Whether each of these, all of one degree, adds a direction to the multiples of lower ones."""
    seeds = all_terms([member.polynomial for member in members])
    terms = linked_terms([each.polynomial for each in lower], seeds, members[0].polynomial.degree, limit)
    known = len(Span(lower, terms).axes) if lower else 0
    return len(Span([*lower, *members], terms).axes) == known + len(members)


def irredundant(members: Sequence[Member], extra_degree: int = 0, limit: int = MAX_TERMS) -> list[int]:
    """The positions of those that earlier ones do not imply. Their degrees must not fall.

    Multiples go `extra_degree` beyond the degree of what they are to imply, since leading terms may cancel.
    """
    kept: list[int] = []
    for degree in dict.fromkeys(member.polynomial.degree for member in members):
        pending = [index for index, member in enumerate(members) if member.polynomial.degree == degree]
        if not extra_degree and _are_independent(
            [members[i] for i in kept], [members[i] for i in pending], limit
        ):
            kept, pending = kept + pending, []
        while pending:
            if kept:
                seeds = all_terms([members[index].polynomial for index in pending])
                span = Span.around([members[index] for index in kept], seeds, degree + extra_degree, limit)
                # One that is too near the span to add a direction to it would not help to imply others.
                held = span.holds([members[index] for index in pending], slack=2)
                pending = [index for index, is_held in zip(pending, held, strict=True) if not is_held]
            kept += pending[:1]
            pending = pending[1:]
    return kept
