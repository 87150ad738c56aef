"""The text of `--help`. It imports nothing heavy."""

import textwrap
from importlib.resources import files
from pathlib import Path

_TEXT = """\
Find the polynomials that vanish on points, compare methods that do, or find BPS spectra.

usage: python -m harness [key=value ...] [-m] [--config-dir PLUGINS ...]

  python -m harness                                    the paper's supergravity problem
  python -m harness regressor=asmc,nullspace -m        a sweep, ending with a comparison table
  python -m harness dataset=file dataset.path=points.csv regressor.max_degree=3
  python -m harness dataset=variety dataset.name=torus dataset.noise=1e-3
  python -m harness task=discover dataset=potential 'dataset.expression="(x**2+y**2-1)**2"'
  python -m harness task=bps quiver=su2_nf4 searcher=exact
  python -m harness suite=quick                        a standard comparison
  python -m harness.report                             one HTML leaderboard from the MLflow store
  python -m harness.sync FOLDER...                     log results that are only on disk, or a co-author's
  python -m harness.check NAME --config-dir PLUGINS    test your own regressor

choices:
{choices}

settings:
{settings}

Add --cfg job to see every setting of the chosen dataset and method. --hydra-help lists Hydra's flags."""


def config_folder() -> Path:
    return Path(str(files("harness.conf")))


def usage() -> str:
    folder = config_folder()
    choices = []
    for group in ("task", "dataset", "regressor", "quiver", "searcher", "suite"):
        names = ", ".join(sorted(file.stem for file in (folder / group).glob("*.yaml")))
        choices.append(textwrap.fill(names, 100, initial_indent=f"  {group:<11}", subsequent_indent=" " * 13))
    settings = (folder / "config.yaml").read_text(encoding="utf-8").split("\n\n")[1]
    return _TEXT.format(choices="\n".join(choices), settings=textwrap.indent(settings, "  "))
