"""Dividing out factors that are not needed for a polynomial to vanish.

Coefficients may be floats, so the points find the factor: a relation of lower degree, on monomials that
divide the polynomial's own, of which the polynomial turns out to be a multiple.
"""

from collections.abc import Iterator

import numpy as np

from ..algebra import monomials
from ..algebra.polynomial import Polynomial
from ..arrays import Floats, Integers
from ..numerics.distance import thin
from ..numerics.fitting import inlier_weights
from ..numerics.pencil import Pencil
from .evidence import ROUNDING_LEVEL, Evidence

_MAX_MONOMIALS = 400


def vanishing_factors(polynomial: Polynomial, evidence: Evidence) -> Iterator[Polynomial]:
    """Yield proper factors that may vanish too, those of lowest degree first."""
    if polynomial.degree < 2:
        return
    divisors = _proper_divisors(polynomial)
    if divisors is not None and len(divisors) < len(evidence.points):
        yield from _fitted_factors(polynomial, divisors, evidence)
    common = polynomial.exponents.min(axis=0)
    for shift in [common, *np.diag(common)[common > 0]] if common.any() else []:
        yield Polynomial(polynomial.exponents - shift, polynomial.coefficients, polynomial.variables)


def _fitted_factors(polynomial: Polynomial, divisors: Integers, evidence: Evidence) -> Iterator[Polynomial]:
    values, units = thin(evidence.points, max(500, 3 * len(divisors))), evidence.units
    distance = evidence.distance(polynomial)
    level = max(3 * distance, min(30 * distance, 1e-4), ROUNDING_LEVEL)
    pencil = Pencil.on(values, divisors, units, inlier_weights(polynomial, values, units))
    sizes = np.sqrt(np.mean(values**2, axis=0) + units**2)
    for degree in range(1, polynomial.degree):
        terms = divisors.sum(axis=1) <= degree
        spectrum = pencil.columns(terms).spectrum()
        relations = spectrum.vectors[:, spectrum.distances <= level]
        if relations.size:
            factor = _factor_among(
                polynomial, divisors[terms], relations, sizes, min(10 * level + 1e-7, 0.03)
            )
            if factor is not None:
                yield Polynomial(divisors[terms], factor, polynomial.variables)


def _factor_among(
    polynomial: Polynomial, exponents: Integers, relations: Floats, sizes: Floats, tolerance: float
) -> Floats | None:
    """Solve polynomial = (relations @ a) * cofactor."""
    used = polynomial.used
    degree = polynomial.degree - int(exponents.sum(axis=1).max())
    if monomials.count(used.sum(), degree) * len(exponents) * relations.shape[1] > 50_000:
        return None
    cofactor_terms = np.zeros((monomials.count(used.sum(), degree), len(used)), np.int64)
    cofactor_terms[:, used] = monomials.basis(used.sum(), degree)
    sums = exponents[:, None] + cofactor_terms
    terms = np.unique(np.vstack([sums.reshape(-1, len(used)), polynomial.exponents]), axis=0)
    weights = np.prod(sizes**terms, axis=1)
    products = np.zeros((len(terms), len(cofactor_terms), relations.shape[1]))
    products[monomials.positions(terms, sums), np.arange(len(cofactor_terms))] = relations[:, None]
    products *= weights[:, None, None] / np.prod(sizes**cofactor_terms, axis=1)[:, None]
    wanted = np.zeros(len(terms))
    wanted[monomials.positions(terms, polynomial.exponents)] = polynomial.coefficients
    wanted *= weights / np.linalg.norm(wanted * weights)

    def solve(matrix: Floats) -> tuple[Floats, float]:
        solution = np.linalg.lstsq(matrix, wanted, rcond=tolerance / 10)[0].astype(np.float64)
        return solution, float(np.linalg.norm(matrix @ solution - wanted))

    outer, misfit = solve(products.reshape(len(terms), -1))
    if misfit > tolerance:
        return None
    # Syzygies make that solution ambiguous, so its leading direction may lead to the wrong relation.
    directions = np.linalg.svd(outer.reshape(products.shape[1:]))[2]
    for mixture in [*directions[:4], *np.random.default_rng(0).standard_normal((4, len(directions)))]:
        for _ in range(12):
            mixture = mixture / np.linalg.norm(mixture)
            cofactor, misfit = solve(products @ mixture)
            if misfit <= tolerance:
                return relations @ mixture
            # A Gauss-Newton step in both factors at once, across the direction that only rescales.
            across = np.eye(len(mixture)) - np.outer(mixture, mixture)
            step, _ = solve(np.hstack([cofactor @ products @ across, products @ mixture]))
            mixture = mixture + across @ step[: len(mixture)]
    return None


def _proper_divisors(polynomial: Polynomial) -> Integers | None:
    """The monomials of lower degree that divide one of the terms, unless they are too many."""
    found = {tuple(exponent) for exponent in polynomial.exponents.tolist()}
    frontier = list(found)
    while frontier and len(found) <= _MAX_MONOMIALS + polynomial.n_terms:
        exponent = frontier.pop()
        for variable, power in enumerate(exponent):
            lowered = (*exponent[:variable], power - 1, *exponent[variable + 1 :])
            if power and lowered not in found:
                found.add(lowered)
                frontier.append(lowered)
    lower = sorted(
        (exponent for exponent in found if sum(exponent) < polynomial.degree), key=lambda e: (sum(e), e)
    )
    return None if frontier or len(lower) > _MAX_MONOMIALS else np.array(lower)
