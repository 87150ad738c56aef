"""The outcome of a job, and its stored form, `result.json`."""

import json
import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

FORMAT = 2
FILE_NAME = "result.json"
CURVES_FILE = "curves.json"
STOPPED = "the job was stopped before it finished"
"""The message of the record that stands in a job's folder while it runs."""
_MAX_CURVE_STEPS = 1000
_JOB_KEYS = "name task problem method digest fingerprint launch number started config choices versions"

Status = Literal["ok", "timeout", "failed", "unavailable"]
Curves = Mapping[str, Sequence[tuple[int, float]]]
"""The steps and values of each."""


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
    """Raises `ValueError` if the file is damaged, or is another program's."""
    record = json.loads((folder / FILE_NAME).read_bytes())
    match record:
        case {"format": int(), "status": str(), "metrics": dict(), "summary": str(), "job": dict(job)}:
            if job.keys() >= set(_JOB_KEYS.split()):
                return record
    raise ValueError("it is not a result of the harness")


def records_below(top: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Each job's folder and record, without the copies that a store keeps."""
    for file in sorted(top.rglob(FILE_NAME)):
        if not {"mlruns", "mlartifacts"} & set(file.relative_to(top).parts):
            try:
                yield file.parent, read_record(file.parent)
            except (OSError, ValueError) as error:
                logging.getLogger(__name__).warning("warning: left out %s: %s", file, error)


def write_curves(folder: Path, series: Mapping[str, Sequence[float]]) -> Curves:
    """Thin them evenly from the first step to the last, and keep them in case the store fails."""
    curves = {}
    for name, values in series.items():
        gaps = max(min(len(values), _MAX_CURVE_STEPS) - 1, 1)
        steps = sorted({index * (len(values) - 1) // gaps for index in range(gaps + 1)}) if values else []
        curves[name] = [(step, values[step]) for step in steps]
    (folder / CURVES_FILE).unlink(missing_ok=True)
    if curves:
        (folder / CURVES_FILE).write_text(json.dumps(curves, default=_plain), encoding="utf-8")
    return curves


def read_curves(folder: Path) -> Curves:
    return json.loads((folder / CURVES_FILE).read_bytes()) if (folder / CURVES_FILE).exists() else {}


def _plain(value: Any) -> Any:
    """For NumPy's numbers, and for a mistyped setting that has yet to be refused."""
    return value.item() if hasattr(value, "item") else str(value)
