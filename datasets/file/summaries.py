"""Rows that sum the others up. They look like points, and are not."""

import numpy as np
import pyarrow.compute as pc

from harness.arrays import Floats
from harness.errors import InputError

from .table import Table

_SUMMARY = (
    r"^\W*((grand|sub|column)\W?)?(totals?|totale|sums?|summe|somme|suma|gesamt|\x{3c3}|means?|averages?|avg|median"
    r"|mittelwert|moyenne|std\W?(dev)?|standard deviation)\b|\btotal\W*$"
)
# A total may have been rounded for display.
_ROUNDING = 1e-3
_FIX = "it is not a point, so remove that row"


def refuse_summaries(table: Table, points: Floats) -> None:
    for column in table.columns:
        if column.is_label and column.cells is not None:
            is_summary = pc.match_substring_regex(column.cells, _SUMMARY, ignore_case=True)
            rows = np.flatnonzero(is_summary.to_numpy(zero_copy_only=False))
            # In half of the rows, it is the name of a group.
            if 0 < 2 * len(rows) < len(points):
                label = column.cells[int(rows[0])].as_py()[:40]
                raise InputError(f"{table.place(int(rows[0]))} is labelled {label!r}: {_FIX}, or rename it")
    for row, ordered in ((len(points) - 1, points), (0, points[::-1])):
        # In a series that doubles, each term is the sum of those before it.
        if _ends_in_total(ordered) and not _ends_in_total(ordered[:-1], 10 * _ROUNDING):
            raise InputError(f"{table.place(row)} is the total of the other rows: {_FIX}")


def _ends_in_total(points: Floats, tolerance: float = _ROUNDING) -> bool:
    if len(points) < 5 or np.count_nonzero(points[-1]) < 2:
        return False
    with np.errstate(all="ignore"):
        return bool(np.allclose(points[:-1].sum(axis=0), points[-1], rtol=tolerance, atol=0))
