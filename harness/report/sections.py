"""The tables beside the leaderboards: heat maps, other tasks, what went wrong, and what was run."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from ..tasks.presentation import percent
from .boards import hit_rate, median_duration
from .identity import Dataset, Method, Record
from .statistics import estimate
from .study import Study, Trial
from .tables import Cell, Table, rate, text

_MAX_NAMED = 6


def by_dataset(study: Study) -> Table:
    rows = [[text(dataset.label), *_heat_row(study, dataset, hit_rate)] for dataset in study.datasets]
    return Table("hit-rate-by-dataset", ["dataset", *(method.label for method in study.methods)], rows)


def by_target(study: Study) -> Table:
    def hit(target: str) -> Callable[[Trial], float]:
        return lambda fit: fit.scores.get(f"hit_rate/{target}", 0.0)

    rows = [
        [text(dataset.label), text(target), *_heat_row(study, dataset, hit(target))]
        for dataset in study.datasets
        for target in study.targets[dataset]
    ]
    return Table(
        "hit-rate-by-target", ["dataset", "target", *(method.label for method in study.methods)], rows
    )


def _heat_row(study: Study, dataset: Dataset, score: Callable[[Trial], float]) -> list[Cell]:
    return [_heat_cell(study, dataset, method, score) for method in study.methods]


def _heat_cell(study: Study, dataset: Dataset, method: Method, score: Callable[[Trial], float]) -> Cell:
    samples = study.samples([dataset], method)
    if not samples:
        return Cell("unavailable" if (dataset, method) in study.unavailable else "not run", style="note")
    statuses = study.statuses([dataset], method)
    flag = _tally({"timed out": statuses["timeout"], "failed": statuses["failed"]})
    if not study.targets[dataset]:
        found = sum(sample.weight * sample.item.scores.get("n_found", 0) for sample in samples)
        return Cell(f"no targets; {found:.3g} found", style="note", flag=flag)
    return rate(
        estimate(samples, score), "heat", flag, fits=len(samples), unfinished=len(samples) - statuses["ok"]
    )


def other_task(task: str, study: Study) -> Table:
    """Tasks without targets have outcomes to list, and nothing to rank."""
    rows = []
    for dataset in study.datasets:
        for method in study.methods:
            row = {"problem": text(dataset.label), "method": text(method.label)}
            if samples := study.samples([dataset], method):
                outcomes = Counter(_outcome(sample.item) for sample in samples)
                row |= {
                    "runs": text(len(samples)),
                    "outcome": text(_tally(outcomes, "{1} \u00d7 {0}", "; "), "wrap"),
                }
                rows.append(row | {"median fit": median_duration(samples), "budget": text(method.budget)})
            elif (dataset, method) in study.unavailable:
                rows.append(row | {"outcome": Cell("unavailable", style="note")})
    return Table.from_rows(
        f"task-{''.join(filter(str.isalnum, task))}", rows, first=("problem", "method", "runs")
    )


def _outcome(fit: Trial) -> str:
    record = fit.record
    if fit.status != "ok":
        return fit.status
    if record.get("verdict") == "found":
        # The verdict is the best of the repeats, so it must not stand alone.
        repeats, share = record["job"]["repeats"], fit.scores.get("found_rate", 1)
        among = f" (a chamber in {percent(share)} of {repeats:,} repeats)" if repeats > 1 else ""
        return f"found, length {len(record['sequence'])}{among}"
    if "verdict" in record:
        return "no chamber exists" if record["verdict"] == "none" else record["verdict"]
    if "components" in record:
        parts = [
            f"dimension {part['dimension']}" + " (proved)" * (part["proved"] is True)
            for part in record["components"]
        ]
        return ", ".join(parts) or "no component"
    return fit.status


def troubles(studies: Mapping[str, Study], unbuilt: Iterable[Record]) -> Table:
    """Every run that did not finish, also those that a rerun has since replaced."""
    runs = [
        (record, record["job"]["problem"], record["job"]["method"], "no: its data failed")
        for record in unbuilt
    ]
    for study in studies.values():
        current = {id(sample.item.record) for samples in study.cells.values() for sample in samples}
        for record, dataset, method in study.runs:
            if record["status"] != "ok":
                fate = "no: it never ran" if record["status"] == "unavailable" else "no: replaced by a rerun"
                runs.append((record, dataset.label, method.label, "yes" if id(record) in current else fate))
    groups = defaultdict(list)
    for record, dataset_label, method_label, counted in runs:
        groups[method_label, record["status"], record.get("message", ""), counted].append(dataset_label)
    rows = [
        {
            "method": text(method_label),
            "status": text(status, "warn"),
            "runs": text(len(labels)),
            "message": text(message, "wrap"),
            "on": text(_some(list(dict.fromkeys(labels))), "wrap"),
            "counted": text(counted),
        }
        for (method_label, status, message, counted), labels in sorted(groups.items())
    ]
    return Table.from_rows("unfinished", rows)


def method_settings(studies: Mapping[str, Study]) -> Table:
    rows = [
        {
            "task": text(task if len(studies) > 1 else None),
            "method": text(method.label),
            "budget": text(method.budget),
            "settings": _listing((key, " or ".join(values)) for key, values in method.settings.items()),
        }
        for task, study in studies.items()
        for method in study.methods
    ]
    return Table.from_rows("methods", rows)


def dataset_settings(studies: Mapping[str, Study]) -> Table:
    rows = []
    for task, study in studies.items():
        seeds, digests = defaultdict(set), defaultdict(set)
        for record, dataset, _ in study.runs:
            seeds[dataset].add(record["job"]["seed"])
            digests[dataset].add(record["job"]["digest"])
        rows += [
            {
                "task": text(task if len(studies) > 1 else None),
                "dataset": text(dataset.label),
                "seeds": text(_some([str(seed) for seed in sorted(seeds[dataset])], ", ")),
                "draws of the data": text(len(digests[dataset])),
                "settings": _listing(dataset.settings),
            }
            for dataset in study.datasets
        ]
    return Table.from_rows("datasets", rows)


def _listing(settings: Iterable[tuple[str, str]]) -> Cell:
    return text(
        ", ".join(value if key == "_target_" else f"{key}={value}" for key, value in settings), "wrap"
    )


def _some(labels: Sequence[str], between: str = "; ") -> str:
    more = len(labels) - _MAX_NAMED
    return between.join(labels[:_MAX_NAMED]) + f" and {more} more" * (more > 0)


def _tally(counts: Mapping[str, int], form: str = "{1} {0}", between: str = ", ") -> str:
    return between.join(form.format(name, count) for name, count in counts.items() if count)
