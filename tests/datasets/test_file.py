import gzip
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from harness.datasets import File
from harness.errors import InputError

VALUES = np.random.default_rng(0).normal(size=(30, 3)) * [1, 2000, 1e-3]
FRAME = pd.DataFrame(VALUES, columns=["x", "y", "z"])
CSV = FRAME.to_csv(index=False)
BODY = CSV.partition("\n")[2]
SPACED = BODY.replace(",", " ")
LABELLED = FRAME.rename(index="p{}".format).to_csv(index_label="id")
TOTAL = ",".join(f"{value:.5g}" for value in VALUES.sum(axis=0)) + "\n"
UNNAMED = ("x1", "x2", "x3")


@pytest.fixture
def load(tmp_path):
    def write_and_read(content, name="points.csv", **options):
        path = tmp_path / name
        if callable(content):
            content(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return File(path, **options).generate()

    return write_and_read


def rows_of(cloud):
    return sorted(map(tuple, np.vstack([cloud.points, cloud.held_out])))


def assert_holds(cloud, values=VALUES, names=("x", "y", "z")):
    assert cloud.variables == tuple(names)
    assert rows_of(cloud) == sorted(map(tuple, values))


def with_cell(row, column, text):
    cells = FRAME.map(repr)
    cells.loc[row - 1, column] = text
    return cells.to_csv(index=False)


SAME_TABLE = {
    "plain": CSV,
    "windows": "\ufeff" + CSV.replace("\n", "\r\n"),
    "old mac": CSV.replace("\n", "\r"),
    "tabs": CSV.replace(",", "\t"),
    "spaces": CSV.replace(",", "   ").replace("\n", " \n  "),
    "aligning tabs": CSV.replace(",-", "\t-").replace(",", "\t\t"),
    "space after commas": CSV.replace(",", ", "),
    "semicolons and decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "all quoted": FRAME.to_csv(index=False, quoting=1),
    "excel separator line": "sep=;\n" + CSV.replace(",", ";"),
    "title and empty rows": f"Run 7,,\n,,\n{CSV},,\n\n",
    "metadata": f"Operator,Q\nRows,30\n# exported today\n{CSV}",
    "trailing separator": CSV.replace("\n", ",\n"),
    "pandas index": FRAME.to_csv(),
    "labels and dates": FRAME.assign(note="run 3, good", day="2024-01-31 10:00").to_csv(index=False),
    "numpy comment header": "# x y z\n" + BODY.replace(",", " "),
    "matlab comment header": "% made today\n% x y z\n" + BODY.replace(",", " "),
    "r row names": '"x" "y" "z"\n' + FRAME.rename(index=str).to_csv(sep=" ", header=False, quoting=2),
    "some labels with a hash": LABELLED.replace("\np1", "\n#1").replace("\np0", "\n#0"),
    "all labels with a hash": LABELLED.replace("\np", "\n#"),
    "rows commented out": CSV + "#1,2,3\n# 4,5,6\n",
    "remarks and a repeated header": f"# x y z\n{SPACED}".replace(
        "\n0.1", "\n# lamp switched off\n# x y z\n0.1"
    ),
    "typographic minus": CSV.replace("-", "\u2212"),
    "fortran exponents": FRAME.to_csv(index=False, float_format="%.17E").replace("E", "D"),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_reads_every_digit_however_the_text_was_saved(load, form):
    assert_holds(load(SAME_TABLE[form]))


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        BODY.replace(",", " "),
        "# made by a long simulation\n" + BODY,
        "# exported from Origin\n" + SPACED,
        "# sphere sample points\n" + SPACED,
        pd.DataFrame(VALUES).to_csv(),
        pd.DataFrame(VALUES).to_csv(index=False),
    ],
)
def test_columns_without_names_are_numbered(load, text):
    assert_holds(load(text), names=UNNAMED)


@pytest.mark.parametrize(
    ("name", "save", "names"),
    [
        ("a.npy", lambda path: np.save(path, VALUES.astype(">f8")), UNNAMED),
        ("a.npy", lambda path: np.save(path, FRAME.to_records(index=False)), "xyz"),
        ("a.npz", lambda path: np.savez(path, points=VALUES, seed=3), UNNAMED),
        ("a.npz", lambda path: np.savez(path, **FRAME), "xyz"),
        ("a.parquet", lambda path: FRAME.assign(kind="a").sample(frac=1).to_parquet(path), "xyz"),
        ("a.csv.gz", gzip.compress(CSV.encode()), "xyz"),
    ],
)
def test_reads_binary_formats(load, name, save, names):
    assert_holds(load(save, name), names=names)


@pytest.mark.parametrize("separator", [",", " "])
def test_awkward_names_serve_as_variables(load, separator):
    names = ("lambda", "E", "x (mm)")
    text = separator.join(names) + "\n" + BODY.replace(",", separator)
    cloud = load(text, targets={"law": "lambda*E = x (mm)^2"})
    assert_holds(cloud, names=names)
    assert cloud.targets["law"]([2.0, 3.0, 1.0]) == 5


@pytest.mark.parametrize("row", [1, 17, 30])
@pytest.mark.parametrize("column", ["x", "z"])
@pytest.mark.parametrize("text", ["", "nan", "inf", "1e999", "n/a", "#DIV/0!", "about 3", "1,5", "(2.5)"])
def test_a_bad_cell_is_reported_with_its_row_and_column(load, row, column, text):
    with pytest.raises(InputError, match=rf"points.csv: row {row} \(line {row + 1}\), column {column}: "):
        load(with_cell(row, column, text))


@pytest.mark.parametrize(("last", "fault"), [("1,2", " has 2 cells"), ("1,2,x", ", column z")])
def test_a_fault_far_down_a_long_file_has_its_own_row(load, last, fault):
    with pytest.raises(InputError, match=rf"row 30001 \(line 30002\){fault}"):
        load(CSV + BODY * 999 + last)


def test_a_bad_first_row_is_not_taken_for_a_header(load):
    with pytest.raises(InputError, match="row 1, column x2: 'oops'"):
        load("1.5,oops,2.5\n" + BODY)


def test_a_bad_cell_of_an_array_is_reported(load):
    with pytest.raises(InputError, match="row 5, column x2"):
        load(lambda path: np.save(path, np.where(VALUES[4, 1] == VALUES, np.nan, VALUES)), "a.npy")


def test_columns_that_are_not_picked_may_hold_anything(load):
    assert_holds(load(with_cell(3, "y", "oops"), columns=[3, "x"]), VALUES[:, [2, 0]], "zx")


def test_ambiguous_files_are_refused_until_an_option_settles_them(load):
    whole = np.arange(1000, 1090).reshape(30, 3)
    thousands = pd.DataFrame(whole, columns=list("xyz")).map("{:,}".format).to_csv(index=False, sep=";")
    cases = [
        (thousands, {"decimal": "point"}, whole),
        (thousands, {"decimal": "comma"}, whole / 1000),
        (thousands.replace(",", ".").replace("\n1.000", "\n1.000,0"), {"decimal": "comma"}, whole),
        ("x,y,z\nm,s,kg\n" + BODY, {"header": 1}, VALUES),
        (CSV.encode("utf-16"), {"encoding": "utf-16"}, VALUES),
    ]
    for text, options, values in cases:
        with pytest.raises(InputError, match=f"dataset.{next(iter(options))}"):
            load(text)
        assert_holds(load(text, **options), values)


def test_transforms_replace_and_add_columns(load):
    cloud = load(BODY, names=["a", "b", "c"], transform="a = exp; r = sqrt(a^2 + c^2)/2", columns=["a", "r"])
    a = np.exp(VALUES[:, 0])
    assert np.allclose(rows_of(cloud), sorted(zip(a, np.hypot(a, VALUES[:, 2]) / 2, strict=True)), rtol=1e-14)


def test_the_authors_file_satisfies_its_relation_once_transformed(reference_file, authors_points):
    path = reference_file("points/sugra5-authors.npy")
    cloud = File(path, names=list(authors_points), transform={"x8": "exp(x8)"}).generate()
    assert_holds(cloud, authors_points.to_numpy(), authors_points.columns)


def test_held_out_rows_are_seeded_and_share_no_point_with_the_rest(load):
    text = CSV + BODY * 2
    cloud = load(text, seed=1, held_out=0.2)
    assert (len(cloud.points), len(cloud.held_out), cloud.clean) == (72, 6, False)
    assert not set(cloud.points.x) & set(cloud.held_out[:, 0])
    assert cloud.digest == load(text, seed=1, held_out=0.2).digest != load(text, seed=2, held_out=0.2).digest


@pytest.mark.parametrize("share", [0, 0.9])
def test_the_smallest_file_is_fitted_whole(load, share):
    cloud = load(FRAME[:5].to_csv(index=False), held_out=share)
    assert (len(cloud.points), len(cloud.held_out)) == (5, 0)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        ("x,y,z\n", {}, "no rows of numbers"),
        (FRAME[:4].to_csv(), {}, "too few points"),
        (CSV + "1,2\n", {}, r"row 31 \(line 32\) has 2 cells"),
        (CSV + "1,2,3,4\n", {}, r"row 31 \(line 32\) has 4 cells"),
        ("x,y\n" + BODY, {}, "one name to each of the 3 columns"),
        (FRAME[["x"]].to_csv(index=False, sep=";", decimal=",", float_format="%.3f"), {}, "each of the 2"),
        ("x,x,z\n" + BODY, {}, "two columns are named 'x'"),
        (FRAME.assign(y="12 mm").to_csv(index=False), {}, "column y: '12 mm'"),
        (CSV, {"columns": ["x", "yy"]}, "did you mean y"),
        (CSV, {"columns": [0, 1]}, "from 1 to 3"),
        (CSV, {"names": ["a"]}, "1 names for 3 columns"),
        (CSV, {"transform": "x = log(x)"}, r"row \d+ \(line \d+\), column x: log\(x\) gives nan"),
        (CSV, {"transform": "exp(x)"}, "name = formula"),
        (CSV, {"transform": "x = open(x)"}, "not one of the functions"),
        (CSV, {"targets": "x*w"}, "w is not one of the variables"),
        (CSV, {"sigma": [0.1, 0.2]}, "2 entries for the variables x, y, z"),
        (CSV, {"sigma": {"y": "dy"}}, "unknown column in dataset.sigma"),
        (CSV, {"sigma": {"w": 1}}, "unknown variable in dataset.sigma"),
        (CSV, {"sigma": -1}, "at least 0"),
        (CSV, {"sigma": {"y": "z"}}, "negative, or zero in every column"),
        (CSV, {"dimension": 4}, "from 0 to 3"),
        (CSV, {"name": "a.xlsx"}, "not a whole Excel workbook"),
        (b"\x89HDF\r\n\x1a\n", {"name": "a.dat"}, "HDF5 files are not read"),
        (FRAME.to_feather, {"name": "a.feather"}, "Feather files are not read"),
        ("ply\nformat ascii 1.0\nend_header\n" + SPACED, {"name": "a.txt"}, "PLY files are not read"),
        (
            FRAME.rename(index=lambda _: "v").to_csv(sep=" ", header=False) + "f 1/1 2/2 3/3\n" * 40,
            {},
            "OBJ mesh",
        ),
        (LABELLED + "Mean:,1,2,3\n", {}, r"row 31 \(line 32\) is labelled 'Mean:'"),
        (LABELLED + "all," + TOTAL, {}, r"row 31 \(line 32\) is the total"),
        ("x,y,z\n" + TOTAL + BODY, {}, r"row 1 \(line 2\) is the total"),
        (LABELLED.replace("p7,", "#p7,"), {}, "line 9 could be a comment or a row"),
        (f"# x y z\n{SPACED}# u v w\n{SPACED}", {}, "line 32 heads a second table"),
        (f"# x y z\n{SPACED}\n# mass time speed\n{SPACED}", {}, "line 33 heads a second table"),
        (FRAME[["x", "y"]].to_csv(index=False) + CSV, {}, "line 32 heads a second table"),
        ("1/2,1/4,1/8\n" + BODY, {}, "row 1, column x1: '1/2'"),
        ("x,y,z\nsqrt(2),pi/2,3 mm\n" + BODY, {"header": 1}, r"column x: 'sqrt\(2\)'"),
        (CSV, {"name": "a.parquet"}, "not a whole Parquet file"),
        (pickle.dumps(VALUES), {"name": "a.npy"}, "never loaded"),
        (lambda path: np.savez(path, a=VALUES.astype(object)), {"name": "a.npz"}, "never loaded"),
        (lambda path: np.savez(path, a=VALUES, b=VALUES), {"name": "a.npz"}, "dataset.array.*a, b"),
        (lambda path: np.save(path, VALUES.ravel()), {"name": "a.npy"}, "shape"),
        (lambda path: np.save(path, VALUES * 1j), {"name": "a.npy"}, "imaginary"),
        (lambda path: path.with_name("point.csv").touch(), {}, "not found.*did you mean point.csv"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_refuses_with_one_line_that_names_the_cause(load, content, options, message):
    with pytest.raises(InputError, match=message) as refusal:
        load(content, **options)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("names", [("time", "height", "speed"), ("1/T", "2theta", "log10")])
def test_words_and_formulas_still_name_columns(load, names):
    assert_holds(load(f"# {' '.join(names)}\n{SPACED}"), names=names)
    assert_holds(load(f"{','.join(names)}\n{BODY}"), names=names)


def test_a_series_that_doubles_has_no_total(load):
    assert len(load("".join(f"{2**k},{3 * 2**k}\n" for k in range(20))).points) == 20


def test_reads_a_sheet_below_its_title_and_names_a_bad_cell(load):
    def workbook(**sheets):
        def save(path):
            with pd.ExcelWriter(path) as writer:
                pd.DataFrame(["read me"]).to_excel(writer, sheet_name="notes", header=False, index=False)
                for name, frame in sheets.items():
                    frame.to_excel(writer, sheet_name=name, startrow=2, startcol=1, index=False)
                    writer.sheets[name]["A1"] = "Run 7"

        return save

    rounded = FRAME.round(9)
    assert_holds(
        load(workbook(run=rounded.assign(day=pd.Timestamp(2024, 1, 31))), "a.xlsx"), rounded.to_numpy()
    )
    both = workbook(good=rounded, bad=rounded.astype(object).replace(rounded.y[4], "#DIV/0!"))
    assert_holds(load(both, "a.xlsx", sheet="good"), rounded.to_numpy())
    with pytest.raises(InputError, match=r"dataset\.sheet.*: good, bad"):
        load(both, "a.xlsx")
    with pytest.raises(InputError, match=r"row 5 \(line 8\), column y"):
        load(both, "a.xlsx", sheet="bad")


def test_each_file_of_a_folder_is_a_job_that_is_read_right_or_refused(cli, reference_file):
    folder = reference_file("files/total.csv").parent
    outcome = cli("dataset=file", f"dataset.path={folder}", "task.picture=false", "regressor=nullspace", "-m")
    results = {Path(result["job"]["config"]["dataset"]["path"]).name: result for result in outcome.results}
    for name, variables in {"hashlabel.csv": "x y z", "comment_head.dat": "x1 x2 x3"}.items():
        assert (results[name]["variables"], results[name]["metrics"]["n_points"]) == (variables.split(), 30)
    causes = {"total.csv": "'Total'", "twotables2.dat": "second table", "frac_first1.csv": "'1/2'"}
    assert all(cause in results[name]["message"] for name, cause in causes.items())
    assert "left out for their suffixes: mesh.obj" in outcome.err
    assert "OBJ mesh" in cli("dataset=file", f"dataset.path={folder}/mesh.obj").err


def test_a_pattern_gives_one_job_a_file_whatever_their_names(cli):
    names = ["a,b.csv", "it's ${x} [1].csv"]
    for name in [*names, "other.txt"]:
        (cli.folder / name).write_text("".join(f"{t},{t * t}\n" for t in range(30)))
    command = ("dataset=file", "dataset.path=*.csv", "task.picture=false", "hydra.job.chdir=true")
    outcome = cli(*command, "-m")
    assert [result["job"]["config"]["dataset"]["path"] for result in outcome.results] == names
    assert outcome.code == 0
    assert "add -m" in cli(*command).err
    assert "has no files" in cli("dataset=file", "dataset.path=*.npy", "-m").err
