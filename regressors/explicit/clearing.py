"""From `y = f(x)` to polynomials."""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy

from harness.algebra.clearing import cleared
from harness.algebra.polynomial import Polynomial
from harness.errors import InputError


def implicit_polynomials(
    formula: Any,
    inputs: Mapping[str, int],
    target: int,
    variables: Sequence[str],
    max_terms: int,
    max_degree: int,
) -> list[Polynomial]:
    """The irreducible polynomials in the target's column that `target = formula` implies.

    `inputs` gives the column of each symbol. The list is empty for a formula that is not algebraic,
    or whose polynomial is beyond the limits.
    """
    renamed = formula.xreplace(
        {each: sympy.Symbol(variables[inputs[each.name]]) for each in formula.free_symbols}
    )
    try:
        factors = cleared(sympy.Symbol(variables[target]) - renamed, variables, 4 * max_terms, factored=True)
    except InputError:
        return []
    return [
        each
        for each in factors
        if each.used[target] and each.n_terms <= max_terms and each.degree <= max_degree
    ]
