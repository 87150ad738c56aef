"""Delimited text. Python reads the first lines for the layout, and Arrow the bulk."""

import io
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.errors import InputError

from .cells import has_decimal_commas, text_column
from .layout import Layout, find_layout, find_separator, heads_another_table, labelled_rows, split_line
from .table import Column, Table

_HEAD = 500
_BLOCK = 20_000
_BLANK = r"^([\s,;|\"\x1a]*$|```)"
_COMMENT = r"^\s*(#|%[%\s]|//)"
_VERTEX, _FACE = r"^v\s+[-+.\d]", r"^([fl]\s+-?\d+(/\S*)?\s|v[nt]\s)"
_SPREADSHEET_ERROR = r"^\s*#(N/A\b|[A-Z/0]+[!?]|#+[,;\t]\s*[-\d#])"


def read_text(
    path: Path, encoding: str, separator: str | None, decimal: str | None, header: bool | int | None
) -> Table:
    return read_lines(_decode(path, encoding), separator, decimal, header)


def read_lines(lines: Any, separator: str | None, decimal: str | None, header: bool | int | None) -> Table:
    """`lines` is an Arrow array of strings."""
    if _matches(lines[:_HEAD], _VERTEX).any() and _matches(lines, _FACE).any():
        raise InputError(
            "it is a Wavefront OBJ mesh, whose faces are not points: keep only the lines that start with v"
        )

    def by_number(mask: Any, limit: int | None = None) -> dict[int, str]:
        chosen = np.flatnonzero(mask)[:limit]
        return dict(zip((chosen + 1).tolist(), lines.take(chosen).to_pylist(), strict=True))

    is_comment, is_filled = _matches(lines, _COMMENT), ~_matches(lines, _BLANK)
    is_comment[is_comment] = ~_matches(lines.filter(is_comment), _SPREADSHEET_ERROR)
    comments = by_number(is_comment)
    tagged = {number: line for number, line in comments.items() if re.match(r"\s*#\w", line)}
    head = by_number(is_filled & ~is_comment, _HEAD)
    if not head:
        raise InputError("it is empty: export the points again")
    # Where every row starts with a label like #1, only the header is left.
    sample_lines = head if len(head) > 1 else head | dict(islice(tagged.items(), _HEAD))
    separator = separator or find_separator(list(sample_lines.values()))
    for number in labelled_rows(tagged, head, sample_lines, separator):
        is_comment[number - 1] = False
        del comments[number]
    head = by_number(is_filled & ~is_comment, _HEAD)
    layout = find_layout(head, comments, separator, header)
    numbers = 1 + np.flatnonzero(is_filled & ~is_comment)
    for number, comment in comments.items():
        follows_gap = not is_filled[number - 2]
        if layout.first_line < number < numbers[-1] and heads_another_table(
            comment, separator, layout, follows_gap
        ):
            raise InputError(
                f"line {number} heads a second table ({comment.strip()[:40]!r}): "
                "keep one table in a file, or delete that line if it is a remark"
            )
    numbers = numbers[numbers >= layout.first_line]

    def place(row: int, start: int = 0) -> str:
        line = numbers[start + row]
        return f"row {start + row + 1}" + (f" (line {line})" if line != start + row + 1 else "")

    blocks = []
    for start in range(0, len(numbers), _BLOCK):
        rows = _split(lines.take(numbers[start : start + _BLOCK] - 1), separator)
        blocks.append(_columns(rows, layout, partial(place, start=start)))
    columns = [pa.chunked_array(parts) for parts in zip(*blocks, strict=True)]
    sample = (cell for cells in columns for cell in cells[:_HEAD].to_pylist())
    mark = decimal or ("," if has_decimal_commas(sample) else ".")
    names = [*layout.names, *[""] * len(columns)]
    table: list[Column] = []
    for name, cells in zip(names, columns, strict=False):
        if name or pc.any(pc.not_equal(cells, "")).as_py():
            column = text_column(name, cells, mark, grouped=decimal is not None)
            is_index = (
                bool(layout.names) and name in ("", "Unnamed: 0") and not table and _are_row_numbers(cells)
            )
            table.append(replace(column, name="index", is_label=True) if is_index else column)
    return Table(table, place)


def _decode(path: Path, encoding: str) -> Any:
    try:
        with io.TextIOWrapper(pa.input_stream(path), encoding=encoding) as stream:
            return pc.ascii_rtrim(pa.array(stream, pa.large_string()), "\n")
    except UnicodeError:
        raise InputError(
            f"it is not {encoding.removesuffix('-sig')} text: save it as UTF-8, "
            "or set dataset.encoding, such as cp1252 or utf-16"
        ) from None


def _matches(lines: Any, pattern: str) -> Any:
    return pc.match_substring_regex(lines, pattern).to_numpy(zero_copy_only=False)


def _split(lines: Any, separator: str) -> Any:
    """A list of cells for each line."""
    if pc.any(pc.match_substring(lines, '"')).as_py():
        # Quotes around no separator can simply go, which spares a loop in Python.
        if _matches(lines, rf'^([^"]*"[^"{separator}]+")*[^"]*$').all():
            return _split(pc.replace_substring(lines, '"', ""), separator)
        return pa.array((split_line(line.as_py(), separator) for line in lines), pa.list_(lines.type))
    if separator == " ":
        return pc.utf8_split_whitespace(pc.utf8_trim_whitespace(lines))
    return pc.split_pattern(lines, separator)


def _columns(rows: Any, layout: Layout, place: Callable[[int], str]) -> list[Any]:
    """The trimmed cells of each column. A row of another length is refused: its cells may have shifted."""
    cells, offsets = pc.utf8_trim_whitespace(rows.values), rows.offsets.to_numpy()
    lengths = np.diff(offsets)
    fewest, most = layout.width, max(layout.width, len(layout.names))
    wrong = lengths < fewest
    if lengths.max(initial=0) > most:
        filled = np.flatnonzero(pc.binary_length(cells).to_numpy())
        owners = np.searchsorted(offsets, filled, side="right") - 1
        wrong[owners[filled - offsets[owners] >= most]] = True
    for row in np.flatnonzero(wrong)[:1]:
        fault = (
            f"column {lengths[row] + 1} is missing"
            if lengths[row] < fewest
            else f"column {most + 1} is extra"
        )
        raise InputError(
            f"{place(int(row))} has {lengths[row]} cells where the table has {most}, so {fault}: "
            "correct it or remove that row"
        )
    return [cells.take(pa.array(offsets[:-1] + j, mask=lengths <= j)).fill_null("") for j in range(most)]


def _are_row_numbers(cells: Any) -> bool:
    return bool(pc.all(pc.ascii_is_decimal(cells)).as_py())
