"""The texts of a model as SymPy expressions, with every name a field, a coupling or a definition."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import sympy

from harness.algebra.formula import parse_formula
from harness.errors import InputError

_CONSTANTS = {"pi": sympy.pi, "I": sympy.I}


class Reader:
    """`texts` are all the model's formulas. `listed` names every field, if the user has done so."""

    def __init__(
        self,
        texts: Sequence[Any],
        listed: Sequence[str],
        complex_fields: Sequence[str],
        couplings: Mapping[str, Any],
        definitions: Mapping[str, Any],
    ) -> None:
        declared = [*dict.fromkeys([*listed, *complex_fields]), *couplings, *definitions]
        if twice := [name for name in declared if declared.count(name) > 1]:
            raise InputError(f"{twice[0]} is more than one of a field, a coupling and a definition")
        self._allowed = declared if listed else None
        self._known = {name: value for name, value in _CONSTANTS.items() if name not in declared}
        self._known |= {name: sympy.Symbol(name) for name in _CONSTANTS if name in declared}

        # Names are collected before couplings get their values, so that a zero removes no field.
        plain = {name: sympy.Symbol(name) for name in _CONSTANTS}
        parsed = [
            parse_formula(text, self._allowed, plain, complex_valued=True)
            for text in [*texts, *definitions.values()]
        ]
        used = {symbol.name for each in parsed for symbol in each.free_symbols}
        others = sorted(used - {*declared, *_CONSTANTS}, key=_natural_order)
        self.names = tuple(dict.fromkeys([*listed, *complex_fields, *others]))
        self.unused = [name for name in couplings if name not in used]
        guessed = [] if listed else [name for name in _CONSTANTS if name in used - set(declared)]
        for name in guessed:
            if any(_is_squared_like_a_field(each, name, self.names) for each in parsed):
                raise InputError(
                    f"{name} may be a field or a number here: name all fields in dataset.fields, "
                    f"with {name} if it is one"
                )
        self.notes = tuple(
            f"{name} is read as {'the imaginary unit' if name == 'I' else 'the number 3.14159...'}. "
            "To make it a field, list it in dataset.fields."
            for name in guessed
            if name == "pi" or not complex_fields
        )

        for name, value in couplings.items():
            self._known[name] = self.number(value, f"the coupling {name}")
        for name, text in definitions.items():
            self._known[name] = self(text)
            if early := [each for each in self._known[name].free_symbols if each.name in definitions]:
                raise InputError(f"the definition of {name} uses {early[0]}, which must be defined before it")

    def __call__(self, text: Any) -> Any:
        expression = parse_formula(text, self._allowed, self._known, complex_valued=True)
        if any(abs(number) > 1e100 for number in expression.atoms(sympy.Rational)):
            raise InputError("the potential holds a number above 1e100: rescale it")
        return expression

    def number(self, text: Any, what: str) -> Any:
        value = parse_formula(text, None, self._known | _CONSTANTS, complex_valued=True)
        if value.free_symbols:
            raise InputError(f"{what} must be a number, such as 0.5, 1/3 or 2*pi, not {text!r}")
        return value


def without_name(text: Any, letter: str, setting: str) -> str:
    """`V = ...` names the potential. Any other equation is no potential."""
    text = re.sub(rf"^\s*{letter}\s*(\([^()]*\))?\s*=", "", str(text))
    if "=" in text:
        raise InputError(f"dataset.{setting} is a potential, not an equation: remove the =")
    return text


def _is_squared_like_a_field(expression: Any, name: str, fields: Sequence[str]) -> bool:
    """As pi is in sigma**2 + pi**2."""
    square, squares = sympy.Symbol(name) ** 2, {sympy.Symbol(each) ** 2 for each in fields}
    for total in expression.atoms(sympy.Add):
        terms = [
            (term.as_coeff_Mul()[0] > 0, set(sympy.Mul.make_args(term.as_coeff_Mul()[1])))
            for term in total.args
        ]
        alone = {sign for sign, parts in terms if square in parts and not _names(parts) & set(fields)}
        if any(sign in alone and parts & squares for sign, parts in terms):
            return True
    return False


def _names(parts: set[Any]) -> set[str]:
    return {symbol.name for part in parts for symbol in part.free_symbols}


def _natural_order(name: str) -> list[Any]:
    """x2 before x10."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]
