"""MLflow's client, with calls that give up within seconds and errors that hold no secret.

Left alone, MLflow and the drivers beneath it wait or retry for minutes, and not all of them can be told
otherwise. So each call runs in a thread, which is abandoned once it has done nothing but wait for a while.
"""

import contextlib
import logging
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cache, partial
from pathlib import Path
from typing import Any

from ..errors import InputError
from .address import Address

_PATIENCE_SECONDS = 8
# Polling a lock takes about a millisecond in each second. Importing or migrating takes far more.
_WORKING_CPU_SECONDS = 0.02
_SLOWEST_UPLOAD_BYTES_A_SECOND = 100_000


class StoreError(InputError):
    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


@cache
def load_mlflow() -> Any:
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    import mlflow

    # What they log, addresses included, they also raise.
    for name in ("mlflow", "alembic", "urllib3.connectionpool"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    return mlflow


def patience() -> int:
    return int(os.environ.get("MLFLOW_HTTP_REQUEST_TIMEOUT") or _PATIENCE_SECONDS)


class Connection:
    """Has the methods of `MlflowClient`. Once the store has been silent, they all fail at once."""

    def __init__(self, address: Address, folder: Path) -> None:
        self.address, self.is_lost = address, False
        mlflow = load_mlflow()
        if address.is_database:
            self.call(self._probe)
        # MLflow takes the working folder for the home of a new database's files.
        with contextlib.chdir(folder):
            self._client = self.call(partial(mlflow.MlflowClient, address.uri))

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return lambda *values, **options: self.call(partial(getattr(self._client, name), *values, **options))

    def log_artifact(self, run: str, file: Path) -> None:
        extra = file.stat().st_size // _SLOWEST_UPLOAD_BYTES_A_SECOND
        self.call(partial(self._client.log_artifact, run, str(file)), extra)

    def call(self, action: Callable[[], Any], extra_seconds: int = 0) -> Any:
        if self.is_lost:
            raise self.silence()
        outcome: Future[Any] = Future()

        def work() -> None:
            try:
                outcome.set_result(action())
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        idle_seconds, used = 0, time.process_time()
        while not wait([outcome], timeout=1).done:
            before, used = used, time.process_time()
            idle_seconds = 0 if used - before > _WORKING_CPU_SECONDS else idle_seconds + 1
            if idle_seconds >= patience() + extra_seconds:
                self.is_lost = True
                raise self.silence()
        if error := outcome.exception():
            reason = " ".join(self.address.redact(str(getattr(error, "orig", error))).split())[:300]
            raise StoreError(f"{self.address.public}: {reason}", getattr(error, "error_code", ""))
        return outcome.result()

    def silence(self) -> StoreError:
        if self.address.file:
            return StoreError(f"{self.address.file} has been locked for {patience()} s")
        return StoreError(f"{self.address.public} gave no answer in {patience()} s")

    def _probe(self) -> None:
        """MLflow would retry a refusal, a wrong password or a damaged file, and keep the reason to itself."""
        from sqlalchemy import NullPool, create_engine, inspect

        tables = inspect(create_engine(self.address.uri, poolclass=NullPool)).get_table_names()
        if self.address.file and tables and "experiments" not in tables:
            raise ValueError("it is not an MLflow store")
