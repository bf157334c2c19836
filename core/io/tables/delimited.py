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
from ..sources import Source, decode, not_utf8
from .dialect import SAMPLE_ROWS, Layout, TextLayout, find_text_layout
from .spreadsheets import unescape_table
from .table import HEAD_BYTES, Table

# Rows may be very long, so the layout is judged on as few as this.
_FEWEST_SAMPLE_ROWS = 10
_QUOTED = rb'("[^"]*")'


def open_text(source: Source, known: Collection[str]) -> Table:
    layout = _read_layout(source, known)
    load = partial(_read_blocks, source, layout)
    return Table(source.name, layout.table.columns, layout.table.has_header, load)


def _read_layout(source: Source, known: Collection[str]) -> TextLayout:
    lines: list[str] = []
    for block in _parts(source, HEAD_BYTES, _whole_lines):
        if b"\0" in block:
            raise not_utf8(source.name)
        lines += decode(block, source.name).replace("\r", "").split("\n", SAMPLE_ROWS)[:-1]
        if len(lines) >= _FEWEST_SAMPLE_ROWS:
            break
    layout = find_text_layout(lines, known)
    if not layout.table.columns:
        raise InputError(f"{source.name} is empty.")
    limits.COLUMNS.check(len(layout.table.columns), source.name)
    if any(name.startswith("'") for name in layout.table.columns):
        header = unescape_table(pl.DataFrame(schema=layout.table.columns)).columns
        layout = replace(layout, table=replace(layout.table, columns=tuple(header)))
    return layout


def _parts(
    source: Source, block_bytes: int, cut: Callable[[bytes], tuple[bytes, bytes]]
) -> Iterator[bytes]:
    """The content in parts. `cut` tells what is whole from what must wait for more."""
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


def _newline_blocks(source: Source, block_bytes: int) -> Iterator[bytes]:
    """The content without its byte-order mark, and with newlines where old Macs wrote returns."""
    blocks = source.blocks(block_bytes)
    first = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    old_mac = b"\r" in first[:-1] and b"\n" not in first
    for block in chain([first], blocks):
        yield block.replace(b"\r", b"\n") if old_mac else block


def _whole_lines(content: bytes) -> tuple[bytes, bytes]:
    end = content.rfind(b"\n") + 1
    return content[:end], content[end:]


def _whole_rows(layout: TextLayout, content: bytes) -> tuple[bytes, bytes]:
    """Cut after the last newline that is not inside a quoted cell."""
    lines, rest = _whole_lines(content)
    if b'"' not in lines:
        return lines, rest
    lines = _without_stray_quotes(lines, layout)
    quotes, end = lines.count(b'"'), len(lines)
    while quotes % 2:
        earlier = lines.rfind(b"\n", 0, lines.rfind(b'"', 0, end)) + 1
        quotes, end = quotes - lines.count(b'"', earlier, end), earlier
    return lines[:end], lines[end:] + rest


def _without_stray_quotes(lines: bytes, layout: TextLayout) -> bytes:
    """Put quotes around cells such as `5" x`. Spreadsheets read them as text; polars cannot.

    Arrow's reader can, but refuses short rows. pandas's takes about four times as long.
    """
    ends = b" \t\n" if layout.separator == " " else layout.separator.encode() + b"\n"
    marks = np.frombuffer(lines, np.uint8)
    opening = np.flatnonzero(marks == ord('"'))[::2]
    # Before the first byte comes the last, which is a newline.
    if np.isin(marks[opening - 1], list(ends + b'"')).all():
        return lines
    start = rb"(?<![^%s])(%s)" % (ends, b" *+" if layout.padded else b"")
    quoted, stray = rb'"(?:[^"]++|"")*+"?', rb'([^%s"]++"[^%s\r]*+)' % (ends, ends)

    def mend(cell: re.Match[bytes]) -> bytes:
        return b'%s"%s"' % (cell[1], cell[2].replace(b'"', b'""')) if cell[2] else cell[0]

    return re.sub(b"%s(?:%s|%s)" % (start, quoted, stray), mend, lines)


def _read_blocks(source: Source, layout: TextLayout, block_bytes: int) -> Iterator[pl.DataFrame]:
    # One spare column catches rows with too many cells.
    header = layout.separator.join(f"c{n}" for n in range(len(layout.table.columns) + 1))
    skip = layout.first_line
    for block in _parts(source, block_bytes, partial(_whole_rows, layout)):
        if skip:
            *skipped, block = block.split(b"\n", skip)
            skip -= len(skipped)
        # Short rows are filled with nulls, so a wide header can make far more cells than bytes.
        if (width := len(layout.table.columns)) * len(block) > limits.SHEET_CELLS.most:
            limits.SHEET_CELLS.check(width * block.count(b"\n") - len(block), source.name)
        cells = pl.read_csv(
            f"{header}\n".encode() + _without_padding(block, layout),
            separator=layout.separator,
            infer_schema=False,
            truncate_ragged_lines=True,
            null_values="" if b'"' in block else None,
        )
        cells = tidy(cells, layout.table, source.name)
        yield unescape_table(cells) if b"'" in block else cells


def _without_padding(block: bytes, layout: TextLayout) -> bytes:
    separator = layout.separator.encode()
    if separator == b" ":
        if block[:1] == b" " or any(gap in block for gap in (b"  ", b"\n ", b"\t")):
            block = re.sub(rb"(?m)^[ \t]+", b"", block)
            return re.sub(_QUOTED + rb"|[ \t]+", lambda found: found[1] or b" ", block)
    elif layout.padded:
        return re.sub(_QUOTED + b"|(" + re.escape(separator) + b") +", rb"\1\2", block)
    return block


def tidy(cells: pl.DataFrame, layout: Layout, name: str) -> pl.DataFrame:
    """Name the columns, drop empty rows, and refuse rows that are wider than the table."""
    width = len(layout.columns)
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
    cells.columns = list(layout.columns)
    return cells
