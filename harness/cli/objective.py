"""`objective=NAME`: the metric that a job returns to a sweeper that tunes, such as Optuna's."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

from omegaconf import DictConfig, ListConfig

from ..errors import require_choice

Record = Mapping[str, Any]


def names(config: DictConfig) -> list[str]:
    given = config.get("objective")
    return (
        [] if given is None else [str(name) for name in (given if isinstance(given, ListConfig) else [given])]
    )


def value(config: DictConfig, record: Record) -> float | list[float] | None:
    """None makes a sweeper drop the trial. A crash must not win on `fit_seconds`."""
    wanted, metrics = names(config), record["metrics"]
    if not wanted or record["status"] != "ok":
        return None
    if missing := [name for name in wanted if name not in metrics]:
        print(f"warning: this job has no metric {missing[0]}, only {', '.join(metrics)}", file=sys.stderr)
        return None
    return [metrics[name] for name in wanted] if len(wanted) > 1 else metrics[wanted[0]]


def with_cells(wanted: Sequence[str], record: Record) -> Record:
    """The record with its objectives in its row of the closing table."""
    cells = {name: f"{record['metrics'][name]:.4g}" for name in wanted if name in record["metrics"]}
    return {**record, "row": record["row"] | cells}


def require_measured(wanted: Sequence[str], records: Sequence[Record]) -> None:
    """One job may lack a metric, as `precision` when it finds nothing. If all do, the name is wrong."""
    known = dict.fromkeys(
        name for record in records if record["status"] == "ok" for name in record["metrics"]
    )
    for name in wanted if known else ():
        require_choice("objective", name, known)
