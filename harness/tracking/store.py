"""Jobs and sweeps as MLflow runs.

A run is created only once its job is over, so a job that is killed leaves none marked as running.
"""

import contextlib
import hashlib
import logging
import shlex
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..running.result import FILE_NAME, FORMAT, Curves, read_record
from . import content
from .address import locate
from .connection import Connection, StoreError, load_mlflow, patience
from .folder import EXPERIMENT_TAGS, OWN_FILES, SERVED, SERVED_FILES, create_database, local_folder, rehome

DEFAULT_EXPERIMENT = "harness"
_JOBS = "tags.`harness.task` LIKE '%'"
_ENDED = ("FINISHED", "FAILED")
_RUNS_A_PAGE = 250

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entry:
    """All that is stored of a job that has ended."""

    experiment: str
    record: Mapping[str, Any]
    curves: Curves
    files: Sequence[Path]


def job_identity(job: Mapping[str, Any]) -> tuple[int, str]:
    """The same for a job on disk, in any store, and wherever a sweep has reused its result."""
    return int(1000 * job["started"]), job["fingerprint"] or job["name"][:250]


class Store:
    def __init__(self, uri: str | None = None, folder: Path | None = None) -> None:
        """`folder` is where the command was typed."""
        folder = folder or Path.cwd()
        self.address = locate(uri, folder)
        self.file = self.address.file
        self.home = self.file.parent if self.file else folder
        self._experiments: dict[str, str] = {}

    def how_to_open(self, experiment: str) -> str:
        """The command that starts the UI, if one is needed, and the address of the table of runs."""
        number = self._experiments.get(experiment)
        page = f"/#/experiments/{number}/runs?workflowType=machine_learning" if number else ""
        if self.address.public.startswith("http"):
            return f"MLflow: {self.address.public.rstrip('/')}{page}"
        command = ["mlflow", "ui", "--backend-store-uri", self.address.public]
        if (self.home / SERVED_FILES).is_dir():
            command += ["--artifacts-destination", (self.home / SERVED_FILES).as_uri()]
        first = "add the password, " * bool(self.address.secrets)
        return (
            f"MLflow: MLFLOW_DISABLE_TELEMETRY=true {shlex.join(command)}\n"
            f"        {first}then open http://127.0.0.1:5000{page}"
        )

    def log_job(self, entry: Entry, sweep: str | None) -> str:
        """Returns the id of the new run."""
        entities, record, job = load_mlflow().entities, entry.record, entry.record["job"]
        tags, params = content.tags(record, entry.files, sweep), content.params(job)
        metrics = content.metrics(record["metrics"], entry.curves)
        experiment, client = self._experiment(entry.experiment), self._client
        with self._exclusive():
            run = client.create_run(experiment, job_identity(job)[0], tags, job["name"][:250]).info
            status = "KILLED"
            try:
                client.log_batch(run.run_id, metrics, params)
                if job["digest"]:
                    dataset = entities.Dataset(job["problem"][:500], job["digest"][:36], "code", "{}")
                    client.log_inputs(run.run_id, [entities.DatasetInput(dataset)])
                for file in entry.files:
                    self._attach(run, file)
                status = "FINISHED" if record["status"] == "ok" else "FAILED"
            finally:
                client.set_terminated(run.run_id, status)
        return run.run_id

    def finished(self, experiment: str, fingerprint: str) -> dict[str, Any] | None:
        """The result of a finished run with this fingerprint, if there is one."""
        query = f"tags.`harness.fingerprint` = '{fingerprint}' and attributes.status = 'FINISHED'"
        runs = self._client.search_runs([self._experiment(experiment)], query, max_results=1)
        return self._record(runs[0].info) if runs else None

    def open_sweep(self, experiment: str, overrides: Sequence[str]) -> str:
        """The id of the run that groups a sweep's jobs. The same sweep, run again, gets the same one."""
        identity = hashlib.sha256(repr([FORMAT, *sorted(overrides)]).encode()).hexdigest()[:24]
        number, name = self._experiment(experiment), " ".join(["sweep", *overrides])[:250]
        with self._exclusive():
            tags = {"harness.sweep_identity": identity}
            runs = self._client.search_runs([number], f"tags.`harness.sweep_identity` = '{identity}'")
            run = runs[0] if runs else self._client.create_run(number, None, tags, name)
            self._client.update_run(run.info.run_id, status="SCHEDULED")
        return run.info.run_id

    def close_sweep(self, experiment: str, sweep: str, status: str, table: str = "") -> None:
        query = f"tags.`harness.sweep` = '{sweep}' and attributes.status = 'RUNNING'"
        for cut_short in self._client.search_runs([self._experiment(experiment)], query):
            self._client.set_terminated(cut_short.info.run_id, "KILLED")
        if table:
            self._client.set_tag(sweep, "mlflow.note.content", content.as_code_block(table))
            with tempfile.TemporaryDirectory() as scratch:
                (file := Path(scratch, "comparison.txt")).write_text(table, encoding="utf-8")
                self._attach(self._client.get_run(sweep).info, file)
        self._client.set_terminated(sweep, status)

    def records(self, experiment: str) -> list[dict[str, Any]]:
        """The `result.json` of every job in an experiment, oldest first, each with its `run_id`."""
        if self.file and not self.file.exists():
            raise StoreError(f"there is no store at {self.file}: run a job here first, or set tracking.uri")
        if (number := self._find(experiment)) is None:
            names = ", ".join(each.name for each in self._client.search_experiments())
            raise StoreError(f"there is no experiment {experiment!r}: choose from {names}")
        # An archive that cannot be written to is still read.
        with contextlib.suppress(StoreError):
            self.settle()
        records = {run.info.run_id: self._record(run.info) for run in self._jobs([number])}
        if lost := [run for run, record in records.items() if record is None]:
            some = f"{len(lost)} of {len(records)} runs, such as {lost[0]}"
            if len(lost) == len(records):
                raise StoreError(
                    f"no {FILE_NAME} for {some}: keep {OWN_FILES} and {SERVED_FILES} beside the store"
                )
            log.warning("warning: left out %s, whose %s is missing or damaged", some, FILE_NAME)
        return [record for record in records.values() if record]

    def identities(self, view: str = "all") -> set[tuple[int, str]]:
        """The `job_identity` of each job in any experiment. The view "deleted_only" has fewer."""
        return {
            (run.info.start_time, run.data.tags["harness.fingerprint"] or run.info.run_name)
            for run in self._jobs(list(self._experiment_names()), view)
        }

    def entries(self) -> Iterator[Entry]:
        """The jobs of every experiment whose files lie in this store's own folder."""
        names = self._experiment_names()
        for run in self._jobs(list(names)):
            folder = self._folder(run.info)
            if folder and folder.resolve().is_relative_to(self.home) and (record := self._record(run.info)):
                curves = {
                    name: [
                        (each.step, each.value)
                        for each in self._client.get_metric_history(record["run_id"], name)
                    ]
                    for name in run.data.metrics.keys() - map(content.valid_key, record["metrics"])
                }
                yield Entry(names[run.info.experiment_id], record, curves, sorted(folder.iterdir()))

    def settle(self) -> None:
        """Make a store that was moved or copied use the files beside it."""
        if file := self.file:
            experiments = self._all_experiments()
            self._client.call(lambda: rehome(file, experiments))

    def ping(self) -> None:
        """Raises if the store does not answer."""
        self._client.search_experiments(max_results=1)

    def _jobs(self, experiments: list[str], view: str = "active_only") -> Iterator[Any]:
        kind, token = load_mlflow().entities.ViewType.from_string(view), None
        while True:
            order = ["attributes.start_time ASC"]
            page = self._client.search_runs(experiments, _JOBS, kind, _RUNS_A_PAGE, order, token)
            yield from (run for run in page if run.info.status in _ENDED)
            if not (token := page.token):
                return

    def _record(self, run: Any) -> dict[str, Any] | None:
        try:
            if folder := self._folder(run):
                return read_record(folder) | {"run_id": run.run_id}
            with tempfile.TemporaryDirectory() as scratch:
                self._client.download_artifacts(run.run_id, FILE_NAME, scratch)
                return read_record(Path(scratch)) | {"run_id": run.run_id}
        except (OSError, ValueError):
            # Unless the whole store is gone, which this then raises, only that run is lost.
            self.ping()
            return None

    def _folder(self, run: Any) -> Path | None:
        return local_folder(run.artifact_uri, self.home) if self.address.is_database else None

    def _attach(self, run: Any, file: Path) -> None:
        # MLflow's client would look the run up again, and reaches a server's files only through the server.
        is_here = self.file or (self.home / SERVED_FILES).is_dir() or not run.artifact_uri.startswith(SERVED)
        if is_here and (folder := self._folder(run)):
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, folder / file.name)
        else:
            self._client.log_artifact(run.run_id, file)

    def _all_experiments(self) -> list[Any]:
        return self._client.search_experiments(load_mlflow().entities.ViewType.ALL, max_results=50_000)

    def _experiment_names(self) -> dict[str, str]:
        return {each.experiment_id: each.name for each in self._all_experiments()}

    def _find(self, name: str) -> str | None:
        experiment = self._client.get_experiment_by_name(name)
        if experiment and experiment.lifecycle_stage == "deleted":
            raise StoreError(
                f"the experiment {name!r} was deleted: set another tracking.experiment, or restore it with "
                f"`MLFLOW_TRACKING_URI={shlex.quote(self.address.public)} "
                f"mlflow experiments restore --experiment-id {experiment.experiment_id}`"
            )
        return experiment and experiment.experiment_id

    def _experiment(self, name: str) -> str:
        """The id of an experiment that is ready to be written to."""
        if name not in self._experiments:
            client = self._client
            with self._exclusive():
                self.settle()
                if self._find(name) is None:
                    location = (self.home / OWN_FILES).as_uri() if self.address.is_database else None
                    try:
                        client.create_experiment(name, location, EXPERIMENT_TAGS)
                    except StoreError as error:
                        if error.code != "RESOURCE_ALREADY_EXISTS":
                            raise
                self._experiments[name] = str(self._find(name))
        return self._experiments[name]

    @cached_property
    def _client(self) -> Connection:
        if self.file and not self.file.exists():
            create_database(self.file)
        return Connection(self.address, self.home)

    @contextlib.contextmanager
    def _exclusive(self) -> Iterator[None]:
        """SQLite takes one writer at a time. Jobs queue here for as long as those before them get on."""
        with contextlib.ExitStack() as stack:
            while self.file:
                written = self.file.stat().st_mtime_ns
                with contextlib.suppress(Timeout):
                    stack.enter_context(FileLock(f"{self.file}.lock", timeout=patience()))
                    break
                if self.file.stat().st_mtime_ns == written:
                    raise self._client.silence()
            yield
