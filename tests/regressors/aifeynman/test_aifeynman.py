"""Each stage on a function that needs it: with the stage the relation is found, and without it not."""

import itertools

import numpy as np
import pandas as pd
import pytest
import sympy

from harness import InputError, Judge, Polynomial
from harness.algebra.formula import parse_formula
from harness.datasets import Sugra5, Variety
from harness.regressors import AIFeynman
from harness.regressors.aifeynman.brute_force import OPERATORS, BruteForce
from harness.regressors.aifeynman.problem import Problem
from harness.regressors.aifeynman.structure import find_separation, find_symmetry, without_idle_inputs
from harness.regressors.aifeynman.surrogate import train
from harness.regressors.explicit import Run
from harness.regressors.explicit.relations import Relations

QUICK = {"rounds": 1, "time_budget": 600, "max_expressions": 100_000, "network_steps": 0}

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def graph(formula, n_inputs):
    symbols = sympy.symbols(f"u0:{n_inputs}")
    inputs = np.random.default_rng(0).uniform(1, 3, (600, n_inputs))
    return Problem(inputs, sympy.lambdify(symbols, parse_formula(formula))(*inputs.T), symbols, np.inf)


def relations_for_y(formula, n_inputs, **settings):
    """What a single run with y as the target finds, since another target may have an easier formula."""
    problem = graph(formula, n_inputs)
    names = [symbol.name for symbol in problem.symbols]
    relations = Relations(pd.DataFrame(np.c_[problem.inputs, problem.target], columns=[*names, "y"]), 12, 40)
    sample = relations.sample(600, np.random.default_rng(0))
    columns = {name: column for column, name in enumerate(names)}
    for front in AIFeynman(**QUICK | settings).search(Run(sample[:, :-1], sample[:, -1], 0, np.inf)):
        if relations.offer(front, columns, n_inputs):
            break
    return relations.found


def assert_is(found, relation):
    (polynomial,) = found
    wanted = Polynomial.parse(relation, polynomial.variables)
    assert polynomial.exponents.tolist() == wanted.exponents.tolist()
    ratios = polynomial.coefficients / wanted.coefficients
    assert ratios == pytest.approx(np.full(len(ratios), ratios[0]), rel=1e-6)


@pytest.mark.parametrize(
    ("formula", "relation", "stage", "without"),
    [
        ("2.5*u0**3*u1 - 7*u2*u1 + u0", "2.5*u0**3*u1 - 7*u2*u1 + u0 - y", {}, {"polyfit_degree": 0}),
        ("sqrt(3*u0*u1 + 5*u2**2 + 7)", "3*u0*u1 + 5*u2**2 + 7 - y**2", {}, {"polyfit_degree": 0}),
        ("(3*u0 + u1*u2)/(5*u1 + u0*u2)", "3*u0 + u1*u2 - y*(5*u1 + u0*u2)", {}, {"rational_fit": False}),
        (
            "3*sqrt(u0/u1 + 1) + 3*u2",
            "u1*(y - 3*u2)**2 - 9*(u0 + u1)",
            {"max_expressions": 3_000_000},
            {"max_expressions": 0},
        ),
    ],
    ids=["polynomial fit", "squared target", "rational fit", "brute force"],
)
def test_a_direct_stage_is_needed(formula, relation, stage, without):
    assert_is(relations_for_y(formula, 3, **stage), relation)
    assert relations_for_y(formula, 3, **without) == []


@pytest.mark.parametrize(
    ("formula", "n_inputs", "relation"),
    [
        ("(u0 - u1)**2/u2 + u0 - u1", 3, "(u0 - u1)**2 + (u0 - u1 - y)*u2"),
        ("(u0/u1)**2 + 3*u2*u0/u1 + 2*u2**2", 3, "u0**2 + 3*u0*u1*u2 + (2*u2**2 - y)*u1**2"),
        ("sqrt(u0/(u1 + 1)) + 0.3*u2**2", 3, "(u1 + 1)*(y - 0.3*u2**2)**2 - u0"),
        ("(u0 + 2*u1**2)*(3 + 4/u2)", 3, "(u0 + 2*u1**2)*(3*u2 + 4) - y*u2"),
    ],
    ids=["translation", "scaling", "sum", "product"],
)
def test_structure_is_needed(formula, n_inputs, relation):
    direct = {"polyfit_degree": 2, "rational_fit": False}
    assert_is(relations_for_y(formula, n_inputs, **direct, network_steps=300), relation)
    assert relations_for_y(formula, n_inputs, **direct) == []


@pytest.mark.parametrize(
    ("formula", "active", "symmetry", "separation"),
    [
        ("(u0 + u2)**2/(u1 + u0 + u2)", None, "u0 + u2", None),
        ("u0/(u0 + u1*u2) + u1*u2*u0/9", None, "u1*u2", None),
        ("u0*u0*u2/(1 + u0 + u2)", "u0 u2", None, None),
        ("u0*u2**2/(u0 + 1) + 3/u1", None, None, "+"),
        ("(u0 + u2**2)*(u1 - 2)", None, None, "*"),
        ("(u0*u0 + u1*u2)/(u0*u1 + u1 + u2*u2)", None, None, None),
    ],
)
def test_the_surrogate_reveals_the_structure_that_is_there(formula, active, symmetry, separation):
    problem = graph(formula, 3)
    surrogate, error = train(problem, 300, np.random.default_rng(0))
    assert error < 0.02
    reduced = without_idle_inputs(problem, surrogate)
    assert (reduced and " ".join(map(str, reduced.symbols))) == active
    if not reduced:
        merged, split = find_symmetry(problem, surrogate), find_separation(problem, surrogate)
        assert (merged and str(merged.symbols[0]), split and split.operator) == (symmetry, separation)
        assert not split or [str(part.symbols) for part in split.parts] == ["(u0, u2)", "(u1,)"]


def test_brute_force_misses_no_short_expression():
    problem = graph("u0", 2)
    with np.errstate(all="ignore"):
        by_size = {1: [*problem.inputs.T, np.ones(600)]}
        for size in range(2, 7):
            by_size[size] = [OPERATORS[name](value) for name in "><~\\R" for value in by_size[size - 1]] + [
                OPERATORS[name](one, other)
                for left in range(1, size - 1)
                for name, one, other in itertools.product("+*-/", by_size[left], by_size[size - 1 - left])
            ]
        targets = [value for value in by_size[6][::2503] if np.isfinite(value).all() and value.std() > 1e-6]
        assert len(targets) > 10
        for target in targets:
            search = BruteForce(
                Problem(problem.inputs, target, problem.symbols, np.inf), np.random.default_rng(0)
            )
            found = [formula for front in itertools.islice(search.fronts(10**6), 5) for formula in front]
            assert any(np.allclose(formula.values, target) for formula in found)


def test_finds_z1_on_the_papers_problem():
    cloud = Sugra5(n_points=1000, seed=0).generate()
    metrics = Judge(cloud).assess(AIFeynman(time_budget=600).fit(cloud.points)).metrics
    assert metrics["hit_rate/z1"] == metrics["precision"] == 1


def test_brute_force_alone_finds_the_papers_formula_for_x10(authors_points):
    rows = authors_points.to_numpy()[:500]
    run = Run(rows[:, :4], rows[:, 4], 0, np.inf)
    *_, last = AIFeynman(polyfit_degree=0, network_steps=0).search(run)
    wanted = parse_formula("sqrt(2)*(u2 - (u0/u1 - u0/u1/u3))")
    at = dict(zip(sympy.symbols("u0:4"), (0.3, 0.7, 1.1, 1.9), strict=True))
    assert float(last[-1].subs(at)) == pytest.approx(float(wanted.subs(at)), rel=1e-4)


def test_finds_a_noisy_circle_through_its_square():
    rng = np.random.default_rng(0)
    angle = rng.uniform(0, 2 * np.pi, 800)
    points = pd.DataFrame({"x": np.cos(angle), "y": np.sin(angle)}) + 1e-3 * rng.standard_normal((800, 2))
    assert [str(polynomial) for polynomial in AIFeynman(**QUICK).fit(points)] == ["x**2 + y**2 - 1"]


def test_outliers_do_not_blend_several_relations_into_one():
    cloud = Variety(name="segre", noise=1e-3, outliers=0.05, seed=0).generate()
    metrics = Judge(cloud).assess(AIFeynman(**QUICK).fit(cloud.points)).metrics
    assert (metrics["n_found"], metrics["hit_rate"]) == (3, 1)


@pytest.mark.parametrize("n_points", [6, 25, 300])
def test_reports_nothing_on_a_cloud_without_relations(n_points):
    points = np.random.default_rng(n_points).lognormal(size=(n_points, 3)) * [1e-3, 1, 1e6]
    assert AIFeynman(**QUICK | {"network_steps": 50}).fit(points) == []


@pytest.mark.parametrize("settings", [{"rational_fit": "no"}, {"polyfit_degree": 0, "max_expressions": 0}])
def test_refuses_a_bad_setting(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        AIFeynman(**settings)
