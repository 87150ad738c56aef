"""The supervisor's handle on one worker process, which it can kill with all of its children."""

import contextlib
import json
import os
import pickle
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from multiprocessing import Pipe
from pathlib import Path

import psutil

from ..errors import one_line
from ..watchdog import GuardedProcess
from .attempt import Attempt
from .result import Status

_BOOTSTRAP = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    "from harness.running.worker_main import serve; serve(int(sys.argv[2]), sys.argv[3])"
)
_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR", "JULIA")
# Start-up is not part of a fit's time, but it may not hang for ever either.
_STARTUP_SECONDS = {"loading": 120.0, "warming": 900.0}


@dataclass(frozen=True)
class Limits:
    seconds: float | None
    memory_mb: float


class Worker:
    """Runs one attempt at a time: `begin`, then `advance` until it returns the attempt."""

    def __init__(self, threads: int, preload: str = "") -> None:
        self.connection, far_end = Pipe()
        self.environment = dict(os.environ)
        budget = {f"{library}_NUM_THREADS": str(threads) for library in _THREAD_VARIABLES}
        self._process = GuardedProcess(
            [sys.executable, "-P", "-c", _BOOTSTRAP, json.dumps(sys.path), str(far_end.fileno()), preload],
            env=os.environ | budget | {"PYTHONHASHSEED": "0"},
            pass_fds=[far_end.fileno()],
        )
        far_end.close()
        self._root = psutil.Process(self._process.pid)
        self._children: set[psutil.Process] = set()
        self._call = b""
        self._attempt = Attempt()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def begin(self, call: bytes, seed: int, limits: Limits) -> None:
        self._attempt, self._limits, self._phase = Attempt(seed=seed), limits, "loading"
        self._phase_began = self._measured = time.perf_counter()
        with contextlib.suppress(ConnectionError):
            self.connection.send((None if call is self._call else call, seed, Path.cwd()))
        self._call = call

    def seconds_left(self) -> float:
        limit = self._limits.seconds if self._phase == "started" else _STARTUP_SECONDS[self._phase]
        return (limit or float("inf")) - (time.perf_counter() - self._phase_began)

    def advance(self) -> Attempt | None:
        """Read what the worker has sent and enforce the limits. Returns the attempt once it is over."""
        was_alive, until = self.alive, time.perf_counter() + 0.1
        try:
            # Bounded, so that a method which reports without pause still meets its limits.
            while (time.perf_counter() < until or not was_alive) and self.connection.poll():
                if self._receive():
                    return self._attempt
        except (EOFError, ConnectionError):
            return self._crashed()
        except Exception as error:
            return self._abort("failed", f"cannot read the worker's answer: {one_line(error)}")
        if not was_alive:
            return self._crashed()
        if self.seconds_left() <= 0:
            late = f"not finished within timeout={self._limits.seconds}" if self._phase == "started" else ""
            return self._abort("timeout", late or f"did not start within {_STARTUP_SECONDS[self._phase]:g} s")
        if time.perf_counter() - self._measured > 0.05 and self._measure() > self._limits.memory_mb:
            limit = self._limits.memory_mb / 1024
            return self._abort("failed", f"out of memory: used more than memory_limit_gb={limit:.3g}")
        return None

    def kill(self) -> None:
        if self.connection.closed:
            return
        self._measure()
        for child in self._children:
            with contextlib.suppress(psutil.Error):
                child.kill()
        self._process.kill_group()
        self.connection.close()

    def _receive(self) -> bool:
        kind, payload = self.connection.recv()
        attempt = self._attempt
        if kind in ("warming", "started"):
            self._phase, self._phase_began = kind, time.perf_counter()
            attempt.startup_seconds = payload
        elif kind == "found":
            attempt.reported += [(payload[0], item) for item in pickle.loads(payload[1])]
        elif kind in ("candidates", "searched"):
            setattr(attempt, kind, pickle.loads(payload[1]))
        elif kind == "versions":
            attempt.versions |= pickle.loads(payload[1])
        elif kind == "curves":
            for name, values in pickle.loads(payload[1]).items():
                attempt.curves.setdefault(name, []).extend(values)
        else:
            peak = max(payload.pop("peak_memory_mb"), attempt.peak_memory_mb) or self._measure()
            value = pickle.loads(payload.pop("value")) if "value" in payload else None
            vars(attempt).update(payload, value=value, peak_memory_mb=peak)
        return kind == "done"

    def _measure(self) -> float:
        """Resident megabytes of the worker and its children, which are remembered for `kill`."""
        megabytes = 0.0
        with contextlib.suppress(psutil.Error):
            children = self._root.children(recursive=True)
            self._children = {child for child in self._children if child.is_running()} | set(children)
            megabytes = sum(process.memory_info().rss for process in [self._root, *children]) / 2**20
            self._attempt.peak_memory_mb = max(self._attempt.peak_memory_mb, megabytes)
        self._measured = time.perf_counter()
        return megabytes

    def _crashed(self) -> Attempt:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=2)
        code = self._process.returncode
        if code == -signal.SIGKILL:
            return self._abort(
                "failed", "the process was killed (SIGKILL), which usually means out of memory"
            )
        how = f"{signal.Signals(-code).name}" if code and code < 0 else f"exit code {code}"
        return self._abort("failed", f"the process crashed ({how})")

    def _abort(self, status: Status, message: str) -> Attempt:
        attempt = self._attempt
        attempt.status, attempt.message = status, message
        attempt.seconds = time.perf_counter() - self._phase_began if self._phase == "started" else 0.0
        self.kill()
        return attempt
