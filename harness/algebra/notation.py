"""Polynomials as text that SymPy reads, and as LaTeX."""

import builtins
import keyword
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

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
    if polynomial.surds:
        sizes = [str(abs(surd)) for surd in polynomial.surds]
    else:
        sizes = [_decimal(abs(value), digits) for value in polynomial.coefficients.tolist()]
    names = [symbol_text(name) for name in polynomial.variables]
    return _join(polynomial, sizes, names, "{}**{}".format, "*")


def to_latex(polynomial: "Polynomial", digits: int = 6) -> str:
    if polynomial.surds:
        sizes = [str(abs(surd)) for surd in polynomial.surds]
    else:
        sizes = [_decimal(abs(value), digits) for value in polynomial.coefficients.tolist()]
    for pattern, replacement in (
        (r"\*?sqrt\((\d+)\)", r"\\sqrt{\1}"),
        (r"(\d+)/(\d+)", r"\\frac{\1}{\2}"),
        (r"e\+?(-?)0*(\d+)", r" \\cdot 10^{\1\2}"),
    ):
        sizes = [re.sub(pattern, replacement, size) for size in sizes]
    names = [symbol_latex(name) for name in polynomial.variables]
    return _join(polynomial, sizes, names, "{}^{{{}}}".format, " ")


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


def _decimal(value: float, digits: int | None) -> str:
    return repr(value).removesuffix(".0") if digits is None else f"{value:.{digits}g}"


def _join(
    polynomial: "Polynomial",
    sizes: Sequence[str],
    names: Sequence[str],
    power: Callable[[str, int], str],
    times: str,
) -> str:
    text = ""
    for exponent, value, size in zip(
        polynomial.exponents.tolist(), polynomial.coefficients, sizes, strict=True
    ):
        factors = [name if n == 1 else power(name, n) for name, n in zip(names, exponent, strict=True) if n]
        term = times.join(factors if size == "1" and factors else [size, *factors])
        if text:
            text += (" - " if value < 0 else " + ") + term
        else:
            text = "-" + term if value < 0 else term
    return text or "0"
