"""Users' formulas to SymPy expressions, by walking the syntax tree. Nothing is evaluated as Python."""

import ast
import keyword
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np
import sympy

from ..arrays import Floats
from ..errors import InputError

MAX_EXPONENT = 100
MAX_LENGTH = 100_000

_FUNCTIONS = {
    name: getattr(sympy, name)
    for name in ("sqrt", "exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan")
} | {"ln": sympy.log}
# Left unevaluated, since SymPy's own would rewrite them in still other functions.
COMPLEX_FUNCTIONS = {name: sympy.Function(name) for name in ("conj", "abs", "re", "im")}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}
# SymPy rewrites some calls, such as tan(x + pi/2), into functions that NumPy lacks.
_RECIPROCALS = {"cot": np.tan, "coth": np.tanh}
_QUOTED_SYMBOL = r"""Symbol\((?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\)"""


def parse_formula(
    text: str,
    variables: Sequence[str] | None = None,
    known: Mapping[str, Any] | None = None,
    complex_valued: bool = False,
) -> Any:
    """Read arithmetic, `^` or `**`, elementary functions, `pi` and at most one `=` (left minus right).

    With `variables`, no other name is allowed, and they may be any text (`lambda`, `x (mm)`). Without,
    every other name becomes a symbol. Decimals are read as the exact fractions that they spell.
    `known` names stand for expressions. A `complex_valued` formula may use `COMPLEX_FUNCTIONS` too.
    """
    text = str(text)
    if len(text) > MAX_LENGTH:
        raise InputError(f"the formula is longer than the limit of {MAX_LENGTH:,} characters")
    try:
        functions = _FUNCTIONS | (COMPLEX_FUNCTIONS if complex_valued else {})
        source, symbols = _mask_names(text, variables, known or {}, functions)
        sides = re.split("==?", " ".join(source.replace("^", "**").split()), maxsplit=1)
        left, *right = (_build(ast.parse(side.strip(), mode="eval").body, symbols) for side in sides)
        expression = left - sum(right)
        if expression.has(sympy.zoo, sympy.nan, sympy.oo) or (expression.has(sympy.I) and not complex_valued):
            raise ValueError("it divides by zero or is not real")
        return expression
    except SyntaxError:
        reason = "check its brackets and operators, and write every product with *"
    except (RecursionError, MemoryError):
        reason = "it is nested too deeply; group long sums in brackets"
    except ValueError as error:
        reason = str(error)
    raise InputError(f"cannot read the formula {text[:80]!r}: {reason}")


def evaluate(node: Any, column: Callable[[str], Floats]) -> Any:
    """The values of an expression, given those of each symbol by its name."""
    if node.is_Symbol:
        return column(node.name)
    if node.is_number:
        return float(node) if node.is_extended_real else np.nan
    arguments = [evaluate(argument, column) for argument in node.args]
    if node.is_Add or node.is_Mul or node.is_Pow:
        return reduce(np.add if node.is_Add else np.multiply if node.is_Mul else np.power, arguments)
    function = node.func.__name__.lower()
    return (
        1 / _RECIPROCALS[function](*arguments)
        if function in _RECIPROCALS
        else getattr(np, function)(*arguments)
    )


def _mask_names(
    text: str, variables: Sequence[str] | None, known: Mapping[str, Any], functions: Mapping[str, Any]
) -> tuple[str, dict[str, Any]]:
    """Swap each variable for a placeholder, since Python's parser refuses or rewrites many names."""
    symbols: dict[str, Any] = {}
    # A name such as `2` or `-` would swallow the arithmetic; those need `Symbol('...')`.
    spelled = [name for name in variables or () if not name.isidentifier() and re.search(r"[^\W\d]", name)]
    odd = [rf"(?<![\w.]){re.escape(name)}(?!\w)" for name in sorted(spelled, key=len, reverse=True)]

    def mask(match: re.Match[str]) -> str:
        name = match[0]
        if re.fullmatch(_QUOTED_SYMBOL, name):
            name = ast.literal_eval(name[len("Symbol") :])
        elif name not in spelled and text[match.end() :].lstrip().startswith("("):
            if name not in functions or keyword.iskeyword(name):
                raise ValueError(f"{name} is not one of the functions {', '.join(functions)}")
            return name
        elif name == "pi" and name not in (*known, *(variables or ())):
            return name
        if variables is not None and name not in variables and name not in known:
            raise ValueError(f"{name} is not one of the variables {', '.join(variables)}")
        placeholder = f"v{len(symbols)}"
        symbols[placeholder] = known.get(name, sympy.Symbol(name))
        return f" {placeholder} "

    return re.sub("|".join([_QUOTED_SYMBOL, *odd, r"(?<![\w.])[^\W\d]\w*"]), mask, text), symbols


def _build(node: ast.expr, symbols: dict[str, Any]) -> Any:
    match node:
        case ast.Constant(value=int() | float() as value) if abs(value) < 1e308:
            return sympy.Rational(repr(value))
        case ast.Name(id=name):
            return sympy.pi if name == "pi" else symbols[name]
        case ast.BinOp(op=ast.Add() | ast.Sub()):
            terms = []
            while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
                term = _build(node.right, symbols)
                terms.append(term if isinstance(node.op, ast.Add) else -term)
                node = node.left
            return sympy.Add(_build(node, symbols), *terms)
        case ast.BinOp(left, ast.Pow(), right):
            return _power(_build(left, symbols), _build(right, symbols))
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_build(left, symbols), _build(right, symbols))
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_build(operand, symbols))
        case ast.Call(ast.Name(id=name), [argument], []) if function := (_FUNCTIONS | COMPLEX_FUNCTIONS).get(
            name
        ):
            return function(_build(argument, symbols))
    raise ValueError("only numbers, variables, + - * / ** and functions of one argument are allowed")


def _power(base: Any, exponent: Any) -> Any:
    """`base ** exponent`, refused where a tower such as 9**9**9 would take all time and memory."""
    if exponent.is_number:
        nested = [abs(power.exp) for power in base.atoms(sympy.Pow) if power.exp.is_number]
        bits = max((max(abs(n.p), n.q).bit_length() for n in base.atoms(sympy.Rational)), default=1)
        if abs(exponent) * max(nested, default=1) > MAX_EXPONENT or abs(exponent) * bits > 4096:
            raise ValueError(f"a power is too large (exponents go up to {MAX_EXPONENT})")
    return base**exponent
