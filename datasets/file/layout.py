"""How a text file is laid out, from its first lines: the separator, the header, and where the data start."""

import csv
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median_high

from harness.errors import InputError
from harness.points import MIN_POINTS

from .cells import looks_like_a_value, looks_numeric

SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "whitespace": " "}
# A comment above the data may be a header or a remark. These words are not the names of columns.
_PROVENANCE = re.compile(r"(?i)\b(created|generated|made|exported|written|saved|produced|copyright)\b")
_REMARK = re.compile(
    r"(?i)an|the|this|these|my|our|some|and|of|on|for|from|with|using|via|are|is|not|"
    r"data(set)?|file|table|points|samples|results|values|measurements|coordinates|simulation|experiment|version"
)


@dataclass(frozen=True)
class Layout:
    names: Sequence[str]
    """Empty without a header."""
    first_line: int
    """The first line of data."""
    width: int
    """The cells in a usual row, without empty ones at its end."""


def split_line(line: str, separator: str) -> list[str]:
    if separator == " ":
        if '"' not in line:
            return line.split()
        line = " ".join(line.split())
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error as error:
        raise InputError(f"the line {line[:40]!r} cannot be split into cells: {error}") from None


def find_separator(lines: Sequence[str]) -> str:
    """The one that sets most numbers apart. Whitespace also occurs inside cells, so it comes last."""
    rows = {mark: [split_line(line, mark) for line in lines[-20:]] for mark in SEPARATORS.values()}
    numbers = {mark: median_high(sum(map(looks_numeric, row)) for row in rows[mark]) for mark in rows}
    widths = {mark: [len(row) for row in rows[mark]] for mark in rows}
    present = [mark for mark in rows if mark != " " and median_high(widths[mark]) > 1]
    best = max(present, key=numbers.__getitem__, default=" ")
    if numbers[best] < min(2, numbers[" "]):
        return " "
    tabs_only_align = len(set(widths["\t"])) > 1 and set(widths[" "]) == {numbers[" "]}
    return " " if best == "\t" and tabs_only_align else best


def find_layout(
    lines: Mapping[int, str], comments: Mapping[int, str], separator: str, header: bool | int | None
) -> Layout:
    """`header` is a line number, True for the first line, False for none, or None to find out."""
    rows = _rows(lines, separator)
    usual, width, numeric = _usual(rows)
    counts = {
        number: sum(_is_number(row, j) or (len(row) == width and looks_like_a_value(row[j])) for j in numeric)
        for number, row in rows.items()
    }
    start = next((number for number in rows if counts[number] == len(numeric)), None)
    if not numeric or start is None:
        raise InputError(
            "it holds no rows of numbers: check the file, dataset.separator and dataset.encoding"
        )

    def names_in(number: int) -> list[str]:
        if number in comments:
            return _comment_names(comments[number], separator, width)
        return _header_names(lines[number], separator, width)

    def data_after(line: int) -> int:
        # A line with even one number where the data have them is data, so that its bad cells get reported.
        return next((number for number in rows if number > line and counts[number]), max(rows) + 1)

    if header is False:
        return Layout((), data_after(0), width)
    if header is not None:
        line = min(rows) if header is True else header
        if line not in rows and line not in comments:
            raise InputError(f"dataset.header is {line}, but that line is empty or too far down")
        return Layout(names_in(line), data_after(line), width)

    above = [number for number in rows if number < start and not counts[number]]
    headings = [number for number in above if _spans(names_in(number), numeric)]
    if len(headings) > 1 and headings[-1] - headings[-2] == 1:
        raise InputError(
            f"lines {headings[-2]} and {headings[-1]} could both be the header: "
            "set dataset.header to the number of the line with the column names"
        )
    if headings:
        earlier = [row for number, row in rows.items() if number < headings[-1] and len(row) > 1]
        if sum(all(map(looks_numeric, row)) for row in earlier) >= MIN_POINTS:
            raise InputError(f"line {headings[-1]} heads a second table: keep one table in a file")
        return Layout(names_in(headings[-1]), min(number for number in rows if number > headings[-1]), width)
    # One cell above two columns need not be a title: it may head one column with decimal commas.
    if above and (len(rows[above[-1]]) > 1 or (width == 2 and above[-1] == start - 1)):
        raise InputError(
            f"line {above[-1]} does not give one name to each of the {width} columns: "
            "correct it, or set dataset.header=false to skip it"
        )
    first = data_after(0)
    if _numbers_its_columns(rows[first], usual):
        return Layout([""] * width if rows[first][0] == "" else (), first + 1, width)
    remarks = [number for number in comments if number < first]
    names = names_in(remarks[-1]) if remarks else []
    is_header = bool(remarks) and _is_header(comments[remarks[-1]], names, width)
    return Layout(names if is_header else (), first, width)


def labelled_rows(
    tagged: Mapping[int, str], plain: Mapping[int, str], sample: Mapping[int, str], separator: str
) -> list[int]:
    """Those of the lines like `#1,0.5,2` that are rows, in a table whose first column holds labels."""
    _, width, numeric = _usual(_rows(sample, separator))
    if not numeric or 0 in numeric:
        return []

    def stem(label: str) -> str:
        return re.sub(r"\d+", "0", label)

    stems = {stem(row[0]) for row in _rows(plain, separator).values()}
    found = []
    for number, row in _rows(tagged, separator).items():
        if len(row) == width and any(_is_number(row, j) for j in numeric):
            if stem(row[0][1:]) in stems:
                raise InputError(
                    f"line {number} could be a comment or a row labelled {row[0][:40]!r}: "
                    "delete the line, or the #"
                )
            found.append(number)
    return found


def heads_another_table(comment: str, separator: str, layout: Layout, follows_gap: bool) -> bool:
    """For a comment among the rows. Mere words count after a gap, or where the first names are words too."""
    names = _comment_names(comment, separator, layout.width)
    if names == list(layout.names) or not _is_header(comment, names, layout.width):
        return False
    return not _has_words(names) or _has_words(layout.names) or (follows_gap and bool(layout.names))


def _rows(lines: Mapping[int, str], separator: str) -> dict[int, list[str]]:
    return {number: row for number, line in lines.items() if (row := _trimmed(split_line(line, separator)))}


def _usual(rows: Mapping[int, list[str]]) -> tuple[list[list[str]], int, list[int]]:
    """Rows from well below any title, their width, and their columns of numbers."""
    usual = list(rows.values())[-20:]
    width = median_high(map(len, usual))
    return (
        usual,
        width,
        [j for j in range(width) if 2 * sum(_is_number(row, j) for row in usual) >= len(usual)],
    )


def _is_header(comment: str, names: Sequence[str], width: int) -> bool:
    if not len(set(names)) == len(names) == width or any(map(_is_prose, names)):
        return False
    if re.search(r"[,;|\t]", comment):
        return not any(" " in name and _PROVENANCE.search(name) for name in names)
    return not (
        _has_words(names) and any(_PROVENANCE.match(name) or _REMARK.fullmatch(name) for name in names)
    )


def _has_words(names: Sequence[str]) -> bool:
    return any(name.isalpha() and len(name) > 2 for name in names)


def _header_names(line: str, separator: str, width: int) -> list[str]:
    names = _trimmed(split_line(line, separator))
    if separator == " " and len(names) > width:
        # Names with spaces: set apart by wider gaps, or followed by a unit in brackets.
        for pattern in (r"\s{2,}|\t", r"\s+(?![\s(\[])"):
            if len(joined := re.split(pattern, line.strip())) == width:
                return joined
        return []
    # R writes no name above the row names.
    return ["", *names] if len(names) == width - 1 and line.startswith('"') and separator == " " else names


def _comment_names(comment: str, separator: str, width: int) -> list[str]:
    """NumPy's `savetxt` writes the header as a comment."""
    text = comment.strip().lstrip("#%/").strip(" ")
    marks = [mark for mark in (separator, ",") if mark != " " and mark in text]
    return _header_names(text, marks[0] if marks else " ", width)


def _spans(names: Sequence[str], numeric: Sequence[int]) -> bool:
    """Whether each column of numbers has a name. The first may be a row index, which has none."""
    return len(names) > numeric[-1] and all(names[j] for j in numeric if j)


def _numbers_its_columns(row: Sequence[str], usual: Sequence[Sequence[str]]) -> bool:
    """pandas heads an unnamed table with 0, 1, 2, ..., which would pass for a point."""
    labels = list(row[1:] if row[0] == "" else row)
    has_fractions = not any(
        all(cell.lstrip("-").isdigit() for cell in other) for other in usual if other != row
    )
    return labels == [str(index) for index in range(len(labels))] and len(labels) > 1 and has_fractions


def _is_prose(name: str) -> bool:
    return looks_numeric(name) or name.endswith((":", ".", ",")) or name == "="


def _is_number(row: Sequence[str], index: int) -> bool:
    return index < len(row) and looks_numeric(row[index])


def _trimmed(row: list[str]) -> list[str]:
    while row and not row[-1]:
        row.pop()
    return row
