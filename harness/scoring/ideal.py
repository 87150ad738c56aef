"""Scores of the ideal that the valid answers generate, however they were written."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..numerics.distance import jacobian_rank
from ..numerics.multiples import Member, Span, all_terms, irredundant
from .truth import ROUNDING, Comparison, Truth

_MAX_RAISED_TERMS = 800
# Projecting onto the ideal removes most of an answer's error. Were more than this left, nothing would count.
_MAX_ERROR = 0.03


class FoundIdeal:
    def __init__(self, valid: Sequence[Comparison], truth: Truth) -> None:
        self.truth = truth
        ordered = sorted(valid, key=_simplest_first)
        members = [Member(each.nearest, float(np.clip(each.angle, ROUNDING, _MAX_ERROR))) for each in ordered]
        order = sorted(range(len(members)), key=lambda index: members[index].polynomial.degree)
        kept = [order[index] for index in irredundant([members[index] for index in order])]
        self.members = [members[index] for index in kept]
        self.coefficient_error = max((ordered[index].angle for index in kept), default=np.nan)

    @property
    def recall(self) -> float:
        """The share of the true ideal, up to the targets' degree, that lies in it."""
        return self._reach[0] / len(self.truth.wanted.axes) if self.members else 0.0

    @cached_property
    def n_generators(self) -> int:
        """How many answers it takes. Its targets count first, so the choice of answers does not matter."""
        if not self.members:
            return 0
        targets = [Member(target, ROUNDING) for target in self.truth.targets.values()]
        implied = (
            [each for each, held in zip(targets, self._reach[1].holds(targets), strict=True) if held]
            if targets
            else []
        )
        members = sorted([*implied, *self.members], key=lambda member: member.polynomial.degree)
        return len(irredundant(members, 1, _MAX_RAISED_TERMS))

    @property
    def codimension(self) -> int:
        tolerance = min(10 * max((member.error for member in self.members), default=0) + 1e-8, 0.1)
        polynomials = [member.polynomial for member in self.members]
        return jacobian_rank(polynomials, self.truth.points, np.ones(len(self.truth.units)), tolerance)

    @cached_property
    def _reach(self) -> tuple[int, Span]:
        """Leading terms may cancel, so multiples go up to twice the degree, or as far as is quick."""
        wanted, polynomials = self.truth.wanted, [member.polynomial for member in self.members]
        seeds = np.vstack([wanted.terms, all_terms(polynomials)])
        degree = max(self.truth.degree, *(each.degree for each in polynomials))
        span = Span.around(self.members, seeds, degree)
        best = span.n_shared(wanted.axes, wanted.terms), span
        for raised in range(degree + 1, 2 * degree + 1):
            if best[0] == len(wanted.axes) or len(self.members) == 1:
                break
            lower, span = span, Span.around(self.members, span.terms, raised, _MAX_RAISED_TERMS)
            if len(span.terms) == len(lower.terms):
                break
            best = max(best, (span.n_shared(wanted.axes, wanted.terms), span), key=lambda reach: reach[0])
        return best


def _simplest_first(comparison: Comparison) -> tuple[object, ...]:
    given = comparison.given
    shape = np.round(given.coefficients * np.sign(given.coefficients[0]), 9).tolist()
    return not comparison.is_member, given.n_terms, (-given.exponents).tolist(), shape
