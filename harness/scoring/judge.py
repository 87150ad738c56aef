"""Cleans and scores whatever a regressor returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from numbers import Number
from typing import Any

import numpy as np

from ..algebra.polynomial import MAX_DEGREE, Polynomial, default_names
from ..contracts import Cloud
from ..errors import InputError
from ..points import read_points
from ..vanishing.canonical import Canonicaliser, reading_order
from ..vanishing.ideal import ideal_recall, jacobian_rank, vanishing_dimension
from .validity import Validator


@dataclass(frozen=True)
class Finding:
    """A polynomial in canonical form that vanishes on unseen points."""

    polynomial: Polynomial
    residual: float
    """Its typical distance from those points, in units of each column's spread."""
    hits: tuple[str, ...]
    outliers: float = 0.0
    """The share of the given points that it does not describe."""


@dataclass(frozen=True)
class Rejection:
    text: str
    reason: str


@dataclass(frozen=True)
class Assessment:
    findings: list[Finding]
    rejections: list[Rejection]
    metrics: dict[str, float]

    @property
    def polynomials(self) -> list[Polynomial]:
        return [finding.polynomial for finding in self.findings]


class Judge:
    """`Judge(cloud).assess(regressor.fit(cloud.points))` gives the scores that the command line prints."""

    def __init__(self, cloud: Cloud) -> None:
        self.cloud = cloud
        values, self._variables = read_points(cloud.points, min_points=1)
        self._canonicaliser = Canonicaliser(values)
        self._validator = Validator(cloud, self._canonicaliser.evidence)
        # Repeats mostly return the same polynomials.
        self._examine = cache(self._examine_polynomial)
        self._ideal_scores = cache(self._score_ideal)

    def assess(self, items: Iterable[Any]) -> Assessment:
        """Score `Polynomial`s, SymPy expressions or formulas. Anything else is rejected, with a reason."""
        verdicts = [self.examine(item) for item in items]
        findings = self.distinct(verdict for verdict in verdicts if isinstance(verdict, Finding))
        rejections = list(dict.fromkeys(verdict for verdict in verdicts if isinstance(verdict, Rejection)))
        metrics: dict[str, float] = {"n_found": len(findings), "n_rejected": len(rejections)}
        if verdicts:
            metrics["precision"] = len(findings) / (len(findings) + len(rejections))
        elif self.cloud.dimension == len(self._variables):
            metrics["precision"] = 1.0
        hit = {name for finding in findings for name in finding.hits}
        if self.cloud.targets:
            metrics["hit_rate"] = len(hit) / len(self.cloud.targets)
            metrics |= {f"hit_rate/{name}": float(name in hit) for name in self.cloud.targets}
        return Assessment(findings, rejections, metrics | self._ideal_scores(tuple(findings)))

    def examine(self, item: Any) -> Finding | Rejection:
        try:
            polynomial = as_polynomial(item, self._variables)
        except InputError as error:
            return Rejection(str(item)[:200], str(error))
        return self._examine(polynomial)

    def distinct(self, findings: Iterable[Finding]) -> list[Finding]:
        """The best of each group of equal findings: hits in the targets' order, then the simplest."""
        kept: list[Finding] = []
        for finding in sorted(dict.fromkeys(findings), key=lambda f: (not f.polynomial.exact, f.residual)):
            if not any(self.same(finding, other) for other in kept):
                kept.append(finding)
        places = {name: place for place, name in enumerate(self.cloud.targets)}
        return sorted(
            kept, key=lambda f: (places[f.hits[0]] if f.hits else len(places), reading_order(f.polynomial))
        )

    def same(self, first: Finding, second: Finding) -> bool:
        if first.hits or second.hits:
            return first.hits == second.hits
        return self._canonicaliser.same(first.polynomial, second.polynomial)

    def _examine_polynomial(self, polynomial: Polynomial) -> Finding | Rejection:
        if polynomial.degree == 0:
            return Rejection(str(polynomial), "a constant" if polynomial.n_terms else "zero")
        with np.errstate(all="ignore"):
            numeric, exact = self._canonicaliser.forms(polynomial)
            if exact is not None and self._validator.is_exactly_valid(exact):
                cleaned = exact
            elif self._validator.is_valid(numeric):
                cleaned = numeric
            else:
                return Rejection(str(numeric), "does not vanish on held-out points")
        outliers = self._validator.seen.outlier_share(cleaned)
        return Finding(cleaned, self._validator.residual(cleaned), self._hits(cleaned), outliers)

    def _hits(self, polynomial: Polynomial) -> tuple[str, ...]:
        """The targets that it equals. With noise several may be within tolerance: only the nearest counts."""
        angles = {
            name: self._canonicaliser.angle(polynomial, each) for name, each in self.cloud.targets.items()
        }
        nearest = [name for name, angle in angles.items() if angle <= min(angles.values()) + 1e-7]
        return tuple(
            name for name in nearest if self._canonicaliser.near(polynomial, self.cloud.targets[name])
        )

    def _score_ideal(self, findings: tuple[Finding, ...]) -> dict[str, float]:
        cloud, unseen = self.cloud, self._validator.unseen
        # A hit stands for its target, whose coefficients carry no noise.
        found = [cloud.targets[f.hits[0]] if f.hits else f.polynomial for f in findings]
        scores = {}
        if cloud.targets:
            scores["ideal_recall"] = ideal_recall(
                found, list(cloud.targets.values()), unseen, self._true_dimension
            )
        elif cloud.dimension == len(self._variables):
            scores["ideal_recall"] = 1.0
        if cloud.dimension is not None:
            scores["cuts_out"] = float(jacobian_rank(found, unseen) == len(self._variables) - cloud.dimension)
        return {name: score for name, score in scores.items() if np.isfinite(score)}

    @cached_property
    def _true_dimension(self) -> int:
        degree = max(target.degree for target in self.cloud.targets.values())
        return vanishing_dimension(self._validator.unseen, degree) if self.cloud.clean else 0


def as_polynomial(item: Any, variables: Sequence[str]) -> Polynomial:
    """Read one returned item in the cloud's variables, or say why it is not a polynomial in them."""
    if isinstance(item, Number) and not hasattr(item, "free_symbols"):
        raise InputError("a number, not a polynomial")
    if isinstance(item, str):
        item = Polynomial.parse(item, variables)
    elif getattr(item, "is_Equality", False):
        item = Polynomial.from_sympy(item.lhs - item.rhs, variables)
    elif hasattr(item, "as_poly") and not getattr(item, "is_Matrix", False):
        item = Polynomial.from_sympy(item, variables)
    if not isinstance(item, Polynomial):
        raise InputError(f"a {type(item).__name__}, not a Polynomial or a SymPy expression")
    if not np.isfinite(item.coefficients).all():
        raise InputError("a coefficient is NaN or infinite")
    if item.degree > MAX_DEGREE:
        raise InputError(f"its degree is above {MAX_DEGREE}")
    if set(item.variables) <= set(variables):
        return item.in_variables(variables)
    if item.variables == default_names(len(variables)):
        return Polynomial(item.exponents, item.surds or item.coefficients, variables)
    raise InputError(f"its variables are {', '.join(item.variables)}, not {', '.join(variables)}")
