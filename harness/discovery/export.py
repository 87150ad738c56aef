"""A component's equations and parametrisation in the syntax of SymPy, LaTeX and Mathematica."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import sympy
from sympy.printing.mathematica import mathematica_code

from ..algebra.notation import symbol_latex, symbol_text
from ..algebra.polynomial import Polynomial
from .family import Family


def to_text(expression: Any) -> str:
    """Text that `sympy.sympify` reads back, whatever the variables are called."""
    return str(expression.xreplace({s: sympy.Symbol(symbol_text(s.name)) for s in expression.free_symbols}))


def to_latex(expression: Any) -> str:
    return str(
        sympy.latex(expression, symbol_names={s: symbol_latex(s.name) for s in expression.free_symbols})
    )


def to_mathematica(expression: Any, variables: Sequence[str]) -> str:
    """A name that Mathematica would misread (`x_1`, `E`) becomes `var[n]`, for column n."""
    odd = {
        sympy.Symbol(name): sympy.Symbol(f"var[{column + 1}]")
        for column, name in enumerate(variables)
        if not re.fullmatch(r"[a-z][A-Za-z0-9]*", name) or name == "var"
    }
    return re.sub(r"(?<=\d\.)(\d*)e\+?(-?\d+)\b", r"\1*^\2", mathematica_code(expression.xreplace(odd)))


def exports(
    polynomials: Sequence[Polynomial], family: Family | None, variables: Sequence[str]
) -> dict[str, str]:
    """The relations, which equal zero, and the rules that solve them."""
    columns = family.principal().columns if family else {}
    rules = {sympy.Symbol(name): value for name, value in columns.items() if value != sympy.Symbol(name)}
    relations = [polynomial.to_sympy() for polynomial in polynomials]
    lines = [each.to_latex() + (" &= 0" if each.exact else r" &\approx 0") for each in polynomials]
    lines += [f"{to_latex(name)} &= {to_latex(value)}" for name, value in rules.items()]
    python_rules = ", ".join(f"{to_text(name)}: {to_text(value)}" for name, value in rules.items())
    wolfram = [to_mathematica(each, variables) for each in relations]
    wolfram_rules = [" -> ".join(to_mathematica(side, variables) for side in rule) for rule in rules.items()]
    return {
        "sympy": f"([{', '.join(map(str, polynomials))}], {{{python_rules}}})",
        "latex": "\\begin{align*}\n" + " \\\\\n".join(lines) + "\n\\end{align*}" if lines else "",
        "mathematica": f"{{{{{', '.join(wolfram)}}}, {{{', '.join(wolfram_rules)}}}}}",
    }


def write_exports(folder: Path, components: Sequence[Mapping[str, Any]]) -> None:
    """One file for each syntax, with an entry for each component."""

    def title(number: int, component: Mapping[str, Any]) -> str:
        return f"component {number}: dimension {component['dimension']}, {component['status']}"

    entries = [(title(number, each), each["exports"]) for number, each in enumerate(components, 1)]
    files = {
        "components.sympy.txt": "[" + ",\n ".join(texts["sympy"] for _, texts in entries) + "]",
        "components.tex": "\n".join(f"% {name}\n{texts['latex']}" for name, texts in entries),
        "components.wl": "{\n"
        + ",\n".join(f"(* {name} *)\n{texts['mathematica']}" for name, texts in entries)
        + "\n}",
    }
    for name, text in files.items():
        (folder / name).write_text(text + "\n", encoding="utf-8")
