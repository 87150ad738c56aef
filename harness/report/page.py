"""Gathers the report's parts, and writes them as a page and as files."""

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..algebra.notation import printable
from . import charts, sections
from .boards import benchmark_study, boards
from .gallery import gallery
from .identity import Record, natural_order
from .study import Study
from .tables import Table
from .typeset import typeset


class Report:
    def __init__(self, records: Iterable[Record], title: str) -> None:
        self.title, self.records = title, list(records)
        self.benchmark = benchmark_study(self.records)
        by_task = defaultdict(list)
        for record in self.records:
            if record["job"]["digest"] and record["job"]["task"] != "benchmark":
                by_task[record["job"]["task"]].append(record)
        others = {task: Study(members) for task, members in sorted(by_task.items())}
        self.studies = ({"benchmark": self.benchmark} if self.benchmark.runs else {}) | others

        self.boards = []
        for number, board in enumerate(boards(self.benchmark), 1):
            name = "leaderboard" + f"-{number}" * (number > 1)
            figures = charts.solved_against_time(board) + charts.hit_rate_against_noise(
                self.benchmark, board, name
            )
            self.boards.append((board, board.table(name), figures))
        self.by_dataset = sections.by_dataset(self.benchmark)
        self.by_target = sections.by_target(self.benchmark)
        self.other_tasks = {task: sections.other_task(task, study) for task, study in others.items()}
        self.troubles = sections.troubles(self.studies, (r for r in self.records if not r["job"]["digest"]))
        self.methods = sections.method_settings(self.studies)
        self.datasets = sections.dataset_settings(self.studies)

    def html(self) -> str:
        environment = Environment(
            loader=FileSystemLoader(Path(__file__).parent),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters |= {"typeset": typeset, "base64": lambda text: b64encode(text.encode()).decode()}
        days = sorted(
            {datetime.fromtimestamp(r["job"]["started"], UTC).date().isoformat() for r in self.records}
        )
        page = environment.get_template("page.html").render(
            vars(self),
            charts=charts,
            days=list(dict.fromkeys(days[:1] + days[-1:])),
            statuses=Counter(record["status"] for record in self.records),
            n_replaced=sum(study.n_replaced for study in self.studies.values()),
            shelves=gallery(self.studies.values()),
            versions=self._versions(),
        )
        return printable(page)

    def write_tables(self, folder: Path) -> None:
        tables: list[Table | None] = [
            self.by_dataset,
            self.by_target,
            self.troubles,
            self.methods,
            self.datasets,
        ]
        tables += self.other_tasks.values()
        for _, leaders, figures in self.boards:
            tables += [leaders, *(figure.table for figure in figures)]
        folder.mkdir(parents=True, exist_ok=True)
        for table in tables:
            if table and table.rows:
                (folder / f"{table.name}.csv").write_text(table.csv(), encoding="utf-8", newline="")
                (folder / f"{table.name}.tex").write_text(table.latex(), encoding="utf-8")

    def _versions(self) -> dict[str, list[str]]:
        versions = defaultdict(set)
        for record in self.records:
            for name, version in record["job"]["versions"].items():
                versions[name].add(version)
        return {name: sorted(seen, key=natural_order) for name, seen in versions.items()}


def render(records: Iterable[Record], title: str = "harness") -> str:
    """The whole page."""
    return Report(records, title).html()
