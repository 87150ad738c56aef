import numpy as np
import pytest
import sympy

from harness.algebra.formula import parse_formula
from harness.algebra.polynomial import Polynomial
from harness.regressors.explicit import read_formulas
from harness.regressors.explicit.clearing import implicit_polynomials

VARIABLES = ("a", "y", "b")
INPUTS = {"a": 0, "b": 2}


def clear(formula, max_terms=80, max_degree=12):
    expression = parse_formula(formula) if isinstance(formula, str) else formula
    return implicit_polynomials(expression, INPUTS, 1, VARIABLES, max_terms, max_degree)


@pytest.mark.parametrize(
    ("formula", "relation"),
    [
        ("2.5", "y - 2.5"),
        ("0", "y"),
        ("a + 1/b", "b*y - a*b - 1"),
        ("1/(1 + 1/(a + b))", "y*(a + b + 1) - a - b"),
        ("(a*a - b*b)/(a - b)", "y - a - b"),
        ("(a*b + 0.3*a)/(b*b + 0.3*b)", "b*y - a"),
        ("sqrt(1 - a*a)", "y**2 + a**2 - 1"),
        ("sqrt(2)*a", "y - sqrt(2)*a"),
        ("b/sqrt(a)", "a*y**2 - b**2"),
        ("sqrt(a) + 1/sqrt(a)", "a*y**2 - (a + 1)**2"),
        ("sqrt(a) + sqrt(b)", "(y**2 - a - b)**2 - 4*a*b"),
        ("sqrt(a + sqrt(b))", "(y**2 - a)**2 - b"),
        ("a**(2/3)", "y**3 - a**2"),
    ],
)
def test_clears_to_the_irreducible_relation(formula, relation):
    (found,), wanted = clear(formula), Polynomial.parse(relation, VARIABLES)
    assert found.exponents.tolist() == wanted.exponents.tolist()
    assert found.coefficients / found.coefficients[0] == pytest.approx(
        wanted.coefficients / wanted.coefficients[0]
    )


def test_offers_each_branch_of_an_absolute_value():
    assert len(clear("sqrt(a*a)")) == 2


@pytest.mark.parametrize(
    "formula",
    [
        "sin(a)",
        "a**b",
        "a**0.123",
        "1/((a + b)**2 - a*a - 2*a*b - b*b)",
        "(a + b + 1)**100",
        " + ".join(f"1/(a + {k}*b + {k * k})" for k in range(1, 40)),
        " + ".join(f"sqrt(a + {k}*b)" for k in range(1, 9)),
        "(a + b + 1)**0.25 + (a*b + 2)**0.25/(a - b)**3 + (a*a + 3*b)**0.25",
        sympy.I * sympy.Symbol("a"),
        sympy.nan,
        sympy.zoo * sympy.Symbol("a"),
    ],
    ids=lambda formula: str(formula)[:30],
)
def test_gives_nothing_for_a_formula_that_is_not_algebraic_or_blows_up(formula):
    assert clear(formula) == []


def test_the_polynomial_vanishes_on_the_graph_of_a_random_formula():
    rng = np.random.default_rng(0)
    a, b = rng.uniform(0.5, 2, (2, 20))

    def grow(depth):
        if depth == 0:
            number = round(rng.uniform(0.5, 2), 3)
            return [("a", a), ("b", b), (str(number), np.full(20, number))][rng.integers(3)]
        (left, one), (right, other) = grow(depth - 1), grow(rng.integers(depth))
        choices = [("({} + {})", one + other), ("({} * {})", one * other), ("({} / {})", one / other)]
        shape, values = [*choices, ("sqrt({})", np.sqrt(one))][rng.integers(4)]
        return shape.format(left, right), values

    n_cleared = 0
    for text, y in (grow(3) for _ in range(60)):
        if polynomials := clear(text):
            n_cleared += 1
            assert min(np.abs(p(np.c_[a, y, b])).max() for p in polynomials) < 1e-8, text
    assert n_cleared >= 55


def test_a_tools_text_is_parsed_and_never_run(tmp_path):
    marker = tmp_path / "ran"
    texts = [
        f"open({str(marker)!r}, 'w')",
        "NaN * u0",
        "u0 / 0.0",
        "u7",
        "((-1.5e-3) * u0) - -2.0 + (u1 ^ 2)",
    ]
    assert read_formulas(texts, 2) == [parse_formula("2 + u1**2 - 0.0015*u0")]
    assert not marker.exists()
