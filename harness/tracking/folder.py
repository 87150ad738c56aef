"""A SQLite store with its files, as one folder that can be moved or copied.

This is the only SQL on MLflow's tables. MLflow records absolute paths, and its client cannot change them.
"""

import contextlib
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from filelock import FileLock

from ..cache import cache_folder
from .address import SQLITE
from .connection import load_mlflow

OWN_FILES, SERVED_FILES = "mlruns", "mlartifacts"
SERVED = "mlflow-artifacts:"
# It makes the UI open on the table of runs.
EXPERIMENT_TAGS = {"mlflow.experimentKind": "custom_model_development"}


def create_database(file: Path) -> None:
    """Copy an empty store, since MLflow's migrations take seconds. It appears whole or not at all."""
    mlflow = load_mlflow()
    template = cache_folder() / f"mlflow-{mlflow.__version__}.db"
    with FileLock(f"{template}.lock"):
        if not template.exists():
            with tempfile.TemporaryDirectory(dir=template.parent) as scratch:
                mlflow.MlflowClient(f"{SQLITE}{quote(scratch)}/new.db").search_experiments()
                with contextlib.closing(sqlite3.connect(f"{scratch}/new.db")) as database:
                    database.execute("VACUUM INTO ?", [f"{scratch}/whole.db"])
                Path(scratch, "whole.db").replace(template)
    with FileLock(f"{file}.new.lock"):
        if not file.exists():
            partial = Path(shutil.copyfile(template, f"{file}.partial"))
            with contextlib.closing(sqlite3.connect(partial)) as database, database:
                location = (file.parent / OWN_FILES).as_uri()
                database.execute("UPDATE experiments SET artifact_location = ?", [location])
            partial.replace(file)
        Path(f"{file}.new.lock").unlink(missing_ok=True)


def local_folder(location: str, home: Path) -> Path | None:
    """Where the files that MLflow records at `location` lie, for a database in the folder `home`."""
    if location.startswith(SERVED):
        # It is left as it is in the database, since a server may still be handing it to other machines.
        return home / SERVED_FILES / urlsplit(location).path.lstrip("/")
    recorded = _path(location)
    _, found, below = f"{recorded}/".rpartition(f"/{OWN_FILES}/")
    beside = home / OWN_FILES / below
    return beside if recorded and found and beside.exists() else recorded


def rehome(file: Path, experiments: Iterable[Any]) -> None:
    """Point the experiments that kept their files beside this database to where it is now."""
    for experiment in experiments:
        old = _path(experiment.artifact_location)
        is_ours = experiment.experiment_id == "0" or EXPERIMENT_TAGS.items() <= experiment.tags.items()
        if old and is_ours and old.name == OWN_FILES:
            new: Path | None = file.parent / OWN_FILES
        else:
            new = old and local_folder(experiment.artifact_location, file.parent)
        if new and new != old:
            _move(file, experiment.experiment_id, new)


def _move(file: Path, experiment: str, location: Path) -> None:
    with contextlib.closing(sqlite3.connect(file, timeout=60)) as database, database:
        query = "SELECT run_uuid, artifact_uri FROM runs WHERE experiment_id = ?"
        moves = []
        for run, recorded in database.execute(query, [experiment]).fetchall():
            old, new = _path(recorded), location / run / "artifacts"
            if old and run.isalnum() and old.parts[-2:] == new.parts[-2:]:
                # Left behind, or written to the old folder after the move.
                if old.is_dir() and not new.exists():
                    shutil.copytree(old, new, symlinks=True)
                moves.append((new.as_uri(), run))
        database.executemany("UPDATE runs SET artifact_uri = ? WHERE run_uuid = ?", moves)
        update = "UPDATE experiments SET artifact_location = ? WHERE experiment_id = ?"
        database.execute(update, [location.as_uri(), experiment])


def _path(location: str) -> Path | None:
    if location.startswith("file:"):
        return Path(unquote(urlsplit(location).path))
    return Path(location) if location.startswith("/") else None
