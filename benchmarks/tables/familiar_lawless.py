"""Kinds of table without a polynomial law, on which the statistical model is developed."""

from dataclasses import replace
from itertools import product

import numpy as np
from scipy.spatial.distance import pdist

from .draws import Floats, Rng, constant, log_uniform, named, pick, settings, signed, size, unit
from .table import Ambiguous, Table, errors, law, measure, repeated, scatter, transcendental


def _column(rng: Rng, n: int) -> Floats:
    shapes = [
        rng.normal(size=n),
        rng.random(n),
        rng.exponential(size=n),
        rng.lognormal(0, 0.8, n),
        rng.standard_t(3, n),
        rng.beta(0.5, 0.5, n),
    ]
    return (pick(rng, shapes) + pick(rng, [0, 0, 5, 100])) * unit(rng)


def short_exp(rng: Rng) -> Table:
    width = log_uniform(rng, 0.05, 0.5)
    x = settings(rng, size(rng, 30, 400), -width, width)
    columns = {"x": x, "y": np.exp(pick(rng, [1, 1, -1, 2]) * x)}
    noisy = measure(rng, columns, noise=errors(rng, columns, 1e-4, 3e-3, "relative last"))
    rounded = measure(rng, columns, step=pick(rng, [1e-3, 1e-4, 1e-6]))
    return transcendental(pick(rng, [noisy, rounded]), bare=True)


def short_sine(rng: Rng) -> Table:
    width = log_uniform(rng, 0.03, 1)
    x = settings(rng, size(rng, 30, 400), -width, width)
    columns = {"x": x, "y": np.sin(x)}
    noise = pick(rng, [0, 1]) * errors(rng, columns, 1e-5, 3e-3, "last")
    return transcendental(measure(rng, columns, noise=noise), bare=True)


def logarithm(rng: Rng) -> Table:
    x, bare = settings(rng, size(rng, 40, 800), 1, log_uniform(rng, 5, 100)), bool(rng.integers(2))
    columns = {"x": x, "y": np.log(x) if bare else signed(rng, 0.5, 9) * np.log(x) + signed(rng, 1, 9)}
    return transcendental(measure(rng, columns, noise=errors(rng, columns, 1e-4, 0.01)), bare=bare)


def wide_transcendental(rng: Rng) -> Table:
    x, k = settings(rng, size(rng, 40), 0, 1), constant(rng, 3, 9)
    y = signed(rng, 1, 9) * pick(rng, [np.exp(-k * x), np.sin(2 * k * x + rng.uniform(0, 6))])
    columns = {"x": x * pick(rng, [1, 10, 100]), "y": y * unit(rng)}
    return transcendental(measure(rng, columns, noise=errors(rng, columns, 1e-4, 0.02)))


def spiral(rng: Rng) -> Table:
    """A damped oscillator. If it hardly decays, its mean circle is a fair description too."""
    phase = np.linspace(0, 2 * np.pi * rng.uniform(3, 8), size(rng, 200, 1000))
    slow = rng.random() < 0.6
    decay = rng.uniform(0.03, 0.25) if slow else rng.uniform(1, 2.5)
    radius = constant(rng, 1, 5) * np.exp(-decay * phase / phase[-1])
    turn, noise = np.array([np.cos(phase), np.sin(phase)]), pick(rng, [0, 1e-3])
    if not slow:
        return measure(rng, named(radius * turn), noise=noise)
    mean = radius.mean()
    circle, drift = law("x**2 + y**2 = r**2", r=mean), ((radius - mean) * turn).T
    return replace(measure(rng, named(mean * turn), circle, noise=noise, bias=drift), optional=True)


def clusters(rng: Rng) -> Table:
    n, dimension, width = size(rng, 60, 1000), int(rng.integers(2, 5)), log_uniform(rng, 0.01, 0.15)
    # With many more blobs than this, some conic passes through them all as if by design.
    centres = rng.normal(size=(dimension + rng.integers(1, 3), dimension))
    if pdist(centres).min() < 4 * width:
        raise Ambiguous
    values = centres[rng.integers(len(centres), size=n)] + width * rng.normal(size=(n, dimension))
    return scatter(rng, named(values.T * unit(rng)))


def mostly_zeros(rng: Rng) -> Table:
    shape = rng.integers(2, 6), size(rng, 30, 500)
    values = (0.05 + rng.exponential(2, shape)) * (rng.random(shape) > rng.uniform(0.6, 0.8))
    return scatter(rng, named(values), step=0.01)


def rain(rng: Rng) -> Table:
    n = size(rng, 200, 1500)
    wet = rng.permutation(n) < max(10, rng.uniform(0.02, 0.15) * n)
    return scatter(rng, {"x": rng.normal(15, 6, n), "y": wet * (0.1 + rng.exponential(6, n))}, step=0.1)


def rare_row(rng: Rng) -> Table:
    """A flag that is set on the first row only, where the counter is zero."""
    counter = np.arange(size(rng, 100))
    return scatter(
        rng, {"x": counter == 0, "y": counter, "u": rng.integers(0, size(rng, 50, 1000), len(counter))}, 0
    )


def independent(rng: Rng) -> Table:
    n = size(rng, 30)
    return scatter(rng, named([_column(rng, n) for _ in range(size(rng, 2, 9))]))


def few_random_rows(rng: Rng) -> Table:
    n = size(rng, 5, 20)
    return scatter(rng, named([rng.uniform(0, 10, n) * unit(rng) for _ in range(rng.integers(2, 4))]))


def duplicated_random_rows(rng: Rng) -> Table:
    n = size(rng, 8, 40)
    table = scatter(rng, named([rng.normal(size=n) * unit(rng) for _ in range(rng.integers(2, 4))]))
    return repeated(table, size(rng, 2, 20))


def lawless_replicates(rng: Rng) -> Table:
    sites = rng.uniform(-1, 1, (rng.integers(2, 4), rng.integers(12, 25)))
    values = np.repeat(sites, size(rng, 4, 30), axis=1)
    return measure(rng, named(values), noise=log_uniform(rng, 3e-4, 0.005))


def correlated(rng: Rng) -> Table:
    n, correlation = size(rng, 50), rng.uniform(0.7, 0.95)
    own = rng.normal(size=(rng.integers(2, 6), n))
    values = np.sqrt(correlation) * rng.normal(size=n) + np.sqrt(1 - correlation) * own
    return scatter(rng, named([(column + pick(rng, [0, 10])) * unit(rng) for column in values]))


def few_levels(rng: Rng) -> Table:
    """Every combination of the factors occurs, and the response ignores them."""
    levels = [
        pick(rng, [1, 5, 10]) * (rng.integers(3) + np.arange(rng.integers(2, 6)))
        for _ in range(size(rng, 1, 3))
    ]
    factors = np.repeat(list(product(*levels)), size(rng, 6, 15), axis=0).T
    return scatter(rng, named([*factors, _column(rng, factors.shape[1]).round(6)]), step=0)


def timestamped_noise(rng: Rng) -> Table:
    n = size(rng, 50)
    time = rng.integers(1.5e9, 1.8e9) + pick(rng, [1, 60, 3600]) * np.arange(n)
    walk = 20 + np.cumsum(rng.normal(0, 0.3, n))
    return scatter(rng, {"time": time, "y": pick(rng, [walk, rng.normal(20, 2, n)])}, step=[0, 0.01])


LAWLESS = (
    *(short_exp, short_sine, logarithm, wide_transcendental, spiral, clusters, mostly_zeros, rain, rare_row),
    *(independent, few_random_rows, duplicated_random_rows, lawless_replicates, correlated, few_levels),
    timestamped_noise,
)
