"""What holds for every named variety. SymPy's Groebner bases are the independent truth."""

import numpy as np
import pytest
import sympy

from harness import Judge, Polynomial, monomials
from harness.datasets import Variety
from harness.datasets.variety import CATALOGUE

NAMES = [name for name in CATALOGUE if CATALOGUE[name].targets]
SCORES = ("solved", "precision", "ideal_recall", "cuts_out")
SETTINGS = [(0, 100), (1e-3, 10_000), (0.01, 2000), (0.03, 100)]


def combine(weights, polynomials, shift=0):
    exponents = np.vstack([each.exponents + shift for each in polynomials])
    values = [weight * each.coefficients for weight, each in zip(weights, polynomials, strict=True)]
    return Polynomial(exponents, np.concatenate(values), polynomials[0].variables)


def scores(judge, answers):
    metrics = judge.assess(answers).metrics
    return [metrics[name] for name in SCORES]


@pytest.fixture(params=SETTINGS, ids=str)
def case(request, name):
    noise, n_points = request.param
    rng = np.random.default_rng([NAMES.index(name), n_points])
    cloud = Variety(name, n_points, noise, seed=int(rng.integers(1000))).generate()
    return Judge(cloud), list(cloud.targets.values()), rng


@pytest.mark.parametrize("name", NAMES)
def test_generators_and_their_mixtures_are_solved(case):
    judge, targets, rng = case
    assert judge.assess(targets).metrics["hit_rate"] == 1
    mixtures = [combine(row, targets) for row in rng.standard_normal((len(targets),) * 2)]
    assert scores(judge, targets) == scores(judge, mixtures) == [1, 1, 1, 1]


@pytest.mark.parametrize("name", NAMES)
def test_no_score_changes_with_order_scale_or_implied_answers(case):
    judge, targets, rng = case
    true = [targets[index] for index in rng.permutation(len(targets))[: rng.integers(len(targets)) + 1]]
    step = np.eye(len(true[0].variables), dtype=int)[0]
    answers = [*true, Polynomial([step, 0 * step], [1, 5], true[0].variables)]
    implied = [combine(rng.standard_normal(len(true)), true, shift) for shift in (0, 0, step)]
    others = [
        combine([rng.choice([-1, 1]) * 10 ** rng.uniform(-9, 9)], [each]) for each in answers * 2 + implied
    ]
    assert scores(judge, answers) == scores(judge, [others[i] for i in rng.permutation(len(others))])
    assert 0 < scores(judge, answers)[1] < 1


@pytest.mark.parametrize("name", NAMES)
def test_generators_that_are_wrong_by_several_times_the_noise_are_not_valid(case):
    judge, targets, rng = case
    size, points = max(4 * judge.cloud.noise, 1e-5), judge.cloud.held_out
    for target in targets[:4]:
        terms = monomials.basis(len(target.variables), min(target.degree, 2))
        error = Polynomial(terms, rng.standard_normal(len(terms)), target.variables)
        moved = size * np.linalg.norm(target.gradient(points)) / np.linalg.norm(error(points))
        turned = size * np.linalg.norm(target.coefficients) / np.linalg.norm(error.coefficients)
        assert not judge.assess(
            [combine([1, weight], [target, error]) for weight in (moved, 2 * turned)]
        ).findings


@pytest.mark.parametrize("name", NAMES)
def test_without_noise_verdicts_are_exact_ideal_membership(name):
    cloud, rng = Variety(name).generate(), np.random.default_rng(NAMES.index(name))
    judge, symbols = Judge(cloud), sympy.symbols(cloud.variables)
    targets = [target.to_sympy() for target in cloud.targets.values()]
    basis = sympy.groebner(targets, *symbols, order="grevlex", domain="QQ")

    def factor():
        return int(rng.integers(1, 4)) * sympy.prod(rng.choice(symbols, rng.integers(3)))

    for trial in range(8):
        member = sum(factor() * each for each in rng.choice(targets, 2))
        answer = sympy.expand(member + trial % 2 * factor() / 10 ** int(rng.integers(4)))
        assert bool(judge.assess([answer]).findings) == basis.contains(answer), answer


@pytest.mark.parametrize(
    "name", ["twisted_cubic", "monomial_curve", "two_planes", "veronese", "segre_2x2x2", "so3"]
)
def test_recall_is_that_of_a_groebner_basis(name):
    cloud, rng = Variety(name).generate(), np.random.default_rng(0)
    judge, symbols = Judge(cloud), sympy.symbols(cloud.variables)
    targets, degree = [target.to_sympy() for target in cloud.targets.values()], CATALOGUE[name].degree
    terms = monomials.basis(len(symbols), degree)

    def dimension(generators):
        basis = sympy.groebner(generators, *symbols, order="grevlex")
        leading = np.array([each.monoms("grevlex")[0] for each in basis.polys])
        return (terms[:, None] >= leading).all(axis=2).any(axis=1).sum()

    for _ in range(4):
        chosen = list(rng.choice(targets, rng.integers(2, min(len(targets), 6) + 1), replace=False))
        assert judge.assess(chosen).metrics["ideal_recall"] == dimension(chosen) / dimension(targets), chosen
