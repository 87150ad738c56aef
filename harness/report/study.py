"""The runs of one task as distinct fits, by dataset and method."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .identity import (
    Dataset,
    Method,
    Record,
    group_config,
    identify_datasets,
    identify_methods,
    natural_order,
)
from .statistics import Sample


@dataclass(frozen=True, eq=False, slots=True)
class Trial:
    status: str
    scores: Mapping[str, Any]
    record: Record

    @property
    def seconds(self) -> float:
        """Infinite if it never finished."""
        return self.scores.get("fit_seconds", 0.0) if self.status == "ok" else float("inf")


class Study:
    """A rerun replaces the fit that had the same data, seed and repeat number, since it is no new sample."""

    def __init__(self, records: Sequence[Record]) -> None:
        datasets = identify_datasets(records)
        self.runs = list(zip(records, datasets, identify_methods(records, datasets), strict=True))
        self.unavailable: set[tuple[Dataset, Method]] = set()
        self.targets: dict[Dataset, dict[str, None]] = defaultdict(dict)
        self.n_replaced = 0
        latest: dict[tuple[Dataset, Method], dict[tuple[str, int, int], Trial]] = defaultdict(dict)
        for record, dataset, method in self.runs:
            self.targets[dataset] |= dict.fromkeys(record.get("targets", ()))
            if record["status"] == "unavailable":
                self.unavailable.add((dataset, method))
                continue
            for index, fit in enumerate(_fits(record)):
                key = record["job"]["digest"], record["job"]["seed"], index
                self.n_replaced += key in latest[dataset, method]
                latest[dataset, method][key] = fit
        self.cells = {pair: _samples(pair[0], fits) for pair, fits in latest.items()}
        self.datasets = sorted(set(datasets), key=_dataset_order)
        self.methods = sorted({method for _, _, method in self.runs}, key=lambda m: natural_order(m.label))

    def samples(self, datasets: Iterable[Dataset], method: Method) -> list[Sample[Trial]]:
        """The weights within each dataset add up to 1."""
        return [sample for dataset in datasets for sample in self.cells.get((dataset, method), ())]

    def statuses(self, datasets: Iterable[Dataset], method: Method) -> Counter[str]:
        return Counter(sample.item.status for sample in self.samples(datasets, method))


def _fits(record: Record) -> list[Trial]:
    whole = Trial(record["status"], record["metrics"], record)
    if record["job"]["task"] != "benchmark":
        return [whole]
    # A job that failed before its first fit has missed all of them.
    return [Trial(each["status"], each, record) for each in record.get("repeats", ())] or [whole] * record[
        "job"
    ]["repeats"]


def _samples(dataset: Dataset, fits: Mapping[tuple[str, int, int], Trial]) -> list[Sample[Trial]]:
    """Fits on one cloud rise and fall together, so with several clouds each counts once.

    Clusters are named by problem and seed, which also joins the noise levels of one cloud.
    """
    sizes = Counter(digest for digest, _, _ in fits)
    samples = []
    for (digest, seed, index), fit in fits.items():
        cloud = dataset.problem, str(group_config(fit.record, 0).get("seed"))
        cluster: Hashable = cloud if len(sizes) > 1 else (cloud, seed, index)
        samples.append(Sample(fit, 1 / (len(sizes) * sizes[digest]), cluster))
    return samples


def _dataset_order(dataset: Dataset) -> tuple[Any, ...]:
    problem, settings, version = dataset.family
    return natural_order(problem), natural_order(str(settings)), version, dataset.noise, dataset.label
