"""One isolated call of a method, and how a job's repeats add up."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from .result import Status


@dataclass
class Attempt:
    status: Status = "ok"
    message: str = ""
    value: Any = None
    """What the call returned, if the status is ok."""
    reported: list[tuple[float, Any]] = field(default_factory=list)
    """Each item passed to `live.found`, after the seconds at which it came."""
    candidates: list[Any] = field(default_factory=list)
    searched: str = ""
    curves: dict[str, list[float]] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    seed: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    """Of all threads and child processes."""
    startup_seconds: float = 0.0
    peak_memory_mb: float = 0.0
    traceback: str = ""
    refused: bool = False
    """Whether the method declined the input or the machine, as it would on every repeat."""


def overall_status(attempts: Sequence[Attempt]) -> tuple[Status, str]:
    """A job is ok only if every repeat was. Otherwise it takes the first failure's status and message."""
    failures = [attempt for attempt in attempts if attempt.status != "ok"]
    if not failures:
        return "ok", ""
    first = failures[0]
    share = f" ({len(failures)} of {len(attempts)} repeats did not finish)" if len(attempts) > 1 else ""
    return first.status, first.message + share


def cost_metrics(attempts: Sequence[Attempt]) -> dict[str, float]:
    return {
        "fit_seconds": fmean(attempt.seconds for attempt in attempts),
        "startup_seconds": max(attempt.startup_seconds for attempt in attempts),
        "peak_memory_mb": max(attempt.peak_memory_mb for attempt in attempts),
        "repeats": len(attempts),
        "repeats_finished": sum(attempt.status == "ok" for attempt in attempts),
    }
