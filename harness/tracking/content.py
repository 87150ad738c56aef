"""A job's result as MLflow's tags, parameters and metrics."""

import json
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..running.result import Curves
from .connection import load_mlflow


def tags(record: Mapping[str, Any], files: Sequence[Path], sweep: str | None) -> dict[str, str]:
    job = record["job"]
    tags = {f"harness.{key}": job[key] for key in ("task", "problem", "method", "digest", "fingerprint")}
    tags |= {"harness.format": str(record["format"])}
    tags |= {"harness.status": record["status"], "mlflow.source.name": "python -m harness"}
    tags |= {valid_key(f"version.{name}"): version for name, version in job["versions"].items()}
    tags["mlflow.note.content"] = as_code_block(record.get("message", "") + "\n" + record["summary"])
    if tables := [{"path": file.name, "type": "table"} for file in files if file.name.endswith("table.json")]:
        tags["mlflow.loggedArtifacts"] = json.dumps(tables)
    return tags | ({"mlflow.parentRunId": sweep, "harness.sweep": sweep} if sweep else {})


def params(job: Mapping[str, Any]) -> list[Any]:
    settings = dict(_flattened(job["config"])) | {"task": job["task"], **job["choices"]}
    texts = {valid_key(name): str(value)[:6000] for name, value in settings.items()}
    return [load_mlflow().entities.Param(*item) for item in texts.items()]


def metrics(scores: Mapping[str, float], curves: Curves) -> list[Any]:
    metric, now = load_mlflow().entities.Metric, int(1000 * time.time())
    points = [metric(valid_key(name), value, now, 0) for name, value in scores.items()]
    taken = {point.key for point in points}
    for name, curve in curves.items():
        # MLflow shows a name's last step, so a curve would hide the score of the same name.
        key = valid_key(f"curve/{name}" if valid_key(name) in taken else name)
        points += [metric(key, value, now, step) for step, value in curve]
    return points


def valid_key(name: str) -> str:
    """MLflow allows few characters in names, and none that could be read as a relative path."""
    return re.sub(r"[^\w\-. /]|(?<![^/])[./]|/$", "_", name[:250])


def as_code_block(text: str) -> str:
    """Indented, so that Markdown shows users' text as it is."""
    return "\n".join(f"    {line}" for line in text.strip().splitlines())[:4900]


def _flattened(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in config.items():
        if isinstance(value, Mapping) and value:
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
