"""Formulas of columns, computed by walking their SymPy tree. No code is generated."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from harness.arrays import Floats
from harness.errors import InputError

Transforms = str | Sequence[str] | Mapping[str, str]


def named_transforms(transform: Transforms | None) -> dict[str, str]:
    """From a mapping, or from `name = formula` in a list or with `;` between them."""
    if transform is None or isinstance(transform, Mapping):
        return {str(name): str(text) for name, text in (transform or {}).items()}
    entries = (
        transform
        if isinstance(transform, Sequence) and not isinstance(transform, str)
        else str(transform).split(";")
    )
    pairs = [[side.strip() for side in str(entry).split("=")] for entry in entries if str(entry).strip()]
    if not all(len(pair) == 2 and all(pair) for pair in pairs):
        raise InputError(f'dataset.transform takes name = formula, such as "x4 = exp(x4)", not {transform!r}')
    if len({name for name, _ in pairs}) < len(pairs):
        raise InputError("dataset.transform defines a column twice: join the two formulas into one")
    return {pair[0]: pair[1] for pair in pairs}


def compute(name: str, text: str, names: Sequence[str], column: Callable[[str], Floats]) -> Floats:
    """The values of a formula in `names`. A bare function, such as `exp`, applies to the column `name`."""
    from harness.algebra.formula import evaluate, parse_formula  # It imports SymPy.

    if text.isidentifier() and text not in names and name in names:
        text = f"{text}(Symbol({name!r}))"
    expression = parse_formula(text, names)
    if not expression.free_symbols:
        raise InputError(f"dataset.transform makes {name} constant: use a column in its formula")
    with np.errstate(all="ignore"):
        return evaluate(expression, column)
