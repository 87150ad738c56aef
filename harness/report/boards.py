"""Leaderboards. Methods share one only on datasets that all of them ran."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from ..running.result import FORMAT
from .identity import Dataset, Method, Record
from .statistics import Estimate, Sample, distribution, estimate, median
from .study import Study, Trial
from .tables import Cell, Table, duration, rate, text


def hit_rate(fit: Trial) -> float:
    return fit.scores.get("hit_rate", 0.0)


def _ideal_recall(fit: Trial) -> float | None:
    return fit.scores.get("ideal_recall", None if fit.status == "ok" else 0.0)


def is_solved(fit: Trial) -> bool:
    """Format 1 stored no such score, and did not count false answers against it."""
    scores = fit.scores
    if fit.status != "ok":
        return False
    if "solved" in scores:
        return scores["solved"] == 1
    if "hit_rate" in scores:
        return scores["hit_rate"] == 1 or scores.get("ideal_recall") == 1
    return scores.get("ideal_recall") == 1 and not (scores.get("n_found") or scores.get("n_rejected"))


@dataclass(frozen=True)
class Standing:
    method: Method
    solved: Estimate | None
    hit_rate: Estimate | None
    cells: dict[str, Cell]
    solved_by_time: list[tuple[float, float]]

    @property
    def order(self) -> list[float]:
        """Hits alone can be had by returning everything, so they only break ties."""
        return [-each.mean if each else inf for each in (self.solved, self.hit_rate)]


@dataclass(frozen=True)
class Board:
    datasets: Sequence[Dataset]
    standings: Sequence[Standing]
    """The best first."""
    unavailable: Sequence[Method]

    @property
    def title(self) -> str:
        labels = [dataset.label for dataset in self.datasets]
        many = f"{len(labels)} datasets" + " (format=1)" * self.outdated
        return "; ".join(labels) if len(labels) <= 2 else many

    @property
    def outdated(self) -> bool:
        return self.datasets[0].outdated

    @property
    def mixes_budgets(self) -> bool:
        return len({standing.method.budget for standing in self.standings}) > 1

    def table(self, name: str) -> Table:
        rows = [
            {"rank": text(self._rank(standing)), "method": text(standing.method.label), **standing.cells}
            for standing in self.standings
        ]
        rows += [
            {"method": text(method.label), "solved": Cell("unavailable", style="note")}
            for method in self.unavailable
        ]
        return Table.from_rows(name, rows, first=("rank", "method"))

    def _rank(self, standing: Standing) -> int | None:
        """One more than the number of methods whose whole interval lies above its own."""
        rates = [other.solved for other in self.standings if other.solved]
        own = standing.solved
        return 1 + sum(other.low > own.high for other in rates) if own and len(rates) > 1 else None


def boards(study: Study) -> list[Board]:
    """One for each set of datasets that a method ran, and one for those that all ran. Formats never mix."""
    return [
        board
        for outdated in (False, True)
        for board in _boards(study, [dataset for dataset in study.datasets if dataset.outdated == outdated])
    ]


def _boards(study: Study, scored_alike: Sequence[Dataset]) -> list[Board]:
    ran = {
        method: frozenset(dataset for dataset in scored_alike if (dataset, method) in study.cells)
        for method in study.methods
    }
    coverages = [datasets for datasets in ran.values() if datasets] or [frozenset(scored_alike)]
    # Without targets there is no hit rate, but a cloud without relations can still be solved.
    known = {dataset for dataset in study.datasets if study.targets[dataset]}
    known |= {dataset for record, dataset, _ in study.runs if "ideal_recall" in record["metrics"]}
    found = []
    for chosen in dict.fromkeys([*coverages, frozenset.intersection(*coverages)]):
        datasets = [dataset for dataset in study.datasets if dataset in chosen]
        standings = [_standing(study, method, datasets, known) for method in ran if chosen <= ran[method]]
        standings.sort(key=lambda standing: standing.order)
        declined = [
            method
            for method in ran
            if not chosen <= ran[method] and any((dataset, method) in study.unavailable for dataset in chosen)
        ]
        found += [Board(datasets, standings, declined)] if datasets else []
    # Comparisons come before lone methods, and the widest of them first.
    return sorted(found, key=lambda board: (len(board.standings) < 2, -len(board.datasets)))


def _standing(study: Study, method: Method, datasets: Sequence[Dataset], known: set[Dataset]) -> Standing:
    every = study.samples(datasets, method)
    with_targets = study.samples((dataset for dataset in datasets if study.targets[dataset]), method)
    solvable = study.samples((dataset for dataset in datasets if dataset in known), method)
    statuses = study.statuses(datasets, method)
    solved, hits = estimate(solvable, is_solved), estimate(with_targets, hit_rate)
    cells = {
        "solved": rate(solved, style="bar"),
        "hit rate": rate(hits),
        "ideal recall": rate(estimate(with_targets, _ideal_recall)),
        "precision": rate(estimate(every, lambda fit: fit.scores.get("precision"))),
        "median fit": median_duration(every),
        "fits": text(len(every)),
        "timeouts": text(statuses["timeout"], "warn" if statuses["timeout"] else ""),
        "failures": text(statuses["failed"], "warn" if statuses["failed"] else ""),
        "budget": text(method.budget),
    }
    return Standing(
        method,
        solved,
        hits,
        cells,
        distribution(solvable, lambda fit: fit.seconds if is_solved(fit) else inf),
    )


def median_duration(samples: Sequence[Sample[Trial]]) -> Cell:
    return duration(median(samples, lambda fit: fit.seconds))


def benchmark_study(records: Iterable[Record]) -> Study:
    """A job whose dataset could not be built says nothing of its method, so it takes no part."""
    return Study(
        [record for record in records if record["job"]["task"] == "benchmark" and record["job"]["digest"]]
    )


def leaderboard(records: Iterable[Record], formatted: bool = False) -> list[dict[str, Any]]:
    """The rows of every leaderboard, as the numbers of its CSV export or, if `formatted`, as the page's text.

    Rows compare only within one value of `board`.
    """
    rows = []
    for number, board in enumerate(boards(benchmark_study(records)), 1):
        table = board.table("")
        place = {"board": number, "format": 1 if board.outdated else FORMAT, "datasets": len(board.datasets)}
        rows += [place | row for row in (table.texts() if formatted else table.values())]
    return rows
