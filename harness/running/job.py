"""What a task is given, and what it must provide."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import psutil

from ..errors import InputError, require_integer, require_positive
from .attempt import Attempt
from .pool import Call, run_calls
from .result import Result
from .worker import Limits


@dataclass(frozen=True)
class Job:
    config: Mapping[str, Any]
    """The resolved config as plain data: the top-level settings, `task`, and the task's two groups."""
    folder: Path
    """Files written here are logged to MLflow."""
    seed: int
    repeats: int
    timeout: float | None
    memory_limit_gb: float | None
    workers: int
    threads: int
    device: str
    versions: dict[str, str] = field(default_factory=dict)
    """What the method has reported through `live.versions`."""

    @classmethod
    def from_config(cls, config: Mapping[str, Any], folder: Path, spare_cores: bool = True) -> "Job":
        """Check the top-level settings. Without `spare_cores`, other jobs run beside this one."""
        threads = require_integer("threads", config["threads"], 1, 1024)
        workers = config["workers"]
        if workers is None:
            workers = max(available_cores() // threads, 1) if spare_cores else 1
        if not re.fullmatch(r"cpu|cuda(:\d+)?", str(config["device"])):
            raise InputError(f"device must be cpu or cuda, not {config['device']!r}")

        def limit(name: str) -> float | None:
            return None if config[name] is None else require_positive(name, config[name])

        return cls(
            config,
            folder,
            seed=require_integer("seed", config["seed"], 0, 2**31 - 1),
            repeats=require_integer("repeats", config["repeats"], 1, 1_000_000),
            timeout=limit("timeout"),
            memory_limit_gb=limit("memory_limit_gb"),
            workers=require_integer("workers", workers, 1, 1024),
            threads=threads,
            device=config["device"],
        )

    def attempts(
        self, plugin: Mapping[str, Any], method: str, argument: Any, repeats: int | None = None
    ) -> list[Attempt]:
        """Build `plugin` and call `method(argument)` in isolated workers, once for each repeat."""
        seeds = [repeat_seed(self.seed, index) for index in range(repeats or self.repeats)]
        attempts = self._run(plugin, method, argument, seeds)
        self.versions.update(attempts[0].versions)
        if trace := next((attempt.traceback for attempt in attempts if attempt.traceback), None):
            (self.folder / "traceback.txt").write_text(trace, encoding="utf-8")
        return attempts

    def check_settings(self, plugin: Mapping[str, Any]) -> None:
        """Raise `InputError` now if the plugin's constructor would."""
        (attempt,) = self._run(plugin, None, None, [self.seed])
        if attempt.refused and attempt.status == "failed":
            raise InputError(attempt.message)

    def _run(
        self, plugin: Mapping[str, Any], method: str | None, argument: Any, seeds: list[int]
    ) -> list[Attempt]:
        offered = {"threads": self.threads, "device": self.device, "timeout": self.timeout}
        workers = min(self.workers, len(seeds))
        memory_gb = self.memory_limit_gb or 0.8 * psutil.virtual_memory().total / 2**30 / workers
        call = Call(dict(plugin), method, argument, offered)
        return run_calls(call, seeds, workers, Limits(self.timeout, 1024 * memory_gb))


class Problem(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def digest(self) -> str: ...


class Task(Protocol):
    """A kind of job. The runner does the rest: resuming, `result.json`, MLflow and the terminal."""

    problem_group: str
    """The config group that holds the input, such as "dataset"."""
    method_group: str
    """The config group that holds the method, such as "regressor"."""

    def load(self, job: Job) -> Problem:
        """Build the input, or raise `InputError`."""

    def run(self, job: Job, problem: Any) -> Result: ...


def repeat_seed(seed: int, index: int) -> int:
    """The job's seed also draws the dataset, so a plugin gets only a hash of it."""
    return int.from_bytes(hashlib.sha256(f"fit {index} of {seed}".encode()).digest()[:4]) >> 1


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
