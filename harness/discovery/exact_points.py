"""Exact values of V and of an isolated point's coordinates, and the proof that such a point is critical."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import flint

from ..algebra.balls import Ball, apply_to_balls, arb, bits_for, precision, to_ball
from ..algebra.closed_forms import Number, algebraic, closed_form
from ..algebra.fractions import Undecidable
from ..algebra.number_field import Element, NumberField
from ..potentials.graph import ARITHMETIC, Program, ancestors
from ..potentials.landscape import FormulaLandscape, Landscape
from ..potentials.refinement import Refiner
from .vacua import Vacuum, columns_at

# Digits and degree: for every number, and then for the values of V that are left. The cost is the degree**4.
_QUICK_DIGITS = 300
_DEEP_DIGITS, _DEEP_DEGREE = 1500, 24
_FIELD_DIGITS = 1200


@dataclass
class Recognised:
    value: Number | None = None
    coordinates: Sequence[Number | None] = ()


def recognise(refiner: Refiner, vacuum: Vacuum) -> Recognised:
    point = refiner.sharpened(vacuum.point, _QUICK_DIGITS) if vacuum.certified else vacuum.point
    columns = () if vacuum.dimension else columns_at(refiner.space.landscape, point)
    return Recognised(closed_form(point.value), [closed_form(each) for each in columns])


def recognise_deeply(refiner: Refiner, vacuum: Vacuum, found: Recognised) -> None:
    if found.value is None and vacuum.certified and is_algebraic(refiner.space.landscape):
        # V is often a square or fourth root, and its fourth power then has a lower degree.
        found.value = algebraic(refiner.sharpened(vacuum.point, _DEEP_DIGITS).value, _DEEP_DEGREE, (4,))


def is_algebraic(landscape: Landscape) -> bool:
    return (
        isinstance(landscape, FormulaLandscape)
        and not landscape.exponentiated
        and all(
            node.operation in (*ARITHMETIC, "input", "sqrt")
            for node in ancestors(landscape.first_order_nodes)
        )
    )


def algebraic_derivatives(
    landscape: FormulaLandscape, numbers: Sequence[Number], balls: Sequence[Ball]
) -> list[Element]:
    """V and its gradient, exactly, at the roots of the numbers' minimal polynomials that lie in the balls."""
    program, roots = Program(landscape.first_order_nodes), list[Ball]()

    def note_root(name: str, argument: Ball) -> Ball:
        roots.append(apply_to_balls(name, argument))
        return roots[-1]

    with precision(bits_for(_FIELD_DIGITS)):
        position = [_root(number, ball) for number, ball in zip(numbers, balls, strict=True)]
        program(position, note_root, to_ball)
        if not all(root > 0 for root in roots):
            raise Undecidable("a square root vanishes there")
        degrees = [-len(number.polynomial) for number in numbers]
        field = NumberField(
            [position[index] for index in sorted(range(len(degrees)), key=degrees.__getitem__)] + roots
        )
        point, exact_roots = list(map(field.element, position)), iter(list(map(field.element, roots)))

    def take_root(name: str, square: Element) -> Any:
        if not ((root := next(exact_roots)) * root - square).is_zero:
            raise Undecidable("no number field was found for it")
        return root

    if not all(each.solves(number.polynomial) for each, number in zip(point, numbers, strict=True)):
        raise Undecidable("no number field was found for it")
    return program(point, take_root, field.number)


def _root(number: Number, ball: Ball) -> Ball:
    polynomial: Any = flint.fmpz_poly(list(number.polynomial))
    roots = (root.real for root, _ in polynomial.complex_roots() if root.imag == 0)
    nearest = min(roots, key=lambda root: abs(root - ball).mid())
    return nearest + arb(0, arb(10) ** -_FIELD_DIGITS)
