"""Cells of text to numbers, a whole column at a time."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from harness.arrays import Floats

from .table import BadCell, Column

_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
# The typographic minus, and the exponents of Fortran and Mathematica.
_SPELLINGS = (("\u2212", "-"), (r"([\d.])(?:[dD]|\*\^)([+-]?\d+)$", r"\1e\2"))
_LOOKS_NUMERIC = re.compile(
    r"[+\u2212-]?((\d[\d.,'\s]*|[.,]\d+)(([ed]|\*\^)[+\u2212-]?\d+)?|nan|inf|infinity)", re.IGNORECASE
)
_HOLDS_A_QUANTITY = r"^[^\pL\pN]*\pN"
_DATE_OR_TIME = r"^(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\b|\d\d?:\d\d)"
_TAG = r"^#\w+$"
_CONSTANTS = re.compile(r"\b(sqrt|exp|log|sin|cos|pi)\b|(?<=\d)([ij]\b|\s+[^\W\d]{1,3}$)", re.IGNORECASE)


def looks_like_a_value(cell: str) -> bool:
    """Such as 1/2, sqrt(2), $3 or 12 mm. These are not read, but they are no headings either."""
    rest = _CONSTANTS.sub("", cell)
    is_wordless = bool(re.search(r"\d", rest)) and not re.search(r"[^\W\d]", rest)
    return is_wordless and not re.match(_DATE_OR_TIME, cell)


def looks_numeric(cell: str) -> bool:
    """Loosely, to tell data from headings."""
    return bool(_LOOKS_NUMERIC.fullmatch(cell))


def has_decimal_commas(cells: Iterable[str]) -> bool:
    """By a majority of the cells. One like 1,234 has no vote, since its comma may mark thousands."""
    numbers = [cell for cell in cells if looks_numeric(cell) and not re.fullmatch(_grouped(","), cell)]
    return sum("," in cell for cell in numbers) > sum("." in cell and "," not in cell for cell in numbers)


def text_column(name: str, cells: Any, decimal: str = ".", grouped: bool = False) -> Column:
    """`cells` is an Arrow array of trimmed strings. Marks between thousands are allowed only if `grouped`."""
    return Column(name, lambda: _to_numbers(cells, decimal, grouped), _is_label(cells), cells)


def _is_label(cells: Any) -> bool:
    """A column of `12 mm` or `$3` is not one: leaving it out would hide a coordinate."""
    for part in (cells[:100], cells):
        quantities = pc.match_substring_regex(part, _HOLDS_A_QUANTITY)
        if pc.any(pc.and_not(quantities, pc.match_substring_regex(part, f"{_DATE_OR_TIME}|{_TAG}"))).as_py():
            return False
    return True


def _to_numbers(cells: Any, decimal: str, grouped: bool) -> Floats:
    with suppress(pa.ArrowInvalid):
        return pc.cast(_with_point(cells, decimal), pa.float64()).to_numpy()
    plain = cells
    for pattern, replacement in _SPELLINGS:
        plain = pc.replace_substring_regex(plain, pattern, replacement)
    if grouped:
        marks = ("," if decimal == "." else ".") + "' \u00a0\u202f"
        ungrouped = pc.replace_substring_regex(plain, f"[{marks}]", "")
        plain = pc.if_else(pc.match_substring_regex(plain, _grouped(marks, decimal)), ungrouped, plain)
    plain = _with_point(plain, decimal)
    row = pc.index(pc.match_substring_regex(plain, _NUMBER), False).as_py()
    if row < 0:
        return pc.cast(plain, pa.float64()).to_numpy()
    content = cells[row].as_py()
    if not grouped and looks_numeric(content) and re.search(r"\d[.,'\s]\d", content):
        raise BadCell(
            row, content, "correct it, or set dataset.decimal to point (1,234.5) or comma (1.234,5)"
        )
    if not any(map(looks_numeric, cells[:100].to_pylist())):
        raise BadCell(row, content, "keep only numbers in this column, or leave it out of dataset.columns")
    raise BadCell(row, content)


def _with_point(cells: Any, decimal: str) -> Any:
    """Among decimal commas a point may mark thousands, so it is made unreadable."""
    return cells if decimal == "." else pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")


def _grouped(marks: str, decimal: str = ".") -> str:
    return rf"^[+\-{chr(0x2212)}]?[1-9]\d{{0,2}}([{marks}]\d{{3}})+([{decimal}]\d*)?$"
