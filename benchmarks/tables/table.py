"""A table with its truth, and the simulated instrument that turns clean values into one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
import pandas as pd
import sympy

from .draws import Floats, Rng, log_uniform, pick
from .misfit import best_fit, exponents_up_to

# Lack of fit, in noise variances summed over the rows. Tables between the two are drawn again.
HIDDEN_MISFIT = 16
PLAIN_MISFIT = 64
# Thinner scatter than this (a correlation of 0.96 for two columns) is just a noisy linear law.
MIN_CORRELATION_EIGENVALUE = 0.04
# As a share of a column's spread. It keeps the misfit of noise-free rows finite.
NOISE_FLOOR = 1e-10

Columns = Mapping[str, Floats]


class Ambiguous(Exception):
    """Nobody could tell this table from one with another answer, so it must be drawn again."""


@dataclass(frozen=True)
class Table:
    points: pd.DataFrame  # all that the regressor sees
    clean: Floats  # the rows without their errors
    sigma: Floats  # each entry's standard deviation, rounding included
    inliers: np.ndarray
    laws: tuple[sympy.Expr, ...] = ()  # generators of the ideal, with rational coefficients
    optional: bool = False  # the laws are right, and so is silence
    systematic: bool = False  # the errors do not average out
    hidden_curvature: bool = False  # the one law is a line that the noise cannot tell from the true curve
    length: float | None = None  # the size of the whole shape, where the rows show only a piece of it


def rational(value: float) -> sympy.Rational:
    """The small fraction or the decimal that a float stands for."""
    small = Fraction(float(value)).limit_denominator(1000)
    return sympy.Rational(small if float(small) == value else repr(float(value)))


def law(formula: str, **constants: float) -> sympy.Expr:
    """The polynomial that `left = right` makes vanish, with the constants put in exactly."""
    names = {name: sympy.Symbol(name) for name in re.findall(r"[A-Za-z]\w*", formula)}
    names |= {name: rational(value) for name, value in constants.items()}
    left, right = (sympy.sympify(side, names, rational=True) for side in formula.split("="))
    return left - right


def errors(rng: Rng, columns: Columns, low: float, high: float, style: str | None = None) -> Floats:
    """Standard deviations between `low` and `high` times the columns' spreads, or their values."""
    values = np.column_stack(list(columns.values()))
    spread, n_columns = values.std(axis=0), len(columns)
    shapes = {
        "all": spread,
        "common": np.full(n_columns, spread.min()),
        "each": spread * rng.permutation(np.geomspace(1, 0.03, n_columns)),
        "last": spread * (np.arange(n_columns) == n_columns - 1),
        "relative": np.abs(values),
        "relative last": np.abs(values) * (np.arange(n_columns) == n_columns - 1),
    }
    return log_uniform(rng, low, high) * shapes[style or pick(rng, ["all", "each", "last"])]


def measure(
    rng: Rng,
    columns: Columns,
    *laws: sympy.Expr,
    noise: Floats | list[float] | float = 0.0,
    step: Floats | list[float] | float | None = None,
    bias: Floats | None = None,
) -> Table:
    """Add Gaussian `noise` and a systematic `bias`, and round to `step` (0 keeps every digit).

    Without a step, half of the noisy tables are rounded to about the digit that their noise leaves.
    """
    clean = np.column_stack(list(columns.values())).astype(float)
    noise = np.broadcast_to(noise, clean.shape)
    if step is None:
        smallest = noise.min(axis=0)
        decade = np.floor(np.log10(np.where(smallest > 0, smallest, 1))) - rng.integers(2)
        step = (smallest > 0) * 10**decade * rng.integers(2)
    step = np.broadcast_to(step, clean.shape)
    values = clean + noise * rng.normal(size=clean.shape) + (0 if bias is None else bias)
    floor = NOISE_FLOOR * clean.std(axis=0) + np.spacing(np.abs(clean))
    variance = noise**2 + step**2 / 12 + floor**2 + (0 if bias is None else (bias**2).mean(axis=0))
    points = pd.DataFrame(_rounded(values, step), columns=list(columns))
    whole = [name for name in points if (points[name] % 1 == 0).all() and points[name].abs().max() < 2**53]
    points = points.astype(dict.fromkeys(whole, "int64"))
    table = Table(
        points, clean, np.sqrt(variance), np.ones(len(clean), bool), laws, systematic=bias is not None
    )
    curved = len(laws) == 1 and sympy.total_degree(laws[0]) > 1
    if curved and _misfit(table, exponents_up_to(len(columns), 1)) < 4 * PLAIN_MISFIT:
        raise Ambiguous
    return table


def significant(columns: Columns, digits: int) -> Floats:
    """The steps that round every entry to so many significant digits."""
    return 10 ** (np.floor(np.log10(np.abs(np.column_stack(list(columns.values()))))) + 1 - digits)


def with_outliers(rng: Rng, table: Table, share: float) -> Table:
    """Replace whole rows, or one entry in each, by values from a box around the data."""
    values = table.points.to_numpy(float, copy=True)
    rows = rng.choice(len(values), round(share * len(values)), replace=False)
    margin = rng.uniform(0.1, 1) * np.ptp(values, axis=0)
    wild = rng.uniform(values.min(axis=0) - margin, values.max(axis=0) + margin, values.shape)
    # A wild value comes from the same display, so its digits must not give it away.
    for column in range(values.shape[1]):
        exact = (k for k in range(13) if (values[:, column].round(k) == values[:, column]).all())
        wild[:, column] = wild[:, column].round(next(exact, 17))
    spoilt = pick(rng, [(rows,), (rows, rng.integers(values.shape[1], size=len(rows)))])
    values[spoilt] = wild[spoilt]
    inliers = ~np.isin(np.arange(len(values)), rows)
    return replace(table, points=pd.DataFrame(values, columns=table.points.columns), inliers=inliers)


def repeated(table: Table, times: int) -> Table:
    """Every row copied, errors and all."""
    rows = np.repeat(np.arange(len(table.clean)), times)
    points = table.points.iloc[rows].reset_index(drop=True)
    return replace(
        table, points=points, clean=table.clean[rows], sigma=table.sigma[rows], inliers=table.inliers[rows]
    )


def scatter(rng: Rng, columns: Columns, step: Floats | list[float] | float | None = None) -> Table:
    """Lawless rows that fill a volume."""
    values = np.column_stack(list(columns.values()))
    spread = values.std(axis=0)
    if not spread.all() or np.linalg.eigvalsh(np.corrcoef(values.T))[0] < MIN_CORRELATION_EIGENVALUE:
        raise Ambiguous
    if step is None:
        step = 10 ** np.floor(np.log10(spread)) * pick(rng, [0, 0.01, 0.001])
    return measure(rng, columns, step=step)


def transcendental(table: Table, *, bare: bool = False) -> Table:
    """Accept a lawless curve or surface only if its rows show that it is no short polynomial.

    A `bare` formula, such as exp(x), has no constant to fit, so it beats any curved polynomial that fits too.
    A line that the noise cannot rule out becomes an optional law.
    """
    n_columns = table.clean.shape[1]
    misfit, plane = best_fit(table.clean, table.sigma, exponents_up_to(n_columns, 1))
    if misfit < HIDDEN_MISFIT:
        centre, spread = table.clean.mean(axis=0), table.clean.std(axis=0)
        parts = zip(plane[1:] / spread, table.points, centre, strict=True)
        line = rational(plane[0]) + sum(rational(a) * (sympy.Symbol(x) - rational(c)) for a, x, c in parts)
        return replace(table, laws=(line,), optional=True, hidden_curvature=True)
    cubics = exponents_up_to(n_columns, 3)
    cubic_graph = cubics[(cubics[:, -1] == 0) | (cubics.sum(axis=1) == 1)]
    rivals = [] if bare else [exponents_up_to(n_columns, 2), cubic_graph]
    if min([misfit, *(_misfit(table, rival) for rival in rivals)]) < PLAIN_MISFIT:
        raise Ambiguous
    return table


def _misfit(table: Table, exponents: np.ndarray) -> float:
    return best_fit(table.clean, table.sigma, exponents)[0]


def _rounded(values: Floats, step: Floats) -> Floats:
    # Through text, so that a file shows 0.3 and not 0.30000000000000004.
    on_grid = np.round(values / np.where(step > 0, step, 1)) * step
    return np.where(step > 0, np.char.mod("%.14g", on_grid).astype(float), values) + 0.0
