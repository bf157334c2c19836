"""Excel workbooks as tables of text."""

import io
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import replace
from itertools import accumulate

import fastexcel
import polars as pl

from ... import limits
from ...errors import InputError
from ..sources import SourceFile, check_unpacked, decode
from .delimited import tidy
from .dialect import SAMPLE_ROWS, count_known, find_header
from .table import Table, frame_table

# Small sheets may be nearly empty and do no harm.
_HARMLESS_CELLS = 1_000_000
_ROW = r"<(?:\w+:)?row\b[^>]*>"
_FILLED_CELL = r"<(?:\w+:)?c(?:\s[^>]*[^/>])?\s*>"
_PLACE = r"""\sr\s*=\s*["']([A-Za-z]*)(\d+)"""


def open_workbook(source: SourceFile, known: Collection[str]) -> Table:
    """The sheet with the most known names, followed by every sheet with the same header."""
    sheets = []
    for cells in _read_sheets(source):
        header = find_header(cells.head(SAMPLE_ROWS).fill_null("").rows(), known)
        if header.columns:
            sheets.append((header, tidy(cells[header.first_row :], header, source.name)))
    if not sheets:
        raise InputError(f"{source.name} is empty.")
    best = max((header for header, _ in sheets), key=lambda one: count_known(one.columns, known))
    alike = [cells for header, cells in sheets if header.columns == best.columns]
    table = frame_table(source.name, pl.concat(alike), best.is_present)
    return replace(table, later_sheets=tuple(accumulate(map(len, alike[:-1]))))


def _read_sheets(source: SourceFile) -> list[pl.DataFrame]:
    """Every visible sheet, from its first used cell to its last."""
    content = source.read()
    damage = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
    try:
        _check_size(content, source.name)
        workbook = fastexcel.read_excel(content)
        sheets = (
            workbook.load_sheet(name, header_row=None, dtypes="string")
            for name in workbook.sheet_names
        )
        return [sheet.to_polars() for sheet in sheets if sheet.visible == "visible"]
    except InputError:
        raise
    except (fastexcel.FastExcelError, *damage) as error:
        raise InputError(f"{source.name} is not an Excel workbook, or it is damaged.") from error


def _check_size(content: bytes, name: str) -> None:
    """Refuse a workbook too large to load. One far cell makes a sheet a huge rectangle."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
        check_unpacked(unpacked, len(content), name)
        limits.WHOLE_FILE_BYTES.check(unpacked, name)
        area = filled = 0.0
        for part in archive.namelist():
            if "worksheets/" in part.lower() and part.lower().endswith(".xml"):
                extent = _extent(decode(archive.read(part), name))
                limits.SHEET_CELLS.check(extent[0], name)
                area, filled = area + extent[0], filled + extent[1]
    if area > _HARMLESS_CELLS:
        limits.SHEET_SPARSENESS.check(area / filled, name)


def _extent(sheet: str) -> tuple[float, int]:
    """How many cells lie from A1 to the last row and column with a value, and how many have one."""
    tags = pl.DataFrame({"tag": pl.Series([sheet]).str.extract_all(f"{_ROW}|{_FILLED_CELL}")[0]})
    is_row, letters, digits = pl.col("is_row"), pl.col("1"), pl.col("2").cast(pl.Float64)
    tags = tags.select(
        pl.col("tag").str.extract_groups(_PLACE).struct.unnest(),
        is_row=pl.col("tag").str.contains(_ROW),
    )
    # A row or cell that does not say where it is follows the one before.
    row = pl.when(is_row).then(digits).forward_fill()
    cells = tags.select(letters, nth_row=is_row.cum_sum(), row=digits.fill_null(row))
    cells = cells.filter(~tags["is_row"])
    if cells.is_empty():
        return 0, 0
    named = map(_column_number, cells["1"].unique().drop_nulls())
    width = max([*named, cells["nth_row"].unique_counts().to_numpy().max()])
    height = max(cells["row"].fill_null(0).to_numpy().max(), cells["nth_row"][-1])
    return float(width * height), len(cells)


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters[:8].upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number
