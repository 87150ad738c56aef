"""Users' lists of formulas: the equations of a variety, or the known targets of a file."""

from collections.abc import Iterable, Mapping, Sequence

from harness.algebra.polynomial import Polynomial
from harness.errors import InputError

Formulas = str | Sequence[str] | Mapping[str, str]


def named_formulas(setting: str, formulas: Formulas | None) -> dict[str, str]:
    """From a mapping, a list, or one text with `;` between formulas. Unnamed ones become f1, f2, ..."""
    if isinstance(formulas, Mapping):
        return {str(name): str(text) for name, text in formulas.items()}
    if isinstance(formulas, str):
        formulas = [text for text in formulas.split(";") if text.strip()]
    if formulas is not None and not isinstance(formulas, Iterable):
        raise InputError(f'{setting} takes formulas such as "x**2 + y**2 = 1", not {formulas!r}')
    return {f"f{index}": str(text) for index, text in enumerate(formulas or (), 1)}


def parse_relation(text: str, variables: Sequence[str]) -> Polynomial:
    relation = Polynomial.parse(text, variables)
    if relation.degree == 0:
        raise InputError(f"{text[:80]!r} is constant, so it states no relation between the variables")
    return relation
