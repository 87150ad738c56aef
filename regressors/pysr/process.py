"""The handle on the process that holds PySR and its compiled Julia code."""

import json
import os
import tempfile
from collections.abc import Mapping
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from harness.watchdog import GuardedProcess

from . import worker
from .environment import Environment


class WorkerError(RuntimeError):
    """The process failed, died or hung. It has been stopped."""


class Process:
    """One PySR worker. It dies with the process that made this handle, even if that is killed."""

    def __init__(self, environment: Environment, threads: int) -> None:
        self.environment, self.threads = environment, threads
        self.release = ""
        self.compiled: set[tuple[str, ...]] = set()
        """The lists of operators that Julia has compiled a search for."""
        self._owner = os.getpid()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._connection, theirs = Pipe()
        variables = environment.variables() | {
            worker.CONNECTION_VARIABLE: str(theirs.fileno()),
            "JULIA_NUM_THREADS": str(threads),
            "PYTHON_JULIACALL_THREADS": str(threads),
            "OPENBLAS_NUM_THREADS": "1",
        }
        with theirs:
            self._worker = GuardedProcess(
                environment.script_command(Path(worker.__file__)),
                env=variables,
                stdout=self._log,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
            )

    @property
    def alive(self) -> bool:
        return self._owner == os.getpid() and self._worker.poll() is None

    def exchange(self, request: Mapping[str, Any] | None, seconds: float) -> dict[str, Any]:
        """Send a request, if any, and wait for the next reply."""
        try:
            if request is not None:
                self._connection.send_bytes(json.dumps(request).encode())
            if not self._connection.poll(seconds):
                raise WorkerError(f"PySR gave no answer in {seconds:.0f} s")
            reply = json.loads(self._connection.recv_bytes())
            if "error" in reply:
                raise WorkerError(reply["error"])
        except (EOFError, OSError):
            last_words = self._last_words()
            self.stop()
            raise WorkerError(f"PySR's process ended{last_words}") from None
        except BaseException:
            # Also on Ctrl-C: a late reply would be taken for the answer to the next request.
            self.stop()
            raise
        return reply

    def stop(self) -> None:
        if self._owner != os.getpid() or self._connection.closed:
            return
        self._worker.kill_group()
        self._connection.close()
        self._log.close()

    def _last_words(self) -> str:
        self._log.seek(0)
        lines = [line.strip() for line in self._log.read().decode(errors="replace").splitlines()]
        errors = [line for line in lines if "error" in line.lower()] or list(filter(None, lines))
        return f" with {errors[-1][:200]!r}" if errors else ""
