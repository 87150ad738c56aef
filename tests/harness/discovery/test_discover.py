from itertools import combinations

import numpy as np
import pytest
import sympy
from mlflow import MlflowClient

from harness.datasets import Sugra13
from harness.discovery.census import Census
from harness.discovery.equations import Solver
from harness.discovery.proof import Claim, Prover
from harness.regressors import Nullspace
from harness.running.job import Job
from harness.tasks.discover import Discover


@pytest.fixture
def discover(tmp_path):
    def run(target, task=None, **settings):
        config = {"seed": 0, "repeats": 1, "timeout": 600, "threads": 1, "workers": 1, "device": "cpu"} | {
            "memory_limit_gb": None,
            "dataset": {"_target_": f"harness.datasets.{target}", "n_points": 1000, **settings},
            "regressor": {"_target_": "harness.regressors.Nullspace", "max_degree": None},
        }
        job, runner = Job.from_config(config, tmp_path), Discover(figures=False, **(task or {}))
        return runner.run(job, runner.load(job))

    return run


def shapes(result):
    return sorted(
        (component["dimension"], *(each["expression"] for each in component["polynomials"]))
        for component in result.fields["components"]
    )


@pytest.mark.parametrize(
    ("potential", "expected"),
    [
        ("(x**2 + y**2 - 1)**2", [(0, "x", "y"), (1, "x**2 + y**2 - 1")]),
        ("((x + y + z)*(x - y))**2", [(2, "x + y + z"), (2, "x - y")]),
        ("z**2*(x**2 + y**2)", [(1, "x", "y"), (2, "z")]),
        ("(x**2 - 2)**2 + y**2", [(0, "x", "y"), (0, "x - sqrt(2)", "y")]),
        ("x**4 + y**2", [(0, "x", "y")]),
        ("(x*y - 1)**2 + z**4", [(0, "x", "y", "z"), (1, "z", "x*y - 1")]),
        ("(y*(x - 20*y))**2", [(1, "x - 20*y"), (1, "y")]),
    ],
)
def test_a_potentials_components_are_found_and_proved(discover, potential, expected):
    result = discover("Potential", expression=potential)
    assert shapes(result) == expected
    assert all(component["proved"] for component in result.fields["components"])
    assert sum(component["share"] for component in result.fields["components"]) == pytest.approx(1)


def test_a_curve_beside_a_surface_keeps_its_own_dimension(discover):
    result = discover("Potential", expression="(z - 1)**2*((x**2 + y**2 - 1)**2 + (z + 1)**2)", level=0)
    assert shapes(result) == [(1, "z + 1", "x**2 + y**2 - 1"), (2, "z - 1")]


def test_a_crossing_is_a_locus_inside_a_component(discover):
    result = discover("Potential", expression="(x*y)**2", fields=["x", "y", "z"])
    (locus,) = [locus for each in result.fields["components"] for locus in each["degenerate_loci"]]
    assert (locus["dimension"], locus["corank"]) == (1, 3)
    assert locus["equation"] in ("x", "y")


def test_a_transcendental_curve_is_numerical_only(discover):
    result = discover("Potential", expression="(y - sin(x))**2")
    assert shapes(result) == [(1,)]
    assert result.metrics["n_proved"] == 0
    assert "numerical only" in result.summary


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"name": "sphere_and_plane"}, [(2, "x**2 + y**2 + z**2 - 1"), (2, "z")]),
        ({"name": "crossing_lines", "noise": 1e-3, "outliers": 0.02}, [(1, "x"), (1, "y")]),
        ({"name": "no_relation"}, [(3,)]),
    ],
)
def test_a_cloud_without_a_potential_is_split_but_never_proved(discover, settings, expected):
    result = discover("Variety", **settings)
    assert shapes(result) == expected
    assert result.metrics["n_proved"] == 0


def test_noisy_arcs_are_not_taken_for_conics(discover):
    (component,) = discover("Variety", name="trott", noise=1e-3, n_points=2000).fields["components"]
    assert [sympy.total_degree(sympy.sympify(each["expression"])) for each in component["polynomials"]] == [4]


def test_thirteen_scalars_form_one_proved_family_of_matrices_of_rank_one():
    # Step by step, which spares the test the metric and the equation of the locus.
    cloud = Sugra13(n_points=1500).generate()
    solver = Solver(lambda points, degree: Nullspace(max_degree=degree).fit(points), cloud.variables, 2, 500)
    (family,) = Census(cloud, cloud.survey, solver, np.random.default_rng(0)).classes()
    relations, points = family.equations.polynomials, family.equations.points
    verdict = Prover().prove(Claim(relations, cloud.variables, 6, points, np.full(13, 1e-9), cloud.landscape))
    assert (family.dimension, verdict.proved, verdict.value) == (6, True, -4)
    assert [(locus.dimension, locus.corank) for locus in family.loci] == [(5, 8)]
    assert "x1*x6 - x2*x5 + x3*x4" in map(str, relations)
    matrix = sympy.Matrix(
        sympy.sympify(
            "[[m11 - 1, m12 - x4, m13 - x5, x1], [m12 + x4, m22 - 1, m23 - x6, x2],"
            " [m13 + x5, m23 + x6, m33 - 1, x3]]"
        )
    )
    minors = [
        matrix.extract(list(rows), list(columns)).det()
        for rows in combinations(range(3), 2)
        for columns in combinations(range(4), 2)
    ]
    found = [relation.to_sympy() for relation in relations]
    tables = [sympy.expand(each).as_coefficients_dict() for each in [sympy.Symbol("x13"), *minors, *found]]
    terms = list({term for table in tables for term in table})
    rows = np.array([[float(table.get(term, 0)) for term in terms] for table in tables])
    assert [np.linalg.matrix_rank(part) for part in (rows[:19], rows[19:], rows)] == [19, 19, 19]


def test_a_symbolic_step_past_its_time_limit_is_numerical_only(discover):
    (component,) = discover("Sugra5", task={"symbolic_timeout": 0.001}).fields["components"]
    assert not component["proved"]
    assert "symbolic_timeout" in component["status"]


def test_the_command_proves_equation_5_2_and_finds_the_metric_of_equation_5_6(cli):
    outcome = cli("task=discover", "dataset=sugra5", "dataset.n_points=5000")
    assert outcome.code == 0, outcome.err
    (family,) = outcome.result["components"]
    assert (family["dimension"], family["share"], family["proved"]) == (3, 1, True)
    assert family["parameters"] == ["x1", "x2", "x4"]
    equation_5_2 = {
        "x8": "(x1**2 + x2**2)/(x2**2 + (x1 - x2*x4)**2)",
        "x10": "sqrt(2)*x4*(x2**2 - x1**2 + x1*x2*x4)/(x1**2 + x2**2)",
    }
    for name, text in equation_5_2.items():
        assert sympy.cancel(sympy.sympify(family["parametrisation"][name]) - sympy.sympify(text)) == 0

    r, theta, phi = polar = sympy.symbols("r theta phi")
    cos, sin = sympy.cos, sympy.sin
    position = sympy.Matrix([r * cos(theta) * cos(phi), r * cos(theta) * sin(phi), r * sin(theta)])
    metric = sympy.Matrix(sympy.sympify(family["physics"]["metric"]))
    metric = metric.xreplace(dict(zip(sympy.symbols("x1 x2 x4"), position, strict=True)))
    ours = position.jacobian(polar).T @ metric @ position.jacobian(polar)
    r_phi, theta_phi = r**2 * sin(theta) / 2, -(r**3) * cos(theta) / 2
    phi_phi = r**2 * (3 + r**2 - cos(2 * theta)) / 2
    equation_5_6 = -sympy.Matrix([[1, 0, r_phi], [0, r**2, theta_phi], [r_phi, theta_phi, phi_phi]])
    difference = sympy.lambdify(polar, ours - equation_5_6)
    assert (
        max(abs(difference(*at)).max() for at in np.random.default_rng(0).uniform(0.1, 1.4, (5, 3))) < 1e-10
    )

    client = MlflowClient(cli.uri)
    (run,) = client.search_runs([client.get_experiment_by_name("harness").experiment_id])
    logged = {file.path for file in client.list_artifacts(run.info.run_id)}
    pictures = {f"{name}.png" for name in ("convergence", "gradients", "corner", "dimensions", "clusters")}
    assert pictures | {"components.tex", "components.wl", "components.sympy.txt"} <= logged
