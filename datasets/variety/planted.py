"""Random sparse varieties, redrawn until the planted equations provably generate the ideal of the points.

The first equation is any sparse polynomial. Each later one brings in a new variable y, and holds y**degree.

- The leading monomials are then coprime, so the equations are a Groebner basis for a graded order, and no
  combination of them drops in degree.
- Each equation is irreducible over the variety of the earlier ones, so the ideal is prime over the rationals.
- All pass smoothly through one planted rational point. That makes the variety irreducible over the complex
  numbers too, and its real points Zariski dense.
"""

from collections.abc import Sequence
from functools import partial
from itertools import count, islice
from math import prod
from typing import Any

import numpy as np
from flint import fmpz, fmpz_mpoly_ctx, nmod_poly

from harness.algebra import monomials
from harness.algebra.polynomial import default_names
from harness.arrays import Integers
from harness.errors import InputError, require_integer

from .model import Model, from_flint
from .projection import propose_in_box

MAX_VARIABLES, MAX_DEGREE, MAX_TERMS, MAX_CODIMENSION = 100, 12, 100, 6
MAX_COEFFICIENT = 5
HALF_WIDTH = 2.0
_MAX_DRAWS = 300
_MIN_YIELD = 0.2


def require_shape(variables: Any, degree: Any, terms: Any, codimension: Any) -> tuple[int, int, int, int]:
    variables = require_integer("dataset.variables", variables, 2, MAX_VARIABLES)
    degree = require_integer("dataset.degree", degree, 1, MAX_DEGREE)
    codimension = require_integer("dataset.codimension", codimension, 1, min(variables - 1, MAX_CODIMENSION))
    available = monomials.count(variables - codimension + 1, degree)
    return (
        variables,
        degree,
        require_integer("dataset.terms", terms, 2, min(available, MAX_TERMS)),
        codimension,
    )


def planted_model(
    variables: int, degree: int, terms: int, codimension: int, rng: np.random.Generator
) -> Model:
    names = default_names(variables)
    box = np.outer([-HALF_WIDTH, HALF_WIDTH], np.ones(variables))
    for _ in range(_MAX_DRAWS):
        tower = _draw_tower(names, degree, terms, codimension, rng)
        if not tower:
            continue
        # Shuffled, so that a column's place says nothing of its role.
        shuffled = [tower[0].context().gen(int(index)) for index in rng.permutation(variables)]
        targets = {f"f{k}": from_flint(member.compose(*shuffled), names) for k, member in enumerate(tower, 1)}
        propose = partial(propose_in_box, list(targets.values()), box)
        if len(propose(100, rng)) >= 100 * _MIN_YIELD:
            name = f"random_v{variables}_d{degree}_t{terms}_c{codimension}"
            return Model(name, names, targets, variables - codimension, propose)
    raise InputError(
        f"found no irreducible variety of codimension {codimension} with {terms} terms of degree {degree} "
        f"in {variables} variables: raise dataset.terms or dataset.variables"
    )


def _draw_tower(
    names: Sequence[str], degree: int, terms: int, codimension: int, rng: np.random.Generator
) -> list[Any]:
    """The equations, or none if this draw has failed."""
    ring = fmpz_mpoly_ctx.get(tuple(names), "lex")
    point = rng.choice([-1, 1], len(names))
    tower: list[Any] = []
    pivots: list[int] = []
    for n_used in range(len(names) - codimension + 1, len(names) + 1):
        for _ in range(10):
            leading = np.full(degree, n_used - 1) if tower else rng.integers(n_used, size=degree)
            exponents = _draw_monomials(leading, n_used, len(names), terms, rng)
            values = _draw_zero_sum(terms, rng)
            coefficients = values * (point**exponents).prod(axis=1)
            equation = ring.from_dict(
                dict(zip(map(tuple, exponents.tolist()), coefficients.tolist(), strict=True))
            )
            pivot = int(leading[0])
            is_smooth = values @ exponents[:, pivot] != 0
            if is_smooth and _is_irreducible(equation, tower, [*pivots, pivot], rng):
                tower.append(equation.primitive()[1])
                pivots.append(pivot)
                break
        else:
            return []
    return tower


def _draw_monomials(
    leading: Integers, n_used: int, n_variables: int, terms: int, rng: np.random.Generator
) -> Integers:
    """The monomial with the factors `leading`, and distinct others of any degree up to its own."""
    chosen = {tuple(np.bincount(leading, minlength=n_variables)): None}
    while len(chosen) < terms:
        # With Dirichlet weights, all monomials of one degree are equally likely.
        powers = rng.multinomial(rng.integers(len(leading) + 1), rng.dirichlet(np.ones(n_used)))
        chosen[(*powers, *[0] * (n_variables - n_used))] = None
    return np.array(list(chosen))


def _draw_zero_sum(terms: int, rng: np.random.Generator) -> Integers:
    while True:
        values = rng.integers(1, MAX_COEFFICIENT + 1, terms) * rng.choice([-1, 1], terms)
        values[-1] -= values.sum()
        if 0 < abs(values[-1]) <= MAX_COEFFICIENT:
            return values


def _is_irreducible(
    equation: Any, tower: Sequence[Any], pivots: Sequence[int], rng: np.random.Generator
) -> bool:
    """Whether `equation` is proved irreducible over the variety of `tower`.

    It is monic in its pivot, so a factorisation would survive at every smooth point of that variety modulo a
    prime. One such point where it stays irreducible is therefore a proof.
    """
    if [power for _, power in equation.factor()[1]] != [1]:
        return False
    if not tower:
        return True
    for prime in islice((n for n in count(101) if fmpz(n).is_prime()), 200):
        point = rng.integers(1, prime, equation.context().nvars()).tolist()
        for member, pivot in zip(tower, pivots, strict=False):
            line = _restrict(member, point, pivot, prime)
            roots = [int(root) for root, power in line.roots() if power == 1] if line.degree() > 0 else []
            if not roots:
                break
            point[pivot] = roots[0]
        else:
            if [power for _, power in _restrict(equation, point, pivots[-1], prime).factor()[1]] == [1]:
                return True
    return False


def _restrict(equation: Any, point: Sequence[int], pivot: int, prime: int) -> Any:
    """`equation` modulo `prime`, as a polynomial in the pivot, with the other variables at `point`."""
    coefficients = [0] * (int(equation.degrees()[pivot]) + 1)
    for powers, value in equation.terms():
        others = (pow(point[v], int(power), prime) for v, power in enumerate(powers) if power and v != pivot)
        coefficients[int(powers[pivot])] += int(value) * prod(others)
    return nmod_poly([value % prime for value in coefficients], prime)
