"""`python -m harness.report`."""

import sys
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..tracking import DEFAULT_EXPERIMENT, Store
from ..tracking.command import StoreCommand
from .page import Report


def main(argv: Sequence[str]) -> int:
    command = StoreCommand(
        "harness.report",
        "Write an MLflow experiment as one HTML file.",
        "[output=FILE] [tables=FOLDER]",
        experiment=DEFAULT_EXPERIMENT,
    )
    add = command.add_argument
    add("--output", "-o", metavar="FILE", type=Path, default="report.html", help="default: %(default)s")
    add("--tables", metavar="FOLDER", type=Path, help="also write each table there, as CSV and LaTeX")
    return command.run(
        argv,
        lambda store, given: _write(
            store, given.experiment or DEFAULT_EXPERIMENT, given.output.expanduser(), given.tables
        ),
    )


def _write(store: Store, experiment: str, output: Path, folder: Path | None) -> None:
    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"output must be an HTML file, such as report.html, not {str(output)!r}")
    records = store.records(experiment)
    if not records:
        raise InputError(f"the experiment {experiment!r} has no runs: run python -m harness first")
    report = Report(records, experiment)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(report.html(), encoding="utf-8")
    print(f"Report of {len(records):,} run{'s' * (len(records) > 1)}: {output.resolve()}")
    if folder:
        report.write_tables(folder.expanduser())
        print(f"Tables: {folder.expanduser().resolve()}")


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
