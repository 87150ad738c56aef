import subprocess
import sys
from itertools import permutations

import numpy as np
import pytest

from harness import InputError, Polynomial
from harness.datasets import Sugra5, Sugra13
from harness.datasets.sampling.adam import AdamDescent
from harness.potentials.outcome import occupied_cells

EQUATION_4_12 = {
    "z1": "-sqrt(2)*x1 + sqrt(2)*x1*x8 + x2*x8*x10 - sqrt(2)*x2*x4*x8",
    "z5": "-sqrt(2)*x1**2*x4 + sqrt(2)*x2**2*x4 + sqrt(2)*x1*x2*x4**2 - x1**2*x10 - x2**2*x10",
    "z7": "-2 + 4*x8 - 2*x8**2 + 2*x4**2*x8 - x8**2*x10**2",
}


@pytest.fixture(autouse=True, scope="module")
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HARNESS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def equation_2_5(x):
    """As printed, with a general inverse and the epsilon tensors spelled out."""
    x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13 = x
    r2, r3, tr = np.sqrt(2), np.sqrt(3), np.trace
    nu = np.exp((6 * x7 + 3 * x8 + r3 * x9) / 6) * np.array(
        [
            [1, x10 / r2, x11 / r2 + x10 * x12 / 4],
            [0, np.exp(-x8), np.exp(-x8) * x12 / r2],
            [0, 0, np.exp(-(x8 + r3 * x9) / 2)],
        ]
    )
    m = nu @ nu.T
    inv = np.linalg.inv(m)
    phi = np.array([[0, x4, x5], [-x4, 0, x6], [-x5, -x6, 0]])
    xi2 = np.outer([x1, x2, x3], [x1, x2, x3])
    epsilon = np.zeros((3, 3, 3))
    for order in permutations(range(3)):
        epsilon[order] = np.linalg.det(np.eye(3)[list(order)])

    def triple(a, b, c):
        return np.einsum("mnp,qrs,mq,nr,ps", epsilon, epsilon, a, b, c)

    big = m + (xi2 + phi) @ inv @ (xi2 - phi) + 2 * xi2
    bracket = -tr(m + inv) + tr(phi @ inv @ phi) - 2 * tr(phi @ inv @ xi2) - 2 * tr(xi2) - tr(xi2 @ inv @ xi2)
    bracket += np.linalg.det(inv) * (1 - tr(phi @ phi) - tr(xi2 @ xi2) + tr(xi2) ** 2) / 2
    bracket += triple(inv @ (xi2 - phi), (xi2 + phi) @ inv, big) / 2 + triple(inv, big, big) / 4
    return 4 * np.exp(-4 * x13) + 2 * np.exp(-2 * x13) * bracket


def complex_step_gradient(x):
    return np.array([equation_2_5(x + 1e-30j * step).imag / 1e-30 for step in np.eye(13)])


def test_the_potential_and_its_gradient_are_those_of_the_paper():
    points = np.random.default_rng(0).uniform(-1, 1, (5, 13))
    values, slopes = Sugra13().landscape.value_and_gradient(points)
    np.testing.assert_allclose(values, [equation_2_5(x) for x in points], rtol=1e-10)
    np.testing.assert_allclose(slopes, [complex_step_gradient(x) for x in points], rtol=1e-9)


def test_five_scalars_are_truncated_after_differentiating():
    full = np.zeros(13)
    full[[0, 1, 3, 7, 9]] = free = np.array([0.3, -0.7, 0.5, 0.2, 1.1])
    slopes = Sugra5().landscape.value_and_gradient(free[None])[1][0]
    np.testing.assert_allclose(slopes, complex_step_gradient(full), atol=1e-12)
    assert abs(slopes[12]) > 0.1


def test_the_cloud_lies_on_equation_5_2_and_covers_it():
    cloud = Sugra5(n_points=10_000).generate()
    assert cloud.points.shape == (10_000, 5)
    assert (cloud.variables, cloud.dimension, cloud.clean) == (("x1", "x2", "x4", "x8", "x10"), 3, True)
    x1, x2, x4, x8, x10 = np.vstack([cloud.points, cloud.held_out]).T
    np.testing.assert_allclose(x8 * (x2**2 + (x1 - x2 * x4) ** 2), x1**2 + x2**2, atol=1e-9)
    np.testing.assert_allclose(x10 * (x1**2 + x2**2), 2**0.5 * x4 * (x2**2 - x1**2 + x1 * x2 * x4), atol=1e-9)
    # The paper's schedule occupies about 6,200 cubes, and undamped Gauss-Newton 1,200.
    assert occupied_cells(cloud.landscape.to_fields(cloud.points.to_numpy()), 0.25) > 5600
    assert cloud.metrics["n_dropped"] < 0.01 * cloud.metrics["n_starts"]
    assert not set(cloud.points.x1) & set(cloud.held_out[:, 0]) - {0.0}


def test_the_targets_are_equation_4_12(authors_points):
    targets = Sugra5(n_points=50).generate().targets
    assert list(targets) == [f"z{index}" for index in range(1, 9)]
    for name, text in EQUATION_4_12.items():
        assert targets[name] == Polynomial.parse(text, list(authors_points))
    assert all(z.exact and np.median(abs(z(authors_points))) < 1e-5 for z in targets.values())


def test_noise_and_outliers_leave_the_held_out_points_clean():
    clean, noisy = Sugra5(n_points=500).generate(), Sugra5(n_points=500, noise=1e-3, outliers=0.1).generate()
    shifts = abs(noisy.points - clean.points).max(axis=1)
    assert (shifts > 0.01).sum() == 50
    assert 5e-4 < shifts.median() < 3e-3
    np.testing.assert_array_equal(noisy.held_out, clean.held_out)


def test_a_cached_cloud_is_the_same_and_loads_no_heavy_library():
    cloud = Sugra5(n_points=500).generate()
    script = (
        "import sys; from harness.datasets import Sugra5; print(Sugra5(n_points=500).generate().digest,"
        "*{'sympy', 'torch', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == [cloud.digest]
    assert Sugra5(n_points=500, seed=1).generate().digest != cloud.digest


def test_adam_with_restarts_descends_to_the_same_family():
    dataset = Sugra5()
    starts = np.random.default_rng(0).uniform(-1, 1, (40, 5))
    ends, losses = AdamDescent(dataset.landscape, "cpu", [(100, 3e-2), (60, 1e-2), (60, 1e-3)])(starts)
    assert losses[-1] < 1e-5 * losses[0]
    assert np.median(abs(dataset.landscape.value_and_gradient(ends)[0] + 4)) < 1e-5


def test_thirteen_scalars_set_runaways_aside_and_agree_in_both_charts():
    paper = Sugra13(n_points=100, variables="paper").generate()
    metric = Sugra13(n_points=100).generate()
    assert paper.metrics["n_escaped"] > 0.3 * paper.metrics["n_starts"]
    for x in paper.landscape.to_fields(paper.points.to_numpy()[:5]):
        assert abs(equation_2_5(x) + 4) < 1e-9
        assert abs(complex_step_gradient(x)).max() < 1e-8
    values, slopes = metric.landscape.value_and_gradient(metric.points.to_numpy())
    assert abs(values + 4).max() < 1e-9
    assert abs(slopes).max() < 1e-7
    determinants = np.linalg.det(metric.points.to_numpy()[:, [[6, 7, 8], [7, 9, 10], [8, 10, 11]]])
    np.testing.assert_allclose(determinants, paper.points.x7**6)


def test_the_masses_are_equation_5_7():
    cloud = Sugra5(n_points=50).generate()
    points = cloud.landscape.to_fields(cloud.points.to_numpy())
    r = np.linalg.norm(points[:, :3], axis=1)
    cosine = np.cos(2 * np.arctan2(points[:, 2], np.hypot(points[:, 0], points[:, 1])))
    middle, split = 3 * r + r**3 - r * cosine, (2 + r**2) * np.sqrt(2 + r**2 - 2 * cosine)
    expected = [0 * r] * 9 + [8 + 0 * r] + [r**2 * (4 + r**2)] * 8
    expected += [2 * r * (middle + split), 2 * r * (middle - split)] * 2
    np.testing.assert_allclose(cloud.physics.masses(points), np.sort(np.transpose(expected)), atol=1e-6)


@pytest.mark.parametrize(
    "settings", [{"n_points": 2}, {"method": "newton"}, {"noise": -1}, {"outliers": 1}, {"device": "tpu"}]
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        Sugra5(**settings)
