"""Recording a parsed formula on a graph, with each complex number as a pair of real nodes."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy

from harness.algebra.balls import apply_to_balls, arb, precision, to_ball, vanishes
from harness.errors import InputError
from harness.potentials.graph import Apply, replay

HALF = Fraction(1, 2)
_QUOTIENTS = {
    "tan": ("sin", "cos"),
    "cot": ("cos", "sin"),
    "tanh": ("sinh", "cosh"),
    "coth": ("cosh", "sinh"),
}
_REAL_FUNCTIONS = ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan")


@dataclass(frozen=True)
class Complex:
    re: Any
    im: Any = 0

    def __add__(self, other: "Complex") -> "Complex":
        return Complex(self.re + other.re, self.im + other.im)

    def __mul__(self, other: "Complex") -> "Complex":
        return Complex(self.re * other.re - self.im * other.im, self.re * other.im + self.im * other.re)

    def __pow__(self, power: int) -> "Complex":
        if self.im == 0:
            return Complex((Fraction(1) * self.re) ** power)
        if power < 0:
            return (Complex(self.re, -self.im) * Complex(self.norm) ** -1) ** -power
        return reduce(Complex.__mul__, [self] * power)

    @property
    def norm(self) -> Any:
        return self.re * self.re + self.im * self.im


class Recorder:
    """`values` gives each field by its name, in the `n_inputs` inputs of one graph."""

    def __init__(self, values: Mapping[str, Complex], n_inputs: int, apply: Apply) -> None:
        self.positive: list[Any] = []
        """What has gone under a logarithm or a root."""
        self._apply, rng = apply, random.Random(0)
        self._sample = [arb(rng.uniform(0.1, 0.9)) for _ in range(n_inputs)]
        self._known = {sympy.Symbol(name): value for name, value in values.items()}

    def __call__(self, part: Any) -> Complex:
        if part not in self._known:
            self._known[part] = self._record(part)
        return self._known[part]

    def real(self, expression: Any, setting: str) -> Any:
        if (value := self._tidy(expression)).im != 0:
            raise InputError(
                f"{setting} is not real. I is the imaginary unit, unless dataset.fields lists it, and "
                "conj, abs, re and im make real numbers of complex ones"
            )
        return value.re

    def _tidy(self, part: Any) -> Complex:
        """Without an imaginary part that cancels to 77 digits at a random point, as in z*conj(z)."""

        def apply(function: str, ball: Any) -> Any:
            return apply_to_balls(function, abs(ball) if function in ("log", "sqrt") else ball)

        value = self(part)
        with precision(256):
            is_real = value.im == 0 or vanishes(replay([value.im], self._sample, apply, to_ball)[0])
        return Complex(value.re) if is_real else value

    def _record(self, part: Any) -> Complex:
        if part.is_Rational:
            return Complex(Fraction(part.p, part.q))
        if part == sympy.I:
            return Complex(0, 1)
        if part in (sympy.pi, sympy.E):
            return Complex(self._apply("acos", -1) if part == sympy.pi else self._apply("exp", 1))
        if part.is_Add or part.is_Mul:
            return reduce(Complex.__add__ if part.is_Add else Complex.__mul__, map(self, part.args))
        if not part.is_Pow:
            return self._function(type(part).__name__, self._tidy(part.args[0]))
        if type(part.base).__name__ == "abs":
            # Even powers need no root, and so stay smooth at zero.
            return self._power(Complex(self._tidy(part.base.args[0]).norm), part.exp / 2)
        return self._power(self._tidy(part.base), part.exp)

    def _power(self, base: Complex, exponent: Any) -> Complex:
        if exponent.is_Integer:
            return base ** int(exponent)
        if (2 * exponent).is_Integer and base.im == 0:
            self.positive.append(base.re)
            return Complex(self._apply("sqrt", base.re)) ** int(2 * exponent)
        return self._function("exp", self(exponent) * self._function("log", base))

    def _function(self, name: str, argument: Complex) -> Complex:
        apply, x, y = self._apply, argument.re, argument.im
        if y == 0 and name in _REAL_FUNCTIONS:
            self.positive += [x] * (name == "log")
            return Complex(apply(name, x))
        match name:
            case "conj" | "re" | "im":
                return Complex(y) if name == "im" else Complex(x, -y if name == "conj" else 0)
            case "abs":
                return Complex(apply("sqrt", argument.norm))
            case "exp":
                return Complex(apply("exp", x)) * Complex(apply("cos", y), apply("sin", y))
            case "log":
                angle = 2 * apply("atan", y / (apply("sqrt", argument.norm) + x * Fraction(1)))
                return Complex(apply("log", argument.norm) * HALF, angle)
            case "sin":
                return Complex(apply("sin", x) * apply("cosh", y), apply("cos", x) * apply("sinh", y))
            case "cos":
                return Complex(apply("cos", x) * apply("cosh", y), -apply("sin", x) * apply("sinh", y))
            case "sinh":
                return Complex(0, -1) * self._function("sin", Complex(-y, x))
            case "cosh":
                return self._function("cos", Complex(-y, x))
        if name not in _QUOTIENTS:
            raise InputError(f"{name} of a complex number is not supported: write it with log")
        above, below = (self._function(each, argument) for each in _QUOTIENTS[name])
        return above * below**-1
