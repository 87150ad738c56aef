import numpy as np
import pytest
import sympy
import torch

from harness import InputError
from harness.datasets import Potential

RING = "(x**2 + y**2 - 1)**2"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESS_CACHE", str(tmp_path))


def sample(expression=None, **settings):
    return Potential(expression, n_points=200, **settings).generate()


@pytest.mark.parametrize(
    "text",
    [
        "sin(x*y) + cos(x)/y - tan(x - y)**3",
        "exp(-x**2)*log(y) + sqrt(x + y)**3 + pi*x**(1/3) + y**x",
        "sinh(x)*cosh(y) - tanh(x*y) + asin(x)*acos(y) + atan(x/y) + tan(x + pi/2) + exp(1)*y",
    ],
)
def test_derivatives_agree_with_sympy(text):
    symbols, points = sympy.symbols("x y"), np.random.default_rng(0).uniform(0.2, 0.9, (300, 2))
    expression, landscape = sympy.sympify(text), Potential(text).landscape

    def truth(*by):
        return sympy.lambdify(symbols, expression.diff(*by) if by else expression)(*points.T)

    values, slopes = landscape.value_and_gradient(points)
    np.testing.assert_allclose(values, truth(), atol=1e-12)
    np.testing.assert_allclose(slopes.T, [truth(a) for a in symbols], atol=1e-11)
    np.testing.assert_allclose(landscape.hessian(points).T, [[truth(a, b) for a in symbols] for b in symbols])


@pytest.mark.parametrize("scale", ["1", "1e-14", "1e14"])
def test_the_cloud_is_the_ring_without_its_centre_in_any_units(scale):
    cloud = sample(f"{scale}*{RING}")
    assert (len(cloud.points), cloud.dimension, cloud.metrics["potential_value"]) == (200, 1, 0)
    assert cloud.metrics["n_other_values"] > 0
    np.testing.assert_allclose(np.hypot(cloud.points.x, cloud.points.y), 1, atol=1e-12)


def test_level_selects_a_value_of_the_potential():
    assert abs(sample(RING, level=1).points.to_numpy()).max() < 1e-12
    with pytest.raises(InputError, match="one of 0, 1"):
        sample(RING, level=0.5)


def test_the_equation_of_a_held_field_must_hold_too():
    cloud = sample(f"{RING} + z*x", held={"z": 0}, level=0)
    assert cloud.variables == ("x", "y")
    np.testing.assert_allclose(abs(cloud.points), [[0, 1]] * 200, atol=1e-12)


def test_box_and_exponentiate_shape_the_columns():
    cloud = sample("(y - exp(x))**2", box={"x": [1, 2], "y": [2, 8]}, exponentiate=["x"])
    np.testing.assert_allclose(cloud.points.x, cloud.points.y)
    assert cloud.points.y.min() > 1.5


def test_a_flat_tail_is_not_a_critical_point():
    cloud = sample("y**2 + x**2*exp(-x**2)", box=4)
    assert set(cloud.survey.points[:, 0].round(9)) == {-1, 0, 1}
    assert cloud.metrics["n_escaped"] > 0
    with pytest.raises(InputError, match="ran off towards infinity"):
        sample("exp(-x) + y**2")


def test_isolated_points_are_announced(caplog):
    assert sample("x**4 + (y**2 - 1)**2").dimension == 0
    assert "isolated" in caplog.text


def test_points_do_not_slide_into_a_crossing():
    assert (abs(sample("z**2*(x**2 + y**2)").points).max(axis=1) > 0.05).mean() > 0.75


def test_a_pytorch_function_gives_the_points_of_its_formula():
    expected = sample(f"{RING} + z**2", held={"z": 0}).points
    by_field = sample(function=lambda x, y, z: (x**2 + y**2 - 1) ** 2 + z**2, held={"z": 0})
    stacked = sample(function=lambda p: (torch.sum(p**2, dim=1) - 1) ** 2, fields=["x", "y"])
    np.testing.assert_allclose(by_field.points, expected, atol=1e-6)
    np.testing.assert_allclose(stacked.points, expected, atol=1e-6)


def test_the_derivatives_of_matrix_exp_are_those_of_pytorch():
    def potential(p):
        return (torch.matrix_exp(p.reshape(-1, 2, 2)) ** 2).sum(dim=(1, 2))

    points = np.random.default_rng(0).uniform(-2, 2, (300, 4))
    hessians = Potential(function=potential, fields=list("abcd")).landscape.hessian(points)
    for row in (0, 299):
        truth = torch.autograd.functional.hessian(lambda p: potential(p)[0], torch.tensor(points[row]))
        np.testing.assert_allclose(hessians[row], truth, rtol=1e-8)


def test_complex_functions_agree_with_numpy():
    text = "re(sin(z)*conj(w)**2) + im(log(z)/cosh(w)) + abs(tanh(z) + sqrt(w))**3 + abs(exp(I*z) - cos(w))"
    points = np.random.default_rng(0).uniform(-1, 1, (50, 4))
    z, w = points.view(complex).T
    truth = (np.sin(z) * w.conj() ** 2).real + (np.log(z) / np.cosh(w)).imag
    truth += abs(np.tanh(z) + np.sqrt(w)) ** 3 + abs(np.exp(1j * z) - np.cos(w))
    np.testing.assert_allclose(
        Potential(text, complex=["z", "w"]).landscape.value_and_gradient(points)[0], truth
    )


def test_a_no_scale_kahler_potential_leaves_only_the_matter_f_term():
    dataset = Potential(
        superpotential="1 + c**3", kahler="-3*log(T + conj(T) - abs(c)**2)", complex=["T", "c"]
    )
    points = dataset.space.draw(np.random.default_rng(0), 200)
    t, c = np.ascontiguousarray(points).view(complex).T
    volume = 2 * t.real - abs(c) ** 2
    assert volume.min() > 0
    values = dataset.landscape.value_and_gradient(points)[0]
    np.testing.assert_allclose(values, abs(3 * c**2) ** 2 / (3 * volume**2), atol=1e-8)


def test_the_cache_tells_apart_functions_with_the_same_source():
    for radius in (1.0, 1.5):
        cloud = sample(function=lambda x, y, r=radius: (x**2 + y**2 - r**2) ** 2)
        np.testing.assert_allclose(np.hypot(cloud.points.x, cloud.points.y), radius)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "set one of"),
        ({"expression": "__import__('os').getcwd()"}, "cannot read"),
        ({"expression": "x**2 = y"}, "not an equation"),
        ({"expression": "3"}, "constant"),
        ({"expression": RING, "held": {"w": 0}}, "dataset.held"),
        ({"expression": RING, "held": {"x": "a"}}, "a number"),
        ({"expression": RING, "held": {"x": 0, "y": 0}}, "no field is left"),
        ({"expression": "x**2/y", "held": {"y": 0}}, "divides by zero"),
        ({"expression": RING, "exponentiate": ["w"]}, "dataset.exponentiate"),
        ({"expression": RING, "box": [1, -1]}, "low below high"),
        ({"expression": "+".join(f"x{i}**2" for i in range(101))}, "the limit is 100"),
        ({"expression": "x**2 + I*y"}, "not real"),
        ({"expression": "(sigma**2 + pi**2 - 1)**2"}, "pi may be a field"),
        ({"expression": "lambda_*x**2", "couplings": {"lam": 1}}, "lam is in no formula"),
        ({"expression": "a", "definitions": {"a": "b**2", "b": "x"}}, "defined before"),
        ({"superpotential": "z*conj(z)"}, "holomorphic"),
        ({"superpotential": "m*z**2", "complex": ["z"]}, "m is in neither"),
        ({"superpotential": "z", "kahler": "-abs(z)**2"}, "metric is positive"),
        ({"expression": RING, "metric": [[1, "x"], [0, 1]]}, "symmetric"),
        ({"expression": "cos(x/2)", "periodic": ["x"]}, "does not repeat"),
        ({"model": "no_such_file.yaml"}, "cannot read dataset.model"),
        ({"expression": "log(x)", "box": [-2, -1]}, "not finite anywhere"),
        ({"function": "no_such_module.potential"}, "cannot import"),
        ({"function": lambda x, y: (x * y).sum()}, "one value for each point"),
    ],
)
def test_bad_input_is_refused_in_one_line(settings, message):
    with pytest.raises(InputError, match=message) as refusal:
        sample(**settings)
    assert "\n" not in str(refusal.value)
