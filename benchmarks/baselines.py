"""Every regressor on the authors' points: the time to the first of z1..z8 and to all eight.

Each runs with its default settings, on one thread, in the harness's own workers. The baselines use their
whole budgets, so a seed takes about three minutes.
"""

import argparse
import statistics
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from benchmarks.common import ROOT, authors_points, show
from harness import Cloud
from harness.datasets.sugra.targets import paper_relations
from harness.running.job import Job
from harness.running.result import Result
from harness.tasks.benchmark import Benchmark

REGRESSORS = ("nullspace", "asmc_plus", "asmc", "operon", "aifeynman", "pysr")
HELD_OUT = 1000


def authors_cloud() -> Cloud:
    points = authors_points()
    held_out = points[:HELD_OUT].to_numpy()
    return Cloud("authors", points[HELD_OUT:], held_out, targets=paper_relations(), dimension=3)


def run(name: str, seed: int, cloud: Cloud) -> Result:
    regressor = OmegaConf.to_container(OmegaConf.load(ROOT / "conf" / "regressor" / f"{name}.yaml"))
    config = dict(OmegaConf.load(ROOT / "conf" / "config.yaml")) | {"regressor": regressor, "seed": seed}
    with tempfile.TemporaryDirectory() as folder:
        return Benchmark().run(Job.from_config(config, Path(folder)), cloud)


def median_where_present(scores: list[dict[str, Any]], metric: str) -> str:
    seconds = [score[metric] for score in scores if metric in score]
    if not seconds:
        return "never"
    share = f" ({len(seconds)} of {len(scores)} seeds)" if len(seconds) < len(scores) else ""
    return f"{statistics.median(seconds):.3g} s{share}"


def summary(name: str, results: list[Result], targets: list[str]) -> dict[str, object]:
    if failure := next((result for result in results if result.status != "ok"), None):
        return {"regressor": f"`{name}`", "first relation": f"{failure.status}: {failure.message}"}
    scores = [result.metrics for result in results]
    hits = Counter(target for score in scores for target in targets if score[f"hit_rate/{target}"])
    return {
        "regressor": f"`{name}`",
        "first relation": median_where_present(scores, "first_hit_seconds"),
        "all eight": median_where_present(scores, "all_hits_seconds"),
        "whole fit": median_where_present(scores, "fit_seconds"),
        "relations a run": f"{hits.total() / len(scores):.1f}",
        "seeds with z1": f"{hits['z1']} of {len(scores)}",
        "found on some seed": " ".join(sorted(hits)),
        "false": int(sum(score["n_rejected"] for score in scores)),
        "start-up": f"{scores[0]['startup_seconds']:.1f} s",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1])
    parser.add_argument("--regressors", nargs="+", choices=REGRESSORS, default=REGRESSORS)
    parser.add_argument("--publish", action="store_true", help="also write the table into the docs")
    options = parser.parse_args()
    cloud = authors_cloud()
    rows = [
        summary(name, [run(name, seed, cloud) for seed in options.seeds], list(cloud.targets))
        for name in options.regressors
    ]
    show("baselines", rows)


if __name__ == "__main__":
    main()
