"""Delimited text, read block by block so that no file has to fit in memory."""

import codecs
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
import polars as pl

from ... import limits
from ...errors import InputError
from ..sources import SourceFile, decode
from .dialect import SAMPLE_ROWS, Dialect, Header, find_dialect
from .signatures import check_is_text
from .spreadsheets import unescape_table
from .table import HEAD_BYTES, Table

# Rows may be very long, so the dialect is judged on as few as this.
_FEWEST_SAMPLE_ROWS = 10
_QUOTED = rb'("[^"]*")'


def open_text(source: SourceFile, known: Collection[str]) -> Table:
    dialect = _read_dialect(source, known)
    load = partial(_read_blocks, source, dialect)
    return Table(source.name, dialect.header.columns, dialect.header.is_present, load)


def _read_dialect(source: SourceFile, known: Collection[str]) -> Dialect:
    lines: list[str] = []
    for block in _parts(source, HEAD_BYTES, _whole_lines):
        check_is_text(block, source.name)
        lines += decode(block, source.name).replace("\r", "").split("\n", SAMPLE_ROWS)[:-1]
        if len(lines) >= _FEWEST_SAMPLE_ROWS:
            break
    dialect = find_dialect(lines, known)
    if not dialect.header.columns:
        raise InputError(f"{source.name} is empty.")
    limits.COLUMNS.check(len(dialect.header.columns), source.name)
    if any(name.startswith("'") for name in dialect.header.columns):
        names = unescape_table(pl.DataFrame(schema=dialect.header.columns)).columns
        dialect = replace(dialect, header=replace(dialect.header, columns=tuple(names)))
    return dialect


def _parts(
    source: SourceFile, block_bytes: int, cut: Callable[[bytes], tuple[bytes, bytes]]
) -> Iterator[bytes]:
    """Yield the content in parts. `cut` splits bytes into whole rows and an unfinished rest."""
    waiting: list[bytes] = []
    size = searched = 0
    most = limits.ROW_BYTES.most
    for block in _newline_blocks(source, block_bytes):
        waiting.append(block)
        size += len(block)
        # A long row is searched again only when it has doubled, which keeps the work linear.
        if size >= 2 * searched or size > most:
            content = b"".join(waiting)
            if size > most and not cut(content[: most + 1])[0]:  # the first row has not ended
                limits.ROW_BYTES.check(size, source.name)
            whole, rest = cut(content)
            if whole:
                yield whole
            waiting, size, searched = [rest], len(rest), len(rest)
            limits.ROW_BYTES.check(size, source.name)
    if size:
        yield b"".join(cut(b"".join(waiting) + b"\n"))


def _newline_blocks(source: SourceFile, block_bytes: int) -> Iterator[bytes]:
    """The content without its byte-order mark, and with newlines where old Macs wrote returns."""
    blocks = source.blocks(block_bytes)
    first = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    old_mac = b"\r" in first[:-1] and b"\n" not in first
    for block in chain([first], blocks):
        yield block.replace(b"\r", b"\n") if old_mac else block


def _whole_lines(content: bytes) -> tuple[bytes, bytes]:
    end = content.rfind(b"\n") + 1
    return content[:end], content[end:]


def _whole_rows(dialect: Dialect, content: bytes) -> tuple[bytes, bytes]:
    """Cut after the last newline that is not inside a quoted cell."""
    lines, rest = _whole_lines(content)
    if b'"' not in lines:
        return lines, rest
    lines = _without_stray_quotes(lines, dialect)
    quotes, end = lines.count(b'"'), len(lines)
    while quotes % 2:
        earlier = lines.rfind(b"\n", 0, lines.rfind(b'"', 0, end)) + 1
        quotes, end = quotes - lines.count(b'"', earlier, end), earlier
    return lines[:end], lines[end:] + rest


def _without_stray_quotes(lines: bytes, dialect: Dialect) -> bytes:
    """Put quotes around cells such as `5" x`. Spreadsheets read them as text; polars cannot.

    Arrow's reader can, but refuses short rows. pandas's takes about four times as long.
    """
    ends = b" \t\n" if dialect.separator == " " else dialect.separator.encode() + b"\n"
    marks = np.frombuffer(lines, np.uint8)
    opening = np.flatnonzero(marks == ord('"'))[::2]
    # Before the first byte comes the last, which is a newline.
    if np.isin(marks[opening - 1], list(ends + b'"')).all():
        return lines
    start = rb"(?<![^%s])(%s)" % (ends, b" *+" if dialect.padded else b"")
    quoted, stray = rb'"(?:[^"]++|"")*+"?', rb'([^%s"]++"[^%s\r]*+)' % (ends, ends)

    def mend(cell: re.Match[bytes]) -> bytes:
        return b'%s"%s"' % (cell[1], cell[2].replace(b'"', b'""')) if cell[2] else cell[0]

    return re.sub(b"%s(?:%s|%s)" % (start, quoted, stray), mend, lines)


def _read_blocks(source: SourceFile, dialect: Dialect, block_bytes: int) -> Iterator[pl.DataFrame]:
    # One spare column catches rows with too many cells.
    header = dialect.separator.join(f"c{n}" for n in range(len(dialect.header.columns) + 1))
    skip = dialect.first_line
    for block in _parts(source, block_bytes, partial(_whole_rows, dialect)):
        if skip:
            *skipped, block = block.split(b"\n", skip)
            skip -= len(skipped)
        # Short rows are filled with nulls, so a wide header can make far more cells than bytes.
        width = len(dialect.header.columns)
        if (width - 1) * len(block) > limits.SHEET_CELLS.most:
            limits.SHEET_CELLS.check(width * block.count(b"\n") - len(block), source.name)
        cells = pl.read_csv(
            f"{header}\n".encode() + _without_padding(block, dialect),
            separator=dialect.separator,
            infer_schema=False,
            truncate_ragged_lines=True,
            null_values="" if b'"' in block else None,
        )
        cells = tidy(cells, dialect.header, source.name)
        yield unescape_table(cells) if b"'" in block else cells


def _without_padding(block: bytes, dialect: Dialect) -> bytes:
    separator = dialect.separator.encode()
    if separator == b" ":
        if block[:1] == b" " or any(gap in block for gap in (b"  ", b"\n ", b"\t")):
            block = re.sub(rb"(?m)^[ \t]+", b"", block)
            return re.sub(_QUOTED + rb"|[ \t]+", lambda found: found[1] or b" ", block)
    elif dialect.padded:
        return re.sub(_QUOTED + b"|(" + re.escape(separator) + b") +", rb"\1\2", block)
    return block


def tidy(cells: pl.DataFrame, header: Header, name: str) -> pl.DataFrame:
    """Name the columns, drop empty rows, and refuse rows that are wider than the table."""
    width = len(header.columns)
    for spare in cells.get_columns()[width:]:
        if spare.null_count() < len(spare) and (used := spare.str.strip_chars() != "").any():
            row = " | ".join(cell or "" for cell in cells.filter(used).row(0))
            raise InputError(
                f"{name} has {width} columns, but this row has more cells: {row[:200]}. "
                "Name every column, and put quotes around cells that hold the separator."
            )
    cells = cells[:, :width]
    if any(cells.null_count().row(0)):
        first = pl.nth(0).str.strip_chars().fill_null("") != ""
        cells = cells.filter(
            first | pl.any_horizontal(False, pl.nth(range(1, width)).is_not_null())
        )
    cells.columns = list(header.columns)
    return cells
