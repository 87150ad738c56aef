"""The random choices that generators share: sizes, constants, settings and directions."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Rng = np.random.Generator
Floats = NDArray[np.float64]
T = TypeVar("T")


def pick(rng: Rng, options: Sequence[T]) -> T:
    return options[rng.integers(len(options))]


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def size(rng: Rng, low: int, high: int = 2000) -> int:
    return round(log_uniform(rng, low, high))


def constant(rng: Rng, low: float, high: float) -> float:
    """A simple integer or fraction, a short decimal, or an arbitrary number."""
    value, style = float(rng.uniform(low, high)), rng.random()
    denominator = pick(rng, [1, 1, 1, 2, 3, 4])
    simple = round(value * denominator) / denominator
    if style < 0.45 and simple and low <= simple <= high:
        return simple
    return float(f"{value:.3g}") if style < 0.6 else value


def signed(rng: Rng, low: float, high: float) -> float:
    return pick(rng, [-1, 1]) * constant(rng, low, high)


def unit(rng: Rng) -> float:
    return pick(rng, [1, 1, 1, 1, 0.001, 0.01, 10, 1000])


def settings(rng: Rng, n: int, low: float, high: float) -> Floats:
    """Values of a controlled variable that cover its range: evenly or not, in full or to a few decimals."""
    jitter = pick(rng, [0.0, 1.0]) * rng.uniform(-0.5, 0.5, n)
    values = low + (high - low) * (np.arange(n) + 0.5 + jitter) / n
    decimals = int(np.ceil(-np.log10((high - low) / n))) + 1
    return values.round(decimals) if rng.random() < 0.6 else values


def angles(rng: Rng, n: int, degrees: float = 360) -> Floats:
    return rng.uniform(0, 2 * np.pi) + np.radians(degrees) * (np.arange(n) + rng.random(n)) / n


def directions(rng: Rng, n: int, dimension: int = 3) -> Floats:
    """Unit vectors, one coordinate a row."""
    vectors = rng.normal(size=(dimension, n))
    return vectors / np.linalg.norm(vectors, axis=0)


def named(values: Sequence[Floats] | Floats) -> dict[str, Floats]:
    return dict(zip("xyzuvwpqr", values, strict=False))
