"""The outcome of a job, and its stored form, `result.json`."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

FORMAT = 2
FILE_NAME = "result.json"

Status = Literal["ok", "timeout", "failed", "unavailable"]


@dataclass(frozen=True)
class Result:
    status: Status = "ok"
    message: str = ""
    """One line on what went wrong, unless the status is ok."""
    metrics: Mapping[str, float] = field(default_factory=dict)
    fields: Mapping[str, Any] = field(default_factory=dict)
    """The task's own top-level keys of `result.json`, such as `polynomials` or `verdict`."""
    summary: str = ""
    """What the terminal shows at the end."""
    row: Mapping[str, str] = field(default_factory=dict)
    """This job's cells in the closing table of a sweep, by column title."""
    curves: Mapping[str, list[float]] = field(default_factory=dict)
    """Series for MLflow. They are not part of `result.json`."""


def write_result(folder: Path, result: Result, job: Mapping[str, Any]) -> dict[str, Any]:
    """Write `result.json` whole or not at all, and return its content. `job` says what was run."""
    record = {
        "format": FORMAT,
        "status": result.status,
        **({"message": result.message} if result.message else {}),
        **result.fields,
        "metrics": {name: value for name, value in result.metrics.items() if math.isfinite(value)},
        "summary": result.summary,
        "row": result.row,
        "job": job,
    }
    write_record(folder, record)
    return record


def write_record(folder: Path, record: Mapping[str, Any]) -> None:
    partial = folder / f"{FILE_NAME}.partial"
    partial.write_text(json.dumps(record, indent=1, default=_plain), encoding="utf-8")
    partial.replace(folder / FILE_NAME)


def read_record(folder: Path) -> dict[str, Any]:
    return json.loads((folder / FILE_NAME).read_bytes())


def _plain(value: Any) -> Any:
    """For NumPy's numbers, and for a mistyped setting that has yet to be refused."""
    return value.item() if hasattr(value, "item") else str(value)
