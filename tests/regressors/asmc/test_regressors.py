import numpy as np
import pandas as pd
import pytest

from harness import InputError, Judge, Polynomial, live
from harness.datasets import Sugra5, Variety
from harness.datasets.sugra.targets import paper_relations
from harness.regressors import ASMC, ASMCPlus

both = pytest.mark.parametrize("regressor", [ASMC, ASMCPlus])

ANGLES = np.random.default_rng(0).uniform(0, 7, 500)
COS, SIN = np.cos(ANGLES), np.sin(ANGLES)


def texts(relations):
    return {str(relation) for relation in relations}


def names_of(relations):
    """The paper's name for each relation, or None if it is not an exact multiple of one."""

    def matches(ours, theirs):
        if not (ours.exact and np.array_equal(ours.exponents, theirs.exponents)):
            return False
        return np.ptp(ours.coefficients / theirs.coefficients) < 1e-12

    targets = paper_relations().items()
    return [next((name for name, target in targets if matches(each, target)), None) for each in relations]


def test_asmc_finds_the_papers_relations_at_about_its_rates(authors_points):
    runs = [names_of(ASMC(seed=seed).fit(authors_points)) for seed in range(20)]
    assert all(None not in run for run in runs)
    assert np.mean([len(run) for run in runs]) >= 1.9
    assert sum("z1" in run for run in runs) >= 16


@pytest.mark.parametrize("seed", range(3))
def test_plus_finds_all_eight_and_nothing_else(authors_points, seed):
    assert sorted(names_of(ASMCPlus(seed=seed).fit(authors_points))) == sorted(paper_relations())


def test_plus_finds_all_eight_on_our_own_points():
    assert sorted(names_of(ASMCPlus().fit(Sugra5().generate().points))) == sorted(paper_relations())


def test_plus_finds_all_eight_through_noise_and_outliers(authors_points):
    rng = np.random.default_rng(0)
    points = authors_points + 1e-3 * rng.standard_normal(authors_points.shape)
    points.iloc[:500] = rng.uniform(-2, 2, (500, 5))
    found = {relation.exponents.tobytes() for relation in ASMCPlus().fit(points)}
    assert found == {target.exponents.tobytes() for target in paper_relations().values()}


@pytest.mark.parametrize("low", [-1.5, 0.5])
def test_plus_works_with_far_more_monomials_than_points(low):
    x = np.random.default_rng(1).uniform(low, 2, (400, 10)).T
    x[9] = (2 * x[0] ** 2 * x[3] * x[4] * x[8] + 3 * x[1] * x[5] ** 3 + x[2] * x[6]) / (x[7] * x[4])
    expected = "2*x1**2*x4*x5*x9 + 3*x2*x6**3 - x5*x8*x10 + x3*x7"
    assert texts(ASMCPlus(max_degree=5).fit(x.T)) == {expected}


@pytest.mark.parametrize("name", ["twisted_cubic", "three_axes", "sphere_and_plane", "trott", "segre"])
def test_plus_returns_generators_without_their_multiples(name):
    cloud = Variety(name).generate()
    relations = ASMCPlus().fit(cloud.points)
    assert len(relations) == len(cloud.targets)
    assert Judge(cloud).assess(relations).metrics["hit_rate"] == 1


@both
def test_a_relation_longer_than_max_terms_is_not_returned(regressor):
    assert regressor(max_terms=6).fit(Variety("torus").generate().points) == []


@both
@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ((COS, 0 * COS + 3, SIN), {"x2 - 3", "x1**2 + x3**2 - 1"}),
        ((0 * COS, COS, SIN), {"x1", "x2**2 + x3**2 - 1"}),
        ((COS, COS, SIN, 2 * COS - SIN + 1), {"x1 - x2", "2*x1 - x3 - x4 + 1", "x1**2 + x3**2 - 1"}),
        ((0 * COS + 1, 0 * COS + 2), {"x1 - 1", "x2 - 2"}),
        ((np.sign(COS), ANGLES), set()),
    ],
    ids=["constant", "zero", "dependent", "one point", "two levels"],
)
def test_degenerate_columns_are_relations_and_hide_no_others(regressor, columns, expected):
    assert texts(regressor().fit(np.column_stack(columns))) == expected


@both
def test_units_and_names_are_the_users(regressor):
    (relation,) = regressor().fit(pd.DataFrame({"far": 1e6 * np.pi * COS, "near": 1e-5 * SIN}))
    assert relation.variables == ("far", "near")
    assert not relation.exact
    expected = Polynomial([[2, 0], [0, 2], [0, 0]], [1, 1e22 * np.pi**2, -1e12 * np.pi**2])
    assert relation.coefficients == pytest.approx(expected.coefficients, rel=1e-9)


@both
@pytest.mark.parametrize("seed", range(8))
def test_a_cloud_without_relations_gives_none(regressor, seed):
    rng = np.random.default_rng(seed)
    points = rng.lognormal(0, 1 + seed % 2, (6 * 2**seed, 2 + seed % 3))
    assert regressor(seed=seed).fit(points * 10 ** rng.uniform(-5, 5, points.shape[1])) == []


@both
def test_a_smooth_curve_is_not_passed_off_as_algebraic(regressor):
    assert regressor().fit(np.c_[COS, np.exp(COS)]) == []


@both
def test_a_seed_fixes_the_curves_and_relations_are_reported_early(regressor):
    def reports(seed):
        heard = []
        with live.listening(lambda *report: heard.append(report)):
            regressor(seed=seed).fit(np.c_[COS, SIN])
        return heard

    first = reports(1)
    assert first == reports(1) != reports(2)
    assert set(dict(first)["curves"]) == {"beta", "ess", "acceptance", "best_loss"}
    assert abs(dict(first)["found"][0](np.c_[COS, SIN])).max() < 1e-12


def test_the_observer_sees_every_epoch():
    shapes = []

    def observer(particles, basis):
        shapes.append(basis[particles.terms].shape)

    ASMC(n_particles=30, n_epochs=7, observer=observer).fit(np.c_[COS, SIN])
    assert shapes == [(30, 6, 2)] * 7


def test_plus_returns_what_it_has_when_time_is_up():
    assert texts(ASMCPlus(timeout=1e-9).fit(np.c_[COS, SIN, COS])) == {"x1 - x3"}


@both
@pytest.mark.parametrize(
    ("points", "message"),
    [
        (np.full((10, 2), np.nan), "NaN"),
        (np.ones((2, 2)), "too few points"),
        (COS, "shape"),
        (np.ones((10, 60)), "set max_degree"),
        (np.c_[1e100 * COS, SIN], "rescale"),
    ],
)
def test_refuses_bad_points(regressor, points, message):
    with pytest.raises(InputError, match=message):
        regressor().fit(points)


@pytest.mark.parametrize(
    ("regressor", "setting"),
    [
        (ASMC, {"p_shift": 0.9}),
        (ASMC, {"sigma": 0}),
        (ASMC, {"n_particles": 0}),
        (ASMC, {"weighting": "path"}),
        (ASMCPlus, {"max_terms": 1000}),
        (ASMCPlus, {"patience": 0}),
    ],
)
def test_refuses_impossible_settings(regressor, setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        regressor(**setting)
