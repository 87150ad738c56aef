"""Excel workbooks. A sheet is read as text, since it has the same titles, units and totals."""

import warnings
from pathlib import Path

import pandas as pd
import pyarrow as pa

from harness.errors import InputError, one_line, require_choice

from .cells import looks_numeric
from .table import Table
from .text import read_lines


def read_excel(path: Path, sheet: str | None, decimal: str | None, header: bool | int | None) -> Table:
    try:
        # It warns of styles and charts that it drops.
        with warnings.catch_warnings(action="ignore"):
            sheets = pd.read_excel(path, None, header=None, dtype=object, na_filter=False, engine="openpyxl")
    except OSError:
        raise
    except Exception as error:  # A damaged workbook fails in the ways of ZIP, XML or openpyxl.
        raise InputError(
            f"it is not a whole Excel workbook ({one_line(error)[:80]}): save it again"
        ) from None
    if sheet is None:
        filled = [
            name
            for name, cells in sheets.items()
            if any(looks_numeric(str(cell)) for cell in cells.to_numpy().flat)
        ]
        if len(filled) > 1:
            raise InputError(f"set dataset.sheet to the sheet that holds the points: {', '.join(filled)}")
        sheet = [*filled, *sheets][0]
    cells = sheets[require_choice("dataset.sheet", str(sheet), list(sheets))]
    # pandas gives NaN for any error in a cell.
    one_line_cells = cells.map(lambda cell: "#N/A" if pd.isna(cell) else " ".join(str(cell).split()))
    lines = one_line_cells.to_csv(header=False, index=False).splitlines()
    return read_lines(pa.array(lines, pa.large_string()), ",", decimal, header)
