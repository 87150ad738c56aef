"""Wall time of whole commands, and what the harness adds to each job of a sweep.

With `--against CHECKOUT`, only the time to an answer and the cost of a job, in turns with another release.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import numpy as np

from .common import ROOT, median_seconds, show, timed

OPEN_STORE = "import mlflow; mlflow.MlflowClient('sqlite:///mlflow.db').search_experiments()"


def seconds_until(text: str, arguments: str, checkout: Path, folder: Path) -> float:
    """From the start of a command to the first line with `text`."""
    environment = os.environ | {
        "PYTHONPATH": str(checkout),
        "PYTHONUNBUFFERED": "1",
        "MLFLOW_TRACKING_URI": "",
    }
    command, start = [sys.executable, "-m", "harness", *arguments.split()], time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as process:
        return min([time.perf_counter() - start for line in process.stdout if text in line])


def until_shown(checkouts: Sequence[Path], folder: Path) -> list[float]:
    """For each, the median of five runs after an untimed one."""
    rounds = [[seconds_until(" = 0", "", checkout, folder) for checkout in checkouts] for _ in range(6)]
    return [median(times) for times in zip(*rounds[1:], strict=True)]


def job_seconds(checkouts: Sequence[Path], folder: Path) -> list[float]:
    """For each, the difference between sweeps of 55 and of 5 jobs, each the fastest of three, over 50."""
    (folder / "regressor").mkdir()
    (folder / "regressor" / "idle.yaml").write_text("_target_: idle.Idle\n")
    (folder / "idle.py").write_text("class Idle:\n    def fit(self, points):\n        return []\n")
    sweep = "--config-dir . regressor=idle dataset=variety resume=false -m seed=range({})"
    rounds = [
        [[seconds_until(" jobs: ", sweep.format(n), each, folder) for n in (5, 55)] for each in checkouts]
        for _ in range(3)
    ]
    return [(long - short) / 50 for short, long in np.min(rounds, axis=0)]


def compare(other: Path, folder: Path) -> None:
    for name, measure in (
        ("until the equations are shown", until_shown),
        ("each job of a sweep", job_seconds),
    ):
        ours, theirs = measure([ROOT, other], folder)
        print(f"{name}: {ours:.3f} s, against {theirs:.3f} s ({ours / theirs:.0%})", flush=True)


def main(folder: Path) -> None:
    environment = os.environ | {"MLFLOW_DISABLE_TELEMETRY": "true"}
    environment.pop("MLFLOW_TRACKING_URI", None)

    def python(*arguments: str, **variables: str) -> None:
        subprocess.run(
            [sys.executable, *arguments],
            cwd=folder,
            env=environment | variables,
            check=True,
            capture_output=True,
        )

    def harness(arguments: str, **variables: str) -> None:
        python("-m", "harness", *arguments.split(), **variables)

    cold = {"HARNESS_CACHE": str(folder / "cache"), "NUMBA_CACHE_DIR": str(folder / "numba")}
    times = {
        "`regressor=asmc`, first ever: compiles, samples, creates the store": timed(
            lambda: harness("regressor=asmc", **cold)
        )[0]
    }
    times["baseline: import MLflow and open its store"] = median_seconds(lambda: python("-c", OPEN_STORE))
    for arguments in ("--help", "regressor=asmc", "regressor=nullspace", "regressor=asmc_plus", "task=bps"):
        times[f"`{arguments}`"] = median_seconds(lambda: harness(arguments), 5 if "asmc" in arguments else 3)  # noqa: B023

    times["no arguments, until the equations are shown"] = until_shown([ROOT], folder)[0]

    times["each further job of a sweep, with a regressor that does nothing"] = job_seconds([ROOT], folder)[0]
    times["`suite=quick`"] = timed(lambda: harness("suite=quick"))[0]
    show("command-line", [{"command": name, "time": f"{seconds:.2f} s"} for name, seconds in times.items()])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if "--against" in sys.argv:
            compare(Path(sys.argv[sys.argv.index("--against") + 1]).resolve(), Path(scratch))
        else:
            main(Path(scratch))
