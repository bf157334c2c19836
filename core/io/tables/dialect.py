"""Find a table's separator and header, and skip the title above them.

DuckDB's reader is not used, because it misreads or refuses ordinary files: those with title rows,
trailing separators, rows of spaces or a late first quote, and the ETH and Stanford Drone data.
"""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

Row = Sequence[str]

SAMPLE_ROWS = 60
_SEPARATORS = "\t;|, "
_UNIT = re.compile(r"\s*[(\[].*[)\]]\s*$")
_VALUE = re.compile(r"\s*(?:[-+−.\[(]*\d|\[\]|[A-Za-z ]+\(+[-\d])")
_NUMBER = re.compile(r"\s*[-+]?\d*[.,]?\d+(?:[eE][-+]?\d+)?\s*")
# A polyline is one very long cell. The setting is the process's, so it is only ever raised.
csv.field_size_limit(max(csv.field_size_limit(), 2**30))


@dataclass(frozen=True)
class Header:
    """The names of a table's columns, and where its data begins."""

    columns: tuple[str, ...]  # "1", "2", … where there is no header
    is_present: bool
    first_row: int  # of the data


@dataclass(frozen=True)
class Dialect:
    """How a file of delimited text is written."""

    header: Header
    separator: str
    padded: bool  # spaces follow each separator
    first_line: int  # of the data; a quoted cell may span lines


def plain_name(name: str) -> str:
    """A column name without case, punctuation or unit: "Trip ID" and "trip_id" are "tripid"."""
    bare = _UNIT.sub("", unicodedata.normalize("NFKC", name[:200])) or name
    return "".join(filter(str.isalnum, bare.casefold()))


def find_dialect(lines: Sequence[str], known: Collection[str]) -> Dialect:
    """Choose the separator that shows the most `known` names, or else gives the most even rows."""
    present = [mark for mark in _SEPARATORS if any(mark in line for line in lines)] or [","]
    splits = {mark: _split(lines, mark) for mark in present}
    separator = max(present, key=lambda mark: _separator_score(splits[mark][0], mark, known))
    rows, starts = splits[separator]
    header = find_header(rows, known)
    first_line = starts[header.first_row]
    top = lines[starts[header.first_row - header.is_present] :][:1]
    padded = any(line.count(f"{separator} ") >= len(header.columns) - 1 > 0 for line in top)
    return Dialect(header, separator, padded, first_line)


def find_header(rows: Sequence[Row], known: Collection[str]) -> Header:
    width = _usual_width(rows)
    header = _named_header(rows, known)
    if header is None:
        full = [index for index, row in enumerate(rows) if _filled(row) and len(row) >= width]
        first = next((index for index in full if _has_value(rows[index])), None)
        above = [index for index in range(first or 0) if _filled(rows[index])]
        if above and _is_header_of(rows[above[-1]], rows[first or 0]):
            header = above[-1]
        else:
            start = first if first is not None else min(full, default=0)
            while start and _is_short_row(rows[start - 1], width):
                start -= 1
            width = max((_extent(row) for row in rows[start:]), default=0)
            return Header(tuple(str(n + 1) for n in range(width)), False, start)
    return Header(_distinct(rows[header][: _extent(rows[header])]), True, header + 1)


def count_known(row: Row, known: Collection[str]) -> int:
    return len(
        {name for cell in row[:200] if len(cell) < 200 and (name := plain_name(cell)) in known}
    )


def _split(lines: Sequence[str], separator: str) -> tuple[list[Row], list[int]]:
    """The rows, and the line on which each starts."""
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    starts = [0]
    for row in reader:
        rows.append(row)
        starts.append(reader.line_num)
    return rows, starts


def _separator_score(
    rows: Sequence[Row], separator: str, known: Collection[str]
) -> tuple[int, ...]:
    header = _named_header(rows, known)
    names = 0 if header is None else count_known(rows[header], known)
    filled = [row for row in rows if _filled(row)]
    width = _usual_width(filled)
    even = width > 1 and 2 * sum(len(row) == width for row in filled) >= len(filled)
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for row in filled for cell in row[:20])
    # Commas and spaces are common inside cells; the other marks are not.
    named = names > 1
    return names * named, named and separator != " ", even, names, separator not in ", ", numbers


def _named_header(rows: Sequence[Row], known: Collection[str]) -> int | None:
    """The row with the most known names, above the first full row of values."""
    width = _usual_width(rows)
    best, most = None, 0
    for index, row in enumerate(rows):
        values = sum(bool(_VALUE.match(cell)) for cell in row)
        if values > 2 and len(row) >= width and not any(map(str.isalpha, row)):
            break
        names = count_known(row, known)
        if names > max(most, values) and (names > 1 or _filled(row) >= width - 1):
            best, most = index, names
    return best


def _is_header_of(row: Row, values: Row) -> bool:
    return not _has_value(row) and _filled(row) >= max(min(2, len(values)), _filled(values) - 1)


def _is_short_row(row: Row, width: int) -> bool:
    """Whether the row is data with cells missing, and not a title."""
    first = row[0].strip() if row else ""
    return bool(_NUMBER.fullmatch(first)) or (len(row) >= width and len(first.split()) == 1)


def _has_value(row: Row) -> bool:
    return any(_VALUE.match(cell) for cell in row)


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _extent(row: Row) -> int:
    return max((index + 1 for index, cell in enumerate(row) if cell.strip()), default=0)


def _usual_width(rows: Sequence[Row]) -> int:
    counts = Counter(len(row) for row in rows if any(map(str.strip, row)))
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _distinct(header: Row) -> tuple[str, ...]:
    """Make column names unique. An empty name becomes its position; a repeated one gains it."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = cell.strip() or str(position)
        while name in names:
            name = f"{name}_{position}"
        names[name] = None
    return tuple(names)
