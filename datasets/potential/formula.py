"""A potential given as text."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import sympy

from harness.algebra.formula import parse_formula
from harness.errors import InputError
from harness.potentials.graph import Apply


class PotentialFormula:
    """A parsed formula, as the function that a `FormulaLandscape` records."""

    def __init__(self, text: str, fields: Sequence[str] | None) -> None:
        # "V = ..." names the potential. Any other equation is no potential.
        text = re.sub(r"^\s*V\s*(\([^()]*\))?\s*=", "", str(text))
        if "=" in text:
            raise InputError("dataset.expression is a potential, not an equation: remove the =")
        self.expression = parse_formula(text, fields)
        if not self.expression.free_symbols:
            raise InputError("the potential is a constant: write dataset.expression in at least one field")
        if any(abs(number) > 1e100 for number in self.expression.atoms(sympy.Rational)):
            raise InputError("the potential holds a number above 1e100: rescale it")
        self.fields = tuple(fields or sorted(map(str, self.expression.free_symbols), key=_natural_order))

    def __call__(self, values: Sequence[Any], apply: Apply) -> Any:
        @cache
        def record(part: Any) -> Any:
            if part.is_Symbol:
                return values[self.fields.index(part.name)]
            if part.is_Rational:
                return Fraction(part.p, part.q)
            if part in (sympy.pi, sympy.E):
                return apply("acos", -1) if part == sympy.pi else apply("exp", 1)
            if part.is_Add or part.is_Mul:
                return (sum if part.is_Add else math.prod)(map(record, part.args))
            if not part.is_Pow:
                return elementary(type(part).__name__, record(part.args[0]))
            if part.exp.is_Integer:
                return record(part.base) ** int(part.exp)
            if (2 * part.exp).is_Integer:
                return apply("sqrt", record(part.base)) ** int(2 * part.exp)
            return apply("exp", record(part.exp) * apply("log", record(part.base)))

        def elementary(name: str, argument: Any) -> Any:
            # SymPy rewrites tan(x + pi/2) as -cot(x).
            return 1 / apply("tan", argument) if name == "cot" else apply(name, argument)

        return record(self.expression)


def _natural_order(name: str) -> list[Any]:
    """x2 before x10."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]
