from itertools import islice

import numpy as np
import pytest

from harness import Polynomial, monomials
from harness.regressors.asmc import engine, informed, random_walk, resampling, schedules, weighting
from harness.regressors.asmc.exploitation import holders, least_residuals
from harness.regressors.asmc.findings import Findings
from harness.regressors.asmc.sweeps import sweep
from harness.regressors.asmc.whitening import PrincipalAxes

BASIS = monomials.basis(3, 3)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_tempering_reaches_a_known_density(rng):
    """exp(-beta x) on [0, 1] has mean 1 / beta - 1 / (e^beta - 1). Only the weights can get it there."""
    positions = rng.random(50_000)
    state = engine.init(engine.Particles(np.zeros((50_000, 1), int), positions[:, None], positions))
    parts = engine.Parts(lambda _, same, __: (same, 0.0), None, weighting.tempering, resampling.systematic)
    sizes = []
    for beta in np.linspace(0.5, 8, 16):
        state, epoch = engine.step(rng, state, beta, parts)
        sizes.append(epoch.ess)
    mean = np.average(state.particles.loss, weights=np.exp(state.log_weights))
    assert mean == pytest.approx(1 / 8 - 1 / np.expm1(8), rel=0.02)
    assert min(sizes) < 25_000 < sizes[-1]


@pytest.mark.parametrize("resampler", resampling.RESAMPLERS.values())
def test_resampling_is_unbiased(resampler, rng):
    weights = np.array([0.5, 0.0, 0.3, 0.15, 0.05])
    children = np.concatenate([resampler(rng, weights) for _ in range(4000)])
    assert np.bincount(children) / len(children) == pytest.approx(weights, abs=0.015)


def test_thinning_keeps_the_heavy_particles_once_each(rng):
    weights = np.r_[np.full(90, 1e-12), np.full(10, 0.1)]
    assert sorted(resampling.thinning(0.1, 1)(rng, weights)) == list(range(90, 100))


@pytest.mark.parametrize(("acceptance", "factor"), [(0.9, 1.05), (0.57, 1.0), (0.3, 0.95)])
def test_beta_follows_the_acceptance_rate(acceptance, factor):
    history = [engine.Epoch(2.0, 0, acceptance, 0)] * 500
    assert schedules.adaptive(1e-6, 1000)(history) == pytest.approx(2 * factor)


def test_random_walk_makes_the_three_moves_and_knows_the_loss(rng):
    features = monomials.evaluate(rng.standard_normal((50, 3)), BASIS)
    gram = features.T @ features
    before = random_walk.draw(rng, gram, 7.0, 5000, 4)
    after, acceptance = random_walk.build_kernel(rng, gram, 7.0, 5000, BASIS, 0.2, 0.5, 0.1)(rng, before, 0.0)

    values = np.einsum("ipk,pk->pi", features[:, after.terms], after.coefficients)
    assert after.loss == pytest.approx((values**2).sum(axis=1) + 7 / abs(after.coefficients).sum(axis=1))
    assert acceptance == 1
    assert (np.diff(np.sort(after.terms), axis=1) > 0).all()
    steps = BASIS[after.terms] - BASIS[before.terms]
    shifts = (after.coefficients - before.coefficients).sum(axis=1)
    assert (abs(steps).sum(axis=(1, 2)) + (shifts != 0) == 1).all()
    assert set(steps.sum(axis=(1, 2))) == {-1, 0, 1}
    assert shifts[shifts != 0].std() == pytest.approx(0.1, rel=0.1)


def test_a_cold_walk_never_gets_worse(rng):
    gram = np.cov(rng.standard_normal((len(BASIS), 60)))
    kernel = random_walk.build_kernel(rng, gram, 1.0, 200, BASIS, 0.5, 0.25, 0.1)
    start = random_walk.draw(rng, gram, 1.0, 200, 4)
    parts = engine.Parts(kernel, lambda _: 1e15, lambda *_: 0.0, resampling.multinomial)
    losses = np.array([particles.loss for particles in islice(engine.anneal(rng, start, parts, []), 30)])
    assert (np.diff(losses, axis=0) <= 1e-12).all()
    assert losses[-1].mean() < 0.9 * start.loss.mean()


def test_sweeping_is_least_squares_and_undoes_itself(rng):
    columns = rng.standard_normal((30, 4))
    table = columns.T @ columns
    for pivot in (1, 2, 3, 2):
        sweep(table, pivot)
    coefficients, residual, *_ = np.linalg.lstsq(columns[:, [1, 3]], columns[:, 0])
    assert [table[0, 0], table[1, 0], table[3, 0]] == pytest.approx([*residual, *coefficients])


def test_types_are_ranked_by_their_best_regression(rng):
    correlations = np.corrcoef(rng.standard_normal((4, 9)))
    expected = 1 / np.linalg.inv(correlations).diagonal().max()
    assert least_residuals(np.array([[2, 0, 3, 1]]), correlations) == pytest.approx([expected])


def test_a_particle_holds_a_relation_through_any_multiple():
    relation = Polynomial.parse("x1*x2 - x3", ["x1", "x2", "x3"])
    particles = [[[2, 1, 0], [1, 0, 1], [0, 0, 0]], [[2, 1, 0], [0, 0, 1], [0, 0, 0]]]
    assert holders(monomials.positions(BASIS, np.array(particles)), relation, BASIS).tolist() == [True, False]


def test_whitening_keeps_a_relation_and_one_informed_move_finds_it(rng):
    points = rng.uniform(0.5, 2, (300, 3))
    points[:, 2] = points[:, 0] ** 2 * points[:, 1] + points[:, 1] ** 2 + 1
    frame = PrincipalAxes.on(points, BASIS)
    features = frame.whitened(frame.gaps()[0], np.float64)
    kernel = informed.build_kernel(features, np.eye(len(BASIS)), 0.01, lambda _: True)
    moved, _ = kernel(rng, informed.anchored(np.array([3]), 6), 10.0)
    terms = {tuple(BASIS[term]) for term in moved.terms[0] if term != informed.EMPTY}
    assert terms == {(0, 0, 1), (2, 1, 0), (0, 2, 0), (0, 0, 0)}


def test_a_small_missing_term_is_not_taken_for_noise(rng):
    names = [f"x{index}" for index in range(1, 10)]
    points = rng.uniform(-1, 1, (1000, 9))
    points[:, 8] = points[:, 0] * points[:, 1] + 1e-3 * points[:, 2] * points[:, 3] * points[:, 4]
    findings = Findings(points, 3, 6, rng)
    relation = findings.examine(Polynomial.parse("x1*x2 - x9", names).exponents, findings.fit_rows)
    assert np.array_equal(relation.exponents, Polynomial.parse("x1*x2 + x3*x4*x5 - x9", names).exponents)
