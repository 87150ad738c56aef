import ast
import os
import shutil
import site
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PLUGIN_FOLDERS = ("regressors", "datasets", "bps")
FOLDERS = ("harness", "conf", *PLUGIN_FOLDERS)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A copy of the checkout, and the folder that a wheel built from it unpacks to."""
    folder = tmp_path_factory.mktemp("packaging")
    checkout = folder / "checkout"
    for name in FOLDERS:
        shutil.copytree(ROOT / name, checkout / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, checkout)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, checkout]
    subprocess.run(build, check=True, capture_output=True, cwd=folder)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return checkout, folder / "site"


def test_the_wheel_holds_every_source_file_under_one_name(installed):
    checkout, unpacked = installed
    assert [each.name for each in unpacked.iterdir() if each.suffix != ".dist-info"] == ["harness"]
    for name in FOLDERS:
        target = unpacked / "harness" / name.replace("harness", "")
        files = [file for file in (checkout / name).rglob("*.*") if "__pycache__" not in file.parts]
        assert [file for file in files if not (target / file.relative_to(checkout / name)).exists()] == []


@pytest.mark.parametrize("in_checkout", [False, True])
def test_the_installed_wheel_runs(installed, tmp_path, in_checkout):
    checkout, unpacked = installed
    # Without `site`, the editable install that runs these tests is out of reach.
    path = os.pathsep.join([str(unpacked), *site.getsitepackages()])
    command = [sys.executable, "-S", "-m", "harness", "dataset=variety", "dataset.name=circle"]
    done = subprocess.run(
        command,
        cwd=checkout if in_checkout else tmp_path,
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert "x**2 + y**2 - 1 = 0" in done.stdout, done.stderr


def imports(file):
    """Absolute names of all that a file imports, at any depth."""
    parts = file.relative_to(ROOT).parent.parts
    package = parts if parts[0] == "harness" else ("harness", *parts)
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = [*package[: len(package) + 1 - node.level]] if node.level else []
            yield from (".".join([*base, *filter(None, [node.module]), alias.name]) for alias in node.names)


def importers(folders, prefixes):
    files = (file for folder in folders for file in (ROOT / folder).rglob("*.py"))
    return {
        str(file.relative_to(ROOT))
        for file in files
        if any(f"{name}.".startswith(f"{prefix}.") for name in imports(file) for prefix in prefixes)
    }


@pytest.mark.parametrize("folder", ["harness", *PLUGIN_FOLDERS])
def test_neither_the_core_nor_another_kind_of_plugin_imports_a_plugin(folder):
    others = [name for name in PLUGIN_FOLDERS if name != folder]
    assert importers([folder], [*others, *(f"harness.{name}" for name in others)]) == set()


def test_the_library_needs_no_heavy_import():
    program = (
        "import sys; from harness.regressors import Nullspace; from harness.datasets import Variety;"
        "print(Nullspace().fit(Variety('circle').generate().points));"
        "print({'hydra', 'mlflow', 'torch', 'numba', 'sympy', 'sklearn'} & set(sys.modules))"
    )
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert output == "[Polynomial(x**2 + y**2 - 1)]\nset()\n"
