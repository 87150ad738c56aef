"""`python -m harness.sync FOLDER...`: log the results that a store lacks, once each."""

import hashlib
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import yaml
from filelock import FileLock

from .cache import cache_folder
from .errors import InputError, one_line
from .running.result import CURVES_FILE, FORMAT, STOPPED, read_curves, records_below
from .tracking import DEFAULT_EXPERIMENT, Entry, Store, StoreError, job_identity
from .tracking.command import StoreCommand


def main(argv: Sequence[str]) -> int:
    command = StoreCommand(
        "harness.sync",
        "Log the results below these folders that the store lacks, and the runs of any mlflow.db there.",
        "FOLDER...",
        experiment="each result's own",
    )
    command.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    return command.run(argv, lambda store, given: sync(store, given.folders, given.experiment))


def sync(store: Store, folders: Sequence[Path], experiment: str | None = None) -> int:
    """Returns 1 if some result could not be logged."""
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder")
    databases = sorted({file.resolve() for folder in folders for file in folder.rglob("mlflow.db")})
    others = [Store(str(file)) for file in databases if file != store.file]
    on_disk = [entry for folder in folders for entry in _entries_below(folder)]
    if not on_disk and not databases:
        raise InputError(f"there are no results below {', '.join(map(str, folders))}")

    name = hashlib.sha256(store.address.public.encode()).hexdigest()[:16]
    with FileLock(cache_folder() / f"sync-{name}.lock"):
        store.settle()
        stored: list[Entry] = []
        deleted: set[tuple[int, str]] = set()
        tally: Counter[str] = Counter()
        for other in others:
            try:
                stored += other.entries()
                deleted |= other.identities("deleted_only")
            except StoreError as error:
                print(f"warning: left out the store {error}", file=sys.stderr)
                tally["failed"] += 1
        # Of the copies of a job, the last is kept. One that was reused has only its `result.json`.
        on_disk.sort(key=lambda entry: not entry.record.get("reused"))
        entries = {job_identity(entry.record["job"]): entry for entry in [*on_disk, *stored]}
        known = store.identities()
        missing = [entries[identity] for identity in sorted(entries.keys() - known - deleted)]
        tally += _log(store, [replace(each, experiment=experiment or each.experiment) for each in missing])
    failures = f", {tally['failed']} failed" * bool(tally["failed"])
    there = len(entries.keys() & known)
    print(f"{store.address.public}: {tally['logged']} logged, {there} already there{failures}.")
    return int(bool(failures))


def _log(store: Store, entries: Sequence[Entry]) -> Counter[str]:
    tally: Counter[str] = Counter()
    sweeps: dict[tuple[str, tuple[str, ...]], str] = {}
    troubled = set()
    for entry in entries:
        job, sweep = entry.record["job"], None
        try:
            if entry.record["format"] > FORMAT:
                raise InputError("a later release wrote it: upgrade the harness")
            if job.get("sweep") is not None:
                key = entry.experiment, tuple(job["sweep"])
                sweep = sweeps[key] = sweeps.get(key) or store.open_sweep(*key)
            # A link in someone else's folder could lead to any file of ours.
            files = [file for file in entry.files if file.is_file() and not file.is_symlink()]
            store.log_job(replace(entry, files=files), sweep)
        except Exception as error:
            # If the whole store has failed, this raises.
            store.ping()
            print(f"warning: not logged: {job['name']}: {one_line(error)}", file=sys.stderr)
            tally["failed"] += 1
        else:
            tally["logged"] += 1
            troubled |= {sweep} if entry.record["status"] != "ok" else set()
    for (experiment, _), run in sweeps.items():
        store.close_sweep(experiment, run, "FAILED" if run in troubled else "FINISHED")
    return tally


def _entries_below(top: Path) -> Iterator[Entry]:
    for folder, record in records_below(top):
        # A job that may still be running, and a command that was refused, have no result.
        if record.get("message") == STOPPED or record.get("bad_input"):
            continue
        own = record["job"].get("files")
        files = [
            file
            for file in sorted(folder.iterdir())
            if (file.name in own if own else not file.name.startswith((CURVES_FILE, "mlflow.db")))
        ]
        try:
            yield Entry(
                record["job"].get("experiment") or _experiment(folder), record, read_curves(folder), files
            )
        except (ValueError, yaml.YAMLError) as error:
            print(f"warning: left out {folder}: {one_line(error)}", file=sys.stderr)


def _experiment(folder: Path) -> str:
    """Results of format 1 leave it to the config that Hydra saved."""
    saved = folder / ".hydra" / "config.yaml"
    match yaml.safe_load(saved.read_bytes()) if saved.exists() else None:
        case {"tracking": {"experiment": name}}:
            return str(name)
    return DEFAULT_EXPERIMENT


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
