"""Polynomials as text that SymPy reads, and as LaTeX."""

import builtins
import keyword
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .surd import Surd

if TYPE_CHECKING:
    from .polynomial import Polynomial

_GREEK = frozenset(
    """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau phi chi psi
    omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega""".split()  # noqa: SIM905
)
_LATEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
)


def to_text(polynomial: "Polynomial", digits: int | None = None) -> str:
    """Text for `sympy.sympify`. Floats keep every digit unless `digits` is given."""
    return _join(polynomial, lambda value: _decimal(value, digits), symbol_text, "{}**{}".format, "*")


def to_latex(polynomial: "Polynomial") -> str:
    return _join(polynomial, _number_latex, symbol_latex, "{}^{{{}}}".format, " ")


def _number_latex(value: Surd | float) -> str:
    text = re.sub(r"\*?sqrt\((\d+)\)", r"\\sqrt{\1}", _decimal(value, None))
    text = re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", text)
    return re.sub(r"e\+?(-?)0*(\d+)", r" \\cdot 10^{\1\2}", text)


def symbol_text(name: str) -> str:
    """`name` itself, or `Symbol('name')` where SymPy would read it as something else (`E`, `x (mm)`)."""
    if re.fullmatch(r"[a-z]_?[0-9]*", name):
        return name
    import sympy

    taken = keyword.iskeyword(name) or hasattr(sympy, name) or hasattr(builtins, name)
    return name if name.isascii() and name.isidentifier() and not taken else f"Symbol({name!r})"


def symbol_latex(name: str) -> str:
    match = re.fullmatch(r"([A-Za-z]+)_?([0-9]*)", name)
    if not match or not (len(match[1]) == 1 or match[1] in _GREEK):
        return rf"\text{{{escape_latex(name)}}}"
    stem = match[1] if len(match[1]) == 1 else "\\" + match[1]
    return f"{stem}_{{{match[2]}}}" if match[2] else stem


def escape_latex(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX_ESCAPES)


def _decimal(value: Surd | float, digits: int | None) -> str:
    return (
        str(value).removesuffix(".0") if digits is None or isinstance(value, Surd) else f"{value:.{digits}g}"
    )


def _join(
    polynomial: "Polynomial",
    number: Callable[[Any], str],
    symbol: Callable[[str], str],
    power: Callable[[str, int], str],
    times: str,
) -> str:
    inner, origin = polynomial.written
    names = [
        f"({symbol(name)} {'-' if offset > 0 else '+'} {number(abs(offset))})" if offset else symbol(name)
        for name, offset in zip(inner.variables, origin.tolist(), strict=True)
    ]
    text, values = "", inner.coefficients.tolist()
    for exponent, value, given in zip(inner.exponents.tolist(), values, inner.surds or values, strict=True):
        size = number(abs(given))
        factors = [name if n == 1 else power(name, n) for name, n in zip(names, exponent, strict=True) if n]
        term = times.join(factors if size == "1" and factors else [size, *factors])
        if text:
            text += (" - " if value < 0 else " + ") + term
        else:
            text = "-" + term if value < 0 else term
    return text or "0"
