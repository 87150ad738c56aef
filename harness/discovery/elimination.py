"""The three ways to remove a variable with one relation, guided by points of the component."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np
import sympy

from ..algebra import monomials
from ..algebra.fractions import Algebra, Exact, coefficients
from ..arrays import Floats

Roots = tuple[tuple[Any, Exact], ...]


@dataclass(frozen=True)
class Partial:
    """A family that may still have too many parameters. Those are indices of generators."""

    columns: list[Exact]
    parameters: tuple[int, ...]
    roots: Roots = ()

    @property
    def solvable(self) -> list[int]:
        """The last first. One under a square root is not, since the root's rule would no longer hold."""
        rooted = [square.above.degrees() for _, square in self.roots]
        return [index for index in reversed(self.parameters) if not any(each[index] > 0 for each in rooted)]

    def without(self, *solved: int) -> tuple[int, ...]:
        return tuple(index for index in self.parameters if index not in solved)


class Step(NamedTuple):
    values: dict[int, Exact]
    parameters: tuple[int, ...]
    roots: Roots = ()


class Sample:
    """An algebra whose generators also have a value at each point."""

    def __init__(self, variables: Sequence[str], points: Floats, error: Floats) -> None:
        self.algebra, self.points, self.error = Algebra(len(variables)), points, error
        self.values: dict[int, Floats] = {}
        columns = [self.add(sympy.Symbol(name), each) for name, each in zip(variables, points.T, strict=True)]
        self.start = Partial(columns, tuple(self.values))

    def add(self, symbol: Any, values: Floats, square: Exact | None = None) -> Exact:
        generator = self.algebra.generator(symbol, *((2, square.above) if square else ()))
        self.values[min(self.algebra.meanings)] = values
        return generator

    def evaluate(self, polynomial: Any) -> Floats:
        used = [
            index for index, degree in enumerate(polynomial.degrees()) if degree > 0 or index in self.values
        ]
        table = np.empty((len(self.points), len(used)))
        for column, index in enumerate(used):
            table[:, column] = (
                self.values[index] if index in self.values else float(self.algebra.meanings[index])
            )
        exponents = np.array([[int(powers[i]) for i in used] for powers in polynomial.monoms()], np.int64)
        weights = np.array([float(number) for number in polynomial.coeffs()])
        return monomials.evaluate(table, exponents.reshape(len(weights), len(used))) @ weights

    def vanishing_factor(self, polynomial: Any) -> Any:
        factors = [factor for factor, _ in polynomial.factor()[1]] if polynomial.total_degree() > 1 else []
        return min(factors, key=self.distance) if len(factors) > 1 else (factors or [polynomial])[0]

    def lies_on(self, partial: Partial) -> bool:
        """Near a pole of the formulas a point's own error is magnified, so a few may miss by more."""
        images = np.column_stack([self.evaluate(c.above) / self.evaluate(c.below) for c in partial.columns])
        misses = np.nan_to_num(abs(images - self.points) / self.error, nan=np.inf).max(axis=1)
        return bool(np.mean(misses <= 10) >= 0.6 and np.mean(misses <= 1000) >= 0.97)

    def distance(self, polynomial: Any) -> float:
        slopes = [self.evaluate(polynomial.derivative(index)) for index in self.values]
        distances = abs(self.evaluate(polynomial)) / (np.linalg.norm(slopes, axis=0) + 1e-300)
        return float(np.quantile(np.nan_to_num(distances, nan=1e300), 0.8))


def linear_steps(sample: Sample, partial: Partial, equations: list[Any]) -> Iterator[Step]:
    """Solve a relation that is linear in a variable, simple denominators first."""
    for equation in equations:
        present = [index for index in partial.solvable if equation.degrees()[index] > 0]
        if present and all(
            sum(powers[index] for index in sample.values) <= 1 for powers in equation.monoms()
        ):
            # A linear relation is solved first or last to the same effect, so there is nothing to choose.
            rest, lead = coefficients(equation, present[0])
            yield Step({present[0]: Exact(sample.algebra, -rest, lead)}, partial.without(present[0]))
            return
    options = [
        (index, coefficients(equation, index))
        for equation in equations
        for index in partial.solvable
        if equation.degrees()[index] == 1
    ]
    for index, (rest, lead) in sorted(options, key=lambda o: (len(o[1][1]), not o[1][1].is_constant())):
        if np.median(abs(sample.evaluate(lead))) > 1e-9 * np.median(abs(sample.evaluate(rest))):
            yield Step({index: Exact(sample.algebra, -rest, lead)}, partial.without(index))


def projection_steps(sample: Sample, partial: Partial, equations: list[Any]) -> Iterator[Step]:
    """Take the slopes of the lines through a point as parameters, if each meets the relation once more.

    That holds for any point of a quadric, and for a point of multiplicity n - 1 on a relation of degree n.
    """
    algebra = sample.algebra
    for equation in equations:
        used = [index for index in sample.values if equation.degrees()[index] > 0]
        if len(used) < 2 or not set(used) <= set(partial.solvable):
            continue
        polynomial = sympy.Poly(Exact(algebra, equation).to_sympy(), *(algebra.meanings[i] for i in used))
        table = np.column_stack([sample.values[index] for index in used])
        if (centre := _centre(polynomial, table)) is None:
            continue
        offsets = table - np.array(centre, float)
        slopes = [sample.add(sympy.Dummy(), each / offsets[:, 0]) for each in offsets.T[1:]]
        parameters = (*partial.without(*used), *list(sample.values)[-len(slopes) :])
        # The first variable stands in for the distance along the line.
        distance = Exact(algebra, algebra.ring.gen(used[0]))
        line = {
            index: algebra.from_sympy(origin) + distance * slope
            for index, origin, slope in zip(used, centre, [algebra.number(1), *slopes], strict=True)
        }
        *_, rest, lead = coefficients(Exact(algebra, equation).substitute(line).above, used[0])
        meeting = {used[0]: Exact(algebra, -rest, lead)}
        yield Step({index: each.substitute(meeting) for index, each in line.items()}, parameters)


def radical_steps(sample: Sample, partial: Partial, equations: list[Any]) -> Iterator[Step]:
    """Solve a relation that is quadratic in a variable, or in its square."""
    algebra = sample.algebra
    for degree, equation, index in product((2, 4), equations, partial.solvable):
        terms = coefficients(equation, index)
        if len(terms) != degree + 1 or (degree == 4 and not (terms[1].is_zero() and terms[3].is_zero())):
            continue
        c, b, a = terms[:: degree // 2]
        slope = 2 * sample.evaluate(a) * sample.values[index] ** (degree // 2) + sample.evaluate(b)
        root, roots = _square_root(sample, b * b - 4 * a * c, slope)
        value = (root - Exact(algebra, b)) / Exact(algebra, 2 * a)
        if degree == 4:
            signed = sample.values[index] * sample.evaluate(value.below)
            root, outer = _square_root(sample, value.above * value.below, signed)
            value, roots = root / Exact(algebra, value.below), roots + outer
        yield Step({index: value}, partial.without(index), roots)


def _square_root(sample: Sample, square: Any, signed: Floats) -> tuple[Exact, Roots]:
    """The root with the sign of `signed` at each point. Square factors are taken out from under it."""
    algebra = sample.algebra
    content, factors = algebra.reduce(square).factor()
    whole = sympy.sqrt(abs(sympy.Rational(int(content.p), int(content.q)))).as_coeff_Mul()[0]
    outside = algebra.from_sympy(whole).above
    for factor, power in factors:
        outside *= factor ** (power // 2)
    symbol, inside = sympy.Dummy(), Exact(algebra, square, outside**2)
    # Only the sign comes from the points. With their own values, the family would pass through any points.
    size = np.sqrt(sample.evaluate(inside.above).clip(0))
    root = sample.add(symbol, np.copysign(size, signed / sample.evaluate(outside)), inside)
    return root * Exact(algebra, outside), ((symbol, inside),)


def _centre(polynomial: Any, table: Floats) -> list[Any] | None:
    """A simple real point to project from, rational if one is found."""
    simple = [list(map(sympy.Integer, row)) for row in islice(product((0, 1, -1), repeat=table.shape[1]), 81)]
    rounded = [
        [sympy.Rational(int(value), scale) for value in row]
        for scale in (1, 2, 4, 10, 100, 10_000)
        for row in np.unique(np.rint(np.nan_to_num(table[:12] * scale).clip(-1e15, 1e15)), axis=0)
    ]
    degree = polynomial.total_degree()
    if degree > 2:
        return next(
            (point for point in simple + rounded if _multiplicity(polynomial, point) == degree - 1), None
        )
    points = []
    for rest in dict.fromkeys(tuple(point[1:]) for point in simple + rounded):
        section = polynomial.eval(dict(zip(polynomial.gens[1:], rest, strict=True)))
        if section.degree() == 2 and (discriminant := section.discriminant()).is_positive:
            a, b, _ = section.all_coeffs()
            points.append([(-b - sympy.sqrt(discriminant)) / (2 * a), *rest])
            if points[-1][0].is_Rational:
                return points[-1]
    return points[0] if points else None


def _multiplicity(polynomial: Any, point: list[Any]) -> int:
    return 0 if polynomial(*point) else min(map(sum, polynomial.to_field().shift_list(point).monoms()))
