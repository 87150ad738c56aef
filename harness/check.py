"""`python -m harness.check NAME`: does a regressor plugin keep the contract?"""

import argparse
import sys
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd
from hydra.types import RunMode
from omegaconf import OmegaConf

from .algebra.polynomial import Polynomial
from .cli.arguments import plugin_folder
from .cli.composition import config_loader, explaining, search_also
from .cli.usage import config_folder
from .contracts import Cloud
from .errors import InputError
from .running.job import Job
from .scoring.judge import Assessment, Judge
from .tasks.benchmark import answers


def check(job: Job, regressor: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield each requirement with what breaks it, or with an empty text. Stops if a fit fails."""
    first = None
    for requirement, cloud in _clouds():
        (attempt,) = job.attempts(regressor, "fit", cloud.points)
        items = answers(attempt)
        if attempt.status != "ok":
            yield requirement, f"{attempt.status}: {attempt.message}\n{attempt.traceback}".strip()
            return
        assessment = Judge(cloud).assess(items)
        yield requirement, _fault(assessment, cloud)
        first = first or (cloud, assessment.polynomials)
    if first:
        cloud, polynomials = first
        (again,) = job.attempts(regressor, "fit", cloud.points)
        same = Judge(cloud).assess(answers(again)).polynomials == polynomials
        yield "gives the same answer for the same seed", "" if same else "a second fit gave other polynomials"


def _fault(assessment: Assessment, cloud: Cloud) -> str:
    if assessment.rejections:
        return f"it returned {assessment.rejections[0].text}: {assessment.rejections[0].reason}"
    return "it returned nothing" if cloud.targets and not assessment.findings else ""


def _clouds() -> Iterator[tuple[str, Cloud]]:
    x, y, z = np.random.default_rng(0).uniform(-1, 1, (3, 600))

    def cloud(columns: Mapping[str, Any], target: str | None = None) -> Cloud:
        table = pd.DataFrame(columns)
        targets = {"relation": Polynomial.parse(target, list(columns))} if target else {}
        return Cloud("check", table[:400], table[400:].to_numpy(), clean=True, targets=targets)

    yield "finds the saddle z = x*y", cloud({"x": x, "y": y, "z": x * y}, "z - x*y")
    yield "keeps odd column names", cloud({"lambda": x, "E": y, "x (mm)": x * y}, "x (mm) - lambda*E")
    yield "copes with a constant column", cloud({"x": x, "y": y, "z": x * y, "c": 2.0})
    yield "reports nothing where nothing vanishes", cloud({"x": x, "y": y, "z": z})


def main() -> int:
    parser = argparse.ArgumentParser("python -m harness.check", description=__doc__)
    parser.add_argument("name", help="the regressor, as in regressor=NAME")
    parser.add_argument("overrides", nargs="*", help="settings such as regressor.max_degree=3 or timeout=60")
    parser.add_argument(
        "--config-dir",
        action="append",
        default=[],
        help="a folder that holds regressor/NAME.yaml and its module",
    )
    arguments = parser.parse_intermixed_args()
    overrides = [f"regressor={arguments.name.removeprefix('regressor=')}", *arguments.overrides]
    passed = True
    try:
        search_also(folders := [plugin_folder("--config-dir", each) for each in arguments.config_dir])
        sys.path += map(str, folders or [Path.cwd()])
        with explaining(path := str(config_folder()), "config", overrides), config_loader(path) as loader:
            composed = loader.load_configuration("config", overrides, RunMode.RUN)
        regressor: Any = OmegaConf.to_container(composed.regressor, resolve=True)
        with tempfile.TemporaryDirectory() as scratch:
            job = replace(Job.from_config(cast(Mapping[str, Any], composed), Path(scratch)), repeats=1)
            for requirement, fault in check(job, regressor):
                print(f"FAIL  {requirement}: {fault}" if fault else f"ok    {requirement}", flush=True)
                passed &= not fault
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
