"""The time to report on 1,000 runs.

Logging that many would take minutes, so one real run's rows in the store are copied, each with its own
`result.json`. The scores in those are made up: only their number and shape matter here.
"""

import copy
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from itertools import count, islice, product
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.common import show
from harness.datasets.variety import CATALOGUE
from harness.report import render
from harness.tracking import DEFAULT_EXPERIMENT, Store

METHODS = {"first": 0.95, "second": 0.8, "third": 0.5, "fourth": 0.3, "fifth": 0.2, "sixth": 0.1}
NOISES = (0, 1e-4, 1e-3, 1e-2)


def made_up_record(
    template: dict[str, Any], seed: int, name: str, noise: float, method: str
) -> dict[str, Any]:
    rng, record = Random(f"{seed}{name}{noise}{method}"), copy.deepcopy(template)
    job, targets = record["job"], {label: str(target) for label, target in CATALOGUE[name].targets.items()}
    job |= {"problem": name, "method": method, "seed": seed, "digest": f"{name}{noise}{seed}"}
    job["config"]["dataset"] |= {"name": name, "noise": noise, "seed": seed}
    hits = [label for label in targets if rng.random() < METHODS[method] * (1 - 30 * noise)]
    status = "timeout" if not hits and rng.random() < 0.05 else "ok"
    share = len(hits) / max(len(targets), 1)
    scores = {
        "fit_seconds": rng.lognormvariate(2 - 6 * METHODS[method], 1),
        "precision": 1.0,
        "n_found": len(hits),
    }
    scores |= {"hit_rate": share, "ideal_recall": share} if targets else {"ideal_recall": 1.0}
    scores |= {f"hit_rate/{label}": float(label in hits) for label in targets}
    found = [record["polynomials"][0] | {"expression": targets[label], "targets": [label]} for label in hits]
    record |= {
        "status": status,
        "targets": targets,
        "polynomials": found,
        "repeats": [{"status": status, **scores}],
    }
    return record | {"metrics": record["metrics"] | scores}


def fill_store(folder: Path, n_runs: int) -> None:
    first = [
        sys.executable,
        "-m",
        "harness",
        "dataset=variety",
        "dataset.name=circle",
        "tracking.uri=mlflow.db",
    ]
    subprocess.run(first, cwd=folder, check=True, capture_output=True)
    (template,) = Store(str(folder / "mlflow.db")).records(DEFAULT_EXPERIMENT)
    jobs = ((seed, *rest) for seed in count() for rest in product(CATALOGUE, NOISES, METHODS))
    with closing(sqlite3.connect(folder / "mlflow.db")) as database, database:
        database.execute("CREATE TEMP TABLE copies (id, location)")
        for number, job in enumerate(islice(jobs, n_runs - 1)):
            run = f"{number:032x}"
            (artifacts := folder / "mlruns" / run / "artifacts").mkdir(parents=True)
            (artifacts / "result.json").write_text(json.dumps(made_up_record(template, *job), indent=1))
            database.execute("INSERT INTO copies VALUES (?, ?)", (run, artifacts.as_uri()))
        for table in ("runs", "params", "tags", "metrics", "latest_metrics"):
            swaps = {"run_uuid": "copies.id", "artifact_uri": "copies.location"}
            columns = [
                swaps.get(row[1], f'"{row[1]}"') for row in database.execute(f"PRAGMA table_info({table})")
            ]
            database.execute(f"INSERT INTO {table} SELECT {', '.join(columns)} FROM {table}, copies")


def cpu_seconds(work: Callable[[], object]) -> float:
    before = sum(os.times()[:4])
    work()
    return sum(os.times()[:4]) - before


def measure(folder: Path, n_runs: int) -> dict[str, object]:
    fill_store(folder, n_runs)
    command = [sys.executable, "-m", "harness.report", "tracking.uri=mlflow.db"]
    whole = cpu_seconds(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True))
    records = Store(str(folder / "mlflow.db")).records(DEFAULT_EXPERIMENT)
    return {
        "runs": f"{len(records):,}",
        "whole command": f"{whole:.1f} s",
        "of which the page": f"{cpu_seconds(lambda: render(records)):.1f} s",
        "size": f"{(folder / 'report.html').stat().st_size / 1e6:.1f} MB",
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        show("report-speed", [measure(Path(scratch), 1000)])
