"""The one module that talks to MLflow.

A run is created only once its job is over, so a job that is killed leaves none marked as running.
"""

import contextlib
import json
import logging
import os
import re
import shlex
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock

from .cache import cache_folder
from .errors import InputError
from .running.result import FILE_NAME

DEFAULT_EXPERIMENT = "harness"
_SQLITE = "sqlite:///"
_MAX_CURVE_STEPS = 1000


@cache
def load_mlflow() -> Any:
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    # MLflow's own retries would hold a finished job for minutes when its server is down.
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    import mlflow

    for name in ("mlflow", "alembic"):
        logging.getLogger(name).setLevel(logging.ERROR)
    return mlflow


def resolve_uri(uri: str | None, folder: Path) -> str:
    """`uri`, else `MLFLOW_TRACKING_URI`, else `mlflow.db`. Relative paths start from `folder`."""
    uri = str(uri or os.environ.get("MLFLOW_TRACKING_URI") or "mlflow.db")
    if not uri.startswith(_SQLITE) and not (uri.endswith((".db", ".sqlite")) and "://" not in uri):
        return uri
    return _SQLITE + str(folder / Path(uri.removeprefix(_SQLITE)).expanduser())


class Store:
    def __init__(self, uri: str | None = None) -> None:
        self.uri = resolve_uri(uri, Path.cwd())
        self.file = (
            Path(self.uri.removeprefix(_SQLITE).partition("?")[0]) if self.uri.startswith(_SQLITE) else None
        )
        self._experiments: dict[str, str] = {}

    def redact(self, text: str) -> str:
        return re.sub(r"(?<=://)[^/\s]*@", "", text)

    def how_to_open(self, experiment: str) -> str:
        """The command that starts the UI, if one is needed, and the address of the table of runs."""
        number = self._experiments.get(experiment)
        page = f"/#/experiments/{number}/runs?workflowType=machine_learning" if number else ""
        if self.uri.startswith("http"):
            return f"MLflow: {self.redact(self.uri).rstrip('/')}{page}"
        command = f"mlflow ui --backend-store-uri {shlex.quote(self.redact(self.uri))}"
        return (
            f"MLflow: MLFLOW_DISABLE_TELEMETRY=true {command}\n        then open http://127.0.0.1:5000{page}"
        )

    def log_job(
        self,
        experiment: str,
        record: Mapping[str, Any],
        curves: Mapping[str, Sequence[float]],
        files: Sequence[Path],
        sweep: str | None,
    ) -> str:
        """Store a job that has ended, and return the id of its run."""
        entities, job, now = load_mlflow().entities, record["job"], int(1000 * time.time())
        tags = {f"harness.{key}": job[key] for key in ("task", "problem", "method", "digest", "fingerprint")}
        tags |= {"harness.format": str(record["format"])}
        tags |= {"harness.status": record["status"], "mlflow.source.name": "python -m harness"}
        tags |= {f"version.{name}": version for name, version in job["versions"].items()}
        tags["mlflow.note.content"] = _as_code_block(record.get("message", "") + "\n" + record["summary"])
        tags |= {"mlflow.parentRunId": sweep, "harness.sweep": sweep} if sweep else {}
        settings = dict(_flattened(job["config"])) | {"task": job["task"], **job["choices"]}
        params = {_key(name): str(value)[:6000] for name, value in settings.items()}
        metrics = [entities.Metric(_key(name), value, now, 0) for name, value in record["metrics"].items()]
        for name, values in curves.items():
            steps = range(0, len(values), -(-len(values) // _MAX_CURVE_STEPS) or 1)
            metrics += [entities.Metric(_key(name), values[step], now, step) for step in steps]

        experiment_id = self._experiment(experiment)
        with self._exclusive():
            started = int(1000 * job["started"])
            run = self._client.create_run(experiment_id, started, tags, job["name"][:250]).info.run_id
            status = "KILLED"
            try:
                self._client.log_batch(run, metrics, [entities.Param(*item) for item in params.items()])
                if job["digest"]:
                    dataset = entities.Dataset(job["problem"][:500], job["digest"][:36], "code", "{}")
                    self._client.log_inputs(run, [entities.DatasetInput(dataset)])
                for file in files:
                    self._client.log_artifact(run, str(file))
                self._mark_tables(run, [file.name for file in files if file.name.endswith("table.json")])
                status = "FINISHED" if record["status"] == "ok" else "FAILED"
            finally:
                self._client.set_terminated(run, status)
        return run

    def finished(self, experiment: str, fingerprint: str) -> dict[str, Any] | None:
        """The result of a finished run with this fingerprint, if there is one."""
        query = f"tags.`harness.fingerprint` = '{fingerprint}' and attributes.status = 'FINISHED'"
        runs = self._client.search_runs([self._experiment(experiment)], query, max_results=1)
        return self._record(runs[0].info.run_id) if runs else None

    def open_sweep(self, experiment: str, name: str, identity: str) -> str:
        """The id of the run that groups a sweep's jobs. The same sweep, run again, gets the same one."""
        experiment_id = self._experiment(experiment)
        with self._exclusive():
            tags = {"harness.sweep_identity": identity}
            runs = self._client.search_runs([experiment_id], f"tags.`harness.sweep_identity` = '{identity}'")
            run = runs[0] if runs else self._client.create_run(experiment_id, None, tags, name[:250])
            self._client.update_run(run.info.run_id, status="SCHEDULED")
        return run.info.run_id

    def close_sweep(self, experiment: str, sweep: str, status: str, table: str) -> None:
        query = f"tags.`harness.sweep` = '{sweep}' and attributes.status = 'RUNNING'"
        for cut_short in self._client.search_runs([self._experiment(experiment)], query):
            self._client.set_terminated(cut_short.info.run_id, "KILLED")
        self._client.set_tag(sweep, "mlflow.note.content", _as_code_block(table))
        self._client.log_text(sweep, table, "comparison.txt")
        self._client.set_terminated(sweep, status)

    def records(self, experiment: str) -> list[dict[str, Any]]:
        """The `result.json` of every job in an experiment, oldest first, each with its `run_id`."""
        if self.file and not self.file.exists():
            raise InputError(f"there is no store at {self.file}: run a job here first, or set tracking.uri")
        runs = self._runs_in_file(experiment) if self.file else self._runs_on_server(experiment)
        if not runs and self._client.get_experiment_by_name(experiment) is None:
            names = ", ".join(each.name for each in self._client.search_experiments())
            raise InputError(f"there is no experiment {experiment!r}: choose from {names}")
        return [self._record(run) for run in runs]

    def _runs_in_file(self, experiment: str) -> list[str]:
        """MLflow's own search also loads every parameter and metric, which takes ten times as long."""
        query = """
            SELECT run_uuid FROM runs
            JOIN tags USING (run_uuid) JOIN experiments USING (experiment_id)
            WHERE experiments.name = ? AND key = 'harness.task' AND runs.lifecycle_stage = 'active'
            AND status IN ('FINISHED', 'FAILED') ORDER BY start_time"""
        return [run for (run,) in self._query(query, experiment)]

    def _query(self, query: str, *values: str) -> list[Any]:
        try:
            with contextlib.closing(sqlite3.connect(str(self.file), timeout=60)) as database:
                return database.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise InputError(f"{self.file} is not an MLflow store: {error}") from None

    def _runs_on_server(self, experiment: str) -> list[str]:
        found = self._client.get_experiment_by_name(experiment)
        runs, token = [], None
        while found:
            page = self._client.search_runs(
                [found.experiment_id], "tags.`harness.task` LIKE '%'", page_token=token
            )
            runs += page
            if not (token := page.token):
                break
        return [run.info.run_id for run in reversed(runs) if run.info.status in ("FINISHED", "FAILED")]

    def _record(self, run: str) -> dict[str, Any]:
        # Found from the database, so that a store still opens after its folder was moved.
        beside = self.file and self.file.parent / "mlruns" / run / "artifacts" / FILE_NAME
        if beside and beside.exists():
            content = beside.read_bytes()
        else:
            with tempfile.TemporaryDirectory() as scratch:
                content = Path(self._client.download_artifacts(run, FILE_NAME, scratch)).read_bytes()
        return json.loads(content) | {"run_id": run}

    def _mark_tables(self, run: str, names: Sequence[str]) -> None:
        if names:
            tables = [{"path": name, "type": "table"} for name in names]
            self._client.set_tag(run, "mlflow.loggedArtifacts", json.dumps(tables))

    def _experiment(self, name: str) -> str:
        if name not in self._experiments:
            client = self._client
            with self._exclusive():
                if client.get_experiment_by_name(name) is None:
                    artifacts = (self.file.parent / "mlruns").as_uri() if self.file else None
                    # The tag makes the UI open on the table of runs.
                    tags = {"mlflow.experimentKind": "custom_model_development"}
                    try:
                        client.create_experiment(name, artifacts, tags)
                    except load_mlflow().MlflowException as error:
                        if error.error_code != "RESOURCE_ALREADY_EXISTS":
                            raise
                self._experiments[name] = client.get_experiment_by_name(name).experiment_id
        return self._experiments[name]

    @cached_property
    def _client(self) -> Any:
        if self.file and not self.file.exists():
            with self._exclusive():
                if not self.file.exists():
                    _create_database(self.file)
        if self.file:
            # MLflow would retry a damaged file for a long time.
            self._query("SELECT count(*) FROM sqlite_master")
        return load_mlflow().MlflowClient(self.uri)

    def _exclusive(self) -> contextlib.AbstractContextManager[Any]:
        """SQLite takes one writer at a time. Queueing here spares the others its lock errors."""
        return FileLock(f"{self.file}.lock") if self.file else contextlib.nullcontext()


def _create_database(file: Path) -> None:
    """Copy an empty store, since MLflow's migrations take seconds. It appears whole or not at all."""
    mlflow = load_mlflow()
    template = cache_folder() / f"mlflow-{mlflow.__version__}.db"
    with FileLock(f"{template}.lock"):
        if not template.exists():
            with tempfile.TemporaryDirectory(dir=template.parent) as scratch:
                mlflow.MlflowClient(f"{_SQLITE}{scratch}/new.db").search_experiments()
                with contextlib.closing(sqlite3.connect(f"{scratch}/new.db")) as database:
                    database.execute("VACUUM INTO ?", [f"{scratch}/whole.db"])
                Path(scratch, "whole.db").replace(template)
    partial = Path(shutil.copyfile(template, f"{file}.partial"))
    with contextlib.closing(sqlite3.connect(partial)) as database, database:
        database.execute("UPDATE experiments SET artifact_location = ?", [(file.parent / "mlruns").as_uri()])
    partial.replace(file)


def _flattened(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in config.items():
        if isinstance(value, Mapping) and value:
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _key(name: str) -> str:
    """MLflow allows few characters in names, and none that could be read as a relative path."""
    return re.sub(r"[^\w\-. /]|(?<![^/])[./]|/$", "_", name)[:250]


def _as_code_block(text: str) -> str:
    """Indented, so that Markdown shows users' text as it is."""
    return "\n".join(f"    {line}" for line in text.strip().splitlines())[:4900]
