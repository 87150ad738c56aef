"""Solving exact relations for some variables in terms of the others, rationally where possible.

Each step removes one variable. The other relations are then factored, and the factor that the points lie on
is kept. A kind of step is allowed only once the search has failed with the kinds before it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import sympy

from ..algebra.fractions import Exact, Undecidable
from ..arrays import Floats
from .elimination import Partial, Sample, Step, linear_steps, projection_steps, radical_steps
from .family import Family

_MAX_STATES = 200
_MAX_CANDIDATES = 20

Steps = Callable[[Sample, Partial, list[Any]], Iterator[Step]]


def parametrise(
    relations: Sequence[Any], variables: Sequence[str], dimension: int, points: Floats, error: Floats
) -> Family | None:
    """The shortest family found that has this dimension, obeys the relations and passes through the points.

    `relations` are SymPy expressions. `error` is how far off the component a point may be, in each column.
    """
    kinds: list[Steps] = [linear_steps, projection_steps, radical_steps]
    for n_kinds in (1, 2, 3):
        sample = Sample(variables, points, error)
        exact = [sample.algebra.from_sympy(relation) for relation in relations]
        search = _search(sample, sample.start, exact, dimension, kinds[:n_kinds], set())
        with np.errstate(all="ignore"):
            found = list(islice(search, _MAX_CANDIDATES if n_kinds == 1 else 1))
        if found:
            return _named(sample, min(found, key=_complexity), variables)
    return None


def _search(
    sample: Sample,
    partial: Partial,
    relations: list[Exact],
    dimension: int,
    kinds: Sequence[Steps],
    visited: set[tuple[int, ...]],
) -> Iterator[Partial]:
    relations = [relation for relation in relations if not relation.is_zero]
    if len(partial.parameters) == dimension:
        if not relations and sample.lies_on(partial):
            yield partial
        return
    equations = sorted((sample.vanishing_factor(relation.above) for relation in relations), key=len)
    try:
        for step in (step for kind in kinds for step in kind(sample, partial, equations)):
            # The same parameters always give the same family.
            if step.parameters in visited or len(visited) >= _MAX_STATES:
                continue
            visited.add(step.parameters)
            columns = [column.substitute(step.values).simplified() for column in partial.columns]
            following = replace(
                partial, columns=columns, parameters=step.parameters, roots=partial.roots + step.roots
            )
            remaining = [Exact(sample.algebra, each).substitute(step.values) for each in equations]
            yield from _search(sample, following, remaining, dimension, kinds, visited)
    except Undecidable:
        return


def _complexity(partial: Partial) -> tuple[int, int]:
    """Few terms, and then the earlier variables as parameters."""
    return sum(column.n_terms for column in partial.columns), -sum(partial.parameters)


def _named(sample: Sample, partial: Partial, variables: Sequence[str]) -> Family:
    """New parameters are called t, or t1, t2..., unless a variable already is."""
    parameters = [sample.algebra.meanings[index] for index in partial.parameters]
    new = [symbol for symbol in parameters if symbol.is_Dummy]
    names = ["t"] * (len(new) == 1) + [f"t{number + 1}" for number in range(len(new) + len(variables))]
    unused = (sympy.Symbol(name) for name in names if name not in variables)
    naming = dict(zip(new, unused, strict=False))

    def show(value: Exact) -> Any:
        return value.to_sympy(factored=True).xreplace(naming)

    return Family(
        dict(zip(variables, map(show, partial.columns), strict=True)),
        tuple(naming.get(symbol, symbol) for symbol in parameters),
        tuple((symbol, show(square)) for symbol, square in partial.roots),
    )
