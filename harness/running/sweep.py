"""What surrounds the jobs of a sweep: its group in MLflow, and the closing table."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from .launch import Launch
from .result import STOPPED, records_below


class Sweep:
    def __init__(self, launch: Launch, folder: Path, experiment: str, n_planned: int) -> None:
        """Creates the store and the sweep's run, before any job can race to."""
        self.folder, self.experiment, self.n_planned = folder, experiment, n_planned
        launch = replace(launch, sweep_folder=folder)
        run = launch.use_store(lambda store: store.open_sweep(experiment, launch.sweep_overrides), folder)
        self.launch = replace(launch, sweep_run=run)

    def records(self) -> list[dict[str, Any]]:
        ours = [
            record for _, record in records_below(self.folder) if record["job"]["launch"] == self.launch.token
        ]
        return sorted(ours, key=lambda record: record["job"]["number"])

    def close(self, records: Sequence[Mapping[str, Any]], interrupted: bool) -> bool:
        """Print the table, and return whether every job was ok."""
        n_jobs = max(self.n_planned, len(records))
        if interrupted:
            # These have not failed. On a cluster they may even be running still.
            records = [record for record in records if record.get("message") != STOPPED]
        text = closing_text(records, n_jobs)
        print(f"\n{text}\n\nResults: {self.folder}", flush=True)
        all_ok = len(records) == n_jobs and all(record["status"] == "ok" for record in records)
        status = "KILLED" if interrupted else "FINISHED" if all_ok else "FAILED"
        launch, run = self.launch, str(self.launch.sweep_run)
        if launch.outage and launch.outage.exists():
            print(launch.outage.read_text(encoding="utf-8"), file=sys.stderr)
        else:
            launch.use_store(lambda store: store.close_sweep(self.experiment, run, status, text), self.folder)
            print(launch.store.how_to_open(self.experiment))
        return all_ok


def closing_text(records: Sequence[Mapping[str, Any]], n_jobs: int) -> str:
    from tabulate import tabulate  # A single job has no use for it.

    rows = []
    for record in records:
        pairs = (setting.lstrip("+").partition("=") for setting in record["job"]["varied"])
        settings = {key: value.strip("'") for key, _, value in pairs}
        status = record["status"] + (" (reused)" if record.get("reused") else "")
        rows.append((settings or {"job": record["job"]["name"]}) | {"status": status} | record["row"])
    lines = [tabulate(rows, headers="keys", disable_numparse=True, missingval="-"), ""] if rows else []
    failures = [record for record in records if record["status"] != "ok"]
    lines += [f"{record['job']['name']}: {record['status']}: {record['message']}" for record in failures]
    n_reused = sum(bool(record.get("reused")) for record in records)
    counts = {
        "finished": len(records) - len(failures) - n_reused,
        "reused from earlier runs (resume=false runs them again)": n_reused,
        "did not finish": len(failures),
        "left to do": n_jobs - len(records),
    }
    tally = ", ".join(f"{count} {label}" for label, count in counts.items() if count)
    return "\n".join([*lines, f"{n_jobs} jobs: {tally}."])
