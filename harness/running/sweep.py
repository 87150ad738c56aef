"""What surrounds the jobs of a sweep: its group in MLflow, and the closing table."""

import hashlib
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tabulate import tabulate

from ..errors import one_line
from ..tracking import Store
from .result import FILE_NAME, FORMAT, read_record


class Sweep:
    def __init__(self, store: Store, experiment: str, overrides: Sequence[str], folder: Path) -> None:
        self.store, self.experiment, self.folder = store, experiment, folder
        self.overrides = [
            each for each in overrides if not each.lstrip("+~").startswith(("hydra", "tracking"))
        ]
        self.run: str | None = None

    def open(self) -> None:
        """Create the store and the sweep's run before any job can race to."""
        identity = hashlib.sha256(repr([FORMAT, *sorted(self.overrides)]).encode()).hexdigest()[:24]
        name = " ".join(["sweep", *self.overrides])
        self.run = self._try(lambda: self.store.open_sweep(self.experiment, name, identity))

    def close(self, token: str, n_planned: int, interrupted: bool) -> bool:
        """Print the table, and return whether every job was ok."""
        found = (
            read_record(file.parent) for file in self.folder.rglob(FILE_NAME) if "mlruns" not in file.parts
        )
        records = [record for record in found if record.get("job", {}).get("launch") == token]
        records.sort(key=lambda record: record["job"]["number"])
        text = closing_text(records, n_planned)
        print(f"\n{text}\n\nResults: {self.folder}")
        all_ok = len(records) >= n_planned and all(record["status"] == "ok" for record in records)
        if run := self.run:
            status = "KILLED" if interrupted else "FINISHED" if all_ok else "FAILED"
            self._try(lambda: self.store.close_sweep(self.experiment, run, status, text))
            print(self.store.how_to_open(self.experiment))
        return all_ok

    def _try(self, action: Callable[[], Any]) -> Any:
        try:
            return action()
        except Exception as error:
            print(
                f"warning: the MLflow store failed ({self.store.redact(one_line(error))[:200]})",
                file=sys.stderr,
            )
            return None


def closing_text(records: Sequence[Mapping[str, Any]], n_planned: int) -> str:
    rows = []
    for record in records:
        settings = dict(setting.lstrip("+").split("=", 1) for setting in record["job"]["varied"])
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
        "never started": max(n_planned - len(records), 0),
    }
    tally = ", ".join(f"{count} {label}" for label, count in counts.items() if count)
    return "\n".join([*lines, f"{max(n_planned, len(records))} jobs: {tally}."])
