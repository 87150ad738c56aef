"""Noise-free fits by `nullspace`, beside the first release. The two take turns, in fresh interpreters."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from .common import ROOT, reference_file, show

RELEASE = "fe62440"
ROUNDS = 3
SCRIPT = """
import json, statistics, sys, time
import numpy as np
from harness.datasets import Sugra5, Variety
from harness.datasets.variety import CATALOGUE
from harness.regressors import Nullspace

def seconds(points, degree=None, runs=7):
    times = []
    for _ in range(runs):
        start = time.process_time()
        Nullspace(degree).fit(points)
        times.append(time.process_time() - start)
    return min(times)

so3, authors = np.load(sys.argv[1]), np.load(sys.argv[2]).astype(float)
authors[:, 3] = np.exp(authors[:, 3])
named = [seconds(Variety(name).generate().points, runs=2) for name in CATALOGUE]
print(json.dumps({
    "the paper's eight": seconds(Sugra5().generate().points),
    "the median named variety": statistics.median(named),
    "all named varieties": sum(named),
    "so3, degree 2": seconds(so3, 2),
    "the authors' points (errors of 1e-6)": seconds(authors, 4),
}))
"""


def measure(checkout: Path) -> dict[str, float]:
    files = [str(reference_file(f"points/{name}.npy")) for name in ("so3", "sugra5-authors")]
    environment = os.environ | {"PYTHONPATH": str(checkout), "OMP_NUM_THREADS": "1"}
    return json.loads(
        subprocess.check_output([sys.executable, "-c", SCRIPT, *files], cwd=checkout, env=environment)
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            ["tar", "-x"],
            cwd=folder,
            input=subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT),
            check=True,
        )
        rounds = [(measure(Path(folder)), measure(ROOT)) for _ in range(ROUNDS)]
    old, new = (pd.DataFrame(each).min() for each in zip(*rounds, strict=True))
    show(
        "nullspace-release",
        [
            {"points": name, "fit": f"{1e3 * new[name]:.1f} ms", "release 0.1.0": f"{1e3 * old[name]:.1f} ms"}
            for name in old.index
        ],
    )
