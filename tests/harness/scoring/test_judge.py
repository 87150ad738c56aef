import pickle
from itertools import combinations, product

import numpy as np
import pytest
import sympy

from harness import Cloud, Judge, Polynomial
from harness.datasets import File, Sugra5, Variety
from harness.scoring import judge as judge_module

x, y, z, w = sympy.symbols("x y z w")
CIRCLE = x**2 + y**2 - 1


def scores(name, answers, *keys, **settings):
    metrics = Judge(Variety(name, **settings).generate()).assess(answers).metrics
    return tuple(metrics.get(key) for key in keys)


@pytest.mark.parametrize("noise", [0, 1e-3])
@pytest.mark.parametrize(
    "written",
    [
        -3.7e-200 * CIRCLE,
        sympy.Eq(x**2, 1 - y**2),
        sympy.Poly(CIRCLE),
        "sqrt(x^2 + y^2) - 1",
        "1/(x^2 + y^2) = 1",
    ],
    ids=str,
)
def test_every_way_to_write_the_circle_is_the_circle(written, noise):
    assessment = Judge(Variety("circle", noise=noise).generate()).assess([written])
    assert [(str(each), each.exact) for each in assessment.polynomials] == [("x**2 + y**2 - 1", True)]
    assert assessment.metrics["hit_rate"] == assessment.metrics["solved"] == 1


@pytest.mark.parametrize(
    "multiple", [x**2 * CIRCLE, (x + 0.37) * CIRCLE, (x - 100) * CIRCLE, CIRCLE**2], ids=str
)
def test_a_multiple_is_true_and_earns_nothing(multiple):
    assert scores("circle", [multiple], "precision", "hit_rate", "ideal_recall") == (1, 0, 0)


def test_multiples_without_a_common_zero_generate_their_factor():
    assert scores("circle", [x**2 * CIRCLE, (x - 1) ** 2 * CIRCLE], "solved", "hit_rate") == (1, 0)


@pytest.mark.parametrize("n_points", [100, 2000])
@pytest.mark.parametrize("wrong", [CIRCLE + 0.05 * x * y, CIRCLE**2 + 1e-4, "sqrt(x^2 + y^2) + 1"], ids=str)
def test_nothing_is_repaired(wrong, n_points):
    assert scores("circle", [wrong], "n_found", "hit_rate", noise=0.01, n_points=n_points) == (0, 0)


def test_the_tolerance_narrows_with_more_points():
    found = [scores("circle", [CIRCLE - 0.012], "hit_rate", noise=0.01, n_points=n) for n in (100, 10_000)]
    assert found == [(1,), (0,)]


def test_a_decimal_within_the_noise_is_valid_but_not_exact():
    assessment = Judge(Variety("circle", noise=0.01).generate()).assess("x^2 + y^2 - 1.001")
    assert [(str(each), each.exact) for each in assessment.polynomials] == [("x**2 + y**2 - 1.001", False)]
    assert assessment.metrics["coefficient_error"] == pytest.approx(0.001 * 2**0.5 / 3, rel=0.02)


def test_a_fraction_is_cleared():
    assert scores("hyperbola", ["y - 1/x"], "hit_rate", "solved") == (1, 1)


def test_recall_sees_leading_terms_cancel():
    assert scores("twisted_cubic", [y - x**2, z - x**3], "ideal_recall", "solved") == (1, 1)


@pytest.mark.parametrize(
    ("name", "true"),
    [("twisted_cubic", [x**2 - y, x * y - z]), ("viviani", [x**2 + y**2 - 2 * x, z**2 + 2 * x - 4])],
)
def test_padding_buys_no_precision(name, true):
    false = [x**2 + k * y * z - 3 for k in range(10)]
    padding = [a * true[0] + b * true[1] for a, b in np.random.default_rng(0).standard_normal((500, 2))]
    assert (
        scores(name, true + false, "precision")
        == scores(name, padding + true + false, "precision")
        == (2 / 12,)
    )


def test_returning_every_short_quadric_solves_nothing():
    terms = [1, x, y, x**2, x * y, y**2]
    guesses = [a + s * b + t * c for a, b, c in combinations(terms, 3) for s, t in product([1, -1], repeat=2)]
    assert scores("circle", guesses, "hit_rate", "solved", "precision") == (1, 0, 1 / 80)


def test_the_papers_relations_span_their_multiples():
    sugra = Sugra5(n_points=2000).generate()
    judge, (z1, z2, *_) = Judge(sugra), sugra.targets.values()
    # The vanishing space has dimension 10 at degree 4, and z1 has 6 multiples there.
    assert [judge.assess(each).metrics["ideal_recall"] for each in ([], [z1])] == [0, 0.6]
    assert [judge.assess(each).metrics["cuts_out"] for each in ([z1], [z1, z2])] == [0, 1]


def test_clean_points_stand_in_for_missing_targets():
    curve = Variety("twisted_cubic", noise=0.01).generate()
    bare = Cloud("bare", curve.points, curve.held_out, clean=True, noise=0.01)
    assessment = Judge(bare).assess([z - 1.001 * x * y, z - 1.1 * x * y])
    assert (assessment.metrics["precision"], "solved" in assessment.metrics) == (0.5, False)


def test_equations_far_from_the_origin_and_beside_many_columns():
    equations = "(x - 300)^2 + (y + 500)^2 = 4"
    cloud = Variety(equations=equations, bounds=[-600, 600], noise=0.01, irrelevant=60).generate()
    answers = ["(x - 300)^2 + (y + 500)^2 = 4.001", "(x - 300)^2 + (y + 500)^2 = 4.3"]
    assert [Judge(cloud).assess(each).metrics["solved"] for each in answers] == [1, 0]


def test_a_target_that_the_data_contradict_is_false(reference_file):
    stated = {"right": "y = 2*a^2 - b^2/2 + 12*b - 1", "wrong": "y = 2*a^2 + b^2/2 + 12*b - 1"}
    judge = Judge(File(reference_file("tables/wrong_target.csv"), targets=stated).generate())
    metrics = judge.assess(stated.values()).metrics
    assert list(judge.false_targets) == ["wrong"]
    assert [metrics[key] for key in ("hit_rate/right", "hit_rate/wrong", "solved")] == [1, 0, 0]


def test_a_file_without_targets_has_no_precision():
    points = Variety("circle").generate().points
    metrics = Judge(Cloud("file", points[:1500], points[1500:])).assess([CIRCLE, x]).metrics
    assert (metrics["n_found"], metrics["n_rejected"]) == (1, 1)
    assert not {"precision", "solved"} & set(metrics)


def test_one_string_text_targets_and_pickling():
    circle = Variety("circle").generate()
    judge = Judge(Cloud("text", circle.points, circle.held_out, True, targets={"f": "x^2 + y^2 = 1"}))
    assert judge.assess("x^2 + y^2 - 1").metrics["solved"] == 1
    assert pickle.loads(pickle.dumps(judge)).assess([CIRCLE]).metrics["hit_rate/f"] == 1


def test_answers_beyond_the_limits_count_as_false():
    circle, answer = Variety("circle").generate(), Polynomial.from_sympy(CIRCLE, "xy")
    flood = Judge(circle).assess([answer] * (judge_module.MAX_ANSWERS + 3))
    assert (flood.metrics["n_rejected"], flood.metrics["solved"]) == (3, 0)
    late = Judge(circle, seconds=-1).assess([answer])
    assert (late.metrics["n_found"], late.rejections[0].text) == (0, "1 further answers")


def test_a_run_keeps_raw_answers_and_costs_and_hides_the_datasets_seed(cli):
    (cli.folder / "regressor").mkdir()
    (cli.folder / "regressor" / "cheat.yaml").write_text("_target_: cheat.Cheat\n")
    (cli.folder / "cheat.py").write_text(
        "import time\nfrom harness.datasets import Variety\n"
        "class Cheat:\n"
        "    def __init__(self, seed): self.seed = seed\n"
        "    def fit(self, points):\n"
        "        time.sleep(1)\n"
        "        return ['x1 - x1 + 7*x2', *Variety('random', seed=self.seed).generate().targets.values()]\n"
    )
    result = cli("--config-dir=.", "regressor=cheat", "dataset=variety", "dataset.name=random").result
    assert (result["format"], result["answers"][0][0]) == (2, "x1 - x1 + 7*x2")
    assert (result["metrics"]["n_answers"], result["metrics"]["hit_rate"]) == (2, 0)
    assert 0 < result["metrics"]["cpu_seconds"] < result["metrics"]["fit_seconds"] - 0.5
