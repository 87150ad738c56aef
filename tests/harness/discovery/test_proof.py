import numpy as np
import pytest
import sympy

from harness import Polynomial
from harness.algebra.fractions import Algebra
from harness.datasets import Potential
from harness.discovery.export import exports
from harness.discovery.family import Family
from harness.discovery.proof import Claim, Prover

ANGLES = np.random.default_rng(0).uniform(0, 2 * np.pi, 200)
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
RING = "(x**2 + y**2 - 1)**2"


def prove(potential, relations, points, dimension=1, **settings):
    landscape = Potential(potential, **settings).landscape
    polynomials = [Polynomial.parse(relation, landscape.variables) for relation in relations]
    error = np.full(points.shape[1], 1e-9)
    return Prover().prove(Claim(polynomials, landscape.variables, dimension, points, error, landscape))


def test_a_conic_gets_a_rational_parametrisation():
    verdict = prove(RING, ["x**2 + y**2 - 1"], CIRCLE)
    x, y = verdict.family.columns.values()
    assert verdict.proved
    assert x.is_rational_function() and y.is_rational_function()
    assert sympy.cancel(x**2 + y**2) == 1


def test_a_curve_of_genus_one_gets_a_square_root():
    x = 1 + ANGLES
    points = np.column_stack([x, np.sign(CIRCLE[:, 1]) * np.sqrt(x**3 - x)])
    verdict = prove("(y**2 - x**3 + x)**2", ["y**2 - x**3 + x"], points)
    assert verdict.proved
    assert sympy.expand(verdict.family.principal().columns["y"] ** 2) == sympy.sympify("x**3 - x")


def test_a_relation_wrong_by_less_than_the_points_can_show_is_not_proved():
    verdict = prove(RING, ["x**2 + y**2 - 1.000000000001"], CIRCLE)
    assert verdict.family is not None
    assert not verdict.proved
    assert "does not reduce to zero" in verdict.reason


def test_a_held_fields_derivative_must_vanish_too():
    assert "dV/dz" in prove(f"{RING} + z*x", ["x**2 + y**2 - 1"], CIRCLE, held={"z": 0}).reason


def test_a_true_family_that_misses_the_points_is_not_proved():
    two_rings = "((x**2 + y**2 - 1)*(x**2 + y**2 - 4))**2"
    assert prove(two_rings, ["x**2 + y**2 - 4"], 2 * CIRCLE).proved
    assert not prove(two_rings, ["x**2 + y**2 - 4"], CIRCLE).proved
    assert not prove(two_rings, ["x**2 + y**2 - 4"], np.vstack([2 * CIRCLE, CIRCLE[:20]])).proved


@pytest.mark.parametrize(("relations", "dimension"), [(["z", "x**2 + y**2 - 1"], 2), (["z"], 1)])
def test_a_family_of_another_dimension_is_not_proved(relations, dimension):
    points = np.pad(CIRCLE, ((0, 0), (0, 1)))
    assert not prove("z**2", relations, points, dimension, fields=["x", "y", "z"]).proved


def test_a_square_root_that_holds_on_one_branch_only_is_not_proved():
    x = 1 + ANGLES
    assert not prove("(y - sqrt(x**3 - x))**2", ["y**2 - x**3 + x"], np.c_[x, np.sqrt(x**3 - x)]).proved


def test_exact_arithmetic_agrees_with_sympy_on_random_expressions():
    rng, (x, y) = np.random.default_rng(0), sympy.symbols("x y")
    leaves = [
        x,
        y,
        sympy.sqrt(2),
        sympy.sqrt(6),
        sympy.exp(x / 2),
        sympy.sqrt(1 / (1 + y)),
        sympy.Rational(2, 3),
    ]
    at = {x: sympy.Float(0.37, 40), y: sympy.Float(1.21, 40)}
    for _ in range(25):
        a, b, c, d, e = (leaves[index] for index in rng.permutation(len(leaves))[:5])
        algebra, expression = Algebra(2), (a + b) ** 2 / (c - d) - e / (a * c + 1)
        value = algebra.from_sympy(expression)
        assert abs((value.simplified().to_sympy() - expression).evalf(30, subs=at)) < 1e-20
        assert (value - algebra.from_sympy(sympy.expand(expression))).is_zero
        assert not value.is_zero


def test_exports_keep_odd_names_as_names():
    variables = ("E", "x_1")
    energy, position = map(sympy.Symbol, variables)
    family = Family({"E": position**2, "x_1": position}, (position,))
    texts = exports([Polynomial.parse("E - x_1**2", variables)], family, variables)
    assert sympy.sympify(texts["sympy"]) == ([energy - position**2], {energy: position**2})
    assert texts["mathematica"] == "{{var[1] - var[2]^2}, {var[1] -> var[2]^2}}"
    assert r"E &= \text{x\_1}^{2}" in texts["latex"]


def test_a_fourth_root_squares_to_the_square_root():
    algebra = Algebra(1)
    assert (algebra.from_sympy(sympy.root(3, 4)) ** 2 - algebra.from_sympy(sympy.sqrt(3))).is_zero
