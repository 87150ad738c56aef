"""A file's columns. Each is read only when it is used, so the others may hold anything."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from harness.arrays import Floats
from harness.errors import InputError


@dataclass(frozen=True)
class Column:
    name: str
    """Empty if the file gives none."""
    read: Callable[[], Floats]
    """The values. Raises `BadCell`."""
    is_label: bool = False
    """Whether it holds text, dates or row numbers, and so is left out unless it is asked for."""
    cells: Any = None
    """The Arrow strings of a column of text."""


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    place: Callable[[int], str] = lambda row: f"row {row + 1}"
    """Where the user finds a row of the data."""


class BadCell(Exception):
    def __init__(self, row: int, content: object, fix: str = "correct it or remove that row") -> None:
        self.row = row
        self.problem = (
            f"{str(content)[:40]!r} is not a finite number" if content != "" else "the cell is empty"
        )
        self.fix = fix


def read_column(table: Table, column: Column, name: str) -> Floats:
    """Finite values, or an error with the row and column of the first cell that is not."""
    try:
        values = column.read()
        for row in np.flatnonzero(~np.isfinite(values))[:1]:
            raise BadCell(int(row), values[row])
    except BadCell as cell:
        raise InputError(f"{table.place(cell.row)}, column {name}: {cell.problem}: {cell.fix}") from None
    return values
