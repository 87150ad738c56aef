import numpy as np
import pandas as pd
import pytest
import sympy

from harness import InputError, Polynomial, monomials
from harness.algebra.formula import parse_formula
from harness.points import read_points


@pytest.mark.parametrize("seed", range(10))
def test_values_and_gradient_agree_with_sympy(seed):
    rng = np.random.default_rng(seed)
    polynomial = Polynomial(rng.integers(0, 4, (7, 3)), rng.standard_normal(7))
    points = rng.standard_normal((5, 3))
    symbols, expression = sympy.symbols("x1:4"), sympy.sympify(str(polynomial))

    def slow(function):
        return [float(function.subs(dict(zip(symbols, point, strict=True)))) for point in points]

    assert polynomial(points) == pytest.approx(slow(expression))
    assert (
        pytest.approx(np.array([slow(expression.diff(s)) for s in symbols])) == polynomial.gradient(points).T
    )


def test_like_terms_merge_and_zero_terms_go():
    assert str(Polynomial([[1, 0], [0, 2], [1, 0], [0, 0]], [1, 3, -1, 2])) == "3*x2**2 + 2"


def test_a_dataframe_is_matched_by_name():
    table = pd.DataFrame({"y": [1.0], "other": [9.0], "x": [3.0]})
    assert Polynomial.parse("x - 2*y", ["x", "y"])(table) == [1.0]


@pytest.mark.parametrize("name", ["lambda", "E", "I", "x (mm)", "beta", "S", "len", "µ", "a'b", "2θ", "pi"])
def test_any_column_name_survives_text(name):
    polynomial = Polynomial.parse(f"sqrt(2)*Symbol({name!r})**2 - y/3", [name, "y"])
    expected = sympy.sqrt(2) * sympy.Symbol(name) ** 2 - sympy.Symbol("y") / 3
    assert polynomial.exact
    assert sympy.sympify(str(polynomial)) == polynomial.to_sympy() == expected
    assert Polynomial.parse(str(polynomial), [name, "y"]) == polynomial


def test_latex_escapes_names():
    latex = Polynomial.parse("sqrt(2)*x10^2 - 50% & \\up", ["x10", "50% & \\up"]).to_latex()
    assert latex == r"\sqrt{2} x_{10}^{2} - \text{50\% \& \textbackslash{}up}"


@pytest.mark.parametrize(
    "text",
    ["__import__('os')", "x.real", "[x]", "9**9**9", "2x", "x +", "1/0", "(lambda: 1)()", "'x'", "x<1"],
)
def test_a_formula_is_only_arithmetic(text):
    with pytest.raises(InputError, match="cannot read the formula"):
        parse_formula(text)


def test_a_polynomial_too_large_to_expand_is_refused():
    with pytest.raises(InputError, match="at most"):
        Polynomial.parse("(a + b + c + d + 1)**90", list("abcd"))


def test_monomials_agree_with_plain_powers():
    exponents, points = monomials.basis(4, 5), np.random.default_rng(0).standard_normal((6, 4))
    assert len(np.unique(exponents, axis=0)) == 126
    assert monomials.evaluate(points, exponents) == pytest.approx(
        np.prod(points[:, None] ** exponents, axis=2)
    )


@pytest.mark.parametrize(
    ("points", "message"),
    [
        (np.ones(10), r"shape \(n, d\)"),
        (np.ones((2, 3)), "too few points"),
        (np.r_[np.ones((8, 2)), [[1, np.nan]]], "NaN in row 9, column x2"),
        (np.ones((9, 2)) * 1j, "complex"),
        ([["a", "b"]] * 9, "real numbers"),
        (pd.DataFrame(np.ones((9, 2)), columns=["a", "a"]), "two columns are named 'a'"),
    ],
)
def test_bad_points_are_refused_with_the_cause(points, message):
    with pytest.raises(InputError, match=message):
        read_points(points)
