import itertools
import json
from importlib.resources import files
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml

from harness.bps import Quiver, dynkin_quiver, named_quiver, random_quiver, read_quiver
from harness.bps.catalogue import NAMED
from harness.bps.drawing import RADIUS, draw, layout
from harness.bps.quiver import is_acyclic
from harness.bps.symmetry import automorphisms
from harness.errors import InputError
from harness.running.plugins import build_plugin

TRIANGLE = Quiver(3, [(0, 1, 2), (1, 2), (2, 0)])


def configured(name):
    return build_plugin(yaml.safe_load(files("harness.conf").joinpath(f"quiver/{name}.yaml").read_text()))


def test_named_quivers_have_the_reference_arrows(known):
    for name, facts in known["quivers"].items():
        assert configured(name) == Quiver(facts["nodes"], facts["arrows"]), name
    assert {*known["schur_series"], *known["linear_a_counts_by_length"]} <= set(NAMED)


def test_every_named_quiver_has_its_config():
    assert [configured(name).name for name in NAMED] == list(NAMED)


@pytest.mark.parametrize(
    ("kind", "determinant"), [("A1", 2), ("a7", 8), ("D6", 4), ("E6", 3), ("E7", 2), ("E8", 1)]
)
def test_dynkin_quivers_have_their_cartan_determinant(kind, determinant):
    edges = np.abs(dynkin_quiver(kind, "alternating").machine_matrix())
    assert round(np.linalg.det(2 * np.eye(len(edges)) - edges)) == determinant


@pytest.mark.parametrize("kind", ["B3", "E9", "D3", "A0", 5, "A1001"])
def test_other_dynkin_types_are_refused(kind):
    with pytest.raises(InputError):
        dynkin_quiver(kind)


def test_random_quivers_are_cyclic_and_follow_their_seed():
    for nodes in range(3, 11):
        assert random_quiver(nodes, 1) == random_quiver(nodes, 1)
        assert not is_acyclic(random_quiver(nodes, 1).machine_matrix())
    assert random_quiver(9, 1) != random_quiver(9, 2)


def test_random_quivers_are_as_dense_as_the_authors(reference_file):
    lines = reference_file("quivers/random-9.jsonl").read_text().splitlines()
    theirs = np.mean([len(json.loads(line)["arrows"]) for line in lines])
    assert np.mean([len(random_quiver(9, seed).arrows) for seed in range(200)]) == pytest.approx(
        theirs, abs=1.2
    )


def test_automorphisms_are_counted_as_by_trying_every_permutation():
    for quiver in [
        *map(named_quiver, ["su2_nf4_q2", "su2_nf4_q3", "pentatope", "x6"]),
        Quiver(6, [(0, 1), (2, 3)]),
    ]:
        matrix = quiver.machine_matrix()
        orders = itertools.permutations(range(quiver.nodes))
        assert automorphisms(quiver)[0] == sum((matrix[np.ix_(o, o)] == matrix).all() for o in orders)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.json", '{"nodes": 3, "arrows": [[0, 1, 2], [1, 2, 1], [2, 0, 1]]}'),
        ("q.json", '\ufeff{"arrows": [[0, 1], [0, 1], [1, 2], [2.0, 0]], "source": "notes"}'),
        ("q.json", '{"matrix": [[0, 2, -1], [-2, 0, 1], [1, -1, 0]]}'),
        ("q.json", "[[0, 2, 0], [0, 0, 1], [1, 0, 0]]"),
        ("q.csv", "0;2;-1\r\n-2;0;1\r\n\r\n1;\u22121;0\r\n"),
        ("q.csv", 'From,To,Multiplicity\n"0","1","2"\n1,2,1\n2,0,1\n'),
        ("q.csv", "multiplicity,to,note,from\n2,1,the W boson,0\n1,2,,1\n1,0,x,2\n"),
        ("q.txt", "# savetxt\n0.0e+00 2.0e+00 -1.0e+00\n-2 0 1\n 1\t-1  0\n"),
    ],
)
def test_arrows_and_matrices_are_read_alike(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_quiver(tmp_path / name) == TRIANGLE


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"nodes": 2, "arrows": [[0, 0, 1]]}', "loop"),
        ('{"matrix": [[1, 1], [-1, 0]]}', "loop"),
        ('{"nodes": 2, "arrows": [[0, 1, 2], [1, 0, 1]]}', "2-cycle"),
        ("0 1\n1 0", "2-cycle"),
        ('{"nodes": 2, "arrows": [[1, 2, 1]]}', "counted from 0"),
        ('{"arrows": [[1, 2, 1]]}', "count nodes from 0"),
        ('{"nodes": 2, "arrows": [[0, 1, 1.5]]}', "multiplicity"),
        ('{"nodes": 2, "arrows": [[0, 1, -1]]}', "multiplicity"),
        ('{"nodes": 2, "arrows": [[0, true]]}', "whole number"),
        ('{"nodes": 2, "arrows": [0, 1]}', "an arrow must be"),
        ('{"nodes": 2, "arrows": [], "arrows": [[0, 1]]}', "appears 2 times"),
        ('{"nodes": 1e9, "arrows": []}', "1 to 1,000"),
        ('{"nodes": 3, "matrix": [[0]]}', "1 rows"),
        ('{"nodes": 2}', "either arrows or a matrix"),
        ('{"matrix": [[0, 2], [-1, 0]]}', "skew-symmetric"),
        ('{"matrix": [[0, 2], [-2]]}', "square"),
        ('{"nodes": 2, "arrows": [[0, 1]', "not valid JSON at line 1"),
        ('{"nodes": 1, "arrows": []}\n{"nodes": 2, "arrows": []}', "quiver.line"),
        ("0 1 2\n1 2 1\n2 0 1", "quiver.table=arrows"),
        ("a,b\n0,1\n-1,0", "line 1 holds 'a'"),
        ("0,,1\n0,,0", "empty"),
        ("from,to\n#REF!,1\n0,2", "#REF!"),
        ("from,to,weight\n0,1,2", "from,to,multiplicity"),
        ("", "no quiver"),
    ],
)
def test_malformed_files_get_one_line_that_names_the_cause(tmp_path, text, cause):
    (tmp_path / "q").write_text(text)
    with pytest.raises(InputError, match=cause) as error:
        read_quiver(tmp_path / "q")
    assert "\n" not in str(error.value)


def test_options_pick_a_line_a_table_and_an_encoding(tmp_path):
    (tmp_path / "q").write_text('{"nodes": 1, "arrows": []}\n{"nodes": 2, "arrows": []}', encoding="utf-16")
    with pytest.raises(InputError, match=r"quiver\.encoding"):
        read_quiver(tmp_path / "q")
    assert read_quiver(tmp_path / "q", line=2, encoding="utf-16").nodes == 2
    (tmp_path / "q").write_text("0 1 2\n1 2 1\n2 0 1")
    assert read_quiver(tmp_path / "q", table="arrows") == TRIANGLE


def test_the_drawing_shows_every_node_and_arrow_and_keeps_the_name_as_text():
    quiver = Quiver(8, named_quiver("elliptic_e6").arrows, "<script>&")
    shapes = [shape.tag.partition("}")[2] for shape in ElementTree.fromstring(draw(quiver))]
    assert (shapes.count("circle"), shapes.count("polygon"), shapes.count("script")) == (8, 10, 0)


def test_nodes_are_drawn_apart():
    for quiver in [*map(named_quiver, NAMED), Quiver(5, []), dynkin_quiver("D20", mutations=100)]:
        places = layout(quiver)
        assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(places, 2)) > 2 * RADIUS, (
            quiver.name
        )
