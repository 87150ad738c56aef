import numpy as np
import pytest
import sympy
import torch
from omegaconf import OmegaConf

import harness
from harness.algebra.balls import arb, precision
from harness.algebra.closed_forms import closed_form

RING = "(x**2 + y**2 - 1)**2"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESS_CACHE", str(tmp_path))


def classes(*subject, **settings):
    return harness.discover(*subject, **{"n_points": 1000, **settings}).components


def shapes(found):
    return [(each.dimension, each.exact_value, each.count) for each in found]


def test_a_field_that_sets_masses_is_a_line():
    (line,) = classes("x*(" + " + ".join(f"h{index}**2" for index in range(24)) + ")")
    assert (line.dimension, line.proved, line.maximal, line.parameters) == (
        1,
        True,
        True,
        [sympy.Symbol("x")],
    )


@pytest.mark.parametrize("digits", [8, 20])
def test_a_light_direction_is_not_flat(digits):
    found = classes(f"(1 - cos(x + y)) + 1e-{digits}*(1 - cos(x - y))", box=4)
    tiny = sympy.Rational(2, 10**digits)
    assert {each.exact_value for each in found} == {0, tiny, 2, 2 + tiny}
    assert all(each.dimension == 0 and each.maximal and each.proved for each in found)
    assert found[0].masses == pytest.approx([float(tiny), 2], rel=1e-6, abs=0)


def test_a_plateau_holds_no_vacuum():
    assert shapes(classes("(1 - exp(-x))**2 + (y**2 - 1)**2", box={"x": [-1, 60]})) == [(0, 0, 2), (0, 1, 1)]


def test_i_is_the_imaginary_unit_and_pi_may_be_a_field():
    (origin,) = classes("(x + I*y)*(x - I*y)")
    assert (list(origin.point), origin.masses) == (["x", "y"], pytest.approx([2, 2]))
    assert classes("(sigma**2 + pi**2 - 1)**2", fields=["sigma", "pi"])[0].dimension == 1
    assert "pi is read as the number" in harness.discover("(x - pi)**2", n_points=100).summary


def test_an_origin_that_attracts_no_start_is_found():
    assert classes("(" + " + ".join(f"x{i}**2" for i in range(8)) + " - 1e-4)**2")[-1].kind == "maximum"


def test_verdicts_are_distinct_and_isolation_needs_a_certificate():
    (certified,) = classes("exp(x) + x**2 + (y - log(2))**2")
    assert (certified.verdict, certified.maximal) == ("certified", True)
    assert [each["exact"] for each in certified.point.values()] == [None, sympy.log(2)]
    (verified,) = classes("exp(x) + x**2 + y**4")
    assert (verified.verdict, verified.maximal, verified.digits) == ("verified", None, 60)
    (proved,) = classes("x**4/4 - x**2/2 - x")
    assert (proved.verdict, str(proved.point["x"]["minimal_polynomial"])) == ("proved", "x**3 - x - 1")


def test_hundreds_of_copies_form_few_classes():
    found = classes(" + ".join(f"(x{index}**2 - 1)**2" for index in range(5)), n_points=10_000)
    assert shapes(found) == [(0, k, n) for k, n in enumerate([32, 80, 80, 40, 10, 1])]


def test_periodic_fields_give_two_proved_circles():
    found = classes("1 - cos(x - y)", periodic=["x", "y"])
    assert shapes(found) == [(1, 0, 1), (1, 2, 1)]
    assert all(each.proved and each.closed for each in found)


def test_a_superpotential_alone_gives_its_f_term_moduli_space():
    (branch,) = classes(superpotential="s*(x*y - 1)")
    assert (branch.dimension, branch.proved, branch.supersymmetric) == (2, True, True)


def test_a_model_file_has_couplings_definitions_and_a_metric(tmp_path):
    path = tmp_path / "model.yaml"
    path.write_text(
        "expression: lam*(r2 - v**2)**2\ndefinitions: {r2: x**2 + y**2}\n"
        "couplings: {lam: 5e-1, v: 1}\nmetric: 1 + r2\n"
    )
    ring, top = classes(model=path, couplings={"v": "sqrt(2)"})
    assert (str(ring.polynomials[0]), top.exact_value) == ("x**2 + y**2 - 2", 2)
    assert ring.masses == pytest.approx([0, 8 / 3])


def test_the_so8_model_on_its_g2_slice_has_the_published_vacua():
    model = OmegaConf.load(harness.__path__[-1] + "/conf/dataset/so8.yaml")
    equal = {f"z{index}": "z" for index in range(1, 8)}
    found = classes(superpotential=model.superpotential, kahler=model.kahler, definitions=equal)
    published = "-216*sqrt(2)*3**(1/4)/(25*sqrt(5)), -25*sqrt(5)/8, -2*5**(3/4), -6"
    assert [each.exact_value for each in found] == list(sympy.sympify(published))
    assert all(each.proved and each.maximal for each in found)
    assert [each.supersymmetric for each in found] == [True, False, False, True]
    assert found[0].m2L2 == pytest.approx([4 - 6**0.5, 4 + 6**0.5])
    assert (found[-1].m2L2, found[-1].stable) == (pytest.approx([-2, -2]), True)


def test_a_pytorch_function_is_verified_only_to_its_own_precision():
    def potential(a, b):
        matrix = torch.matrix_exp(torch.stack([a, b, b, -a], dim=1).reshape(-1, 2, 2))
        return (matrix[:, 0, 0] + matrix[:, 1, 1] - 3) ** 2

    orbit, origin = classes(potential)
    assert (orbit.dimension, orbit.digits, orbit.verdict, origin.exact_value) == (1, 12, "verified", 1)


@pytest.mark.parametrize(
    "text", ["-3*pi/7", "log(1 + sqrt(2))/2", "1 + 2**(1/3)", "acos(-1/4)", "sqrt(6)*log(2)/3"]
)
def test_closed_forms_are_recognised_and_near_misses_are_not(text):
    exact = sympy.sympify(text)
    with precision(400):
        ball = arb(f"{exact.evalf(70)} +/- 1e-60")
        miss = ball + arb(10) ** -30 * arb.const_euler()
    assert abs((closed_form(ball).expression - exact).evalf(100)) < 1e-90
    assert closed_form(miss) is None


def test_a_table_of_points_is_a_subject_too():
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 500)
    (circle,) = harness.discover(np.column_stack([np.cos(angles), np.sin(angles)])).components
    assert (str(circle.polynomials[0]), circle.verdict) == ("x1**2 + x2**2 - 1", "numerical")
