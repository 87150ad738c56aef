"""Spreads a job's repeats over workers, which stay alive for later jobs with the same plugin."""

import atexit
import os
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from multiprocessing.connection import wait
from typing import Any

from ..progress import progress_bar
from .attempt import Attempt
from .worker import Limits, Worker

_MAX_IDLE_PLUGINS = 8
_idle: dict[tuple[str, int], list[Worker]] = {}


@dataclass(frozen=True)
class Call:
    plugin: Mapping[str, Any]
    method: str | None
    """None only builds the plugin, which checks its settings."""
    argument: Any
    offered: Mapping[str, Any]


def start_early(target: str, threads: int) -> None:
    """Have a worker import the plugin while this process does other things."""
    _spare_workers((target, threads)).append(Worker(threads, target))


def run_calls(call: Call, seeds: Sequence[int], n_workers: int, limits: Limits) -> list[Attempt]:
    """One attempt for each seed, in order."""
    threads = call.offered["threads"]
    spare = _spare_workers((str(call.plugin.get("_target_")), threads))
    message = pickle.dumps(call)
    attempts: dict[int, Attempt] = {}
    waiting = list(reversed(range(len(seeds))))
    busy: dict[Worker, int] = {}
    label = str(call.plugin.get("_target_")).rpartition(".")[2]
    try:
        with progress_bar(len(seeds), label, "run") as bar:
            while waiting or busy:
                starting = {}
                while waiting and len(busy) < n_workers:
                    worker = spare.pop() if spare else Worker(threads)
                    busy[worker] = starting[worker] = waiting.pop()
                for worker, index in starting.items():
                    worker.begin(message, seeds[index], limits)
                pause = min(0.1, *(worker.seconds_left() for worker in busy))
                wait([worker.connection for worker in busy], max(pause, 0))
                for worker in list(busy):
                    if (attempt := worker.advance()) is None:
                        continue
                    attempts[busy.pop(worker)] = attempt
                    spare += [worker] if worker.alive else []
                    if attempt.refused:
                        attempts |= dict.fromkeys(waiting, attempt)
                        waiting = []
                bar.miniters = 0
                bar.update(len(attempts) - bar.n)
    finally:
        for worker in busy:
            worker.kill()
    return [attempts[index] for index in range(len(seeds))]


def _spare_workers(key: tuple[str, int]) -> list[Worker]:
    workers = _idle.pop(key, [])
    # Libraries read the environment as they are imported, so another one needs another worker.
    stale = [worker for worker in workers if not worker.alive or worker.environment != os.environ]
    if len(_idle) >= _MAX_IDLE_PLUGINS:
        stale += _idle.pop(next(iter(_idle)))
    for worker in stale:
        worker.kill()
    _idle[key] = [worker for worker in workers if worker not in stale]
    return _idle[key]


@atexit.register
def close_workers() -> None:
    while _idle:
        for worker in _idle.popitem()[1]:
            worker.kill()
