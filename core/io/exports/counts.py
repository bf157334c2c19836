"""Counts as CSV, or as an Excel workbook with a sheet for each way to read them."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from ...errors import InputError
from ...tracks.counts import Counts
from ..atomic import replacing
from ..tables.spreadsheets import write_csv

_EXCEL_ROWS, _EXCEL_COLUMNS = 1_048_575, 16_384


def write_counts(path: Path, counts: Counts, tracks: pl.DataFrame | None = None) -> None:
    """A name that ends in .xlsx gives a workbook, which also takes `tracks`: a row for each."""
    if path.suffix.lower() != ".xlsx":
        write_csv(counts.table, path)
        return
    sheets = {
        "Counts": counts.table,
        "By interval": _across(counts.table, "start", "label"),
        "Origin-destination": origin_destination_table(counts),
        "Recording": counts.intervals,
    }
    _write_workbook(path, sheets if tracks is None else sheets | {"Tracks": tracks})


def origin_destination_table(counts: Counts) -> pl.DataFrame:
    """A row for each origin and a column for each destination."""
    return _across(counts.origins_and_destinations(), "origin", "destination")


def _across(table: pl.DataFrame, down: str, across: str) -> pl.DataFrame:
    names = table[across].unique().sort()
    while (corner := down) in names:  # a label may be called "start"
        table, down = table.rename({down: f"{down} "}), f"{down} "
    wide = table.pivot(across, index=corner, values="count", aggregate_function="sum")
    return wide.select(pl.nth(0), *(wide[name].fill_null(0) for name in names))


def _write_workbook(path: Path, sheets: Mapping[str, pl.DataFrame]) -> None:
    from xlsxwriter import Workbook

    if any(len(table) > _EXCEL_ROWS or table.width > _EXCEL_COLUMNS for table in sheets.values()):
        raise InputError("These counts are too many for Excel. Export them as CSV.")
    options = {
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
        "constant_memory": True,
    }
    with (
        replacing(path) as temporary,
        temporary.open("wb") as file,
        Workbook(file, options) as book,
    ):
        bold = book.add_format({"bold": True})
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, table.width - 1, 20)
            sheet.write_row(0, 0, table.columns, bold)
            for number, row in enumerate(_with_dates(table).iter_rows(), 1):
                sheet.write_row(number, 0, row)


def _with_dates(table: pl.DataFrame) -> pl.DataFrame:
    """Times as Excel's own, unless they have no date or an offset from UTC."""
    for name in {"start", "time"} & set(table.columns):
        if table[name].dtype == pl.String:
            dates = table[name].str.to_datetime("%Y-%m-%dT%H:%M:%S", strict=False)
            table = table if dates.has_nulls() else table.with_columns(dates)
    return table
