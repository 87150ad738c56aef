"""The one check that every array or DataFrame of points passes through."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .algebra.polynomial import default_names
from .arrays import Floats
from .errors import InputError

MIN_POINTS = 5
_MAX_DECADES = 140


def read_points(points: Any, min_points: int = MIN_POINTS) -> tuple[Floats, tuple[str, ...]]:
    """Return finite float64 values of shape (n, d) and the d column names, or raise `InputError`."""
    try:
        given = np.asarray(points)
        if given.dtype.kind == "c":
            raise TypeError("found complex numbers")
        values = np.ascontiguousarray(given, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"points must be a table of real numbers: {error}") from None
    if values.ndim != 2 or values.shape[1] == 0:
        raise InputError(f"points must have shape (n, d), one point a row, not {given.shape}")
    names = _column_names(points, values.shape[1])
    if len(values) < min_points:
        raise InputError(f"too few points: got {len(values)}, and at least {min_points} are needed")
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        found = "NaN" if np.isnan(values[row, column]) else "infinity"
        raise InputError(f"points hold {found} in row {row + 1}, column {names[column]}: remove that row")
    return values, names


def stated_errors(points: Any) -> Floats | None:
    """The standard errors in a DataFrame's `attrs["sigma"]`: one, one a column, or one for each entry."""
    if (sigma := getattr(points, "attrs", {}).get("sigma")) is None:
        return None
    try:
        return np.broadcast_to(np.asarray(sigma, dtype=np.float64), points.shape)
    except ValueError:
        raise InputError(f'attrs["sigma"] does not match the {points.shape} points: set it again') from None


def highest_safe_degree(values: Floats) -> int:
    """Beyond it, the squares of the monomials leave the range of floating point."""
    return int(_MAX_DECADES / max(_decades(values).max(), 1))


def require_safe_degree(values: Floats, names: Sequence[str], degree: int) -> None:
    if degree > highest_safe_degree(values):
        name = names[int(_decades(values).argmax())]
        raise InputError(f"column {name} at degree {degree} leaves the range of floating point: rescale it")


def _decades(values: Floats) -> Floats:
    sizes = np.array([np.abs(column).max() for column in values.T])
    return np.abs(np.log10(np.where(sizes > 0, sizes, 1)))


def _column_names(points: Any, n_variables: int) -> tuple[str, ...]:
    labels = list(getattr(points, "columns", ()))
    if not any(isinstance(label, str) for label in labels):
        return default_names(n_variables)
    names = tuple(str(label) for label in labels)
    repeated = [name for name in names if names.count(name) > 1]
    if repeated:
        raise InputError(f"two columns are named {repeated[0]!r}: rename one")
    return names
