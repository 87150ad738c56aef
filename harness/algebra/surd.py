"""The exact coefficients: rational multiples of square roots."""

from dataclasses import dataclass
from fractions import Fraction
from math import gcd, sqrt


@dataclass(frozen=True)
class Surd:
    """`rational * sqrt(radicand)`, with a square-free radicand."""

    rational: Fraction
    radicand: int = 1

    def __float__(self) -> float:
        return float(self.rational) * sqrt(self.radicand)

    def __mul__(self, other: "Surd") -> "Surd":
        shared = gcd(self.radicand, other.radicand)
        return Surd(self.rational * other.rational * shared, self.radicand * other.radicand // shared**2)

    def __abs__(self) -> "Surd":
        return Surd(abs(self.rational), self.radicand)

    def __str__(self) -> str:
        if self.radicand == 1:
            return str(self.rational)
        root = f"sqrt({self.radicand})"
        return root if self.rational == 1 else f"{self.rational}*{root}"
