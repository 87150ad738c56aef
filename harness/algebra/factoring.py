"""The irreducible factors of an exact polynomial."""

import sympy

from .polynomial import Polynomial

# Factoring over square roots takes SymPy seconds beyond this.
_MAX_TERMS_WITH_ROOTS = 12


def factors(polynomial: Polynomial) -> list[Polynomial]:
    """The distinct factors over the field of its coefficients. An inexact polynomial is its only factor."""
    radicands = {surd.radicand for surd in polynomial.surds} - {1}
    if (
        not polynomial.exact
        or polynomial.degree < 2
        or (radicands and polynomial.n_terms > _MAX_TERMS_WITH_ROOTS)
    ):
        return [polynomial]
    field = {"extension": [sympy.sqrt(radicand) for radicand in sorted(radicands)]} if radicands else {}
    _, found = sympy.factor_list(polynomial.to_sympy(), **field)
    return [Polynomial.from_sympy(factor, polynomial.variables) for factor, _ in found if factor.free_symbols]
