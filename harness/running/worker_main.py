"""The program inside a worker process: build a plugin, call it, and tell the supervisor what happens."""

import contextlib
import faulthandler
import gc
import os
import pickle
import random
import resource
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import psutil

from .. import live
from ..errors import InputError, Unavailable, one_line
from .plugins import build_plugin, plugin_class


def serve(channel: int, preload: str) -> None:
    faulthandler.enable()
    with contextlib.suppress(OSError):
        # When memory runs out, Linux should kill this process and spare the sweep.
        Path("/proc/self/oom_score_adj").write_text("1000")
    os.set_inheritable(channel, False)
    # Imports make many objects that never die, and collecting among them is slow.
    gc.disable()
    # If this fails, the first call fails in the same way, and says why.
    with contextlib.suppress(Exception):
        plugin_class({"_target_": preload})
    gc.freeze()
    gc.enable()
    session = _Session(Connection(channel))
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            session.serve_one()


class _Session:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.lock = threading.Lock()
        self.call, self.cpu_before = b"", 0.0
        self.started: float | None = None
        # Start-up that no call has reported yet: at first, the interpreter's own.
        self.startup = time.process_time()

    def serve_one(self) -> None:
        call, seed, folder = self.connection.recv()
        os.chdir(folder)
        self.call, self.started = call or self.call, None
        peak = _peak_memory_mb()
        try:
            value = self._call(seed)
            outcome = {
                "seconds": self._elapsed(),
                "cpu_seconds": _cpu_seconds() - self.cpu_before,
                "value": _portable(value),
            }
        except BaseException as error:
            outcome = {"seconds": self._elapsed(), **_failure(error)}
        # The high-water mark is this call's only if it rose.
        outcome["peak_memory_mb"] = _peak_memory_mb() if _peak_memory_mb() > peak else 0.0
        sys.stdout.flush()
        self._send("done", outcome)

    def _call(self, seed: int) -> Any:
        # Unpickled for each repeat, so that a plugin which edits its points spoils no other.
        began = time.perf_counter()
        call = pickle.loads(self.call)
        plugin_class(call.plugin)
        _seed_libraries(seed)
        plugin = build_plugin(call.plugin, {**call.offered, "seed": seed})
        if call.method is None:
            self.startup += time.perf_counter() - began
            return None
        if not callable(getattr(plugin, call.method, None)):
            raise InputError(f"{call.plugin['_target_']} has no method {call.method}")
        self._send("warming", self.startup + time.perf_counter() - began)
        if hasattr(plugin, "warm_up"):
            # What it finds on a practice problem is no answer.
            with live.listening(
                lambda kind, payload: self._report(kind, payload) if kind == "versions" else None
            ):
                plugin.warm_up()
            _seed_libraries(seed)
        self._send("started", self.startup + time.perf_counter() - began)
        self.cpu_before = _cpu_seconds()
        self.started, self.startup = time.perf_counter(), 0.0
        with live.listening(self._report):
            value = getattr(plugin, call.method)(call.argument)
            return list(value) if isinstance(value, Iterator) else value

    def _report(self, kind: str, payload: Any) -> None:
        self._send(kind, (self._elapsed(), _portable(payload)))

    def _elapsed(self) -> float:
        return 0.0 if self.started is None else time.perf_counter() - self.started

    def _send(self, kind: str, payload: Any) -> None:
        with self.lock:
            self.connection.send((kind, payload))


def _portable(value: Any) -> bytes:
    try:
        return pickle.dumps(value)
    except Exception as error:
        raise TypeError(f"the answer cannot be sent out of the worker: {error}") from None


def _seed_libraries(seed: int) -> None:
    """Make plugins that draw from global generators repeatable too."""
    import numpy as np

    random.seed(seed)
    np.random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


def _failure(error: BaseException) -> dict[str, Any]:
    if isinstance(error, Unavailable):
        return {"status": "unavailable", "message": one_line(error), "refused": True}
    if isinstance(error, InputError):
        return {"status": "failed", "message": one_line(error), "refused": True}
    return {
        "status": "failed",
        "message": one_line(error),
        "traceback": "".join(traceback.format_exception(error)),
    }


def _cpu_seconds() -> float:
    """Of this process and of its descendants, living or ended."""
    seconds = sum(os.times()[2:4])
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            seconds += sum(child.cpu_times()[:4])
    return seconds + time.process_time()


def _peak_memory_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
