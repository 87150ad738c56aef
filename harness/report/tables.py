"""One table for the page, CSV and LaTeX, so that the three cannot disagree."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil, floor, inf
from typing import Any

from ..algebra.notation import escape_latex, printable
from ..tasks.presentation import percent, seconds
from .statistics import Estimate

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_LONG_TABLE = 40


@dataclass(frozen=True, slots=True)
class Cell:
    text: str = ""
    values: Mapping[str, Any] = field(default_factory=dict)
    """For CSV, in place of the text. Each key is a suffix to the column's title."""
    style: str = ""
    estimate: Estimate | None = None
    flag: str = ""
    """What went wrong, shown wherever the value is."""

    @property
    def interval(self) -> str:
        """Rounded outwards."""
        return (
            f"{floor(100 * self.estimate.low)}\u2013{ceil(100 * self.estimate.high)}" if self.estimate else ""
        )

    @property
    def full_text(self) -> str:
        return self.text + f" [{self.interval}]" * bool(self.estimate) + f" ({self.flag})" * bool(self.flag)


def text(value: object, style: str = "") -> Cell:
    if isinstance(value, int):
        return Cell(f"{value:,}", {"": value}, f"number {style}")
    return Cell("" if value is None else str(value), style=style)


def rate(estimate: Estimate | None, style: str = "", flag: str = "", **counts: int) -> Cell:
    if estimate is None:
        return Cell(flag=flag, style="note")
    values = {"": estimate.mean, " low": estimate.low, " high": estimate.high}
    values |= {f" {name}": count for name, count in counts.items()}
    return Cell(percent(estimate.mean), values, f"number {style}", estimate, flag)


def duration(value: float) -> Cell:
    return Cell("unfinished" if value == inf else seconds(value), {" seconds": value}, "number")


@dataclass(frozen=True)
class Table:
    name: str
    """Of its exported files."""
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    @classmethod
    def from_rows(cls, name: str, rows: Sequence[Mapping[str, Cell]], first: Iterable[str] = ()) -> "Table":
        """Columns that are empty throughout are left out."""
        titles = dict.fromkeys([*first, *(title for row in rows for title in row)])
        columns = [title for title in titles if any(title in row and row[title].full_text for row in rows)]
        return cls(name, columns, [[row.get(title, Cell()) for title in columns] for row in rows])

    def texts(self) -> list[dict[str, str]]:
        return [
            {title: cell.full_text for title, cell in zip(self.columns, row, strict=True)}
            for row in self.rows
        ]

    def values(self) -> list[dict[str, Any]]:
        rows = [
            {
                title + suffix: value
                for title, cell in zip(self.columns, row, strict=True)
                for suffix, value in (cell.values or {"": cell.full_text or None}).items()
            }
            for row in self.rows
        ]
        keys = dict.fromkeys(
            title + suffix
            for index, title in enumerate(self.columns)
            for row in self.rows
            for suffix in row[index].values or [""] * bool(row[index].full_text)
        )
        return [{key: row.get(key) for key in keys} for row in rows]

    def csv(self) -> str:
        rows = self.values()
        stream = io.StringIO()
        lines = [list(rows[0]), *(row.values() for row in rows)] if rows else []
        csv.writer(stream).writerows([_csv_field(value) for value in line] for line in lines)
        return stream.getvalue()

    def latex(self) -> str:
        environment, packages = (
            ("longtable", "booktabs,longtable") if len(self.rows) > _LONG_TABLE else ("tabular", "booktabs")
        )
        is_numeric = [
            any("number" in row[index].style for row in self.rows) for index in range(len(self.columns))
        ]
        return "\n".join(
            [
                rf"% Needs \usepackage{{{packages}}}. Brackets hold 95% intervals.",
                rf"\begin{{{environment}}}{{{''.join('r' if numeric else 'l' for numeric in is_numeric)}}}",
                r"\toprule",
                _latex_row(self.columns),
                r"\midrule",
                *(_latex_row(cell.full_text for cell in row) for row in self.rows),
                r"\bottomrule",
                rf"\end{{{environment}}}" + "\n",
            ]
        )


def _csv_field(value: object) -> object:
    """A spreadsheet would run text that starts like a formula. After an apostrophe it stays text."""
    if isinstance(value, str):
        is_formula = value.startswith(_FORMULA_STARTS) or value.lstrip().startswith(_FORMULA_STARTS)
        return "'" * is_formula + printable(value)
    return f"{value:.6g}" if isinstance(value, float) else value


def _latex_row(texts: Iterable[str]) -> str:
    row = " & ".join(escape_latex(each) for each in texts)
    # After a line break or a rule, a bracket or a star would be read as its argument.
    return "{}" * row.startswith(("[", "*")) + row + r" \\"
