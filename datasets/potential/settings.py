"""Checks of the settings that describe a model, each with a message that names the setting."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from harness.errors import InputError, one_line, require_choice, require_number, require_positive
from harness.potentials.landscape import Landscape
from harness.potentials.space import Space, interior_point

MAX_FIELDS = 100
_DEFAULT_BOX = 2.0


def with_file(path: str | Path, given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of a YAML file, under those that are `given`. Couplings are replaced one by one."""
    from omegaconf import OmegaConf

    try:
        stored = OmegaConf.to_container(OmegaConf.load(path), resolve=False)
    except Exception as error:
        raise InputError(f"cannot read dataset.model {path}: {one_line(error)}") from None
    if not isinstance(stored, dict):
        raise InputError(f"dataset.model {path} must hold settings, such as `expression: x**2`")
    merged = dict(given)
    for key, value in stored.items():
        name = require_choice(f"setting in {path}", key, given)
        if name == "couplings":
            merged[name] = mapping(name, value) | mapping(name, given[name])
        elif given[name] is None:
            merged[name] = value
    return merged


def names(setting: str, given: Any) -> tuple[str, ...]:
    listed = [given] if isinstance(given, str) else [] if given is None else given
    if not isinstance(listed, Sequence) or not all(isinstance(name, str) for name in listed):
        raise InputError(f"dataset.{setting} must be a list of names, such as [x,y], not {given!r}")
    if len(set(listed)) < len(listed):
        raise InputError(f"dataset.{setting} names a field twice")
    return tuple(listed)


def mapping(setting: str, given: Any) -> dict[str, Any]:
    if given is not None and not (isinstance(given, Mapping) and all(isinstance(key, str) for key in given)):
        raise InputError(f"dataset.{setting} must give each name a value, such as {{a:1}}, not {given!r}")
    return dict(given or {})


def held_values(held: Any, complex_fields: Sequence[str]) -> dict[str, Fraction]:
    try:
        values = {name: Fraction(str(value)) for name, value in ({} if held is None else held).items()}
    except (AttributeError, ValueError, ZeroDivisionError):
        raise InputError(
            f"dataset.held must give each field a number, such as {{z:0}}, not {held!r}"
        ) from None
    for name in set(complex_fields) & set(values):
        values[f"re_{name}"], values[f"im_{name}"] = values.pop(name), Fraction(0)
    return dict(sorted(values.items()))


def metric_rows(given: Any, fields: Sequence[str]) -> list[list[Any]]:
    """From one formula for all fields, a diagonal as a list or by name, or the whole matrix."""
    if isinstance(given, Mapping):
        for name in given:
            require_choice("field in dataset.metric", name, fields)
        given = [given.get(name, 1) for name in fields]
    size = len(fields)
    rows = list(given) if _is_list(given) else [given] * size
    if not any(map(_is_list, rows)):
        rows = [[entry if i == j else 0 for j in range(size)] for i, entry in enumerate(rows)]
    if len(rows) != size or not all(_is_list(row) and len(row) == size for row in rows):
        raise InputError(f"dataset.metric must be a diagonal or a square matrix in {', '.join(fields)}")
    return rows


def require_fields(landscape: Landscape) -> None:
    if len(landscape.fields) > MAX_FIELDS:
        raise InputError(f"the potential has {len(landscape.fields)} fields, and the limit is {MAX_FIELDS}")
    if len(set(landscape.fields)) < len(landscape.fields):
        raise InputError("a real field has the name of a complex field's part, re_... or im_...: rename it")
    for name in landscape.held:
        require_choice("field in dataset.held", name, landscape.fields)
    if not landscape.variables:
        raise InputError("no field is left free: name fewer in dataset.held")
    for name in landscape.exponentiated:
        require_choice("free field in dataset.exponentiate", name, landscape.variables)


def field_space(landscape: Landscape, box: Any, periods: Mapping[str, float], is_kahler: bool) -> Space:
    for name in periods:
        unexponentiated = [each for each in landscape.variables if each not in landscape.exponentiated]
        require_choice("field in dataset.periodic", name, unexponentiated)
    lengths = np.array([periods.get(name, 0.0) for name in landscape.variables])
    if is_kahler and box is None:
        return Space(landscape, interior_point(landscape)[:, None] + [-1.0, 1.0], True, lengths)
    ranges: dict[str, Any] = {name: period / 2 for name, period in periods.items()}
    if isinstance(box, Mapping):
        for name, given in box.items():
            parts = [part for part in (name, f"re_{name}", f"im_{name}") if part in landscape.variables]
            ranges |= dict.fromkeys(
                parts or [require_choice("free field in dataset.box", name, landscape.variables)], given
            )
    elif box is not None:
        ranges = dict.fromkeys(landscape.variables, box) | ranges
    rows = [_interval(ranges.get(name, _DEFAULT_BOX)) for name in landscape.variables]
    return Space(landscape, np.array(rows), False, lengths)


@np.errstate(all="ignore")
def require_periods(space: Space) -> None:
    for column in np.flatnonzero(space.periodic):
        points = space.draw(np.random.default_rng(0), 64)
        shifted = points + space.periods * (np.arange(len(space.box)) == column)
        before, after = (space.landscape.value_and_gradient(each)[0] for each in (points, shifted))
        if np.nanmedian(abs(after - before) / abs(before)) > 1e-12:
            name = space.landscape.variables[column]
            raise InputError(f"the potential does not repeat in {name} with the period in dataset.periodic")


def _is_list(given: Any) -> bool:
    return isinstance(given, Sequence) and not isinstance(given, str)


def _interval(given: Any) -> tuple[float, float]:
    if not _is_list(given):
        half_width = require_positive("dataset.box", given)
        return -half_width, half_width
    ends = [require_number("dataset.box", end, -1e100, 1e100) for end in given]
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise InputError(f"a range in dataset.box is [low,high] with low below high, not {given!r}")
    return ends[0], ends[1]
